//! What an editor asks about a game. All of it works on a game that has mistakes, as one being typed mostly does.

mod built_in;
mod completion;
mod descriptions;
mod fixes;
mod format;
mod meaning;
mod outline;
mod symbols;

pub use completion::Completion;
pub use fixes::fix;
pub use format::format;
pub use outline::{Heading, outline};
pub use symbols::{Kind, Symbol};

use crate::card_text::{self, Asked, Texts};
use crate::check;
use crate::ids::FileId;
use crate::imports::{self, Modules};
use crate::program::Schema;
use crate::request::Request;
use crate::source::{SourceMap, Sources, Span};
use crate::syntax::Module;
use crate::syntax::ast::Sentence;
use crate::syntax::lexer::lex;
use crate::syntax::token::Lexeme;

/// A game's files, and all that they declare.
pub struct Survey {
    pub sources: SourceMap,
    modules: Vec<Module>,
    schema: Schema,
    symbols: Vec<Symbol>,
    texts: Texts,
}

impl Survey {
    pub fn new(sources: &dyn Sources, request: &Request) -> Survey {
        let (mut map, mut problems) = (SourceMap::default(), Vec::new());
        let modules = imports::gather(sources, request, &mut map, &mut problems);
        let schema =
            modules.as_ref().map(|modules| check::declarations(modules, request, &mut map)).unwrap_or_default();
        // Reading changes the sentences, and an editor needs them as they are written.
        let read =
            |mut modules| card_text::read(&mut modules, request, Asked::Nothing, &mut map.clone(), &mut problems);
        let texts = modules.clone().filter(Modules::reads_cards).map(read).unwrap_or_default();
        let modules = modules.map(|modules| modules.modules).unwrap_or_default();
        Survey { symbols: symbols::declared(&schema), sources: map, modules, schema, texts }
    }

    pub fn file(&self, key: &str) -> Option<FileId> {
        self.sources.files().find(|(_, file)| file.key == key).map(|(id, _)| id)
    }

    /// Whether one of the files has a `define game`.
    pub fn has_game(&self) -> bool {
        self.schema.declared_at.placed().is_some()
    }

    /// The sentences around a place, outermost first.
    fn around(&self, place: Span) -> Vec<&Sentence> {
        let module = self.modules.iter().find(|module| module.file == place.file);
        let mut level = module.map_or(&[][..], |module| &module.parsed.sentences);
        let mut found = Vec::new();
        while let Some(last) = level.iter().rfind(|sentence| sentence.span.start <= place.start) {
            found.push(last);
            level = last.children();
        }
        found
    }
}

fn lexemes(text: &str, span: Span) -> Vec<Lexeme<'_>> {
    lex(text, span, &mut Vec::new()).lexemes
}
