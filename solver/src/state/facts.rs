//! The facts of a game's relations and types.

use cardlaw_lang::ids::ItemId;
use cardlaw_lang::limits::CLAUSE_NAMES;
use cardlaw_lang::program::Predicate;
use cardlaw_lang::value::Value;

use crate::tables::Parts;

/// A fact's arguments, or the values of a clause's names. Unused places are empty.
pub type Row = [Value; CLAUSE_NAMES];

pub const BLANK: Row = [Value::EMPTY; CLAUSE_NAMES];

/// One stratum's answer.
#[derive(Debug)]
pub struct Solved {
    /// Sorted.
    pub facts: Vec<(Predicate, Row)>,
    pub reads: Parts,
}

pub fn row_of(item: ItemId) -> Row {
    let mut row = BLANK;
    row[0] = item.into();
    row
}

/// In a pattern, `None` fits anything.
pub fn fits(pattern: &[Option<Value>], row: &Row) -> bool {
    pattern.iter().zip(row).all(|(wanted, value)| wanted.is_none_or(|wanted| wanted == *value))
}
