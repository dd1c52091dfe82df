//! Matches triggers to events, puts them in order, and starts them.

use std::sync::Arc;

use cardlaw_lang::ids::*;
use cardlaw_lang::limits;
use cardlaw_lang::program::*;
use cardlaw_lang::value::Value;
use smallvec::SmallVec;

use super::{Event, Firing, Frame, Lineage, Machine, Paying, Registers, Task, scene};
use crate::action::Action;
use crate::eval::{Eval, Scene};
use crate::in_force::{Instance, Role, Shelf, Source};
use crate::log::Entry;
use crate::world::{Kept, World};

pub type Firings = SmallVec<[Firing; 2]>;

impl Eval<'_> {
    /// One with a step is tested later.
    #[inline(always)]
    fn sets_off(&self, trigger: RuleId, cause: Cause) -> bool {
        let (game, rule) = (self.scene.game, &self.scene.game.code().rules[trigger]);
        rule.cause.is_none_or(|own| own == cause) && (rule.step.is_some() || game.compiled_rule(trigger).holds(self))
    }

    /// A match of the rule that it stands for. `player` is the effect's player, unless a card's owner is.
    #[inline(always)]
    pub(super) fn firing(&self, instance: Instance, player: Value) -> Firing {
        let mut registers: Registers = std::array::from_fn(|at| self.get(Register::argument(at)));
        registers[Register::ACTOR.index()] = self.get(Register::OWNER).or(player);
        let kept = match instance.source {
            Source::Added(serial) => self.scene.world.added(serial).map(|added| Arc::clone(&added.kept)),
            _ => {
                (!self.wording.is_empty()).then(|| Arc::new(Kept { wording: self.wording.to_vec(), ..Kept::default() }))
            }
        };
        Firing { instance, registers, kept, lineage: Lineage::default() }
    }
}

impl Scene<'_> {
    /// The body that an operation runs: its own, or for `Use` the card's.
    #[inline]
    pub fn body_of(self, action: &Action) -> Option<BodyId> {
        match self.game.code().acts[action.operation] {
            Act::Body(body) => Some(body),
            Act::Use => self.option(action.arguments[parameter::CARD], action.arguments[parameter::EFFECT]),
            _ => None,
        }
    }

    /// Gives `found` each of the game's own triggers that matches, in the order in which they run.
    #[inline(always)]
    fn plain_triggers(self, action: &Action, cause: Cause, shelf: &Shelf, mut found: impl FnMut(Firing)) {
        let eval = self.eval();
        eval.load(Register(0), &action.arguments);
        for &rule in shelf.game.iter().filter(|&&rule| self.game.rules.gates[rule].admits(self.world.phase(), action)) {
            if eval.sets_off(rule, cause) {
                found(eval.firing(Instance { rule, source: Source::Game }, action.arguments[parameter::ORIGINATOR]));
            }
        }
    }

    /// The triggers that match `action`, in the order in which they run. `inner` gives what it comes down to.
    pub fn triggers(self, action: &Action, inner: impl FnOnce() -> Action, cause: Cause, role: Role) -> Firings {
        let mut firings = Firings::new();
        let shelf = self.game.rules.shelf(action.operation, role);
        if !shelf.phases.has(self.world.phase()) {
            return firings;
        }
        if shelf.is_plain(self.world) {
            self.plain_triggers(action, cause, shelf, |firing| firings.push(firing));
            return firings;
        }
        let inner = inner();
        let leaves_input = inner.moved().is_some() && inner.arguments[parameter::SOURCE] == ZoneId::INPUT.into();
        let mut eval = self.eval();
        eval.load(Register(0), &action.arguments);
        let mut test = |instance: Instance| {
            if !self.game.rules.gates[instance.rule].admits(self.world.phase(), action)
                || leaves_input && matches!(instance.source, Source::Card(_))
            {
                return;
            }
            eval.stand_for(instance);
            if eval.sets_off(instance.rule, cause) {
                firings.push(eval.firing(instance, action.arguments[parameter::ORIGINATOR]));
            }
        };
        self.in_force(action.operation, role, &mut test);
        for item in action.items().filter(|_| shelf.about_own_card) {
            self.about_itself(item, action.operation, role, &mut test);
        }
        if firings.len() > 1 {
            let acted_on = action.items().next().or(inner.items().next());
            firings.sort_by_key(|firing| self.turn_of(firing.instance.source, acted_on));
        }
        firings
    }

    /// The card acted on, other cards by seat and age, added rules by age, and then the game's own.
    fn turn_of(self, source: Source, acted_on: Option<ItemId>) -> (u8, usize, u64) {
        let (world, players) = (self.world, self.world.players);
        match source {
            Source::Card(item) if Some(item) == acted_on => (0, 0, 0),
            Source::Card(item) => {
                let seats_on = |seat: Seat| (seat.index() + players - world.active().index()) % players;
                (1, self.controller(item).map_or(players, seats_on), world.since(item))
            }
            Source::Added(serial) => (2, 0, serial),
            Source::Game => (3, 0, 0),
        }
    }
}

