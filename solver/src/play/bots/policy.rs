//! Choosing a move at a glance.

use std::sync::Arc;

use super::features::{Habits, MoveFeatures};
use super::{Fault, Model, strategy};
use crate::position::{Position, Solver};
use crate::state::{Action, Rng};

/// A learnt bot plays so much more decisively than it practised.
const SHARPNESS: f32 = 3.0;

#[derive(Clone, Debug, Default)]
pub enum Policy {
    #[default]
    Random,
    /// By its place among the game's.
    Strategy(usize),
    Learnt(Arc<Model>),
}

/// What a policy keeps from one move to the next.
#[derive(Clone, Debug)]
pub struct PolicyState {
    pub rng: Rng,
    pub habits: Habits,
    /// By move, as they were last weighed.
    pub odds: Vec<f32>,
    pub move_features: MoveFeatures,
}

impl PolicyState {
    pub fn new(rng: Rng) -> PolicyState {
        PolicyState { rng, habits: Habits::default(), odds: Vec::new(), move_features: MoveFeatures::default() }
    }

    /// Fills in `odds`. A strategy is free to read anything in this position.
    pub fn weigh(&mut self, policy: &Policy, position: &Position, solver: &mut Solver) -> Result<(), Fault> {
        let (count, meter) = (position.moves().len(), &*solver.meter());
        self.odds.clear();
        match policy {
            Policy::Random => self.odds.resize(count, 1.0 / count as f32),
            Policy::Strategy(at) => strategy::weigh(*at, position, position.context(meter), &mut self.odds),
            Policy::Learnt(model) => model.weigh(position, position.context(meter), self, SHARPNESS),
        }
        meter.take_fault().map_or(Ok(()), |fault| Err(Arc::new(fault)))
    }

    /// A move in an imagined game.
    #[inline(always)]
    pub fn pick(&mut self, policy: &Policy, position: &Position, solver: &mut Solver) -> Result<Action, Fault> {
        let moves = position.moves();
        if let [only] = moves {
            return Ok(*only);
        }
        self.weigh(policy, position, solver)?;
        Ok(moves[self.rng.by_odds(&self.odds)])
    }
}
