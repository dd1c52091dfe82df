//! Rules and triggers.

use super::expr::{Expr, Template, Variable};
use crate::diagnostic::{Diagnostic, ErrorCode};
use crate::ids::*;
use crate::source::Span;
pub use crate::syntax::ast::{Cause, Timing};

#[derive(Clone, Debug)]
pub struct Rule {
    pub kind: RuleKind,
    /// A continuous effect or a check is about none, and is filed under `Transition`.
    pub operation: OperationId,
    pub cause: Option<Cause>,
    /// The moves that it is about, guards included. The arguments are in the first registers.
    pub about: Expr,
    /// What a requirement asks of those moves.
    pub demand: Option<Expr>,
    /// The blocks that name it, outermost first.
    pub names: Vec<RuleNameId>,
    pub because: Option<Template>,
    pub home: Home,
    /// Lower runs first, among the triggers of different files.
    pub precedence: usize,
    /// Whether it is a replacement that goes before those that are not.
    pub is_first: bool,
    /// Of a trigger that takes its turn among others, and is tested only then.
    pub step: Option<i64>,
    /// Whether it is a trigger that runs once for a batch.
    pub is_grouped: bool,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RuleKind {
    Permission,
    Prohibition,
    Requirement,
    Preference,
    Exemption(RuleNameId),
    Trigger(Timing, BodyId),
    Continuous(ContinuousId),
    Check(CheckId),
    /// It stops a card's events, or with true, runs them once more. That card is in `Register::LISTENER`.
    Triggering(bool),
    /// The body tells its title and then its lines. The flag is whether it is always shown.
    Panel(BodyId, bool),
}

/// What keeps a rule in force.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Home {
    BuiltIn(BuiltIn),
    Game,
    Card(CardId, Reach),
    Added(AdditionId),
}

/// Where a card must be for one of its rules to apply.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    InPlay,
    /// Anywhere, because it is about the card itself.
    Itself,
    Anywhere,
}

/// The rules that every game has. They go to the solver like any other, so `why` explains them too.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BuiltIn {
    // The solver matches these itself. Their order gives their ids.
    /// Permits the answers to an open pick or option.
    Answer,
    GameOver,
    NotDeciding,
    QuestionOpen,
    NoQuestion,
    HasShortcuts,
    /// An argument is not among the values that players are offered.
    NotOffered,
    NothingToMove,
    OutsidePick,
    FailsPickCondition,
    AlreadyPicked,
    MustPickMore,
    NotInSource,
    SameZone,
    ParentZone,
    CannotPay,
    /// After this answer, the open cost could not be paid.
    DeadEnd,
    // These have conditions.
    NoSuchOption,
    NoSuchTransition,
    /// The argument at this position is outside its declared type.
    WrongArgument(usize),
}

impl BuiltIn {
    pub const MATCHED_BY_SOLVER: [BuiltIn; 17] = [
        Self::Answer,
        Self::GameOver,
        Self::NotDeciding,
        Self::QuestionOpen,
        Self::NoQuestion,
        Self::HasShortcuts,
        Self::NotOffered,
        Self::NothingToMove,
        Self::OutsidePick,
        Self::FailsPickCondition,
        Self::AlreadyPicked,
        Self::MustPickMore,
        Self::NotInSource,
        Self::SameZone,
        Self::ParentZone,
        Self::CannotPay,
        Self::DeadEnd,
    ];

    /// The id of a rule that the solver matches itself.
    #[inline]
    pub fn id(self) -> RuleId {
        RuleId::at(Self::MATCHED_BY_SOLVER.iter().take_while(|earlier| **earlier != self).count())
    }
}

impl Rule {
    #[inline]
    pub fn built_in(&self) -> Option<BuiltIn> {
        if let Home::BuiltIn(which) = self.home { Some(which) } else { None }
    }

    #[inline]
    pub fn timing(&self) -> Option<Timing> {
        if let RuleKind::Trigger(timing, _) = self.kind { Some(timing) } else { None }
    }

    /// The warning that this rule has no effect.
    pub fn never_matches(&self, cause: &str) -> Diagnostic {
        let headline =
            if self.timing().is_some() { "nothing can raise this event" } else { "this rule can never match" };
        Diagnostic::warning(ErrorCode::NoEffect, self.span, format!("{headline}: {cause}"))
    }

    /// The innermost name.
    pub fn name(&self) -> Option<RuleNameId> {
        self.names.last().copied()
    }
}

impl RuleKind {
    pub fn noun(self) -> &'static str {
        match self {
            Self::Permission => "permission",
            Self::Prohibition => "prohibition",
            Self::Requirement => "requirement",
            Self::Preference => "preference",
            Self::Exemption(_) => "exemption",
            Self::Trigger(..) => "trigger",
            Self::Continuous(_) => "continuous effect",
            Self::Check(_) => "check",
            Self::Triggering(_) => "rule on triggers",
            Self::Panel(..) => "panel",
        }
    }
}

/// One `add rule` sentence. Its rules are those whose home it is.
#[derive(Clone, Debug)]
pub struct Addition {
    pub name: Option<RuleNameId>,
    /// Entering any of these ends it.
    pub until: Vec<StateId>,
    /// So does the start of this player's turn. It is worked out when the rule is added.
    pub until_turn: Option<Expr>,
    /// So does the failing of this, which reads the names that it keeps.
    pub as_long_as: Option<Expr>,
    pub once: bool,
    /// Whether it holds only `after` triggers, which see the move that ends their hold on a card.
    pub sees_last_move: bool,
    /// Whether its effect has had picks `in secret`, which the names that it keeps could give away.
    pub follows_secrets: bool,
    /// The effect's names that it keeps, each with where its rules read it.
    pub keeps: Vec<(Variable, Variable)>,
    pub span: Span,
}
