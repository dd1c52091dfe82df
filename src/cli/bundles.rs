//! `cardlaw bundles`.

use cardlaw_lang::english::suggest;
use cardlaw_lang::source::{SourceFile, Sources};
use serde_json::{Value, json};

use super::output::{BOLD, Outcome, Output};
use crate::Error;
use crate::files::Files;

/// The first line of its header.
fn summary(bundle: &SourceFile) -> &str {
    bundle.text.lines().next().unwrap_or_default().trim_start_matches(['/', ' '])
}

pub fn run(name: Option<&str>, out: &mut Output) -> Outcome {
    let names = Files.bundle_names();
    if let Some(name) = name {
        let short = name.strip_prefix("std.").unwrap_or(name);
        let bundle = Files.bundle(short).ok_or_else(|| {
            let help = suggest(short, names.iter().map(String::as_str), "`cardlaw bundles` lists them");
            Error::request(format!("there is no standard bundle called `{name}`"), help)
        })?;
        out.answer(&json!({ "name": bundle.name, "summary": summary(&bundle), "text": bundle.text }), || {
            bundle.text.to_string()
        })?;
        return Ok(true.into());
    }
    let bundles: Vec<SourceFile> = names.iter().filter_map(|name| Files.bundle(name)).collect();
    let entries: Value =
        bundles.iter().map(|bundle| json!({ "name": bundle.name, "summary": summary(bundle) })).collect();
    out.answer(&json!({ "bundles": entries }), || {
        let width = bundles.iter().map(|bundle| bundle.name.len()).max().unwrap_or(0);
        bundles.iter().map(|bundle| format!("{BOLD}{:width$}{BOLD:#}  {}\n", bundle.name, summary(bundle))).collect()
    })?;
    Ok(true.into())
}
