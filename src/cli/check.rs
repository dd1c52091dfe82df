//! `cardlaw check`.

use cardlaw::text::count;
use cardlaw::{Diagnostic, Game, Severity};
use clap::Args;
use serde_json::json;

use super::output::{Outcome, Output};
use super::setup::GameArgs;

#[derive(Args)]
pub struct CheckArgs {
    #[command(flatten)]
    game: GameArgs,
    /// Show every mistake, and not only the first 20
    #[arg(long)]
    all: bool,
}

pub fn run(CheckArgs { game, all }: &CheckArgs, out: &mut Output) -> Outcome {
    let diagnostics = Game::check(game.load_roots()?)?;
    if !out.json && *all {
        diagnostics.iter().for_each(|one| out.remark(one.rendered()));
    } else if !out.json && !diagnostics.is_empty() {
        out.remark(&Diagnostic::render_all(&diagnostics));
    }
    let errors = diagnostics.iter().filter(|diagnostic| diagnostic.severity == Severity::Error).count();
    out.answer(&json!({ "diagnostics": diagnostics }), || {
        format!("{}, {}", count(errors, "error"), count(diagnostics.len() - errors, "warning"))
    })?;
    Ok((errors == 0).into())
}
