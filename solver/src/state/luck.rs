//! Shuffles and random picks that are told how to come out, so that a game keeps its course when its cards change.

use std::collections::VecDeque;
use std::sync::Arc;

use cardlaw_lang::ids::CardId;
use cardlaw_lang::program::Schema;
use cardlaw_lang::value::Value;
use rustc_hash::FxHashMap;

use super::Rng;

/// How a game's first shuffles and random picks of a card come out. Later ones go by the seed.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Luck {
    pub shuffles: Vec<Shuffled>,
    /// Nothing stands for a card that the game no longer has.
    pub picks: Vec<Option<CardId>>,
    /// What each fraction of a zone came to, in cards from the top: where a card went in, or the ends of a shuffled part.
    pub depths: Vec<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Shuffled {
    /// From the top down. A card that is not there is passed over, and those that are not named go underneath.
    pub cards: Vec<CardId>,
    /// The generator moves on as for a shuffle of so many cards, so that later rolls are as they were.
    pub size: usize,
}

/// What is left of a game's [`Luck`].
#[derive(Clone, Debug)]
pub struct FixedLuck {
    luck: Arc<Luck>,
    shuffles_made: usize,
    picks_made: usize,
    depths_used: usize,
}

impl FixedLuck {
    pub fn new(luck: &Luck) -> Option<Box<FixedLuck>> {
        (*luck != Luck::default()).then(|| {
            Box::new(FixedLuck { luck: Arc::new(luck.clone()), shuffles_made: 0, picks_made: 0, depths_used: 0 })
        })
    }

    /// Gives the size that the generator moved on for.
    #[cold]
    pub fn shuffle(&mut self, schema: &Schema, rng: &mut Rng, cards: &mut [Value]) -> usize {
        let Some(fixed) = self.luck.shuffles.get(self.shuffles_made) else {
            rng.shuffle(cards);
            return cards.len();
        };
        self.shuffles_made += 1;
        rng.clone().shuffle(cards);
        rng.shuffle(&mut vec![(); fixed.size]);
        let mut places: FxHashMap<CardId, VecDeque<usize>> = FxHashMap::default();
        fixed.cards.iter().enumerate().for_each(|(place, &card)| places.entry(card).or_default().push_back(place));
        let mut place = |card: Value| places.get_mut(&schema.card_of(card.item()?))?.pop_front();
        let mut placed: Vec<(usize, Value)> =
            cards.iter().map(|&card| (place(card).unwrap_or(usize::MAX), card)).collect();
        placed.sort_by_key(|(place, _)| *place);
        cards.iter_mut().zip(placed).for_each(|(slot, (_, card))| *slot = card);
        fixed.size
    }

    /// The depth to use in place of the one that a fraction `gave`. It is no more than `deepest`.
    #[cold]
    pub fn depth(&mut self, gave: usize, deepest: usize) -> usize {
        self.depths_used += 1;
        self.luck.depths.get(self.depths_used - 1).map_or(gave, |&fixed| fixed.min(deepest))
    }

    /// The card to take in place of the one that was `drawn` from the candidates.
    #[cold]
    pub fn pick(&mut self, schema: &Schema, drawn: Value, candidates: &[Value]) -> Value {
        let Some(&fixed) = self.luck.picks.get(self.picks_made) else { return drawn };
        self.picks_made += 1;
        let is_it = |card: &Value| card.item().map(|card| schema.card_of(card)) == fixed;
        [drawn].iter().chain(candidates).copied().find(is_it).unwrap_or(drawn)
    }
}
