//! Walks a value as it is written, so that `why` can say what each part of it came to. It only reads, and play never
//! uses it. What each operator means is shared with compiled code.
//!
//! A fault is noted on the [`Meter`] and gives `empty`; whoever started the work looks at the meter when it is done.

mod lists;
mod whole_lists;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use cardlaw_lang::english::{bracketed, list};
use cardlaw_lang::ids::*;
use cardlaw_lang::limits;
use cardlaw_lang::program::*;
use cardlaw_lang::value::Value;

use crate::compile::{ListSource, ROW};
use crate::state::{
    Aim, Captured, FIRST_LOCAL, FIRST_OWN_LIST, Frame, Instance, StackEntry, State, Tally, Values, WORDING,
};
use crate::vm::{Bearer, EvalContext, are_in_order, reworded};

#[derive(Clone)]
pub struct Evaluator<'a> {
    pub context: EvalContext<'a>,
    registers: [Cell<Value>; Register::COUNT],
    /// The registers that stand for lists.
    named_lists: RefCell<Vec<(Register, Rc<[Value]>)>>,
    pub locals: &'a [Value],
    pub lists: &'a [Vec<Value>],
    /// Pairs of a tag or number in the card's text, and what it reads instead.
    pub wording: &'a [Value],
    done: bool,
}

impl<'a> Evaluator<'a> {
    pub fn new(context: EvalContext<'a>) -> Evaluator<'a> {
        Evaluator {
            context,
            registers: [const { Cell::new(Value::EMPTY) }; _],
            named_lists: RefCell::default(),
            locals: &[],
            lists: &[],
            wording: &[],
            done: false,
        }
    }

    /// With the names of a running effect.
    pub fn in_frame(context: EvalContext<'a>, state: &'a State, frame: &Frame) -> Evaluator<'a> {
        let ((registers, locals), lists) = (state.names(frame).split_at(FIRST_LOCAL), state.named_lists(frame));
        let (wording, lists) =
            (lists.get(WORDING).map_or(&[][..], |own| own), lists.get(FIRST_OWN_LIST..).unwrap_or_default());
        let eval = Evaluator { locals, lists, wording, done: state.is_done(frame), ..Evaluator::new(context) };
        eval.load(Register(0), registers);
        eval
    }

    /// The open `picks` sentence, ready to test `candidate`.
    pub fn open_pick(
        context: EvalContext<'a>,
        state: &'a State,
        candidate: Value,
    ) -> Option<(&'a Pick, Evaluator<'a>)> {
        let (pick, eval) =
            (state.asking_pick(context.game.code())?, Evaluator::in_frame(context, state, state.asker()?));
        eval.set(pick.selection.element, candidate);
        Some((pick, eval))
    }

    /// The sentence that picked one of an entry's targets, ready to test that target.
    pub fn targeting(context: EvalContext<'a>, entry: &'a StackEntry, aim: &Aim) -> Option<(&'a Pick, Evaluator<'a>)> {
        let (Step::Pick(pick), _) = &context.game.code().bodies[entry.body].steps[aim.step] else { return None };
        let (Captured { locals, lists, .. }, wording) = (&*entry.kept, context.wording_of(entry));
        let eval = Evaluator { locals, lists, wording, ..Evaluator::new(context) };
        eval.load(Register(0), &entry.registers);
        eval.set(pick.selection.element, aim.target);
        Some((pick, eval))
    }

    /// Gives `this`, `Owner` and an added rule's kept names their meaning for one rule.
    pub fn stand_for(&mut self, instance: Instance) {
        let Bearer { this, owner, locals, lists, wording } = self.context.bearer(instance);
        (self.locals, self.lists, self.wording) = (locals, lists, wording);
        self.load(Register::THIS, &[this, owner]);
    }

    pub fn get(&self, register: Register) -> Value {
        self.registers[register.index()].get()
    }

    pub fn set(&self, register: Register, value: Value) {
        self.registers[register.index()].set(value);
    }

