//! What a game makes of the words on a card.

use cardlaw_lang::source::{LONE_TEXT, Span};
use cardlaw_lang::{Listed, Mistakes};
use serde::Serialize;

use crate::{Diagnostic, Error, Game};

/// Words that a card's text may use.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Phrase {
    /// What it stands for, such as an effect or a target.
    pub sort: String,
    /// The ways to say it.
    pub wordings: Vec<String>,
    /// If it has any, only a card with one of them may say it.
    pub categories: Vec<String>,
    /// From the first card that uses it, or else made up.
    pub example: String,
    /// The cards that use it.
    pub cards: Vec<String>,
    /// The file that defines it.
    pub file: String,
    /// Its line, counted from 1.
    pub line: usize,
}

/// What a card's text comes to.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Reading {
    /// The errors and warnings about the text.
    pub diagnostics: Vec<Diagnostic>,
    /// The sentences that it stands for, if it is understood.
    pub sentences: Option<String>,
    /// Whether it is.
    pub understood: bool,
}

impl Game {
    /// Its phrases, with those of one sort together.
    pub fn phrases(&self) -> Result<Vec<Phrase>, Error> {
        let (program, phrases) = cardlaw_lang::phrases(&*self.archive, &self.request_again())
            .map_err(|found| Error::Mistakes(Diagnostic::all(&found)))?;
        let phrase = |Listed { sort, wordings, categories, example, cards, span }| {
            let (file, line) = (program.sources.file(span.file).name.clone(), program.sources.line(span));
            Phrase { sort, wordings, categories, example, cards, file, line }
        };
        Ok(phrases.into_iter().map(phrase).collect())
    }

    /// Reads a text as if it were on a card of these categories.
    pub fn read_card_text(&self, text: &str, categories: &[&str]) -> Result<Reading, Error> {
        let categories: Vec<String> = categories.iter().map(|category| category.trim().to_owned()).collect();
        let (sentences, found) = match cardlaw_lang::read_text(&*self.archive, &self.request_again(), text, &categories)
        {
            Ok((program, sentences)) => {
                (Some(sentences), Mistakes { diagnostics: program.warnings, sources: program.sources })
            }
            Err(mistakes) => (None, mistakes),
        };
        let is_in_text = |span: Span| found.sources.file(span.file).is_typed_as(LONE_TEXT);
        let (own, others): (Vec<_>, Vec<_>) =
            found.diagnostics.iter().partition(|one| one.span.is_some_and(is_in_text));
        if others.iter().any(|one| one.is_error()) {
            return Err(Error::Mistakes(Diagnostic::all(&found)));
        }
        let diagnostics = own.into_iter().map(|one| Diagnostic::new(one, &found.sources)).collect();
        Ok(Reading { diagnostics, understood: sentences.is_some(), sentences })
    }
}
