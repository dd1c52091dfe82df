//! Puts a position into words: `why`, the past, each seat's view, the log, and moves as they are typed.

mod examine;
mod lints;
mod notation;
pub mod past;
pub mod rulebook;
mod telling;
pub mod view;
pub mod why;
mod words;

pub use telling::{StoryStep, Transcript};
pub use words::{Reader, Viewer, Voice};
