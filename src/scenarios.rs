//! The scenarios that a game's files hold.

use std::sync::Arc;

use cardlaw_solver::{Solver, run_scenario};
use serde::Serialize;

use crate::game::no_such_scenario;
use crate::{Diagnostic, Error, Game};

/// How a scenario came out.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Tested {
    /// The scenario's name.
    pub name: String,
    /// Whether all that it expects held.
    pub passed: bool,
    /// The file that it is in.
    pub file: String,
    /// Its line, counted from 1.
    pub line: usize,
    /// The first line that failed, and why.
    pub failure: Option<Diagnostic>,
    /// Lines that passed, but probably do not test what was meant.
    pub warnings: Vec<Diagnostic>,
}

impl Game {
    /// The names of its scenarios, each of which [`Start::scenario`](crate::Start::scenario) takes.
    pub fn scenarios(&self) -> Vec<&str> {
        self.inner.code().scenarios.iter().map(|scenario| &*scenario.name).collect()
    }

    /// The first of these roots that has a scenario of this name. If none has, the error is that of a root that did
    /// not load, since it might be there.
    pub fn holding_scenario<'a>(roots: &'a [Result<Game, Error>], name: &str) -> Result<&'a Game, Error> {
        roots.iter().flatten().find(|game| game.scenario(name).is_some()).ok_or_else(|| {
            let unloaded = roots.iter().find_map(|root| root.clone().err());
            unloaded.unwrap_or_else(|| no_such_scenario(name, roots.iter().flatten()))
        })
    }

    /// Runs its scenarios. One that only names a position is left out, unless it cannot reach it.
    pub fn run_scenarios(&self) -> Result<Vec<Tested>, Error> {
        let (mut tested, mut solver, sources) = (Vec::new(), Solver::default(), self.sources());
        for scenario in &self.inner.code().scenarios {
            let mut warnings = Vec::new();
            let own = self.for_scenario(Some(&scenario.name))?;
            // A solver belongs to one game.
            let mut apart = (!Arc::ptr_eq(&own.inner, &self.inner)).then(Solver::default);
            let (lines, solver) =
                (own.scenario(&scenario.name).unwrap_or(scenario), apart.as_mut().unwrap_or(&mut solver));
            let failure = run_scenario(&own.inner, lines, solver, &mut warnings).err();
            if scenario.expects() || failure.is_some() {
                tested.push(Tested {
                    name: scenario.name.clone(),
                    passed: failure.is_none(),
                    file: sources.file(scenario.span.file).name.clone(),
                    line: sources.line(scenario.span),
                    failure: failure.map(|failure| Diagnostic::new(&failure, own.sources())),
                    warnings: warnings.iter().map(|warning| Diagnostic::new(warning, own.sources())).collect(),
                });
            }
        }
        Ok(tested)
    }
}
