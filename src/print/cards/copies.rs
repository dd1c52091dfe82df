//! How many copies of each card a table needs.
//!
//! The declarations do not say how often an effect will create a card, so seeded random games are played to find out.

use cardlaw_lang::ids::{CardId, ZoneId};
use cardlaw_solver::{Position, RandomBot, Setup, Solver};

use super::{CardList, Copies, Settings};
use crate::{Error, Game};

const GAMES: u64 = 30;
const MOST_MOVES: usize = 500;
/// A game may create a card without end, but its players will use the same few again.
const MOST_SPARES: usize = 20;

/// The copies of each card that take part in a position.
fn in_use(position: &Position) -> Vec<usize> {
    let schema = position.game().schema();
    // Where players bring deck lists, the cards that stay in the input are only there to be copied.
    let is_aside = |zone| Some(zone) == schema.outside || schema.deck_zone.is_some() && zone == ZoneId::INPUT;
    let mut counts = vec![0; schema.cards.len()];
    for zone in schema.zones.ids().filter(|&zone| schema.is_leaf(zone) && !is_aside(zone)) {
        for item in position.contents(zone) {
            counts[schema.card_of(item).index()] += 1;
        }
    }
    counts
}

fn raise(counts: &mut [usize], others: &[usize]) {
    for (count, &other) in counts.iter_mut().zip(others) {
        *count = other.max(*count);
    }
}

/// The copies that the files ask for. A card in a deck list has those of each seat's list, and of each list that is left
/// over. Any other card has its own number.
fn declared(game: &Game, players: usize) -> Vec<usize> {
    let schema = game.inner.schema();
    let mut listed = vec![0; schema.cards.len()];
    for deck in schema.decks.iter().cycle().take(players.max(schema.decks.len())) {
        for &(card, count, _) in &deck.lines {
            listed[card.index()] += count;
        }
    }
    schema.cards.values().zip(listed).map(|(card, listed)| if listed > 0 { listed } else { card.copies }).collect()
}

/// The most copies of each card that were in use at once.
fn most_in_random_games(game: &Game, players: usize) -> Vec<usize> {
    let (mut most, mut solver) = (vec![0; game.inner.schema().cards.len()], Solver::default());
    for seed in 0..GAMES {
        let (mut position, mut bot) =
            (Position::start(&game.inner, &Setup::new(players, seed), &mut solver), RandomBot::new(seed));
        for _ in 0..MOST_MOVES {
            raise(&mut most, &in_use(&position));
            if position.moves().is_empty() {
                break;
            }
            let action = position.moves()[bot.choose(position.moves().len())];
            position.play(&mut solver, action);
        }
    }
    most
}

/// Each card that has any copies to print, in the order of the declarations.
pub fn needed(game: &Game, players: usize, settings: &Settings) -> Result<CardList, Error> {
    let schema = game.inner.schema();
    let mut at_start = declared(game, players);
    let mut most = at_start.clone();
    // A game that creates nothing is not started, so its cards can be printed before its rules are finished.
    let lacks_lists = schema.deck_zone.is_some() && schema.decks.is_empty();
    if schema.cards.values().any(|card| card.is_created) && !lacks_lists {
        raise(&mut at_start, &in_use(&game.start(players, 0)?.inner));
        most = most_in_random_games(game, players);
    }
    let copies = |card: CardId| {
        let (at_start, most) = (at_start[card.index()], most[card.index()]);
        let is_only_created = at_start == 0 && schema.cards[card].is_created;
        let found = most.saturating_sub(at_start).clamp(usize::from(is_only_created), MOST_SPARES);
        let spares = if found > 0 { settings.spares.unwrap_or(found) } else { 0 };
        let name = schema.cards.name(card).to_owned();
        (card, Copies { name, copies: at_start.saturating_add(spares), spares, change: None })
    };
    Ok(schema.cards.ids().map(copies).filter(|(_, own)| own.copies > 0).collect())
}
