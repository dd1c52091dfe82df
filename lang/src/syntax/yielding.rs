//! The sentences whose words are no keywords. Each gives way to a game's own `written` sentence that reads the same.

use rustc_hash::FxHashSet;

use super::Module;
use super::ast::{PhrasePart, Sentence, SentenceKind};
use super::token::{Lexeme, Token};

/// The words that mark them.
pub const YIELDING: &[&str] =
    &["require", "turn", "face up", "face down", "a copy of", "points out", "by place", "leaves"];

/// The words of other sentences that are no keywords, for an editor to offer.
#[rustfmt::skip]
pub const LOCAL: &[&str] = &[
    "all one place", "avoid", "becomes true", "called", CARDS_SAY, NEW_OBJECTS, "changes", "copy", "decks",
    "does not trigger", "for as long as", "from a deck list", "gains", "highest", "in piles", "line", "logged", "message",
    "new targets", "one or more", "prefer", "says", "score", "silent", "sorted by", "triggers", "twice", "warning", "why",
];

const CARDS_SAY: &str = "cards do what they say";
pub const NEW_OBJECTS: &str = "cards that move are new objects";

fn word<'s>(lexeme: &Lexeme<'s>) -> &'s str {
    if let Token::Word(word) | Token::Key(word) = lexeme.token { word } else { "" }
}

/// The sentence with those words as keywords, if it has the shape of one.
pub(super) fn marked<'s>(lexemes: &[Lexeme<'s>]) -> Option<Vec<Lexeme<'s>>> {
    let words: Vec<&str> = lexemes.iter().map(word).collect();
    let ending = words.len().saturating_sub(2);
    let mut marks = match words[..] {
        ["require", ..] => vec![(0, "require")],
        ["turn", .., "face", "up"] => vec![(0, "turn"), (ending, "face up")],
        ["turn", .., "face", "down"] => vec![(0, "turn"), (ending, "face down")],
        ["create", "a", "copy", "of", ..] => vec![(1, "a copy of")],
        ["cards", ..] if words.iter().copied().eq(NEW_OBJECTS.split(' ')) => vec![(0, NEW_OBJECTS)],
        ["cards", ..] if words.iter().copied().eq(CARDS_SAY.split(' ')) => vec![(0, CARDS_SAY)],
        _ if let Some(at) = words.windows(2).position(|two| two == ["by", "place"]) => vec![(at, "by place")],
        _ => {
            words.windows(2).position(|two| two == ["points", "out"]).map(|at| (at, "points out")).into_iter().collect()
        }
    };
    let until = words.iter().rposition(|word| *word == "until").filter(|_| matches!(words[..], ["move", .., "leaves"]));
    let end = until.unwrap_or(words.len());
    if let ["move" | "create" | "given", .., "face", "down"] = words[..end] {
        marks.push((end - 2, "face down"));
    }
    marks.extend(until.map(|_| (words.len() - 1, "leaves")));
    let mut marked = (!marks.is_empty()).then(|| lexemes.to_vec())?;
    marks.into_iter().rev().for_each(|(at, key)| mark(&mut marked, at, key));
    Some(marked)
}

fn mark(lexemes: &mut Vec<Lexeme>, at: usize, key: &'static str) {
    let last = at + key.matches(' ').count();
    (lexemes[at].token, lexemes[at].span) = (Token::Key(key), lexemes[at].span.to(lexemes[last].span));
    lexemes.drain(at + 1..=last);
}

/// Makes one keyword of each of these runs of words, where it first stands.
pub(super) fn fuse(lexemes: &mut Vec<Lexeme>, keys: &[&'static str]) {
    for key in keys {
        let mut runs = lexemes.windows(key.split(' ').count());
        if let Some(at) = runs.position(|run| run.iter().map(word).eq(key.split(' '))) {
            mark(lexemes, at, key);
        }
    }
}

/// A sentence's words, with a gap for each run of values.
fn shape<'w>(parts: impl Iterator<Item = Option<&'w str>>) -> String {
    let mut parts: Vec<Option<&str>> = parts.collect();
    parts.dedup_by(|a, b| a.is_none() && b.is_none());
    parts.iter().map(|part| part.unwrap_or("_")).collect::<Vec<_>>().join(" ")
}

/// Leaves one reading of each sentence that has two.
pub fn settle_sentences(modules: &mut [Module]) {
    let mut written = FxHashSet::default();
    for sentence in modules.iter().flat_map(|module| &module.parsed.sentences) {
        let SentenceKind::Operation(operation) = &sentence.kind else { continue };
        for text in &operation.written {
            let words = text.text.trim_end_matches('.').split_whitespace();
            written.insert(shape(words.map(|word| (!word.starts_with('{')).then_some(word))));
        }
    }
    modules.iter_mut().for_each(|module| settle(&mut module.parsed.sentences, &written));
}

fn settle(sentences: &mut [Sentence], written: &FxHashSet<String>) {
    for sentence in sentences {
        sentence.kind = match std::mem::replace(&mut sentence.kind, SentenceKind::Braces) {
            SentenceKind::Either(parts, built_in) => {
                let words =
                    parts.iter().map(|part| if let PhrasePart::Word(word) = part { Some(&*word.text) } else { None });
                if written.contains(&shape(words)) { SentenceKind::Phrase(parts) } else { *built_in }
            }
            kind => kind,
        };
        settle(sentence.block.as_deref_mut().unwrap_or_default(), written);
    }
}
