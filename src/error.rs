//! What can go wrong.

use std::path::Path;

use cardlaw_lang::Mistakes;
use cardlaw_lang::diagnostic as lang;
pub use cardlaw_lang::diagnostic::ErrorCode;
use cardlaw_lang::source::{Guess, SETTING, SourceMap};
use serde::Serialize;

use crate::answers::Explanation;
use crate::text::{MOST_SHOWN, first_few};

/// Why a game did not load, or a question about it was not answered.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The game's files have mistakes. Its warnings are here too.
    #[error("{}", in_full(.0))]
    Mistakes(Vec<Diagnostic>),
    /// The request makes no sense: no such game, too many players, or a move that names nothing.
    #[error("{}", in_full(.0))]
    Request(Vec<Diagnostic>),
    /// The move is not legal. Nothing has changed.
    #[error("{0}")]
    Illegal(Explanation),
    /// A rule failed during play, by an overflow, a division by zero or an endless loop.
    #[error("{0}")]
    Fault(Box<Diagnostic>),
}

/// The errors go first if there is no room for all.
fn most_pressing(diagnostics: &[Diagnostic]) -> impl ExactSizeIterator<Item = &Diagnostic> {
    let mut all: Vec<&Diagnostic> = diagnostics.iter().collect();
    all.sort_by_key(|one| diagnostics.len() > MOST_SHOWN && one.severity != Severity::Error);
    all.into_iter()
}

fn in_full(diagnostics: &[Diagnostic]) -> String {
    first_few(most_pressing(diagnostics).map(Diagnostic::to_string))
}

/// Whether a [`Diagnostic`] stops the game from loading.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Severity {
    /// It does.
    Error,
    /// It does not, but the sentence is probably not what was meant.
    Warning,
}

/// One mistake. `Display` shows it with its source line.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Diagnostic {
    /// Error or warning.
    pub severity: Severity,
    /// What kind of mistake it is. Unlike the message, this stays the same from one version to the next.
    #[serde(serialize_with = "by_name")]
    pub code: ErrorCode,
    /// What is wrong.
    pub message: String,
    /// How to mend it.
    pub help: Option<String>,
    /// The file that it is in.
    pub file: Option<String>,
    /// Its line, counted from 1.
    pub line: Option<usize>,
    /// With colour codes.
    #[serde(skip)]
    pub(crate) rendered: String,
    /// Whether it is in a value that `--set` gave, whose file and line mean nothing to the reader.
    #[serde(skip)]
    is_in_setting: bool,
}

fn by_name<S: serde::Serializer>(code: &ErrorCode, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(code.name())
}

impl Diagnostic {
    /// With its source line, and colour codes.
    pub fn rendered(&self) -> &str {
        &self.rendered
    }

    /// The first 20 of these with colour codes, and how many are left out. Errors go first if some are.
    pub fn render_all(diagnostics: &[Diagnostic]) -> String {
        first_few(most_pressing(diagnostics).map(|one| one.rendered.clone()))
    }

    pub(crate) fn new(found: &lang::Diagnostic, sources: &SourceMap) -> Diagnostic {
        Diagnostic {
            severity: if found.is_error() { Severity::Error } else { Severity::Warning },
            code: found.code,
            message: found.message.clone(),
            help: found.help.clone(),
            file: found.span.map(|span| sources.file(span.file).name.clone()),
            line: found.span.map(|span| sources.line(span)),
            rendered: found.render(sources),
            is_in_setting: found.span.is_some_and(|span| sources.file(span.file).is_typed_as(SETTING)),
        }
    }

    /// The warning about a text that is none of a game's files. `place` says which it is.
    pub(crate) fn of_guess(place: &str, Guess { line, message, help }: &Guess) -> Diagnostic {
        let warning = lang::Diagnostic::warning(
            ErrorCode::UncertainFile,
            Default::default(),
            format!("{place}, line {}: {message}", line + 1),
        );
        Diagnostic::new(&warning.help(help), &SourceMap::default())
    }

