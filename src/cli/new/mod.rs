//! `cardlaw new`.

mod starters;

use std::fs;
use std::path::{Path, PathBuf};

use cardlaw::text::normal_form;
use cardlaw::{Draft, Error, ErrorCode};
use serde_json::json;
use starters::{MAIN_FILE, Starter};

use super::output::{Outcome, Output};

#[derive(clap::Args)]
pub struct NewArgs {
    /// The folder to make
    name: String,
    /// Start from an example, such as hearts, or from a genre, such as builder, battler, tricks, shedding or issues
    #[arg(long, value_name = "EXAMPLE")]
    from: Option<String>,
}

/// The folder's name, without the marks that would end a text of the language.
fn title(folder: &Path) -> String {
    let name = folder.file_name().unwrap_or_default().to_string_lossy().replace(char::is_control, "");
    let title = normal_form(&name).replace(['"', '“', '”', '„', '«', '»', '\\'], "");
    if title.trim().is_empty() { "My Game".to_owned() } else { title }
}

pub fn run(NewArgs { name, from }: &NewArgs, out: &mut Output) -> Outcome {
    if name.trim().is_empty() {
        return Err(Error::request("the game needs a name", "as in `cardlaw new my-game`").into());
    }
    let folder = Path::new(name);
    let starter = from.as_deref().map_or_else(Starter::plain, Starter::called)?;
    let files: Vec<(PathBuf, String)> =
        starter.retitled(&title(folder)).into_iter().map(|(path, text)| (folder.join(path), text)).collect();
    for (file, _) in files.iter().rev() {
        let is_taken = |path: &&Path| path.symlink_metadata().is_ok() && (path == file || !path.is_dir());
        if let Some(taken) = file.ancestors().find(is_taken) {
            let message = format!("`{}` exists already", taken.display());
            return Err(Error::new(ErrorCode::FileExists, message, "choose another name; nothing was changed").into());
        }
    }

    for (file, text) in &files {
        let parent = file.parent().unwrap_or(folder);
        fs::create_dir_all(parent).map_err(|error| Error::unwritable(parent, error.kind()))?;
        Draft::new(file)?.finish_with(text)?;
    }

    let main = folder.join(MAIN_FILE).display().to_string();
    let paths: Vec<String> = files.iter().map(|(file, _)| file.display().to_string()).collect();
    out.answer(&json!({ "file": main, "files": paths }), || {
        let name = if name.contains(' ') { format!("'{name}'") } else { name.to_owned() };
        let written = match from {
            Some(_) => format!("Wrote a copy of {}:\n  {}\n", starter.title(), paths.join("\n  ")),
            None => format!("Wrote {main}. "),
        };
        normal_form(&format!("{written}Next:\n  cardlaw play {name}\n  cardlaw test {name}"))
    })?;
    Ok(true.into())
}
