//! What the legality program is told: which rules match which candidates.

use cardlaw_lang::ids::OperationId;
use cardlaw_lang::program::{BuiltIn, Cause};

use crate::datalog::{Mark, Signature};
use crate::state::{Instance, Source};
use crate::tables::Lanes;

#[derive(Clone, Copy, Debug)]
pub struct Match {
    pub lanes: Lanes,
    pub instance: Instance,
    pub mark: Mark,
    /// The place in the chain of shortcuts of the action that it matched.
    pub level: usize,
}

impl Match {
    /// A built-in rule that the solver matches itself.
    pub fn built_in(which: BuiltIn) -> Match {
        Match::of(Instance { rule: which.id(), source: Source::Game })
    }

    /// Of every candidate, by a rule that is no preference.
    #[inline]
    pub fn of(instance: Instance) -> Match {
        Match { lanes: Lanes::MAX, instance, mark: Mark { seniority: 0, rule: instance.rule }, level: 0 }
    }
}

/// The signature of the candidate in one lane.
#[inline]
pub fn signature(operation: OperationId, cause: Cause, matches: &[Match], lane: Lanes) -> Signature {
    let mut signature = Signature { operation, cause, marks: Default::default() };
    for found in matches.iter().filter(|found| found.lanes & lane != 0) {
        signature.marks.push(found.mark);
    }
    if signature.marks.len() > 1 {
        signature.marks.sort_unstable();
        signature.marks.dedup();
    }
    signature
}

/// The `live` candidates that have the same matches as the first of them, and those matches, a bit each.
#[inline(always)]
pub fn first_class(matches: &[Match], live: Lanes) -> (Lanes, u32) {
    let first = live & live.wrapping_neg();
    matches.iter().fold((live, 0), |(lanes, pattern), found| match found.lanes & first {
        0 => (lanes & !found.lanes, pattern << 1),
        _ => (lanes & found.lanes, pattern << 1 | 1),
    })
}
