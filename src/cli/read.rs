//! `cardlaw read`.

use cardlaw_lang::{Listed, Request};
use clap::Args;
use serde_json::json;

use super::output::{Answer, Outcome, Output};
use super::setup::GameArgs;
use crate::files::Files;
use crate::{Diagnostic, Error, Severity};

#[derive(Args)]
pub struct ReadArgs {
    #[command(flatten)]
    game: GameArgs,
    /// The categories of the card that the text is on
    #[arg(long = "as", value_name = "CATEGORY", value_delimiter = ',')]
    categories: Vec<String>,
    /// Such as 'Draw a card.' [default: list the game's phrases]
    #[arg(allow_hyphen_values = true)]
    text: Option<String>,
}

pub fn run(ReadArgs { game, categories, text }: &ReadArgs, out: &mut Output) -> Outcome {
    let request = game.request()?;
    let Some(text) = text else { return list(&request, out) };
    let categories: Vec<String> = categories.iter().map(|category| category.trim().to_owned()).collect();
    let is_about_text = |found: &Diagnostic| found.file.as_deref() == Some("text");
    let (sentences, mut diagnostics) = match cardlaw_lang::read_text(&Files, &request, text, &categories) {
        Ok((program, sentences)) => {
            (Some(sentences), program.warnings.iter().map(|found| Diagnostic::new(found, &program.sources)).collect())
        }
        Err(mistakes) => (None, Diagnostic::all(&mistakes)),
    };
    if diagnostics.iter().any(|found| found.severity == Severity::Error && !is_about_text(found)) {
        return Err(Error::Mistakes(diagnostics).into());
    }
    diagnostics.retain(is_about_text);
    for found in diagnostics.iter().filter(|_| !out.json).collect::<Vec<_>>() {
        out.remark(&found.rendered);
    }
    let answer = json!({ "understood": sentences.is_some(), "sentences": sentences, "diagnostics": diagnostics });
    out.answer(&answer, || match sentences.as_deref() {
        Some("") => "It does nothing.".to_owned(),
        sentences => sentences.unwrap_or("It is not understood.").to_owned(),
    })?;
    Ok(sentences.is_some().into())
}

fn list(request: &Request, out: &mut Output) -> Outcome {
    let (program, phrases) =
        cardlaw_lang::phrases(&Files, request).map_err(|found| Error::Mistakes(Diagnostic::all(&found)))?;
    let entry = |Listed { sort, wordings, categories, example, cards, span }: &Listed| {
        let (file, line) = (&program.sources.file(span.file).name, program.sources.line(*span));
        json!({ "sort": sort, "wordings": wordings, "categories": categories, "example": example, "cards": cards, "file": file, "line": line })
    };
    let line = |own: &Listed| {
        let only =
            if own.categories.is_empty() { String::new() } else { format!("  (for {})", own.categories.join(", ")) };
        format!("  {}{only}\n      {}\n", own.wordings.join("\n  "), own.example)
    };
    let section = |sort: &[Listed]| format!("{}\n{}", sort[0].sort, sort.iter().map(line).collect::<String>());
    out.answer(&json!({ "phrases": phrases.iter().map(entry).collect::<Vec<_>>() }), || {
        let sections: Vec<String> = phrases.chunk_by(|a, b| a.sort == b.sort).map(section).collect();
        if sections.is_empty() {
            "This game has no phrases. `import std.english.` brings the usual ones.".to_owned()
        } else {
            sections.join("\n")
        }
    })?;
    Ok(Answer::Yes)
}
