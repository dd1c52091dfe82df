//! The loop that runs routines. It holds only the commonest instructions, so that what it needs stays in registers.
//! It hands the others that read to `reading`, and stops at those that need the whole machine.

use std::ops::{Index, IndexMut};

use cardlaw_lang::ids::*;
use cardlaw_lang::program::*;
use cardlaw_lang::value::{Arithmetic, Order, Value};

use super::consulting::may_match;
use super::listing::Listing;
use super::operators::reworded;
use super::writer::Host;
use crate::compile::{Assembly, Op, Slot, WINDOW};
use crate::datalog::Match;
use crate::state::{Instance, NARROW, Overlay, Source, WORDING, World};
use crate::tables::Lanes;
use crate::vm::{EvalContext, Fault, Game, Meter};

/// The instructions that the loop always stops at.
#[rustfmt::skip]
macro_rules! for_the_machine {
    () => {
        Op::Return { .. } | Op::Alter { .. } | Op::AssignList { .. } | Op::HandOver { .. } | Op::Call { .. }
         | Op::AnyCopy { .. } | Op::Create { .. } | Op::Pack { .. } | Op::Choose { .. } | Op::Hands { .. } | Op::Roll { .. }
        | Op::Stash { .. } | Op::Unstash { .. } | Op::OpenBatch { .. } | Op::CloseBatch { .. } | Op::Renew { .. } | Op::Recall { .. } | Op::CopyEntry { .. } | Op::ListTargets { .. } | Op::Retarget { .. } | Op::Lapse | Op::LetGo | Op::LetGoLate
        | Op::OpenCost { .. } | Op::CloseCost { .. }  | Op::PushEntry { .. } | Op::BeginPick { .. }
        | Op::AskPick { .. } | Op::TakePick { .. } | Op::EndPick { .. } | Op::AskOffer { .. } | Op::TakeDone { .. }
        | Op::Show { .. } | Op::AddRule { .. } | Op::RemoveRule { .. } | Op::RemoveStep { .. }
        | Op::RemoveThisRule { .. } | Op::Halt { .. } | Op::Fail { .. } | Op::EndEffect { .. } | Op::Unpaid { .. } | Op::Unmet { .. }
        | Op::CheckEntry { .. } | Op::Settle { .. } | Op::Judge { .. } | Op::Replace { .. } | Op::Before { .. }
         | Op::NoteFormer { .. } | Op::EnterBody { .. } | Op::Resolve { .. }
        | Op::SetOnStack { .. } | Op::Shuffle { .. } | Op::Queue { .. } | Op::EndOperation { .. } | Op::Hook { .. }
    };
}

/// One stretch of a routine: all that it works with, but for the world and its slots.
pub(super) struct Run<'r, 'c> {
    pub game: &'r Game,
    pub meter: &'r Meter,
    pub partial: Option<&'r Overlay>,
    pub code: &'c Assembly,
    pub lists: &'r mut [Vec<Value>],
    pub listing: &'r mut Listing,
    /// Of the next instruction, whenever the loop is not running.
    pub place: usize,
}

/// A frame's slots.
trait Window: AsMut<[Value]> + Index<usize, Output = Value> + IndexMut<usize> {
    fn place(slot: Slot) -> usize;
}

impl Window for [Value; NARROW] {
    #[inline(always)]
    fn place(slot: Slot) -> usize {
        slot.index() % NARROW
    }
}

impl Window for [Value] {
    #[inline(always)]
    fn place(slot: Slot) -> usize {
        slot.index()
    }
}

