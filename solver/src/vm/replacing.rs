//! `instead of`: which replacements match an operation, and which of them applies.

use crate::state::Overlay;
use cardlaw_lang::ids::Seat;
use cardlaw_lang::ids::{ItemId, ZoneId};
use cardlaw_lang::program::*;

use super::costs::Trial;
use super::execute::Next;
use crate::compile::{Label, Query, Site};
use crate::state::{Action, Cited, Entry, Firing, Lineage, Operation, Source, State};
use crate::tables::Role;
use crate::vm::{EvalContext, Machine};

impl EvalContext<'_> {
    /// The card that an operation brings into play, and where to.
    fn arrival(self, chain: &[Action]) -> Option<(ItemId, ZoneId)> {
        let mut last = *chain.last()?;
        if let Some((operation, routine)) = self.game.library().arrival(last.operation) {
            let arguments =
                self.call(routine, &last.arguments, |_, own| std::array::from_fn(|at| own.result(routine, at)));
            last = *self.chain(Action { operation: *operation, arguments }).last()?;
        }
        let (card, parent) = (last.moved()?, last.arguments[parameter::DESTINATION].zone()?);
        let zone = *self.game.schema().zones[parent].leaves.first()?;
        let arrives = self.game.places[zone].in_play && !self.world.is_in_play(self.game, card);
        (arrives && !self.game.schema().is_past(card)).then_some((card, zone))
    }

    fn as_it_would_be(self, card: ItemId, zone: ZoneId) -> Option<Overlay> {
        let mut world = self.world.clone();
        world.try_out(self.game, card, zone);
        let mut overlay = self.overlay()?.clone();
        overlay.adopt(card.into(), EvalContext { world: &world, ..self }.overlay()?);
        Some(overlay)
    }
}

impl Machine<'_> {
    /// A batch happens at once, so its replacements are those of the cards that were in play before it.
    fn replacements_of(&mut self, site: &Site, operation: &Operation) -> Vec<Firing> {
        let is_foreseen = self.game.foresees(operation.current().operation);
        let mut firings = if is_foreseen { self.replacements_of_arrival(operation) } else { self.take_firings(site) };
        let State { batch, world, .. } = &*self.state;
        if batch.depth == 0 {
            return firings;
        }
        let has_moved =
            |firing: &Firing| matches!(firing.instance.source, Source::Card(card) if world.since(card) > batch.since);
        let needs_play =
            |firing: &Firing| matches!(self.game.code().rules[firing.instance.rule].home, Home::Card(_, Reach::InPlay));
        firings.retain(|firing| !(has_moved(firing) && needs_play(firing)));
        let chain = self.context().chain(*operation.current());
        if let Some(before) = batch.before.as_deref().filter(|before| before.has_items_of(&chain)) {
            let (context, mut matches) = (EvalContext { world: before, ..self.context() }, Vec::new());
            context.match_link(&chain, 0, Query::all(Role::Instead, operation.cause), &mut matches);
            let earlier = context.firings(&chain, &mut matches, Lineage::default());
            firings.extend(earlier.into_iter().filter(|firing| has_moved(firing) && needs_play(firing)));
        }
        firings
    }

    /// Matches them with the arriving card as the layers would leave it in play, and all else as it is.
    fn replacements_of_arrival(&self, operation: &Operation) -> Vec<Firing> {
        let (context, mut matches) = (self.context(), Vec::new());
        let chain = context.chain(*operation.current());
        let overlay = context.arrival(&chain).and_then(|(card, zone)| context.as_it_would_be(card, zone));
        let context = EvalContext { partial: overlay.as_ref(), ..context };
        context.match_link(&chain, 0, Query::all(Role::Instead, operation.cause), &mut matches);
        let firings = context.firings(&chain, &mut matches, self.frame().lineage);
        super::shaping::repeated(context.shape(&operation.chain, operation.cause, firings))
    }

    /// Whom an operation affects, and so who orders its replacements.
    fn affected(&self, operation: &Operation) -> Seat {
        let declared = |action: &Action| {
            self.context()
                .call(self.game.library().affected(action.operation)?, &action.arguments, |value, _| value.seat())
        };
        operation
            .chain
            .iter()
            .rev()
            .find_map(declared)
            .or(operation.current().player())
            .unwrap_or(self.state.world.active())
    }

    /// Starts an `instead of` trigger that did not itself lead to this operation, or asks which.
    #[inline(never)]
    pub(super) fn replace(&mut self, site: &Site, again: Label, replaced: Label) -> Next {
        let (operation, lineage) = (&self.operation(site), self.frame().lineage);
        let mut firings = self.replacements_of(site, operation);
        // A move must be affordable even if something would replace it, so the operation on trial goes ahead.
        let is_on_trial = matches!(self.trial, Trial::Running(_)) && self.state.frames.len() == 1;
        firings.retain(|firing| !is_on_trial && !self.state.is_led_to_by(lineage, firing.instance));
        let is_first = |firing: &Firing| self.game.code().rules[firing.instance.rule].is_first;
        if firings.iter().any(is_first) {
            firings.retain(|firing| is_first(firing));
        }
        if firings.is_empty() {
            return Next::Onward;
        }
        let Some(chosen) = self.order(self.affected(operation), &firings, "the replacement that applies next") else {
            return Next::Wait(again);
        };
        let firing = firings.swap_remove(chosen);
        let game = self.game;
        self.log_deed(operation, |performed, state| {
            Entry::Replaced(performed, Cited::new(game, state, firing.instance))
        });
        self.claim(&firing);
        self.state.lineages.push((firing.instance, lineage));
        self.fire(&Firing { lineage: Lineage { replaced: self.state.lineages.len() as u32, ..lineage }, ..firing });
        Next::Wait(replaced)
    }
}