    pub fn load(&self, first: Register, values: &[Value]) {
        self.registers[first.index()..].iter().zip(values).for_each(|(register, value)| register.set(*value));
    }

    pub fn holds(&self, condition: &Expr) -> bool {
        self.value(condition) == Value::TRUE
    }

    pub fn value(&self, value: &Expr) -> Value {
        let context @ EvalContext { game, world, meter, .. } = self.context;
        match &value.kind {
            _ if value.ty.list => Value::EMPTY,
            ExprKind::Constant(constant) => *constant,
            ExprKind::Variable(Variable::Register(register)) => self.get(*register),
            ExprKind::Variable(Variable::Local(slot)) => self.locals.get(*slot).copied().into(),
            ExprKind::Global(Global::Done) => self.done.into(),
            ExprKind::Global(global) => context.global(*global),
            ExprKind::Stored(property, holder) | ExprKind::Computed(property, holder)
                if let Some(&[layered, ..]) = self.layered(*property, holder) =>
            {
                layered
            }
            ExprKind::Stored(property, holder) => world.property(game, *property, self.value(holder)),
            ExprKind::Computed(property, holder) => {
                let holder_value = self.value(holder);
                let printed = game.library().printed(*property, holder_value);
                printed
                    .or_else(|| self.formula_of(*property, holder_value, holder).map(|(inner, own)| inner.value(own)))
                    .into()
            }
            _ if let Some(chosen) = self.chosen(value) => chosen.first().copied().into(),
            ExprKind::Unary(operator, inner) if inner.ty.list => self.of_list(*operator, inner),
            ExprKind::Binary(Binary::Depth, sides) => self.depth_in(sides),
            ExprKind::Binary(Binary::InOrder(order), sides) => {
                are_in_order(*order, &self.collect(&sides[0]), &self.collect(&sides[1])).into()
            }
            ExprKind::Call(id, arguments) => {
                self.calling(*id, arguments, value.span, |inner, body| inner.value(body)).into()
            }
            ExprKind::Let(name, parts) => self.value(self.naming(*name, parts)),
            ExprKind::Unary(Unary::Reworded, inner) => reworded(self.wording, self.value(inner)),
            ExprKind::Unary(operator, inner) => meter.or_fail(context.unary(*operator, self.value(inner)), inner.span),
            ExprKind::Binary(Binary::IsAmong, sides) => self.is_among(self.value(&sides[0]), &sides[1]).into(),
            ExprKind::Binary(operator, sides) => match self.value(&sides[0]) {
                left if *operator == Binary::OrElse && !left.is_empty() => left,
                left => meter.or_fail(context.binary(*operator, left, self.value(&sides[1])), value.span),
            },
            ExprKind::And(conditions) => conditions.iter().all(|condition| self.holds(condition)).into(),
            ExprKind::Or(conditions) => conditions.iter().any(|condition| self.holds(condition)).into(),
            ExprKind::If(parts) => self.value(self.branch(parts)),
            ExprKind::Search { search, element, parts } => {
                self.search(*search, *element, parts, value.span).first().copied().into()
            }
            ExprKind::Related(relation, arguments) => {
                context.holds(Predicate::Relation(*relation), &self.pattern_of(arguments)).into()
            }
            ExprKind::History { counter, this_turn, test } => {
                Value::from_count(self.counted(*counter, test).map(|(_, tally)| tally.count(*this_turn).count()).sum())
            }
            ExprKind::Possible(operation, test) => self.is_possible(*operation, test).into(),
            ExprKind::ByCard(cards, formulas) => self.value(self.own_formula(cards, formulas)),
            ExprKind::Former(member, card) => {
                self.listed(ListSource::Former(*member), self.value(card), card).first().copied().into()
            }
            ExprKind::Variable(Variable::List(_)) | ExprKind::List(_) => Value::EMPTY,
        }
    }

