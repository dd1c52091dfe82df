//! What is asked of the loader, and what it answers when it cannot load a game.

use crate::diagnostic::Diagnostic;
use crate::format::SaveFormat;
use crate::source::SourceMap;

/// What to load.
#[derive(Clone, Debug, Default)]
pub struct Request {
    pub root: String,
    /// Laid over the game, as if a file imported it and then them.
    pub bundles: Vec<String>,
    /// Deck lists, which take the place of those that the game imports.
    pub decks: Vec<String>,
    /// Option names and their values as written. They beat any import's.
    pub options: Vec<(String, String)>,
    /// A condition whose free names are to be solved. It is checked with the game because it may count history.
    pub question: Option<String>,
    /// Effects that were typed in play. They are checked with the game because they may assign, create or add anything.
    pub effects: Vec<String>,
    /// Whether any card is to be creatable, so that a playtest can put one in the place of another.
    pub has_stand_ins: bool,
    /// That of the save which holds the game, if one does.
    pub format: SaveFormat,
}

/// Mistakes, with the texts that they point into.
#[derive(Clone, Debug)]
pub struct Mistakes {
    pub diagnostics: Vec<Diagnostic>,
    pub sources: SourceMap,
}
