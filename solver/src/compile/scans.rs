//! A loop that starts by comparing something plain about each element becomes one instruction that runs through them.

use std::sync::Arc;

use cardlaw_lang::ids::TagId;
use cardlaw_lang::program::Unary;
use cardlaw_lang::source::Span;
use cardlaw_lang::value::Value;

use super::{Label, ListSlot, Lookup, Op, Slot};

#[derive(Debug)]
pub struct Scan {
    pub source: Elements,
    pub filter: Filter,
    pub taking: Taking,
}

/// Passes the elements whose key is, or is not, a value. With no value, the key is a truth, and is compared with true.
#[derive(Debug)]
pub struct Filter {
    pub key: Key,
    pub value: Option<Slot>,
    pub is_equal: bool,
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
    Cell {
        first: u32,
        stride: u32,
    },
    Location,
    Controller,
    HasType(TagId),
    /// Whether the card lies within this zone.
    LiesIn(Slot),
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

/// The test that a loop's body starts with.
struct Test {
    /// It passes the elements for which the test jumps.
    filter: Filter,
    /// Where the test leaves the key.
    key: Slot,
    /// In instructions.
    length: usize,
    target: Label,
}

fn leading_test(first: &Op, second: Option<&Op>, element: Slot) -> Option<Test> {
    let test = |key: Key, slot: Slot, length: usize, value: Option<Slot>, is_equal: bool, target: Label| {
        let filter = Filter { key, value, is_equal };
        (value != Some(element) && value != Some(slot)).then_some(Test { filter, key: slot, length, target })
    };
    let (key, slot, length) = match *first {
        Op::IfLookup { when, of, value, ref table, to } if of == element => {
            return test(Key::Table(table.clone()), element, 1, Some(value), when, to);
        }
        Op::IfType { when, of, tag, to } if of == element => {
            return test(Key::HasType(tag), element, 1, None, when, to);
        }
        Op::Lookup { to, of, ref table } if of == element => (Key::Table(table.clone()), to, 2),
        Op::ItemCell { to, of, first, stride } if of == element => (Key::Cell { first, stride }, to, 2),
        Op::Location { to, of } if of == element => (Key::Location, to, 2),
        Op::Unary { to, operator: Unary::Controller, of } if of == element => (Key::Controller, to, 2),
        _ => (Key::Itself, element, 1),
    };
    match (if length == 1 { first } else { second? }, &key) {
        (&Op::IfEqual { a, b, to }, _) if a == slot => test(key, slot, length, Some(b), true, to),
        (&Op::IfNotEqual { a, b, to }, _) if a == slot => test(key, slot, length, Some(b), false, to),
        (&Op::IfWithin { when, inner, outer, to }, Key::Location)
            if inner == slot && outer != slot && outer != element =>
        {
            test(Key::LiesIn(outer), slot, length, None, when, to)
        }
        _ => None,
    }
}

/// Rewrites a whole loop, from its first jump to its `Next…`, if it is of that kind.
pub(super) fn fuse(code: &mut Vec<(Op, Span)>, start: usize, known: impl Fn(Slot) -> Option<Value>) -> Option<()> {
    let last = code.len() - 1;
    let (Op::NextElement { element, to: top, .. }
    | Op::NextCard { card: element, to: top, .. }
    | Op::NextLane { value: element, to: top, .. }) = code[last].0
    else {
        return None;
    };
    let places: Vec<usize> = (start + 1..last).filter(|&at| !matches!(code[at].0, Op::Place(_))).take(4).collect();
    let op = |at: usize| places.get(at).map(|&place| &code[place].0);
    let Test { mut filter, key, length, target } = leading_test(op(0)?, op(1), element)?;
    let mut ending =
        code[..last].iter().rev().map_while(|(op, _)| if let Op::Place(own) = op { Some(*own) } else { None });
    let is_filter = ending.any(|label| label == target);
    // A label inside the test could be jumped to from later in the body.
    let is_whole = length == 1 || places[1] == places[0] + 1;
    if !is_whole || !is_filter && places.len() > length {
        return None;
    }
    filter.is_equal ^= is_filter;
    let act = op(length).filter(|_| is_filter && places.len() == length + 1);
    let (source, cursor) = match (&code[last].0, act) {
        (&Op::NextElement { cursor, list, .. }, _) => (Elements::List(list), cursor),
        (&Op::NextCard { cursor, zone, .. }, _) => (Elements::Zone(zone), cursor),
        (&Op::NextLane { by_id, lane, left, .. }, Some(&Op::Or { to, a, b })) if to == a && b == lane => {
            // The loop's two masks are set just before it, unless something has been put between.
            let [.., (Op::Copy { to: passed, .. }, _), (Op::Copy { to: copy, from: live }, span)] = code[..start]
            else {
                return None;
            };
            if (passed, copy) == (to, left) {
                code.truncate(start - 2);
                code.push((Op::Sift { by_id, to, live, filter: filter.into() }, span));
            }
            return Some(());
        }
        _ => return None,
    };
    let is_kept = |sum: Slot| filter.value != Some(sum);
    let whole = match act {
        Some(&Op::Add { to, a, b }) if to == a && is_kept(to) && length == 2 && b == key && filter.value.is_some() => {
            Some(Taking::Sum(to))
        }
        Some(&Op::Add { to, a, b }) if to == a && is_kept(to) && known(b) == Some(Value::from_count(1)) => {
            Some(Taking::Count(to))
        }
        Some(&Op::Push { list, value })
            if value == element && !matches!(source, Elements::List(own) if own == list) =>
        {
            Some(Taking::Collect(list))
        }
        _ => None,
    };
    // The rest of the body may read the location again, and such a scan does not leave it.
    if whole.is_none() && matches!(filter.key, Key::LiesIn(_)) {
        return None;
    }
    let taking = whole.unwrap_or(Taking::Stop { element, key, cursor });
    code[last].0 = Op::Scan { scan: Scan { source, filter, taking }.into(), to: if is_filter { top } else { target } };
    for &place in places[..length + usize::from(whole.is_some())].iter().rev() {
        code.remove(place);
    }
    if whole.is_some() {
        code.remove(start);
    }
    Some(())
}
