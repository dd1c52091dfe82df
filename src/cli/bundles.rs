//! `cardlaw bundles`.

use cardlaw::Bundle;
use serde_json::{Value, json};

use super::output::{BOLD, Outcome, Output};

pub fn run(name: Option<&str>, out: &mut Output) -> Outcome {
    if let Some(name) = name {
        let bundle = Bundle::called(name)?;
        out.answer(&bundle, || bundle.text.clone())?;
        return Ok(true.into());
    }
    let bundles = Bundle::all();
    let entries: Value =
        bundles.iter().map(|bundle| json!({ "name": bundle.name, "summary": bundle.summary })).collect();
    out.answer(&json!({ "bundles": entries }), || {
        let width = bundles.iter().map(|bundle| bundle.name.len()).max().unwrap_or(0);
        bundles.iter().map(|bundle| format!("{BOLD}{:width$}{BOLD:#}  {}\n", bundle.name, bundle.summary)).collect()
    })?;
    Ok(true.into())
}
