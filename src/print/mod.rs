//! A game on paper, as pages of static HTML that a browser prints or saves as PDF.
//!
//! ```
//! use cardlaw::print::{Paper, Settings};
//!
//! let mut settings = Settings::new(Paper::Letter);
//! settings.backs = true;
//! let printout = cardlaw::Game::load("hearts")?.print_cards(&settings)?;
//! assert_eq!((printout.total(), printout.sheets), (52, 6));
//! assert!(printout.html.starts_with(cardlaw::print::CARDS_OPENING));
//! # Ok::<(), cardlaw::Error>(())
//! ```

mod cards;
mod rulebook;
mod sizes;

pub use cards::{CARDS_OPENING, Change, Copies, Printout, Settings};
pub use rulebook::RULEBOOK_OPENING;
pub use sizes::{CardSize, Length, Paper};
