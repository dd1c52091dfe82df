//! Playing a game.

use cardlaw_lang::english::{closest, list};
use cardlaw_lang::ids::Seat;
use cardlaw_lang::source::SourceMap;
use cardlaw_solver::{self as solver, Action, Solver};

use crate::answers::{Explanation, Move, Reason};
use crate::error::{Diagnostic, Error};

/// A game in progress. A clone is an independent fork, even in the middle of an effect.
#[derive(Clone, Debug)]
pub struct Position {
    pub(crate) inner: solver::Position,
    pub(crate) solver: Solver,
}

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

impl Position {
    /// Who decides, or how the game ended.
    pub fn status(&self) -> Status {
        match self.inner.status() {
            solver::Status::Deciding(seat) => Status::Deciding(seat.index()),
            solver::Status::Finished => Status::Finished,
            solver::Status::Stalled(seat) => Status::Stalled(seat.index()),
            solver::Status::Failed(_) => Status::Failed,
        }
    }

    /// In a stable order. Copies of a card that nothing tells apart give one move.
    pub fn legal_moves(&self) -> Vec<Move> {
        self.inner.moves().iter().map(|action| Move::new(&self.inner, action)).collect()
    }

    /// Why a move is legal or not, with nothing hidden.
    ///
    /// The move is written in full, as `Play(P1, "Oak Arm", P1.PlayArea.LeftArm)`, or loosely, as `play oak arm`.
    pub fn why(&mut self, action: &str) -> Result<Explanation, Error> {
        let readings = self.readings(action, None)?;
        let action = self.nearest(&readings);
        self.explain(action, None)
    }

    /// Makes a move, written as for [`Position::why`], and runs on to the next decision.
    pub fn play(&mut self, action: &str) -> Result<(), Error> {
        let readings = self.readings(action, None)?;
        let legal = self.legal_among(&readings);
        if legal.len() > 1 && !is_written_in_full(action) {
            let choices = list(legal.iter().map(|reading| format!("`{}`", self.inner.move_text(reading))), "or");
            return Err(Error::request(format!("`{action}` could be several moves"), format!("write {choices}")));
        }
        let action = self.legal_reading(&readings, None)?;
        self.play_legal(action)
    }

    /// Each seat's `Score`.
    pub fn scores(&self) -> Vec<i64> {
        self.inner.scores().collect()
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

    fn fault(&self) -> Result<(), Error> {
        if let solver::Status::Failed(fault) = self.inner.status() {
            Err(Error::fault(fault, self.sources()))
        } else {
            Ok(())
        }
    }

    pub(crate) fn unless_failed(self) -> Result<Position, Error> {
        self.fault().map(|()| self)
    }

    pub(crate) fn play_legal(&mut self, action: Action) -> Result<(), Error> {
        self.inner.play(&mut self.solver, action);
        self.fault()
    }

    /// The moves that `text` could mean. There is at least one.
    pub(crate) fn readings(&self, text: &str, asker: Option<Seat>) -> Result<Vec<Action>, Error> {
        if !is_written_in_full(text) {
            let found = self.inner.typed_readings(text);
            return if found.is_empty() { Err(self.names_no_move(text)) } else { Ok(found) };
        }
        let written = cardlaw_lang::read_move(&self.inner.game().program, text)
            .map_err(|mistakes| Error::Request(Diagnostic::all(&mistakes)))?;
        if asker.is_some_and(|seat| !self.inner.is_open_to(&written, seat)) {
            return Err(Error::request(
                "working this move out could give away a hidden card",
                "name the card, and no zone that you cannot see",
            ));
        }
        self.inner.readings(&written).map_err(|found| Error::request(found.message, found.help.unwrap_or_default()))
    }

    fn names_no_move(&self, text: &str) -> Error {
        let example =
            self.inner.moves().first().map(|action| {
                format!(", as in `{}` or `{}`", self.inner.move_words(action), self.inner.move_text(action))
            });
        let cards = &self.inner.game().schema().cards;
        let near = [text, text.split_once(' ').map_or("", |(_, rest)| rest)]
            .into_iter()
            .find_map(|part| closest(part.trim(), cards.names()));
        let help = near.map_or_else(
            || format!("write an operation and its arguments{}", example.unwrap_or_default()),
            |card| format!("did you mean the card `{card}`?"),
        );
        let shown: String = text.trim().chars().take(80).collect();
        Error::request(format!("`{shown}` names no move"), help)
    }

    pub(crate) fn legal_among(&self, readings: &[Action]) -> Vec<Action> {
        readings.iter().copied().filter(|reading| self.inner.moves().contains(reading)).collect()
    }

    /// The reading to play, or why none can be.
    pub(crate) fn legal_reading(&mut self, readings: &[Action], reader: Option<Seat>) -> Result<Action, Error> {
        let action = self.nearest(readings);
        if self.inner.moves().contains(&action) {
            return Ok(action);
        }
        // A twin of a listed move is legal without being listed.
        let explanation = self.explain(action, reader)?;
        if explanation.legal { Ok(action) } else { Err(Error::Illegal(explanation)) }
    }

    pub(crate) fn nearest(&mut self, readings: &[Action]) -> Action {
        self.inner.nearest(&mut self.solver, readings).unwrap_or_default()
    }

    pub(crate) fn explain(&mut self, action: Action, reader: Option<Seat>) -> Result<Explanation, Error> {
        let answer = self
            .inner
            .explain(&mut self.solver, action, reader)
            .map_err(|fault| Error::fault(&fault, self.sources()))?;
        let reasons = answer.reasons.iter().map(|reason| Reason::new(reason, self.sources())).collect();
        Ok(Explanation { text: self.inner.move_text(&action), legal: answer.legal, reasons })
    }
}

/// `Name(…`, as opposed to words.
fn is_written_in_full(text: &str) -> bool {
    text.trim_start()
        .split_once('(')
        .is_some_and(|(name, _)| name.starts_with(char::is_uppercase) && !name.trim_end().contains(' '))
}
