//! Checks: every match runs, as one batch, until nothing changes.

use cardlaw_lang::ids::*;
use cardlaw_lang::program::*;

use super::{Firing, Machine, scene};
use crate::eval::Eval;
use crate::in_force::Role;

/// Calls `found` with each binding of the names from `next` on that meets the condition.
fn bind(eval: &Eval, check: &Check, condition: &Expr, next: usize, found: &mut dyn FnMut()) {
    let Some(domain) = check.domains.get(next) else {
        return if eval.holds(condition) {
            found()
        };
    };
    for value in eval.collect(domain) {
        eval.set(Register::argument(next), value);
        bind(eval, check, condition, next + 1, found);
    }
}

impl Machine<'_> {
    /// Starts the checks that match, and gives whether any did.
    #[inline]
    pub(super) fn start_checks(&mut self) -> bool {
        !self.game.code().checks.is_empty() && self.look_for_checks()
    }

    fn look_for_checks(&mut self) -> bool {
        let (revision, state) = (self.state.world.revision(), &mut *self.state);
        let is_set_up = state.checked.is_some() || state.waiting.is_empty() && state.world.phase() != StateId::START;
        if !is_set_up || state.world.phase() == StateId::END || state.checked.replace(revision) == Some(revision) {
            return false;
        }
        let (scene, code, mut firings) = (scene!(self), self.game.code(), Vec::<Firing>::new());
        scene.in_force(OperationId::TRANSITION, Role::Check, |instance| {
            let (rule, mut eval) = (&code.rules[instance.rule], scene.eval());
            let RuleKind::Check(id) = rule.kind else { return };
            eval.stand_for(instance);
            bind(&eval, &code.checks[id], &rule.about, 0, &mut || {
                let first = eval.get(Register(0));
                let concerned = first.seat().or_else(|| scene.controller(first.item()?));
                firings.push(eval.firing(instance, concerned.unwrap_or(scene.world.active()).into()));
            });
        });
        firings.retain(|firing| self.claim(firing));
        self.state.is_checking = !firings.is_empty();
        if self.state.is_checking {
            self.open_block_batch();
        }
        // The last to be pushed runs first.
        firings.into_iter().rev().for_each(|firing| self.fire(firing));
        self.state.is_checking
    }
}
