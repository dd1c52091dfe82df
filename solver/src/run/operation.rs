//! One operation: rules, `instead of`, `before`, the act itself, `after`.
//!
//! A shortcut goes through the first three, and only then computes the operation that it stands for.

use cardlaw_lang::ids::*;
use cardlaw_lang::program::parameter::{CARD, DESTINATION, EFFECT};
use cardlaw_lang::program::*;
use cardlaw_lang::value::Value;

use super::{Asking, Depth, Event, Firing, Lack, Lineage, Machine, Operation, Outcome, Question, Stage, Task, scene};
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
            is_payment: false,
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

    /// Whether nothing could match, count or tell of an effect's step, so that only its act is left to do.
    #[inline]
    pub(super) fn is_unobserved(&mut self, operation: OperationId) -> bool {
        self.game.rules.is_ignored[operation]
            && self.log.is_none()
            && self.solver.lets_unopposed_through(self.game.code(), operation)
    }

    fn advance(&mut self, operation: &mut Operation) -> Option<Outcome> {
        loop {
            match std::mem::replace(&mut operation.stage, Stage::Rules) {
                Stage::Replaced => return operation.undone(),
                Stage::BodyRun => {
                    self.announce(operation, false);
                    return operation.outcome(true, self.state.outcome.value);
                }
                Stage::ArgumentPicked if !self.state.outcome.done => return operation.undone(),
                Stage::ArgumentPicked => {
                    let last = operation.chain.len() - 1;
                    let position =
                        if operation.current().operation == OperationId::MOVE { DESTINATION } else { EFFECT };
                    operation.chain[last].arguments[position] = self.state.outcome.value;
                    continue;
                }
                // A `before` trigger may have taken the card away.
                Stage::Resumed
                    if operation.current().moved().is_some() && !self.passes(operation, Scrutiny::BuiltIn) =>
                {
                    return operation.undone();
                }
                Stage::Resumed => {}
                Stage::Replacing => {
                    if self.replace(operation) || self.run_before(operation) {
                        return None;
                    }
                }
                Stage::Rules if operation.current().moves_nothing() => {
                    if operation.is_payment {
                        self.fall_short(Lack::Nothing);
                    }
                    return operation.undone();
                }
                Stage::Rules => {
                    if self.onlooker.is_some() {
                        self.look_at_action(operation.current());
                    }
                    if self.game.schema().stack.is_some() && !self.is_about_stack_as_it_is(operation) {
                        return operation.undone();
                    }
                    if !operation.is_cleared {
                        if self.needs_argument(operation) {
                            return None;
                        }
                        if !self.passes(operation, Scrutiny::Level(operation.chain.len() - 1)) {
                            return operation.undone();
                        }
                    }
                    let is_replaceable = self.game.rules.shelf(operation.current().operation, Role::Instead).is_used;
                    if is_replaceable && self.replace(operation)
                        || self.scene().may_match(operation.current(), Role::Before) && self.run_before(operation)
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
        // A cost inside another is tried as part of that one.
        let has_own_cost = self.game.has_costs && !operation.is_payment && scrutiny == Scrutiny::Level(chain.len() - 1);
        let passes = self.solver.lets_through(scene, chain, operation.cause, scrutiny)
            && (!has_own_cost || self.solver.lets_pay(scene, chain));
        if !passes {
            self.solver.count_refusal(scene, chain[0].operation);
        }
        if self.solver.met_rules() && (operation.is_payment || self.log.is_some() || !self.state.world.added.is_empty())
        {
            let examination = self.solver.last_step(scene, chain);
            let (spent, game) = (examination.spent(scene), self.game);
            if let Some(blocker) = examination.blockers().next() {
                if operation.is_payment {
                    self.fall_short(Lack::Blocked(chain[blocker.level], blocker.instance));
                }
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

    /// Gives false for resolving or cancelling an entry that has left the stack.
    fn is_about_stack_as_it_is(&mut self, operation: &mut Operation) -> bool {
        let (act, entry) = (&self.game.code().acts[operation.current().operation], operation.current().arguments[1]);
        let is_there = || self.state.world.entry(entry).is_some_and(|entry| entry.is_on_stack);
        match act {
            Act::Resolve | Act::Cancel if !is_there() => return false,
            Act::Resolve => self.cancel_if_aimless(operation),
            _ => {}
        }
        true
    }

    /// Settles what a step left open: a sub-zone of its destination, or which effect of a card is used. Gives whether its
    /// player has to be asked.
    #[inline]
    fn needs_argument(&mut self, operation: &mut Operation) -> bool {
        let (game, schema, action) = (self.game, self.game.schema(), operation.current());
        let parent =
            action.moved().and_then(|_| action.arguments[DESTINATION].zone()).filter(|&zone| !schema.is_leaf(zone));
        if let Some(parent) = parent {
            let leaves = schema.zones[parent].leaves.iter().map(|&leaf| Value::from(leaf));
            let present = leaves.filter(|&leaf| self.state.world.is_present(game, leaf)).collect();
            return self.settle_argument(operation, DESTINATION, present);
        }
        if Some(action.operation) != schema.use_operation || !action.arguments[EFFECT].is_empty() {
            return false;
        }
        let options = scene!(self).options_of(action.arguments[CARD]);
        let labels = options.iter().map(|option| option.label).filter(|label| !label.is_empty()).collect();
        self.settle_argument(operation, EFFECT, labels)
    }

    /// Of the values that the rules let through, takes the only one, or asks if there are several.
    fn settle_argument(&mut self, operation: &mut Operation, position: usize, mut open: Vec<Value>) -> bool {
        let (last, unsettled, scene) =
            (operation.chain.len() - 1, operation.current().arguments[position], scene!(self));
        open.retain(|&value| {
            operation.chain[last].arguments[position] = value;
            self.solver.lets_through(scene, &operation.chain, operation.cause, Scrutiny::Level(last))
                && self.solver.lets_pay(scene, &operation.chain)
        });
        operation.chain[last].arguments[position] = if let [only] = open[..] { only } else { unsettled };
        let Some(player) = operation.current().player().filter(|_| open.len() > 1) else { return false };
        let first = open[0];
        self.ask(player, Question::new(Asking::Pick { reason: None, may_finish: false }, open, Default::default()));
        if self.moves.is_empty() {
            self.close_question();
            operation.chain[last].arguments[position] = first;
        }
        !self.moves.is_empty()
    }

    pub(super) fn triggers_of(&self, operation: &Operation, role: Role) -> super::triggers::Firings {
        let (scene, action) = (self.scene(), operation.current());
        scene.triggers(action, || *scene.chain(*action).last().unwrap_or(action), operation.cause, role)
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
            (_, act @ (Act::Body(_) | Act::Use | Act::Resolve)) => {
                let has_started = match act {
                    Act::Resolve => self.resolve(argument, operation.lineage),
                    _ => self.enter_body(&action, operation.lineage, operation.is_payment),
                };
                operation.stage = Stage::BodyRun;
                return if has_started { None } else { operation.undone() };
            }
            (_, act @ (Act::Push | Act::Cancel)) => {
                self.state.world.set_on_stack(game, argument, matches!(act, Act::Push))
            }
            (OperationId::TRANSITION, _) => argument.state().into_iter().for_each(|state| self.enter(state)),
            (OperationId::PICK, _)
                if let Some((knowledge, card)) = self.state.knowledge.as_mut().zip(argument.item()) =>
            {
                knowledge.note_pick(card, self.state.world.now())
            }
            (OperationId::SHUFFLE, _) => argument.zone().into_iter().for_each(|zone| self.shuffle(zone, &action)),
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
