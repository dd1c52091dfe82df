//! Running the scenarios of a bundle, and of the game that has it.

use std::path::{Path, PathBuf};

use cardlaw::{Diagnostic, Error, Game, Options, Severity, Tested};
use serde::Serialize;

use super::contents::Contents;

#[derive(Default, Serialize)]
pub struct Trial {
    pub scenarios: Vec<Tested>,
    /// The errors of the files that did not load.
    pub mistakes: Vec<Diagnostic>,
}

impl Trial {
    fn run(&mut self, root: Result<Game, Error>) {
        match root.and_then(|game| game.run_scenarios()) {
            Ok(tested) => self.scenarios.extend(tested),
            Err(error) => self.note(error.diagnostics()),
        }
    }

    /// Several files may import the one that has a mistake.
    fn note(&mut self, found: &[Diagnostic]) {
        for mistake in found.iter().filter(|found| found.severity == Severity::Error) {
            if !self.mistakes.contains(mistake) {
                self.mistakes.push(mistake.clone());
            }
        }
    }

    /// A file with no scenario and no game may need names that only a game gives, so only its grammar is checked.
    pub fn of_bundle(contents: &Contents) -> Trial {
        let mut trial = Trial::default();
        for (path, outline) in &contents.outlines {
            trial.note(&outline.mistakes);
            if outline.has_scenarios || outline.title.is_some() {
                trial.run(Game::from_memory(&contents.sources, path, &Options::default()));
            }
        }
        trial
    }

    /// What `cardlaw test` runs in each of these folders.
    pub fn of_folders(folders: &[&Path]) -> Trial {
        let mut trial = Trial::default();
        for folder in folders {
            let roots = Game::load_roots(&folder.to_string_lossy(), &Options::default());
            roots.into_iter().flatten().for_each(|root| trial.run(root));
        }
        trial
    }

    /// Only what has gone wrong since `earlier`. If a file did not load then, nothing is known of its scenarios.
    pub fn since(mut self, earlier: &Trial) -> Trial {
        self.scenarios.retain(|now| {
            let then = earlier.scenarios.iter().find(|then| (&then.file, &then.name) == (&now.file, &now.name));
            !now.passed && then.map_or(earlier.mistakes.is_empty(), |then| then.passed)
        });
        self.mistakes.retain(|now| {
            !earlier.mistakes.iter().any(|then| (&then.file, &then.message) == (&now.file, &now.message))
        });
        self
    }

    pub fn is_sound(&self) -> bool {
        self.mistakes.is_empty() && self.scenarios.iter().all(|scenario| scenario.passed)
    }

    /// Each mistake and each failure, for a terminal.
    pub fn failures(&self) -> String {
        let failed = self.scenarios.iter().filter_map(|scenario| Some((&scenario.name, scenario.failure.as_ref()?)));
        let failed = failed.map(|(name, failure)| format!("FAILED {name}\n\n{}\n", failure.rendered()));
        let mistakes =
            if self.mistakes.is_empty() { String::new() } else { Diagnostic::render_all(&self.mistakes) + "\n" };
        mistakes + &failed.collect::<String>()
    }
}

/// What `check` would newly say of the game if it imported one of these files, such as a clash of names.
pub fn with_game(game: &Path, files: impl Iterator<Item = PathBuf>) -> Vec<Diagnostic> {
    let check = |options: &Options| Game::load_with(&game.to_string_lossy(), options).map(|game| game.warnings());
    let Ok(mut found) = check(&Options::default()) else { return Vec::new() };
    let known = found.len();
    for file in files {
        let together = check(&Options::default().with(&file.to_string_lossy()));
        let mut new = together.unwrap_or_else(|error| error.diagnostics().to_vec());
        new.retain(|own| !found.contains(own));
        found.extend(new);
    }
    found.split_off(known)
}