impl<'r, 'c> Run<'r, 'c> {
    /// Gives the first instruction that it cannot carry out, or `None` after a fault.
    #[inline(always)]
    pub fn interpret(&mut self, host: &mut impl Host, slots: &mut [Value]) -> Option<&'c Op> {
        match slots.first_chunk_mut::<NARROW>() {
            Some(narrow) if self.code.is_narrow => self.interpret_in(host, narrow),
            _ => self.interpret_in(host, slots),
        }
    }

    #[inline(always)]
    pub fn context<'w>(&self, world: &'w World) -> EvalContext<'w>
    where
        'r: 'w,
    {
        EvalContext { game: self.game, world, meter: self.meter, partial: self.partial }
    }

    /// Fails at the instruction before `next`.
    #[cold]
    pub fn stop<T>(&self, fault: Fault, next: usize) -> Option<T> {
        self.meter.fail(fault, self.code.spans[next - 1]);
        None
    }

    #[inline(never)]
    fn interpret_in<S: Window + ?Sized>(&mut self, host: &mut impl Host, slots: &mut S) -> Option<&'c Op> {
        let ops = &self.code.ops[..];
        let mut rest = ops.get(self.place..)?.iter();
        macro_rules! slot {
            ($slot:expr) => {
                slots[S::place($slot)]
            };
        }
        macro_rules! next {
            () => {
                ops.len().wrapping_sub(rest.len())
            };
        }
        macro_rules! jump {
            ($to:expr) => {
                rest = ops[$to.0 as usize..].iter()
            };
        }
        macro_rules! jump_if {
            ($holds:expr, $to:expr) => {
                if $holds {
                    jump!($to);
                }
            };
        }
        macro_rules! leave {
            ($op:expr) => {{
                self.place = next!();
                return Some($op);
            }};
        }
        macro_rules! or_leave {
            ($is_done:expr, $op:expr) => {
                if !$is_done {
                    leave!($op)
                }
            };
        }
        macro_rules! work_out {
            ($operator:expr, $a:expr, $b:expr) => {
                match $operator.apply(slot!($a), slot!($b)) {
                    Ok(value) => value,
                    Err(error) => return self.stop(Fault::Arithmetic(error), next!()),
                }
            };
        }
        macro_rules! turn {
            ($to:expr) => {{
                if !self.meter.has_room_for(1) {
                    return self.stop(Fault::TooMuchWork, next!());
                }
                jump!($to);
            }};
        }
        loop {
            let (op, world) = (rest.next()?, host.world());
            match *op {
                Op::Copy { to, from } => slot!(to) = slot!(from),
                Op::Add { to, a, b } => slot!(to) = work_out!(Arithmetic::Add, a, b),
                Op::Subtract { to, a, b } => slot!(to) = work_out!(Arithmetic::Subtract, a, b),
                Op::Multiply { to, a, b } => slot!(to) = work_out!(Arithmetic::Multiply, a, b),
                Op::Active { to } => slot!(to) = world.active().into(),
                Op::InTurn { to } => slot!(to) = world.in_turn().into(),
                Op::Cell { to, at } => slot!(to) = world.values[at as usize],
                Op::PlayerCell { to, of, first } => {
                    slot!(to) = slot!(of).seat().map(|seat| world.values[first as usize + seat.index()]).into()
                }
                Op::ItemCell { to, of, first, stride } => slot!(to) = world.item_cell(slot!(of), first, stride),
                Op::Stored { to, of, property } => slot!(to) = world.property(self.game, property, slot!(of)),
                Op::Lookup { to, of, ref table } => slot!(to) = table.get(slot!(of)),
                Op::Location { to, of } => {
                    slot!(to) = slot!(of).item().map(|item| self.context(world).location(item)).into()
                }
                Op::Controller { to, of } => slot!(to) = self.controller(world, slot!(of)),
                Op::Reword { to, of } => slot!(to) = reworded(&self.lists[WORDING], slot!(of)),
                Op::NextSeat { to, of } => slot!(to) = slot!(of).seat().and_then(|seat| world.onward(seat, 1)).into(),
                Op::Top { to, zone } => {
                    slot!(to) = slot!(zone).zone().and_then(|zone| world.top(self.game, zone)).into()
                }
                Op::Count { to, zone } => {
                    slot!(to) = slot!(zone).zone().map(|zone| Value::from_count(world.count(self.game, zone))).into()
                }
                Op::Tally { to, counter, this_turn } => slot!(to) = world.tally(self.game, counter, this_turn),

                Op::Jump { to } => jump!(to),
                Op::IfEqual { a, b, to } => jump_if!(slot!(a) == slot!(b), to),
                Op::IfNotEqual { a, b, to } => jump_if!(slot!(a) != slot!(b), to),
                Op::IfLess { when, a, b, to } => jump_if!(Order::Less.holds(slot!(a), slot!(b)) == when, to),
                Op::IfAtMost { when, a, b, to } => jump_if!(Order::AtMost.holds(slot!(a), slot!(b)) == when, to),
                Op::IfPhase { when, state, to } => jump_if!((world.phase() == state) == when, to),
                Op::IfCell { when, at, value, to } => jump_if!((world.values[at as usize] == slot!(value)) == when, to),
                Op::IfLookup { when, of, value, ref table, to } => {
                    jump_if!((table.get(slot!(of)) == slot!(value)) == when, to)
                }
                Op::IfWithin { when, inner, outer, to } => {
                    jump_if!(world.is_within(self.game, slot!(inner), slot!(outer)) == when, to)
                }
                Op::IfNoCards { when, zone, to } => {
                    jump_if!(slot!(zone).zone().is_none_or(|zone| world.count(self.game, zone) == 0) == when, to)
                }
                Op::IfOccupied { when, zones, to } => jump_if!(world.occupies(zones) == when, to),
                Op::IfNoEntries { when, to } => jump_if!(world.stack().next().is_none() == when, to),
                Op::UnlessLeavesPlay { card, destination, to } => {
                    let was_in_play = slot!(card).item().is_some_and(|card| world.is_in_play(self.game, card));
                    jump_if!(
                        !was_in_play || slot!(destination).zone().is_none_or(|zone| self.game.places[zone].in_play),
                        to
                    )
                }
                Op::IfSound { card, source, destination, to } => {
                    jump_if!(world.is_sound_move(slot!(card), slot!(source), slot!(destination)), to)
                }
                Op::IfType { when, of, tag, to } => {
                    jump_if!(self.has_type(world, slot!(of), slot!(tag)) == when, to)
                }
                Op::IfIn { when, value, list, to } => {
                    let (list, value) = (&self.lists[list.index()], slot!(value));
                    self.meter.has_room_for(list.len() as u64 / 2);
                    jump_if!(list.contains(&value) == when, to)
                }
                Op::IfLayered { value, property, of, to } => {
                    if let Some(&[layered, ..]) = self.context(world).overlaid(Aspect::Property(property), slot!(of)) {
                        slot!(value) = layered;
                        jump!(to);
                    }
                }
                Op::Repeat { to } => {
                    or_leave!(self.meter.take_unwatched_steps(1), op);
                    jump!(to);
                }

                Op::Begin { cursor, to } => {
                    slot!(cursor) = Value::ZERO;
                    jump!(to);
                }
                Op::NextCard { card, cursor, zone, to } => {
                    let mut leaf = slot!(cursor).bits() as usize;
                    if let Some(found) = world.next_card(self.game, slot!(zone), slot!(card), &mut leaf) {
                        slot!(cursor) = Value::from_count(leaf);
                        slot!(card) = found.into();
                        turn!(to);
                    }
                }
                Op::NextElement { element, cursor, list, to } => {
                    let at = slot!(cursor).bits() as usize;
                    if let Some(&found) = self.lists[list.index()].get(at) {
                        (slot!(cursor), slot!(element)) = (Value::from_count(at + 1), found);
                        turn!(to);
                    }
                }
                Op::NextPlayer { player, cursor, to } => {
                    let steps = slot!(cursor).bits() as usize..world.players;
                    let mut seats = steps.map(|steps| (steps, world.seat_from_active(steps)));
                    if let Some((steps, seat)) = seats.find(|(_, seat)| !world.has_lost(*seat)) {
                        (slot!(cursor), slot!(player)) = (Value::from_count(steps + 1), seat.into());
                        turn!(to);
                    }
                }
                Op::Scan { ref scan, to } => jump_if!(self.scan(world, scan, slots.as_mut(), next!())?, to),
                Op::Sift { by_id, to, live, ref filter } => {
                    slot!(to) = Value::from_bits(self.sift(world, filter, slot!(live).bits(), by_id, slots.as_mut()))
                }
                Op::Clear { list } => self.lists[list.index()].clear(),
                Op::Push { list, value } => self.lists[list.index()].push(slot!(value)),
                Op::ChangeList { list, from, change } => self.change_list(list, from, change, next!())?,
                Op::Length { to, list } => slot!(to) = Value::from_count(self.lists[list.index()].len()),

                Op::And { to, a, b } => slot!(to) = Value::from_bits(slot!(a).bits() & slot!(b).bits()),
                Op::AndNot { to, a, b } => slot!(to) = Value::from_bits(slot!(a).bits() & !slot!(b).bits()),
                Op::Or { to, a, b } => slot!(to) = Value::from_bits(slot!(a).bits() | slot!(b).bits()),
                Op::ZoneLanes { to, zone, live } => {
                    let lanes = slot!(zone).zone().map_or(0, |zone| world.lanes(self.game, zone));
                    slot!(to) = Value::from_bits(lanes & slot!(live).bits())
                }
                Op::CardLane { to, card, live } => {
                    let lane = slot!(card).item().map_or(0, |item| Lanes::wrapping_shl(1, item.0));
                    slot!(to) = Value::from_bits(lane & slot!(live).bits())
                }
                Op::NextLane { by_id, value, lane, left, to } => {
                    let lanes = slot!(left).bits();
                    if lanes != 0 {
                        let (at, others) = (lanes.trailing_zeros(), lanes & (lanes - 1));
                        slot!(value) = if by_id { ItemId(at).into() } else { self.lists[WINDOW.index()][at as usize] };
                        (slot!(lane), slot!(left)) = (Value::from_bits(lanes ^ others), Value::from_bits(others));
                        jump!(to);
                    }
                }

                Op::Match { level, rule, lanes } => {
                    if slot!(lanes).bits() != 0 {
                        let found = Match::of(Instance { rule, source: Source::Game });
                        self.listing.matches.push(Match { lanes: slot!(lanes).bits(), level: level.into(), ..found });
                    }
                }
                Op::IfNoMatch { to } => jump_if!(self.listing.matches.is_empty(), to),
                Op::Matched { to } => {
                    slot!(to) = Value::from_bits(self.listing.matches.iter().fold(0, |all, found| all | found.lanes))
                }
                Op::Classify { live, ref offer } => {
                    let live = slot!(live).bits();
                    if !self.context(world).classify(self.listing, offer, slots.as_mut(), self.lists, live) {
                        return self.stop(Fault::TooManyMoves, next!());
                    }
                }
                Op::NextOffer { operation } => self.context(world).end_offer(self.listing, Some(operation)),
                Op::Consult { ref rules } => {
                    if may_match(self.game, world, rules, slots.as_mut()) {
                        self.context(world).consult(rules, slots.as_mut(), self.lists, self.listing)
                    }
                }

                Op::Tick { count } => or_leave!(self.meter.take_unwatched_steps(slot!(count).count()), op),
                Op::Outcome { value, .. } => match host.outcome() {
                    Some(result) => slot!(value) = result,
                    None => leave!(op),
                },
                Op::Audit { ref lack, .. } => {
                    or_leave!(!host.is_short() && (lack.is_none() || slot!(self.code.done) == Value::TRUE), op)
                }
                Op::IfWatched { to } => jump_if!(host.is_watched(), to),
                Op::IfBusy { to } => jump_if!(host.is_busy(), to),
                Op::Defer { is_settled, .. } => or_leave!(!host.must_defer(is_settled), op),
                Op::Request { player, target } => host.request(self, slot!(player), slot!(target)),
                Op::Enter { state } => or_leave!(host.enter(self, slot!(state)), op),
                Op::Record { counter, first, .. } => {
                    or_leave!(host.record(self, counter, &slots.as_mut()[first.index()..]), op)
                }
                Op::Enqueue { rule, ref link } => host.enqueue(self, rule, link, slots.as_mut()),
                Op::Assign { property, holder, value } => {
                    match host.assign(self, property, slot!(holder), slot!(value)) {
                        Some(done) => slot!(self.code.done) = done.into(),
                        None => leave!(op),
                    }
                }
                Op::StartTurn { is_in_turn, player } => {
                    or_leave!(host.start_turn(self, slot!(player), is_in_turn), op);
                    slot!(self.code.done) = Value::TRUE;
                }
                Op::Move { card, destination, has_depth, .. } => {
                    or_leave!(!has_depth && host.put(self, slot!(card), slot!(destination)), op)
                }
                Op::MoveAll { ref moves, to } => jump_if!(host.move_all(self, moves, slots.as_mut()), to),
                Op::DealAll { ref moves, rounds, to } => {
                    let rounds = slot!(rounds).count();
                    jump_if!(host.deal_all(self, moves, rounds, slots.as_mut()), to)
                }

                Op::Global { .. }
                | Op::Bottom { .. }
                | Op::Deepest { .. }
                | Op::Unary { .. }
                | Op::Binary { .. }
                | Op::Formula { .. }
                | Op::CallFunction { .. }
                | Op::IfInOrder { .. }
                | Op::NextSet { .. }
                | Op::NextSubset { .. }
                | Op::Arrange { .. }
                | Op::Keep { .. }
                | Op::Related { .. }
                | Op::IfRemoved { .. }
                | Op::IfListLayered { .. }
                | Op::IfCard { .. }
                | Op::NextNumber { .. }
                | Op::NextRow { .. }
                | Op::Append { .. }
                | Op::AppendCards { .. }
                | Op::AppendList { .. }
                | Op::AppendFormula { .. }
                | Op::First { .. }
                | Op::IfMet { .. }
                | Op::Sort { .. }
                | Op::NextWindow { .. }
                | Op::PairLabels { .. }
                | Op::NextLabel { .. }
                | Op::MatchMoveFaults { .. }
                | Op::MatchNothingToMove { .. }
                | Op::Confine { .. }
                | Op::TooManyMoves => rest = ops[self.read(world, op, slots.as_mut(), next!())?..].iter(),
                // With every kind named, the jump needs no test of its range.
                Op::Place(_) => {}
                for_the_machine!() => leave!(op),
            }
        }
    }
}
