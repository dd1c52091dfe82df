//! `instead of`: which replacements match an operation, and which of them applies.

use cardlaw_lang::ids::Seat;
use cardlaw_lang::program::*;

use super::{Firing, Lineage, Machine, Operation, Stage, State};
use crate::action::Action;
use crate::eval::Scene;
use crate::in_force::{Role, Source};
use crate::log::{Cited, Deed, Entry};

impl Machine<'_> {
    /// A batch happens at once, so its replacements are those of the cards that were in play before it.
    fn replacements_of(&self, operation: &Operation) -> super::triggers::Firings {
        let (mut firings, State { batch, world, .. }) = (self.triggers_of(operation, Role::Instead), &*self.state);
        if batch.depth == 0 {
            return firings;
        }
        let has_moved =
            |firing: &Firing| matches!(firing.instance.source, Source::Card(card) if world.since(card) > batch.since);
        let needs_play =
            |firing: &Firing| matches!(self.game.code().rules[firing.instance.rule].home, Home::Card(_, Reach::InPlay));
        firings.retain(|firing| !(has_moved(firing) && needs_play(firing)));
        let chain = self.scene().chain(*operation.current());
        if let Some(before) = batch.before.as_deref().filter(|before| before.has_items_of(&chain)) {
            let earlier = Scene { world: before, ..self.scene() }.triggers(
                &chain[0],
                || chain[chain.len() - 1],
                operation.cause,
                Role::Instead,
            );
            firings.extend(earlier.into_iter().filter(|firing| has_moved(firing) && needs_play(firing)));
        }
        firings
    }

    /// Whom an operation affects, and so who orders its replacements.
    fn affected(&self, operation: &Operation) -> Seat {
        let declared = |action: &Action| {
            let eval = self.scene().eval();
            eval.load(Register(0), &action.arguments);
            eval.value(self.game.code().affects[action.operation].as_ref()?).seat()
        };
        operation
            .chain
            .iter()
            .rev()
            .find_map(declared)
            .or(operation.current().player())
            .unwrap_or(self.state.world.active())
    }

    /// Starts an `instead of` trigger that did not itself lead to this operation, or asks which. Gives whether any matched.
    pub(super) fn replace(&mut self, operation: &mut Operation) -> bool {
        let mut firings = self.replacements_of(operation);
        firings.retain(|firing| !self.state.is_led_to_by(operation.lineage, firing.instance));
        let is_first = |firing: &Firing| self.game.code().rules[firing.instance.rule].is_first;
        if firings.iter().any(is_first) {
            firings.retain(|firing| is_first(firing));
        }
        if firings.is_empty() {
            return false;
        }
        let Some(chosen) = self.order(self.affected(operation), &firings, "the replacement that applies next") else {
            operation.stage = Stage::Replacing;
            return true;
        };
        let firing = firings.swap_remove(chosen);
        let game = self.game;
        self.confide(|state| {
            Deed::logged(game, state, operation, |deed| Entry::Replaced(deed, Cited::new(game, state, firing.instance)))
        });
        self.claim(&firing);
        self.state.lineages.push((firing.instance, operation.lineage));
        self.fire(Firing { lineage: Lineage(Some(self.state.lineages.len() as u32 - 1)), ..firing });
        operation.stage = Stage::Replaced;
        true
    }
}
