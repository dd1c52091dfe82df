//! What can be told of a rule at load: the phases and the argument that it needs. Most rules fail on one of those, and
//! are then passed over without being evaluated.

use cardlaw_lang::ids::{OperationId, StateId};
use cardlaw_lang::program::*;
use cardlaw_lang::value::Value;

use crate::action::Action;
use crate::game::Game;

/// A bit for each state. Those past the 64th share bits, which only lets more rules through to be evaluated.
#[derive(Clone, Copy, Debug, Default)]
pub struct Phases(u64);

impl Phases {
    pub const ALL: Phases = Phases(u64::MAX);

    fn of(states: impl IntoIterator<Item = StateId>) -> Phases {
        Phases(states.into_iter().fold(0, |bits, state| bits | 1 << (state.0 % 64)))
    }

    #[inline]
    pub fn has(self, state: StateId) -> bool {
        self.0 >> (state.0 % 64) & 1 == 1
    }

    #[must_use]
    pub fn or(self, other: Phases) -> Phases {
        Phases(self.0 | other.0)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Gate {
    pub phases: Phases,
    /// A state that `Transition` must lead to.
    target: Option<Value>,
}

/// The constants that a test confines `subject` to.
fn confinement(test: &Expr, subject: &ExprKind) -> Option<Vec<Value>> {
    test.allowed_values().filter(|(own, _)| own.kind == *subject).map(|(_, values)| values)
}

impl Gate {
    pub fn of(rule: &Rule) -> Gate {
        let mut gate = Gate { phases: Phases::ALL, target: None };
        // A rule with a step is tested later, perhaps in another phase.
        for test in rule.about.conjuncts().iter().filter(|_| rule.step.is_none()) {
            if let Some(states) = confinement(test, &ExprKind::Global(Global::Phase)) {
                gate.phases.0 &= Phases::of(states.into_iter().filter_map(Value::state)).0;
            } else if test.as_constant() == Some(Value::FALSE) {
                gate.phases = Phases::default();
            } else if let Some(&[only]) =
                confinement(test, &ExprKind::Variable(Variable::Register(Register(1)))).as_deref()
            {
                gate.target = only.state().map(Value::from).filter(|_| rule.operation == OperationId::TRANSITION);
            }
        }
        gate
    }

    /// What is left to test of a rule, in a phase that its gate admits.
    pub fn further_tests(game: &Game, rule: &Rule) -> Vec<Expr> {
        let is_exact = rule.step.is_none() && game.schema().states.len() <= u64::BITS as usize;
        let is_settled = |test: &&Expr| is_exact && confinement(test, &ExprKind::Global(Global::Phase)).is_some();
        let unmet = rule.demand.clone().map(Expr::negated);
        rule.about.conjuncts().iter().filter(|test| !is_settled(test)).cloned().chain(unmet).collect()
    }

    #[inline]
    pub fn admits(&self, phase: StateId, action: &Action) -> bool {
        self.phases.has(phase) && self.target.is_none_or(|target| action.arguments[1] == target)
    }
}
