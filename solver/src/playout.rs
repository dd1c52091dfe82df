//! One whole game between random bots.

use std::sync::Arc;

use crate::chance::RandomBot;
use crate::game::Game;
use crate::legality::Solver;
use crate::position::{Position, Setup};

pub struct Playout {
    /// Still [`Deciding`](crate::Status::Deciding) if the game was cut short.
    pub position: Position,
    pub decisions: u64,
}

pub fn play_out(game: &Arc<Game>, players: usize, seed: u64, most_decisions: u64, solver: &mut Solver) -> Playout {
    let (mut position, mut bot) = (Position::start(game, &Setup::new(players, seed), solver), RandomBot::new(seed));
    let mut decisions = 0;
    while !position.moves().is_empty() && decisions < most_decisions {
        position.play(solver, position.moves()[bot.choose(position.moves().len())]);
        decisions += 1;
    }
    Playout { position, decisions }
}
