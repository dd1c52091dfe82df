//! Lists. One is not built to be read: its filters and its reader fuse into a single loop.

use cardlaw_lang::limits::PARAMETERS;
use cardlaw_lang::program::*;
use cardlaw_lang::source::Span;
use cardlaw_lang::value::{Order, Value};

use super::builder::Compiler;
use super::{Label, ListSlot, ListSource, Op, ROW, Slot};

/// Compiles what is done with one element, given its slot and the label of the next turn.
pub type Visit<'v, 'a> = dyn FnMut(&mut Compiler<'a>, Slot, Label) + 'v;

/// More values of a sort than this are listed in play, since thousands of routines may each need them.
const MOST_COPIED: usize = 256;

/// What reading a written list element by element takes of a sentence's room for inlining, for each element.
const ELEMENT_PARTS: usize = 20;

impl<'a> Compiler<'a> {
    /// Visits a list's elements from the top down. To stop early, `visit` jumps out.
    pub(super) fn each(&mut self, list: &Expr, visit: &mut Visit<'_, 'a>) {
        match &list.kind {
            ExprKind::Unary(Unary::Subsets, of) => self.each_subset(of, None, visit),
            ExprKind::Binary(Binary::Subsets, sides) => self.each_subset(&sides[0], Some(&sides[1]), visit),
            ExprKind::Unary(Unary::Contents, zone) => {
                let zone = self.value(zone);
                self.each_by(list.span, visit, |card, cursor, to| Op::NextCard { card, cursor, zone, to });
            }
            ExprKind::Global(Global::Players) => {
                self.each_by(list.span, visit, |player, cursor, to| Op::NextPlayer { player, cursor, to })
            }
            ExprKind::Binary(Binary::Range, sides) => {
                let (low, high) = (self.value(&sides[0]), self.value(&sides[1]));
                self.each_by(list.span, visit, |number, cursor, to| Op::NextNumber { number, cursor, low, high, to });
            }
            ExprKind::Binary(Binary::Take, sides) => {
                let count = self.value(&sides[1]);
                self.each_of_top(&sides[0], count, visit);
            }
            ExprKind::Search { search: search @ (Search::Distinct | Search::Each), element, parts } => {
                let (met, outer) = ((*search == Search::Distinct).then(|| self.temporary_list()), self.names);
                self.each_named(&parts[0], *element, &mut |this, _, next| {
                    let value = this.value(&parts[1]);
                    this.if_equal(value, this.empty, true, next);
                    met.into_iter().for_each(|list| this.emit(Op::IfMet { list, value, to: next }));
                    this.visit_as(outer, visit, value, next);
                });
            }
            ExprKind::Search { search: Search::Where, element, parts } => {
                let outer = self.names;
                self.each_named(&parts[0], *element, &mut |this, candidate, next| {
                    this.branch(&parts[1], false, next);
                    this.visit_as(outer, visit, candidate, next);
                });
            }
            ExprKind::Computed(id, holder) if let Some(formula) = self.unlayered_formula(*id) => {
                let (of, missing, outer) = (self.value(holder), self.label(), self.names);
                self.unless_holder(*id, of, missing);
                self.inside_formula(of, |this| {
                    this.each(formula, &mut |this, element, next| this.visit_as(outer, visit, element, next))
                });
                self.place(missing);
            }
            // A reader that stops early must not meet a fault in what it never reaches.
            ExprKind::List(elements) if self.may_unfold(list, elements.len()) => {
                for element in elements {
                    let (value, next) = (self.value(element), self.label());
                    self.if_equal(value, self.empty, true, next);
                    visit(self, value, next);
                    self.place(next);
                }
            }
            ExprKind::If(parts) if self.may_unfold(list, 2) => self.either(parts, |this, own| this.each(own, visit)),
            _ => {
                let elements = self.named_list(list).unwrap_or_else(|| self.collect(list));
                if list.ty.is_nested() {
                    self.each_set(elements, visit)
                } else {
                    self.each_element(elements, list.span, visit)
                }
            }
        }
    }

    fn unlayered_formula(&mut self, id: cardlaw_lang::ids::PropertyId) -> Option<&'a Expr> {
        if self.game.code().layered[id] { None } else { self.small_formula(id) }
    }

    fn may_unfold(&mut self, list: &Expr, copies: usize) -> bool {
        let Some(left) = self.inlining_left.checked_sub(copies * ELEMENT_PARTS) else { return false };
        let is_worth_it = copies == 1 || self.can_fault(list);
        if is_worth_it {
            self.inlining_left = left;
        }
        is_worth_it
    }

    /// The reader of a list has its own names, whatever the list's filters have bound.
    fn visit_as(&mut self, names: super::builder::Names, visit: &mut Visit<'_, 'a>, element: Slot, next: Label) {
        let inner = std::mem::replace(&mut self.names, names);
        visit(self, element, next);
        self.names = inner;
    }

    fn either(&mut self, [test, yes, no]: &[Expr; 3], mut compile: impl FnMut(&mut Self, &Expr)) {
        let (other, end) = (self.label(), self.label());
        self.branch(test, false, other);
        compile(self, yes);
        self.jump(end);
        self.place(other);
        compile(self, no);
        self.place(end);
    }

    /// Visits each element with `register` standing for it.
    pub(super) fn each_named(&mut self, list: &Expr, register: Register, visit: &mut Visit<'_, 'a>) {
        self.each(list, &mut |this, element, next| this.with(register, &[element], |this| visit(this, element, next)));
    }

    pub(super) fn each_element(&mut self, list: ListSlot, span: Span, visit: &mut Visit<'_, 'a>) {
        self.each_by(span, visit, |element, cursor, to| Op::NextElement { element, cursor, list, to });
    }

    fn each_by(&mut self, span: Span, visit: &mut Visit<'_, 'a>, next: impl FnOnce(Slot, Slot, Label) -> Op) {
        let outer = std::mem::replace(&mut self.span, span);
        let body = |this: &mut Self, onward: Label| {
            let element = this.temporary();
            this.span = outer;
            visit(this, element, onward);
            element
        };
        self.repeat(body, |cursor, element, top| next(element, cursor, top));
    }

    fn each_of_top(&mut self, list: &Expr, count: Slot, visit: &mut Visit<'_, 'a>) {
        let (zero, one) = (self.constant(Value::ZERO), self.constant(Value::from_count(1)));
        let (left, end) = (self.variable(count), self.label());
        self.reads_order = true;
        self.compare(Binary::Order(Order::Greater), left, zero, false, end);
        self.each(list, &mut |this, element, _| {
            let visited = this.label();
            visit(this, element, visited);
            this.place(visited);
            this.emit(Op::Subtract { to: left, a: left, b: one });
            this.if_equal(left, zero, true, end);
        });
        self.place(end);
    }

    /// Visits each row that passes `test`, which reads it from the event registers. `visit` is given its count.
    pub(super) fn each_row(&mut self, source: ListSource, test: &Expr, visit: impl FnOnce(&mut Self, Slot)) {
        let outer = std::mem::replace(&mut self.span, test.span);
        let list = self.listed(source, self.empty);
        let body = |this: &mut Self, next: Label| {
            let first = this.row(ROW);
            let row: [Slot; ROW] = std::array::from_fn(|at| Slot::at(first.index() + at));
            this.with(Register::FIRST_EVENT, &row[..PARAMETERS], |this| this.branch(test, false, next));
            visit(this, row[PARAMETERS]);
            first
        };
        self.repeat(body, |cursor, first, to| Op::NextRow { first, cursor, list, to });
        self.span = outer;
    }

    pub(super) fn listed(&mut self, source: ListSource, of: Slot) -> ListSlot {
        let list = self.temporary_list();
        self.emit(Op::Append { list, of, source: source.into() });
        list
    }

    /// A new list of the elements.
    pub(super) fn collect(&mut self, list: &Expr) -> ListSlot {
        let into = self.temporary_list();
        self.append(into, list);
        into
    }

    /// Adds a list's elements to the end of another.
    pub(super) fn append(&mut self, into: ListSlot, list: &Expr) {
        let (source, of) = match &list.kind {
            _ if let Some(from) = self.named_list(list).or_else(|| self.chosen_list(list)) => {
                return self.emit_at(list.span, Op::AppendList { list: into, from });
            }
            ExprKind::Call(id, arguments) => {
                self.call_function(*id, arguments, Some(into), list.span);
                return;
            }
            ExprKind::Let(name, parts) => return self.naming(*name, parts, |this, body| this.append(into, body)),
            ExprKind::Binary(Binary::Join, sides) => {
                sides.iter().for_each(|side| self.append(into, side));
                return self.emit_at(list.span, Op::Keep { list: into });
            }
            ExprKind::Binary(Binary::Without, sides) => return self.append_without(into, sides),
            ExprKind::Search {
                search: search @ (Search::Sorted | Search::Groups | Search::Reversed),
                element,
                parts,
            } => {
                return self.append_arranged(into, *search, *element, parts);
            }
            ExprKind::Unary(Unary::Contents, _) => {
                let all = self.constant(Value::from_count(cardlaw_lang::limits::ITEMS));
                return self.append_top(into, list, all);
            }
            ExprKind::Binary(Binary::Take, sides) => {
                let most = self.value(&sides[1]);
                self.reads_order = true;
                return self.append_top(into, &sides[0], most);
            }
            ExprKind::List(elements) => match elements.iter().map(Expr::as_constant).collect::<Option<Vec<_>>>() {
                Some(all) => (ListSource::Constants(all.into_iter().filter(|own| !own.is_empty()).collect()), None),
                None => return elements.iter().for_each(|element| self.push_unless_empty(into, element)),
            },
            ExprKind::If(parts) => return self.either(parts, |this, own| this.append(into, own)),
            ExprKind::ByCard(cards, formulas) => {
                return self.by_card(cards, formulas, |this, own| this.append(into, own));
            }
            ExprKind::Stored(id, holder) | ExprKind::Computed(id, holder) => {
                return self.append_property(into, *id, holder, matches!(list.kind, ExprKind::Computed(..)));
            }
            ExprKind::Former(member, card) => (ListSource::Former(*member), Some(card)),
            ExprKind::Unary(Unary::OfEntry(_), entry) => (ListSource::Targets, Some(entry)),
            ExprKind::Unary(Unary::Types, card) => (ListSource::Types, Some(card)),
            ExprKind::Unary(Unary::Team, player) => (ListSource::Team, Some(player)),
            ExprKind::Unary(Unary::Members, set) => (ListSource::Members, Some(set)),
            ExprKind::Global(Global::Stack) => (ListSource::Stack, None),
            ExprKind::Global(Global::Copies(card)) => (ListSource::Copies(*card), None),
            ExprKind::Global(Global::Every) => match self.game.schema().values_of(list.ty.sort, None, 0) {
                Some(all) if !self.game.schema().can_vary(list.ty.sort) && all.len() <= MOST_COPIED => {
                    (ListSource::Constants(all.into()), None)
                }
                _ => (ListSource::Every(list.ty.sort), None),
            },
            ExprKind::Binary(Binary::Range, sides)
                if let [Some(low), Some(high)] = sides.each_ref().map(|side| side.as_constant()?.number())
                    && high.abs_diff(low) < MOST_COPIED as u64 =>
            {
                (ListSource::Constants((low..=high).filter_map(Value::from_number).collect()), None)
            }
            ExprKind::Global(Global::Players)
            | ExprKind::Binary(Binary::Range | Binary::Subsets, _)
            | ExprKind::Unary(Unary::Subsets, _)
            | ExprKind::Search { .. } => {
                return self.each(list, &mut |this, element, _| this.push(into, element));
            }
            _ => return,
        };
        let of = of.map_or(self.empty, |of| self.value(of));
        self.emit_at(list.span, Op::Append { list: into, of, source: source.into() });
    }

    pub(super) fn push_unless_empty(&mut self, list: ListSlot, element: &Expr) {
        let (value, skip) = (self.value(element), self.label());
        self.if_equal(value, self.empty, true, skip);
        self.emit(Op::Push { list, value });
        self.place(skip);
    }

    /// Adds the first `most` elements.
    pub(super) fn append_top(&mut self, into: ListSlot, list: &Expr, most: Slot) {
        let Some(zone) = list.as_unary(Unary::Contents) else {
            return self.each_of_top(list, most, &mut |this, element, _| this.push(into, element));
        };
        let zone = self.value(zone);
        self.emit_at(list.span, Op::AppendCards { list: into, zone, most });
    }

    fn append_property(&mut self, list: ListSlot, id: cardlaw_lang::ids::PropertyId, holder: &Expr, is_computed: bool) {
        let (of, end) = (self.value(holder), self.label());
        if self.game.code().layered[id] {
            self.emit(Op::IfListLayered { list, property: id, of, to: end });
        }
        if !is_computed {
            self.emit_at(holder.span, Op::Append { list, of, source: ListSource::Property(id).into() });
        } else if let Some(formula) = self.small_formula(id) {
            self.unless_holder(id, of, end);
            self.inside_formula(of, |this| this.append(list, formula));
        } else {
            self.emit_at(holder.span, Op::AppendFormula { list, property: id, of });
        }
        self.place(end);
    }

    /// `Count`, `Top` or `Bottom`.
    pub(super) fn of_list(&mut self, operator: Unary, list: &Expr) -> Slot {
        self.reads_order |= operator != Unary::Count;
        match (operator, &list.kind) {
            (_, ExprKind::Unary(Unary::Contents, zone)) => {
                let zone = self.value(zone);
                self.read(zone, |to| match operator {
                    Unary::Count => Op::Count { to, zone },
                    Unary::Top => Op::Top { to, zone },
                    _ => Op::Bottom { to, zone },
                })
            }
            (Unary::Bottom, ExprKind::Binary(Binary::Take, sides))
                if let Some(zone) = sides[0].as_unary(Unary::Contents) =>
            {
                let (count, zone) = (self.value(&sides[1]), self.value(zone));
                self.compute(|to| Op::Deepest { to, zone, count })
            }
            (Unary::Top, ExprKind::Global(Global::Copies(card))) if self.game.schema().cards[*card].copies > 0 => {
                self.constant(self.game.schema().cards[*card].first)
            }
            (Unary::Count, ExprKind::Global(Global::Players)) => {
                self.compute(|to| Op::Global { to, global: Global::Players })
            }
            (Unary::Count, _)
                if !list.ty.is_nested()
                    && let Some(list) = self.named_list(list) =>
            {
                self.compute(|to| Op::Length { to, list })
            }
            (Unary::Count, _) => {
                let (zero, one) = (self.constant(Value::ZERO), self.constant(Value::from_count(1)));
                let count = self.variable(zero);
                self.each(list, &mut |this, _, _| this.emit(Op::Add { to: count, a: count, b: one }));
                count
            }
            _ => {
                let (last, end) = (self.cell(list.ty.element()), self.label());
                self.each(list, &mut |this, element, _| {
                    this.copy(last, element);
                    if operator == Unary::Top {
                        this.jump(end);
                    }
                });
                self.place(end);
                last
            }
        }
    }

    /// A sum or a ranking. Elements whose value is `empty` are left out.
    pub(super) fn search(&mut self, search: Search, element: Register, [list, body]: &[Expr; 2], span: Span) -> Slot {
        let (zero, wants_element) = (self.constant(Value::ZERO), matches!(search, Search::Highest | Search::Lowest));
        let best = if search == Search::Sum { self.variable(zero) } else { self.cell(body.ty) };
        let result = if wants_element { self.cell(list.ty.element()) } else { best };
        self.reads_order |= wants_element || body.ty.list;
        self.each_named(list, element, &mut |this, candidate, next| {
            let value = this.bound(body);
            this.if_missing(value, next);
            match search {
                Search::Sum => return this.emit_at(span, Op::Add { to: best, a: best, b: value }),
                Search::Max | Search::Highest => this.if_beaten(Order::AtMost, value, best, next),
                _ => this.if_beaten(Order::AtLeast, value, best, next),
            }
            this.copy(best, value);
            if wants_element {
                this.copy(result, candidate);
            }
        });
        result
    }
}
