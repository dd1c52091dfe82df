//! Works out values and conditions against a world.
//!
//! Nothing here returns a `Result` or allocates. A fault is noted on the [`Meter`] and gives `empty`; whoever started
//! the work looks at the meter when it is done.

use std::cell::Cell;
use std::ops::ControlFlow::{self, Break, Continue};

use cardlaw_lang::diagnostic::Diagnostic;
use cardlaw_lang::ids::*;
use cardlaw_lang::limits;
use cardlaw_lang::program::*;
use cardlaw_lang::source::Span;
use cardlaw_lang::value::{Arithmetic, ArithmeticError, DECIMAL_SCALE, Value};

use crate::action::{Action, Chain};
use crate::game::Game;
use crate::world::{Tally, World};

/// Elements searched and formulas worked out between two decisions, before the game is taken to be stuck.
const MOST_WORK: u64 = 200_000_000;

#[derive(Clone, Copy, Debug)]
pub enum Fault {
    Arithmetic(ArithmeticError),
    RangeTooLarge,
    TooMuchWork,
    TooManyMoves,
}

#[derive(Debug, Default)]
pub struct Meter {
    fault: Cell<Option<(Fault, Span)>>,
    work: Cell<u64>,
    /// How often the crepe program for relations ran.
    pub relation_runs: Cell<u64>,
}

impl Meter {
    #[cold]
    pub fn fail(&self, fault: Fault, span: Span) -> Value {
        self.fault.set(self.fault.get().or(Some((fault, span))));
        Value::EMPTY
    }

    #[inline]
    pub fn has_failed(&self) -> bool {
        self.fault.get().is_some()
    }

    /// Counts some work, and gives whether to carry on.
    #[inline]
    pub fn spend(&self, work: u64, span: Span) -> bool {
        self.work.set(self.work.get() + work);
        if self.work.get() > MOST_WORK {
            self.fail(Fault::TooMuchWork, span);
        }
        self.work.get() <= MOST_WORK
    }

    pub fn take_fault(&self) -> Option<Diagnostic> {
        let (fault, span) = self.fault.take()?;
        let (message, help) = match fault {
            Fault::Arithmetic(error @ ArithmeticError::DivisionByZero) => {
                (error.to_string(), "test the divisor with `if` first")
            }
            Fault::Arithmetic(error) => {
                (error.to_string(), "a Number reaches about 9.2 × 10^18 either way; is this one growing without end?")
            }
            Fault::RangeTooLarge => {
                (format!("this range has more than {} numbers", limits::RANGE), "keep its bounds closer")
            }
            Fault::TooMuchWork => {
                ("this takes too long to work out".to_owned(), "search fewer cards, or store the value in a property")
            }
            Fault::TooManyMoves => (
                "this operation offers too many candidate moves".to_owned(),
                "give it fewer parameters, and pick the rest in its body",
            ),
        };
        Some(Diagnostic::error(span, message).help(help))
    }
}

/// A world with its game: all that it takes to answer a question about it.
#[derive(Clone, Copy)]
pub struct Scene<'a> {
    pub game: &'a Game,
    pub world: &'a World,
    pub meter: &'a Meter,
}

impl<'a> Scene<'a> {
    #[inline]
    pub fn eval(self) -> Eval<'a> {
        Eval {
            scene: self,
            registers: [const { Cell::new(Value::EMPTY) }; Register::COUNT],
            locals: &[],
            lists: &[],
            done: false,
        }
    }

    /// What a shortcut stands for, as things are.
    #[inline]
    pub fn inner_action(self, action: &Action) -> Option<Action> {
        let Act::Shortcut { operation, arguments } = &self.game.code().acts[action.operation] else { return None };
        let eval = self.eval();
        eval.load(Register(0), &action.arguments);
        Some(eval.action(*operation, arguments))
    }

    #[inline]
    pub fn chain(self, action: Action) -> Chain {
        let mut chain = Chain::new();
        chain.push(action);
        self.complete(&mut chain);
        chain
    }

    #[inline]
    pub fn complete(self, chain: &mut Chain) {
        while let Some(inner) = chain.last().and_then(|last| self.inner_action(last)) {
            chain.push(inner);
        }
    }
}

#[derive(Clone)]
pub struct Eval<'a> {
    pub scene: Scene<'a>,
    registers: [Cell<Value>; Register::COUNT],
    pub locals: &'a [Value],
    pub lists: &'a [Vec<Value>],
    pub done: bool,
}

impl<'a> Eval<'a> {
    #[inline]
    pub fn get(&self, register: Register) -> Value {
        self.registers[register.index()].get()
    }

    #[inline]
    pub fn set(&self, register: Register, value: Value) {
        self.registers[register.index()].set(value);
    }

