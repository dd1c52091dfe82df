//! Teaching a bot a game by playing it against itself.

mod review;

use std::sync::Arc;
use std::time::Duration;

use cardlaw_lang::english::count;
use cardlaw_solver::{Learner, Model, Setup, Solver, Weights, seed_of_game};
pub use review::{Contest, Habit, Review};
use serde::Serialize;

use super::run::{Run, no_games};
use super::workers::{Budget, Solvers, Workers};
use super::{Control, Settings, matchups};
use crate::bots::file::BotFile;
use crate::error::ErrorCode;
use crate::{Bot, Error, Game, save};

const USUAL_TIME: Duration = Duration::from_secs(60);

/// Self-play, which ends at whichever limit comes first. With neither, it takes a minute.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Training {
    /// The players, the seed and the threads.
    pub settings: Settings,
    /// How many games to play. With the seed, this fixes the bot.
    pub games: Option<u64>,
    /// How long to go on.
    pub time: Option<Duration>,
}

/// What self-play has come to.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Trained {
    /// The game's name.
    pub game: String,
    /// The options that it was loaded with, as flags of the command.
    pub changes: Vec<String>,
    /// How many played.
    pub players: usize,
    /// As text, since many JSON readers round a large number.
    pub seed: String,
    /// How many games it learnt from.
    pub games: u64,
    /// Those of them that reached `End`.
    pub finished: u64,
    /// In all of them together.
    pub decisions: u64,
    #[serde(skip)]
    file: Arc<BotFile>,
}

impl Training {
    /// With these settings, and the rest by default.
    pub fn new(settings: Settings) -> Training {
        Training { settings, ..Training::default() }
    }

    /// Plays the games. It fails if it is stopped before it has learnt anything.
    pub fn run(&self, game: &Game, control: &Control) -> Result<Trained, Error> {
        let run = Run::new(&self.settings, game, control)?;
        let mut workers = Workers::new(self.settings.threads, 1, Solver::default())?;
        if self.games == Some(0) {
            return Err(no_games());
        }
        let time = self.time.or(self.games.is_none().then_some(USUAL_TIME));
        let budget = run.budget("Training", 0..self.games.unwrap_or(u64::MAX >> 1), time);
        let trained = Trained::new(&run, game, &mut workers, 0, &budget);
        if trained.games == 0 {
            let message =
                format!("it stopped before its first {} games were over, so no file is written", Learner::BATCH);
            return Err(Error::new(
                ErrorCode::Interrupted,
                message,
                "give it more `--seconds`, or fewer `--max-decisions`",
            ));
        }
        Ok(trained)
    }

    /// Plays a bot against the game's others and against itself, to say how well it plays and what it does.
    pub fn review(&self, game: &Game, bot: &Bot, control: &Control) -> Result<Review, Error> {
        let run = Run::new(&self.settings, game, control)?;
        Review::new(&run, game, &bot.in_game(game)?, &mut Workers::new(self.settings.threads, 1, Solver::default())?)
    }

    /// The name that a game's bot has as a file, unless it is given another.
    pub fn file_name(game: &Game) -> String {
        file_name(game.name())
    }
}

fn file_name(title: &str) -> String {
    format!("{}.bot.json", save::stem(title))
}

impl Trained {
    /// The game is at `place` among the workers'. Only whole batches count, so the number of games alone fixes the result.
    pub(super) fn new(run: &Run, game: &Game, workers: &mut Workers, place: usize, budget: &Budget) -> Trained {
        let (series, players) = (run.series(game, &[]), run.players);
        let mut learner = Learner::new(Model::new(&game.inner, &Weights::new()));
        // These games are not those that the same seed gives any other command.
        let [deals, luck] = [1, 2].map(|stream| seed_of_game(run.seed, u64::MAX - stream));
        let (mut games, mut finished, mut decisions) = (0, 0, 0);
        while games < budget.numbers.end && !budget.is_spent() {
            let batch = games..budget.numbers.end.min(games + Learner::BATCH);
            let practise = |number: u64, solvers: &mut Solvers| {
                let deal = Learner::deal_of(number);
                let decks = matchups::seating(game.inner.schema().decks.len(), players, deal);
                let setup = Setup { decks, ..Setup::new(players, seed_of_game(deals, deal)) };
                learner.practise(&series, &setup, seed_of_game(luck, number), &mut solvers[place][0])
            };
            let episodes = workers.round(batch.clone(), budget, practise);
            if episodes.len() as u64 == batch.end - batch.start {
                learner.learn(&episodes);
                finished += episodes.iter().filter(|episode| episode.is_finished).count() as u64;
                (games, decisions) =
                    (batch.end, decisions + episodes.iter().map(|episode| episode.decisions).sum::<u64>());
            }
        }
        let file = Arc::new(BotFile::new(game, &learner.model(), run.seed, games));
        let (changes, seed) = (game.changes.to_vec(), run.seed.to_string());
        Trained { game: game.name().to_owned(), changes, players, seed, games, finished, decisions, file }
    }

    /// It plays as one that is read from its file does.
    pub fn bot(&self) -> Bot {
        Bot::trained(file_name(&self.game), Arc::clone(&self.file))
    }

    /// What the bot's file holds. A [`Bot`] is parsed from the path of such a file.
    pub fn file_text(&self) -> String {
        serde_json::to_string(&self.file).unwrap_or_default() + "\n"
    }

    /// A warning, if the bot had little to go by.
    pub fn doubt(&self) -> Option<String> {
        (2 * self.finished < self.games).then(|| {
            format!(
                "warning: only {} of {} of practice came to an end; `cardlaw simulate` says why",
                self.finished,
                count(self.games as usize, "game")
            )
        })
    }
}
