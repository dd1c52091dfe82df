//! A file is written beside its place and then renamed, so a crash or a full disk spoils no earlier one.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::Error;

pub struct Draft {
    file: NamedTempFile,
    pub path: PathBuf,
}

pub fn unwritable(path: &Path, cause: impl std::fmt::Display) -> Error {
    Error::request(format!("cannot write `{}`: {cause}", path.display()), "choose another place")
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
            return Err(unwritable(path, "it names a folder, a device or a read-only file"));
        }
        let target = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let folder = target.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let file = scratch_file(folder).map_err(|error| unwritable(path, error.kind()))?;
        let kept = earlier.map_or(Ok(()), |earlier| file.as_file().set_permissions(earlier.permissions()));
        kept.map(|()| Draft { file, path: target }).map_err(|error| unwritable(path, error.kind()))
    }

    pub fn handle(&self) -> Result<File, Error> {
        self.file.as_file().try_clone().map_err(|error| unwritable(&self.path, error.kind()))
    }

    pub fn finish_with(mut self, text: &str) -> Result<(), Error> {
        let written = self.file.write_all(text.as_bytes()).and_then(|()| self.file.as_file().sync_all());
        written
            .and_then(|()| Ok(self.file.persist(&self.path)?))
            .map(drop)
            .map_err(|error| unwritable(&self.path, error.kind()))
    }
}
