//! The texts that the editor has open.

use std::path::PathBuf;
use std::sync::Arc;

use super::uris::{key_of, path_of};

pub struct Document {
    /// The URI exactly as the editor sent it.
    pub uri: String,
    path: Option<PathBuf>,
    pub key: String,
    pub text: Arc<str>,
    pub version: Option<i32>,
}

/// Through a link, one file may be open twice. The document that was used last then stands for the file.
#[derive(Default)]
pub struct Documents {
    oldest_first: Vec<Document>,
}

impl Documents {
    pub fn set(&mut self, uri: String, text: String, version: Option<i32>) {
        self.remove(&uri);
        self.oldest_first.push(Document { path: path_of(&uri), key: key_of(&uri), uri, text: text.into(), version });
    }

    /// This does not go by the key, which changes when a link is deleted or renamed.
    pub fn remove(&mut self, uri: &str) -> Option<Document> {
        let path = path_of(uri);
        let at = self.iter().position(|open| open.uri == uri || (path.is_some() && open.path == path))?;
        Some(self.oldest_first.remove(at))
    }

    /// Makes this document stand for its file, so that an answer is about the text that it was asked of.
    pub fn focus(&mut self, uri: &str) {
        if let Some(document) = self.remove(uri) {
            self.oldest_first.push(document);
        }
    }

    /// Finds each key again, since the disk may have changed.
    pub fn refresh_keys(&mut self) {
        for document in &mut self.oldest_first {
            document.key = key_of(&document.uri);
        }
    }

    pub fn get(&self, key: &str) -> Option<&Document> {
        self.oldest_first.iter().rfind(|document| document.key == key)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Document> {
        self.oldest_first.iter()
    }
}
