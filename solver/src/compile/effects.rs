//! The body of a trigger, an operation, a layer or a panel.

use std::sync::Arc;

use cardlaw_lang::program::*;
use cardlaw_lang::source::Span;
use cardlaw_lang::value::{Arithmetic, Order, Value};

use super::builder::Compiler;
use super::{Hook, Label, Library, ListSlot, Op, PickSite, Routine, SetSearch, Slot};
use crate::state::{ELEMENTS, FIRST_LOCAL, FIRST_OWN_LIST, Lack, Pointing, RESULTS, WORDING};

/// A body as it is being compiled.
pub struct Effect<'b> {
    pub body: &'b Body,
    pub result: Slot,
    pub needs_done: bool,
    /// Whether its result is the last card that it moved, and something may ask for that.
    pub gives_last_card: bool,
    steps: Vec<Label>,
    /// By how many batches are open, where it goes once its cost has fallen short. Empty if it is part of no cost.
    shortfalls: Vec<Label>,
}

impl<'a> Compiler<'a> {
    /// For something that reads the names of an effect with this body.
    pub(super) fn within(library: Library<'a>, body: &Body) -> Compiler<'a> {
        let mut compiler = Compiler::new(library, FIRST_LOCAL + body.locals, FIRST_OWN_LIST + body.lists);
        compiler.span = body.span;
        compiler
    }
}

pub(super) fn routine(library: Library, body: &Body, may_pay: bool, is_asked_for: bool) -> Routine {
    let mut compiler = Compiler::within(library, body);
    if body.lists > 0 || library.tables.schema().rewords {
        compiler.list(WORDING);
    }
    compiler.may_pay = may_pay;
    let result = compiler.lasting(Value::EMPTY);
    let steps = compiler.steps(body, result, is_asked_for);
    compiler.make_reachable();
    compiler.emit(Op::EndEffect { result });
    let target = |(at, (step, _)): (usize, &(Step, Span))| match step {
        Step::Pick(pick) if pick.is_target && body.pushes => Some((at, target_test(library, body, pick))),
        _ => None,
    };
    Routine { steps, targets: body.steps.iter().enumerate().filter_map(target).collect(), ..compiler.finish() }
}

/// Its results are the target, which the caller fills in, and the player. It gives how many of `in` and `where` hold.
fn target_test(library: Library, body: &Body, pick: &Pick) -> Routine {
    let (mut compiler, Selection { among, element, condition, .. }) =
        (Compiler::within(library, body), &pick.selection);
    let (target, passed, end) = (compiler.lasting(Value::EMPTY), compiler.lasting(Value::ZERO), compiler.label());
    let is_among = Expr::register(*element, among.ty.sort.one(), among.span).test(Binary::IsAmong, among.clone());
    let player = compiler.value(&pick.player);
    for (at, test) in [Some(&is_among), condition.as_ref()].into_iter().enumerate() {
        compiler.with(*element, &[target], |this| test.into_iter().for_each(|test| this.branch(test, false, end)));
        let from = compiler.constant(Value::from_count(at + 1));
        compiler.emit(Op::Copy { to: passed, from });
    }
    compiler.place(end);
    Routine { results: vec![target, player], ..compiler.returning(passed) }
}

fn may_end_duration(step: &Step) -> bool {
    match step {
        Step::Assign(assignment) => !matches!(assignment.target, Target::Variable(_) | Target::Aspect(..)),
        _ => matches!(step, Step::Perform(_) | Step::Deal(_) | Step::AddRule(_) | Step::RemoveRule(_)),
    }
}

/// Whether any step of a body reads `done`.
pub(super) fn reads_done(body: &Body) -> bool {
    let steps = body.steps.iter().map(|(step, _)| step);
    let values = steps.flat_map(|step| step.values().into_iter().chain(step.told_values()));
    values.flat_map(Expr::parts).any(|part| part.kind == ExprKind::Global(Global::Done))
}

impl Compiler<'_> {
    /// Compiles a body's steps, and gives their labels.
    pub(super) fn steps(&mut self, body: &Body, result: Slot, is_asked_for: bool) -> Vec<Label> {
        let batches = body.steps.iter().filter(|(step, _)| matches!(step, Step::OpenBatch)).count();
        let effect = Effect {
            body,
            result,
            needs_done: self.may_pay || reads_done(body),
            gives_last_card: is_asked_for && !body.returns,
            steps: (0..=body.steps.len()).map(|_| self.label()).collect(),
            shortfalls: (0..if self.may_pay { batches + 1 } else { 0 }).map(|_| self.label()).collect(),
        };
        let mut open_batches = 0;
        for (at, (step, span)) in body.steps.iter().enumerate() {
            self.span = *span;
            self.place(effect.steps[at]);
            self.sentence(*span, |this| this.step(&effect, at, step));
            if self.game.has_durations && may_end_duration(step) {
                self.emit(Op::Lapse);
            }
            match step {
                Step::OpenBatch => open_batches += 1,
                Step::CloseBatch => open_batches -= 1,
                // An entry on the stack starts the body again from the next step.
                Step::Push { .. } => self.make_reachable(),
                _ if self.may_pay => self.audit(step, effect.shortfalls[open_batches]),
                _ => {}
            }
        }
        let end = effect.steps[body.steps.len()];
        self.jump(end);
        for (open_batches, &shortfall) in effect.shortfalls.iter().enumerate().rev() {
            self.place(shortfall);
            if open_batches > 0 {
                self.emit(Op::CloseBatch);
            }
        }
        self.place(end);
        effect.steps
    }

