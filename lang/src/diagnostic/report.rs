//! A message with its source line underlined, as miette draws it.

use std::fmt;
use std::ops::Range;

use miette::{
    GraphicalReportHandler, GraphicalTheme, LabeledSpan, MietteError, MietteSpanContents, Severity, SourceSpan,
    SpanContents, ThemeCharacters, ThemeStyles,
};

use crate::source::{Cell, SourceMap, Span};

pub fn render(
    severity: Severity,
    message: &str,
    span: Option<Span>,
    help: Option<&str>,
    sources: &SourceMap,
) -> String {
    let excerpt = span.map(|span| Excerpt::new(sources, sources.origin(span).unwrap_or(span)));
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
    match handler.render_report(&mut text, &Report { severity, message, help, excerpt }) {
        Ok(()) => text,
        Err(fmt::Error) => format!("{message}\n"),
    }
}

#[derive(Debug, thiserror::Error)]
#[error("{message}")]
struct Report<'a> {
    severity: Severity,
    message: &'a str,
    help: Option<&'a str>,
    excerpt: Option<Excerpt<'a>>,
}

impl miette::Diagnostic for Report<'_> {
    fn severity(&self) -> Option<Severity> {
        Some(self.severity)
    }

    fn help(&self) -> Option<Box<dyn fmt::Display + '_>> {
        Some(Box::new(self.help?))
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
