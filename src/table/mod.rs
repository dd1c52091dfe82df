//! The table that a browser's page plays at: one game, who sits at it, and what each of their pages is shown.
//!
//! A [`Session`] touches no disk or network and starts no thread, so `cardlaw table` and an exported page run the same
//! one. Its owner passes on each page's requests, and calls [`Session::advance`] so that the bots move. What outlasts the
//! session goes to a [`Storage`]. The requests and answers are JSON for the page in [`page_files`], and change with it.
//!
//! ```
//! use cardlaw::table::{Progress, Role, Session, Setup};
//! use serde_json::json;
//!
//! let session = Session::open(Setup::new(cardlaw::Game::load("leduc")?.start(2, 1)?))?;
//! let table = session.answer(&Role::Host, json!({ "cmd": "pace", "waits": false }))?;
//! session.answer(&Role::Host, json!({ "cmd": "play", "version": table["version"], "move": "raise" }))?;
//!
//! let Progress::Think(turn) = session.advance() else { panic!("P2 is a bot") };
//! session.accept(turn.decide());
//! assert!(matches!(session.advance(), Progress::Moved));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod callers;
mod export;
mod loaded;
mod play;
mod reload;
mod scenario;
mod scene;
mod session;
mod storage;
mod turns;

pub use callers::{Caller, Links, Listener, Refusal, Role};
pub use export::Export;
use include_dir::{Dir, include_dir};
pub use loaded::source_paths;
pub use session::{Progress, REQUEST_HELP, Session, Setup};
pub use storage::{Company, ListedNote, Occasion, Storage};
pub use turns::{Decision, Thinker, Turn};

pub use crate::art::{EmbeddedArt, Image, data_address};
pub use crate::files::is_game_file;

static PAGE: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/table/page");

/// The name and the text of each file of the page. It starts at `index.html`, and reaches its session through `line.js`.
pub fn page_files() -> impl Iterator<Item = (&'static str, &'static str)> {
    PAGE.files().filter_map(|file| file.path().to_str().zip(file.contents_utf8()))
}
