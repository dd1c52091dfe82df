//! Whether a value depends on anything that a seat does not see.
//!
//! The answer itself depends only on what the seat sees, so leaving a secret out gives nothing away either. In doubt,
//! a value is secret.

use std::cell::{Cell, RefCell};
use std::ops::ControlFlow::{Break, Continue};

use cardlaw_lang::ids::*;
use cardlaw_lang::limits;
use cardlaw_lang::program::*;
use cardlaw_lang::value::Value;
use rustc_hash::FxHashMap;

use crate::state::{Action, BLANK, Instance, Row, Source, State};
use crate::vm::EvalContext;
use crate::watch::Evaluator;

/// Bindings of clauses that are looked into, before the rest are taken to be secret.
const MOST_BINDINGS: usize = 200_000;

/// With no seat, the designer's, from which nothing is secret.
pub struct Sight<'a> {
    pub context: EvalContext<'a>,
    pub state: &'a State,
    pub seat: Option<Seat>,
    /// A card that the seat is about to see.
    pub turning_up: Option<ItemId>,
    /// While a cost is tried: the game as it really stands. What the trial brings to light is still a secret.
    pub real: Option<&'a State>,
    secret_facts: RefCell<FxHashMap<(Predicate, Row), bool>>,
    bindings: Cell<usize>,
    depth: Cell<usize>,
}

impl<'a> Sight<'a> {
    pub fn new(context: EvalContext<'a>, state: &'a State, seat: Option<Seat>) -> Self {
        let (secret_facts, bindings, depth) = Default::default();
        Sight { context, state, seat, turning_up: None, real: None, secret_facts, bindings, depth }
    }

    fn is_among(&self, seats: Seats) -> bool {
        self.seat.is_none_or(|seat| seats.has(seat))
    }

    pub fn sees(&self, value: Value) -> bool {
        value.item().is_none_or(|item| {
            self.turning_up == Some(item)
                || self.states_with(value).all(|state| self.is_among(state.witnesses(self.context.game, item)))
        })
    }

