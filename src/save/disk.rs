//! Saves as files.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde_json::Value;
use tempfile::NamedTempFile;

use super::{Save, damaged};
use crate::drafts::{Draft, scratch_file};
use crate::error::ErrorCode;
use crate::files::read_bytes;
use crate::{Error, json};

/// The most bytes that a save may have. It is room for the largest games, with their text escaped.
pub const LARGEST: usize = 64 << 20;

fn bytes_of(path: &Path) -> Result<Vec<u8>, Error> {
    read_bytes(path, LARGEST).map_err(|cause| {
        let message = format!("cannot read `{}`: {cause}", path.display());
        Error::new(ErrorCode::UnreadableFile, message, "name a file that `save` wrote")
    })
}

/// Reads a save without playing it again.
pub fn read(path: &Path) -> Result<Save, Error> {
    Save::from_bytes(&bytes_of(path)?)
}

/// Reads a JSON file that has a save inside it, within the same limits. [`Save::from_json`] takes that part.
pub fn read_json(path: &Path) -> Result<Value, Error> {
    json::parse(&String::from_utf8_lossy(&bytes_of(path)?)).map_err(damaged)
}

fn draft(save: &Save, folder: &Path) -> io::Result<NamedTempFile> {
    let mut file = scratch_file(folder)?;
    file.write_all(save.text().as_bytes())?;
    file.as_file().sync_all()?;
    Ok(file)
}

pub fn write(save: &Save, path: &Path) -> Result<(), Error> {
    if path.metadata().is_ok_and(|taken| !taken.is_file() || taken.len() > 0) && read(path).is_err() {
        let message = format!("`{}` exists, and is not a save that this cardlaw can read", path.display());
        return Err(Error::new(ErrorCode::FileExists, message, "it has not been changed; choose another name"));
    }
    Draft::new(path)?.finish_with(&save.text())
}

/// Replaces a file that [`write_new`] made.
pub fn rewrite(save: &Save, path: &Path) -> io::Result<()> {
    draft(save, &Path::new(".").join(path).with_file_name(""))?.persist(path)?;
    Ok(())
}

/// How the files of a game with this title start.
pub fn stem(title: &str) -> String {
    let title = title.to_lowercase();
    let words: Vec<&str> =
        title.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    if words.is_empty() { "game".to_owned() } else { words.join("-").chars().take(40).collect() }
}

/// Writes under the game's name, in the working folder or else the temporary one, and replaces nothing. Gives
/// the file's path.
pub fn write_new(save: &Save) -> io::Result<PathBuf> {
    let stem = stem(&save.game) + if save.note.is_some() { "-note" } else { "" };
    let write_in = |folder: &Path| {
        let (mut file, mut number) = (draft(save, &Path::new(".").join(folder))?, 1);
        loop {
            let path = folder.join(format!("{stem}-{number}.save.json"));
            match file.persist_noclobber(&path) {
                Ok(_) => return Ok(path),
                Err(taken) if taken.error.kind() == io::ErrorKind::AlreadyExists => {
                    (file, number) = (taken.file, number + 1)
                }
                Err(failure) => return Err(failure.error),
            }
        }
    };
    write_in(Path::new("")).or_else(|_| write_in(&std::env::temp_dir()))
}
