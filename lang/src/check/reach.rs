//! Which states a game can really enter. A declared transition is only taken if it has a `when`, or something asks.

use super::constant::fold;
use crate::ids::*;
use crate::program::*;
use crate::value::Value;

/// A way for a transition to be asked for. A missing list means any state.
struct Request {
    /// It can only be made once one of these has been entered.
    after: Option<Vec<StateId>>,
    targets: Option<Vec<StateId>>,
}

fn has(states: &Option<Vec<StateId>>, wanted: impl Fn(&StateId) -> bool) -> bool {
    states.as_ref().is_none_or(|states| states.iter().any(wanted))
}

/// The states that a rule's condition pins a value to.
fn pinned(rule: &Rule, is_subject: impl Fn(&Expr) -> bool) -> Option<Vec<StateId>> {
    let mut tests = rule.about.conjuncts().iter().filter_map(Expr::allowed_values);
    tests.find(|(subject, _)| is_subject(subject))?.1.into_iter().map(Value::state).collect()
}

fn phases(rule: &Rule) -> Option<Vec<StateId>> {
    pinned(rule, |subject| subject.kind == ExprKind::Global(Global::Phase))
}

fn targets(rule: &Rule) -> Option<Vec<StateId>> {
    let is_transition = rule.operation == OperationId::TRANSITION;
    pinned(rule, |subject| is_transition && subject.as_register() == Some(Register::argument(1)))
}

fn named(state: &Expr) -> Option<Vec<StateId>> {
    Some(vec![state.as_constant()?.state()?])
}

/// Where an operation leads, if it is a transition or a shortcut for one. `argument` is the target of a bare one.
fn leads_to(code: &Code, operation: OperationId, argument: Option<Vec<StateId>>) -> Option<Option<Vec<StateId>>> {
    let of_shortcut = |link: OperationId| match &code.acts[link] {
        Act::Shortcut { operation: OperationId::TRANSITION, arguments } => Some(named(&arguments[1])),
        _ => None,
    };
    if operation == OperationId::TRANSITION { Some(argument) } else { code.chain(operation).find_map(of_shortcut) }
}

fn requests(code: &Code) -> Vec<Request> {
    let (mut requests, mut guards) = (Vec::new(), vec![None; code.bodies.len()]);
    for rule in code.rules.values().filter(|rule| rule.built_in().is_none()) {
        match rule.kind {
            RuleKind::Permission => requests.extend(
                leads_to(code, rule.operation, targets(rule)).map(|targets| Request { after: phases(rule), targets }),
            ),
            RuleKind::Trigger(Timing::After, body) => guards[body.index()] = targets(rule).or_else(|| phases(rule)),
            _ => {}
        }
    }
    for (id, body) in code.bodies.iter() {
        for (step, _) in &body.steps {
            let targets = match step {
                Step::RequestTransition(state) => Some(named(state)),
                Step::Perform(call) => leads_to(code, call.operation, call.arguments.get(1).and_then(named)),
                _ => None,
            };
            requests.extend(targets.map(|targets| Request { after: guards[id.index()].clone(), targets }));
        }
    }
    requests
}

/// The declared transitions that nothing takes, where that leaves a state out of reach. Each starts from a state that
/// is entered, so one slip gives one warning.
pub fn untaken<'c>(schema: &Schema, code: &'c Code, is_optional: impl Fn(&Expr) -> bool) -> Vec<&'c Transition> {
    let (mut waiting, mut is_entered) = (requests(code), vec![false; schema.states.len()]);
    let (mut is_asked_for, mut next) = (is_entered.clone(), vec![StateId::START]);
    let is_automatic = |exit: &&Transition| {
        let may_hold = |when: &Expr| fold(schema, when) != Some(Value::FALSE) || is_optional(when);
        exit.from == StateId::START || exit.when.as_ref().is_some_and(may_hold)
    };
    let (mut automatic, mut on_request): (Vec<_>, Vec<_>) = code.transitions.iter().partition(is_automatic);
    while !next.is_empty() {
        next.drain(..).for_each(|state| is_entered[state.index()] = true);
        for request in waiting.extract_if(.., |request| has(&request.after, |state| is_entered[state.index()])) {
            match request.targets {
                Some(targets) => targets.iter().for_each(|state| is_asked_for[state.index()] = true),
                None => is_asked_for.fill(true),
            }
        }
        let is_open = |exit: &Transition| is_entered[exit.from.index()];
        next.extend(automatic.extract_if(.., |exit| is_open(exit)).map(|exit| exit.to));
        next.extend(
            on_request.extract_if(.., |exit| is_open(exit) && is_asked_for[exit.to.index()]).map(|exit| exit.to),
        );
    }
    // `End` is also reached by winning, and has a warning of its own.
    on_request.retain(|exit| is_entered[exit.from.index()] && !is_entered[exit.to.index()] && exit.to != StateId::END);
    on_request
}
