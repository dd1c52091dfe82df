//! Copies of a card that nothing tells apart give one move.
//!
//! Two copies are *alike* if they lie in one zone, hold the same values, and nothing names either. They are *twins* if
//! the game cannot tell them apart by their places or their pasts either. The list of moves must give no secret away,
//! so copies that might differ in something hidden are never twins, whether or not they do.

use std::cell::LazyCell;

use cardlaw_lang::ids::{CardId, ItemId};
use cardlaw_lang::program::*;
use cardlaw_lang::value::Value;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use crate::position::Position;
use crate::state::{Action, Added, Frame, StackEntry};
use crate::tables::OrderUse;
use crate::vm::{EvalContext, Meter};

/// A test of two copies of one card.
type Likeness = fn(&Position, EvalContext, ItemId, ItemId) -> bool;

impl Position {
    pub(crate) fn merge_twins(&mut self) {
        let mut moves = std::mem::take(&mut self.moves);
        self.keep_one_of_each(&mut moves, Position::are_twins_in);
        self.moves = moves;
    }

    /// Keeps the first of the moves that differ only in copies which are the same by this test.
    pub(crate) fn keep_one_of_each(&self, moves: &mut Vec<Action>, are_same: Likeness) {
        let (schema, meter) = (self.game.schema(), LazyCell::new(Meter::default));
        // Each copy that a move uses, with the first of its twins that one does.
        let mut elders: SmallVec<[((CardId, ItemId), ItemId); 16]> = SmallVec::new();
        let by_card = |item: ItemId| (schema.card_of(item), item);
        for own @ (card, item) in
            moves.iter().flat_map(Action::items).map(by_card).filter(|(card, _)| schema.cards[*card].has_copies())
        {
            if let Err(at) = elders.binary_search_by_key(&own, |(known, _)| *known) {
                let is_kin = |((known, _), _): &&((CardId, ItemId), ItemId)| *known == card;
                let kin = elders[..at].iter().rev().take_while(is_kin).chain(elders[at..].iter().take_while(is_kin));
                let elder = { kin }
                    .find(|((_, known), _)| are_same(self, self.context(&meter), *known, item))
                    .map_or(item, |(_, elder)| *elder);
                elders.insert(at, (own, elder));
            }
        }
        if elders.iter().all(|((_, item), elder)| item == elder) {
            return;
        }
        let elder_of = |item: ItemId| {
            elders.binary_search_by_key(&by_card(item), |(known, _)| *known).map_or(item, |at| elders[at].1)
        };
        let (mut seen, mut last) = (FxHashSet::default(), None);
        moves.retain(|action| {
            let mut key = *action;
            for (at, &value) in action.arguments.iter().enumerate() {
                // One copy given twice is not the same as two copies, so a repeat is known by its first place.
                if let Some(item) = value.item() {
                    let first = action.arguments[..at].iter().position(|earlier| *earlier == value);
                    key.arguments[at] = first.map_or(elder_of(item).into(), Value::from_count);
                }
            }
            // The copies in a pile come one after another.
            last.replace(key) != Some(key) && seen.insert(key)
        });
    }

    /// Whether nothing tells two copies of one card apart.
    pub fn are_twins(&self, a: ItemId, b: ItemId) -> bool {
        self.are_twins_in(self.context(&Meter::default()), a, b)
    }

    fn are_twins_in(&self, context: EvalContext, a: ItemId, b: ItemId) -> bool {
        a == b
            || self.location(a) == self.location(b)
                && !self.differ_by_place(a, b)
                && self.are_twins_but_for_place(context, a, b)
    }

    /// Also merges copies whose order counts only once their zone has been moved to another, as a hand is discarded.
    pub fn merge_near_twins(&self, moves: &mut Vec<Action>) {
        self.keep_one_of_each(moves, |position, context, a, b| {
            let kind = position.game.schema().zones[position.location(a)].kind;
            !position.game.distinctions.orders.read_in_place[kind] && position.are_twins_but_for_place(context, a, b)
        });
    }

