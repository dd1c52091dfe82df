//! A cost is legal only if it can be paid in full, and that is found by trying it on a copy of the state.
//!
//! Where it asks for a pick, each answer is tried in turn. The same search keeps a player who is paying from the
//! answers that lead nowhere.

use cardlaw_lang::ids::*;
use cardlaw_lang::program::*;
use cardlaw_lang::source::Span;
use cardlaw_lang::value::Value;

use super::effect::Next;
use super::onlooker::Onlooker;
use super::{Frame, Machine, Paying, Snag, State, Task, scene};
use crate::action::Action;
use crate::eval::Scene;
use crate::in_force::Instance;
use crate::legality::Solver;
use crate::position::Setup;
use crate::secrets::Sight;

/// Answers tried for one cost, before it is taken to be unpayable.
pub const MOST_TRIES: usize = 2_000;
/// What one try costs, in the meter's units.
const TRY_WORK: u64 = 200;

/// The first step of a cost that could not be done in full.
#[derive(Clone, Copy, Debug)]
pub struct Shortfall {
    pub span: Span,
    pub lack: Lack,
}

#[derive(Clone, Copy, Debug)]
pub enum Lack {
    Range {
        property: PropertyId,
        holder: Value,
        from: Value,
        to: Value,
    },
    Blocked(Action, Instance),
    /// With a rule that refused a candidate, if one did.
    Candidates(Option<Instance>),
    /// The sentence acts on `empty`.
    Nothing,
    /// No way to pay was found in time.
    GaveUp,
    Set(Snag),
}

#[derive(Clone, Copy)]
pub(super) enum Trial {
    /// This is the game itself.
    No,
    Running,
    Paid,
    Short(Shortfall),
}

impl Trial {
    #[inline]
    pub fn is_over(self) -> bool {
        matches!(self, Trial::Paid | Trial::Short(_))
    }

    #[inline]
    pub fn is_running(self) -> bool {
        matches!(self, Trial::Running)
    }
}

impl Scene<'_> {
    /// What keeps the cost of an operation that is no shortcut from being paid, if it has one and anything does.
    pub fn shortfall(self, action: &Action) -> Option<Shortfall> {
        self.try_cost(action, None)
    }

    fn try_cost(self, action: &Action, onlooker: Option<Onlooker>) -> Option<Shortfall> {
        let body = self.body_of(action).map(|body| &self.game.code().bodies[body]).filter(|body| body.has_cost)?;
        let state = State::new(self.world.clone(), &Setup::new(self.world.players, 0));
        let start = |machine: &mut Machine| _ = machine.enter_body(action, Default::default(), false);
        self.meter.with_helper(body.span, |solver| search(self, solver, state, onlooker, start))?
    }
}

impl Sight<'_> {
    /// Where the cost of a move falls short, or the open cost after an answer, if the seat can tell that it does.
    pub fn shortfall(&self, chain: &[Action]) -> Option<Shortfall> {
        let onlooker = self.seat.map(|seat| Onlooker { seat, real: self.state, is_lost: false });
        let Some(question) = &self.state.question else {
            // The effects of a card that is out of sight are a secret, and so is whether they have a cost.
            let is_unseen_use = |last: &&Action| {
                Some(last.operation) == self.scene.game.schema().use_operation
                    && !self.sees(last.arguments[parameter::CARD])
            };
            return self.scene.try_cost(chain.last().filter(|last| !is_unseen_use(last))?, onlooker);
        };
        let (answer, dead_end) = (chain[0], *question.dead_end(&chain[0])?);
        let Some(seat) = self.seat.filter(|_| !matches!(dead_end.lack, Lack::Set(_))) else { return Some(dead_end) };
        if self.state.knowledge.as_ref().is_some_and(|knowledge| knowledge.secret_round(seat).is_some()) {
            return None;
        }
        let state = State { knowledge: None, ..self.state.clone() };
        let try_answer =
            |solver: &mut Solver| search(self.scene, solver, state, onlooker, |machine| machine.choose(answer));
        self.scene.meter.with_helper(dead_end.span, try_answer)?
    }
}

