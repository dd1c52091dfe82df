//! Which rules and triggers are in force, and on whose behalf.

use cardlaw_lang::ids::*;
use cardlaw_lang::program::*;

use crate::state::{Instance, Removal, Source};
use crate::tables::{Parts, Role};
use crate::vm::{EvalContext, Fault};

impl<'a> EvalContext<'a> {
    /// Visits the rules in force whatever the move: the game's in their order, then cards', then added ones.
    #[inline]
    pub fn in_force(self, operation: OperationId, role: Role, mut visit: impl FnMut(Instance)) {
        let bucket = self.game.rules.bucket(operation, role);
        self.meter.note_reads(Parts::RULES);
        let instances = bucket.game.iter().map(|&rule| Instance { rule, source: Source::Game });
        instances.filter(|&instance| !self.is_removed(instance)).for_each(&mut visit);
        if bucket.varies() {
            self.varying_in_force(operation, role, visit);
        }
    }

    /// Visits those that come and go with cards, or with `add rule`.
    #[inline(always)]
    pub(super) fn varying_in_force(self, operation: OperationId, role: Role, mut visit: impl FnMut(Instance)) {
        let (index, world) = (&self.game.rules, self.world);
        let bucket = index.bucket(operation, role);
        let in_play = if bucket.on_cards() { &world.in_play[..] } else { &[] };
        let added = if bucket.added { &world.added[..] } else { &[] };
        self.meter.note_reads(Parts::ZONES | Parts::RULES);
        if !self.meter.has_room_for((in_play.len() + added.len() + bucket.anywhere.len()) as u64) {
            self.meter.fail(Fault::TooMuchWork, self.game.schema().operations.span(operation));
            return;
        }
        let mut offer = |rule: RuleId, source: Source| {
            if !self.is_removed(Instance { rule, source }) {
                visit(Instance { rule, source });
            }
        };
        let (schema, has_new_texts) = (self.game.schema(), !in_play.is_empty() && self.has_new_texts());
        let is_bearer = |item: &&ItemId| has_new_texts || index.bits[schema.card_of(**item)] & bucket.bit != 0;
        let in_play = if has_new_texts || world.bits_in_play & bucket.bit != 0 { in_play } else { &[] };
        for &item in in_play.iter().filter(is_bearer) {
            let text = if has_new_texts { self.text_of(item) } else { Some(schema.card_of(item)) };
            if let Some(card) = text.filter(|&card| index.bits[card] & bucket.bit != 0) {
                self.of_bucket(&index.printed[card], operation, role).for_each(|rule| offer(rule, Source::Card(item)));
            }
        }
        for &(card, rule) in &bucket.anywhere {
            let is_mimic = |item: &ItemId| index.has_copying && self.game.schema().card_of(*item) != card;
            let mimics = world.in_play.iter().copied().filter(is_mimic);
            let bearers = world.copies(self.game, card).chain(mimics).filter(|&item| self.text_of(item) == Some(card));
            bearers.for_each(|item| offer(rule, Source::Card(item)));
        }
        for added in added {
            self.of_bucket(index.added_by(added.addition), operation, role)
                .for_each(|rule| offer(rule, Source::Added(added.serial)));
        }
    }

    /// The rules that a card now has, but for those that apply anywhere.
    #[inline]
    pub fn printed_on(self, item: ItemId) -> &'a [RuleId] {
        self.text_of(item).map_or(&[], |card| &self.game.rules.printed[card])
    }

    /// Visits the rules that a card out of play has about itself.
    #[inline]
    pub fn about_itself(self, item: ItemId, operation: OperationId, role: Role, visit: impl FnMut(Instance)) {
        let (index, bit) = (&self.game.rules, self.game.rules.bucket(operation, role).bit);
        if let Some(card) = self.text_of(item).filter(|&card| index.bits[card] & bit != 0)
            && !self.world.is_in_play(self.game, item)
        {
            let own = self
                .of_bucket(&index.printed[card], operation, role)
                .filter(|&rule| matches!(self.game.code().rules[rule].home, Home::Card(_, Reach::Itself)));
            own.map(|rule| Instance { rule, source: Source::Card(item) })
                .filter(|&instance| !self.is_removed(instance))
                .for_each(visit);
        }
    }

    #[inline]
    fn of_bucket<'r>(
        self,
        rules: &'r [RuleId],
        operation: OperationId,
        role: Role,
    ) -> impl Iterator<Item = RuleId> + use<'a, 'r> {
        rules.iter().copied().filter(move |&id| {
            let rule = &self.game.code().rules[id];
            rule.operation == operation && Role::of(rule) == role
        })
    }

    #[inline(always)]
    pub fn is_removed(self, instance: Instance) -> bool {
        !self.world.removed.is_empty() && self.is_among_removed(instance)
    }

    fn is_among_removed(self, instance: Instance) -> bool {
        let names = &self.game.code().rules[instance.rule].names;
        let covers = |card: Option<ItemId>| match instance.source {
            Source::Game => card.is_none(),
            Source::Card(item) => card.is_none_or(|card| card == item),
            Source::Added(_) => false,
        };
        let means = |removal: Removal| match removal {
            Removal::Named(name) => names.contains(&name),
            Removal::Only(rule) => rule == instance.rule,
        };
        self.world.removed.iter().any(|&(removal, card)| means(removal) && covers(card))
    }

    /// Whether this is an added rule that ends the first time that it counts.
    pub fn is_single_use(self, source: Source) -> bool {
        let Source::Added(serial) = source else { return false };
        self.world.added(serial).is_some_and(|added| self.game.code().additions[added.addition].once)
    }
}
