//! `--set 'Island.Cost=7'`: a value on one card, given as an option is.

use crate::diagnostic::{Diagnostic, ErrorCode};
use crate::english::{excerpt, suggest};
use crate::program::{Schema, quoted};
use crate::request::Request;
use crate::source::{SETTING, SourceFile, SourceMap, Span, normal_form};
use crate::syntax::{Module, QUOTES, parse_file};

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
            "Copies" if value.parse::<u32>().is_err() => {
                problems.push(refusal(
                    ErrorCode::InvalidValue,
                    format!("{card} cannot have `{}` copies", excerpt(&value)),
                    "give a whole number from 0",
                ));
                continue;
            }
            "Copies" => format!("Card ({value}):\n    Name: {card}"),
            "Description" => format!("Card:\n    Name: {card}\n    {key}: {}", quoted(value.trim_matches(QUOTES))),
            _ => format!("Card:\n    Name: {card}\n    {key}: {value}"),
        };
        let file = map.add(SourceFile::typed(SETTING, &block));
        let (parsed, builds_on) =
            (parse_file(file, &map.file(file).text, problems), modules.iter().map(|own| own.file));
        modules.push(Module { file, parsed, precedence: 0, builds_on: builds_on.collect() });
    }
}

/// The cards that are given a value of this key.
pub(crate) fn given<'r>(request: &'r Request, key: &'r str) -> impl Iterator<Item = String> + 'r {
    request
        .options
        .iter()
        .filter_map(|(name, _)| card_and_key(name))
        .filter(move |(_, own)| *own == key)
        .map(|(card, _)| card)
}

fn refusal(code: ErrorCode, message: String, help: impl Into<String>) -> Diagnostic {
    Diagnostic::error(code, Span::default(), message).help(help.into())
}

/// A block with a misspelt name would make a new card, and the copies of a listed card are its lists' to say.
pub(crate) fn refuse_idle(request: &Request, schema: &Schema, map: &SourceMap, problems: &mut Vec<Diagnostic>) {
    let is_new = |span: Span| span.placed().is_some_and(|span| map.file(span.file).is_typed_as(SETTING));
    let (new, known): (Vec<_>, Vec<_>) = schema.cards.ids().partition(|&card| is_new(schema.cards.span(card)));
    for name in new.into_iter().map(|card| schema.cards.name(card)) {
        let help = suggest(name, known.iter().map(|&card| schema.cards.name(card)), "write it as its `Name:` does");
        problems.push(refusal(ErrorCode::UnknownName, format!("this game has no card called \"{name}\""), help));
    }
    let is_listed = |name: &String| {
        schema.decks.iter().flat_map(|deck| &deck.lines).any(|(card, ..)| schema.cards.name(*card) == name)
    };
    for name in given(request, "Copies").filter(is_listed) {
        problems.push(refusal(
            ErrorCode::ReadOnly,
            format!("the deck lists say how many copies of \"{name}\" there are"),
            "change a list, and name it with `--decks`",
        ));
    }
}

/// `read` are the places of the descriptions that cards run from. Any other is only words.
pub(crate) fn refuse_unread(request: &Request, read: &[Span], map: &SourceMap, problems: &mut Vec<Diagnostic>) {
    for name in given(request, "Description") {
        let line = format!("Name: {}\n", quoted(&name));
        if !read
            .iter()
            .map(|span| map.file(span.file))
            .any(|file| file.is_typed_as(SETTING) && file.text.contains(&line))
        {
            let message = format!("\"{name}\" does not run from its description, so a new one would change nothing");
            problems.push(refusal(
                ErrorCode::NoEffect,
                message,
                "give the card a property that its script reads, and set that",
            ));
        }
    }
}