/// Gives the first shortfall met, unless some series of answers pays in full, or the onlooker cannot follow one.
fn search(
    scene: Scene,
    solver: &mut Solver,
    state: State,
    onlooker: Option<Onlooker>,
    start: impl FnOnce(&mut Machine),
) -> Option<Shortfall> {
    let mut run = |mut state: State, first: Box<dyn FnOnce(&mut Machine) + '_>| {
        let mut moves = Vec::new();
        let mut machine = Machine::new(scene.game, &mut state, solver, &mut moves, scene.meter);
        (machine.trial, machine.onlooker) = (Trial::Running, onlooker);
        first(&mut machine);
        machine.settle();
        let trial = if machine.onlooker.is_some_and(|onlooker| onlooker.is_lost) { Trial::Paid } else { machine.trial };
        moves.reverse();
        (trial, state, moves)
    };
    let (mut open, mut shortfall) = (Vec::new(), None);
    let mut outcome = run(state, Box::new(start));
    for _ in 0..MOST_TRIES {
        match outcome {
            (Trial::Short(short), ..) => shortfall = shortfall.or(Some(short)),
            (Trial::Running, state, answers) if state.question.is_some() && !scene.meter.has_failed() => {
                open.push((state, answers))
            }
            // An endless loop is for the game itself to report.
            _ => return None,
        }
        while open.pop_if(|(_, answers)| answers.is_empty()).is_some() {}
        let Some((state, answer)) = open.last_mut().and_then(|(state, answers)| Some((state.clone(), answers.pop()?)))
        else {
            return shortfall;
        };
        scene.meter.spend(TRY_WORK, state.question.as_ref().map(|question| question.span).unwrap_or_default());
        outcome = run(state, Box::new(move |machine| machine.choose(answer)));
    }
    shortfall.map(|first| Shortfall { lack: Lack::GaveUp, ..first })
}

impl Machine<'_> {
    /// Ends a trial. The game itself can fall short only by chance, and then plays on.
    #[cold]
    pub(super) fn fall_short(&mut self, lack: Lack) {
        if self.trial.is_running() {
            self.trial = Trial::Short(Shortfall { span: Span::default(), lack });
        }
    }

    /// Looks at a step of a cost that has just run. Gives whether to carry on.
    pub(super) fn audit(&mut self, frame: &Frame, step: &Step, span: Span, next: &Next) -> bool {
        match (step, next) {
            _ if frame.done => {}
            (Step::Pick(_) | Step::Find(_) | Step::Take { .. }, Next::Onward) => {
                self.fall_short(Lack::Candidates(None))
            }
            (Step::Assign(Assignment { target: Target::Property(..), .. }), _) => self.fall_short(Lack::Nothing),
            _ => {}
        }
        if let Trial::Short(shortfall) = &mut self.trial {
            shortfall.span = shortfall.span.placed().unwrap_or(span);
        }
        !self.trial.is_over()
    }

    /// Gives whether to carry on.
    pub(super) fn close_cost(&mut self, frame: &mut Frame) -> bool {
        if frame.paying == Paying::Own {
            frame.paying = Paying::No;
            if self.trial.is_running() && !self.state.is_paying() {
                self.trial = Trial::Paid;
            }
        }
        !self.trial.is_over()
    }

    /// Takes away the answers to the open question after which the cost that asks it could not be paid.
    pub(super) fn drop_dead_ends(&mut self) {
        if !matches!(self.trial, Trial::No) || self.state.question.is_none() || !self.state.is_paying() {
            return;
        }
        let (scene, state) = (scene!(self), State { knowledge: None, ..self.state.clone() });
        let try_answer = |&answer: &Action| {
            Some((answer, search(scene, self.solver, state.clone(), None, |machine| machine.choose(answer))?))
        };
        let dead_ends: Vec<_> = self.moves.iter().filter_map(try_answer).collect();
        if let Some(question) =
            self.state.question.as_mut().filter(|_| (1..self.moves.len()).contains(&dead_ends.len()))
        {
            question.dead_ends.extend(dead_ends);
            self.solver.list(scene!(self), self.state.question.as_ref(), self.moves);
        }
    }
}

impl State {
    fn is_paying(&self) -> bool {
        self.tasks.iter().any(|task| matches!(task, Task::Effect(frame) if frame.paying != Paying::No))
    }
}
