//! The arguments that say who plays, for `play` and `table`.

use cardlaw::{Bot, Error, Position, Seating};
use clap::Args;

use super::output::Output;

#[derive(Args, Clone)]
pub struct SeatingArgs {
    /// How many seats, from P1, are people; the rest are bots
    #[arg(long, value_name = "N", default_value_t = Seating::default().people)]
    pub people: usize,
    /// Who plays the other seats, in order: random, search:N, a bot of the game or a trained file. The last plays all that are left
    #[arg(long, value_name = "BOT", value_delimiter = ',', value_parser = bot, default_values_t = Seating::default().bots().to_vec())]
    bots: Vec<Bot>,
}

/// clap names the value that it refuses, so only the help is wanted.
pub fn bot(name: &str) -> Result<Bot, String> {
    name.parse().map_err(|error: Error| error.help().unwrap_or_default().to_owned())
}

impl SeatingArgs {
    pub fn seating(&self, position: &Position, out: &mut Output) -> Result<Seating, Error> {
        let seating = Seating::new(self.people, self.bots.clone())?;
        seating.check(position)?;
        out.remark_on_bots(&self.bots, position.game());
        Ok(seating)
    }
}