    #[inline]
    pub fn load<const N: usize>(&self, first: Register, values: &[Value; N]) {
        self.registers[first.index()..][..N].iter().zip(values).for_each(|(register, value)| register.set(*value));
    }

    #[inline]
    pub fn action(&self, operation: OperationId, arguments: &[Expr]) -> Action {
        let mut action = Action::new(operation, &[]);
        for (slot, argument) in action.arguments.iter_mut().zip(arguments).filter(|(_, argument)| !argument.ty.list) {
            *slot = self.value(argument);
        }
        action
    }

    #[inline(always)]
    pub fn holds(&self, condition: &Expr) -> bool {
        self.value(condition) == Value::TRUE
    }

    /// The commonest cases are inlined into the caller.
    #[inline(always)]
    pub fn value(&self, value: &Expr) -> Value {
        match value.kind {
            ExprKind::Constant(constant) => constant,
            ExprKind::Variable(Variable::Register(register)) => self.get(register),
            _ => self.compound(value),
        }
    }

    /// Every arm is a call that is not inlined, so a cheap node does not pay for the stack frame of a costly one.
    fn compound(&self, value: &Expr) -> Value {
        match &value.kind {
            ExprKind::Variable(Variable::Local(slot)) => self.locals.get(*slot).copied().unwrap_or_default(),
            ExprKind::Global(global) => self.global(*global),
            ExprKind::Stored(property, holder) => self.stored(*property, holder),
            ExprKind::Computed(property, holder) => self.computed(*property, holder),
            ExprKind::Unary(Unary::Not, inner) => self.not(inner),
            ExprKind::Unary(operator, inner) if inner.ty.list => self.of_list(*operator, inner),
            ExprKind::Unary(operator, inner) => self.unary(*operator, inner),
            ExprKind::Binary(Binary::Equals, sides) => self.equals(sides),
            ExprKind::Binary(operator, sides) => self.binary(*operator, sides, value),
            ExprKind::And(parts) => self.all(parts),
            ExprKind::Or(parts) => self.any(parts),
            ExprKind::If(parts) => self.conditional(parts),
            ExprKind::Search { search, element, parts } => self.search(*search, *element, parts, value),
            ExprKind::Related(relation, arguments) => self.is_related(*relation, arguments),
            ExprKind::History { counter, this_turn, test } => self.history(*counter, *this_turn, test),
            ExprKind::Constant(constant) => *constant,
            ExprKind::Variable(Variable::Register(register)) => self.get(*register),
            // Lists are read by `each`.
            ExprKind::Variable(Variable::List(_)) | ExprKind::List(_) => Value::EMPTY,
        }
    }

    #[inline(never)]
    fn global(&self, global: Global) -> Value {
        let world = self.scene.world;
        match global {
            Global::ActivePlayer => world.active().into(),
            Global::DecidingPlayer => world.deciding().into(),
            Global::Phase => world.phase().into(),
            Global::Done => self.done.into(),
            Global::Seat(seat) => (seat.index() < world.players).then_some(seat).into(),
            Global::Players | Global::Every | Global::Copies(_) => Value::EMPTY,
        }
    }

    #[inline(never)]
    fn stored(&self, property: PropertyId, holder: &Expr) -> Value {
        self.scene.world.property(self.scene.game, property, self.value(holder))
    }

    #[inline(never)]
    fn not(&self, condition: &Expr) -> Value {
        (!self.holds(condition)).into()
    }

    #[inline(never)]
    fn equals(&self, [left, right]: &[Expr; 2]) -> Value {
        (self.value(left) == self.value(right)).into()
    }

    #[inline(never)]
    fn all(&self, conditions: &[Expr]) -> Value {
        conditions.iter().all(|condition| self.holds(condition)).into()
    }

    #[inline(never)]
    fn any(&self, conditions: &[Expr]) -> Value {
        conditions.iter().any(|condition| self.holds(condition)).into()
    }

    #[inline(never)]
    fn conditional(&self, parts: &[Expr; 3]) -> Value {
        self.value(self.branch(parts))
    }

    #[inline(never)]
    fn history(&self, counter: CounterId, this_turn: bool, test: &Expr) -> Value {
        let counts =
            self.counted(counter, test).map(|(_, tally)| if this_turn { tally.this_turn } else { tally.this_game });
        Value::from_count(counts.sum::<u64>() as usize)
    }

