//! Shares out runs of a batch's games among threads.

use std::collections::VecDeque;
use std::sync::{Mutex, PoisonError};

use rayon::ThreadPool;

use crate::{Error, threads};

/// The caller's thread, and any others.
#[derive(Debug)]
pub(super) struct Threads(Option<ThreadPool>);

impl Threads {
    /// With no number, there is one for each core.
    pub fn new(threads: Option<usize>) -> Result<Threads, Error> {
        let others = threads::count(threads)? - 1;
        Ok(Threads(if others == 0 { None } else { Some(threads::pool(others)?) }))
    }

    pub fn count(&self) -> usize {
        1 + self.0.as_ref().map_or(0, ThreadPool::current_num_threads)
    }

    /// Has each thread `work` through tasks until none is left. The caller takes them from one end and the others from the
    /// other, so that a task tends to stay in one core's cache from one call to the next.
    pub fn share<T: Send>(&self, tasks: VecDeque<T>, work: impl Fn(&mut dyn Iterator<Item = T>) + Sync) {
        let tasks = Mutex::new(tasks);
        let take_from = |end: fn(&mut VecDeque<T>) -> Option<T>| {
            work(&mut std::iter::from_fn(|| end(&mut tasks.lock().unwrap_or_else(PoisonError::into_inner))));
        };
        let Some(pool) = &self.0 else { return take_from(VecDeque::pop_front) };
        pool.in_place_scope(|scope| {
            (0..pool.current_num_threads()).for_each(|_| scope.spawn(|_| take_from(VecDeque::pop_back)));
            take_from(VecDeque::pop_front);
        });
    }
}
