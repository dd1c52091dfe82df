//! A diagnostic's suggestion as an edit.

use super::lexemes;
use crate::diagnostic::{Diagnostic, Fix};
use crate::english::closest;
use crate::source::{SourceMap, Span};
use crate::syntax::token::{Lexeme, Token};

/// A stretch of text, and what to put there.
pub fn fix(diagnostic: &Diagnostic, sources: &SourceMap) -> Option<(Span, String)> {
    let span = diagnostic.span.filter(|span| !sources.is_sheet(span.file))?;
    let suggestion = match diagnostic.fix.as_deref()? {
        Fix::Append(text) => return Some((Span { start: span.end, ..span }, (*text).to_owned())),
        Fix::Respell(right) => right.as_str(),
    };
    let respell = |word: &Lexeme| {
        let (whole, inner) = (word.span, |skip: u32| Span { start: word.span.start + skip, ..word.span });
        match &word.token {
            Token::Text(text) if sources.text(whole) == text => {
                closest(text, [suggestion]).map(|near| (whole, near.to_owned()))
            }
            Token::Text(text) => {
                closest(text, [suggestion]).map(|near| (whole, format!("\"{}\"", near.replace('"', "\\\""))))
            }
            Token::Member(name) => closest(name, [suggestion]).map(|near| (inner(1), near.to_owned())),
            Token::Name(name) => closest(name, [suggestion]).map(|near| (whole, near.to_owned())),
            Token::Word(own) if !suggestion.split(' ').any(|part| part == *own) => {
                closest(own, suggestion.split(' ')).map(|near| (whole, near.to_owned()))
            }
            _ => None,
        }
    };
    lexemes(&sources.file(span.file).text, span).iter().find_map(respell)
}
