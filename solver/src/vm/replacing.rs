//! `instead of`: which replacements match an operation, and which of them applies.

use cardlaw_lang::ids::Seat;
use cardlaw_lang::program::*;

use super::costs::Trial;
use super::execute::Next;
use crate::compile::{Label, Query, Site};
use crate::state::{Action, Cited, Entry, Firing, Lineage, LoggedAction, Operation, Source, State};
use crate::tables::Role;
use crate::vm::{EvalContext, Machine};

impl Machine<'_> {
    /// A batch happens at once, so its replacements are those of the cards that were in play before it.
    fn replacements_of(&mut self, site: &Site, operation: &Operation) -> Vec<Firing> {
        let (mut firings, State { batch, world, .. }) = (self.take_firings(site), &*self.state);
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
        self.log_to(|state| {
            LoggedAction::logged(game, state, operation, |deed| {
                Entry::Replaced(deed, Cited::new(game, state, firing.instance))
            })
        });
        self.claim(&firing);
        self.state.lineages.push((firing.instance, lineage));
        self.fire(&Firing { lineage: Lineage(Some(self.state.lineages.len() as u32 - 1)), ..firing });
        Next::Wait(replaced)
    }
}
