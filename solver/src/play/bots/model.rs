//! A learnt policy. A move's odds go by the exponential of the weighted sum of its features.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::features::{Feature, Row, Vocabulary};
use super::policy::PolicyState;
use crate::position::Position;
use crate::vm::{EvalContext, Game};

/// How many of a file's steps make a weight of 1.
const STEPS: f32 = 100.0;
/// A row with no weight of so many steps is not worth keeping.
const FAINT: i16 = 3;

/// Rows by the three words of their features, in hundredths.
pub type Weights = BTreeMap<String, BTreeMap<String, BTreeMap<String, [i16; size_of::<Row>() / size_of::<f32>()]>>>;

#[derive(Clone, Debug)]
pub struct Model {
    pub(crate) vocabulary: Arc<Vocabulary>,
    pub(crate) rows: FxHashMap<Feature, Row>,
}

impl Model {
    /// Weights for something that the game no longer has are left out. What is new to them starts with none.
    pub fn new(game: &Game, weights: &Weights) -> Model {
        let (vocabulary, mut rows) = (Vocabulary::new(&game.program), FxHashMap::default());
        for (slot, askers) in weights {
            for (asker, marks) in askers {
                for (mark, row) in marks {
                    if let [Some(slot), Some(asker), Some(mark)] =
                        [slot, asker, mark].map(|word| vocabulary.words.find(word))
                    {
                        rows.insert([slot, asker, mark], row.map(|steps| f32::from(steps) / STEPS));
                    }
                }
            }
        }
        Model { vocabulary: Arc::new(vocabulary), rows }
    }

    pub fn weights(&self) -> Weights {
        let mut weights = Weights::new();
        for (feature, row) in &self.rows {
            let row = row.map(|weight| (weight * STEPS).round() as i16);
            if row.iter().any(|steps| steps.saturating_abs() >= FAINT) {
                let [slot, asker, mark] = feature.map(|word| self.vocabulary.words.name(word).to_owned());
                weights.entry(slot).or_default().entry(asker).or_default().insert(mark, row);
            }
        }
        weights
    }

    /// Fills in the features and the odds of the legal moves.
    pub(crate) fn weigh(
        &self,
        position: &Position,
        context: EvalContext,
        policy_state: &mut PolicyState,
        sharpness: f32,
    ) {
        let PolicyState { habits, odds, move_features, .. } = policy_state;
        move_features.draw(&self.vocabulary, position, context, habits);
        odds.clear();
        odds.extend(move_features.moves().map(|(features, stage)| {
            let mut sum = Row::default();
            for (feature, strength) in features {
                self.rows.get(feature).into_iter().for_each(|row| add(&mut sum, row, *strength));
            }
            sum.iter().zip(stage).map(|(weight, share)| weight * share).sum::<f32>()
        }));
        let best = odds.iter().copied().fold(f32::MIN, f32::max);
        // The system's `exp` differs between machines in its last digits, and a seed must give one game everywhere.
        odds.iter_mut().for_each(|own| *own = libm::expf(sharpness * (*own - best)));
        let total: f32 = odds.iter().sum();
        odds.iter_mut().for_each(|own| *own /= total);
    }
}

#[inline(always)]
pub fn add(sum: &mut Row, row: &Row, times: f32) {
    sum.iter_mut().zip(row).for_each(|(sum, own)| *sum += own * times);
}
