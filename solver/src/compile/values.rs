//! Single values.

use cardlaw_lang::ids::*;
use cardlaw_lang::program::*;
use cardlaw_lang::source::Span;
use cardlaw_lang::value::{Arithmetic, Value};

use super::builder::Compiler;
use super::lookups::Subject;
use super::{ListSource, Op, Slot};
use crate::state::{FIRST_LOCAL, WORDING};

/// How deeply formulas are taken into one another, before the rest are called.
const INLINING_DEPTH: usize = 5;

impl<'a> Compiler<'a> {
    /// The slot that holds the value. A list comes to `empty`.
    pub(super) fn value(&mut self, value: &Expr) -> Slot {
        match self.invariant_depth(value) {
            Some(depth) => self.once(depth, |this| this.work_out(value)),
            None => self.work_out(value),
        }
    }

    /// How many of the open loops a value varies with, if it is dear and the same at each turn of the others.
    pub(super) fn invariant_depth(&self, value: &Expr) -> Option<usize> {
        let is_dear = match &value.kind {
            _ if value.ty.list => false,
            ExprKind::Computed(id, holder) => self.table(Subject::Property(*id), holder.ty.sort).is_none(),
            ExprKind::Unary(_, list) => list.ty.list && list.as_unary(Unary::Contents).is_none(),
            ExprKind::Search { .. } | ExprKind::History { .. } | ExprKind::Related(..) | ExprKind::Possible(..) => true,
            ExprKind::Call(..) | ExprKind::Binary(Binary::At | Binary::Depth, _) => true,
            _ => false,
        };
        if is_dear { self.invariance(value) } else { None }
    }

    fn work_out(&mut self, value: &Expr) -> Slot {
        match &value.kind {
            _ if value.ty.list => self.empty,
            ExprKind::Constant(constant) => self.constant(*constant),
            ExprKind::Variable(variable) => self.name(*variable),
            ExprKind::Global(global) => self.global(*global),
            ExprKind::Stored(id, holder) | ExprKind::Computed(id, holder) => {
                let of = self.value(holder);
                self.property(*id, of, holder, matches!(value.kind, ExprKind::Computed(..)))
            }
            ExprKind::Unary(Unary::Not | Unary::IsEmpty, _)
            | ExprKind::Binary(Binary::IsAmong | Binary::InOrder(_), _)
            | ExprKind::Search { search: Search::Any | Search::Where | Search::Distinct, .. }
            | ExprKind::And(_)
            | ExprKind::Or(_)
            | ExprKind::Possible(..) => self.truth(value),
            ExprKind::Unary(operator, list) if list.ty.list => self.of_list(*operator, list),
            ExprKind::Unary(operator, inner) => {
                let of = self.value(inner);
                self.unary(*operator, of, inner.ty.sort, inner.span)
            }
            ExprKind::Binary(Binary::OrElse, sides) => self.or_else(sides),
            ExprKind::Binary(Binary::At, sides) => self.element_at(sides),
            ExprKind::Binary(Binary::Depth, sides) => self.depth_in(sides),
            ExprKind::Call(id, arguments) => self.call_function(*id, arguments, None, value.span),
            ExprKind::Let(name, parts) => self.naming(*name, parts, |this, body| this.value(body)),
            ExprKind::Binary(operator, sides) => {
                let (a, b) = (self.value(&sides[0]), self.value(&sides[1]));
                self.binary(*operator, a, b, value.span)
            }
            ExprKind::If(parts) => self.choose(
                |this, other| this.branch(&parts[0], false, other),
                |this| this.value(&parts[1]),
                |this| this.value(&parts[2]),
            ),
            ExprKind::Search { search, element, parts } => self.search(*search, *element, parts, value.span),
            ExprKind::Related(relation, arguments) => self.related(*relation, arguments),
            ExprKind::History { counter, this_turn, test } => self.history(*counter, *this_turn, test),
            ExprKind::ByCard(cards, formulas) => match self.known_formula(cards, formulas) {
                Some(formula) => self.value(formula),
                None => {
                    let to = self.temporary();
                    self.by_card(cards, formulas, |this, formula| this.assign(to, |this| this.value(formula)));
                    to
                }
            },
            ExprKind::Former(member, card) => {
                let of = self.value(card);
                let list = self.listed(ListSource::Former(*member), of);
                self.compute(|to| Op::First { to, list })
            }
            ExprKind::List(_) => self.empty,
        }
    }

