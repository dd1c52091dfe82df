//! What a game makes of the words on a card.

use cardlaw_lang::Listed;
use serde::Serialize;

use crate::{Diagnostic, Error, Game, Severity};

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
        let (program, phrases) = cardlaw_lang::phrases(&*self.rulebook, &self.request_again())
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
        let is_about_text = |found: &Diagnostic| found.file.as_deref() == Some("text");
        let read = cardlaw_lang::read_text(&*self.rulebook, &self.request_again(), text, &categories);
        let (sentences, mut diagnostics) = match read {
            Ok((program, sentences)) => (
                Some(sentences),
                program.warnings.iter().map(|found| Diagnostic::new(found, &program.sources)).collect(),
            ),
            Err(mistakes) => (None, Diagnostic::all(&mistakes)),
        };
        if diagnostics.iter().any(|found| found.severity == Severity::Error && !is_about_text(found)) {
            return Err(Error::Mistakes(diagnostics));
        }
        diagnostics.retain(is_about_text);
        Ok(Reading { diagnostics, understood: sentences.is_some(), sentences })
    }
}
