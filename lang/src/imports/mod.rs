//! Follows imports from the root file, loading each file once, and puts the files in order.

mod clashes;
mod overlaps;

pub use clashes::{Settlement, clash};
pub use overlaps::{captured, overlaps};
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{Dfs, Walker};
use rustc_hash::FxHashMap;

use crate::diagnostic::{Diagnostic, ErrorCode};
use crate::english::suggest;
use crate::format::SaveFormat;
use crate::ids::FileId;
use crate::request::Request;
use crate::source::{Guess, SourceFile, SourceMap, Sources, Span, normal_form};
use crate::syntax::ast::{Import, Name, Sentence, SentenceKind, SheetClause};
use crate::syntax::{Module, Parsed, parse_file};
use crate::{limits, sheets, size};

/// The files of a game, imports before their importers.
#[derive(Clone)]
pub struct Modules {
    pub modules: Vec<Module>,
    pub root: FileId,
    /// The deck lists.
    pub decks: Vec<FileId>,
    /// False if an import is missing. Its names would all look misspelt, so such a game is not checked.
    pub is_complete: bool,
    /// Whether card texts have been read. Any card's name is a word to those.
    pub has_read_texts: bool,
}

/// Loads `root` and the bundles laid over it. Gives nothing if `root` cannot be read, or the game is too large.
pub fn gather(
    sources: &dyn Sources,
    request @ Request { root, bundles, decks, effects, format, .. }: &Request,
    map: &mut SourceMap,
    problems: &mut Vec<Diagnostic>,
) -> Option<Modules> {
    let (graph, loaded) = Default::default();
    let mut loader = Loader {
        sources,
        map,
        problems,
        graph,
        loaded,
        open: Vec::new(),
        modules: Vec::new(),
        sheets: Vec::new(),
        complete: true,
        bytes: 0,
        words: 0,
    };
    let unplaced = |text: &str| Name { text: text.to_owned(), span: Span::default() };
    let top = loader.graph.add_node(None);
    let root = loader.import(&Import::File(unplaced(root)), None, top);
    for bundle in bundles {
        let standard = bundle.strip_prefix("std.").filter(|_| !bundle.ends_with(".law"));
        let import = standard.map_or_else(|| Import::File(unplaced(bundle)), |name| Import::Standard(unplaced(name)));
        loader.import(&import, None, top);
    }
    loader.read_sheets(*format);
    let decks = loader.read_decks(decks);
    let mut finished = Vec::new();
    // petgraph yields the latest edge first, so reversing the finishing order keeps sibling imports as written.
    petgraph::visit::depth_first_search(&loader.graph, [top], |event| {
        if let petgraph::visit::DfsEvent::Finish(node, _) = event {
            finished.push(loader.graph[node]);
        }
    });
    for module in loader.modules.iter_mut().filter(|_| loader.complete) {
        let node = loader.loaded[&loader.map.file(module.file).key].1;
        module.builds_on =
            Dfs::new(&loader.graph, node).iter(&loader.graph).filter_map(|node| loader.graph[node]).collect();
        module.precedence = finished.iter().rev().position(|file| *file == Some(module.file)).unwrap_or_default();
    }
    crate::card_settings::add(request, &mut loader.modules, loader.map, loader.problems);
    for text in effects {
        let file = loader.map.add(SourceFile::typed("effect", text));
        let text = &loader.map.file(file).text;
        let mut parsed = parse_file(file, text, loader.problems);
        let block = Some(std::mem::take(&mut parsed.sentences));
        parsed.sentences.push(Sentence { kind: SentenceKind::Typed, span: Span::new(file, 0..text.len()), block });
        loader.modules.push(Module { file, parsed, precedence: 0, builds_on: Vec::new() });
    }
    crate::syntax::settle_sentences(&mut loader.modules);
    if let Some(excess) = size::excess(&loader.modules) {
        loader.problems.push(excess);
        return None;
    }
    Some(Modules { root: root?, decks, is_complete: loader.complete, has_read_texts: false, modules: loader.modules })
}

struct Loader<'a> {
    sources: &'a dyn Sources,
    map: &'a mut SourceMap,
    problems: &'a mut Vec<Diagnostic>,
    graph: DiGraph<Option<FileId>, ()>,
    loaded: FxHashMap<String, (FileId, NodeIndex)>,
    /// The chain of imports being followed.
    open: Vec<FileId>,
    modules: Vec<Module>,
    sheets: Vec<UnreadSheet>,
    complete: bool,
    /// Of the files so far.
    bytes: usize,
    words: usize,
}

struct UnreadSheet {
    source: SourceFile,
    clauses: Vec<SheetClause>,
    node: NodeIndex,
    /// Its place among the modules.
    place: usize,
}

