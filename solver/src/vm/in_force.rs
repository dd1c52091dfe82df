//! Which rules and triggers are in force, and on whose behalf.

use cardlaw_lang::ids::*;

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
            self.varying_in_force(operation, role, false, visit);
        }
    }

    /// Visits those that come and go with cards, or with `add rule`. With `only_general`, it leaves out the cards in play
    /// whose rules here are all about themselves.
    #[inline(always)]
    pub(super) fn varying_in_force(
        self,
        operation: OperationId,
        role: Role,
        only_general: bool,
        mut visit: impl FnMut(Instance),
    ) {
        let (index, world) = (&self.game.rules, self.world);
        let (bucket, bits) =
            (index.bucket(operation, role), if only_general { &index.general_bits } else { &index.bits });
        let in_play = if bucket.on_cards() { &world.in_play[..] } else { &[] };
        let added = if bucket.added { &world.added[..] } else { &[] };
        self.meter.note_reads(self.game.in_play | self.game.existence | Parts::RULES);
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
        let may_bear = has_new_texts || !only_general || world.bits_in_play & bucket.bit != 0;
        for &item in if may_bear { in_play } else { &[] } {
            let text = if has_new_texts { self.text_of(item) } else { Some(schema.card_of(item)) };
            if let Some(card) = text.filter(|&card| bits[card] & bucket.bit != 0) {
                self.of_bucket(&index.printed[card], operation, role).for_each(|rule| offer(rule, Source::Card(item)));
            }
            if has_new_texts {
                let gained = self.gifts(item).flat_map(|text| self.of_bucket(&index.printed[text], operation, role));
                let is_wanted = |rule: &RuleId| !only_general || !index.keys[*rule].needs_its_card;
                gained.filter(is_wanted).for_each(|rule| offer(rule, Source::Card(item)));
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
    pub fn printed_on(self, item: ItemId) -> impl Iterator<Item = &'a RuleId> {
        self.texts_of(item).flat_map(move |text| &self.game.rules.printed[text])
    }

    /// Visits the rules that a card out of play has about itself.
    #[inline]
    pub fn about_itself(self, item: ItemId, operation: OperationId, role: Role, mut visit: impl FnMut(Instance)) {
        for text in self.texts_of(item).filter(|_| !self.world.is_in_play(self.game, item)) {
            self.own_rules(item, text, operation, role, &mut visit);
        }
    }

    /// Visits the rules about itself that an item has from the text of this card.
    #[inline(always)]
    pub(super) fn own_rules(
        self,
        item: ItemId,
        card: CardId,
        operation: OperationId,
        role: Role,
        mut visit: impl FnMut(Instance),
    ) {
        let index = &self.game.rules;
        for rule in
            self.of_bucket(&index.printed[card], operation, role).filter(|&rule| index.keys[rule].is_about_itself)
        {
            let instance = Instance { rule, source: Source::Card(item) };
            if !self.is_removed(instance) {
                visit(instance);
            }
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
            let key = &self.game.rules.keys[id];
            key.operation == operation && key.role == role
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
