//! Small bodies that never wait are compiled into whatever runs them, and need no frame.
//!
//! Those who watch a game read its frames, so each such place keeps the call as well, for when anybody does.

use cardlaw_lang::ids::*;
use cardlaw_lang::program::parameter::{DESTINATION, ORIGINATOR};
use cardlaw_lang::program::*;
use cardlaw_lang::value::Value;

use super::builder::{Compiler, Names};
use super::effects::reads_done;
use super::masks::Arguments;
use super::operations::{LOOK_THROUGH, may_be_parent};
use super::{Link, Op, Slot};
use crate::tables::Role;

/// An operation with more rules and counts than this is called, so that they are not compiled for each caller.
const INLINED_RULES: usize = 12;
/// The same for the steps of a body, with those of the bodies that it takes in.
const INLINED_STEPS: usize = 80;
/// How deeply bodies are taken into one another.
const INLINED_BODIES: usize = 4;

/// One of the game's own triggers, and the action that it may be set off by.
pub type Direct = (RuleId, Link);

/// The name that a step gives a value to.
fn written(step: &Step) -> Option<Variable> {
    match step {
        Step::Assign(Assignment { target: Target::Variable(name), .. }) => Some(*name),
        Step::Next { into, .. } | Step::Take { into, .. } => Some(*into),
        Step::Perform(call) => call.result,
        Step::Find(selection) => Some(selection.into),
        _ => None,
    }
}