impl Loader<'_> {
    fn import(&mut self, import: &Import, importer: Option<&str>, from: NodeIndex) -> Option<FileId> {
        let (Import::File(name) | Import::Standard(name) | Import::Sheet(name, _)) = import;
        if self.is_overfull() {
            return None;
        }
        let read = self.read(import, importer);
        self.complete &= read.is_ok();
        let source = read.map_err(|problem| self.problems.push(problem)).ok()?.in_normal_form();
        if let Import::Sheet(_, clauses) = import {
            if !self.sheets.iter().any(|known| known.source.key == source.key) {
                let node = self.graph.add_node(None);
                self.graph.add_edge(from, node, ());
                self.count(name.span, source.text.len(), 0);
                self.sheets.push(UnreadSheet { source, clauses: clauses.clone(), node, place: self.modules.len() });
            } else if clauses.iter().any(|clause| !matches!(clause, SheetClause::Tab(_))) {
                let message = format!("`{}` is imported already, so what this says of it is not used", name.text);
                self.problems.push(
                    Diagnostic::warning(ErrorCode::NoEffect, name.span, message).help("say it in the first import"),
                );
            }
            return None;
        }
        let (file, node) = match self.loaded.get(&source.key) {
            Some(&known) => known,
            None => self.load(source),
        };
        if let Some(first) = self.open.iter().position(|open| *open == file) {
            let circle: Vec<&str> =
                self.open[first..].iter().chain([&file]).map(|id| &*self.map.file(*id).name).collect();
            let message = format!("these files import each other in a circle: {}", circle.join(" → "));
            self.problems.push(
                Diagnostic::error(ErrorCode::Circular, name.span, message)
                    .help("remove one import, or move what they share to a third file"),
            );
        } else {
            self.graph.add_edge(from, node, ());
        }
        Some(file)
    }

    fn read(&self, import: &Import, importer: Option<&str>) -> Result<SourceFile, Diagnostic> {
        let name = match import {
            Import::File(name) if sheets::is_named_like_one(&name.text) => {
                let help = format!("write `import cards from \"{}\".`", name.text);
                return Err(Diagnostic::error(
                    ErrorCode::WrongType,
                    name.span,
                    format!("`{}` is a sheet, not a file of rules", name.text),
                )
                .help(help));
            }
            Import::File(name) | Import::Sheet(name, _) => name,
            Import::Standard(name) => {
                return self.sources.bundle(&name.text).ok_or_else(|| {
                    let known = self.sources.bundle_names();
                    let help =
                        suggest(&name.text, known.iter().map(String::as_str), "a file of your own goes in quotes");
                    Diagnostic::error(
                        ErrorCode::UnknownBundle,
                        name.span,
                        format!("there is no standard bundle called `{}`", name.text),
                    )
                    .help(help)
                });
            }
        };
        let refuse = |cause: String, help: &str| {
            Diagnostic::error(ErrorCode::UnreadableFile, name.span, format!("cannot read `{}`: {cause}", name.text))
                .help(help)
        };
        if self.open.len() >= limits::NESTING {
            return Err(refuse(
                format!("imports are nested more than {} deep", limits::NESTING),
                "import it from the game itself",
            ));
        }
        let help = if importer.is_some() {
            "a path is absolute, or relative to the file that imports it"
        } else {
            "name a `.law` file"
        };
        let path =
            if let Import::Sheet(name, clauses) = import { sheets::path(name, clauses)? } else { name.text.clone() };
        let file = self
            .sources
            .file(&path, importer)
            .map_err(|failure| refuse(failure.cause, failure.help.as_deref().unwrap_or(help)))?;
        if file.text.len() > limits::FILE_BYTES {
            return Err(refuse(
                format!("it is larger than {} MiB", limits::FILE_BYTES >> 20),
                "split it into several files",
            ));
        }
        Ok(file)
    }

    /// A sheet is read last, since its columns are the properties of every other file.
    fn read_sheets(&mut self, format: SaveFormat) {
        if self.sheets.is_empty() {
            return;
        }
        let mut glossary = sheets::Glossary::new(&self.modules, self.map, format);
        for (earlier, UnreadSheet { source, clauses, node, place }) in
            std::mem::take(&mut self.sheets).into_iter().enumerate()
        {
            if self.is_overfull() {
                return;
            }
            let known = self.problems.len();
            let file = sheets::read(&source, &clauses, &mut glossary, self.map, self.problems);
            // The cards of a sheet with a bad row would all look misspelt.
            self.complete &= !self.problems[known..].iter().any(Diagnostic::is_error);
            let parsed = self.parse(file);
            self.graph[node] = Some(file);
            self.loaded.insert(source.key, (file, node));
            self.modules.insert(place + earlier, Module { file, parsed, precedence: 0, builds_on: Vec::new() });
        }
    }

    /// Those that were asked for, or else those of the last file that imports any.
    fn read_decks(&mut self, asked: &[String]) -> Vec<FileId> {
        let sentences = self.modules.iter().flat_map(|module| &module.parsed.sentences);
        let imported = sentences.rev().find_map(|sentence| match &sentence.kind {
            SentenceKind::Decks(paths) => Some((paths.clone(), Some(self.map.file(sentence.span.file).key.clone()))),
            _ => None,
        });
        let asked = asked.iter().map(|path| Name { text: path.clone(), span: Span::default() }).collect::<Vec<_>>();
        let (paths, importer) = imported.filter(|_| asked.is_empty()).unwrap_or((asked, None));
        if let Some(extra) = paths.get(limits::DECKS) {
            self.problems.push(limits::too_many(extra.span, limits::DECKS, "deck lists"));
            return Vec::new();
        }

        let mut files = Vec::new();
        for path in paths {
            match self.read(&Import::File(path.clone()), importer.as_deref()) {
                Ok(source) if !self.is_overfull() => {
                    self.count(path.span, source.text.len(), 0);
                    files.push(self.add(source.in_normal_form()));
                }
                Ok(_) => {}
                Err(problem) => {
                    self.problems.push(problem.help("a deck list is a text file, with lines such as `2 Ash Herald`; a game keeps its own as `decks/NAME.txt`"))
                }
            }
        }
        files
    }

    fn add(&mut self, source: SourceFile) -> FileId {
        let file = self.map.add(source.clone());
        if let Some(Guess { line, message, help }) = &source.guess {
            self.problems.push(
                Diagnostic::warning(ErrorCode::UncertainFile, self.map.whole_line(file, *line), message).help(help),
            );
        }
        file
    }

    fn parse(&mut self, file: FileId) -> Parsed {
        let text = &self.map.file(file).text;
        let (parsed, bytes) =
            (parse_file(file, text, self.problems), if self.map.is_sheet(file) { 0 } else { text.len() });
        self.complete &= !parsed.is_given_up;
        self.count(Span::new(file, 0..1), bytes, parsed.words);
        parsed
    }

    fn count(&mut self, place: Span, bytes: usize, words: usize) {
        (self.bytes, self.words) = (self.bytes + bytes, self.words + words);
        self.problems.extend(
            (self.bytes > limits::GAME_BYTES)
                .then(|| limits::too_many(place, limits::GAME_BYTES >> 20, "MiB of files")),
        );
        self.problems
            .extend((self.words > limits::WORDS).then(|| limits::too_many(place, limits::WORDS, "words and marks")));
        self.complete &= !self.is_overfull();
    }

    fn is_overfull(&self) -> bool {
        self.bytes > limits::GAME_BYTES || self.words > limits::WORDS
    }

    fn load(&mut self, source: SourceFile) -> (FileId, NodeIndex) {
        let file = self.add(source.clone());
        let node = self.graph.add_node(Some(file));
        self.loaded.insert(source.key.clone(), (file, node));
        let parsed = self.parse(file);
        self.open.push(file);
        for sentence in &parsed.sentences {
            match &sentence.kind {
                SentenceKind::Import { target, .. } => drop(self.import(target, Some(&source.key), node)),
                SentenceKind::Broken(_) if self.map.text(sentence.span).starts_with("import") => self.complete = false,
                _ => {}
            }
        }
        self.open.pop();
        self.modules.push(Module { file, parsed, precedence: 0, builds_on: Vec::new() });
        (file, node)
    }
}

