//! Redeals that are to be played on in earnest, and so must agree with a seat's log as well as with what it sees.

use cardlaw_lang::ids::*;
use cardlaw_lang::program::parameter::{DESTINATION, SOURCE};
use rustc_hash::FxHashMap;

use super::bots::Clues;
use super::determinize::{Dealer, Possibilities};
use crate::position::{Position, Solver};
use crate::state::{Entry, Rng};

/// Deals games that one seat could not tell from a position, by what it has seen and by the others' play.
pub struct Redealer<'p> {
    position: &'p Position,
    seat: Seat,
    dealer: Dealer<'p>,
    rng: Rng,
}

impl<'p> Redealer<'p> {
    /// The log's first `stale` entries tell of a game that has been redealt since.
    pub fn new(
        position: &'p Position,
        seat: Seat,
        seed: u64,
        clues: &mut Clues,
        stale: usize,
        solver: &mut Solver,
    ) -> Redealer<'p> {
        let mut possibilities = clues.possibilities(position, seat, solver);
        rule_out_by_paths(position, seat, stale, &mut possibilities);
        Redealer { position, seat, dealer: Dealer::new(position, seat, possibilities), rng: Rng::apart(seed) }
    }

    /// The secret part of the running effect is played again. That gives nothing unless it leads back to the decision, and
    /// tells the seat what it was really told.
    pub fn deal(&mut self, solver: &mut Solver) -> Option<Position> {
        let dealt = self.dealer.redeal(solver, &mut self.rng)?;
        let again: Vec<&str> = told(&dealt, self.seat, self.position.log_length()).collect();
        told(self.position, self.seat, 0).take(again.len()).eq(again).then_some(dealt)
    }
}

/// What `tell` has said to a seat, the latest first.
fn told(position: &Position, seat: Seat, start: usize) -> impl Iterator<Item = &str> {
    position.entries_since(start).rev().filter(move |logged| logged.audience.has(seat)).filter_map(|logged| {
        match &logged.entry {
            Entry::Told(text) => Some(&**text),
            _ => None,
        }
    })
}

/// A card that a seat last saw go to a zone can be only there, or where unseen cards have gone from there since. So one that
/// was shuffled back from a discard pile is in no hand that has not drawn. A copy of a card could be mistaken for another.
fn rule_out_by_paths(position: &Position, seat: Seat, start: usize, possibilities: &mut Possibilities) {
    // A scenario places cards without the log, and a full log takes no more.
    let is_arranged = position.state.knowledge.as_ref().is_none_or(|knowledge| knowledge.is_arranged);
    if is_arranged || position.log.as_ref().is_none_or(|log| log.is_full()) {
        return;
    }
    let (game, schema) = (&*position.game, position.game.schema());
    let mut reached: FxHashMap<ItemId, Vec<ZoneId>> = FxHashMap::default();
    for logged in position.entries_since(start) {
        let Entry::Did(performed) = &logged.entry else { continue };
        let (action, is_followed) = (performed.inner(), (performed.seen_by & logged.audience).has(seat));
        let Some((card, destination)) = action.moved().zip(action.arguments[DESTINATION].zone()) else { continue };
        let is_in_source =
            |zone: &ZoneId| action.arguments[SOURCE].zone().is_none_or(|source| schema.is_within(*zone, source));
        if !is_followed {
            let may_have_gone =
                |zones: &&mut Vec<ZoneId>| !zones.contains(&destination) && zones.iter().any(is_in_source);
            reached.values_mut().filter(may_have_gone).for_each(|zones| zones.push(destination));
        } else if !schema.cards[schema.card_of(card)].has_copies() {
            reached.insert(card, vec![destination]);
        }
    }
    debug_assert!(reached.iter().all(|(&card, zones)| zones.contains(&position.location(card))));
    reached.retain(|&card, _| !position.state.sees(game, seat, card));
    for zone in schema.zones.ids().filter(|&zone| schema.is_leaf(zone)) {
        for (&card, _) in reached.iter().filter(|(_, zones)| !zones.contains(&zone)) {
            possibilities.entry(zone).or_insert_with(|| vec![true; schema.cards.len()])[schema.card_of(card).index()] =
                false;
        }
    }
}
