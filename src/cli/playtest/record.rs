//! One game, as far as any total needs it.

use cardlaw_lang::english::count;
use cardlaw_lang::program::Seats;
use cardlaw_lang::source::Span;
use cardlaw_solver::{Bot, Bots, Census, Ending, Playout, Solver, Status};

use crate::game::Start;
use crate::save::disk;
use crate::{Error, Game};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fate {
    Finished(Option<Ending>),
    Stalled,
    Unfinished,
    Error,
}

pub struct Record {
    pub number: u64,
    pub seed: u64,
    pub fate: Fate,
    pub decisions: u64,
    pub choices: u64,
    pub winners: Seats,
    /// Each seat's place among the deck lists.
    pub decks: Vec<usize>,
    pub scores: Vec<i64>,
    /// How many of their steps make one point.
    pub score_scale: i64,
    pub census: Option<Census>,
    /// The first sentence at which a search gave up.
    pub gave_up: Option<Span>,
}

impl Record {
    /// It takes the census out of the solver.
    pub fn new(number: u64, seed: u64, decks: Vec<usize>, playout: Playout, solver: &mut Solver) -> Record {
        let Playout { position, decisions, choices, .. } = playout;
        let fate = match position.status() {
            Status::Finished => Fate::Finished(position.ending()),
            Status::Deciding(_) => Fate::Unfinished,
            Status::Stalled(_) => Fate::Stalled,
            Status::Failed(_) => Fate::Error,
        };
        let record = Record {
            number,
            seed,
            fate,
            decks,
            decisions,
            choices,
            winners: position.winners().collect(),
            scores: position.scores().collect(),
            score_scale: position.game().schema().score_scale(),
            census: solver.census.take(),
            gave_up: position.gave_up(),
        };
        position.recycle(solver);
        record
    }

    pub fn is_finished(&self) -> bool {
        matches!(self.fate, Fate::Finished(_))
    }
}

/// What it takes to play a game that stalled or failed again.
#[derive(Clone)]
pub struct Trouble {
    number: u64,
    start: Start,
}

impl Trouble {
    pub fn new(record: &Record) -> Trouble {
        let start =
            Start { players: record.scores.len(), seed: record.seed, decks: record.decks.clone(), ..Start::default() };
        Trouble { number: record.number, start }
    }

    /// Says what went wrong, and saves the game.
    pub fn explain(&self, game: &Game, bots: &[Bot]) -> String {
        let (number, seed) = (self.number, self.start.seed);
        let mut position = match game.begin(self.start.clone()) {
            Ok(position) => position,
            Err(fault) => {
                return format!("Game {number}, as it is set up (`--seed {seed}` shows it):\n{}", fault.rendered());
            }
        };
        let (mut bots, mut played) = (Bots::new(bots, seed), Ok(()));
        while position.deciding().is_some() && played.is_ok() {
            let chosen = bots.choose(&position.inner, &mut position.solver, &|| false);
            played = chosen.map_err(|fault| Error::fault(&fault, position.sources())).and_then(|action| {
                bots.observe(&position.inner, action);
                position.play_legal(action)
            });
        }
        let cause = played.map_or_else(|fault| fault.rendered(), |()| position.ending().unwrap_or_default().0);
        let save = match disk::write_new(&position.to_save()) {
            Ok(path) => format!("`cardlaw replay {}` shows it", path.display()),
            Err(error) => format!("it could not be saved: {}", error.kind()),
        };
        format!("Game {number}, after {} ({save}):\n{cause}", count(position.moves_made(), "decision"))
    }
}
