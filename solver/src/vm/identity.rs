//! What is kept of a card that moves: what `Former` reads, and the card as it was, for the names that stay behind.

use cardlaw_lang::ids::*;
use cardlaw_lang::program::*;
use cardlaw_lang::value::Value;

use super::machine::Machine;
use super::{EvalContext, Fault};
use crate::state::{Departure, Following, Former, Past, World};

impl EvalContext<'_> {
    fn former_members(self, card: ItemId) -> Former {
        let read = |(at, member): (usize, &Expr)| {
            self.values_from(self.game.library().former(at), card.into(), member.ty.list).into_vec()
        };
        let members = &self.game.code().formers;
        (!members.is_empty()).then(|| members.iter().enumerate().map(read).collect())
    }

    /// All but who sees it.
    fn last_known(self, card: ItemId) -> Past {
        let (schema, code) = (self.game.schema(), self.game.code());
        let mut aspects: Vec<_> = self.overlay().into_iter().flat_map(|overlay| overlay.of(card.into())).collect();
        let has_formula = |&id: &PropertyId| {
            code.layered[id] && code.formulas[id].is_some() && matches!(schema.properties[id].holder, Holder::Item(_))
        };
        for aspect in schema.properties.ids().filter(has_formula).map(Aspect::Property) {
            if !self.meter.has_failed() && aspects.iter().all(|(own, _)| *own != aspect) {
                let values = self.aspect(aspect, card.into());
                // The formula may make no sense for this card, and nothing has asked for it yet.
                aspects.extend(self.meter.take_fault().is_none().then_some((aspect, values)));
            }
        }

        let has_facts = !code.logic.clauses.is_empty();
        Past {
            zone: self.world.location(card),
            controller: self.controller(card),
            types: if has_facts { self.types(card).collect() } else { Vec::new() },
            earlier: self.world.formers.get(card.index()).cloned().flatten(),
            aspects,
            ..Past::default()
        }
    }
}

impl Machine<'_> {
    /// Keeps what will be read of a card that is about to move, as it was before the open batch.
    #[inline(never)]
    pub(super) fn note_former(&mut self, card: Value, destination: Value) {
        let Some(card) = card.item().filter(|&card| destination != self.state.world.location(card).into()) else {
            return;
        };
        let before = self.state.batch.before.clone().filter(|before| card.index() < before.item_count());
        let former = EvalContext { world: before.as_deref().unwrap_or(&self.state.world), ..self.context() }
            .former_members(card);
        if let Some(zone) = destination.zone().filter(|_| self.game.schema().has_new_objects) {
            self.depart(card, zone, before.as_deref(), &former);
        }
        if let Some(members) = former {
            self.state.world.note_former(self.game, card, members);
        }
    }

    /// Makes the card as it was, if a name will stay with that.
    fn depart(&mut self, card: ItemId, destination: ZoneId, before: Option<&World>, former: &Former) {
        let (game, state, value) = (self.game, &*self.state, Value::from(card));
        // The events of a batch that takes cards out of play are matched with those cards still there.
        let is_in_batch = || {
            state.world.is_in_play(game, card)
                || state.batch.events.iter().flat_map(|event| &event.chain).any(|link| link.arguments.contains(&value))
        };
        let is_named = state.world.holds_name(value)
            || state.waiting.iter().any(|firing| firing.names(value))
            || state.batch.depth > 0 && is_in_batch();
        if !is_named || game.schema().keeps_object(state.world.location(card), destination) {
            return;
        }

        let has_moved = |before: &&World| {
            before.location(card) != state.world.location(card)
                || state.batch.departures.iter().any(|own| own.card == value)
        };
        let then = before.filter(|before| !has_moved(before));
        let past = EvalContext { world: then.unwrap_or(&state.world), ..self.context() }.last_known(card);
        let past = Past { seen_by: state.witnesses(game, card), ..past };
        let (time, events, waiting) = (state.world.now(), state.batch.events.len(), Some(state.waiting.len()));
        let past = self.add_past(card, then, past, former.clone());
        self.state.batch.departures.push(Departure { card: value, past, time, events, waiting });
    }

    fn add_past(&mut self, card: ItemId, then: Option<&World>, past: Past, former: Former) -> Value {
        let item = self.state.world.add_past(self.game, card, then, past, former);
        item.map_or_else(|| self.meter.fail(Fault::TooManyItems, self.game.schema().declared_at), Value::from)
    }

    /// The triggers that this very move has set off go on naming the card.
    #[inline(never)]
    pub(super) fn let_go(&mut self) {
        let state = &mut *self.state;
        if let Some(departure) = state.batch.departures.last_mut()
            && let Some(waiting) = departure.waiting.take()
        {
            state.world.let_go(self.game, departure.card, departure.past);
            state.waiting.iter_mut().take(waiting).for_each(|firing| firing.let_go(departure));
        }
        state.world.stop_following(Following::OneMove);
    }

    #[inline(never)]
    pub(super) fn let_go_late(&mut self) {
        if self.state.batch.depth == 0 {
            for Departure { card, past, time, .. } in self.state.batch.departures.drain(..) {
                self.state.world.let_rules_go(self.game, card, past, true, time);
            }
        }
    }

    /// An item whose `Former` is, for good, what the card's was when its trigger matched.
    #[inline(never)]
    pub(super) fn recall(&mut self, card: Value) -> Value {
        let (Some(item), world) = (card.item(), &self.state.world) else { return Value::EMPTY };
        let former = world
            .past(item)
            .map_or_else(|| world.formers.get(item.index()).cloned().flatten(), |past| past.earlier.clone());
        let past = Past { seen_by: self.state.witnesses(self.game, item), ..Past::default() };
        self.add_past(item, None, past, former)
    }
}