/// The keys of the files that `file` itself imports.
pub fn direct(sources: &dyn Sources, file: &SourceFile) -> Vec<String> {
    let key = |sentence: &Sentence| match &sentence.kind {
        SentenceKind::Import { target: Import::File(path), .. } => {
            Some(sources.file(&path.text, Some(&file.key)).ok()?.key)
        }
        _ => None,
    };
    parse_file(FileId(0), &normal_form(&file.text), &mut Vec::new()).sentences.iter().filter_map(key).collect()
}

impl Modules {
    /// Whether one of the files says `cards do what they say.`
    pub fn reads_cards(&self) -> bool {
        self.modules
            .iter()
            .flat_map(|module| &module.parsed.sentences)
            .any(|own| matches!(own.kind, SentenceKind::CardsSay))
    }

    /// Whether one file is the other, or imports it, directly or not.
    pub fn imports(&self, outer: FileId, inner: FileId) -> bool {
        self.modules.iter().any(|module| module.file == outer && module.builds_on.contains(&inner))
    }

    /// Whether one file is meant to change what an earlier one says: it imports it, or is laid over the game that does.
    pub fn overrides(&self, later: FileId, earlier: FileId) -> bool {
        self.imports(later, earlier) || self.imports(self.root, earlier) && !self.imports(self.root, later)
    }
}
