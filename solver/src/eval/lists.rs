//! Lists are never built to be read: their elements are visited one at a time.

use std::ops::ControlFlow::{self, Break, Continue};

use cardlaw_lang::limits;
use cardlaw_lang::program::*;
use cardlaw_lang::source::Span;
use cardlaw_lang::value::{Arithmetic, Value};

use super::{Eval, Fault, Scene};

impl Eval<'_> {
    #[inline(always)]
    pub(super) fn of_zone(&self, operator: Unary, zone: Value) -> Value {
        let (Scene { game, world, .. }, zone) = (self.scene, zone.zone());
        match operator {
            Unary::Count => zone.map(|zone| Value::from_count(world.count(game, zone))).into(),
            Unary::Top => zone.and_then(|zone| world.top(game, zone)).into(),
            Unary::Bottom => zone.and_then(|zone| world.bottom(game, zone)).into(),
            _ => zone.and_then(|zone| world.top(game, zone)).is_none().into(),
        }
    }

    #[inline(never)]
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

    #[inline]
    pub fn is_among(&self, value: Value, list: &Expr) -> bool {
        match &list.kind {
            ExprKind::List(elements) => {
                !value.is_empty() && elements.iter().any(|element| self.value(element) == value)
            }
            _ => self.each(list, &mut |element| if element == value { Break(()) } else { Continue(()) }).is_break(),
        }
    }

    /// Elements whose value is `empty` are left out of a sum and of a ranking.
    #[inline(never)]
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
                    best = self.arithmetic(Arithmetic::Add, best, value, span);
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
        let Scene { game, world, meter, .. } = self.scene;
        let mut spend_and_visit = |element: Value| if meter.spend(1, list.span) { visit(element) } else { Break(()) };
        let visit = &mut spend_and_visit;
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
            ExprKind::Former(member, card) => self.former(*member, card).iter().copied().try_for_each(visit),
            ExprKind::Global(Global::Stack) => world.stack().map(|entry| entry.id.into()).try_for_each(visit),
            ExprKind::Unary(Unary::OfEntry(_), entry) => {
                let aims = world.entry(self.value(entry)).into_iter().flat_map(|entry| &entry.aims);
                aims.filter(|aim| aim.target.item().is_some() && !aim.has_moved)
                    .map(|aim| aim.target)
                    .try_for_each(visit)
            }
            ExprKind::Stored(property, holder) => {
                world.list_property(game, *property, self.value(holder)).iter().copied().try_for_each(visit)
            }
            ExprKind::Computed(property, holder) => {
                self.formula(*property, holder).map_or(Continue(()), |(inner, formula)| inner.each(formula, visit))
            }
            ExprKind::If(parts) => self.each(self.branch(parts), visit),
            ExprKind::Global(Global::Players) => {
                world.round(world.active(), world.is_reversed()).map(Value::from).try_for_each(visit)
            }
            ExprKind::Global(Global::Copies(card)) => world.copies(game, *card).map(Value::from).try_for_each(visit),
            ExprKind::Global(Global::Every) => match list.ty.sort {
                Sort::Tag(Some(set)) => game.schema().tag_sets[set].iter().map(|&tag| tag.into()).try_for_each(visit),
                sort => world.values_of(game, sort, None).into_iter().flatten().try_for_each(visit),
            },
            ExprKind::Unary(Unary::Contents, zone) => match self.value(zone).zone() {
                Some(zone) => world.contents(game, zone).map(Value::from).try_for_each(visit),
                None => Continue(()),
            },
            ExprKind::Unary(Unary::Types, item) => self
                .value(item)
                .item()
                .into_iter()
                .flat_map(|item| self.scene.types(item))
                .map(Value::from)
                .try_for_each(visit),
            ExprKind::Unary(Unary::Team, player) => {
                let team = self.value(player).seat().map_or(Seats::NONE, |seat| game.schema().team(seat));
                world.seats().filter(|&seat| team.has(seat)).map(Value::from).try_for_each(visit)
            }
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
                match (self.value(&sides[0]).number(), self.value(&sides[1]).number()) {
                    (Some(low), Some(high)) if high.saturating_sub(low) >= limits::RANGE => {
                        meter.fail(Fault::RangeTooLarge, list.span);
                        Continue(())
                    }
                    (Some(low), Some(high)) => (low..=high).filter_map(Value::from_number).try_for_each(visit),
                    _ => Continue(()),
                }
            }
            _ => Continue(()),
        }
    }

    #[inline]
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
