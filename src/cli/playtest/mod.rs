//! `simulate`, `train` and `balance`: the commands that play many games.

pub mod balance;
pub mod simulate;
pub mod train;
mod watch;

use std::path::Path;

use cardlaw::playtest::{REPORT_OPENING, Settings, Trouble};
use cardlaw::{Draft, Error, save, seed_from};
use clap::Args;

use super::output::Output;
use super::setup::GameArgs;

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
    #[arg(long, value_name = "N", default_value_t = Settings::default().max_decisions)]
    max_decisions: u64,
}

impl RunArgs {
    fn settings(&self) -> Settings {
        let mut settings = Settings::seeded(self.seed);
        settings.players = self.players;
        settings.threads = self.threads.map(usize::from);
        settings.max_decisions = self.max_decisions;
        settings
    }
}

/// It is opened before the run, so that a wrong path costs no time.
fn report_draft(path: Option<&Path>) -> Result<Option<Draft>, Error> {
    path.map(|path| Draft::replacing(path, REPORT_OPENING, "report")).transpose()
}

/// Says what went wrong, and saves the games that show it. Gives whether no rule failed.
fn tell_troubles(troubles: &[Trouble], out: &mut Output) -> bool {
    for trouble in troubles {
        let saved = trouble.save.as_ref().map(|game| match save::write_new(game) {
            Ok(path) => format!(" (`cardlaw replay {}` shows it)", path.display()),
            Err(error) => format!(" (it could not be saved: {})", error.kind()),
        });
        let cause = trouble.cause.as_ref().map(|cause| format!(":\n{}", cause.rendered()));
        out.remark(&format!("{}{}{}", trouble.headline, saved.unwrap_or_default(), cause.unwrap_or_default()));
    }
    !troubles.iter().any(|trouble| trouble.is_fault)
}
