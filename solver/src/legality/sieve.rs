//! Conditions compiled to test many candidate cards at once, as a set of bits.

use cardlaw_lang::ids::*;
use cardlaw_lang::program::*;
use cardlaw_lang::value::Value;

use crate::action::Action;
use crate::eval::{Eval, Meter, Scene};
use crate::game::Game;
use crate::world::Lanes;

#[derive(Debug)]
#[repr(u8)]
pub enum Sieve {
    /// The same for every card.
    Uniform(Expr),
    /// The same all game long.
    Fixed(Lanes),
    All(Vec<Sieve>),
    Any(Vec<Sieve>),
    Not(Box<Sieve>),
    InZone(Expr),
    /// The cards whose printed value equals a value that is the same for them all.
    Equals(Vec<(Value, Lanes)>, Expr),
    /// A computed property of the card, by its formula.
    Formula(Box<Sieve>),
    /// Tested a card at a time.
    Each {
        test: Expr,
        lane: Option<Register>,
        recompute: bool,
    },
}

/// How an operation's arguments differ from one candidate card to the next.
#[derive(Clone, Copy, Debug)]
pub struct Varying {
    /// The argument that is the card.
    pub lane: Option<Register>,
    /// The other arguments that are computed from it, a bit each.
    pub computed: u32,
}

impl Varying {
    pub fn bits(self) -> u32 {
        self.lane.map_or(0, Register::bit) | self.computed
    }
}

/// The positions of the set bits, lowest first.
#[inline]
pub fn each_lane(mut lanes: Lanes) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (lanes != 0).then(|| lanes.trailing_zeros() as usize)?;
        lanes &= lanes - 1;
        Some(lowest)
    })
}

/// Whether a value depends on nothing but the card in `lane`, and on nothing about it that changes.
pub fn is_printed(game: &Game, value: &Expr, lane: Register) -> bool {
    let code = game.code();
    let is_fixed = |part: &&Expr| match &part.kind {
        ExprKind::Computed(property, _) => {
            !code.layered[*property]
                && code.formulas[*property].as_ref().is_some_and(|formula| is_printed(game, formula, Register(0)))
        }
        ExprKind::Binary(Binary::HasType, sides) => {
            sides[1].as_constant().and_then(Value::tag).is_some_and(|tag| game.derived.is_fixed(tag))
        }
        ExprKind::Related(..) | ExprKind::Unary(Unary::Types, _) => false,
        _ => part.reads(game.schema(), code).is_empty(),
    };
    value.registers() & !lane.bit() == 0 && !value.reads_locals() && value.parts().iter().all(is_fixed)
}

/// A printed value for each item in turn, unless working one out fails.
pub fn printed_values(game: &Game, value: &Expr, lane: Register) -> Option<Vec<Value>> {
    let meter = Meter::default();
    let eval = Scene { game, world: &game.blank, meter: &meter, partial: None }.eval();
    let value_of = |item: ItemId| {
        eval.set(lane, item.into());
        eval.value(value)
    };
    let values = is_printed(game, value, lane).then(|| game.schema().items.ids().map(value_of).collect());
    values.filter(|_| !meter.has_failed())
}

impl Sieve {
    /// The candidates that a rule takes hold of.
    pub fn of_rule(game: &Game, rule: &Rule, varying: Varying) -> Sieve {
        let unmet = rule.demand.clone().map(Expr::negated);
        Sieve::new(game, &Expr::all([rule.about.clone()].into_iter().chain(unmet), rule.span), varying)
    }

    fn new(game: &Game, test: &Expr, varying: Varying) -> Sieve {
        if test.registers() & varying.bits() == 0 {
            return Sieve::Uniform(test.clone());
        }
        let lane = varying.lane.filter(|_| game.is_narrow && test.registers() & varying.computed == 0);
        let parts = |parts: &[Expr]| parts.iter().map(|part| Sieve::new(game, part, varying)).collect();
        lane.and_then(|lane| Sieve::by_lanes(game, test, lane)).unwrap_or_else(|| match &test.kind {
            ExprKind::And(conditions) => {
                // A fixed test costs one instruction and cannot fail, and often leaves nothing for the others to do.
                let mut parts: Vec<Sieve> = parts(conditions);
                parts.sort_by_key(|part| !matches!(part, Sieve::Fixed(_)));
                Sieve::All(parts)
            }
            ExprKind::Or(conditions) => Sieve::Any(parts(conditions)),
            ExprKind::Unary(Unary::Not, inner) => Sieve::Not(Box::new(Sieve::new(game, inner, varying))),
            _ => Sieve::Each {
                test: test.clone(),
                lane: varying.lane,
                recompute: test.registers() & varying.computed != 0,
            },
        })
    }

