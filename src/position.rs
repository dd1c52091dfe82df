//! Playing a game.

use std::sync::Arc;

use cardlaw_lang::english::excerpt;
use cardlaw_lang::ids::Seat;
use cardlaw_lang::source::SourceMap;
use cardlaw_lang::value::Value;
use cardlaw_solver::{self as solver, Action, Checkpoint, Solver};
use rpds::VectorSync;

use crate::answers::Reason;
use crate::error::{Error, ErrorCode};
use crate::game::{Game, Start};
use crate::luck::Luck;
use crate::text::seat_name;

/// A game in progress. A clone is an independent fork, even in the middle of an effect.
///
/// ```
/// let mut position = cardlaw::Game::load("leduc")?.start(2, 1)?;
/// while let Some(first) = position.legal_moves().first() {
///     position.play(&first.text)?;
/// }
/// assert_eq!(position.status(), cardlaw::Status::Finished);
/// assert_eq!(position.scores().iter().sum::<i64>(), 0);
/// # Ok::<(), cardlaw::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Position {
    pub(crate) inner: solver::Position,
    pub(crate) solver: Solver,
    pub(crate) game: Game,
    pub(crate) start: Start,
    /// Each move with its text as it was then. Forks share the moves that they have in common.
    pub(crate) played: VectorSync<(Played, String)>,
    /// Earlier positions, each with the number of moves that led to it. They lie further apart the older they are.
    checkpoints: Vec<(usize, Arc<Checkpoint>)>,
}

#[derive(Clone, Debug)]
pub(crate) enum Played {
    Move(Action),
    /// A move that was named with its whole set.
    Set(Action, Arc<[Value]>),
    /// An effect that this seat typed in `play --debug`, by its place among those that the game was loaded with.
    Effect(Seat, usize),
}

impl Played {
    pub fn player(&self) -> Option<Seat> {
        match *self {
            Played::Move(action) | Played::Set(action, _) => action.player(),
            Played::Effect(seat, _) => Some(seat),
        }
    }

    pub fn action(&self) -> Option<Action> {
        match *self {
            Played::Move(action) | Played::Set(action, _) => Some(action),
            Played::Effect(..) => None,
        }
    }

    pub fn run(&self, position: &mut solver::Position, solver: &mut Solver) {
        match *self {
            Played::Move(action) => position.play(solver, action),
            Played::Set(action, ref members) => {
                let action = position.holding(action, members);
                position.play(solver, action)
            }
            Played::Effect(_, effect) => position.run_typed(solver, effect),
        }
    }
}

/// After this many decisions, a game that bots play is cut off, unless another number is given.
pub const MAX_DECISIONS: u64 = 10_000;

/// Undo goes back to a checkpoint and plays forward. The latest ones lie this many moves apart.
const CHECKPOINT_GAP: usize = 16;

/// How a game stands. Seats are counted from 0, so `P1` is 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// It waits for this seat.
    Deciding(usize),
    /// It has reached `End`.
    Finished,
    /// This seat must decide, and has no legal move.
    Stalled(usize),
    /// A rule failed, and the call that ran it gave [`Error::Fault`].
    Failed,
}

impl Status {
    /// `deciding`, `finished`, `stalled` or `failed`.
    pub fn name(self) -> &'static str {
        match self {
            Status::Deciding(_) => "deciding",
            Status::Finished => "finished",
            Status::Stalled(_) => "stalled",
            Status::Failed => "failed",
        }
    }
}

impl Position {
    pub(crate) fn new(game: &Game, start: Start, inner: solver::Position, solver: Solver) -> Position {
        let checkpoints = vec![(0, Arc::new(inner.checkpoint()))];
        Position { inner, solver, game: game.clone(), start, played: VectorSync::default(), checkpoints }
    }

    /// The game that is being played.
    pub fn game(&self) -> &Game {
        &self.game
    }

    /// How many seats there are.
    pub fn players(&self) -> usize {
        self.inner.players()
    }

    /// Who decides, or how the game ended.
    pub fn status(&self) -> Status {
        match self.inner.status() {
            solver::Status::Deciding(seat) => Status::Deciding(seat.index()),
            solver::Status::Finished => Status::Finished,
            solver::Status::Stalled(seat) => Status::Stalled(seat.index()),
            solver::Status::Failed(_) => Status::Failed,
        }
    }