impl Compiler<'_> {
    /// Whether an operation can be compiled into the effect that calls for it.
    pub(super) fn can_inline(&self, operation: OperationId) -> bool {
        self.operation_size(operation, INLINED_BODIES).is_some()
    }

    pub(super) fn can_inline_call(&self, call: &Call) -> bool {
        self.call_size(call, INLINED_BODIES).is_some()
    }

    pub(super) fn can_inline_body(&self, body: BodyId) -> bool {
        self.body_size(body, INLINED_BODIES).is_some()
    }

    /// How many steps it brings with it, if it can be taken in. `depth` is how many more bodies may be.
    fn operation_size(&self, operation: OperationId, depth: usize) -> Option<usize> {
        let (game, code, mut steps) = (self.game, self.game.code(), 0);
        let rules = |link: OperationId| {
            let rules = [Role::Limit, Role::After].map(|role| game.rules.bucket(link, role).game.len());
            1 + rules[0] + rules[1] + game.rules.counters[link].len()
        };
        for link in code.chain(operation) {
            steps += match code.acts[link] {
                _ if [Role::Instead, Role::Before].iter().any(|&role| game.rules.bucket(link, role).is_used) => None,
                Act::Own | Act::Shortcut { .. } => Some(0),
                Act::Body(body) => self.body_size(body, depth),
                _ => None,
            }?;
        }
        (code.chain(operation).map(rules).sum::<usize>() <= INLINED_RULES).then_some(steps)
    }

    fn call_size(&self, call: &Call, depth: usize) -> Option<usize> {
        let moved = self.game.code().as_move(call.operation, call.arguments.iter().collect());
        let may_ask = moved.is_ok_and(|arguments| may_be_parent(self.game, arguments[DESTINATION], LOOK_THROUGH));
        if call.again || call.face_down || may_ask { None } else { self.operation_size(call.operation, depth) }
    }

    fn body_size(&self, id: BodyId, depth: usize) -> Option<usize> {
        let (body, depth) = (&self.game.code().bodies[id], depth.checked_sub(1).filter(|_| !self.may_pay)?);
        let inner = |step: &Step| match step {
            // The game's end is put down to the rule of the running frame.
            Step::Assign(Assignment {
                target: Target::Property(PropertyId::HAS_WON | PropertyId::HAS_LOST, _),
                ..
            }) => None,
            Step::Perform(Call { repetition: Repetition::Create(..), .. }) => None,
            Step::Perform(call) => self.call_size(call, depth),
            Step::Deal(deal) if self.game.schema().zone_kinds[deal.hand].has_sub_zones => None,
            Step::Deal(_) => self.operation_size(OperationId::MOVE, depth),
            Step::Find(_) => self.operation_size(OperationId::FIND, depth),
            Step::Assign(_) | Step::Jump(_) | Step::JumpUnless(..) | Step::CountDown { .. } | Step::Next { .. } => {
                Some(0)
            }
            Step::Take { .. } | Step::Show { .. } | Step::Tell { .. } | Step::Warn(_) => Some(0),
            Step::RequestTransition(_) | Step::Return(_) => Some(0),
            _ => None,
        };
        let add = |size: usize, (step, _): &(Step, _)| Some(size + inner(step)?).filter(|size| *size <= INLINED_STEPS);
        let own =
            Some(body.steps.len()).filter(|steps| *steps <= INLINED_STEPS && !body.has_cost && !reads_done(body))?;
        body.steps.iter().try_fold(own, add)
    }

    /// Runs a body on these arguments, and gives its result.
    pub(super) fn inline_body(&mut self, id: BodyId, arguments: Arguments) -> Slot {
        let (body, one) = (&self.game.code().bodies[id], self.constant(Value::from_count(1)));
        self.emit_at(body.span, Op::Tick { count: one });
        let mut registers = [self.empty; _];
        registers[..arguments.len()].copy_from_slice(&arguments);
        registers[Register::ACTOR.index()] = arguments[ORIGINATOR];
        for (at, register) in registers.iter_mut().enumerate() {
            if body.steps.iter().any(|(step, _)| written(step) == Some(Variable::Register(Register::argument(at)))) {
                *register = self.variable(*register);
            }
        }
        let (first_local, result, done) =
            (self.row(body.locals), self.lasting(Value::EMPTY), self.lasting(Value::TRUE));
        if self.may_run_again {
            let names = (0..body.locals).map(|at| Slot::at(first_local.index() + at));
            let is_read = self.library.is_asked_for(id);
            names.chain(is_read.then_some(result)).for_each(|to| self.emit(Op::Copy { to, from: self.empty }));
        }
        let first_list = (0..body.lists).map(|_| self.temporary_list()).collect::<Vec<_>>().first().copied();
        let names = Names { registers, is_worded: false, inlined: Some((first_local, first_list)) };
        let outer = (self.names, self.done, self.may_run_again, self.span);
        (self.names, self.done, self.may_run_again) = (names, done, true);
        self.changing(|this| this.steps(body, result, this.library.is_asked_for(id)));
        (self.names, self.done, self.may_run_again, self.span) = outer;
        result
    }

    /// Of these links, the triggers that may match, in the order in which they run. Gives nothing unless they are all
    /// the game's own, and can be tested in any order.
    pub(super) fn direct_triggers(&self, links: &[Link], role: Role, cause: Cause) -> Option<Vec<Direct>> {
        let (game, mut triggers) = (self.game, Vec::new());
        for link in links.iter().rev() {
            let bucket = Some(game.rules.bucket(link.operation, role))
                .filter(|bucket| !(bucket.varies() || game.shapes_triggers && bucket.is_used))?;
            for &id in &bucket.game {
                let rule = &game.code().rules[id];
                if rule.cause.is_none_or(|own| own == cause) && self.may_match(rule, link) {
                    let is_plain = !game.rules.is_removable[id] && !self.can_fault(&rule.about);
                    triggers.push((is_plain && triggers.len() < INLINED_RULES).then_some((id, *link))?);
                }
            }
        }
        Some(triggers)
    }

    fn may_match(&self, rule: &Rule, link: &Link) -> bool {
        let (mut trial, mut arguments) = (Compiler::new(self.library, 1, 0), [Slot(0); _]);
        for (own, slot) in arguments.iter_mut().zip(link.arguments) {
            *own = self.known(slot).map_or(*own, |value| trial.constant(value));
        }
        let (arguments, fails): (Arguments, _) = (arguments, trial.label());
        trial.facts = self.facts;
        trial.with_only(&arguments, |this| this.branch(&rule.about, false, fails));
        trial.is_reachable() || rule.step.is_some() || self.can_fault(&rule.about)
    }

    /// Whether a test comes out the same before and after any step of an effect.
    pub(super) fn is_settled(&self, test: &Expr) -> bool {
        test.parts().iter().all(|part| match &part.kind {
            ExprKind::Global(Global::Phase) => self.facts.phase.is_some(),
            ExprKind::Computed(id, holder) => {
                self.table(super::lookups::Subject::Property(*id), holder.ty.sort).is_some()
            }
            ExprKind::Related(..) | ExprKind::Binary(Binary::HasType, _) | ExprKind::Unary(Unary::Types, _) => false,
            _ => !part.reads_state(self.game.schema(), self.game.code()),
        })
    }

    /// How many of the first triggers can be run where they are set off.
    pub(super) fn inlined_count(&self, triggers: &[Direct]) -> usize {
        let can_inline = |(id, _): &&Direct| matches!(self.game.code().rules[*id].kind, RuleKind::Trigger(_, body) if self.can_inline_body(body));
        triggers.iter().take_while(can_inline).count()
    }

    /// Tests every trigger as things are. Runs the first `count` that match, each followed by `after`, and queues the rest.
    pub(super) fn run_triggers(&mut self, triggers: &[Direct], count: usize, mut after: impl FnMut(&mut Self)) {
        let rules = &self.game.code().rules;
        let test = |this: &mut Self, &(id, link): &Direct, fails| {
            this.sentence(rules[id].span, |this| {
                this.with_only(&link.arguments, |this| this.branch(&rules[id].about, false, fails))
            })
        };
        for trigger @ &(rule, link) in &triggers[count..] {
            let fails = self.label();
            test(self, trigger, fails);
            self.emit(Op::Enqueue { rule, link: link.into() });
            self.place(fails);
        }
        let early = |(at, trigger): (usize, &Direct)| {
            (at > 0 && !self.is_settled(&rules[trigger.0].about)).then(|| {
                self.choose(
                    |this, fails| test(this, trigger, fails),
                    |this| this.constant(true),
                    |this| this.constant(false),
                )
            })
        };
        let matched: Vec<Option<Slot>> = triggers[..count].iter().enumerate().map(early).collect();
        for (trigger @ &(id, link), matched) in triggers.iter().zip(matched) {
            let fails = self.label();
            match matched {
                Some(truth) => self.if_true(truth, false, fails),
                None => test(self, trigger, fails),
            }
            if let RuleKind::Trigger(_, body) = rules[id].kind {
                self.sentence(rules[id].span, |this| this.inline_body(body, link.arguments));
                after(self);
            }
            self.place(fails);
        }
    }
}
