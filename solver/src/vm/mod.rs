//! Runs compiled routines.
//!
//! An [`EvalContext`] runs those that only read a world, and works out the layers and relations that they ask for. A
//! [`Machine`] runs effects and operations, from one decision to the next. Both use the one loop in `interpreter`.

mod assignment;
mod checks;
mod consulting;
mod context;
mod costs;
mod entries;
mod execute;
mod flow;
mod game;
mod hooks;
mod identity;
mod in_force;
mod interpreter;
mod layers;
mod listing;
mod machine;
mod matching;
mod meter;
mod moving;
mod operations;
mod operators;
mod ordering;
mod picks;
mod reading;
mod relations;
mod replacing;
mod rules;
mod scans;
mod series;
mod set_moves;
mod sets;
mod shaping;
mod shuffling;
mod stack;
mod totals;
mod triggers;
mod whole_lists;
mod writer;

pub use context::{Bearer, EvalContext, Scratch};
pub use costs::most_tries;
pub use game::Game;
pub use hooks::Observer;
pub use layers::Touch;
pub use listing::offered;
pub use machine::Machine;
pub use matching::Examination;
pub use meter::{Fault, HeldState, Meter};
pub use operators::reworded;
pub use shuffling::displace;
pub use whole_lists::{WORK_TO_KEEP, are_in_order, arrange, change_list, next_subset};
