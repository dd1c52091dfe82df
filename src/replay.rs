//! Going through a game a move at a time.

use serde::Serialize;

use crate::error::ErrorCode;
use crate::position::Played;
use crate::{Error, Position};

/// A game that can be gone through in any order, as one seat saw it or with nothing hidden.
#[derive(Clone, Debug)]
pub struct Replay {
    position: Position,
    moves: Vec<(Played, String)>,
    seat: Option<usize>,
}

/// One move and what came of it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Step {
    /// There is none for the set-up, or for another seat's move, whose text may name a hidden card.
    pub r#move: Option<String>,
    /// The lines that it added to the log.
    pub log: Vec<String>,
}

impl Replay {
    /// It starts where the position stands.
    pub fn new(position: Position, seat: Option<usize>) -> Result<Replay, Error> {
        position.reader(seat)?;
        Ok(Replay { moves: position.played.iter().cloned().collect(), position, seat })
    }

    /// How many moves the whole game has.
    pub fn moves(&self) -> usize {
        self.moves.len()
    }

    /// Where the game stands now.
    pub fn position(&self) -> &Position {
        &self.position
    }

    /// Goes to just after this many moves. Step 0 is the set-up.
    pub fn step(&mut self, number: usize) -> Result<Step, Error> {
        if number > self.moves() {
            return Err(Error::new(
                ErrorCode::UnknownName,
                format!("there is no move {number}"),
                format!("give 0 to {}", self.moves()),
            ));
        }
        let before = number.saturating_sub(1);
        if self.position.moves_made() > before {
            self.position.go_back_to(before);
        }
        let mut told = 0;
        for (played, text) in &self.moves[self.position.moves_made()..number] {
            told = self.position.log_mark();
            // Only the last move can hit a fault, and that stays in the position.
            let _ = self.position.advance(played.clone(), text.clone());
        }
        let reader = self.position.reader(self.seat)?;
        let own = self.moves[..number].last().filter(|(played, _)| reader.is_none() || played.player() == reader);
        Ok(Step {
            r#move: own.map(|(_, text)| text.clone()),
            log: self.position.log_since(told, self.seat.as_slice())?,
        })
    }
}
