//! The game's files as they are now.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use crate::art::Image;
use crate::cli::setup::GameArgs;
use crate::files::is_game_file;
use crate::{Diagnostic, Error, Game};

#[derive(Default)]
pub struct Shelf {
    /// Nothing, at a table that was opened on a save alone.
    files: Option<GameArgs>,
    /// The game, and then each file with scenarios, as they last loaded.
    games: Vec<Game>,
    /// Why the game does not load now.
    pub mistakes: Option<Error>,
    /// Why some other file does not, though the game does.
    pub scenario_mistakes: Option<Error>,
    /// The game's, as it last loaded.
    pub warnings: Vec<Diagnostic>,
    pub images: Arc<BTreeMap<String, Image>>,
    /// How often the files have been read.
    pub readings: u64,
    /// Whole folders are watched, since editors save by replacing a file, and an import may name one yet to be made.
    folders: BTreeSet<PathBuf>,
    stamps: Vec<(PathBuf, u64, Option<SystemTime>)>,
}

impl Shelf {
    pub fn holding(game: &Game) -> Shelf {
        Shelf { games: vec![game.clone()], warnings: game.reading_warnings(), ..Shelf::default() }
    }

    pub fn watching(files: GameArgs) -> Shelf {
        let mut shelf = Shelf { files: Some(files), ..Shelf::default() };
        shelf.read();
        shelf.stamps = shelf.stamps();
        shelf
    }

    /// The game that has this scenario, or else the game itself.
    pub fn game(&self, scenario: Option<&str>) -> Option<&Game> {
        scenario.and_then(|name| self.games.iter().find(|game| game.scenario(name).is_some())).or(self.games.first())
    }

    pub fn scenarios(&self) -> Vec<&str> {
        let mut seen = BTreeSet::new();
        let all = self.games.iter().flat_map(|game| &game.inner.code().scenarios);
        all.map(|scenario| &*scenario.name).filter(|name| seen.insert(*name)).collect()
    }

    /// Reads the files again if any has changed, and gives whether one had.
    pub fn refresh(&mut self) -> bool {
        let stamps = self.stamps();
        let has_changed = stamps != self.stamps;
        if has_changed {
            self.stamps = stamps;
            self.read();
            // Files that have only now come to be watched are no change.
            let known: BTreeSet<PathBuf> = self.stamps.iter().map(|(path, ..)| path.clone()).collect();
            let now = self.stamps();
            self.stamps.retain(|(path, ..)| now.iter().any(|(own, ..)| own == path));
            self.stamps.extend(now.into_iter().filter(|(path, ..)| !known.contains(path)));
            self.stamps.sort();
        }
        has_changed
    }

    fn read(&mut self) {
        let Some(files) = &self.files else { return };
        let roots = files.load_roots().unwrap_or_else(|error| vec![Err(error)]);
        let first = roots.iter().enumerate().find_map(|(at, root)| Some((at, root.as_ref().err()?.clone())));
        (self.mistakes, self.scenario_mistakes) = match first {
            Some((0, error)) => (Some(error), None),
            other => (None, other.map(|(_, error)| error)),
        };
        self.readings += 1;
        let read = roots.iter().flatten().flat_map(|game| game.sources().files()).map(|(_, file)| &file.key);
        let faulty = self.mistakes.iter().chain(&self.scenario_mistakes).flat_map(Error::diagnostics);
        let faulty = faulty.filter_map(|mistake| mistake.file.as_ref());
        let paths =
            read.chain(faulty).filter_map(|path| Path::new(cardlaw_lang::split_tab(path).0).canonicalize().ok());
        self.folders.extend(paths.filter_map(|path| Some(path.parent()?.to_owned())));
        if let Some(Ok(game)) = roots.first() {
            (self.warnings, self.images) = (game.warnings(), Arc::new(game.images()));
            self.games = roots.into_iter().flatten().collect();
        }
    }

    fn stamps(&self) -> Vec<(PathBuf, u64, Option<SystemTime>)> {
        let entries = self.folders.iter().flat_map(std::fs::read_dir).flatten().flatten().map(|entry| entry.path());
        // A spreadsheet program keeps a lock beside a workbook, under a name with the same ending.
        let entries =
            entries.filter(|path| !path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"~$")));
        let images = self.images.values().map(|image| image.path.clone());
        let stamp = |path: PathBuf| path.metadata().ok().map(|facts| (path, facts.len(), facts.modified().ok()));
        let mut stamps: Vec<_> = entries.filter(|path| is_game_file(path)).chain(images).filter_map(stamp).collect();
        stamps.sort();
        stamps.dedup();
        stamps
    }
}
