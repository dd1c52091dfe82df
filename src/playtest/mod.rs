//! Playing many games between bots: a [`Simulation`], a [`Training`], and a game's [`Balance`].
//!
//! Each is plain settings with a `run`, which prints nothing and writes no file. The same settings give the same answer
//! on any number of threads, unless they have a limit of time.
//!
//! ```
//! use cardlaw::playtest::{Control, Simulation};
//!
//! let mut simulation = Simulation::default();
//! simulation.games = 200;
//! let summary = simulation.run(&cardlaw::Game::load("leduc")?, &Control::default())?;
//! assert_eq!(summary.finished, 200);
//! println!("{}", summary.text());
//! # Ok::<(), cardlaw::Error>(())
//! ```

// `workers` play the games and hand them over in order. `totals` adds up their records, and a `summary` says what those
// come to, as `text`, as JSON and as a `page`.
mod balance;
mod comparison;
mod control;
mod matchups;
mod page;
mod record;
mod rows;
mod run;
mod simulate;
mod summary;
mod text;
mod totals;
mod train;
mod workers;

pub use balance::{Balance, Effect, Even, Findings, Gap, Method, Point, SeatRate, Sweep, SweepRange};
pub use comparison::{Comparison, Difference};
pub use control::{Control, Progress};
pub use matchups::{DeckRecord, Matchup};
pub use page::OPENING as REPORT_OPENING;
pub use record::Trouble;
pub use rows::Rows;
pub use run::Settings;
pub use simulate::Simulation;
pub use summary::{Card, Count, Length, Rate, Stats, Summary};
pub use train::{Contest, Habit, Review, Trained, Training};

pub use crate::bots::file::OPENING as BOT_OPENING;

pub use crate::position::MAX_DECISIONS;
