//! Games as text and as saves, from the lexer to play.

use std::path::PathBuf;
use std::sync::LazyLock;

use cardlaw::{Game, Position};
use cardlaw_lang::ids::FileId;
use cardlaw_lang::source::{SourceFile, SourceMap, Sources, Unreadable, normal_form};
use cardlaw_lang::{Request, editing, syntax};
use serde_json::Value;

use super::{assert_printable, files_in, play_on, project, random_bytes};

/// The language's own tests and its mistakes, and the standard bundles in pieces.
pub fn source_seeds() -> Vec<Vec<u8>> {
    let mut seeds = [files_in("tests/language", "law"), files_in("tests/mistakes", "law")].concat();
    let sheet =
        ["sheets.law", "sheets/commas.csv"].map(|name| std::fs::read(project().join("tests/language").join(name)));
    seeds.push(sheet.map(Result::unwrap).join(&b'\x0c'));
    for bundle in files_in("stdlib", "law") {
        let lines: Vec<&[u8]> = bundle.split_inclusive(|byte| *byte == b'\n').collect();
        seeds.extend(lines.chunks(60).map(<[_]>::concat));
    }
    seeds
}

pub fn save_seeds() -> Vec<Vec<u8>> {
    files_in("tests/saves", "json")
}

pub fn play_seeds() -> Vec<Vec<u8>> {
    random_bytes(300, 7)
}

pub fn lexer(bytes: &[u8]) -> bool {
    !syntax::names_in(&normal_form(&String::from_utf8_lossy(bytes))).is_empty()
}

pub fn parser(bytes: &[u8]) -> bool {
    let mut sources = SourceMap::default();
    let file = sources.add(SourceFile::typed("game.law", &String::from_utf8_lossy(bytes)));
    editing::outline(&sources.file(file).text);
    editing::format(file, &sources.file(file).text)
        .inspect(|once| assert_eq!(editing::format(file, once).as_ref(), Ok(once)))
        .inspect_err(|mistakes| mistakes.iter().take(5).for_each(|mistake| drop(mistake.render(&sources))))
        .is_ok()
}

/// A game, and after a form feed the one sheet that it can import.
struct InMemory(String);

impl Sources for InMemory {
    fn file(&self, path: &str, _: Option<&str>) -> Result<SourceFile, Unreadable> {
        let (game, sheet) = self.0.split_once('\x0c').unwrap_or((&self.0, ""));
        Ok(if cardlaw_lang::is_sheet_name(path) {
            SourceFile::typed("sheet", sheet)
        } else {
            SourceFile::typed("game", game)
        })
    }

    fn bundle(&self, name: &str) -> Option<SourceFile> {
        let text = std::fs::read_to_string(project().join(format!("stdlib/{name}.law"))).ok()?;
        Some(SourceFile { key: format!("std.{name}"), name: format!("std.{name}"), text: text.into(), guess: None })
    }

    fn bundle_names(&self) -> Vec<String> {
        Vec::new()
    }
}

pub fn checker(bytes: &[u8]) -> bool {
    let files = InMemory(String::from_utf8_lossy(bytes).into_owned());
    let request = Request { root: "game.law".to_owned(), ..Request::default() };
    let loaded = cardlaw_lang::load(&files, &request).and_then(cardlaw_solver::Game::new);
    match &loaded {
        Ok(game) => drop(game.warnings()),
        Err(found) => found.diagnostics.iter().take(5).for_each(|mistake| {
            mistake.render(&found.sources);
            editing::fix(mistake, &found.sources);
        }),
    }
    let survey = editing::Survey::new(&files, &request);
    let text = &survey.sources.file(FileId(0)).text;
    let offset = text.floor_char_boundary(text.len() * 2 / 3);
    survey.completions(&files, FileId(0), offset);
    survey
        .meaning(&files, FileId(0), offset)
        .iter()
        .flat_map(|(_, found)| found)
        .for_each(|symbol| drop(survey.declaration(symbol)));
    loaded.is_ok()
}

pub fn saves(bytes: &[u8]) -> bool {
    Position::load(&String::from_utf8_lossy(bytes))
        .map(|position| play_on(position, 3))
        .inspect_err(|error| assert_printable(&error.to_string()))
        .is_ok()
}

/// Each example as a save with no moves, which holds all its files.
static EXAMPLES: LazyLock<Vec<Value>> = LazyLock::new(|| {
    let mut folders: Vec<_> =
        project().join("examples").read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    folders.sort();
    let save = |folder: &PathBuf| {
        let game = Game::load(folder.to_str().unwrap()).unwrap();
        serde_json::from_str(&game.start(*game.players().start(), 0).unwrap().save()).unwrap()
    };
    folders.iter().map(save).collect()
});

/// The first byte chooses an example, and every six after it are an edit to one of its files.
pub fn play(bytes: &[u8]) -> bool {
    let [example, edits @ ..] = bytes else { return false };
    let mut save = EXAMPLES[usize::from(*example) % EXAMPLES.len()].clone();
    save["seed"] = example.to_string().into();
    let files = save["rules"]["files"].as_array_mut().unwrap();
    for &[file, kind, a, b, c, d] in edits.as_chunks().0 {
        let (at, places) =
            (usize::from(file) % files.len(), [[a, b], [c, d]].map(|pair| usize::from(u16::from_le_bytes(pair))));
        files[at]["text"] = mutated(files[at]["text"].as_str().unwrap(), kind, places).into();
    }
    Position::load(&save.to_string()).map(|position| play_on(position, 60)).is_ok()
}

/// An edit that has a fair chance of leaving a game that loads.
pub fn mutated(text: &str, kind: u8, [here, there]: [usize; 2]) -> String {
    let is_by_line = kind % 8 < 4;
    let code =
        text.split_inclusive('\n').filter(|line| !line.trim_start().starts_with("//") && !line.trim().is_empty());
    let words = |line| str::split_inclusive(line, |letter: char| !letter.is_alphanumeric());
    let mut parts: Vec<&str> = if is_by_line { code.collect() } else { code.flat_map(words).collect() };
    if parts.is_empty() {
        return String::new();
    }
    let (here, count) = (here % parts.len(), parts.len());
    // Lines are alike if they are indented alike, and words if they start and end alike.
    let shape = |part: &str| match part.chars().next() {
        _ if is_by_line => (part.len() - part.trim_start().len(), None),
        first => (
            first.map_or(0, |first| usize::from(first.is_uppercase()) + 2 * usize::from(first.is_numeric())),
            part.chars().last(),
        ),
    };
    let alike = (0..count)
        .map(|step| (there + step) % count)
        .find(|&at| shape(parts[at]) == shape(parts[here]))
        .unwrap_or(here);
    let number = (0..count).map(|step| (here + step) % count).find(|&at| parts[at].starts_with(char::is_numeric));
    let extreme = ["0", "-1", "1000", "99999", "9223372036854775807", "empty"][there % 6];
    let changed = number.map(|at| (at, extreme.to_owned() + parts[at].trim_start_matches(char::is_numeric)));
    match (kind % 8, &changed) {
        (0 | 4, _) => drop(parts.remove(here)),
        (1, _) => parts.insert(here, parts[alike]),
        (2, _) => parts.swap(here, alike),
        (5, Some((at, changed))) => parts[*at] = changed,
        _ => parts[here] = parts[alike],
    }
    parts.concat()
}
