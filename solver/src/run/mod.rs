//! Runs a game on from one decision to the next.
//!
//! Effects and operations are tasks on a stack inside the [`State`], never Rust calls that wait on one another. So a
//! game can stop at any pick and be copied there, and no chain of triggers can overflow the real stack.

mod assignment;
mod checks;
mod costs;
mod effect;
mod flow;
mod moving;
mod onlooker;
mod operation;
mod ordering;
mod picks;
mod recording;
mod replacing;
mod rules;
mod secret_rounds;
mod series;
mod sets;
mod shuffling;
mod stack;
mod state;
mod steps;
mod triggers;

use std::sync::Arc;

use cardlaw_lang::diagnostic::Diagnostic;
use cardlaw_lang::english::list;
use cardlaw_lang::ids::{BodyId, Seat};
use cardlaw_lang::limits;
use cardlaw_lang::program::{Cause, Register, RuleKind, Seats};
use cardlaw_lang::source::Span;
pub use costs::{Lack, MOST_TRIES, Shortfall};
pub use sets::Snag;
pub use stack::Loss;
pub use state::*;

use crate::action::Action;
use crate::eval::{Meter, Scene};
use crate::game::Game;
use crate::in_force::Instance;
use crate::legality::Solver;
use crate::log::{Entry, Log};

/// The last steps before the limit, whose rules are taken to be the loop.
const WATCHED_STEPS: u32 = 5_000;

pub struct Machine<'a> {
    pub game: &'a Game,
    pub state: &'a mut State,
    pub solver: &'a mut Solver,
    pub log: Option<&'a mut Log>,
    /// The legal moves of the decision that the run stops at.
    pub moves: &'a mut Vec<Action>,
    pub meter: &'a Meter,
    steps: u32,
    /// The triggers, operations and transitions that ran in the watched steps.
    suspects: Vec<Span>,
    trial: costs::Trial,
    onlooker: Option<onlooker::Onlooker<'a>>,
}

/// A scene that borrows only the world, so that the machine's other parts stay free.
macro_rules! scene {
    ($machine:expr) => {
        crate::eval::Scene { game: $machine.game, world: &$machine.state.world, meter: $machine.meter, partial: None }
    };
}
use scene;

impl<'a> Machine<'a> {
    pub fn new(
        game: &'a Game,
        state: &'a mut State,
        solver: &'a mut Solver,
        moves: &'a mut Vec<Action>,
        meter: &'a Meter,
    ) -> Self {
        Machine {
            game,
            state,
            solver,
            log: None,
            moves,
            meter,
            steps: 0,
            suspects: Vec::new(),
            trial: costs::Trial::No,
            onlooker: None,
        }
    }

