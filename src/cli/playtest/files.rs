//! The files that a run writes. Each takes its name only once it is whole.

use std::io::{Read, Seek};
use std::path::Path;

use cardlaw_lang::ids::Seat;

use super::record::Record;
use super::simulate::SimulateArgs;
use crate::drafts::{Draft, unwritable};
use crate::files::is_law_file;
use crate::{Error, Game};

/// Without a byte order mark, Excel takes UTF-8 for its own country's encoding.
const MARK: &[u8] = "\u{feff}".as_bytes();
/// A spreadsheet keeps so many digits of a number.
const EXACT_DIGITS: usize = 15;

/// Replaces only a file that starts as this one will, since a slip must not lose a game's rules, cards or saves.
pub fn draft(path: &Path, opening: &str, what: &str) -> Result<Draft, Error> {
    let opens_alike = || {
        let mut start = Vec::new();
        let read = std::fs::File::open(path)
            .and_then(|file| file.take((MARK.len() + opening.len()) as u64).read_to_end(&mut start));
        read.is_ok() && (start.is_empty() || start.strip_prefix(MARK).unwrap_or(&start).starts_with(opening.as_bytes()))
    };
    if is_law_file(path) {
        Err(unwritable(path, "it names a file of rules"))
    } else if path.is_file() && !opens_alike() {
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
    pub fn new(path: &Path, arguments: &SimulateArgs, players: usize, has_decks: bool) -> Result<Rows, Error> {
        let draft = draft(path, Rows::COLUMNS, "rows")?;
        let writer = csv::Writer::from_writer(draft.handle()?);
        let mut rows = Rows { writer, draft, variant: arguments.compare.join(", "), is_ascii: true };
        let by_seat = |what: &'static str| (0..players).map(move |seat| format!("{what}_{}", Seat::at(seat)));
        let header = Rows::COLUMNS.split(',').map(str::to_owned).chain(by_seat("score"));
        let header = header.chain(by_seat("played").filter(|_| arguments.takes_census()));
        rows.write(header.chain(by_seat("deck").filter(|_| has_decks))).map(|()| rows)
    }

    const COLUMNS: &str = "game,seed,variant,outcome,ending,decisions,choices,winners";

    fn write(&mut self, cells: impl Iterator<Item = String>) -> Result<(), Error> {
        let cells = cells.inspect(|cell| self.is_ascii &= cell.is_ascii());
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

    /// The mark is left out where it makes no difference, since many scripts take it for a part of the first header.
    pub fn finish(mut self) -> Result<(), Error> {
        let refuse = |error: std::io::Error| unwritable(&self.draft.path, error.kind());
        self.writer.flush().map_err(refuse)?;
        if self.is_ascii {
            return self.draft.finish_with("");
        }
        let (marked, mut rows) = (Draft::new(&self.draft.path)?, self.draft.handle()?);
        rows.rewind().map_err(refuse)?;
        std::io::copy(&mut MARK.chain(rows), &mut marked.handle()?).map_err(refuse)?;
        marked.finish_with("")
    }
}
