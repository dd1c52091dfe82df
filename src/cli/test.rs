//! `cardlaw test`.

use anstyle::AnsiColor;
use cardlaw::{Diagnostic, Game, Tested};
use serde_json::json;

use super::output::{Outcome, Output};
use super::setup::GameArgs;

pub fn run(game: &GameArgs, out: &mut Output) -> Outcome {
    let games: Vec<Game> = game.load_roots()?.into_iter().collect::<Result<_, _>>()?;
    games.iter().for_each(|game| out.warn_of_misreading(game));
    let mut tested = Vec::new();
    for game in &games {
        tested.extend(game.run_scenarios()?);
    }
    let warnings: Vec<Diagnostic> = tested.iter().flat_map(|scenario| scenario.warnings.clone()).collect();
    if !warnings.is_empty() {
        out.remark(&Diagnostic::render_all(&warnings));
    }
    let failed = tested.iter().filter(|scenario| !scenario.passed).count();
    out.answer(&json!({ "scenarios": tested }), || {
        let line = |scenario: &Tested| {
            let (style, mark) = if scenario.passed {
                (AnsiColor::Green.on_default(), "ok    ")
            } else {
                (AnsiColor::Red.on_default(), "FAILED")
            };
            let failure = scenario.failure.as_ref().map(|failure| format!("\n{}\n", failure.rendered()));
            format!("{style}{mark}{style:#} {}\n{}", scenario.name, failure.unwrap_or_default())
        };
        format!("{}{} passed, {failed} failed", tested.iter().map(line).collect::<String>(), tested.len() - failed)
    })?;
    Ok((failed == 0).into())
}
