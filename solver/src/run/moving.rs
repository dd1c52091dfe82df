//! The act of `Move`.

use cardlaw_lang::ids::*;
use cardlaw_lang::program::parameter::{CARD, DESTINATION};
use cardlaw_lang::program::*;
use cardlaw_lang::value::{DECIMAL_SCALE, Value};

use super::{Depth, Machine, Operation, Outcome};
use crate::eval::Scene;
use crate::log::{Deed, Entry};
use crate::secrets::{Passage, Pointing};

impl Depth {
    /// What a call's `at depth`, if it has one, came to.
    #[inline]
    pub fn of(call: &Call, value: Value) -> Depth {
        match call.arguments.get(parameter::DEPTH).filter(|_| call.operation == OperationId::MOVE).zip(value.number()) {
            Some((depth, at)) if depth.ty == Type::DECIMAL => Depth::Fraction(at, depth.as_constant().is_some()),
            Some((depth, at)) => Depth::Under(at, depth.as_constant().is_some()),
            None => Depth::Top,
        }
    }
}

impl Machine<'_> {
    pub(super) fn move_card(&mut self, operation: &Operation, card: ItemId) -> Option<Outcome> {
        let (game, source) = (self.game, self.state.world.location(card));
        let Some(destination) = operation.current().arguments[DESTINATION].zone() else { return operation.undone() };
        let leaves_play = game.schema().zone_kind(source).in_play && !game.schema().zone_kind(destination).in_play;
        let seen_leaving = if self.log.is_some() { self.state.witnesses(game, card) } else { Seats::NONE };
        self.note_former(card, destination);
        if leaves_play {
            self.announce(operation, true);
        }
        self.put(card, destination, |machine| {
            (operation.depth != Depth::Top).then(|| machine.card_above(card, destination, operation))?
        });
        if self.log.is_some() {
            self.tell_of_move(operation, card, source, seen_leaving);
        }
        if !leaves_play {
            self.announce(operation, false);
        }
        operation.outcome(true, card.into())
    }

    /// The cards of a batch keep their order, so only the first to arrive goes under the card that `above` gives.
    #[inline(always)]
    pub(super) fn put(&mut self, card: ItemId, destination: ZoneId, above: impl FnOnce(&mut Self) -> Option<ItemId>) {
        let (source, batch) = (self.state.world.location(card), &mut self.state.batch);
        let above = match batch.arrived.iter_mut().find(|(zone, _)| *zone == destination) {
            Some((_, last)) => Some(std::mem::replace(last, card)),
            None => {
                if batch.depth > 0 {
                    batch.arrived.push((destination, card));
                }
                above(self)
            }
        };
        self.state.world.place(self.game, card, destination, above);
        if let Some(census) = &mut self.solver.census {
            census.note_move(self.game, card, source, destination);
        }
    }

    #[inline(always)]
    pub(super) fn note_former(&mut self, card: ItemId, destination: ZoneId) {
        if !self.game.code().formers.is_empty() && self.state.world.location(card) != destination {
            self.keep_former(card);
        }
    }

    /// Keeps what `Former` reads of a card, as it was before the open batch.
    fn keep_former(&mut self, card: ItemId) {
        let before = self.state.batch.before.as_deref().filter(|before| card.index() < before.item_count());
        let eval = Scene { world: before.unwrap_or(&self.state.world), ..self.scene() }.eval();
        eval.set(Register(0), card.into());
        let members = self.game.code().formers.iter().map(|member| eval.values(member).into_vec()).collect();
        let formers = &mut self.state.world.formers;
        formers.resize(formers.len().max(card.index() + 1), None);
        formers[card.index()] = Some(members);
    }

    /// The card that one put at this depth goes under. Among `n` cards, each of the `n + 1` slots takes an equal share
    /// of the fractions.
    fn card_above(&mut self, card: ItemId, zone: ZoneId, operation: &Operation) -> Option<ItemId> {
        let world = &self.state.world;
        let others = (world.count(self.game, zone) - usize::from(world.location(card) == zone)) as i64;
        let (slot, is_inside) = match operation.depth {
            Depth::Top => (0, true),
            Depth::Under(cards, _) => (cards, (0..=others).contains(&cards)),
            Depth::Fraction(part, _) => {
                (part.saturating_mul(others + 1) / DECIMAL_SCALE, (0..=DECIMAL_SCALE).contains(&part))
            }
        };
        let above = world.contents(self.game, zone).filter(|&other| other != card).take(slot.max(0) as usize).last();
        if !is_inside {
            let game = self.game;
            let warning =
                || format!("that depth lies outside {}, so the card goes to the nearer end.", game.zone_words(zone));
            self.warn(operation.current().arguments[parameter::ORIGINATOR], warning);
        }
        above
    }

    /// Puts two depths in order, and within a zone.
    pub(super) fn mend_depths(&mut self, player: Value, (from, to): (i64, i64), deepest: i64) -> (i64, i64) {
        if from > to {
            self.warn(player, || "the deeper end of that range comes first, so it is turned round.".to_owned());
        }
        if from.min(to) < 0 || from.max(to) > deepest {
            self.warn(player, || "that range of depths reaches outside the zone, so it is cut short.".to_owned());
        }
        (from.min(to).clamp(0, deepest), from.max(to).clamp(0, deepest))
    }

    /// A depth may be a secret, so only the effect's player is told.
    fn warn(&mut self, player: Value, text: impl FnOnce() -> String) {
        self.confide(|_| (player.seat().map_or(Seats::NONE, Seats::from), Entry::Warning(text())));
    }

    fn tell_of_move(&mut self, operation: &Operation, card: ItemId, source: ZoneId, seen_leaving: Seats) {
        let (game, pointing) = (self.game, self.pointing(operation));
        let is_buried = matches!(operation.depth, Depth::Under(_, false) | Depth::Fraction(_, false));
        let passage = Passage {
            card,
            source,
            pointing,
            seen_leaving,
            seen_arriving: self.state.witnesses(game, card),
            is_buried,
        };
        let state = &mut *self.state;
        let followers =
            state.knowledge.as_mut().map_or(Seats::NONE, |knowledge| knowledge.follow(game, &state.world, &passage));
        // Before any chance or choice, anyone can work out from the rules where a card went.
        if let Some(knowledge) =
            state.knowledge.as_mut().filter(|knowledge| knowledge.has_begun || state.chance.is_used)
        {
            knowledge.mingle([source, state.world.location(card)], !followers);
        }
        if !operation.is_quiet {
            self.confide(|state| Deed::logged(game, state, operation, |deed| Entry::Did(deed.followed_by(followers))));
        }
    }

    /// Follows the moved card up through the shortcuts, to the words that chose it.
    fn pointing(&self, operation: &Operation) -> Pointing {
        let mut position = CARD;
        for outer in operation.chain.iter().rev().skip(1) {
            let Act::Shortcut { arguments, .. } = &self.game.code().acts[outer.operation] else { break };
            let Some(parameter) = arguments[position].as_register() else {
                return Pointing::of(&arguments[position], &[]);
            };
            position = parameter.index();
        }
        if position == CARD { operation.pointing } else { Pointing::Unseen }
    }
}
