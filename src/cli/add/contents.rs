//! Which of a source's files make up the bundle.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use cardlaw::table::is_game_file;
use cardlaw::text::{excerpt, normal_form};
use cardlaw::{Error, ErrorCode, Outline, Sources, is_image_name};
use serde::Serialize;
use walkdir::{DirEntry, WalkDir};

use super::source::Source;

const MOST_SEARCHED: usize = 50_000;
const MOST_FILES: usize = 5_000;
const LARGEST_FILE: u64 = 16 << 20;
const LARGEST: u64 = 256 << 20;
/// Each `.law` file is parsed, so these have the bound of a game's files.
const LARGEST_RULES: u64 = 24 << 20;

const LICENCES: [&str; 5] = ["licence", "license", "unlicense", "copying", "notice"];
const NOTES: [&str; 4] = ["readme", "authors", "credits", "changelog"];

/// A bundle's files, in memory. Each path starts at the bundle's folder, and is in the language's normal form.
#[derive(Default)]
pub struct Contents {
    pub files: BTreeMap<String, Vec<u8>>,
    pub outlines: BTreeMap<String, Outline>,
    /// The files that a game can import.
    pub sources: Sources,
    pub left_out: Vec<LeftOut>,
    /// The one file that was asked for, if it was no folder.
    chosen: Option<String>,
}

#[derive(Clone, Serialize)]
pub struct LeftOut {
    pub file: String,
    pub cause: String,
}

fn has_ending(path: &Path, endings: &[&str]) -> bool {
    path.extension().is_some_and(|own| endings.iter().any(|ending| own.eq_ignore_ascii_case(ending)))
}

/// Such as `LICENSE`, `LICENSE-MIT` and `Licence.txt`, but not `license-check.sh`.
fn is_document(path: &Path, names: &[&str]) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let is_prose = path.extension().is_none_or(|ending| ending.to_string_lossy().starts_with(char::is_numeric))
        || has_ending(path, &["txt", "md", "rst", "lesser"]);
    is_prose && names.iter().any(|own| name.starts_with(own))
}

pub fn is_law(path: impl AsRef<Path>) -> bool {
    has_ending(path.as_ref(), &["law"])
}

fn is_wanted(path: &Path) -> bool {
    is_game_file(path)
        || is_image_name(&path.to_string_lossy())
        || is_document(path, &LICENCES)
        || is_document(path, &NOTES)
}

/// A spreadsheet program's lock has the ending of its workbook.
fn is_hidden(name: &std::ffi::OsStr) -> bool {
    [&b"."[..], b"~$"].iter().any(|start| name.as_encoded_bytes().starts_with(start))
}

/// A file's path from `folder`, as an import or a record has it.
pub fn path_within(folder: &Path, file: &Path) -> String {
    let parts = file.strip_prefix(folder).unwrap_or(file).iter().map(|part| normal_form(&part.to_string_lossy()));
    parts.collect::<Vec<_>>().join("/")
}

/// Where an import leads, unless that is outside the bundle.
fn resolve(importer: &str, import: &str) -> Option<String> {
    let mut parts: Vec<&str> = importer.split('/').collect();
    parts.pop();
    for part in import.split('/') {
        match part {
            ".." => drop(parts.pop()?),
            "" | "." => {}
            name => parts.push(name),
        }
    }
    (!import.starts_with('/') && !import.contains([':', '\\'])).then(|| parts.join("/"))
}

fn too_large(limit: String) -> Error {
    Error::new(
        ErrorCode::OverLimit,
        format!("a bundle has at most {limit}"),
        "choose a smaller folder, or one `.law` file, with `--path`",
    )
}

/// The files of a source that a bundle could have. None is read until it is taken.
struct Gatherer<'a> {
    source: &'a Source,
    folder: &'a Path,
    found: BTreeMap<String, PathBuf>,
    searched: usize,
    contents: Contents,
    bytes: u64,
    rule_bytes: u64,
}

