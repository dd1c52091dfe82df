//! A bot's turn is thought out apart from the session: on another thread, or in a worker that shares no memory with it.

use cardlaw_solver::{Action, RandomBot};
use serde::{Deserialize, Serialize};

use crate::error::ErrorCode;
use crate::save::Save;
use crate::{Error, Position, Seating};

/// A decision that a bot is to make. It serialises as what a [`Thinker`] reads.
#[derive(Debug)]
pub struct Turn {
    pub(super) position: Position,
    pub(super) seating: Seating,
    /// Counts the games, and the changes of rules, that the table has had.
    pub(super) game: u64,
    /// Counts all of its changes.
    pub(super) changes: u64,
}

#[derive(Serialize, Deserialize)]
struct SentTurn {
    save: Save,
    people: usize,
    game: u64,
    changes: u64,
}

/// A bot's move, for [`Session::accept`](super::Session::accept).
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Decision {
    pub(super) changes: u64,
    text: String,
    /// Among the legal moves. It tells apart copies of a card, whose moves are written alike.
    place: usize,
    /// Why the move is a random one.
    pub(super) failure: Option<String>,
}

impl Decision {
    pub(super) fn action_in(&self, position: &Position) -> Option<Action> {
        let moves = position.inner.moves();
        moves.get(self.place).into_iter().chain(moves).find(|own| position.inner.move_text(own) == self.text).copied()
    }
}

impl Turn {
    /// Thinks for up to a second. A bot that fails moves at random, so that the guests' game goes on while it is mended.
    pub fn decide(mut self) -> Decision {
        let chosen = self.seating.bot_move(&mut self.position);
        let moves = self.position.inner.moves();
        let action = match &chosen {
            Ok(chosen) => chosen.action,
            Err(_) => moves[RandomBot::new(self.changes).choose(moves.len())],
        };
        Decision {
            changes: self.changes,
            text: self.position.inner.move_text(&action),
            place: moves.iter().position(|own| *own == action).unwrap_or_default(),
            failure: chosen.err().map(|error| error.headline()),
        }
    }
}

impl Serialize for Turn {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Turn { position, seating, game, changes } = self;
        SentTurn { save: position.to_save(), people: seating.people, game: *game, changes: *changes }
            .serialize(serializer)
    }
}

/// Decides the turns of one session from their JSON. It follows the game, so that it need not load the rules each time.
#[derive(Debug)]
pub struct Thinker {
    seating: Seating,
    last: Option<(u64, Position)>,
}

impl Thinker {
    /// `seating` has the bots that the session was opened with.
    pub fn new(seating: Seating) -> Thinker {
        Thinker { seating, last: None }
    }

    /// Gives what [`Turn::decide`] would.
    pub fn decide(&mut self, turn: &str) -> Result<Decision, Error> {
        let SentTurn { save, people, game, changes } = serde_json::from_str(turn).map_err(|cause| {
            Error::new(ErrorCode::BadRequest, format!("this is no turn: {cause}"), "send one that a session gave")
        })?;
        let position = match self.last.take() {
            Some((last, mut position)) if last == game => {
                let common =
                    position.played.iter().zip(&save.moves).take_while(|((_, own), text)| own == *text).count();
                if common < position.moves_made() {
                    position.go_back_to(common);
                }
                save.moves[common..].iter().try_for_each(|text| position.play(text))?;
                position
            }
            _ => save.open(None)?,
        };
        position.mover()?;
        self.last = Some((game, position.clone()));
        self.seating.people = people;
        Ok(Turn { position, seating: self.seating.clone(), game, changes }.decide())
    }
}
