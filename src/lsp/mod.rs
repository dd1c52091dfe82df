//! The language server.
//!
//! `workspace` lays the open `documents` over the disk and finds the game that each belongs to. `diagnostics` and
//! `requests` put what the language says of them into the protocol's terms, with `positions` and `uris` as the editor
//! writes them.

mod capabilities;
mod diagnostics;
mod documents;
mod params;
mod positions;
mod requests;
mod transport;
mod uris;
mod workspace;

use std::io;

use capabilities::Client;
use diagnostics::Publisher;
use lsp_server::{ErrorCode, Notification, Request, Response};
use lsp_types::notification::{self, Notification as _};
use lsp_types::request::{self, Request as _};
use params::{ChangeParams, DocumentParams, OpenParams};
use serde_json::{Value, from_value};
use transport::{Incoming, send};
use workspace::Workspace;

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Uninitialized,
    Running,
    ShutDown,
}

struct Server {
    stage: Stage,
    client: Client,
    workspace: Workspace,
    publisher: Publisher,
    /// Whether a file may have changed since the last check.
    is_stale: bool,
}

/// Serves an editor on standard input and output until it leaves. Gives whether it asked for a shutdown first.
pub fn serve() -> io::Result<bool> {
    let mut server = Server {
        stage: Stage::Uninitialized,
        client: Client::default(),
        workspace: Workspace::new()?,
        publisher: Publisher::default(),
        is_stale: false,
    };
    let inbox = transport::listen()?;
    loop {
        // Someone who types faster than the game is checked has only their latest text checked.
        let mut next = inbox.try_recv().ok();
        if next.is_none() {
            server.check()?;
            next = inbox.recv().ok();
        }
        match next.transpose()? {
            None => break,
            Some(Incoming::Notification(news)) if news.method == notification::Exit::METHOD => break,
            Some(Incoming::Notification(news)) => server.take_note(news)?,
            Some(Incoming::Request(request)) => server.answer(request)?,
            Some(Incoming::Malformed(malformed)) => transport::refuse(malformed)?,
        }
    }
    Ok(server.stage == Stage::ShutDown)
}

impl Server {
    fn check(&mut self) -> io::Result<()> {
        if std::mem::take(&mut self.is_stale) {
            self.workspace.open.refresh_keys();
            for file in self.publisher.update(&self.workspace) {
                send(Notification::new(notification::PublishDiagnostics::METHOD.to_owned(), file))?;
            }
        }
        Ok(())
    }

    fn answer(&mut self, Request { id, method, params }: Request) -> io::Result<()> {
        let result = match (self.stage, &*method) {
            (Stage::Uninitialized, request::Initialize::METHOD) => {
                (self.stage, self.client) = (Stage::Running, Client::new(&params));
                Ok(capabilities::offer())
            }
            (Stage::Uninitialized, _) => Err((ErrorCode::ServerNotInitialized, "send `initialize` first".to_owned())),
            (Stage::Running, request::Initialize::METHOD) => {
                Err((ErrorCode::InvalidRequest, "the server is already initialized".to_owned()))
            }
            (Stage::Running, request::Shutdown::METHOD) => {
                // Nothing is published after a shutdown, so the last edits are checked now.
                self.check()?;
                self.stage = Stage::ShutDown;
                Ok(Value::Null)
            }
            (Stage::Running, _) => {
                if let Some(uri) = params["textDocument"]["uri"].as_str() {
                    self.workspace.open.refresh_keys();
                    self.workspace.open.focus(uri);
                }
                match requests::answer(&self.workspace, &method, params, self.client.has_snippets) {
                    Some(result) => result.map_err(|error| (ErrorCode::InvalidParams, error.to_string())),
                    None => Err((ErrorCode::MethodNotFound, method)),
                }
            }
            (Stage::ShutDown, _) => Err((ErrorCode::InvalidRequest, "the server has shut down".to_owned())),
        };
        send(match result {
            Ok(result) => Response::new_ok(id, result),
            Err((code, reason)) => Response::new_err(id, code as i32, reason),
        })
    }

    /// A notification has no reply, so one that is unknown, malformed or out of turn is dropped.
    fn take_note(&mut self, Notification { method, params }: Notification) -> io::Result<()> {
        if self.stage != Stage::Running {
            return Ok(());
        }
        let open = &mut self.workspace.open;
        match &*method {
            notification::Initialized::METHOD if std::mem::take(&mut self.client.can_watch) => {
                return send(capabilities::watch_request());
            }
            notification::DidOpenTextDocument::METHOD => {
                let Ok(OpenParams { text_document: opened }) = from_value(params) else { return Ok(()) };
                open.set(opened.uri, opened.text, opened.version);
            }
            notification::DidChangeTextDocument::METHOD => {
                let Ok(ChangeParams { text_document, mut content_changes }) = from_value(params) else { return Ok(()) };
                let Some(latest) = content_changes.pop() else { return Ok(()) };
                open.set(text_document.uri, latest.text, text_document.version);
            }
            notification::DidCloseTextDocument::METHOD => {
                let Ok(DocumentParams { text_document }) = from_value(params) else { return Ok(()) };
                open.remove(&text_document.uri);
            }
            notification::DidSaveTextDocument::METHOD | notification::DidChangeWatchedFiles::METHOD => {}
            _ => return Ok(()),
        }
        self.is_stale = true;
        Ok(())
    }
}