impl Gatherer<'_> {
    fn leave_out(&mut self, file: &str, cause: impl Into<String>) {
        self.contents.left_out.push(LeftOut { file: file.to_owned(), cause: cause.into() });
    }

    /// Notes the files in `start` and in those of its folders that `enters` allows. It follows no link to a folder.
    fn search(&mut self, start: &Path, enters: impl Fn(&Path) -> bool) -> Result<(), Error> {
        let is_searched = |entry: &DirEntry| {
            entry.depth() == 0 || !is_hidden(entry.file_name()) && (!entry.file_type().is_dir() || enters(entry.path()))
        };
        for entry in WalkDir::new(start).follow_root_links(false).into_iter().filter_entry(is_searched) {
            let entry = entry.map_err(|error| {
                let path = path_within(&self.source.root, error.path().unwrap_or(start));
                let cause = error.io_error().map(|error| error.kind().to_string()).unwrap_or_default();
                Error::new(
                    ErrorCode::UnreadableFile,
                    format!("cannot read `{path}`: {cause}"),
                    "all of a bundle's folder must be readable",
                )
            })?;
            self.searched += 1;
            if self.searched > MOST_SEARCHED {
                return Err(too_large(format!("{MOST_SEARCHED} entries in its folder")));
            }
            if !entry.file_type().is_dir() && is_wanted(entry.path()) {
                let path = path_within(self.folder, entry.path());
                if self.found.insert(path.clone(), entry.path().to_owned()).is_some_and(|other| other != entry.path()) {
                    return Err(Error::new(
                        ErrorCode::DefinedTwice,
                        format!("two files are called `{path}`"),
                        "rename one of them",
                    ));
                }
            }
        }
        Ok(())
    }

    /// The file that a path leads to. A link must not bring in any other file of this machine, nor git's own.
    fn target(&self, path: &str, file: &Path) -> Result<PathBuf, &'static str> {
        if path.contains(['"', '\\', ':', '\n', char::REPLACEMENT_CHARACTER]) {
            return Err("its name has a mark that an import cannot have");
        }
        let target = file.canonicalize().map_err(|_| "it is a link that leads nowhere")?;
        let within = target.strip_prefix(&self.source.root).map_err(|_| "it is a link that leaves the source")?;
        let is_plain_link = target == file || is_wanted(&target) && !within.iter().any(is_hidden);
        if is_plain_link && target.is_file() { Ok(target) } else { Err("it is no plain file of a bundle") }
    }

    fn take(&mut self, path: &str) -> Result<(), Error> {
        let Some(file) = self.found.get(path).filter(|_| !self.contents.files.contains_key(path)) else {
            return Ok(());
        };
        let target = match self.target(path, file) {
            Ok(target) => target,
            Err(cause) => {
                self.leave_out(path, cause);
                return Ok(());
            }
        };
        let unreadable = |error: std::io::Error| {
            Error::new(
                ErrorCode::UnreadableFile,
                format!("cannot read `{path}`: {}", error.kind()),
                "all of a bundle's files must be readable",
            )
        };
        let size = target.metadata().map_err(unreadable)?.len();
        self.bytes += size;
        self.rule_bytes += if is_law(path) { size } else { 0 };
        if size > LARGEST_FILE {
            return Err(too_large(format!("{} MiB in one file, and `{path}` has more", LARGEST_FILE >> 20)));
        }
        if self.bytes > LARGEST || self.rule_bytes > LARGEST_RULES || self.contents.files.len() >= MOST_FILES {
            let (all, rules) = (LARGEST >> 20, LARGEST_RULES >> 20);
            return Err(too_large(format!("{MOST_FILES} files of {all} MiB in all, of which {rules} MiB are rules")));
        }
        let bytes = fs::read(&target).map_err(unreadable)?;
        if is_game_file(&target) {
            self.contents.sources = std::mem::take(&mut self.contents.sources).bytes(path, &bytes);
        }
        self.contents.files.insert(path.to_owned(), bytes);
        Ok(())
    }

    fn take_all(&mut self, is_taken: impl Fn(&str) -> bool) -> Result<(), Error> {
        let paths: Vec<String> = self.found.keys().filter(|path| is_taken(path)).cloned().collect();
        paths.iter().try_for_each(|path| self.take(path))
    }

    fn outline_all(&mut self) -> Result<(), Error> {
        for path in self.contents.files.keys().filter(|path| is_law(path)) {
            self.contents.outlines.insert(path.clone(), self.contents.sources.outline(path)?);
        }
        Ok(())
    }

    /// Takes a file, and all that it imports from within the bundle's folder.
    fn take_with_imports(&mut self, first: &str) -> Result<(), Error> {
        let (mut waiting, mut seen) = (vec![first.to_owned()], BTreeSet::new());
        while let Some(path) = waiting.pop() {
            if !seen.insert(path.clone()) {
                continue;
            }
            if !self.found.contains_key(&path) {
                self.search(self.folder, |folder| path.starts_with(&(path_within(self.folder, folder) + "/")))?;
            }
            self.take(&path)?;
            if is_law(&path) && self.contents.files.contains_key(&path) {
                let imports = self.contents.sources.outline(&path)?.imports;
                waiting.extend(imports.iter().filter_map(|import| resolve(&path, import)));
            }
        }
        Ok(())
    }

    /// One file goes with what it imports, the scenarios beside it that import it, and the art that these name.
    fn take_one(&mut self, main: &str) -> Result<(), Error> {
        self.search(self.folder, |_| false)?;
        let beside: Vec<(String, PathBuf)> = self.found.clone().into_iter().filter(|(path, _)| is_law(path)).collect();
        self.take_with_imports(main)?;
        for (path, file) in beside {
            let target = self.target(&path, &file).ok();
            let small = target.filter(|file| file.metadata().is_ok_and(|facts| facts.len() <= LARGEST_FILE));
            let Some(bytes) = small.and_then(|file| fs::read(file).ok()) else { continue };
            let Ok(outline) = Sources::default().bytes(&path, &bytes).outline(&path) else { continue };
            if outline.has_scenarios && outline.imports.iter().any(|own| resolve(&path, own).as_deref() == Some(main)) {
                self.take_with_imports(&path)?;
            }
        }

        self.outline_all()?;
        let outlines = self.contents.outlines.clone();
        let is_named = |words: &str| outlines.values().any(|outline| outline.mentions(words));
        let is_named_folder = |folder: &Path| {
            let name = folder.file_name().map(|name| normal_form(&name.to_string_lossy()));
            name.is_some_and(|name| is_named(&format!("{name}/")) || is_named(&format!("{name}\\")))
        };
        self.search(self.folder, is_named_folder)?;
        // A name such as `art/{Rank}.png` may stand for any image of its folder.
        self.take_all(|path| {
            is_image_name(path) && (is_named(path) || Path::new(path).parent().is_some_and(is_named_folder))
        })
    }

    /// The nearest folder that has any, up to the top of the source, gives the licences.
    fn take_licences(&mut self) -> Result<(), Error> {
        for folder in self.folder.ancestors().take_while(|folder| folder.starts_with(&self.source.root)) {
            let entries = WalkDir::new(folder).min_depth(1).max_depth(1).into_iter().flatten();
            let licences: Vec<DirEntry> =
                entries.filter(|entry| !entry.file_type().is_dir() && is_document(entry.path(), &LICENCES)).collect();
            for licence in &licences {
                let path = path_within(folder, licence.path());
                self.found.insert(path.clone(), licence.path().to_owned());
                self.take(&path)?;
            }
            if !licences.is_empty() {
                break;
            }
        }
        Ok(())
    }

    /// A bundle must read nothing outside itself. Its tests may have, in their old home, and those are left behind.
    fn confine(&mut self) -> Result<(), Error> {
        while let Some((path, import)) = self.contents.stray_import() {
            let left_out = resolve(&path, &import)
                .and_then(|target| self.contents.left_out.iter().find(|own| own.file == target))
                .map(|own| format!("which is not copied, as {}", own.cause));
            let cause = left_out.unwrap_or_else(|| "which is none of the bundle's files".to_owned());
            let cause = format!("imports `{}`, {cause}", excerpt(&import));
            if !self.contents.outlines[&path].has_scenarios || self.contents.chosen.as_ref() == Some(&path) {
                let help = "a bundle imports only from its own folder; add a folder that holds both";
                return Err(Error::new(ErrorCode::Unsupported, format!("`{path}` {cause}"), help));
            }
            self.contents.files.remove(&path);
            self.contents.outlines.remove(&path);
            self.leave_out(&path, format!("it {cause}"));
        }
        Ok(())
    }
}

