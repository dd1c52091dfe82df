//! Steps through the body of a trigger or an operation.

use std::cell::Cell;
use std::sync::Arc;

use cardlaw_lang::diagnostic::Diagnostic;

use cardlaw_lang::ids::*;
use cardlaw_lang::program::*;
use cardlaw_lang::source::Span;
use cardlaw_lang::value::{DECIMAL_SCALE, Value};

use super::{Frame, Machine, Outcome, Paying, State, Task};
use crate::action::Action;
use crate::compiled_code::CompiledStep;
use crate::eval::{Compiled, Eval, Scene};
use crate::log::Entry;
use crate::secrets::Pointing;

/// Where an effect goes after a step.
pub enum Next {
    Onward,
    Jump(usize),
    /// The step is not over: it waits for an operation or an answer.
    Wait,
}

impl Machine<'_> {
    #[inline]
    pub(super) fn eval<'e>(&'e self, frame: &Frame) -> Eval<'e> {
        self.state.eval_in(self.scene(), frame)
    }

    pub(super) fn run_effect(&mut self, mut frame: Frame) {
        let (body, depth) = (&self.game.code().bodies[frame.body], self.state.tasks.len());
        let compiled = self.game.compiled_body(frame.body);
        while let Some((step, span)) = body.steps.get(frame.step) {
            let is_jump = matches!(compiled[frame.step], CompiledStep::Jump(_));
            if !is_jump && !frame.awaits && !self.count_step(body.span) || self.meter.has_failed() {
                return;
            }
            if self.state.knowledge.is_some() {
                self.note_step(&frame, step);
            }
            if self.onlooker.is_some() {
                self.look_at_step(&frame, step);
            }
            let CompiledStep::Act(operands) = &compiled[frame.step] else {
                frame.step = self.run_pure_steps(&frame, compiled);
                continue;
            };
            let next = self.step(&mut frame, step, operands, *span);
            if frame.paying != Paying::No && !self.audit(&frame, step, *span, &next) {
                return;
            }
            match next {
                Next::Onward => frame.step += 1,
                Next::Jump(step) => frame.step = step,
                Next::Wait => return self.state.tasks.insert(depth, Task::Effect(frame)),
            }
        }
        if body.has_cost {
            self.close_cost(&mut frame);
        }
        if body.pushes {
            self.state.world.aims.retain(|aim| aim.frame != frame.first_list);
        }
        let state = &mut *self.state;
        state.locals.truncate(frame.first_local);
        state.lists[frame.first_list..state.lists_used].iter_mut().for_each(Vec::clear);
        state.lists_used = frame.first_list;
        state.outcome = Outcome { value: frame.result, ..state.outcome };
    }

    /// Runs steps that only test and name values, for as long as none has to be watched. Gives the step to go on from.
    fn run_pure_steps(&mut self, frame: &Frame, steps: &[CompiledStep]) -> usize {
        let allowed =
            if self.state.knowledge.is_some() || self.onlooker.is_some() { 0 } else { self.unwatched_steps() };
        let State { world, locals, lists, .. } = &mut *self.state;
        let mut eval = frame.eval(Scene { game: self.game, world, meter: self.meter, partial: None }, lists);
        eval.changing_locals = Cell::from_mut(&mut locals[frame.first_local..]).as_slice_of_cells();
        // The caller has counted the first.
        let (mut at, mut taken) = (frame.step, u32::from(matches!(steps[frame.step], CompiledStep::Jump(_))));
        loop {
            at = match steps.get(at) {
                Some(CompiledStep::Jump(target)) => {
                    at = *target;
                    continue;
                }
                Some(CompiledStep::JumpUnless(test, target)) if taken <= allowed => {
                    if test.holds(&eval) {
                        at + 1
                    } else {
                        *target
                    }
                }
                Some(CompiledStep::Let(slot, value)) if taken <= allowed => {
                    eval.changing_locals[*slot].set(value.value(&eval));
                    at + 1
                }
                _ => break,
            };
            taken += 1;
        }
        self.steps += taken - 1;
        at
    }

    #[inline]
    fn step(&mut self, frame: &mut Frame, step: &Step, operands: &[Compiled], span: Span) -> Next {
        match step {
            Step::Assign(assignment) => self.assign(frame, assignment, operands, span),
            // These are pure.
            Step::Jump(_) | Step::JumpUnless(..) | Step::Return(None) => {}
            Step::CountDown { left, exit } => {
                let left = &mut self.state.locals[frame.first_local + left];
                let Some(more) = left.number().filter(|more| *more > 0) else { return Next::Jump(*exit) };
                *left = Value::from_number(more - 1).into();
            }
            Step::Next { list, cursor, into, exit } => {
                let cursor = &mut self.state.locals[frame.first_local + cursor];
                let at = cursor.number().unwrap_or(0) as usize;
                *cursor = Value::from_count(at + 1);
                let Some(&element) = self.list_mut(frame, *list).get(at) else { return Next::Jump(*exit) };
                self.store(frame, *into, &[element]);
            }
            Step::Perform(call) => return self.perform(frame, call, operands),
            Step::Deal(deal) => return self.deal(frame, deal),
            Step::Roll { low, high, into, is_depth } => self.roll(frame, [low, high], *into, *is_depth),
            Step::Tell { players, text } if self.log.is_some() => {
                let eval = self.eval(frame);
                let told =
                    (eval.collect(players).into_iter().filter_map(Value::seat).collect(), Entry::Told(eval.fill(text)));
                self.confide(|_| told);
            }
            Step::Tell { .. } => {}
            Step::Stash { names, list } => names.iter().for_each(|&name| self.stash(frame, name, *list)),
            Step::Unstash { names, list } => self.unstash(frame, names, *list),
            Step::OpenCost if frame.paying == Paying::No => frame.paying = Paying::Own,
            Step::OpenCost => {}
            Step::CloseCost if self.close_cost(frame) => {}
            Step::CloseCost => return Next::Wait,
            Step::Push { name, is_trigger, exit } => return self.push(frame, *name, *is_trigger, *exit),
            Step::Renew(card) => {
                frame.done = self
                    .eval(frame)
                    .value(card)
                    .item()
                    .inspect(|&card| self.state.world.renew(self.game, card))
                    .is_some()
            }
            Step::OpenBatch => self.open_block_batch(),
            Step::CloseBatch => self.close_batch(),
            Step::Find(selection) => return self.find(frame, selection),
            Step::Pick(pick) => return self.pick(frame, pick, span),
            Step::Offer(offer) => return self.offer(frame, offer, span),
            Step::Take { cards, count, into } => {
                let count = super::series::as_count(self.eval(frame).value(count));
                let mut taken = self.gather(frame, cards);
                frame.done = taken.len() >= count;
                taken.truncate(count);
                self.store(frame, *into, &taken);
                self.solver.spare_list = taken;
            }
            Step::Show { player, cards, to_all } => self.show(frame, player, cards, *to_all),
            Step::AddRule(addition) => self.add_rule(frame, *addition),
            Step::RemoveRule(name) => {
                frame.done = self.remove_rule(*name, frame.registers[Register::THIS.index()].item())
            }
            Step::RemoveStep(step) => frame.done = self.remove_step(self.eval(frame).value(step)),
            Step::RemoveThisRule => frame.rule.into_iter().for_each(|rule| self.remove_instance(rule)),
            Step::Halt => self.halt(),
            Step::Warn(text) if self.log.is_some() => {
                let warning = Entry::Warning(self.eval(frame).fill(text));
                self.note(|_| warning);
            }
            Step::Warn(_) => {}
            Step::Fail(text) => {
                let failure = Diagnostic::error(span, self.eval(frame).fill(text))
                    .help("the game's own rules stop it here, with `fail`");
                self.state.failure = Some(Arc::new(failure));
                return Next::Wait;
            }
            Step::RequestTransition(target) => {
                let (player, target) = (frame.registers[Register::ACTOR.index()], self.eval(frame).value(target));
                if !target.is_empty() {
                    self.state.request = Some((Action::new(OperationId::TRANSITION, &[player, target]), frame.lineage));
                }
            }
            Step::Return(Some(value)) => {
                frame.result = self.eval(frame).value(value);
                return Next::Jump(usize::MAX);
            }
        }
        Next::Onward
    }

    /// A list's elements, in the solver's spare list. Put that back afterwards, and nothing is allocated.
    #[inline]
    pub(super) fn gather(&mut self, frame: &Frame, list: &Expr) -> Vec<Value> {
        let mut elements = std::mem::take(&mut self.solver.spare_list);
        elements.clear();
        self.eval(frame).extend(&mut elements, list);
        elements
    }

    #[inline]
    pub(super) fn list_mut(&mut self, frame: &Frame, slot: usize) -> &mut Vec<Value> {
        &mut self.state.lists[frame.first_list + Frame::WORKING_LISTS + slot]
    }

    /// Gives a list these elements, or a single name the first of them.
    #[inline]
    pub(super) fn store(&mut self, frame: &mut Frame, variable: Variable, elements: &[Value]) {
        let first = elements.first().copied().unwrap_or_default();
        match variable {
            Variable::Register(register) => frame.registers[register.index()] = first,
            Variable::Local(slot) => self.state.locals[frame.first_local + slot] = first,
            Variable::List(slot) => elements.clone_into(self.list_mut(frame, slot)),
        }
    }

    fn roll(&mut self, frame: &mut Frame, [low, high]: [&Expr; 2], into: Variable, is_depth: bool) {
        let (eval, is_decimal) = (self.eval(frame), low.ty == Type::DECIMAL);
        let mut bounds = eval.value(low).number().zip(eval.value(high).number());
        if is_depth {
            let deepest = if is_decimal { DECIMAL_SCALE } else { i64::MAX };
            bounds = bounds.map(|bounds| self.mend_depths(frame.registers[Register::ACTOR.index()], bounds, deepest));
        }
        let rolled = bounds.filter(|(low, high)| low <= high).map(|(from, to)| {
            let is_half_open = is_decimal && from < to;
            self.state.chance.between(from, to - i64::from(is_half_open))
        });
        self.store(frame, into, &[rolled.and_then(Value::from_number).into()]);
    }

    /// Puts a name's value by, as its length and then its elements.
    fn stash(&mut self, frame: &Frame, name: Variable, list: usize) {
        let mut values = std::mem::take(self.list_mut(frame, list));
        let (eval, start) = (self.eval(frame), values.len());
        let value = Expr { kind: ExprKind::Variable(name), ty: Type::ANY, span: Span::default() };
        values.push(Value::ZERO);
        if let Variable::List(_) = name {
            eval.extend(&mut values, &value)
        } else {
            values.push(eval.value(&value))
        }
        values[start] = Value::from_count(values.len() - start - 1);
        *self.list_mut(frame, list) = values;
    }

    fn unstash(&mut self, frame: &mut Frame, names: &[Variable], list: usize) {
        let (mut values, mut next) = (std::mem::take(self.list_mut(frame, list)), 0);
        for &name in names {
            let end = next + 1 + super::series::as_count(values[next]);
            self.store(frame, name, &values[next + 1..end]);
            next = end;
        }
        values.drain(..next);
        *self.list_mut(frame, list) = values;
    }

    fn show(&mut self, frame: &mut Frame, player: &Expr, cards: &Expr, to_all: bool) {
        let Some(player) = self.eval(frame).value(player).seat() else { return frame.done = false };
        let pointing = self.log.as_ref().map(|_| Pointing::of(cards, &self.game.code().bodies[frame.body].steps));
        let (cards, seats) = (self.gather(frame, cards), if to_all { Seats::ALL } else { player.into() });
        for card in cards.iter().filter_map(|card| card.item()) {
            self.state
                .knowledge
                .iter_mut()
                .zip(pointing)
                .for_each(|(knowledge, pointing)| knowledge.show(card, seats, pointing));
            match self.state.looked.iter_mut().find(|(seen, _)| *seen == card) {
                Some((_, earlier)) => *earlier = *earlier | seats,
                None => self.state.looked.push((card, seats)),
            }
        }
        let game = self.game;
        self.note(|state| Entry::Shown {
            player,
            cards: cards.clone(),
            to_all,
            seen_by: state.witnesses_of(game, &cards),
        });
        self.solver.spare_list = cards;
    }
}
