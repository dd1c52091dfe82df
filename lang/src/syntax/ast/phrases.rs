//! What a game says about the words of its cards.

use super::{Expr, Name};

#[derive(Clone, Debug)]
pub enum Vocabulary {
    Sort { name: Name, parameters: Vec<Name> },
    Pronoun { redefines: bool, name: Name, default: Option<Expr> },
    Phrase(Phrase),
}

#[derive(Clone, Debug)]
pub struct Phrase {
    pub redefines: bool,
    pub is_fallback: bool,
    pub wordings: Vec<Name>,
    pub sort: Name,
    pub categories: Vec<Name>,
}
