//! A diagnostic's suggestion as an edit.

use super::lexemes;
use crate::diagnostic::Diagnostic;
use crate::english::closest;
use crate::source::{SourceMap, Span};
use crate::syntax::token::{Lexeme, Token};

/// The help texts whose first quotation is a better spelling of a word that the diagnostic points at.
const RESPELLINGS: [&str; 3] = ["did you mean `", "keywords are lower case: write `", "names start with a capital: `"];

/// A stretch of text, and what to put there.
pub fn fix(diagnostic: &Diagnostic, sources: &SourceMap) -> Option<(Span, String)> {
    let (span, help) =
        diagnostic.span.zip(diagnostic.help.as_ref()).filter(|(span, _)| !sources.is_sheet(span.file))?;
    if diagnostic.message == crate::syntax::MISSING_STOP {
        return Some((Span { start: span.end, ..span }, ".".to_owned()));
    }
    let (suggestion, _) = RESPELLINGS.iter().find_map(|lead| help.strip_prefix(lead))?.split_once('`')?;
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
