//! Watching a playtest, and stopping it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

type Watcher = dyn Fn(Progress) + Send + Sync;

/// What a caller has to do with a playtest while it runs.
#[derive(Clone, Default)]
pub struct Control {
    /// Setting it, from any thread, ends the run with the games that are over so far.
    pub stop: Arc<AtomicBool>,
    pub(super) watcher: Option<Arc<Watcher>>,
}

/// How far one stage of a playtest has come.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress<'a> {
    /// Such as `Training`. A simulation has only one, with an empty name.
    pub stage: &'a str,
    /// How many of its games are over. It is 0 as the stage starts.
    pub done: u64,
    /// How many there will be, which is a guess if time is limited.
    pub expected: u64,
}

impl Control {
    /// Has `watcher` called as each stage starts, and after each game by the thread that played it.
    #[must_use]
    pub fn on_progress(self, watcher: impl Fn(Progress) + Send + Sync + 'static) -> Control {
        Control { watcher: Some(Arc::new(watcher)), ..self }
    }

    pub(super) fn is_stopped(&self) -> bool {
        self.stop.load(Ordering::Relaxed)
    }
}
