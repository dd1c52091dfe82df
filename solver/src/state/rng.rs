//! Randomness that is the same on every machine and in every release.
//!
//! The generator is PCG-XSH-RR 64/32. Numbers below a bound come from Lemire's multiply-and-reject method, and
//! shuffles are Fisher–Yates from the last place down. Changing any of these would change every recorded game.

use rand_core::Rng as _;
use rand_pcg::{Pcg32, Pcg64};

const GAME_STREAM: u64 = 1;
const BOT_STREAM: u64 = 2;
const SERIES_STREAM: u128 = 3;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rng {
    generator: Pcg32,
    pub is_used: bool,
}

impl Rng {
    pub fn new(seed: u64) -> Self {
        Self { generator: Pcg32::new(seed, GAME_STREAM), is_used: false }
    }

    /// For a bot, which must never disturb the deal.
    pub fn apart(seed: u64) -> Self {
        // Streams with one seed are correlated, so the seed is scrambled too.
        Self { generator: Pcg32::new(seed_of_game(seed, u64::MAX), BOT_STREAM), is_used: false }
    }

    /// A generator for an imagined game.
    pub fn offshoot(&mut self) -> Self {
        Self::new(self.generator.next_u64())
    }

    /// A number from 0 up to, but not including, `bound`.
    #[inline]
    pub fn below(&mut self, bound: usize) -> usize {
        self.is_used = true;
        let bound = u32::try_from(bound).unwrap_or(u32::MAX);
        loop {
            let product = u64::from(self.generator.next_u32()) * u64::from(bound);
            let low = product as u32;
            if low >= bound || low >= bound.wrapping_neg() % bound {
                return (product >> 32) as usize;
            }
        }
    }

    /// A number from `low` to `high`, both included. One beyond 32 bits is drawn by rejection from 64.
    pub fn between(&mut self, low: i64, high: i64) -> i64 {
        self.is_used = true;
        let span = high.abs_diff(low);
        if span < u64::from(u32::MAX) {
            return low + self.below(span as usize + 1) as i64;
        }
        loop {
            let drawn = self.generator.next_u64() >> span.leading_zeros();
            if drawn <= span {
                return low.wrapping_add_unsigned(drawn);
            }
        }
    }

    /// A place in a list of odds that add up to 1.
    pub fn by_odds(&mut self, odds: &[f32]) -> usize {
        const STEPS: usize = 1 << f32::MANTISSA_DIGITS;
        let mut left = self.below(STEPS) as f32 / STEPS as f32;
        let reached = odds.iter().position(|share| {
            left -= share;
            left < 0.0
        });
        reached.or_else(|| odds.iter().rposition(|&share| share > 0.0)).unwrap_or(0)
    }

    pub fn shuffle<T>(&mut self, elements: &mut [T]) {
        for last in (1..elements.len()).rev() {
            elements.swap(last, self.below(last + 1));
        }
    }
}

/// Chooses evenly among the legal moves. It has a generator of its own, so it never disturbs the deal.
#[derive(Clone, Debug)]
pub struct RandomBot(Rng);

impl RandomBot {
    pub fn new(seed: u64) -> Self {
        Self(Rng::apart(seed))
    }

    /// An index into a list of this many moves.
    #[inline]
    pub fn choose(&mut self, moves: usize) -> usize {
        self.0.below(moves)
    }
}

/// The seed of one game in a series. It depends on nothing but these two numbers.
pub fn seed_of_game(series: u64, game: u64) -> u64 {
    let mut seeds = Pcg64::new(series.into(), SERIES_STREAM);
    seeds.advance(game.into());
    seeds.next_u64()
}
