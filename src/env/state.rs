//! One game of an environment.

use std::sync::Arc;

use cardlaw_lang::diagnostic::Diagnostic;
use cardlaw_lang::english::count;
use cardlaw_lang::ids::Seat;
use cardlaw_solver::{self as solver, Action, Bots, Chance, Clues, Numbered, Solver, Status};

use super::recall::Recall;
use super::{Environment, Redeal, Reward};
use crate::error::ErrorCode;
use crate::moves::no_such_action;
use crate::{Error, Position, Text};

/// What a [`State`] waits for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Turn {
    /// This seat's action. `P1` is 0.
    Seat(usize),
    /// One of the [chance outcomes](State::chance_outcomes).
    Chance,
    /// Nothing: the game has reached its end.
    Finished,
    /// Nothing: the game has had [`max_decisions`](super::Settings::max_decisions).
    CutOff,
    /// Nothing: the last action gave an error, and the game cannot go on.
    Failed,
}

/// A game in progress, played by numbers. A clone is an independent fork.
#[derive(Clone, Debug)]
pub struct State {
    pub(super) environment: Environment,
    /// While chance is being decided, it is as it was before the move.
    pub(super) inner: solver::Position,
    pub(super) turn: Turn,
    pub(super) legal: Vec<Numbered>,
    chance: Option<Chance>,
    seed: u64,
    /// The position that it was resumed from.
    origin: Option<Arc<Position>>,
    decisions: u64,
    pub(super) history: Vec<u32>,
    pub(super) redeals: Vec<Redeal>,
    /// Present if the seats have memory.
    pub(super) clues: Option<Box<Clues>>,
    pub(super) recall: Option<Recall>,
}

impl State {
    pub(super) fn start(environment: &Environment, seed: u64, solver: &mut Solver) -> Result<State, Error> {
        let inner = solver::Position::before_set_up(&environment.game().inner, &environment.setup(seed), solver);
        let mut state = State::new(environment, inner, seed);
        state.run(None, solver).map(|()| state)
    }

    pub(super) fn resume(environment: &Environment, position: &Position, solver: &mut Solver) -> Result<State, Error> {
        // Compiled code and remembered verdicts belong to one loaded game, even where another has the same rules.
        let position = match Arc::ptr_eq(&position.game.inner, &environment.game().inner) {
            true => position,
            false => &position.to_save().replay(environment.game())?,
        };
        let mut state = State::new(environment, position.inner.clone(), position.start.seed);
        (state.origin, state.decisions) = (Some(Arc::new(position.clone())), position.moves_made() as u64);
        match &mut state.clues {
            Some(clues) => position.recount(Bots::MEMORY, |before, action| clues.observe(before, action)),
            None => state.inner.drop_log(),
        }
        if let Some(recall) = &mut state.recall {
            position.recount(usize::MAX, |before, action| {
                recall.catch_up(environment, before, solver);
                recall.note_move(before, &action);
            });
        }
        state.settle(solver).map(|()| state)
    }

    /// It has yet to be settled.
    fn new(environment: &Environment, inner: solver::Position, seed: u64) -> State {
        State {
            environment: environment.clone(),
            inner,
            turn: Turn::Failed,
            legal: Vec::with_capacity(16),
            chance: None,
            seed,
            origin: None,
            decisions: 0,
            history: Vec::with_capacity(64),
            redeals: Vec::new(),
            clues: environment.0.has_memory.then(Box::default),
            recall: environment.settings().perfect_recall.then(|| Recall::new(environment.players())),
        }
    }

    /// Its environment.
    pub fn environment(&self) -> &Environment {
        &self.environment
    }

    /// What it waits for.
    #[inline]
    pub fn turn(&self) -> Turn {
        self.turn
    }

