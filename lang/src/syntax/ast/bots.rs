//! The lines of a `define bot`.

use super::Expr;

#[derive(Clone, Debug)]
pub struct Advice {
    pub pattern: Expr,
    pub leaning: Leaning<Expr>,
    pub when: Option<Expr>,
}

/// What a line does with the moves that it matches.
#[derive(Clone, Debug)]
pub enum Leaning<Value> {
    Prefer,
    /// `prefer … with the highest …`
    Rank(Extreme, Value),
    Avoid,
    Score(Value),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extreme {
    Highest,
    Lowest,
}

impl<Value> Leaning<Value> {
    pub fn value(&self) -> Option<&Value> {
        if let Leaning::Rank(_, value) | Leaning::Score(value) = self { Some(value) } else { None }
    }

    pub fn map<Other>(&self, change: impl FnOnce(&Value) -> Other) -> Leaning<Other> {
        match self {
            Leaning::Prefer => Leaning::Prefer,
            Leaning::Rank(extreme, value) => Leaning::Rank(*extreme, change(value)),
            Leaning::Avoid => Leaning::Avoid,
            Leaning::Score(value) => Leaning::Score(change(value)),
        }
    }
}
