//! `PATTERN is possible`: a listing inside a condition.

use cardlaw_lang::ids::OperationId;
use cardlaw_lang::limits;
use cardlaw_lang::program::{Expr, Register};

use super::Solver;
use super::listing::operations;
use crate::eval::{Eval, Fault, Meter};

/// What one listing costs, in the meter's units.
const LISTING_WORK: u64 = 50;

impl Solver {
    /// Leaves the solver for inner questions with `meter`, so that its verdicts are remembered too.
    #[inline]
    pub(crate) fn lend_helper(&mut self, meter: &Meter) {
        meter
            .helper
            .set(self.helper.take().or_else(|| self.memory.forgetful.then(|| Box::new(Solver::without_cache()))));
    }

    #[inline]
    pub(crate) fn recall_helper(&mut self, meter: &Meter) {
        self.helper = meter.helper.take();
    }
}

impl Eval<'_> {
    /// Whether the deciding player has a legal move of this operation that passes `test`, were no question open.
    #[inline(never)]
    pub fn is_possible(&self, operation: OperationId, test: &Expr) -> bool {
        let (scene, meter) = (self.scene, self.scene.meter);
        let depth = meter.open_questions.get();
        if depth == limits::NESTING {
            meter.fail(Fault::TooMuchWork, test.span);
        }
        if !meter.spend(LISTING_WORK, test.span) || meter.has_failed() {
            return false;
        }
        let mut solver = meter.helper.take().unwrap_or_default();
        let mut moves = std::mem::take(&mut solver.spare_moves);
        moves.clear();
        solver.lend_helper(meter);
        meter.open_questions.set(depth + 1);
        for offered in
            operations(scene, None).filter(|&offered| scene.game.code().chain(offered).any(|link| link == operation))
        {
            solver.list_operation(scene, None, offered, &mut moves);
        }
        meter.open_questions.set(depth);
        solver.recall_helper(meter);
        let is_possible =
            moves.iter().flat_map(|&action| scene.chain(action)).filter(|link| link.operation == operation).any(
                |link| {
                    self.load(Register::FIRST_EVENT, &link.arguments);
                    self.holds(test)
                },
            );
        solver.spare_moves = moves;
        meter.helper.set(Some(solver));
        is_possible
    }
}
