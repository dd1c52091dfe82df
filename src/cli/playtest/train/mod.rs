//! `cardlaw train`.

mod review;

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use cardlaw_lang::english::count;
use cardlaw_solver::{Bot, Learner, Model, Policy, Setup, Solver, Weights, seed_of_game};
use clap::Args;
use review::Review;
use serde::Serialize;

use super::crew::{Budget, Crew, Solvers};
use super::{RunArgs, STOP, files, matchups};
use crate::bots::file::{BotFile, OPENING};
use crate::cli::output::{Outcome, Output, json_line};
use crate::{Error, Game};

const USUAL_SECONDS: u64 = 60;

#[derive(Args)]
pub struct TrainArgs {
    /// Stop after so many seconds [default: 60, or no limit with --games]
    #[arg(long, value_name = "S", value_parser = clap::value_parser!(u64).range(1..=1_000_000))]
    seconds: Option<u64>,
    /// Stop after so many games; with the seed, this fixes the bot
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    games: Option<u64>,
    /// The file to write [default: the game's name, with .bot.json]
    #[arg(long, short, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    run: RunArgs,
}

#[derive(Serialize)]
struct Answer {
    file: String,
    game: String,
    changes: Vec<String>,
    players: usize,
    seed: String,
    games: u64,
    finished: u64,
    decisions: u64,
    interrupted: bool,
    #[serde(flatten)]
    review: Review,
}

/// What self-play has come to.
pub(super) struct Training {
    /// As its file holds it, so that the two play alike.
    pub model: Arc<Model>,
    pub games: u64,
    finished: u64,
    decisions: u64,
}

impl Training {
    /// The game is at `place` among the crew's. Only whole batches count, so the number of games alone fixes the result.
    pub fn new(
        arguments: &RunArgs,
        game: &Game,
        players: usize,
        crew: &mut Crew,
        place: usize,
        budget: &Budget,
    ) -> Training {
        let (series, mut learner) =
            (arguments.series(game, players, &[]), Learner::new(Model::new(&game.inner, &Weights::new())));
        // These games are not those that the same seed gives any other command.
        let [deals, luck] = [1, 2].map(|stream| seed_of_game(arguments.seed, u64::MAX - stream));
        let (mut games, mut finished, mut decisions) = (0, 0, 0);
        while games < budget.numbers.end && !budget.is_spent() {
            let batch = games..budget.numbers.end.min(games + Learner::BATCH);
            let practise = |number: u64, solvers: &mut Solvers| {
                let deal = Learner::deal_of(number);
                let decks = matchups::seating(game.inner.schema().decks.len(), players, deal);
                let setup = Setup { decks, ..Setup::new(players, seed_of_game(deals, deal)) };
                learner.practise(&series, &setup, seed_of_game(luck, number), &mut solvers[place][0])
            };
            let lessons = crew.round(batch.clone(), budget, practise);
            if lessons.len() as u64 == batch.end - batch.start {
                learner.learn(&lessons);
                finished += lessons.iter().filter(|lesson| lesson.is_finished).count() as u64;
                (games, decisions) =
                    (batch.end, decisions + lessons.iter().map(|lesson| lesson.decisions).sum::<u64>());
            }
        }
        Training { model: Arc::new(Model::new(&game.inner, &learner.model().weights())), games, finished, decisions }
    }

    pub fn bot(&self) -> Bot {
        Bot { policy: Policy::Learnt(Arc::clone(&self.model)), playouts: None }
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

pub fn run(arguments: &TrainArgs, out: &mut Output) -> Outcome {
    let (run, (game, players)) = (&arguments.run, arguments.run.load(out)?);
    let path =
        arguments.out.clone().unwrap_or_else(|| format!("{}.bot.json", crate::save::disk::stem(game.name())).into());
    // It is opened first, so that a wrong path costs no long run.
    let draft = files::draft(&path, OPENING, "bot")?;
    let seconds = arguments.seconds.or(arguments.games.is_none().then_some(USUAL_SECONDS));
    let mut crew = Crew::new(run.threads, 1, Solver::default())?;
    super::heed_signals();
    let budget =
        Budget::new("Training ", 0..arguments.games.unwrap_or(u64::MAX >> 1), seconds.map(Duration::from_secs));
    let training = Training::new(run, &game, players, &mut crew, 0, &budget);
    drop(budget);
    if training.games == 0 {
        let message = format!("it stopped before its first {} games were over, so no file is written", Learner::BATCH);
        return Err(Error::request(message, "give it more `--seconds`, or fewer `--max-decisions`").into());
    }
    draft.finish_with(&json_line(&BotFile::new(&game, &training.model, run.seed, training.games))?)?;
    training.doubt().iter().for_each(|doubt| out.remark(doubt));
    // The bot is safe now, and whoever stopped it still wants to know what it is like.
    STOP.store(false, Ordering::Relaxed);
    let review = Review::new(run, &game, players, &training.bot(), &mut crew)?;
    let Training { games, finished, decisions, .. } = training;
    let answer = Answer {
        file: path.display().to_string(),
        game: game.name().to_owned(),
        changes: run.game.changes(),
        players,
        seed: run.seed.to_string(),
        games,
        finished,
        decisions,
        interrupted: super::is_interrupted(),
        review,
    };
    out.answer(&answer, || {
        let Answer { file, game, seed, interrupted, review, .. } = &answer;
        format!(
            "{}Trained on {} of {game}, with {}, and wrote {file}.\n`--seed {seed} --games {games}` gives the same bot again.\n{}",
            if *interrupted { "Stopped early. " } else { "" },
            count(games as usize, "game"),
            count(players, "player"),
            review.text()
        )
    })?;
    Ok(super::answer(true))
}
