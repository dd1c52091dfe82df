//! Steps that run a series of operations: a call, a batch, `deal` and `find`.
//!
//! An operation that cannot stop for a trigger or a pick is compiled into the effect. Any other is called.

use cardlaw_lang::ids::*;
use cardlaw_lang::program::parameter::{CARD, DEPTH, DESTINATION, SOURCE};
use cardlaw_lang::program::*;
use cardlaw_lang::value::{Order, Value};

use super::builder::Compiler;
use super::effects::Effect;
use super::masks::Arguments;
use super::operations::Attempt;
use super::{Hook, Label, Link, ListSlot, Moves, Op, Slot};
use crate::state::{Circumstances, ELEMENTS, Pointing, RESULTS};
use crate::tables::Role;

/// One step's operations, and what is kept of them.
struct Series {
    operation: OperationId,
    circumstances: Circumstances,
    is_inline: bool,
    again: bool,
    results: Option<ListSlot>,
    last: Option<Slot>,
    all_done: Option<Slot>,
}

impl Compiler<'_> {
    fn series(
        &mut self,
        effect: &Effect,
        operation: OperationId,
        circumstances: Circumstances,
        is_inline: bool,
    ) -> Series {
        let yes = self.constant(true);
        let all_done = effect.needs_done.then(|| self.variable(yes));
        Series { operation, circumstances, is_inline, again: false, results: None, last: None, all_done }
    }

    /// Whether a series is of moves that nothing in the game is about, and of which nothing is kept.
    fn is_unopposed(&self, series: &Series) -> bool {
        let (game, operation) = (self.game, series.operation);
        (operation == OperationId::MOVE && series.is_inline && self.passes_unopposed(operation))
            && [Role::Limit, Role::After].iter().all(|&role| !game.rules.bucket(operation, role).is_used)
            && (game.rules.counters[operation].is_empty()
                && game.code().formers.is_empty()
                && !game.schema().has_new_objects)
            && (series.results.is_none() && series.last.is_none() && series.all_done.is_none())
    }

    /// While an operation waits, what the series goes through and has done must be where the state can find it.
    fn working_list(&mut self, series: &Series, named: usize) -> ListSlot {
        if series.is_inline { self.temporary_list() } else { self.list(named) }
    }

    /// Runs one operation. It acts on nothing, and is not done, if any of `needed` is empty.
    fn attempt(&mut self, series: &Series, arguments: Arguments, needed: &[Slot], enough: Option<Label>) {
        let (missing, undone, onward) = (self.label(), self.label(), self.label());
        needed.iter().for_each(|&thing| self.if_equal(thing, self.empty, true, missing));
        let mut attempt = Attempt {
            links: vec![Link { operation: series.operation, arguments }],
            cause: Cause::Effect,
            circumstances: Some(series.circumstances),
            is_cleared: self.constant(false),
            has_card: series.operation == OperationId::MOVE && needed.contains(&arguments[CARD]),
            is_outermost: false,
            undone,
        };
        let value = if series.is_inline {
            self.stages(&mut attempt)
        } else {
            let (then, value) = (self.exit(), self.temporary());
            self.emit_last(Op::Call { again: series.again, site: attempt.site(), then });
            self.place(then);
            if series.results.is_some() || series.last.is_some() || series.all_done.is_some() {
                let undone = self.reach(undone);
                self.emit(Op::Outcome { value, undone });
            }
            value
        };
        if series.results.is_some() || series.last.is_some() {
            self.if_equal(value, self.empty, true, onward);
        }
        if let Some(list) = series.results {
            self.emit(Op::Push { list, value });
        }
        if let Some(to) = series.last {
            self.emit(Op::Copy { to, from: value });
        }
        self.jump(enough.unwrap_or(onward));
        self.place(missing);
        self.emit(Op::Unpaid);
        self.place(undone);
        if let Some(to) = series.all_done {
            let from = self.constant(false);
            self.emit(Op::Copy { to, from });
        }
        self.place(onward);
    }

    fn end_series(&mut self, effect: &Effect, series: &Series, elements: Option<ListSlot>, into: Option<Variable>) {
        if let Some((into, results)) = into.zip(series.results) {
            self.store_list(into, results);
        }
        for list in series.results.into_iter().chain(elements).filter(|_| !series.is_inline) {
            self.emit(Op::Clear { list });
        }
        if let Some(from) = series.all_done {
            self.emit(Op::Copy { to: self.done, from });
        }
        if let Some(last) = series.last {
            let kept = self.label();
            self.if_operator(Unary::IsOf(Sort::Item(None)), last, Sort::Any, false, kept);
            self.emit(Op::Copy { to: effect.result, from: last });
            self.place(kept);
        }
    }

    /// Runs `body` so many times.
    fn times(&mut self, count: Slot, body: impl FnOnce(&mut Self)) {
        let (zero, one) = (self.constant(Value::ZERO), self.constant(Value::from_count(1)));
        let (left, end) = (self.variable(count), self.label());
        let top = self.here();
        self.compare(Binary::Order(Order::Greater), left, zero, false, end);
        self.emit(Op::Subtract { to: left, a: left, b: one });
        body(self);
        self.jump(top);
        self.place(end);
    }

    /// Runs `body` for each element. The world may change from one to the next.
    fn for_each(&mut self, list: ListSlot, mut body: impl FnMut(&mut Self, Slot)) {
        self.each_element(list, self.span, &mut |this, element, _| this.changing(|this| body(this, element)));
    }

    /// Runs `body` as one batch, if it acts on more than one card.
    fn batch(&mut self, series: &Series, cards: ListSlot, count: Slot, body: impl FnOnce(&mut Self)) {
        let (one, opened, closed) = (self.constant(Value::from_count(1)), self.label(), self.label());
        self.compare(Binary::Order(Order::Greater), count, one, false, opened);
        self.emit(Op::OpenBatch { operation: Some(series.operation), cards, may_ask: !series.is_inline });
        self.place(opened);
        body(self);
        self.compare(Binary::Order(Order::Greater), count, one, false, closed);
        self.emit(Op::CloseBatch);
        self.place(closed);
    }

    pub(super) fn perform(&mut self, effect: &Effect, call: &Call, step: usize) {
        let is_move = call.operation == OperationId::MOVE;
        let depth = call.arguments.get(DEPTH).filter(|_| is_move);
        let circumstances = Circumstances {
            pointing: call
                .arguments
                .get(CARD)
                .map_or(Pointing::Unseen, |cards| Pointing::of(cards, &effect.body.steps)),
            depth_is_fraction: depth.is_some_and(|depth| depth.ty == Type::DECIMAL),
            depth_is_plain: depth.is_some_and(|depth| depth.as_constant().is_some()),
            is_face_down: call.face_down,
            ..Circumstances::default()
        };
        let is_inline = self.can_inline_call(call);
        let is_single = matches!(call.repetition, Repetition::Once | Repetition::AnyCopy(_));
        let mut series = Series { again: call.again, ..self.series(effect, call.operation, circumstances, is_inline) };
        let mut arguments: Arguments =
            std::array::from_fn(|at| call.arguments.get(at).map_or(self.empty, |own| self.value(own)));
        let keeps_list =
            matches!(call.result, Some(Variable::List(_))) || !is_single && (call.result.is_some() || !is_inline);
        series.results = keeps_list.then(|| self.working_list(&series, RESULTS));
        let single = call.result.filter(|_| !keeps_list);
        series.last = (effect.gives_last_card || single.is_some()).then(|| self.variable(self.empty));
        let from_anywhere = is_move && call.arguments[SOURCE].ty == Type::ANY;
        let run = |this: &mut Self, mut arguments: Arguments| {
            if from_anywhere {
                arguments[SOURCE] = this.compute(|to| Op::Location { to, of: arguments[CARD] });
            }
            let things = call.arguments.iter().zip(arguments).skip(1).filter(|(argument, _)| is_thing(argument));
            let needed: Vec<Slot> = [arguments[0]].into_iter().chain(things.map(|(_, slot)| slot)).collect();
            this.attempt(&series, arguments, &needed, None);
        };
        let mut elements = None;
        match call.repetition {
            Repetition::Once => run(self, arguments),
            Repetition::Times(ref times) => {
                let count = self.value(times);
                self.emit_at(effect.body.span, Op::Tick { count });
                self.times(count, |this| run(this, arguments));
            }
            Repetition::Batch(position) => {
                let list = *elements.insert(self.working_list(&series, ELEMENTS));
                self.append(list, &call.arguments[position]);
                let (moved, has_depth) = (self.label(), arguments[DEPTH] != self.empty);
                if position == CARD && !has_depth && self.is_unopposed(&series) && has_no_repeats(&call.arguments[CARD])
                {
                    let source = (!from_anywhere).then_some(arguments[SOURCE]);
                    let moves = Moves { player: arguments[0], list, source, zone: arguments[DESTINATION] }.into();
                    self.emit(Op::MoveAll { moves, to: moved });
                }
                let count = self.compute(|to| Op::Length { to, list });
                self.emit_at(effect.body.span, Op::Tick { count });
                self.reads_order |= !is_inline
                    || self
                        .game
                        .code()
                        .chain(call.operation)
                        .any(|link| matches!(self.game.code().acts[link], Act::Body(_)));
                self.batch(&series, list, count, |this| {
                    this.for_each(list, |this, element| {
                        arguments[position] = element;
                        run(this, arguments);
                    })
                });
                self.place(moved);
            }
            Repetition::AnyCopy(position) => {
                let copies = self.collect(&call.arguments[position]);
                arguments[position] = self.temporary();
                let links = vec![Link { operation: call.operation, arguments }];
                let site = super::Site { links, level: 0, cause: Cause::Effect, circumstances: None }.into();
                self.emit(Op::AnyCopy { site, copies, position: position as u8, from_anywhere });
                run(self, arguments);
            }
            Repetition::Create(ref made, ref count) => {
                let original = made.original().map_or(self.empty, |card| self.value(card));
                let (count, none) = (self.value(count), self.temporary_list());
                let (card, zone) = (self.temporary(), arguments[DESTINATION]);
                arguments[CARD] = card;
                self.batch(&series, none, count, |this| {
                    this.times(count, |this| {
                        let create = Op::Create { card, original, zone, step: step as u32 };
                        this.emit_at(call.arguments[CARD].span, create);
                        run(this, arguments);
                    })
                });
            }
        }
        if let Some((into, from)) = single.zip(series.last) {
            let to = self.name(into);
            self.emit(Op::Copy { to, from });
        }
        series.last = series.last.filter(|_| effect.gives_last_card);
        self.end_series(effect, &series, elements, call.result);
    }

    /// One card at a time to each player who is still in the game, from `P1` round unless another is to start.
    pub(super) fn deal(&mut self, effect: &Effect, Deal { count, from, first, hand }: &Deal) {
        let circumstances = Circumstances { is_quiet: true, pointing: Pointing::ByPlace, ..Circumstances::default() };
        let is_inline = self.can_inline(OperationId::MOVE) && !self.game.schema().zone_kinds[*hand].has_sub_zones;
        let mut series = self.series(effect, OperationId::MOVE, circumstances, is_inline);
        let (count, from, empty) = (self.value(count), self.value(from), self.empty);
        let first = first.as_ref().map_or(self.constant(Seat(0)), |first| self.value(first));
        let (list, rounds) = (self.temporary_list(), self.variable(count));
        series.results = (!is_inline).then(|| self.list(RESULTS));
        self.reads_order = true;
        self.emit(Op::Hands { list, first, kind: *hand, rounds });
        self.hook(Hook::Dealt { count, from });
        let player = self.names.registers[Register::ACTOR.index()];
        let dealt = self.label();
        if self.is_unopposed(&series) {
            self.emit(Op::DealAll {
                moves: Moves { player, list, source: None, zone: from }.into(),
                rounds,
                to: dealt,
            });
        }
        self.times(rounds, |this| {
            this.for_each(list, |this, hand| {
                let card = this.compute(|to| Op::Top { to, zone: from });
                this.attempt(&series, [player, card, empty, from, hand, empty], &[card], None);
            })
        });
        self.place(dealt);
        self.end_series(effect, &series, None, None);
    }

    /// Adds the elements that a selection's `in` and `where` let through.
    pub(super) fn select(&mut self, list: ListSlot, Selection { among, element, condition, .. }: &Selection) {
        let Some(condition) = condition else { return self.append(list, among) };
        self.each_named(among, *element, &mut |this, value, next| {
            this.branch(condition, false, next);
            this.emit(Op::Push { list, value });
        });
    }

    /// `Find` is an operation on items. Players, tags and zones are simply listed.
    pub(super) fn find(&mut self, effect: &Effect, selection: &Selection) {
        let (finds_all, are_items) =
            (matches!(selection.into, Variable::List(_)), selection.among.ty.sort.one().is_item());
        let is_inline = !are_items || self.can_inline(OperationId::FIND);
        let mut series = self.series(effect, OperationId::FIND, Circumstances::default(), is_inline);
        let (candidates, enough) = (self.working_list(&series, ELEMENTS), self.label());
        self.select(candidates, selection);
        let results = if are_items { self.working_list(&series, RESULTS) } else { candidates };
        series.results = Some(results);
        if are_items {
            let (player, reason, empty) =
                (self.names.registers[Register::ACTOR.index()], self.constant(selection.reason), self.empty);
            self.for_each(candidates, |this, card| {
                this.attempt(&series, [player, card, reason, empty, empty, empty], &[], (!finds_all).then_some(enough))
            });
        }
        self.place(enough);
        if let Some(done) = series.all_done.filter(|_| !finds_all) {
            let (count, zero) = (self.compute(|to| Op::Length { to, list: results }), self.constant(Value::ZERO));
            self.assign(done, |this| this.binary(Binary::Order(Order::Greater), count, zero, this.span));
        }
        self.reads_order |= !finds_all;
        self.end_series(effect, &series, Some(candidates), Some(selection.into));
    }
}

/// Whether a sentence that is given `empty` for this argument does nothing.
fn is_thing(argument: &Expr) -> bool {
    matches!(argument.ty.sort, Sort::Player | Sort::Item(_) | Sort::Zone | Sort::State | Sort::Entry)
}

fn has_no_repeats(list: &Expr) -> bool {
    match &list.kind {
        ExprKind::Unary(Unary::Contents, _) | ExprKind::Global(Global::Every) => true,
        ExprKind::Binary(Binary::Take, sides) => has_no_repeats(&sides[0]),
        ExprKind::Search { search: Search::Where, parts, .. } => has_no_repeats(&parts[0]),
        _ => false,
    }
}
