//! The act of `Shuffle`, on a whole zone or a part of one.

use std::ops::Range;

use cardlaw_lang::ids::ItemId;
use cardlaw_lang::program::*;
use cardlaw_lang::value::{DECIMAL_SCALE, Value};

use crate::state::{Action, Draw};
use crate::vm::{Fault, Machine};

/// Swaps an item with one of the cards that are no copies of it.
#[cold]
pub fn displace(schema: &Schema, cards: &mut [Value], item: ItemId, lot: usize) {
    let differs = |at: &usize| cards[*at].item().is_some_and(|other| schema.card_of(other) != schema.card_of(item));
    let others: Vec<usize> = (0..cards.len()).filter(differs).collect();
    if let Some((place, other)) = cards.iter().position(|&own| own == item.into()).zip(lot.checked_rem(others.len())) {
        cards.swap(place, others[other]);
    }
}

impl Machine<'_> {
    /// The cards that a `Shuffle` takes in, of so many. A fraction that cuts through a card takes it in.
    fn shuffled_part(&mut self, action: &Action, count: usize) -> Range<usize> {
        let [from, to, are_fractions] = parameter::PART.map(|at| action.arguments[at]);
        let Some(bounds) = from.number().zip(to.number()).filter(|_| count > 0) else {
            return 0..if are_fractions.is_empty() { count } else { 0 };
        };
        let player = action.arguments[parameter::ORIGINATOR];
        if are_fractions == Value::FALSE {
            let (from, to) = self.mend_depths(player, bounds, count as i64 - 1);
            return from as usize..to as usize + 1;
        }
        let ((from, to), scale) = (self.mend_depths(player, bounds, DECIMAL_SCALE), DECIMAL_SCALE as usize);
        let [from, to] = [from as usize * count / scale, (to as usize * count).div_ceil(scale)]
            .map(|end| self.settle_fraction(end, count));
        from.min(to)..to
    }

    /// A fraction of a zone comes to more cards if the zone has gained one, so a game's luck says what it came to.
    #[inline(never)]
    pub(super) fn settle_fraction(&mut self, depth: usize, deepest: usize) -> usize {
        let depth = self.state.luck.as_mut().map_or(depth, |luck| luck.depth(depth, deepest));
        if let Some(observer) = self.observer.filter(|_| self.is_watched) {
            observer.after_fraction(depth);
        }
        depth
    }

    #[inline(never)]
    pub(super) fn shuffle(&mut self, action: &Action) {
        let (game, Some(zone)) = (self.game, action.arguments[1].zone()) else { return };
        let mut cards = self.meter.spare_list.take();
        for &leaf in &game.schema().zones[zone].leaves {
            self.meter.spend(
                self.state.world.count(game, leaf) as u64,
                game.schema().zone_kinds.span(game.schema().zones[leaf].kind),
            );
            let part = self.shuffled_part(action, self.state.world.count(game, leaf));
            let state = &mut *self.state;
            cards.clear();
            state.world.copy_contents(game, leaf, usize::MAX, &mut cards);
            let mut size = part.len();
            match &mut state.luck {
                Some(luck) if size > 0 => size = luck.shuffle(game.schema(), &mut state.rng, &mut cards[part.clone()]),
                _ => {
                    // Outcomes are offered in the order of the cards, which says nothing of how they lay.
                    if state.draws.is_some() {
                        cards[part.clone()].sort_unstable();
                    }
                    state.shuffle(&mut cards[part.clone()], |left| Draw::Shuffle(leaf, left.to_vec()))
                }
            }
            if let Some((item, lot)) =
                state.displaced.take_if(|(item, _)| cards[part.clone()].contains(&(*item).into()))
            {
                displace(game.schema(), &mut cards[part.clone()], item, lot);
            }
            let mut placed = 0;
            state.stacked.retain(|&wanted| {
                let is_wanted = |card: &Value| card.item().is_some_and(|item| game.schema().card_of(item) == wanted);
                let Some(at) = cards[placed..].iter().position(is_wanted) else { return true };
                cards[placed..=placed + at].rotate_right(1);
                placed += 1;
                false
            });
            if let Some(observer) = self.observer.filter(|_| self.is_watched && !part.is_empty()) {
                observer.after_shuffle(game, &cards[part], size);
            }
            state.world.reorder(game, leaf, cards.iter().filter_map(|card| card.item()));
            state.looked.retain(|(card, _)| state.world.location(*card) != leaf);
            if let Some(knowledge) = &mut state.knowledge {
                state.world.contents(game, leaf).for_each(|item| knowledge.forget(item));
                knowledge.uncover(game, &state.world, leaf);
            }
        }
        self.meter.spare_list.set(cards);
        if !self.state.stacked.is_empty() {
            self.meter.fail(Fault::NotInShuffle, Default::default());
        }
    }
}
