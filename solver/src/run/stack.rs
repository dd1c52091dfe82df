//! `on the stack:`, and what becomes of an entry and its targets.

use std::sync::Arc;

use cardlaw_lang::ids::*;
use cardlaw_lang::program::*;
use cardlaw_lang::value::Value;

use super::effect::Next;
use super::{Frame, Lineage, Machine, Operation, Task, scene};
use crate::action::Action;
use crate::eval::{Eval, Scene};
use crate::in_force::Instance;
use crate::legality::{Scrutiny, Solver};
use crate::log::{Cited, Entry};
use crate::world::{Aim, Kept, StackEntry};

/// Why a target is one no longer.
#[derive(Clone, Copy, Debug)]
pub enum Loss<Rule = Instance> {
    Moved,
    Gone,
    /// It fails this part of the sentence that picked it.
    Unfit(cardlaw_lang::source::Span),
    Barred(Rule),
}

impl Frame {
    /// The card that it is written on, or else the first that its operation was given.
    pub fn card(&self) -> Value {
        let given = self.registers[..Register::THIS.index()].iter().copied().find(|value| value.item().is_some());
        self.registers[Register::THIS.index()].or(given.into())
    }
}

impl<'a> Scene<'a> {
    /// The sentence that picked one of an entry's targets, ready to test that target.
    pub fn targeting(self, entry: &'a StackEntry, aim: &Aim) -> Option<(&'a Pick, Eval<'a>)> {
        let (Step::Pick(pick), _) = &self.game.code().bodies[entry.body].steps[aim.step] else { return None };
        let mut eval = self.eval();
        eval.load(Register(0), &entry.registers);
        eval.set(pick.selection.element, aim.target);
        (eval.locals, eval.lists, eval.wording) = (&entry.kept.locals, &entry.kept.lists, self.wording_of(entry));
        Some((pick, eval))
    }

    /// A change to a card's text reaches the effect that it has on the stack.
    fn wording_of(self, entry: &'a StackEntry) -> &'a [Value] {
        let this = entry.registers[Register::THIS.index()];
        if entry.card_has_moved || entry.is_trigger { &entry.kept.wording } else { self.wording(this) }
    }

    /// Tests a target as if it were being picked now.
    pub fn loss(self, solver: &mut Solver, entry: &'a StackEntry, aim: &Aim) -> Option<Loss> {
        let (pick, eval) = self.targeting(entry, aim)?;
        let Selection { among, condition, reason, element, .. } = &pick.selection;
        let has_left =
            aim.target.entry().is_some() && self.world.entry(aim.target).is_none_or(|other| !other.is_on_stack);
        if aim.has_moved || has_left || aim.target.is_empty() {
            return Some(if aim.has_moved { Loss::Moved } else { Loss::Gone });
        }
        let outer = self.meter.source.replace(Some(entry.card));
        let is_among = eval.is_among(aim.target, among);
        eval.set(*element, aim.target);
        let unfit =
            (!is_among).then_some(among).or_else(|| condition.as_ref().filter(|condition| !eval.holds(condition)));
        let chain = [Action::new(OperationId::PICK, &[eval.value(&pick.player), aim.target, (*reason).into()])];
        let loss = match unfit {
            Some(part) => Some(Loss::Unfit(part.span)),
            None if solver.lets_through(self, &chain, Cause::Choice, Scrutiny::Whole) => None,
            None => solver.last_step(self, &chain).blockers().next().map(|found| Loss::Barred(found.instance)),
        };
        self.meter.source.set(outer);
        loss
    }
}

impl Machine<'_> {
    /// Notes what a `targets` sentence has just picked.
    pub(super) fn take_aim(&mut self, frame: &Frame, pick: &Pick, wanted: usize) {
        let (state, aim) = (&mut *self.state, |target| Aim {
            frame: frame.first_list,
            step: frame.step,
            target,
            has_moved: false,
            is_pushed: false,
        });
        state.world.aims.retain(|aim| aim.frame != frame.first_list || !aim.is_pushed);
        let picked = &state.lists[frame.first_list + 1];
        let is_missing = picked.is_empty() && !pick.up_to && wanted > 0;
        state.world.aims.extend(picked.iter().copied().chain(is_missing.then_some(Value::EMPTY)).map(aim));
    }

