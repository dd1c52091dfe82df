//! A checked program to play.
//!
//! Each folder imports only those above it in this list.
//!
//! - `tables`: what is fixed at load.
//! - `state`: everything that changes, as plain data that can be copied at any decision.
//! - `datalog`: the crepe programs, which turn rule matches into verdicts and solve a game's relations.
//! - `compile`: the sentences of a game, as routines of register instructions.
//! - `vm`: runs those routines from one decision to the next.
//! - `watch`: reads the rules as they are written, to tell what a seat can know. It never changes a game's course.
//! - `position`: starting, playing and forking a game.
//! - `explain`: `why`, the past, views, the log's words and notation.
//! - `play`: bots and their training, remedies, simulations and scenarios.

mod compile;
mod datalog;
mod explain;
mod play;
mod position;
mod state;
mod tables;
mod vm;
mod watch;

// It reads the state, which is private, so it cannot be an integration test.
#[cfg(test)]
#[path = "../tests/naive/mod.rs"]
mod naive;

pub use compile::PrintedRoutine;
pub use explain::past::Happening;
pub use explain::rulebook;
pub use explain::view::{
    CardOptions, CardText, CardView, OptionView, Panel, SeatView, SortKey, Stat, TableView, ZoneView,
};
pub use explain::why::{Explanation, Reason, ReasonKind, RuleInForce, judge_decks};
pub use explain::{StoryStep, Transcript, Viewer};
pub use play::balance::{Method, Pair, Survey, Unmeasured};
pub use play::learning::{Episode, Learner, MoveUsage, Usage};
pub use play::{
    Appraisal, Bot, Bots, Clues, Model, Observation, Part, Playout, Policy, Redealer, Remedy, Series, Weights,
    reach_scenario, run_scenario,
};
pub use position::{Chance, Checkpoint, Numbered, Picking, Position, Setup, Solver, Status};
pub use state::{Action, CardUse, Census, CountedRule, Ending, Luck, RandomBot, Shuffled, seed_of_game};
pub use vm::Game;
pub use watch::Recording;