    fn audit(&mut self, step: &Step, short: Label) {
        let lack = match step {
            Step::Pick(_) | Step::Find(_) | Step::Take { .. } => Some(Lack::Candidates(None)),
            Step::Assign(Assignment { target: Target::Property(..), .. }) => Some(Lack::Nothing),
            Step::Perform(_) | Step::Deal(_) | Step::Require { .. } => None,
            _ => return,
        };
        let short = self.reach(short);
        self.emit(Op::Audit { lack: lack.map(Box::new), short });
    }

    fn go_to(&mut self, effect: &Effect, from: usize, step: usize) {
        let to = effect.steps[step.min(effect.body.steps.len())];
        if step > from { self.jump(to) } else { self.emit_at(effect.body.span, Op::Repeat { to }) }
    }

    fn step(&mut self, effect: &Effect, at: usize, step: &Step) {
        if !matches!(step, Step::Jump(_) | Step::Return(None) | Step::CountDown { .. } | Step::Next { .. }) {
            self.hook(Hook::Step(at, effect.steps[at]));
        }
        let step_at = at as u32;
        match step {
            Step::Assign(assignment) => self.assignment(effect, assignment, at),
            Step::Jump(target) => self.go_to(effect, at, *target),
            Step::JumpUnless(test, target) => self.branch(test, false, effect.steps[*target]),
            Step::CountDown { left, exit } => {
                let (zero, one) = (self.constant(Value::ZERO), self.constant(Value::from_count(1)));
                let left = self.name(Variable::Local(*left));
                self.compare(Binary::Order(Order::Greater), left, zero, false, effect.steps[*exit]);
                self.emit(Op::Subtract { to: left, a: left, b: one });
            }
            Step::Next { list, cursor, into, exit } => {
                let (element, cursor) = (self.name(*into), self.name(Variable::Local(*cursor)));
                let list = self.own_list(*list);
                self.reads_order = true;
                let to = effect.steps[at + 1];
                let next = match *into {
                    Variable::List(own) => Op::NextSet { set: self.own_list(own), cursor, list, to },
                    _ => Op::NextElement { element, cursor, list, to },
                };
                self.emit(next);
                self.jump(effect.steps[*exit]);
            }
            Step::Perform(call) => self.perform(effect, call, at),
            Step::Deal(deal) => self.deal(effect, deal),
            Step::Find(selection) => self.find(effect, selection),
            Step::Pick(pick) => self.pick(effect, pick, at),
            Step::Roll { low, high, into, is_depth } => {
                let (is_decimal, to) = (low.ty == Type::DECIMAL, self.name(*into));
                let (low, high) = (self.value(low), self.value(high));
                self.emit(Op::Roll { to, low, high, is_decimal, is_depth: *is_depth });
            }
            Step::Pack { list, into } => {
                let (list, to) = (self.collect(list), self.name(*into));
                self.emit(Op::Pack { to, list });
            }
            Step::Choose { operation, set } => {
                let (list, then) = (self.collect(set), self.exit());
                self.emit_last(Op::Choose { operation: *operation, list, then });
                self.place(then);
            }
            Step::Tell { .. } | Step::Warn(_) | Step::Fail(_) | Step::PointOut(_) => {
                // The words are made only for a log, but their faults are the game's with or without one.
                for value in step.values().into_iter().chain(step.told_values()) {
                    match self.can_fault(value) {
                        true if value.ty.list => _ = self.collect(value),
                        true => _ = self.value(value),
                        false => {}
                    }
                }
                if let Step::Fail(_) = step { self.emit(Op::Fail { step: step_at }) } else { self.hook(Hook::Tell(at)) }
            }
            Step::Stash { list, .. } | Step::Unstash { list, .. } => {
                let (list, step_stashes) = (self.own_list(*list), matches!(step, Step::Stash { .. }));
                self.emit(if step_stashes {
                    Op::Stash { list, step: step_at }
                } else {
                    Op::Unstash { list, step: step_at }
                });
            }
            Step::OpenBatch => self.emit(Op::OpenBatch { operation: None, cards: ListSlot(0), may_ask: true }),
            Step::CloseBatch => self.emit(Op::CloseBatch),
            Step::Recall { card, into } => {
                let (card, to) = (self.value(card), self.name(*into));
                self.emit(Op::Recall { to, card });
            }
            Step::CopyEntry { entry, into } => {
                let (entry, to) = (self.value(entry), self.name(*into));
                self.emit(Op::CopyEntry { to, entry });
            }
            Step::ListTargets { entry, place, into } => {
                let (entry, place, list) = (self.value(entry), self.value(place), self.temporary_list());
                self.emit(Op::ListTargets { list, entry, place });
                self.store_list(*into, list);
            }
            Step::Retarget { entry, place, targets } => {
                let (entry, place, targets) = (self.value(entry), self.value(place), self.collect(targets));
                self.emit(Op::Retarget { entry, place, targets });
            }
            Step::Renew(card) => {
                let card = self.acted_on(card);
                self.emit(Op::Renew { card });
            }
            Step::OpenCost => self.emit(Op::OpenCost),
            Step::Require { condition, .. } => {
                let is_met = self.label();
                self.branch(condition, true, is_met);
                self.emit(Op::Unmet { step: step_at });
                self.place(is_met);
            }
            Step::CloseCost => self.emit(Op::CloseCost),
            Step::Push { exit, .. } => {
                let (then, exit) = (self.exit(), self.reach(effect.steps[*exit]));
                self.emit_last(Op::PushEntry { step: step_at, then, exit });
                self.place(then);
                self.emit(Op::TakeDone { accepting: false });
                self.jump(exit);
            }
            Step::Offer(offer) => {
                let (player, answered) = (self.value(&offer.player), self.exit());
                self.emit(Op::AskOffer { player, step: step_at, again: effect.steps[at], answered });
                self.jump(effect.steps[at + 1]);
                self.place(answered);
                self.emit(Op::TakeDone { accepting: true });
            }
            Step::Take { cards, count, into } => self.take(cards, count, *into),
            Step::Show { player, cards, to_all } => {
                let pointing = Pointing::of(cards, &effect.body.steps);
                let (player, absent) = (self.value(player), self.label());
                let list = self.temporary_list();
                self.if_equal(player, self.empty, true, absent);
                self.append(list, cards);
                self.place(absent);
                self.emit(Op::Show { player, cards: list, to_all: *to_all, pointing });
            }
            Step::AddRule(addition) => {
                let until = self.game.code().additions[*addition].until_turn.as_ref();
                let until_turn = until.map_or(self.empty, |player| self.value(player));
                self.emit(Op::AddRule { addition: *addition, until_turn });
            }
            Step::RemoveRule(name) => self.emit(Op::RemoveRule { name: *name }),
            Step::RemoveStep(step) => {
                let step = self.value(step);
                self.emit(Op::RemoveStep { step });
            }
            Step::RemoveThisRule => self.emit(Op::RemoveThisRule),
            Step::Halt => self.emit(Op::Halt),
            Step::RequestTransition(target) => {
                let target = self.value(target);
                self.emit(Op::Request { player: self.names.registers[Register::ACTOR.index()], target });
            }
            Step::Return(value) => {
                if let Some(value) = value {
                    self.assign(effect.result, |this| this.value(value));
                }
                self.go_to(effect, at, usize::MAX);
            }
        }
    }

