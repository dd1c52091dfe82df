//! `cardlaw read`.

use cardlaw::{Game, Phrase};
use clap::Args;
use serde_json::json;

use super::output::{Answer, Outcome, Output};
use super::setup::GameArgs;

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
    let game = Game::load_with(&game.game, &game.options())?;
    let Some(text) = text else { return list(&game.phrases()?, out) };
    let reading = game.read_card_text(text, &categories.iter().map(String::as_str).collect::<Vec<_>>())?;
    if !out.json {
        reading.diagnostics.iter().for_each(|found| out.remark(found.rendered()));
    }
    out.answer(&reading, || match reading.sentences.as_deref() {
        Some("") => "It does nothing.".to_owned(),
        sentences => sentences.unwrap_or("It is not understood.").to_owned(),
    })?;
    Ok(reading.understood.into())
}

fn list(phrases: &[Phrase], out: &mut Output) -> Outcome {
    let line = |own: &Phrase| {
        let only =
            if own.categories.is_empty() { String::new() } else { format!("  (for {})", own.categories.join(", ")) };
        format!("  {}{only}\n      {}\n", own.wordings.join("\n  "), own.example)
    };
    let section = |sort: &[Phrase]| format!("{}\n{}", sort[0].sort, sort.iter().map(line).collect::<String>());
    out.answer(&json!({ "phrases": phrases }), || {
        let sections: Vec<String> = phrases.chunk_by(|a, b| a.sort == b.sort).map(section).collect();
        if sections.is_empty() {
            "This game has no phrases. `import std.english.` brings the usual ones.".to_owned()
        } else {
            sections.join("\n")
        }
    })?;
    Ok(Answer::Yes)
}