    pub(crate) fn all(mistakes: &Mistakes) -> Vec<Diagnostic> {
        mistakes.diagnostics.iter().map(|found| Diagnostic::new(found, &mistakes.sources)).collect()
    }
}

impl std::fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        anstream::adapter::strip_str(&self.rendered).fmt(f)
    }
}

impl Error {
    /// [`Error::new`] with the code [`ErrorCode::BadRequest`].
    pub fn request(message: impl Into<String>, help: impl Into<String>) -> Error {
        Error::new(ErrorCode::BadRequest, message, help)
    }

    /// An [`Error::Request`]: its kind, what is wrong, and how to mend it.
    pub fn new(code: ErrorCode, message: impl Into<String>, help: impl Into<String>) -> Error {
        Error::Request(vec![Diagnostic::new(
            &lang::Diagnostic::error(code, Default::default(), message).help(help.into()),
            &SourceMap::default(),
        )])
    }

    /// The error for a file that cannot be written.
    pub fn unwritable(path: &Path, cause: impl std::fmt::Display) -> Error {
        Error::new(
            ErrorCode::UnwritableFile,
            format!("cannot write `{}`: {cause}", path.display()),
            "choose another place",
        )
    }

    pub(crate) fn fault(fault: &lang::Diagnostic, sources: &SourceMap) -> Error {
        Error::Fault(Box::new(Diagnostic::new(fault, sources)))
    }

    /// With places, but no source lines.
    pub fn in_words(&self) -> String {
        let tell = |one: &Diagnostic| {
            let place = match (&one.file, one.line) {
                (Some(file), Some(line)) if !one.is_in_setting => format!("{file}:{line}: "),
                _ => String::new(),
            };
            format!("{place}{}{}", one.message, one.help.as_ref().map(|help| format!("; {help}")).unwrap_or_default())
        };
        match self {
            Error::Mistakes(all) | Error::Request(all) => first_few(most_pressing(all).map(tell)),
            Error::Illegal(explanation) => {
                format!(
                    "{}:\n{}",
                    self.headline(),
                    first_few(explanation.reasons.iter().map(|reason| reason.message.clone()))
                )
            }
            Error::Fault(fault) => tell(fault),
        }
    }

    /// Its mistakes or its fault. An illegal move has none.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        match self {
            Error::Mistakes(all) | Error::Request(all) => all,
            Error::Illegal(_) => &[],
            Error::Fault(fault) => std::slice::from_ref(fault),
        }
    }

    /// What kind of error it is. If it has several mistakes, this is the code of the first.
    pub fn code(&self) -> ErrorCode {
        match self {
            Error::Illegal(deck) if deck.is_about_deck() => ErrorCode::IllegalDeck,
            Error::Illegal(_) => ErrorCode::IllegalMove,
            _ => self.first_error().map_or(ErrorCode::BadRequest, |one| one.code),
        }
    }

    /// How to mend its first mistake.
    pub fn help(&self) -> Option<&str> {
        self.first_error()?.help.as_deref()
    }

    fn first_error(&self) -> Option<&Diagnostic> {
        self.diagnostics().iter().find(|one| one.severity == Severity::Error)
    }

    /// In one line.
    pub fn headline(&self) -> String {
        match self {
            Error::Mistakes(_) | Error::Request(_) => {
                self.first_error().map(|one| one.message.clone()).unwrap_or_default()
            }
            Error::Illegal(explanation) => format!("{} is not allowed", explanation.text),
            Error::Fault(fault) => fault.message.clone(),
        }
    }

    /// With colour codes.
    pub fn rendered(&self) -> String {
        match self {
            Error::Mistakes(all) | Error::Request(all) => Diagnostic::render_all(all),
            Error::Illegal(explanation) => explanation.rendered(),
            Error::Fault(fault) => fault.rendered.clone(),
        }
    }
}
