//! Players for any game.
//!
//! A `policy` weighs the legal moves at a glance: evenly, by the game's own `strategy`, or by a learnt `model` of their
//! `features`. The `search` plays imagined games out with one, in deals that agree with its `clues`.

mod clues;
mod dice;
pub(super) mod features;
pub(super) mod model;
pub(super) mod policy;
mod search;
mod strategy;

use std::sync::Arc;

use cardlaw_lang::diagnostic::Diagnostic;
use cardlaw_lang::ids::Seat;
pub use clues::Clues;
pub use model::{Model, Weights};
pub use policy::Policy;
use policy::PolicyState;
pub use search::Appraisal;

use super::determinize::{Dealer, Possibilities};
use crate::position::{Position, Solver};
use crate::state::{Action, Rng};
use crate::vm::Game;

/// A fault in a strategy's lines, or in the evaluation.
pub type Fault = Arc<Diagnostic>;

#[derive(Clone, Debug, Default)]
pub struct Bot {
    pub policy: Policy,
    /// It searches with so many playouts a move, or else follows its policy.
    pub playouts: Option<u32>,
}

impl Bot {
    pub const MOST_PLAYOUTS: u32 = 100_000;

    /// Whether it starts from what its seat knows, which only a game with a log keeps.
    fn determinizes(&self, game: &Game) -> bool {
        self.playouts.is_some() || matches!(self.policy, Policy::Strategy(at) if game.code().strategies[at].may_peek)
    }
}

/// The bots of one game. They share a generator of their own, so they never disturb the deal.
#[derive(Clone, Debug)]
pub struct Bots {
    /// By seat. The last plays any further seats.
    seats: Vec<Bot>,
    policy_state: PolicyState,
    /// Absent if none of them searches.
    clues: Option<Clues>,
    keeps_habits: bool,
}

impl Bots {
    /// A search draws its inferences from so many of the latest moves.
    pub const MEMORY: usize = 128;

    /// There must be at least one.
    pub fn new(seats: &[Bot], seed: u64) -> Bots {
        Bots {
            seats: seats.to_vec(),
            policy_state: PolicyState::new(Rng::apart(seed)),
            clues: seats.iter().any(|bot| bot.playouts.is_some()).then(Clues::default),
            keeps_habits: seats.iter().any(|bot| matches!(bot.policy, Policy::Learnt(_))),
        }
    }

    pub fn need_log(&self, game: &Game) -> bool {
        self.seats.iter().any(|bot| bot.determinizes(game))
    }

    /// Tells them of a move that is about to be made, by anyone.
    #[inline(always)]
    pub fn observe(&mut self, position: &Position, action: Action) {
        if let Some(clues) = &mut self.clues {
            clues.observe(position, action);
        }
        self.recall(position.game(), action);
    }

    /// The same for a move that no inference is to be drawn from.
    #[inline(always)]
    pub fn recall(&mut self, game: &Game, action: Action) {
        if self.keeps_habits {
            self.policy_state.habits.note(game, &action);
        }
    }

    /// The deciding seat's move. There must be one. `solver` is for the games that it determinizes, and a search makes do
    /// with the playouts so far once `must_stop` holds.
    #[inline(always)]
    pub fn choose(
        &mut self,
        position: &Position,
        solver: &mut Solver,
        must_stop: &dyn Fn() -> bool,
    ) -> Result<Action, Fault> {
        let moves = position.moves();
        match bot_at(&self.seats, position.deciding()) {
            Bot { policy: Policy::Random, playouts: None } => Ok(moves[self.policy_state.rng.below(moves.len())]),
            _ if moves.len() == 1 => Ok(moves[self.policy_state.rng.below(1)]),
            Bot { playouts: Some(_), .. } => Ok(self.appraise(position, solver, must_stop)?[0].action),
            _ => {
                self.weigh(position, solver)?;
                Ok(moves[self.policy_state.rng.by_odds(&self.policy_state.odds)])
            }
        }
    }

    /// How likely the deciding seat's policy is to make each move.
    pub(super) fn weigh(&mut self, position: &Position, solver: &mut Solver) -> Result<&[f32], Fault> {
        let (Bots { seats, policy_state, .. }, seat) = (self, position.deciding());
        let policy = &bot_at(seats, seat).policy;
        if matches!(policy, Policy::Strategy(at) if position.game.code().strategies[*at].may_peek) {
            let dealer = Dealer::new(position, seat, Possibilities::default());
            match (0..TRIES).find_map(|_| dealer.determinize(solver, &mut policy_state.rng, position.moves())) {
                Some((imagined, moves)) => policy_state.weigh(policy, &Position { moves, ..imagined }, solver)?,
                None => policy_state.weigh(&Policy::Random, position, solver)?,
            }
        } else {
            policy_state.weigh(policy, position, solver)?;
        }
        Ok(&policy_state.odds)
    }

    /// The legal moves as the deciding seat's search rates them, best first.
    #[inline(never)]
    pub fn appraise(
        &mut self,
        position: &Position,
        solver: &mut Solver,
        must_stop: &dyn Fn() -> bool,
    ) -> Result<Vec<Appraisal>, Fault> {
        let (seat, possibilities) = (position.deciding(), self.possibilities(position, solver));
        // What the others have done in secret must not show in how they are imagined to play.
        let policy_state = PolicyState {
            habits: self.policy_state.habits.of(seat),
            ..PolicyState::new(self.policy_state.rng.offshoot())
        };
        search::appraise(
            position,
            &Dealer::new(position, seat, possibilities),
            bot_at(&self.seats, seat),
            policy_state,
            solver,
            must_stop,
        )
    }

    /// What the deciding seat can tell of the others' hands from their play.
    pub(crate) fn possibilities(&mut self, position: &Position, solver: &mut Solver) -> Possibilities {
        self.clues.as_mut().map(|clues| clues.possibilities(position, position.deciding(), solver)).unwrap_or_default()
    }
}

/// How often a strategy tries to imagine the game, before it chooses at random.
const TRIES: usize = 20;

#[inline(always)]
fn bot_at(seats: &[Bot], seat: Seat) -> &Bot {
    &seats[seat.index().min(seats.len() - 1)]
}
