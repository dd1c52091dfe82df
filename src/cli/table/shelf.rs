//! The game's files as they are now.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::cli::setup::GameArgs;
use crate::files::is_game_file;
use crate::{Error, Game};

pub struct Shelf {
    /// Nothing, at a table that was opened on a save alone.
    files: Option<GameArgs>,
    /// The game, and then each file with scenarios, as they last loaded.
    games: Vec<Game>,
    /// Why they do not all load now.
    pub mistakes: Option<Error>,
    /// Whole folders are watched, since editors save by replacing a file, and an import may name one yet to be made.
    folders: BTreeSet<PathBuf>,
    stamps: Vec<(PathBuf, u64, Option<SystemTime>)>,
}

impl Shelf {
    pub fn holding(game: &Game) -> Shelf {
        Shelf { files: None, games: vec![game.clone()], mistakes: None, folders: BTreeSet::new(), stamps: Vec::new() }
    }

    pub fn watching(files: GameArgs) -> Shelf {
        let mut shelf = Shelf {
            files: Some(files),
            games: Vec::new(),
            mistakes: None,
            folders: BTreeSet::new(),
            stamps: Vec::new(),
        };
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
        }
        has_changed
    }

    fn read(&mut self) {
        let Some(files) = &self.files else { return };
        let roots = files.load_roots().unwrap_or_else(|error| vec![Err(error)]);
        self.mistakes = roots.iter().find_map(|root| root.as_ref().err()).cloned();
        let read = roots.iter().flatten().flat_map(|game| game.sources().files()).map(|(_, file)| &file.key);
        let faulty = self.mistakes.iter().flat_map(Error::diagnostics).filter_map(|mistake| mistake.file.as_ref());
        let paths =
            read.chain(faulty).filter_map(|path| Path::new(cardlaw_lang::split_tab(path).0).canonicalize().ok());
        self.folders.extend(paths.filter_map(|path| Some(path.parent()?.to_owned())));
        if roots.first().is_some_and(Result::is_ok) {
            self.games = roots.into_iter().flatten().collect();
        }
    }

    fn stamps(&self) -> Vec<(PathBuf, u64, Option<SystemTime>)> {
        let entries = self.folders.iter().flat_map(std::fs::read_dir).flatten().flatten().map(|entry| entry.path());
        // A spreadsheet program keeps a lock beside a workbook, under a name with the same ending.
        let entries =
            entries.filter(|path| !path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"~$")));
        let stamp = |path: PathBuf| path.metadata().ok().map(|facts| (path, facts.len(), facts.modified().ok()));
        let mut stamps: Vec<_> = entries.filter(|path| is_game_file(path)).filter_map(stamp).collect();
        stamps.sort();
        stamps
    }
}
