//! Games as environments, for learning and search.
//!
//! An [`Environment`] fixes a game's actions and observations as numbers. Its [`State`]s keep no text and no undo, so they
//! are quick to play and to fork. A [`Batch`] steps many at once. `docs/environments.md` says what the numbers mean.
//!
//! ```
//! use cardlaw::Game;
//! use cardlaw::env::{Environment, Settings, Turn};
//!
//! let leduc = Environment::new(&Game::load("leduc")?, &Settings::default())?;
//! let mut state = leduc.start(7)?;
//! while let Turn::Seat(seat) = state.turn() {
//!     assert_eq!(state.observation(seat)?.len(), leduc.observation_size());
//!     let first = state.legal_actions().next().unwrap();
//!     state.apply(first)?;
//! }
//! assert_eq!(state.rewards().iter().sum::<f64>(), 0.0);
//! # Ok::<(), cardlaw::Error>(())
//! ```

mod batch;
mod recall;
mod redeal;
mod sight;
mod state;
mod threads;

use std::sync::{Arc, Mutex, PoisonError};

pub use batch::{Batch, Step};
use cardlaw_lang::english::count;
use cardlaw_solver::{Chance, Observation, Setup, Solver};
pub use redeal::Redeal;
use serde::{Deserialize, Serialize};
pub use state::{State, Turn};

use crate::error::ErrorCode;
use crate::position::MAX_DECISIONS;
use crate::{Error, Game, Position};

/// The most numbers in one observation, and the most action ids.
const LARGEST: usize = 50_000_000;

/// What a seat is paid when a game ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Reward {
    /// Its `Score`, negated if the lowest wins.
    Score,
    /// 1 for a win and -1 for a loss. Where rivals all win, or none does, each has 0.
    Win,
}

/// How a game is made an environment.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Settings {
    /// How many play. The default is the fewest.
    pub players: Option<usize>,
    /// The default is the score, in a game that keeps one.
    pub reward: Option<Reward>,
    /// Whether shuffles, rolls and random picks are outcomes to choose, and not drawn from the seed.
    pub explicit_chance: bool,
    /// Whether seats remember cards, which needs a log and is slower. The default is to, if the game shows or points out any.
    pub memory: Option<bool>,
    /// Whether each seat has an [information state](State::information_state). It needs memory.
    pub perfect_recall: bool,
    /// A game this long is cut off.
    pub max_decisions: u64,
    /// How far down a zone, a list or the stack is observed place by place.
    pub places: usize,
    /// How many ids there are for moves that have none of their own. The default is 256, or none if no move can need one.
    pub spare_actions: Option<usize>,
}

impl Default for Settings {
    fn default() -> Settings {
        Settings {
            players: None,
            reward: None,
            explicit_chance: false,
            memory: None,
            perfect_recall: false,
            max_decisions: MAX_DECISIONS,
            places: 16,
            spare_actions: None,
        }
    }
}

/// A named run of an observation.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Part {
    /// Such as `me.Hand.cards`.
    pub name: String,
    /// Where it starts.
    pub start: usize,
    /// Its dimensions, in row-major order.
    pub shape: Vec<usize>,
    /// What its last dimension goes through, unless that is [the cards](Game::cards) or has no names.
    pub columns: Vec<String>,
}

/// A game for a number of players, with a fixed action space and observation. It is cheap to clone, and can be shared
/// between threads.
#[derive(Clone, Debug)]
pub struct Environment(Arc<Shared>);

#[derive(Debug)]
struct Shared {
    game: Game,
    settings: Settings,
    players: usize,
    reward: Reward,
    has_memory: bool,
    actions: usize,
    observation: Observation,
    /// Those that no thread is using. A state has none of its own, so a fork copies only the game.
    #[expect(clippy::vec_box, reason = "a solver is large, and is taken and given back at every move")]
    solvers: Mutex<Vec<Box<Solver>>>,
}

impl Environment {
    /// No chance node has more outcomes than this.
    pub const MOST_OUTCOMES: usize = Chance::MOST_OUTCOMES;