    /// The state, and the real one too if this is a trial that did not create the value.
    fn states_with(&self, value: Value) -> impl Iterator<Item = &'a State> {
        let has_it = move |real: &&State| value.item().is_none_or(|item| item.index() < real.world.item_count());
        std::iter::once(self.state).chain(self.real.filter(has_it))
    }

    pub fn reads(&self, property: PropertyId, holder: Value) -> bool {
        self.states_with(holder).all(|state| self.is_among(state.world.readers(self.context.game, property, holder)))
    }

    /// Whether the seat cannot tell how many copies of a card there are, since some may have been created unseen.
    pub fn is_uncounted(&self, card: CardId) -> bool {
        let EvalContext { game, world, .. } = self.context;
        game.schema().cards[card].is_created && world.created_items(game).any(|item| !self.sees(item.into()))
    }

    /// Whether the seat can tell that this rule is in force.
    pub fn knows_of(&self, instance: Instance) -> bool {
        match (instance.source, self.context.game.code().rules[instance.rule].home) {
            (Source::Game, _) => true,
            (Source::Card(item), Home::Card(_, Reach::Anywhere)) if item.creatable().is_none() => true,
            (Source::Card(item), _) => self.sees(item.into()),
            (Source::Added(serial), _) => {
                self.context.world.added(serial).is_some_and(|added| self.is_among(added.seen_by))
            }
        }
    }

    /// The same, and that it is on no card out of sight, so that quoting it gives no card away.
    pub fn may_quote(&self, instance: Instance) -> bool {
        self.knows_of(instance) && !matches!(instance.source, Source::Card(card) if !self.sees(card.into()))
    }

    /// Whether the seat can tell if a rule takes hold of `action`.
    pub fn can_judge(&self, instance: Instance, action: &Action) -> bool {
        let (rule, mut eval) = (&self.context.game.code().rules[instance.rule], Evaluator::new(self.context));
        eval.load(Register(0), &action.arguments);
        eval.stand_for(instance);
        let is_met = |demand: &Expr| self.surely(&eval, demand, true);
        let is_broken = || rule.demand.as_ref().is_none_or(|demand| self.surely(&eval, demand, false));
        self.surely(&eval, &rule.about, false)
            || rule.demand.as_ref().is_some_and(is_met)
            || self.surely(&eval, &rule.about, true) && is_broken()
    }

    /// Whether the seat can tell that `test` comes out this way.
    pub fn surely(&self, eval: &Evaluator, test: &Expr, outcome: bool) -> bool {
        !self.is_secret(eval, test) && eval.holds(test) == outcome
    }

    /// Like [`Sight::is_secret`], but a hidden card is no secret where anyone can tell which place it is taken from.
    pub fn is_secret_place(&self, eval: &Evaluator, value: &Expr) -> bool {
        match &value.kind {
            _ if !matches!(value.ty.sort, Sort::Item(_)) => self.is_secret(eval, value),
            ExprKind::Variable(_) => false,
            ExprKind::Constant(card) => !self.sees(*card),
            ExprKind::Global(Global::Copies(_)) => {
                self.is_secret(eval, value) || eval.collect(value).into_iter().any(|copy| !self.sees(copy))
            }
            ExprKind::Unary(Unary::Contents | Unary::Top | Unary::Bottom, _)
            | ExprKind::Binary(Binary::Take | Binary::At, _)
            | ExprKind::List(_) => value.children().into_iter().any(|part| self.is_secret_place(eval, part)),
            _ => self.is_secret(eval, value),
        }
    }

    /// How many links of a chain the seat can work out. A shortcut may compute the next from something hidden.
    pub fn known_links(&self, chain: &[Action]) -> usize {
        let leads_out_of_sight = |action: &Action| {
            let (Act::Shortcut { arguments, .. }, eval) =
                (&self.context.game.code().acts[action.operation], Evaluator::new(self.context))
            else {
                return false;
            };
            eval.load(Register(0), &action.arguments);
            arguments.iter().any(|argument| self.is_secret_place(&eval, argument))
        };
        chain.iter().position(leads_out_of_sight).map_or(chain.len(), |last| last + 1)
    }

    pub fn is_secret(&self, eval: &Evaluator, value: &Expr) -> bool {
        let (EvalContext { game, world, .. }, Some(seat)) = (self.context, self.seat) else { return false };
        let secret = |part: &Expr| self.is_secret(eval, part);
        let comes_to_unseen = |value: &Expr| match value.ty.list {
            true => eval.collect(value).into_iter().any(|element| !self.sees(element)),
            false => !self.sees(eval.value(value)),
        };
        match &value.kind {
            ExprKind::Variable(Variable::Register(Register::THIS)) => false,
            ExprKind::Variable(Variable::Register(Register::OWNER)) => !self.sees(eval.get(Register::THIS)),
            ExprKind::Variable(_) => comes_to_unseen(value),
            ExprKind::Unary(Unary::Members, set) => secret(set) || comes_to_unseen(value),
            // Anyone can see which way up the cards of an open zone lie.
            ExprKind::Stored(property, holder)
                if Some(*property) == game.schema().face_down && !self.is_secret_place(eval, holder) =>
            {
                let is_open = |item: ItemId| game.schema().viewers(world.location(item)).has(seat);
                !eval.value(holder).item().is_none_or(is_open)
                    || holder.as_register().is_some() && comes_to_unseen(holder)
            }
            ExprKind::Stored(property, holder) => {
                let is_closed = || !self.reads(*property, eval.value(holder));
                secret(holder)
                    || is_closed()
                    || (game.code().assigned[*property] || game.code().layered[*property])
                        && (comes_to_unseen(holder) || comes_to_unseen(value))
            }
            ExprKind::Computed(property, holder) => {
                secret(holder)
                    || game.code().layered[*property] && comes_to_unseen(holder)
                    || !self.reads(*property, eval.value(holder))
                    || eval.formula(*property, holder).is_some_and(|(inner, formula)| self.is_secret(&inner, formula))
            }
            ExprKind::ByCard(cards, formulas) => {
                !self.sees(eval.get(Register(0))) || secret(eval.own_formula(cards, formulas))
            }
            ExprKind::Unary(Unary::OfEntry(_), entry) => secret(entry) || comes_to_unseen(value),
            ExprKind::Global(Global::Copies(card)) => self.is_uncounted(*card),
            ExprKind::Global(Global::Source) => comes_to_unseen(value),
            ExprKind::Unary(Unary::Location | Unary::LastLocation | Unary::Controller, card)
            | ExprKind::Former(_, card) => secret(card) || comes_to_unseen(card),
            ExprKind::Unary(Unary::Contents, zone) => secret(zone) || comes_to_unseen(value),
            ExprKind::Unary(Unary::Count | Unary::IsEmpty | Unary::Top | Unary::Bottom, list)
                if let Some(zone) = list.as_unary(Unary::Contents) =>
            {
                secret(zone) || comes_to_unseen(value)
            }
            ExprKind::Unary(Unary::Types, card) => {
                secret(card)
                    || game.schema().tag_sets[TagSetId::TYPES]
                        .iter()
                        .any(|&tag| self.is_secret_type(eval.value(card), tag))
            }
            ExprKind::Binary(Binary::HasType, sides) => {
                sides.iter().any(secret)
                    || eval.value(&sides[1]).tag().is_some_and(|tag| self.is_secret_type(eval.value(&sides[0]), tag))
            }
            ExprKind::Binary(Binary::IsWithin, sides) if let Some(card) = sides[0].as_unary(Unary::Location) => {
                // A card that is out of sight is not in a zone that lies open.
                let is_open = |zone: ZoneId| world.contents(game, zone).all(|item| self.sees(item.into()));
                let is_named = card.as_register().is_some() || !secret(card);
                secret(&sides[1])
                    || !(is_named && eval.value(&sides[1]).zone().is_none_or(is_open)) && secret(&sides[0])
            }
            ExprKind::Binary(Binary::Equals, sides)
                if sides[0].as_register().is_some() && comes_to_unseen(&sides[0]) =>
            {
                secret(&sides[1]) || comes_to_unseen(&sides[1]) && secret(&sides[0])
            }
            ExprKind::And(parts) | ExprKind::Or(parts) => {
                let (decisive, mut has_secret) = (matches!(value.kind, ExprKind::Or(_)), false);
                for part in parts {
                    match secret(part) {
                        false if eval.holds(part) == decisive => return false,
                        is_secret => has_secret |= is_secret,
                    }
                }
                has_secret
            }
            ExprKind::If(parts) => secret(&parts[0]) || secret(eval.branch(parts)),
            ExprKind::Search { element, parts, .. } => {
                let stop_if_secret = &mut |_: &[Value]| if secret(&parts[1]) { Break(()) } else { Continue(()) };
                secret(&parts[0]) || eval.each_named(&parts[0], *element, stop_if_secret).is_break()
            }
            ExprKind::Let(name, parts) => secret(&parts[0]) || secret(eval.naming(*name, parts)),
            ExprKind::Call(id, arguments) => {
                arguments.iter().any(secret)
                    || eval
                        .calling(*id, arguments, value.span, |inner, body| self.is_secret(&inner, body))
                        .unwrap_or(true)
            }
            ExprKind::Related(relation, arguments) => {
                arguments.iter().flatten().any(secret)
                    || self.is_secret_fact(Predicate::Relation(*relation), &eval.pattern_of(arguments))
            }
            ExprKind::History { counter, this_turn, test } => {
                let is_clouded = self
                    .real
                    .unwrap_or(self.state)
                    .knowledge
                    .as_ref()
                    .is_none_or(|knowledge| knowledge.is_clouded(*counter, seat, *this_turn));
                is_clouded
                    || world.tallies_of(game, *counter).filter(|(_, tally)| tally.this_game > 0).any(|(_, tally)| {
                        eval.load(Register::FIRST_EVENT, &tally.kept);
                        secret(test)
                    })
            }
            // A player is shown their own legal moves.
            ExprKind::Possible(_, test) => {
                eval.load(Register::FIRST_EVENT, &Action::default().arguments);
                seat != world.deciding() || test.conjuncts().iter().any(secret)
            }
            _ => value.children().into_iter().any(secret),
        }
    }

    fn is_secret_type(&self, card: Value, tag: TagId) -> bool {
        self.context.game.code().alters(Aspect::Types) && !self.sees(card)
            || !self.context.game.types.is_fixed(tag)
                && [Predicate::Type(tag), Predicate::NotType(tag)]
                    .into_iter()
                    .any(|predicate| self.is_secret_fact(predicate, &[Some(card)]))
    }

    /// Whether any way of concluding a fact that fits `pattern` turns on a secret.
    fn is_secret_fact(&self, predicate: Predicate, pattern: &[Option<Value>]) -> bool {
        let logic = &self.context.game.code().logic;
        let Some(stratum) =
            logic.stratum_of.get(&predicate).map(|&id| &logic.strata[id]).filter(|stratum| stratum.can_change)
        else {
            return false;
        };
        let fact = (predicate, std::array::from_fn(|at| pattern.get(at).copied().flatten().unwrap_or_default()));
        if let Some(&known) = self.secret_facts.borrow().get(&fact) {
            return known;
        }
        // A fact that leads back to itself adds no secret by that.
        self.secret_facts.borrow_mut().insert(fact, false);
        self.depth.set(self.depth.get() + 1);
        let mut clauses =
            stratum.clauses.iter().map(|&id| &logic.clauses[id]).filter(|clause| clause.predicate == predicate);
        let is_secret = self.depth.get() > limits::NESTING
            || clauses.any(|clause| {
                let mut names = BLANK;
                clause.head.iter().zip(fact.1).for_each(|(name, value)| names[name.index()] = value);
                self.has_secret_binding(clause, names)
            });
        self.depth.set(self.depth.get() - 1);
        self.secret_facts.borrow_mut().insert(fact, is_secret);
        is_secret
    }

    fn has_secret_binding(&self, clause: &Clause, mut names: Row) -> bool {
        let Some(free) = (0..clause.names.len()).find(|&at| names[at].is_empty()) else {
            let eval = Evaluator::new(self.context);
            eval.load(Register(0), &names);
            self.bindings.set(self.bindings.get() + 1);
            return self.bindings.get() > MOST_BINDINGS || self.is_secret(&eval, &clause.body);
        };
        let Parameter { sort, range, .. } = &clause.names[free];
        self.context.world.values_of(self.context.game, *sort, range.as_ref()).is_none_or(|values| {
            values.into_iter().any(|value| {
                names[free] = value;
                self.has_secret_binding(clause, names)
            })
        })
    }
}
