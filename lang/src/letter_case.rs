//! Finds a word in the wrong case, by loading the game again with the word put right.
//!
//! Case decides what kind of word something is, so one wrong letter can make a sentence read as another kind
//! altogether, and the error that comes of it says nothing of the cause.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::diagnostic::{Diagnostic, ErrorCode};
use crate::english::Help;
use crate::program::Program;
use crate::request::Mistakes;
use crate::source::{SourceFile, SourceMap, Sources, Span, Unreadable};
use crate::syntax::lexer::lex;
use crate::syntax::token::{KEYWORDS, Token};

/// The bytes of source that all the tries may read together.
const BUDGET: usize = 2 << 20;
const OWN_NAMES: &str =
    "Name Description Category Rules Event Effect Card Player State Owner Originator ActivePlayer Players";

/// The game's files, with some words respelt. Each keeps its length, so no span moves.
struct Respelt<'a> {
    sources: &'a dyn Sources,
    words: Vec<(String, Span, String)>,
}

impl Sources for Respelt<'_> {
    fn file(&self, path: &str, importer: Option<&str>) -> Result<SourceFile, Unreadable> {
        let file = self.sources.file(path, importer)?.in_normal_form();
        let mut text = file.text.to_string();
        for (_, span, word) in self.words.iter().filter(|(key, ..)| *key == file.key) {
            if text.get(span.range()).is_some() {
                text.replace_range(span.range(), word);
            }
        }
        Ok(SourceFile { text: text.into(), ..file })
    }

    fn bundle(&self, name: &str) -> Option<SourceFile> {
        self.sources.bundle(name)
    }

    fn bundle_names(&self) -> Vec<String> {
        self.sources.bundle_names()
    }
}

fn errors(diagnostics: &[Diagnostic]) -> impl Iterator<Item = &Diagnostic> {
    diagnostics.iter().filter(|found| found.is_error())
}

type Load<'a> = dyn Fn(&dyn Sources) -> Result<Program, Mistakes> + 'a;

/// Puts the cause in place of the errors that it led to.
pub fn explain(sources: &dyn Sources, load: &Load, mut found: Mistakes) -> Mistakes {
    let size: usize = found.sources.files().map(|(_, file)| file.text.len()).sum();
    let (mut tries, mut respelt) = (BUDGET / size.max(BUDGET / 64), Respelt { sources, words: Vec::new() });
    let map = found.sources.clone();
    let spellings = if tries > 0 { spellings(&map) } else { return found };
    let suspects: Vec<_> =
        errors(&found.diagnostics).take(8).flat_map(|error| suspects(error, &map, &spellings)).collect();
    let mut causes = Vec::new();
    for (span, word) in suspects {
        let is_near = |error: &Diagnostic| error.span.is_some_and(|own| around(own, &map).contains(span));
        if tries == 0
            || !errors(&found.diagnostics).any(is_near)
            || respelt.words.iter().any(|(_, own, _)| *own == span)
        {
            continue;
        }
        tries -= 1;
        respelt.words.push((map.file(span.file).key.clone(), span, word.to_owned()));
        let outcome = load(&respelt);
        let (left, files) =
            outcome.map_or_else(|left| (left.diagnostics, left.sources), |game| (game.warnings, game.sources));
        // A mended `import` brings in other files, whose errors cannot be shown against these.
        let (left, has_same_files) =
            if word == "import" { (Vec::new(), true) } else { (left, files.next_id() == map.next_id()) };
        let is_better = has_same_files && errors(&left).count() < errors(&found.diagnostics).count();
        if is_better && !errors(&left).any(is_near) {
            found.diagnostics = left;
            causes.push(wrong_case(span, map.text(span), word));
        } else {
            respelt.words.pop();
        }
    }
    found.diagnostics.extend(causes);
    crate::diagnostic::tidy(&mut found.diagnostics);
    found
}

fn wrong_case(span: Span, written: &str, right: &str) -> Diagnostic {
    let help = match (written.starts_with(char::is_lowercase), right.starts_with(char::is_lowercase)) {
        (_, true) => Help::keyword_case(right),
        (true, false) => Help::name_case(right),
        (false, false) => Help::did_you_mean(right),
    };
    Diagnostic::error(ErrorCode::WrongCase, span, format!("`{written}` is in the wrong case")).help(help)
}

/// Every way in which the game or the language spells each word.
fn spellings(map: &SourceMap) -> FxHashMap<String, Vec<&str>> {
    let written = map.files().flat_map(|(_, file)| file.text.split(|letter: char| !letter.is_alphanumeric()));
    let (mut seen, mut spellings) = (FxHashSet::default(), FxHashMap::<String, Vec<&str>>::default());
    for word in KEYWORDS.iter().copied().chain(OWN_NAMES.split(' ')).chain(written).filter(|word| seen.insert(*word)) {
        spellings.entry(word.to_lowercase()).or_default().push(word);
    }
    spellings
}

/// From the line on which an error starts to the line after its last, which may have been meant to run on.
fn around(span: Span, map: &SourceMap) -> Span {
    let text = &map.file(span.file).text;
    let (start, end) = (text.floor_char_boundary(span.start as usize), text.floor_char_boundary(span.end as usize));
    let last = text[end..].match_indices('\n').nth(1).map_or(text.len(), |(at, _)| end + at);
    Span::new(span.file, text[..start].rfind('\n').map_or(0, |at| at + 1)..last)
}

fn suspects<'m>(
    error: &Diagnostic,
    map: &'m SourceMap,
    spellings: &FxHashMap<String, Vec<&'m str>>,
) -> Vec<(Span, &'m str)> {
    let Some(span) = error.span.filter(|span| !map.is_sheet(span.file) && !map.is_standard(span.file)) else {
        return Vec::new();
    };
    let mut suspects = Vec::new();
    for word in lex(&map.file(span.file).text, around(span, map), &mut Vec::new()).lexemes.iter().take(200) {
        let (Token::Name(own) | Token::Word(own) | Token::Key(own) | Token::Member(own)) = word.token else { continue };
        let others = spellings
            .get(&own.to_lowercase())
            .into_iter()
            .flatten()
            .filter(|other| **other != own && other.len() == own.len());
        suspects.extend(others.map(|other| (Span { start: word.span.end - own.len() as u32, ..word.span }, *other)));
    }
    suspects
}
