//! A file is written beside its place and then renamed, so a crash or a full disk spoils no earlier one.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::Error;
use crate::files::is_law_file;

/// The byte order mark of UTF-8.
pub const MARK: &[u8] = "\u{feff}".as_bytes();

/// A file that takes its name only once it is whole. If it is dropped before then, nothing has changed.
#[derive(Debug)]
pub struct Draft {
    file: NamedTempFile,
    pub(crate) path: PathBuf,
}

/// Made as any file is, and not readable by its owner alone.
pub fn scratch_file(folder: &Path) -> io::Result<NamedTempFile> {
    tempfile::Builder::new().make_in(folder, |name| File::create_new(name))
}

impl Draft {
    /// If `path` is a link, it is the file at its far end that is replaced.
    pub fn new(path: &Path) -> Result<Draft, Error> {
        let earlier = path.metadata().ok();
        if earlier.as_ref().is_some_and(|taken| !taken.is_file() || taken.permissions().readonly()) {
            return Err(Error::unwritable(path, "it names a folder, a device or a read-only file"));
        }
        let target = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let folder = target.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let file = scratch_file(folder).map_err(|error| Error::unwritable(path, error.kind()))?;
        let kept = earlier.map_or(Ok(()), |earlier| file.as_file().set_permissions(earlier.permissions()));
        kept.map(|()| Draft { file, path: target }).map_err(|error| Error::unwritable(path, error.kind()))
    }

    /// Replaces only a file that is empty or starts with `opening`, since a slip must not lose a game's rules, cards or
    /// saves. `what` names such a file in the error, as `report` does.
    pub fn replacing(path: &Path, opening: &str, what: &str) -> Result<Draft, Error> {
        let opens_alike = || {
            let mut start = Vec::new();
            let read = File::open(path)
                .and_then(|file| file.take((MARK.len() + opening.len()) as u64).read_to_end(&mut start));
            read.is_ok()
                && (start.is_empty() || start.strip_prefix(MARK).unwrap_or(&start).starts_with(opening.as_bytes()))
        };
        if is_law_file(path) {
            Err(Error::unwritable(path, "it names a file of rules"))
        } else if path.is_file() && !opens_alike() {
            Err(Error::unwritable(path, format!("it holds something other than the {what} of an earlier run")))
        } else {
            Draft::new(path)
        }
    }

    pub(crate) fn handle(&self) -> Result<File, Error> {
        self.file.as_file().try_clone().map_err(|error| Error::unwritable(&self.path, error.kind()))
    }

    /// Writes the text, and puts the file in its place.
    pub fn finish_with(mut self, text: &str) -> Result<(), Error> {
        let written = self.file.write_all(text.as_bytes()).and_then(|()| self.file.as_file().sync_all());
        written
            .and_then(|()| Ok(self.file.persist(&self.path)?))
            .map(drop)
            .map_err(|error| Error::unwritable(&self.path, error.kind()))
    }
}
