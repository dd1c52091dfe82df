//! Moves as values, so that playing one reads no text.

use cardlaw_solver::{self as solver, Action};
use serde::Serialize;

use crate::{Error, Position};

/// A legal move.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Move {
    /// Such as `Play(P1, "QS")`. It is unique among the legal moves, and `play` and `why` accept it.
    pub text: String,
    /// Such as `Play`.
    pub operation: String,
    /// Seats, card names, tags, numbers and zone paths.
    pub args: Vec<String>,
    #[serde(skip)]
    pub(crate) action: Action,
}

/// Moves that are written alike are equal, whichever copy of a card each takes.
impl PartialEq for Move {
    fn eq(&self, other: &Move) -> bool {
        self.text == other.text
    }
}

impl Eq for Move {}

impl Move {
    pub(crate) fn new(position: &solver::Position, action: &Action) -> Move {
        let operation = position.game().schema().operations.name(action.operation).to_owned();
        Move { text: position.move_text(action), operation, args: position.argument_texts(action), action: *action }
    }
}

impl Position {
    /// Makes one of [`Position::legal_moves`]. A move of another position is taken as its text would be.
    pub fn play_move(&mut self, chosen: &Move) -> Result<(), Error> {
        if self.inner.moves().contains(&chosen.action) && self.inner.move_text(&chosen.action) == chosen.text {
            self.play_legal(chosen.action)
        } else {
            self.play(&chosen.text)
        }
    }
}
