//! `cardlaw fmt`.

use std::char::REPLACEMENT_CHARACTER;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use cardlaw_lang::english::count;
use cardlaw_lang::source::{Doubt, SourceFile, SourceMap, normal_form};
use cardlaw_lang::{Mistakes, editing, limits};
use clap::Args;
use serde_json::json;

use super::output::{Outcome, Output};
use crate::drafts::Draft;
use crate::files::{Decoded, decode, is_law_file, read_game_file};
use crate::{Diagnostic, Error};

#[derive(Args)]
pub struct FmtArgs {
    /// Files, or folders to search for .law files; `-` formats standard input to standard output
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Change nothing, and list the files that would change
    #[arg(long)]
    check: bool,
}

/// It follows no link to a folder, so it cannot go round in a circle.
fn files_under(path: &Path) -> io::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in std::fs::read_dir(path)? {
        let (is_folder, path) = entry.and_then(|entry| Ok((entry.file_type()?.is_dir(), entry.path())))?;
        match is_folder {
            _ if path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b".")) => {}
            true => files.extend(files_under(&path)?),
            false => files.extend(is_law_file(&path).then_some(path)),
        }
    }
    files.sort();
    Ok(files)
}

fn unreadable(path: &Path, cause: impl std::fmt::Display) -> Error {
    Error::request(format!("cannot read `{}`: {cause}", path.display()), "name a `.law` file, or a folder of them")
}

fn formatted(path: &Path, bytes: &[u8]) -> Result<String, Error> {
    let Decoded { text, guess } = decode(bytes).map_err(|cause| unreadable(path, cause.replace('\n', "; ")))?;
    if let Some(Doubt { line, message, help }) = guess {
        // Writing it back would make a wrong guess final.
        return Err(Error::request(format!("`{}` is left alone; line {}: {message}", path.display(), line + 1), help));
    }
    let mut sources = SourceMap::default();
    let file = sources.add(SourceFile::typed(&path.display().to_string(), &text));
    if sources.file(file).text.matches(REPLACEMENT_CHARACTER).count() > text.matches(REPLACEMENT_CHARACTER).count() {
        return Err(Error::request(
            format!("`{}` holds a control code", path.display()),
            "remove it, or formatting would change it",
        ));
    }
    let refuse = |diagnostics| Error::Mistakes(Diagnostic::all(&Mistakes { diagnostics, sources: sources.clone() }));
    editing::format(file, &sources.file(file).text).map_err(refuse)
}

/// Gives whether it was not laid out already.
fn format_file(path: &Path, only_check: bool) -> Result<bool, Error> {
    let is_piped = path == Path::new("-");
    let bytes = if is_piped {
        let mut bytes = Vec::new();
        let read =
            io::stdin().take(limits::FILE_BYTES as u64 + 1).read_to_end(&mut bytes).map_err(|error| error.to_string());
        read.and_then(|length| if length > limits::FILE_BYTES { Err("it is too large".to_owned()) } else { Ok(bytes) })
    } else {
        read_game_file(path)
    };
    let bytes = bytes.map_err(|cause| unreadable(path, cause))?;
    let text = formatted(path, &bytes)?;
    let differs = text.as_bytes() != bytes;
    match (only_check, is_piped) {
        (false, true) => {
            io::stdout().write_all(text.as_bytes()).map_err(|error| crate::drafts::unwritable(path, error.kind()))?
        }
        (false, false) if differs => Draft::new(path)?.finish_with(&text)?,
        _ => {}
    }
    Ok(differs)
}

pub fn run(arguments: &FmtArgs, out: &mut Output) -> Outcome {
    let (mut changed, mut refused, mut files) = (Vec::new(), 0, Vec::new());
    for path in &arguments.paths {
        files.extend(if path.is_dir() {
            files_under(path).map_err(|error| unreadable(path, error.kind()))?
        } else {
            vec![path.clone()]
        });
    }
    for file in &files {
        match format_file(file, arguments.check) {
            Ok(differs) => changed.extend(differs.then(|| normal_form(&file.to_string_lossy()).into_owned())),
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
        return Err(Error::request(
            format!("{} could not be formatted", count(refused, "file")),
            "nothing is changed in a file that has errors or cannot be read",
        )
        .into());
    }
    Ok((!arguments.check || changed.is_empty()).into())
}
