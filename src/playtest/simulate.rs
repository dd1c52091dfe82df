//! Many games between given bots.

use cardlaw_solver::{Census, Series, Solver, seed_of_game};

use super::comparison::Pairs;
use super::record::Record;
use super::run::{Run, bots_in};
use super::totals::Totals;
use super::workers::{Solvers, Workers};
use super::{Control, Rows, Settings, Stats, Summary, matchups};
use crate::bots::no_bots;
use crate::error::ErrorCode;
use crate::{Bot, Error, Game};

/// Many games between bots. By default there are 1,000, played at random.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Simulation {
    /// The players, the seed and the threads.
    pub settings: Settings,
    /// How many games to play.
    pub games: u64,
    /// The number of the first, so that a long run can be split.
    pub first_game: u64,
    /// Who plays each seat, from P1. The last plays all that are left.
    pub bots: Vec<Bot>,
    /// Whether to count what each card and rule does, which costs some speed.
    pub stats: bool,
    /// Another game to play on the same seeds, after a few words for what it changes.
    pub variant: Option<(String, Game)>,
    /// Whether to remember verdicts, which changes nothing but the speed.
    pub cache: bool,
}

impl Default for Simulation {
    fn default() -> Simulation {
        let (settings, bots) = (Settings::default(), vec![Bot::default()]);
        Simulation { settings, games: 1_000, first_game: 0, bots, stats: false, variant: None, cache: true }
    }
}

impl Simulation {
    /// With these settings, and the rest by default.
    pub fn new(settings: Settings) -> Simulation {
        Simulation { settings, ..Simulation::default() }
    }

    /// Plays the games. A rule that fails in one is no error here, but one of the summary's troubles.
    pub fn run(&self, game: &Game, control: &Control) -> Result<Summary, Error> {
        self.run_with_rows(game, control, None)
    }

    /// The same, and adds each game to `rows`.
    pub fn run_with_rows(&self, game: &Game, control: &Control, mut rows: Option<&mut Rows>) -> Result<Summary, Error> {
        let run = Run::new(&self.settings, game, control)?;
        if self.bots.is_empty() {
            return Err(no_bots());
        }
        let (seated, mut games) = (run.by_seat(&self.bots)?, vec![game]);
        if let Some((_, variant)) = &self.variant {
            run.check(variant)?;
            games.push(variant);
        }
        let bots: Vec<_> = games.iter().map(|game| bots_in(game, &seated)).collect::<Result<_, _>>()?;
        let end = self.first_game.checked_add(self.games).ok_or_else(|| {
            Error::new(ErrorCode::InvalidValue, "there are not so many games", "give a smaller `--first-game`")
        })?;

        let series: Vec<Series> = games.iter().zip(&bots).map(|(game, bots)| run.series(game, bots)).collect();
        let solver = if self.cache { Solver::default() } else { Solver::without_cache() };
        let mut workers = Workers::new(self.settings.threads, games.len(), solver)?;
        let (mut totals, mut pairs) = (vec![Totals::new(run.players); games.len()], Pairs::new(run.players));
        let play = |number: u64, solvers: &mut Solvers| -> Vec<Record> {
            series.iter().zip(solvers).map(|(series, solvers)| self.play(series, number, solvers)).collect()
        };
        workers.run(&run.budget("", self.first_game..end, None), play, |records| {
            totals.iter_mut().zip(&records).for_each(|(totals, record)| totals.add(record));
            if let [base, changed] = &records[..] {
                pairs.add(base, changed);
            }
            rows.as_mut().map_or(Ok(()), |rows| rows.add(&games, &records)).map(|()| true)
        })?;

        let leads = ["", "In the variant: "];
        Ok(Summary {
            first_game: self.first_game,
            interrupted: totals[0].games < self.games,
            solver_runs: Some(workers.solver_runs()),
            stats: self.stats.then(|| Stats::new(game, &totals[0])),
            comparison: self
                .variant
                .as_ref()
                .map(|(change, variant)| pairs.comparison(variant, change.clone(), &totals[1])),
            troubles: (0..games.len()).flat_map(|at| totals[at].troubles(games[at], &bots[at], leads[at])).collect(),
            ..Summary::new(game, &run, seated.iter().map(Bot::to_string).collect(), &totals[0])
        })
    }

    fn play(&self, series: &Series, number: u64, solvers: &mut [Solver; 2]) -> Record {
        let seed = seed_of_game(self.settings.seed, number);
        solvers[0].census = self.stats.then(Census::default);
        let decks = matchups::seating(series.game.schema().decks.len(), series.players, number);
        Record::new(number, seed, decks.clone(), series.play(seed, decks, solvers), &mut solvers[0])
    }
}
