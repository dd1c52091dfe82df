//! `on the stack:`, and what becomes of an entry and its targets.

use std::sync::Arc;

use cardlaw_lang::ids::*;
use cardlaw_lang::limits;
use cardlaw_lang::program::*;
use cardlaw_lang::value::Value;

use super::machine::context;
use crate::state::{
    Action, Aim, Captured, Cited, Entry, FIRST_LOCAL, FIRST_OWN_LIST, Loss, RESULTS, StackEntry, Start, WORDING,
};
use crate::vm::{Bearer, EvalContext, Machine};

impl<'a> EvalContext<'a> {
    /// A change to a card's text reaches the effect that it has on the stack.
    pub fn wording_of(self, entry: &'a StackEntry) -> &'a [Value] {
        let this = entry.registers[Register::THIS.index()];
        if entry.card_has_moved || entry.is_trigger { &entry.kept.wording } else { self.wording(this) }
    }

    /// Tests a target as if it were being picked now. The world's source must be the entry's card.
    pub fn loss(self, entry: &'a StackEntry, aim: &Aim) -> Option<Loss> {
        let (Step::Pick(pick), _) = &self.game.code().bodies[entry.body].steps[aim.step] else { return None };
        let has_left =
            aim.target.entry().is_some() && self.world.entry(aim.target).is_none_or(|other| !other.is_on_stack);
        if aim.has_moved || has_left || aim.target.is_empty() {
            return Some(if aim.has_moved { Loss::Moved } else { Loss::Gone });
        }
        let (_, routine) = self.game.library().body(entry.body).targets.iter().find(|(step, _)| *step == aim.step)?;
        let (passed, player) = self.meter.with_scratch(|scratch| {
            let [this, owner] = [Register::THIS, Register::OWNER].map(|register| entry.registers[register.index()]);
            let (Captured { locals, lists, .. }, wording) = (&*entry.kept, self.wording_of(entry));
            scratch.load(routine, &entry.registers);
            scratch.stand_for(routine, Bearer { this, owner, locals, lists, wording });
            scratch.slots[routine.results[0].index()] = aim.target;
            (self.run(routine, scratch).count(), scratch.result(routine, 1))
        });
        let Selection { among, condition, reason, .. } = &pick.selection;
        if let Some(unfit) = [Some(among), condition.as_ref()].get(passed).copied().flatten() {
            return Some(Loss::Unfit(unfit.span));
        }
        let examination =
            self.examine_step(Action::new(OperationId::PICK, &[player, aim.target, (*reason).into()]), Cause::Choice);
        examination.blockers().next().map(|found| Loss::Barred(found.instance))
    }
}

impl Machine<'_> {
    /// Notes what a `targets` sentence has just picked.
    pub(super) fn take_aim(&mut self, pick: &Pick, step: usize, wanted: usize) {
        let (frame, picked) = (self.state.frames.len() - 1, self.named_list(RESULTS).to_vec());
        let aims = &mut self.state.world.aims;
        aims.retain(|aim| aim.frame != frame || !aim.is_pushed);
        let is_missing = picked.is_empty() && !pick.up_to && wanted > 0;
        let aim = |target| Aim { frame, step, target, has_moved: false, is_pushed: false };
        aims.extend(picked.into_iter().chain(is_missing.then_some(Value::EMPTY)).map(aim));
    }

