//! The questions that an editor asks.

use cardlaw_lang::editing::{self, Heading, Kind, Survey, Symbol};
use cardlaw_lang::ids::FileId;
use cardlaw_lang::source::{Span, normal_form};
use lsp_types::request::{self, Request as _};
use lsp_types::*;
use serde_json::{Value, from_value, json};

use super::diagnostics::{diagnostic, mistakes};
use super::params::{DocumentParams, PositionParams, RangeParams};
use super::positions::Positions;
use super::uris::key_of;
use super::workspace::Workspace;

/// Gives nothing for a method that is not served.
pub fn answer(
    workspace: &Workspace,
    method: &str,
    asked: Value,
    has_snippets: bool,
) -> Option<serde_json::Result<Value>> {
    let cursor = |asked: Value| from_value(asked).map(|place| Cursor::new(workspace, &place));
    let file = |asked: Value| from_value(asked).map(|file: DocumentParams| key_of(&file.text_document.uri));
    Some(match method {
        request::GotoDefinition::METHOD => cursor(asked).map(|cursor| json!(cursor.and_then(|it| it.definition()))),
        request::HoverRequest::METHOD => cursor(asked).map(|cursor| json!(cursor.and_then(|it| it.hover()))),
        request::Completion::METHOD => {
            let mark = asked["context"]["triggerCharacter"].as_str().map(str::to_owned);
            cursor(asked).map(|cursor| {
                json!(cursor.filter(|it| mark.is_none() || it.is_unfinished()).map(|it| it.completions(has_snippets)))
            })
        }
        request::CodeActionRequest::METHOD => from_value(asked).map(|asked| json!(quick_fixes(workspace, &asked))),
        request::DocumentSymbolRequest::METHOD => file(asked).map(|key| json!(outline(workspace, &key))),
        request::Formatting::METHOD => file(asked).map(|key| json!(formatting(workspace, &key))),
        _ => return None,
    })
}

struct Cursor<'a> {
    workspace: &'a Workspace,
    survey: Survey,
    file: FileId,
    positions: Positions,
    offset: usize,
}

