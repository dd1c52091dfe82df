//! Steps through the body of a trigger or an operation.

use std::sync::Arc;

use cardlaw_lang::ids::*;
use cardlaw_lang::program::*;
use cardlaw_lang::source::Span;
use cardlaw_lang::value::{Arithmetic, Value};

use super::{Frame, Machine, Outcome, Task, scene};
use crate::action::Action;
use crate::eval::Eval;
use crate::log::Entry;
use crate::world::{Added, Kept};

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
        while let Some((step, span)) = body.steps.get(frame.step) {
            if !matches!(step, Step::Jump(_)) && !frame.awaits && !self.count_step(body.span) || self.meter.has_failed()
            {
                return;
            }
            match self.step(&mut frame, step, *span) {
                Next::Onward => frame.step += 1,
                Next::Jump(step) => frame.step = step,
                Next::Wait => return self.state.tasks.insert(depth, Task::Effect(frame)),
            }
        }
        let state = &mut *self.state;
        state.locals.truncate(frame.first_local);
        state.lists[frame.first_list..state.lists_used].iter_mut().for_each(Vec::clear);
        state.lists_used = frame.first_list;
        state.outcome = Outcome { value: frame.result, ..state.outcome };
    }

    #[inline]
    fn step(&mut self, frame: &mut Frame, step: &Step, span: Span) -> Next {
        match step {
            Step::Assign(assignment) => self.assign(frame, assignment, span),
            Step::Jump(target) => return Next::Jump(*target),
            Step::JumpUnless(condition, _) if self.eval(frame).holds(condition) => {}
            Step::JumpUnless(_, target) => return Next::Jump(*target),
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
            Step::Perform(call) => return self.perform(frame, call),
            Step::Deal { count, from, hand } => return self.deal(frame, count, from, *hand),
            Step::Find(selection) => return self.find(frame, selection),
            Step::Pick(pick) => return self.pick(frame, pick, span),
            Step::Offer { player, declined } => return self.offer(frame, player, *declined, span),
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
            Step::RequestTransition(target) => {
                let (player, target) = (frame.registers[Register::ACTOR.index()], self.eval(frame).value(target));
                if !target.is_empty() {
                    self.state.request = Some((Action::new(OperationId::TRANSITION, &[player, target]), frame.lineage));
                }
            }
            Step::Return(value) => {
                frame.result = value.as_ref().map_or(frame.result, |value| self.eval(frame).value(value));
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
    fn list_mut(&mut self, frame: &Frame, slot: usize) -> &mut Vec<Value> {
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

    /// A scenario's `given X = …`, which stands in no effect.
    pub fn assign_given(&mut self, assignment: &Assignment, span: Span) {
        self.push_frame(BodyId::NOTHING, [Value::EMPTY; _], None, Default::default());
        if let Some(Task::Effect(mut frame)) = self.state.tasks.pop() {
            self.assign(&mut frame, assignment, span);
            self.run_effect(frame);
        }
    }

    fn assign(&mut self, frame: &mut Frame, Assignment { target, change, value }: &Assignment, span: Span) {
        if value.ty.list {
            return self.assign_list(frame, target, *change, value);
        }
        let (game, eval) = (self.game, self.eval(frame));
        let holder = if let Target::Property(_, holder) = target { eval.value(holder) } else { Value::EMPTY };
        let mut value = eval.value(value);
        if let Some(change) = change {
            let old = match target {
                _ if value.is_empty() => return frame.done = false,
                Target::Property(property, _) => self.state.world.property(game, *property, holder),
                Target::Variable(variable) => {
                    eval.value(&Expr { kind: ExprKind::Variable(*variable), ty: Type::NUMBER, span })
                }
                Target::ActivePlayer => Value::EMPTY,
            };
            value = eval.arithmetic(*change, old, value, span);
        }
        match *target {
            _ if self.meter.has_failed() => {}
            Target::Variable(variable) => self.store(frame, variable, &[value]),
            Target::ActivePlayer => {
                frame.done = value
                    .seat()
                    .filter(|seat| seat.index() < self.state.world.players)
                    .inspect(|&seat| self.start_turn(seat))
                    .is_some()
            }
            Target::Property(property, _) => {
                frame.done = self.state.world.set_property(game, property, holder, value);
                self.state.fates_changed |= matches!(property, PropertyId::HAS_WON | PropertyId::HAS_LOST);
                if frame.done {
                    self.note(|state| Entry::Set {
                        property,
                        holder,
                        value,
                        seen_by: holder.item().map_or(u32::MAX, |card| state.witnesses(game, card)),
                    });
                }
            }
        }
    }

    fn assign_list(&mut self, frame: &mut Frame, target: &Target, change: Option<Arithmetic>, value: &Expr) {
        let elements = self.gather(frame, value);
        let list = match target {
            Target::Variable(Variable::List(slot)) => Some(self.list_mut(frame, *slot)),
            Target::Property(property, holder) => {
                let holder = self.eval(frame).value(holder);
                self.state.world.list_property_mut(self.game, *property, holder)
            }
            _ => None,
        };
        match (list, change) {
            (Some(list), None) => list.clone_from(&elements),
            (Some(list), Some(Arithmetic::Add)) => list.extend(&elements),
            (Some(list), Some(_)) => list.retain(|element| !elements.contains(element)),
            (None, _) => frame.done = false,
        }
        // A list that doubles in a loop must run out of work before it runs out of memory.
        self.meter.spend(if change.is_some() { 4 * elements.len() as u64 } else { 0 }, value.span);
        self.solver.spare_list = elements;
    }

    fn show(&mut self, frame: &mut Frame, player: &Expr, cards: &Expr, to_all: bool) {
        let Some(player) = self.eval(frame).value(player).seat() else { return frame.done = false };
        let (cards, seats) = (self.gather(frame, cards), if to_all { u32::MAX } else { 1 << player.0 });
        for card in cards.iter().filter_map(|card| card.item()) {
            match self.state.looked.iter_mut().find(|(seen, _)| *seen == card) {
                Some((_, earlier)) => *earlier |= seats,
                None => self.state.looked.push((card, seats)),
            }
        }
        let game = self.game;
        self.note(|state| Entry::shown(game, state, player, &cards, to_all));
        self.solver.spare_list = cards;
    }

    fn add_rule(&mut self, frame: &Frame, addition: AdditionId) {
        let (mut kept, eval) = (Kept::default(), self.eval(frame));
        for &(from, to) in &self.game.code().additions[addition].keeps {
            let value = Expr { kind: ExprKind::Variable(from), ty: Type::ANY, span: Span::default() };
            match to {
                Variable::List(slot) => {
                    kept.lists.resize_with(kept.lists.len().max(slot + 1), Vec::new);
                    kept.lists[slot] = eval.collect(&value);
                }
                Variable::Local(slot) => {
                    kept.locals.resize(kept.locals.len().max(slot + 1), Value::EMPTY);
                    kept.locals[slot] = eval.value(&value);
                }
                Variable::Register(_) => {}
            }
        }
        let [this, owner, by] =
            [Register::THIS, Register::OWNER, Register::ACTOR].map(|register| frame.registers[register.index()]);
        let serial = self.state.world.tick();
        self.state.world.added.push(Added { addition, serial, this, owner, by, kept: Arc::new(kept) });
        self.note(|_| Entry::RuleAdded(addition));
    }

    /// Removes the rules of this name, but not those of `this`'s other copies. Gives whether there were any.
    fn remove_rule(&mut self, name: RuleNameId, this: Option<ItemId>) -> bool {
        let (schema, code) = (self.game.schema(), self.game.code());
        let is_twin = |other: Option<ItemId>| {
            this.zip(other).is_some_and(|(this, other)| this != other && schema.items[this] == schema.items[other])
        };
        let named = || code.rules.values().filter(|rule| rule.names.contains(&name));
        let before = self.state.world.added.len();
        self.end_rules(|added| {
            !is_twin(added.this.item())
                && (code.additions[added.addition].name == Some(name)
                    || named().any(|rule| rule.home == Home::Added(added.addition)))
        });

        let is_own =
            |this: &ItemId| named().any(|rule| matches!(rule.home, Home::Card(card, _) if card == schema.items[*this]));
        let printed = named().any(|rule| !matches!(rule.home, Home::Added(_))).then_some((name, this.filter(is_own)));
        let removed = &mut self.state.world.removed;
        let newly = printed.filter(|printed| !removed.contains(printed));
        removed.extend(newly);
        newly.is_some() || scene!(self).world.added.len() < before
    }
}
