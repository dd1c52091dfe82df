//! Questions that come up while another is being decided, such as `PATTERN is possible`.

use cardlaw_lang::ids::OperationId;
use cardlaw_lang::limits;
use cardlaw_lang::program::{Expr, Register};
use cardlaw_lang::source::Span;

use super::Solver;
use super::listing::free_offers;
use crate::eval::{Eval, Fault, Meter};

/// What one question costs, in the meter's units.
const QUESTION_WORK: u64 = 50;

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

impl Meter {
    /// Puts a question to a solver that is not busy. Gives nothing after a fault.
    pub fn with_helper<T>(&self, span: Span, ask: impl FnOnce(&mut Solver) -> T) -> Option<T> {
        let depth = self.open_questions.get();
        if depth == limits::NESTING {
            self.fail(Fault::TooMuchWork, span);
        }
        (self.spend(QUESTION_WORK, span) && !self.has_failed()).then_some(())?;
        let mut solver = self.helper.take().unwrap_or_default();
        solver.lend_helper(self);
        self.open_questions.set(depth + 1);
        let answer = ask(&mut solver);
        self.open_questions.set(depth);
        solver.recall_helper(self);
        self.helper.set(Some(solver));
        Some(answer)
    }
}

impl Eval<'_> {
    /// Whether the deciding player has a legal move of this operation that passes `test`, were no question open.
    #[inline(never)]
    pub fn is_possible(&self, operation: OperationId, test: &Expr) -> bool {
        let scene = self.scene;
        let ask = |solver: &mut Solver| {
            let mut moves = std::mem::take(&mut solver.spare_moves);
            moves.clear();
            let offers = free_offers(scene).iter();
            for offer in offers.filter(|offer| scene.game.code().chain(offer.operation).any(|link| link == operation)) {
                solver.list_offer(scene, offer, &mut moves);
            }
            let is_possible =
                moves.iter().flat_map(|&action| scene.chain(action)).filter(|link| link.operation == operation).any(
                    |link| {
                        self.load(Register::FIRST_EVENT, &link.arguments);
                        self.holds(test)
                    },
                );
            solver.spare_moves = moves;
            is_possible
        };
        scene.meter.with_helper(test.span, ask).unwrap_or(false)
    }
}
