//! Errors and warnings as data, and their rendering by miette.

use std::fmt;
use std::sync::Arc;

use miette::{GraphicalReportHandler, GraphicalTheme, LabeledSpan, NamedSource, ThemeCharacters, ThemeStyles};

use crate::source::{SourceMap, Span};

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
        Self { severity: Severity::Error, message: message.into(), span: span.placed(), help: None }
    }

    pub fn warning(span: Span, message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(span, message) }
    }

    #[must_use]
    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// The message, the source line underlined, and the help, with colour codes.
    pub fn render(&self, sources: &SourceMap) -> String {
        let source = self.span.map(|span| {
            let file = sources.file(span.file);
            NamedSource::new(&file.name, Arc::clone(&file.text))
        });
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
        match handler.render_report(&mut text, &Report { diagnostic: self, source }) {
            Ok(()) => text,
            Err(fmt::Error) => format!("{}\n", self.message),
        }
    }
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
    r#source: Option<NamedSource<Arc<str>>>,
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
        Some(self.source.as_ref()?)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        Some(Box::new(std::iter::once(LabeledSpan::underline(self.diagnostic.span?.range()))))
    }
}
