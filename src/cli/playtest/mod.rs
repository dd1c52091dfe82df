//! `simulate`, `train` and `balance`: the commands that play many games.
//!
//! A `crew` plays them and hands them over in order. `totals` adds up their records, and a `summary` says what those come
//! to, for the terminal, for JSON and for the `page`.

pub mod balance;
mod comparison;
mod crew;
mod files;
mod matchups;
mod page;
mod record;
pub mod simulate;
mod summary;
mod text;
mod totals;
pub mod train;

use std::sync::atomic::{AtomicBool, AtomicI32, Ordering};

use cardlaw_lang::english::count;
use cardlaw_solver::{Bot, Series};
use clap::Args;

use super::output::{Answer, Output};
use super::setup::GameArgs;
use super::signals;
use crate::bots::BotName;
use crate::{Error, Game, seed_from};

/// Set by a signal, as is the status that stands for it.
static STOP: AtomicBool = AtomicBool::new(false);
static STOPPED_BY: AtomicI32 = AtomicI32::new(0);

#[derive(Args)]
pub struct RunArgs {
    #[command(flatten)]
    game: GameArgs,
    /// How many play [default: the fewest]
    #[arg(long, value_name = "N")]
    players: Option<usize>,
    /// Fixes every game: each depends only on this and its number
    #[arg(long, default_value_t = 0, value_parser = seed_from)]
    seed: u64,
    /// How many threads to use; the games are the same for any number [default: all cores]
    #[arg(long, value_name = "T", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// A game this long is left unfinished
    #[arg(long, value_name = "N", default_value_t = 10_000)]
    max_decisions: u64,
}

impl RunArgs {
    /// The game, and how many play it.
    fn load(&self, out: &mut Output) -> Result<(Game, usize), Error> {
        let game = self.game.load(out)?;
        game.refuse_illegal_decks()?;
        game.seats(self.players).map(|players| (game, players))
    }

    /// The game with further settings, or else bundles.
    fn variant(&self, changes: &[String], players: usize) -> Result<Game, Error> {
        let options = changes.iter().fold(self.game.options(), |options, change| match change.split_once('=') {
            Some((option, value)) => options.set(option.trim(), value.trim()),
            None => options.with(change),
        });
        let variant = Game::load_with(&self.game.game, &options)?;
        variant.refuse_illegal_decks()?;
        variant.seats(Some(players)).map(|_| variant)
    }

    fn series<'a>(&self, game: &'a Game, players: usize, bots: &'a [Bot]) -> Series<'a> {
        Series { game: &game.inner, players, bots, most_decisions: self.max_decisions, stop: &STOP }
    }
}

/// One for each seat. The last plays all that are left.
fn by_seat(names: &[BotName], players: usize) -> Result<Vec<BotName>, Error> {
    if names.len() > players {
        let message = format!("there are {} bots for {}", names.len(), count(players, "seat"));
        return Err(Error::request(message, "name fewer, or add `--players`"));
    }
    Ok(names.iter().chain(names.last().into_iter().cycle()).take(players).cloned().collect())
}

/// From now on a signal stops the games, and a second one ends the command at once.
fn heed_signals() {
    signals::on_termination(|status| {
        STOP.store(true, Ordering::Relaxed);
        (STOPPED_BY.swap(status, Ordering::Relaxed) != 0).then_some(status)
    });
}

fn is_interrupted() -> bool {
    STOPPED_BY.load(Ordering::Relaxed) != 0
}

/// Whoever presses Ctrl-C has seen enough. Any other signal cut short a run that somebody may be waiting for.
fn answer(is_sound: bool) -> Answer {
    match STOPPED_BY.load(Ordering::Relaxed) {
        0 | signals::INTERRUPTED => is_sound.into(),
        status => Answer::CutShort(status as u8),
    }
}