    fn are_twins_but_for_place(&self, context: EvalContext, a: ItemId, b: ItemId) -> bool {
        !self.game.distinctions.orders.first_copies.contains(&self.game.schema().card_of(a))
            && self.are_alike(context, a, b)
            && !self.differ_by_past(context, a, b)
            && !self.may_differ_in_secret(a)
    }

    pub(crate) fn are_alike(&self, context: EvalContext, a: ItemId, b: ItemId) -> bool {
        let (state, world) = (&self.state, &self.state.world);
        if world.location(a) != world.location(b) || !world.have_same_properties(&self.game, a, b) {
            return false;
        }
        let (a_value, b_value) = (Value::from(a), Value::from(b));
        let names_neither = |values: &[Value]| values.iter().all(|&value| value != a_value && value != b_value);
        let holds_both_or_neither =
            |lists: &[Vec<Value>]| lists.iter().all(|list| list.contains(&a_value) == list.contains(&b_value));
        let frame_is_blind =
            |frame: &Frame| names_neither(state.names(frame)) && holds_both_or_neither(state.named_lists(frame));
        let distinctions = &self.game.distinctions;
        let entry_is_blind = |entry: &StackEntry| {
            names_neither(&entry.registers)
                && names_neither(&entry.event)
                && names_neither(&entry.kept.locals)
                && holds_both_or_neither(&entry.kept.lists)
        };
        distinctions.aspects.iter().all(|&aspect| context.altered(aspect, a_value) == context.altered(aspect, b_value))
            && world.stack().all(entry_is_blind)
            && (!distinctions.keeps_cards || names_neither(&world.values) && holds_both_or_neither(&world.lists))
            && state.frames.iter().all(frame_is_blind)
            && state.waiting.iter().all(|firing| names_neither(&firing.registers))
            && world.tallies.iter().all(|tally| names_neither(&tally.kept))
            && world.removed.iter().all(|(_, card)| names_neither(&[(*card).into()]))
            && world.added.iter().all(|added| {
                names_neither(&[added.this])
                    && names_neither(&added.kept.locals)
                    && holds_both_or_neither(&added.kept.lists)
            })
    }

    fn differ_by_place(&self, a: ItemId, b: ItemId) -> bool {
        let (schema, zone) = (self.game.schema(), self.location(a));
        match self.game.distinctions.orders.of_zones[schema.zones[zone].kind] {
            _ if schema.zone_kind(zone).in_piles => false,
            OrderUse::Unread => false,
            // Either of two neighbours leaves the same row behind, unless the move could mark the one that it names.
            OrderUse::Sequence if !self.game.distinctions.cards_can_change => {
                !self.state.world.are_in_one_run(schema, a, b)
            }
            OrderUse::Sequence | OrderUse::Identity => true,
        }
    }

    fn differ_by_past(&self, context: EvalContext, a: ItemId, b: ItemId) -> bool {
        let (game, world, code) = (&*self.game, &self.state.world, self.game.code());
        let former = |item: ItemId| world.formers.get(item.index()).and_then(Option::as_deref);
        let is_named_by_event = |item: ItemId| {
            self.state
                .batch
                .events
                .iter()
                .flat_map(|event| &event.chain)
                .any(|action| action.items().any(|own| own == item))
        };
        let has_events = || game.distinctions.recall_controller.contains(&context.face(a));
        former(a) != former(b)
            || self.state.witnesses(game, a) != self.state.witnesses(game, b)
            || is_named_by_event(a) != is_named_by_event(b)
            || world.last_controller(a) != world.last_controller(b) && has_events()
            || world.is_in_play(game, a) && {
                let ages = world.since(a).min(world.since(b)) + 1..world.since(a).max(world.since(b));
                let by_age =
                    context.printed_on(a).map(|&rule| &code.rules[rule]).filter(|rule| goes_by_age(code, rule));
                { by_age }.any(|rule| self.has_rival(context, a, rule, &ages))
            }
    }

