//! The operators that read the state. Compiled code and the evaluator that `why` uses both take their meaning from here.

use cardlaw_lang::ids::*;
use cardlaw_lang::limits;
use cardlaw_lang::program::*;
use cardlaw_lang::source::Span;
use cardlaw_lang::value::{ArithmeticError, Value};

use super::set_moves::FIRST_TRIED;
use crate::compile::{ListSource, Routine};
use crate::vm::{EvalContext, Fault};

/// What calling a function costs, in the meter's units.
const CALL_WORK: u64 = 10;

/// A tag or number in a card's text, as that now reads.
pub fn reworded(wording: &[Value], value: Value) -> Value {
    wording.chunks(2).fold(value, |word, pair| if word == pair[0] { pair[1] } else { word })
}

impl<'a> EvalContext<'a> {
    /// Of `Players`, it gives how many there are.
    #[inline]
    pub fn global(self, global: Global) -> Value {
        let world = self.world;
        match global {
            Global::ActivePlayer => world.active().into(),
            Global::PlayerInTurn => world.in_turn().into(),
            Global::DecidingPlayer => world.deciding().into(),
            Global::Phase => world.phase().into(),
            Global::Seat(seat) => (seat.index() < world.players).then_some(seat).into(),
            Global::Source => world.source(),
            Global::Players => Value::from_count(world.seats().filter(|&seat| !world.has_lost(seat)).count()),
            Global::Done | Global::Stack | Global::Every | Global::Copies(_) => Value::EMPTY,
        }
    }

    /// Where a card lies. That holds until something leaves its zone, so an answer depends on that zone alone.
    #[inline(always)]
    pub fn location(self, item: ItemId) -> ZoneId {
        let zone = self.world.location(item);
        self.meter.note_reads(self.game.places[zone].part);
        zone
    }

    /// An operator on a single value.
    #[inline]
    pub fn unary(self, operator: Unary, value: Value) -> Result<Value, ArithmeticError> {
        let EvalContext { game, world, .. } = self;
        Ok(match operator {
            Unary::Location => value.item().map(|item| self.location(item)).into(),
            Unary::LastLocation => {
                value.item().map(|item| world.past(item).map_or_else(|| self.location(item), |past| past.zone)).into()
            }
            Unary::Next => value.seat().and_then(|seat| world.onward(seat, 1)).into(),
            Unary::Previous => value.seat().and_then(|seat| world.onward(seat, -1)).into(),
            Unary::IsReachable => game.leads_to(world.phase(), value).into(),
            Unary::Controller => value.item().and_then(|item| self.controller(item)).into(),
            Unary::OfEntry(part) => world.entry(value).map_or(Value::EMPTY, |entry| match part {
                EntryPart::Originator => entry.originator(),
                EntryPart::Card => entry.card,
                EntryPart::Name => entry.name,
                EntryPart::IsTrigger => entry.is_trigger.into(),
                EntryPart::Targets => Value::EMPTY,
                EntryPart::IsCopy => entry.is_copy.into(),
                EntryPart::Aims => Value::from_count(entry.aims.len()),
                EntryPart::IsFrom(operation) => entry.event_as(operation).is_some().into(),
                EntryPart::Argument(operation, at) => {
                    entry.event_as(operation).map(|given| given[usize::from(at)]).into()
                }
            }),
            _ => return game.schema().unary(operator, value).unwrap_or(Ok(Value::EMPTY)),
        })
    }

    /// An operator on two single values.
    #[inline]
    pub fn binary(self, operator: Binary, left: Value, right: Value) -> Result<Value, ArithmeticError> {
        Ok(match operator {
            Binary::HasType => self.is_of_type(left, right).into(),
            Binary::Onward => {
                left.seat().zip(right.number()).and_then(|(seat, turns)| self.world.onward(seat, turns)).into()
            }
            Binary::HasOption => self.option(left, right).is_some().into(),
            _ => return self.game.schema().binary(operator, left, right).unwrap_or(Ok(Value::EMPTY)),
        })
    }

