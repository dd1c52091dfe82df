//! `cardlaw train`.

use std::path::PathBuf;
use std::time::Duration;

use cardlaw::Draft;
use cardlaw::playtest::{BOT_OPENING, Review, Trained, Training};
use cardlaw::text::count;
use clap::Args;
use serde::Serialize;

use super::RunArgs;
use super::watch::Watch;
use crate::cli::output::{Outcome, Output};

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
    #[serde(flatten)]
    trained: Trained,
    interrupted: bool,
    #[serde(flatten)]
    review: Review,
}

pub fn run(arguments: &TrainArgs, out: &mut Output) -> Outcome {
    let game = arguments.run.game.load(out)?;
    let mut training = Training::new(arguments.run.settings());
    training.games = arguments.games;
    training.time = arguments.seconds.map(Duration::from_secs);
    let path = arguments.out.clone().unwrap_or_else(|| Training::file_name(&game).into());
    // It is opened first, so that a wrong path costs no long run.
    let draft = Draft::replacing(&path, BOT_OPENING, "bot")?;

    let watch = Watch::new();
    let trained = watch.over(|control| training.run(&game, control))?;
    draft.finish_with(&trained.file_text())?;
    if let Some(doubt) = trained.doubt() {
        out.remark(&doubt);
    }
    // The bot is safe now, and whoever stopped it still wants to know what it is like.
    let review = watch.over(|control| training.review(&game, &trained.bot(), control))?;
    let answer = Answer { file: path.display().to_string(), trained, interrupted: watch.is_interrupted(), review };
    out.answer(&answer, || {
        let Answer { file, trained: Trained { game, players, seed, games, .. }, interrupted, review } = &answer;
        format!(
            "{}Trained on {} of {game}, with {}, and wrote {file}.\n`--seed {seed} --games {games}` gives the same bot again.\n{}",
            if *interrupted { "Stopped early. " } else { "" },
            count(*games as usize, "game"),
            count(*players, "player"),
            review.text().rendered()
        )
    })?;
    Ok(watch.answer(true))
}
