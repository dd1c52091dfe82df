//! Lists that have names, lists of lists, and what is worked out from a list as a whole.
//!
//! A register always stands for a slot. One that names a list has a slot that holds nothing, and is marked with the list.

use cardlaw_lang::program::*;
use cardlaw_lang::value::{Arithmetic, Order, Value};

use super::builder::Compiler;
use super::lists::Visit;
use super::{Label, ListSlot, Op, Slot};

impl<'a> Compiler<'a> {
    /// A slot that stands for a list.
    pub(super) fn mark(&mut self, list: ListSlot) -> Slot {
        let slot = self.temporary();
        self.uses[slot.index()].list = Some(list);
        slot
    }

    pub(super) fn marked(&self, slot: Slot) -> Option<ListSlot> {
        self.uses[slot.index()].list
    }

    /// Where a list lies already, if it is only a name.
    pub(super) fn named_list(&mut self, list: &Expr) -> Option<ListSlot> {
        match list.kind {
            ExprKind::Variable(Variable::List(own)) => Some(self.own_list(own)),
            ExprKind::Variable(Variable::Register(register)) => self.marked(self.names.registers[register.index()]),
            _ => None,
        }
    }

    /// A list that holds the elements, and must not be changed.
    pub(super) fn held(&mut self, list: &Expr) -> ListSlot {
        self.named_list(list).unwrap_or_else(|| {
            let own = self.collect(list);
            self.emit_at(list.span, Op::Keep { list: own });
            own
        })
    }

    /// The slot that a name for this value or list is to stand for.
    pub(super) fn bound(&mut self, value: &Expr) -> Slot {
        if !value.ty.list {
            return self.value(value);
        }
        let list = self.held(value);
        self.mark(list)
    }

    /// A new slot for a value or a list, which starts with none.
    pub(super) fn cell(&mut self, ty: Type) -> Slot {
        if !ty.list {
            return self.variable(self.empty);
        }
        let list = self.temporary_list();
        self.mark(list)
    }

    pub(super) fn copy(&mut self, to: Slot, from: Slot) {
        let Some((list, from)) = self.marked(to).zip(self.marked(from)) else {
            return self.emit(Op::Copy { to, from });
        };
        self.emit(Op::Clear { list });
        self.emit(Op::AppendList { list, from });
    }

    /// Adds an element, which may be a list.
    pub(super) fn push(&mut self, list: ListSlot, value: Slot) {
        let Some(from) = self.marked(value) else { return self.emit(Op::Push { list, value }) };
        self.emit(Op::ChangeList { list, from, change: Some(Arithmetic::Add) });
        self.emit(Op::Push { list, value: self.empty });
    }

    /// Jumps on `empty`, or on a list that holds nothing.
    pub(super) fn if_missing(&mut self, value: Slot, to: Label) {
        let Some(list) = self.marked(value) else { return self.if_equal(value, self.empty, true, to) };
        let (length, zero) = (self.compute(|to| Op::Length { to, list }), self.constant(Value::ZERO));
        self.if_equal(length, zero, true, to);
    }

    /// Jumps if there is a best so far, and the value stands in this order to it.
    pub(super) fn if_beaten(&mut self, order: Order, value: Slot, best: Slot, to: Label) {
        let Some((a, b)) = self.marked(value).zip(self.marked(best)) else {
            // Nothing is in order with `empty`.
            return self.compare(Binary::Order(order), value, best, true, to);
        };
        let is_first = self.label();
        self.if_missing(best, is_first);
        self.emit(Op::IfInOrder { when: true, order: Some(order), a, b, to });
        self.place(is_first);
    }

