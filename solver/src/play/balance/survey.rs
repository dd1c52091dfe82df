//! How seats come by each card, as a few games show it.

use cardlaw_lang::ids::*;
use cardlaw_lang::program::Seats;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Method, Unmeasured};
use crate::play::{Bot, Series};
use crate::position::{Position, Solver};
use crate::state::{Action, seed_of_game};

const GAMES: u64 = 100;
/// Of each of those games.
const MOST_DECISIONS: u64 = 500;
/// A bot that is so likely to take a card wants it.
const KEEN: f32 = 0.5;

/// An operation, and the shared zone of a card that it names.
type Counter = (OperationId, ZoneId);

pub struct Survey {
    pub(super) methods: List<CardId, Result<Method, Unmeasured>>,
    /// The moves by which a seat takes a card.
    counters: FxHashSet<Counter>,
    /// Whether their zones ever hold two different cards.
    is_varied: bool,
    /// By card, the odds from which a bot that passes it over is made to take it. It is then as keen as it usually gets.
    pub(super) thresholds: FxHashMap<CardId, f32>,
}

/// Each count but the first is of games.
#[derive(Default)]
struct Sightings {
    /// How many more of these moves left the seat with the card than did not.
    takings: FxHashMap<Counter, i64>,
    /// Of a card that nobody has had.
    offers: FxHashMap<(CardId, Counter), u64>,
    deals: FxHashMap<CardId, u64>,
    /// The listed cards that were somewhere out of play once a game was set up.
    held_back: FxHashSet<CardId>,
    /// What lay in each shared zone at the same time as a card on offer.
    stock: Vec<Vec<(ZoneId, CardId)>>,
}

/// How many copies of a card a seat holds, and how many it has held.
fn copies(position: &Position, seat: Seat, card: CardId) -> [usize; 2] {
    let (game, world) = (&*position.game, &position.state.world);
    let count = |holder: &dyn Fn(ItemId) -> Option<Seat>| {
        world.copies(game, card).filter(|&item| holder(item) == Some(seat)).count()
    };
    [count(&|item| world.controller(game, item)), count(&|item| world.last_controller(item))]
}

impl Sightings {
    fn watch(&mut self, series: &Series, seed: u64, decks: Vec<usize>, solvers: &mut [Solver; 2]) {
        let (game, mut playout) = (&**series.game, series.unstarted(seed, decks, &mut solvers[0]));
        playout.position.state.world.keeps_pasts = true;
        let (mut offers, mut deals, mut pending) = (FxHashSet::default(), FxHashSet::default(), Vec::new());
        let mut action: Option<Action> = None;
        loop {
            let state = &playout.position.state;
            let is_undealt = |&item: &ItemId| {
                state.world.last_controller(item).is_none()
                    && (action.is_none() || state.witnesses(game, item) != Seats::ALL)
            };
            let undealt: Vec<ItemId> = state.world.items(game).filter(is_undealt).collect();
            series.advance(&mut playout, action, solvers);
            let (position, world) = (&playout.position, &playout.position.state.world);
            let card_of = |item: ItemId| game.schema().card_of(item);
            deals.extend(undealt.into_iter().filter(|&item| world.last_controller(item).is_some()).map(card_of));
            if action.is_none() {
                self.held_back
                    .extend(world.created_items(game).filter(|&item| !world.is_in_play(game, item)).map(card_of));
            }
            // A move may ask how it is paid for before its card comes.
            let is_settled = !position.has_question();
            for (counter, seat, card, earlier) in pending.extract_if(.., |_| is_settled) {
                let has_gained =
                    copies(position, seat, card).into_iter().zip::<[usize; 2]>(earlier).any(|(now, then)| now > then);
                *self.takings.entry(counter).or_default() += if has_gained { 1 } else { -1 };
            }
            let known = offers.len();
            for own in
                position.moves().iter().filter(|own| own.items().any(|item| world.last_controller(item).is_none()))
            {
                offers.extend(position.wares(own).map(|(card, zone)| (card, (own.operation, zone))));
            }
            if offers.len() > known && self.stock.len() < GAMES as usize {
                self.stock.push(world.items(game).map(|item| (world.location(item), card_of(item))).collect());
            }
            action = series.choose(&mut playout, solvers);
            let (Some(chosen), position) = (&action, &playout.position) else { break };
            let seat = position.deciding();
            pending.extend(
                position
                    .wares(chosen)
                    .map(|(card, zone)| ((chosen.operation, zone), seat, card, copies(position, seat, card))),
            );
        }
        offers.into_iter().for_each(|offer| *self.offers.entry(offer).or_default() += 1);
        deals.into_iter().for_each(|card| *self.deals.entry(card).or_default() += 1);
    }
}

