//! What a search infers from play is true, and is all that following suit gives away.

use super::*;
use crate::play::{Bot, Bots};

/// Calls `look` at each decision of a random game, with what its seat infers, and the move that is then made.
fn follow(game: &Arc<Game>, seed: u64, mut look: impl FnMut(&Position, Vec<(ZoneId, CardId)>, Action)) {
    let (solver, setup) =
        (&mut Solver::default(), Setup { keeps_log: true, ..Setup::new(game.schema().fewest_players, seed) });
    let (mut position, mut dice) = (Position::start(game, &setup, solver), RandomBot::new(seed));
    let mut bots = Bots::new(&[Bot { playouts: Some(1), ..Bot::default() }], seed);
    for _ in 0..64 {
        let Some(&action) = position.moves().get(dice.choose(position.moves().len().max(1))) else { break };
        let ruled_out = bots.possibilities(&position, solver).into_iter().flat_map(|(zone, could_be)| {
            game.schema().cards.ids().filter(move |card| !could_be[card.index()]).map(move |card| (zone, card))
        });
        look(&position, ruled_out.collect(), action);
        bots.observe(&position, action);
        position.play(solver, action);
    }
}

#[test]
fn no_card_is_ruled_out_of_a_hand_that_holds_it() {
    let mut inferences = 0;
    for (name, game) in
        children(project().join("examples")).flat_map(games_in).filter(|(name, _)| name.ends_with("game.law"))
    {
        for seed in 0..3 {
            follow(&game, seed, |position, ruled_out, _| {
                inferences += ruled_out.len();
                for (zone, card) in ruled_out {
                    assert!(
                        position.contents(zone).all(|item| game.schema().card_of(item) != card),
                        "{name}, seed {seed}"
                    );
                }
            });
        }
    }
    assert!(inferences > 1_000, "{inferences}");
}

#[test]
fn a_player_who_does_not_follow_suit_has_none() {
    let (_, game) = load(project().join("examples/hearts/game.law")).unwrap();
    let (schema, mut checked) = (game.schema(), 0);
    let suit = |card: CardId| schema.cards.name(card).chars().last();
    for seed in 0..5 {
        let (mut trick, mut voids) = (Vec::new(), Vec::new());
        follow(&game, seed, |position, ruled_out, action| {
            let seat = position.deciding();
            for &(hand, led) in voids.iter().filter(|(hand, _)| !schema.viewers(*hand).has(seat)) {
                let is_held_elsewhere = |item: &ItemId| {
                    !schema.viewers(position.location(*item)).has(seat)
                        && Some(schema.zones[position.location(*item)].kind) == schema.hand
                };
                for card in schema
                    .items
                    .ids()
                    .filter(is_held_elsewhere)
                    .map(|item| schema.card_of(item))
                    .filter(|&card| suit(card) == led)
                {
                    assert!(ruled_out.contains(&(hand, card)), "seed {seed}: {}", schema.cards.name(card));
                    checked += 1;
                }
            }
            if let Some(item) = action.items().next().filter(|_| !position.has_question()) {
                trick.push(suit(schema.card_of(item)));
                voids.extend((trick[0] != trick[trick.len() - 1]).then_some((position.location(item), trick[0])));
                trick.truncate(trick.len() % 4);
            }
        });
    }
    assert!(checked > 100, "{checked}");
}
