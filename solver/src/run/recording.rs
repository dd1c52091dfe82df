//! Counts events for `State.History`.

use cardlaw_lang::ids::*;
use cardlaw_lang::program::*;

use super::{Machine, Operation, scene};
use crate::action::Action;
use crate::eval::Eval;
use crate::log::Counted;
use crate::secrets::Sight;

impl Machine<'_> {
    /// Counts the operation for each history pattern that it matches, as things are just before it happens.
    #[inline]
    pub(super) fn record(&mut self, operation: &Operation) {
        let game = self.game;
        for action in &operation.chain {
            for &id in &game.rules.counters[action.operation] {
                let (counter, eval) = (&game.code().counters[id], scene!(self).eval());
                eval.load(Register::FIRST_EVENT, &action.arguments);
                if counter.cause.is_some_and(|cause| cause != operation.cause) {
                    continue;
                }
                let unsure = if self.log.is_some() { self.unsure_of(counter, &eval, operation) } else { Seats::NONE };
                if eval.holds(&counter.matches) {
                    let kept = std::array::from_fn(|at| {
                        counter.keeps.get(at).filter(|value| !value.ty.list).map(|value| eval.value(value)).into()
                    });
                    let tally = self.state.world.record(game, id, kept);
                    self.log_count(tally, action, operation);
                }
                if let Some(knowledge) = self.state.knowledge.as_mut().filter(|_| unsure != Seats::NONE) {
                    knowledge.cloud(id, unsure);
                }
            }
        }
    }

    /// The card that the operation moves, and those who will see it where it goes.
    fn arrival(&self, operation: &Operation) -> Option<(ItemId, Seats)> {
        let (schema, action) = (self.game.schema(), operation.current());
        let zone = action.arguments[parameter::DESTINATION].zone()?;
        let lands_face_up =
            schema.zone_kind(zone).top_visible && operation.depth == super::Depth::Top && self.state.batch.depth == 0;
        Some((action.moved()?, if lands_face_up { Seats::ALL } else { schema.viewers(zone) }))
    }

    fn log_count(&mut self, tally: usize, action: &Action, operation: &Operation) {
        if self.log.is_some() {
            let arriving = self.arrival(operation).map_or(Seats::NONE, |(_, seats)| seats);
            let seen_by = self.state.witnesses_of(self.game, &action.arguments) | arriving;
            self.log.iter_mut().for_each(|log| log.count(Counted { tally, action: *action, seen_by }));
        }
    }

    /// The seats that cannot tell how the operation counts.
    fn unsure_of(&self, counter: &Counter, eval: &Eval, operation: &Operation) -> Seats {
        let is_unsure = |&seat: &Seat| {
            let mut sight = Sight::new(eval.scene, self.state, Some(seat));
            sight.turning_up = self.arrival(operation).filter(|(_, seats)| seats.has(seat)).map(|(card, _)| card);
            let is_untold = operation.is_secret && operation.current().player() != Some(seat);
            is_untold || [&counter.matches].into_iter().chain(&counter.keeps).any(|value| sight.is_secret(eval, value))
        };
        self.state.world.seats().filter(is_unsure).collect()
    }
}
