//! `cardlaw check`.

use cardlaw_lang::english::count;
use serde_json::json;

use super::output::{Outcome, Output};
use super::setup::GameArgs;
use crate::{Diagnostic, Error, Severity};

/// Past this many, more only bury the first.
const MOST_SHOWN: usize = 100;

pub fn run(game: &GameArgs, out: &mut Output) -> Outcome {
    let mut diagnostics: Vec<Diagnostic> = Vec::new();
    for root in game.load_roots()? {
        let mut found = match root {
            Ok(game) => game.warnings(),
            Err(Error::Mistakes(mistakes)) => mistakes,
            Err(other) => return Err(other.into()),
        };
        // Roots share their imports, and may reach one by different paths.
        found.retain(|new| !diagnostics.iter().any(|known| (known.line, &known.message) == (new.line, &new.message)));
        diagnostics.extend(found);
    }
    if !out.json {
        diagnostics.iter().take(MOST_SHOWN).for_each(|diagnostic| out.remark(&diagnostic.rendered));
    }
    let errors = diagnostics.iter().filter(|diagnostic| diagnostic.severity == Severity::Error).count();
    let cut =
        if diagnostics.len() > MOST_SHOWN { format!(" (the first {MOST_SHOWN} are shown)") } else { String::new() };
    out.answer(&json!({ "diagnostics": diagnostics }), || {
        format!("{}, {}{cut}", count(errors, "error"), count(diagnostics.len() - errors, "warning"))
    })?;
    Ok((errors == 0).into())
}
