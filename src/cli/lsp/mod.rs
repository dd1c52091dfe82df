//! `cardlaw lsp`: the protocol's loop.
//!
//! `workspace` holds the open files and finds the game that each belongs to. `diagnostics` and `requests` put what
//! the language says of them into the protocol's terms, with `positions` counted as the editor counts them.

mod diagnostics;
mod positions;
mod requests;
mod workspace;

use std::io;

use diagnostics::Publisher;
use lsp_server::{Connection, ErrorCode, Message, Notification, Response};
use lsp_types::notification::{self, Notification as _};
use lsp_types::*;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use workspace::Workspace;

use super::output::Outcome;

fn capabilities() -> ServerCapabilities {
    let sync = TextDocumentSyncOptions {
        open_close: Some(true),
        change: Some(TextDocumentSyncKind::FULL),
        save: Some(TextDocumentSyncSaveOptions::Supported(true)),
        ..Default::default()
    };
    let triggers = Some(vec![".".to_owned(), "\"".to_owned()]);
    ServerCapabilities {
        text_document_sync: Some(sync.into()),
        definition_provider: Some(OneOf::Left(true)),
        hover_provider: Some(true.into()),
        completion_provider: Some(CompletionOptions { trigger_characters: triggers, ..Default::default() }),
        code_action_provider: Some(true.into()),
        document_symbol_provider: Some(OneOf::Left(true)),
        document_formatting_provider: Some(OneOf::Left(true)),
        ..Default::default()
    }
}

pub fn run() -> Outcome {
    let (connection, threads) = Connection::stdio();
    let was_shut_down = serve(&connection)?;
    drop(connection);
    if was_shut_down {
        threads.join()?;
    }
    Ok(was_shut_down.into())
}

/// Gives whether the editor said goodbye.
fn serve(connection: &Connection) -> io::Result<bool> {
    let (id, client) = connection.initialize_start().map_err(io::Error::other)?;
    let server = json!({ "name": "cardlaw", "version": env!("CARGO_PKG_VERSION") });
    connection
        .initialize_finish(id, json!({ "capabilities": capabilities(), "serverInfo": server }))
        .map_err(io::Error::other)?;
    let has_snippets = client["capabilities"]["textDocument"]["completion"]["completionItem"]["snippetSupport"] == true;
    let send = |message: Message| connection.sender.send(message).map_err(io::Error::other);
    let (mut workspace, mut publisher, mut is_stale) = (Workspace::new()?, Publisher::default(), false);
    for message in &connection.receiver {
        match message {
            Message::Request(request) if connection.handle_shutdown(&request).map_err(io::Error::other)? => {
                return Ok(true);
            }
            Message::Request(request) => {
                let response = match requests::answer(&workspace, &request.method, request.params, has_snippets) {
                    Some(Ok(result)) => Response::new_ok(request.id, result),
                    Some(Err(error)) => {
                        Response::new_err(request.id, ErrorCode::InvalidParams as i32, error.to_string())
                    }
                    None => Response::new_err(request.id, ErrorCode::MethodNotFound as i32, request.method),
                };
                send(response.into())?;
            }
            Message::Notification(news) if news.method == notification::Exit::METHOD => break,
            Message::Notification(news) => is_stale |= take_note(&mut workspace, news).is_some(),
            Message::Response(_) => {}
        }
        // Someone who types faster than the game is checked has only their latest text checked.
        if connection.receiver.is_empty() && std::mem::take(&mut is_stale) {
            for file in publisher.update(&workspace) {
                send(Notification::new(notification::PublishDiagnostics::METHOD.to_owned(), file).into())?;
            }
        }
    }
    Ok(false)
}

fn read<T: DeserializeOwned>(parameters: Value) -> Option<T> {
    serde_json::from_value(parameters).ok()
}

/// Gives nothing if no file can have changed.
fn take_note(workspace: &mut Workspace, Notification { method, params }: Notification) -> Option<()> {
    match &*method {
        notification::DidOpenTextDocument::METHOD => {
            let document = read::<DidOpenTextDocumentParams>(params)?.text_document;
            workspace.set(document.uri, Some(document.text));
        }
        notification::DidChangeTextDocument::METHOD => {
            let mut change: DidChangeTextDocumentParams = read(params)?;
            workspace.set(change.text_document.uri, Some(change.content_changes.pop()?.text));
        }
        notification::DidCloseTextDocument::METHOD => {
            workspace.set(read::<DidCloseTextDocumentParams>(params)?.text_document.uri, None);
        }
        notification::DidSaveTextDocument::METHOD | notification::DidChangeWatchedFiles::METHOD => {}
        _ => return None,
    }
    Some(())
}