impl Survey {
    /// `decks` gives each seat's list in the game of a number.
    pub fn new(series: &Series, seed: u64, decks: impl Fn(u64) -> Vec<usize>, solvers: &mut [Solver; 2]) -> Survey {
        let series = &Series { most_decisions: series.most_decisions.min(MOST_DECISIONS), ..*series };
        // The trials must not be of the very games that their thresholds were drawn from.
        let (schema, seed, mut seen) = (series.game.schema(), seed_of_game(seed, u64::MAX), Sightings::default());
        for number in 0..GAMES {
            seen.watch(
                &Series { bots: &[Bot::default()], ..*series },
                seed_of_game(seed, number),
                decks(number),
                solvers,
            );
        }
        let counters: FxHashSet<Counter> =
            seen.takings.iter().filter(|(_, margin)| **margin > 0).map(|(own, _)| *own).collect();
        let listed: FxHashSet<CardId> =
            schema.decks.iter().flat_map(|deck| &deck.lines).map(|(card, ..)| *card).collect();
        let method = |card: CardId| {
            let offers = counters.iter().filter_map(|&counter| seen.offers.get(&(card, counter))).max().copied();
            let deals = seen.deals.get(&card).copied();
            let is_for_sale = 2 * offers.unwrap_or(0) >= deals.unwrap_or(0);
            match listed.contains(&card) {
                true if !seen.held_back.contains(&card) => Err(Unmeasured::StartsInPlay),
                true if offers.is_none() => Ok(Method::Replaced),
                _ if schema.deck_zone.is_some() && offers.or(deals).is_none() && counters.is_empty() => {
                    Err(Unmeasured::NotListed)
                }
                _ if is_for_sale && !counters.is_empty() => Ok(Method::Denied),
                _ => Ok(Method::Exchanged),
            }
        };
        let is_varied = |stock: &Vec<(ZoneId, CardId)>| {
            let mut wares = stock.iter().filter(|(zone, _)| counters.iter().any(|(_, own)| own == zone));
            wares.next().is_some_and(|(_, first)| wares.any(|(_, card)| card != first))
        };
        let (methods, is_varied) = (schema.cards.ids().map(method).collect(), seen.stock.iter().any(is_varied));
        let mut survey = Survey { methods, is_varied, counters, thresholds: FxHashMap::default() };
        let mut keenness = FxHashMap::<CardId, Vec<f32>>::default();
        for number in (0..GAMES).filter(|_| !survey.counters.is_empty()) {
            for (card, odds) in survey.keenest(series, seed_of_game(seed, number), decks(number), solvers) {
                keenness.entry(card).or_default().push(odds);
            }
        }
        for (card, mut odds) in keenness {
            odds.sort_by(f32::total_cmp);
            survey.thresholds.insert(card, odds[odds.len() / 2].min(KEEN));
        }
        survey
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
            .map(|(card, _)| card)
    }

    /// A seat is not denied its only move, nor the last kind of card in a market. That would measure having a card
    /// against having none, and make every card look strong.
    pub(super) fn can_deny(&self, position: &Position, card: CardId) -> bool {
        let mut wares = self.counters.iter().flat_map(|(_, zone)| position.contents(*zone));
        position.moves().iter().any(|own| self.taken_by(position, own) != Some(card))
            && (!self.is_varied || wares.any(|item| position.game.schema().card_of(item) != card))
    }
}
