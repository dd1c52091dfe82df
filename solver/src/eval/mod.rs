//! Works out values and conditions against a world.
//!
//! Nothing here returns a `Result` or allocates. A fault is noted on the [`Meter`] and gives `empty`; whoever started
//! the work looks at the meter when it is done.

mod compiled;
mod lists;
mod meter;

use std::cell::Cell;

use cardlaw_lang::ids::*;
use cardlaw_lang::limits;
use cardlaw_lang::program::*;
use cardlaw_lang::source::Span;
use cardlaw_lang::value::{Arithmetic, DECIMAL_SCALE, Value};
pub use compiled::Compiled;
pub use meter::{Fault, Meter};

use crate::action::{Action, Chain};
use crate::game::Game;
use crate::layers::{Overlay, Values};
use crate::world::{Tally, World};

/// A world with its game: all that it takes to answer a question about it.
#[derive(Clone, Copy)]
pub struct Scene<'a> {
    pub game: &'a Game,
    pub world: &'a World,
    pub meter: &'a Meter,
    /// While the layers are being worked out, the part that is done.
    pub partial: Option<&'a Overlay>,
}

impl<'a> Scene<'a> {
    #[inline]
    pub fn eval(self) -> Eval<'a> {
        Eval {
            scene: self,
            registers: [const { Cell::new(Value::EMPTY) }; Register::COUNT],
            locals: &[],
            changing_locals: &[],
            lists: &[],
            wording: &[],
            done: false,
        }
    }

    /// What a shortcut stands for, as things are.
    #[inline(always)]
    pub fn inner_action(self, action: &Action) -> Option<Action> {
        let Act::Shortcut { operation, arguments } = &self.game.code().acts[action.operation] else { return None };
        let eval = self.eval();
        eval.load(Register(0), &action.arguments);
        Some(eval.action(*operation, self.game.compiled_shortcut(action.operation, arguments)))
    }

    #[inline(always)]
    pub fn chain(self, action: Action) -> Chain {
        let mut chain = Chain::new();
        chain.push(action);
        self.complete(&mut chain);
        chain
    }

    #[inline(always)]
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
    /// In place of `locals`, while an effect's steps write to them.
    pub changing_locals: &'a [Cell<Value>],
    pub lists: &'a [Vec<Value>],
    /// Pairs of a tag or number in the card's text, and what it reads instead.
    pub wording: &'a [Value],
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

    #[inline(always)]
    fn local(&self, slot: usize) -> Value {
        self.changing_locals.get(slot).map_or_else(|| self.locals.get(slot).copied().unwrap_or_default(), Cell::get)
    }

    #[inline(always)]
    pub fn action(&self, operation: OperationId, arguments: &[Compiled]) -> Action {
        let mut action = Action::new(operation, &[]);
        action.arguments.iter_mut().zip(arguments).for_each(|(slot, argument)| *slot = argument.value(self));
        action
    }

    #[inline(always)]
    pub fn holds(&self, condition: &Expr) -> bool {
        self.value(condition) == Value::TRUE
    }

    /// Walks the value as it is written. What play needs often is [`Compiled`] first.
    #[inline(always)]
    pub fn value(&self, value: &Expr) -> Value {
        match &value.kind {
            ExprKind::Constant(constant) => *constant,
            ExprKind::Variable(Variable::Register(register)) => self.get(*register),
            ExprKind::Variable(Variable::Local(slot)) => self.local(*slot),
            _ => self.compound(value),
        }
    }

    #[inline(never)]
    fn compound(&self, value: &Expr) -> Value {
        match &value.kind {
            ExprKind::Global(global) => self.global(*global),
            ExprKind::Stored(property, holder) => self.stored(*property, self.value(holder)),
            ExprKind::Computed(property, holder) => self.computed(*property, self.value(holder), holder.span),
            ExprKind::Unary(operator, inner) if inner.ty.list => self.of_list(*operator, inner),
            ExprKind::Unary(operator, inner) => self.unary(*operator, self.value(inner), inner.span),
            ExprKind::Binary(Binary::IsAmong, sides) => self.is_among(self.value(&sides[0]), &sides[1]).into(),
            ExprKind::Binary(operator, sides) => {
                self.binary(*operator, self.value(&sides[0]), || self.value(&sides[1]), value.span)
            }
            ExprKind::And(conditions) => conditions.iter().all(|condition| self.holds(condition)).into(),
            ExprKind::Or(conditions) => conditions.iter().any(|condition| self.holds(condition)).into(),
            ExprKind::If(parts) => self.value(self.branch(parts)),
            ExprKind::Search { search, element, parts } => {
                self.search(*search, *element, &parts[0], || self.value(&parts[1]), value.span)
            }
            ExprKind::Related(relation, arguments) => self.is_related(*relation, arguments),
            ExprKind::History { counter, this_turn, test } => self.history(*counter, *this_turn, test),
            ExprKind::Possible(operation, test) => self.is_possible(*operation, test).into(),
            ExprKind::ByCard(cards, formulas) => self.value(self.own_formula(cards, formulas)),
            ExprKind::Former(member, card) => self.former(*member, card).first().copied().unwrap_or_default(),
            // Lists are read by `each`, and `value` has read the rest.
            ExprKind::Constant(_) | ExprKind::Variable(_) | ExprKind::List(_) => Value::EMPTY,
        }
    }

    #[inline(always)]
    fn global(&self, global: Global) -> Value {
        let world = self.scene.world;
        match global {
            Global::ActivePlayer => world.active().into(),
            Global::PlayerInTurn => world.in_turn().into(),
            Global::DecidingPlayer => world.deciding().into(),
            Global::Phase => world.phase().into(),
            Global::Done => self.done.into(),
            Global::Seat(seat) => (seat.index() < world.players).then_some(seat).into(),
            Global::Source => self.scene.meter.source.get().unwrap_or(world.source),
            Global::Stack | Global::Players | Global::Every | Global::Copies(_) => Value::EMPTY,
        }
    }

    #[inline]
    fn stored(&self, property: PropertyId, holder: Value) -> Value {
        self.scene
            .altered(Aspect::Property(property), holder)
            .map_or_else(|| self.scene.world.property(self.scene.game, property, holder), |values| values[0])
    }

    #[inline(never)]
    fn former(&self, member: usize, card: &Expr) -> &'a [Value] {
        let noted = self.value(card).item().and_then(|item| self.scene.world.formers.get(item.index())?.as_ref());
        noted.map_or(&[], |members| &members[member])
    }

    /// What the layers have made of a property, if they have touched it.
    #[inline]
    pub fn layered(&self, property: PropertyId, holder: &Expr) -> Option<&'a [Value]> {
        self.scene.game.layers.is_used.then(|| self.scene.altered(Aspect::Property(property), self.value(holder)))?
    }

    /// A list, or a single value as a list of one.
    pub fn values(&self, value: &Expr) -> Values {
        if value.ty.list { self.collect(value).into() } else { Values::from_elem(self.value(value), 1) }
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

    /// The formula of the card in register 0, or the last if it has none of its own.
    pub fn own_formula<'e>(&self, cards: &[CardId], formulas: &'e [Expr]) -> &'e Expr {
        let card = self.get(Register(0)).item().map(|item| self.scene.face(item));
        &formulas[card.and_then(|card| cards.binary_search(&card).ok()).unwrap_or(cards.len())]
    }

    #[inline(always)]
    fn computed(&self, property: PropertyId, holder: Value, span: Span) -> Value {
        let printed = holder.item().and_then(|item| self.scene.game.tables[property].get(item.index()));
        printed.copied().unwrap_or_else(|| self.by_formula(property, holder, span))
    }

    #[inline(never)]
    fn by_formula(&self, property: PropertyId, holder: Value, span: Span) -> Value {
        if let Some(&[layered, ..]) = self.scene.altered(Aspect::Property(property), holder) {
            return layered;
        }
        let Some(formula) = self.formula_of(property, holder, span) else { return Value::EMPTY };
        let inner = self.scene.eval();
        inner.set(Register(0), holder);
        self.scene.game.compiled_formula(property, formula).value(&inner)
    }

    /// A computed property's formula, set up for its holder, unless that is missing or of another kind.
    #[inline]
    pub fn formula(&self, property: PropertyId, holder: &Expr) -> Option<(Eval<'a>, &'a Expr)> {
        let (value, inner) = (self.value(holder), self.scene.eval());
        inner.set(Register(0), value);
        Some((inner, self.formula_of(property, value, holder.span)?))
    }

    #[inline(always)]
    fn formula_of(&self, property: PropertyId, value: Value, span: Span) -> Option<&'a Expr> {
        let game = self.scene.game;
        let exists = match game.schema().properties[property].holder {
            Holder::State => true,
            Holder::Player => !value.is_empty(),
            Holder::Item(kind) => value.item().is_some_and(|item| game.schema().is_of_kind(item, kind)),
        };
        game.code().formulas[property].as_ref().filter(|_| exists && self.scene.meter.spend(1, span))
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

    #[inline(always)]
    fn unary(&self, operator: Unary, value: Value, span: Span) -> Value {
        let Scene { game, world, .. } = self.scene;
        let schema = game.schema();
        match operator {
            Unary::Not => (value != Value::TRUE).into(),
            Unary::Location => value.item().map(|item| world.location(item)).into(),
            Unary::ZoneOwner => value.zone().and_then(|zone| schema.zones[zone].owner).into(),
            Unary::ZoneName => value.zone().map(|zone| schema.zones[zone].name).into(),
            Unary::Next => value.seat().and_then(|seat| world.onward(seat, 1)).into(),
            Unary::Previous => value.seat().and_then(|seat| world.onward(seat, -1)).into(),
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
            Unary::Position(set) => schema.position(set, value),
            Unary::Controller => value.item().and_then(|item| self.scene.controller(item)).into(),
            Unary::Reworded => {
                self.wording.chunks(2).fold(value, |word, pair| if word == pair[0] { pair[1] } else { word })
            }
            Unary::OfEntry(part) => world.entry(value).map_or(Value::EMPTY, |entry| match part {
                EntryPart::Originator => entry.originator(),
                EntryPart::Card => entry.card,
                EntryPart::Name => entry.name,
                EntryPart::IsTrigger => entry.is_trigger.into(),
                EntryPart::Targets => Value::EMPTY,
            }),
            Unary::Label(set) => schema.label(set, value),
            Unary::ZoneTag => value.zone().and_then(|zone| schema.zone_kind(zone).tag).into(),
            Unary::ToDecimal => {
                self.arithmetic(Arithmetic::Multiply, value, Value::from_count(DECIMAL_SCALE as usize), span)
            }
            Unary::Floor => self.arithmetic(Arithmetic::Divide, value, Value::from_count(DECIMAL_SCALE as usize), span),
            Unary::Contents
            | Unary::Types
            | Unary::Team
            | Unary::Count
            | Unary::Top
            | Unary::Bottom
            | Unary::IsEmpty => Value::EMPTY,
        }
    }

    #[inline]
    pub fn arithmetic(&self, operator: Arithmetic, left: Value, right: Value, span: Span) -> Value {
        operator.apply(left, right).unwrap_or_else(|error| self.scene.meter.fail(Fault::Arithmetic(error), span))
    }

    #[inline(always)]
    fn binary(&self, operator: Binary, left: Value, right: impl FnOnce() -> Value, span: Span) -> Value {
        match operator {
            Binary::Equals => (left == right()).into(),
            Binary::Order(order) => order.holds(left, right()).into(),
            Binary::Arithmetic(operator) => self.arithmetic(operator, left, right(), span),
            Binary::IsWithin => {
                let zones = left.zone().zip(right().zone());
                zones
                    .is_some_and(|(inner, outer)| inner == outer || self.scene.game.schema().is_within(inner, outer))
                    .into()
            }
            Binary::HasType => {
                left.item().zip(right().tag()).is_some_and(|(item, tag)| self.scene.has_type(item, tag)).into()
            }
            Binary::OrElse if left.is_empty() => right(),
            Binary::OrElse => left,
            Binary::Onward => {
                let turns = left.seat().zip(right().number());
                turns.and_then(|(seat, turns)| self.scene.world.onward(seat, turns)).into()
            }
            Binary::ZoneFor => self.scene.game.schema().zone_for(left, right()).into(),
            Binary::HasOption => self.scene.option(left, right()).is_some().into(),
            Binary::IsAmong | Binary::Take | Binary::Range => Value::EMPTY,
        }
    }
}

pub fn is_of(schema: &Schema, value: Value, sort: Sort) -> bool {
    match sort {
        Sort::Number | Sort::Decimal => value.number().is_some(),
        Sort::Text | Sort::ZoneName => value.text().is_some(),
        Sort::Boolean => value == Value::TRUE || value == Value::FALSE,
        Sort::Tag(set) => value.tag().is_some_and(|tag| set.is_none_or(|set| schema.tag_sets[set].contains(&tag))),
        Sort::Player => value.seat().is_some(),
        Sort::Item(kind) => value.item().is_some_and(|item| schema.is_of_kind(item, kind)),
        Sort::Zone => value.zone().is_some(),
        Sort::State => value.state().is_some(),
        Sort::Entry => value.entry().is_some(),
        Sort::Any | Sort::Broken => true,
    }
}
