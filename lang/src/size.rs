//! Refuses a game that declares too much, before any time goes into checking it.

use crate::diagnostic::Diagnostic;
use crate::limits::{self, too_many};
use crate::syntax::Module;
use crate::syntax::ast::{Sentence, SentenceKind as Kind};

#[derive(Default)]
struct Counts {
    options: usize,
    properties: usize,
    functions: usize,
    operations: usize,
    sentences: usize,
    kinds: usize,
    names: usize,
}

impl Counts {
    fn add(&mut self, sentence: &Sentence) -> Option<Diagnostic> {
        let (count, what) = match &sentence.kind {
            Kind::Option { .. } => (&mut self.options, "options"),
            Kind::Property(_) => (&mut self.properties, "properties"),
            Kind::Function { .. } => (&mut self.functions, "functions"),
            Kind::Field(field) if field.key.text == "Property" => (&mut self.properties, "properties"),
            Kind::Field(field) if field.key.text == "ItemDefinition" => (&mut self.kinds, "kinds of item"),
            Kind::Operation(operation) => {
                self.sentences += operation.written.len();
                if self.sentences > limits::DECLARATIONS {
                    return Some(too_many(sentence.span, limits::DECLARATIONS, "`written` sentences"));
                }
                (&mut self.operations, "operations")
            }
            Kind::Let { .. } | Kind::For { .. } | Kind::Pick(_) | Kind::Find(_) | Kind::Take { .. } => {
                (&mut self.names, "names in one effect")
            }
            _ => return None,
        };
        *count += 1;
        (*count > limits::DECLARATIONS).then(|| too_many(sentence.span, limits::DECLARATIONS, what))
    }
}

pub fn excess(modules: &[Module]) -> Option<Diagnostic> {
    let (mut counts, mut found) = (Counts::default(), None);
    for sentence in modules.iter().flat_map(|module| &module.parsed.sentences) {
        counts.names = 0;
        sentence.walk(&mut |inner| found = found.take().or_else(|| counts.add(inner)));
    }
    found
}
