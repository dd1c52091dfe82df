//! The arguments that choose a game and a position in it.

use std::path::PathBuf;

use cardlaw::text::excerpt;
use cardlaw::{Error, Game, Options, Position, Start, seed_from};
use clap::{Args, ValueHint};

use super::output::Output;

#[derive(Args, Clone)]
pub struct GameArgs {
    /// A .law file, a folder with game.law, or a built-in example such as hearts
    #[arg(value_hint = ValueHint::AnyPath)]
    pub game: String,
    #[command(flatten)]
    changes: Changes,
}

#[derive(Args, Clone, Debug)]
struct Changes {
    /// Give an option a value, or a card one, as in Island.Cost=7
    #[arg(long, value_name = "OPTION=VALUE", value_parser = setting)]
    set: Vec<(String, String)>,
    /// Lay a bundle over the game: a file, one beside the game, or a standard one such as std.hands
    #[arg(long, value_name = "BUNDLE")]
    with: Vec<String>,
    /// The deck lists, from P1 round: text files, or ones beside the game [default: those that it imports]
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    decks: Vec<String>,
}

fn setting(text: &str) -> Result<(String, String), String> {
    let (option, value) = text.split_once('=').ok_or("write it as Option=Value")?;
    Ok((option.trim().to_owned(), value.trim().to_owned()))
}

impl GameArgs {
    pub fn options(&self) -> Options {
        let options =
            self.changes.set.iter().fold(Options::default(), |options, (option, value)| options.set(option, value));
        let options = self.changes.decks.iter().fold(options, |options, list| options.deck(list.trim()));
        self.changes.with.iter().fold(options, |options, bundle| options.with(bundle))
    }

    pub fn load(&self, out: &mut Output) -> Result<Game, Error> {
        Game::load_with(&self.game, &self.options()).inspect(|game| out.warn_of_misreading(game))
    }

    /// Each file that `test` runs, loaded as its own root.
    pub fn load_roots(&self) -> Result<Vec<Result<Game, Error>>, Error> {
        Game::load_roots(&self.game, &self.options())
    }
}

#[derive(Args, Debug)]
pub struct PositionArgs {
    /// A .law file, a folder with game.law, or a built-in example such as hearts
    #[arg(required_unless_present = "load", value_hint = ValueHint::AnyPath)]
    game: Option<String>,
    #[command(flatten)]
    changes: Changes,
    /// How many play [default: the fewest]
    #[arg(long, value_name = "N")]
    players: Option<usize>,
    /// Fixes every shuffle [default: 0, or a new one for play, table and export]
    #[arg(long, value_parser = seed_from)]
    seed: Option<u64>,
    /// Start where this scenario ends
    #[arg(long, value_name = "NAME", conflicts_with_all = ["players", "seed"])]
    scenario: Option<String>,
    /// Start where this saved game stands, under the rules that it holds
    #[arg(long, value_name = "FILE", conflicts_with_all = ["players", "seed", "scenario", "set", "with", "decks"])]
    pub load: Option<PathBuf>,
    /// Make this move first; repeat it for more
    #[arg(long = "move", value_name = "MOVE")]
    moves: Vec<String>,
}

impl PositionArgs {
    /// The argument after `GAME`. With `--load` there need be no `GAME`, and then it has been read in that one's place.
    pub fn last_word<'a>(&'a self, word: Option<&'a str>) -> &'a str {
        word.or(self.game.as_deref().filter(|_| self.load.is_some())).unwrap_or_default()
    }

    /// Whoever names a game beside a save may think that its files are read.
    pub fn warn_of_unread_game(&self, out: &mut Output) {
        if let (Some(game), Some(_)) = (&self.game, &self.load) {
            out.remark(&format!(
                "note: a save opens under the rules that it holds, so `{}` is not read",
                excerpt(game)
            ));
        }
    }

    /// Whether they name one position, and not just any deal.
    pub fn is_fixed(&self) -> bool {
        self.seed.is_some() || self.scenario.is_some() || self.load.is_some() || !self.moves.is_empty()
    }

    pub fn game(&self) -> GameArgs {
        GameArgs { game: self.game.clone().unwrap_or_default(), changes: self.changes.clone() }
    }

    pub fn position(&self, out: &mut Output) -> Result<Position, Error> {
        self.position_with(0, out)
    }

    /// `seed` is used unless one was given.
    pub fn position_with(&self, seed: u64, out: &mut Output) -> Result<Position, Error> {
        let mut position = match (&self.load, &self.scenario) {
            (Some(file), _) => Position::load_file(file)?.unless_failed()?,
            (_, Some(name)) => {
                Game::holding_scenario(&self.game().load_roots()?, name)?.begin(Start::scenario(name))?
            }
            _ => {
                let game = self.game().load(out)?;
                game.start(game.seats(self.players)?, self.seed.unwrap_or(seed))?
            }
        };
        out.warn_of_misreading(position.game());
        self.moves.iter().try_for_each(|action| position.play(action))?;
        Ok(position)
    }
}

/// Whose eyes a command looks through.
#[derive(Args)]
pub struct AskerArgs {
    /// Tell only what this seat may know [default: everything]
    #[arg(long = "as", value_name = "SEAT")]
    seat: Option<String>,
}

impl AskerArgs {
    pub fn seat(&self, position: &Position) -> Result<Option<usize>, Error> {
        self.seat.as_ref().map(|name| position.seat_called(name)).transpose()
    }
}
