//! What a file of rules says of itself, before any game is made of it.

use std::sync::Arc;

use cardlaw_lang::source::{SourceMap, Sources as _, Unreadable};
use cardlaw_lang::syntax::ast::{Import, SentenceKind, SheetClause};
use cardlaw_lang::syntax::parse_file;
use cardlaw_lang::with_tab;

use crate::{Diagnostic, Error, ErrorCode, Sources};

/// One `.law` file, read alone. A bundle may use names that only a game gives, so it cannot always be loaded.
///
/// ```
/// let sources = cardlaw::Sources::default().text("rain.law", "import std.turns.\nimport \"wind.law\".");
/// let outline = sources.outline("rain.law")?;
/// assert_eq!((outline.bundles, outline.imports), (vec!["turns".to_owned()], vec!["wind.law".to_owned()]));
/// # Ok::<(), cardlaw::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Outline {
    /// The name in its `define game`.
    pub title: Option<String>,
    /// The standard bundles that it imports, without `std.`.
    pub bundles: Vec<String>,
    /// The rules, sheets and deck lists that it imports, by their paths as it writes them.
    pub imports: Vec<String>,
    /// Whether it holds a scenario.
    pub has_scenarios: bool,
    /// The errors in its grammar.
    pub mistakes: Vec<Diagnostic>,
    texts: Vec<Arc<str>>,
}

impl Outline {
    /// Whether these words, such as an image's name, stand in the file or in a sheet that it imports.
    pub fn mentions(&self, words: &str) -> bool {
        self.texts.iter().any(|text| text.contains(words))
    }
}

impl Sources {
    /// Reads one of these files. What it imports need not be here.
    pub fn outline(&self, path: &str) -> Result<Outline, Error> {
        let source = self.file(path, None).map_err(|Unreadable { cause, help }| {
            let help = help.as_deref().unwrap_or("name a `.law` file");
            Error::new(ErrorCode::UnreadableFile, format!("cannot read `{path}`: {cause}"), help)
        })?;
        let (source, mut map, mut problems) = (source.in_normal_form(), SourceMap::default(), Vec::new());
        let parsed = parse_file(map.add(source.clone()), &source.text, &mut problems);
        let mistakes = problems.iter().filter(|found| found.is_error()).map(|found| Diagnostic::new(found, &map));
        let mut outline = Outline { mistakes: mistakes.collect(), texts: vec![source.text], ..Outline::default() };
        for sentence in parsed.sentences {
            match sentence.kind {
                SentenceKind::Game { title, .. } => outline.title = Some(title.text),
                SentenceKind::Scenario(_) => outline.has_scenarios = true,
                SentenceKind::Decks(paths) => outline.imports.extend(paths.into_iter().map(|path| path.text)),
                SentenceKind::Import { target: Import::Standard(name), .. } => outline.bundles.push(name.text),
                SentenceKind::Import { target: Import::File(path), .. } => outline.imports.push(path.text),
                SentenceKind::Import { target: Import::Sheet(path, clauses), .. } => {
                    let tab = clauses.iter().find_map(|clause| match clause {
                        SheetClause::Tab(tab) => Some(with_tab(&path.text, &tab.text)),
                        _ => None,
                    });
                    if let Ok(sheet) = self.file(tab.as_ref().unwrap_or(&path.text), Some(&source.key)) {
                        outline.texts.push(sheet.in_normal_form().text);
                    }
                    outline.imports.push(path.text);
                }
                _ => {}
            }
        }
        Ok(outline)
    }
}
