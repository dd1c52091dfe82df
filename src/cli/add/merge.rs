//! What an update does to each file, so that none of the designer's edits is lost.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Change {
    Added,
    Changed,
    Removed,
    /// Only the designer has changed, made or deleted it, so it stays as they left it.
    Kept,
    /// The designer and the source have each changed it in their own way.
    Conflict,
}

/// Each file's digest, by its path.
pub type Digests = BTreeMap<String, String>;

/// Compares the files as they came, as they are here, and as the source now has them. Those that need nothing done,
/// and that the designer has not made their own, are left out.
pub fn changes(came: &Digests, here: &Digests, source: &Digests) -> BTreeMap<String, Change> {
    let paths: BTreeSet<&String> = came.keys().chain(here.keys()).chain(source.keys()).collect();
    let change = |path: &String| match (came.get(path), here.get(path), source.get(path)) {
        (_, here, source) if here == source => None,
        (came, _, source) if came == source => Some(Change::Kept),
        (came, here, _) if came != here => Some(Change::Conflict),
        (_, None, _) => Some(Change::Added),
        (_, _, None) => Some(Change::Removed),
        _ => Some(Change::Changed),
    };
    paths.into_iter().filter_map(|path| Some((path.clone(), change(path)?))).collect()
}
