//! Copies of an entry, and new targets for one.

use std::sync::Arc;

use cardlaw_lang::ids::*;
use cardlaw_lang::program::*;
use cardlaw_lang::value::Value;

use super::machine::Machine;
use crate::state::{Aim, Entry, StackEntry, rename};

impl<'a> Machine<'a> {
    /// The copy is that of the effect's player.
    #[inline(never)]
    pub(super) fn copy_entry(&mut self, value: Value) -> Value {
        let Some(mut copy) = self.state.world.entry(value).cloned() else { return Value::EMPTY };
        let (old, new) = (copy.originator(), self.register(Register::ACTOR));
        let own = [Register::OWNER, Register::ACTOR].into_iter().chain((!copy.is_trigger).then_some(Register(0)));
        own.for_each(|register| rename([&mut copy.registers[register.index()]], old, new));

        self.bound_stack();
        let id = EntryId(self.state.world.tick() as u32);
        self.state.world.add_entry(self.game, StackEntry { id, is_on_stack: false, is_copy: true, ..copy });
        id.into()
    }

    fn selection_of(&self, entry: &StackEntry, aim: &Aim) -> Option<&'a Selection> {
        if let (Step::Pick(pick), _) = &self.game.code().bodies[entry.body].steps[aim.step] {
            Some(&pick.selection)
        } else {
            None
        }
    }

    /// Those of `values` that the sentence which picked one of an entry's targets could now pick in its place.
    fn fit_targets(&mut self, entry: &StackEntry, aim: &Aim, mut values: Vec<Value>) -> Vec<Value> {
        let outer = self.state.world.source();
        self.state.world.set_source(self.game, entry.card);
        values.retain(|&target| {
            !entry.aims.iter().any(|other| other.step == aim.step && other.target == target)
                && target.item().is_none_or(|item| !self.game.schema().is_past(item))
                && target != entry.id.into()
                && self.context().loss(entry, &Aim { target, has_moved: false, ..*aim }).is_none()
        });
        self.state.world.set_source(self.game, outer);
        values
    }

    #[inline(never)]
    pub(super) fn list_targets(&mut self, value: Value, place: Value) -> Option<Vec<Value>> {
        let entry = self.state.world.entry(value)?.clone();
        let aim = entry.aims.get(place.count().wrapping_sub(1))?;
        let all = self.state.world.values_of(self.game, self.selection_of(&entry, aim)?.among.ty.sort, None)?;
        Some(self.fit_targets(&entry, aim, all))
    }

    /// Gives whether every one of `targets` is now a target. One that could not have been picked changes nothing.
    #[inline(never)]
    pub(super) fn retarget(&mut self, value: Value, place: Value, targets: &[Value]) -> bool {
        let Some(mut entry) = self.state.world.entry(value).cloned() else { return false };
        let (schema, mut is_done) = (self.game.schema(), true);
        let mut open: Vec<usize> =
            (0..entry.aims.len()).filter(|at| place.is_empty() || place.count() == at + 1).collect();
        for &target in targets {
            let takes = |at: &usize| {
                self.selection_of(&entry, &entry.aims[*at]).is_some_and(|own| schema.is_of(target, own.among.ty.sort))
            };
            let at = open.iter().position(takes).map(|first| open.remove(first));
            match at.map(|at| (at, entry.aims[at])) {
                Some((_, aim)) if aim.target == target && !aim.has_moved => {}
                Some((at, aim)) if !self.fit_targets(&entry, &aim, vec![target]).is_empty() => {
                    self.aim_anew(&mut entry, at, target)
                }
                _ => is_done = false,
            }
        }
        self.state.world.change_entry(self.game, entry);
        is_done
    }

    fn aim_anew(&mut self, entry: &mut StackEntry, at: usize, target: Value) {
        let (old, game, id) = (entry.aims[at], self.game, entry.id.into());
        match self.selection_of(entry, &old).map(|selection| selection.into) {
            Some(Variable::Register(register)) => entry.registers[register.index()] = target,
            Some(Variable::Local(slot)) => Arc::make_mut(&mut entry.kept).locals[slot] = target,
            Some(Variable::List(slot)) => {
                let list = &mut Arc::make_mut(&mut entry.kept).lists[slot];
                list.extend(old.target.is_empty().then_some(target));
                rename(list, old.target, target);
            }
            None => {}
        }
        entry.aims[at] = Aim { target, has_moved: false, ..old };
        self.note(|state| Entry::NewTarget {
            entry: state.entry_name(game, id),
            target,
            seen_by: state.witnesses_of(game, &[target]),
        });
    }
}
