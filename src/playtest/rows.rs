//! A simulation's games, as CSV.

use std::io::{Read, Seek};
use std::path::Path;

use cardlaw_lang::ids::Seat;

use super::record::Record;
use super::simulate::Simulation;
use crate::drafts::{Draft, MARK};
use crate::{Error, Game};

/// A spreadsheet keeps so many digits of a number.
const EXACT_DIGITS: usize = 15;

/// A CSV file with a row for each game, which [`Simulation::run_with_rows`] fills.
pub struct Rows {
    writer: csv::Writer<std::fs::File>,
    draft: Draft,
    variant: String,
    is_ascii: bool,
}

/// A spreadsheet would run a cell that starts like a formula.
fn as_text(cell: String) -> String {
    if cell.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{cell}") } else { cell }
}

/// With `_` between its groups of digits, a spreadsheet takes a long seed for text. `--seed` and Python's `int` read it.
fn seed_as_text(seed: u64) -> String {
    let digits = seed.to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(5).rev().map(String::from_utf8_lossy).collect();
    if digits.len() > EXACT_DIGITS { groups.join("_") } else { digits }
}

impl Rows {
    /// It replaces no file but the rows of an earlier run.
    pub fn new(path: &Path, simulation: &Simulation, game: &Game) -> Result<Rows, Error> {
        let (players, has_decks) = (game.seats(simulation.settings.players)?, !game.why_decks().is_empty());
        let draft = Draft::replacing(path, Rows::COLUMNS, "rows")?;
        let variant = simulation.variant.as_ref().map(|(change, _)| change.clone()).unwrap_or_default();
        let writer = csv::Writer::from_writer(draft.handle()?);
        let mut rows = Rows { writer, draft, variant, is_ascii: true };
        let by_seat = |what: &'static str| (0..players).map(move |seat| format!("{what}_{}", Seat::at(seat)));
        let header = Rows::COLUMNS.split(',').map(str::to_owned).chain(by_seat("score"));
        let header = header.chain(by_seat("played").filter(|_| simulation.stats));
        rows.write(header.chain(by_seat("deck").filter(|_| has_decks))).map(|()| rows)
    }

    const COLUMNS: &str = "game,seed,variant,outcome,ending,decisions,choices,winners";

    fn write(&mut self, cells: impl Iterator<Item = String>) -> Result<(), Error> {
        let cells = cells.inspect(|cell| self.is_ascii &= cell.is_ascii());
        self.writer.write_record(cells).map_err(|error| Error::unwritable(&self.draft.path, error))
    }

    pub(super) fn add(&mut self, games: &[&Game], records: &[Record]) -> Result<(), Error> {
        for ((game, record), variant) in games.iter().zip(records).zip([String::new(), self.variant.clone()]) {
            let seats = || (0..record.scores.len()).map(Seat::at);
            let winners: Vec<String> =
                seats().filter(|&seat| record.winners.has(seat)).map(|seat| seat.to_string()).collect();
            let played = record.census.iter().flat_map(|census| {
                seats().map(|seat| {
                    let own = census.cards.iter().filter(|(_, card)| card.played_by.has(seat));
                    let mut names: Vec<&str> = own.map(|(card, _)| game.inner.schema().cards.name(*card)).collect();
                    names.sort_unstable();
                    as_text(names.join("; "))
                })
            });
            let cells = [
                record.number.to_string(),
                seed_as_text(record.seed),
                as_text(variant),
                record.fate.word().to_owned(),
                as_text(record.fate.describe(game)),
                record.decisions.to_string(),
                record.choices.to_string(),
                winners.join(" "),
            ];
            let scores = record.scores.iter().map(|&score| game.inner.schema().show_score(score));
            let decks = record.decks.iter().map(|&deck| as_text(game.inner.schema().decks[deck].name.clone()));
            self.write(cells.into_iter().chain(scores).chain(played).chain(decks))?;
        }
        Ok(())
    }

    /// Puts the file in its place.
    pub fn finish(mut self) -> Result<(), Error> {
        let refuse = |error: std::io::Error| Error::unwritable(&self.draft.path, error.kind());
        self.writer.flush().map_err(refuse)?;
        // Without a byte order mark, Excel takes UTF-8 for its own country's encoding. The mark is left out where it
        // makes no difference, since many scripts take it for a part of the first header.
        if self.is_ascii {
            return self.draft.finish_with("");
        }
        let (marked, mut rows) = (Draft::new(&self.draft.path)?, self.draft.handle()?);
        rows.rewind().map_err(refuse)?;
        std::io::copy(&mut MARK.chain(rows), &mut marked.handle()?).map_err(refuse)?;
        marked.finish_with("")
    }
}
