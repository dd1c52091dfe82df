//! The two crepe programs, and the memory of what the first has said. Every verdict on a move comes from here.

mod legality;
mod matches;
mod memory;
mod relations;

pub use legality::{Mark, Signature, Verdict, decide};
pub use matches::{Match, first_class, signature};
pub use memory::{ClassId, Memory};
pub use relations::{Derivation, GoalPlace, Oracle, Solution, solve};
