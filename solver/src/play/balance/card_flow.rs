//! What becomes of the cards in some games between random bots.

use cardlaw_lang::ids::*;
use cardlaw_lang::program::Seats;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::play::Series;
use crate::position::{Position, Solver};
use crate::state::Action;

/// An operation, and the shared zone of a card that it names.
pub type Counter = (OperationId, ZoneId);

#[derive(Default)]
pub struct CardFlow {
    /// How many more of these moves took their card than did not.
    pub takings: FxHashMap<Counter, i64>,
    /// The games in which a card that nobody had had was on offer.
    pub offers: FxHashMap<(CardId, Counter), u64>,
    /// The games in which a seat came by a card from out of sight.
    pub deals: FxHashMap<CardId, u64>,
    /// The cards that some seat has had in any way.
    pub had: FxHashSet<CardId>,
    /// The cards that have lain in each shared zone, and the zones that have held two different ones at once.
    pub stock: FxHashSet<(ZoneId, CardId)>,
    pub varied: FxHashSet<ZoneId>,
    /// By card, how many each seat has once the game is set up, if that has always been the same.
    pub starts: FxHashMap<CardId, Option<Vec<usize>>>,
    /// The cards that a seat has then had out of play.
    pub held_back: FxHashSet<CardId>,
}

/// A move that named a card in a shared zone, and is still under way.
struct Attempt {
    counter: Counter,
    seat: Seat,
    item: ItemId,
    held: usize,
}

fn held(position: &Position, seat: Seat, card: CardId) -> usize {
    let (game, world) = (&*position.game, &position.state.world);
    world.copies(game, card).filter(|&item| world.controller(game, item) == Some(seat)).count()
}

impl Attempt {
    /// Among rivals, a card that is used up on the spot is taken too. A lone player who moves one is only sorting the table.
    fn has_taken(&self, position: &Position) -> bool {
        let (schema, world) = (position.game.schema(), &position.state.world);
        let has_rivals = world.seats().any(|other| !schema.team(self.seat).has(other));
        held(position, self.seat, schema.card_of(self.item)) > self.held
            || has_rivals && position.location(self.item) != self.counter.1
    }
}

impl CardFlow {
    pub fn watch(&mut self, series: &Series, seed: u64, decks: Vec<usize>, solvers: &mut [Solver; 2]) {
        let (game, mut playout) = (&**series.game, series.unstarted(seed, decks, &mut solvers[0]));
        playout.position.state.world.keeps_pasts = true;
        let (mut offers, mut deals, mut attempts) = (FxHashSet::default(), FxHashSet::default(), Vec::<Attempt>::new());
        let (mut action, card_of) = (None::<Action>, |item: ItemId| game.schema().card_of(item));
        loop {
            let state = &playout.position.state;
            let is_undealt = |&item: &ItemId| {
                state.world.last_controller(item).is_none()
                    && (action.is_none() || state.witnesses(game, item) != Seats::ALL)
            };
            let undealt: Vec<ItemId> = state.world.items(game).filter(is_undealt).collect();
            series.advance(&mut playout, action, solvers);
            let (position, world) = (&playout.position, &playout.position.state.world);
            deals.extend(undealt.into_iter().filter(|&item| world.last_controller(item).is_some()).map(card_of));
            self.take_stock(position);
            if action.is_none() {
                self.note_start(position);
            }
            // A move may ask how it is paid for before its card comes.
            for attempt in attempts.extract_if(.., |_| !position.has_question()) {
                *self.takings.entry(attempt.counter).or_default() += if attempt.has_taken(position) { 1 } else { -1 };
            }
            for own in position.moves() {
                let fresh = position.wares(own).filter(|(item, _)| world.last_controller(*item).is_none());
                offers.extend(fresh.map(|(item, zone)| (card_of(item), (own.operation, zone))));
            }
            action = series.choose(&mut playout, solvers);
            let (Some(chosen), position) = (&action, &playout.position) else { break };
            let seat = position.deciding();
            attempts.extend(position.wares(chosen).map(|(item, zone)| Attempt {
                counter: (chosen.operation, zone),
                seat,
                item,
                held: held(position, seat, card_of(item)),
            }));
        }
        let world = &playout.position.state.world;
        self.had.extend(world.items(game).filter(|&item| world.last_controller(item).is_some()).map(card_of));
        offers.into_iter().for_each(|offer| *self.offers.entry(offer).or_default() += 1);
        deals.into_iter().for_each(|card| *self.deals.entry(card).or_default() += 1);
    }

    fn take_stock(&mut self, position: &Position) {
        let game = &*position.game;
        for (zone, _) in game.places.iter().filter(|(_, place)| place.is_leaf && place.owner.is_none()) {
            let mut last = None;
            for card in position.contents(zone).map(|item| game.schema().card_of(item)) {
                if last != Some(card) {
                    self.varied.extend(last.replace(card).map(|_| zone));
                    self.stock.insert((zone, card));
                }
            }
        }
    }

    fn note_start(&mut self, position: &Position) {
        let (game, world) = (&*position.game, &position.state.world);
        // A game that is over with no decision shows nothing of how it started.
        if position.moves().is_empty() {
            return self.held_back.extend(game.schema().cards.ids());
        }
        for card in game.schema().cards.ids() {
            let counts: Vec<usize> = world.seats().map(|seat| held(position, seat, card)).collect();
            let usual = self.starts.entry(card).or_insert_with(|| Some(counts.clone()));
            usual.take_if(|usual| *usual != counts || counts.iter().all(|&count| count == 0));
        }
        let is_held_back = |&item: &ItemId| world.controller(game, item).is_some() && !world.is_in_play(game, item);
        self.held_back.extend(world.items(game).filter(is_held_back).map(|item| game.schema().card_of(item)));
    }
}