    /// The ids of the deciding seat's legal moves, from the lowest up. There are none on any other turn.
    #[inline]
    pub fn legal_actions(&self) -> impl ExactSizeIterator<Item = u32> + '_ {
        self.legal.iter().map(|own| own.id)
    }

    /// Each outcome's id with its probability. There are none unless it is chance's turn.
    pub fn chance_outcomes(&self) -> Vec<(u32, f64)> {
        self.chance.as_ref().map(Chance::outcomes).unwrap_or_default()
    }

    /// A legal move as [`Position::play`] takes it, or a chance outcome in words.
    pub fn action_text(&self, action: u32) -> Result<String, Error> {
        match &self.chance {
            Some(chance) => chance.words(self.inner.game().schema(), action).ok_or_else(|| self.refusal(action)),
            None => Ok(self.inner.move_text(&self.legal_move(action)?)),
        }
    }

    /// Makes a legal move, or takes a chance outcome, and runs on to the next turn.
    ///
    /// An action that is not on offer changes nothing. It is also an error if a rule fails, if a seat is left with no move,
    /// or if a search gives up, so that a legal move may be missing. The turn is then [`Turn::Failed`].
    #[inline]
    pub fn apply(&mut self, action: u32) -> Result<(), Error> {
        let mut solver = self.environment.take_solver();
        let applied = self.apply_with(action, &mut solver);
        self.environment.give_back(solver);
        applied
    }

    #[inline]
    pub(super) fn apply_with(&mut self, id: u32, solver: &mut Solver) -> Result<(), Error> {
        if self.chance.is_some() {
            if !self.inner.decide_chance(solver, &mut self.chance, id) {
                return Err(self.refusal(id));
            }
            self.history.push(id);
            return self.settle(solver);
        }
        let action = self.legal_move(id)?;
        if let Some(clues) = &mut self.clues {
            clues.observe(&self.inner, action);
        }
        if let Some(recall) = &mut self.recall {
            recall.note_move(&self.inner, &action);
        }
        self.history.push(id);
        self.decisions += 1;
        self.run(Some(action), solver)
    }

    #[inline]
    fn run(&mut self, action: Option<Action>, solver: &mut Solver) -> Result<(), Error> {
        if self.environment.settings().explicit_chance {
            self.chance = self.inner.play_until_chance(solver, action);
        } else {
            self.inner.play_or_set_up(solver, action);
        }
        self.settle(solver)
    }

    #[inline]
    fn legal_move(&self, id: u32) -> Result<Action, Error> {
        let at = self.legal.binary_search_by_key(&id, |own| own.id).map_err(|_| self.refusal(id))?;
        Ok(self.inner.moves()[self.legal[at].place as usize])
    }

    #[cold]
    pub(super) fn refusal(&self, id: u32) -> Error {
        match self.turn {
            Turn::Chance => Error::new(
                ErrorCode::IllegalMove,
                format!("{id} is no outcome of this chance node"),
                "take one of its chance outcomes",
            ),
            Turn::Seat(_) => (self.environment.action_name(id).err())
                .unwrap_or_else(|| no_such_action(&self.inner, id, self.legal_actions())),
            _ => Error::new(ErrorCode::WrongMoment, "this game is over, so no action is legal", "start another"),
        }
    }

    /// Works out whose turn it is, and what they may do.
    #[inline]
    pub(super) fn settle(&mut self, solver: &mut Solver) -> Result<(), Error> {
        self.legal.clear();
        if self.chance.is_some() {
            self.turn = Turn::Chance;
            return Ok(());
        }
        self.turn = match self.inner.status() {
            _ if self.inner.gave_up().is_some() => Turn::Failed,
            Status::Deciding(_) if self.decisions >= self.environment.settings().max_decisions => Turn::CutOff,
            Status::Deciding(seat) => Turn::Seat(seat.index()),
            Status::Finished => Turn::Finished,
            Status::Stalled(_) | Status::Failed(_) => Turn::Failed,
        };
        if let Turn::Seat(_) = self.turn {
            self.inner.number_moves(&mut self.legal);
        }
        let is_short_of_ids = self.legal.last().is_some_and(|last| last.id as usize >= self.environment.action_count());
        if self.turn == Turn::Failed || is_short_of_ids {
            return Err(self.fail(solver));
        }
        if let Some(recall) = &mut self.recall {
            recall.catch_up(&self.environment, &self.inner, solver);
        }
        Ok(())
    }

    #[cold]
    fn fail(&mut self, solver: &mut Solver) -> Error {
        let (game, highest) = (self.inner.game(), self.legal.last().map_or(0, |last| last.id as usize));
        self.turn = Turn::Failed;
        self.legal.clear();
        let fault = match (self.inner.status(), self.inner.gave_up()) {
            (Status::Failed(fault), _) => fault.clone(),
            (_, Some(span)) => {
                Diagnostic::error(ErrorCode::SearchGaveUp, span, "this search gave up, so a legal move may be missing")
                    .help("give it fewer cards to choose from, or a condition that rules more out")
            }
            (Status::Stalled(seat), _) => {
                let reasons = self.inner.explain_stall(solver);
                let span = reasons.iter().find_map(|reason| reason.span).unwrap_or_default();
                let reasons: Vec<String> = reasons.iter().map(solver::Reason::in_full).collect();
                Diagnostic::error(ErrorCode::Stalled, span, format!("the game is stalled: {seat} has no legal move"))
                    .help(reasons.join("\n"))
            }
            _ => {
                let needed = highest + 1 - game.action_space().named;
                let message = format!("this decision has {} with no id of their own", count(needed, "move"));
                Diagnostic::error(ErrorCode::Unsupported, Default::default(), message)
                    .help(format!("set `spare_actions` to {needed} or more"))
            }
        };
        Error::fault(&fault, &game.program.sources)
    }

    /// What one seat sees, laid out as the [environment's parts](Environment::observation_parts) say. On chance's turn, it is
    /// what the seat saw before the move that led there.
    pub fn observation(&self, seat: usize) -> Result<Vec<f32>, Error> {
        let (seat, mut row) = (self.seat(seat)?, vec![0.0; self.environment.observation_size()]);
        self.environment.with_solver(|solver| self.observe(seat, solver, &mut row));
        Ok(row)
    }

    #[inline]
    pub(super) fn observe(&self, seat: Seat, solver: &mut Solver, row: &mut [f32]) {
        self.environment.0.observation.write(&self.inner, seat, solver, row);
    }

    /// All that a seat has been told and has done, in order. Two states have the same text only if the seat could not tell
    /// them apart. It needs [`perfect_recall`](super::Settings::perfect_recall).
    pub fn information_state(&self, seat: usize) -> Result<String, Error> {
        let refusal = || {
            Error::new(
                ErrorCode::Unsupported,
                "this environment keeps no information states",
                "make it with `perfect_recall`",
            )
        };
        let (recall, row) = (self.recall.as_ref().ok_or_else(refusal)?, self.observation(seat)?);
        Ok(recall.text(&self.environment, self.seat(seat)?, &row))
    }

    /// The table and any open question as one seat sees them, or with no seat, with nothing hidden.
    pub fn table_text(&self, seat: Option<usize>) -> Result<Text, Error> {
        let view = self.inner.table(seat.map(|seat| self.seat(seat)).transpose()?);
        let prompt = view.prompt.as_ref().map(|prompt| format!("{}: {prompt}\n", self.inner.deciding()));
        Ok(Text(crate::screen::table(&view) + &prompt.unwrap_or_default()))
    }

    /// By seat. They are 0 until the game is finished or cut off.
    pub fn rewards(&self) -> Vec<f64> {
        let (schema, seats) = (self.inner.game().schema(), (0..self.environment.players()).map(Seat::at));
        match (self.turn, self.environment.reward()) {
            (Turn::Finished | Turn::CutOff, Reward::Score) => {
                // Adding 0 turns the -0 of a game in which the lowest score wins into 0.
                self.inner.merits().iter().map(|merit| merit + 0.0).collect()
            }
            (Turn::Finished, Reward::Win) => {
                let (first, winners) = (schema.team(Seat(0)), self.inner.winners().count());
                let is_draw = winners % seats.len() == 0 && !seats.clone().all(|seat| first.has(seat));
                seats.map(|seat| if is_draw { 0.0 } else { 2.0 * f64::from(self.inner.has_won(seat)) - 1.0 }).collect()
            }
            _ => vec![0.0; seats.len()],
        }
    }

    /// The seed that it started from.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// The position that it was [resumed](Environment::resume) from.
    pub fn origin(&self) -> Option<&Position> {
        self.origin.as_deref()
    }

    /// The actions and chance outcomes since it was started or resumed.
    pub fn history(&self) -> &[u32] {
        &self.history
    }

    /// The same game played again as a [`Position`], which can say why, show views and be saved. That needs the seed to
    /// have decided all of its chance.
    pub fn position(&self) -> Result<Position, Error> {
        if self.environment.settings().explicit_chance || !self.redeals.is_empty() {
            let message = "no seed gives this game, since its chance was explicit or it was redealt";
            return Err(Error::new(ErrorCode::Unsupported, message, "ask the state itself for its table"));
        }
        let start = || self.environment.game().start(self.environment.players(), self.seed);
        let mut position = self.origin().cloned().map_or_else(start, Ok)?;
        self.history.iter().try_for_each(|&id| position.play_id(id)).map(|()| position)
    }

    pub(super) fn seat(&self, seat: usize) -> Result<Seat, Error> {
        crate::position::seat_among(self.environment.players(), seat)
    }
}
