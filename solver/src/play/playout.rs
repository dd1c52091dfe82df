//! One whole game between bots.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::play::{Bot, Bots};
use crate::position::{Position, Setup, Solver};
use crate::vm::Game;

pub struct Playout {
    /// Still [`Deciding`](crate::Status::Deciding) if the game was cut short.
    pub position: Position,
    pub decisions: u64,
    /// The legal moves of all its decisions.
    pub choices: u64,
}

/// How the games of a series are played.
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
    /// The bots think with the second solver, so that a census in the first counts only what really happens.
    pub fn play(&self, seed: u64, decks: Vec<usize>, [solver, thinking]: &mut [Solver; 2]) -> Playout {
        let (mut bots, must_stop) = (Bots::new(self.bots, seed), || self.stop.load(Ordering::Relaxed));
        let setup = Setup { keeps_log: bots.need_log(), decks, ..Setup::new(self.players, seed) };
        let (mut position, mut decisions, mut choices) = (Position::start(self.game, &setup, solver), 0, 0);
        while !position.moves().is_empty() && decisions < self.most_decisions && !must_stop() {
            let action = bots.choose(&position, thinking, &must_stop);
            if let Some(census) = &mut solver.census {
                census.note_decision(self.game, position.moves(), &action);
            }
            (decisions, choices) = (decisions + 1, choices + position.moves().len() as u64);
            position.play(solver, action);
        }
        Playout { position, decisions, choices }
    }
}
