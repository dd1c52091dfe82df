//! The warning about a move that stays legal though a rule stops its card from going anywhere.

use crate::diagnostic::{Diagnostic, ErrorCode};
use crate::ids::*;
use crate::program::*;
use crate::source::SourceMap;

/// The outermost `define zone` that a value is sure to lie in.
fn outermost(schema: &Schema, zone: &Expr) -> Option<ZoneKindId> {
    match &zone.kind {
        ExprKind::Constant(own) => schema.zone_lineage(schema.zones[own.zone()?].kind).last(),
        ExprKind::Unary(Unary::Zone(kind), _) => schema.zone_lineage(*kind).last(),
        ExprKind::Binary(Binary::ZoneFor, sides) => outermost(schema, &sides[0]),
        _ => None,
    }
}

/// Whether a rule names this zone as the destination of the moves that it is about.
fn is_about(schema: &Schema, rule: &Rule, zone: ZoneKindId) -> bool {
    rule.about.conjuncts().iter().any(|test| {
        let sides = test.as_binary(Binary::IsWithin).or(test.as_binary(Binary::Equals));
        sides.is_some_and(|[subject, within]| {
            subject.as_register() == Some(Register::argument(parameter::DESTINATION))
                && outermost(schema, within) == Some(zone)
        })
    })
}

pub fn warn(schema: &Schema, code: &Code, sources: &SourceMap, problems: &mut Vec<Diagnostic>) {
    let is_ban =
        |rule: &&Rule| rule.home == Home::Game && matches!(rule.kind, RuleKind::Prohibition | RuleKind::Requirement);
    let bans: Vec<&Rule> = code.rules.values().filter(is_ban).collect();
    let idle = |operation: OperationId| {
        let Act::Body(body) = code.acts[operation] else { return None };
        let steps = &code.bodies[body].steps;
        // A designer cannot mend a standard bundle.
        if sources.is_standard(code.bodies[body].span.file) {
            return None;
        }
        let mut values = steps.iter().flat_map(|(step, _)| step.values()).flat_map(Expr::parts);
        // A rule about the move itself, or a test of `done`, shows that the designer has thought of this.
        if bans.iter().any(|rule| rule.operation == operation)
            || values.any(|part| part.kind == ExprKind::Global(Global::Done))
        {
            return None;
        }
        let paid = steps.iter().position(|(step, _)| matches!(step, Step::CloseCost)).unwrap_or(0);
        let is_sure = |step: &Step| {
            !matches!(step, Step::JumpUnless(..) | Step::Next { .. } | Step::CountDown { .. } | Step::Push { .. })
        };
        steps[paid..].iter().take_while(|(step, _)| is_sure(step)).find_map(|(step, span)| {
            let Step::Perform(call) = step else { return None };
            let moved = code.as_move(call.operation, call.arguments.iter().collect()).ok()?;
            moved[parameter::CARD].as_register().filter(|own| own.index() < schema.operations[operation].len())?;
            let zone = outermost(schema, moved[parameter::DESTINATION])?;
            let binds = |rule: &&&Rule| rule.operation == OperationId::MOVE && rule.cause != Some(Cause::Choice) && is_about(schema, rule, zone);
            let (ban, name) = (bans.iter().find(binds)?, schema.operations.name(operation));
            let message = format!("the rule at {} can stop this step, and `{name}` would be legal all the same", sources.place(ban.span));
            let help = "put the step under `cost:`, so that the move is refused; if that is not meant, test `if done` after it";
            Some(Diagnostic::warning(ErrorCode::LikelyMistake, *span, message).help(help))
        })
    };
    problems.extend(code.offered().into_iter().filter_map(idle));
}
