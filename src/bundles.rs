//! The standard bundles, and the mark of one that was added to a game.

use cardlaw_lang::english::suggest;
use cardlaw_lang::source::{SourceFile, Sources};
use serde::Serialize;

use crate::error::{Error, ErrorCode};
use crate::files::Files;

/// The file in which `cardlaw add` records where a bundle came from. It lies in that bundle's folder.
pub const ORIGIN_FILE: &str = "origin.json";

/// Rules that any game can import.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Bundle {
    /// Such as `std.tricks`.
    pub name: String,
    /// The first line of its header.
    pub summary: String,
    /// Its source.
    pub text: String,
}

impl Bundle {
    /// In the order of their names.
    pub fn all() -> Vec<Bundle> {
        Files.bundle_names().iter().filter_map(|name| Files.bundle(name)).map(Bundle::new).collect()
    }

    /// The name may be with or without `std.`.
    pub fn called(name: &str) -> Result<Bundle, Error> {
        let short = name.strip_prefix("std.").unwrap_or(name);
        Files.bundle(short).map(Bundle::new).ok_or_else(|| {
            let names = Files.bundle_names();
            let help = suggest(short, names.iter().map(String::as_str), "`cardlaw bundles` lists them");
            Error::new(ErrorCode::UnknownBundle, format!("there is no standard bundle called `{name}`"), help)
        })
    }

    fn new(SourceFile { name, text, .. }: SourceFile) -> Bundle {
        let summary = text.lines().next().unwrap_or_default().trim_start_matches(['/', ' ']).to_owned();
        Bundle { name, summary, text: text.to_string() }
    }
}
