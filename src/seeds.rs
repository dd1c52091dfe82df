//! Seeds that people type or are given.

use std::hash::{BuildHasher, RandomState};
use std::num::ParseIntError;

use web_time::{SystemTime, UNIX_EPOCH};

/// A new seed that is short enough to type, for a game that people play.
pub fn fresh_seed() -> u64 {
    // In a browser the hasher's keys are the same at each start, so the clock has a part too.
    RandomState::new().hash_one(SystemTime::now().duration_since(UNIX_EPOCH).ok()) % 1_000_000
}

/// Reads a seed, whose digits may be grouped with `_`, as they are in a simulation's CSV.
pub fn seed_from(text: &str) -> Result<u64, ParseIntError> {
    text.trim().replace('_', "").parse()
}
