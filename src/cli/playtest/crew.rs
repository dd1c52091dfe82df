//! Plays games on several threads, a round at a time, and hands them over in the order of their numbers.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use cardlaw_solver::Solver;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use rayon::ThreadPool;
use rayon::prelude::*;

use super::STOP;
use crate::Error;

/// Rounds grow until they take this long, so that threads seldom wait for each other at the end of one.
const ROUND_TIME: Duration = Duration::from_secs(2);
/// A round's games are held in memory.
const LARGEST_ROUND: u64 = 4_096;

/// How many games are to be played, and perhaps in what time. It shows as a bar on a terminal.
pub struct Budget {
    pub numbers: Range<u64>,
    time: Option<Duration>,
    bar: ProgressBar,
}

impl Budget {
    pub fn new(label: &str, numbers: Range<u64>, time: Option<Duration>) -> Budget {
        let style = ProgressStyle::with_template("{prefix}{wide_bar} {human_pos} of {human_len} games, {eta} left");
        let bar = ProgressBar::new(numbers.end - numbers.start)
            .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
        Budget { numbers, time, bar: bar.with_prefix(label.to_owned()).with_finish(ProgressFinish::AndClear) }
    }

    pub fn is_spent(&self) -> bool {
        STOP.load(Ordering::Relaxed) || self.time.is_some_and(|time| self.bar.elapsed() > time)
    }

    fn count(&self) {
        if self.bar.is_hidden() {
            return;
        }
        self.bar.inc(1);
        if let Some(time) = self.time {
            let expected = self.bar.position() as f64 * time.as_secs_f64() / self.bar.elapsed().as_secs_f64();
            self.bar.set_length((expected as u64).min(self.numbers.end - self.numbers.start));
        }
    }
}

/// One thread's, by game. Each keeps its remembered verdicts to the end.
pub type Solvers = [[Solver; 2]];

pub struct Crew {
    pool: ThreadPool,
    solvers: Vec<Vec<[Solver; 2]>>,
}

impl Crew {
    /// For so many different games.
    pub fn new(threads: Option<u16>, games: usize, solver: Solver) -> Result<Crew, Error> {
        let threads = threads.map_or_else(|| std::thread::available_parallelism().map_or(1, usize::from), usize::from);
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(crate::cli::STACK_BYTES).build();
        let pool = pool
            .map_err(|error| Error::request(format!("cannot start {threads} threads: {error}"), "try `--threads 1`"))?;
        Ok(Crew { pool, solvers: vec![vec![[solver.clone(), solver]; games]; threads] })
    }

    pub fn solver_runs(&self) -> u64 {
        self.solvers.iter().flatten().flatten().map(Solver::runs).sum()
    }

    /// Gives `take` what each game comes to, until the budget is spent or it has had enough.
    pub fn run<T: Send>(
        &mut self,
        budget: &Budget,
        play: impl Fn(u64, &mut Solvers) -> T + Sync,
        mut take: impl FnMut(T) -> Result<bool, Error>,
    ) -> Result<(), Error> {
        let (Range { mut start, end }, mut size) = (budget.numbers.clone(), 16 * self.solvers.len() as u64);
        while start < end && !budget.is_spent() {
            let (round, started) = (start..end.min(start.saturating_add(size)), Instant::now());
            for game in self.round(round.clone(), budget, &play) {
                if !take(game)? {
                    return Ok(());
                }
            }
            size = if started.elapsed() < ROUND_TIME { LARGEST_ROUND.min(2 * size) } else { size };
            start = round.end;
        }
        Ok(())
    }

    /// The games up to the first that was not begun, or that Ctrl-C cut short.
    pub fn round<T: Send>(
        &mut self,
        numbers: Range<u64>,
        budget: &Budget,
        play: impl Fn(u64, &mut Solvers) -> T + Sync,
    ) -> Vec<T> {
        let (taken, Crew { pool, solvers }) = (AtomicU64::new(0), self);
        let next =
            || numbers.start.checked_add(taken.fetch_add(1, Ordering::Relaxed)).filter(|own| numbers.contains(own));
        let share = |solvers: &mut Vec<[Solver; 2]>| {
            let games = std::iter::from_fn(next)
                .take_while(|_| !budget.is_spent())
                .map(|number| (number, play(number, solvers)));
            games.take_while(|_| !STOP.load(Ordering::Relaxed)).inspect(|_| budget.count()).collect::<Vec<_>>()
        };
        let mut games: Vec<(u64, T)> =
            pool.install(|| solvers.par_iter_mut().with_max_len(1).flat_map_iter(share).collect());
        games.sort_by_key(|(number, _)| *number);
        games
            .into_iter()
            .zip(numbers)
            .take_while(|((own, _), number)| own == number)
            .map(|((_, game), _)| game)
            .collect()
    }
}