impl Contents {
    /// `shown` is what errors call the source.
    pub fn gather(source: &Source, shown: &str) -> Result<Contents, Error> {
        let is_one_file = !source.bundle.is_dir();
        let folder = source.bundle.parent().filter(|_| is_one_file).unwrap_or(&source.bundle);
        let (found, contents) = Default::default();
        let mut gatherer = Gatherer { source, folder, found, searched: 0, contents, bytes: 0, rule_bytes: 0 };
        if !is_one_file {
            gatherer.search(folder, |_| true)?;
            gatherer.take_all(|_| true)?;
            gatherer.outline_all()?;
        } else if is_law(&source.bundle) {
            let main = path_within(folder, &source.bundle);
            gatherer.take_one(&main)?;
            gatherer.contents.chosen = Some(main);
        }
        gatherer.take_licences()?;
        gatherer.confine()?;

        let mut contents = gatherer.contents;
        contents.left_out.sort_by(|a, b| a.file.cmp(&b.file));
        contents.left_out.dedup_by(|a, b| a.file == b.file);
        if contents.outlines.is_empty() {
            let causes = contents.left_out.iter().map(|own| format!("`{}` is left out, as {}\n", own.file, own.cause));
            let help = causes.collect::<String>() + "a bundle is a `.law` file, or a folder that has one";
            return Err(Error::new(ErrorCode::UnknownBundle, format!("`{shown}` has no `.law` file to add"), help));
        }
        Ok(contents)
    }

