//! Errors and warnings as data, and their rendering by miette.

use std::fmt;
use std::ops::Range;

use miette::{
    GraphicalReportHandler, GraphicalTheme, LabeledSpan, MietteError, MietteSpanContents, SourceSpan, SpanContents,
    ThemeCharacters, ThemeStyles,
};

use crate::english::cut_short;
use crate::source::{Cell, SourceMap, Span, normal_form};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    Error,
    Warning,
    /// Not a mistake: a rule shown as part of an explanation.
    Note,
}

/// One mistake: what it is, where it is, and how to mend it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub severity: Severity,
    pub message: String,
    pub span: Option<Span>,
    pub help: Option<String>,
}

impl Diagnostic {
    pub fn error(span: Span, message: impl Into<String>) -> Self {
        Self { severity: Severity::Error, message: fit_to_print(&message.into()), span: span.placed(), help: None }
    }

    pub fn warning(span: Span, message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(span, message) }
    }

    #[must_use]
    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(fit_to_print(&help.into())), ..self }
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// The message, the source line underlined, and the help, with colour codes.
    pub fn render(&self, sources: &SourceMap) -> String {
        let excerpt = self.span.map(|span| Excerpt::new(sources, sources.origin(span).unwrap_or(span)));
        let characters = ThemeCharacters {
            error: "error:".into(),
            warning: "warning:".into(),
            advice: "•".into(),
            ..ThemeCharacters::unicode()
        };
        let styles = ThemeStyles::ansi();
        let handler = GraphicalReportHandler::new_themed(GraphicalTheme { characters, styles })
            .with_context_lines(0)
            .with_wrap_lines(false);
        let mut text = String::new();
        match handler.render_report(&mut text, &Report { diagnostic: self, excerpt }) {
            Ok(()) => text,
            Err(fmt::Error) => format!("{}\n", self.message),
        }
    }
}

/// A message may quote anything that a stranger wrote, so it is kept short and free of control codes.
pub fn fit_to_print(text: &str) -> String {
    const LONGEST_WORD: usize = 200;
    const LONGEST: usize = 3_000;
    let words = text.split_inclusive(' ').take(LONGEST).map(|word| cut_short(word, LONGEST_WORD));
    normal_form(&cut_short(&words.collect::<String>(), LONGEST)).into_owned()
}

/// Puts diagnostics in the order of their places, and drops repeats: a guard is checked once for each rule under it.
pub fn tidy(diagnostics: &mut Vec<Diagnostic>) {
    diagnostics.sort_by(|a, b| (a.span, a.severity, &a.message).cmp(&(b.span, b.severity, &b.message)));
    diagnostics.dedup_by(|a, b| a.span == b.span && a.message == b.message);
}

#[derive(Debug, thiserror::Error)]
#[error("{}", diagnostic.message)]
struct Report<'a> {
    diagnostic: &'a Diagnostic,
    excerpt: Option<Excerpt<'a>>,
}

impl miette::Diagnostic for Report<'_> {
    fn severity(&self) -> Option<miette::Severity> {
        Some(match self.diagnostic.severity {
            Severity::Error => miette::Severity::Error,
            Severity::Warning => miette::Severity::Warning,
            Severity::Note => miette::Severity::Advice,
        })
    }

    fn help(&self) -> Option<Box<dyn fmt::Display + '_>> {
        Some(Box::new(self.diagnostic.help.as_ref()?))
    }

    fn source_code(&self) -> Option<&dyn miette::SourceCode> {
        Some(self.excerpt.as_ref()?)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        Some(Box::new(std::iter::once(LabeledSpan::underline(self.excerpt.as_ref()?.underlined.clone()))))
    }
}

/// The whole lines around a span, cut down if they would fill the screen.
#[derive(Debug)]
struct Excerpt<'a> {
    name: &'a str,
    /// A file, or a cell of a sheet.
    text: &'a str,
    shown: Range<usize>,
    underlined: Range<usize>,
    /// Both counted from 0.
    line: usize,
    column: usize,
}

impl<'a> Excerpt<'a> {
    const MOST_UNDERLINED: usize = 400;
    const MOST_AROUND: usize = 120;

    fn new(sources: &'a SourceMap, span: Span) -> Self {
        let (file, cell) = (sources.file(span.file), sources.cell(span));
        let (text, Range { start, end }) =
            cell.map_or((&*file.text, span.range()), |cell| (&*cell.text, Self::within(cell, &file.text, span)));
        let (start, end) =
            (text.floor_char_boundary(start), text.ceil_char_boundary(end.min(start + Self::MOST_UNDERLINED)));
        let line_start = text[..start].rfind('\n').map_or(0, |at| at + 1);
        let line_end = text[end..].find('\n').map_or(text.len(), |at| end + at);
        let from = line_start.max(text.floor_char_boundary(start.saturating_sub(Self::MOST_AROUND)));
        let to = line_end.min(text.floor_char_boundary(end + Self::MOST_AROUND));
        let column = cell.map_or_else(|| text[line_start..start].chars().count(), |cell| cell.column);
        Self { name: &file.name, text, shown: from..to, underlined: start..end, line: sources.line(span) - 1, column }
    }

    /// Where a stretch of the block that a cell was written out as lies in the cell itself: one line of it at most,
    /// since all of a cell's lines have one row.
    fn within(cell: &Cell, blocks: &str, span: Span) -> Range<usize> {
        let wanted = blocks.get(span.range()).and_then(|text| text.lines().next()).unwrap_or_default();
        let earlier = blocks.get(cell.start as usize..span.start as usize).unwrap_or_default().matches(wanted).count();
        let found = cell.text.match_indices(wanted).take(earlier + 1).last().filter(|_| !wanted.is_empty());
        found.map_or(0..cell.text.lines().next().map_or(0, str::len), |(start, _)| start..start + wanted.len())
    }
}

impl miette::SourceCode for Excerpt<'_> {
    fn read_span<'s>(
        &'s self,
        _: &SourceSpan,
        _: usize,
        _: usize,
    ) -> Result<Box<dyn SpanContents<'s> + 's>, MietteError> {
        let (name, text) = (self.name.to_owned(), &self.text[self.shown.clone()]);
        let (span, lines) = (self.shown.clone().into(), text.lines().count());
        Ok(Box::new(MietteSpanContents::new_named(name, text.as_bytes(), span, self.line, self.column, lines)))
    }
}
