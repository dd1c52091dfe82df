//! What a search expects of each move, in plain terms.

use cardlaw_lang::english::count;
use cardlaw_solver::{self as solver, Action, Appraisal};
use serde::Serialize;

use super::{Bot, MOST_PLAYOUTS};
use crate::error::ErrorCode;
use crate::{Error, Position};

/// A move that has had fewer tries says too little to put a figure on.
const FEWEST_TRIES: u32 = 5;

/// How many playouts a hint takes, unless it is told.
pub const HINT_PLAYOUTS: u32 = 300;

/// What a search expects of one move.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Hint {
    #[serde(skip)]
    pub(crate) action: Action,
    /// The move, written in full.
    pub r#move: String,
    /// The move, as a player would type it.
    pub words: String,
    /// The figures below, in a sentence.
    pub expects: String,
    /// How many playouts started with it.
    pub tries: u32,
    /// Those that came to the game's end.
    pub finished: u32,
    /// Those of them that were won.
    pub wins: u32,
    /// The mover's mean score.
    pub score: f64,
}

impl Position {
    /// The legal moves, best first, by a search from what the deciding seat knows. Asking changes no bot's move.
    pub fn hints(&mut self, playouts: u32) -> Result<Vec<Hint>, Error> {
        self.hints_by(&Bot::default(), playouts, &|| false)
    }

    /// The same, by a search that plays on as `bot` would without one. It ends early once `must_stop` holds.
    pub fn hints_by(&mut self, bot: &Bot, playouts: u32, must_stop: &dyn Fn() -> bool) -> Result<Vec<Hint>, Error> {
        if !(1..=MOST_PLAYOUTS).contains(&playouts) {
            return Err(Error::new(
                ErrorCode::InvalidValue,
                "cannot search with so many `playouts`",
                format!("give 1 to {MOST_PLAYOUTS}"),
            ));
        }
        self.mover()?;
        let bot = solver::Bot { playouts: Some(playouts), ..bot.in_game(&self.game)? };
        let mut bots = self.seat_bots(&[bot], self.moves_made() as u64);
        let rated = bots
            .appraise(&self.inner, &mut self.solver, must_stop)
            .map_err(|fault| Error::fault(&fault, self.sources()))?;
        let hint = |own: &Appraisal| Hint {
            action: own.action,
            r#move: self.inner.move_text(&own.action),
            words: self.inner.move_words(&own.action),
            expects: self.expectation(own),
            tries: own.playouts,
            finished: own.finished,
            wins: own.wins,
            score: own.score,
        };
        Ok(rated.iter().map(hint).collect())
    }

    fn expectation(&self, &Appraisal { playouts, finished, wins, score, lead, .. }: &Appraisal) -> String {
        let code = self.inner.game().code();
        let tries = if playouts == 1 { "1 try".to_owned() } else { format!("{playouts} tries") };
        let ends = 2 * finished > playouts;
        let chance = match (100 * u64::from(wins) + u64::from(finished / 2)) / u64::from(finished.max(1)) {
            _ if wins == 0 => "never wins".to_owned(),
            _ if wins == finished => "always wins".to_owned(),
            percent => format!("wins about {}% of the time", percent.clamp(1, 99)),
        };
        let outlook = match code.keeps_score() {
            _ if playouts < FEWEST_TRIES => return format!("too little tried to say, with {tries}"),
            true if ends => format!("{chance}, with a score of about {score:.1}"),
            false if ends => chance,
            _ if code.evaluation.is_some() => {
                format!(
                    "leaves you about {:.1} {} soon after, as the game judges it",
                    lead.abs(),
                    if lead < 0.0 { "behind" } else { "ahead" }
                )
            }
            true => format!("the end is too far off to see, but your score comes to about {score:.1}"),
            false if finished == 0 => "the end is too far off to see".to_owned(),
            false => format!(
                "the end is far off, but it won {wins} of the {} that got there",
                count(finished as usize, "game")
            ),
        };
        format!("{outlook} ({tries})")
    }
}
