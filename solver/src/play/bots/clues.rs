//! What the rules let a seat work out from the others' moves: a player who did not follow suit has none.
//!
//! A card is ruled out of a hand if a move that its player made would have been illegal with that card there. That is
//! put to the rules in an imagined game, so it rests on nothing that the seat has not seen.

use std::collections::VecDeque;
use std::sync::Arc;

use cardlaw_lang::ids::*;
use cardlaw_lang::program::{Seats, parameter};

use super::Bots;
use crate::play::determinize::{Dealer, Possibilities};
use crate::position::{Position, Solver};
use crate::state::{Action, Entry, Rng};

/// With more different cards out of sight, trying each would take longer than the search.
const MOST_SUSPECTS: usize = 250;

#[derive(Clone, Debug, Default)]
pub struct Clues {
    /// Oldest first. One goes when its zone gains a card.
    clues: VecDeque<Clue>,
    moves: usize,
    /// How much of the log has been read.
    read: usize,
}

#[derive(Clone, Debug)]
struct Clue {
    before: Arc<Position>,
    action: Action,
    /// The number of the move.
    made: usize,
    /// One of its player's, which the others do not all see.
    zone: ZoneId,
    /// The move's card, until the log has said who saw it go.
    awaited: Option<ItemId>,
    /// Those who know all of the move's cards.
    seen_by: Seats,
    /// What each seat has made of it.
    ruled_out: Vec<(Seat, Vec<CardId>)>,
}

impl Clues {
    #[inline(never)]
    pub fn observe(&mut self, position: &Position, action: Action) {
        self.catch_up(position);
        self.moves += 1;
        self.clues.retain(|clue| self.moves - clue.made < Bots::MEMORY);
        if position.has_question() || action.set().is_some() {
            return;
        }
        let (game, state, player) = (&*position.game, &position.state, position.deciding());
        let is_hand = |&zone: &ZoneId| {
            let place = &game.places[zone];
            place.is_leaf && place.owner == Some(player) && place.viewers.has(player) && place.viewers != Seats::ALL
        };
        let mut before = None;
        for zone in game.places.ids().filter(is_hand) {
            let awaited = action.items().find(|&item| position.location(item) == zone);
            let others = action.items().filter(|&item| Some(item) != awaited);
            let seen_by = others.fold(Seats::ALL, |all, item| all & state.witnesses(game, item));
            let before = Arc::clone(before.get_or_insert_with(|| Arc::new(position.without_moves())));
            self.clues.push_back(Clue {
                before,
                action,
                made: self.moves,
                zone,
                awaited,
                seen_by,
                ruled_out: Vec::new(),
            });
        }
    }

    fn catch_up(&mut self, position: &Position) {
        let Some(log) = position.log.as_ref().filter(|log| !log.is_full()) else { return self.clues.clear() };
        let news = std::mem::replace(&mut self.read, log.entries.len())..log.entries.len();
        for logged in news.skip(if self.clues.is_empty() { usize::MAX } else { 0 }).map(|at| &log.entries[at]) {
            let Entry::Did(performed) = &logged.entry else { continue };
            let Some(card) = performed.inner().moved() else { continue };
            self.clues.retain(|clue| performed.inner().arguments[parameter::DESTINATION] != clue.zone.into());
            for clue in self.clues.iter_mut().filter(|clue| clue.awaited == Some(card)) {
                (clue.awaited, clue.seen_by) = (None, clue.seen_by & performed.seen_by & logged.audience);
            }
        }
        self.clues.retain(|clue| clue.awaited.is_none());
    }

    /// What a seat can tell of the others' hands.
    pub(crate) fn possibilities(&mut self, position: &Position, seat: Seat, solver: &mut Solver) -> Possibilities {
        self.catch_up(position);
        let (schema, mut possibilities) = (position.game.schema(), Possibilities::default());
        for clue in self.clues.iter_mut().filter(|clue| clue.seen_by.has(seat) && !schema.viewers(clue.zone).has(seat))
        {
            if clue.ruled_out.iter().all(|(own, _)| *own != seat) {
                clue.ruled_out.push((seat, clue.work_out(seat, solver)));
            }
            for card in clue.ruled_out.iter().filter(|(own, _)| *own == seat).flat_map(|(_, cards)| cards) {
                possibilities.entry(clue.zone).or_insert_with(|| vec![true; schema.cards.len()])[card.index()] = false;
            }
        }
        possibilities
    }
}

impl Clue {
    fn work_out(&self, seat: Seat, solver: &mut Solver) -> Vec<CardId> {
        let (game, schema, zone) = (&*self.before.game, self.before.game.schema(), self.zone);
        let mut bare = Dealer::new(&self.before, seat, Possibilities::default()).unlisted(solver, &mut Rng::new(0));
        let played: Vec<ItemId> = self.action.items().filter(|&item| self.before.location(item) == zone).collect();
        let is_suspect = |item: &ItemId| !bare.state.sees(game, seat, *item) && !played.contains(item);
        let mut suspects: Vec<ItemId> = bare.state.world.items(game).filter(is_suspect).collect();
        suspects.sort_by_key(|&item| schema.card_of(item));
        suspects.dedup_by_key(|item| schema.card_of(*item));
        let held: Vec<ItemId> = bare.contents(zone).collect();
        held.iter().for_each(|&item| bare.state.world.place(game, item, ZoneId::INPUT, None));
        played.iter().for_each(|&item| bare.state.world.place(game, item, zone, None));

        let mut trial = bare.clone();
        let mut is_refused_with = |first: &[ItemId], more: &[ItemId]| {
            trial.state.clone_from(&bare.state);
            first.iter().chain(more).for_each(|&item| trial.state.world.place(game, item, zone, None));
            trial.with_machine(solver, |machine| machine.list(true));
            trial.state.failure.is_none() && !trial.moves.contains(&self.action)
        };
        if suspects.len() > MOST_SUSPECTS || !is_refused_with(&suspects, &[]) || is_refused_with(&[], &[]) {
            return Vec::new();
        }
        let (mut barred, free): (Vec<ItemId>, Vec<ItemId>) =
            suspects.iter().partition(|&&item| is_refused_with(&[item], &[]));
        // Another card may have excused the player, or the size of the hand.
        let room = free.len().min(held.len().saturating_sub(played.len() + 1));
        barred.retain(|&item| is_refused_with(&[item], &free) && is_refused_with(&[item], &free[..room]));
        barred.into_iter().map(|item| schema.card_of(item)).collect()
    }
}
