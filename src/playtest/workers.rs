//! Plays games on several threads, a round at a time, and hands them over in the order of their numbers.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use cardlaw_solver::Solver;
use rayon::ThreadPool;
use rayon::prelude::*;
use web_time::Instant;

use super::{Control, Progress};
use crate::{Error, threads};

/// Rounds grow until they take this long, so that threads seldom wait for each other at the end of one.
const ROUND_TIME: Duration = Duration::from_secs(2);
/// A round's games are held in memory.
const LARGEST_ROUND: u64 = 4_096;

/// How many games are to be played, and perhaps in what time.
pub struct Budget<'a> {
    pub numbers: Range<u64>,
    time: Option<Duration>,
    stage: String,
    started: Instant,
    done: AtomicU64,
    control: &'a Control,
}

impl<'a> Budget<'a> {
    pub fn new(stage: &str, numbers: Range<u64>, time: Option<Duration>, control: &'a Control) -> Budget<'a> {
        if let Some(watcher) = &control.watcher {
            watcher(Progress { stage, done: 0, expected: numbers.end - numbers.start });
        }
        Budget { numbers, time, stage: stage.to_owned(), started: Instant::now(), done: AtomicU64::new(0), control }
    }

    pub fn is_spent(&self) -> bool {
        self.control.is_stopped() || self.time.is_some_and(|time| self.started.elapsed() > time)
    }

    fn count(&self) {
        let Some(watcher) = &self.control.watcher else { return };
        let (done, all) = (self.done.fetch_add(1, Ordering::Relaxed) + 1, self.numbers.end - self.numbers.start);
        let in_time = |time: Duration| (done as f64 * time.div_duration_f64(self.started.elapsed())) as u64;
        watcher(Progress { stage: &self.stage, done, expected: self.time.map_or(all, in_time).max(done).min(all) });
    }
}

/// One thread's, by game. Each keeps its remembered verdicts to the end.
pub type Solvers = [[Solver; 2]];

pub struct Workers {
    pool: ThreadPool,
    solvers: Vec<Vec<[Solver; 2]>>,
}

impl Workers {
    /// For so many different games.
    pub fn new(threads: Option<usize>, games: usize, solver: Solver) -> Result<Workers, Error> {
        let threads = threads::count(threads)?;
        let pool = threads::pool(threads)?;
        Ok(Workers { pool, solvers: vec![vec![[solver.clone(), solver]; games]; threads] })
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

    /// The games up to the first that was not begun, or that a stop cut short.
    pub fn round<T: Send>(
        &mut self,
        numbers: Range<u64>,
        budget: &Budget,
        play: impl Fn(u64, &mut Solvers) -> T + Sync,
    ) -> Vec<T> {
        let (taken, Workers { pool, solvers }) = (AtomicU64::new(0), self);
        let next =
            || numbers.start.checked_add(taken.fetch_add(1, Ordering::Relaxed)).filter(|own| numbers.contains(own));
        let share = |solvers: &mut Vec<[Solver; 2]>| {
            let games = std::iter::from_fn(next)
                .take_while(|_| !budget.is_spent())
                .map(|number| (number, play(number, solvers)));
            games.take_while(|_| !budget.control.is_stopped()).inspect(|_| budget.count()).collect::<Vec<_>>()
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
