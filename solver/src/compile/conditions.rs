//! Conditions, as jumps.

use cardlaw_lang::program::*;
use cardlaw_lang::value::{Order, Value};

use super::builder::Compiler;
use super::lookups::Subject;
use super::values::key_sort;
use super::{Label, ListSource, Op, Slot};

impl Compiler<'_> {
    /// Jumps if the condition comes out as `when`.
    pub(super) fn branch(&mut self, condition: &Expr, when: bool, to: Label) {
        if self.invariant_depth(condition).is_some() {
            let truth = self.value(condition);
            self.if_true(truth, when, to);
        } else if self.is_reachable() {
            self.decide(condition, when, to);
        }
    }

    /// The same, worked out afresh.
    pub(super) fn decide(&mut self, condition: &Expr, when: bool, to: Label) {
        match &condition.kind {
            ExprKind::Unary(Unary::Not, inner) => self.branch(inner, !when, to),
            ExprKind::And(parts) => self
                .unless_found(!when, to, |this, found| parts.iter().for_each(|part| this.branch(part, false, found))),
            ExprKind::Or(parts) => {
                self.unless_found(when, to, |this, found| parts.iter().for_each(|part| this.branch(part, true, found)))
            }
            ExprKind::Unary(Unary::IsEmpty, list) if let Some(zone) = list.as_unary(Unary::Contents) => {
                let zone = self.value(zone);
                self.emit(match self.known(zone).and_then(|zone| self.game.leaf_bits(zone.zone()?)) {
                    Some(zones) => Op::IfOccupied { when: !when, zones, to },
                    None => Op::IfNoCards { when, zone, to },
                });
            }
            ExprKind::Unary(Unary::IsEmpty, list) if list.kind == ExprKind::Global(Global::Stack) => {
                self.emit(Op::IfNoEntries { when, to })
            }
            ExprKind::Unary(Unary::IsEmpty, list)
                if matches!(list.kind, ExprKind::Variable(_)) && !list.ty.is_nested() =>
            {
                let (length, zero) = (self.of_list(Unary::Count, list), self.constant(Value::ZERO));
                self.if_equal(length, zero, when, to);
            }
            ExprKind::Unary(Unary::IsEmpty, list) => {
                self.unless_found(!when, to, |this, found| this.each(list, &mut |this, _, _| this.jump(found)))
            }
            ExprKind::Search { search: Search::Any | Search::Where | Search::Distinct, element, parts } => self
                .unless_found(when, to, |this, found| {
                    this.each_named(&parts[0], *element, &mut |this, _, _| this.branch(&parts[1], true, found))
                }),
            ExprKind::Possible(operation, test) => self.unless_found(when, to, |this, found| {
                this.each_row(ListSource::Possible(*operation), test, |this, _| this.jump(found))
            }),
            ExprKind::Binary(Binary::IsAmong, sides) if let Some(list) = self.named_list(&sides[1]) => {
                let value = self.value(&sides[0]);
                self.emit(Op::IfIn { when, value, list, to });
            }
            ExprKind::Binary(Binary::IsAmong, sides) => {
                self.unless_found(when, to, |this, found| this.if_among(&sides[0], &sides[1], found))
            }
            ExprKind::Binary(Binary::InOrder(order), sides) => {
                let (a, b) = (self.held(&sides[0]), self.held(&sides[1]));
                self.reads_order = true;
                self.emit(Op::IfInOrder { when, order: *order, a, b, to });
            }
            ExprKind::Binary(Binary::Equals, sides) if let Some(state) = self.phase_named(&sides[0], &sides[1]) => {
                self.emit(Op::IfPhase { when, state, to })
            }
            ExprKind::Binary(Binary::Equals, sides) => {
                // The order in which the sides are worked out matters only if both could fault.
                let is_swapped = !self.can_fault(&sides[0]) && !matches!(sides[0].kind, ExprKind::Constant(_));
                let value = self.value(&sides[usize::from(is_swapped)]);
                self.if_comes_to(&sides[usize::from(!is_swapped)], value, when, to);
            }
            ExprKind::Binary(operator @ (Binary::Order(_) | Binary::IsWithin), sides) => {
                let (a, b) = (self.value(&sides[0]), self.value(&sides[1]));
                self.compare(*operator, a, b, when, to);
            }
            ExprKind::Unary(operator, inner) if !inner.ty.list => {
                let of = self.value(inner);
                self.if_operator(*operator, of, inner.ty.sort, when, to);
            }
            ExprKind::Binary(Binary::HasType, sides) => {
                let (of, tag) = (self.value(&sides[0]), self.value(&sides[1]));
                match self.known(tag).and_then(|tag| self.table(Subject::Type(tag.tag()?), Sort::Item(None))) {
                    Some(table) => self.if_looked_up(table, of, when, to),
                    None => self.emit(Op::IfType { when, of, tag, to }),
                }
            }
            ExprKind::Computed(id, holder) if !self.game.code().layered[*id] => {
                let kind = self.game.schema().properties[*id].holder;
                if let Some(table) = self.table(Subject::Property(*id), kind.sort()) {
                    let of = self.value(holder);
                    self.if_looked_up(table, of, when, to);
                } else if let Some(formula) = self.small_formula(*id) {
                    let of = self.value(holder);
                    self.unless_found(!when, to, |this, fails| {
                        this.unless_holder(*id, of, fails);
                        this.inside_formula(of, |this| this.branch(formula, false, fails));
                    });
                } else {
                    self.if_value(condition, when, to);
                }
            }
            _ => self.if_value(condition, when, to),
        }
    }

    fn if_value(&mut self, condition: &Expr, when: bool, to: Label) {
        let yes = self.constant(true);
        self.if_comes_to(condition, yes, when, to);
    }

    fn if_comes_to(&mut self, own: &Expr, value: Slot, when: bool, to: Label) {
        let fuse = |last: &Op| match *last {
            Op::Cell { at, .. } => Some(Op::IfCell { when, at, value, to }),
            Op::Lookup { of, ref table, .. } => Some(Op::IfLookup { when, of, value, table: table.clone(), to }),
            _ => None,
        };
        if let Some(own) = self.fused(own, fuse) {
            self.if_equal(own, value, when, to);
        }
    }

    /// `search` jumps to its label when it finds something. This jumps to `to` if it does, or with `on_finding` false,
    /// if it does not.
    fn unless_found(&mut self, on_finding: bool, to: Label, search: impl FnOnce(&mut Self, Label)) {
        if on_finding {
            return search(self, to);
        }
        let found = self.label();
        search(self, found);
        self.jump(to);
        self.place(found);
    }

    fn phase_named(&self, value: &Expr, other: &Expr) -> Option<cardlaw_lang::ids::StateId> {
        let is_open_phase = value.kind == ExprKind::Global(Global::Phase) && self.facts.phase.is_none();
        if is_open_phase { other.as_constant()?.state() } else { None }
    }

    fn if_among(&mut self, value: &Expr, list: &Expr, found: Label) {
        let ExprKind::List(elements) = &list.kind else {
            let wanted = self.value(value);
            return self.each(list, &mut |this, element, _| this.if_equal(element, wanted, true, found));
        };
        if let [only] = &elements[..]
            && let Some(state) = self.phase_named(value, only)
        {
            return self.emit(Op::IfPhase { when: true, state, to: found });
        }
        let (wanted, absent) = (self.value(value), self.label());
        if !elements.iter().all(|element| element.as_constant().is_some_and(|constant| !constant.is_empty())) {
            self.if_equal(wanted, self.empty, true, absent);
        }
        for element in elements {
            let element = self.value(element);
            self.if_equal(element, wanted, true, found);
        }
        self.place(absent);
    }

    pub(super) fn compare(&mut self, operator: Binary, a: Slot, b: Slot, when: bool, to: Label) {
        let known = self.known(a).zip(self.known(b));
        if let Some(Ok(truth)) = known.and_then(|(a, b)| self.game.schema().binary(operator, a, b)) {
            return self.jump_if((truth == Value::TRUE) == when, to);
        }
        let is_leaf = self.known(b).and_then(Value::zone).is_some_and(|zone| self.game.places[zone].is_leaf);
        self.emit(match operator {
            Binary::Order(Order::Less) => Op::IfLess { when, a, b, to },
            Binary::Order(Order::AtMost) => Op::IfAtMost { when, a, b, to },
            Binary::Order(Order::Greater) => Op::IfLess { when, a: b, b: a, to },
            Binary::Order(Order::AtLeast) => Op::IfAtMost { when, a: b, b: a, to },
            Binary::IsWithin if !is_leaf => Op::IfWithin { when, inner: a, outer: b, to },
            _ if when => Op::IfEqual { a, b, to },
            _ => Op::IfNotEqual { a, b, to },
        });
    }

    pub(super) fn if_equal(&mut self, a: Slot, b: Slot, when: bool, to: Label) {
        self.compare(Binary::Equals, a, b, when, to);
    }

    pub(super) fn if_true(&mut self, truth: Slot, when: bool, to: Label) {
        let yes = self.constant(true);
        self.if_equal(truth, yes, when, to);
    }

    pub(super) fn if_operator(&mut self, operator: Unary, of: Slot, sort: Sort, when: bool, to: Label) {
        match self.table(Subject::Operator(operator), key_sort(operator, sort)) {
            Some(table) => self.if_looked_up(table, of, when, to),
            None => {
                let truth = self.unary(operator, of, sort, self.span);
                self.if_true(truth, when, to);
            }
        }
    }

    fn if_looked_up(&mut self, table: std::sync::Arc<super::Lookup>, of: Slot, when: bool, to: Label) {
        match self.known(of) {
            Some(key) => self.jump_if((table.get(key) == Value::TRUE) == when, to),
            None => {
                let value = self.constant(true);
                self.emit(Op::IfLookup { when, of, value, table, to })
            }
        }
    }

    fn jump_if(&mut self, holds: bool, to: Label) {
        if holds {
            self.jump(to);
        }
    }
}
