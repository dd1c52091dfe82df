//! An added bundle's folder. A new version is made whole beside it, and then takes its place.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use cardlaw::{Error, ErrorCode, ORIGIN_FILE};
use tempfile::TempDir;
use walkdir::WalkDir;

use super::contents::path_within;
use super::merge::Digests;
use super::record::digest;

/// Every file that is in a bundle's folder now, the designer's own too.
#[derive(Default)]
pub struct Installed {
    /// Where each lies, from the folder. A name on the disk need not be in the normal form of its key.
    pub places: BTreeMap<String, PathBuf>,
    pub digests: Digests,
}

impl Installed {
    pub fn read(folder: &Path) -> Result<Installed, Error> {
        let mut installed = Installed::default();
        let refuse = |path: &Path, cause: &dyn std::fmt::Display| {
            Error::new(
                ErrorCode::UnreadableFile,
                format!("cannot update `{}`: {cause}", path.display()),
                "nothing was changed",
            )
        };
        for entry in WalkDir::new(folder).follow_root_links(false) {
            let entry = entry.map_err(|error| refuse(folder, &error))?;
            let (file, path) = (entry.path(), path_within(folder, entry.path()));
            if entry.file_type().is_dir() || path == ORIGIN_FILE {
                continue;
            }
            if !entry.file_type().is_file() {
                return Err(refuse(file, &"it is a link or a device, which an update would not keep"));
            }
            let bytes = fs::read(file).map_err(|error| refuse(file, &error.kind()))?;
            if installed.digests.insert(path.clone(), digest(&path, &bytes)).is_some() {
                return Err(refuse(file, &"another file has the same name, spelt in another way"));
            }
            installed.places.insert(path, file.strip_prefix(folder).unwrap_or(file).to_owned());
        }
        Ok(installed)
    }
}

/// A new version of a folder. Unless it is kept, dropping it puts back what was there.
pub struct Replacement {
    folder: PathBuf,
    /// It is hidden, and lies beside the folder, so that a rename moves a whole version at once.
    scratch: TempDir,
    is_in_place: bool,
}

impl Replacement {
    pub fn new(folder: &Path) -> Result<Replacement, Error> {
        let parent = folder.parent().unwrap_or(folder);
        let scratch =
            fs::create_dir_all(parent).and_then(|()| tempfile::Builder::new().prefix(".add-").tempdir_in(parent));
        let scratch = scratch.map_err(|error| Error::unwritable(parent, error.kind()))?;
        Ok(Replacement { folder: folder.to_owned(), scratch, is_in_place: false })
    }

    fn new_version(&self) -> PathBuf {
        self.scratch.path().join("new")
    }

    fn old_version(&self) -> PathBuf {
        self.scratch.path().join("old")
    }

    /// Where case is ignored, two of a source's files may have one name, and then the second is an error.
    fn create(&self, path: &Path, fill: impl FnOnce(&mut File) -> io::Result<()>) -> Result<(), Error> {
        let place = self.new_version().join(path);
        let made = place.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| File::create_new(&place));
        made.and_then(|mut file| fill(&mut file).and_then(|()| file.sync_all()))
            .map_err(|error| Error::unwritable(&self.folder.join(path), error.kind()))
    }

    pub fn write(&self, path: &str, bytes: &[u8]) -> Result<(), Error> {
        self.create(Path::new(path), |file| file.write_all(bytes))
    }

    /// Copies a file of the present version, with its permissions.
    pub fn carry_over(&self, from: &Path, to: &Path) -> Result<(), Error> {
        self.create(to, |file| {
            let mut old = File::open(self.folder.join(from))?;
            io::copy(&mut old, file)?;
            file.set_permissions(old.metadata()?.permissions())
        })
    }

    pub fn put_in_place(&mut self) -> Result<(), Error> {
        let moved_away = if self.folder.exists() { fs::rename(&self.folder, self.old_version()) } else { Ok(()) };
        moved_away
            .and_then(|()| fs::rename(self.new_version(), &self.folder))
            .map_err(|error| Error::unwritable(&self.folder, error.kind()))?;
        self.is_in_place = true;
        Ok(())
    }

    pub fn keep(mut self) {
        self.is_in_place = false;
        // What cannot be removed is only a hidden copy.
        let _ = fs::remove_dir_all(self.old_version());
    }
}

impl Drop for Replacement {
    fn drop(&mut self) {
        if self.is_in_place {
            let _ = fs::rename(&self.folder, self.new_version());
        }
        // If the old version cannot go back, it must not be deleted with the scratch folder.
        if self.old_version().exists()
            && (self.folder.exists() || fs::rename(self.old_version(), &self.folder).is_err())
        {
            self.scratch.disable_cleanup(true);
        }
    }
}
