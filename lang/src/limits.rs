//! Bounds on a game's size. Each keeps a hostile or mistaken file from exhausting the stack or the memory.

/// Bytes in one file.
pub const FILE_BYTES: usize = 16 << 20;
/// Blocks within blocks, imports within imports, and definitions that build on one another.
pub const NESTING: usize = 64;
/// Operators in one sentence.
pub const OPERATORS: usize = 1_000;
/// Values within values.
pub const EXPRESSION_DEPTH: usize = 100;
pub const PLAYERS: usize = 32;
/// Items in a game, with copies and those created in play.
pub const ITEMS: usize = 100_000;
pub const PARAMETERS: usize = 6;
/// Names in one clause of a relation, or in one query.
pub const CLAUSE_NAMES: usize = 8;
/// Values in a range that is chosen from or searched.
pub const RANGE: i64 = 100_000;
/// Sets that one `such that` tries, at one decision.
pub const SETS: usize = 100_000;
/// Sentences run between two decisions.
pub const STEPS: u32 = 1_000_000;
