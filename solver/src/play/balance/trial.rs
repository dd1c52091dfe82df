//! One game, and its forks.
//!
//! A fork starts from the same position, with the same luck to come, so the two games of a pair differ only by the card.

use std::rc::Rc;

use cardlaw_lang::ids::*;
use cardlaw_lang::value::Value;
use rustc_hash::FxHashMap;

use super::{Method, Pair, Survey};
use crate::play::playout::lead;
use crate::play::{Playout, Series};
use crate::position::{Position, Solver, Status};
use crate::state::{Action, Rng, seed_of_game};
use crate::vm::displace;

/// An exchange does nothing if the rules deal a card by its name. It is tried so often for each card in a game.
const TRIES: u8 = 4;

/// Whether the seat won, and its lead. A game that failed has none.
type Outcome = Option<(bool, f64)>;

struct Fork {
    card: CardId,
    /// Absent if that is the game itself.
    with: Option<Outcome>,
    without: Outcome,
}

/// A card's leaving a pile that held others too.
#[derive(Clone)]
struct Departure {
    before: Rc<Playout>,
    action: Option<Action>,
    /// Where it went, and how many of its copies then lay there.
    landing: (ZoneId, usize),
}

/// How far a card has come towards being a seat's.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Hold {
    None,
    /// It is in a pile of the seat's that the seat cannot see.
    Unseen,
    Had,
}

/// A card that has passed through a seat's zones counts, until another seat has it.
fn hold(position: &Position, seat: Seat, item: ItemId) -> Hold {
    let place = &position.game.places[position.location(item)];
    match position.state.world.last_controller(item) == Some(seat) {
        true if place.owner == Some(seat) && !place.viewers.has(seat) => Hold::Unseen,
        true => Hold::Had,
        false => Hold::None,
    }
}

fn copies_in(position: &Position, zone: ZoneId, card: CardId) -> usize {
    position.contents(zone).filter(|&item| position.game.schema().card_of(item) == card).count()
}

struct Trial<'a> {
    survey: &'a Survey,
    series: &'a Series<'a>,
    seat: Seat,
    solvers: &'a mut [Solver; 2],
    seed: u64,
    /// By card.
    tries_left: Vec<u8>,
    /// The latest of each card that is awaited.
    departures: FxHashMap<ItemId, Departure>,
    forks: Vec<Fork>,
}

impl Survey {
    /// Gives the game as it really went, and at most one pair for each of `cards`.
    pub fn trial(
        &self,
        series: &Series,
        seed: u64,
        decks: Vec<usize>,
        seat: Seat,
        cards: &[CardId],
        solvers: &mut [Solver; 2],
    ) -> (Playout, Vec<Pair>) {
        let mut game = series.unstarted(seed, decks, &mut solvers[0]);
        game.position.state.world.keeps_pasts = true;
        let mut tries_left = vec![0; self.methods.len()];
        cards.iter().for_each(|card| tries_left[card.index()] = TRIES);
        let mut trial = Trial {
            survey: self,
            series,
            seat,
            solvers,
            seed,
            tries_left,
            departures: FxHashMap::default(),
            forks: Vec::new(),
        };
        // A deck list is changed before the shuffle. What the set-up deals by name can be changed only after it.
        trial.replace(&game);
        trial.advance(&mut game, None);
        trial.replace(&game);
        while let Some(action) = trial.choose(&mut game) {
            trial.advance(&mut game, Some(action));
        }
        let real = trial.outcome(&game);
        let pair = |Fork { card, with, without }: Fork| {
            let (is_forced, (with, without)) = (with.is_some(), with.unwrap_or(real).zip(without)?);
            Some(Pair { card, wins: i8::from(with.0) - i8::from(without.0), points: with.1 - without.1, is_forced })
        };
        let pairs = trial.forks.into_iter().filter_map(pair).collect();
        (game, pairs)
    }
}

