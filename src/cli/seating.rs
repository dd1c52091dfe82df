//! Which seats are people and which are bots, for `play` and `table`.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use cardlaw_lang::english::count;
use cardlaw_lang::ids::Seat;
use cardlaw_solver::{Action, Bot, Bots, seed_of_game};
use clap::Args;

use crate::{Error, Position};

/// A person is waiting, so in a game with slow playouts a search makes do with fewer.
const BOT_TIME: Duration = Duration::from_secs(1);

const USUAL_BOT: &str = "search:200";

#[derive(Args, Clone)]
pub struct Seating {
    /// How many seats, from P1, are people; the rest are bots
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub people: usize,
    /// Who plays the other seats, in order: random or search:N. The last plays all that are left
    #[arg(long, value_name = "BOT", value_delimiter = ',', default_value = USUAL_BOT)]
    bots: Vec<Bot>,
    /// The seats, from 0, that the table's host has given from a person to a bot, or the other way.
    #[arg(skip)]
    pub swapped: BTreeSet<usize>,
}

pub fn time_limit(time: Duration) -> impl Fn() -> bool {
    let started = Instant::now();
    move || started.elapsed() > time
}

impl Seating {
    pub fn check(&self, players: usize) -> Result<(), Error> {
        if self.people <= players {
            return Ok(());
        }
        let message = format!("{} people cannot share {}", self.people, count(players, "seat"));
        Err(Error::request(message, "give fewer, or more players if the game allows more"))
    }

    /// The flags that seat everyone in this way again, each after a space.
    pub fn flags(&self, position: &Position) -> String {
        let people = self.people.min(position.inner.players());
        let bots = self.bots.iter().map(Bot::to_string).collect::<Vec<_>>().join(",");
        let people = if people == 1 { String::new() } else { format!(" --people {people}") };
        if bots == USUAL_BOT { people } else { format!("{people} --bots {bots}") }
    }

    pub fn is_person(&self, seat: Seat) -> bool {
        (seat.index() < self.people) != self.swapped.contains(&seat.index())
    }

    /// Its luck goes by the number of the move, so that an undo or a reload is no new throw of the dice.
    pub fn bot_move(&self, position: &mut Position) -> Action {
        let seats = [&vec![self.bots[0]; self.people][..], &self.bots].concat();
        let mut bots = Bots::new(&seats, seed_of_game(position.start.seed, position.moves_made() as u64));
        bots.choose(&position.inner, &mut position.solver, &time_limit(BOT_TIME))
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
