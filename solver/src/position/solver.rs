//! What one thread keeps from one move to the next.

use std::sync::{Arc, Mutex, PoisonError};

use crate::state::Census;
use crate::vm::{Meter, Observer, Scratch};
use crate::watch::{Recorder, Recording};

/// A thread's remembered verdicts and working space. It belongs to one game, and is no part of any position.
#[derive(Default)]
pub struct Solver {
    /// The lock is never waited for. It lets whatever holds a solver be shared between threads.
    meter: Mutex<Meter>,
    scratch: Scratch,
    /// Counts what the games that it runs do.
    pub census: Option<Census>,
    /// Follows the games that it runs, in place of the usual witness.
    pub(crate) observer: Option<Arc<dyn Observer + Send + Sync>>,
}

impl Solver {
    /// A solver that runs crepe for every question, and keeps no layer, relation or check past any change.
    pub fn without_cache() -> Solver {
        let mut solver = Solver::default();
        let meter = solver.meter();
        (meter.is_forgetful, meter.memory.get_mut().forgetful) = (true, true);
        solver
    }

    /// Has `work` play a game that keeps a log, and gives its luck. With `keeps_moments` it can be shown step by step too.
    pub fn record(&mut self, keeps_moments: bool, work: impl FnOnce(&mut Solver)) -> Recording {
        let recorder = Arc::new(Recorder::new(keeps_moments));
        self.observer = Some(recorder.clone());
        work(self);
        self.observer = None;
        std::mem::take(&mut recorder.recording())
    }

    /// How often crepe has run.
    pub fn runs(&self) -> u64 {
        let meter = self.meter.lock().unwrap_or_else(PoisonError::into_inner);
        meter.memory.borrow().runs + meter.relation_runs.get()
    }

    /// How many steps the last run took.
    #[cfg(test)]
    pub(crate) fn steps(&self) -> u32 {
        self.meter.lock().unwrap_or_else(PoisonError::into_inner).steps.get()
    }

    /// How much work the last run took.
    pub(crate) fn work(&mut self) -> u64 {
        self.meter.get_mut().unwrap_or_else(PoisonError::into_inner).work.get()
    }

    /// Its meter, with nothing on it.
    #[inline]
    pub(crate) fn meter(&mut self) -> &mut Meter {
        self.parts().0
    }

    #[inline]
    pub(super) fn parts(&mut self) -> (&mut Meter, &mut Scratch, Option<&mut Census>, Option<&dyn Observer>) {
        let meter = self.meter.get_mut().unwrap_or_else(PoisonError::into_inner);
        meter.restart();
        (meter, &mut self.scratch, self.census.as_mut(), self.observer.as_deref().map(|own| own as &dyn Observer))
    }
}

impl Clone for Solver {
    fn clone(&self) -> Solver {
        let mut solver = Solver { census: self.census.clone(), ..Solver::default() };
        let (own, copy) = (self.meter.lock().unwrap_or_else(PoisonError::into_inner), solver.meter());
        (copy.memory, copy.is_forgetful) = (own.memory.clone(), own.is_forgetful);
        solver
    }
}

impl std::fmt::Debug for Solver {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Solver").finish_non_exhaustive()
    }
}