    /// The forms that need a card's lane to be its id.
    fn by_lanes(game: &Game, test: &Expr, lane: Register) -> Option<Sieve> {
        let lanes_with = |values: &[Value], wanted: Value| {
            values.iter().rev().fold(0, |lanes, value| lanes << 1 | Lanes::from(*value == wanted))
        };
        if let Some(values) = printed_values(game, test, lane) {
            return Some(Sieve::Fixed(lanes_with(&values, Value::TRUE)));
        }
        let is_uniform = |value: &Expr| value.registers() & lane.bit() == 0;
        let equals = |printed: &Expr, other: &Expr| {
            let values = is_uniform(other).then(|| printed_values(game, printed, lane))??;
            let mut table: Vec<(Value, Lanes)> =
                values.iter().map(|&value| (value, lanes_with(&values, value))).collect();
            table.sort_unstable();
            table.dedup();
            Some(Sieve::Equals(table, other.clone()))
        };
        match &test.kind {
            ExprKind::Binary(Binary::Equals, sides) => {
                equals(&sides[0], &sides[1]).or_else(|| equals(&sides[1], &sides[0]))
            }
            ExprKind::Binary(Binary::IsWithin, sides) => {
                (sides[0].as_unary(Unary::Location)?.as_register() == Some(lane) && is_uniform(&sides[1]))
                    .then(|| Sieve::InZone(sides[1].clone()))
            }
            ExprKind::Computed(property, holder)
                if holder.as_register() == Some(lane) && !game.code().layered[*property] =>
            {
                let Holder::Item(kind) = game.schema().properties[*property].holder else { return None };
                let of_kind = Sieve::by_lanes(
                    game,
                    &(**holder).clone().unary(Unary::IsOf(Sort::Item(kind)), Type::BOOLEAN),
                    lane,
                )?;
                let formula = Sieve::new(
                    game,
                    game.code().formulas[*property].as_ref()?,
                    Varying { lane: Some(Register(0)), computed: 0 },
                );
                Some(Sieve::All(vec![of_kind, Sieve::Formula(Box::new(formula))]))
            }
            _ => None,
        }
    }

    /// Those of the `live` candidates that pass. Like `and` and `or`, it never tests one whose answer is known.
    pub fn sift(&self, eval: &Eval, spread: &Spread, live: Lanes) -> Lanes {
        let Scene { game, world, .. } = eval.scene;
        match self {
            _ if live == 0 => 0,
            Sieve::Uniform(test) => {
                if eval.holds(test) {
                    live
                } else {
                    0
                }
            }
            Sieve::Fixed(lanes) => live & lanes,
            Sieve::All(parts) => parts
                .iter()
                .try_fold(live, |live, part| Some(part.sift(eval, spread, live)).filter(|left| *left != 0))
                .unwrap_or(0),
            Sieve::Any(parts) => parts.iter().fold(0, |passed, part| passed | part.sift(eval, spread, live & !passed)),
            Sieve::Not(inner) => live & !inner.sift(eval, spread, live),
            Sieve::InZone(zone) => eval.value(zone).zone().map_or(0, |zone| live & world.lanes(game, zone)),
            Sieve::Equals(table, other) => {
                table.binary_search_by_key(&eval.value(other), |entry| entry.0).map_or(0, |at| live & table[at].1)
            }
            Sieve::Formula(formula) => formula.sift(&eval.scene.eval(), spread, live),
            Sieve::Each { test, lane, recompute } => {
                let passes = |at: &usize| {
                    match lane.filter(|_| !recompute) {
                        Some(lane) => eval.set(lane, spread.cards[*at]),
                        None => eval.load(Register(0), &eval.scene.chain(spread.action(*at))[spread.level].arguments),
                    }
                    eval.holds(test)
                };
                each_lane(live).filter(passes).fold(0, |passed, at| passed | 1 << at)
            }
        }
    }
}

/// Candidate moves that differ only in one card.
#[derive(Clone, Copy)]
pub struct Spread<'a> {
    pub template: &'a Action,
    /// The argument that holds the card.
    pub position: usize,
    /// The card in each lane.
    pub cards: &'a [Value],
    /// How far down the chain of shortcuts the rules being tested are.
    pub level: usize,
}

impl Spread<'_> {
    #[inline]
    pub fn action(&self, lane: usize) -> Action {
        self.template.with(self.position, self.cards[lane])
    }
}
