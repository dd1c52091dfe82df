//! Plays games on several threads, a round at a time, and hands them over in the order of their numbers.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use cardlaw_lang::program::Seats;
use cardlaw_lang::source::Span;
use cardlaw_solver::{Census, Ending, Playout, Series, Solver, Status, seed_of_game};
use indicatif::{ProgressBar, ProgressStyle};
use rayon::ThreadPool;
use rayon::prelude::*;

use super::{STOP, SimulateArgs};
use crate::Error;

/// Rounds grow until they take this long, so that threads seldom wait for each other at the end of one.
const ROUND_TIME: Duration = Duration::from_secs(2);
/// A round's games are held in memory.
const LARGEST_ROUND: u64 = 4_096;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fate {
    Finished(Option<Ending>),
    Stalled,
    Unfinished,
    Error,
}

/// One game, as far as any total needs it.
pub struct Record {
    pub number: u64,
    pub seed: u64,
    pub fate: Fate,
    pub decisions: u64,
    pub choices: u64,
    pub winners: Seats,
    /// Each seat's place among the deck lists.
    pub decks: Vec<usize>,
    pub scores: Vec<i64>,
    /// How many of their steps make one point.
    pub score_scale: i64,
    pub census: Option<Census>,
    /// The first sentence at which a search gave up.
    pub gave_up: Option<Span>,
}

impl Record {
    pub fn is_finished(&self) -> bool {
        matches!(self.fate, Fate::Finished(_))
    }
}

pub struct Runner<'a> {
    arguments: &'a SimulateArgs,
    /// The game, and its variant if it has one.
    series: Vec<Series<'a>>,
    pool: ThreadPool,
    /// By thread and series. Each keeps its remembered verdicts to the end.
    solvers: Vec<Vec<[Solver; 2]>>,
}

impl<'a> Runner<'a> {
    pub fn new(arguments: &'a SimulateArgs, series: Vec<Series<'a>>) -> Result<Self, Error> {
        let cores = || std::thread::available_parallelism().map_or(1, usize::from);
        let threads = arguments.threads.map_or_else(cores, usize::from);
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(crate::cli::STACK_BYTES).build();
        let pool = pool
            .map_err(|error| Error::request(format!("cannot start {threads} threads: {error}"), "try `--threads 1`"))?;
        let solver = if arguments.no_cache { Solver::without_cache() } else { Solver::default() };
        Ok(Runner { arguments, pool, solvers: vec![vec![[solver.clone(), solver]; series.len()]; threads], series })
    }

    pub fn solver_runs(&self) -> u64 {
        self.solvers.iter().flatten().flatten().map(Solver::runs).sum()
    }

    /// Gives `take` each game, with its variant. After Ctrl-C it stops at the first game that was cut short.
    pub fn run(
        &mut self,
        mut numbers: Range<u64>,
        mut take: impl FnMut(&[Record]) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let style = ProgressStyle::with_template("{wide_bar} {human_pos} of {human_len} games, {eta} left");
        let bar = ProgressBar::new(numbers.end - numbers.start)
            .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
        let mut size = 16 * self.solvers.len() as u64;
        while !numbers.is_empty() && !STOP.load(Ordering::Relaxed) {
            let (round, started) = (numbers.start..numbers.end.min(numbers.start.saturating_add(size)), Instant::now());
            let games = self.round(round.clone(), &bar);
            games
                .iter()
                .zip(round.clone())
                .take_while(|(records, number)| records[0].number == *number)
                .try_for_each(|(records, _)| take(records))?;
            size = if started.elapsed() < ROUND_TIME { LARGEST_ROUND.min(2 * size) } else { size };
            numbers.start = round.end;
        }
        bar.finish_and_clear();
        Ok(())
    }

    fn round(&mut self, numbers: Range<u64>, bar: &ProgressBar) -> Vec<Vec<Record>> {
        let (taken, Runner { arguments, series, pool, solvers }) = (AtomicU64::new(0), self);
        let share = |solvers: &mut Vec<[Solver; 2]>| {
            let mut games = Vec::new();
            while let Some(number) = numbers
                .start
                .checked_add(taken.fetch_add(1, Ordering::Relaxed))
                .filter(|number| numbers.contains(number))
            {
                let records = series
                    .iter()
                    .zip(&mut *solvers)
                    .map(|(series, solvers)| play(arguments, series, number, solvers))
                    .collect();
                if STOP.load(Ordering::Relaxed) {
                    break;
                }
                games.push(records);
                if !bar.is_hidden() {
                    bar.inc(1);
                }
            }
            games
        };
        let mut games: Vec<Vec<Record>> =
            pool.install(|| solvers.par_iter_mut().with_max_len(1).flat_map_iter(share).collect());
        games.sort_by_key(|records| records[0].number);
        games
    }
}

fn play(arguments: &SimulateArgs, series: &Series, number: u64, solvers: &mut [Solver; 2]) -> Record {
    let seed = seed_of_game(arguments.seed, number);
    solvers[0].census = arguments.takes_census().then(Census::default);
    let decks = super::matchups::seating(series.game.schema().decks.len(), series.players, number);
    let Playout { position, decisions, choices } = series.play(seed, decks.clone(), solvers);
    let fate = match position.status() {
        Status::Finished => Fate::Finished(position.ending()),
        Status::Deciding(_) => Fate::Unfinished,
        Status::Stalled(_) => Fate::Stalled,
        Status::Failed(_) => Fate::Error,
    };
    let record = Record {
        number,
        seed,
        fate,
        decks,
        decisions,
        choices,
        winners: position.winners().collect(),
        scores: position.scores().collect(),
        score_scale: position.game().schema().score_scale(),
        census: solvers[0].census.take(),
        gave_up: position.gave_up(),
    };
    position.recycle(&mut solvers[0]);
    record
}
