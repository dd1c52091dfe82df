//! Turns an editor's URIs into paths, and paths into URIs and keys.
//!
//! Editors differ in which characters they percent-encode, so a URI is kept as the text that the editor sent.

use std::path::{Component, Path, PathBuf};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use url::Url;

/// All that could be taken for syntax in a URI, apart from the escapes that are already there.
const UNSAFE: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'%').remove(b'/').remove(b':').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// Starts the key of a text that is not a file, so that no path or bundle has the same key.
const BUFFER: &str = "buffer:";

/// Only a `file:` URI has a path. It has no query or fragment, so a raw `?` or `#` is a part of a name.
pub fn path_of(uri: &str) -> Option<PathBuf> {
    let decode = |uri: &str| {
        let uri = uri.replace(std::path::MAIN_SEPARATOR, "/");
        let url = Url::parse(&utf8_percent_encode(&uri, UNSAFE).to_string()).ok()?;
        if url.scheme() == "file" { url.to_file_path().ok() } else { None }
    };
    let (decoded, literal) = (decode(uri)?, decode(&uri.replace('%', "%25"))?);
    // From an editor that encodes nothing, `%20` may be just what a name says, and only the disk can tell.
    let found = |path: &Path| (path.exists(), path.parent().is_some_and(Path::exists));
    Some(if literal != decoded && found(&literal) > found(&decoded) { literal } else { decoded })
}

pub fn uri_of(path: &Path) -> Option<String> {
    // `Url` leaves `[`, `]` and `|` raw, which strict editors refuse.
    Some(utf8_percent_encode(Url::from_file_path(path).ok()?.as_str(), UNSAFE).to_string())
}

pub fn key_of(uri: &str) -> String {
    path_of(uri).map_or_else(|| format!("{BUFFER}{uri}"), |path| key_of_path(&path))
}

/// Links are followed as far as the path exists, since an open file may be new or deleted, and so may its folder.
pub fn key_of_path(path: &Path) -> String {
    let full = path.canonicalize().unwrap_or_else(|_| {
        let (mut full, mut exists) = (PathBuf::new(), true);
        for part in path.components() {
            match part {
                Component::ParentDir => drop(full.pop()),
                _ => full.push(part),
            }
            if exists {
                match full.canonicalize() {
                    Ok(real) => full = real,
                    Err(_) => exists = false,
                }
            }
        }
        full
    });
    full.to_string_lossy().into_owned()
}

/// Whether it is the key of a text that is not a file, such as an `untitled:` or `git:` one.
pub fn is_buffer(key: &str) -> bool {
    key.starts_with(BUFFER)
}

/// What messages call the text that has this key.
pub fn short_name(key: &str) -> String {
    if is_buffer(key) {
        let before_query = key.split(['?', '#']).next().unwrap_or(key);
        return before_query.rsplit(['/', ':']).next().unwrap_or(key).to_owned();
    }
    Path::new(key).file_name().map_or(key.into(), |name| name.to_string_lossy()).into_owned()
}