    /// A value that a step acts on. A card that is gone comes to `empty`.
    fn acted_on(&mut self, thing: &Expr) -> Slot {
        let value = self.value(thing);
        if !self.game.schema().has_new_objects || !thing.ty.is_item() {
            return value;
        }
        self.choose(
            |this, gone| this.if_operator(Unary::IsGone, value, Sort::Item(None), true, gone),
            |_| value,
            |this| this.empty,
        )
    }

    /// Gives a list these elements, or a single name the first of them.
    pub(super) fn store_list(&mut self, into: Variable, from: ListSlot) {
        let op = match into {
            Variable::List(own) => Op::ChangeList { list: self.own_list(own), from, change: None },
            single => Op::First { to: self.name(single), list: from },
        };
        self.emit(op);
    }

    fn take(&mut self, cards: &Expr, count: &Expr, into: Variable) {
        let (count, list) = (self.value(count), self.temporary_list());
        self.reads_order = true;
        self.append_top(list, cards, count);
        let taken = self.compute(|to| Op::Length { to, list });
        self.assign(self.done, |this| {
            let falls_short = this.binary(Binary::Order(Order::Less), taken, count, this.span);
            this.unary(Unary::Not, falls_short, Sort::Boolean, this.span)
        });
        self.store_list(into, list);
    }

