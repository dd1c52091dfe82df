//! What an effect's steps need beside assignments and picks: calls, new items, deals, rolls and looks.

use cardlaw_lang::ids::*;
use cardlaw_lang::program::parameter::{CARD, SOURCE};
use cardlaw_lang::program::*;
use cardlaw_lang::source::Span;
use cardlaw_lang::value::{DECIMAL_SCALE, Value};

use crate::compile::{Link, ListSlot, Site, Slot};
use crate::state::{Draw, Entry, FIRST_LOCAL, FIRST_OWN_LIST, Frame, Paying, Pointing, Start};
use crate::vm::{Fault, Machine};

impl Machine<'_> {
    #[inline(always)]
    pub(super) fn call(&mut self, site: &Site, again: bool) {
        let (action, Frame { mut lineage, paying, .. }) = (site.links[0].action(self.slots()), *self.frame());
        // `again` forgets that this replacement led to it.
        if again && let Some(at) = lineage.replaced.checked_sub(1) {
            lineage.replaced = self.state.lineages[at as usize].1.replaced;
        }
        let frame = self.start_operation(&[action], Start::Step, lineage);
        frame.circumstances = site.circumstances.unwrap_or_default();
        frame.paying = if paying == Paying::No { paying } else { Paying::ForCaller };
    }

    /// Fills in the first copy of a card that the rules let through, or else the first.
    #[inline(never)]
    pub(super) fn choose_copy(&mut self, link: &Link, copies: ListSlot, position: usize, from_anywhere: bool) {
        let (template, copies, context) = (link.action(self.slots()), self.list_mut(copies).clone(), self.context());
        let fits = |copy: &&Value| {
            let mut action = template.with(position, **copy);
            if let (true, Some(card)) = (from_anywhere, action.arguments[CARD].item()) {
                action.arguments[SOURCE] = context.world.location(card).into();
            }
            context.lets_through(&context.chain(action), Cause::Effect)
        };
        let chosen = copies.iter().find(fits).or(copies.first()).copied();
        self.set(link.arguments[position], chosen.into());
    }

    #[inline(never)]
    pub(super) fn create(&mut self, card: Slot, original: Value, zone: Value, step: usize, span: Span) {
        let (Step::Perform(Call { repetition: Repetition::Create(made, count), .. }), _) = &self.body().steps[step]
        else {
            return;
        };
        // A game that creates by value can create every card, so their places are their ids.
        let creatable = match made {
            Made::Named(place) => Some(*place),
            _ => original.item().map(|item| self.game.schema().card_of(item).index()),
        };
        let Some((zone, creatable)) = zone.zone().zip(creatable) else { return self.set(card, Value::EMPTY) };
        let Some(item) = self.state.world.create(self.game, creatable) else {
            return self.set(card, self.meter.fail(Fault::TooManyItems, span));
        };
        if let (Made::Copy(_), Some(original)) = (made, original.item()) {
            self.state.world.copy_properties(self.game, original, item);
        }
        self.set(card, item.into());
        if let Some(observer) = self.observer.filter(|_| self.is_watched) {
            let values: Vec<&Expr> = [count].into_iter().chain(made.original()).collect();
            observer.after_creation(self.game, self.state, item, &values, zone);
        }
    }

    /// Lists the zones that a deal goes to, and bounds its rounds.
    #[inline(never)]
    pub(super) fn list_hands(&mut self, list: ListSlot, first: Value, kind: ZoneKindId, rounds: Slot) {
        let mut hands = std::mem::take(self.list_mut(list));
        let seats = first.seat().into_iter().flat_map(|first| self.state.world.round(first, false));
        hands.extend(seats.map(|seat| Value::from(self.game.schema().zone(kind, Some(seat)))));
        // Nothing refills the pile during a deal, so one round more than it holds is enough to fall short.
        let most = self.get(rounds).count().min(self.state.world.item_count() + 1);
        self.set(rounds, Value::from_count(most));
        *self.list_mut(list) = hands;
    }

    #[inline(never)]
    pub(super) fn roll(&mut self, [low, high]: [Value; 2], is_decimal: bool, is_depth: bool) -> Value {
        let mut bounds = low.number().zip(high.number());
        if is_depth {
            let deepest = if is_decimal { DECIMAL_SCALE } else { i64::MAX };
            bounds = bounds.map(|bounds| self.mend_depths(self.register(Register::ACTOR), bounds, deepest));
        }
        let rolled = bounds.filter(|(low, high)| low <= high).map(|(from, to)| {
            let (low, high) = (from, to - i64::from(is_decimal && from < to));
            let given = self.state.given_draw(|| Draw::Roll { low, high, is_decimal });
            given.map_or_else(|| self.state.rng.between(low, high), |above| low.wrapping_add_unsigned(above))
        });
        rolled.and_then(Value::from_number).into()
    }

    /// Puts each name's value by, as its length and then its elements.
    #[inline(never)]
    pub(super) fn stash(&mut self, list: ListSlot, step: usize) {
        let (Step::Stash { names, .. }, _) = &self.body().steps[step] else { return };
        let mut values = std::mem::take(self.list_mut(list));
        for &name in names {
            values.push(Value::from_count(self.named(name).len()));
            values.extend_from_slice(self.named(name));
        }
        *self.list_mut(list) = values;
    }

    #[inline(never)]
    pub(super) fn unstash(&mut self, list: ListSlot, step: usize) {
        let (Step::Unstash { names, .. }, _) = &self.body().steps[step] else { return };
        let (mut values, mut next) = (std::mem::take(self.list_mut(list)), 0);
        for &name in names {
            let own = &values[next + 1..][..values[next].count()];
            match name {
                Variable::Register(register) => self.set(Slot::at(register.index()), own[0]),
                Variable::Local(local) => self.set(Slot::at(FIRST_LOCAL + local), own[0]),
                Variable::List(named) => own.clone_into(self.list_mut(ListSlot::at(FIRST_OWN_LIST + named))),
            }
            next += 1 + own.len();
        }
        values.drain(..next);
        *self.list_mut(list) = values;
    }

    #[inline(never)]
    pub(super) fn show(&mut self, player: Value, list: ListSlot, to_all: bool, pointing: Pointing) {
        let Some(player) = player.seat() else { return self.set_done(false) };
        let (game, cards) = (self.game, std::mem::take(self.list_mut(list)));
        let seats = if to_all { Seats::ALL } else { player.into() };
        for card in cards.iter().filter_map(|card| card.item()) {
            if let Some(knowledge) = &mut self.state.knowledge {
                knowledge.show(card, seats, pointing);
            }
            match self.state.looked.iter_mut().find(|(seen, _)| *seen == card) {
                Some((_, earlier)) => *earlier = *earlier | seats,
                None => self.state.looked.push((card, seats)),
            }
        }
        self.note(|state| Entry::Shown {
            player,
            cards: cards.clone(),
            to_all,
            seen_by: state.witnesses_of(game, &cards),
        });
        *self.list_mut(list) = cards;
    }
}
