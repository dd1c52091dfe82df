//! Loading a game from the disk or from memory.

use cardlaw_lang::syntax::has_scenario;

use crate::decks;
use crate::error::ErrorCode;
use crate::files::{Files, MAIN_FILE, Store, Target};
use crate::{Diagnostic, Error, Game, Options, Sources};

impl Game {
    /// Loads a `.law` file, a folder with `game.law`, or a built-in example by its name.
    pub fn load(game: &str) -> Result<Game, Error> {
        Game::load_with(game, &Options::default())
    }

    /// Like [`Game::load`], with options set and bundles added.
    pub fn load_with(game: &str, options: &Options) -> Result<Game, Error> {
        load_file(&Files, &main_file(&Files, game)?, options)
    }

    /// Loads a game that is all in one text. It may import the standard bundles, and no file.
    pub fn from_text(text: &str) -> Result<Game, Error> {
        Game::from_memory(&Sources::default().text(MAIN_FILE, text), MAIN_FILE, &Options::default())
    }

    /// Like [`Game::load_with`], but it reads `sources` and never the disk. `game` names one of their files or
    /// folders, and `""` is the topmost folder.
    pub fn from_memory(sources: &Sources, game: &str, options: &Options) -> Result<Game, Error> {
        load_file(sources, &main_file(sources, game)?, options)
    }

    /// Loads each file of a folder that is a game by itself: `game.law` first, then those with scenarios, then any
    /// that nothing imports. These are the files that `cardlaw test` runs.
    pub fn load_roots(game: &str, options: &Options) -> Result<Vec<Result<Game, Error>>, Error> {
        roots(&Files, game, options)
    }

    /// Like [`Game::load_roots`], with files as [`Game::from_memory`] finds them.
    pub fn roots_from_memory(
        sources: &Sources,
        game: &str,
        options: &Options,
    ) -> Result<Vec<Result<Game, Error>>, Error> {
        roots(sources, game, options)
    }

    /// Every error and warning of these roots, once each, as `cardlaw check` gives them.
    pub fn check(roots: Vec<Result<Game, Error>>) -> Result<Vec<Diagnostic>, Error> {
        let mut diagnostics: Vec<Diagnostic> = Vec::new();
        for root in roots {
            let mut found = match root {
                Ok(game) => [game.warnings(), decks::mistakes(&game.inner, game.why_decks())].concat(),
                Err(Error::Mistakes(mistakes)) => mistakes,
                Err(other) => return Err(other),
            };
            // Roots share their imports, and may reach one by different paths.
            found.retain(|new| {
                !diagnostics.iter().any(|known| (known.line, &known.message) == (new.line, &new.message))
            });
            diagnostics.extend(found);
        }
        Ok(diagnostics)
    }
}

fn load_file(store: &impl Store, root: &str, options: &Options) -> Result<Game, Error> {
    Ok(Game { changes: options.flags().into(), ..Game::read(store, &options.request_for(store, root))? })
}

fn main_file(store: &impl Store, game: &str) -> Result<String, Error> {
    match store.find(game)? {
        Target::File(root) | Target::Folder { main: Some(root), .. } => Ok(root),
        Target::Folder { .. } => Err(Error::new(
            ErrorCode::UnknownGame,
            format!("the folder `{game}` has no `game.law`"),
            "name one of its files",
        )),
    }
}

/// In a folder, a file with no scenario that another one imports is only a part, and may not stand alone.
fn roots(store: &impl Store, game: &str, options: &Options) -> Result<Vec<Result<Game, Error>>, Error> {
    let (main, files) = match store.find(game)? {
        Target::File(file) => return Ok(vec![load_file(store, &file, options)]),
        Target::Folder { files, .. } if files.is_empty() => {
            return Err(Error::new(
                ErrorCode::UnknownGame,
                format!("the folder `{game}` has no `.law` file"),
                "name a game's own folder",
            ));
        }
        Target::Folder { main, files } => (main, files),
    };
    let read = |file: &String| store.file(file, None).ok();
    let is_root =
        |file: &&String| main.as_ref() == Some(*file) || read(file).is_none_or(|source| has_scenario(&source.text));
    let (roots, others): (Vec<&String>, Vec<&String>) = files.iter().partition(is_root);
    let imported = cardlaw_lang::imported_by(store, &files);
    let is_part = |file: &&String| read(file).is_some_and(|source| imported.contains(&source.key));
    let loose = others.iter().copied().filter(|file| !is_part(file) || roots.is_empty());
    Ok(roots.iter().copied().chain(loose).map(|file| load_file(store, file, options)).collect())
}