    /// The seat that the game waits for, unless it is over.
    pub fn to_move(&self) -> Option<usize> {
        self.deciding().map(Seat::index)
    }

    /// The same, or once the game is over, the seat that it last waited for.
    pub fn last_to_decide(&self) -> usize {
        self.inner.deciding().index()
    }

    /// How the game was started.
    pub fn start(&self) -> &Start {
        &self.start
    }

    /// Takes back the last move, and gives whether there was one. Everything is as it was, the shuffles to come too.
    pub fn undo(&mut self) -> bool {
        self.moves_made().checked_sub(1).map(|kept| self.go_back_to(kept)).is_some()
    }

    /// Each seat's `Score`, rounded down if it has a fraction.
    pub fn scores(&self) -> Vec<i64> {
        let scale = self.inner.game().schema().score_scale();
        self.inner.scores().map(|score| score.div_euclid(scale)).collect()
    }

    /// Each seat's `Score`, with its fraction.
    pub fn exact_scores(&self) -> Vec<f64> {
        let scale = self.inner.game().schema().score_scale();
        self.inner.scores().map(|score| score as f64 / scale as f64).collect()
    }

    /// The scores as JSON: whole numbers, unless the game's have fractions.
    pub fn json_scores(&self) -> serde_json::Value {
        if self.inner.game().schema().score_scale() == 1 { self.scores().into() } else { self.exact_scores().into() }
    }

    /// The seats that won, once the game is finished.
    pub fn winners(&self) -> Vec<usize> {
        self.inner.winners().map(Seat::index).collect()
    }

    /// The rules that leave a stalled game with no move. There are none for any other game.
    pub fn why_stalled(&mut self) -> Vec<Reason> {
        let reasons = if let Status::Stalled(_) = self.status() {
            self.inner.explain_stall(&mut self.solver)
        } else {
            Vec::new()
        };
        reasons.iter().map(|reason| Reason::new(reason, self.sources())).collect()
    }

    pub(crate) fn sources(&self) -> &SourceMap {
        &self.inner.game().program.sources
    }

    /// The [`Error::Fault`] of a game that has failed.
    pub fn fault(&self) -> Result<(), Error> {
        if let solver::Status::Failed(fault) = self.inner.status() {
            Err(Error::fault(fault, self.sources()))
        } else {
            Ok(())
        }
    }

    /// Itself, or its fault if it has failed, as a save may have at its last move.
    pub fn unless_failed(self) -> Result<Position, Error> {
        self.fault().map(|()| self)
    }

    pub(crate) fn play_legal(&mut self, action: Action) -> Result<(), Error> {
        let played =
            action.set().map_or(Played::Move(action), |_| Played::Set(action, self.inner.members(&action).into()));
        self.advance(played, self.inner.move_text(&action))
    }

    pub(crate) fn advance(&mut self, played: Played, text: String) -> Result<(), Error> {
        played.run(&mut self.inner, &mut self.solver);
        self.played.push_back_mut((played, text));
        if self.played.len().is_multiple_of(CHECKPOINT_GAP) {
            let now = self.played.len();
            self.checkpoints.retain(|(then, _)| then.is_multiple_of(1 << (now - then).ilog2()));
            self.checkpoints.push((now, Arc::new(self.inner.checkpoint())));
        }
        self.fault()
    }

    /// Plays the whole game again, for whoever watches through the solver.
    pub(crate) fn replay(&self, solver: &mut Solver) {
        // It has been set up once, so it can be again.
        if let Ok(mut position) = self.game.set_up(&self.start, solver) {
            self.played.iter().for_each(|(played, _)| played.run(&mut position, solver));
        }
    }

    /// How chance has come out so far. The game is played again to find that.
    pub(crate) fn luck(&self) -> Luck {
        Luck::named(Solver::default().record(false, |solver| self.replay(solver)).luck, self.inner.game().schema())
    }

    /// How many moves have been made.
    pub fn moves_made(&self) -> usize {
        self.played.len()
    }

