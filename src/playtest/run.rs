//! What every playtest is given.

use std::ops::Range;
use std::time::Duration;

use cardlaw_lang::english::count;
use cardlaw_solver::{self as solver, Series};

use super::Control;
use super::workers::Budget;
use crate::error::ErrorCode;
use crate::position::MAX_DECISIONS;
use crate::{Bot, Error, Game};

/// What every playtest has in common.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Settings {
    /// How many play. By default, the fewest.
    pub players: Option<usize>,
    /// Each game depends only on this and its number. It is 0 by default.
    pub seed: u64,
    /// From 1 to 1,024. By default, one for each core.
    pub threads: Option<usize>,
    /// A game this long is left unfinished. It is 10,000 by default.
    pub max_decisions: u64,
}

impl Settings {
    /// With this seed, and the rest by default.
    pub fn seeded(seed: u64) -> Settings {
        Settings { players: None, seed, threads: None, max_decisions: MAX_DECISIONS }
    }
}

impl Default for Settings {
    fn default() -> Settings {
        Settings::seeded(0)
    }
}

/// Settings that have been checked against a game.
pub struct Run<'a> {
    pub players: usize,
    pub seed: u64,
    pub max_decisions: u64,
    pub control: &'a Control,
}

impl<'a> Run<'a> {
    pub fn new(settings: &Settings, game: &Game, control: &'a Control) -> Result<Run<'a>, Error> {
        game.refuse_illegal_decks()?;
        let players = game.seats(settings.players)?;
        Ok(Run { players, seed: settings.seed, max_decisions: settings.max_decisions, control })
    }

    /// Fails if a variant of the game cannot be played in the same way.
    pub fn check(&self, variant: &Game) -> Result<(), Error> {
        variant.refuse_illegal_decks()?;
        variant.seats(Some(self.players)).map(drop)
    }

    pub fn series<'s>(&'s self, game: &'s Game, bots: &'s [solver::Bot]) -> Series<'s> {
        let (players, most_decisions) = (self.players, self.max_decisions);
        Series { game: &game.inner, players, bots, most_decisions, stop: &self.control.stop }
    }

    pub fn budget(&self, stage: &str, numbers: Range<u64>, time: Option<Duration>) -> Budget<'a> {
        Budget::new(stage, numbers, time, self.control)
    }

    /// One for each seat. The last plays all that are left.
    pub fn by_seat(&self, bots: &[Bot]) -> Result<Vec<Bot>, Error> {
        if bots.len() > self.players {
            let message = format!("there are {} bots for {}", bots.len(), count(self.players, "seat"));
            return Err(Error::new(ErrorCode::BadRequest, message, "name fewer, or add `--players`"));
        }
        Ok(bots.iter().chain(bots.last().into_iter().cycle()).take(self.players).cloned().collect())
    }
}

pub fn bots_in(game: &Game, bots: &[Bot]) -> Result<Vec<solver::Bot>, Error> {
    bots.iter().map(|bot| bot.in_game(game)).collect()
}

pub fn no_games() -> Error {
    Error::new(ErrorCode::InvalidValue, "nothing can be learnt from no games", "ask for at least one")
}
