//! The game's files as they last loaded.

use std::collections::BTreeSet;
use std::path::Path;

use cardlaw_lang::split_tab;

use crate::{Diagnostic, Error, Game};

/// The paths that a game was read from, or that have its mistakes, for a [`Storage`](super::Storage) that watches them.
pub fn source_paths(root: &Result<Game, Error>) -> Vec<&Path> {
    let names: Vec<&String> = match root {
        Ok(game) => game.sources().files().map(|(_, file)| &file.key).collect(),
        Err(error) => error.diagnostics().iter().filter_map(|mistake| mistake.file.as_ref()).collect(),
    };
    names.into_iter().map(|name| Path::new(split_tab(name).0)).collect()
}

#[derive(Default)]
pub struct LoadedFiles {
    /// The game, and then each file with scenarios, as they last loaded.
    games: Vec<Game>,
    /// Why the game does not load now.
    pub mistakes: Option<Error>,
    /// Why some other file does not, though the game does.
    pub scenario_mistakes: Option<Error>,
    /// The game's, as it last loaded.
    pub warnings: Vec<Diagnostic>,
    /// How often the files have been read.
    pub readings: u64,
}

impl LoadedFiles {
    /// For a table that has no files.
    pub fn holding(game: &Game) -> LoadedFiles {
        LoadedFiles { games: vec![game.clone()], warnings: game.reading_warnings(), ..LoadedFiles::default() }
    }

    /// The game that has this scenario, or else the game itself.
    pub fn game(&self, scenario: Option<&str>) -> Option<&Game> {
        scenario.and_then(|name| self.games.iter().find(|game| game.scenario(name).is_some())).or(self.games.first())
    }

    pub fn scenarios(&self) -> Vec<&str> {
        let mut seen = BTreeSet::new();
        self.games.iter().flat_map(Game::scenarios).filter(|name| seen.insert(*name)).collect()
    }

    pub fn update(&mut self, roots: Vec<Result<Game, Error>>) {
        let first = roots.iter().enumerate().find_map(|(at, root)| Some((at, root.as_ref().err()?.clone())));
        (self.mistakes, self.scenario_mistakes) = match first {
            Some((0, error)) => (Some(error), None),
            other => (None, other.map(|(_, error)| error)),
        };
        self.readings += 1;
        if let Some(Ok(game)) = roots.first() {
            self.warnings = game.warnings();
            self.games = roots.into_iter().flatten().collect();
        }
    }
}
