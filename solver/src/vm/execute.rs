//! Runs the innermost frame, and carries out the instructions that change the game.

use cardlaw_lang::diagnostic::{Diagnostic, ErrorCode};
use cardlaw_lang::ids::*;
use cardlaw_lang::program::*;

use super::interpreter::Run;
use super::writer::Writer;
use crate::compile::{Assembly, Label, Op, Routine, Slot};
use crate::state::{Frame, Lack, Outcome, Paying, State};
use crate::vm::Machine;

/// Where a frame goes after an instruction.
pub enum Next {
    Onward,
    Jump(Label),
    /// It goes on from here once the frames above it have ended, or its question has been dealt with.
    Wait(Label),
    End,
}

impl Next {
    #[inline(always)]
    fn jump_if(holds: bool, label: Label) -> Next {
        if holds { Next::Jump(label) } else { Next::Onward }
    }

    #[inline(always)]
    fn wait_if(holds: bool, label: Label) -> Next {
        if holds { Next::Wait(label) } else { Next::Onward }
    }
}

impl Machine<'_> {
    /// Runs the innermost frame until it ends or waits.
    #[inline(always)]
    pub(super) fn run_frame(&mut self) {
        let routine = self.newest.take().unwrap_or_else(|| self.game.library().task(self.frame().task));
        self.run_routine(routine);
    }

    #[inline(always)]
    pub(super) fn run_routine(&mut self, routine: &Routine) {
        let (code, depth) = (routine.assembly(self.is_watched), self.state.frames.len() - 1);
        let Frame { first_slot, first_list, resume, .. } = self.state.frames[depth];
        let mut place = code.place(Label(resume));
        loop {
            let State { world, slots, lists, batch, waiting, request, fates_changed, frames, outcome, .. } =
                &mut *self.state;
            let (game, meter, lists) = (self.game, self.meter, &mut lists[first_list as usize..]);
            let mut run = Run { game, meter, partial: None, code, lists, listing: &mut self.scratch.listing, place };
            let mut writer = Writer {
                world,
                batch,
                waiting,
                request,
                frame: &frames[depth],
                outcome,
                fates_changed: *fates_changed,
                is_watched: self.is_watched || self.census.is_some(),
            };
            let op = run.interpret(&mut writer, slots.with_room(first_slot as usize));
            let Some(op) = op.filter(|_| !meter.has_failed()) else { return };
            place = run.place;
            let next = match *op {
                Op::EndEffect { result } => self.end_effect(result),
                Op::EndOperation { done, value } => self.end_operation(done, value),
                _ => self.execute(op, code, &mut place),
            };
            if self.is_stopped {
                return self.place_shortfall(code.spans[place - 1]);
            }
            match next {
                Next::Onward => {}
                Next::Jump(label) => place = code.place(label),
                Next::Wait(label) => return self.state.frames[depth].resume = label.0,
                Next::End => return self.pop_frame(),
            }
        }
    }

    /// `place` is that of the next instruction.
    #[inline(never)]
    fn execute(&mut self, op: &Op, code: &Assembly, place: &mut usize) -> Next {
        let (game, at) = (self.game, *place - 1);
        let span = || code.spans[at];
        match *op {
            Op::Repeat { to } => {
                self.count_steps(1, |_| span());
                *place = if self.is_stopped { *place } else { to.0 as usize };
            }
            Op::Tick { count } => {
                self.count_steps(u32::try_from(self.get(count).count()).unwrap_or(u32::MAX), |_| span())
            }
            Op::Assign { property, holder, value } => self.assign(property, self.get(holder), self.get(value), span),
            Op::AssignList { property, holder, from, change } => {
                self.assign_list(property, self.get(holder), from, change, span())
            }
            Op::StartTurn { is_in_turn, player } => {
                if let Some(seat) = self.seat_at(player) {
                    self.start_turn(seat, is_in_turn);
                }
            }
            Op::HandOver { player } => {
                if let Some(seat) = self.seat_at(player) {
                    self.state.world.hand_to(game, seat);
                }
            }
            Op::Call { again, ref site, then } => {
                self.call(site, again);
                return Next::Wait(then);
            }
            Op::Outcome { undone, .. } => return Next::Jump(undone),
            Op::TakeDone { accepting } => {
                let Outcome { operation, done, .. } = self.state.outcome;
                self.set_done(done && (!accepting || operation == OperationId::ACCEPT));
            }
            Op::AnyCopy { ref site, copies, position, from_anywhere } => {
                self.choose_copy(&site.links[0], copies, position.into(), from_anywhere)
            }
            Op::Create { card, original, zone, step } => {
                self.create(card, self.get(original), self.get(zone), step as usize, span())
            }
            Op::Pack { to, list } => {
                let set = self.pack(list, span());
                self.set(to, set);
            }
            Op::Choose { operation, list, then } => {
                self.choose_set(operation, list, span());
                return Next::Wait(then);
            }
            Op::Hands { list, first, kind, rounds } => self.list_hands(list, self.get(first), kind, rounds),
            Op::Roll { to, low, high, is_decimal, is_depth } => {
                let rolled = self.roll([self.get(low), self.get(high)], is_decimal, is_depth);
                self.set(to, rolled);
            }
            Op::Stash { list, step } => self.stash(list, step as usize),
            Op::Unstash { list, step } => self.unstash(list, step as usize),
            Op::OpenBatch { operation: Some(operation), cards, may_ask } => self.open_batch(operation, cards, may_ask),
            Op::OpenBatch { operation: None, .. } => self.open_block_batch(),
            Op::CloseBatch => self.close_batch(),
            Op::Renew { card } => {
                let card = self.get(card).item().inspect(|&card| self.state.world.renew(game, card));
                self.set_done(card.is_some());
            }
            Op::OpenCost if self.frame().paying == Paying::No => self.frame_mut().paying = Paying::Own,
            Op::CloseCost => self.close_cost(),
            Op::Audit { ref lack, short } => {
                if let Some(lack) = lack.as_deref().filter(|_| !self.state.is_done(self.frame())) {
                    self.fall_short(|_| *lack);
                }
                return Next::jump_if(self.frame().is_short, short);
            }
            Op::PushEntry { step, then, exit } => {
                return if self.push_entry(step as usize) { Next::Wait(then) } else { Next::Jump(exit) };
            }
            Op::CopyEntry { to, entry } => {
                let copy = self.copy_entry(self.get(entry));
                self.set(to, copy);
            }
            Op::ListTargets { list, entry, place } => {
                *self.list_mut(list) = self.list_targets(self.get(entry), self.get(place)).unwrap_or_default()
            }
            Op::Retarget { entry, place, targets } => {
                let targets = std::mem::take(self.list_mut(targets));
                let is_done = self.retarget(self.get(entry), self.get(place), &targets);
                self.set_done(is_done);
            }
            Op::Recall { to, card } => {
                let was = self.recall(self.get(card));
                self.set(to, was);
            }
            Op::Lapse => self.end_lapsed_rules(),
            Op::LetGo => self.let_go(),
            Op::LetGoLate => self.let_go_late(),
            Op::BeginPick { player, most, exit } => return Next::jump_if(!self.begin_pick(player, most), exit),
            Op::AskPick { ref pick } => return self.ask_pick(pick, span()),
            Op::TakePick { ref pick } => return Next::Jump(if self.take_pick() { pick.again } else { pick.exit }),
            Op::EndPick { ref pick, unfit } => return Next::jump_if(!self.end_pick(pick), unfit),
            Op::AskOffer { player, step, again, answered } => {
                let has_asked = self.ask_offer(self.get(player), step as usize, answered, span());
                return Next::wait_if(has_asked, again);
            }
            Op::Show { player, cards, to_all, pointing } => self.show(self.get(player), cards, to_all, pointing),
            Op::AddRule { addition, until_turn } => self.add_rule(addition, self.get(until_turn).seat()),
            Op::RemoveRule { name } => {
                let was_there = self.remove_rule(name, self.register(Register::THIS).item());
                self.set_done(was_there);
            }
            Op::RemoveStep { step } => {
                let was_there = self.remove_step(self.get(step));
                self.set_done(was_there);
            }
            Op::RemoveThisRule if let Some(rule) = self.frame().rule => self.remove_instance(rule),
            Op::Halt => self.state.waiting.retain(|firing| game.code().rules[firing.instance.rule].step.is_none()),
            Op::Fail { step } => {
                let message = self
                    .observer
                    .and_then(|observer| observer.words(game, self.state, &self.body().steps[step as usize].0));
                let failure =
                    Diagnostic::error(ErrorCode::RuleFailed, span(), message.map(|(_, text)| text).unwrap_or_default());
                self.fail(failure.help("the game's own rules stop it here, with `fail`"));
            }

            Op::Unpaid => self.fall_short(|_| Lack::Nothing),
            Op::Unmet { step } => {
                self.fall_short(|this| Lack::Requirement(this.frame().body().unwrap_or(BodyId::NOTHING), step as usize))
            }
            Op::CheckEntry { entry, resolves, gone, aimless } => {
                if !self.state.world.entry(self.get(entry)).is_some_and(|entry| entry.is_on_stack) {
                    return Next::Jump(gone);
                }
                return Next::jump_if(resolves && self.give_up_if_aimless(self.get(entry)), aimless);
            }
            Op::Settle { ref site, again, answered } => {
                return Next::wait_if(self.settle_argument(site, answered), again);
            }
            Op::Judge { tries_cost, ref site, refused } => {
                return Next::jump_if(!self.judge(site, tries_cost), refused);
            }
            Op::Replace { ref site, again, replaced } => return self.replace(site, again, replaced),
            Op::Before { ref site, then } => {
                self.start_before_triggers(site);
                return Next::Wait(then);
            }
            Op::Record { counter, first, level, ref site } => self.record(counter, first, level.into(), site),
            Op::NoteFormer { card, destination } => self.note_former(self.get(card), self.get(destination)),
            Op::Move { card, destination, has_depth, ref site } => {
                if let Some((card, destination)) = self.get(card).item().zip(self.get(destination).zone()) {
                    self.move_card(card, destination, has_depth, site);
                }
            }
            Op::EnterBody { ref site, then, missing } => {
                let (action, frame) = (site.links[site.level].action(self.slots()), self.frame());
                let has_body = self.enter_body(&action, self.lineage_of_body(), frame.paying);
                return if has_body { Next::Wait(then) } else { Next::Jump(missing) };
            }
            Op::Resolve { entry, then, missing } => {
                return if self.resolve(self.get(entry)) { Next::Wait(then) } else { Next::Jump(missing) };
            }
            Op::SetOnStack { entry, is_on_stack } => {
                let entry = self.get(entry);
                self.state.world.set_on_stack(game, entry, is_on_stack)
            }
            Op::Enter { state } if let Some(state) = self.get(state).state() => self.enter(state),
            Op::Shuffle { ref site } => self.shuffle(&site.links[site.level].action(self.slots())),
            Op::Defer { leaves_play, ref site, deferred, .. } => {
                self.defer(site, leaves_play);
                return Next::Jump(deferred);
            }
            Op::Queue { ref site } => self.queue(site),
            Op::Hook(ref hook) => self.hook(hook),
            _ => {}
        }
        Next::Onward
    }

    /// The player in a slot, if they are playing. `done` says whether they are.
    #[inline(always)]
    fn seat_at(&mut self, player: Slot) -> Option<Seat> {
        let seat = self.get(player).seat().filter(|seat| seat.index() < self.state.world.players);
        self.set_done(seat.is_some());
        seat
    }

    #[inline(always)]
    fn end_operation(&mut self, done: bool, value: Slot) -> Next {
        let operation = self.frame().task.operation();
        // Whoever asked needs to know what was picked, even if a trigger replaced the pick.
        let value = self.get(if operation == OperationId::PICK { Slot::at(parameter::CARD) } else { value });
        self.state.outcome = Outcome { operation, done, value };
        Next::End
    }

    #[inline(always)]
    fn end_effect(&mut self, result: Slot) -> Next {
        let (Frame { paying, is_short, .. }, depth, value) =
            (*self.frame(), self.state.frames.len() - 1, self.get(result));
        if paying == Paying::Own {
            self.close_cost();
        }
        if !self.state.world.aims.is_empty() {
            self.state.world.aims.retain(|aim| aim.frame != depth);
        }
        (self.state.outcome.done, self.state.outcome.value) = (!is_short, value);
        Next::End
    }
}
