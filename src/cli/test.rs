//! `cardlaw test`.

use std::sync::Arc;

use anstyle::AnsiColor;
use cardlaw_solver::{Solver, run_scenario};
use serde::Serialize;
use serde_json::json;

use super::output::{Outcome, Output};
use super::setup::GameArgs;
use crate::error::first_few;
use crate::{Diagnostic, Game};

#[derive(Serialize)]
struct Tested<'a> {
    name: &'a str,
    passed: bool,
    file: &'a str,
    line: usize,
    failure: Option<Diagnostic>,
    warnings: Vec<Diagnostic>,
}

pub fn run(game: &GameArgs, out: &mut Output) -> Outcome {
    let games: Vec<Game> = game.load_roots()?.into_iter().collect::<Result<_, _>>()?;
    games.iter().for_each(|game| out.warn_of_misreading(game));
    let mut tested = Vec::new();
    for game in &games {
        let (mut solver, sources) = (Solver::default(), game.sources());
        for scenario in &game.inner.code().scenarios {
            let mut warnings = Vec::new();
            let own = game.for_scenario(Some(&scenario.name))?;
            // A solver belongs to one game.
            let mut apart = (!Arc::ptr_eq(&own.inner, &game.inner)).then(Solver::default);
            let (lines, solver) =
                (own.scenario(&scenario.name).unwrap_or(scenario), apart.as_mut().unwrap_or(&mut solver));
            let failure = run_scenario(&own.inner, lines, solver, &mut warnings)
                .err()
                .map(|failure| Diagnostic::new(&failure, own.sources()));
            // A scenario that only names a position is not counted, unless it cannot reach it.
            if scenario.expects() || failure.is_some() {
                let (file, line) = (&sources.file(scenario.span.file).name, sources.line(scenario.span));
                let warnings = warnings.iter().map(|warning| Diagnostic::new(warning, own.sources())).collect();
                tested.push(Tested { name: &scenario.name, passed: failure.is_none(), file, line, failure, warnings });
            }
        }
    }
    let warnings: Vec<String> =
        tested.iter().flat_map(|scenario| &scenario.warnings).map(|one| one.rendered.clone()).collect();
    if !warnings.is_empty() {
        out.remark(&first_few(warnings.into_iter()));
    }
    let failed = tested.iter().filter(|scenario| !scenario.passed).count();
    out.answer(&json!({ "scenarios": tested }), || {
        let line = |scenario: &Tested| {
            let (style, mark) = if scenario.passed {
                (AnsiColor::Green.on_default(), "ok    ")
            } else {
                (AnsiColor::Red.on_default(), "FAILED")
            };
            let failure = scenario.failure.as_ref().map(|failure| format!("\n{}\n", failure.rendered));
            format!("{style}{mark}{style:#} {}\n{}", scenario.name, failure.unwrap_or_default())
        };
        format!("{}{} passed, {failed} failed", tested.iter().map(line).collect::<String>(), tested.len() - failed)
    })?;
    Ok((failed == 0).into())
}
