//! Laying `.law` text out in the one standard way.

use std::char::REPLACEMENT_CHARACTER;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use cardlaw_lang::source::{Guess, SourceFile, SourceMap};
use cardlaw_lang::{Mistakes, editing, limits};
use walkdir::{DirEntry, WalkDir};

use crate::error::ErrorCode;
use crate::files::{Decoded, decode, is_law_file, read_game_file};
use crate::{Diagnostic, Error};

/// A text, laid out.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Formatted {
    /// As it should be.
    pub text: String,
    /// Whether it was otherwise.
    pub differs: bool,
}

/// Lays out all that `input` holds, which may be a text's bytes. `name` is what errors call it.
///
/// ```
/// let formatted = cardlaw::format::text("game.law", "import   std.hands .".as_bytes())?;
/// assert_eq!(formatted.text, "import std.hands.\n");
/// # Ok::<(), cardlaw::Error>(())
/// ```
pub fn text(name: &str, input: impl Read) -> Result<Formatted, Error> {
    let (path, mut bytes) = (Path::new(name), Vec::new());
    input.take(limits::FILE_BYTES as u64 + 1).read_to_end(&mut bytes).map_err(|error| unreadable(path, error))?;
    if bytes.len() > limits::FILE_BYTES {
        return Err(unreadable(path, "it is too large"));
    }
    formatted(path, &bytes)
}

/// Lays out what a file holds. The file is not changed.
pub fn file(path: &Path) -> Result<Formatted, Error> {
    formatted(path, &read_game_file(path).map_err(|cause| unreadable(path, cause))?)
}

/// The `.law` files in a folder and below it, in order, leaving out what is hidden, and the bundles that were added from
/// elsewhere, since an update would take their new layout for an edit. Any other path gives itself.
pub fn files_at(path: &Path) -> Result<Vec<PathBuf>, Error> {
    if path.is_dir() {
        files_under(path).map_err(|error| unreadable(path, error.kind()))
    } else {
        Ok(vec![path.to_owned()])
    }
}

/// It follows no link to a folder, so it cannot go round in a circle.
fn files_under(path: &Path) -> io::Result<Vec<PathBuf>> {
    let is_shown = |entry: &DirEntry| !entry.file_name().as_encoded_bytes().starts_with(b".");
    let is_added_bundle = |entry: &DirEntry| entry.path().join(crate::ORIGIN_FILE).is_file();
    let is_own = |entry: &DirEntry| is_shown(entry) && !is_added_bundle(entry);
    let mut files = Vec::new();
    for entry in WalkDir::new(path).min_depth(1).sort_by_file_name().into_iter().filter_entry(is_own) {
        let entry = entry?;
        if !entry.file_type().is_dir() && is_law_file(entry.path()) {
            files.push(entry.into_path());
        }
    }
    Ok(files)
}

fn unreadable(path: &Path, cause: impl std::fmt::Display) -> Error {
    Error::new(
        ErrorCode::UnreadableFile,
        format!("cannot read `{}`: {cause}", path.display()),
        "name a `.law` file, or a folder of them",
    )
}

fn formatted(path: &Path, bytes: &[u8]) -> Result<Formatted, Error> {
    let Decoded { text, guess } = decode(bytes).map_err(|cause| unreadable(path, cause))?;
    if let Some(Guess { line, message, help }) = guess {
        // Writing it back would make a wrong guess final.
        return Err(Error::new(
            ErrorCode::UncertainFile,
            format!("`{}` is left alone; line {}: {message}", path.display(), line + 1),
            help,
        ));
    }
    let mut sources = SourceMap::default();
    let file = sources.add(SourceFile::typed(&path.display().to_string(), &text));
    if sources.file(file).text.matches(REPLACEMENT_CHARACTER).count() > text.matches(REPLACEMENT_CHARACTER).count() {
        return Err(Error::new(
            ErrorCode::UnreadableFile,
            format!("`{}` holds a control code", path.display()),
            "remove it, or formatting would change it",
        ));
    }
    let refuse = |diagnostics| Error::Mistakes(Diagnostic::all(&Mistakes { diagnostics, sources: sources.clone() }));
    let text = editing::format(file, &sources.file(file).text).map_err(refuse)?;
    Ok(Formatted { differs: text.as_bytes() != bytes, text })
}
