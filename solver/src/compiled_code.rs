//! The game's rules, formulas and effects in [compiled](Compiled) form.
//!
//! Each is compiled when it is first needed, so that a card which stays in the deck costs nothing.

use std::sync::OnceLock;

use cardlaw_lang::ids::*;
use cardlaw_lang::program::*;

use crate::eval::Compiled;
use crate::game::Game;
use crate::gates::Gate;

#[derive(Debug)]
pub struct CompiledCode {
    rules: List<RuleId, OnceLock<Compiled>>,
    formulas: List<PropertyId, OnceLock<Compiled>>,
    shortcuts: List<OperationId, OnceLock<Vec<Compiled>>>,
    bodies: List<BodyId, OnceLock<Vec<CompiledStep>>>,
    transitions: Vec<OnceLock<Compiled>>,
}

#[derive(Debug)]
#[repr(u8)]
pub enum CompiledStep {
    Jump(usize),
    JumpUnless(Compiled, usize),
    /// Gives the local in this slot a value.
    Let(usize, Compiled),
    /// It may change the game. These are an assignment's value and holder, or a call's arguments.
    Act(Vec<Compiled>),
}

impl CompiledCode {
    pub fn new(code: &Code) -> CompiledCode {
        fn unset<T, C: FromIterator<OnceLock<T>>>(count: usize) -> C {
            (0..count).map(|_| OnceLock::new()).collect()
        }
        CompiledCode {
            rules: unset(code.rules.len()),
            formulas: unset(code.formulas.len()),
            shortcuts: unset(code.acts.len()),
            bodies: unset(code.bodies.len()),
            transitions: unset(code.transitions.len()),
        }
    }
}

impl Game {
    /// Whether a rule takes hold of the loaded arguments, in a phase that its gate admits. It takes hold of those that
    /// break it, if it is a requirement.
    #[inline]
    pub(crate) fn compiled_rule(&self, id: RuleId) -> &Compiled {
        self.compiled.rules[id].get_or_init(|| Compiled::test(self, &Gate::further_tests(self, &self.code().rules[id])))
    }

    #[inline]
    pub(crate) fn compiled_formula(&self, id: PropertyId, formula: &Expr) -> &Compiled {
        self.compiled.formulas[id].get_or_init(|| Compiled::new(self, formula))
    }

    #[inline]
    pub(crate) fn compiled_shortcut(&self, id: OperationId, arguments: &[Expr]) -> &[Compiled] {
        self.compiled.shortcuts[id].get_or_init(|| self.compile_each(arguments))
    }

    /// Whether the transition at this place is taken with nobody asking.
    #[inline]
    pub(crate) fn compiled_transition(&self, place: usize, when: &Expr) -> &Compiled {
        self.compiled.transitions[place].get_or_init(|| Compiled::new(self, when))
    }

    #[inline]
    pub(crate) fn compiled_body(&self, id: BodyId) -> &[CompiledStep] {
        let steps = || self.code().bodies[id].steps.iter().map(|(step, _)| self.compile_step(step)).collect();
        self.compiled.bodies[id].get_or_init(steps)
    }

    fn compile_each<'e>(&self, values: impl IntoIterator<Item = &'e Expr>) -> Vec<Compiled> {
        values.into_iter().map(|value| Compiled::new(self, value)).collect()
    }

    pub(crate) fn compile_assignment(&self, Assignment { target, value, .. }: &Assignment) -> Vec<Compiled> {
        let holder = if let Target::Property(_, holder) = target { Some(holder) } else { None };
        self.compile_each([value].into_iter().chain(holder))
    }

    fn compile_step(&self, step: &Step) -> CompiledStep {
        match step {
            Step::Jump(target) => CompiledStep::Jump(*target),
            Step::Return(None) => CompiledStep::Jump(usize::MAX),
            Step::JumpUnless(test, target) => CompiledStep::JumpUnless(Compiled::test(self, test.conjuncts()), *target),
            Step::Assign(Assignment { target: Target::Variable(Variable::Local(slot)), change: None, value })
                if !value.ty.list =>
            {
                CompiledStep::Let(*slot, Compiled::new(self, value))
            }
            Step::Assign(assignment) => CompiledStep::Act(self.compile_assignment(assignment)),
            Step::Perform(call) => CompiledStep::Act(self.compile_each(&call.arguments)),
            _ => CompiledStep::Act(Vec::new()),
        }
    }
}