    /// The list that a value takes out of a list of lists, or that it finds to be the best.
    pub(super) fn chosen_list(&mut self, value: &Expr) -> Option<ListSlot> {
        let chosen = match &value.kind {
            ExprKind::Unary(end @ (Unary::Top | Unary::Bottom), sets) => self.of_list(*end, sets),
            ExprKind::Binary(Binary::At, sides) => self.element_at(sides),
            ExprKind::Search {
                search: search @ (Search::Max | Search::Min | Search::Highest | Search::Lowest),
                element,
                parts,
            } => self.search(*search, *element, parts, value.span),
            _ => return None,
        };
        self.marked(chosen)
    }

    pub(super) fn each_set(&mut self, list: ListSlot, visit: &mut Visit<'_, 'a>) {
        self.each_list_by(visit, |set, cursor, to| Op::NextSet { set, cursor, list, to });
    }

    pub(super) fn each_subset(&mut self, of: &Expr, size: Option<&Expr>, visit: &mut Visit<'_, 'a>) {
        let (list, size, places) = (self.held(of), size.map(|size| self.value(size)), self.temporary_list());
        self.each_list_by(visit, |set, cursor, to| Op::NextSubset { set, places, cursor, list, size, to });
    }

    fn each_list_by(&mut self, visit: &mut Visit<'_, 'a>, next: impl FnOnce(ListSlot, Slot, Label) -> Op) {
        let set = self.temporary_list();
        let body = |this: &mut Self, onward: Label| {
            let element = this.mark(set);
            visit(this, element, onward);
        };
        self.repeat(body, |cursor, (), top| next(set, cursor, top));
    }

    pub(super) fn element_at(&mut self, [list, place]: &[Expr; 2]) -> Slot {
        let (place, one) = (self.value(place), self.constant(Value::from_count(1)));
        let (left, found, end) = (self.variable(place), self.cell(list.ty.element()), self.label());
        self.reads_order = true;
        self.compare(Binary::Order(Order::AtLeast), left, one, false, end);
        self.each(list, &mut |this, element, _| {
            let further = this.label();
            this.if_equal(left, one, false, further);
            this.copy(found, element);
            this.jump(end);
            this.place(further);
            this.emit(Op::Subtract { to: left, a: left, b: one });
        });
        self.place(end);
        found
    }

    pub(super) fn depth_in(&mut self, [wanted, list]: &[Expr; 2]) -> Slot {
        let (wanted, zero, one) = (self.value(wanted), self.constant(Value::ZERO), self.constant(Value::from_count(1)));
        let (depth, found) = (self.variable(zero), self.label());
        self.reads_order = true;
        self.each(list, &mut |this, element, _| {
            this.if_equal(element, wanted, true, found);
            this.emit(Op::Add { to: depth, a: depth, b: one });
        });
        self.emit(Op::Copy { to: depth, from: self.empty });
        self.place(found);
        depth
    }

    pub(super) fn append_without(&mut self, into: ListSlot, [whole, part]: &[Expr; 2]) {
        let (list, from) = (self.collect(whole), self.held(part));
        self.emit(Op::ChangeList { list, from, change: Some(Arithmetic::Subtract) });
        self.emit(Op::AppendList { list: into, from: list });
    }

    pub(super) fn append_arranged(
        &mut self,
        list: ListSlot,
        search: Search,
        element: Register,
        [source, key]: &[Expr; 2],
    ) {
        let (rows, are_sets) = (self.temporary_list(), source.ty.is_nested());
        self.reads_order |= key.ty.list;
        self.each_named(source, element, &mut |this, element, _| {
            let key = this.bound(key);
            [key, element].into_iter().for_each(|part| this.push_as_set(rows, part));
        });
        self.emit(Op::Arrange { list, rows, search, are_sets });
    }

    /// A single value goes in as a list of one, and `empty` as a list of none.
    fn push_as_set(&mut self, list: ListSlot, value: Slot) {
        if self.marked(value).is_none() {
            let ended = self.label();
            self.if_missing(value, ended);
            self.push(list, value);
            self.place(ended);
        }
        self.push(list, if self.marked(value).is_none() { self.empty } else { value });
    }
}
