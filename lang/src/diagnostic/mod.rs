//! Errors and warnings as data.

mod codes;
mod report;

pub use codes::ErrorCode;

use crate::english::{Help, cut_short};
use crate::source::{SourceMap, Span, normal_form};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    Error,
    Warning,
}

/// A change that mends a mistake, which an editor can make.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fix {
    /// This is the right spelling of a word in the diagnostic's span.
    Respell(String),
    /// This goes after the diagnostic's span.
    Append(&'static str),
}

/// One mistake: what it is, where it is, and how to mend it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub severity: Severity,
    pub code: ErrorCode,
    pub message: String,
    pub span: Option<Span>,
    pub help: Option<String>,
    pub fix: Option<Box<Fix>>,
}

impl Diagnostic {
    pub fn error(code: ErrorCode, span: Span, message: impl Into<String>) -> Self {
        let message = fit_to_print(&message.into());
        Self { severity: Severity::Error, code, message, span: span.placed(), help: None, fix: None }
    }

    pub fn warning(code: ErrorCode, span: Span, message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(code, span, message) }
    }

    /// Replaces the help, and with it the fix.
    #[must_use]
    pub fn help(self, help: impl Into<Help>) -> Self {
        let Help { text, spelling } = help.into();
        Self { help: Some(fit_to_print(&text)), fix: spelling.map(|right| Box::new(Fix::Respell(right))), ..self }
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// The message, the source line underlined, and the help, with colour codes.
    pub fn render(&self, sources: &SourceMap) -> String {
        let severity = if self.is_error() { miette::Severity::Error } else { miette::Severity::Warning };
        report::render(severity, &self.message, self.span, self.help.as_deref(), sources)
    }
}

/// Shows a rule as a part of an explanation, in the way that a mistake is shown.
pub fn render_note(message: &str, span: Option<Span>, sources: &SourceMap) -> String {
    report::render(miette::Severity::Advice, &fit_to_print(message), span, None, sources)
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
