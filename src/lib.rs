//! Loads card games written in the cardlaw language, plays them, and says why a move is illegal.
//!
//! ```
//! use cardlaw::{Game, Status};
//!
//! let game = Game::load("monster-lab")?;
//! let mut position = game.start(2, 7)?;
//! assert_eq!(position.status(), Status::Deciding(0));
//!
//! let answer = position.why("EndTurn(P2)")?;
//! assert!(!answer.legal);
//! assert_eq!(answer.reasons[0].message, "the game is waiting for P1, not for P2");
//!
//! let first = position.legal_moves().remove(0);
//! position.play(&first.text)?;
//!
//! let mut fork = cardlaw::Position::load(&position.save())?;
//! assert_eq!(fork.view(0)?, position.view(0)?);
//! assert!(fork.undo());
//! assert_eq!(fork.legal_moves()[0], first);
//! # Ok::<(), cardlaw::Error>(())
//! ```
#![warn(missing_docs)]

// The command names the library as any other program does.
#[cfg(feature = "cli")]
extern crate self as cardlaw;

mod answers;
mod art;
mod bots;
mod bundles;
mod card_texts;
#[cfg(feature = "cli")]
mod cli;
mod code;
mod decks;
mod drafts;
mod ending;
pub mod env;
mod error;
mod examples;
mod faces;
mod files;
pub mod format;
mod game;
mod graph;
mod json;
mod loading;
mod log;
#[cfg(feature = "lsp")]
pub mod lsp;
mod luck;
mod moves;
mod outline;
pub mod playtest;
mod position;
pub mod print;
mod query;
mod questions;
mod reading;
mod replay;
mod rules;
pub mod save;
mod scenarios;
mod screen;
mod seeds;
pub mod table;
pub mod text;
mod threads;
pub mod view;

pub use answers::{Explanation, Happening, Reason, Remedy};
pub use bots::{Bot, HINT_PLAYOUTS, Hint, Seating};
pub use bundles::{Bundle, ORIGIN_FILE};
pub use card_texts::{Phrase, Reading};
pub use cardlaw_lang::source::is_image_name;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::{run_command, run_command_with};
pub use code::Routine;
pub use drafts::Draft;
pub use error::{Diagnostic, Error, ErrorCode, Severity};
pub use examples::Example;
pub use files::memory::Sources;
pub use game::{Game, Options, Start};
pub use graph::{PhaseGraph, Transition};
pub use json::read_request;
pub use moves::*;
pub use outline::Outline;
pub use position::{Position, Status};
pub use query::Solutions;
pub use replay::{Replay, Step};
pub use rules::Rule;
pub use scenarios::Tested;
pub use screen::Screen;
pub use seeds::{fresh_seed, seed_from};
pub use text::Text;
pub use threads::STACK_BYTES;

#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct Manual;