    pub(super) fn push(&mut self, frame: &mut Frame, name: Value, is_trigger: bool, exit: usize) -> Next {
        let (Some([push, ..]), false) = (self.game.schema().stack, std::mem::take(&mut frame.awaits)) else {
            frame.done = self.state.outcome.done;
            return Next::Jump(exit);
        };
        let (state, body) = (&mut *self.state, &self.game.code().bodies[frame.body]);
        let aims: Vec<Aim> = state.world.aims.iter().copied().filter(|aim| aim.frame == frame.first_list).collect();
        state.world.aims.iter_mut().for_each(|aim| aim.is_pushed |= aim.frame == frame.first_list);
        if !aims.is_empty() && aims.iter().all(|aim| aim.target.is_empty()) {
            frame.done = false;
            return Next::Jump(exit);
        }
        self.meter.bound(
            state.world.stack().count() + 1,
            cardlaw_lang::limits::PILED_UP,
            "entries on the stack",
            body.span,
        );
        let kept = Arc::new(Kept {
            locals: state.locals[frame.first_local..][..body.locals].to_vec(),
            lists: state.lists[frame.first_list + Frame::WORKING_LISTS..][..body.lists].to_vec(),
            wording: state.lists[frame.first_list + Frame::WORDING].clone(),
        });
        let (id, &Frame { body, step, registers, .. }) = (EntryId(state.world.tick() as u32), &*frame);
        let entry = StackEntry {
            id,
            is_on_stack: false,
            name,
            is_trigger,
            card: frame.card(),
            card_has_moved: false,
            body,
            step: step + 1,
            registers,
            kept,
            aims,
        };
        let action = Action::new(push, &[entry.originator(), id.into()]);
        state.world.add_entry(entry);
        frame.awaits = true;
        match self.start(Operation::new(action, Cause::Effect, frame.lineage)) {
            Some(_) => self.push(frame, name, is_trigger, exit),
            None => Next::Wait,
        }
    }

    fn losses(&mut self, entry: Value) -> Vec<(Aim, Loss)> {
        let scene = scene!(self);
        let Some(entry) = scene.world.entry(entry) else { return Vec::new() };
        entry.aims.iter().filter_map(|aim| Some((*aim, scene.loss(self.solver, entry, aim)?))).collect()
    }

    fn tell_of_losses(&mut self, entry: Value, losses: &[(Aim, Loss)]) {
        let game = self.game;
        for &(Aim { target, .. }, loss) in losses.iter().filter(|(aim, _)| !aim.target.is_empty()) {
            self.note(|state| {
                let loss = match loss {
                    Loss::Moved => Loss::Moved,
                    Loss::Gone => Loss::Gone,
                    Loss::Unfit(span) => Loss::Unfit(span),
                    Loss::Barred(rule) => Loss::Barred(Cited::new(game, state, rule)),
                };
                Entry::LostTarget {
                    entry: state.entry_words(game, entry),
                    target,
                    seen_by: state.witnesses_of(game, &[target]),
                    loss,
                }
            });
        }
    }

    /// Turns the resolving of an entry that has lost all its targets into a cancelling, which no rule can stop.
    pub(super) fn cancel_if_aimless(&mut self, operation: &mut Operation) {
        let (last, entry) = (operation.chain.len() - 1, operation.current().arguments[1]);
        let losses = self.losses(entry);
        let is_aimless =
            !losses.is_empty() && self.state.world.entry(entry).is_some_and(|entry| entry.aims.len() == losses.len());
        if let Some([.., cancel]) = self.game.schema().stack.filter(|_| is_aimless) {
            self.tell_of_losses(entry, &losses);
            (operation.chain[last].operation, operation.is_cleared) = (cancel, true);
        }
    }

    /// Takes an entry off the stack and starts its block, with the targets that it has lost left out.
    pub(super) fn resolve(&mut self, value: Value, lineage: Lineage) -> bool {
        let Some(entry) = self.state.world.entry(value).filter(|entry| entry.is_on_stack) else { return false };
        let (mut kept, &StackEntry { body, step, mut registers, .. }) = ((*entry.kept).clone(), entry);
        kept.wording = scene!(self).wording_of(entry).to_vec();
        let losses = self.losses(value);
        for (aim, _) in &losses {
            let (Step::Pick(pick), _) = &self.game.code().bodies[body].steps[aim.step] else { continue };
            let name = match pick.selection.into {
                Variable::Register(register) => &mut registers[register.index()],
                Variable::Local(slot) => &mut kept.locals[slot],
                Variable::List(slot) => {
                    kept.lists[slot].retain(|element| *element != aim.target);
                    continue;
                }
            };
            *name = if *name == aim.target { Value::EMPTY } else { *name };
        }
        self.tell_of_losses(value, &losses);
        self.state.world.set_on_stack(self.game, value, false);
        self.push_frame(body, registers, Some(&kept), lineage);
        if let Some(Task::Effect(frame)) = self.state.tasks.last_mut() {
            frame.step = step;
        }
        true
    }
}
