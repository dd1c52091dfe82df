//! Words for a person to read.

use anstyle::Style;
use cardlaw_lang::{english, source};

/// The style of a heading.
pub const BOLD: Style = Style::new().bold();
pub(crate) const DIM: Style = Style::new().dimmed();

/// Lines laid out for a terminal. `Display` gives them without colour.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Text(pub(crate) String);

impl Text {
    /// With colour codes.
    pub fn rendered(&self) -> &str {
        &self.0
    }

    /// The same, as a string of its own.
    pub fn into_rendered(self) -> String {
        self.0
    }
}

impl std::fmt::Display for Text {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        anstream::adapter::strip_str(&self.0).fmt(f)
    }
}

/// `P1` for seat 0, and so on.
pub fn seat_name(seat: usize) -> String {
    format!("P{}", seat as u128 + 1)
}

/// A number with its noun: "1 card", "2 cards".
pub fn count(number: usize, noun: &str) -> String {
    english::count(number, noun)
}

/// A text as the language reads it: composed, with one kind of space and line break, and with no control codes.
pub fn normal_form(text: &str) -> String {
    source::normal_form(text).into_owned()
}

/// The start of something that a person wrote, on one line and safe to print.
pub fn excerpt(text: &str) -> String {
    english::excerpt(text)
}

/// Running text, broken into lines of at most `width`. The first starts with `first`, and the others with `indent`.
pub(crate) fn wrapped(text: &str, width: usize, first: &str, indent: &str) -> String {
    textwrap::fill(text, textwrap::Options::new(width).initial_indent(first).subsequent_indent(indent)) + "\n"
}

/// Past this many mistakes or reasons, more only bury the first.
pub(crate) const MOST_SHOWN: usize = 20;

/// The first few of these texts, with a line break between them, and how many are left out.
pub(crate) fn first_few(texts: impl ExactSizeIterator<Item = String>) -> String {
    let more = texts.len().checked_sub(MOST_SHOWN).filter(|more| *more > 0).map(|more| format!("… and {more} more\n"));
    texts.take(MOST_SHOWN).chain(more).collect::<Vec<_>>().join("\n")
}
