//! How seats come by each card, as a few games show it.

use cardlaw_lang::ids::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::card_flow::{CardFlow, Counter};
use super::{Method, Unmeasured};
use crate::play::{Bot, Series};
use crate::position::{Position, Solver};
use crate::state::{Action, seed_of_game};
use crate::vm::Game;

const GAMES: u64 = 100;
/// Of each of those games.
const MOST_DECISIONS: u64 = 500;
/// A bot that is so likely to take a card wants it.
const KEEN: f32 = 0.5;

pub struct Survey {
    pub(super) methods: List<CardId, Result<Method, Unmeasured>>,
    /// The moves by which a seat takes a card.
    counters: FxHashSet<Counter>,
    /// Whether their zones ever hold two different cards.
    is_varied: bool,
    /// The cards that never lie in a player's zone. One is a seat's if that seat's move turns it up.
    pub(super) ownerless: FxHashSet<CardId>,
    /// By card, the odds from which a bot that passes it over is made to take it. It is then as keen as it usually gets.
    pub(super) thresholds: FxHashMap<CardId, f32>,
}

/// A game of the survey. The trials must not be of the very games that their thresholds were drawn from.
fn short<'a>(series: &Series<'a>, bots: &'a [Bot], seed: u64) -> (Series<'a>, u64) {
    (
        Series { most_decisions: series.most_decisions.min(MOST_DECISIONS), bots, ..*series },
        seed_of_game(seed, u64::MAX),
    )
}

impl Survey {
    /// `decks` gives each seat's list in the game of a number. The series' bots have no part in it.
    pub fn new(series: &Series, seed: u64, decks: impl Fn(u64) -> Vec<usize>) -> Survey {
        let (random, solvers) = ([Bot::default()], &mut Default::default());
        let (schema, (series, seed), mut seen) =
            (series.game.schema(), short(series, &random, seed), CardFlow::default());
        (0..GAMES).for_each(|number| seen.watch(&series, seed_of_game(seed, number), decks(number), solvers));
        let counters: FxHashSet<Counter> =
            seen.takings.iter().filter(|(_, margin)| **margin > 0).map(|(own, _)| *own).collect();
        let listed: FxHashSet<CardId> =
            schema.decks.iter().flat_map(|deck| &deck.lines).map(|(card, ..)| *card).collect();
        let method = |card: CardId| {
            let offers = counters.iter().filter_map(|&counter| seen.offers.get(&(card, counter))).max().copied();
            let is_stocked = counters.iter().any(|&(_, zone)| seen.stock.contains(&(zone, card)));
            let is_dealt_more = 2 * offers.unwrap_or(0) < seen.deals.get(&card).copied().unwrap_or(0);
            let has_start = seen.starts.get(&card).is_some_and(Option::is_some) && schema.cards[card].copies > 0;
            match listed.contains(&card) || has_start {
                _ if is_stocked && !is_dealt_more && (offers.is_some() || !listed.contains(&card)) => {
                    Ok(Method::Denied)
                }
                true if !seen.held_back.contains(&card) => Err(Unmeasured::StartsInPlay),
                true => Ok(Method::Replaced),
                false
                    if schema.deck_zone.is_some()
                        && !seen.stock.iter().any(|&(zone, own)| {
                            own == card && zone != ZoneId::INPUT && Some(zone) != schema.outside
                        }) =>
                {
                    Err(Unmeasured::NotListed)
                }
                false => Ok(Method::Exchanged),
            }
        };
        let zones: FxHashSet<ZoneId> = counters.iter().map(|(_, zone)| *zone).collect();
        Survey {
            methods: schema.cards.ids().map(method).collect(),
            is_varied: zones.len() > 1 || !zones.is_disjoint(&seen.varied),
            ownerless: schema.cards.ids().filter(|card| !seen.had.contains(card)).collect(),
            counters,
            thresholds: FxHashMap::default(),
        }
    }

    /// Whether the game must be loaded with stand-ins, and surveyed again.
    pub fn lacks_stand_ins(&self, game: &Game) -> bool {
        self.methods
            .iter()
            .any(|(card, method)| *method == Ok(Method::Replaced) && !game.schema().cards[card].is_created)
    }

    /// Sees how keen the series' bots get on each card that is for sale. Only their policies have odds, so none searches.
    pub fn calibrate(&mut self, series: &Series, seed: u64, decks: impl Fn(u64) -> Vec<usize>) {
        let bots: Vec<Bot> = series.bots.iter().map(|bot| Bot { playouts: None, ..bot.clone() }).collect();
        let ((series, seed), solvers) = (short(series, &bots, seed), &mut Default::default());
        let mut keenness = FxHashMap::<CardId, Vec<f32>>::default();
        for number in (0..GAMES).filter(|_| !self.counters.is_empty()) {
            for (card, odds) in self.keenest(&series, seed_of_game(seed, number), decks(number), solvers) {
                keenness.entry(card).or_default().push(odds);
            }
        }
        for (card, mut odds) in keenness {
            odds.sort_by(f32::total_cmp);
            self.thresholds.insert(card, odds[odds.len() / 2].min(KEEN));
        }
    }

    /// By card, the highest odds of taking it that the first seat has in one game.
    fn keenest(
        &self,
        series: &Series,
        seed: u64,
        decks: Vec<usize>,
        solvers: &mut [Solver; 2],
    ) -> FxHashMap<CardId, f32> {
        let (mut playout, mut keenest) = (series.unstarted(seed, decks, &mut solvers[0]), FxHashMap::default());
        series.advance(&mut playout, None, solvers);
        while let Some(action) = series.choose(&mut playout, solvers) {
            if playout.position.deciding() == Seat(0) {
                let odds = playout.bots.weigh(&playout.position, &mut solvers[1]).unwrap_or_default();
                for (own, &odds) in playout.position.moves().iter().zip(odds) {
                    if let Some(card) = self.taken_by(&playout.position, own) {
                        keenest.entry(card).and_modify(|best| *best = odds.max(*best)).or_insert(odds);
                    }
                }
            }
            series.advance(&mut playout, Some(action), solvers);
        }
        keenest
    }

    pub fn method(&self, card: CardId) -> Result<Method, Unmeasured> {
        self.methods[card]
    }

    pub(super) fn taken_by(&self, position: &Position, action: &Action) -> Option<CardId> {
        position
            .wares(action)
            .find(|(_, zone)| self.counters.contains(&(action.operation, *zone)))
            .map(|(item, _)| position.game.schema().card_of(item))
    }

    /// A seat is not denied its only move, nor the last kind of card in a market. That would measure having a card
    /// against having none, and make every card look strong.
    pub(super) fn can_deny(&self, position: &Position, card: CardId) -> bool {
        let mut wares = self.counters.iter().flat_map(|(_, zone)| position.contents(*zone));
        position.moves().iter().any(|own| self.taken_by(position, own) != Some(card))
            && (!self.is_varied || wares.any(|item| position.game.schema().card_of(item) != card))
    }
}