    #[inline(always)]
    pub(super) fn is_of_type(self, card: Value, tag: Value) -> bool {
        let (Some(item), Some(tag)) = (card.item(), tag.tag()) else { return false };
        self.has_type(item, tag)
    }

    /// The ends of a range. Gives `None` if one is empty, or if there are too many numbers between them.
    #[inline]
    pub fn range(self, low: Value, high: Value, span: impl FnOnce() -> Span) -> Option<(i64, i64)> {
        let (low, high) = low.number().zip(high.number())?;
        if high.saturating_sub(low) >= limits::RANGE {
            self.meter.fail(Fault::RangeTooLarge, span());
            return None;
        }
        Some((low, high))
    }

    /// A computed property's formula, unless its holder is missing or of another kind. Asking counts as work.
    #[inline]
    pub(super) fn formula_for(self, property: PropertyId, holder: Value, span: Span) -> Option<&'a Routine> {
        let is_there = self.game.has_property(property, holder) && self.meter.spend(1, span);
        if is_there { self.game.library().formula(property) } else { None }
    }

    /// Works out a call of a function, unless that is too much work, or too many calls are open.
    #[inline]
    pub fn calling<T>(self, function: FunctionId, span: Span, work: impl FnOnce() -> T) -> Option<T> {
        let (open, is_recursive) = (self.meter.open_calls.get(), self.game.code().functions[function].is_recursive);
        if is_recursive && open == limits::RECURSION {
            self.meter.fail(Fault::TooDeep, span);
        }
        if !self.meter.spend(CALL_WORK, span) || self.meter.has_failed() {
            return None;
        }
        self.meter.open_calls.set(open + usize::from(is_recursive));
        let result = work();
        self.meter.open_calls.set(open);
        Some(result)
    }

    /// Adds the elements of a list that the state holds, or that is plain from it.
    #[inline(never)]
    pub fn append(&self, source: &ListSource, of: Value, list: &mut Vec<Value>, span: Span) {
        let EvalContext { game, world, .. } = *self;
        match *source {
            ListSource::Constants(ref values) => list.extend_from_slice(values),
            ListSource::Property(id) => list.extend_from_slice(world.list_property(game, id, of)),
            ListSource::Former(member) => {
                if let Some(Some(members)) = of.item().and_then(|item| world.formers.get(item.index())) {
                    list.extend_from_slice(&members[member]);
                }
            }
            ListSource::Stack => list.extend(world.stack().map(|entry| Value::from(entry.id))),
            ListSource::Targets => {
                let aims = world.entry(of).into_iter().flat_map(|entry| &entry.aims);
                list.extend(aims.filter(|aim| aim.target.item().is_some() && !aim.has_moved).map(|aim| aim.target));
            }
            ListSource::Types => list.extend(of.item().into_iter().flat_map(|item| self.types(item)).map(Value::from)),
            ListSource::Team => {
                let team = of.seat().map_or(Seats::NONE, |seat| game.schema().team(seat));
                list.extend(world.seats().filter(|&seat| team.has(seat)).map(Value::from));
            }
            ListSource::Members => match of.set().and_then(|set| set.0.checked_sub(FIRST_TRIED)) {
                Some(depth) => list.extend(self.meter.tried_sets.borrow().get(depth as usize).into_iter().flatten()),
                None => list.extend_from_slice(world.members(of)),
            },
            ListSource::Copies(card) => list.extend(world.copies(game, card).map(Value::from)),
            ListSource::Every(sort) => list.extend(world.values_of(game, sort, None).unwrap_or_default()),
            ListSource::Tallies(counter, this_turn) => {
                for (_, tally) in world.tallies_of(game, counter).filter(|(_, tally)| tally.this_game > 0) {
                    list.extend_from_slice(&tally.kept);
                    list.push(tally.count(this_turn));
                }
            }
            ListSource::Possible(operation) => _ = self.meter.inquire(span, || self.append_possible(operation, list)),
        }
    }
}
