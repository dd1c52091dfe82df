//! `cardlaw simulate`.

use std::path::PathBuf;

use cardlaw_solver::{Bot, Census, Series, Solver, seed_of_game};
use clap::Args;

use super::comparison::Pairs;
use super::crew::{Budget, Crew, Solvers};
use super::files::{self, Rows};
use super::record::Record;
use super::summary::{Stats, Summary};
use super::totals::Totals;
use super::{RunArgs, matchups, page, text};
use crate::bots::BotName;
use crate::cli::output::{Outcome, Output};
use crate::{Error, Game};

#[derive(Args)]
pub struct SimulateArgs {
    /// How many games to play
    #[arg(long, value_name = "N", default_value_t = 1000)]
    games: u64,
    /// The number of the first, so that a long run can be split
    #[arg(long, value_name = "K", default_value_t = 0)]
    first_game: u64,
    /// Who plays each seat, from P1: random, search:N, a bot of the game or a trained file. The last plays all that are left
    #[arg(long, value_name = "BOT", value_delimiter = ',', default_value = "random")]
    bots: Vec<BotName>,
    #[command(flatten)]
    run: RunArgs,
    /// Count what each card and rule does, which costs some speed
    #[arg(long)]
    stats: bool,
    /// Play the same seeds with this setting or bundle too, and say what differs; repeat it to combine changes
    #[arg(long, value_name = "OPTION=VALUE|BUNDLE")]
    pub(super) compare: Vec<String>,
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
    pub(super) fn takes_census(&self) -> bool {
        self.stats || self.report.is_some()
    }

    fn play(&self, series: &Series, number: u64, solvers: &mut [Solver; 2]) -> Record {
        let seed = seed_of_game(self.run.seed, number);
        solvers[0].census = self.takes_census().then(Census::default);
        let decks = matchups::seating(series.game.schema().decks.len(), series.players, number);
        Record::new(number, seed, decks.clone(), series.play(seed, decks, solvers), &mut solvers[0])
    }
}

pub fn run(arguments: &SimulateArgs, out: &mut Output) -> Outcome {
    let (game, players) = arguments.run.load(out)?;
    let names = super::by_seat(&arguments.bots, players)?;
    let variant =
        (!arguments.compare.is_empty()).then(|| arguments.run.variant(&arguments.compare, players)).transpose()?;
    variant.iter().for_each(|variant| out.warn_of_misreading(variant));
    let games: Vec<&Game> = [&game].into_iter().chain(&variant).collect();
    let bots: Vec<Vec<Bot>> = games.iter().map(|game| out.bots(&names, game)).collect::<Result<_, _>>()?;
    let end = arguments
        .first_game
        .checked_add(arguments.games)
        .ok_or_else(|| Error::request("there are not so many games", "give a smaller `--first-game`"))?;
    if arguments.csv.is_some() && arguments.csv == arguments.report {
        return Err(Error::request("`--csv` and `--report` name the same file", "give each its own").into());
    }
    // Both are opened first, so that a wrong path costs no long run.
    let page = arguments.report.as_deref().map(|path| files::draft(path, page::OPENING, "report")).transpose()?;
    let mut rows = arguments
        .csv
        .as_deref()
        .map(|path| Rows::new(path, arguments, players, !game.why_decks().is_empty()))
        .transpose()?;
    super::heed_signals();

    let series: Vec<Series> =
        games.iter().zip(&bots).map(|(game, bots)| arguments.run.series(game, players, bots)).collect();
    let solver = if arguments.no_cache { Solver::without_cache() } else { Solver::default() };
    let mut crew = Crew::new(arguments.run.threads, games.len(), solver)?;
    let (mut totals, mut pairs) = (vec![Totals::new(players); games.len()], Pairs::new(players));
    let play = |number: u64, solvers: &mut Solvers| -> Vec<Record> {
        series.iter().zip(solvers).map(|(series, solvers)| arguments.play(series, number, solvers)).collect()
    };
    crew.run(&Budget::new("", arguments.first_game..end, None), play, |records| {
        totals.iter_mut().zip(&records).for_each(|(totals, record)| totals.add(record));
        if let [base, changed] = &records[..] {
            pairs.add(base, changed);
        }
        rows.as_mut().map_or(Ok(()), |rows| rows.add(&games, &records)).map(|()| true)
    })?;

    for (((game, bots), totals), lead) in games.iter().zip(&bots).zip(&totals).zip(["", "In the variant: "]) {
        totals.troubles(game, bots).for_each(|trouble| out.remark(&format!("{lead}{trouble}")));
    }
    let summary = Summary {
        first_game: arguments.first_game,
        interrupted: totals[0].games < arguments.games,
        solver_runs: Some(crew.solver_runs()),
        stats: arguments.takes_census().then(|| Stats::new(&game, &totals[0])),
        comparison: variant.as_ref().map(|variant| pairs.comparison(variant, arguments.compare.join(", "), &totals[1])),
        ..Summary::new(&game, &arguments.run, names.iter().map(BotName::to_string).collect(), &totals[0])
    };
    let written = rows
        .map_or(Ok(()), Rows::finish)
        .and(page.map_or(Ok(()), |page| page.finish_with(&page::html(&summary, None)?)));
    out.answer(&summary, || text::summary(&summary))?;
    written?;
    Ok(super::answer(totals.iter().all(|totals| totals.errors == 0)))
}
