//! A sheet's text to its header and rows.

use super::glossary::plain;

const DELIMITERS: [u8; 3] = [b',', b';', b'\t'];

/// A title may say `Name` too, so this many rows that do are weighed as the header.
const TITLE_ROWS: usize = 3;

pub struct Grid {
    pub delimiter: u8,
    pub header: Row,
    /// Those under the header that hold something.
    pub rows: Vec<Row>,
}

pub struct Row {
    /// As a spreadsheet counts: empty rows too, and a cell of several lines once.
    pub number: usize,
    pub cells: Vec<String>,
    /// The first cell whose quotes do not pair up.
    pub misquoted: Option<usize>,
}

impl Row {
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", String::as_str)
    }
}

impl Grid {
    /// The header is a row with a `Name`. It and the delimiter are those that give the most known columns.
    pub fn read(text: &str, is_known: impl Fn(&str) -> bool) -> Option<Grid> {
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        // Excel's way of naming the delimiter, which it does not count as a row.
        let text =
            text.split_once('\n').filter(|(first, _)| first.starts_with("sep=")).map_or(&*text, |(_, rest)| rest);
        let known = |row: &Row| row.cells.iter().filter(|cell| is_known(cell)).count();
        let header = |delimiter: u8| {
            let named = rows(text, delimiter).filter(|row| row.cells.iter().any(|cell| plain(cell) == "name"));
            let header = named.take(TITLE_ROWS).min_by_key(|row| std::cmp::Reverse(known(row)))?;
            Some((delimiter, header))
        };
        let (delimiter, header) = DELIMITERS
            .into_iter()
            .rev()
            .filter_map(header)
            .max_by_key(|(_, header)| (known(header), header.cells.len()))?;
        let name = header.cells.iter().position(|cell| plain(cell) == "name")?;
        let is_card = |row: &Row| {
            let first =
                [row.cell(name)].into_iter().chain(row.cells.iter().map(String::as_str)).find(|cell| !cell.is_empty());
            first.is_some_and(|first| !first.starts_with("//")) && row.cells != header.cells
        };
        let rows = rows(text, delimiter)
            .filter(|row| row.number > header.number && (is_card(row) || row.misquoted.is_some()))
            .collect();
        Some(Grid { delimiter, header, rows })
    }
}

fn rows(text: &str, delimiter: u8) -> impl Iterator<Item = Row> {
    let reader =
        csv::ReaderBuilder::new().has_headers(false).flexible(true).delimiter(delimiter).from_reader(text.as_bytes());
    let mut number = 0;
    reader.into_records().map_while(Result::ok).map(move |record| {
        let from = record.position().and_then(|position| text.get(position.byte() as usize..)).unwrap_or_default();
        // The reader skips empty lines.
        let raw = from.trim_start_matches('\n');
        number += 1 + from.len() - raw.len();
        Row {
            number,
            cells: record.iter().map(|cell| cell.replace(['\u{200b}', '\u{feff}'], "").trim().to_owned()).collect(),
            misquoted: misquoted(raw, &record),
        }
    })
}

/// The reader makes something of any quotes, and an unclosed one would swallow the rows below. So each cell is written
/// out again, and must give the text that it was read from.
fn misquoted(mut raw: &str, record: &csv::StringRecord) -> Option<usize> {
    record.iter().position(|cell| {
        let is_quoted = raw.starts_with('"');
        let written = if is_quoted { format!("\"{}\"", cell.replace('"', "\"\"")) } else { cell.to_owned() };
        let rest = raw.strip_prefix(&written);
        raw = rest.and_then(|rest| rest.get(1..)).unwrap_or_default();
        rest.is_none() || !is_quoted && cell.trim_start().starts_with('"')
    })
}
