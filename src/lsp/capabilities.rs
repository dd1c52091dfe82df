//! What the server offers the editor, and what it asks of it.

use lsp_server::Request;
use lsp_types::notification::{DidChangeWatchedFiles, Notification as _};
use lsp_types::request::{RegisterCapability, Request as _};
use lsp_types::*;
use serde_json::{Value, json};

/// The files that a game can import. Some editors match by case, and some programs save endings in capitals.
const WATCHED: &str = "**/*.{law,csv,tsv,xlsx,ods,LAW,CSV,TSV,XLSX,ODS}";

/// What the editor says that it can do.
#[derive(Clone, Copy, Default)]
pub struct Client {
    pub has_snippets: bool,
    pub can_watch: bool,
}

impl Client {
    pub fn new(initialize: &Value) -> Client {
        let can = &initialize["capabilities"];
        Client {
            has_snippets: can["textDocument"]["completion"]["completionItem"]["snippetSupport"] == true,
            can_watch: can["workspace"]["didChangeWatchedFiles"]["dynamicRegistration"] == true,
        }
    }
}

/// The answer to `initialize`.
pub fn offer() -> Value {
    let sync = TextDocumentSyncOptions {
        open_close: Some(true),
        change: Some(TextDocumentSyncKind::FULL),
        save: Some(TextDocumentSyncSaveOptions::Supported(true)),
        ..Default::default()
    };
    let triggers = Some(vec![".".to_owned(), "\"".to_owned()]);
    let capabilities = ServerCapabilities {
        text_document_sync: Some(sync.into()),
        definition_provider: Some(OneOf::Left(true)),
        hover_provider: Some(true.into()),
        completion_provider: Some(CompletionOptions { trigger_characters: triggers, ..Default::default() }),
        code_action_provider: Some(true.into()),
        document_symbol_provider: Some(OneOf::Left(true)),
        document_formatting_provider: Some(OneOf::Left(true)),
        ..Default::default()
    };
    json!({ "capabilities": capabilities, "serverInfo": { "name": "cardlaw", "version": env!("CARGO_PKG_VERSION") } })
}

pub fn watch_request() -> Request {
    let registration = Registration {
        id: "watch".to_owned(),
        method: DidChangeWatchedFiles::METHOD.to_owned(),
        register_options: Some(json!({ "watchers": [{ "globPattern": WATCHED }] })),
    };
    let params = RegistrationParams { registrations: vec![registration] };
    Request::new(1.into(), RegisterCapability::METHOD.to_owned(), params)
}
