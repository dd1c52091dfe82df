//! Words for a person to read.

use anstyle::Style;

pub(crate) const BOLD: Style = Style::new().bold();
pub(crate) const DIM: Style = Style::new().dimmed();

/// Lines laid out for a terminal. `Display` gives them without colour.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Text(pub(crate) String);

impl Text {
    /// With colour codes.
    pub fn rendered(&self) -> &str {
        &self.0
    }
}

impl std::fmt::Display for Text {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        anstream::adapter::strip_str(&self.0).fmt(f)
    }
}
