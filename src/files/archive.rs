//! The texts that a game was loaded from, gathered as they are read, so that a save can load it again without them.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use cardlaw_lang::Request;
use cardlaw_lang::source::{SourceFile, Sources, Unreadable};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Archive {
    /// The game's own file comes first.
    files: Vec<File>,
    /// The files laid over it, by their places in `files`.
    with: Vec<usize>,
    /// The deck lists that were asked for, likewise.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    decks: Vec<usize>,
    options: Vec<(String, String)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    name: String,
    /// Whether it is a standard bundle. Those are kept too, since a later release may improve them.
    standard: bool,
    /// Where each path that it imports led.
    imports: BTreeMap<String, usize>,
    text: Arc<str>,
}

impl Archive {
    /// What to ask of this archive, as [`Sources`], to load its game.
    pub fn request(&self) -> Request {
        let path = |&place: &usize| match self.files.get(place) {
            Some(file) if file.standard => file.name.clone(),
            _ => place.to_string(),
        };
        Request {
            root: 0.to_string(),
            bundles: self.with.iter().map(path).collect(),
            decks: self.decks.iter().map(path).collect(),
            options: self.options.clone(),
            ..Request::default()
        }
    }

    /// The same rules, with more text at the end of the game's own file.
    pub fn extended(&self, text: &str) -> Archive {
        let mut archive = self.clone();
        archive.files.iter_mut().take(1).for_each(|file| file.text = format!("{}\n{text}", file.text).into());
        archive
    }

    fn source(&self, place: usize) -> Option<SourceFile> {
        let File { name, standard, text, .. } = self.files.get(place)?;
        let key = if *standard { name.clone() } else { place.to_string() };
        Some(SourceFile { key, name: name.clone(), text: Arc::clone(text), guess: None })
    }
}

impl Sources for Archive {
    fn file(&self, path: &str, importer: Option<&str>) -> Result<SourceFile, Unreadable> {
        let imported = |importer: &str| self.files.get(importer.parse::<usize>().ok()?)?.imports.get(path).copied();
        let place = importer.map_or_else(|| path.parse().ok(), imported);
        place.and_then(|place| self.source(place)).ok_or_else(|| "the save does not hold it".into())
    }

    fn bundle(&self, name: &str) -> Option<SourceFile> {
        self.source(self.files.iter().position(|file| file.standard && file.name.strip_prefix("std.") == Some(name))?)
    }

    fn bundle_names(&self) -> Vec<String> {
        Vec::new()
    }
}

/// Passes on to other sources, and writes down what they gave.
pub struct Archiver<'a> {
    sources: &'a dyn Sources,
    archive: RefCell<Archive>,
    places: RefCell<BTreeMap<String, usize>>,
    /// Where each path that the request itself names led.
    named: RefCell<BTreeMap<String, usize>>,
}

impl<'a> Archiver<'a> {
    pub fn new(sources: &'a dyn Sources) -> Self {
        Self { sources, archive: RefCell::default(), places: RefCell::default(), named: RefCell::default() }
    }

    /// Call it once `request` has been loaded.
    pub fn finish(self, request: &Request) -> Archive {
        let (named, places) = (self.named.into_inner(), self.places.into_inner());
        let [with, decks] = [&request.bundles, &request.decks]
            .map(|paths| paths.iter().filter_map(|path| named.get(path).or(places.get(path))).copied().collect());
        Archive { with, decks, options: request.options.clone(), ..self.archive.into_inner() }
    }

    fn keep(&self, source: &SourceFile, standard: bool) -> usize {
        *self.places.borrow_mut().entry(source.key.clone()).or_insert_with(|| {
            let files = &mut self.archive.borrow_mut().files;
            files.push(File {
                name: source.name.clone(),
                standard,
                imports: BTreeMap::new(),
                text: Arc::clone(&source.text),
            });
            files.len() - 1
        })
    }
}

impl Sources for Archiver<'_> {
    fn file(&self, path: &str, importer: Option<&str>) -> Result<SourceFile, Unreadable> {
        let source = self.sources.file(path, importer)?;
        let place = self.keep(&source, false);
        match importer.and_then(|key| self.places.borrow().get(key).copied()) {
            Some(importer) => self.archive.borrow_mut().files[importer].imports.insert(path.to_owned(), place),
            None => self.named.borrow_mut().insert(path.to_owned(), place),
        };
        Ok(source)
    }

    fn bundle(&self, name: &str) -> Option<SourceFile> {
        self.sources.bundle(name).inspect(|source| _ = self.keep(source, true))
    }

    fn bundle_names(&self) -> Vec<String> {
        self.sources.bundle_names()
    }
}
