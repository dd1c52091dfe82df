//! Which seats are people and which are bots, for `play` and `table`.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use cardlaw_lang::english::count;
use cardlaw_lang::ids::Seat;
use cardlaw_solver::{Action, seed_of_game};
use clap::Args;

use super::output::Output;
use crate::bots::{BotName, Hint};
use crate::{Error, Position};

/// A person is waiting, so in a game with slow playouts a search makes do with fewer.
const BOT_TIME: Duration = Duration::from_secs(1);

pub const HINT_PLAYOUTS: u32 = 300;
const HINTS: usize = 3;

const USUAL_BOT: &str = "search:200";

#[derive(Args, Clone)]
pub struct Seating {
    /// How many seats, from P1, are people; the rest are bots
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub people: usize,
    /// Who plays the other seats, in order: random, search:N, a bot of the game or a trained file. The last plays all that are left
    #[arg(long, value_name = "BOT", value_delimiter = ',', default_value = USUAL_BOT)]
    bots: Vec<BotName>,
    /// The seats, from 0, that the table's host has given from a person to a bot, or the other way.
    #[arg(skip)]
    pub swapped: BTreeSet<usize>,
}

fn time_limit(time: Duration) -> impl Fn() -> bool {
    let started = Instant::now();
    move || started.elapsed() > time
}

impl Seating {
    pub fn check(&self, position: &Position, out: &mut Output) -> Result<(), Error> {
        let players = position.inner.players();
        out.bots(&self.bots, &position.game)?;
        if self.people <= players {
            return Ok(());
        }
        let message = format!("{} people cannot share {}", self.people, count(players, "seat"));
        Err(Error::request(message, "give fewer, or more players if the game allows more"))
    }

    /// The flags that seat everyone in this way again, each after a space.
    pub fn flags(&self, position: &Position) -> String {
        let people = self.people.min(position.inner.players());
        let bots = self.bots.iter().map(BotName::to_string).collect::<Vec<_>>().join(",");
        let people = if people == 1 { String::new() } else { format!(" --people {people}") };
        let bots = if bots.contains(char::is_whitespace) { format!("'{bots}'") } else { bots };
        if bots == USUAL_BOT { people } else { format!("{people} --bots {bots}") }
    }

    pub fn is_person(&self, seat: Seat) -> bool {
        (seat.index() < self.people) != self.swapped.contains(&seat.index())
    }

    /// Its luck goes by the number of the move, so that an undo or a reload is no new throw of the dice.
    pub fn bot_move(&self, position: &mut Position) -> Result<Action, Error> {
        let name = &self.bots[position.inner.deciding().index().saturating_sub(self.people).min(self.bots.len() - 1)];
        let (bot, seed) =
            (name.in_game(&position.game)?, seed_of_game(position.start.seed, position.moves_made() as u64));
        if let [only] = position.inner.moves() {
            return Ok(*only);
        }
        let chosen =
            position.seat_bots(&[bot], seed).choose(&position.inner, &mut position.solver, &time_limit(BOT_TIME));
        chosen.map_err(|fault| Error::fault(&fault, position.sources()))
    }

    /// The best few moves, by a search that plays on as the first bot would.
    pub fn hints(&self, position: &mut Position, time: Duration) -> Result<Vec<Hint>, Error> {
        let hints = position.hints(self.bots[0].in_game(&position.game)?.policy, HINT_PLAYOUTS, &time_limit(time))?;
        Ok(hints.into_iter().take(HINTS).collect())
    }

    /// How many moves came before the last one that a person made.
    pub fn last_decision(&self, position: &Position) -> Option<usize> {
        position.played.iter().rposition(|(played, _)| played.player().is_some_and(|seat| self.is_person(seat)))
    }

    pub fn undo(&self, position: &mut Position) -> Result<(), Error> {
        let last = self.last_decision(position).map(|last| position.go_back_to(last));
        last.ok_or_else(|| Error::request("there is no move to undo", "this is your first decision"))
    }
}
