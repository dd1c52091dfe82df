//! A position as a `scenario` to paste.
//!
//! It places the cards with `given`, at the latest decision which that can describe, and makes the moves since with
//! `do`. If that does not come to the same position, as when a shuffle lies between, it plays from the start, and
//! says how each shuffle came out, so that a new card does not change the deal.

use std::collections::BTreeSet;

use cardlaw_lang::card_settings::card_and_key;
use cardlaw_lang::program::quoted;

use crate::error::ErrorCode;
use crate::game::Start;
use crate::luck::Shuffled;
use crate::{Error, Game, Position};

/// How many moves back to look for a decision that `given` can describe.
const FARTHEST: usize = 100;
const WIDTH: usize = 116;

pub fn write(position: &Position) -> Result<String, Error> {
    let name =
        (1..).map(|number| format!("From the table {number}")).find(|name| position.game.scenario(name).is_none());
    let name = name.unwrap_or_default();
    let attempts = [placed(position), Some(from_start(position))].into_iter().flatten();
    let mut texts = attempts.map(|lines| format!("scenario \"{name}\":\n{}{}", changes(position), lines.concat()));
    texts.find(|text| leads_to(position, &name, text)).ok_or_else(|| {
        Error::new(
            ErrorCode::Unsupported,
            "no scenario can reach this position",
            "it comes of a typed effect, or of chance that was kept as it was when the cards changed; save it instead",
        )
    })
}

/// One sentence, broken after commas.
fn line(sentence: &str) -> String {
    let mut text = "    ".to_owned();
    for part in sentence.split_inclusive("\", ") {
        if text.len() - text.rfind('\n').unwrap_or(0) + part.len() > WIDTH && text.ends_with(", ") {
            text = text.trim_end().to_owned() + "\n        ";
        }
        text += part;
    }
    text + ".\n"
}

/// What `--set` gave, and a reminder of what no scenario can say.
fn changes(position: &Position) -> String {
    let (schema, request) = (position.inner.game().schema(), &position.game.request);
    let options: BTreeSet<_> = request.options.iter().filter_map(|(name, _)| schema.options.find(name)).collect();
    let given = options.into_iter().map(|id| {
        let (ty, value) = schema.options[id];
        line(&format!("given option {} = {}", schema.options.name(id), schema.spell(value, ty.sort)))
    });
    let flags =
        [("--with", &request.bundles), ("--decks", &request.decks)].into_iter().filter(|(_, own)| !own.is_empty());
    let sets_card = request.options.iter().any(|(name, _)| schema.options.find(name).is_none());
    let flags = flags.map(|(flag, _)| flag).chain(sets_card.then_some("--set"));
    flags.map(|flag| format!("    // Run it with the same `{flag}` as the table.\n")).chain(given).collect()
}

fn shuffles(position: &Position) -> Vec<String> {
    let names = |cards: &[String]| cards.iter().map(|name| quoted(name)).collect::<Vec<_>>().join(", ");
    let given = |own: &Shuffled| {
        let size = (own.size != own.cards.len()).then(|| format!(" as {} cards", own.size));
        line(&format!("given shuffle {}{}", names(&own.cards), size.unwrap_or_default()))
    };
    position.luck().shuffles.iter().map(given).collect()
}

fn moves_since(position: &Position, made: usize) -> impl Iterator<Item = String> {
    position.played_from(made).map(|(_, text)| line(&format!("do {text}")))
}

fn players(position: &Position) -> Option<String> {
    let players = position.inner.players();
    (players != *position.game.players().start()).then(|| line(&format!("given {players} players")))
}

fn placed(position: &Position) -> Option<Vec<String>> {
    let mut earlier = position.clone();
    let givens = (0..FARTHEST)
        .map_while(|back| (back == 0 || earlier.undo()).then(|| earlier.inner.givens()))
        .flatten()
        .next()?;
    let givens = givens.iter().map(|given| line(&format!("given {given}")));
    Some(players(position).into_iter().chain(givens).chain(moves_since(position, earlier.moves_made())).collect())
}

fn from_start(position: &Position) -> Vec<String> {
    let earlier = position.start.scenario.as_ref().and_then(|name| position.game.scenario(name));
    let seed = line(&format!("given seed {}", earlier.map_or(position.start.seed, |scenario| scenario.seed)));
    let written =
        earlier.into_iter().flat_map(|scenario| &scenario.lines).map(|(_, span)| position.sources().text(*span));
    let steps = written.filter(|text| !text.starts_with("expect")).map(|text| format!("    {text}.\n"));
    players(position)
        .into_iter()
        .chain([seed])
        .chain(shuffles(position))
        .chain(steps)
        .chain(moves_since(position, 0))
        .collect()
}

/// The order of cards in play is left out: `given` cannot say it across zones, and it only breaks ties.
fn leads_to(position: &Position, name: &str, scenario: &str) -> bool {
    let rules = position.game.archive.extended(scenario);
    let start = Start { scenario: Some(name.to_owned()), ..Start::default() };
    let facts = |position: &Position| {
        let table = position.table_text(None).ok();
        let schema = position.inner.game().schema();
        let cards = |zone| position.inner.contents(zone).map(|item| schema.card_of(item)).collect::<Vec<_>>();
        (table, schema.zones.ids().map(cards).collect::<Vec<_>>(), position.legal_moves())
    };
    let mut request = rules.request();
    request.options.retain(|(name, _)| card_and_key(name).is_some());
    Game::read(&rules, &request)
        .and_then(|game| game.begin(start))
        .is_ok_and(|reached| facts(&reached) == facts(position))
}
