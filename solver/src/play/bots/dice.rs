//! Random moves that come out alike in games that are alike.

use smallvec::SmallVec;

use crate::position::Position;
use crate::state::{Action, Rng};

/// Each move gets a lot, which depends on the move and on how many its seat has made, but not on what else is legal. So
/// two playouts that differ by one card go on making the same moves.
#[derive(Clone)]
pub struct Dice(SmallVec<[u64; 8]>);

/// The finaliser of SplitMix64.
#[inline(always)]
fn mixed(bits: u64) -> u64 {
    let bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ bits >> 31
}

impl Dice {
    pub fn new(rng: &mut Rng, players: usize) -> Dice {
        Dice((0..players).map(|_| rng.between(0, i64::MAX) as u64).collect())
    }

    #[inline(always)]
    pub fn pick(&mut self, position: &Position) -> Action {
        let (moves, throw) = (position.moves(), &mut self.0[position.deciding().index()]);
        *throw = mixed(throw.wrapping_add(1));
        let lot =
            |action: &&Action| {
                let start = *throw ^ u64::from(action.operation.0);
                mixed(action.arguments[1..].iter().fold(start, |bits, value| {
                    (bits.rotate_left(23) ^ value.bits()).wrapping_mul(0x9e37_79b9_7f4a_7c15)
                }))
            };
        if let [only] = moves { *only } else { moves.iter().max_by_key(lot).copied().unwrap_or_default() }
    }
}
