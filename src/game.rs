//! Loading a game.

use std::ops::RangeInclusive;
use std::sync::Arc;

use cardlaw_lang::Request;
use cardlaw_lang::english::{count, suggest};
use cardlaw_lang::source::SourceMap;
use cardlaw_solver::{self as solver, Solver};

use crate::error::{Diagnostic, Error};
use crate::files::{Files, Target, example_names};
use crate::position::Position;

/// A checked game. It is cheap to clone, and can be shared between threads.
#[derive(Clone, Debug)]
pub struct Game(pub(crate) Arc<solver::Game>);

/// Changes to a game as it loads.
///
/// ```
/// let options = cardlaw::Options::default().set("HandLimit", "6");
/// let game = cardlaw::Game::load_with("monster-lab", &options)?;
/// assert_eq!(game.players(), 2..=4);
/// # Ok::<(), cardlaw::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub(crate) request: Request,
}

impl Options {
    /// Gives an option a value, written as in the language. It beats any import's.
    #[must_use]
    pub fn set(mut self, option: &str, value: &str) -> Self {
        self.request.options.push((option.to_owned(), value.to_owned()));
        self
    }

    /// Lays a bundle over the game: a path, or a standard one such as `std.hands`.
    #[must_use]
    pub fn with(mut self, bundle: &str) -> Self {
        self.request.bundles.push(bundle.to_owned());
        self
    }
}

pub fn find(game: &str) -> Result<Target, Error> {
    Target::find(game).ok_or_else(|| {
        let help = suggest(game, example_names(), "or give a `.law` file, or a folder with `game.law`");
        Error::request(format!("`{game}` is no file, folder or built-in example"), help)
    })
}

impl Game {
    /// Loads a `.law` file, a folder with `game.law`, or a built-in example by its name.
    pub fn load(game: &str) -> Result<Game, Error> {
        Game::load_with(game, &Options::default())
    }

    /// Like [`Game::load`], with options set and bundles added.
    pub fn load_with(game: &str, options: &Options) -> Result<Game, Error> {
        match find(game)? {
            Target::File(root) | Target::Folder { main: Some(root), .. } => Game::load_file(&root, options),
            Target::Folder { .. } => {
                Err(Error::request(format!("the folder `{game}` has no `game.law`"), "name one of its files"))
            }
        }
    }

    pub(crate) fn load_file(root: &str, options: &Options) -> Result<Game, Error> {
        let request = Request { root: root.to_owned(), ..options.request.clone() };
        cardlaw_lang::load(&Files, &request).and_then(solver::Game::new).map(Game).map_err(|mistakes| {
            // A mistake with no place is in what was asked for, and not in a file.
            let is_in_request = mistakes.diagnostics.iter().any(|found| found.span.is_none() && found.is_error());
            (if is_in_request { Error::Request } else { Error::Mistakes })(Diagnostic::all(&mistakes))
        })
    }

    /// The name in `define game`.
    pub fn name(&self) -> &str {
        &self.0.schema().title
    }

    /// How many can play.
    pub fn players(&self) -> RangeInclusive<usize> {
        self.0.schema().fewest_players..=self.0.schema().most_players
    }

    /// Sentences that are well formed, but probably not what was meant.
    pub fn warnings(&self) -> Vec<Diagnostic> {
        self.0.warnings().iter().map(|warning| Diagnostic::new(warning, self.sources())).collect()
    }

    /// Sets the game up and runs it to its first decision. One seed and one series of moves always give one game.
    pub fn start(&self, players: usize, seed: u64) -> Result<Position, Error> {
        let mut solver = Solver::default();
        let inner = solver::Position::start(&self.0, self.seats(Some(players))?, seed, true, &mut solver);
        Position { inner, solver }.unless_failed()
    }

    /// The number of players, which is the fewest unless it is given.
    pub(crate) fn seats(&self, players: Option<usize>) -> Result<usize, Error> {
        let (fewest, most) = self.players().into_inner();
        let players = players.unwrap_or(fewest);
        self.players().contains(&players).then_some(players).ok_or_else(|| {
            let range = if fewest == most { count(most, "player") } else { format!("{fewest} to {most} players") };
            Error::request(format!("{} is for {range}, not {players}", self.name()), format!("try {fewest}"))
        })
    }

    pub(crate) fn sources(&self) -> &SourceMap {
        &self.0.program.sources
    }
}
