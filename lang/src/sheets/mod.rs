//! `import cards from "cards.csv".`: a spreadsheet, a row a card.
//!
//! `rows` splits the text into cells, `grid` finds the headers, and `headers` says which column each is. `totals` looks
//! for rows that are no cards, and `values` reads each cell as its column's type. `writer` then writes a row out as the
//! `Card:` block that it stands for, so a sheet can mean nothing that a file of rules could not.

mod categories;
mod glossary;
mod grid;
mod headers;
mod rows;
mod totals;
mod values;
mod writer;

pub use glossary::Glossary;
use grid::Grid;
use headers::Headers;
pub use headers::header_likelihood;
pub use values::NOT_CALCULATED;
use writer::Writer;

use crate::diagnostic::{Diagnostic, ErrorCode, Severity};
use crate::ids::FileId;
use crate::limits;
use crate::source::{SourceFile, SourceMap};
use crate::syntax::ast::{Name, SheetClause};

/// What is wrong with a cell, and how to mend it.
type Flaw = (ErrorCode, String, String);

fn flaw(code: ErrorCode, message: impl Into<String>, help: impl Into<String>) -> Flaw {
    (code, message.into(), help.into())
}

/// Stands between a workbook's path and the name of a tab. No tab's name may hold it.
const BEFORE_TAB: char = ':';

fn has_ending(path: &str, endings: [&str; 2]) -> bool {
    endings.iter().any(|ending| path.to_lowercase().ends_with(ending))
}

pub fn is_workbook_name(path: &str) -> bool {
    has_ending(path, [".xlsx", ".ods"])
}

pub fn is_named_like_one(path: &str) -> bool {
    has_ending(path, [".csv", ".tsv"]) || is_workbook_name(path)
}

/// What an import asks of the sources: `cards.xlsx:Creatures` for a tab.
pub fn path(file: &Name, clauses: &[SheetClause]) -> Result<String, Diagnostic> {
    let mut tabs =
        clauses.iter().filter_map(|clause| if let SheetClause::Tab(tab) = clause { Some(tab) } else { None });
    match (tabs.next(), tabs.next()) {
        (None, _) => Ok(file.text.clone()),
        (_, Some(second)) => Err(Diagnostic::error(ErrorCode::DefinedTwice, second.span, "an import reads one tab")
            .help("give each its own")),
        (Some(tab), _) if is_workbook_name(&file.text) => Ok(with_tab(&file.text, &tab.text)),
        (Some(tab), _) => {
            Err(Diagnostic::error(ErrorCode::UnknownName, tab.span, format!("`{}` has no tabs", file.text))
                .help("only an `.xlsx` or `.ods` workbook has"))
        }
    }
}

/// The path or key of one tab of a workbook.
pub fn with_tab(file: &str, tab: &str) -> String {
    format!("{file}{BEFORE_TAB}{tab}")
}

/// The file that a path or a key names, and the tab if it names one.
pub fn split_tab(path: &str) -> (&str, Option<&str>) {
    let split = path.rsplit_once(BEFORE_TAB).filter(|(file, _)| is_workbook_name(file));
    split.map_or((path, None), |(file, tab)| (file, Some(tab)))
}

pub fn read(
    source: &SourceFile,
    clauses: &[SheetClause],
    glossary: &mut Glossary,
    map: &mut SourceMap,
    problems: &mut Vec<Diagnostic>,
) -> FileId {
    let (mut writer, headers) = (Writer::new(map.next_id()), Headers::new(glossary, clauses, problems));
    let first = source.text.lines().find(|line| line.contains(char::is_alphanumeric)).unwrap_or_default();
    if let Some(guess) = &source.guess {
        let line = source.text.lines().nth(guess.line).unwrap_or(first);
        writer.report(
            Severity::Warning,
            (guess.line + 1, 0),
            line,
            flaw(ErrorCode::UncertainFile, &guess.message, &guess.help),
        );
    }
    let is_small = source.text.matches([',', ';', '\t', '\n']).count() <= limits::WORDS;
    match is_small.then(|| Grid::read(&source.text, &headers, glossary)).flatten() {
        Some(grid) if grid.rows().count() <= limits::ITEMS => {
            problems.extend(headers.unused_clauses(&grid));
            writer.sheet(&grid, &headers, glossary);
        }
        None if is_small => {
            let help = "give it a header row, such as `Name,Category,Copies`, or say which column it is: \
                        `import cards from \"…\" with \"Karte\" as Name.`";
            let missing = headers.said_for_names().unwrap_or("Name");
            writer.report(
                Severity::Error,
                (1, 0),
                first,
                flaw(ErrorCode::UnknownName, format!("this sheet has no column called `{missing}`"), help),
            );
        }
        _ => {
            let message = format!("a sheet has at most {} rows and {} cells", limits::ITEMS, limits::WORDS);
            writer.report(
                Severity::Error,
                (1, 0),
                first,
                flaw(ErrorCode::OverLimit, message, "remove the rows and columns that are not needed"),
            );
        }
    }
    problems.append(&mut writer.problems);
    map.add_sheet(SourceFile { text: writer.text.into(), ..source.clone() }, writer.cells)
}
