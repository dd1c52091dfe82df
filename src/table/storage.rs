//! What a session asks of the machine that it runs on.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::error::ErrorCode;
use crate::{Error, Game, Position, Seating};

/// Where a session finds the game's files, and keeps games and notes. By default there are none, and nothing is kept.
#[expect(unused_variables, reason = "the defaults name their parameters for the documentation")]
pub trait Storage: Send {
    /// The files as [`Game::load_roots`] gives them, at the first call and then whenever they have changed.
    fn changed_files(&mut self) -> Option<Vec<Result<Game, Error>>> {
        None
    }

    /// The names of the cards that have an image.
    fn art(&self) -> Vec<String> {
        Vec::new()
    }

    /// This game is now on the table, and needs no saving as it stands.
    fn begin(&mut self, position: &Position) {}

    /// The game has had a move or an undo, or has been played again under other rules.
    fn follow(&mut self, position: &Position, seating: &Seating) {}

    /// The game, the company or a link has changed. With these, a [`Setup`](super::Setup) brings the table back.
    fn keep(&mut self, position: &Position, company: &Company) {}

    /// Saves the game where later moves leave it alone. Gives what ends the sentence "it is saved …", unless there was
    /// no need. After an error the game stays on the table.
    fn save(&mut self, position: &Position, occasion: Occasion) -> Result<Option<String>, Error> {
        match occasion {
            Occasion::Asked => {
                Err(Error::new(ErrorCode::Unsupported, "this table keeps no saves", "play on, or start a new game"))
            }
            Occasion::Replaced | Occasion::Rewound => Ok(None),
        }
    }

    /// The notes that players have left, oldest first.
    fn notes(&self) -> Vec<ListedNote> {
        Vec::new()
    }

    /// Keeps a remark with the position. `role` is the sender's, and `by` their name.
    fn add_note(&mut self, position: &Position, role: super::Role, by: &str, text: &str) -> Result<(), Error> {
        Err(no_notes())
    }

    /// The save that holds the note at this place in the list.
    fn read_note(&self, place: usize) -> Result<crate::save::Save, Error> {
        Err(no_notes())
    }
}

fn no_notes() -> Error {
    Error::new(ErrorCode::Unsupported, "this table keeps no notes", "save the game, and send that to the designer")
}

/// The storage of a table that keeps nothing.
impl Storage for () {}

/// Why a game is saved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Occasion {
    /// The host has asked for it.
    Asked,
    /// Another game takes its place, while a person is in the middle of it.
    Replaced,
    /// The host takes changed rules under which it cannot go on as it stands.
    Rewound,
}

/// All of a table but its game: who sits where, their names and wishes, and secret answers given before their turn.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Company {
    pub(super) names: BTreeMap<usize, String>,
    pub(super) people: usize,
    pub(super) swapped: BTreeSet<usize>,
    /// The seats that make their own forced passes.
    pub(super) passing_by_hand: BTreeSet<usize>,
    pub(super) held: BTreeMap<usize, Vec<String>>,
    /// Whether the game is a save of some other than the one whose files are watched.
    #[serde(default)]
    pub(super) ignores_files: bool,
}

/// A note, as the host's page lists it.
#[derive(Clone, Debug, Serialize)]
pub struct ListedNote {
    /// Who left it.
    pub by: String,
    /// What it says.
    pub text: String,
    /// How many moves had been made.
    pub moves: usize,
    /// Where it is kept.
    pub file: String,
}
