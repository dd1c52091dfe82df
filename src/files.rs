//! Where `.law` files come from: the disk, and the bundles and examples built into the binary.

use std::fs;
use std::path::{Component, Path, PathBuf};

use cardlaw_lang::limits;
use cardlaw_lang::source::{SourceFile, Sources, normal_form};
use include_dir::{Dir, include_dir};

static BUNDLES: Dir = include_dir!("$CARGO_MANIFEST_DIR/stdlib");
static EXAMPLES: Dir = include_dir!("$CARGO_MANIFEST_DIR/examples");

/// Starts the path of a built-in example's file.
const BUILT_IN: &str = "built-in:";
pub const MAIN_FILE: &str = "game.law";
const OTHER_FILE: &str = "a game is made only of `.law` files, and `.csv` or `.tsv` sheets";
const LONGEST_PATH: usize = 1_000;

pub struct Files;

impl Sources for Files {
    fn file(&self, path: &str, importer: Option<&str>) -> Result<SourceFile, String> {
        if path.len() > LONGEST_PATH {
            return Err("its path is too long".to_owned());
        }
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
    let path = &as_on_disk(path)?;
    if !is_named_by_user && !is_game_file(path) {
        return Err(OTHER_FILE.to_owned());
    }
    let (text, full) = (decode(&read_game_file(path)?)?, fs::canonicalize(path).map_err(cause)?);
    let here = std::env::current_dir().and_then(fs::canonicalize).unwrap_or_default();
    let name = if is_named_by_user { path } else { full.strip_prefix(here).unwrap_or(&full) };
    Ok(SourceFile { key: full.to_string_lossy().into_owned(), name: name.display().to_string(), text: text.into() })
}

/// Some systems keep a name's accents decomposed, and an import is read in its normal form.
fn as_on_disk(path: &Path) -> Result<PathBuf, String> {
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
pub fn read_text(path: &Path, most_bytes: usize) -> Result<String, String> {
    decode(&read_bytes(path, most_bytes)?)
}

fn read_bytes(path: &Path, most_bytes: usize) -> Result<Vec<u8>, String> {
    let metadata = fs::metadata(path).map_err(cause)?;
    if !metadata.is_file() {
        return Err("it is not a file".to_owned());
    }
    if metadata.len() > most_bytes as u64 {
        return Err(format!("it is larger than {} MiB", most_bytes >> 20));
    }
    fs::read(path).map_err(cause)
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
