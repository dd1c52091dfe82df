//! Where `.law` files come from: the disk, memory, and the bundles and examples built into the binary.

pub mod archive;
pub mod memory;
mod text;
mod workbook;

use std::fs;
use std::path::{Component, Path, PathBuf, Prefix};

use cardlaw_lang::english::suggest;
use cardlaw_lang::source::{SourceFile, Sources, Unreadable, normal_form};
use cardlaw_lang::{is_sheet_name, is_workbook_name, limits, split_tab, with_tab};
use include_dir::{Dir, include_dir};
pub use text::{Decoded, decode};

use crate::Error;
use crate::error::ErrorCode;

static BUNDLES: Dir = include_dir!("$OUT_DIR/stdlib");
pub static EXAMPLES: Dir = include_dir!("$CARGO_MANIFEST_DIR/examples");

/// Starts the path of a built-in example's file.
const BUILT_IN: &str = "built-in:";
pub const MAIN_FILE: &str = "game.law";
const OTHER_FILE: &str = "a game is made only of `.law` files, `.csv`, `.tsv`, `.xlsx` or `.ods` sheets, and `.txt` deck lists in a folder called `decks`";
const OTHER_WORKBOOKS: [&str; 5] = ["xls", "xlsm", "xlsb", "numbers", "fods"];
const DECKS: &str = "decks";
const LONGEST_PATH: usize = 1_000;

/// Sources that can be searched for a game.
pub trait Store: Sources {
    /// What a `GAME` argument names.
    fn find(&self, game: &str) -> Result<Target, Error>;
}

/// The disk, and the built-in examples.
pub struct Files;

impl Store for Files {
    fn find(&self, game: &str) -> Result<Target, Error> {
        Target::find(game).ok_or_else(|| {
            let help = suggest(game, example_names(), "or give a `.law` file, or a folder with `game.law`");
            Error::new(ErrorCode::UnknownGame, format!("`{game}` is no file, folder or built-in example"), help)
        })
    }
}

impl Sources for Files {
    fn file(&self, path: &str, importer: Option<&str>) -> Result<SourceFile, Unreadable> {
        if path.len() > LONGEST_PATH {
            return Err("its path is too long".into());
        }
        let (path, tab) = split_tab(path);
        if importer.is_some() && is_on_network(Path::new(path)) {
            return Err(Unreadable::new("it lies on another computer", "copy it beside the game"));
        }
        let beside = importer.and_then(|importer| Path::new(importer).parent());
        let path = beside.map_or_else(|| PathBuf::from(path), |folder| folder.join(path));
        match path.to_str().and_then(|path| path.strip_prefix(BUILT_IN)) {
            Some(inside) => example_file(Path::new(inside)).ok_or_else(|| "there is no such file".into()),
            None => disk_file(&path, tab, importer.is_none()),
        }
    }

    fn bundle(&self, name: &str) -> Option<SourceFile> {
        let text = BUNDLES.get_file(format!("{name}.law"))?.contents_utf8()?;
        Some(SourceFile { key: format!("std.{name}"), name: format!("std.{name}"), text: text.into(), guess: None })
    }

    fn bundle_names(&self) -> Vec<String> {
        let names = BUNDLES.files().filter_map(|file| file.path().to_str()?.strip_suffix(".law"));
        let mut names: Vec<String> = names.map(str::to_owned).collect();
        names.sort();
        names
    }
}

/// A path with no `.` or `..`, unless it climbs out of the topmost folder.
pub fn tidy_path(path: &Path) -> Option<String> {
    let mut parts = Vec::new();
    for part in path.components() {
        match part {
            Component::ParentDir => drop(parts.pop()?),
            Component::Normal(name) => parts.push(name.to_str()?),
            _ => {}
        }
    }
    Some(parts.join("/"))
}

fn example_file(path: &Path) -> Option<SourceFile> {
    let name = tidy_path(path)?;
    Some(SourceFile {
        key: format!("{BUILT_IN}{name}"),
        text: EXAMPLES.get_file(&name)?.contents_utf8()?.into(),
        name,
        guess: None,
    })
}

/// Windows would contact the computer that such a path names, and a game must not reach the network.
pub fn is_on_network(path: &Path) -> bool {
    let is_drive = |prefix: Prefix| matches!(prefix, Prefix::Disk(_) | Prefix::VerbatimDisk(_));
    matches!(path.components().next(), Some(Component::Prefix(prefix)) if !is_drive(prefix.kind()))
}

fn disk_file(path: &Path, tab: Option<&str>, is_named_by_user: bool) -> Result<SourceFile, Unreadable> {
    let path = &as_on_disk(path)?;
    if !is_named_by_user && !is_game_file(path) {
        let is_other_workbook =
            path.extension().is_some_and(|ending| OTHER_WORKBOOKS.iter().any(|own| ending.eq_ignore_ascii_case(own)));
        return Err(if is_other_workbook {
            Unreadable::new(OTHER_FILE, "save it as `.xlsx`")
        } else {
            OTHER_FILE.into()
        });
    }
    let (bytes, full) = (read_game_file(path)?, fs::canonicalize(path).map_err(cause)?);
    let here = std::env::current_dir().and_then(fs::canonicalize).unwrap_or_default();
    let name = if is_named_by_user { path } else { full.strip_prefix(here).unwrap_or(&full) };
    let (key, name) = (full.to_string_lossy().into_owned(), name.display().to_string());
    source_from(&bytes, key, name, tab)
}

