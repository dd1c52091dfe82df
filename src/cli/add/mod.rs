//! `cardlaw add`: copies another designer's bundle into a game's `bundles` folder, and updates it later.
//!
//! This is the only command that fetches anything. A game reads the copy, as it would any of its own files.

mod contents;
mod folder;
mod git;
mod install;
mod merge;
mod record;
mod report;
mod source;
mod trial;

use std::path::{Path, PathBuf};

use cardlaw::text::{count, excerpt, normal_form};
use cardlaw::{Error, ErrorCode, ORIGIN_FILE};
use clap::{Args, ValueHint};
use install::{Job, bundle_folder};
use record::{Origin, Record};
use report::Report;
use serde_json::json;
use walkdir::WalkDir;

use super::output::{Outcome, Output};
use super::signals;

/// The folder of a game that holds the bundles that were added to it.
const BUNDLES: &str = "bundles";

#[derive(Args)]
pub struct AddArgs {
    /// A folder, a .law file, or a git address such as https://example.org/weather.git; with --update, the name of an added bundle [default: all of them]
    #[arg(required_unless_present = "update", value_hint = ValueHint::AnyPath)]
    source: Option<String>,
    /// The game's folder
    #[arg(long, value_name = "FOLDER", default_value = ".", value_hint = ValueHint::DirPath)]
    game: PathBuf,
    /// The branch, tag or commit to take, and to follow in updates [default: the main branch]
    #[arg(long = "ref", value_name = "REF", requires = "source")]
    reference: Option<String>,
    /// The bundle's folder or .law file within the source
    #[arg(long, value_name = "PATH", requires = "source")]
    path: Option<String>,
    /// The name of its folder under bundles/ [default: that of the source]
    #[arg(long, conflicts_with = "update")]
    name: Option<String>,
    /// Fetch what was added again, and keep your edits
    #[arg(long)]
    update: bool,
    /// Take it even if scenarios fail; a file that both sides changed is replaced, and yours is kept as FILE.mine
    #[arg(long)]
    force: bool,
}

pub fn run(arguments: &AddArgs, out: &mut Output) -> Outcome {
    let game = game_folder(&arguments.game)?;
    signals::on_termination(|status| {
        install::abandon();
        Some(status)
    });

    let (mut reports, mut failed) = (Vec::new(), 0);
    match (&arguments.source, arguments.update) {
        (Some(source), false) => reports.push(add(game, source, arguments)?),
        (Some(name), true) => reports.push(update(game, &added_as(game, name)?, arguments)?),
        // One source that cannot be reached must not hold back the others.
        (None, _) => {
            for name in added(game)? {
                match update(game, &name, arguments) {
                    Ok(report) => reports.push(report),
                    Err(error) => {
                        out.remark(&error.rendered());
                        failed += 1;
                    }
                }
            }
        }
    }
    if out.json || !reports.is_empty() {
        out.answer(&json!({ "bundles": reports }), || reports.iter().map(Report::text).collect())?;
    }
    if failed > 0 {
        let message = format!("{} could not be updated", count(failed, "bundle"));
        return Err(Error::new(ErrorCode::CannotFetch, message, "each of those is as it was").into());
    }
    Ok(reports.iter().all(Report::is_done).into())
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    WalkDir::new(folder).min_depth(1).max_depth(1).sort_by_file_name().into_iter().flatten().map(|own| own.into_path())
}

/// Other commands take a game's file too.
fn game_folder(game: &Path) -> Result<&Path, Error> {
    let folder = match game.parent() {
        Some(parent) if game.is_file() => {
            Some(parent).filter(|own| !own.as_os_str().is_empty()).unwrap_or(Path::new("."))
        }
        _ => game,
    };
    if !entries(folder).any(contents::is_law) {
        let message = format!("there is no game in `{}`", game.display());
        return Err(Error::new(
            ErrorCode::UnknownGame,
            message,
            "run this in a game's folder, or name one with `--game`",
        ));
    }
    Ok(folder)
}

fn add(game: &Path, source: &str, arguments: &AddArgs) -> Result<Report, Error> {
    let origin = Origin::typed(source, arguments.reference.clone(), arguments.path.clone(), game)?;
    let name = normal_form(arguments.name.as_deref().unwrap_or(origin.name()));
    let is_plain = |letter: char| letter.is_alphanumeric() || "-_. +()".contains(letter);
    if !name.starts_with(char::is_alphanumeric) || name.ends_with(['.', ' ']) || !name.chars().all(is_plain) {
        let help = "give it a name of letters, digits and `-` with `--name`";
        return Err(Error::request(format!("a bundle's folder cannot be called `{}`", excerpt(&name)), help));
    }
    let folder = bundle_folder(game, &name);
    if folder.symlink_metadata().is_ok() {
        let update = format!("`cardlaw add --update {name}` updates it, and ");
        let update = if folder.join(ORIGIN_FILE).exists() { &update } else { "" };
        let help = format!("{update}`--name` adds this one under another name");
        return Err(Error::new(ErrorCode::FileExists, format!("`{}` exists already", folder.display()), help));
    }
    Job { game, name: &name, origin, earlier: None, force: arguments.force }.run()
}

fn update(game: &Path, name: &str, arguments: &AddArgs) -> Result<Report, Error> {
    let earlier = Record::read(&bundle_folder(game, name))?;
    let mut origin = earlier.from.clone();
    origin.reference = arguments.reference.clone().or(origin.reference);
    origin.path = arguments.path.clone().or(origin.path);
    Job { game, name, origin, earlier: Some(earlier), force: arguments.force }.run()
}

/// The names of the bundles that have a record, of which there must be one.
fn added(game: &Path) -> Result<Vec<String>, Error> {
    let folders = entries(&game.join(BUNDLES)).filter(|folder| folder.join(ORIGIN_FILE).symlink_metadata().is_ok());
    let names: Vec<String> = folders.filter_map(|folder| Some(folder.file_name()?.to_str()?.to_owned())).collect();
    if names.is_empty() {
        let message = format!("no folder in `{}` has an `{ORIGIN_FILE}`", game.join(BUNDLES).display());
        return Err(Error::new(ErrorCode::UnknownBundle, message, "`cardlaw add SOURCE` adds a bundle"));
    }
    Ok(names)
}

/// A shell completes a name as `bundles/NAME/`.
fn added_as(game: &Path, typed: &str) -> Result<String, Error> {
    let (names, wanted) = (added(game)?, Path::new(typed).file_name().unwrap_or_default().to_string_lossy());
    names.iter().find(|name| normal_form(name) == normal_form(&wanted)).cloned().ok_or_else(|| {
        let message = format!("no bundle called `{}` has been added", excerpt(&git::without_secrets(typed)));
        Error::new(ErrorCode::UnknownBundle, message, format!("the game has `{}`", names.join("`, `")))
    })
}
