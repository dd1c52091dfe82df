//! The parameters of the editor's messages. Those of `lsp_types` refuse a URI that has a raw space or bracket.

use lsp_types::{Position, Range};
use serde::Deserialize;

#[derive(Deserialize)]
pub struct Identifier {
    pub uri: String,
    pub version: Option<i32>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct DocumentParams {
    pub text_document: Identifier,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PositionParams {
    pub text_document: Identifier,
    pub position: Position,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RangeParams {
    pub text_document: Identifier,
    pub range: Range,
}

#[derive(Deserialize)]
pub struct Opened {
    pub uri: String,
    pub version: Option<i32>,
    pub text: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct OpenParams {
    pub text_document: Opened,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ChangeParams {
    pub text_document: Identifier,
    pub content_changes: Vec<lsp_types::TextDocumentContentChangeEvent>,
}
