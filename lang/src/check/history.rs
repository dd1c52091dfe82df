//! `State.History.Count(PATTERN)`.
//!
//! The pattern sees each event as it was then, yet no past state is kept. What the pattern asks of the event alone is
//! tested as the event happens. Where it compares the event with something outside, the event's side is kept and the
//! comparison is made when the count is read. So `Count(Play(_, Card.Rank > Best.Rank))` keeps each `Card.Rank`.

use super::Checker;
use super::patterns::{Pattern, Shape};
use crate::diagnostic::ErrorCode;
use crate::ids::StateId;
use crate::limits;
use crate::program::*;
use crate::source::Span;
use crate::syntax::ast;

fn reads_event(value: &Expr) -> bool {
    value.registers() & EVENT_REGISTERS != 0
}

fn reads_outside(value: &Expr) -> bool {
    value.registers() & !EVENT_REGISTERS != 0 || value.reads_locals()
}

/// Whether this operator gives the same answer now as it would have then, given the same operands.
fn is_timeless(value: &Expr) -> bool {
    match value.kind {
        ExprKind::And(_) | ExprKind::Or(_) | ExprKind::If(_) | ExprKind::List(_) => true,
        ExprKind::Unary(operator, _) => {
            matches!(operator, Unary::Not | Unary::ToDecimal | Unary::Floor | Unary::Position(_))
        }
        ExprKind::Binary(operator, _) => !matches!(operator, Binary::HasType | Binary::Onward),
        _ => false,
    }
}

impl Checker<'_> {
    /// A pattern inside a condition. Its arguments go in the event registers, and its plain values mean what they mean
    /// outside it.
    pub(super) fn inner_pattern<'p>(&mut self, pattern: &'p ast::Expr, span: Span) -> Option<(Shape<'p>, Pattern)> {
        if self.scope.in_history {
            let message = "a count of history or an `is possible` cannot stand inside another";
            self.error(ErrorCode::Unsupported, span, message, "put the inner one in a computed property");
            return None;
        }
        let shape = self.shape(pattern)?;
        let outer = self.scope.bindings.len();
        self.scope.in_history = true;
        let (checked, _) = self.pattern_with(&shape, Register::FIRST_EVENT, |_| ());
        self.scope.in_history = false;
        self.report_unused_names(outer);
        let inner = self.scope.bindings.split_off(outer);
        self.scope.bindings.extend(inner.into_iter().filter(|binding| binding.origin == super::scope::Origin::Free));
        Some((shape, checked))
    }

    pub(super) fn history(&mut self, pattern: &ast::Expr, this_turn: bool, since: Vec<StateId>, span: Span) -> Expr {
        let Some((shape, checked)) = self.inner_pattern(pattern, span) else { return Expr::broken(span) };
        let conditions = Expr::all(checked.values.into_iter().chain(checked.conditions).chain(checked.wheres), span);
        let (mut later, then): (Vec<Expr>, Vec<Expr>) = conditions.conjuncts().iter().cloned().partition(reads_outside);
        let mut keeps = Vec::new();
        later.iter_mut().for_each(|condition| self.keep_event_side(condition, &mut keeps));
        for (mut argument, present) in checked.present_values {
            self.keep_event_side(&mut argument, &mut keeps);
            later.push(self.matches_value(argument, present));
        }
        let counter = Counter {
            operation: shape.operation,
            cause: shape.cause,
            matches: Expr::all(then, span),
            keeps,
            since,
            outlasts_turn: false,
            span: pattern.span,
        };
        let same = |known: &Counter| {
            (known.operation, known.cause, &known.matches, &known.keeps, &known.since)
                == (counter.operation, counter.cause, &counter.matches, &counter.keeps, &counter.since)
        };
        let known = self.code.counters.iter().find(|(_, known)| same(known)).map(|(id, _)| id);
        let counter = known.unwrap_or_else(|| self.code.counters.push(counter));
        self.code.counters[counter].outlasts_turn |= !this_turn;
        Expr {
            kind: ExprKind::History { counter, this_turn, test: Box::new(Expr::all(later, span)) },
            ty: Type::NUMBER,
            span,
        }
    }

    /// Replaces each largest part that needs nothing from outside the pattern with the value kept for it.
    fn keep_event_side(&mut self, value: &mut Expr, keeps: &mut Vec<Expr>) {
        let (event, outside) = (reads_event(value), reads_outside(value));
        if value.as_constant().is_some() || (!event && (outside || value.ty.list)) {
            return;
        }
        if outside && is_timeless(value) {
            return value.children_mut().into_iter().for_each(|child| self.keep_event_side(child, keeps));
        }
        if outside || value.ty.list || keeps.len() == limits::PARAMETERS {
            let help = "compare one value of the event with one from outside, as in `Card.Rank > Best.Rank`";
            self.error(
                ErrorCode::Unsupported,
                value.span,
                "this mixes the past event with the present in a way that history cannot recall",
                help,
            );
            return;
        }
        let kept = Expr::register(Register::FIRST_EVENT.after(keeps.len()), value.ty, value.span);
        keeps.push(std::mem::replace(value, kept));
    }
}