    /// Starts to put the block after this step on the stack, unless it has to have a target and has none.
    #[inline(never)]
    pub(super) fn push_entry(&mut self, step: usize) -> bool {
        let (depth, frame) = (self.state.frames.len() - 1, *self.frame());
        let (Some([push, ..]), Some(body), &(Step::Push { name, is_trigger, .. }, _)) =
            (self.game.schema().stack, frame.body(), &self.body().steps[step])
        else {
            return false;
        };
        let aims: Vec<Aim> = self.state.world.aims.iter().copied().filter(|aim| aim.frame == depth).collect();
        self.state.world.aims.iter_mut().for_each(|aim| aim.is_pushed |= aim.frame == depth);
        if !aims.is_empty() && aims.iter().all(|aim| aim.target.is_empty()) {
            self.set_done(false);
            return false;
        }
        self.bound_stack();
        let (id, names) = (EntryId(self.state.world.tick() as u32), self.state.names(&frame));
        let kept = Arc::new(Captured {
            locals: names[FIRST_LOCAL..].to_vec(),
            lists: self.state.named_lists(&frame).iter().skip(FIRST_OWN_LIST).cloned().collect(),
            wording: self.named_list(WORDING).to_vec(),
        });
        let entry = StackEntry {
            id,
            is_on_stack: false,
            name,
            is_trigger,
            is_copy: false,
            rule: frame.rule,
            event: if self.game.schema().asks_of_events { self.running_event() } else { Vec::new() },
            card: self.state.card_of(&frame),
            card_has_moved: false,
            body,
            step: step + 1,
            registers: std::array::from_fn(|at| names[at]),
            kept,
            aims,
        };
        let action = Action::new(push, &[entry.originator(), id.into()]);
        self.state.world.add_entry(self.game, entry);
        self.start_operation(&[action], Start::Step, frame.lineage);
        true
    }

    pub(super) fn bound_stack(&self) {
        self.meter.bound(
            self.state.world.stack().count() + 1,
            limits::PILED_UP,
            "entries on the stack",
            self.body().span,
        );
    }

    /// The event of the running trigger, or the operation whose body this is, and what that stands for.
    fn running_event(&self) -> Vec<Value> {
        if let Some(list) = self.body().event {
            return self.named(Variable::List(list)).to_vec();
        }
        let [.., caller, _] = &self.state.frames[..] else { return Vec::new() };
        let mut links =
            self.game.code().chain(caller.task.operation()).zip(self.state.names(caller).chunks(limits::PARAMETERS));
        let first =
            links.next().filter(|_| caller.body().is_none()).map(|(operation, given)| Action::new(operation, given));
        first.into_iter().flat_map(|action| self.context().chain(action)).flat_map(|link| link.row()).collect()
    }

    fn losses(&mut self, value: Value) -> Vec<(Aim, Loss)> {
        let Some(entry) = self.state.world.entry(value).filter(|entry| !entry.aims.is_empty()) else {
            return Vec::new();
        };
        let (outer, card) = (self.state.world.source(), entry.card);
        self.state.world.set_source(self.game, card);
        let (context, entry) = (self.context(), self.state.world.entry(value));
        let aims = entry.into_iter().flat_map(|entry| entry.aims.iter().map(move |aim| (entry, aim)));
        let losses = aims.filter_map(|(entry, aim)| Some((*aim, context.loss(entry, aim)?))).collect();
        self.state.world.set_source(self.game, outer);
        losses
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
                    entry: state.entry_name(game, entry),
                    target,
                    seen_by: state.witnesses_of(game, &[target]),
                    loss,
                }
            });
        }
    }

    /// Gives whether an entry has lost all its targets, and if so tells of that.
    #[inline(never)]
    pub(super) fn give_up_if_aimless(&mut self, entry: Value) -> bool {
        let losses = self.losses(entry);
        let is_aimless =
            !losses.is_empty() && self.state.world.entry(entry).is_some_and(|entry| entry.aims.len() == losses.len());
        if is_aimless {
            self.tell_of_losses(entry, &losses);
        }
        is_aimless
    }

    /// Takes an entry off the stack and starts its block, with the targets that it has lost left out.
    #[inline(never)]
    pub(super) fn resolve(&mut self, value: Value) -> bool {
        let Some(entry) = self.state.world.entry(value).filter(|entry| entry.is_on_stack) else { return false };
        let (mut kept, &StackEntry { body, step, mut registers, .. }) = ((*entry.kept).clone(), entry);
        kept.wording = context!(self).wording_of(entry).to_vec();
        let (losses, lineage) = (self.losses(value), self.lineage_of_body());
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
        let resume = self.game.library().body(body).steps[step].0;
        self.start_effect(body, &registers, Some(&kept), lineage).resume = resume;
        true
    }
}
