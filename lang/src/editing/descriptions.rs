//! Inside a description, where cards do what they say: what may be typed next, and what the text means.

use super::{Completion, Kind, Survey};
use crate::card_text::categories;
use crate::ids::FileId;
use crate::source::Span;
use crate::syntax::QUOTES;

impl Survey {
    /// The description at a place, and the sentences that it stands for.
    pub fn reading(&self, file: FileId, offset: usize) -> Option<&(Span, String)> {
        self.texts.meanings.iter().find(|(text, _)| text.contains(Span::new(file, offset..offset)))
    }

    /// Gives nothing if the line so far is no description that is read.
    pub(super) fn phrase_completions(
        &self,
        file: FileId,
        offset: usize,
        line: &str,
    ) -> Option<(Span, Vec<Completion>)> {
        let text = line.trim_start().strip_prefix("Description:")?.trim_start().trim_start_matches(QUOTES);
        let before = text.trim_end_matches(char::is_alphabetic);
        let typed = Span::new(file, offset - (text.len() - before.len())..offset);
        let categories = self.around(typed).first().map(|block| categories(block)).unwrap_or_default();
        let mut found = self.texts.continuations(before, &categories);
        found.sort();
        found.dedup_by(|a, b| a.0 == b.0);
        let opens = before.trim_end().is_empty() || before.trim_end().ends_with(['.', ':']);
        let offer = |(words, detail): (String, String)| {
            let text = if opens { crate::english::capitalised(&words) } else { words };
            Completion { text, kind: Kind::Keyword, detail }
        };
        (!found.is_empty()).then(|| (typed, found.into_iter().map(offer).collect()))
    }
}