    /// Whether something else came into force at one of these times, and takes its turn with `rule` by age.
    fn has_rival(&self, context: EvalContext, bearer: ItemId, rule: &Rule, ages: &std::ops::Range<u64>) -> bool {
        let (game, world, code) = (&*self.game, &self.state.world, self.game.code());
        let competes = |other: &Rule| match (rule.kind, other.kind) {
            (RuleKind::Continuous(own), RuleKind::Continuous(theirs)) => {
                let shares = |(layer, _): &_| code.continuous[theirs].parts.iter().any(|(other, _)| other == layer);
                code.continuous[own].parts.iter().any(shares)
            }
            // Added rules come after those of all cards, but for continuous effects.
            _ if matches!(other.home, Home::Added(_)) || !goes_by_age(code, other) => false,
            _ => {
                let reaches =
                    |outer: &Rule, inner: &Rule| code.chain(outer.operation).any(|link| link == inner.operation);
                rule.timing() == other.timing() && (reaches(rule, other) || reaches(other, rule))
            }
        };
        let is_rival = |&item: &ItemId| {
            // What a card out of sight does is a secret.
            !self.state.sees(game, world.deciding(), item)
                || context.printed_on(item).any(|&other| competes(&code.rules[other]))
                    && !(game.schema().card_of(item) == game.schema().card_of(bearer)
                        && self.are_alike(context, item, bearer))
        };
        let is_between = |&item: &ItemId| world.is_in_play(game, item) && ages.contains(&world.since(item));
        let mut added = world.added.iter().filter(|added| ages.contains(&added.serial));
        world.items(game).filter(is_between).any(|item| is_rival(&item))
            || added.any(|added| game.rules.added_by(added.addition).iter().any(|&other| competes(&code.rules[other])))
    }

    /// Whether something that the deciding player cannot see could single this card out. The answer rests only on what
    /// they can see.
    fn may_differ_in_secret(&self, card: ItemId) -> bool {
        let (game, state, seat) = (&*self.game, &self.state, self.deciding());
        let is_closed = |&id: &_| {
            let (property, is_unreadable) =
                (&game.schema().properties[id], |holder| !state.world.readers(game, id, holder).has(seat));
            match property.ty.sort {
                Sort::Item(_) => state.world.holders(game, property.holder).into_iter().any(is_unreadable),
                _ => is_unreadable(card.into()),
            }
        };
        let picks_in_secret = |frame: &Frame| {
            let is_secret = |(step, _): &(Step, _)| matches!(step, Step::Pick(pick) if pick.manner.in_secret && matches!(pick.selection.among.ty.sort, Sort::Item(_)));
            frame.body().is_some_and(|body| game.code().bodies[body].steps.iter().any(is_secret))
        };
        let keeps_in_secret =
            |added: &Added| !added.seen_by.has(seat) && !game.code().additions[added.addition].keeps.is_empty();
        let is_open_to_others = || state.world.seats().any(|other| other != seat && state.sees(game, other, card));
        game.distinctions.hidden_marks.iter().any(is_closed)
            || (game.distinctions.counts_secret_picks
                || state.frames.iter().any(picks_in_secret)
                || state.world.added.iter().any(keeps_in_secret))
                && is_open_to_others()
    }
}

/// Whether the age of a rule's card says when the rule takes its turn among those of other cards.
fn goes_by_age(code: &Code, rule: &Rule) -> bool {
    match (rule.kind, rule.home) {
        (_, Home::Card(_, Reach::Itself)) => false,
        // Players order replacements, and what goes on the stack. Steps are ordered by chance.
        (RuleKind::Trigger(timing, body), _) => {
            timing != Timing::Instead && !code.bodies[body].pushes && rule.step.is_none()
        }
        (kind, _) => matches!(kind, RuleKind::Preference | RuleKind::Continuous(_)),
    }
}
