//! Writes a sheet's rows out as `Card:` blocks, and reports what could be misread.

use std::sync::Arc;

use super::categories::Compounds;
use super::glossary::{Column, Glossary, plain};
use super::grid::{Grid, Table};
use super::headers::{Claim, Headers};
use super::rows::{Quotes, Row};
use super::totals::{self, Verdict};
use super::{Flaw, flaw, values};
use crate::diagnostic::{Diagnostic, ErrorCode, Severity};
use crate::english::excerpt;
use crate::format::SaveFormat;
use crate::ids::FileId;
use crate::source::{Cell, Span, column_letters};

/// A sheet with more bad cells than this is probably the wrong file.
const MOST_MISTAKES: usize = 30;

/// A row, from 1, and a column, from 0.
type Place = (usize, usize);

/// A table's columns. One that is not read is missing.
type Columns = Vec<Option<Column>>;

pub struct Writer {
    file: FileId,
    pub text: String,
    pub cells: Vec<Cell>,
    pub problems: Vec<Diagnostic>,
    /// Of the table being written.
    headers: Vec<Arc<str>>,
}

/// The filled cells of the columns that pass a test, in all tables.
fn cells_of<'g>(
    grid: &'g Grid,
    columns: &'g [Columns],
    is_wanted: fn(&Column) -> bool,
) -> impl Iterator<Item = &'g str> {
    grid.tables.iter().zip(columns).flat_map(move |(table, columns)| {
        let cells = table.rows.iter().flat_map(move |row| row.cells.iter().zip(columns));
        cells.filter(move |(_, column)| column.as_ref().is_some_and(is_wanted)).map(|(cell, _)| cell.as_str())
    })
}

impl Writer {
    pub fn new(file: FileId) -> Writer {
        Writer { file, text: String::new(), cells: Vec::new(), problems: Vec::new(), headers: Vec::new() }
    }

    fn write(&mut self, (row, column): Place, cell: &str, lines: &str) {
        let header = self.headers.get(column).cloned().unwrap_or_default();
        self.cells.push(Cell { start: self.text.len() as u32, row, column, header, text: cell.into() });
        self.text.extend([lines, "\n"]);
    }

    /// A comment stands in for the cell, so that the message has a place.
    pub fn report(&mut self, severity: Severity, place: Place, cell: &str, (code, message, help): Flaw) {
        if self.problems.iter().filter(|known| known.severity == severity).count() < MOST_MISTAKES {
            let start = self.text.len();
            self.write(place, cell, &format!("// {}", excerpt(cell)));
            let span = Span::new(self.file, start..self.text.len() - 1);
            self.problems.push(Diagnostic { severity, ..Diagnostic::error(code, span, message).help(help) });
        }
    }

    /// An empty cell is shown by the rest of its row.
    fn report_at(&mut self, severity: Severity, row: &Row, column: usize, flaw: Flaw) {
        let shown = if row.cell(column).is_empty() { row.cells.join(" | ") } else { row.cell(column).to_owned() };
        self.report(severity, (row.number, column), &shown, flaw);
    }

    fn turn_to(&mut self, table: &Table) {
        self.headers = table.header.cells.iter().map(|header| excerpt(header).into()).collect();
    }

