//! One whole game between bots.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use cardlaw_lang::ids::Seat;
use cardlaw_lang::program::Schema;

use crate::play::{Bot, Bots};
use crate::position::{Position, Setup, Solver};
use crate::state::Action;
use crate::vm::Game;

/// A clone goes on as the original would.
#[derive(Clone)]
pub struct Playout {
    /// Still [`Deciding`](crate::Status::Deciding) if the game was cut short.
    pub position: Position,
    pub decisions: u64,
    /// The legal moves of all its decisions.
    pub choices: u64,
    pub(super) bots: Bots,
}

/// How the games of a series are played. The bots think with the second of its two solvers, so that a census in the first
/// counts only what really happens.
#[derive(Clone, Copy)]
pub struct Series<'a> {
    pub game: &'a Arc<Game>,
    pub players: usize,
    pub bots: &'a [Bot],
    pub most_decisions: u64,
    /// Setting it cuts a game short.
    pub stop: &'a AtomicBool,
}

impl Series<'_> {
    pub fn play(&self, seed: u64, decks: Vec<usize>, solvers: &mut [Solver; 2]) -> Playout {
        let mut playout = self.unstarted(seed, decks, &mut solvers[0]);
        self.advance(&mut playout, None, solvers);
        self.finish(&mut playout, solvers);
        playout
    }

    /// With the deck lists brought, and nothing shuffled.
    pub(super) fn unstarted(&self, seed: u64, decks: Vec<usize>, solver: &mut Solver) -> Playout {
        let bots = Bots::new(self.bots, seed);
        let setup = Setup { keeps_log: bots.need_log(self.game), decks, ..Setup::new(self.players, seed) };
        Playout { position: Position::before_set_up(self.game, &setup, solver), decisions: 0, choices: 0, bots }
    }

    pub(super) fn finish(&self, playout: &mut Playout, solvers: &mut [Solver; 2]) {
        while let Some(action) = self.choose(playout, solvers) {
            self.advance(playout, Some(action), solvers);
        }
    }

    /// The next move, unless the game is over or cut short. A fault in a bot's lines fails the game.
    #[inline(always)]
    pub(super) fn choose(&self, playout: &mut Playout, [_, thinking]: &mut [Solver; 2]) -> Option<Action> {
        let (Playout { position, decisions, bots, .. }, must_stop) = (playout, || self.stop.load(Ordering::Relaxed));
        if position.moves().is_empty() || *decisions >= self.most_decisions || must_stop() {
            return None;
        }
        let chosen = bots.choose(position, thinking, &must_stop);
        chosen.map_err(|fault| (position.state.failure, position.moves) = (Some(fault), Vec::new())).ok()
    }

    /// Makes a move, or with none, sets the game up.
    #[inline(always)]
    pub(super) fn advance(&self, playout: &mut Playout, action: Option<Action>, [solver, _]: &mut [Solver; 2]) {
        let Playout { position, decisions, choices, bots } = playout;
        let Some(action) = action else { return position.play_or_set_up(solver, None) };
        if let Some(census) = &mut solver.census {
            census.note_decision(self.game, position.moves(), &action);
        }
        (*decisions, *choices) = (*decisions + 1, *choices + position.moves().len() as u64);
        bots.observe(position, action);
        position.play(solver, action);
    }
}

/// How far a seat's value is above the mean of its rivals'.
pub fn lead(schema: &Schema, values: &[f64], seat: Seat) -> f64 {
    let rivals = || (0..values.len()).filter(|&other| !schema.team(seat).has(Seat::at(other)));
    values[seat.index()] - rivals().map(|other| values[other]).sum::<f64>() / rivals().count().max(1) as f64
}

impl Position {
    /// The scores, in points.
    pub(super) fn points(&self) -> Vec<f64> {
        self.scores().map(|score| score as f64 / self.game.schema().score_scale() as f64).collect()
    }

    /// The scores, turned so that more is better.
    pub fn merits(&self) -> Vec<f64> {
        let sign = if self.game.schema().lowest_wins { -1.0 } else { 1.0 };
        self.points().into_iter().map(|points| sign * points).collect()
    }

    pub fn has_won(&self, seat: Seat) -> bool {
        self.winners().any(|winner| winner == seat)
    }

    /// How many times play has gone round the table.
    pub(super) fn round(&self) -> u32 {
        self.state.world.turns / self.players() as u32
    }
}
