//! Players for any game.

mod search;

pub use search::Appraisal;

use crate::position::{Position, Solver};
use crate::state::{Action, Rng};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bot {
    Random,
    /// With so many playouts a move.
    Search(u32),
}

impl Bot {
    const MOST_PLAYOUTS: u32 = 100_000;
}

impl std::str::FromStr for Bot {
    type Err = String;

    fn from_str(text: &str) -> Result<Bot, String> {
        let playouts = text.trim().strip_prefix("search:").and_then(|number| number.parse().ok());
        match playouts.filter(|playouts| (1..=Bot::MOST_PLAYOUTS).contains(playouts)) {
            None if text.trim() == "random" => Ok(Bot::Random),
            found => found
                .map(Bot::Search)
                .ok_or(format!("write `random`, or `search:N` with 1 to {} playouts", Bot::MOST_PLAYOUTS)),
        }
    }
}

impl std::fmt::Display for Bot {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Bot::Random => write!(f, "random"),
            Bot::Search(playouts) => write!(f, "search:{playouts}"),
        }
    }
}

/// The bots of one game. They share a generator of their own, so they never disturb the deal.
#[derive(Clone, Debug)]
pub struct Bots {
    /// By seat. The last plays any further seats.
    seats: Vec<Bot>,
    rng: Rng,
}

impl Bots {
    pub fn new(seats: &[Bot], seed: u64) -> Bots {
        Bots { seats: seats.to_vec(), rng: Rng::apart(seed) }
    }

    /// A search starts from what its seat knows, which only a game with a log keeps.
    pub fn need_log(&self) -> bool {
        self.seats.iter().any(|bot| *bot != Bot::Random)
    }

    /// The deciding seat's move. There must be one. `solver` is for the games that it imagines, and a search makes do
    /// with the playouts so far once `must_stop` holds.
    #[inline(always)]
    pub fn choose(&mut self, position: &Position, solver: &mut Solver, must_stop: &dyn Fn() -> bool) -> Action {
        let moves = position.moves();
        match self.seats.get(position.deciding().index()).or(self.seats.last()) {
            Some(&Bot::Search(playouts)) if moves.len() > 1 => self.search(position, playouts, solver, must_stop),
            _ => moves[self.rng.below(moves.len())],
        }
    }

    #[inline(never)]
    fn search(
        &mut self,
        position: &Position,
        playouts: u32,
        solver: &mut Solver,
        must_stop: &dyn Fn() -> bool,
    ) -> Action {
        self.appraise(position, playouts, solver, must_stop)[0].action
    }

    /// The legal moves as a search rates them, best first.
    pub fn appraise(
        &mut self,
        position: &Position,
        playouts: u32,
        solver: &mut Solver,
        must_stop: &dyn Fn() -> bool,
    ) -> Vec<Appraisal> {
        search::appraise(position, playouts, solver, &mut self.rng.offshoot(), must_stop)
    }
}