    /// The first file with an import that leads out of the bundle or to a file that was left out, and that import.
    /// A file of rules may not import a missing file either. In a test, that is for its scenarios to report.
    fn stray_import(&self) -> Option<(String, String)> {
        self.outlines.iter().find_map(|(path, outline)| {
            let is_stray = |import: &&String| match resolve(path, import) {
                Some(target) if self.files.contains_key(&target) => false,
                Some(target) => !outline.has_scenarios || self.left_out.iter().any(|own| own.file == target),
                None => true,
            };
            Some((path.clone(), outline.imports.iter().find(is_stray)?.clone()))
        })
    }

    fn imports<'a>(&'a self, path: &'a str) -> impl Iterator<Item = String> + 'a {
        self.outlines.get(path).into_iter().flat_map(|own| &own.imports).filter_map(move |own| resolve(path, own))
    }

    /// The files that define a game, or import one that does.
    fn games(&self) -> BTreeSet<&str> {
        let mut games = BTreeSet::new();
        loop {
            let is_game = |(path, outline): &(&String, &Outline)| {
                outline.title.is_some() || self.imports(path).any(|import| games.contains(&*import))
            };
            let more: BTreeSet<&str> = self.outlines.iter().filter(is_game).map(|(path, _)| &**path).collect();
            if more.len() == games.len() {
                return games;
            }
            games = more;
        }
    }

    /// The files that a game would import: the one called `name`, or else each that is no game, no test and no part of
    /// another. If all are games, they are those that define one.
    pub fn entry_points(&self, name: &str) -> Vec<&str> {
        let all = || self.outlines.keys().map(String::as_str);
        let named = self.chosen.clone().unwrap_or_else(|| format!("{name}.law"));
        if let Some(path) = all().find(|path| *path == named) {
            return vec![path];
        }
        let games = self.games();
        let mut rules: Vec<&str> = all().filter(|path| !games.contains(path)).collect();
        if rules.iter().any(|path| !self.outlines[*path].has_scenarios) {
            rules.retain(|path| !self.outlines[*path].has_scenarios);
        }
        let parts: BTreeSet<String> = rules.iter().flat_map(|path| self.imports(path)).collect();
        rules.retain(|path| !parts.contains(*path));
        if rules.is_empty() { all().filter(|path| self.outlines[*path].title.is_some()).collect() } else { rules }
    }

    pub fn has_licence(&self) -> bool {
        self.files.keys().any(|path| is_document(Path::new(path), &LICENCES))
    }
}
