//! The changes that the loop makes without stopping: those that nobody watches, and that set nothing else off.
//!
//! Each gives up before it has changed anything, and the machine then carries out the instruction in full.

use std::collections::VecDeque;

use cardlaw_lang::ids::*;
use cardlaw_lang::limits;
use cardlaw_lang::program::Register;
use cardlaw_lang::value::Value;

use super::interpreter::Run;
use crate::compile::{Link, Moves};
use crate::state::{Action, Batch, Firing, Frame, Instance, Lineage, Outcome, Registers, Source, World};

/// Holds the world that a routine runs in. One that only reads it makes no change.
pub(super) trait Host {
    fn world(&self) -> &World;

    fn is_watched(&self) -> bool {
        true
    }

    fn is_busy(&self) -> bool {
        true
    }
    /// Whether the cost that the frame is part of has fallen short.
    fn is_short(&self) -> bool {
        false
    }
    /// The value of the operation that ended last, if it was done.
    fn outcome(&self) -> Option<Value> {
        None
    }

    fn must_defer(&self, _is_settled: bool) -> bool {
        true
    }

    fn request(&mut self, _: &Run, _player: Value, _target: Value) {}

    fn enter(&mut self, _: &Run, _state: Value) -> bool {
        false
    }

    fn record(&mut self, _: &Run, _: CounterId, _kept: &[Value]) -> bool {
        false
    }

    fn enqueue(&mut self, _: &Run, _: RuleId, _: &Link, _slots: &[Value]) {}

    /// Gives `done`.
    fn assign(&mut self, _: &Run, _: PropertyId, _holder: Value, _: Value) -> Option<bool> {
        None
    }

    fn start_turn(&mut self, _: &Run, _player: Value, _is_in_turn: bool) -> bool {
        false
    }

    fn put(&mut self, _: &Run, _card: Value, _destination: Value) -> bool {
        false
    }

    fn move_all(&mut self, _: &Run, _: &Moves, _slots: &[Value]) -> bool {
        false
    }

    fn deal_all(&mut self, _: &Run, _: &Moves, _rounds: usize, _slots: &[Value]) -> bool {
        false
    }
}

impl Host for &World {
    #[inline(always)]
    fn world(&self) -> &World {
        self
    }
}

pub(super) struct Writer<'s> {
    pub world: &'s mut World,
    pub batch: &'s mut Batch,
    pub waiting: &'s mut VecDeque<Firing>,
    pub request: &'s mut Option<(Action, Lineage)>,
    pub frame: &'s Frame,
    pub outcome: &'s Outcome,
    pub fates_changed: bool,
    /// Whether a log, a census or an observer is to be told of changes.
    pub is_watched: bool,
}

impl Writer<'_> {
    #[inline(always)]
    fn may_write(&self, run: &Run) -> bool {
        !self.is_watched && !run.meter.has_failed()
    }
}

