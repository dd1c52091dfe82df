//! The parts of the sentences that watch the state, or bear on triggers.

use super::{Expr, Name, Timing};

/// `after VALUE changes` or `after CONDITION becomes true`.
#[derive(Clone, Debug)]
pub struct Watch {
    pub timing: Timing,
    pub value: Expr,
    pub shift: Shift,
    pub when: Option<Expr>,
}

#[derive(Clone, Debug)]
pub enum Shift {
    BecomesTrue,
    /// With a name for the old value.
    Changes(Option<Name>),
}

/// `PATTERN does not trigger Other` or `PATTERN triggers Other twice`.
#[derive(Clone, Debug)]
pub struct Triggering {
    pub pattern: Expr,
    /// What the condition calls the card whose event it is.
    pub card: Name,
    pub is_doubled: bool,
    pub condition: Option<Expr>,
}