    fn pick(&mut self, effect: &Effect, pick: &Pick, step: usize) {
        let (player, most, exit) = (self.value(&pick.player), self.value(&pick.count), self.exit());
        let [tried, picked] = [ELEMENTS, RESULTS].map(|named| self.list(named));
        let again = self.here();
        self.reads_order |= pick.at_random;
        self.hook(Hook::Step(step, again));
        self.emit(Op::BeginPick { player, most, exit });
        let candidates = self.temporary_list();
        self.select(candidates, &pick.selection);
        let set = pick.set.as_ref().map(|set| SetSearch::new(self.library, effect.body, set));
        let (answered, unfit, end) = (self.exit(), self.exit(), self.label());
        let site = Arc::new(PickSite { step, player, most, candidates, set, again, answered, exit });
        self.emit_last(Op::AskPick { pick: Arc::clone(&site) });
        self.place(answered);
        self.emit_last(Op::TakePick { pick: Arc::clone(&site) });
        self.place(exit);
        self.emit(Op::EndPick { pick: site, unfit });
        self.store_list(pick.selection.into, picked);
        self.jump(end);
        self.place(unfit);
        if let Some(set) = &pick.set {
            let list = self.own_list(set.slot);
            self.emit(Op::Clear { list });
        }
        self.place(end);
        [tried, picked].into_iter().for_each(|list| self.emit(Op::Clear { list }));
    }

    fn assignment(&mut self, effect: &Effect, Assignment { target, change, value }: &Assignment, step: usize) {
        if let Target::Aspect(_, holder) = target {
            let (operand, list) = (self.value(value), if value.ty.list { self.collect(value) } else { ListSlot(0) });
            let holder = self.value(holder);
            return self.emit(Op::Alter { holder, operand, list, step: step as u32 });
        }
        if value.ty.list {
            return self.assign_list(target, *change, value);
        }
        if let (Target::Variable(variable @ (Variable::Local(_) | Variable::Register(_))), None) = (target, change) {
            let to = self.name(*variable);
            return self.assign(to, |this| this.value(value));
        }
        let holder = if let Target::Property(_, holder) = target { self.acted_on(holder) } else { self.empty };
        let (mut value, nothing, end, span) = (self.value(value), self.label(), self.label(), self.span);
        if let Some(change) = change {
            self.if_equal(value, self.empty, true, nothing);
            let old = match target {
                Target::Property(property, _) => self.stored(*property, holder),
                Target::Variable(variable) => self.name(*variable),
                _ => self.empty,
            };
            let combine = |this: &mut Self| this.binary(Binary::Arithmetic(*change), old, value, span);
            if matches!(target, Target::Variable(_)) { self.assign(old, combine) } else { value = combine(self) }
        }
        match *target {
            Target::Property(property, _) => self.emit(Op::Assign { property, holder, value }),
            Target::ActivePlayer => self.emit(Op::StartTurn { is_in_turn: true, player: value }),
            Target::ActivePlayerOutOfTurn => self.emit(Op::StartTurn { is_in_turn: false, player: value }),
            Target::DecidingPlayer => self.emit(Op::HandOver { player: value }),
            Target::Variable(Variable::List(own)) => {
                let list = self.own_list(own);
                self.emit(Op::Clear { list });
                self.emit(Op::Push { list, value });
            }
            Target::Variable(_) | Target::Aspect(..) => {}
        }
        self.jump(end);
        self.place(nothing);
        if effect.needs_done {
            let from = self.constant(false);
            self.emit(Op::Copy { to: self.done, from });
        }
        self.place(end);
    }

    fn assign_list(&mut self, target: &Target, change: Option<Arithmetic>, value: &Expr) {
        if let (Target::Variable(Variable::List(own)), Some(Arithmetic::Add), ExprKind::List(elements)) =
            (target, change, &value.kind)
            && let [only] = &elements[..]
        {
            let list = self.own_list(*own);
            return self.push_unless_empty(list, only);
        }

        let from = self.collect(value);
        let op = match target {
            Target::Variable(Variable::List(own)) => Op::ChangeList { list: self.own_list(*own), from, change },
            Target::Property(property, holder) => {
                Op::AssignList { property: *property, holder: self.acted_on(holder), from, change }
            }
            _ => Op::Copy { to: self.done, from: self.constant(false) },
        };
        self.emit(op);
    }
}
