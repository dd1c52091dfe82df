//! One operation: rules, `instead of`, `before`, the act itself, `after`.
//!
//! A shortcut goes through the first three, and only then computes the operation that it stands for.

use cardlaw_lang::ids::*;
use cardlaw_lang::program::parameter::{CARD, DESTINATION};
use cardlaw_lang::program::*;
use cardlaw_lang::value::Value;

use super::triggers::registers;
use super::{Asking, Depth, Event, Firing, Lineage, Machine, Operation, Outcome, Stage, Task, scene};
use crate::action::{Action, Chain};
use crate::in_force::Role;
use crate::legality::Scrutiny;
use crate::log::{Cited, Deed, Entry};
use crate::secrets::Pointing;

impl Operation {
    #[inline]
    pub fn new(action: Action, cause: Cause, lineage: Lineage) -> Operation {
        let mut chain = Chain::new();
        chain.push(action);
        Operation {
            chain,
            cause,
            stage: Stage::Rules,
            lineage,
            is_cleared: false,
            is_quiet: false,
            is_secret: false,
            pointing: Pointing::Unseen,
            depth: Depth::Top,
        }
    }

    #[inline]
    pub(super) fn current(&self) -> &Action {
        &self.chain[self.chain.len() - 1]
    }

    #[inline]
    pub(super) fn outcome(&self, done: bool, value: Value) -> Option<Outcome> {
        let Action { operation, arguments } = self.chain[0];
        // Whoever asked needs to know what was picked, even if a trigger replaced the pick.
        Some(Outcome { operation, done, value: if operation == OperationId::PICK { arguments[CARD] } else { value } })
    }

    pub(super) fn undone(&self) -> Option<Outcome> {
        self.outcome(false, Value::EMPTY)
    }
}