fn source_from(bytes: &[u8], key: String, name: String, tab: Option<&str>) -> Result<SourceFile, Unreadable> {
    if is_workbook_name(&key) {
        let tab = workbook::read(bytes, tab)?;
        // A game may import several tabs of one workbook.
        let (key, name) =
            if tab.is_only { (key, name) } else { (with_tab(&key, &tab.name), with_tab(&name, &tab.name)) };
        return Ok(SourceFile { key, name, text: tab.csv.into(), guess: tab.guess });
    }
    let Decoded { text, guess } = decode(bytes)?;
    Ok(SourceFile { key, name, text: text.into(), guess })
}

/// Some systems keep a name's accents decomposed, and an import is read in its normal form.
pub fn as_on_disk(path: &Path) -> Result<PathBuf, String> {
    let (Some(folder), Some(name), false) = (path.parent(), path.file_name(), path.exists()) else {
        return Ok(path.to_owned());
    };
    let (folder, name) = (as_on_disk(folder)?, name.to_string_lossy());
    let entries = fs::read_dir(Path::new(".").join(&folder)).into_iter().flatten().flatten();
    let spelt =
        entries.map(|entry| (normal_form(&entry.file_name().to_string_lossy()).into_owned(), entry.file_name()));
    let alike: Vec<_> = spelt.filter(|(own, _)| own.to_lowercase() == name.to_lowercase()).collect();
    match (alike.iter().find(|(own, _)| *own == name), alike.first()) {
        (Some((_, own)), _) => Ok(folder.join(own)),
        (None, Some((own, _))) => Err(format!("`{name}` is in the wrong case for `{own}`")),
        (None, None) if name.contains('\\') => Err("there is no such file; folders are parted by `/`".to_owned()),
        (None, None) => Ok(folder.join(&*name)),
    }
}

/// Messages quote what is read, so a link in a stranger's folder must not pass some other file off as a game's.
pub fn read_game_file(path: &Path) -> Result<Vec<u8>, String> {
    if is_game_file(path) && !is_game_file(&fs::canonicalize(path).map_err(cause)?) {
        return Err(OTHER_FILE.to_owned());
    }
    read_bytes(path, limits::FILE_BYTES)
}

fn cause(error: std::io::Error) -> String {
    match error.kind() {
        std::io::ErrorKind::NotFound => "there is no such file".to_owned(),
        kind => kind.to_string(),
    }
}

/// The error finishes the sentence "cannot read the file: …".
pub fn read_bytes(path: &Path, most_bytes: usize) -> Result<Vec<u8>, String> {
    let metadata = fs::metadata(path).map_err(cause)?;
    if !metadata.is_file() {
        return Err("it is not a file".to_owned());
    }
    if metadata.len() > most_bytes as u64 {
        return Err(format!("it is larger than {} MiB", most_bytes >> 20));
    }
    fs::read(path).map_err(cause)
}

pub fn is_law_file(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("law"))
}

/// Whether a game may import it.
pub fn is_game_file(path: &Path) -> bool {
    is_law_file(path) || is_sheet_name(&path.to_string_lossy()) || is_deck_list(path)
}

/// A game from a stranger must not read the other text files of a computer, and quote them.
fn is_deck_list(path: &Path) -> bool {
    let is_called = |part: Option<&std::ffi::OsStr>, name: &str| part.is_some_and(|own| own.eq_ignore_ascii_case(name));
    is_called(path.extension(), "txt") && is_called(path.parent().and_then(Path::file_name), DECKS)
}

/// A bundle or a deck list for the game at `root`: the path as given, or else that of a file beside the game
/// or in its `decks` folder.
pub fn path_beside(sources: &dyn Sources, bundle: &str, ending: &str, root: &str) -> String {
    let beside = |name: &str| Path::new(root).with_file_name(name).display().to_string();
    let with_ending = format!("{bundle}.{ending}");
    let places = [
        bundle.to_owned(),
        with_ending.clone(),
        beside(bundle),
        beside(&with_ending),
        beside(&format!("{DECKS}/{bundle}")),
        beside(&format!("{DECKS}/{with_ending}")),
    ];
    let is_standard = bundle.starts_with("std.") && !bundle.ends_with(".law");
    places
        .into_iter()
        .find(|path| !is_standard && sources.file(path, None).is_ok())
        .unwrap_or_else(|| bundle.to_owned())
}

pub fn example_names() -> Vec<&'static str> {
    EXAMPLES.dirs().filter_map(|folder| folder.path().to_str()).collect()
}

/// What a `GAME` argument names.
pub enum Target {
    File(String),
    /// Its `game.law`, if it has one, and all its `.law` files.
    Folder {
        main: Option<String>,
        files: Vec<String>,
    },
}

impl Target {
    /// A file, a folder, or a built-in example, in that order.
    pub fn find(game: &str) -> Option<Target> {
        let path = Path::new(game);
        let files: Vec<PathBuf> = if path.is_dir() {
            fs::read_dir(path)
                .ok()?
                .filter_map(|entry| Some(entry.ok()?.path()))
                .filter(|path| path.is_file())
                .collect()
        } else if path.exists() {
            return Some(Target::File(game.to_owned()));
        } else {
            EXAMPLES
                .get_dir(game)
                .filter(|_| !game.is_empty())?
                .files()
                .map(|file| PathBuf::from(format!("{BUILT_IN}{}", file.path().display())))
                .collect()
        };
        Some(Target::folder(files))
    }

    fn folder(mut files: Vec<PathBuf>) -> Target {
        files.retain(|file| is_law_file(file));
        files.sort_by_key(|file| (!file.ends_with(MAIN_FILE), file.clone()));
        let main = files.first().filter(|first| first.ends_with(MAIN_FILE)).map(|main| main.display().to_string());
        Target::Folder { main, files: files.iter().map(|file| file.display().to_string()).collect() }
    }
}