    #[inline]
    pub fn branch<'e>(&self, [condition, yes, no]: &'e [Expr; 3]) -> &'e Expr {
        if self.holds(condition) { yes } else { no }
    }

    #[inline(never)]
    fn computed(&self, property: PropertyId, holder: &Expr) -> Value {
        self.formula(property, holder).map_or(Value::EMPTY, |(inner, formula)| inner.value(formula))
    }

    /// A computed property's formula, set up for its holder, unless that is missing or of another kind.
    #[inline]
    pub fn formula(&self, property: PropertyId, holder: &Expr) -> Option<(Eval<'a>, &'a Expr)> {
        let (game, value) = (self.scene.game, self.value(holder));
        let exists = match game.schema().properties[property].holder {
            Holder::State => true,
            Holder::Player => !value.is_empty(),
            Holder::Item(kind) => value.item().is_some_and(|item| game.schema().is_of_kind(item, kind)),
        };
        let formula =
            game.code().formulas[property].as_ref().filter(|_| exists && self.scene.meter.spend(1, holder.span))?;
        let inner = self.scene.eval();
        inner.set(Register(0), value);
        Some((inner, formula))
    }

    /// The tallies that a count of history takes in.
    pub fn counted<'e>(&'e self, counter: CounterId, test: &'e Expr) -> impl Iterator<Item = (usize, &'e Tally)> {
        self.scene.world.tallies_of(self.scene.game, counter).filter(move |(_, tally)| {
            test.conjuncts().is_empty()
                || tally.this_game > 0 && {
                    self.load(Register::FIRST_EVENT, &tally.kept);
                    self.holds(test)
                }
        })
    }

    #[inline(never)]
    fn is_related(&self, relation: RelationId, arguments: &[Option<Expr>]) -> Value {
        self.scene.holds(Predicate::Relation(relation), &self.pattern_of(arguments)).into()
    }

    /// A relation's arguments, with `None` for each `_`.
    pub fn pattern_of(&self, arguments: &[Option<Expr>]) -> smallvec::SmallVec<[Option<Value>; limits::PARAMETERS]> {
        arguments.iter().map(|argument| argument.as_ref().map(|argument| self.value(argument))).collect()
    }

    #[inline(never)]
    fn unary(&self, operator: Unary, inner: &Expr) -> Value {
        let (Scene { game, world, .. }, value) = (self.scene, self.value(inner));
        let schema = game.schema();
        match operator {
            Unary::Not => (value != Value::TRUE).into(),
            Unary::Location => value.item().map(|item| world.location(item)).into(),
            Unary::ZoneOwner => value.zone().and_then(|zone| schema.zones[zone].owner).into(),
            Unary::ZoneName => value.zone().map(|zone| schema.zones[zone].name).into(),
            Unary::Next => value.seat().and_then(|seat| world.next(game, seat)).into(),
            Unary::Previous => value.seat().and_then(|seat| world.previous(game, seat)).into(),
            Unary::Zone(kind) => match (value.seat(), value.zone().map(|zone| &schema.zones[zone])) {
                (Some(seat), _) => schema.zone(kind, Some(seat)).into(),
                (_, Some(parent)) if Some(parent.kind) == schema.zone_kinds[kind].parent => {
                    schema.zone(kind, parent.owner).into()
                }
                _ => Value::EMPTY,
            },
            Unary::IsOf(sort) => is_of(schema, value, sort).into(),
            Unary::HasZoneType(tag) => {
                value.zone().is_some_and(|zone| schema.zone_kind(zone).types.contains(&tag)).into()
            }
            Unary::HasSubZones => value.zone().is_none_or(|zone| !schema.is_leaf(zone)).into(),
            Unary::IsReachable => game.exits(world.phase()).any(|exit| value == exit.to.into()).into(),
            Unary::Position(set) => {
                schema.tag_sets[set].iter().position(|&tag| value == tag.into()).map(Value::from_count).into()
            }
            Unary::ToDecimal => {
                self.arithmetic(Arithmetic::Multiply, value, Value::from_count(DECIMAL_SCALE as usize), inner.span)
            }
            Unary::Floor => {
                self.arithmetic(Arithmetic::Divide, value, Value::from_count(DECIMAL_SCALE as usize), inner.span)
            }
            Unary::Contents | Unary::Types | Unary::Count | Unary::Top | Unary::Bottom | Unary::IsEmpty => Value::EMPTY,
        }
    }

    #[inline(never)]
    fn of_list(&self, operator: Unary, list: &Expr) -> Value {
        let Scene { game, world, .. } = self.scene;
        if let Some(zone) = list.as_unary(Unary::Contents) {
            let zone = self.value(zone).zone();
            return match operator {
                Unary::Count => zone.map(|zone| Value::from_count(world.count(game, zone))).into(),
                Unary::Top => zone.and_then(|zone| world.top(game, zone)).into(),
                Unary::Bottom => zone.and_then(|zone| world.bottom(game, zone)).into(),
                _ => zone.and_then(|zone| world.top(game, zone)).is_none().into(),
            };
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
    pub fn arithmetic(&self, operator: Arithmetic, left: Value, right: Value, span: Span) -> Value {
        operator.apply(left, right).unwrap_or_else(|error| self.scene.meter.fail(Fault::Arithmetic(error), span))
    }

    #[inline(never)]
    fn binary(&self, operator: Binary, [left, right]: &[Expr; 2], Expr { span, .. }: &Expr) -> Value {
        let left = self.value(left);
        match operator {
            Binary::Equals => (left == self.value(right)).into(),
            Binary::Order(order) => order.holds(left, self.value(right)).into(),
            Binary::Arithmetic(operator) => self.arithmetic(operator, left, self.value(right), *span),
            Binary::IsAmong => self.is_among(left, right).into(),
            Binary::IsWithin => {
                let zones = left.zone().zip(self.value(right).zone());
                zones
                    .is_some_and(|(inner, outer)| inner == outer || self.scene.game.schema().is_within(inner, outer))
                    .into()
            }
            Binary::HasType => left
                .item()
                .zip(self.value(right).tag())
                .is_some_and(|(item, tag)| self.scene.has_type(item, tag))
                .into(),
            Binary::OrElse if left.is_empty() => self.value(right),
            Binary::OrElse => left,
            Binary::Take | Binary::Range => Value::EMPTY,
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
    fn search(&self, search: Search, element: Register, [list, body]: &[Expr; 2], Expr { span, .. }: &Expr) -> Value {
        let (mut best, mut best_element) =
            (if search == Search::Sum { Value::ZERO } else { Value::EMPTY }, Value::EMPTY);
        let found = self.each(list, &mut |candidate| {
            self.set(element, candidate);
            let value = self.value(body);
            let is_better = match search {
                Search::Any | Search::Where => return if value == Value::TRUE { Break(()) } else { Continue(()) },
                _ if value.is_empty() => false,
                Search::Sum => {
                    best = self.arithmetic(Arithmetic::Add, best, value, *span);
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
            Search::Any | Search::Where => found.is_break().into(),
            Search::Sum | Search::Max | Search::Min => best,
            Search::Highest | Search::Lowest => best_element,
        }
    }

    /// Visits a list's elements from the top down, until `visit` says to stop.
    pub fn each(&self, list: &Expr, visit: &mut dyn FnMut(Value) -> ControlFlow<()>) -> ControlFlow<()> {
        let Scene { game, world, meter } = self.scene;
        let mut spend_and_visit = |element: Value| if meter.spend(1, list.span) { visit(element) } else { Break(()) };
        let visit = &mut spend_and_visit;
        match &list.kind {
            ExprKind::Variable(Variable::List(slot)) => {
                self.lists.get(*slot).into_iter().flatten().copied().try_for_each(visit)
            }
            ExprKind::List(elements) => {
                elements.iter().map(|element| self.value(element)).filter(|value| !value.is_empty()).try_for_each(visit)
            }
            ExprKind::Stored(property, holder) => {
                world.list_property(game, *property, self.value(holder)).iter().copied().try_for_each(visit)
            }
            ExprKind::Computed(property, holder) => {
                self.formula(*property, holder).map_or(Continue(()), |(inner, formula)| inner.each(formula, visit))
            }
            ExprKind::If(parts) => self.each(self.branch(parts), visit),
            ExprKind::Global(Global::Players) => {
                world.turn_order(game, world.active().index()).map(Value::from).try_for_each(visit)
            }
            ExprKind::Global(Global::Copies(card)) => {
                game.schema().cards[*card].items().map(Value::from).try_for_each(visit)
            }
            ExprKind::Global(Global::Every) => match list.ty.sort {
                Sort::Tag(Some(set)) => game.schema().tag_sets[set].iter().map(|&tag| tag.into()).try_for_each(visit),
                sort => game.schema().values_of(sort, None, world.players).into_iter().flatten().try_for_each(visit),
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

fn is_of(schema: &Schema, value: Value, sort: Sort) -> bool {
    match sort {
        Sort::Number | Sort::Decimal => value.number().is_some(),
        Sort::Text | Sort::ZoneName => value.text().is_some(),
        Sort::Boolean => value == Value::TRUE || value == Value::FALSE,
        Sort::Tag(set) => value.tag().is_some_and(|tag| set.is_none_or(|set| schema.tag_sets[set].contains(&tag))),
        Sort::Player => value.seat().is_some(),
        Sort::Item(kind) => value.item().is_some_and(|item| schema.is_of_kind(item, kind)),
        Sort::Zone => value.zone().is_some(),
        Sort::State => value.state().is_some(),
        Sort::Any | Sort::Broken => true,
    }
}
