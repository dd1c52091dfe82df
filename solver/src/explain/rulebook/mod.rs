//! A rulebook in English, written from the rules in force.
//!
//! - `usage` finds which rules, operations and values can matter in this game, with `simplify` and `outline`.
//! - `values`, `conditions`, `descriptions` and `events` word the parts of sentences;
//!   `effects`, `steps` and `rules` word whole ones.
//! - `contents`, `course`, `play`, `ending` and `glossary` write the chapters, and `prose` adds the designer's own words.

mod conditions;
mod contents;
mod course;
mod descriptions;
mod document;
mod effects;
mod ending;
mod events;
mod glossary;
mod outline;
mod play;
mod prose;
mod rules;
mod scope;
mod simplify;
mod steps;
mod usage;
mod values;

use cardlaw_lang::english::count;
use cardlaw_lang::ids::CardId;
use cardlaw_lang::program::{Chapter, Template};
pub use document::{Block, Line, Part, Rulebook};
use scope::Book;
#[cfg(test)]
pub use usage::Usage;

use crate::vm::Game;

/// Words the values in a card's text for paper, as the rulebook does.
pub struct Blanks<'g>(Book<'g>);

impl Blanks<'_> {
    pub fn fill(&self, card: CardId, text: &Template) -> String {
        self.0.text_on(card, text)
    }
}

impl Game {
    pub fn blanks(&self) -> Blanks<'_> {
        Blanks(Book::new(self))
    }

    /// Without `shows_decks`, it does not give away the deck lists that the players have brought.
    pub fn rulebook(&self, shows_decks: bool) -> Rulebook {
        let (book, schema) = (Book::new(self), self.schema());
        let decks = if shows_decks { &schema.decks[..] } else { &[] };
        let course = course::Course::new(&book);
        // A chapter that defines words comes after those that may use them.
        let mut written = vec![
            (Chapter::Introduction, course.aim()),
            (Chapter::SetUp, course.set_up()),
            (Chapter::Play, course.phases()),
            (Chapter::Moves, course.moves()),
            (Chapter::Rules, course.other_rules()),
            (Chapter::Ending, course.ending()),
        ];
        let mut cards = book.cards(decks);
        let (keywords, terms) = book.glossary();
        written.extend([
            (Chapter::Keywords, keywords),
            (Chapter::Terms, terms),
            (Chapter::Contents, book.contents(decks)),
        ]);
        cards.splice(..0, book.defaults());
        written.push((Chapter::Cards, cards));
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
