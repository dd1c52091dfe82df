//! Watches the game's files.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::SystemTime;

use cardlaw::table::{Image, is_game_file, source_paths};
use cardlaw::{Error, Game};

use crate::cli::setup::GameArgs;

/// Each card's, as the game last loaded. The server reads them without waiting for the session.
#[derive(Clone, Default)]
pub struct Images(Arc<Mutex<Arc<BTreeMap<String, Image>>>>);

impl Images {
    pub fn now(&self) -> Arc<BTreeMap<String, Image>> {
        Arc::clone(&self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }

    fn replace(&self, images: BTreeMap<String, Image>) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = Arc::new(images);
    }
}

pub struct Watch {
    /// They name no game at a table that was opened on a save alone.
    files: GameArgs,
    pub images: Images,
    /// Whole folders are watched, since editors save by replacing a file, and an import may name one yet to be made.
    folders: BTreeSet<PathBuf>,
    has_read: bool,
    stamps: Vec<(PathBuf, u64, Option<SystemTime>)>,
}

impl Watch {
    pub fn new(files: GameArgs) -> Watch {
        Watch { files, images: Images::default(), folders: BTreeSet::new(), has_read: false, stamps: Vec::new() }
    }

    /// Reads the files the first time, and then if any has changed.
    pub fn changed_files(&mut self) -> Option<Vec<Result<Game, Error>>> {
        let stamps = self.stamps();
        if self.files.game.is_empty() || self.has_read && stamps == self.stamps {
            return None;
        }
        (self.stamps, self.has_read) = (stamps, true);
        let roots = self.read();
        // Files that have only now come to be watched are no change.
        let known: BTreeSet<PathBuf> = self.stamps.iter().map(|(path, ..)| path.clone()).collect();
        let now = self.stamps();
        self.stamps.retain(|(path, ..)| now.iter().any(|(own, ..)| own == path));
        self.stamps.extend(now.into_iter().filter(|(path, ..)| !known.contains(path)));
        self.stamps.sort();
        Some(roots)
    }

    fn read(&mut self) -> Vec<Result<Game, Error>> {
        let roots = self.files.load_roots().unwrap_or_else(|error| vec![Err(error)]);
        let paths = roots.iter().flat_map(source_paths).filter_map(|path| path.canonicalize().ok());
        self.folders.extend(paths.filter_map(|path| Some(path.parent()?.to_owned())));
        if let Some(Ok(game)) = roots.first() {
            self.images.replace(game.images());
        }
        roots
    }

    fn stamps(&self) -> Vec<(PathBuf, u64, Option<SystemTime>)> {
        let entries = self.folders.iter().flat_map(std::fs::read_dir).flatten().flatten().map(|entry| entry.path());
        // A spreadsheet program keeps a lock beside a workbook, under a name with the same ending.
        let entries =
            entries.filter(|path| !path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"~$")));
        let images: Vec<PathBuf> = self.images.now().values().map(|image| image.path().to_owned()).collect();
        let stamp = |path: PathBuf| path.metadata().ok().map(|facts| (path, facts.len(), facts.modified().ok()));
        let mut stamps: Vec<_> = entries.filter(|path| is_game_file(path)).chain(images).filter_map(stamp).collect();
        stamps.sort();
        stamps.dedup();
        stamps
    }
}
