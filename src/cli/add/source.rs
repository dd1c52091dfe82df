//! Finds a bundle's source, and fetches it if it is a repository.

use std::path::{Component, Path, PathBuf};

use cardlaw::text::excerpt;
use cardlaw::{Error, ErrorCode};

use super::git;
use super::record::Origin;

/// A source, on this machine's disk.
pub struct Source {
    /// Nothing outside this folder is read.
    pub root: PathBuf,
    /// The bundle's folder or file, within `root`.
    pub bundle: PathBuf,
    pub commit: Option<String>,
}

fn no_such_source(source: &str) -> Error {
    Error::new(
        ErrorCode::CannotFetch,
        format!("`{}` is no folder, `.law` file or git address", excerpt(source)),
        "an address looks like `https://example.org/weather.git` or `git@example.org:weather.git`",
    )
}

impl Origin {
    /// From what was typed in the current folder, for the game in the folder `game`.
    pub fn typed(source: &str, reference: Option<String>, path: Option<String>, game: &Path) -> Result<Origin, Error> {
        let Ok(full) = Path::new(source).canonicalize() else {
            if !git::is_address(source) {
                return Err(no_such_source(source));
            }
            return Ok(Origin { source: source.to_owned(), git: true, reference, path });
        };
        let is_bare = full.join("HEAD").is_file() && full.join("objects").is_dir();
        let from_game = game.canonicalize().ok().and_then(|game| pathdiff::diff_paths(&full, game));
        let place = from_game.filter(|_| Path::new(source).is_relative()).unwrap_or(full);
        let source = place.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
        Ok(Origin { source, git: is_bare || reference.is_some(), reference, path })
    }

    /// The last part of its path or address, with no ending.
    pub fn name(&self) -> &str {
        let parts = [&self.source].into_iter().chain(&self.path).flat_map(|path| path.split(['/', '\\', ':']));
        let last = parts.rev().find(|part| !["", ".", "..", ".git"].contains(part)).unwrap_or_default();
        last.trim_end_matches(".git").trim_end_matches(".law")
    }

    /// A repository is checked out under `scratch`.
    pub fn fetch(&self, game: &Path, scratch: &Path) -> Result<Source, Error> {
        let local = game.join(&self.source).canonicalize().ok();
        let (place, commit) = match (self.git, local) {
            (false, Some(_)) if self.reference.is_some() => {
                let message = format!("`{}` was added as a folder, which has no branches", self.source);
                return Err(Error::request(
                    message,
                    "leave out the `ref`, or write `\"git\": true` beside the `source`",
                ));
            }
            (false, Some(place)) => (place, None),
            (false, None) => {
                let help = "if it has moved, change the `source` in the bundle's `origin.json`";
                return Err(Error::new(
                    ErrorCode::CannotFetch,
                    format!("there is no folder or file `{}`", excerpt(&self.source)),
                    help,
                ));
            }
            (true, local) => {
                let address = local.map_or_else(|| self.source.clone(), |path| path.to_string_lossy().into_owned());
                let checkout = scratch.join("repository");
                let commit = git::fetch(&address, self.reference.as_deref(), &checkout)?;
                (checkout.canonicalize().unwrap_or(checkout), Some(commit))
            }
        };
        let root = place.parent().filter(|_| place.is_file()).unwrap_or(&place).to_owned();
        let Some(path) = &self.path else { return Ok(Source { root, bundle: place, commit }) };

        let path = path.replace('\\', "/");
        let is_plain =
            Path::new(&path).components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
        let bundle = place.join(&path).canonicalize().ok().filter(|bundle| is_plain && bundle.starts_with(&root));
        let bundle = bundle.ok_or_else(|| {
            let message =
                format!("`{}` has no folder or file `{}`", git::without_secrets(&self.source), excerpt(&path));
            Error::new(ErrorCode::CannotFetch, message, "`--path` starts at the top of the source, and stays within it")
        })?;
        Ok(Source { root, bundle, commit })
    }
}
