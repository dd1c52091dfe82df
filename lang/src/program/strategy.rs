//! How a game says that it is played well. None of it bears on the rules.

use super::Expr;
use crate::ids::OperationId;
use crate::source::Span;
pub use crate::syntax::ast::{Extreme, Leaning};

/// One `define bot`.
#[derive(Clone, Debug)]
pub struct Strategy {
    pub name: String,
    pub lines: Vec<Advice>,
    /// Whether it may read something that its seat cannot see, and so must choose in an imagined game.
    pub may_peek: bool,
    pub span: Span,
}

/// Its values read the move's arguments from the first registers.
#[derive(Clone, Debug)]
pub struct Advice {
    pub operation: OperationId,
    /// The conditions that read no argument but the player, and so are the same for all of a player's moves.
    pub guard: Expr,
    /// The others.
    pub about: Expr,
    /// A value in it is a `Decimal`.
    pub leaning: Leaning<Expr>,
    /// The arguments that it reads, a bit each.
    pub reads: u32,
    /// Whether it reads the card whose effect is picking.
    pub reads_source: bool,
}

impl Advice {
    pub fn values(&self) -> impl Iterator<Item = &Expr> {
        [&self.guard, &self.about].into_iter().chain(self.leaning.value())
    }
}
