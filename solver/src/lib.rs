//! A checked program to play.
//!
//! A [`Game`] is the program with its indexes, immutable and shared. A [`Position`] holds everything that changes, as
//! one plain value that can be copied at any decision. Between decisions, `run` steps through effects, triggers and
//! the phase graph. At each one, `legality` finds which rules match which candidate moves, and a crepe program turns
//! those matches into verdicts. `why` reads its explanations off the same program.

mod action;
mod bots;
mod census;
mod chance;
mod compiled_code;
mod eval;
mod game;
mod gates;
mod in_force;
mod layers;
mod legality;
mod lints;
mod log;
mod notation;
mod playout;
mod position;
mod relations;
mod run;
mod scenario;
mod secrets;
mod view;
mod why;
mod words;
mod world;

// It reads the state, which is private, so it cannot be an integration test.
#[cfg(test)]
#[path = "../tests/naive/mod.rs"]
mod naive;

pub use action::Action;
pub use bots::{Appraisal, Bot, Bots};
pub use census::{CardUse, Census, CountedRule};
pub use chance::{RandomBot, seed_of_game};
pub use game::Game;
pub use legality::Solver;
pub use playout::{Playout, Series};
pub use position::{Checkpoint, Position, Setup, Status};
pub use run::Ending;
pub use scenario::{reach_scenario, run_scenario};
pub use view::{CardOptions, CardText, CardView, OptionView, Panel, SeatView, Stat, TableView, ZoneView};
pub use why::{Explanation, Reason, ReasonKind, RuleInForce};
