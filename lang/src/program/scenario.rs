//! Scenarios, and moves as they are written in one or typed at a prompt.

use super::effect::Assignment;
use super::expr::Expr;
use crate::ids::*;
use crate::source::Span;
pub use crate::syntax::ast::Told;

#[derive(Clone, Debug)]
pub struct Scenario {
    pub name: String,
    pub players: usize,
    pub seed: u64,
    /// The options that it is run with, each with its value as `--set` takes it. The game is loaded again with them.
    pub options: Vec<(String, String)>,
    /// How the first shuffles come out, each from the top down, and for how many cards the generator moves on.
    pub shuffles: Vec<(Vec<CardId>, usize)>,
    /// Whether the game is set up as usual: it is, unless the scenario opens by giving a state.
    pub sets_up: bool,
    pub lines: Vec<(Line, Span)>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Line {
    State(StateId),
    Cards {
        cards: Vec<CardId>,
        zone: Expr,
        face_down: bool,
    },
    Value(Assignment),
    Do(WrittenMove),
    Expect(Expr),
    ExpectMove {
        action: WrittenMove,
        allowed: bool,
        by: Option<RuleNameId>,
    },
    /// Whether the last `do`, or else the set-up, told something with these words in it.
    ExpectTold {
        kind: Told,
        words: String,
        is_there: bool,
    },
    ExpectWhy {
        subject: Asked,
        words: String,
    },
}

/// What `why` is asked about.
#[derive(Clone, Debug)]
pub enum Asked {
    Move(WrittenMove),
    Past(Topic),
}

/// Something that has a history.
#[derive(Clone, Debug)]
pub enum Topic {
    Value(Expr),
    Card(CardId),
    Rule(RuleNameId),
    /// The last line of the log that reads so.
    Words(String),
    /// By its number, from 1.
    Line(usize),
}

impl Line {
    pub fn is_expectation(&self) -> bool {
        !self.is_given() && !matches!(self, Line::Do(_))
    }

    pub fn is_given(&self) -> bool {
        matches!(self, Line::State(_) | Line::Cards { .. } | Line::Value(_))
    }
}

impl Scenario {
    /// Without an `expect`, a scenario only names a position.
    pub fn expects(&self) -> bool {
        self.lines.iter().any(|(line, _)| line.is_expectation())
    }
}

#[derive(Clone, Debug)]
pub struct WrittenMove {
    pub operation: OperationId,
    /// A `Pick` may leave out its reason.
    pub arguments: Vec<WrittenArgument>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum WrittenArgument {
    Value(Expr),
    /// A set of cards, each by any copy.
    Cards(Vec<CardId>),
    /// Any other set.
    Set(Expr),
    /// The nth on the stack, from the top.
    Entry(usize),
    /// The card at a place in a zone, from the top.
    Place(Expr, usize),
    /// Any copy, or those in a zone, or the nth of them from the top.
    Card {
        card: CardId,
        zone: Option<Expr>,
        copy: Option<usize>,
    },
}