impl<'a> Cursor<'a> {
    fn new(workspace: &'a Workspace, place: &PositionParams) -> Option<Cursor<'a>> {
        let key = key_of(&place.text_document.uri);
        let (survey, positions) = (Survey::new(workspace, &workspace.game_of(&key)), workspace.positions(&key));
        let file = survey.file(&key).filter(|&file| !survey.sources.is_sheet(file))?;
        let offset = survey.sources.file(file).text.floor_char_boundary(positions.offset(place.position));
        Some(Cursor { workspace, file, offset, survey, positions })
    }

    fn definition(&self) -> Option<Vec<Value>> {
        let (_, symbols) = self.survey.meaning(self.workspace, self.file, self.offset)?;
        Some(symbols.iter().filter_map(|symbol| self.workspace.location(&self.survey.sources, symbol.span?)).collect())
    }

    fn hover(&self) -> Option<Hover> {
        let hover = |span, value| {
            let contents = HoverContents::Markup(MarkupContent { kind: MarkupKind::Markdown, value });
            Some(Hover { contents, range: Some(self.positions.range(span)) })
        };
        if let Some((text, sentences)) = self.survey.reading(self.file, self.offset) {
            return hover(*text, format!("````cardlaw\n{sentences}````"));
        }
        let (word, symbols) = self.survey.meaning(self.workspace, self.file, self.offset)?;
        let describe = |symbol: &Symbol| {
            let (code, comment) = self.survey.declaration(symbol);
            let place = symbol.span.map(|span| format!("`{}`", self.survey.sources.place(span))).unwrap_or_default();
            let value = if symbol.kind == Kind::Option { format!("Here, `{}`.", symbol.detail) } else { String::new() };
            let parts = [format!("````cardlaw\n{code}\n````"), comment, value, place];
            parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n")
        };
        hover(word, symbols.iter().map(describe).collect::<Vec<_>>().join("\n\n---\n\n"))
    }

    /// A dot may end a sentence and a quote may end a text, and then no list should spring up.
    fn is_unfinished(&self) -> bool {
        let (key, cursor) = (&self.survey.sources.file(self.file).key, self.offset as u32);
        let found = mistakes(self.workspace, &self.workspace.game_of(key));
        let line = self.survey.sources.line(Span { file: self.file, start: cursor, end: cursor });
        let mut errors =
            found.diagnostics.iter().filter(|mistake| mistake.is_error()).filter_map(|mistake| mistake.span);
        errors.any(|span| {
            found.sources.file(span.file).key == *key
                && (found.sources.line(span) == line || span.range().contains(&self.offset))
        })
    }

    fn completions(&self, has_snippets: bool) -> Vec<CompletionItem> {
        let (typed, found) = self.survey.completions(self.workspace, self.file, self.offset);
        let range = self.positions.range(typed);
        let item = |completion: editing::Completion| {
            let is_sentence = completion.kind == Kind::Operation && completion.text.contains('{');
            let marked = if is_sentence { completion.text.replace("{result}", "{Card}") } else { completion.text };
            let label = if is_sentence { marked.replace(['{', '}'], "") } else { marked.clone() };
            let is_snippet = is_sentence && has_snippets;
            let stop = |(number, part): (usize, &str)| {
                if number == 0 { part.to_owned() } else { format!("${{{number}:{part}") }
            };
            let text = if is_snippet { marked.split('{').enumerate().map(stop).collect() } else { label.clone() };
            CompletionItem {
                kind: Some(kinds(completion.kind).0),
                detail: Some(completion.detail).filter(|detail| !detail.is_empty()),
                insert_text_format: is_snippet.then_some(InsertTextFormat::SNIPPET),
                text_edit: Some(TextEdit::new(range, text).into()),
                label,
                ..CompletionItem::default()
            }
        };
        found.into_iter().map(item).collect()
    }
}

fn kinds(kind: Kind) -> (CompletionItemKind, SymbolKind) {
    match kind {
        Kind::Card => (CompletionItemKind::VALUE, SymbolKind::OBJECT),
        Kind::File => (CompletionItemKind::MODULE, SymbolKind::MODULE),
        Kind::Keyword => (CompletionItemKind::KEYWORD, SymbolKind::KEY),
        Kind::Local => (CompletionItemKind::VARIABLE, SymbolKind::VARIABLE),
        Kind::Operation | Kind::Relation | Kind::Function => (CompletionItemKind::FUNCTION, SymbolKind::FUNCTION),
        Kind::Option => (CompletionItemKind::CONSTANT, SymbolKind::CONSTANT),
        Kind::Property => (CompletionItemKind::PROPERTY, SymbolKind::PROPERTY),
        Kind::Rule => (CompletionItemKind::EVENT, SymbolKind::EVENT),
        Kind::Scenario => (CompletionItemKind::METHOD, SymbolKind::METHOD),
        Kind::State | Kind::Tag => (CompletionItemKind::ENUM_MEMBER, SymbolKind::ENUM_MEMBER),
        Kind::Type => (CompletionItemKind::ENUM, SymbolKind::ENUM),
        Kind::Zone => (CompletionItemKind::STRUCT, SymbolKind::STRUCT),
    }
}

fn quick_fixes(workspace: &Workspace, asked: &RangeParams) -> Vec<Value> {
    let (uri, key) = (&asked.text_document.uri, key_of(&asked.text_document.uri));
    let (found, positions) = (mistakes(workspace, &workspace.game_of(&key)), workspace.positions(&key));
    let action = |mistake| {
        let (span, text) =
            editing::fix(mistake, &found.sources).filter(|(span, _)| found.sources.file(span.file).key == key)?;
        let range = positions.range(mistake.span?);
        let title = if span.range().is_empty() { format!("Add `{text}`") } else { format!("Change to `{text}`") };
        let changes = json!({ uri.as_str(): [TextEdit::new(positions.range(span), text)] });
        (range.start.line <= asked.range.end.line && asked.range.start.line <= range.end.line).then(|| {
            let (kind, mistakes) = (CodeActionKind::QUICKFIX, [diagnostic(mistake, range)]);
            json!({ "title": title, "kind": kind, "diagnostics": mistakes, "isPreferred": true, "edit": { "changes": changes } })
        })
    };
    found.diagnostics.iter().filter_map(action).collect()
}

fn outline(workspace: &Workspace, key: &str) -> Option<Vec<Value>> {
    fn symbol(heading: &Heading, positions: &Positions) -> Value {
        let children: Vec<Value> = heading.children.iter().map(|child| symbol(child, positions)).collect();
        let (range, name_range) = (positions.range(heading.span), positions.range(heading.name_span));
        json!({ "name": heading.name, "kind": kinds(heading.kind).1, "range": range, "selectionRange": name_range, "children": children })
    }
    let text = workspace.text(key)?;
    let positions = Positions::new(&text);
    Some(editing::outline(&normal_form(&text)).iter().map(|heading| symbol(heading, &positions)).collect())
}

fn formatting(workspace: &Workspace, key: &str) -> Option<Vec<TextEdit>> {
    let text = workspace.text(key)?;
    let formatted = editing::format(FileId(0), &normal_form(&text)).ok()?;
    let differs = formatted != text.replace("\r\n", "\n");
    Some(differs.then(|| TextEdit::new(Positions::new(&text).whole(), formatted)).into_iter().collect())
}
