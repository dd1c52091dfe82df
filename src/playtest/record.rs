//! One game, as far as any total needs it.

use cardlaw_lang::english::count;
use cardlaw_lang::program::Seats;
use cardlaw_lang::source::Span;
use cardlaw_solver::{Bot, Bots, Census, Ending, Playout, Solver, Status};

use crate::save::Save;
use crate::{Error, Game, Start, Text};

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

/// Something that went wrong in a playtest: its first fault, its first stall, or a search that gave up.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Trouble {
    /// Which game it was, or which search.
    pub headline: String,
    /// The fault, or the rules that left no move.
    pub cause: Option<Text>,
    /// The game up to that point, if it got past its set-up.
    pub save: Option<Save>,
    /// Whether a rule failed.
    pub is_fault: bool,
}

/// What it takes to play a game that stalled or failed again.
#[derive(Clone)]
pub struct FailedGame {
    is_fault: bool,
    number: u64,
    start: Start,
}

impl FailedGame {
    pub fn new(record: &Record) -> FailedGame {
        let start = Start::new(record.scores.len(), record.seed).decks(record.decks.clone());
        FailedGame { is_fault: record.fate == Fate::Error, number: record.number, start }
    }

    /// Plays it again, to say what went wrong.
    pub fn explain(&self, game: &Game, bots: &[Bot]) -> Trouble {
        let (number, seed, is_fault) = (self.number, self.start.seed, self.is_fault);
        let mut position = match game.begin(self.start.clone()) {
            Ok(position) => position,
            Err(fault) => {
                let headline = format!("Game {number}, as it is set up (`--seed {seed}` shows it)");
                return Trouble { headline, cause: Some(Text(fault.rendered())), save: None, is_fault };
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
        Trouble {
            headline: format!("Game {number}, after {}", count(position.moves_made(), "decision")),
            cause: played.map_or_else(|fault| Some(Text(fault.rendered())), |()| position.ending()),
            save: Some(position.to_save()),
            is_fault,
        }
    }
}
