//! Deck lists, as players write them.

use std::path::Path;

use rustc_hash::FxHashMap;

use super::Declarer;
use crate::diagnostic::ErrorCode;
use crate::english::{excerpt, on_one_line};
use crate::ids::*;
use crate::limits;
use crate::program::*;
use crate::source::Span;
use crate::syntax::QUOTES;
use crate::syntax::ast::SentenceKind as Kind;

const TIMES: [char; 4] = ['x', 'X', '×', '*'];
/// A spreadsheet puts one of these between two cells.
const GAPS: [char; 4] = [' ', '\t', ',', ';'];
/// Longer lines name no card, and are not searched for one.
const LONGEST_LINE: usize = 1_000;

/// A name, without what typing it again may change.
fn loosely(name: &str) -> String {
    let name = on_one_line(name).to_lowercase().replace(['–', '—', '−'], "-").replace(['’', '‘'], "'");
    name.trim_matches(QUOTES).trim_end_matches('»').trim().to_owned()
}

/// The ways to read a line as a count and a name, the likeliest last.
fn readings(line: &str) -> Vec<(&str, &str)> {
    let is_digit = |letter: char| letter.is_ascii_digit();
    let mut found = vec![("1", line)];

    let closed = line.trim_end_matches(')');
    let (rest, count) = closed.split_at(closed.trim_end_matches(is_digit).len());
    for name in [Some(rest), rest.trim_end().strip_suffix(TIMES)].into_iter().flatten() {
        let name = name.trim_end_matches('(');
        found.extend((name.ends_with(GAPS) && !count.is_empty()).then(|| (count, name.trim_end_matches(GAPS))));
    }

    let (count, rest) = line.split_at(line.len() - line.trim_start_matches(is_digit).len());
    for name in [Some(rest), rest.trim_start().strip_prefix(TIMES)].into_iter().flatten() {
        found.extend((name.starts_with(GAPS) && !count.is_empty()).then(|| (count, name.trim_start_matches(GAPS))));
    }
    found
}

/// A line without its comment. A name may have a `#` in it, so the whole line is tried too.
fn uncommented(line: &str) -> &str {
    let end = ["#", "//"].iter().filter_map(|mark| line.find(mark)).min();
    line[..end.unwrap_or(line.len())].trim_end()
}

impl Declarer<'_, '_> {
    pub(super) fn deck_operations(&mut self) {
        if self.out.schema.deck_zone.is_some() {
            let bring = self.built_in_operation("Bring", &[]);
            let include = self.built_in_operation("Include", &[("Card", Sort::Item(None))]);
            self.out.schema.deck_operations = Some([bring, include]);
        }
    }

    pub(super) fn decks(&mut self) {
        if self.modules.decks.is_empty() {
            return;
        }
        if self.out.schema.deck_zone.is_none() {
            let import = self.sentences.iter().find(|sentence| matches!(sentence.kind, Kind::Decks(_)));
            let help = "add `import std.deck_lists.`, or give a zone the trait `from a deck list`";
            return self.error(
                ErrorCode::Incomplete,
                import.map(|own| own.span).unwrap_or_default(),
                "this game has no zone for a deck list to fill",
                help,
            );
        }

        let (cards, mut names) = (&self.out.schema.cards, FxHashMap::<String, Vec<CardId>>::default());
        cards.ids().for_each(|card| names.entry(loosely(cards.name(card))).or_default().push(card));
        self.out.schema.decks = self.modules.decks.iter().map(|&file| self.deck(file, &names)).collect();
    }

    fn deck(&mut self, file: FileId, names: &FxHashMap<String, Vec<CardId>>) -> DeckList {
        let (source, known) = (self.sources.file(file).clone(), self.problems.len());
        let (mut lines, mut start, mut size) = (Vec::new(), 0, 0usize);
        for whole in source.text.split('\n') {
            let line = whole.trim_start().trim_start_matches('•').trim_start();
            let line = line.strip_prefix("- ").or(line.strip_prefix("* ")).unwrap_or(line).trim_start();
            let first = start + whole.len() - line.len();
            let line = line.trim_end().trim_end_matches(GAPS);
            let span = Span::new(file, first..first + line.len());
            start += whole.len() + 1;
            if uncommented(line).is_empty() {
                continue;
            }

            if let Some((card, count)) = self.deck_line(line, span, names) {
                size = size.saturating_add(count);
                lines.extend((count > 0).then_some((card, count, span)));
            }
            if size > limits::DECK {
                self.error(
                    ErrorCode::OverLimit,
                    span,
                    format!("a deck has at most {} cards", limits::DECK),
                    "is this count right?",
                );
            }
            if size > limits::DECK || self.problems.len() > known + limits::DECKS {
                break;
            }
        }

        if lines.is_empty() && self.problems.len() == known {
            let message = format!("the deck list `{}` names no card", source.name);
            self.error(
                ErrorCode::Incomplete,
                self.sources.whole_line(file, 1),
                message,
                "write a line for each, as in `2 Ash Herald`",
            );
        }
        let name =
            Path::new(&source.name).file_stem().map_or(source.name.clone(), |stem| stem.to_string_lossy().into_owned());
        DeckList { name, file, lines }
    }

    fn deck_line(&mut self, line: &str, span: Span, names: &FxHashMap<String, Vec<CardId>>) -> Option<(CardId, usize)> {
        if line.len() > LONGEST_LINE {
            self.error(
                ErrorCode::OverLimit,
                Span { end: span.start, ..span },
                "this line is too long to name a card",
                "give each card a line, as in `2 Ash Herald`",
            );
            return None;
        }

        let (cards, bare) = (&self.out.schema.cards, uncommented(line));
        let cards_called =
            |name: &str| cards.find(name).map(|card| vec![card]).or_else(|| names.get(&loosely(name)).cloned());
        let meanings = |text: &str| {
            let meant = |(count, name): (&str, &str)| {
                let count = count.parse().unwrap_or(usize::MAX);
                cards_called(name).into_iter().flatten().map(move |card| (card, count))
            };
            let mut found: Vec<(CardId, usize)> = readings(text).into_iter().flat_map(meant).collect();
            found.dedup();
            found
        };
        let found = Some(meanings(line)).filter(|found| !found.is_empty()).unwrap_or_else(|| meanings(bare));

        let (code, message, help) = match found[..] {
            [only] => return Some(only),
            [first, second, ..] => {
                let [first, second] = [first, second].map(|(card, count)| format!("`{count}x {}`", cards.name(card)));
                (
                    ErrorCode::Ambiguous,
                    "this line can be read in two ways".to_owned(),
                    format!("write {first} or {second}").into(),
                )
            }
            [] if loosely(bare).starts_with("sideboard") => (
                ErrorCode::Unsupported,
                "a deck list has no sideboard".to_owned(),
                "put `#` before this line, and before each card under it".into(),
            ),
            [] if bare.ends_with(':') || loosely(bare) == "deck" => return None,
            [] => {
                let (name, checker) = (readings(bare).pop().map_or(bare, |(_, name)| name), self.checker());
                let help =
                    checker.suggest(name, checker.schema.cards.names(), "a heading or a comment starts with `#`");
                (ErrorCode::UnknownName, format!("this game has no card called \"{}\"", excerpt(name)), help)
            }
        };
        self.error(code, span, message, help);
        None
    }
}
