//! The files that a run writes. Each takes its name only once it is whole.

use std::io;
use std::path::Path;

use cardlaw_lang::ids::Seat;

use super::SimulateArgs;
use super::runner::Record;
use crate::drafts::{Draft, unwritable};
use crate::files::is_law_file;
use crate::{Error, Game};

/// Replaces only a file that starts as this one will, since a slip must not lose a game's rules, cards or saves.
pub fn draft(path: &Path, opening: &str, what: &str) -> Result<Draft, Error> {
    let start =
        || std::fs::File::open(path).and_then(|file| io::read_to_string(io::Read::take(file, opening.len() as u64)));
    if is_law_file(path) {
        Err(unwritable(path, "it names a file of rules"))
    } else if path.is_file() && !start().is_ok_and(|start| start.is_empty() || start == opening) {
        Err(unwritable(path, format!("it holds something other than the {what} of an earlier run")))
    } else {
        Draft::new(path)
    }
}

/// `--csv`.
pub struct Rows {
    writer: csv::Writer<std::fs::File>,
    draft: Draft,
    variant: String,
}

/// A spreadsheet would run a cell that starts like a formula.
fn as_text(cell: String) -> String {
    if cell.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{cell}") } else { cell }
}

impl Rows {
    pub fn new(path: &Path, arguments: &SimulateArgs, players: usize) -> Result<Rows, Error> {
        let draft = draft(path, Rows::COLUMNS, "rows")?;
        let file = draft.handle()?;
        let mut rows = Rows { writer: csv::Writer::from_writer(file), draft, variant: arguments.compare.join(", ") };
        let by_seat = |what: &'static str| (0..players).map(move |seat| format!("{what}_{}", Seat::at(seat)));
        let header = Rows::COLUMNS.split(',').map(str::to_owned).chain(by_seat("score"));
        rows.write(header.chain(by_seat("played").filter(|_| arguments.takes_census()))).map(|()| rows)
    }

    const COLUMNS: &str = "game,seed,variant,outcome,ending,decisions,choices,winners";

    fn write(&mut self, cells: impl Iterator<Item = String>) -> Result<(), Error> {
        self.writer.write_record(cells).map_err(|error| unwritable(&self.draft.path, error))
    }

    pub fn add(&mut self, games: &[&Game], records: &[Record]) -> Result<(), Error> {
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
                record.seed.to_string(),
                as_text(variant),
                record.fate.word().to_owned(),
                as_text(record.fate.describe(game)),
                record.decisions.to_string(),
                record.choices.to_string(),
                winners.join(" "),
            ];
            self.write(cells.into_iter().chain(record.scores.iter().map(i64::to_string)).chain(played))?;
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<(), Error> {
        self.writer.flush().map_err(|error| unwritable(&self.draft.path, error.kind()))?;
        self.draft.finish_with("")
    }
}
