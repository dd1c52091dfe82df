//! Bots by the names that `--bots` takes, and seating them at a game that is under way.

pub(crate) mod file;
mod hint;
mod portable;
mod seating;

use std::path::Path;
use std::sync::Arc;

use cardlaw_lang::english::{excerpt, suggest};
use cardlaw_lang::source::normal_form;
use cardlaw_solver::{self as solver, Bots, Policy, seed_of_game};
use file::BotFile;
pub use hint::{HINT_PLAYOUTS, Hint};
pub use seating::Seating;

use crate::error::ErrorCode;
use crate::{Error, Game, Move, Position};

/// A player for any game. It is parsed from a name that `--bots` takes: `random`, one of the game's `define bot`s or
/// the path of a trained bot's file, by itself or after `search:N+`. `search:N` searches with random playouts.
///
/// ```
/// let bot: cardlaw::Bot = "search:50".parse()?;
/// let mut position = cardlaw::Game::load("leduc")?.start(2, 1)?;
/// while position.to_move().is_some() {
///     let chosen = position.choose(&bot, 0)?;
///     position.play_move(&chosen)?;
/// }
/// # Ok::<(), cardlaw::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Bot {
    playouts: Option<u32>,
    policy: String,
    /// What the file of that name held, if there is one.
    file: Option<Result<Arc<BotFile>, Error>>,
}

const RANDOM: &str = "random";
const MOST_PLAYOUTS: u32 = solver::Bot::MOST_PLAYOUTS;

/// It plays at random.
impl Default for Bot {
    fn default() -> Bot {
        Bot { playouts: None, policy: RANDOM.to_owned(), file: None }
    }
}

pub(crate) fn no_bots() -> Error {
    Error::new(ErrorCode::BadRequest, "no bot is named", "name at least one, such as `random`")
}

impl Bot {
    /// It does not look for a file of that name.
    fn named(text: &str) -> Result<Bot, Error> {
        let (text, mut playouts) = (text.trim(), None);
        let mut policy = text;
        if let Some(rest) = text.strip_prefix("search:") {
            let (number, rest) = rest.split_once('+').unwrap_or((rest, RANDOM));
            let number = number.trim().parse().ok().filter(|number| (1..=MOST_PLAYOUTS).contains(number));
            let refusal = || {
                let help = format!("write `search:N` with 1 to {MOST_PLAYOUTS} playouts, or `search:N+BOT`");
                Error::new(ErrorCode::UnknownName, format!("`{}` is no bot", excerpt(text)), help)
            };
            (playouts, policy) = (Some(number.ok_or_else(refusal)?), rest.trim());
        }
        Ok(Bot { playouts, policy: policy.to_owned(), file: None })
    }
}

impl std::str::FromStr for Bot {
    type Err = Error;

    fn from_str(text: &str) -> Result<Bot, Error> {
        let bot = Bot::named(text)?;
        let file =
            Some(Path::new(&bot.policy)).filter(|path| path.is_file()).map(|path| BotFile::read(path).map(Arc::new));
        Ok(Bot { file, ..bot })
    }
}

impl std::fmt::Display for Bot {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let policy = cardlaw_lang::diagnostic::fit_to_print(&self.policy);
        match self.playouts {
            Some(playouts) if policy == RANDOM => write!(f, "search:{playouts}"),
            Some(playouts) => write!(f, "search:{playouts}+{policy}"),
            None => write!(f, "{policy}"),
        }
    }
}

impl Bot {
    pub(crate) fn trained(name: String, file: Arc<BotFile>) -> Bot {
        Bot { playouts: None, policy: name, file: Some(Ok(file)) }
    }

    /// The game's own strategies come before a file of the same name.
    fn built_in(&self, game: &Game) -> Option<Policy> {
        let wanted = normal_form(&self.policy).to_lowercase();
        let strategy = game.inner.code().strategies.iter().position(|own| own.name.to_lowercase() == wanted);
        strategy.map(Policy::Strategy).or((wanted == RANDOM).then_some(Policy::Random))
    }

    pub(crate) fn in_game(&self, game: &Game) -> Result<solver::Bot, Error> {
        let policy = match (self.built_in(game), self.file.clone()) {
            (Some(policy), _) => policy,
            (None, Some(file)) => Policy::Learnt(file?.model(game, &self.policy)?),
            (None, None) => {
                let known = || {
                    [RANDOM, "search:200"].into_iter().chain(game.inner.code().strategies.iter().map(|own| &*own.name))
                };
                let help = suggest(&self.policy, known(), "or give a file that `cardlaw train` wrote");
                let message = format!("`{}` is no bot of this game, and no file", excerpt(&normal_form(&self.policy)));
                return Err(Error::new(ErrorCode::UnknownName, message, help));
            }
        };
        Ok(solver::Bot { policy, playouts: self.playouts })
    }

    /// What its user should know, if its file was trained on other cards.
    pub fn remark(&self, game: &Game) -> Option<String> {
        self.file.as_ref().filter(|_| self.built_in(game).is_none())?.as_ref().ok()?.remark(game, &self.policy)
    }
}

impl Position {
    /// What a bot would play for the deciding seat, from what that seat knows. Its luck goes by the seed and the number
    /// of the move, so one seed serves a whole game, and an undo is no new throw of the dice.
    pub fn choose(&mut self, bot: &Bot, seed: u64) -> Result<Move, Error> {
        self.choose_until(bot, seed, &|| false)
    }

    /// The same, but a search makes do with its playouts so far once `must_stop` holds.
    pub fn choose_until(&mut self, bot: &Bot, seed: u64, must_stop: &dyn Fn() -> bool) -> Result<Move, Error> {
        self.mover()?;
        let (bot, seed) = (bot.in_game(&self.game)?, seed_of_game(seed, self.moves_made() as u64));
        let chosen = match self.inner.moves() {
            [only] => *only,
            _ => self
                .seat_bots(&[bot], seed)
                .choose(&self.inner, &mut self.solver, must_stop)
                .map_err(|fault| Error::fault(&fault, self.sources()))?,
        };
        Ok(Move::new(&self.inner, &chosen))
    }

    /// Bots that have followed this game so far.
    fn seat_bots(&mut self, seats: &[solver::Bot], seed: u64) -> Bots {
        let (mut bots, made) = (Bots::new(seats, seed), self.moves_made());
        let searches = seats.iter().any(|bot| bot.playouts.is_some());
        let first = if searches { made.saturating_sub(Bots::MEMORY) } else { made };
        for action in self.played.iter().take(first).filter_map(|(played, _)| played.action()) {
            bots.recall(&self.game.inner, action);
        }
        self.recount(made - first, |before, action| bots.observe(before, action));
        bots
    }
}
