//! The mistakes of every game that has a file open, under the file that each is in.

use std::collections::{BTreeMap, BTreeSet};

use cardlaw_lang::diagnostic::Diagnostic as Mistake;
use cardlaw_lang::source::{SourceMap, Span};
use cardlaw_lang::{Mistakes, Request};
use lsp_types::{Diagnostic, DiagnosticSeverity, NumberOrString, Range};
use serde::Serialize;

use super::uris::is_buffer;
use super::workspace::Workspace;

/// Past this many in one game, more only slow the editor.
const MOST_SHOWN: usize = 200;

#[derive(Default)]
pub struct Publisher {
    /// The URIs that the editor is showing mistakes under.
    marked: BTreeSet<String>,
}

/// The parameters of `publishDiagnostics`.
#[derive(Serialize)]
pub struct Published {
    uri: String,
    diagnostics: Vec<Diagnostic>,
    #[serde(skip_serializing_if = "Option::is_none")]
    version: Option<i32>,
}

pub fn mistakes(workspace: &Workspace, game: &Request) -> Mistakes {
    let loaded = cardlaw_lang::load(workspace, game).and_then(cardlaw_solver::Game::new);
    let mut found = loaded.map_or_else(
        |found| found,
        |game| Mistakes { diagnostics: game.warnings(), sources: game.program.sources.clone() },
    );
    found.diagnostics.truncate(MOST_SHOWN);
    found
}

pub fn diagnostic(mistake: &Mistake, range: Range) -> Diagnostic {
    let severity = if mistake.is_error() { DiagnosticSeverity::ERROR } else { DiagnosticSeverity::WARNING };
    let message = mistake.message.clone() + &mistake.help.as_ref().map(|help| format!("\n{help}")).unwrap_or_default();
    let code = Some(NumberOrString::String(mistake.code.name().to_owned()));
    Diagnostic {
        range,
        code,
        severity: Some(severity),
        source: Some("cardlaw".to_owned()),
        message,
        ..Diagnostic::default()
    }
}

/// A mistake in a standard bundle comes of how the game uses it, so it is shown at the top of the game's own file.
/// So is one in a file that a `git:` or `untitled:` text imports, since such a text must not mark real files.
fn is_shown_at_top(span: Span, sources: &SourceMap, game: &Request) -> bool {
    sources.is_standard(span.file) || (is_buffer(&game.root) && sources.file(span.file).key != game.root)
}

/// The mistakes of each file that has some, by key.
fn by_file(workspace: &Workspace) -> BTreeMap<String, Vec<Diagnostic>> {
    let mut files: BTreeMap<String, Vec<Diagnostic>> = BTreeMap::new();
    let (mut checked, mut positions) = (BTreeSet::new(), BTreeMap::new());
    let keys: BTreeSet<&String> = workspace.open.iter().map(|document| &document.key).collect();
    for game in keys.into_iter().map(|key| workspace.game_of(key)) {
        if !checked.insert((game.root.clone(), game.bundles.clone())) {
            continue;
        }
        let Mistakes { diagnostics, sources } = mistakes(workspace, &game);
        for mistake in &diagnostics {
            let (mut key, mut shown) = (&game.root, diagnostic(mistake, Range::default()));
            match mistake.span {
                Some(span) if is_shown_at_top(span, &sources, &game) => {
                    shown.message.insert_str(0, &format!("{}: ", sources.place(span)))
                }
                Some(span) => {
                    key = &sources.file(span.file).key;
                    let positions = positions.entry(key.clone()).or_insert_with(|| workspace.positions(key));
                    shown.range = Workspace::range(&sources, span, positions);
                }
                None => {}
            }
            let list = files.entry(key.clone()).or_default();
            if !list.contains(&shown) {
                list.push(shown);
            }
        }
    }
    files
}

impl Publisher {
    /// The whole list for each file that is open, has mistakes, or had some before.
    pub fn update(&mut self, workspace: &Workspace) -> Vec<Published> {
        let files = by_file(workspace);
        let mut current = Vec::new();
        for document in workspace.open.iter() {
            // A file that is open twice may have two texts, and the mistakes' places fit only the one that was checked.
            let was_checked = workspace.open.get(&document.key).is_some_and(|checked| checked.text == document.text);
            let diagnostics = if was_checked { files.get(&document.key).cloned().unwrap_or_default() } else { vec![] };
            current.push(Published { uri: document.uri.clone(), diagnostics, version: document.version });
        }
        for (key, diagnostics) in files.into_iter().filter(|(key, _)| workspace.open.get(key).is_none()) {
            if let Some(uri) = workspace.uri(&key) {
                current.push(Published { uri, diagnostics, version: None });
            }
        }
        let marked = current.iter().filter(|file| !file.diagnostics.is_empty()).map(|file| file.uri.clone()).collect();
        let mut cleared = std::mem::replace(&mut self.marked, marked);
        for file in &current {
            cleared.remove(&file.uri);
        }
        // Lists are cleared first, since the editor may take an old URI and a new one for the same file.
        let cleared = cleared.into_iter().map(|uri| Published { uri, diagnostics: Vec::new(), version: None });
        cleared.chain(current).collect()
    }
}
