//! Runs through a list, a zone or a spread of candidates, and takes the elements that a filter passes.

use cardlaw_lang::ids::*;
use cardlaw_lang::value::{Arithmetic, Value};

use super::interpreter::Run;
use super::listing::each_lane;
use crate::compile::{Elements, Filter, Key, Scan, Taking, WINDOW};
use crate::state::World;
use crate::tables::Lanes;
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
                with_key!(
                    $key_of = |card: Value| Value::from(card.item().is_some_and(|item| context.has_type(item, tag))),
                    $work
                )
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

#[inline(always)]
fn wanted(filter: &Filter, slots: &[Value]) -> Value {
    filter.value.map_or(Value::TRUE, |value| slots[value.index()])
}

impl Run<'_, '_> {
    #[inline(never)]
    pub fn has_type(&self, world: &World, card: Value, tag: TagId) -> bool {
        card.item().is_some_and(|item| self.context(world).has_type(item, tag))
    }

    #[inline(never)]
    pub fn sift(&self, world: &World, filter: &Filter, live: Lanes, by_id: bool, slots: &[Value]) -> Lanes {
        let (wanted, window) = (wanted(filter, slots), if by_id { &[][..] } else { &self.lists[WINDOW.index()] });
        with_key!(self.context(world), filter.key, slots, |key_of| {
            let mut passed = 0;
            for lane in each_lane(live) {
                let value = window.get(lane).copied().unwrap_or(ItemId::at(lane).into());
                passed |= Lanes::from((key_of(value) == wanted) == filter.is_equal) << lane;
            }
            passed
        })
    }

    /// Gives whether it stopped at an element.
    #[inline(never)]
    pub fn scan(&mut self, world: &World, scan: &Scan, slots: &mut [Value]) -> Result<bool, Fault> {
        with_key!(self.context(world), scan.filter.key, slots, |key_of| self.scan_by(world, scan, slots, key_of))
    }

    #[inline(never)]
    fn scan_by(
        &mut self,
        world: &World,
        scan: &Scan,
        slots: &mut [Value],
        key_of: impl Fn(Value) -> Value,
    ) -> Result<bool, Fault> {
        let (wanted, is_equal, game) = (wanted(&scan.filter, slots), scan.filter.is_equal, self.game);
        let passes = |element: Value| (key_of(element) == wanted) == is_equal;
        let (start, last) = match scan.taking {
            Taking::Stop { element, cursor, .. } => (slots[cursor.index()].bits() as usize, slots[element.index()]),
            _ => (0, Value::EMPTY),
        };
        let mut collected = if let Taking::Collect(list) = scan.taking {
            std::mem::take(&mut self.lists[list.index()])
        } else {
            Vec::new()
        };
        let (mut cursor, mut work) = (start, 0u64);
        let taken = match scan.source {
            Elements::List(list) => {
                let mut rest = self.lists[list.index()].get(start..).unwrap_or_default().iter();
                let before = rest.len();
                let taken = take(scan.taking, rest.by_ref().copied(), passes, &key_of, slots, &mut collected);
                work = before.wrapping_sub(rest.len()) as u64;
                cursor = start.wrapping_add(work as usize);
                taken
            }
            Elements::Zone(zone) => {
                let (zone, mut last) = (slots[zone.index()], last);
                let cards = std::iter::from_fn(|| {
                    last = world.next_card(game, zone, last, &mut cursor)?.into();
                    work = work.wrapping_add(1);
                    Some(last)
                });
                take(scan.taking, cards, passes, &key_of, slots, &mut collected)
            }
        };
        match scan.taking {
            Taking::Collect(list) => self.lists[list.index()] = collected,
            Taking::Stop { cursor: slot, .. } => slots[slot.index()] = Value::from_count(cursor),
            _ => {}
        }
        if self.meter.has_room_for(work) { taken } else { Err(Fault::TooMuchWork) }
    }
}

/// Gives whether it stopped at an element.
#[inline(always)]
fn take(
    taking: Taking,
    mut elements: impl Iterator<Item = Value>,
    passes: impl Fn(Value) -> bool,
    key_of: &impl Fn(Value) -> Value,
    slots: &mut [Value],
    collected: &mut Vec<Value>,
) -> Result<bool, Fault> {
    match taking {
        Taking::Stop { element, key, .. } => {
            let Some(found) = elements.find(|&element| passes(element)) else { return Ok(false) };
            slots[key.index()] = key_of(found);
            slots[element.index()] = found;
            return Ok(true);
        }
        Taking::Count(count) => {
            let more = elements.fold(0u64, |count, element| count.wrapping_add(passes(element).into()));
            slots[count.index()] = Value::from_bits(slots[count.index()].bits().wrapping_add(more));
        }
        Taking::Sum(sum) => {
            let mut total = slots[sum.index()];
            for element in elements {
                if passes(element) {
                    total = Arithmetic::Add.apply(total, key_of(element)).map_err(Fault::Arithmetic)?;
                }
            }
            slots[sum.index()] = total;
        }
        Taking::Collect(_) => elements.filter(|&element| passes(element)).for_each(|element| collected.push(element)),
    }
    Ok(false)
}
