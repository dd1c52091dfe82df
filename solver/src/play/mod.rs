//! Plays games: with bots, in series, and from scenarios.

pub mod balance;
mod bots;
mod determinize;
mod fitting;
pub mod learning;
mod observation;
mod playout;
mod redeal;
mod remedies;
mod scenario;

pub use bots::{Appraisal, Bot, Bots, Clues, Model, Policy, Weights};
pub use observation::{Observation, Part};
pub use playout::{Playout, Series};
pub use redeal::Redealer;
pub use remedies::Remedy;
pub use scenario::{reach_scenario, run_scenario};
