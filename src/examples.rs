//! The games that are built in.

use include_dir::Dir;

use crate::files::EXAMPLES;

/// A game that [`Game::load`](crate::Game::load) finds by its name.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Example {
    /// Such as `hearts`.
    pub name: String,
    /// The path of each file within the game's folder, and its bytes.
    pub files: Vec<(String, &'static [u8])>,
}

impl Example {
    /// In the order of their names.
    pub fn all() -> Vec<Example> {
        let example = |folder: &'static Dir| {
            let name = folder.path().to_string_lossy().into_owned();
            let within = |(path, bytes): (String, _)| (path[name.len() + 1..].to_owned(), bytes);
            Example { files: files_in(folder).into_iter().map(within).collect(), name }
        };
        EXAMPLES.dirs().map(example).collect()
    }
}

fn files_in(folder: &'static Dir) -> Vec<(String, &'static [u8])> {
    let own = folder.files().map(|file| (file.path().to_string_lossy().into_owned(), file.contents()));
    own.chain(folder.dirs().flat_map(files_in)).collect()
}
