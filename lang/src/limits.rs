//! Bounds on a game's size, as `docs/limits.md` states them. Each keeps a hostile or mistaken file from exhausting the
//! stack, a gibibyte of memory, or its reader's patience.

use crate::diagnostic::{Diagnostic, ErrorCode};
use crate::span::Span;

/// Bytes in one file, and in the text that a game's `for each` blocks come to.
pub const FILE_BYTES: usize = 16 << 20;
/// Bytes in all of a game's files.
pub const GAME_BYTES: usize = 24 << 20;
/// Words and marks in all of a game's files, and cells in one sheet.
pub const WORDS: usize = 1_500_000;
/// Errors and warnings that are looked for.
pub const MISTAKES: usize = 1_000;
/// Each of: options, properties, functions, operations, `written` sentences, kinds of item, and names in one effect.
pub const DECLARATIONS: usize = 2_000;
/// With the sub-zones for each value of a tag, but counting a zone for each player once.
pub const ZONES: usize = 25_000;
/// Blocks within blocks, imports within imports, and definitions that build on one another.
pub const NESTING: usize = 64;
/// Calls of recursive functions that are open at once.
pub const RECURSION: usize = 64;
/// The `let` and `if` sentences on the way to one `return` of a function.
pub const FUNCTION_SENTENCES: usize = 50;
/// The names that those `let` sentences bind.
pub const FUNCTION_NAMES: usize = 10;
/// Operators in one sentence.
pub const OPERATORS: usize = 1_000;
/// Values within values.
pub const EXPRESSION_DEPTH: usize = 100;
/// The parts that short forms such as `Card.Above` repeat, in all of a game's values.
pub const REPEATED_PARTS: usize = 1_000_000;
pub const PLAYERS: usize = 32;
/// Items in a game, with copies and those created in play.
pub const ITEMS: usize = 100_000;
/// Items times their properties, and the elements of all list properties.
pub const VALUES: usize = 5_000_000;
/// The cards of one deck list.
pub const DECK: usize = 2_000;
/// Deck lists.
pub const DECKS: usize = 64;
pub const PARAMETERS: usize = 6;
/// Names in one clause of a relation, or in one query.
pub const CLAUSE_NAMES: usize = 8;
/// Values in a range that is chosen from or searched.
pub const RANGE: i64 = 100_000;
/// Combinations of one operation's arguments, its first card aside.
pub const CANDIDATES: usize = 1_000_000;
/// Legal moves at one decision.
pub const MOVES: usize = 150_000;
/// Sets that one `such that` tries, at one decision.
pub const SETS: usize = 100_000;
/// Answers that are tried in search of a way to pay one cost.
pub const TRIES: usize = 50_000;
/// Triggers, bodies, turns of loops, transitions and repeated operations between two decisions.
pub const STEPS: u32 = 1_000_000;
/// Elements searched, rules looked at and formulas worked out between two decisions.
pub const WORK: u64 = 50_000_000;
/// Each of: added rules in force, entries on the stack, and effects running inside one another.
pub const PILED_UP: usize = 10_000;
pub const WAITING_TRIGGERS: usize = 200_000;
/// Entries in a log. A text counts once more for each hundred bytes.
pub const LOG: usize = 2_000_000;
/// The longest run of moves that `why` suggests, and the most positions and work that it spends on finding one.
pub const REMEDY_MOVES: usize = 6;
pub const REMEDY_POSITIONS: u64 = 1_000;
pub const REMEDY_WORK: u64 = 1_000_000;
/// Bytes in a typed move or value.
pub const TYPED_BYTES: usize = 10_000;
/// Phrases, sorts and pronouns.
pub const PHRASES: usize = 5_000;
/// Words and gaps in one phrase.
pub const PHRASE_WORDS: usize = 40;
/// The ways to say one phrase, and to say them all.
pub const PHRASE_FORMS: usize = 512;
pub const FORMS: usize = 50_000;
/// Words and marks in a card's text, and its bytes with its reminders.
pub const TEXT_WORDS: usize = 150;
pub const TEXT_BYTES: usize = 4_000;
/// Readings of the same words that are kept.
pub const READINGS: usize = 16;
/// Steps of the chart for one text, and for all of a game's.
pub const READING_STEPS: usize = 300_000;
pub const ALL_READING_STEPS: usize = 100_000_000;
/// Phrases and blocks within one another, as a text is written out.
pub const READING_DEPTH: usize = 200;
/// Bytes that are written on the way to one text's sentences.
pub const READING_BYTES: usize = 300_000;

pub(crate) fn too_many(span: Span, most: usize, what: &str) -> Diagnostic {
    Diagnostic::error(ErrorCode::OverLimit, span, format!("a game has at most {most} {what}"))
        .help("this is past that limit; make do with fewer")
}
