//! Lists are never built to be read: their elements are visited one at a time.

use std::ops::ControlFlow::{self, Break, Continue};

use cardlaw_lang::program::*;
use cardlaw_lang::source::Span;
use cardlaw_lang::value::{Arithmetic, Value};

use crate::compile::ListSource;
use crate::vm::EvalContext;
use crate::watch::Evaluator;

impl Evaluator<'_> {
    pub(super) fn of_zone(&self, operator: Unary, zone: Value) -> Value {
        let (EvalContext { game, world, .. }, zone) = (self.context, zone.zone());
        match operator {
            Unary::Count => zone.map(|zone| Value::from_count(world.count(game, zone))).into(),
            Unary::Top => zone.and_then(|zone| world.top(game, zone)).into(),
            Unary::Bottom => zone.and_then(|zone| world.bottom(game, zone)).into(),
            _ => zone.and_then(|zone| world.top(game, zone)).is_none().into(),
        }
    }

    pub(super) fn of_list(&self, operator: Unary, list: &Expr) -> Value {
        if let Some(zone) = list.as_unary(Unary::Contents) {
            return self.of_zone(operator, self.value(zone));
        }
        let (mut count, mut last) = (0, Value::EMPTY);
        let _ = self.each(list, &mut |element| {
            (count, last) = (count + 1, element);
            if matches!(operator, Unary::Top | Unary::IsEmpty) { Break(()) } else { Continue(()) }
        });
        match operator {
            Unary::Count => Value::from_count(count),
            Unary::IsEmpty => (count == 0).into(),
            _ => last,
        }
    }

    pub fn is_among(&self, value: Value, list: &Expr) -> bool {
        match &list.kind {
            ExprKind::List(elements) => {
                !value.is_empty() && elements.iter().any(|element| self.value(element) == value)
            }
            _ => self.each(list, &mut |element| if element == value { Break(()) } else { Continue(()) }).is_break(),
        }
    }

    /// Elements whose value is `empty` are left out of a sum and of a ranking.
    pub(super) fn search(
        &self,
        search: Search,
        element: Register,
        list: &Expr,
        body: impl Fn() -> Value,
        span: Span,
    ) -> Value {
        let (mut best, mut best_element) =
            (if search == Search::Sum { Value::ZERO } else { Value::EMPTY }, Value::EMPTY);
        let found = self.each(list, &mut |candidate| {
            self.set(element, candidate);
            let value = body();
            let is_better = match search {
                Search::Any | Search::Where | Search::Distinct => {
                    return if value == Value::TRUE { Break(()) } else { Continue(()) };
                }
                _ if value.is_empty() => false,
                Search::Sum => {
                    best = self.context.meter.or_fail(Arithmetic::Add.apply(best, value), span);
                    false
                }
                Search::Max | Search::Highest => best.is_empty() || value > best,
                Search::Min | Search::Lowest => best.is_empty() || value < best,
            };
            if is_better {
                (best, best_element) = (value, candidate);
            }
            Continue(())
        });
        match search {
            Search::Any | Search::Where | Search::Distinct => found.is_break().into(),
            Search::Sum | Search::Max | Search::Min => best,
            Search::Highest | Search::Lowest => best_element,
        }
    }

    /// Visits a list's elements from the top down, until `visit` says to stop.
    pub fn each(&self, list: &Expr, visit: &mut dyn FnMut(Value) -> ControlFlow<()>) -> ControlFlow<()> {
        let EvalContext { game, world, meter, .. } = self.context;
        let mut spend_and_visit = |element: Value| if meter.spend(1, list.span) { visit(element) } else { Break(()) };
        let visit = &mut spend_and_visit;
        let listed = |source: ListSource, of: Option<&Expr>| {
            self.listed(source, of.map(|of| self.value(of)).into(), list).into_iter()
        };
        match &list.kind {
            ExprKind::Variable(Variable::List(slot)) => {
                self.lists.get(*slot).into_iter().flatten().copied().try_for_each(visit)
            }
            ExprKind::List(elements) => {
                elements.iter().map(|element| self.value(element)).filter(|value| !value.is_empty()).try_for_each(visit)
            }
            ExprKind::Stored(property, holder) | ExprKind::Computed(property, holder)
                if let Some(values) = self.layered(*property, holder) =>
            {
                values.iter().copied().try_for_each(visit)
            }
            ExprKind::Former(member, card) => listed(ListSource::Former(*member), Some(card)).try_for_each(visit),
            ExprKind::Global(Global::Stack) => listed(ListSource::Stack, None).try_for_each(visit),
            ExprKind::Unary(Unary::OfEntry(_), entry) => listed(ListSource::Targets, Some(entry)).try_for_each(visit),
            ExprKind::Stored(property, holder) => {
                listed(ListSource::Property(*property), Some(holder)).try_for_each(visit)
            }
            ExprKind::Global(Global::Copies(card)) => listed(ListSource::Copies(*card), None).try_for_each(visit),
            ExprKind::Global(Global::Every) => listed(ListSource::Every(list.ty.sort), None).try_for_each(visit),
            ExprKind::Unary(Unary::Types, card) => listed(ListSource::Types, Some(card)).try_for_each(visit),
            ExprKind::Unary(Unary::Team, player) => listed(ListSource::Team, Some(player)).try_for_each(visit),
            ExprKind::Computed(property, holder) => {
                self.formula(*property, holder).map_or(Continue(()), |(inner, formula)| inner.each(formula, visit))
            }
            ExprKind::If(parts) => self.each(self.branch(parts), visit),
            ExprKind::Global(Global::Players) => {
                world.round(world.active(), world.is_reversed()).map(Value::from).try_for_each(visit)
            }
            ExprKind::Unary(Unary::Contents, zone) => match self.value(zone).zone() {
                Some(zone) => world.contents(game, zone).map(Value::from).try_for_each(visit),
                None => Continue(()),
            },
            ExprKind::ByCard(cards, formulas) => self.each(self.own_formula(cards, formulas), visit),
            ExprKind::Search { search: Search::Distinct, element, parts } => {
                let mut met = rustc_hash::FxHashSet::default();
                self.each(&parts[0], &mut |candidate| {
                    self.set(*element, candidate);
                    let value = self.value(&parts[1]);
                    if !value.is_empty() && met.insert(value) { visit(value) } else { Continue(()) }
                })
            }
            ExprKind::Search { element, parts, .. } => self.each(&parts[0], &mut |candidate| {
                self.set(*element, candidate);
                if self.holds(&parts[1]) { visit(candidate) } else { Continue(()) }
            }),
            ExprKind::Binary(Binary::Take, sides) => {
                let (mut left, mut stopped) = (self.value(&sides[1]).number().unwrap_or(0), Continue(()));
                let _ = self.each(&sides[0], &mut |element| {
                    if left > 0 {
                        (left, stopped) = (left - 1, visit(element));
                    }
                    if left <= 0 { Break(()) } else { stopped }
                });
                stopped
            }
            ExprKind::Binary(Binary::Range, sides) => {
                let range = self.context.range(self.value(&sides[0]), self.value(&sides[1]), || list.span);
                range.into_iter().flat_map(|(low, high)| low..=high).filter_map(Value::from_number).try_for_each(visit)
            }
            _ => Continue(()),
        }
    }

    pub fn extend(&self, into: &mut Vec<Value>, list: &Expr) {
        let _ = self.each(list, &mut |element| {
            into.push(element);
            Continue(())
        });
    }

    pub fn collect(&self, list: &Expr) -> Vec<Value> {
        let mut elements = Vec::new();
        self.extend(&mut elements, list);
        elements
    }
}
