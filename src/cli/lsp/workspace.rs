//! The files that the editor has open, laid over those on the disk, and the game that each belongs to.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use cardlaw_lang::editing::Survey;
use cardlaw_lang::source::{SourceFile, SourceMap, Sources, Span};
use cardlaw_lang::{Request, limits};
use lsp_types::{Location, Position, Range, Uri};
use tempfile::TempDir;
use url::Url;

use super::positions::Positions;
use crate::files::{Files, MAIN_FILE, is_law_file};

/// How many folders above a file its game is looked for.
const FOLDERS_UP: usize = 3;
const MOST_NEIGHBOURS: usize = 50;

pub struct Workspace {
    /// By key, each with the address that the editor knows it by.
    open: BTreeMap<String, (Uri, String)>,
    /// Standard bundles are written here when the editor is sent to one.
    bundles: TempDir,
}

fn key_of_path(path: &Path) -> String {
    let in_folder = || Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?));
    path.canonicalize().ok().or_else(in_folder).as_deref().unwrap_or(path).to_string_lossy().into_owned()
}

/// A text that was never saved goes by its address.
pub fn key_of(uri: &Uri) -> String {
    let path = Url::parse(uri.as_str()).ok().and_then(|url| url.to_file_path().ok());
    path.map_or_else(|| uri.as_str().to_owned(), |path| key_of_path(&path))
}

impl Sources for Workspace {
    fn file(&self, path: &str, importer: Option<&str>) -> Result<SourceFile, String> {
        let beside = importer.map(|importer| key_of_path(&Path::new(importer).with_file_name("").join(path)));
        match self.open.get_key_value(beside.as_deref().unwrap_or(path)) {
            Some((key, (_, text))) => {
                Ok(SourceFile { key: key.clone(), name: short_name(key), text: text.as_str().into() })
            }
            None => Files.file(path, importer).map(|file| SourceFile { name: short_name(&file.key), ..file }),
        }
    }

    fn bundle(&self, name: &str) -> Option<SourceFile> {
        Files.bundle(name)
    }

    fn bundle_names(&self) -> Vec<String> {
        Files.bundle_names()
    }
}

fn short_name(key: &str) -> String {
    Path::new(key).file_name().map_or(key.into(), |name| name.to_string_lossy()).into_owned()
}

impl Workspace {
    pub fn new() -> std::io::Result<Workspace> {
        Ok(Workspace { open: BTreeMap::new(), bundles: TempDir::with_prefix("cardlaw-bundles-")? })
    }

    /// With no text, the file is closed.
    pub fn set(&mut self, uri: Uri, text: Option<String>) {
        match text.filter(|text| text.len() <= limits::FILE_BYTES) {
            Some(text) => self.open.insert(key_of(&uri), (uri, text)),
            None => self.open.remove(&key_of(&uri)),
        };
    }

    pub fn open_files(&self) -> impl Iterator<Item = (&String, &Uri)> {
        self.open.iter().map(|(key, (uri, _))| (key, uri))
    }

    /// A file's text as it is written.
    pub fn text(&self, key: &str) -> Option<std::sync::Arc<str>> {
        let bundle = key.strip_prefix("std.").and_then(|name| self.bundle(name));
        bundle.or_else(|| self.file(key, None).ok()).map(|file| file.text)
    }

    pub fn positions(&self, key: &str) -> Positions {
        Positions::new(self.text(key).as_deref().unwrap_or_default())
    }

    pub fn uri(&self, key: &str) -> Option<Uri> {
        if let Some((uri, _)) = self.open.get(key) {
            return Some(uri.clone());
        }
        let mut path = PathBuf::from(key);
        if key.starts_with("std.") {
            path = self.bundles.path().join(format!("{key}.law"));
            std::fs::write(&path, &*self.text(key)?).ok()?;
        }
        Url::from_file_path(path).ok()?.as_str().parse().ok()
    }

    /// In a sheet, it is the start of the row.
    pub fn range(sources: &SourceMap, span: Span, positions: &Positions) -> Range {
        let row = || Position::new(if span.end == 0 { 0 } else { sources.line(span) as u32 - 1 }, 0);
        if sources.is_sheet(span.file) { Range::new(row(), row()) } else { positions.range(span) }
    }

    pub fn location(&self, sources: &SourceMap, span: Span) -> Option<Location> {
        let key = &sources.file(span.file).key;
        Some(Location::new(self.uri(key)?, Workspace::range(sources, span, &self.positions(key))))
    }

    /// What to load so that a file is checked as a part of its game: itself if it has a `define game` or imports one,
    /// else a neighbour that imports it, and else the nearest game with it laid over, unless it does better alone.
    pub fn game_of(&self, key: &str) -> Request {
        let rooted = |root: &str| Request { root: root.to_owned(), ..Request::default() };
        if Survey::new(self, &rooted(key)).has_game() {
            return rooted(key);
        }
        let folders = || Path::new(key).ancestors().skip(1).take(FOLDERS_UP);
        let mains: Vec<String> = folders()
            .map(|folder| folder.join(MAIN_FILE))
            .filter(|main| main.is_file())
            .map(|main| key_of_path(&main))
            .collect();
        let beside = folders().flat_map(std::fs::read_dir).flatten().flatten().map(|entry| entry.path());
        let neighbours = beside.filter(|path| is_law_file(path)).take(MOST_NEIGHBOURS).map(|path| key_of_path(&path));
        let imports_it = |root: &Request| {
            let survey = Survey::new(self, root);
            survey.has_game() && survey.file(key).is_some()
        };
        let mut others = mains.iter().chain(self.open.keys()).cloned().chain(neighbours).map(|root| rooted(&root));
        others.find(imports_it).unwrap_or_else(|| {
            let errors =
                |request: &Request| cardlaw_lang::load(self, request).err().map_or(0, |found| found.diagnostics.len());
            let is_bundle = self.text(key).is_some_and(|text| !cardlaw_lang::syntax::has_scenario(&text));
            let laid_over = mains
                .first()
                .filter(|_| is_bundle)
                .map(|main| Request { bundles: vec![key.to_owned()], ..rooted(main) });
            laid_over.filter(|laid_over| errors(laid_over) <= errors(&rooted(key))).unwrap_or_else(|| rooted(key))
        })
    }
}
