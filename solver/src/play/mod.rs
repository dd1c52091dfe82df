//! Plays games: with bots, in series, and from scenarios.

mod bots;
mod determinize;
mod fitting;
mod playout;
mod remedies;
mod scenario;

pub use bots::{Appraisal, Bot, Bots};
pub use playout::{Playout, Series};
pub use remedies::Remedy;
pub use scenario::{reach_scenario, run_scenario};