impl Machine<'_> {
    /// Takes an operation as far as it can go. If it must wait, it is left on the stack under what it waits for.
    #[inline]
    pub(super) fn start(&mut self, mut operation: Operation) -> Option<Outcome> {
        let depth = self.state.tasks.len();
        let outcome = self.advance(&mut operation);
        match outcome {
            Some(outcome) => self.state.outcome = outcome,
            None => self.state.tasks.insert(depth, Task::Operation(operation)),
        }
        outcome
    }

    fn advance(&mut self, operation: &mut Operation) -> Option<Outcome> {
        loop {
            match std::mem::replace(&mut operation.stage, Stage::Rules) {
                Stage::Replaced => return operation.undone(),
                Stage::BodyRun => {
                    self.announce(operation, false);
                    return operation.outcome(true, self.state.outcome.value);
                }
                Stage::ZonePicked if !self.state.outcome.done => return operation.undone(),
                Stage::ZonePicked => {
                    let last = operation.chain.len() - 1;
                    operation.chain[last].arguments[DESTINATION] = self.state.outcome.value;
                    continue;
                }
                // A `before` trigger may have taken the card away.
                Stage::Resumed
                    if operation.current().moved().is_some() && !self.passes(operation, Scrutiny::BuiltIn) =>
                {
                    return operation.undone();
                }
                Stage::Resumed => {}
                Stage::Rules if operation.current().moves_nothing() => return operation.undone(),
                Stage::Rules => {
                    if !operation.is_cleared {
                        if self.needs_sub_zone(operation) {
                            return None;
                        }
                        if !self.passes(operation, Scrutiny::Level(operation.chain.len() - 1)) {
                            return operation.undone();
                        }
                    }
                    let (rules, current) = (&self.game.rules, operation.current().operation);
                    let has = |role: Role| rules.shelf(current, role).is_used;
                    if has(Role::Instead) && self.replace(operation) || has(Role::Before) && self.run_before(operation)
                    {
                        return None;
                    }
                }
            }
            match scene!(self).inner_action(operation.current()) {
                Some(inner) => operation.chain.push(inner),
                None => return self.act(operation),
            }
        }
    }

    /// Puts the step to the rules, logs it if it is blocked, and spends the `once` rules that had a say.
    fn passes(&mut self, operation: &Operation, scrutiny: Scrutiny) -> bool {
        let scene = scene!(self);
        let mut whole;
        let mut chain = &operation.chain;
        if matches!(self.game.code().acts[operation.current().operation], Act::Shortcut { .. }) {
            whole = chain.clone();
            scene.complete(&mut whole);
            chain = &whole;
        }
        let passes = self.solver.lets_through(scene, chain, operation.cause, scrutiny);
        if self.solver.met_rules() && (self.log.is_some() || !self.state.world.added.is_empty()) {
            let examination = self.solver.last_step(scene, chain);
            let (spent, game) = (examination.spent(scene), self.game);
            if let Some(blocker) = examination.blockers().next() {
                self.confide(|state| {
                    Deed::logged(game, state, operation, |deed| {
                        Entry::Blocked(deed, Cited::new(game, state, blocker.instance))
                    })
                });
            }
            self.end_rules(|added| spent.contains(&added.serial));
        }
        passes
    }

    /// Settles a move to a parent zone on a sub-zone that the rules permit. Gives whether the mover has to be asked.
    #[inline]
    fn needs_sub_zone(&mut self, operation: &mut Operation) -> bool {
        let (schema, last) = (self.game.schema(), operation.chain.len() - 1);
        let parent = operation.chain[last].moved().and_then(|_| operation.chain[last].arguments[DESTINATION].zone());
        let Some(parent) = parent.filter(|&zone| !schema.is_leaf(zone)) else { return false };
        let mut open = Vec::new();
        for leaf in schema.zones[parent]
            .leaves
            .iter()
            .map(|&leaf| Value::from(leaf))
            .filter(|&leaf| self.state.world.is_present(self.game, leaf))
        {
            operation.chain[last].arguments[DESTINATION] = leaf;
            open.extend(
                self.solver
                    .lets_through(scene!(self), &operation.chain, operation.cause, Scrutiny::Level(last))
                    .then_some(leaf),
            );
        }
        operation.chain[last].arguments[DESTINATION] = if let [only] = open[..] { only } else { parent.into() };
        let Some(mover) = operation.current().player().filter(|_| open.len() > 1) else { return false };
        let first = open[0];
        self.ask(mover, Asking::Pick { reason: None, may_finish: false }, open, Default::default(), false);
        if self.moves.is_empty() {
            self.close_question();
            operation.chain[last].arguments[DESTINATION] = first;
        }
        !self.moves.is_empty()
    }

    fn triggers_of(&self, operation: &Operation, role: Role) -> super::triggers::Firings {
        let chain = self.scene().chain(*operation.current());
        self.scene().triggers(&chain[0], &chain[chain.len() - 1], operation.cause, role)
    }

    /// Starts the first `instead of` trigger that did not itself lead to this operation.
    fn replace(&mut self, operation: &mut Operation) -> bool {
        let mut firings = self.triggers_of(operation, Role::Instead).into_iter();
        let Some(firing) = firings.find(|firing| !self.state.is_led_to_by(operation.lineage, firing.instance)) else {
            return false;
        };
        let game = self.game;
        self.confide(|state| {
            Deed::logged(game, state, operation, |deed| Entry::Replaced(deed, Cited::new(game, state, firing.instance)))
        });
        self.claim(&firing);
        self.state.lineages.push((firing.instance, operation.lineage));
        self.fire(Firing { lineage: Lineage(Some(self.state.lineages.len() as u32 - 1)), ..firing });
        operation.stage = Stage::Replaced;
        true
    }

    fn run_before(&mut self, operation: &mut Operation) -> bool {
        let mut firings = self.triggers_of(operation, Role::Before);
        if firings.is_empty() {
            return false;
        }
        firings.retain(|firing| self.claim(firing));
        // The last to be pushed runs first.
        firings.into_iter().rev().for_each(|firing| self.fire(Firing { lineage: operation.lineage, ..firing }));
        (operation.stage, operation.is_cleared) = (Stage::Resumed, false);
        true
    }

    pub(super) fn act(&mut self, operation: &mut Operation) -> Option<Outcome> {
        let (game, action) = (self.game, *operation.current());
        self.record(operation);
        if let Some(card) = action.moved() {
            return self.move_card(operation, card);
        }
        self.confide(|state| Deed::logged(game, state, operation, Entry::Did));
        let argument = action.arguments[1];
        match (action.operation, &game.code().acts[action.operation]) {
            (_, Act::Body(body)) => {
                self.push_frame(*body, registers(&action, Value::EMPTY, Value::EMPTY), None, operation.lineage);
                operation.stage = Stage::BodyRun;
                return None;
            }
            (OperationId::TRANSITION, _) => argument.state().into_iter().for_each(|state| self.enter(state)),
            (OperationId::PICK, _)
                if let Some((knowledge, card)) = self.state.knowledge.as_mut().zip(argument.item()) =>
            {
                knowledge.note_pick(card, self.state.world.now())
            }
            (OperationId::SHUFFLE, _) => argument.zone().into_iter().for_each(|zone| self.shuffle(zone)),
            _ => {}
        }
        self.announce(operation, false);
        operation.outcome(true, action.items().next().into())
    }

    /// Raises the operation's `after` triggers, or leaves that to the end of the open batch.
    #[inline]
    pub(super) fn announce(&mut self, operation: &Operation, leaves_play: bool) {
        if !self.is_watched(&operation.chain) {
            return;
        }
        let (Operation { chain, cause, lineage, .. }, batch) = (operation, &mut self.state.batch);
        if batch.depth == 0 {
            return self.raise(chain, *cause, *lineage, None);
        }
        if leaves_play && batch.before.is_none() {
            batch.before = Some(self.state.world.clone().into());
        }
        batch.events.push(Event { chain: chain.clone(), cause: *cause, lineage: *lineage, leaves_play });
    }
}
