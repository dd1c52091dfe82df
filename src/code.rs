//! A game's compiled code.

use serde::Serialize;

use crate::Game;

/// What a body, a rule or a phase is compiled to. It is for reading, and may change in any release.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Routine {
    /// What it was compiled from.
    pub title: String,
    /// The names and constants of its frame.
    pub slots: Vec<String>,
    /// In order, so that a jump names one by its place.
    pub instructions: Vec<String>,
}

impl Game {
    /// Compiles all of the game, and gives each routine in words.
    pub fn routines(&self) -> Vec<Routine> {
        let routines = self.inner.printed_routines().into_iter();
        routines.map(|own| Routine { title: own.title, slots: own.slots, instructions: own.instructions }).collect()
    }
}

impl std::fmt::Display for Routine {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}\n      {}", self.title, self.slots.join(", "))?;
        self.instructions.iter().enumerate().try_for_each(|(at, instruction)| write!(f, "\n{at:>4}  {instruction}"))
    }
}
