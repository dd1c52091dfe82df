//! The arguments that choose a game and a position in it.

use cardlaw_lang::english::suggest;
use cardlaw_lang::source::Sources;
use cardlaw_lang::syntax::has_scenario;
use cardlaw_solver::{Solver, run_scenario};
use clap::Args;

use crate::files::{Files, Target};
use crate::game::find;
use crate::{Diagnostic, Error, Game, Options, Position};

#[derive(Args)]
pub struct GameArgs {
    /// A .law file, a folder with game.law, or a built-in example such as monster-lab
    pub game: String,
    /// Give an option a value
    #[arg(long, value_name = "OPTION=VALUE", value_parser = setting)]
    set: Vec<(String, String)>,
    /// Lay a bundle over the game: a file, or a standard one such as std.hands
    #[arg(long, value_name = "BUNDLE")]
    with: Vec<String>,
}

fn setting(text: &str) -> Result<(String, String), String> {
    let (option, value) = text.split_once('=').ok_or("write it as Option=Value")?;
    Ok((option.trim().to_owned(), value.trim().to_owned()))
}

impl GameArgs {
    fn options(&self) -> Options {
        let options = self.set.iter().fold(Options::default(), |options, (option, value)| options.set(option, value));
        self.with.iter().fold(options, |options, bundle| options.with(bundle))
    }

    pub fn load(&self) -> Result<Game, Error> {
        Game::load_with(&self.game, &self.options())
    }

    /// Each file that `test` runs, loaded as its own root.
    pub fn load_roots(&self) -> Result<Vec<Result<Game, Error>>, Error> {
        self.roots(&self.options())
    }

    /// In a folder, a file with no scenario that another one imports is only a part, and may not stand alone.
    fn roots(&self, options: &Options) -> Result<Vec<Result<Game, Error>>, Error> {
        let (main, files) = match find(&self.game)? {
            Target::File(file) => return Ok(vec![Game::load_file(&file, options)]),
            Target::Folder { files, .. } if files.is_empty() => {
                return Err(Error::request(
                    format!("the folder `{}` has no `.law` file", self.game),
                    "name a game's own folder",
                ));
            }
            Target::Folder { main, files } => (main, files),
        };
        let read = |file: &String| Files.file(file, None).ok();
        let is_root =
            |file: &&String| main.as_ref() == Some(*file) || read(file).is_none_or(|source| has_scenario(&source.text));
        let (roots, others): (Vec<&String>, Vec<&String>) = files.iter().partition(is_root);
        let imported = cardlaw_lang::imported_by(&Files, &files);
        let is_part = |file: &&String| read(file).is_some_and(|source| imported.contains(&source.key));
        let loose = others.iter().copied().filter(|file| !is_part(file) || roots.is_empty());
        Ok(roots.iter().copied().chain(loose).map(|file| Game::load_file(file, options)).collect())
    }
}

#[derive(Args)]
pub struct PositionArgs {
    #[command(flatten)]
    pub game: GameArgs,
    /// How many play [default: the fewest]
    #[arg(long, value_name = "N")]
    players: Option<usize>,
    /// Fixes every shuffle [default: 0, or a new one for play]
    #[arg(long)]
    pub seed: Option<u64>,
    /// Start where this scenario ends
    #[arg(long, value_name = "NAME", conflicts_with_all = ["players", "seed"])]
    pub scenario: Option<String>,
    /// Make this move first; repeat it for more
    #[arg(long = "move", value_name = "MOVE")]
    moves: Vec<String>,
}

impl PositionArgs {
    pub fn position(&self) -> Result<Position, Error> {
        self.position_with(0, None)
    }

    /// `seed` is used unless one was given. A `question` is checked with the game.
    pub fn position_with(&self, seed: u64, question: Option<&str>) -> Result<Position, Error> {
        let mut options = self.game.options();
        options.request.question = question.map(str::to_owned);
        let mut position = match &self.scenario {
            Some(name) => self.end_of_scenario(name, &options)?,
            None => {
                let game = Game::load_with(&self.game.game, &options)?;
                game.start(game.seats(self.players)?, self.seed.unwrap_or(seed))?
            }
        };
        self.moves.iter().try_for_each(|action| position.play(action))?;
        Ok(position)
    }

    fn end_of_scenario(&self, name: &str, options: &Options) -> Result<Position, Error> {
        let roots = self.game.roots(options)?;
        let scenarios = || {
            roots.iter().flatten().flat_map(|game| game.0.code().scenarios.iter().map(move |scenario| (game, scenario)))
        };
        let Some((game, scenario)) = scenarios().find(|(_, scenario)| scenario.name == name) else {
            let help =
                suggest(name, scenarios().map(|(_, scenario)| &*scenario.name), "`scenario \"Name\":` declares one");
            let missing = Error::request(format!("there is no scenario called \"{name}\""), help);
            return Err(roots.into_iter().find_map(Result::err).unwrap_or(missing));
        };
        let mut solver = Solver::default();
        let inner = run_scenario(&game.0, scenario, &mut solver)
            .map_err(|failure| Error::Request(vec![Diagnostic::new(&failure, game.sources())]))?;
        Ok(Position { inner, solver })
    }
}
