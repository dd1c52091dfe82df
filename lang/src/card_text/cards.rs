//! Finds the cards that run from their description, and adds what it says to their blocks.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::reader::Reading;
use super::script::{NO_COPIES, Written, add_values, print};
use crate::diagnostic::{Diagnostic, ErrorCode};
use crate::english::excerpt;
use crate::source::{SourceFile, SourceMap, Span};
use crate::syntax::ast::{ExprKind, Sentence, SentenceKind as Kind};
use crate::syntax::{Module, QUOTES, parse_file};

/// A block, by its module and its place there.
type Place = (usize, usize);

#[derive(Default)]
pub struct Card {
    pub name: String,
    pub categories: Vec<String>,
    /// Without its quotes.
    pub description: Span,
    /// The block with its last description.
    pub block: Place,
    has_script: bool,
}

/// Those with a description and no script, in any of their blocks.
pub fn described(modules: &[Module], sources: &SourceMap) -> Vec<Card> {
    let (mut cards, mut by_name): (Vec<Card>, FxHashMap<&str, usize>) = Default::default();
    let blocks = modules.iter().enumerate().flat_map(|(module, own)| {
        own.parsed.sentences.iter().enumerate().map(move |(at, block)| ((module, at), block))
    });
    for (place, block) in blocks {
        let name = block.field("Name").and_then(|field| field.values.first()).map(|name| &name.kind);
        let (Kind::Field(header), Some(ExprKind::Text(name))) = (&block.kind, name) else { continue };
        if header.key.text == "ItemDefinition" {
            continue;
        }
        let at = *by_name.entry(name).or_insert(cards.len());
        cards.resize_with(cards.len().max(at + 1), || Card { name: name.clone(), ..Card::default() });
        cards[at].categories.extend(categories(block));
        cards[at].has_script |= block.children().iter().any(|line| match &line.kind {
            Kind::Field(field) => matches!(&*field.key.text, "Rules" | "Event"),
            kind => matches!(kind, Kind::CardOption { .. } | Kind::Anywhere | Kind::Broken(_)),
        });
        if let Some(text) = block.field("Description").and_then(|field| field.values.first()) {
            (cards[at].description, cards[at].block) = (inside_quotes(text.span, sources), place);
        }
    }
    cards.retain(|card| !card.has_script && card.description.placed().is_some());
    cards
}

pub fn categories(block: &Sentence) -> Vec<String> {
    block
        .field("Category")
        .iter()
        .flat_map(|field| &field.values)
        .filter_map(|value| Some(value.as_name()?.text))
        .collect()
}

fn inside_quotes(span: Span, sources: &SourceMap) -> Span {
    let text = sources.text(span);
    let inside = text.strip_prefix(QUOTES).and_then(|rest| Some((rest, rest.strip_suffix(['"', '“', '”', '»'])?)));
    inside
        .map_or(span, |(rest, inside)| within(span, &(text.len() - rest.len()..text.len() - rest.len() + inside.len())))
}

pub fn within(span: Span, place: &Range<usize>) -> Span {
    Span { start: span.start + place.start as u32, end: span.start + place.end as u32, ..span }
}

/// A description as it is written. A cell's lines were joined to make its block, and are parted again.
pub fn text_at(description: Span, sources: &SourceMap) -> String {
    let Some(cell) = sources.cell(description) else { return sources.text(description).to_owned() };
    let ends_line = |line: &str| (1..=line.split_whitespace().count()).rev().map(|left| left == 1).collect::<Vec<_>>();
    let mut breaks = cell.text.lines().flat_map(ends_line);
    sources
        .text(description)
        .chars()
        .map(|letter| if letter == ' ' && breaks.next() == Some(true) { '\n' } else { letter })
        .collect()
}

/// A list that the block has too takes in the block's values. Any other value must agree with the block's.
pub fn reconcile(
    card: &Card,
    lines: &mut Vec<Written>,
    block: &mut Sentence,
    is_list: &dyn Fn(&str) -> bool,
    sources: &SourceMap,
) -> Vec<Diagnostic> {
    let mut problems = Vec::new();
    lines.retain_mut(|line| {
        let Some((key, said)) = line.key_and_value().map(|(key, value)| (key.to_owned(), value.to_owned())) else {
            return true;
        };
        let is_own = |own: &Sentence| matches!(&own.kind, Kind::Field(field) if field.key.text == key);
        let Some(own) = block.children().iter().find(|own| is_own(own)) else { return true };
        let value = sources.text(own.span).split_once(':').map_or("", |(_, value)| value.trim());
        if is_list(&key) {
            line.text = format!(
                "{key}: {}",
                if value.trim_matches(['[', ']', ' ']).is_empty() { &said } else { value.trim_matches(['[', ']']) }
            );
            add_values(line, &said);
            block.block.iter_mut().for_each(|lines| lines.retain(|own| !is_own(own)));
            return true;
        }
        if value != said {
            let message = format!("this makes its `{key}` {}, and the card has {}", excerpt(&said), excerpt(value));
            problems.push(
                Diagnostic::error(ErrorCode::TextMismatch, within(card.description, &line.place), message)
                    .help("make them agree, or say it once"),
            );
        }
        false
    });
    problems
}

/// The text that the readings of one file's cards are written out in.
#[derive(Default)]
pub struct Transcript {
    text: String,
    /// Where each line starts, and the words that it stands for.
    origins: Vec<(u32, Span)>,
    /// For each of its blocks, the one that it adds to.
    blocks: Vec<Option<usize>>,
}

impl Transcript {
    /// With no `block` to add to, the lines make a card of their own.
    pub fn add(&mut self, description: Span, block: Option<usize>, Reading { lines, tokens, .. }: Reading) {
        let place = 0..description.range().len();
        let own = Written { text: NO_COPIES.to_owned(), block: Some(lines), is_field: true, place };
        self.blocks.extend([block].into_iter().chain(tokens.iter().map(|_| None)));
        print(&[vec![own], tokens].concat(), 0, &mut |line, place| {
            self.origins.push((self.text.len() as u32, within(description, place)));
            self.text += line;
        });
    }

    pub fn len(&self) -> usize {
        self.text.len()
    }

    /// Parses it, and gives each card its lines.
    pub fn attach(self, module: &mut Module, sources: &mut SourceMap, problems: &mut Vec<Diagnostic>) {
        let own = sources.file(module.file);
        let file = SourceFile {
            key: format!("<what the cards of {} say>", own.key),
            name: own.name.clone(),
            text: self.text.into(),
            guess: None,
        };
        let file = sources.add_reading(file, self.origins);
        let parsed = parse_file(file, &sources.file(file).text, problems);
        module.parsed.texts.extend(parsed.texts);
        for (sentence, block) in parsed.sentences.into_iter().zip(self.blocks) {
            match block.and_then(|at| module.parsed.sentences[at].block.as_mut()) {
                // A block ends where its last line does, so that stays its own.
                Some(lines) => drop(lines.splice(..0, sentence.block.into_iter().flatten())),
                None => module.parsed.sentences.push(sentence),
            }
        }
    }
}
