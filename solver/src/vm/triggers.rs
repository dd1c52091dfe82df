//! Puts the triggers that have matched in order, and starts them.

use super::shaping::repeated;
use std::cmp::Reverse;
use std::sync::Arc;

use cardlaw_lang::ids::*;
use cardlaw_lang::limits;
use cardlaw_lang::program::*;
use cardlaw_lang::value::Value;

use super::machine::context;
use crate::compile::{ListSlot, Query, Site};
use crate::datalog::Match;
use crate::state::{
    Action, Captured, Cited, Draw, Entry, Event, Firing, Instance, Lineage, Logged, Operation, Registers, Source,
};
use crate::tables::Role;
use crate::vm::{Bearer, EvalContext, Machine};

impl EvalContext<'_> {
    /// A match of a rule with these arguments. `player` is the effect's player, unless a card's owner is.
    #[inline(always)]
    pub(super) fn firing(self, instance: Instance, arguments: &[Value], player: Value, lineage: Lineage) -> Firing {
        let mut firing = Firing { instance, registers: Registers::default(), kept: None, lineage };
        firing.registers[..arguments.len()].copy_from_slice(arguments);
        firing.registers[Register::ACTOR.index()] = player;
        if instance.source != Source::Game {
            self.add_bearer(&mut firing);
        }
        firing
    }

    #[inline(never)]
    fn add_bearer(self, Firing { instance, registers, kept, .. }: &mut Firing) {
        let Bearer { this, owner, wording, .. } = self.bearer(*instance);
        let player = owner.or(registers[Register::ACTOR.index()]);
        registers[Register::THIS.index()..].copy_from_slice(&[this, owner, player]);
        *kept = match instance.source {
            Source::Added(serial) => self.world.added(serial).map(|added| Arc::clone(&added.kept)),
            _ => (!wording.is_empty()).then(|| Arc::new(Captured { wording: wording.to_vec(), ..Captured::default() })),
        };
    }

    /// The triggers behind some matches, in the order in which they run: those of the innermost link first.
    pub(super) fn firings(self, chain: &[Action], matches: &mut [Match], lineage: Lineage) -> Vec<Firing> {
        if matches.len() > 1 {
            let inner = self.chain(chain[chain.len() - 1]).last().and_then(|inner| inner.items().next());
            matches.sort_by_key(|found| {
                (Reverse(found.level), self.turn_of(found.instance.source, chain[found.level].items().next().or(inner)))
            });
        }
        let firing = |&Match { instance, level, .. }: &Match| {
            self.firing(instance, &chain[level].arguments, chain[level].arguments[parameter::ORIGINATOR], lineage)
        };
        matches.iter().map(firing).collect()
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
    /// Takes the matches of the running frame, as triggers in the order in which they run.
    pub(super) fn take_firings(&mut self, site: &Site) -> Vec<Firing> {
        let (chain, lineage) = (self.chain_at(&site.links), self.frame().lineage);
        let firings = context!(self).firings(&chain, &mut self.scratch.listing.matches, lineage);
        self.scratch.listing.matches.clear();
        if self.game.shapes_triggers { repeated(self.context().shape(&chain, site.cause, firings)) } else { firings }
    }

    /// The only match of the running frame, which needs no ordering.
    #[inline(always)]
    fn take_only_firing(&mut self, site: &Site) -> Option<Firing> {
        let (&[Match { instance, level, .. }], false) = (&self.scratch.listing.matches[..], self.game.shapes_triggers)
        else {
            return None;
        };
        self.scratch.listing.matches.clear();
        let arguments = site.links[level].action(self.slots()).arguments;
        Some(self.context().firing(instance, &arguments, arguments[parameter::ORIGINATOR], self.frame().lineage))
    }

    #[inline(never)]
    pub(super) fn start_before_triggers(&mut self, site: &Site) {
        if let Some(firing) = self.take_only_firing(site) {
            if self.claim(&firing) {
                self.fire(&firing);
            }
            return;
        }
        let firings = self.take_firings(site);
        self.fire_all(firings);
    }

    /// Starts those that are still there to fire, so that they run in this order. Gives whether any was.
    pub(super) fn fire_all(&mut self, mut firings: Vec<Firing>) -> bool {
        firings.retain(|firing| self.claim(firing));
        firings.iter().rev().for_each(|firing| self.fire(firing));
        !firings.is_empty()
    }

    #[inline(never)]
    pub(super) fn queue(&mut self, site: &Site) {
        match self.take_only_firing(site) {
            Some(firing) => self.enqueue(firing),
            None => {
                let firings = self.take_firings(site);
                self.enqueue_all(firings);
            }
        }
    }

    /// Those with a step go last, from the lowest up, and those of one step in a random order.
    fn enqueue_all(&mut self, mut firings: Vec<Firing>) {
        let step = |firing: &Firing| self.game.code().rules[firing.instance.rule].step;
        firings.sort_by_key(step);
        let stepped = firings.partition_point(|firing| step(firing).is_none());
        for tied in firings[stepped..].chunk_by_mut(|a, b| step(a) == step(b)) {
            self.state.shuffle(tied, |left| Draw::Order(left.len()));
        }
        firings.into_iter().for_each(|firing| self.enqueue(firing));
    }

    #[inline(always)]
    pub(super) fn enqueue(&mut self, firing: Firing) {
        let rule = &self.game.code().rules[firing.instance.rule];
        if rule.step.is_some() || self.claim(&firing) {
            if self.state.waiting.len() > limits::WAITING_TRIGGERS {
                return self.meter.fail_to_queue(rule.span);
            }
            self.state.waiting.push_back(firing);
        }
    }

    /// Ends a `once` rule as it fires. Gives whether the trigger is still there to fire.
    #[inline(always)]
    pub(super) fn claim(&mut self, firing: &Firing) -> bool {
        let Source::Added(serial) = firing.instance.source else { return true };
        let Home::Added(addition) = self.game.code().rules[firing.instance.rule].home else { return true };
        let (once, is_there) = (self.game.code().additions[addition].once, self.state.world.added(serial).is_some());
        self.end_rules(|added| once && added.serial == serial);
        is_there || !once
    }

    /// Runs a trigger `at step`, if the earlier steps have left it in force and its condition holds.
    #[cold]
    pub(super) fn take_step(&mut self, Firing { instance, registers, lineage, kept }: Firing) {
        let (context, arguments) = (self.context(), &registers[..Register::THIS.index()]);
        let is_there = match (instance.source, self.game.code().rules[instance.rule].home) {
            (Source::Added(serial), _) => context.world.added(serial).is_some(),
            (Source::Card(card), Home::Card(_, Reach::InPlay)) => context.world.is_in_play(self.game, card),
            _ => true,
        };
        if is_there
            && !context.is_removed(instance)
            && context.call_rule(instance, arguments, |lanes, _| lanes.bits() == 1)
        {
            let mut firing = context.firing(instance, arguments, registers[parameter::ORIGINATOR], lineage);
            if let Some((list, kept)) = context.body_behind(instance).event.zip(kept) {
                *firing.list_mut(list) = kept.lists.get(list).cloned().unwrap_or_default();
            }
            self.claim(&firing);
            self.fire(&firing);
        }
    }

    #[inline(always)]
    pub(super) fn fire(&mut self, firing: &Firing) {
        let game = self.game;
        let Some(body) = game.code().body_of_rule(firing.instance.rule) else { return };
        let mut lineage = firing.lineage;
        if self.log.is_some() || self.census.is_some() {
            lineage.cause = self.tell_of_firing(firing);
        }
        self.start_effect(body, &firing.registers, firing.kept.as_deref(), lineage).rule = Some(firing.instance);
    }

    /// Of the game's own triggers, only the designer is told.
    #[inline(never)]
    fn tell_of_firing(&mut self, Firing { instance, registers, lineage, .. }: &Firing) -> u32 {
        if let Some(census) = &mut self.census {
            census.note_rule(instance.rule, 1);
        }
        if self.log.is_none() {
            return 0;
        }
        let (game, state, card) = (self.game, &*self.state, registers[Register::THIS.index()].item());
        let event = Action::new(game.code().rules[instance.rule].operation, &registers[..limits::PARAMETERS]);
        let entry = Entry::Ran { rule: Cited::new(game, state, *instance), card, event };
        let audience = card.map_or(Seats::NONE, |card| state.witnesses(game, card));
        self.write_down(Logged { audience, cause: lineage.cause, entry })
    }

    #[inline(never)]
    pub(super) fn open_batch(&mut self, operation: OperationId, cards: ListSlot, may_ask: bool) {
        let (game, cards) = (self.game, self.frame().first_list as usize + cards.index());
        let state = &mut *self.state;
        state.batch.open(state.world.now(), may_ask);
        let watches = |link: OperationId| {
            [Role::After, Role::Instead].into_iter().any(|role| game.rules.bucket(link, role).is_used)
                || matches!(game.code().acts[link], Act::Body(_))
        };
        let is_in_play = |card: &Value| card.item().is_some_and(|card| state.world.is_in_play(game, card));
        let has_past = || {
            !game.code().formers.is_empty()
                || (game.schema().has_new_objects || game.code().chain(operation).any(watches))
                    && state.lists[cards].iter().any(is_in_play)
        };
        if state.batch.before.is_none() && has_past() {
            state.batch.before = Some(Arc::new(state.world.clone()));
        }
    }

    /// For a block that runs `at once`, whose cards are not known yet.
    pub(super) fn open_block_batch(&mut self) {
        let state = &mut *self.state;
        state.batch.open(state.world.now(), true);
        let has_past =
            !self.game.code().formers.is_empty() || self.game.schema().zone_kinds.values().any(|kind| kind.in_play);
        if state.batch.before.is_none() && has_past {
            state.batch.before = Some(Arc::new(state.world.clone()));
        }
    }

    /// Keeps an event for the end of the open batch.
    #[inline(never)]
    pub(super) fn defer(&mut self, site: &Site, leaves_play: bool) {
        let Operation { chain, cause, circumstances } = self.operation(site);
        let event = Event { chain, cause, circumstances, lineage: self.frame().lineage, leaves_play };
        if leaves_play && self.state.batch.before.is_none() {
            self.state.batch.before = Some(self.state.world.clone().into());
        }
        self.state.batch.events.push(event);
    }

    #[inline(never)]
    pub(super) fn close_batch(&mut self) {
        self.state.batch.depth -= 1;
        if self.state.batch.depth > 0 {
            return;
        }
        self.state.batch.arrived.clear();
        let (mut before, mut events) = (self.state.batch.before.take(), std::mem::take(&mut self.state.batch.events));
        // In a trigger's condition too, `Former` is the card before this batch.
        if let Some(before) = before.as_mut().filter(|_| !events.is_empty() && !self.state.world.formers.is_empty()) {
            Arc::make_mut(before).formers.clone_from(&self.state.world.formers);
        }
        let (mut matches, mut shaped) = (Vec::new(), Vec::new());
        for (at, Event { chain, cause, circumstances, lineage, leaves_play }) in
            events.drain(..).enumerate().take_while(|_| !self.meter.has_failed())
        {
            let earlier = before.as_deref().filter(|before| leaves_play && before.has_items_of(&chain));
            let context = EvalContext { world: earlier.unwrap_or(&self.state.world), ..context!(self) };
            if let Some(observer) = self.observer.filter(|_| self.is_watched) {
                observer.before_triggers(
                    context,
                    self.state,
                    &Operation { chain: chain.clone(), cause, circumstances },
                );
            }
            matches.clear();
            (0..chain.len())
                .for_each(|level| context.match_link(&chain, level, Query::all(Role::After, cause), &mut matches));
            let mut firings = context.firings(&chain, &mut matches, lineage);

            // A trigger on a move names the card where that move left it, and any other card as it was when it matched.
            let moved = Value::from(chain.last().and_then(Action::moved));
            let is_later = |own: &&crate::state::Departure| own.events > at || earlier.is_some() && own.card != moved;
            let let_go = |firing: &mut Firing| {
                self.state.batch.departures.iter().filter(is_later).for_each(|own| firing.let_go(own))
            };
            if self.game.shapes_triggers {
                shaped
                    .push_mut(context.shape(&chain, cause, firings))
                    .iter_mut()
                    .for_each(|(firing, _)| let_go(firing));
            } else {
                firings.iter_mut().for_each(let_go);
                self.enqueue_all(firings);
            }
        }
        self.context().group(&mut shaped);
        shaped.into_iter().for_each(|counted| self.enqueue_all(repeated(counted)));
        self.state.batch.events = events;
        if !self.state.batch.departures.is_empty() {
            self.let_go_late();
        }
    }
}
