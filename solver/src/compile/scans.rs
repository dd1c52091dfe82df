//! A loop that compares something plain about each element, and does something plain with it, becomes one instruction.

use std::sync::Arc;

use cardlaw_lang::source::Span;
use cardlaw_lang::value::{Order, Value};

use super::{Label, ListSlot, Lookup, Op, Slot};

#[derive(Debug)]
pub struct Scan {
    pub source: Elements,
    pub filter: Filter,
    pub taking: Taking,
}

/// Passes the elements for which a comparison of their key with a value comes out as `holds`.
#[derive(Debug)]
pub struct Filter {
    pub key: Key,
    /// With none, the two are to be equal.
    pub order: Option<Order>,
    /// With none, the key is a truth, and is compared with true.
    pub value: Option<Slot>,
    pub holds: bool,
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
    HasType(Slot),
    /// Whether the card lies within this zone.
    LiesIn(Slot),
}

/// What becomes of an element that is taken.
#[derive(Clone, Copy, Debug)]
pub enum Taking {
    /// The scan jumps, and the element is of no further use.
    Stop,
    Count(Slot),
    /// Of the keys.
    Sum(Slot),
    Collect(ListSlot),
    /// Its key takes the place of the best so far, unless it stands in this order to that.
    Best {
        best: Slot,
        element: Option<Slot>,
        loses: Order,
    },
    /// A key that is not yet in the sorted list `met` is added to it, and counted or collected.
    Distinct {
        met: ListSlot,
        count: Option<Slot>,
        list: Option<ListSlot>,
    },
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

/// A jump on how a slot compares with another: the order, the other slot, the outcome that jumps, and where to.
fn comparison(op: &Op, slot: Slot) -> Option<(Option<Order>, Slot, bool, Label)> {
    let (orders, a, b, when, to) = match *op {
        Op::IfEqual { a, b, to } => (None, a, b, true, to),
        Op::IfNotEqual { a, b, to } => (None, a, b, false, to),
        Op::IfLess { when, a, b, to } => (Some([Order::Less, Order::Greater]), a, b, when, to),
        Op::IfAtMost { when, a, b, to } => (Some([Order::AtMost, Order::AtLeast]), a, b, when, to),
        _ => return None,
    };
    let side = [a, b].iter().position(|own| *own == slot)?;
    Some((orders.map(|orders| orders[side]), [b, a][side], when, to))
}

fn leading_test(first: &Op, second: Option<&Op>, element: Slot) -> Option<Test> {
    let test = |key: Key, slot: Slot, length: usize, order, value: Option<Slot>, holds: bool, target: Label| {
        let filter = Filter { key, order, value, holds };
        (value != Some(element) && value != Some(slot)).then_some(Test { filter, key: slot, length, target })
    };
    let (key, slot, length) = match *first {
        Op::IfLookup { when, of, value, ref table, to } if of == element => {
            return test(Key::Table(table.clone()), element, 1, None, Some(value), when, to);
        }
        Op::IfType { when, of, tag, to } if of == element && tag != element => {
            return test(Key::HasType(tag), element, 1, None, None, when, to);
        }
        Op::Lookup { to, of, ref table } if of == element => (Key::Table(table.clone()), to, 2),
        Op::ItemCell { to, of, first, stride } if of == element => (Key::Cell { first, stride }, to, 2),
        Op::Location { to, of } if of == element => (Key::Location, to, 2),
        Op::Controller { to, of } if of == element => (Key::Controller, to, 2),
        _ => (Key::Itself, element, 1),
    };
    match (if length == 1 { first } else { second? }, &key) {
        (&Op::IfWithin { when, inner, outer, to }, Key::Location)
            if inner == slot && outer != slot && outer != element =>
        {
            test(Key::LiesIn(outer), slot, length, None, None, when, to)
        }
        (op, _) => {
            let (order, value, when, to) = comparison(op, slot)?;
            test(key, slot, length, order, Some(value), when, to)
        }
    }
}

/// A loop that is being fused, from its test on.
struct Body<'b> {
    test: &'b Test,
    element: Slot,
    source: Elements,
    /// The labels of the next turn.
    endings: &'b [Label],
}

