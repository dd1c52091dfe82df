//! The files that the editor has open, laid over those on the disk, and the game that each belongs to.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use cardlaw_lang::editing::Survey;
use cardlaw_lang::source::{SourceFile, SourceMap, Sources, Span, Unreadable};
use cardlaw_lang::{Request, limits};
use lsp_types::{Position, Range};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::documents::{Document, Documents};
use super::positions::Positions;
use super::uris::{is_buffer, key_of_path, short_name, uri_of};
use crate::files::{Files, MAIN_FILE, is_law_file, is_on_network};

/// How many folders above a file its game is looked for.
const FOLDERS_UP: usize = 3;
const MOST_NEIGHBOURS: usize = 50;

pub struct Workspace {
    pub open: Documents,
    /// Standard bundles are written here when the editor is sent to one.
    bundles: TempDir,
}

fn open_file(Document { key, text, .. }: &Document) -> Result<SourceFile, Unreadable> {
    if text.len() > limits::FILE_BYTES {
        return Err(format!("it is larger than {} MiB", limits::FILE_BYTES >> 20).into());
    }
    Ok(SourceFile { key: key.clone(), name: short_name(key), text: text.clone(), guess: None })
}

impl Sources for Workspace {
    fn file(&self, path: &str, importer: Option<&str>) -> Result<SourceFile, Unreadable> {
        if importer.is_some_and(is_buffer) && !Path::new(path).is_absolute() {
            return Err("this text is not saved in a folder, so no file is beside it".into());
        }
        if importer.is_some() && is_on_network(Path::new(path)) {
            return Files.file(path, importer);
        }
        let beside = importer.map(|importer| key_of_path(&Path::new(importer).with_file_name("").join(path)));
        if let Some(document) = self.open.get(beside.as_deref().unwrap_or(path)) {
            return open_file(document);
        }
        if importer.is_none() && is_buffer(path) {
            return Err("it is not open".into());
        }
        // The disk may spell a name's accents in another way than the import does, and that file may be open too.
        let file = Files.file(path, importer)?;
        self.open.get(&file.key).map_or_else(|| Ok(SourceFile { name: short_name(&file.key), ..file }), open_file)
    }

    fn bundle(&self, name: &str) -> Option<SourceFile> {
        Files.bundle(name)
    }

    fn bundle_names(&self) -> Vec<String> {
        Files.bundle_names()
    }
}

impl Workspace {
    pub fn new() -> std::io::Result<Workspace> {
        Ok(Workspace { open: Documents::default(), bundles: TempDir::with_prefix("cardlaw-bundles-")? })
    }

    /// A file's text as it is written.
    pub fn text(&self, key: &str) -> Option<std::sync::Arc<str>> {
        let bundle = key.strip_prefix("std.").and_then(|name| self.bundle(name));
        bundle.or_else(|| self.file(key, None).ok()).map(|file| file.text)
    }

    pub fn positions(&self, key: &str) -> Positions {
        Positions::new(self.text(key).as_deref().unwrap_or_default())
    }

    pub fn uri(&self, key: &str) -> Option<String> {
        if let Some(document) = self.open.get(key) {
            return Some(document.uri.clone());
        }
        let mut path = PathBuf::from(cardlaw_lang::split_tab(key).0);
        if key.starts_with("std.") {
            path = self.bundles.path().join(format!("{key}.law"));
            std::fs::write(&path, &*self.text(key)?).ok()?;
        }
        uri_of(&path)
    }

    /// In a sheet, it is the start of the row.
    pub fn range(sources: &SourceMap, span: Span, positions: &Positions) -> Range {
        let row = || Position::new(if span.end == 0 { 0 } else { sources.line(span) as u32 - 1 }, 0);
        if sources.is_sheet(span.file) { Range::new(row(), row()) } else { positions.range(span) }
    }

    pub fn location(&self, sources: &SourceMap, span: Span) -> Option<Value> {
        let key = &sources.file(span.file).key;
        Some(json!({ "uri": self.uri(key)?, "range": Workspace::range(sources, span, &self.positions(key)) }))
    }

    /// What to load so that a file is checked as a part of its game: itself if it has a `define game` or imports one,
    /// else a neighbour that imports it, and else the nearest game with it laid over, unless it does better alone.
    /// A text that is not a file has no neighbours, and is no file's game.
    pub fn game_of(&self, key: &str) -> Request {
        let rooted = |root: &str| Request { root: root.to_owned(), ..Request::default() };
        if is_buffer(key) || Survey::new(self, &rooted(key)).has_game() {
            return rooted(key);
        }
        let folders = || Path::new(key).ancestors().skip(1).take(FOLDERS_UP);
        let mains: Vec<String> = folders()
            .map(|folder| key_of_path(&folder.join(MAIN_FILE)))
            .filter(|main| Path::new(main).is_file() || self.open.get(main).is_some())
            .collect();
        let beside = folders().flat_map(std::fs::read_dir).flatten().flatten().map(|entry| entry.path());
        let neighbours = beside.filter(|path| is_law_file(path)).take(MOST_NEIGHBOURS).map(|path| key_of_path(&path));
        let imports_it = |root: &Request| {
            let survey = Survey::new(self, root);
            survey.has_game() && survey.file(key).is_some()
        };
        // They are sorted, so that a file does not change its game as the others are edited.
        let open: BTreeSet<&String> = self.open.iter().map(|open| &open.key).filter(|key| !is_buffer(key)).collect();
        let mut others = mains.iter().chain(open).cloned().chain(neighbours).map(|root| rooted(&root));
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
