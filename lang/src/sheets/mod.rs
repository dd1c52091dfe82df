//! `import cards from "cards.csv".`: a spreadsheet, a row a card.
//!
//! `grid` finds the header and the cells, and `values` reads each as its column's type. A row is then written out as
//! the `Card:` block that it stands for, so a sheet can mean nothing that a file of rules could not.

mod glossary;
mod grid;
mod values;

pub use glossary::Glossary;
use glossary::{Column, plain};
use grid::{Grid, Row};

use crate::diagnostic::{Diagnostic, Severity};
use crate::english::excerpt;
use crate::ids::FileId;
use crate::limits;
use crate::source::{Cell, SourceFile, SourceMap, Span};

/// A sheet with more bad cells than this is probably the wrong file.
const MOST_MISTAKES: usize = 30;

/// What is wrong with a cell, and how to mend it.
type Flaw = (String, String);

pub fn is_named_like_one(path: &str) -> bool {
    [".csv", ".tsv"].iter().any(|ending| path.to_lowercase().ends_with(ending))
}

pub fn read(
    source: &SourceFile,
    glossary: &mut Glossary,
    map: &mut SourceMap,
    problems: &mut Vec<Diagnostic>,
) -> FileId {
    let mut writer = Writer {
        file: map.next_id(),
        text: String::new(),
        cells: Vec::new(),
        headers: Vec::new(),
        problems: Vec::new(),
    };
    let is_small = source.text.matches([',', ';', '\t', '\n']).count() <= limits::WORDS;
    let grid = is_small.then(|| Grid::read(&source.text, |header| glossary.column(header).is_some())).flatten();
    match grid {
        Some(grid) if grid.rows.len() <= limits::ITEMS => writer.sheet(&grid, glossary),
        _ if grid.is_some() || !is_small => {
            let message = format!("a sheet has at most {} rows and {} cells", limits::ITEMS, limits::WORDS);
            writer.report(
                Severity::Error,
                (1, 0),
                "…",
                (message, "remove the rows and columns that are not needed".to_owned()),
            );
        }
        _ => {
            let first = source.text.lines().find(|line| !line.trim().is_empty()).unwrap_or_default();
            let flaw = (
                "this sheet has no column called `Name`".to_owned(),
                "give it a header row, such as `Name,Category,Copies`".to_owned(),
            );
            writer.report(Severity::Error, (1, 0), first, flaw);
        }
    }
    problems.append(&mut writer.problems);
    map.add_sheet(SourceFile { text: writer.text.into(), ..source.clone() }, writer.cells)
}

/// A row, from 1, and a column, from 0.
type Place = (usize, usize);

/// "A" to "Z", and then "AA".
fn letters(column: usize) -> String {
    let last = char::from(b'A' + (column % 26) as u8);
    if column < 26 { last.into() } else { format!("{}{last}", letters(column / 26 - 1)) }
}

struct Writer {
    file: FileId,
    text: String,
    cells: Vec<Cell>,
    headers: Vec<String>,
    problems: Vec<Diagnostic>,
}

impl Writer {
    fn write(&mut self, (row, column): Place, lines: &str) {
        let header = self.headers.get(column).filter(|header| !header.is_empty()).map(|header| format!(" ({header})"));
        self.cells.push(Cell {
            start: self.text.len() as u32,
            row,
            column: letters(column) + &header.unwrap_or_default(),
        });
        self.text.extend([lines, "\n"]);
    }

    /// The cell is kept as a comment, for the message to point at.
    fn report(&mut self, severity: Severity, place: Place, cell: &str, (message, help): Flaw) {
        if self.problems.iter().filter(|known| known.severity == severity).count() < MOST_MISTAKES {
            let (start, shown) = (self.text.len(), excerpt(cell));
            self.write(place, &format!("// {shown}"));
            let span =
                Span::new(self.file, start + if shown.is_empty() { 0 } else { "// ".len() }..self.text.len() - 1);
            self.problems.push(Diagnostic { severity, ..Diagnostic::error(span, message).help(help) });
        }
    }

    fn sheet(&mut self, grid: &Grid, glossary: &mut Glossary) {
        self.headers = grid.header.cells.iter().map(|header| excerpt(header)).collect();
        let columns = self.columns(grid, glossary);
        let is_decimal = |at: usize| columns.get(at).and_then(Option::as_ref).is_some_and(Column::is_decimal);
        let decimals = grid.rows.iter().flat_map(|row| row.cells.iter().enumerate()).filter(|(at, _)| is_decimal(*at));
        let mark = values::decimal_mark(decimals.map(|(_, cell)| cell.as_str()), grid.delimiter);
        for row in std::iter::once(&grid.header).chain(&grid.rows) {
            if let Some(column) = row.misquoted {
                let flaw = (
                    "the quotes of this cell do not pair up".to_owned(),
                    "put the whole cell in quotes, with no space before them, and double each quote inside it"
                        .to_owned(),
                );
                self.report(Severity::Error, (row.number, column), &row.cells[column], flaw);
            } else if row.number != grid.header.number {
                self.card(row, &columns, mark, glossary);
            }
        }
        if grid.rows.is_empty() {
            let flaw = ("this sheet has no cards".to_owned(), "give each card a row under the header".to_owned());
            self.report(Severity::Warning, (grid.header.number, 0), &grid.header.cells[0], flaw);
        }
    }

