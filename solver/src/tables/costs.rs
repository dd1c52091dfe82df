//! What can be told at load about the costs of operations.

use cardlaw_lang::ids::*;
use cardlaw_lang::program::*;
use cardlaw_lang::source::Span;

use crate::tables::{Role, RuleIndex};

fn up_to_payment(body: &Body) -> impl Iterator<Item = &(Step, Span)> {
    body.steps.iter().take_while(|(step, _)| !matches!(step, Step::CloseCost))
}

/// Whether each body has a cost, or can run as a step of one.
pub(super) fn paying_bodies(code: &Code) -> List<BodyId, bool> {
    let mut may_pay: List<BodyId, bool> = code.bodies.values().map(|body| body.has_cost).collect();
    let with_costs = code.bodies.values().filter(|body| body.has_cost);
    let costs = with_costs.flat_map(up_to_payment);
    let (mut waiting, mut is_called): (Vec<_>, _) = (costs.collect(), vec![false; code.acts.len()]);
    while let Some((step, _)) = waiting.pop() {
        let Step::Perform(call) = step else { continue };
        let inner = code.chain(call.operation).last().unwrap_or(call.operation);
        let bodies = match code.acts[inner] {
            _ if std::mem::replace(&mut is_called[inner.index()], true) => continue,
            Act::Body(body) => vec![body],
            Act::Use => code.options.values().flatten().map(|option| option.body).collect(),
            _ => continue,
        };
        for body in bodies {
            may_pay[body] = true;
            waiting.extend(&code.bodies[body].steps);
        }
    }
    may_pay
}

/// Whether anything can happen between an operation's start and its body.
pub fn has_prelude(rules: &RuleIndex, operation: OperationId) -> bool {
    !rules.counters[operation].is_empty()
        || [Role::Instead, Role::Before].iter().any(|&role| rules.bucket(operation, role).is_used)
}

/// By operation, the arguments that its cost may turn on, a bit each.
pub(super) fn cost_reads(code: &Code, rules: &RuleIndex) -> List<OperationId, u32> {
    let of_step = |(step, _): &(Step, Span)| match step {
        Step::OpenCost => 0,
        Step::Require { condition, .. } => condition.registers(),
        Step::Assign(Assignment { target: Target::Property(_, holder), value, .. }) => {
            holder.registers() | value.registers()
        }
        _ => u32::MAX,
    };
    let of_operation = |(operation, act): (OperationId, &Act)| match *act {
        Act::Body(body) if !has_prelude(rules, operation) => {
            up_to_payment(&code.bodies[body]).fold(0, |all, step| all | of_step(step))
        }
        _ => u32::MAX,
    };
    code.acts.iter().map(of_operation).collect()
}
