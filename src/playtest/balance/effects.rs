//! What having each card is worth, from its pairs of games.

use std::collections::BTreeMap;

use cardlaw_lang::ids::CardId;
use cardlaw_solver::{self as solver, Pair, Survey, Unmeasured};
use serde::Serialize;

use crate::Game;
use crate::playtest::comparison::FEWEST_PAIRS;

/// The chance that any interval at all misses its card's true effect.
const RISK: f64 = 0.01;

#[derive(Clone, Default)]
pub struct Effects(BTreeMap<CardId, Sums>);

#[derive(Clone, Copy, Default)]
struct Sums {
    pairs: u64,
    gained: u64,
    lost: u64,
    forced: u64,
    points: f64,
}

/// What having one card is worth.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Effect {
    /// The card's name.
    pub name: String,
    /// The gain in win rate from having it.
    pub effect: f64,
    /// The lower end of its interval. All the intervals hold together 99 times in 100.
    pub low: f64,
    /// The upper end.
    pub high: f64,
    /// `strong`, `weak`, or nothing if the interval holds 0.
    pub flag: Option<&'static str>,
    /// The gain in the seat's lead in score.
    pub points: f64,
    /// How many pairs of games it rests on.
    pub pairs: u64,
    /// How the two games of a pair differ.
    pub method: Method,
    /// The share of the pairs in which the bot had to be made to take it.
    pub forced: f64,
}

/// How a game with a card differs from its fork without.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Method {
    /// A seat takes the card, or else may not for the rest of the game.
    Denied,
    /// A seat is dealt the card, or else another from the same pile.
    Exchanged,
    /// A seat starts with the card, or else with more of its other cards.
    Replaced,
}

/// A card that has no effect to give.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Gap {
    /// The card's name.
    pub name: String,
    /// Why not, in a few words.
    pub reason: &'static str,
}

/// How many standard errors hold all of so many estimates at once, by Bonferroni's bound.
pub fn standard_errors(estimates: usize) -> f64 {
    let is_enough = |width: &f64| libm::erfc(width / std::f64::consts::SQRT_2) * estimates as f64 <= RISK;
    (200..1000).map(|hundredths| f64::from(hundredths) / 100.0).find(is_enough).unwrap_or(10.0)
}

impl Effects {
    pub fn add(&mut self, pair: &Pair) {
        let sums = self.0.entry(pair.card).or_default();
        sums.pairs += 1;
        sums.gained += u64::from(pair.wins > 0);
        sums.lost += u64::from(pair.wins < 0);
        sums.forced += u64::from(pair.is_forced);
        sums.points += pair.points;
    }

    /// The strongest first. The intervals allow for `others` that are looked at along with these.
    pub fn of(&self, game: &Game, survey: &Survey, cards: &[CardId], others: usize) -> (Vec<Effect>, Vec<Gap>) {
        let (known, mut effects, mut gaps) = (&game.inner.schema().cards, Vec::new(), Vec::new());
        let width = standard_errors(self.0.len().max(1) + others);
        for &card in cards {
            let (name, sums) = (known.name(card).to_owned(), self.0.get(&card).copied().unwrap_or_default());
            let reason = match survey.method(card) {
                Ok(method) if sums.pairs >= FEWEST_PAIRS => {
                    effects.push(sums.effect(name, method, width));
                    continue;
                }
                Ok(_) if sums.pairs > 0 => "too seldom had, in so few games",
                Ok(_) => "no seat took it, or drew it in place of another",
                Err(Unmeasured::NotListed) => "in none of these deck lists",
                Err(Unmeasured::StartsInPlay) => "in play from the start",
            };
            gaps.push(Gap { name, reason });
        }
        effects.sort_by(|a, b| b.effect.total_cmp(&a.effect).then(b.points.total_cmp(&a.points)));
        (effects, gaps)
    }
}

impl Sums {
    fn effect(&self, name: String, method: solver::Method, width: f64) -> Effect {
        let [pairs, gained, lost] = [self.pairs, self.gained, self.lost].map(|count| count as f64);
        let effect = (gained - lost) / pairs;
        // A few imagined pairs each way keep a run of like results from looking certain.
        let (padding, padded) = (width * width / 2.0, pairs + width * width);
        let mean = (gained - lost) / padded;
        let reach = width * (((gained + lost + padding) / padded - mean * mean) / padded).sqrt();
        let (low, high) = ((mean - reach).clamp(-1.0, effect), (mean + reach).clamp(effect, 1.0));
        Effect {
            name,
            effect,
            low,
            high,
            flag: (low > 0.0).then_some("strong").or((high < 0.0).then_some("weak")),
            points: self.points / pairs,
            pairs: self.pairs,
            method: match method {
                solver::Method::Denied => Method::Denied,
                solver::Method::Exchanged => Method::Exchanged,
                solver::Method::Replaced => Method::Replaced,
            },
            forced: self.forced as f64 / pairs,
        }
    }
}

impl std::fmt::Display for Effect {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:+.1} ({:+.1} to {:+.1})", 100.0 * self.effect, 100.0 * self.low, 100.0 * self.high)
    }
}