impl Host for Writer<'_> {
    #[inline(always)]
    fn world(&self) -> &World {
        self.world
    }

    #[inline(always)]
    fn is_watched(&self) -> bool {
        self.is_watched
    }

    #[inline(always)]
    fn is_busy(&self) -> bool {
        self.is_watched || self.fates_changed || !self.waiting.is_empty() || !self.world.source().is_empty()
    }

    #[inline(always)]
    fn is_short(&self) -> bool {
        self.frame.is_short
    }

    #[inline(always)]
    fn outcome(&self) -> Option<Value> {
        self.outcome.done.then_some(self.outcome.value)
    }

    #[inline(always)]
    fn must_defer(&self, is_settled: bool) -> bool {
        self.batch.depth > 0 && (!is_settled || self.batch.may_ask || !self.batch.events.is_empty())
    }

    #[inline(never)]
    fn request(&mut self, run: &Run, player: Value, target: Value) {
        if !target.is_empty() && !run.meter.has_failed() {
            *self.request = Some((Action::new(OperationId::TRANSITION, &[player, target]), self.frame.lineage));
        }
    }

    #[inline(never)]
    fn enter(&mut self, run: &Run, state: Value) -> bool {
        let is_plain = self.may_write(run) && self.world.added.is_empty();
        let state = state.state().filter(|&state| is_plain && state != StateId::END);
        state.inspect(|&state| self.world.enter(run.game, state)).is_some()
    }

    #[inline(never)]
    fn record(&mut self, run: &Run, counter: CounterId, kept: &[Value]) -> bool {
        self.may_write(run).then(|| self.world.record(run.game, counter, kept)).is_some()
    }

    #[inline(never)]
    fn enqueue(&mut self, run: &Run, rule: RuleId, link: &Link, slots: &[Value]) {
        if self.waiting.len() > limits::WAITING_TRIGGERS {
            return run.meter.fail_to_queue(run.game.code().rules[rule].span);
        }
        let arguments = link.action(slots).arguments;
        let mut registers: Registers = std::array::from_fn(|at| arguments.get(at).copied().unwrap_or_default());
        registers[Register::ACTOR.index()] = arguments[0];
        let instance = Instance { rule, source: Source::Game };
        self.waiting.push_back(Firing { instance, registers, kept: None, lineage: self.frame.lineage });
    }

    #[inline(never)]
    fn assign(&mut self, run: &Run, property: PropertyId, holder: Value, value: Value) -> Option<bool> {
        let is_plain = !matches!(property, PropertyId::HAS_WON | PropertyId::HAS_LOST)
            && run.game.schema().properties[property].nearest(value) == value;
        (is_plain && self.may_write(run)).then(|| self.world.set_property(run.game, property, holder, value))
    }

    #[inline(always)]
    fn start_turn(&mut self, run: &Run, player: Value, is_in_turn: bool) -> bool {
        let is_plain = self.may_write(run) && self.world.added.is_empty();
        let Some(seat) = player.seat().filter(|seat| is_plain && seat.index() < self.world.players) else {
            return false;
        };
        self.world.start_turn(run.game, seat, is_in_turn);
        true
    }

    #[inline(never)]
    fn put(&mut self, run: &Run, card: Value, destination: Value) -> bool {
        let (Some(card), Some(zone), true) = (card.item(), destination.zone(), self.may_write(run)) else {
            return false;
        };
        self.world.place(run.game, card, zone, self.batch.arrive(zone, None, card));
        true
    }

    #[inline(never)]
    fn move_all(&mut self, run: &Run, moves: &Moves, slots: &[Value]) -> bool {
        let (cards, destination) = (&run.lists[moves.list.index()], slots[moves.zone.index()]);
        let (source, world) = (moves.source.map(|source| slots[source.index()]), &*self.world);
        let is_sound = |card: &Value| {
            let place = card.item().map(|item| Value::from(world.location(item)));
            place.is_some_and(|place| place != destination && source.is_none_or(|source| source == place))
        };
        let (Some(zone), Some(last)) = (
            destination.zone().filter(|&zone| run.game.places[zone].is_leaf),
            cards.last().and_then(|card| card.item()),
        ) else {
            return false;
        };
        let may_move = self.may_write(run) && !slots[moves.player.index()].is_empty() && cards.iter().all(is_sound);
        if !(may_move && run.meter.take_unwatched(cards.len(), cards.len())) {
            return false;
        }
        self.world.place_all(run.game, cards, zone, self.batch.arrive(zone, None, last));
        true
    }

    #[inline(never)]
    fn deal_all(&mut self, run: &Run, moves: &Moves, rounds: usize, slots: &[Value]) -> bool {
        let (hands, from, world) = (&run.lists[moves.list.index()], slots[moves.zone.index()], &*self.world);
        let (Some(pile), count) = (from.zone(), rounds * hands.len()) else { return false };
        let is_sound = |&hand: &Value| world.is_sound_move(world.top(run.game, pile).into(), from, hand);
        let may_deal = self.may_write(run) && self.batch.depth == 0 && !slots[moves.player.index()].is_empty();
        let can_deal = may_deal && count <= world.count(run.game, pile) && hands.iter().all(is_sound);
        if !(can_deal && run.meter.take_unwatched(0, count)) {
            return false;
        }
        self.world.deal(run.game, pile, hands, rounds);
        true
    }
}