impl Trial<'_> {
    fn awaits(&self, card: CardId, method: Method) -> bool {
        self.tries_left[card.index()] > 0 && self.survey.methods[card] == Ok(method)
    }

    /// Each card has its own, so that its pair is the same whichever others are measured.
    fn rng(&self, card: CardId) -> Rng {
        Rng::new(seed_of_game(
            self.seed,
            (card.index() * usize::from(TRIES + 1)) as u64 + u64::from(self.tries_left[card.index()]),
        ))
    }

    fn card_of(&self, item: ItemId) -> CardId {
        self.series.game.schema().card_of(item)
    }

    fn outcome(&self, Playout { position, .. }: &Playout) -> Outcome {
        let lead = lead(position.game.schema(), &position.merits(), self.seat);
        (!matches!(position.status(), Status::Failed(_))).then(|| (position.has_won(self.seat), lead))
    }

    /// Plays a fork to its end, in which the seat may be denied a card.
    fn finish(&mut self, mut game: Playout, denied: Option<CardId>) -> Outcome {
        loop {
            let position = &mut game.position;
            if denied.is_some_and(|card| position.deciding() == self.seat && self.survey.can_deny(position, card)) {
                let moves = std::mem::take(&mut position.moves);
                position.moves =
                    moves.into_iter().filter(|own| self.survey.taken_by(position, own) != denied).collect();
            }
            let Some(action) = self.series.choose(&mut game, self.solvers) else { break };
            self.series.advance(&mut game, Some(action), self.solvers);
        }
        let outcome = self.outcome(&game);
        game.position.recycle(&mut self.solvers[0]);
        outcome
    }

    fn add(&mut self, card: CardId, with: Option<Outcome>, without: Outcome) {
        self.tries_left[card.index()] = 0;
        self.forks.push(Fork { card, with, without });
    }

    /// Forks for each card that the seat starts with.
    fn replace(&mut self, start: &Playout) {
        let (game, world) = (&**self.series.game, &start.position.state.world);
        let is_own = |&item: &ItemId| world.controller(game, item) == Some(self.seat) && !world.is_in_play(game, item);
        let own: Vec<(ItemId, CardId)> =
            world.items(game).filter(is_own).map(|item| (item, self.card_of(item))).collect();
        for &(_, card) in &own {
            let others = own.iter().filter(|(_, other)| {
                *other != card && self.awaits(card, Method::Replaced) && self.survey.methods[*other].is_ok()
            });
            let others: Vec<usize> = others.filter_map(|&(_, other)| game.schema().creatable_place(other)).collect();
            if others.is_empty() {
                continue;
            }
            let (copies, mut rng) = (own.iter().filter(|(_, other)| *other == card), self.rng(card));
            let stand_ins: Vec<_> = copies.map(|&(item, _)| (item, others[rng.below(others.len())])).collect();
            let mut fork = start.clone();
            fork.position.state.replace_items(game, &stand_ins);
            fork.position.run(&mut self.solvers[0], |machine| machine.close_question());
            let without = self.finish(fork, None);
            self.add(card, None, without);
        }
    }

    /// The game's next move. It forks for each card that the seat takes here, or comes near enough to taking.
    fn choose(&mut self, game: &mut Playout) -> Option<Action> {
        let (position, survey) = (&game.position, self.survey);
        let offer = |(at, own): (usize, &Action)| Some((at, survey.taken_by(position, own)?));
        let offers: Vec<(usize, CardId)> = position
            .moves()
            .iter()
            .enumerate()
            .filter(|_| position.deciding() == self.seat)
            .filter_map(offer)
            .filter(|(_, card)| self.awaits(*card, Method::Denied))
            .collect();
        if offers.is_empty() {
            return self.series.choose(game, self.solvers);
        }
        let before = game.clone();
        let action = self.series.choose(game, self.solvers)?;
        let (position, odds) =
            (&before.position, before.bots.clone().weigh(&before.position, &mut self.solvers[1]).ok()?.to_vec());
        for (at, card) in offers {
            let is_taken = survey.taken_by(position, &action) == Some(card);
            let is_near = survey.thresholds.get(&card).is_some_and(|threshold| odds[at] >= *threshold);
            if (is_taken || is_near) && self.awaits(card, Method::Denied) && survey.can_deny(position, card) {
                let with = (!is_taken).then(|| {
                    let mut forced = game.clone();
                    self.series.advance(&mut forced, Some(position.moves()[at]), self.solvers);
                    self.finish(forced, None)
                });
                let without = self.finish(before.clone(), Some(card));
                self.add(card, with, without);
            }
        }
        Some(action)
    }

    /// Makes the game's move, and forks for each card that this brings the seat.
    fn advance(&mut self, game: &mut Playout, action: Option<Action>) {
        let is_awaited = |&item: &ItemId| self.awaits(self.card_of(item), Method::Exchanged);
        let awaited: Vec<ItemId> = game.position.state.world.items(self.series.game).filter(is_awaited).collect();
        let before = (!awaited.is_empty()).then(|| Rc::new(game.clone()));
        self.series.advance(game, action, self.solvers);
        let Some(before) = before else { return };
        for item in awaited {
            let (card, [from, to]) =
                (self.card_of(item), [&before.position, &game.position].map(|own| own.location(item)));
            let is_turned_up = from != to
                && self.survey.ownerless.contains(&card)
                && action.is_some_and(|own| own.player() == Some(self.seat));
            if from != to && before.position.contents(from).any(|other| self.card_of(other) != card) {
                let landing = (to, copies_in(&game.position, to, card));
                self.departures.insert(item, Departure { before: Rc::clone(&before), action, landing });
            }
            let has_come =
                is_turned_up || hold(&game.position, self.seat, item) > hold(&before.position, self.seat, item);
            if has_come && self.awaits(card, Method::Exchanged) {
                self.tries_left[card.index()] -= 1;
                self.departures.remove(&item).into_iter().for_each(|departure| self.exchange(item, departure));
            }
        }
    }

    /// Forks with a card elsewhere in its pile, which is a way that the shuffle could have come out.
    fn exchange(&mut self, item: ItemId, Departure { before, action, landing: (landing, copies) }: Departure) {
        let (game, card, lot) =
            (&**self.series.game, self.card_of(item), self.rng(self.card_of(item)).below(u32::MAX as usize));
        let mut fork = Playout::clone(&before);
        fork.position.state.displaced = Some((item, lot));
        self.series.advance(&mut fork, action, self.solvers);
        // If the move did not shuffle it, it is the order beforehand that counts.
        if fork.position.state.displaced.is_some() {
            let zone = before.position.location(item);
            let mut pile: Vec<Value> = before.position.contents(zone).map(Value::from).collect();
            displace(game.schema(), &mut pile, item, lot);
            fork = Playout::clone(&before);
            fork.position.state.world.reorder(game, zone, pile.into_iter().filter_map(Value::item));
            self.series.advance(&mut fork, action, self.solvers);
        }
        if copies_in(&fork.position, landing, card) < copies {
            let without = self.finish(fork, None);
            self.add(card, None, without);
        }
    }
}
