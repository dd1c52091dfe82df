//! Runs through a list or a zone, and takes the elements whose key is the one wanted.

use cardlaw_lang::value::{Arithmetic, Value};

use super::interpreter::Run;
use crate::compile::{Elements, Key, Scan, Taking};
use crate::state::World;
use crate::vm::Fault;

impl Run<'_, '_> {
    /// Gives whether it stopped at an element.
    #[inline(never)]
    pub fn scan(&mut self, world: &World, scan: &Scan, slots: &mut [Value]) -> Result<bool, Fault> {
        match scan.key {
            Key::Itself => self.scan_by(world, scan, slots, |element| element),
            Key::Table(ref table) => self.scan_by(world, scan, slots, |element| table.get(element)),
            Key::Cell { first, stride } => {
                self.scan_by(world, scan, slots, |element| world.item_cell(element, first, stride))
            }
            Key::Location => {
                self.scan_by(world, scan, slots, |element| element.item().map(|item| world.location(item)).into())
            }
        }
    }

    #[inline(always)]
    fn scan_by(
        &mut self,
        world: &World,
        scan: &Scan,
        slots: &mut [Value],
        key_of: impl Fn(Value) -> Value,
    ) -> Result<bool, Fault> {
        let (wanted, is_equal) = (slots[scan.value.index()], scan.is_equal);
        let (mut cursor, mut last) = match scan.taking {
            Taking::Stop { element, cursor, .. } => (slots[cursor.index()].bits() as usize, slots[element.index()]),
            _ => (0, Value::EMPTY),
        };
        let (mut work, game) = (0u64, self.game);
        let mut next = |lists: &[Vec<Value>], slots: &[Value]| match scan.source {
            Elements::List(list) => {
                let rest = lists[list.index()].get(cursor..)?;
                let found = rest.iter().position(|&element| (key_of(element) == wanted) == is_equal);
                let passed = found.map_or(rest.len(), |at| at + 1);
                (work, cursor) = (work.wrapping_add(passed as u64), cursor.wrapping_add(passed));
                found.map(|at| (rest[at], cursor))
            }
            Elements::Zone(zone) => loop {
                last = world.next_card(game, slots[zone.index()], last, &mut cursor)?.into();
                work = work.wrapping_add(1);
                if (key_of(last) == wanted) == is_equal {
                    return Some((last, cursor));
                }
            },
        };
        let mut has_stopped = false;
        while let Some((found, place)) = next(self.lists, slots) {
            match scan.taking {
                Taking::Stop { element, key, cursor } => {
                    slots[key.index()] = key_of(found);
                    (slots[element.index()], slots[cursor.index()], has_stopped) =
                        (found, Value::from_count(place), true);
                    break;
                }
                Taking::Count(count) => {
                    slots[count.index()] = Value::from_bits(slots[count.index()].bits().wrapping_add(1))
                }
                Taking::Sum(sum) => {
                    slots[sum.index()] =
                        Arithmetic::Add.apply(slots[sum.index()], key_of(found)).map_err(Fault::Arithmetic)?
                }
                Taking::Collect(list) => self.lists[list.index()].push(found),
            }
        }
        if self.meter.has_room_for(work) { Ok(has_stopped) } else { Err(Fault::TooMuchWork) }
    }
}