    /// Whether a legal move passes `test`. The first that does is left in the event registers.
    pub fn is_possible(&self, operation: OperationId, test: &Expr) -> bool {
        self.listed(ListSource::Possible(operation), Value::EMPTY, test).chunks(ROW).any(|row| {
            self.load(Register::FIRST_EVENT, &row[..limits::PARAMETERS]);
            self.holds(test)
        })
    }

    fn listed(&self, source: ListSource, of: Value, written: &Expr) -> Vec<Value> {
        let mut elements = Vec::new();
        self.context.append(&source, of, &mut elements, written.span);
        elements
    }

    /// What the layers have made of a property, if they have touched it.
    pub fn layered(&self, property: PropertyId, holder: &Expr) -> Option<&'a [Value]> {
        let aspect = Aspect::Property(property);
        if self.context.game.alters(aspect) { self.context.altered(aspect, self.value(holder)) } else { None }
    }

    /// A list, or a single value as a list of one.
    pub fn values(&self, value: &Expr) -> Values {
        if value.ty.list { self.collect(value).into() } else { Values::from_elem(self.value(value), 1) }
    }

    pub fn branch<'e>(&self, [condition, yes, no]: &'e [Expr; 3]) -> &'e Expr {
        if self.holds(condition) { yes } else { no }
    }

    /// The formula of the card in register 0, or the last if it has none of its own.
    pub fn own_formula<'e>(&self, cards: &[CardId], formulas: &'e [Expr]) -> &'e Expr {
        let card = self.get(Register(0)).item().map(|item| self.context.face(item));
        &formulas[card.and_then(|card| cards.binary_search(&card).ok()).unwrap_or(cards.len())]
    }

    /// A computed property's formula, set up for its holder, unless that is missing or of another kind.
    pub fn formula(&self, property: PropertyId, holder: &Expr) -> Option<(Evaluator<'a>, &'a Expr)> {
        self.formula_of(property, self.value(holder), holder)
    }

    fn formula_of(&self, property: PropertyId, holder: Value, written: &Expr) -> Option<(Evaluator<'a>, &'a Expr)> {
        let (EvalContext { game, meter, .. }, inner) = (self.context, Evaluator::new(self.context));
        inner.set(Register(0), holder);
        let formula = game.code().formulas[property].as_ref()?;
        (game.has_property(property, holder) && meter.spend(1, written.span)).then_some((inner, formula))
    }

    /// The tallies that a count of history takes in.
    pub fn counted<'e>(&'e self, counter: CounterId, test: &'e Expr) -> impl Iterator<Item = (usize, &'e Tally)> {
        self.context.world.tallies_of(self.context.game, counter).filter(move |(_, tally)| {
            test.conjuncts().is_empty()
                || tally.this_game > 0 && {
                    self.load(Register::FIRST_EVENT, &tally.kept);
                    self.holds(test)
                }
        })
    }

    /// A relation's arguments, with `None` for each `_`.
    pub fn pattern_of(&self, arguments: &[Option<Expr>]) -> smallvec::SmallVec<[Option<Value>; limits::PARAMETERS]> {
        arguments.iter().map(|argument| argument.as_ref().map(|argument| self.value(argument))).collect()
    }

    /// The text of a `tell` or a prompt. It hides nothing: the designer has chosen to say it.
    pub fn fill(&self, text: &Template) -> String {
        let game = self.context.game;
        text.fill(|part| {
            let name = |value: Value| game.term(value, part.ty.sort, None);
            let name = |value: Value| match part.kind {
                ExprKind::Stored(id, _) | ExprKind::Computed(id, _) => {
                    game.schema().properties[id].rounded(value).unwrap_or_else(|| name(value))
                }
                _ => name(value),
            };
            match part.ty {
                Type { sort: Sort::List(inner), .. } => {
                    let set = |set: &[Value]| bracketed(set.iter().map(|&value| game.term(value, inner.sort(), None)));
                    list(sets_in(&self.collect(part)).map(set), "and")
                }
                Type { list: true, .. } => list(self.collect(part).into_iter().map(name), "and"),
                _ => name(self.value(part)),
            }
        })
    }
}
