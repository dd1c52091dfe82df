//! Tokens, and the words that the language keeps for itself.

use crate::source::Span;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Token<'s> {
    /// A capitalised name.
    Name(&'s str),
    /// `.Name`, without the dot.
    Member(&'s str),
    /// A lower-case word that is no keyword, or any word of a `written` sentence.
    Word(&'s str),
    /// A keyword, a punctuation mark, or a marker that the layout pass adds.
    Key(&'s str),
    Number(i64),
    /// In millionths.
    Decimal(i64),
    Text(String),
    /// Already reported.
    Invalid,
}

impl Token<'_> {
    pub fn is(&self, key: &str) -> bool {
        matches!(self, Token::Key(own) if *own == key)
    }

    pub fn is_any(&self, keys: &[&str]) -> bool {
        matches!(self, Token::Key(own) if keys.contains(own))
    }

    pub fn ends_value(&self) -> bool {
        match self {
            Token::Key(_) => self.is_any(&[")", "]", "_", "this", "empty", "true", "false", "done"]),
            Token::Word(_) => false,
            _ => true,
        }
    }
}

/// A token in its place.
#[derive(Clone, Debug)]
pub struct Lexeme<'s> {
    pub token: Token<'s>,
    pub span: Span,
    /// The white space that opens the line, if this token is its first.
    pub indent: Option<&'s str>,
}

#[rustfmt::skip]
pub const KEYWORDS: &[&str] = &[
    "able", "add", "affects", "after", "again", "all", "allowed", "and", "anywhere", "as", "asking", "at", "because",
    "before", "by", "cancel", "cards", "check", "choice", "continuously", "cost", "create", "deal", "define", "depth",
    "do", "done", "during", "each", "effect", "else", "empty", "exempt", "expect", "false", "find", "first", "for",
    "from", "game", "given", "group", "hidden", "identifies", "if", "import", "in", "instead", "is", "layers", "leave",
    "let", "list", "looks", "loop", "lowest", "more", "move", "named", "necessary", "not", "of", "on", "once",
    "operation", "option", "or", "panel", "picks", "play", "player", "players", "possible", "property", "random",
    "reads", "redefine", "relation", "remove", "repeat", "resets", "resolve", "return", "reveals", "rounded", "rule",
    "saying", "scenario", "secret", "seed", "shown", "shuffle", "stack", "starting", "starts", "state", "std", "step",
    "stop", "such", "tag", "take", "targets", "teams", "tell", "that", "the", "then", "this", "times", "to", "top",
    "transition", "true", "type", "until", "up", "visible", "when", "where", "while", "wins", "with", "written", "zone",
];

pub fn is_keyword(word: &str) -> bool {
    KEYWORDS.binary_search(&word).is_ok()
}

/// Keywords that mean something only after another keyword, so a `written` sentence may open with one.
#[rustfmt::skip]
const SOFT: &[&str] = &[
    "all", "cards", "choice", "each", "effect", "first", "game", "group", "hidden", "list", "more", "once", "play",
    "player", "players", "random", "seed", "shown", "state", "step", "tag", "times", "up", "wins", "zone",
];

/// Whether a sentence with these words, in order, cannot be one of the language's own.
pub fn are_own_words(words: &[&str]) -> bool {
    let opens_freely =
        |first: &&str| SOFT.contains(first) || (matches!(*first, "add" | "remove") && !words.contains(&"rule"));
    words.first().is_some_and(opens_freely) || !words.iter().all(|word| is_keyword(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_listed_word_is_found() {
        assert!(KEYWORDS.iter().all(|word| is_keyword(word)));
    }
}
