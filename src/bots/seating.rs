//! Which seats are people and which are bots.

use std::collections::BTreeSet;
use std::time::Duration;

use cardlaw_lang::english::count;
use web_time::Instant;

use super::{Bot, HINT_PLAYOUTS, Hint, no_bots};
use crate::error::ErrorCode;
use crate::{Error, Move, Position};

/// A person is waiting, so in a game with slow playouts a search makes do with fewer.
const BOT_TIME: Duration = Duration::from_secs(1);

const HINTS: usize = 3;

const USUAL_PLAYOUTS: u32 = 200;

/// Which seats are people, and which bots play the others. By default P1 is a person, and the rest are `search:200`.
#[derive(Clone, Debug)]
pub struct Seating {
    /// How many seats, from P1, are people.
    pub people: usize,
    /// The seats that have been given from a person to a bot, or the other way.
    pub swapped: BTreeSet<usize>,
    /// There is at least one.
    bots: Vec<Bot>,
}

impl Default for Seating {
    fn default() -> Seating {
        Seating { people: 1, swapped: BTreeSet::new(), bots: vec![usual_bot()] }
    }
}

fn usual_bot() -> Bot {
    Bot { playouts: Some(USUAL_PLAYOUTS), ..Bot::default() }
}

fn time_limit(time: Duration) -> impl Fn() -> bool {
    let started = Instant::now();
    move || started.elapsed() > time
}

impl Seating {
    /// The `bots` play the seats after the `people`, in order. The last plays all that are left.
    pub fn new(people: usize, bots: Vec<Bot>) -> Result<Seating, Error> {
        if bots.is_empty() {
            return Err(no_bots());
        }
        Ok(Seating { people, bots, ..Seating::default() })
    }

    /// The bots, in the order of their seats.
    pub fn bots(&self) -> &[Bot] {
        &self.bots
    }

    /// Fails if the game has too few seats for the people, or does not have one of the bots.
    pub fn check(&self, position: &Position) -> Result<(), Error> {
        let players = position.inner.players();
        self.bots.iter().try_for_each(|bot| bot.in_game(&position.game).map(drop))?;
        if self.people <= players {
            return Ok(());
        }
        let message = format!("{} people cannot share {}", self.people, count(players, "seat"));
        Err(Error::new(ErrorCode::InvalidValue, message, "give fewer, or more players if the game allows more"))
    }

    /// The flags that seat everyone in this way again, each after a space.
    pub fn flags(&self, position: &Position) -> String {
        let people = self.people.min(position.inner.players());
        let bots = self.bots.iter().map(Bot::to_string).collect::<Vec<_>>().join(",");
        let people = if people == 1 { String::new() } else { format!(" --people {people}") };
        let bots = if bots.contains(char::is_whitespace) { format!("'{bots}'") } else { bots };
        if bots == usual_bot().to_string() { people } else { format!("{people} --bots {bots}") }
    }

    /// Whether a person plays this seat.
    pub fn is_person(&self, seat: usize) -> bool {
        (seat < self.people) != self.swapped.contains(&seat)
    }

    /// What the deciding seat's bot would play, after a second's thought at most.
    pub fn bot_move(&self, position: &mut Position) -> Result<Move, Error> {
        let place = position.mover()?.index().saturating_sub(self.people).min(self.bots.len() - 1);
        position.choose_until(&self.bots[place], position.start.seed, &time_limit(BOT_TIME))
    }

    /// The best few moves, by a search that plays on as the first bot would.
    pub fn hints(&self, position: &mut Position, time: Duration) -> Result<Vec<Hint>, Error> {
        let hints = position.hints_by(&self.bots[0], HINT_PLAYOUTS, &time_limit(time))?;
        Ok(hints.into_iter().take(HINTS).collect())
    }

    /// How many moves came before the last one that a person made.
    pub fn last_decision(&self, position: &Position) -> Option<usize> {
        position.history().rposition(|(seat, _)| seat.is_some_and(|seat| self.is_person(seat)))
    }

    /// Goes back to the last decision that a person made.
    pub fn undo(&self, position: &mut Position) -> Result<(), Error> {
        let last = self.last_decision(position).map(|last| position.go_back_to(last));
        last.ok_or_else(|| {
            Error::new(ErrorCode::WrongMoment, "there is no move to undo", "this is your first decision")
        })
    }
}
