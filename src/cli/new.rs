//! `cardlaw new`.

use std::fs;
use std::path::Path;

use cardlaw::{Draft, Error};
use serde_json::json;

use super::output::{Outcome, Output};

const TEMPLATE: &str = include_str!("template.law");
const TEMPLATE_TITLE: &str = "\"Higher\"";

#[derive(clap::Args)]
pub struct NewArgs {
    /// The folder to make
    name: String,
}

pub fn run(NewArgs { name }: &NewArgs, out: &mut Output) -> Outcome {
    let (folder, file) = (Path::new(name), Path::new(name).join("game.law"));
    if name.trim().is_empty() {
        return Err(Error::request("the game needs a name", "as in `cardlaw new my-game`").into());
    }
    if file.exists() || folder.is_file() {
        let taken = if folder.is_file() { folder } else { &file };
        return Err(Error::request(
            format!("`{}` exists already", taken.display()),
            "choose another name; nothing was changed",
        )
        .into());
    }
    let title = folder
        .file_name()
        .map_or("My Game".into(), |title| title.to_string_lossy())
        .replace(|c: char| c == '"' || c == '\\' || c.is_control(), "");
    fs::create_dir_all(folder).map_err(|error| Error::unwritable(folder, error.kind()))?;
    Draft::new(&file)?.finish_with(&TEMPLATE.replacen(TEMPLATE_TITLE, &format!("\"{title}\""), 1))?;
    let name = if name.contains(' ') { format!("'{name}'") } else { name.to_owned() };
    out.answer(&json!({ "file": file.display().to_string() }), || {
        format!("Wrote {}. Next:\n  cardlaw play {name}\n  cardlaw test {name}", file.display())
    })?;
    Ok(true.into())
}
