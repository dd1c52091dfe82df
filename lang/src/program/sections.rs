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
    /// Case and spaces make no difference, so "Divine Shield" is the heading of `DivineShield`.
    pub fn same_heading(one: &str, other: &str) -> bool {
        let letters = |heading: &str| {
            heading
                .chars()
                .filter(|own| !own.is_whitespace() && *own != '_')
                .flat_map(char::to_lowercase)
                .collect::<String>()
        };
        letters(one) == letters(other)
    }
}
