//! Matches the rules that come and go in play: those on cards, and the added ones.

use cardlaw_lang::ids::*;
use cardlaw_lang::limits::PARAMETERS;
use cardlaw_lang::program::*;
use cardlaw_lang::value::Value;

use super::listing::{Listing, each_lane};
use crate::compile::{Consultation, LIVE, OUTPUT, Slot, Spread, WINDOW};
use crate::datalog::{Mark, Match};
use crate::state::{Instance, Source, World};
use crate::tables::{Lanes, Role, RuleBucket, Tables};
use crate::vm::EvalContext;

/// One run of a [`Consultation`].
struct Consulting<'c> {
    context: &'c EvalContext<'c>,
    rules: &'c Consultation,
    slots: &'c [Value],
    /// The values in the lanes, where a lane is not a card's id.
    window: &'c [Value],
    live: Lanes,
    listing: &'c mut Listing,
}

/// What a rule came to in the earlier spreads of an operation, which it cannot tell from this one.
pub(super) struct Tested {
    instance: Instance,
    lanes: Lanes,
    matched: Lanes,
}

/// So many rules' results are kept, since each is looked for among them all.
const MOST_TESTED: usize = 32;

/// Whether any card or added rule could have a say. Most often none has.
#[inline(never)]
pub(super) fn may_match(game: &Tables, world: &World, rules: &Consultation, slots: &[Value]) -> bool {
    let bucket = game.rules.bucket(rules.link.operation, rules.query.role);
    let has_own = |card: &Slot| {
        slots[card.index()].item().is_some_and(|item| game.rules.bits[game.schema().card_of(item)] & bucket.bit != 0)
    };
    let is_in_lanes = |spread: &Spread| !spread.by_id || slots[rules.live.index()].bits() & bucket.own_lanes != 0;
    world.bits_in_play & bucket.bit != 0
        || game.rules.has_copying
        || !bucket.anywhere.is_empty()
        || bucket.added && !world.added.is_empty()
        || bucket.about_own_card && (rules.spread.as_ref().is_some_and(is_in_lanes) || rules.cards.iter().any(has_own))
}

impl Consulting<'_> {
    /// The cards among the arguments that are the same in every lane.
    #[inline(always)]
    fn named(&self, at: usize) -> Option<ItemId> {
        self.slots[self.rules.cards[at].index()].item()
    }

    /// The live lanes whose actions name a card.
    fn lanes_naming(&self, item: ItemId) -> Lanes {
        match self.rules.spread {
            _ if (0..self.rules.cards.len()).any(|at| self.named(at) == Some(item)) => self.live,
            Some(Spread { by_id: true, .. }) => self.live & Lanes::wrapping_shl(1, item.0),
            _ => {
                self.window.iter().position(|value| value.item() == Some(item)).map_or(0, |lane| self.live & 1 << lane)
            }
        }
    }

    #[inline(never)]
    fn test_in_force(&mut self, instance: Instance) {
        let live = match instance.source {
            Source::Card(item) if self.context.game.rules.keys[instance.rule].needs_its_card => self.lanes_naming(item),
            _ => self.live,
        };
        if live != 0 {
            self.test(instance, live);
        }
    }

    /// Tests the rules that a card has about itself, unless they were among those in force.
    #[inline(always)]
    fn test_own(&mut self, item: ItemId, bucket: &RuleBucket, has_new_texts: bool, live: Lanes) {
        let (context, index) = (self.context, &self.context.game.rules);
        let text = if has_new_texts { context.text_of(item) } else { Some(context.game.schema().card_of(item)) };
        if let Some(card) = text.filter(|&card| index.bits[card] & bucket.bit != 0)
            && (index.general_bits[card] & bucket.bit == 0 || !context.world.is_in_play(context.game, item))
        {
            let (operation, role) = (self.rules.link.operation, self.rules.query.role);
            context.own_rules(item, card, operation, role, |instance| self.test(instance, live));
        }
        if has_new_texts {
            self.test_gained(item, live);
        }
    }

    #[inline(never)]
    fn test_gained(&mut self, item: ItemId, live: Lanes) {
        let (context, operation, role) = (self.context, self.rules.link.operation, self.rules.query.role);
        for text in context.gifts(item) {
            context.own_rules(item, text, operation, role, |instance| {
                if context.game.rules.keys[instance.rule].needs_its_card
                    || !context.world.is_in_play(context.game, item)
                {
                    self.test(instance, live);
                }
            });
        }
    }

    #[inline(never)]
    fn test(&mut self, instance: Instance, live: Lanes) {
        let (context, Consultation { query, level, spread, source, .. }) = (self.context, self.rules);
        let rule = &context.game.code().rules[instance.rule];
        // Cards' triggers wait until the game has taken the cards out of the box.
        let is_setting_up = self.slots[source.index()] == ZoneId::INPUT.into();
        if !query.takes_in(rule) || is_setting_up && matches!(instance.source, Source::Card(_)) {
            return;
        }
        let lanes = match *spread {
            // A rule with a step is tested later, when its turn comes.
            _ if rule.step.is_some() => live,
            Some(Spread { by_id: true, unsteady, .. })
                if unsteady != 0 && context.game.rules.keys[instance.rule].reads & unsteady == 0 =>
            {
                self.recall(instance, live)
            }
            _ => self.work_out(instance, live),
        };
        if lanes != 0 && !context.meter.has_failed() {
            self.listing.matches.push(Match { lanes, instance, mark: context.mark(instance, rule), level: *level });
        }
    }

    /// Tests a rule on those of the lanes that it has not been put to yet.
    fn recall(&mut self, instance: Instance, live: Lanes) -> Lanes {
        let tested = &mut self.listing.tested;
        let at = tested.iter().position(|known| known.instance == instance).unwrap_or(tested.len());
        if at == tested.len() && at < MOST_TESTED {
            tested.push(Tested { instance, lanes: 0, matched: 0 });
        }
        let untested = live & !tested.get(at).map_or(0, |known| known.lanes);
        let matched = if untested == 0 { 0 } else { self.work_out(instance, untested) };
        let Some(known) = self.listing.tested.get_mut(at) else { return matched };
        (known.lanes, known.matched) = (known.lanes | untested, known.matched | matched);
        known.matched & live
    }

    /// The `live` lanes that a rule takes hold of.
    #[inline(always)]
    fn work_out(&self, instance: Instance, live: Lanes) -> Lanes {
        let (context, Consultation { link, spread, .. }) = (self.context, self.rules);
        let library = context.game.library();
        let (routine, given) = match spread {
            Some(Spread { template, .. }) => (&library.spread_rule(template.operation, instance.rule)[0], template),
            None => (library.rule(instance.rule), link),
        };
        context.meter.with_scratch(|scratch| {
            scratch.load(routine, &[]);
            for (slot, argument) in scratch.slots[..PARAMETERS].iter_mut().zip(given.arguments) {
                *slot = self.slots[argument.index()];
            }
            context.stand_for(instance, routine, scratch);
            if let Some(spread) = spread {
                scratch.slots[LIVE.index()] = Value::from_bits(live);
                if !spread.by_id && routine.lists > 0 {
                    self.window.clone_into(&mut scratch.lists[WINDOW.index()]);
                }
            }
            context.run(routine, scratch).bits() & live
        })
    }
}

