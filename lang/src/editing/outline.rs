//! A file's table of contents.

use super::Kind;
use crate::english::excerpt;
use crate::ids::FileId;
use crate::source::Span;
use crate::syntax::ast::{ExprKind, Name, Sentence, SentenceKind};
use crate::syntax::parse_file;

#[derive(Clone, Debug)]
pub struct Heading {
    pub name: String,
    pub kind: Kind,
    pub name_span: Span,
    /// With its block.
    pub span: Span,
    pub children: Vec<Heading>,
}

pub fn outline(text: &str) -> Vec<Heading> {
    headings(&parse_file(FileId(0), text, &mut Vec::new()).sentences, text, true)
}

fn headings(sentences: &[Sentence], text: &str, is_outermost: bool) -> Vec<Heading> {
    let of_sentence = |sentence: &Sentence| {
        let children = headings(sentence.children(), text, false);
        match title(sentence, text, is_outermost).filter(|(name, _)| !name.text.trim().is_empty()) {
            Some((name, kind)) => {
                vec![Heading { name: name.text, kind, name_span: name.span, span: sentence.extent(), children }]
            }
            None => children,
        }
    };
    sentences.iter().flat_map(of_sentence).collect()
}

fn title(sentence: &Sentence, text: &str, is_outermost: bool) -> Option<(Name, Kind)> {
    let quoted = |span: Span| Name { text: excerpt(&text[span.range()]), span };
    Some(match &sentence.kind {
        SentenceKind::Game { title, .. } => (title.clone(), Kind::File),
        SentenceKind::Zone { name, .. } => (name.clone(), Kind::Zone),
        SentenceKind::Tag { name, .. } => (name.clone(), Kind::Type),
        SentenceKind::Property(property) => (quoted(property.holder.span.to(property.name.span)), Kind::Property),
        SentenceKind::Option { name, .. } => (name.clone(), Kind::Option),
        SentenceKind::Relation { name, .. } => (name.clone(), Kind::Relation),
        SentenceKind::Function { name, .. } => (name.clone(), Kind::Function),
        SentenceKind::Operation(operation) => (operation.name.clone(), Kind::Operation),
        SentenceKind::State(name) | SentenceKind::Group { name, .. } => (name.clone(), Kind::State),
        SentenceKind::Named(name) | SentenceKind::Panel { title: name, .. } | SentenceKind::Bot(name) => {
            (name.clone(), Kind::Rule)
        }
        SentenceKind::CardOption { label: Some(name), .. } => (name.clone(), Kind::Operation),
        SentenceKind::Section { heading, .. } => (heading.clone(), Kind::Rule),
        SentenceKind::Scenario(name) => (name.clone(), Kind::Scenario),
        SentenceKind::Trigger { pattern, .. } if is_outermost => (quoted(sentence.span.to(pattern.span)), Kind::Rule),
        SentenceKind::Field(_) if is_outermost => {
            let value = sentence.field("Name")?.values.first()?;
            let ExprKind::Text(name) = &value.kind else { return None };
            (Name { text: name.clone(), span: value.span }, Kind::Card)
        }
        _ => return None,
    })
}
