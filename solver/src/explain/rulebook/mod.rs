//! A rulebook in English, written from the rules in force.
//!
//! - `usage` finds which rules, operations and values can matter in this game, with `simplify` and `outline`.
//! - `idioms`, `descriptions` and `events` word values and patterns; `effects`, `steps` and `rules` word sentences.
//! - `contents`, `course`, `play` and `glossary` write the chapters, and `prose` adds the designer's own words.

mod contents;
mod course;
mod descriptions;
mod document;
mod effects;
mod events;
mod glossary;
mod idioms;
mod outline;
mod play;
mod prose;
mod rules;
mod scope;
mod simplify;
mod steps;
mod usage;

use cardlaw_lang::english::count;
use cardlaw_lang::program::Chapter;
pub use document::{Block, Line, Part, Rulebook};
use scope::Book;
#[cfg(test)]
pub use usage::Usage;

use crate::vm::Game;

impl Game {
    pub fn rulebook(&self) -> Rulebook {
        let (book, schema) = (Book::new(self), self.schema());
        let course = course::Course::new(&book);
        // A chapter that defines words comes after those that may use them.
        let mut written = vec![
            (Chapter::Introduction, Vec::new()),
            (Chapter::SetUp, course.set_up()),
            (Chapter::Play, course.phases()),
            (Chapter::Moves, course.moves()),
            (Chapter::Rules, course.other_rules()),
            (Chapter::Ending, course.ending()),
            (Chapter::Cards, book.cards()),
        ];
        let (keywords, terms) = book.glossary();
        written.extend([(Chapter::Keywords, keywords), (Chapter::Terms, terms), (Chapter::Contents, book.contents())]);
        written.sort_by_key(|(chapter, _)| *chapter as u8);
        let part = |(chapter, blocks): (Chapter, Vec<Block>)| Part {
            heading: chapter.heading().to_owned(),
            blocks: [book.prose.blocks(chapter.heading()), blocks].concat(),
        };
        let mut parts = written.into_iter().map(part).collect();
        book.prose.place_the_rest(&mut parts);
        parts.retain(|part| !part.blocks.is_empty());
        let players = match (schema.fewest_players, schema.most_players) {
            (fewest, most) if fewest == most => format!("For {}", count(most, "player")),
            (fewest, most) => format!("For {fewest} to {most} players"),
        };
        Rulebook { title: schema.title.clone(), players, parts }
    }
}