    /// Each move so far: the seat that made it, and its text, which may name hidden cards.
    pub fn history(&self) -> impl ExactSizeIterator<Item = (Option<usize>, &str)> + DoubleEndedIterator {
        self.played.iter().map(|(played, text)| (played.player().map(Seat::index), &**text))
    }

    /// Shows `observe` each of the last few moves, with the position that it was made in.
    pub(crate) fn recount(&self, most: usize, mut observe: impl FnMut(&solver::Position, Action)) {
        let first = self.moves_made().saturating_sub(most);
        if first == self.moves_made() {
            return;
        }
        let mut past = self.clone();
        past.go_back_to(first);
        for (played, _) in self.played_from(first) {
            if let Some(action) = played.action() {
                observe(&past.inner, action);
            }
            played.run(&mut past.inner, &mut past.solver);
        }
    }

    /// The moves after the first `skipped`.
    pub(crate) fn played_from(&self, skipped: usize) -> impl Iterator<Item = &(Played, String)> {
        (skipped..self.played.len()).map(|at| &self.played[at])
    }

    /// Takes back all but the first `kept` moves.
    pub fn go_back_to(&mut self, kept: usize) {
        self.checkpoints.retain(|(then, _)| *then <= kept);
        let Some((then, checkpoint)) = self.checkpoints.last() else { return };
        self.inner.restore(checkpoint);
        let again: Vec<_> = self.played_from(*then).take(kept - then).cloned().collect();
        (*then..self.played.len()).for_each(|_| _ = self.played.drop_last_mut());
        for (played, text) in again {
            // A fault stays in the position.
            let _ = self.advance(played, text);
        }
    }

    pub(crate) fn deciding(&self) -> Option<Seat> {
        if let solver::Status::Deciding(seat) = self.inner.status() { Some(seat) } else { None }
    }

    /// The deciding seat, for a request that needs one.
    pub(crate) fn mover(&self) -> Result<Seat, Error> {
        self.deciding()
            .ok_or_else(|| Error::new(ErrorCode::WrongMoment, "nobody has a move to make", "start a new game, or undo"))
    }

    /// The seat that a name such as `P2` stands for, counted from 0.
    pub fn seat_called(&self, name: &str) -> Result<usize, Error> {
        let seat = Seat::parse(&name.trim().to_uppercase()).ok_or_else(|| {
            Error::new(ErrorCode::UnknownName, format!("`{}` is not a seat", excerpt(name)), "write P1, P2 and so on")
        })?;
        self.seat(seat.index()).map(Seat::index)
    }

    /// Whose eyes to look through. With none, nothing is hidden.
    pub(crate) fn reader(&self, seat: Option<usize>) -> Result<Option<Seat>, Error> {
        seat.map(|seat| self.seat(seat)).transpose()
    }

    pub(crate) fn seat(&self, seat: usize) -> Result<Seat, Error> {
        seat_among(self.inner.players(), seat)
    }
}

pub(crate) fn seat_among(players: usize, seat: usize) -> Result<Seat, Error> {
    (seat < players).then(|| Seat::at(seat)).ok_or_else(|| {
        Error::new(
            ErrorCode::UnknownName,
            format!("this game has no seat {}", seat_name(seat)),
            format!("its seats run from P1 to P{players}"),
        )
    })
}

impl Game {
    /// Sets the game up and runs it to its first decision. One seed and one series of moves always give one game.
    pub fn start(&self, players: usize, seed: u64) -> Result<Position, Error> {
        self.start_with_deck(players, seed, &[])
    }

    /// Like [`Game::start`], but the game's first shuffle puts these cards on top, the first uppermost.
    pub fn start_with_deck(&self, players: usize, seed: u64, deck: &[&str]) -> Result<Position, Error> {
        self.begin(Start::new(players, seed).deck(deck.iter().copied()))
    }

    /// Like [`Game::start`], with all that a [`Start`] can say.
    pub fn begin(&self, start: Start) -> Result<Position, Error> {
        let (game, mut solver) = (self.for_scenario(start.scenario.as_deref())?, Solver::default());
        let inner = game.set_up(&start, &mut solver)?;
        Position::new(&game, Start { players: inner.players(), ..start }, inner, solver).unless_failed()
    }
}
