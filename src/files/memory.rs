//! A game's files, held in memory.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use cardlaw_lang::english::{excerpt, suggest};
use cardlaw_lang::source::{self as lang, SourceFile, Unreadable, normal_form};
use cardlaw_lang::{limits, split_tab};

use super::{Files, Store, Target, source_from, tidy_path};
use crate::Error;
use crate::error::ErrorCode;

/// Starts a file's key, so that none is taken for a standard bundle or for a path on the disk.
const IN_MEMORY: &str = "memory:";

/// A game's files in memory, each under a path such as `game.law` or `decks/red.txt`. They import one another as they
/// would on a disk, and may import the standard bundles.
///
/// ```
/// use cardlaw::{Game, Options, Sources};
///
/// let sources = Sources::default()
///     .text("game.law", r#"import "rules/leduc.law"."#)
///     .text("rules/leduc.law", include_str!("../../examples/leduc/game.law"));
/// let game = Game::from_memory(&sources, "game.law", &Options::default())?;
/// assert_eq!(game.players(), 2..=2);
/// # Ok::<(), cardlaw::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Sources {
    files: BTreeMap<String, Contents>,
}

type Reader = fn(&[u8], String, String, Option<&str>) -> Result<SourceFile, Unreadable>;

#[derive(Clone, Debug)]
enum Contents {
    Text(Arc<str>),
    /// With their reader, so that a program which gives only texts is linked without the code for workbooks.
    Bytes(Arc<[u8]>, Reader),
}

fn tidy(path: &Path) -> Option<String> {
    tidy_path(path).map(|path| normal_form(&path).into_owned())
}

impl Sources {
    /// Adds rules, a CSV or TSV sheet, or a deck list, in place of any file at that path.
    #[must_use]
    pub fn text(self, path: &str, text: &str) -> Sources {
        self.add(path, Contents::Text(text.trim_start_matches('\u{feff}').into()))
    }

    /// Adds a file as it would lie on a disk: a workbook, or a text in any encoding.
    #[must_use]
    pub fn bytes(self, path: &str, bytes: &[u8]) -> Sources {
        self.add(path, Contents::Bytes(bytes.into(), source_from))
    }

    fn add(mut self, path: &str, contents: Contents) -> Sources {
        self.files.insert(tidy(Path::new(path)).unwrap_or_else(|| path.to_owned()), contents);
        self
    }
}

impl lang::Sources for Sources {
    fn file(&self, path: &str, importer: Option<&str>) -> Result<SourceFile, Unreadable> {
        let (path, tab) = split_tab(path);
        let beside = importer.and_then(|key| Path::new(key.strip_prefix(IN_MEMORY)?).parent());
        let name = tidy(&beside.unwrap_or(Path::new("")).join(path)).ok_or("it lies above the topmost folder")?;
        let key = format!("{IN_MEMORY}{name}");
        match self.files.get(&name).ok_or("there is no such file")? {
            Contents::Text(text) => Ok(SourceFile { key, name, text: Arc::clone(text), guess: None }),
            Contents::Bytes(bytes, _) if bytes.len() > limits::FILE_BYTES => {
                Err(format!("it is larger than {} MiB", limits::FILE_BYTES >> 20).into())
            }
            Contents::Bytes(bytes, read) => read(bytes, key, name, tab),
        }
    }

    fn bundle(&self, name: &str) -> Option<SourceFile> {
        Files.bundle(name)
    }

    fn bundle_names(&self) -> Vec<String> {
        Files.bundle_names()
    }
}

impl Store for Sources {
    fn find(&self, game: &str) -> Result<Target, Error> {
        let missing = || {
            let help = suggest(game, self.files.keys().map(String::as_str), "add it with `Sources::text`");
            Error::new(
                ErrorCode::UnknownGame,
                format!("`{}` is no file or folder of these sources", excerpt(game)),
                help,
            )
        };
        let path = tidy(Path::new(game)).ok_or_else(missing)?;
        if self.files.contains_key(&path) {
            return Ok(Target::File(path));
        }
        let inside: Vec<PathBuf> =
            self.files.keys().map(PathBuf::from).filter(|file| file.parent() == Some(Path::new(&path))).collect();
        if inside.is_empty() { Err(missing()) } else { Ok(Target::folder(inside)) }
    }
}