    pub(super) fn name(&mut self, variable: Variable) -> Slot {
        match variable {
            Variable::Register(register) => self.names.registers[register.index()],
            Variable::Local(local) if let Some((first, _)) = self.names.inlined => Slot::at(first.index() + local),
            Variable::Local(local) if self.is_name(Slot::at(FIRST_LOCAL + local)) => Slot::at(FIRST_LOCAL + local),
            Variable::Local(_) | Variable::List(_) => self.empty,
        }
    }

    fn global(&mut self, global: Global) -> Slot {
        let (facts, fewest) = (self.facts, self.game.schema().fewest_players);
        match global {
            Global::Done => self.done,
            Global::Phase if facts.phase.is_some() => self.constant(facts.phase),
            Global::DecidingPlayer if facts.deciding.is_some() => self.constant(facts.deciding),
            Global::Seat(seat) if seat.index() < facts.players.unwrap_or(fewest) => self.constant(seat),
            Global::ActivePlayer => self.read(self.empty, |to| Op::Active { to }),
            Global::PlayerInTurn => self.read(self.empty, |to| Op::InTurn { to }),
            _ => self.read(self.empty, |to| Op::Global { to, global }),
        }
    }

    fn property(&mut self, id: PropertyId, of: Slot, holder: &Expr, is_computed: bool) -> Slot {
        let unlayered = |this: &mut Self| match is_computed {
            true => this.computed(id, of, holder),
            false => this.stored(id, of),
        };
        if !self.game.code().layered[id] {
            return unlayered(self);
        }
        let (value, to) = (self.temporary(), self.label());
        self.emit(Op::IfLayered { value, property: id, of, to });
        self.assign(value, unlayered);
        self.place(to);
        value
    }

    /// A property as it is stored, with no layer or formula at work.
    pub(super) fn stored(&mut self, id: PropertyId, of: Slot) -> Slot {
        let (game, column) = (self.game, self.game.storage.columns[id]);
        let (first, stride) = (column.first as u32, column.stride as u32);
        let holder = if column.holder == Holder::State { Some(Value::EMPTY) } else { self.known(of) };
        let has_table = game.code().formulas[id].is_none();
        match (holder.map(|holder| (holder, game.cell(&column, holder))), column.holder) {
            (Some((_, None)), _) => self.empty,
            (Some((holder, _)), _) if !column.changes => self.constant(game.fixed_property(id, holder)),
            (Some((_, Some(at))), _) => self.read(self.empty, |to| Op::Cell { to, at: at as u32 }),
            (_, Holder::Item(_)) if column.changes => self.read(of, |to| Op::ItemCell { to, of, first, stride }),
            (_, Holder::Player) if column.changes && !column.is_shared_by_team => {
                self.read(of, |to| Op::PlayerCell { to, of, first })
            }
            (_, holder) if has_table && let Some(read) = self.look_up(Subject::Property(id), holder.sort(), of) => read,
            _ => self.read(of, |to| Op::Stored { to, of, property: id }),
        }
    }

    fn computed(&mut self, id: PropertyId, of: Slot, holder: &Expr) -> Slot {
        let kind = self.game.schema().properties[id].holder;
        if let Some(read) = self.look_up(Subject::Property(id), kind.sort(), of) {
            return read;
        }
        let Some(formula) = self.small_formula(id) else {
            let to = self.temporary();
            self.emit_at(holder.span, Op::Formula { to, property: id, of });
            return to;
        };
        self.choose(
            |this, missing| this.unless_holder(id, of, missing),
            |this| this.inside_formula(of, |this| this.value(formula)),
            |this| this.empty,
        )
    }

