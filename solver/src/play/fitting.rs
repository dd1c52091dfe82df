//! Deals cards to places so that each agrees with what has been pointed out there.

use cardlaw_lang::ids::ItemId;
use cardlaw_lang::program::Schema;
use rustc_hash::FxHashMap;

use crate::state::Rng;

/// How many swaps are tried for each told place, to even out the odds that the order of dealing has skewed.
const SWAPS: usize = 20;

struct Fitting<'a> {
    schema: &'a Schema,
    /// By place, the cards that could lie there, if it has been told of.
    could_be: Vec<Option<&'a Vec<bool>>>,
    cards: &'a mut [ItemId],
}

impl Fitting<'_> {
    fn fits(&self, place: usize, card: ItemId) -> bool {
        self.could_be[place].is_none_or(|could_be| could_be[self.schema.card_of(card).index()])
    }

    /// Finds `place` a card along an augmenting path. The told places before `settled` have theirs, and must keep one.
    fn fill(&mut self, place: usize, settled: usize, is_tried: &mut [bool]) -> bool {
        is_tried[place] = true;
        let holders: Vec<usize> = (0..self.cards.len()).filter(|&at| self.fits(place, self.cards[at])).collect();
        let is_free = |at: &&usize| **at >= settled || self.could_be[**at].is_none();
        if let Some(&at) = holders.iter().find(is_free) {
            self.cards.swap(place, at);
            return true;
        }
        for at in holders {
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

/// Reorders shuffled `cards`, of which the nth goes to the nth of `places`.
pub fn fit_to_hints(
    schema: &Schema,
    places: &[ItemId],
    cards: &mut [ItemId],
    hints: &FxHashMap<ItemId, Vec<bool>>,
    rng: &mut Rng,
) {
    let told: Vec<usize> = (0..places.len()).filter(|&at| hints.contains_key(&places[at])).collect();
    let mut fitting = Fitting { schema, could_be: places.iter().map(|place| hints.get(place)).collect(), cards };
    for &place in &told {
        if !fitting.fits(place, fitting.cards[place]) {
            fitting.fill(place, place, &mut vec![false; places.len()]);
        }
    }
    for &place in told.iter().cycle().take(SWAPS * told.len()) {
        let other = rng.below(places.len());
        if fitting.fits(place, fitting.cards[other]) && fitting.fits(other, fitting.cards[place]) {
            fitting.cards.swap(place, other);
        }
    }
}
