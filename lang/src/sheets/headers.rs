//! Which column a header is: the one that the import says, the one of that name, or the one that it usually means.

use super::glossary::{Column, Glossary, spelling};
use super::grid::Grid;
use crate::diagnostic::{Diagnostic, ErrorCode};
use crate::english::suggest;
use crate::format::SaveFormat;
use crate::syntax::ast::{Name, SheetClause};

/// Where a sheet has several for one column, the earliest here is read.
const USUAL: &[(&str, Column)] = &[
    ("cardname", Column::Name),
    ("cardtitle", Column::Name),
    ("title", Column::Name),
    ("card", Column::Name),
    ("quantity", Column::Copies),
    ("qty", Column::Copies),
    ("count", Column::Copies),
    ("cardtype", Column::Category),
    ("type", Column::Category),
    ("types", Column::Category),
    ("categories", Column::Category),
    ("rulestext", Column::Description),
    ("cardtext", Column::Description),
    ("text", Column::Description),
];

/// On what grounds a header is a column. The lesser has the better claim.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Claim {
    Said,
    Named,
    Usual(usize),
}

/// No longer text is looked up, since every cell of a sheet is tried as a header.
const LONGEST: usize = 200;

fn usual(header: &str) -> Option<(Column, Claim)> {
    let spelt = spelling(header);
    USUAL.iter().position(|(own, _)| *own == spelt).map(|at| (USUAL[at].1.clone(), Claim::Usual(at)))
}

/// How surely some cells hold the header of a sheet of cards, with nothing said of its columns: 0, 1 or 2.
pub fn header_likelihood<'c>(cells: impl Iterator<Item = &'c str>) -> u8 {
    let likelihood = |cell: &str| match &*spelling(cell) {
        "name" | "cardname" | "cardtitle" => 2,
        // A page of notes may say `Title` too.
        _ => u8::from(matches!(usual(cell), Some((Column::Name, _)))),
    };
    cells.filter(|cell| cell.len() <= LONGEST).map(likelihood).max().unwrap_or(0)
}

/// What one import says of its sheet's headers.
pub struct Headers {
    /// Each with its spelling, and its column unless it is ignored.
    said: Vec<(Name, String, Option<Column>)>,
}

impl Headers {
    pub fn new(glossary: &Glossary, clauses: &[SheetClause], problems: &mut Vec<Diagnostic>) -> Headers {
        let mut said: Vec<(Name, Option<Column>)> = Vec::new();
        for clause in clauses {
            match clause {
                SheetClause::Tab(_) => {}
                SheetClause::Ignore(headers) => said.extend(headers.iter().map(|header| (header.clone(), None))),
                SheetClause::Column(header, name) => {
                    let column = glossary.column(&name.text).or_else(|| Some(usual(&name.text)?.0));
                    if column.is_none() {
                        let help = suggest(&name.text, glossary.column_names(), "`define property` declares another");
                        problems.push(
                            Diagnostic::error(
                                ErrorCode::UnknownName,
                                name.span,
                                format!("cards have no `{}`", name.text),
                            )
                            .help(help),
                        );
                    }
                    said.push((header.clone(), column));
                }
            }
        }
        let mut headers = Headers { said: Vec::new() };
        for (header, column) in said {
            if headers.said_of(&header.text).is_some() {
                let message = format!("this import names the column \"{}\" twice", header.text);
                problems.push(Diagnostic::error(ErrorCode::DefinedTwice, header.span, message).help("remove one"));
            }
            headers.said.push((header.clone(), spelling(&header.text), column));
        }
        headers
    }

    fn said_of(&self, header: &str) -> Option<&Option<Column>> {
        let spelt = (!self.said.is_empty()).then(|| spelling(header))?;
        self.said.iter().find(|(_, own, _)| *own == spelt).map(|(.., column)| column)
    }

    pub fn said_for_names(&self) -> Option<&str> {
        self.said.iter().find(|(.., column)| *column == Some(Column::Name)).map(|(header, ..)| &*header.text)
    }

    /// That is also how a column of notes says that it is one.
    pub fn is_ignored(&self, header: &str) -> bool {
        self.said_of(header).map_or(header.starts_with("//"), Option::is_none)
    }

    pub fn column(&self, header: &str, glossary: &Glossary) -> Option<(Column, Claim)> {
        if header.is_empty() || header.len() > LONGEST {
            return None;
        }
        match self.said_of(header) {
            Some(said) => Some((said.clone()?, Claim::Said)),
            None if let Some(column) = glossary.column(header) => Some((column, Claim::Named)),
            None => usual(header).filter(|_| glossary.format > SaveFormat::One),
        }
    }

    pub fn knows(&self, header: &str, glossary: &Glossary) -> bool {
        self.column(header, glossary).is_some() || self.said_of(header).is_some()
    }

    /// What the import says of columns that the sheet does not have.
    pub fn unused_clauses(&self, grid: &Grid) -> Vec<Diagnostic> {
        let present = || grid.tables.iter().flat_map(|table| table.header.filled());
        let missing = self.said.iter().filter(|(_, spelt, _)| present().all(|header| spelling(header) != *spelt));
        let report = |(header, _, column): &(Name, String, Option<Column>)| {
            let message = format!("the sheet has no column called `{}`", header.text);
            let found = if column.is_some() { Diagnostic::error } else { Diagnostic::warning };
            found(ErrorCode::UnknownName, header.span, message).help(suggest(&header.text, present(), ""))
        };
        missing.map(report).collect()
    }
}
