//! Puts a position into words: `why`, each seat's view, the log, and moves as they are typed.

mod examine;
mod lints;
mod notation;
mod telling;
pub mod view;
pub mod why;
mod words;

pub use words::{Reader, split_words};
