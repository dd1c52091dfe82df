//! Runs through a list, a zone or a spread of candidates, and takes the elements that a filter passes.

use cardlaw_lang::ids::*;
use cardlaw_lang::value::{Arithmetic, ArithmeticError, Value};

use super::interpreter::Run;
use super::listing::each_lane;
use crate::compile::{Elements, Filter, Key, Scan, Taking, WINDOW};
use crate::state::World;
use crate::tables::{Lanes, Tables};
use crate::vm::Fault;

/// Compiles `$work` once for each kind of key, with `$key_of` giving an element's.
macro_rules! with_key {
    ($context:expr, $key:expr, $slots:expr, |$key_of:ident| $work:expr) => {{
        let context = $context;
        let place = |card: Value| Value::from(card.item().map(|item| context.location(item)));
        match $key {
            Key::Itself => with_key!($key_of = |element: Value| element, $work),
            Key::Table(ref table) => with_key!($key_of = |element| table.get(element), $work),
            Key::Cell { first, stride } => {
                with_key!($key_of = |card| context.world.item_cell(card, first, stride), $work)
            }
            Key::Location => with_key!($key_of = place, $work),
            Key::Controller => {
                with_key!(
                    $key_of = |card: Value| Value::from(card.item().and_then(|item| context.controller(item))),
                    $work
                )
            }
            Key::HasType(tag) => {
                let tag = $slots[tag.index()];
                with_key!($key_of = |card| Value::from(context.is_of_type(card, tag)), $work)
            }
            Key::LiesIn(zone) => {
                let zone = $slots[zone.index()];
                with_key!($key_of = |card| Value::from(context.world.is_within(context.game, place(card), zone)), $work)
            }
        }
    }};
    ($key_of:ident = $closure:expr, $work:expr) => {{
        let $key_of = $closure;
        $work
    }};
}

/// The keys that a filter passes, as a run of values or all that lie outside it.
#[derive(Clone, Copy)]
struct Passing {
    first: u64,
    width: u64,
    holds: bool,
}

impl Passing {
    #[inline(always)]
    fn new(&Filter { order, value, holds, .. }: &Filter, slots: &[Value]) -> Passing {
        let value = value.map_or(Value::TRUE, |value| slots[value.index()]);
        match order.map_or(Some((value, value)), |order| order.bounds(value)) {
            Some((first, last)) => {
                Passing { first: first.bits(), width: last.bits().wrapping_sub(first.bits()), holds }
            }
            None => Passing { first: 0, width: u64::MAX, holds: !holds },
        }
    }

    #[inline(always)]
    fn has(self, key: Value) -> bool {
        (key.bits().wrapping_sub(self.first) <= self.width) == self.holds
    }
}

/// A zone's cards from some point on, and how many have been given.
struct Cards<'w> {
    game: &'w Tables,
    world: &'w World,
    zone: Value,
    last: Value,
    leaf: usize,
    given: usize,
}

/// Like an iterator, but sure to be compiled into each of the many loops that read it.
trait Source {
    fn next_value(&mut self) -> Option<Value>;
}

impl Source for Cards<'_> {
    #[inline(always)]
    fn next_value(&mut self) -> Option<Value> {
        self.last = self.world.next_card(self.game, self.zone, self.last, &mut self.leaf)?.into();
        self.given = self.given.wrapping_add(1);
        Some(self.last)
    }
}

impl Source for std::slice::Iter<'_, Value> {
    #[inline(always)]
    fn next_value(&mut self) -> Option<Value> {
        self.next().copied()
    }
}

impl Run<'_, '_> {
    #[inline(never)]
    pub fn sift(&self, world: &World, filter: &Filter, live: Lanes, by_id: bool, slots: &[Value]) -> Lanes {
        let (passing, window) =
            (Passing::new(filter, slots), if by_id { &[][..] } else { &self.lists[WINDOW.index()] });
        with_key!(self.context(world), filter.key, slots, |key_of| {
            let mut passed = 0;
            for lane in each_lane(live) {
                let value = window.get(lane).copied().unwrap_or(ItemId::at(lane).into());
                passed |= Lanes::from(passing.has(key_of(value))) << lane;
            }
            passed
        })
    }

    /// Carries out the scan before `next`. Gives whether it stopped at an element, or `None` after a fault.
    #[inline(never)]
    pub fn scan(&mut self, world: &World, scan: &Scan, slots: &mut [Value], next: usize) -> Option<bool> {
        let (passing, context) = (Passing::new(&scan.filter, slots), self.context(world));
        let (taken, work) = match scan.source {
            Elements::List(list) => {
                let elements = std::mem::take(&mut self.lists[list.index()]);
                let mut rest = elements.iter();
                let taken = with_key!(context, scan.filter.key, slots, |key_of| {
                    take(scan.taking, &mut rest, passing, key_of, slots, self.lists)
                });
                let work = elements.len().wrapping_sub(rest.len());
                self.lists[list.index()] = elements;
                (taken, work)
            }
            Elements::Zone(zone) => {
                let zone = slots[zone.index()];
                let mut cards = Cards { game: self.game, world, zone, last: Value::EMPTY, leaf: 0, given: 0 };
                let taken = with_key!(context, scan.filter.key, slots, |key_of| {
                    take(scan.taking, &mut cards, passing, key_of, slots, self.lists)
                });
                (taken, cards.given)
            }
        };
        match taken {
            _ if !self.meter.has_room_for(work as u64) => self.stop(Fault::TooMuchWork, next),
            Ok(has_stopped) => Some(has_stopped),
            Err(error) => self.stop(Fault::Arithmetic(error), next),
        }
    }
}

/// Gives whether it stopped at an element.
#[inline(always)]
fn take(
    taking: Taking,
    elements: &mut impl Source,
    passing: Passing,
    key_of: impl Fn(Value) -> Value,
    slots: &mut [Value],
    lists: &mut [Vec<Value>],
) -> Result<bool, ArithmeticError> {
    macro_rules! each {
        (|$element:ident, $key:ident| $act:expr) => {
            while let Some($element) = elements.next_value() {
                let $key = key_of($element);
                if passing.has($key) {
                    $act;
                }
            }
        };
    }
    let add_one = |count: &mut Value| *count = Value::from_bits(count.bits().wrapping_add(1));
    match taking {
        Taking::Stop => each!(|element, key| return Ok(true)),
        Taking::Count(count) => {
            let mut total = slots[count.index()];
            each!(|element, key| add_one(&mut total));
            slots[count.index()] = total;
        }
        Taking::Sum(sum) => {
            let mut total = slots[sum.index()];
            each!(|element, key| total = Arithmetic::Add.apply(total, key)?);
            slots[sum.index()] = total;
        }
        Taking::Collect(list) => {
            let list = &mut lists[list.index()];
            each!(|element, key| list.push(element))
        }
        Taking::Best { best, element: winner, loses } => {
            each!(|element, key| if !loses.holds(key, slots[best.index()]) {
                slots[best.index()] = key;
                winner.into_iter().for_each(|winner| slots[winner.index()] = element);
            })
        }
        Taking::Distinct { met, count, list } => each!(|element, key| if !meet(&mut lists[met.index()], key) {
            count.into_iter().for_each(|count| add_one(&mut slots[count.index()]));
            list.into_iter().for_each(|list| lists[list.index()].push(key));
        }),
    }
    Ok(false)
}

/// Gives whether a value is in a sorted list, and adds it if not.
#[inline(always)]
pub(super) fn meet(met: &mut Vec<Value>, value: Value) -> bool {
    met.binary_search(&value).map_err(|at| met.insert(at, value)).is_ok()
}
