//! Where `.law` files come from: the disk, and the bundles and examples built into the binary.

use std::fs;
use std::path::{Component, Path, PathBuf};

use cardlaw_lang::limits;
use cardlaw_lang::source::{SourceFile, Sources};
use include_dir::{Dir, include_dir};

static BUNDLES: Dir = include_dir!("$CARGO_MANIFEST_DIR/stdlib");
static EXAMPLES: Dir = include_dir!("$CARGO_MANIFEST_DIR/examples");

/// Starts the path of a built-in example's file.
const BUILT_IN: &str = "built-in:";
pub const MAIN_FILE: &str = "game.law";

pub struct Files;

impl Sources for Files {
    fn file(&self, path: &str, importer: Option<&str>) -> Result<SourceFile, String> {
        let beside = importer.and_then(|importer| Path::new(importer).parent());
        let path = beside.map_or_else(|| PathBuf::from(path), |folder| folder.join(path));
        match path.to_str().and_then(|path| path.strip_prefix(BUILT_IN)) {
            Some(inside) => example_file(Path::new(inside)).ok_or_else(|| "there is no such file".to_owned()),
            None => disk_file(&path, importer.is_none()),
        }
    }

    fn bundle(&self, name: &str) -> Option<SourceFile> {
        let text = BUNDLES.get_file(format!("{name}.law"))?.contents_utf8()?;
        Some(SourceFile { key: format!("std.{name}"), name: format!("std.{name}"), text: text.into() })
    }

    fn bundle_names(&self) -> Vec<String> {
        let names = BUNDLES.files().filter_map(|file| file.path().to_str()?.strip_suffix(".law"));
        // The bundles' own scenarios are in `NAME.test.law`.
        let mut names: Vec<String> = names.filter(|name| !name.contains('.')).map(str::to_owned).collect();
        names.sort();
        names
    }
}

fn example_file(path: &Path) -> Option<SourceFile> {
    let mut parts = Vec::new();
    for part in path.components() {
        match part {
            Component::ParentDir => drop(parts.pop()?),
            Component::Normal(name) => parts.push(name.to_str()?),
            _ => {}
        }
    }
    let name = parts.join("/");
    Some(SourceFile { key: format!("{BUILT_IN}{name}"), text: EXAMPLES.get_file(&name)?.contents_utf8()?.into(), name })
}

fn disk_file(path: &Path, is_named_by_user: bool) -> Result<SourceFile, String> {
    let text = read_text(path, limits::FILE_BYTES)?;
    let full = fs::canonicalize(path).map_err(|error| error.to_string())?;
    let here = std::env::current_dir().and_then(fs::canonicalize).unwrap_or_default();
    let name = if is_named_by_user { path } else { full.strip_prefix(here).unwrap_or(&full) };
    Ok(SourceFile { key: full.to_string_lossy().into_owned(), name: name.display().to_string(), text: text.into() })
}

/// The error finishes the sentence "cannot read the file: …".
pub fn read_text(path: &Path, most_bytes: usize) -> Result<String, String> {
    decode(&read_bytes(path, most_bytes)?)
}

pub fn read_bytes(path: &Path, most_bytes: usize) -> Result<Vec<u8>, String> {
    let explain = |error: std::io::Error| match error.kind() {
        std::io::ErrorKind::NotFound => "there is no such file".to_owned(),
        _ => error.to_string(),
    };
    let metadata = fs::metadata(path).map_err(explain)?;
    if !metadata.is_file() {
        return Err("it is not a file".to_owned());
    }
    if metadata.len() > most_bytes as u64 {
        return Err(format!("it is larger than {} MiB", most_bytes >> 20));
    }
    fs::read(path).map_err(explain)
}

/// UTF-8, UTF-16, or else Windows-1252.
pub fn decode(bytes: &[u8]) -> Result<String, String> {
    // In UTF-16, most letters of the Latin alphabet have a zero on the same side.
    let has_zeros =
        |side: usize| 4 * bytes.iter().skip(side).step_by(2).filter(|byte| **byte == 0).count() > bytes.len();
    let unmarked = match (has_zeros(0), has_zeros(1)) {
        (true, false) => encoding_rs::UTF_16BE,
        (false, true) => encoding_rs::UTF_16LE,
        _ if std::str::from_utf8(bytes).is_ok() => encoding_rs::UTF_8,
        _ => encoding_rs::WINDOWS_1252,
    };
    let (text, encoding, is_damaged) = unmarked.decode(bytes);
    if bytes.starts_with(b"PK\x03\x04") {
        return Err("it is a workbook or an archive; save a sheet as CSV".to_owned());
    }
    // An accented letter or a curly quote in UTF-8 would come out as two or three wrong ones.
    let has_utf8 =
        || bytes.utf8_chunks().any(|chunk| chunk.valid().contains(|letter| matches!(letter, 'À'..='ÿ' | '–'..='…')));
    if encoding == encoding_rs::WINDOWS_1252 && has_utf8() {
        return Err("it mixes UTF-8 with another encoding; save it again as UTF-8".to_owned());
    }
    if is_damaged {
        return Err(format!("it starts as {} and does not go on so; save it again as UTF-8", encoding.name()));
    }
    if text.contains('\0') {
        return Err("it is not text; save it as UTF-8".to_owned());
    }
    Ok(text.into_owned())
}

pub fn is_law_file(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("law"))
}

/// Whether a game may import it.
pub fn is_game_file(path: &Path) -> bool {
    is_law_file(path) || cardlaw_lang::is_sheet_name(&path.to_string_lossy())
}

/// A bundle laid over the game at `root`: the path as given, or else that of a file beside the game.
pub fn bundle_path(bundle: &str, root: &str) -> String {
    let beside = |name: &str| Path::new(root).with_file_name(name).display().to_string();
    let with_ending = format!("{bundle}.law");
    let places = [bundle.to_owned(), with_ending.clone(), beside(bundle), beside(&with_ending)];
    let is_standard = bundle.starts_with("std.") && !bundle.ends_with(".law");
    places.into_iter().find(|path| !is_standard && Files.file(path, None).is_ok()).unwrap_or_else(|| bundle.to_owned())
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
        let mut files: Vec<PathBuf> = if path.is_dir() {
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
        files.retain(|file| is_law_file(file));
        files.sort_by_key(|file| (!file.ends_with(MAIN_FILE), file.clone()));
        let main = files.first().filter(|first| first.ends_with(MAIN_FILE)).map(|main| main.display().to_string());
        Some(Target::Folder { main, files: files.iter().map(|file| file.display().to_string()).collect() })
    }
}
