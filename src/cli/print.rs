//! `cardlaw print`: a game's cards and its rulebook, as pages that a browser prints.

use std::path::PathBuf;

use cardlaw::print::{CARDS_OPENING, CardSize, Change, Copies, Length, Paper, Printout, RULEBOOK_OPENING, Settings};
use cardlaw::text::{count, excerpt};
use cardlaw::{Diagnostic, Draft, Error, Position, save};
use clap::{Args, ValueHint};
use serde_json::json;

use super::output::{Outcome, Output};
use super::setup::GameArgs;

#[derive(Args)]
pub struct PrintArgs {
    #[command(flatten)]
    game: GameArgs,
    /// The folder to write in; only the pages of an earlier run are replaced [default: NAME-print]
    #[arg(long, value_name = "FOLDER", value_hint = ValueHint::DirPath)]
    out: Option<PathBuf>,
    /// a4 or letter
    #[arg(long, default_value = "a4")]
    paper: Paper,
    /// poker, bridge, euro, mini, tarot, square, or a width and a height such as 63x88mm or 2.5x3.5in
    #[arg(long, default_value = "poker")]
    size: CardSize,
    /// Run each card's colours on past the cut by this much, such as 3mm
    #[arg(long, value_name = "LENGTH")]
    bleed: Option<Length>,
    /// Follow each page with its backs, for printing on both sides
    #[arg(long)]
    backs: bool,
    /// Leave out the art and the backgrounds
    #[arg(long)]
    save_ink: bool,
    /// Print the cards that this many players need [default: the most]
    #[arg(long, value_name = "N")]
    players: Option<usize>,
    /// Print this many spares of each card that effects create [default: as many as random games need]
    #[arg(long, value_name = "N")]
    spares: Option<usize>,
    /// Print only the cards that have changed since this game was saved, and say which to take out
    #[arg(long, value_name = "SAVE", value_hint = ValueHint::FilePath)]
    since: Option<PathBuf>,
}

impl PrintArgs {
    fn settings(&self, out: &mut Output) -> Result<Settings, Error> {
        let mut settings = Settings::new(self.paper);
        settings.size = self.size;
        settings.bleed = self.bleed.unwrap_or_default();
        settings.backs = self.backs;
        settings.save_ink = self.save_ink;
        settings.players = self.players;
        settings.spares = self.spares;
        if let Some(save) = &self.since {
            let earlier = Position::load_file(save)?.game().clone();
            out.warn_of_misreading(&earlier);
            settings.since = Some(earlier);
        }
        Ok(settings)
    }
}

/// A heading with a line for each card, or nothing if there are none.
fn listing(heading: &str, lines: impl Iterator<Item = String>) -> String {
    let lines: String = lines.map(|line| format!("  {line}\n")).collect();
    if lines.is_empty() { lines } else { format!("\n{heading}:\n{lines}") }
}

fn change_line(card: &Copies) -> Option<String> {
    let reason = match card.change? {
        Change::New => "new",
        Change::MoreCopies => "more copies",
        Change::FewerCopies => "fewer copies",
        Change::Removed => "no longer in the game",
        _ => "changed",
    };
    Some(format!("{} × {} ({reason})", card.copies, excerpt(&card.name)))
}

fn summary(printout: &Printout, paper: Paper, [cards_file, rulebook_file]: &[String; 2]) -> String {
    let (cards, sheets) = (count(printout.total(), "card"), count(printout.sheets, "sheet"));
    let spares = printout.cards.iter().filter(|card| card.spares > 0);
    [
        format!("Wrote {cards_file}: {cards} on {sheets} of {}.\nWrote {rulebook_file}.\n", paper.name()),
        listing(
            "Spares, for effects to create",
            spares.map(|card| format!("{} × {}", card.spares, excerpt(&card.name))),
        ),
        listing("Put in", printout.cards.iter().filter_map(change_line)),
        listing("Take out", printout.take_out.iter().filter_map(change_line)),
    ]
    .concat()
}

pub fn run(arguments: &PrintArgs, out: &mut Output) -> Outcome {
    let (game, settings) = (arguments.game.load(out)?, arguments.settings(out)?);
    let (printout, rules) = (game.print_cards(&settings)?, game.rulebook()?);
    let folder = arguments.out.clone().unwrap_or_else(|| format!("{}-print", save::stem(game.name())).into());
    std::fs::create_dir_all(&folder).map_err(|error| Error::unwritable(&folder, error.kind()))?;
    let files = ["cards.html", "rulebook.html"].map(|name| folder.join(name));
    // Both places are tested first, so that a refusal does not leave new cards beside an old rulebook.
    let cards = Draft::replacing(&files[0], CARDS_OPENING, "cards")?;
    let rulebook = Draft::replacing(&files[1], RULEBOOK_OPENING, "rulebook")?;
    cards.finish_with(&printout.html)?;
    rulebook.finish_with(&rules)?;
    let files = files.map(|file| file.display().to_string());
    if !out.json {
        // Each warning names a card that must be mended, so none is left out.
        printout.warnings.iter().map(Diagnostic::rendered).for_each(|warning| out.remark(warning));
    }
    let mut answer = json!(printout);
    answer["files"] = json!(files);
    out.answer(&answer, || summary(&printout, settings.paper, &files))?;
    Ok(true.into())
}
