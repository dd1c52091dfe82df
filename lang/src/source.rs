//! Source texts, places in them, and the trait through which they arrive.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use line_index::{LineIndex, TextSize};

use crate::span::FileId;
pub use crate::span::Span;
pub use crate::text::normal_form;
use crate::text::{cut_short, on_one_line};

/// Where `.law` text comes from: a disk, the binary, an editor's buffers.
pub trait Sources {
    /// Reads `path`, relative to the file whose key is `importer` if there is one.
    ///
    /// A workbook gives one of its tabs as CSV, and [`crate::split_tab`] says which.
    fn file(&self, path: &str, importer: Option<&str>) -> Result<SourceFile, Unreadable>;

    /// The standard bundle that `import std.NAME.` names.
    fn bundle(&self, name: &str) -> Option<SourceFile>;

    /// The names of the standard bundles, for suggestions.
    fn bundle_names(&self) -> Vec<String>;
}

/// Why a file cannot be read.
#[derive(Clone, Debug)]
pub struct Unreadable {
    /// It finishes the sentence "cannot read the file: …".
    pub cause: String,
    pub help: Option<String>,
}

impl Unreadable {
    pub fn new(cause: impl Into<String>, help: impl Into<String>) -> Self {
        Self { cause: cause.into(), help: Some(help.into()) }
    }
}

impl From<String> for Unreadable {
    fn from(cause: String) -> Self {
        Self { cause, help: None }
    }
}

impl From<&str> for Unreadable {
    fn from(cause: &str) -> Self {
        cause.to_owned().into()
    }
}

impl std::fmt::Display for Unreadable {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.cause)?;
        self.help.iter().try_for_each(|help| write!(f, "; {help}"))
    }
}

/// One text.
#[derive(Clone, Debug, Default)]
pub struct SourceFile {
    /// The same for every spelling of one file's path, so that it is loaded once.
    pub key: String,
    /// What messages call the file.
    pub name: String,
    pub text: Arc<str>,
    pub guess: Option<Guess>,
}

/// Why a text may not be what its author meant, as when its encoding was guessed. It is reported as a warning.
#[derive(Clone, Debug)]
pub struct Guess {
    /// Counted from 0.
    pub line: usize,
    pub message: String,
    pub help: String,
}

/// What messages call a value that `--set` gave.
pub const SETTING: &str = "--set";
/// What messages call a card's text that is read by itself.
pub const LONE_TEXT: &str = "text";

fn typed_key(name: &str) -> String {
    format!("<{name}>")
}

impl SourceFile {
    /// A text that is not a file, such as a move typed on the command line.
    pub fn typed(name: &str, text: &str) -> Self {
        Self { key: typed_key(name), name: name.to_owned(), text: text.into(), guess: None }.in_normal_form()
    }

    /// Whether [`SourceFile::typed`] made it under this name. A real file of that name is not taken for it.
    pub fn is_typed_as(&self, name: &str) -> bool {
        self.key == typed_key(name)
    }

    #[must_use]
    pub fn in_normal_form(self) -> Self {
        let text = if let Cow::Owned(changed) = normal_form(&self.text) { changed.into() } else { self.text };
        Self { name: normal_form(&self.name).replace('\n', " "), text, ..self }
    }
}

/// A sheet is held as the `Card:` blocks that it comes to. This says which cell a stretch of those came from.
#[derive(Clone, Debug)]
pub struct Cell {
    pub start: u32,
    /// Counted from 1, as a spreadsheet does.
    pub row: usize,
    /// Counted from 0.
    pub column: usize,
    pub header: Arc<str>,
    /// As the sheet has it.
    pub text: Box<str>,
}

/// A column as a spreadsheet calls it: "A" to "Z", and then "AA".
pub fn column_letters(column: usize) -> String {
    let last = char::from(b'A' + (column % 26) as u8);
    if column < 26 { last.into() } else { format!("{}{last}", column_letters(column / 26 - 1)) }
}

impl std::fmt::Display for Cell {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "row {}, column {}", self.row, column_letters(self.column))?;
        if self.header.is_empty() { Ok(()) } else { write!(f, " ({})", self.header) }
    }
}

/// Every text of one program.
#[derive(Clone, Debug, Default)]
pub struct SourceMap {
    files: Vec<SourceFile>,
    lines: Vec<Arc<LineIndex>>,
    /// In order. Only a sheet has any.
    cells: Vec<Arc<[Cell]>>,
    /// In order. Only what card texts have come to has any: where a line starts, and the words that it stands for.
    origins: Vec<Arc<[(u32, Span)]>>,
}

impl SourceMap {
    pub fn add(&mut self, file: SourceFile) -> FileId {
        self.add_sheet(file, Vec::new())
    }

    pub fn add_sheet(&mut self, file: SourceFile, cells: Vec<Cell>) -> FileId {
        self.cells.push(cells.into());
        self.origins.push(Arc::default());
        self.lines.push(LineIndex::new(&file.text).into());
        self.files.push(file);
        FileId::at(self.files.len() - 1)
    }

