//! The triggers of one operation: `instead of`, `before` and `after`.

use cardlaw_lang::ids::*;
use cardlaw_lang::program::*;

use super::builder::Compiler;
use super::inlining::Direct;
use super::matching::{Coverage, Subjects};
use super::operations::Attempt;
use super::{Hook, Op, Query, Wanted};
use crate::tables::Role;

impl Compiler<'_> {
    fn match_triggers(&mut self, attempt: &Attempt, level: usize, role: Role) -> Coverage {
        let (link, mut source) = (attempt.links[level], self.empty);
        let bucket = self.game.rules.bucket(link.operation, role);
        if bucket.varies() && self.game.code().chain(link.operation).last() == Some(OperationId::MOVE) {
            source = self.completed(attempt).last().map_or(source, |inner| inner.arguments[parameter::SOURCE]);
        }
        let are_queued = role == Role::After && self.has_fixed_triggers(attempt);
        let subjects = Subjects { source, are_queued, ..self.one(link, level) };
        self.match_rules(Query::all(role, attempt.cause), subjects)
    }

    pub(super) fn replace(&mut self, attempt: &Attempt) {
        let (bucket, again, onward) =
            (self.game.rules.bucket(attempt.link().operation, Role::Instead), self.here(), self.label());
        // Those for an arrival are matched by the machine, which first works out what the card would be.
        let is_foreseen = bucket.is_used && self.game.foresees(attempt.link().operation);
        if !is_foreseen && self.match_triggers(attempt, attempt.level(), Role::Instead) == Coverage::None {
            return;
        }
        // In a batch, a card that has already left play may still replace it.
        if !bucket.on_cards() && !is_foreseen {
            self.emit(Op::IfNoMatch { to: onward });
        }
        let replaced = self.reach(attempt.undone);
        self.emit(Op::Replace { site: attempt.site(), again, replaced });
        self.place(onward);
    }

    pub(super) fn before(&mut self, attempt: &Attempt) {
        let (onward, no) = (self.label(), self.constant(false));
        let lapse = |this: &mut Self| {
            if this.known(attempt.is_cleared).is_none() {
                this.emit(Op::Copy { to: attempt.is_cleared, from: no });
            }
        };
        let direct = self.direct_triggers(&[attempt.link()], Role::Before, attempt.cause).unwrap_or_default();
        if (1..=self.inlined_count(&direct)).contains(&direct.len()) && attempt.link().operation != OperationId::MOVE {
            let watched = self.label();
            self.emit(Op::IfWatched { to: watched });
            self.run_triggers(&direct, direct.len(), lapse);
            self.jump(onward);
            self.place(watched);
        }
        if self.match_triggers(attempt, attempt.level(), Role::Before) == Coverage::None {
            return self.place(onward);
        }
        self.emit(Op::IfNoMatch { to: onward });
        let then = self.exit();
        self.emit_last(Op::Before { site: attempt.site(), then });
        self.place(then);
        lapse(self);
        // A `before` trigger may have taken the card away.
        if attempt.link().operation == OperationId::MOVE {
            self.judge(attempt, Wanted::BuiltIn);
        }
        self.place(onward);
    }

    pub(super) fn is_watched(&self, attempt: &Attempt) -> bool {
        attempt.links.iter().any(|link| self.game.rules.bucket(link.operation, Role::After).is_used)
    }

    /// Whether its `after` triggers are the game's own and have no steps, so that they run in the order of their tests.
    fn has_fixed_triggers(&self, attempt: &Attempt) -> bool {
        !self.game.shapes_triggers
            && attempt.links.iter().map(|link| self.game.rules.bucket(link.operation, Role::After)).all(|bucket| {
                !bucket.varies() && bucket.game.iter().all(|&id| self.game.code().rules[id].step.is_none())
            })
    }

    /// Queues the operation's `after` triggers, or leaves that to the end of the open batch.
    pub(super) fn announce(&mut self, attempt: &Attempt, leaves_play: bool) {
        if !self.is_watched(attempt) {
            return;
        }
        let deferred = self.exit();
        let direct = self.direct_triggers(&attempt.links, Role::After, attempt.cause).filter(|_| !leaves_play);
        if !attempt.is_outermost {
            let is_settled = |(id, _): &Direct| self.is_settled(&self.game.code().rules[*id].about);
            let is_settled = direct.as_ref().is_some_and(|all| all.iter().all(is_settled));
            self.emit(Op::Defer { leaves_play, is_settled, site: attempt.site(), deferred });
        } else if let Some(direct) = direct.filter(|_| self.game.code().checks.is_empty() && !self.game.ends_effects)
            && let count @ 1.. = self.inlined_count(&direct)
        {
            let busy = self.label();
            self.emit(Op::IfBusy { to: busy });
            self.run_triggers(&direct, count, |_| {});
            self.jump(deferred);
            self.place(busy);
        }
        self.hook(Hook::Announce(attempt.site()));
        let levels = (0..attempt.links.len()).rev();
        if levels.map(|level| self.match_triggers(attempt, level, Role::After)).max() != Some(Coverage::None)
            && !self.has_fixed_triggers(attempt)
        {
            self.emit(Op::IfNoMatch { to: deferred });
            self.emit(Op::Queue { site: attempt.site() });
        }
        self.place(deferred);
    }
}
