//! A loop that starts by comparing something plain about each element becomes one instruction that runs through them.

use std::sync::Arc;

use cardlaw_lang::source::Span;
use cardlaw_lang::value::Value;

use super::{Label, ListSlot, Lookup, Op, Slot};

#[derive(Debug)]
pub struct Scan {
    pub source: Elements,
    pub key: Key,
    /// It takes the elements whose key is, or is not, this value.
    pub value: Slot,
    pub is_equal: bool,
    pub taking: Taking,
}

#[derive(Clone, Copy, Debug)]
pub enum Elements {
    List(ListSlot),
    Zone(Slot),
}

#[derive(Debug)]
pub enum Key {
    Itself,
    Table(Arc<Lookup>),
    Cell { first: u32, stride: u32 },
    Location,
}

/// What becomes of an element that is taken.
#[derive(Clone, Copy, Debug)]
pub enum Taking {
    /// The scan jumps with it, and can be taken up again.
    Stop {
        element: Slot,
        key: Slot,
        cursor: Slot,
    },
    Count(Slot),
    /// Of the keys.
    Sum(Slot),
    Collect(ListSlot),
}

/// Rewrites a whole loop, from its `Begin` to its `Next…`, if it is of that kind.
pub(super) fn fuse(code: &mut Vec<(Op, Span)>, start: usize, known: impl Fn(Slot) -> Option<Value>) -> Option<()> {
    let last = code.len() - 1;
    let (source, element, cursor, top) = match code[last].0 {
        Op::NextElement { element, cursor, list, to } => (Elements::List(list), element, cursor, to),
        Op::NextCard { card, cursor, zone, to } => (Elements::Zone(zone), card, cursor, to),
        _ => return None,
    };
    let places: Vec<usize> = (start + 1..last).filter(|&at| !matches!(code[at].0, Op::Place(_))).take(4).collect();
    let op = |at: usize| places.get(at).map(|&place| &code[place].0);
    let (key, key_slot, length) = match *op(0)? {
        Op::IfLookup { of, ref table, .. } if of == element => (Key::Table(table.clone()), element, 1),
        Op::Lookup { to, of, ref table } if of == element => (Key::Table(table.clone()), to, 2),
        Op::ItemCell { to, of, first, stride } if of == element => (Key::Cell { first, stride }, to, 2),
        Op::Location { to, of } if of == element => (Key::Location, to, 2),
        _ => (Key::Itself, element, 1),
    };
    let (value, jumps_if_equal, target) = match *op(length - 1)? {
        Op::IfLookup { when, value, to, .. } if length == 1 && matches!(key, Key::Table(_)) => (value, when, to),
        Op::IfEqual { a, b, to } if a == key_slot => (b, true, to),
        Op::IfNotEqual { a, b, to } if a == key_slot => (b, false, to),
        _ => return None,
    };
    let ends_turn = |label: Label| {
        let ending =
            code[..last].iter().rev().map_while(|(op, _)| if let Op::Place(own) = op { Some(*own) } else { None });
        { ending }.any(|own| own == label)
    };
    let is_filter = ends_turn(target);
    // A label inside the test could be jumped to from later in the body.
    let is_whole = length == 1 || places[1] == places[0] + 1;
    if value == element || value == key_slot || !is_whole || !is_filter && places.len() > length {
        return None;
    }
    let whole = match op(length).filter(|_| is_filter && places.len() == length + 1) {
        Some(&Op::Add { to, a, b }) if to == a && to != value && length == 2 && b == key_slot => Some(Taking::Sum(to)),
        Some(&Op::Add { to, a, b }) if to == a && to != value && known(b) == Some(Value::from_count(1)) => {
            Some(Taking::Count(to))
        }
        Some(&Op::Push { list, value })
            if value == element && !matches!(source, Elements::List(own) if own == list) =>
        {
            Some(Taking::Collect(list))
        }
        _ => None,
    };
    let taking = whole.unwrap_or(Taking::Stop { element, key: key_slot, cursor });
    let scan = Scan { source, key, value, is_equal: jumps_if_equal != is_filter, taking }.into();
    code[last].0 = Op::Scan { scan, to: if is_filter { top } else { target } };
    places[..length + usize::from(whole.is_some())].iter().rev().for_each(|&place| _ = code.remove(place));
    if whole.is_some() {
        code.remove(start);
    }
    Some(())
}
