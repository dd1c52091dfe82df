//! What a page can ask for.

use serde::Deserialize;

use crate::table::Role;
use crate::table::scene::Token;

/// A `version` is that of the scene which the page has drawn. A click on an older one does nothing.
#[derive(Deserialize)]
#[serde(tag = "cmd", rename_all = "snake_case", deny_unknown_fields)]
pub enum Command {
    /// The table as it is now, whatever the page has.
    Look {
        #[serde(rename = "version")]
        _version: Option<u64>,
    },
    /// A `number` takes the place of the one in the move.
    Play {
        version: u64,
        r#move: String,
        number: Option<i64>,
    },
    PutBack {
        version: u64,
        pointed: Token,
    },
    /// The move that is begun.
    Cancel {
        version: u64,
    },
    Undo {
        version: u64,
    },
    /// To another's undo. Whoever asked for it can only withdraw it.
    Consent {
        request: u64,
        agrees: bool,
    },
    /// Whether a pass is made for this page's person when they have no other move.
    ForcedPasses {
        automatic: bool,
    },
    PassToNextTurn {
        version: u64,
        on: bool,
    },
    /// Only the host names another's seat.
    Name {
        seat: Option<String>,
        name: String,
    },
    Note {
        text: String,
    },
    /// About a move, or else the nearest one to what is pointed at.
    Why {
        version: u64,
        r#move: Option<String>,
        number: Option<i64>,
        pointed: Option<Vec<Token>>,
    },
    Hint {
        version: u64,
    },
    /// About the past of a card, a rule or a value, or of a line of the log.
    Past {
        version: u64,
        about: String,
    },
    /// First that the last person has left the screen, and then that the next is at it.
    Sit {
        version: u64,
    },
    /// Takes the changed rules, though the game cannot go on under them as it stands.
    Rewind {
        version: u64,
    },
    /// The seed is text, since a page would round a large number.
    New {
        players: Option<usize>,
        people: Option<usize>,
        seed: Option<String>,
        scenario: Option<String>,
    },
    Designer {
        on: bool,
    },
    Save {},
    Source {
        file: String,
    },
    /// It names every hidden card, so it needs the designer's switch, or to have been warned of.
    Scenario {
        #[serde(default)]
        warned: bool,
    },
    /// Replaces the link of a seat, or of the watchers.
    Relink {
        link: String,
    },
    Bot {
        seat: String,
        on: bool,
    },
    /// Whether bots and passes wait for a move to be seen. They go on, if a note was holding them.
    Pace {
        waits: bool,
    },
    OpenNote {
        note: usize,
    },
}

impl Command {
    pub fn version(&self) -> Option<u64> {
        match *self {
            Command::Play { version, .. }
            | Command::PutBack { version, .. }
            | Command::Cancel { version }
            | Command::Undo { version }
            | Command::PassToNextTurn { version, .. }
            | Command::Why { version, .. }
            | Command::Hint { version }
            | Command::Past { version, .. }
            | Command::Sit { version }
            | Command::Rewind { version } => Some(version),
            _ => None,
        }
    }

    /// Whether others hear of it, though it is no move.
    pub fn is_chatter(&self) -> bool {
        matches!(self, Command::Name { .. } | Command::Note { .. } | Command::Undo { .. })
    }

    /// What is not named here is the host's alone.
    pub fn is_open_to(&self, role: Role) -> bool {
        match self {
            Command::Look { .. } => true,
            Command::Play { .. }
            | Command::PutBack { .. }
            | Command::Cancel { .. }
            | Command::Undo { .. }
            | Command::Consent { .. }
            | Command::ForcedPasses { .. }
            | Command::PassToNextTurn { .. }
            | Command::Name { seat: None, .. }
            | Command::Note { .. }
            | Command::Why { .. }
            | Command::Hint { .. }
            | Command::Past { .. } => role != Role::Watcher,
            _ => role == Role::Host,
        }
    }
}