impl Body<'_> {
    /// What the instructions after the test do with an element, if a scan can do all of it.
    fn taking(&self, acts: &[&Op], is_one: impl Fn(Slot) -> bool) -> Option<Taking> {
        let Body { test: Test { filter, key, length, .. }, element, source, endings } = *self;
        // A test of one instruction may leave its key in no slot.
        let has_key = matches!(filter.key, Key::Itself) || *length == 2 && !matches!(filter.key, Key::LiesIn(_));
        let is_key = |slot: Slot| has_key && slot == *key;
        let is_total = |slot: Slot| filter.value != Some(slot);
        let is_other = |list: ListSlot| !matches!(source, Elements::List(own) if own == list);
        let counter = |op: &Op| match *op {
            Op::Add { to, a, b } if to == a && is_total(to) && is_one(b) => Some(to),
            _ => None,
        };
        Some(match *acts {
            [act] if let Some(count) = counter(act) => Taking::Count(count),
            [&Op::Add { to, a, b }] if to == a && is_total(to) && is_key(b) => Taking::Sum(to),
            [&Op::Push { list, value }] if value == element && is_other(list) => Taking::Collect(list),
            [&Op::IfMet { list: met, value, to }, act] if is_key(value) && endings.contains(&to) => match *act {
                Op::Push { list, value } if is_key(value) && is_other(list) => {
                    Taking::Distinct { met, count: None, list: Some(list) }
                }
                _ => Taking::Distinct { met, count: Some(counter(act)?), list: None },
            },
            [test, &Op::Copy { to: best, from }, ref rest @ ..] if is_key(from) && is_total(best) => {
                let (Some(loses), rival, true, to) = comparison(test, from)? else { return None };
                let element = match *rest {
                    [] => None,
                    [&Op::Copy { to, from }] if from == element && is_total(to) => Some(to),
                    _ => return None,
                };
                (rival == best && endings.contains(&to)).then_some(Taking::Best { best, element, loses })?
            }
            _ => return None,
        })
    }
}

/// The most instructions that a scan can take the place of.
const LONGEST_BODY: usize = 5;

/// Rewrites a whole loop, from its first jump to its `Next…`, if it is of that kind.
pub(super) fn fuse(code: &mut Vec<(Op, Span)>, start: usize, known: impl Fn(Slot) -> Option<Value>) -> Option<()> {
    let last = code.len() - 1;
    let (Op::NextElement { element, .. } | Op::NextCard { card: element, .. } | Op::NextLane { value: element, .. }) =
        code[last].0
    else {
        return None;
    };
    let places = (start + 1..last).filter(|&at| !matches!(code[at].0, Op::Place(_)));
    let places: Vec<usize> = places.take(LONGEST_BODY + 1).collect();
    let ops: Vec<&Op> = places.iter().map(|&place| &code[place].0).collect();
    let mut test = leading_test(ops.first()?, ops.get(1).copied(), element)?;
    let label = |(op, _): &(Op, Span)| if let Op::Place(own) = op { Some(*own) } else { None };
    let endings: Vec<Label> = code[..last].iter().rev().map_while(label).collect();
    let (is_filter, length) = (endings.contains(&test.target), test.length);
    // A label inside the test could be jumped to from later in the body.
    let is_whole = length == 1 || places[1] == places[0] + 1;
    if !is_whole || !is_filter && places.len() > length {
        return None;
    }
    test.filter.holds ^= is_filter;
    let source = match (&code[last].0, &ops[length..]) {
        (&Op::NextElement { list, .. }, _) => Elements::List(list),
        (&Op::NextCard { zone, .. }, _) => Elements::Zone(zone),
        (&Op::NextLane { by_id, lane, left, .. }, &[&Op::Or { to, a, b }]) if to == a && b == lane => {
            code.splice(start.., [(Op::Sift { by_id, to, live: left, filter: test.filter.into() }, code[last].1)]);
            return take_mask_directly(code, to, left);
        }
        _ => return None,
    };
    let is_one = |slot: Slot| known(slot) == Some(Value::from_count(1));
    let body = Body { test: &test, element, source, endings: &endings };
    let taking = if is_filter { body.taking(&ops[length..], is_one)? } else { Taking::Stop };
    let to = if is_filter { endings[0] } else { test.target };
    code[last].0 = Op::Scan { scan: Scan { source, filter: test.filter, taking }.into(), to };
    for &place in [start].iter().chain(&places).rev() {
        code.remove(place);
    }
    Some(())
}

/// Takes away the copies that set up the two masks of a loop, which has become the last instruction.
fn take_mask_directly(code: &mut Vec<(Op, Span)>, passed: Slot, left: Slot) -> Option<()> {
    let at = code.iter().rposition(|(op, _)| matches!(op, Op::Copy { to, .. } if *to == left))?;
    let [(Op::Copy { to, .. }, _), (Op::Copy { from, .. }, _), .., (Op::Sift { live, .. }, _)] =
        code.get_mut(at.checked_sub(1)?..)?
    else {
        return None;
    };
    if *to == passed {
        *live = *from;
        code.drain(at - 1..=at);
    }
    Some(())
}
