//! `cardlaw simulate`.

use std::path::PathBuf;

use cardlaw::playtest::{Rows, Simulation};
use cardlaw::{Bot, Error, ErrorCode, Game};
use clap::Args;

use super::watch::Watch;
use super::{RunArgs, report_draft, tell_troubles};
use crate::cli::output::{Outcome, Output};
use crate::cli::seating::bot;

#[derive(Args)]
pub struct SimulateArgs {
    /// How many games to play
    #[arg(long, value_name = "N", default_value_t = Simulation::default().games)]
    games: u64,
    /// The number of the first, so that a long run can be split
    #[arg(long, value_name = "K", default_value_t = 0)]
    first_game: u64,
    /// Who plays each seat, from P1: random, search:N, a bot of the game or a trained file. The last plays all that are left
    #[arg(long, value_name = "BOT", value_delimiter = ',', value_parser = bot, default_value = "random")]
    bots: Vec<Bot>,
    #[command(flatten)]
    run: RunArgs,
    /// Count what each card and rule does, which costs some speed
    #[arg(long)]
    stats: bool,
    /// Play the same seeds with this setting or bundle too, and say what differs; repeat it to combine changes
    #[arg(long, value_name = "OPTION=VALUE|BUNDLE")]
    compare: Vec<String>,
    /// Write one HTML page with charts; it implies --stats
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// Write a row for each game
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    /// Run the crepe program at every decision, remembering no verdicts
    #[arg(long)]
    no_cache: bool,
}

impl SimulateArgs {
    /// The game with the further settings and bundles of `--compare`.
    fn variant(&self) -> Result<Game, Error> {
        let options =
            self.compare.iter().fold(self.run.game.options(), |options, change| match change.split_once('=') {
                Some((option, value)) => options.set(option.trim(), value.trim()),
                None => options.with(change),
            });
        Game::load_with(&self.run.game.game, &options)
    }
}

pub fn run(arguments: &SimulateArgs, out: &mut Output) -> Outcome {
    let game = arguments.run.game.load(out)?;
    let mut simulation = Simulation::new(arguments.run.settings());
    simulation.games = arguments.games;
    simulation.first_game = arguments.first_game;
    simulation.bots = arguments.bots.clone();
    simulation.stats = arguments.stats || arguments.report.is_some();
    simulation.cache = !arguments.no_cache;
    out.remark_on_bots(&arguments.bots, &game);
    if !arguments.compare.is_empty() {
        let variant = arguments.variant()?;
        out.warn_of_misreading(&variant);
        out.remark_on_bots(&arguments.bots, &variant);
        simulation.variant = Some((arguments.compare.join(", "), variant));
    }
    if arguments.csv.is_some() && arguments.csv == arguments.report {
        return Err(Error::new(
            ErrorCode::BadRequest,
            "`--csv` and `--report` name the same file",
            "give each its own",
        )
        .into());
    }
    let page = report_draft(arguments.report.as_deref())?;
    let mut rows = arguments.csv.as_deref().map(|path| Rows::new(path, &simulation, &game)).transpose()?;

    let watch = Watch::new();
    let summary = watch.over(|control| simulation.run_with_rows(&game, control, rows.as_mut()))?;
    let is_sound = tell_troubles(&summary.troubles, out);
    let written = rows.map_or(Ok(()), Rows::finish).and(page.map_or(Ok(()), |page| page.finish_with(&summary.html()?)));
    out.answer(&summary, || summary.text().into_rendered())?;
    written?;
    Ok(watch.answer(is_sound))
}
