//! All that a printed card says. Paper has no note to open and no prompt, so it says more than a card at the table.

use cardlaw_lang::ids::CardId;
use cardlaw_lang::program::{Sort, Template};
use cardlaw_lang::value::Value;
use cardlaw_solver::rulebook::Blanks;

use crate::Game;
use crate::faces::Face;

#[derive(PartialEq)]
pub struct Content {
    pub name: String,
    pub face: Face,
    /// Its heading, its description and its options, each on a line of its own.
    pub text: String,
    /// The path of its art, as it is written.
    image: String,
}

fn shown(game: &Game, values: &[Value], sort: Sort) -> String {
    values.iter().map(|&value| game.inner.schema().show(value, sort)).collect::<Vec<_>>().join(", ")
}

impl Content {
    pub fn new(game: &Game, blanks: &Blanks, card: CardId) -> Content {
        let (schema, code, printed) = (game.inner.schema(), game.inner.code(), game.inner.card_text(card));
        let fill = |text: &Template| blanks.fill(card, text);
        let (words, options) = (&code.words[card], &code.options[card]);
        let mut lines: Vec<String> = words.heading.iter().map(fill).collect();
        lines.retain(|heading| heading.to_lowercase() != printed.name.to_lowercase());
        lines.push(
            words
                .description
                .as_ref()
                .map_or_else(|| game.inner.program.in_lines(card, printed.description.clone()), fill),
        );
        // These are the cards whose options the table lists in its prompt.
        if words.heading.is_some() || options.iter().any(|option| option.saying.is_some()) {
            for option in options.iter().filter(|option| option.saying.is_some() || !option.label.is_empty()) {
                let text = option.saying.as_ref().map_or_else(|| shown(game, &[option.label], Sort::Text), fill);
                lines.push(format!("• {text}"));
            }
        }
        lines.retain(|line| !line.trim().is_empty());
        let image = schema.image.map(|image| shown(game, schema.printed_value(card, image), Sort::Text));
        Content {
            face: Face::new(&printed),
            name: printed.name,
            text: lines.join("\n"),
            image: image.unwrap_or_default(),
        }
    }
}
