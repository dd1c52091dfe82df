//! Compiles a checked program to routines of register instructions. This is the one place that says what a sentence does.
//!
//! The compiler is a partial evaluator: whatever is known when a routine is made, such as the phase and the seat of a
//! listing or what is printed on a card, is worked out then. [`Routines`] compiles each routine when it is first needed,
//! so a card that stays in the deck costs nothing.

mod builder;
mod calls;
mod conditions;
mod confining;
mod effects;
mod functions;
mod inlining;
mod ir;
mod listing;
mod lists;
mod lookups;
mod loops;
mod masks;
mod matching;
mod operands;
mod operations;
mod printing;
mod queries;
mod reads;
mod routine;
mod routines;
mod scans;
mod sets;
mod triggers;
mod values;
mod whole_lists;

pub use functions::FIRST_LIST_ARGUMENT;
pub use ir::*;
pub use listing::{Answer, CANDIDATES, WINDOW};
pub use lookups::Lookup;
pub use matching::{LIVE, MOVE_FAULTS, Query, SOURCE, Wanted};
pub use operands::*;
pub use printing::PrintedRoutine;
pub use queries::OUTPUT;
pub use routine::{Assembly, Routine};
pub use routines::{Library, Routines, Turn};
pub use scans::{Elements, Filter, Key, Scan, Taking};
pub use sets::{Aggregate, Amount, SetSearch, Test};
