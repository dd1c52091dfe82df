//! A sheet's text to its rows.
//!
//! Commas and semicolons always come with quoting. Tabs may not: some programs write a cell's quotes as they stand.

pub struct Row {
    /// As a spreadsheet counts: empty rows too, and a cell of several lines once.
    pub number: usize,
    pub cells: Vec<String>,
    /// The first cell whose quotes may not mean what they were taken for, with its first line as it is written.
    pub quotes: Option<(usize, Quotes, String)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Quotes {
    Unpaired,
    /// They pair up, but the lines between them look like rows.
    AroundRows,
    /// The cell holds a line break, a separator or a quote, which only a program that quotes would write so.
    Needed,
    /// They are around a cell that could do without.
    Needless,
}

impl Row {
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", String::as_str)
    }

    pub fn filled(&self) -> impl Iterator<Item = &str> + Clone {
        self.cells.iter().map(String::as_str).filter(|cell| !cell.is_empty())
    }

    pub fn has(&self, wanted: Quotes) -> bool {
        self.quotes.as_ref().is_some_and(|(_, quotes, _)| *quotes == wanted)
    }
}

#[derive(Clone, Copy)]
pub struct Dialect {
    pub delimiter: u8,
    pub quotes_cells: bool,
}

impl Dialect {
    /// Tab-separated text is taken as it stands if it makes no sense as quoted, and no cell of it needs to be.
    pub fn of(text: &str, delimiter: u8) -> Dialect {
        let quoting = Dialect { delimiter, quotes_cells: true };
        if delimiter != b'\t' {
            return quoting;
        }
        let is_broken = quoting.rows(text).any(|row| row.has(Quotes::Unpaired) || row.has(Quotes::AroundRows));
        Dialect { delimiter, quotes_cells: !is_broken || quoting.rows(text).any(|row| row.has(Quotes::Needed)) }
    }

    pub fn rows(self, text: &str) -> impl Iterator<Item = Row> {
        let mut reader = csv::ReaderBuilder::new();
        reader.has_headers(false).flexible(true).delimiter(self.delimiter).quoting(self.quotes_cells);
        let mut number = 0;
        reader.from_reader(text.as_bytes()).into_records().map_while(Result::ok).map(move |record| {
            let from = record.position().and_then(|position| text.get(position.byte() as usize..)).unwrap_or_default();
            // The reader skips empty lines.
            let raw = from.trim_start_matches('\n');
            number += 1 + from.len() - raw.len();
            let quotes = if self.quotes_cells { self.quotes(raw, &record) } else { None };
            Row { number, cells: record.iter().map(|cell| cell.trim().to_owned()).collect(), quotes }
        })
    }

    /// The reader makes something of any quotes, and an unclosed one would swallow the rows below. So each cell is
    /// written out again, and must give the text that it was read from.
    fn quotes(self, whole: &str, record: &csv::StringRecord) -> Option<(usize, Quotes, String)> {
        let (mut raw, delimiter, mut found) = (whole, char::from(self.delimiter), None);
        for (at, cell) in record.iter().enumerate() {
            let is_quoted = raw.starts_with('"');
            let written = if is_quoted { format!("\"{}\"", cell.replace('"', "\"\"")) } else { cell.to_owned() };
            let rest = raw.strip_prefix(&written).filter(|_| is_quoted || !cell.trim_start().starts_with('"'));
            let Some(rest) = rest else {
                return Some((at, Quotes::Unpaired, raw.lines().next().unwrap_or_default().to_owned()));
            };
            let quotes = match is_quoted {
                false => None,
                true if cell.contains('\n') && looks_like_rows(cell, whole, record, delimiter) => {
                    Some(Quotes::AroundRows)
                }
                true if cell.contains([delimiter, '\n', '"']) => Some(Quotes::Needed),
                true => Some(Quotes::Needless),
            };
            if let Some(quotes) = quotes.filter(|&new| found.as_ref().is_none_or(|(_, old, _)| new < *old)) {
                found = Some((at, quotes, written.lines().next().unwrap_or_default().to_owned()));
            }
            raw = rest.get(1..).unwrap_or_default();
        }
        found
    }
}

/// Whether a quoted cell of several lines looks like rows that a stray quote has run together. `raw` starts its record.
fn looks_like_rows(cell: &str, raw: &str, record: &csv::StringRecord, delimiter: char) -> bool {
    if delimiter == '\t' {
        // In a cell, a tab is only ever an indent.
        return cell.lines().any(|line| line.trim_start().contains('\t'));
    }
    let mut lines = raw.lines().take(1 + record.as_slice().matches('\n').count()).filter(|line| !line.is_empty());
    let is_number = |cell: &str| cell.trim().parse::<i64>().is_ok();
    let first: Vec<bool> = lines.next().unwrap_or_default().split(delimiter).map(is_number).collect();
    // Prose is full of commas, so it takes as many cells, and a number in the same column.
    !cell.contains('"')
        && lines.all(|line| {
            let cells: Vec<&str> = line.split(delimiter).collect();
            cells.len() == first.len() && cells.iter().zip(&first).any(|(cell, above)| *above && is_number(cell))
        })
}
