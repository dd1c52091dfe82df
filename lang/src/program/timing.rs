//! Continuous effects, checks, and the effects that are printed on cards.

use super::expr::{Expr, Template};
use crate::ids::*;
use crate::value::Value;

/// Something about a card, a player or the game that a layer can change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Aspect {
    Property(PropertyId),
    /// A card's categories. Types that follow from facts come on top of them.
    Types,
    Controller,
    /// The item that it is a copy of.
    Face,
    /// Whether it still has its rules.
    Rules,
    /// Pairs of a tag or number in its text, and what that reads instead.
    Wording,
    /// The texts that it has gained, by their numbers.
    Gifts,
}

#[derive(Clone, Debug)]
pub struct Continuous {
    /// What it is applied to, each in register 0. With no `for`, it is applied once.
    pub subjects: Option<Expr>,
    /// In the order of the layers. Each body only assigns and branches.
    pub parts: Vec<(LayerId, BodyId)>,
}

/// Its condition is its rule's, and has its free names in the first registers.
#[derive(Clone, Debug)]
pub struct Check {
    /// A list of the values to try for each name. One may read the names before it.
    pub domains: Vec<Expr>,
    pub body: BodyId,
    pub kind: CheckKind,
    /// The values that follow the names in a match: what it is grouped by, or the value that is watched.
    pub keys: Vec<Expr>,
    /// Whether it does nothing but go on the stack, and so waits while its entry is there.
    pub waits: bool,
}

/// Which matches of a check run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CheckKind {
    Each,
    /// The first of those that agree in their keys.
    Grouped,
    /// Those whose key is true, and was not at the last look.
    Becoming,
    /// Those whose key is not what it was at the last look.
    Changing,
}

impl Check {
    pub fn is_watch(&self) -> bool {
        matches!(self.kind, CheckKind::Becoming | CheckKind::Changing)
    }
}

/// One `Effect:` block.
#[derive(Clone, Debug)]
pub struct CardOption {
    pub label: Value,
    pub saying: Option<Template>,
    pub body: BodyId,
}

/// The parts of a card's text that depend on the state.
#[derive(Clone, Debug, Default)]
pub struct CardWords {
    pub heading: Option<Template>,
    pub description: Option<Template>,
}

/// What can be read of an entry on the stack.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum EntryPart {
    Originator,
    Card,
    Name,
    IsTrigger,
    IsCopy,
    Targets,
    /// How many targets it picked, of any sort.
    Aims,
    /// Whether the event that made it was this operation, or stood for it.
    IsFrom(OperationId),
    /// One argument of that.
    Argument(OperationId, u8),
}
