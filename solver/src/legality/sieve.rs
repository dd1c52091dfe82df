//! Conditions compiled to test many candidate cards at once, as a set of bits.

use cardlaw_lang::ids::*;
use cardlaw_lang::limits;
use cardlaw_lang::program::*;
use cardlaw_lang::value::Value;

use crate::action::Action;
use crate::eval::{Compiled, Eval, Meter, Scene};
use crate::game::Game;
use crate::gates::Gate;
use crate::world::Lanes;

const SIMPLE_PARTS: usize = 100;
/// The work that a printed value may take at load, for each card. A dearer one is left until it is needed.
const PRINTED_WORK: u64 = 100;

#[derive(Debug)]
#[repr(u8)]
pub enum Sieve {
    /// The same for every card.
    Uniform(Compiled),
    /// The same all game long.
    Fixed(Lanes),
    All(Lanes, Vec<Sieve>),
    Any(Vec<Sieve>),
    Not(Box<Sieve>),
    InZone(Compiled),
    /// The cards whose printed value equals a value that is the same for them all.
    Equals(Vec<(Value, Lanes)>, Compiled),
    /// A computed property of the card, by its formula.
    Formula(Box<Sieve>),
    /// Tested a card at a time.
    Each {
        test: Compiled,
        lane: Option<Register>,
        recompute: bool,
    },
}

