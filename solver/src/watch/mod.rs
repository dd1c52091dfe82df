//! Reads the rules as they are written, beside a running game, to tell what each seat can know.
//!
//! Nothing here changes a game's course. Each look has a meter of its own, so that it cannot fail the game either.

mod evaluator;
mod hints;
mod onlooker;
pub mod phrasing;
mod recorder;
mod secret_rounds;
mod sight;

pub use evaluator::Evaluator;
pub use onlooker::Onlooker;
pub use recorder::{Recorder, Recording};
pub use secret_rounds::Witness;
pub use sight::Sight;