    pub fn sheet(&mut self, grid: &Grid, headers: &Headers, glossary: &mut Glossary) {
        let columns: Vec<Columns> = grid.tables.iter().map(|table| self.columns(table, headers, glossary)).collect();
        let mark = values::decimal_mark(cells_of(grid, &columns, Column::is_decimal), grid.delimiter);
        let mut compounds = Compounds::new(cells_of(grid, &columns, |column| *column == Column::Category), glossary);
        let first = &grid.tables[0];
        self.turn_to(first);
        self.check_top(grid, &columns[0]);
        let mut copies_above = 0.0;
        for (at, (table, columns)) in grid.tables.iter().zip(&columns).enumerate() {
            self.turn_to(table);
            self.check_quotes(&table.header);
            let (name, verdicts) = (
                Column::Name.place_in(columns).unwrap_or_default(),
                totals::judge(&table.rows, columns, &mut copies_above),
            );
            if first.header.filled().all(|own| plain(own) != plain(table.header.cell(name))) {
                let help = "if it is a card, give it `Copies`; if not, head its names as the first header does";
                self.report_at(
                    Severity::Warning,
                    &table.header,
                    name,
                    flaw(ErrorCode::SheetLayout, "this row is read as a new header", help),
                );
            }
            let next_header = grid.tables.get(at + 1).map(|next| next.header.number);
            for (row, verdict) in table.rows.iter().zip(verdicts) {
                if !self.check_quotes(row)
                    || !self.check_length(row, columns)
                    || self.skips_as_total(row, name, verdict, glossary)
                {
                    continue;
                }
                self.check_heading(row, columns, next_header == Some(row.number + 1));
                self.check_repeats(row, &table.header, name);
                self.card(row, columns, mark, glossary);
                for column in (0..columns.len()).filter(|&column| columns[column] == Some(Column::Category)) {
                    if let Some(doubt) = compounds.doubt(row.cell(column), glossary) {
                        self.report_at(Severity::Warning, row, column, doubt);
                    }
                }
            }
        }
        if grid.rows().next().is_none() {
            let flaw = flaw(ErrorCode::Incomplete, "this sheet has no cards", "give each card a row under the header");
            self.report_at(Severity::Warning, &first.header, 0, flaw);
        }
    }

    /// What concerns the whole sheet: a card above its header, and quotes that tab-separated text may mean as text.
    fn check_top(&mut self, grid: &Grid, columns: &[Option<Column>]) {
        let name = Column::Name.place_in(columns).unwrap_or_default();
        let is_like_card = |row: &&Row| {
            let is_number = |at: usize| {
                columns[at].as_ref().is_some_and(Column::holds_numbers) && values::approximately(row.cell(at)).is_some()
            };
            let fills_all = columns.len() > 2 && (0..columns.len()).all(|at| !row.cell(at).is_empty());
            !row.cell(name).is_empty() && (fills_all || (0..columns.len()).any(is_number))
        };
        if let Some(row) = grid.above.as_ref().filter(is_like_card) {
            let help = "move the header to the top, or leave an empty row under a title";
            self.report_at(
                Severity::Warning,
                row,
                name,
                flaw(ErrorCode::SheetLayout, "this looks like a card, but is above the header and is not read", help),
            );
        }
        let is_quoted_on_purpose =
            grid.tables[0].header.quotes.is_some() || grid.rows().any(|row| row.has(Quotes::Needed));
        let needless =
            grid.rows().find_map(|row| Some((row, row.quotes.as_ref().filter(|_| row.has(Quotes::Needless))?)));
        if let Some((row, (column, _, written))) = needless.filter(|_| grid.delimiter == b'\t' && !is_quoted_on_purpose)
        {
            let help = "if they belong to the text, import the workbook itself or save it as CSV; if not, remove them";
            self.report(
                Severity::Warning,
                (row.number, *column),
                written,
                flaw(ErrorCode::BadCell, "the quotes around this cell are dropped", help),
            );
        }
    }

    /// Gives whether the row can be read.
    fn check_quotes(&mut self, row: &Row) -> bool {
        let help = "put the whole cell in quotes, with no space before them, and double each quote inside it";
        match &row.quotes {
            Some((column, Quotes::Unpaired, written)) => self.report(
                Severity::Error,
                (row.number, *column),
                written,
                flaw(ErrorCode::BadCell, "the quotes of this cell do not pair up", help),
            ),
            Some((column, Quotes::AroundRows, written)) => {
                let flaw = flaw(
                    ErrorCode::SheetLayout,
                    "the quotes of this cell take in the lines below it, which look like rows",
                    help,
                );
                self.report(Severity::Warning, (row.number, *column), written, flaw)
            }
            _ => {}
        }
        !row.has(Quotes::Unpaired)
    }

