//! Checks: every match runs, as one batch, until nothing changes. Triggers on a change are looked for with them.

use std::sync::Arc;

use cardlaw_lang::ids::*;
use cardlaw_lang::limits::CLAUSE_NAMES;
use cardlaw_lang::program::*;
use cardlaw_lang::value::Value;
use rustc_hash::FxHashMap;

use super::EvalContext;
use super::machine::Machine;
use crate::compile::OUTPUT;
use crate::state::{Firing, Instance, Lineage, Row, Watched};
use crate::tables::{Parts, Role};

/// What one look found.
#[derive(Default)]
struct Look {
    checks: Vec<Firing>,
    changes: Vec<Firing>,
    watched: Vec<Watched>,
}

impl EvalContext<'_> {
    fn look(self) -> Look {
        let (code, mut look) = (self.game.code(), Look::default());
        self.in_force(OperationId::TRANSITION, Role::Check, |instance| {
            let RuleKind::Check(id) = code.rules[instance.rule].kind else { return };
            self.call_rule(instance, &[], |_, scratch| {
                let (check, rows) = (&code.checks[id], scratch.lists[OUTPUT.index()].as_chunks_mut::<CLAUSE_NAMES>().0);
                match check.kind {
                    CheckKind::Each => {
                        look.checks.extend(rows.iter().filter_map(|row| self.check_firing(instance, check, row)))
                    }
                    CheckKind::Grouped => look.checks.extend(self.groups(instance, check, rows)),
                    CheckKind::Becoming | CheckKind::Changing => self.compare(instance, check, rows, &mut look),
                }
            })
        });
        look
    }

    /// Gives nothing for a check whose entry is still on the stack.
    fn check_firing(self, instance: Instance, check: &Check, row: &Row) -> Option<Firing> {
        let names = if check.kind == CheckKind::Grouped {
            check.domains.len()..check.domains.len() + check.keys.len()
        } else {
            0..check.domains.len()
        };
        if check.waits && !check.is_watch() {
            self.meter.note_reads(Parts::STACK);
            let is_own = |entry: &crate::state::StackEntry| {
                entry.rule == Some(instance) && !entry.is_copy && entry.registers[names.clone()] == row[names.clone()]
            };
            if self.world.stack().any(is_own) {
                return None;
            }
        }
        let subject = if check.domains.is_empty() { Value::EMPTY } else { row[0] };
        let concerned = subject.seat().or_else(|| self.controller(subject.item()?));
        Some(self.firing(instance, row, concerned.unwrap_or(self.world.active()).into(), Lineage::default()))
    }

    /// The first match of each group, with a list of what the first name is in them all.
    fn groups(self, instance: Instance, check: &Check, rows: &[Row]) -> Vec<Firing> {
        let (mut firings, mut places) = (Vec::new(), FxHashMap::default());
        for row in rows {
            let at = *places.entry(&row[check.domains.len()..]).or_insert_with(|| {
                firings.push(self.check_firing(instance, check, row));
                firings.len() - 1
            });
            if let Some((firing, (_, list))) = firings[at].as_mut().zip(self.game.code().bodies[check.body].group) {
                // The matches of one value of the first name come together.
                let members = firing.list_mut(list);
                members.extend(Some(row[0]).filter(|member| members.last() != Some(member)));
            }
        }
        firings.into_iter().flatten().collect()
    }

    /// A change is one between two looks, so what was not watched at the last one has not changed.
    fn compare(self, instance: Instance, check: &Check, rows: &mut [Row], look: &mut Look) {
        let (names, last) = (check.domains.len(), self.world.watched.iter().find(|own| own.instance == instance));
        let earlier = last.map_or(&[][..], |last| &last.rows);
        for row in rows.iter() {
            let Ok(at) = earlier.binary_search_by(|old| old[..names].cmp(&row[..names])) else { continue };
            if earlier[at][names] != row[names] && (check.kind == CheckKind::Changing || row[names] == Value::TRUE) {
                look.changes.extend(self.check_firing(instance, check, &earlier[at]));
            }
        }
        rows.sort_unstable();
        let same = last.filter(|last| last.rows[..] == *rows).cloned();
        look.watched.push(same.unwrap_or_else(|| Watched { instance, rows: Arc::new(rows.to_vec()) }));
    }
}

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
        let (Look { checks, mut changes, watched }, reads) = self.meter.reading(|| self.context().look());
        self.state.world.watched = watched;
        self.state.checked = Some(if checks.is_empty() && changes.is_empty() { reads } else { Parts::ALL });
        let stacked: Vec<Firing> =
            changes.extract_if(.., |own| self.context().body_behind(own.instance).pushes).collect();
        stacked.into_iter().for_each(|firing| self.enqueue(firing));

        // What a change sets off may put right what a check would find, so the checks wait for the next look.
        let mut firings = if changes.is_empty() {
            checks
        } else {
            self.state.world.changes = Parts::ALL;
            changes
        };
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
