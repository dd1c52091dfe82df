//! The parts of the longer sentences of effects.

use super::{Expr, Name};
use crate::source::Span;
use crate::value::Arithmetic;

#[derive(Clone, Debug)]
pub struct Assignment {
    pub target: Expr,
    /// `+=` or `-=`.
    pub change: Option<Arithmetic>,
    pub value: Expr,
    pub is_out_of_turn: bool,
    /// What the log gives as the reason.
    pub because: Option<Name>,
}

#[derive(Clone, Debug)]
pub enum Amount {
    One,
    Exactly(Expr),
    UpTo(Expr),
    AtLeast(Expr),
    Between(Expr, Expr),
}

#[derive(Clone, Debug)]
pub struct Pick {
    pub player: Expr,
    pub is_target: bool,
    pub amount: Amount,
    pub selection: Box<Selection>,
    pub such_that: Option<Expr>,
    pub prompt: Option<Name>,
}

/// What follows `picks` or `find`.
#[derive(Clone, Debug)]
pub struct Selection {
    pub all: bool,
    pub name: Name,
    pub qualifiers: Vec<(Qualifier, Span)>,
    pub condition: Option<Expr>,
}

#[derive(Clone, Debug)]
pub enum Qualifier {
    For(Name),
    In(Expr),
    Between(Expr, Expr),
    OfType(Name),
    AtRandom,
    ByPlace,
}

#[derive(Clone, Debug)]
pub enum PhrasePart {
    Word(Name),
    Value(Expr),
}

#[derive(Clone, Debug)]
pub struct Create {
    pub count: Option<Expr>,
    pub card: Expr,
    /// Whether the new card takes on what effects have done to that one.
    pub is_copy: bool,
    pub zone: Expr,
    pub name: Option<Name>,
    pub face_down: Option<Span>,
}

#[derive(Clone, Debug)]
pub struct PointOut {
    pub player: Expr,
    pub name: Name,
    pub zone: Expr,
    pub condition: Expr,
    /// Who is told, if not everyone.
    pub to: Option<Expr>,
}