    pub fn add_reading(&mut self, file: SourceFile, origins: Vec<(u32, Span)>) -> FileId {
        let id = self.add(file);
        self.origins[id.index()] = origins.into();
        id
    }

    /// The words of a card's text that `span` was read from, if it was.
    pub fn origin(&self, span: Span) -> Option<Span> {
        let origins = self.origins.get(span.file.index())?;
        Some(origins[..origins.partition_point(|(start, _)| *start <= span.start)].last()?.1)
    }

    pub fn file(&self, id: FileId) -> &SourceFile {
        &self.files[id.index()]
    }

    pub fn files(&self) -> impl Iterator<Item = (FileId, &SourceFile)> {
        (0..).map(FileId).zip(&self.files)
    }

    /// A standard bundle's key is the name that imports it.
    pub fn is_standard(&self, id: FileId) -> bool {
        self.file(id).key.starts_with("std.")
    }

    pub fn next_id(&self) -> FileId {
        FileId::at(self.files.len())
    }

    pub fn is_sheet(&self, id: FileId) -> bool {
        !self.cells[id.index()].is_empty()
    }

    pub fn cell(&self, span: Span) -> Option<&Cell> {
        let cells = self.cells.get(span.file.index())?;
        cells[..cells.partition_point(|cell| cell.start <= span.start)].last()
    }

    /// The cells in the same row of a sheet as a place.
    pub fn row(&self, span: Span) -> &[Cell] {
        let Some(row) = self.cell(span).map(|cell| cell.row) else { return &[] };
        let cells = &self.cells[span.file.index()];
        let at = cells.partition_point(|cell| cell.start <= span.start);
        let same = |cell: &&Cell| cell.row == row;
        &cells[at - cells[..at].iter().rev().take_while(same).count()..at + cells[at..].iter().take_while(same).count()]
    }

    pub fn text(&self, span: Span) -> &str {
        self.files.get(span.file.index()).and_then(|file| file.text.get(span.range())).unwrap_or_default()
    }

    /// The text of `span` on one line, unless it would fill a screen.
    pub fn quote(&self, span: Span) -> String {
        cut_short(&on_one_line(self.text(span)), 400)
    }

    /// A sentence as its author wrote it, which for one that was read from a card's text is those words.
    pub fn quote_sentence(&self, span: Span) -> String {
        self.quote(self.origin(span).unwrap_or(span))
    }

    /// The whole sentence of a card's text that `span` was read from, with no full stop.
    pub fn sentence_behind(&self, span: Span) -> Option<String> {
        let words = self.origin(span)?;
        let (text, is_end) = (&self.file(words.file).text, |c: char| ".\"“”\n".contains(c));
        let start = text[..words.start as usize].rsplit(is_end).next().unwrap_or_default();
        let end = text[words.end as usize..].split(is_end).next().unwrap_or_default();
        let own = self.text(words);
        let whole = format!(
            "{}{own}{}",
            start.trim_start().trim_start_matches("Description:"),
            if own.ends_with('.') { "" } else { end }
        );
        Some(cut_short(on_one_line(&whole).trim().trim_end_matches('.'), 400))
    }

    /// The line on which `span` starts, or its row in a sheet, counted from 1.
    pub fn line(&self, span: Span) -> usize {
        let span = self.origin(span).unwrap_or(span);
        self.cell(span).map_or_else(|| 1 + self.line_in_text(span), |cell| cell.row)
    }

    /// The line of the file's text on which `span` starts, counted from 0.
    fn line_in_text(&self, span: Span) -> usize {
        let start = self.file(span.file).text.floor_char_boundary(span.start as usize);
        self.lines[span.file.index()].line_col(TextSize::new(start as u32)).line as usize
    }

    /// The whole line on which `span` starts, without its line break.
    pub fn line_around(&self, span: Span) -> Span {
        self.whole_line(span.file, self.line_in_text(span))
    }

    /// The number that messages give to each line of a file.
    pub fn numbered_lines(&self, file: FileId) -> impl Iterator<Item = usize> {
        let starts = (0..).map_while(move |line| self.lines[file.index()].line(line)).map(|line| line.start().into());
        starts.map(move |start| self.line(Span { file, start, end: start }))
    }

    /// A whole line of a file that is no sheet, counted from 0.
    pub fn whole_line(&self, file: FileId, line: usize) -> Span {
        let (text, lines) = (&self.file(file).text, &self.lines[file.index()]);
        let range: Range<usize> = lines.line(line as u32).map_or(0..text.len(), Range::from);
        let length = text[range.clone()].trim_end_matches('\n').len();
        Span::new(file, range.start..(range.start + length).max(1))
    }

    /// `file:line`.
    pub fn place(&self, span: Span) -> String {
        format!("{}:{}", self.file(span.file).name, self.line(span))
    }
}

/// Whether a name has the ending of an image that a browser draws.
pub fn is_image_name(name: &str) -> bool {
    const ENDINGS: [&str; 7] = ["png", "jpg", "jpeg", "gif", "webp", "avif", "svg"];
    name.rsplit_once('.').is_some_and(|(_, ending)| ENDINGS.iter().any(|own| own.eq_ignore_ascii_case(ending)))
}
