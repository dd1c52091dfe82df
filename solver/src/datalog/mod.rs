//! The two crepe programs, and the memory of what the first has said. Every verdict on a move comes from here.

mod legality;
mod matches;
mod memory;
mod relations;

pub use legality::{Mark, Signature, Verdict, decide};
pub use matches::{first_class, Match, signature};
pub use memory::{ClassId, Memory};
pub use relations::{Derivation, GoalPlace, Oracle, Solution, solve};
