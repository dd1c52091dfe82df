//! The parts of a rulebook.

use super::Template;
use crate::syntax::ast::Name;

/// A part that is written from the rules.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Chapter {
    Introduction,
    Contents,
    SetUp,
    Play,
    Moves,
    Rules,
    Ending,
    Keywords,
    Terms,
    Cards,
}

impl Chapter {
    pub const ALL: [Chapter; 10] = {
        use Chapter::*;
        [Introduction, Contents, SetUp, Play, Moves, Rules, Ending, Keywords, Terms, Cards]
    };

    pub fn heading(self) -> &'static str {
        match self {
            Chapter::Introduction => "Introduction",
            Chapter::Contents => "In the box",
            Chapter::SetUp => "Setting up",
            Chapter::Play => "How play goes",
            Chapter::Moves => "What you may do",
            Chapter::Rules => "Rules",
            Chapter::Ending => "How the game ends",
            Chapter::Keywords => "Keywords",
            Chapter::Terms => "Terms",
            Chapter::Cards => "The cards",
        }
    }
}

/// One `define section`. Its paragraphs hold only constants.
#[derive(Debug)]
pub struct Section {
    pub heading: Name,
    pub after: Option<Name>,
    pub paragraphs: Vec<Template>,
}

impl Section {
    pub fn same_heading(one: &str, other: &str) -> bool {
        one.trim().to_lowercase() == other.trim().to_lowercase()
    }
}