impl Machine<'_> {
    #[inline]
    pub(super) fn is_watched(&self, chain: &[Action]) -> bool {
        chain.iter().any(|action| self.game.rules.shelf(action.operation, Role::After).is_used)
    }

    /// Queues an event's `after` triggers, matched against `earlier` if it is given and the present world if not.
    pub(super) fn raise(&mut self, chain: &[Action], cause: Cause, lineage: Lineage, earlier: Option<&World>) {
        if self.meter.has_failed() {
            return;
        }
        let mut stepped = Vec::new();
        for action in chain.iter().rev() {
            let scene = Scene { world: earlier.unwrap_or(&self.state.world), ..scene!(self) };
            let shelf = self.game.rules.shelf(action.operation, Role::After);
            if !shelf.phases.has(scene.world.phase()) {
                continue;
            }
            if shelf.is_plain(scene.world)
                && !shelf.has_steps
                && self.state.waiting.len() + shelf.game.len() < limits::WAITING_TRIGGERS
            {
                scene.plain_triggers(action, cause, shelf, |firing| {
                    self.state.waiting.push_back(Firing { lineage, ..firing })
                });
                continue;
            }
            for firing in scene.triggers(action, || chain[chain.len() - 1], cause, Role::After) {
                if self.step_of(&firing).is_some() {
                    stepped.push(Firing { lineage, ..firing });
                } else if self.claim(&firing) {
                    let span = self.game.code().rules[firing.instance.rule].span;
                    self.meter.bound(self.state.waiting.len(), limits::WAITING_TRIGGERS, "triggers wait at once", span);
                    self.state.waiting.push_back(Firing { lineage, ..firing });
                }
            }
        }
        if !stepped.is_empty() {
            self.queue_steps(stepped);
        }
    }

    /// Ends a `once` rule as it fires. Gives whether the trigger is still there to fire.
    #[inline]
    pub(super) fn claim(&mut self, firing: &Firing) -> bool {
        let Source::Added(serial) = firing.instance.source else { return true };
        let Home::Added(addition) = self.game.code().rules[firing.instance.rule].home else { return true };
        let (once, is_there) = (self.game.code().additions[addition].once, self.state.world.added(serial).is_some());
        self.end_rules(|added| once && added.serial == serial);
        is_there || !once
    }

    pub(super) fn open_batch(&mut self, operation: OperationId, cards: impl Iterator<Item = ItemId>) {
        let (game, state) = (self.game, &mut *self.state);
        state.batch.open(state.world.now());
        let watches = |operation: OperationId| {
            [Role::After, Role::Instead].into_iter().any(|role| game.rules.shelf(operation, role).is_used)
        };
        let has_body = |operation: OperationId| matches!(game.code().acts[operation], Act::Body(_));
        let may_be_watched = game.code().chain(operation).any(|link| watches(link) || has_body(link));
        let has_past = || {
            !game.code().formers.is_empty()
                || may_be_watched && { cards }.any(|card| state.world.is_in_play(game, card))
        };
        if state.batch.before.is_none() && has_past() {
            state.batch.before = Some(Arc::new(state.world.clone()));
        }
    }

    /// For a block that runs `at once`, whose cards are not known yet.
    pub(super) fn open_block_batch(&mut self) {
        let state = &mut *self.state;
        state.batch.open(state.world.now());
        let has_past =
            !self.game.code().formers.is_empty() || self.game.schema().zone_kinds.values().any(|kind| kind.in_play);
        if state.batch.before.is_none() && has_past {
            state.batch.before = Some(Arc::new(state.world.clone()));
        }
    }

    pub(super) fn close_batch(&mut self) {
        self.state.batch.depth -= 1;
        if self.state.batch.depth == 0 {
            self.state.batch.arrived.clear();
            let (mut before, mut events) =
                (self.state.batch.before.take(), std::mem::take(&mut self.state.batch.events));
            // In a trigger's condition too, `Former` is the card before this batch.
            if let Some(before) = before.as_mut().filter(|_| !events.is_empty() && !self.state.world.formers.is_empty())
            {
                Arc::make_mut(before).formers.clone_from(&self.state.world.formers);
            }
            for Event { chain, cause, lineage, leaves_play } in events.drain(..) {
                let knew_them = |before: &&World| before.has_items_of(&chain);
                self.raise(&chain, cause, lineage, before.as_deref().filter(|_| leaves_play).filter(knew_them));
            }
            self.state.batch.events = events;
        }
    }

    pub(super) fn fire(&mut self, firing: Firing) {
        let body = match self.game.code().rules[firing.instance.rule].kind {
            RuleKind::Trigger(_, body) => body,
            RuleKind::Check(check) => self.game.code().checks[check].body,
            _ => return,
        };
        if let Some(card) = firing.registers[Register::THIS.index()].item() {
            let game = self.game;
            self.confide(|state| (state.witnesses(game, card), Entry::Fired(card)));
        }
        self.confide(|_| (Seats::NONE, Entry::Ran(firing.instance.rule)));
        if let Some(census) = &mut self.solver.census {
            census.note_rule(firing.instance.rule, 1);
        }
        self.push_frame(body, firing.registers, firing.kept.as_deref(), firing.lineage);
        if let Some(Task::Effect(frame)) = self.state.tasks.last_mut() {
            frame.rule = Some(firing.instance);
        }
    }

    /// Starts the body that an operation runs, and gives whether it has one.
    #[inline]
    pub(super) fn enter_body(&mut self, action: &Action, lineage: Lineage, is_payment: bool) -> bool {
        let (scene, player) = (scene!(self), action.arguments[parameter::ORIGINATOR]);
        let Some(body) = scene.body_of(action) else { return false };
        let mut registers: Registers = std::array::from_fn(|at| action.arguments.get(at).copied().unwrap_or_default());
        let mut kept = None;
        if let (Act::Use, Some(card)) =
            (&self.game.code().acts[action.operation], action.arguments[parameter::CARD].item())
        {
            registers[Register::THIS.index()] = card.into();
            registers[Register::OWNER.index()] = Value::from(scene.controller(card)).or(player);
            kept = Some(Kept { wording: scene.wording(card.into()).to_vec(), ..Kept::default() });
        }
        registers[Register::ACTOR.index()] = registers[Register::OWNER.index()].or(player);
        self.push_frame(body, registers, kept.as_ref(), lineage);
        if let (true, Some(Task::Effect(frame))) = (is_payment, self.state.tasks.last_mut()) {
            frame.paying = Paying::ForCaller;
        }
        true
    }

    #[inline(always)]
    pub(super) fn push_frame(&mut self, body: BodyId, registers: Registers, kept: Option<&Kept>, lineage: Lineage) {
        let (state, Body { locals, lists, span, .. }) = (&mut *self.state, &self.game.code().bodies[body]);
        self.meter.bound(state.tasks.len() / 2, limits::PILED_UP, "effects run inside one another", *span);
        self.meter.bound(state.locals.len() + state.lists_used, limits::VALUES, "names in the running effects", *span);
        let (first_local, first_list) = (state.locals.len(), state.lists_used);
        state.lists_used += Frame::WORKING_LISTS + lists;
        if state.lists.len() < state.lists_used {
            state.lists.resize_with(state.lists_used, Vec::new);
        }
        if let Some(kept) = kept {
            state.locals.extend(&kept.locals);
            state.lists[first_list + Frame::WORDING].clone_from(&kept.wording);
            state.lists[first_list + Frame::WORKING_LISTS..]
                .iter_mut()
                .zip(&kept.lists)
                .for_each(|(list, kept)| list.clone_from(kept));
        }
        state.locals.resize(first_local + locals, Value::EMPTY);
        let frame = Frame {
            body,
            step: 0,
            registers,
            first_local,
            first_list,
            done: true,
            result: Value::EMPTY,
            lineage,
            progress: None,
            awaits: false,
            paying: Paying::No,
            rule: None,
        };
        state.tasks.push(Task::Effect(frame));
    }
}