impl EvalContext<'_> {
    /// Adds the matches of the rules on cards and the added ones.
    #[inline(never)]
    pub(super) fn consult(&self, rules: &Consultation, slots: &[Value], lists: &[Vec<Value>], listing: &mut Listing) {
        let (operation, role, live) = (rules.link.operation, rules.query.role, slots[rules.live.index()].bits());
        let has_window = rules.spread.as_ref().is_some_and(|spread| !spread.by_id);
        let window = if has_window { &lists[WINDOW.index()][..] } else { &[] };
        let mut consulting = Consulting { context: self, rules, slots, window, live, listing };
        self.varying_in_force(operation, role, true, |instance| consulting.test_in_force(instance));
        let bucket = self.game.rules.bucket(operation, role);
        if !bucket.about_own_card {
            return;
        }
        let has_new_texts = self.has_new_texts();
        for at in 0..rules.cards.len() {
            if let Some(item) =
                consulting.named(at).filter(|&item| (0..at).all(|at| consulting.named(at) != Some(item)))
            {
                consulting.test_own(item, bucket, has_new_texts, live);
            }
        }
        if let Some(Spread { by_id, has_card: true, .. }) = rules.spread {
            for lane in each_lane(if by_id { live & bucket.own_lanes } else { live }) {
                if let Some(item) = if by_id { Some(ItemId::at(lane)) } else { window[lane].item() } {
                    consulting.test_own(item, bucket, has_new_texts, 1 << lane);
                }
            }
        }
    }

    /// Adds the cards that the permissions on cards and the added ones could match. Gives whether one could match any.
    #[inline(never)]
    pub(super) fn confine(&self, rules: &Consultation, slots: &[Value], cards: &mut Vec<Value>) -> bool {
        let (Some(Spread { template, .. }), mut matches_any) = (rules.spread, false) else { return true };
        self.varying_in_force(rules.link.operation, Role::Permit, true, |instance| {
            let [_, routine] = self.game.library().spread_rule(template.operation, instance.rule);
            self.meter.with_scratch(|scratch| {
                scratch.load(routine, &template.action(slots).arguments);
                self.stand_for(instance, routine, scratch);
                matches_any |= self.run(routine, scratch) == Value::TRUE;
                cards.extend_from_slice(&scratch.lists[OUTPUT.index()]);
            });
            // Many cards may each permit the same zone.
            if cards.len() > 2 * self.world.item_count() {
                self.sort_candidates(cards);
            }
        });
        matches_any
    }

    /// Preferences rank as the game's, cards' in play from the oldest, other cards', then added ones from the oldest.
    #[inline]
    fn mark(self, instance: Instance, rule: &Rule) -> Mark {
        let (in_play, items) = (&self.world.in_play, self.world.item_count());
        let seniority = match instance.source {
            _ if rule.kind != RuleKind::Preference => 0,
            Source::Game => 0,
            Source::Card(item) if self.world.is_in_play(self.game, item) => {
                1 + in_play.partition_point(|&other| self.world.since(other) < self.world.since(item))
            }
            Source::Card(item) => 2 + items + item.index(),
            Source::Added(serial) => 2 + 2 * items + self.world.added.partition_point(|added| added.serial < serial),
        };
        Mark { seniority: seniority as u32, rule: instance.rule }
    }
}