    /// Gives whether the row can be read.
    fn check_length(&mut self, row: &Row, columns: &[Option<Column>]) -> bool {
        if let Some(at) = (columns.len()..row.cells.len()).find(|&at| !row.cell(at).is_empty()) {
            let help = "a cell that holds the separator, such as a decimal comma, needs quotes around it";
            self.report_at(
                Severity::Error,
                row,
                at,
                flaw(ErrorCode::SheetLayout, "this row has more cells than the header", help),
            );
            return false;
        }
        if row.cells.len() > columns.len() {
            let message = "this row has more separators than the header, so its cells may have shifted";
            self.report_at(
                Severity::Warning,
                row,
                columns.len() - 1,
                flaw(ErrorCode::SheetLayout, message, "a cell that holds one needs quotes around it"),
            );
        }
        true
    }

    fn skips_as_total(&mut self, row: &Row, name: usize, verdict: Option<Verdict>, glossary: &Glossary) -> bool {
        let is_left_out = verdict == Some(Verdict::Total) && glossary.format > SaveFormat::One;
        let flaw = match verdict {
            None => return false,
            _ if is_left_out => flaw(
                ErrorCode::SheetLayout,
                "this is a row of totals, so it is not read",
                "start its name with `//` to say so",
            ),
            Some(Verdict::LooksLikeTotal) => flaw(
                ErrorCode::SheetLayout,
                "this looks like a row of totals, and is read as a card",
                "start its name with `//` to leave it out",
            ),
            Some(_) => flaw(
                ErrorCode::SheetLayout,
                "this row adds up the others, as a row of totals does, and is read as a card",
                "start its name with `//` to leave it out; if it is a card, give it a category or move it",
            ),
        };
        self.report_at(Severity::Warning, row, name, flaw);
        is_left_out
    }

    fn check_heading(&mut self, row: &Row, columns: &[Option<Column>], is_above_header: bool) {
        let name = Column::Name.place_in(columns).unwrap_or_default();
        let read = || (0..columns.len()).filter(|&at| columns[at].is_some());
        let has_only_name = read().all(|at| row.cell(at).is_empty() != (at == name));
        if has_only_name && (read().count() > 2 || row.cells.len() < columns.len() || is_above_header) {
            let help = "if it is one, give it `Copies`; start a heading with `//`";
            self.report_at(
                Severity::Warning,
                row,
                name,
                flaw(ErrorCode::SheetLayout, "this row has only a name, and is read as a card", help),
            );
        }
    }

    fn check_repeats(&mut self, row: &Row, header: &Row, name: usize) {
        let repeats = row.filled().filter(|cell| header.filled().any(|own| own.eq_ignore_ascii_case(cell)));
        if repeats.take(2).count() == 2 && row.filled().all(|cell| values::approximately(cell).is_none()) {
            let help =
                format!("if it is one, head its names with `{}`, and name only known columns", header.cell(name));
            self.report_at(
                Severity::Warning,
                row,
                name,
                flaw(ErrorCode::SheetLayout, "this looks like a header, and is read as a card", help),
            );
        }
    }

