//! The lists that need not be built to be read: their elements are visited one at a time.

use std::ops::ControlFlow::{self, Break, Continue};

use cardlaw_lang::program::*;
use cardlaw_lang::source::Span;
use cardlaw_lang::value::{Arithmetic, Value};

use super::whole_lists::flat;
use crate::compile::ListSource;
use crate::state::Values;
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
        let mut count = 0;
        let _ = self.each_element(list, &mut |_| {
            count += 1;
            if operator == Unary::IsEmpty { Break(()) } else { Continue(()) }
        });
        if operator == Unary::IsEmpty { (count == 0).into() } else { Value::from_count(count) }
    }

    pub fn is_among(&self, value: Value, list: &Expr) -> bool {
        match &list.kind {
            ExprKind::List(elements) => {
                !value.is_empty() && elements.iter().any(|element| self.value(element) == value)
            }
            _ => self.each(list, &mut |element| if element == value { Break(()) } else { Continue(()) }).is_break(),
        }
    }

    /// Gives a single value as a list of one. Elements whose value is `empty`, or a list of none, are left out of a sum
    /// and of a ranking.
    pub(super) fn search(&self, search: Search, element: Register, [list, body]: &[Expr; 2], span: Span) -> Values {
        let (mut total, mut best, mut best_element) = (Value::ZERO, Values::new(), Values::new());
        let found = self.each_named(list, element, &mut |candidate| {
            let value = self.values(body);
            let is_better = match search {
                Search::Any => return if value[0] == Value::TRUE { Break(()) } else { Continue(()) },
                _ if value.iter().all(|value| value.is_empty()) => false,
                Search::Sum => {
                    total = self.context.meter.or_fail(Arithmetic::Add.apply(total, value[0]), span);
                    false
                }
                Search::Max | Search::Highest => best.is_empty() || value > best,
                _ => best.is_empty() || value < best,
            };
            if is_better {
                (best, best_element) = (value, candidate.into());
            }
            Continue(())
        });
        match search {
            Search::Any => Values::from_elem(found.is_break().into(), 1),
            Search::Sum => Values::from_elem(total, 1),
            Search::Highest | Search::Lowest => best_element,
            _ => best,
        }
    }

    /// Visits a list's values from the top down, until `visit` says to stop. A list of lists is visited flat.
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
            ExprKind::Unary(Unary::Members, set) => listed(ListSource::Members, Some(set)).try_for_each(visit),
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
            ExprKind::Search { search: search @ (Search::Distinct | Search::Each), element, parts } => {
                let mut met = rustc_hash::FxHashSet::default();
                self.each_named(&parts[0], *element, &mut |_| {
                    let value = self.value(&parts[1]);
                    if !value.is_empty() && (*search == Search::Each || met.insert(value)) {
                        visit(value)
                    } else {
                        Continue(())
                    }
                })
            }
            ExprKind::Search { search: Search::Where, element, parts } => {
                self.each_named(&parts[0], *element, &mut |candidate| {
                    if self.holds(&parts[1]) {
                        flat(candidate, list.ty).try_for_each(&mut *visit)
                    } else {
                        Continue(())
                    }
                })
            }
            ExprKind::Binary(Binary::Take, sides) => {
                let (mut left, mut stopped) = (self.value(&sides[1]).number().unwrap_or(0), Continue(()));
                let _ = self.each_element(&sides[0], &mut |element| {
                    if left > 0 {
                        (left, stopped) = (left - 1, flat(element, list.ty).try_for_each(&mut *visit));
                    }
                    if left <= 0 { Break(()) } else { stopped }
                });
                stopped
            }
            ExprKind::Unary(Unary::Subsets, of) => self.each_subset(of, None, visit),
            ExprKind::Binary(Binary::Subsets, sides) => self.each_subset(&sides[0], Some(&sides[1]), visit),
            ExprKind::Binary(Binary::Range, sides) => {
                let range = self.context.range(self.value(&sides[0]), self.value(&sides[1]), || list.span);
                range.into_iter().flat_map(|(low, high)| low..=high).filter_map(Value::from_number).try_for_each(visit)
            }
            _ => self.whole(list).iter().copied().try_for_each(visit),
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