    /// A property's formula, if there is room to take it into this sentence.
    pub(super) fn small_formula(&mut self, id: PropertyId) -> Option<&'a Expr> {
        let formula = self.game.code().formulas[id].as_ref()?;
        self.has_room_for(self.library.formula_size(id)).then_some(formula)
    }

    /// Takes the room for so many parts from what the sentence has left for inlining, if it has enough.
    pub(super) fn has_room_for(&mut self, parts: usize) -> bool {
        let left = self.inlining_left.checked_sub(parts).filter(|_| self.inlining_depth < INLINING_DEPTH);
        left.inspect(|&left| self.inlining_left = left).is_some()
    }

    pub(super) fn inside_formula<T>(&mut self, holder: Slot, compile: impl FnOnce(&mut Self) -> T) -> T {
        self.inlining_depth += 1;
        let result = self.with_only(&[holder], compile);
        self.inlining_depth -= 1;
        result
    }

    /// Jumps if `of` is missing, or of a kind that lacks the property.
    pub(super) fn unless_holder(&mut self, id: PropertyId, of: Slot, missing: super::Label) {
        match self.game.schema().properties[id].holder {
            Holder::State => {}
            Holder::Player | Holder::Zone | Holder::Tag(_) => self.if_equal(of, self.empty, true, missing),
            Holder::Item(kind) => self.if_operator(Unary::IsOf(Sort::Item(kind)), of, Sort::Item(None), false, missing),
        }
    }

    pub(super) fn unary(&mut self, operator: Unary, of: Slot, sort: Sort, span: Span) -> Slot {
        if let Some(Ok(value)) = self.known(of).and_then(|value| self.game.schema().unary(operator, value)) {
            return self.constant(value);
        }
        if let (Unary::IsReachable, Some(from), Some(state)) = (operator, self.facts.phase, self.known(of)) {
            return self.constant(self.game.leads_to(from, state));
        }
        if let Some(read) = self.look_up(Subject::Operator(operator), key_sort(operator, sort), of) {
            return read;
        }
        match operator {
            Unary::Reworded if !self.names.is_worded => of,
            Unary::Reworded => {
                self.list(WORDING);
                self.read(of, |to| Op::Reword { to, of })
            }
            Unary::Location => self.read(of, |to| Op::Location { to, of }),
            Unary::Next => self.read(of, |to| Op::NextSeat { to, of }),
            _ => {
                let to = self.temporary();
                let op = if operator == Unary::Controller {
                    Op::Controller { to, of }
                } else {
                    Op::Unary { to, operator, of }
                };
                self.emit_at(span, op);
                to
            }
        }
    }

    pub(super) fn binary(&mut self, operator: Binary, a: Slot, b: Slot, span: Span) -> Slot {
        let known = self.known(a).zip(self.known(b));
        if let Some(Ok(value)) = known.and_then(|(a, b)| self.game.schema().binary(operator, a, b)) {
            return self.constant(value);
        }
        if let (Binary::HasType, Some(tag)) = (operator, self.known(b).and_then(Value::tag))
            && let Some(read) = self.look_up(Subject::Type(tag), Sort::Item(None), a)
        {
            return read;
        }
        if let (Binary::ZoneFor, Some(parent)) = (operator, self.known(a).and_then(Value::zone))
            && let Some(read) = self.look_up(Subject::Part(parent), Sort::Tag(None), b)
        {
            return read;
        }
        let to = self.temporary();
        let op = match operator {
            Binary::Arithmetic(Arithmetic::Add) => Op::Add { to, a, b },
            Binary::Arithmetic(Arithmetic::Subtract) => Op::Subtract { to, a, b },
            Binary::Arithmetic(Arithmetic::Multiply) => Op::Multiply { to, a, b },
            _ => Op::Binary { to, operator, a, b },
        };
        self.emit_at(span, op);
        to
    }

    fn or_else(&mut self, [first, second]: &[Expr; 2]) -> Slot {
        let first = self.value(first);
        self.choose(|this, other| this.if_equal(first, this.empty, true, other), |_| first, |this| this.value(second))
    }

    /// `yes`, unless `test` jumps to the label that it is given. An outcome that cannot come about is not compiled.
    pub(super) fn choose(
        &mut self,
        test: impl FnOnce(&mut Self, super::Label),
        yes: impl FnOnce(&mut Self) -> Slot,
        no: impl FnOnce(&mut Self) -> Slot,
    ) -> Slot {
        let other = self.label();
        test(self, other);
        if !self.is_jumped_to(other) {
            return yes(self);
        }
        if !self.is_reachable() {
            self.place(other);
            return no(self);
        }
        let (result, start, end) = (self.temporary(), self.here(), self.label());
        self.assign(result, yes);
        self.jump(end);
        self.place(other);
        self.assign(result, no);
        self.place(end);
        self.last_choice = Some((result, start, end));
        result
    }

    fn truth(&mut self, condition: &Expr) -> Slot {
        self.choose(
            |this, other| this.decide(condition, false, other),
            |this| this.constant(true),
            |this| this.constant(false),
        )
    }

    /// The formula of the card in register 0, if it is known which card that is.
    pub(super) fn known_formula<'e>(&self, cards: &[CardId], formulas: &'e [Expr]) -> Option<&'e Expr> {
        let holder = self.known(self.names.registers[0]).filter(|_| !self.game.rules.has_copying)?;
        let card = holder.item().map(|item| self.game.schema().card_of(item));
        Some(&formulas[card.and_then(|card| cards.binary_search(&card).ok()).unwrap_or(cards.len())])
    }

    /// Compiles each card's formula, and last the one for any other card.
    pub(super) fn by_card(&mut self, cards: &[CardId], formulas: &[Expr], mut compile: impl FnMut(&mut Self, &Expr)) {
        let (labels, end): (Vec<_>, _) = (cards.iter().map(|&card| (card, self.exit())).collect(), self.label());
        self.emit(Op::IfCard { of: self.names.registers[0], cards: labels[..].into() });
        self.sentence(self.span, |this| compile(this, &formulas[cards.len()]));
        for (&(_, label), formula) in labels.iter().zip(formulas) {
            self.jump(end);
            self.place(label);
            self.sentence(self.span, |this| compile(this, formula));
        }
        self.place(end);
    }

    fn related(&mut self, relation: RelationId, arguments: &[Option<Expr>]) -> Slot {
        let (first, mut known) = (self.row(arguments.len()), 0);
        for (at, argument) in arguments.iter().enumerate() {
            if let Some(argument) = argument {
                self.assign(Slot::at(first.index() + at), |this| this.value(argument));
                known |= 1 << at;
            }
        }
        self.compute(|to| Op::Related { to, relation, first, known })
    }

    fn history(&mut self, counter: CounterId, this_turn: bool, test: &Expr) -> Slot {
        if test.conjuncts().is_empty() {
            return self.compute(|to| Op::Tally { to, counter, this_turn });
        }
        let zero = self.constant(Value::ZERO);
        let total = self.variable(zero);
        self.each_row(ListSource::Tallies(counter, this_turn), test, |this, count| {
            this.emit(Op::Add { to: total, a: total, b: count })
        });
        total
    }

    /// Whether working a value out could fail, so that it must be worked out exactly when the source says.
    pub(super) fn can_fault(&self, value: &Expr) -> bool {
        value.parts().iter().any(|part| match &part.kind {
            ExprKind::Computed(id, holder) => self.table(Subject::Property(*id), holder.ty.sort).is_none(),
            _ => is_fallible(part),
        })
    }

    /// The same, but it looks into formulas.
    pub(super) fn can_fault_within(&self, value: &Expr) -> bool {
        self.game.code().reached(vec![value]).into_iter().any(is_fallible)
    }
}

fn is_fallible(part: &Expr) -> bool {
    match &part.kind {
        ExprKind::Binary(operator, _) => matches!(operator, Binary::Arithmetic(_) | Binary::Range),
        ExprKind::Unary(operator, _) => *operator == Unary::ToDecimal,
        ExprKind::Search { search, .. } => *search == Search::Sum,
        kind => matches!(kind, ExprKind::Related(..) | ExprKind::Possible(..) | ExprKind::Call(..)),
    }
}

/// The sort that a table of an operator is indexed by. Any other must give what `empty` gives.
pub(super) fn key_sort(operator: Unary, operand: Sort) -> Sort {
    match operator {
        Unary::IsOf(sort @ (Sort::Item(_) | Sort::Tag(_))) => sort,
        Unary::IsOf(_) | Unary::Not => Sort::Any,
        _ => operand,
    }
}
