//! A cell of categories: `Beast, Worker`, `Action - Attack`, `Action/Attack`.

use rustc_hash::FxHashSet;

use super::glossary::{Glossary, plain};
use super::{Flaw, flaw};
use crate::diagnostic::ErrorCode;
use crate::english::excerpt;
use crate::format::SaveFormat;

/// The words of each category in a cell.
pub fn split<'c>(cell: &'c str, glossary: &Glossary) -> Vec<&'c str> {
    let listed = super::values::elements(cell);
    if glossary.format == SaveFormat::One {
        return listed.collect();
    }
    let divide = |element: &'c str| -> Vec<&'c str> {
        // A game that writes `ActionAttack` itself means the one name.
        if glossary.is_written(element) && !element.contains(['–', '—', '/', '|']) {
            return vec![element];
        }
        let parts = element.split([',', '–', '—', '|']).flat_map(|part| part.split(" - "));
        let pieces = |part: &'c str| {
            let pieces: Vec<&str> = part.split('/').flat_map(|piece| piece.split(" & ")).collect();
            // `N/A` and `R & D` are not two words.
            let is_initial = |piece: &&str| piece.trim().len() == 1;
            if pieces.iter().any(is_initial) { vec![part] } else { pieces }
        };
        parts.flat_map(pieces).map(str::trim).filter(|part| !part.is_empty()).collect()
    };
    listed.flat_map(divide).collect()
}

/// Finds words that are read as one category, and may be meant as several: `Action-Attack`, where other cards are
/// an `Action`.
pub struct Compounds {
    /// The plain form of each category that a cell or the game names.
    named: FxHashSet<String>,
    reported: FxHashSet<String>,
}

impl Compounds {
    pub fn new<'c>(cells: impl Iterator<Item = &'c str>, glossary: &Glossary) -> Compounds {
        Compounds {
            named: cells.flat_map(|cell| split(cell, glossary)).map(plain).chain(glossary.categories.clone()).collect(),
            reported: FxHashSet::default(),
        }
    }

    pub fn doubt(&mut self, cell: &str, glossary: &mut Glossary) -> Option<Flaw> {
        let is_doubtful = |words: &&str| {
            let is_category =
                |part: &str| self.named.contains(&plain(part)) || words.contains('-') && glossary.is_written(part);
            words.trim_matches('-').contains([' ', '-'])
                && !glossary.is_written(words)
                && words.split([' ', '-']).any(is_category)
        };
        let words = split(cell, glossary)
            .into_iter()
            .filter(|words| !self.reported.contains(&plain(words)))
            .find(is_doubtful)?;
        self.reported.insert(plain(words));
        let name = glossary.name(words);
        let message = format!("`{}` is read as one category, `{name}`", excerpt(words));
        Some(flaw(ErrorCode::Ambiguous, message, format!("put commas between several, or write `{name}` if it is one")))
    }
}
