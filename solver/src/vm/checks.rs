//! Checks: every match runs, as one batch, until nothing changes.

use cardlaw_lang::ids::*;
use cardlaw_lang::limits::CLAUSE_NAMES;

use crate::compile::OUTPUT;
use crate::state::Lineage;
use crate::tables::{Parts, Role};
use crate::vm::Machine;

impl Machine<'_> {
    /// Starts the checks that match, and gives whether any did. They look again only once something that they read has
    /// changed, or, if one matched the last time, once anything has.
    #[inline(always)]
    pub(super) fn start_checks(&mut self) -> bool {
        let is_due =
            |reads: Parts| self.state.world.changes.meets(reads) && self.state.world.changes.meets(Parts::WRITTEN);
        !self.game.code().checks.is_empty() && self.state.checked.is_none_or(is_due) && self.look_for_checks()
    }

    #[inline(never)]
    fn look_for_checks(&mut self) -> bool {
        let (phase, state) = (self.state.world.phase(), &mut *self.state);
        let is_set_up = state.checked.is_some() || state.waiting.is_empty() && phase != StateId::START;
        if !is_set_up || phase == StateId::END {
            return false;
        }
        state.world.changes = Parts::NONE;
        let (context, mut firings) = (self.context(), Vec::new());
        let ((), reads) = self.meter.reading(|| {
            context.in_force(OperationId::TRANSITION, Role::Check, |instance| {
                context.call_rule(instance, &[], |_, scratch| {
                    for names in scratch.lists[OUTPUT.index()].chunks_exact(CLAUSE_NAMES) {
                        let concerned = names[0].seat().or_else(|| context.controller(names[0].item()?));
                        let player = concerned.unwrap_or(context.world.active()).into();
                        firings.push(context.firing(instance, names, player, Lineage::default()));
                    }
                })
            })
        });
        self.state.checked = Some(if firings.is_empty() { reads } else { Parts::ALL });
        firings.retain(|firing| self.claim(firing));
        self.state.is_checking = !firings.is_empty();
        if self.state.is_checking {
            self.open_block_batch();
        }
        // The last to be pushed runs first.
        firings.iter().rev().for_each(|firing| self.fire(firing));
        self.state.is_checking
    }
}