    /// Nothing, for a column that is not read.
    fn columns(&mut self, grid: &Grid, glossary: &Glossary) -> Vec<Option<Column>> {
        let mut columns: Vec<Option<Column>> = Vec::new();
        for (at, header) in grid.header.cells.iter().enumerate() {
            let (place, column) = ((grid.header.number, at), glossary.column(header));
            let is_used = || grid.rows.iter().any(|row| !row.cell(at).is_empty());
            match &column {
                None if header.is_empty() && !is_used() => {}
                None if header.is_empty() => {
                    let flaw =
                        ("this column has no header, so it is not read".to_owned(), "name it, or empty it".to_owned());
                    self.report(Severity::Warning, place, header, flaw);
                }
                // That is how a column of notes says that it is one.
                None if header.starts_with("//") => {}
                None => self.report(Severity::Warning, place, header, glossary.unknown_column(header)),
                Some(Column::Rules | Column::Event | Column::Effect) => {}
                Some(_) => {
                    if let Some(other) = columns.iter().position(|known| *known == column) {
                        let flaw = (
                            format!("column {} says the same thing", letters(other)),
                            "remove or rename one".to_owned(),
                        );
                        self.report(Severity::Error, place, header, flaw);
                    }
                }
            }
            columns.push(column);
        }
        columns
    }

    fn card(&mut self, row: &Row, columns: &[Option<Column>], mark: Option<char>, glossary: &mut Glossary) {
        if let Some(at) = (columns.len()..row.cells.len()).find(|&at| !row.cell(at).is_empty()) {
            let flaw = (
                "this row has more cells than the header".to_owned(),
                "a cell that holds the separator, such as a decimal comma, needs quotes around it".to_owned(),
            );
            return self.report(Severity::Error, (row.number, at), row.cell(at), flaw);
        }
        if row.cells.len() > columns.len() {
            let flaw = (
                "this row has more separators than the header, so its cells may have shifted".to_owned(),
                "a cell that holds one needs quotes around it".to_owned(),
            );
            self.report(Severity::Warning, (row.number, columns.len() - 1), row.cell(columns.len() - 1), flaw);
        }
        let find = |wanted: Column| columns.iter().position(|column| column.as_ref() == Some(&wanted));
        let (name, copies) = (find(Column::Name).unwrap_or_default(), find(Column::Copies));
        let read = columns.iter().enumerate().filter_map(|(at, column)| Some((at, column.as_ref()?)));
        let filled: Vec<(usize, &Column)> = read.clone().filter(|(at, _)| !row.cell(*at).is_empty()).collect();
        if row.cell(name).is_empty() {
            if let Some(&(at, _)) = filled.first() {
                let flaw = ("this card has no name".to_owned(), "give it one, or empty the row".to_owned());
                self.report(Severity::Error, (row.number, name), row.cell(at), flaw);
            }
            return;
        }
        if matches!(&*plain(row.cell(name)), "total" | "totals" | "sum" | "grandtotal") {
            let flaw = (
                "this looks like a row of totals, and is read as a card".to_owned(),
                "start its name with `//` to leave it out".to_owned(),
            );
            self.report(Severity::Warning, (row.number, name), row.cell(name), flaw);
        }
        if filled.len() == 1 && (read.count() > 2 || row.cells.len() < columns.len()) {
            let flaw = (
                "this row has only a name, and is read as a card".to_owned(),
                "if it is one, give it `Copies`; start a heading with `//`".to_owned(),
            );
            self.report(Severity::Warning, (row.number, name), row.cell(name), flaw);
        }
        let count = copies.filter(|&at| !row.cell(at).is_empty()).map(|at| {
            values::copies(row.cell(at))
                .map_err(|flaw| self.report(Severity::Error, (row.number, at), row.cell(at), flaw))
        });
        self.write(
            (row.number, copies.unwrap_or(name)),
            &format!("Card ({}):", count.and_then(Result::ok).unwrap_or(1)),
        );
        for (at, column) in filled.into_iter().filter(|(_, column)| **column != Column::Copies) {
            match values::lines(column, row.cell(at), mark, glossary) {
                Ok(lines) => self.write((row.number, at), &lines),
                Err(flaw) => self.report(Severity::Error, (row.number, at), row.cell(at), flaw),
            }
        }
    }
}