    /// Fails if the game cannot start with these settings.
    pub fn new(game: &Game, settings: &Settings) -> Result<Environment, Error> {
        game.refuse_illegal_decks()?;
        let (players, space) = (game.seats(settings.players)?, game.inner.action_space());
        if settings.perfect_recall && settings.memory == Some(false) {
            return Err(Error::new(ErrorCode::Unsupported, "perfect recall needs memory", "leave `memory` out"));
        }
        if settings.places == 0 {
            return Err(Error::new(ErrorCode::InvalidValue, "`places` must be at least 1", "leave it out for 16"));
        }
        let has_memory =
            settings.perfect_recall || settings.memory.unwrap_or_else(|| Observation::needs_memory(&game.inner));
        let spare = settings.spare_actions.unwrap_or(if space.needs_spare { 256 } else { 0 });
        let actions = space.named.saturating_add(spare);
        let observation = Observation::new(&game.inner, players, settings.places, has_memory);
        for (size, what, setting) in
            [(observation.size, "an observation", "places"), (actions, "the action space", "spare_actions")]
        {
            if size > LARGEST {
                let message = format!("{what} of {} would hold more than {}", game.name(), count(LARGEST, "number"));
                return Err(Error::new(
                    ErrorCode::OverLimit,
                    message,
                    format!("lower `{setting}`, or leave some cards out"),
                ));
            }
        }
        let reward =
            settings.reward.unwrap_or(if game.inner.code().keeps_score() { Reward::Score } else { Reward::Win });
        let (game, settings, solvers) = (game.clone(), settings.clone(), Mutex::default());
        Ok(Environment(Arc::new(Shared { game, settings, players, reward, has_memory, actions, observation, solvers })))
    }

    /// Its game.
    pub fn game(&self) -> &Game {
        &self.0.game
    }

    /// What it was made with.
    pub fn settings(&self) -> &Settings {
        &self.0.settings
    }

    /// How many play.
    pub fn players(&self) -> usize {
        self.0.players
    }

    /// What its rewards are.
    pub fn reward(&self) -> Reward {
        self.0.reward
    }

    /// Whether its seats remember cards.
    pub fn has_memory(&self) -> bool {
        self.0.has_memory
    }

    /// Action ids run from 0 up to this.
    pub fn action_count(&self) -> usize {
        self.0.actions
    }

    /// What an id stands for, such as `Play(QS)`. Seats are counted from the one that decides: `me`, `+1` and so on.
    pub fn action_name(&self, action: u32) -> Result<String, Error> {
        if action as usize >= self.0.actions {
            let help = format!("this game has {}, counted from 0", count(self.0.actions, "action"));
            return Err(Error::new(ErrorCode::UnknownName, format!("there is no action {action}"), help));
        }
        Ok(self.0.game.inner.action_space().name(self.0.game.inner.schema(), action as usize))
    }

    /// How many numbers an observation has.
    pub fn observation_size(&self) -> usize {
        self.0.observation.size
    }

    /// The parts of an observation, one after another.
    pub fn observation_parts(&self) -> Vec<Part> {
        let part = |own: &cardlaw_solver::Part| {
            let cardlaw_solver::Part { name, start, shape, columns } = own.clone();
            Part { name, start, shape, columns }
        };
        self.0.observation.parts.iter().map(part).collect()
    }

    /// Sets a game up. Unless chance is explicit, it is the game that [`Game::start`] gives for this seed.
    pub fn start(&self, seed: u64) -> Result<State, Error> {
        self.with_solver(|solver| State::start(self, seed, solver))
    }

    /// Goes on from a position of the same rules and number of players, such as the end of a scenario.
    pub fn resume(&self, position: &Position) -> Result<State, Error> {
        let rules = |game: &Game| (Arc::clone(&game.archive), game.inner.schema().format);
        if rules(&position.game) != rules(&self.0.game) || position.players() != self.0.players {
            let help = "make the environment from the position's own game, with as many players";
            return Err(Error::new(ErrorCode::BadRequest, "this position is of another game", help));
        }
        self.with_solver(|solver| State::resume(self, position, solver))
    }

    fn setup(&self, seed: u64) -> Setup {
        Setup { keeps_log: self.0.has_memory, ..Setup::new(self.0.players, seed) }
    }

    #[inline]
    fn take_solver(&self) -> Box<Solver> {
        self.0.solvers.lock().unwrap_or_else(PoisonError::into_inner).pop().unwrap_or_default()
    }

    #[inline]
    fn give_back(&self, solver: Box<Solver>) {
        self.0.solvers.lock().unwrap_or_else(PoisonError::into_inner).push(solver);
    }

    #[inline]
    fn with_solver<T>(&self, work: impl FnOnce(&mut Solver) -> T) -> T {
        let mut solver = self.take_solver();
        let result = work(&mut solver);
        self.give_back(solver);
        result
    }
}
