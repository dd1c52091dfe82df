//! `--set 'Island.Cost=7'`: a value on one card, given as an option is.

use crate::diagnostic::Diagnostic;
use crate::english::suggest;
use crate::program::{Schema, quoted};
use crate::request::Request;
use crate::source::{SourceFile, SourceMap, Span, normal_form};
use crate::syntax::{Module, QUOTES, parse_file};

const FILE_NAME: &str = "--set";

/// The card and the key, if a setting's name is no option's.
pub fn card_and_key(name: &str) -> Option<(String, &str)> {
    let (card, key) = name.rsplit_once('.')?;
    Some((normal_form(card).trim().trim_matches(QUOTES).to_owned(), key.trim()))
}

/// Lays a `Card:` block over the game for each.
pub(crate) fn add(request: &Request, modules: &mut Vec<Module>, map: &mut SourceMap, problems: &mut Vec<Diagnostic>) {
    for (name, value) in &request.options {
        let Some((card, key)) = card_and_key(name) else { continue };
        let (card, value) = (quoted(&card), normal_form(value));
        let block = match key {
            "Copies" => format!("Card ({value}):\n    Name: {card}"),
            "Description" => format!("Card:\n    Name: {card}\n    {key}: {}", quoted(value.trim_matches(QUOTES))),
            _ => format!("Card:\n    Name: {card}\n    {key}: {value}"),
        };
        let file = map.add(SourceFile::typed(FILE_NAME, &block));
        let (parsed, builds_on) =
            (parse_file(file, &map.file(file).text, problems), modules.iter().map(|own| own.file));
        modules.push(Module { file, parsed, precedence: 0, builds_on: builds_on.collect() });
    }
}

/// A block with a misspelt name would make a new card.
pub(crate) fn refuse_new_cards(schema: &Schema, map: &SourceMap, problems: &mut Vec<Diagnostic>) {
    let is_new = |span: Span| span.placed().is_some_and(|span| map.file(span.file).name == FILE_NAME);
    let (new, known): (Vec<_>, Vec<_>) = schema.cards.ids().partition(|&card| is_new(schema.cards.span(card)));
    for name in new.into_iter().map(|card| schema.cards.name(card)) {
        let help = suggest(name, known.iter().map(|&card| schema.cards.name(card)), "write it as its `Name:` does");
        problems
            .push(Diagnostic::error(Span::default(), format!("this game has no card called \"{name}\"")).help(help));
    }
}
