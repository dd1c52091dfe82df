//! Pools of threads on which games can be played.

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::error::{Error, ErrorCode};

/// The stack that a thread needs to load and play any game. Only the part that is used takes up memory.
pub const STACK_BYTES: usize = 16 << 20;

const MOST_THREADS: usize = 1_024;

/// How many threads to play on. With no number, there is one for each core.
pub fn count(wanted: Option<usize>) -> Result<usize, Error> {
    match wanted {
        None => Ok(std::thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS)),
        Some(threads @ 1..=MOST_THREADS) => Ok(threads),
        Some(threads) => Err(Error::new(
            ErrorCode::InvalidValue,
            format!("cannot play on {threads} threads"),
            format!("give 1 to {MOST_THREADS}"),
        )),
    }
}

pub fn pool(threads: usize) -> Result<ThreadPool, Error> {
    ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES).build().map_err(|error| {
        Error::new(ErrorCode::Unavailable, format!("cannot start {threads} threads: {error}"), "ask for fewer")
    })
}