    fn columns(&mut self, table: &Table, headers: &Headers, glossary: &mut Glossary) -> Columns {
        self.turn_to(table);
        let claims: Vec<_> = table.header.cells.iter().map(|header| headers.column(header, glossary)).collect();
        let best = |wanted: &Column| {
            let rivals = claims.iter().enumerate().filter_map(|(at, claim)| Some((claim.as_ref()?, at)));
            rivals.filter(|((column, _), _)| column == wanted).map(|((_, claim), at)| (*claim, at)).min()
        };
        let has_own_header = matches!(best(&Column::Name), Some((Claim::Named, _)));
        let mut columns = Columns::new();
        for (at, (header, claim)) in table.header.cells.iter().zip(&claims).enumerate() {
            let is_used = || table.rows.iter().any(|row| !row.cell(at).is_empty());
            let unread = match claim {
                None if headers.is_ignored(header) || header.is_empty() && !is_used() => None,
                None if header.is_empty() => Some(flaw(
                    ErrorCode::SheetLayout,
                    "this column has no header, so it is not read",
                    "name it, or empty it",
                )),
                None => Some(
                    glossary.unknown_column(header, values::likely_type(table.rows.iter().map(|row| row.cell(at)))),
                ),
                Some((column, claim)) => match best(column) {
                    _ if column.holds_sentences() => None,
                    // `Type` and `Subtype` may both be categories.
                    Some((Claim::Said, _)) if *column == Column::Category => None,
                    Some((better, other)) if other != at => {
                        let message = format!("column {} says the same thing", column_letters(other));
                        if better == *claim && !matches!(claim, Claim::Usual(_)) {
                            self.report_at(
                                Severity::Error,
                                &table.header,
                                at,
                                flaw(ErrorCode::DefinedTwice, message, "remove or rename one"),
                            );
                            None
                        } else {
                            let help =
                                format!("end the import in `ignoring \"{header}\"`, or in `with \"{header}\" as …`");
                            Some(flaw(ErrorCode::DefinedTwice, format!("{message}, so this one is not read"), help))
                        }
                    }
                    // A sheet with a `Name` may use `Type` or `Count` for something else.
                    _ if has_own_header && matches!(claim, Claim::Usual(_)) => {
                        self.unfitting_cell(table, at, column, glossary)
                    }
                    _ => None,
                },
            };
            columns.push(claim.as_ref().filter(|_| unread.is_none()).map(|(column, _)| column.clone()));
            if let Some(flaw) = unread.filter(|_| !table.rows.is_empty()) {
                self.report_at(Severity::Warning, &table.header, at, flaw);
            }
        }
        columns
    }

    /// Why a column cannot be what its header usually means, if one of its cells says so.
    fn unfitting_cell(&self, table: &Table, at: usize, column: &Column, glossary: &mut Glossary) -> Option<Flaw> {
        table.rows.iter().filter(|row| row.cell(at).contains(char::is_alphanumeric)).find_map(|row| {
            let (_, cause, help) = match column {
                Column::Copies => values::copies(row.cell(at)).err()?,
                _ => values::lines(column, row.cell(at), None, glossary).err()?,
            };
            Some(flaw(
                ErrorCode::SheetLayout,
                format!("in row {}, {cause}, so this column is not read", row.number),
                help,
            ))
        })
    }

    fn card(&mut self, row: &Row, columns: &[Option<Column>], mark: Option<char>, glossary: &mut Glossary) {
        let (name, copies) = (Column::Name.place_in(columns).unwrap_or_default(), Column::Copies.place_in(columns));
        let read = columns.iter().enumerate().filter_map(|(at, column)| Some((at, column.as_ref()?)));
        let filled: Vec<(usize, &Column)> = read.filter(|(at, _)| !row.cell(*at).is_empty()).collect();
        if row.cell(name).is_empty() {
            if !filled.is_empty() {
                self.report_at(
                    Severity::Error,
                    row,
                    name,
                    flaw(ErrorCode::Incomplete, "this card has no name", "give it one, or empty the row"),
                );
            }
            return;
        }
        let copies = copies.filter(|&at| !row.cell(at).is_empty());
        let count = copies
            .map(|at| values::copies(row.cell(at)).map_err(|flaw| self.report_at(Severity::Error, row, at, flaw)));
        let opening = copies.unwrap_or(name);
        self.write(
            (row.number, opening),
            row.cell(opening),
            &format!("Card ({}):", count.and_then(Result::ok).unwrap_or(1)),
        );
        let mut categories: Option<(usize, String)> = None;
        for (at, column) in filled.into_iter().filter(|(_, column)| **column != Column::Copies) {
            match (values::lines(column, row.cell(at), mark, glossary), &mut categories) {
                (Err(flaw), _) => self.report_at(Severity::Error, row, at, flaw),
                (Ok(line), _) if line.is_empty() => {}
                (Ok(line), Some((_, earlier))) if *column == Column::Category => {
                    *earlier += &line.replacen("Category:", ",", 1)
                }
                (Ok(line), _) if *column == Column::Category && columns[at + 1..].contains(&Some(Column::Category)) => {
                    categories = Some((at, line))
                }
                (Ok(lines), _) => self.write((row.number, at), row.cell(at), &lines),
            }
        }
        if let Some((at, line)) = categories {
            self.write((row.number, at), row.cell(at), &line);
        }
    }
}
