//! A sheet's rows to its tables: each a header, and the rows under it.

use std::cmp::Reverse;

use super::glossary::{Column, Glossary, plain};
use super::headers::{Claim, Headers};
use super::rows::{Dialect, Quotes, Row};
use crate::SaveFormat;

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
            let is_skipped = opening.is_none_or(|cell| cell.starts_with("//")) || row.cells == table.header.cells;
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
            if self.known(&row) > 1 && self.glossary.format > SaveFormat::One && self.is_mostly_known(&row, None) {
                return Some(row);
            }
            usual += usize::from(is_usual);
            if !is_usual || usual <= TITLE_ROWS {
                candidates.push((Reverse(self.known(&row)), is_usual, row));
            }
            if candidates.iter().filter(|(_, is_usual, _)| !is_usual).count() == TITLE_ROWS {
                break;
            }
        }
        candidates.into_iter().min_by_key(|(known, is_usual, _)| (*known, *is_usual)).map(|(.., row)| row)
    }

    /// Whether at least half of a row's cells are headers that the game knows, or that an earlier header has.
    fn is_mostly_known(&self, row: &Row, earlier: Option<&Row>) -> bool {
        let is_repeated =
            |cell: &str| earlier.is_some_and(|earlier| earlier.filled().any(|own| plain(own) == plain(cell)));
        let known = row.filled().filter(|cell| self.headers.knows(cell, self.glossary) || is_repeated(cell)).count();
        2 * known >= row.filled().count() && (known > 1 || earlier.is_some_and(|earlier| earlier.filled().count() == 1))
    }

    /// A card may be called "Title", so a further header must have another known cell too, and no number.
    fn names_in_further_header(&self, row: &Row, earlier: &Row) -> Option<usize> {
        let (at, claim) = self.names(row).filter(|_| self.glossary.format > SaveFormat::One)?;
        let is_lone_card = row.filled().count() == 1 && matches!(claim, Claim::Usual(_));
        let has_number = row.filled().any(|cell| cell.parse::<f64>().is_ok());
        (!is_lone_card && !has_number && self.is_mostly_known(row, Some(earlier))).then_some(at)
    }
}
