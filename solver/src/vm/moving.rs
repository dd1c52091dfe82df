//! The act of `Move`.

use cardlaw_lang::SaveFormat;
use cardlaw_lang::ids::*;
use cardlaw_lang::program::parameter::CARD;
use cardlaw_lang::program::*;
use cardlaw_lang::value::{DECIMAL_SCALE, Value};

use crate::compile::Site;
use crate::state::{Entry, Operation, Passage, Pointing};
use crate::vm::Machine;

impl Machine<'_> {
    #[inline(always)]
    pub(super) fn move_card(&mut self, card: ItemId, destination: ZoneId, has_depth: bool, site: &Site) {
        if !has_depth && self.log.is_none() {
            return self.put(card, destination, None);
        }
        self.move_as(card, destination, &self.operation(site));
    }

    #[inline(never)]
    pub(super) fn move_as(&mut self, card: ItemId, destination: ZoneId, operation: &Operation) {
        let (source, seen_leaving) = (self.state.world.location(card), self.state.witnesses(self.game, card));
        self.put(card, destination, operation.depth().map(|_| operation));
        if let Some(property) = self.game.schema().face_down.filter(|_| operation.circumstances.is_face_down) {
            self.state.world.set_property(self.game, property, card.into(), Value::TRUE);
        }
        if self.log.is_some() {
            self.tell_of_move(operation, card, source, seen_leaving);
        }
    }

    /// `burying` is the move, if it has a depth. The cards of a batch that go to one depth keep their order, so only the
    /// first of them is put there, and each of the others under the last.
    #[inline(always)]
    pub(super) fn put(&mut self, card: ItemId, destination: ZoneId, burying: Option<&Operation>) {
        let depth = burying.filter(|_| self.game.schema().format >= SaveFormat::Three).and_then(Operation::depth);
        let (source, above) = (self.state.world.location(card), self.state.batch.arrive(destination, depth, card));
        let above = above.or_else(|| self.card_above(card, destination, burying?));
        self.state.world.place(self.game, card, destination, above);
        if let Some(census) = &mut self.census {
            census.note_move(self.game, card, source, destination);
        }
    }

    /// The card that one put at this depth goes under. Among `n` cards, each of the `n + 1` slots takes an equal share
    /// of the fractions.
    fn card_above(&mut self, card: ItemId, zone: ZoneId, operation: &Operation) -> Option<ItemId> {
        let world = &self.state.world;
        let others = (world.count(self.game, zone) - usize::from(world.location(card) == zone)) as i64;
        let (slot, is_inside) = match operation.depth()? {
            part if operation.circumstances.depth_is_fraction => {
                let slot = (part.saturating_mul(others + 1) / DECIMAL_SCALE).clamp(0, others) as usize;
                (self.settle_fraction(slot, others as usize) as i64, (0..=DECIMAL_SCALE).contains(&part))
            }
            cards => (cards, (0..=others).contains(&cards)),
        };
        let above =
            self.state.world.contents(self.game, zone).filter(|&other| other != card).take(slot.max(0) as usize).last();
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
        self.log_to(|_| (player.seat().map_or(Seats::NONE, Seats::from), Entry::Warning(text())));
    }

    fn tell_of_move(&mut self, operation: &Operation, card: ItemId, source: ZoneId, seen_leaving: Seats) {
        let game = self.game;
        // Everyone sees which place of an open zone a card leaves, even face down.
        let pointing = match self.pointing(operation) {
            Pointing::Unseen if game.schema().viewers(source) == Seats::ALL => Pointing::ByPlace,
            pointing => pointing,
        };
        let is_buried = operation.depth().is_some() && !operation.circumstances.depth_is_plain;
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
        if let Some(knowledge) = state.knowledge.as_mut().filter(|knowledge| knowledge.has_begun || state.rng.is_used) {
            knowledge.mingle([source, state.world.location(card)], !followers);
        }
        self.log_deed(operation, |performed, _| Entry::Did(performed.followed_by(followers)));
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
        if position == CARD { operation.circumstances.pointing } else { Pointing::Unseen }
    }
}
