//! `cardlaw check`.

use cardlaw_lang::english::count;
use clap::Args;
use serde_json::json;

use super::output::{Outcome, Output};
use super::setup::GameArgs;
use crate::error::{first_few, most_pressing};
use crate::{Diagnostic, Error, Severity};

#[derive(Args)]
pub struct CheckArgs {
    #[command(flatten)]
    game: GameArgs,
    /// Show every mistake, and not only the first 20
    #[arg(long)]
    all: bool,
}

pub fn run(CheckArgs { game, all }: &CheckArgs, out: &mut Output) -> Outcome {
    let mut diagnostics: Vec<Diagnostic> = Vec::new();
    for root in game.load_roots()? {
        let mut found = match root {
            Ok(game) => [game.warnings(), game.deck_mistakes()].concat(),
            Err(Error::Mistakes(mistakes)) => mistakes,
            Err(other) => return Err(other.into()),
        };
        // Roots share their imports, and may reach one by different paths.
        found.retain(|new| !diagnostics.iter().any(|known| (known.line, &known.message) == (new.line, &new.message)));
        diagnostics.extend(found);
    }
    if !out.json && *all {
        diagnostics.iter().for_each(|one| out.remark(&one.rendered));
    } else if !out.json && !diagnostics.is_empty() {
        out.remark(&first_few(most_pressing(&diagnostics).map(|one| one.rendered.clone())));
    }
    let errors = diagnostics.iter().filter(|diagnostic| diagnostic.severity == Severity::Error).count();
    out.answer(&json!({ "diagnostics": diagnostics }), || {
        format!("{}, {}", count(errors, "error"), count(diagnostics.len() - errors, "warning"))
    })?;
    Ok((errors == 0).into())
}
