//! A game's phrases, each with an example.

use rustc_hash::FxHashMap;

use super::phrasebook::{Phrasebook, Slot, Symbol};
use crate::source::Span;

#[derive(Clone, Debug)]
pub struct Listed {
    pub sort: String,
    pub wordings: Vec<String>,
    /// If it has any, only a card with one of them may say it.
    pub categories: Vec<String>,
    /// From the first card that uses it, or else made up.
    pub example: String,
    pub cards: Vec<String>,
    pub span: Span,
}

/// Words and marks, with the spaces that English has between them.
pub fn joined(words: &[&str]) -> String {
    let mut text = String::new();
    for word in words {
        let touches =
            word.starts_with(['.', ',', ':', ';', '\'', '/', '%']) || text.is_empty() || text.ends_with(['+', '/']);
        text.extend([if touches { "" } else { " " }, word]);
    }
    text
}

fn filled(book: &Phrasebook, form: usize, fill: impl Fn(Slot) -> Option<String>) -> Option<String> {
    let word = |symbol: &Symbol| match symbol {
        Symbol::Word(word) => Some(word.clone()),
        Symbol::Gap(slot) => fill(*slot),
    };
    let words: Vec<String> = book.forms[form].symbols.iter().map(word).collect::<Option<_>>()?;
    Some(joined(&words.iter().map(String::as_str).collect::<Vec<_>>()))
}

/// A form's words, with its sort in each gap.
pub fn outline(book: &Phrasebook, form: usize) -> String {
    filled(book, form, |(sort, has_s)| Some(format!("{{{}}}{}", book.sorts[sort].name, if has_s { "s" } else { "" })))
        .unwrap_or_default()
}

/// `uses` has each phrase that a card says, with the card and its words.
pub fn phrases(book: &Phrasebook, uses: &[(usize, String, String)]) -> Vec<Listed> {
    let named = (0..book.names.sorts.len()).flat_map(|sort| [(sort, false), (sort, true)]);
    let mut samples: FxHashMap<Slot, String> =
        named.filter_map(|slot| Some((slot, (*book.names.of_slot(slot).first()?).to_owned()))).collect();
    let is_short = |text: &String| text.len() < 200;
    for takes_fallbacks in [false, true] {
        for _ in 0..crate::limits::NESTING {
            let known = samples.len();
            for (id, form) in book.forms.iter().enumerate() {
                if !samples.contains_key(&form.slot) && (takes_fallbacks || !book.phrases[form.phrase].is_fallback) {
                    samples.extend(
                        filled(book, id, |slot| samples.get(&slot).cloned())
                            .filter(is_short)
                            .map(|text| (form.slot, text)),
                    );
                }
            }
            if samples.len() == known {
                break;
            }
        }
    }
    let mut listed: Vec<Option<Listed>> = vec![None; book.phrases.len()];
    for (id, form) in book.forms.iter().enumerate() {
        let phrase = &book.phrases[form.phrase];
        listed[form.phrase].get_or_insert_with(|| Listed {
            sort: book.sorts[phrase.sort].name.clone(),
            wordings: phrase.wordings.iter().map(|wording| wording.text.clone()).collect(),
            categories: phrase.categories.clone(),
            example: filled(book, id, |slot| samples.get(&slot).cloned()).unwrap_or_else(|| outline(book, id)),
            cards: Vec::new(),
            span: phrase.span,
        });
    }
    for (phrase, card, words) in uses {
        let Some(own) = listed[*phrase].as_mut().filter(|own| own.cards.last() != Some(card)) else { continue };
        if own.cards.is_empty() {
            own.example.clone_from(words);
        }
        own.cards.push(card.clone());
    }
    let mut listed: Vec<Listed> = listed.into_iter().flatten().collect();
    listed.sort_by_key(|own| book.sort(&own.sort));
    listed
}