/// How an operation's arguments differ from one candidate card to the next.
#[derive(Clone, Copy, Debug)]
pub struct Varying {
    /// The argument that the lanes fill.
    pub lane: Option<Register>,
    /// If not, it is a number.
    pub is_card: bool,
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

/// A formula that is worth looking into. Formulas that each use the next twice would unfold without end.
fn simple_formula(game: &Game, property: PropertyId) -> Option<&Expr> {
    let formula = game.code().formulas[property].as_ref().filter(|_| !game.code().layered[property])?;
    let (parts, is_open) = (
        formula.parts(),
        |part: &&Expr| matches!(part.kind, ExprKind::Computed(inner, _) if game.tables[inner].is_empty()),
    );
    (parts.len() <= SIMPLE_PARTS && !parts.iter().any(is_open)).then_some(formula)
}

/// Whether a value depends on nothing but the card in `lane`, and on nothing about it that changes.
pub fn is_printed(game: &Game, value: &Expr, lane: Register) -> bool {
    let code = game.code();
    let is_fixed = |part: &&Expr| match &part.kind {
        ExprKind::Computed(property, _) => {
            !game.tables[*property].is_empty()
                || simple_formula(game, *property).is_some_and(|formula| is_printed(game, formula, Register(0)))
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
    meter.spend(limits::WORK.saturating_sub(PRINTED_WORK * game.schema().items.len() as u64), value.span);
    let eval = Scene { game, world: &game.blank, meter: &meter, partial: None }.eval();
    let value_of = |item: ItemId| {
        eval.set(lane, item.into());
        eval.value(value)
    };
    let values = is_printed(game, value, lane).then(|| game.schema().items.ids().map(value_of).collect());
    values.filter(|_| !meter.has_failed())
}

impl Sieve {
    /// The candidates that a rule takes hold of, unless it never can.
    pub fn of_rule(game: &Game, rule: &Rule, varying: Varying) -> Option<Sieve> {
        let sieve = Sieve::new(game, &Expr::all(Gate::further_tests(game, rule), rule.span), varying);
        let is_never = matches!(sieve, Sieve::Fixed(0) | Sieve::Uniform(Compiled::Constant(Value::FALSE)));
        (!is_never).then_some(sieve)
    }

    /// The fixed tests go first, as one: it cannot fail, and often leaves nothing for the others to do.
    fn all(mut parts: Vec<Sieve>) -> Sieve {
        let mut fixed = Lanes::MAX;
        parts.retain(|part| match part {
            Sieve::Fixed(lanes) => {
                fixed &= lanes;
                false
            }
            _ => true,
        });
        match parts.len() {
            _ if fixed == 0 => Sieve::Fixed(0),
            0 => Sieve::Fixed(fixed),
            1 if fixed == Lanes::MAX => parts.remove(0),
            _ => Sieve::All(fixed, parts),
        }
    }

    fn new(game: &Game, test: &Expr, varying: Varying) -> Sieve {
        if test.registers() & varying.bits() == 0 {
            return Sieve::Uniform(Compiled::test(game, test.conjuncts()));
        }
        let lane =
            varying.lane.filter(|_| varying.is_card && game.is_narrow && test.registers() & varying.computed == 0);
        let parts = |parts: &[Expr]| parts.iter().map(|part| Sieve::new(game, part, varying)).collect();
        lane.and_then(|lane| Sieve::by_lanes(game, test, lane)).unwrap_or_else(|| match &test.kind {
            ExprKind::And(conditions) => Sieve::all(parts(conditions)),
            ExprKind::Or(conditions) => Sieve::Any(parts(conditions)),
            ExprKind::Unary(Unary::Not, inner) => Sieve::Not(Box::new(Sieve::new(game, inner, varying))),
            _ => Sieve::Each {
                test: Compiled::new(game, test),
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
            Some(Sieve::Equals(table, Compiled::new(game, other)))
        };
        match &test.kind {
            ExprKind::Binary(Binary::Equals, sides) => {
                equals(&sides[0], &sides[1]).or_else(|| equals(&sides[1], &sides[0]))
            }
            ExprKind::Binary(Binary::IsWithin, sides) => {
                (sides[0].as_unary(Unary::Location)?.as_register() == Some(lane) && is_uniform(&sides[1]))
                    .then(|| Sieve::InZone(Compiled::new(game, &sides[1])))
            }
            ExprKind::Computed(property, holder) if holder.as_register() == Some(lane) => {
                let Holder::Item(kind) = game.schema().properties[*property].holder else { return None };
                let of_kind = Sieve::by_lanes(
                    game,
                    &(**holder).clone().unary(Unary::IsOf(Sort::Item(kind)), Type::BOOLEAN),
                    lane,
                )?;
                let formula = Sieve::new(
                    game,
                    simple_formula(game, *property)?,
                    Varying { lane: Some(Register(0)), is_card: true, computed: 0 },
                );
                Some(Sieve::all(vec![of_kind, Sieve::Formula(Box::new(formula))]))
            }
            _ => None,
        }
    }

    /// Those of the `live` candidates that pass. Like `and` and `or`, it never tests one whose answer is known.
    #[inline(always)]
    pub fn sift(&self, eval: &Eval, spread: &Spread, live: Lanes) -> Lanes {
        match self {
            _ if live == 0 => 0,
            Sieve::Uniform(test) => {
                if test.holds(eval) {
                    live
                } else {
                    0
                }
            }
            Sieve::Fixed(lanes) => live & lanes,
            _ => self.sift_parts(eval, spread, live),
        }
    }

    fn sift_parts(&self, eval: &Eval, spread: &Spread, live: Lanes) -> Lanes {
        let Scene { game, world, .. } = eval.scene;
        match self {
            Sieve::Uniform(_) | Sieve::Fixed(_) => live,
            Sieve::All(fixed, parts) => parts.iter().fold(live & fixed, |live, part| part.sift(eval, spread, live)),
            Sieve::Any(parts) => parts.iter().fold(0, |passed, part| passed | part.sift(eval, spread, live & !passed)),
            Sieve::Not(inner) => live & !inner.sift(eval, spread, live),
            Sieve::InZone(zone) => zone.value(eval).zone().map_or(0, |zone| live & world.lanes(game, zone)),
            Sieve::Equals(table, other) => {
                table.binary_search_by_key(&other.value(eval), |entry| entry.0).map_or(0, |at| live & table[at].1)
            }
            Sieve::Formula(formula) => formula.sift(&eval.scene.eval(), spread, live),
            Sieve::Each { test, lane, recompute } => {
                let passes = |at: &usize| {
                    match lane.filter(|_| !recompute) {
                        Some(lane) => eval.set(lane, spread.cards[*at]),
                        None => eval.load(Register(0), &eval.scene.chain(spread.action(*at))[spread.level].arguments),
                    }
                    test.holds(eval)
                };
                each_lane(live).filter(passes).fold(0, |passed, at| passed | 1 << at)
            }
        }
    }
}

/// Candidate moves that differ only in one argument: a card, if they have one.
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
