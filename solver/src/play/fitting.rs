//! Deals cards to places so that each agrees with what is known of its place.

use cardlaw_lang::ids::ItemId;
use cardlaw_lang::program::Schema;

use crate::state::Rng;

/// How many swaps are tried for each told place, to even out the odds that the order of dealing has skewed.
const SWAPS: usize = 6;

struct Fitting<'a> {
    schema: &'a Schema,
    /// By place, the cards that could lie there, if it has been told of.
    could_be: &'a [Option<Vec<bool>>],
    cards: &'a mut [ItemId],
}

impl Fitting<'_> {
    fn fits(&self, place: usize, card: ItemId) -> bool {
        self.could_be[place].as_ref().is_none_or(|could_be| could_be[self.schema.card_of(card).index()])
    }

    /// Finds `place` a card along an augmenting path. The told places before `settled` have theirs, and must keep one.
    fn fill(&mut self, place: usize, settled: usize, is_tried: &mut [bool]) -> bool {
        is_tried[place] = true;
        let holders = || (0..self.cards.len()).filter(|&at| self.fits(place, self.cards[at]));
        if let Some(at) = holders().find(|&at| at >= settled || self.could_be[at].is_none()) {
            self.cards.swap(place, at);
            return true;
        }
        for at in holders().collect::<Vec<_>>() {
            let wanted = self.cards[at];
            if !is_tried[at] && self.fill(at, settled, is_tried) {
                let now = self.cards.iter().position(|&card| card == wanted).unwrap_or(place);
                self.cards.swap(place, now);
                return true;
            }
        }
        false
    }
}

/// Reorders shuffled `cards`, of which the nth goes to a place that has the nth of `could_be`.
pub fn fit(schema: &Schema, could_be: &[Option<Vec<bool>>], cards: &mut [ItemId], rng: &mut Rng) {
    let (places, mut fitting) = (could_be.len(), Fitting { schema, could_be, cards });
    let told: Vec<usize> = (0..places).filter(|&at| could_be[at].is_some()).collect();
    for &place in &told {
        if !fitting.fits(place, fitting.cards[place]) {
            fitting.fill(place, place, &mut vec![false; places]);
        }
    }
    for &place in told.iter().cycle().take(SWAPS * told.len()) {
        let other = rng.below(places);
        if fitting.fits(place, fitting.cards[other]) && fitting.fits(other, fitting.cards[place]) {
            fitting.cards.swap(place, other);
        }
    }
}
