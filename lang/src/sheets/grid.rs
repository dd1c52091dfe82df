//! A sheet's rows to its tables: each a header, and the rows under it.

use std::cmp::Reverse;

use super::glossary::{Column, Glossary, plain};
use super::headers::{Claim, Headers};
use super::rows::{Dialect, Quotes, Row};
use super::values::approximately;
use crate::format::SaveFormat;

const DELIMITERS: [u8; 3] = [b',', b';', b'\t'];

/// A title may say `Name` too, so this many rows that do are weighed as the header.
const TITLE_ROWS: usize = 3;

pub struct Grid {
    pub delimiter: u8,
    /// The row straight above the first header, which is skipped as a title.
    pub above: Option<Row>,
    /// There is at least one.
    pub tables: Vec<Table>,
}

pub struct Table {
    pub header: Row,
    /// Those under the header that hold something.
    pub rows: Vec<Row>,
}

struct Reader<'a> {
    headers: &'a Headers,
    glossary: &'a Glossary,
}

impl Grid {
    /// A header is a row with a column of names. The delimiter is the one that gives it the most known columns.
    pub fn read(text: &str, headers: &Headers, glossary: &Glossary) -> Option<Grid> {
        // Excel's way of naming the delimiter, which it does not count as a row.
        let text = text.split_once('\n').filter(|(first, _)| first.starts_with("sep=")).map_or(text, |(_, rest)| rest);
        let reader = Reader { headers, glossary };
        let with_header = |delimiter: u8| {
            let dialect = match glossary.format {
                SaveFormat::One => Dialect { delimiter, quotes_cells: true },
                _ => Dialect::of(text, delimiter),
            };
            Some((dialect, reader.first_header(text, dialect)?))
        };
        let readings = DELIMITERS.into_iter().rev().filter_map(with_header);
        let (dialect, header) = readings.max_by_key(|(_, header)| (reader.known(header), header.cells.len()))?;
        let (first, mut name, mut above) = (header.number, reader.names(&header)?.0, None);
        let (mut tables, mut table) = (Vec::new(), Table { header, rows: Vec::new() });
        for row in dialect.rows(text) {
            let opening = [row.cell(name)].into_iter().chain(row.filled()).find(|cell| !cell.is_empty());
            // Text that was pasted from a chat ends in a fence.
            let is_fence = opening == Some("```") && glossary.format > SaveFormat::One;
            let is_skipped =
                opening.is_none_or(|cell| cell.starts_with("//")) || is_fence || row.cells == table.header.cells;
            if row.number <= first || is_skipped && !row.has(Quotes::Unpaired) {
                above = if row.number + 1 == first && !is_skipped { Some(row) } else { above };
            } else if let Some(column) = reader.names_in_further_header(&row, &table.header) {
                name = column;
                tables.push(std::mem::replace(&mut table, Table { header: row, rows: Vec::new() }));
            } else {
                table.rows.push(row);
            }
        }
        tables.push(table);
        Some(Grid { delimiter: dialect.delimiter, above, tables })
    }

    pub fn rows(&self) -> impl Iterator<Item = &Row> {
        self.tables.iter().flat_map(|table| &table.rows)
    }
}

impl Reader<'_> {
    fn known(&self, row: &Row) -> usize {
        row.filled().filter(|cell| self.headers.knows(cell, self.glossary)).count()
    }

    /// The column of names, if this row is a header that has one.
    fn names(&self, row: &Row) -> Option<(usize, Claim)> {
        let claims =
            row.cells.iter().enumerate().filter_map(|(at, cell)| match self.headers.column(cell, self.glossary) {
                Some((Column::Name, claim)) => Some((at, claim)),
                _ => None,
            });
        claims.min_by_key(|(_, claim)| *claim)
    }

    fn first_header(&self, text: &str, dialect: Dialect) -> Option<Row> {
        let (mut candidates, mut usual) = (Vec::new(), 0);
        for row in dialect.rows(text) {
            let Some((_, claim)) = self.names(&row) else { continue };
            let is_usual = matches!(claim, Claim::Usual(_));
            // A later header may have more columns, and the cards above it count all the same.
            let (known, filled) = (self.known(&row), row.filled().count());
            let is_plainly_header = known > 1 && 2 * known >= filled + usize::from(is_usual) && !has_number(&row);
            if is_plainly_header && self.glossary.format > SaveFormat::One {
                return Some(row);
            }
            usual += usize::from(is_usual);
            if !is_usual || usual <= TITLE_ROWS {
                candidates.push((Reverse(known), is_usual, row));
            }
            if candidates.iter().filter(|(_, is_usual, _)| !is_usual).count() == TITLE_ROWS {
                break;
            }
        }
        candidates.into_iter().min_by_key(|(known, is_usual, _)| (*known, *is_usual)).map(|(.., row)| row)
    }

    /// A card may be called "Title", or be of the type "Card". So a further header has no number, and its cells are
    /// known or were in the earlier header: half of them, or all if its names are headed in a new way.
    fn names_in_further_header(&self, row: &Row, earlier: &Row) -> Option<usize> {
        let (at, claim) = self.names(row).filter(|_| self.glossary.format > SaveFormat::One && !has_number(row))?;
        let is_repeated = |cell: &str| earlier.filled().any(|own| plain(own) == plain(cell));
        let known = row.filled().filter(|cell| self.headers.knows(cell, self.glossary) || is_repeated(cell)).count();
        let is_header = match row.filled().count() {
            1 => earlier.filled().count() == 1 && is_repeated(row.cell(at)),
            filled if matches!(claim, Claim::Usual(_)) && !is_repeated(row.cell(at)) => known == filled,
            filled => known > 1 && 2 * known >= filled,
        };
        is_header.then_some(at)
    }
}

fn has_number(row: &Row) -> bool {
    row.filled().any(|cell| approximately(cell).is_some())
}
