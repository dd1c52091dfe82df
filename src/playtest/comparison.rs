//! A game and its variant on the same seeds, judged by the differences within each pair.

use cardlaw_lang::english::count;
use cardlaw_lang::ids::Seat;
use serde::Serialize;

use super::record::{Fate, Record};
use super::summary::Summary;
use super::totals::Totals;
use crate::Game;

/// Many measures are looked at together, so the usual two standard errors would often cry wolf.
const STANDARD_ERRORS: f64 = 3.0;
/// With fewer pairs, the spread itself is a guess.
pub const FEWEST_PAIRS: u64 = 30;

/// A variant beside its game, on the same seeds.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Comparison {
    /// What the variant changes.
    pub change: String,
    /// The variant's games in which a seat had no legal move.
    pub stalled: u64,
    /// Those that grew too long.
    pub unfinished: u64,
    /// Those in which a rule failed.
    pub errors: u64,
    /// Those with several winners.
    pub shared_wins: u64,
    /// The pairs in which both games finished. The scores are of those.
    pub scored_pairs: u64,
    /// For the wins and scores of each seat, the length, and the share that finished.
    pub differences: Vec<Difference>,
}

/// One measure of a game and its variant.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Difference {
    /// Such as `P1 wins`.
    pub measure: String,
    /// Its mean in the game as it is.
    pub base: f64,
    /// Its mean in the variant.
    pub variant: f64,
    /// How far apart chance alone could put them.
    pub noise: f64,
    /// Whether they are further apart than that, in enough games to tell.
    pub beyond_noise: bool,
    #[serde(skip)]
    is_share: bool,
    #[serde(skip)]
    has_enough_pairs: bool,
}

impl Difference {
    /// The measure, before, after, the change with its noise, and the verdict.
    pub(super) fn cells(&self) -> [String; 5] {
        let (scale, unit, places) = if self.is_share { (100.0, "%", 1) } else { (1.0, "", 2) };
        let [base, variant, noise] = [self.base, self.variant, self.noise].map(|value| value * scale);
        let verdict = match self.beyond_noise {
            true => "more than noise",
            false if !self.has_enough_pairs => "too few games to tell",
            false if self.noise == 0.0 => "no change",
            false => "could be noise",
        };
        [
            self.measure.clone(),
            format!("{base:.places$}{unit}"),
            format!("{variant:.places$}{unit}"),
            format!("{:+.places$} ± {noise:.places$}", variant - base),
            verdict.to_owned(),
        ]
    }
}

#[derive(Clone, Copy, Default)]
struct Sums {
    pairs: f64,
    base: f64,
    variant: f64,
    squared_differences: f64,
}

impl Sums {
    fn add(&mut self, [base, variant]: [f64; 2]) {
        self.pairs += 1.0;
        self.base += base;
        self.variant += variant;
        self.squared_differences += (variant - base) * (variant - base);
    }

    fn difference(&self, measure: String, is_share: bool) -> Difference {
        let pairs = self.pairs.max(1.0);
        let (base, variant) = (self.base / pairs, self.variant / pairs);
        let variance =
            (self.squared_differences / pairs - (variant - base) * (variant - base)).max(0.0) / (pairs - 1.0).max(1.0);
        let noise = STANDARD_ERRORS * variance.sqrt();
        let has_enough_pairs = pairs >= FEWEST_PAIRS as f64;
        Difference {
            measure,
            base,
            variant,
            noise,
            beyond_noise: has_enough_pairs && (variant - base).abs() > noise,
            is_share,
            has_enough_pairs,
        }
    }
}

pub struct Pairs {
    wins: Vec<Sums>,
    scores: Vec<Sums>,
    decisions: Sums,
    finished: Sums,
}

impl Pairs {
    pub fn new(players: usize) -> Pairs {
        let seats = vec![Sums::default(); players];
        Pairs { wins: seats.clone(), scores: seats, decisions: Sums::default(), finished: Sums::default() }
    }

    pub fn add(&mut self, base: &Record, variant: &Record) {
        let pair = [base, variant];
        self.decisions.add(pair.map(|game| game.decisions as f64));
        self.finished.add(pair.map(|game| u8::from(game.is_finished()).into()));
        for (seat, (wins, scores)) in self.wins.iter_mut().zip(&mut self.scores).enumerate() {
            wins.add(pair.map(|game| u8::from(game.winners.has(Seat::at(seat))).into()));
            if base.is_finished() && variant.is_finished() {
                scores.add(pair.map(|game| game.scores[seat] as f64 / game.score_scale as f64));
            }
        }
    }

    pub fn comparison(&self, game: &Game, change: String, totals: &Totals) -> Comparison {
        let by_seat = |sums: &[Sums], what: &str, is_share: bool| -> Vec<Difference> {
            sums.iter()
                .enumerate()
                .map(|(seat, sums)| sums.difference(format!("{} {what}", Seat::at(seat)), is_share))
                .collect()
        };
        let mut differences = by_seat(&self.wins, "wins", true);
        differences
            .extend(by_seat(&self.scores, "score", false).into_iter().filter(|_| game.inner.code().keeps_score()));
        differences.extend([
            self.decisions.difference("Decisions".to_owned(), false),
            self.finished.difference("Finished".to_owned(), true),
        ]);
        let [stalled, unfinished] = [Fate::Stalled, Fate::Unfinished].map(|own| totals.count(|fate| fate == own));
        let (errors, shared_wins, scored_pairs) = (totals.errors, totals.shared_wins, self.scores[0].pairs as u64);
        Comparison { change, stalled, unfinished, errors, shared_wins, scored_pairs, differences }
    }
}

impl Comparison {
    /// What its table would mislead without.
    pub(super) fn remarks(&self, base: &Summary) -> Vec<String> {
        let Comparison { stalled, unfinished, errors, shared_wins, scored_pairs, .. } = *self;
        let remarks = [
            (stalled + unfinished + errors > 0)
                .then(|| format!("The variant has {stalled} stalled, {unfinished} unfinished and {}, which nobody wins.", count(errors as usize, "error"))),
            (shared_wins + base.shared_wins > 0)
                .then(|| format!("The win is shared in {} as it is, and in {shared_wins} of the variant.", count(base.shared_wins as usize, "game"))),
            (base.keeps_score && scored_pairs < base.finished).then(|| {
                format!("These scores are of the {} in which both games finished. The mean scores above are of all {} that finished as it is.", count(scored_pairs as usize, "pair"), base.finished)
            }),
        ];
        remarks.into_iter().flatten().collect()
    }
}
