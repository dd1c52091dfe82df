//! `cardlaw export`: a game as one web page, or the engine as a JavaScript package.

mod engine;
mod package;
mod page;

use std::path::PathBuf;

use cardlaw::table::Export;
use cardlaw::{Diagnostic, Draft, save};
use clap::{Args, ValueHint};
use engine::Engine;
use serde_json::json;

use super::output::{Outcome, Output};
use super::seating::SeatingArgs;
use super::setup::PositionArgs;

#[derive(Args)]
#[command(mut_arg("game", |game| game.required_unless_present("package")))]
pub struct ExportArgs {
    #[command(flatten)]
    position: PositionArgs,
    #[command(flatten)]
    seating: SeatingArgs,
    /// The file to write; it replaces only an earlier export [default: NAME.html]
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    out: Option<PathBuf>,
    /// Add a pane in which the rules can be edited as the game is played
    #[arg(long)]
    editor: bool,
    /// Write no page, but the engine as a JavaScript package
    #[arg(long, value_name = "FOLDER", value_hint = ValueHint::DirPath)]
    #[arg(conflicts_with_all = [
        "game", "set", "with", "decks", "players", "seed", "scenario", "load", "moves", "people", "bots", "out", "editor",
    ])]
    package: Option<PathBuf>,
}

pub fn run(arguments: &ExportArgs, out: &mut Output) -> Outcome {
    let engine = Engine::built_in()?;
    if let Some(folder) = &arguments.package {
        package::write(&engine, folder)?;
        let folder = folder.display().to_string();
        out.answer(&json!({ "folder": folder }), || format!("Wrote the JavaScript package in {folder}."))?;
        return Ok(true.into());
    }
    let position = arguments.position.position(out)?;
    let seating = arguments.seating.seating(&position, out)?;
    let path = arguments.out.clone().unwrap_or_else(|| format!("{}.html", save::stem(position.game().name())).into());
    let draft = Draft::replacing(&path, page::OPENING, "page")?;
    // A save holds no images, so those come from the game that is named beside it.
    let files = arguments.position.game();
    let is_named_beside = arguments.position.load.is_some() && !files.game.is_empty();
    let pictured = if is_named_beside { files.load(out)? } else { position.game().clone() };
    let warnings = pictured.image_warnings();
    if !warnings.is_empty() {
        out.remark(&Diagnostic::render_all(&warnings));
    }
    let export = Export::new(&position, &seating, !arguments.position.is_fixed())?;
    let html = page::html(&engine, &export, &pictured.images(), arguments.editor)?;
    draft.finish_with(&html)?;
    let (file, bytes) = (path.display().to_string(), html.len());
    out.answer(&json!({ "file": file, "bytes": bytes }), || {
        format!("Wrote {file}. It opens in a browser, with no server.")
    })?;
    Ok(true.into())
}
