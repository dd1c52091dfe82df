//! `cardlaw fmt`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use cardlaw::format::{self, Formatted};
use cardlaw::text::{count, normal_form};
use cardlaw::{Draft, Error, ErrorCode};
use clap::Args;
use serde_json::json;

use super::output::{Outcome, Output};

#[derive(Args)]
pub struct FmtArgs {
    /// Files, or folders to search for .law files; `-` formats standard input to standard output
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Change nothing, and list the files that would change
    #[arg(long)]
    check: bool,
}

/// Gives whether it was not laid out already.
fn format_file(path: &Path, only_check: bool) -> Result<bool, Error> {
    let is_piped = path == Path::new("-");
    let Formatted { text, differs, .. } = if is_piped { format::text("-", io::stdin()) } else { format::file(path) }?;
    match (only_check, is_piped) {
        (false, true) => {
            io::stdout().write_all(text.as_bytes()).map_err(|error| Error::unwritable(path, error.kind()))?
        }
        (false, false) if differs => Draft::new(path)?.finish_with(&text)?,
        _ => {}
    }
    Ok(differs)
}

pub fn run(arguments: &FmtArgs, out: &mut Output) -> Outcome {
    let (mut changed, mut refused, mut files) = (Vec::new(), 0, Vec::new());
    for path in &arguments.paths {
        files.extend(format::files_at(path)?);
    }
    for file in &files {
        match format_file(file, arguments.check) {
            Ok(differs) => changed.extend(differs.then(|| normal_form(&file.to_string_lossy()))),
            Err(error) => {
                out.remark(&error.rendered());
                refused += 1;
            }
        }
    }
    if arguments.check || files != [Path::new("-")] {
        let verb = if arguments.check { "would change" } else { "changed" };
        out.answer(&json!({ "changed": changed, "refused": refused }), || {
            let names: String = changed.iter().map(|name| format!("{name}\n")).collect();
            format!("{names}{} of {} {verb}", changed.len(), count(files.len(), "file"))
        })?;
    }
    if refused > 0 {
        return Err(Error::new(
            ErrorCode::UnreadableFile,
            format!("{} could not be formatted", count(refused, "file")),
            "nothing is changed in a file that has errors or cannot be read",
        )
        .into());
    }
    Ok((!arguments.check || changed.is_empty()).into())
}
