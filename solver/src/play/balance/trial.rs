//! One game, and its forks.
//!
//! Whether a fork is made depends only on what has happened up to it, so the two games of a pair differ in nothing else.

use cardlaw_lang::ids::*;

use super::{Hold, Method, Pair, Survey};
use crate::play::playout::lead;
use crate::play::{Playout, Series};
use crate::position::{Solver, Status};
use crate::state::{Action, Rng};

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

struct Trial<'a> {
    survey: &'a Survey,
    series: &'a Series<'a>,
    seat: Seat,
    solvers: &'a mut [Solver; 2],
    rng: Rng,
    /// By card.
    tries_left: Vec<u8>,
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
        let (rng, mut tries_left) = (Rng::apart(!seed), vec![0; self.methods.len()]);
        cards.iter().for_each(|card| tries_left[card.index()] = TRIES);
        let mut trial = Trial { survey: self, series, seat, solvers, rng, tries_left, forks: Vec::new() };
        trial.replace_listed(&game);
        let mut action = None;
        loop {
            trial.advance(&mut game, action);
            action = trial.choose(&mut game);
            if action.is_none() {
                break;
            }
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

    /// Forks a game that is not set up, for each card in the seat's list.
    fn replace_listed(&mut self, unstarted: &Playout) {
        let (game, schema) = (&**self.series.game, self.series.game.schema());
        let Some((kind, outside)) = schema.deck_zone.zip(schema.outside) else { return };
        let zone = schema.zone(kind, Some(self.seat));
        let listed: Vec<ItemId> = unstarted
            .position
            .contents(zone)
            .filter(|&item| self.awaits(self.card_of(item), Method::Replaced))
            .collect();
        let stand_ins: Vec<CardId> = unstarted
            .position
            .contents(zone)
            .map(|item| self.card_of(item))
            .filter(|&card| self.survey.methods[card].is_ok())
            .collect();
        for card in listed.iter().map(|&item| schema.card_of(item)) {
            let others: Vec<usize> =
                stand_ins.iter().filter(|&&own| own != card).filter_map(|&own| schema.creatable_place(own)).collect();
            if !self.awaits(card, Method::Replaced) || others.is_empty() {
                continue;
            }
            let mut fork = unstarted.clone();
            let world = &mut fork.position.state.world;
            for &old in listed.iter().filter(|&&item| schema.card_of(item) == card) {
                let Some(new) = world.create(game, others[self.rng.below(others.len())]) else { return };
                world.place(game, new, zone, Some(old));
                world.set_property(game, PropertyId::OWNER, new.into(), self.seat.into());
                world.place(game, old, outside, None);
            }
            self.series.advance(&mut fork, None, self.solvers);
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

    /// Makes the game's move. For each card that this brings the seat, it forks with that card elsewhere in its pile, which
    /// is a way that the shuffle could have come out.
    fn advance(&mut self, game: &mut Playout, action: Option<Action>) {
        let rules = &**self.series.game;
        let is_awaited = |&item: &ItemId| self.awaits(self.card_of(item), Method::Exchanged);
        let awaited: Vec<ItemId> = game.position.state.world.items(rules).filter(is_awaited).collect();
        let before = (!awaited.is_empty()).then(|| game.clone());
        self.series.advance(game, action, self.solvers);
        let Some(before) = before else { return };
        for item in awaited {
            let (card, hold) = (self.card_of(item), game.position.hold(self.seat, item));
            if hold == Hold::None
                || hold <= before.position.hold(self.seat, item)
                || !self.awaits(card, Method::Exchanged)
            {
                continue;
            }
            self.tries_left[card.index()] -= 1;
            let zone = before.position.location(item);
            let mut pile: Vec<ItemId> = before.position.contents(zone).collect();
            let others: Vec<usize> = (0..pile.len()).filter(|&at| self.card_of(pile[at]) != card).collect();
            let Some(place) = pile.iter().position(|&own| own == item).filter(|_| !others.is_empty()) else { continue };
            pile.swap(place, others[self.rng.below(others.len())]);
            let mut fork = before.clone();
            fork.position.state.world.reorder(rules, zone, pile.into_iter());
            self.series.advance(&mut fork, action, self.solvers);
            let held = |playout: &Playout| {
                let copies = playout.position.state.world.copies(rules, card);
                copies.filter(|&own| playout.position.hold(self.seat, own) >= hold).count()
            };
            if held(&fork) < held(game) {
                let without = self.finish(fork, None);
                self.add(card, None, without);
            }
        }
    }
}
