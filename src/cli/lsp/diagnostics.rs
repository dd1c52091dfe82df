//! The mistakes of every game that has a file open, under the file that each is in.

use std::collections::{BTreeMap, BTreeSet};

use cardlaw_lang::diagnostic::Diagnostic as Mistake;
use cardlaw_lang::source::SourceMap;
use cardlaw_lang::{Mistakes, Request};
use lsp_types::{Diagnostic, DiagnosticSeverity, PublishDiagnosticsParams, Range, Uri};

use super::workspace::Workspace;

/// Past this many in one game, more only slow the editor.
const MOST_SHOWN: usize = 200;

#[derive(Default)]
pub struct Publisher {
    /// The files that the editor is showing mistakes in, by key.
    marked: BTreeMap<String, Uri>,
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
    Diagnostic { range, severity: Some(severity), source: Some("cardlaw".to_owned()), message, ..Diagnostic::default() }
}

/// One in a standard bundle comes of how the game uses it, so it is shown at the top of the game's own file.
fn home<'a>(mistake: &Mistake, sources: &'a SourceMap, game: &'a Request) -> &'a String {
    mistake.span.filter(|span| !sources.is_standard(span.file)).map_or(&game.root, |span| &sources.file(span.file).key)
}

impl Publisher {
    /// The whole list for each file that is open, has mistakes, or had some before.
    pub fn update(&mut self, workspace: &Workspace) -> Vec<PublishDiagnosticsParams> {
        let mut files: BTreeMap<String, Vec<Diagnostic>> = BTreeMap::new();
        let (mut checked, mut positions) = (BTreeSet::new(), BTreeMap::new());
        for game in workspace.open_files().map(|(key, _)| workspace.game_of(key)) {
            if !checked.insert((game.root.clone(), game.bundles.clone())) {
                continue;
            }
            let Mistakes { diagnostics, sources } = mistakes(workspace, &game);
            for mistake in &diagnostics {
                let key = home(mistake, &sources, &game);
                let positions = positions.entry(key.clone()).or_insert_with(|| workspace.positions(key));
                let mut shown = diagnostic(mistake, Range::default());
                match mistake.span {
                    Some(span) if sources.is_standard(span.file) => {
                        shown.message.insert_str(0, &format!("{}: ", sources.place(span)))
                    }
                    Some(span) => shown.range = Workspace::range(&sources, span, positions),
                    None => {}
                }
                let list = files.entry(key.clone()).or_default();
                list.extend((!list.contains(&shown)).then_some(shown));
            }
        }
        let marked: BTreeMap<String, Uri> =
            files.keys().filter_map(|key| Some((key.clone(), workspace.uri(key)?))).collect();
        let mut told = std::mem::replace(&mut self.marked, marked.clone());
        told.extend(marked.into_iter().chain(workspace.open_files().map(|(key, uri)| (key.clone(), uri.clone()))));
        told.into_iter()
            .map(|(key, uri)| PublishDiagnosticsParams::new(uri, files.remove(&key).unwrap_or_default(), None))
            .collect()
    }
}