    #[inline]
    pub fn scene(&self) -> Scene<'_> {
        scene!(self)
    }

    /// Starts a move that is known to be legal.
    pub fn choose(&mut self, action: Action) {
        if self.state.knowledge.is_some() {
            self.note_decision(action);
        }
        if self.state.question.as_ref().is_some_and(|question| matches!(question.asking, Asking::Order)) {
            return self.take_order(action);
        }
        if self.state.world.added.iter().any(|added| self.game.code().additions[added.addition].once) {
            let spent = self.solver.examine(scene!(self), self.state, action).spent(scene!(self));
            self.end_rules(|added| spent.contains(&added.serial));
        }
        let is_secret = self.state.question.as_ref().is_some_and(|question| question.in_secret);
        if self.close_question() {
            match self.state.tasks.last_mut() {
                Some(Task::Effect(frame)) => frame.awaits = true,
                Some(Task::Operation(operation)) => operation.stage = Stage::ArgumentPicked,
                None => {}
            }
        }
        let lineage = self.state.tasks.last().map_or(Lineage::default(), |asker| match asker {
            Task::Effect(frame) => frame.lineage,
            Task::Operation(operation) => operation.lineage,
        });
        self.start(Operation { is_cleared: true, is_secret, ..Operation::new(action, Cause::Choice, lineage) });
    }

    /// Starts an effect that was typed in play. An open question is asked again afterwards.
    pub fn interject(&mut self, body: BodyId) {
        let (mut registers, player) = (Registers::default(), self.state.world.deciding().into());
        (registers[0], registers[Register::ACTOR.index()]) = (player, player);
        self.close_question();
        self.push_frame(body, registers, None, Lineage::default());
    }

    /// Runs a panel's body, which tells its lines to the log.
    pub fn read_panel(&mut self, panel: Instance, reader: Seat) {
        let (rule, mut eval) = (&self.game.code().rules[panel.rule], scene!(self).eval());
        eval.set(Register(0), reader.into());
        eval.stand_for(panel);
        let (RuleKind::Panel(body, _), true) = (rule.kind, eval.holds(&rule.about)) else { return };
        let firing = eval.firing(panel, reader.into());
        self.push_frame(body, firing.registers, firing.kept.as_deref(), firing.lineage);
        if let Some(Task::Effect(frame)) = self.state.tasks.pop() {
            self.run_effect(frame);
        }
    }

    /// Gives whether one was open. Whoever asked will ask again, unless it is told of an answer.
    pub fn close_question(&mut self) -> bool {
        let Some(question) = self.state.question.take() else { return false };
        self.solver.spare_list = question.candidates;
        self.state.world.ask(self.game, None);
        true
    }

    /// Runs until a player must decide, or the game ends or fails.
    pub fn settle(&mut self) {
        while self.state.question.is_none()
            && !self.meter.has_failed()
            && self.state.failure.is_none()
            && !self.trial.is_over()
        {
            match self.state.tasks.pop() {
                Some(Task::Effect(frame)) => self.run_effect(frame),
                Some(Task::Operation(operation)) => drop(self.start(operation)),
                None if self.trial.is_running() => self.trial = costs::Trial::Paid,
                None if self.between_effects() => {}
                None => {
                    self.solver.list(scene!(self), None, self.moves);
                    break;
                }
            }
        }
        if self.game.has_costs {
            self.drop_dead_ends();
        }
    }

    pub fn collect_fault(&mut self) {
        if let Some(fault) = self.meter.take_fault() {
            self.state.failure = Some(Arc::new(fault));
        }
        if self.state.failure.is_some() {
            self.moves.clear();
        }
        self.solver.count_relation_runs(self.meter.relation_runs.take());
    }

    /// Counts one step taken on behalf of the rule at `source`, and gives whether to carry on.
    #[inline]
    fn count_step(&mut self, source: Span) -> bool {
        self.steps += 1;
        self.steps < limits::STEPS - WATCHED_STEPS || self.watch(source)
    }

    #[inline]
    fn unwatched_steps(&self) -> u32 {
        (limits::STEPS - WATCHED_STEPS).saturating_sub(self.steps)
    }

    #[cold]
    fn watch(&mut self, source: Span) -> bool {
        if !self.suspects.contains(&source) {
            self.suspects.push(source);
        }
        if self.steps >= limits::STEPS {
            self.suspects.sort();
            let rules = list(self.suspects.iter().map(|&span| self.game.describe_sentence(span)), "and");
            let message = format!("the game ran a million steps with no decision, in a loop of {rules}");
            let help = "give one of them a `when` condition that stops holding, so that the loop ends";
            self.state.failure = Some(Arc::new(Diagnostic::error(self.suspects[0], message).help(help)));
        }
        self.steps < limits::STEPS
    }

    /// Logs something that everyone is told of.
    #[inline]
    fn note(&mut self, entry: impl FnOnce(&State) -> Entry) {
        self.confide(|state| (Seats::ALL, entry(state)));
    }

    #[inline]
    fn confide(&mut self, entry: impl FnOnce(&State) -> (Seats, Entry)) {
        if let Some(log) = &mut self.log {
            let (audience, entry) = entry(self.state);
            log.push(audience, entry);
            self.meter.bound(log.weight(), limits::LOG, "entries in the log", self.game.schema().declared_at);
        }
    }
}
