//! A move that takes a set: putting one to the rules, building it pick by pick, and making the move.

use cardlaw_lang::ids::*;
use cardlaw_lang::limits;
use cardlaw_lang::program::parameter::CARD;
use cardlaw_lang::source::Span;
use cardlaw_lang::value::Value;

use crate::compile::ListSlot;
use crate::state::{Action, Outcome, Start, State};
use crate::tables::Tables;
use crate::vm::{EvalContext, Machine};

/// The ids from here on are of the meter's sets, and not of the world's.
pub(super) const FIRST_TRIED: u32 = 1 << 31;

impl State {
    /// The move that the running opener leads to, as yet with no set.
    pub fn opened_move(&self, game: &Tables, operation: OperationId) -> (Action, usize) {
        let position = game.schema().operations[operation].len() - 1;
        let given = self.frames.last().map_or(&[][..], |frame| &self.names(frame)[..position]);
        (Action::new(operation, given), position)
    }
}

impl EvalContext<'_> {
    /// Whether crepe calls the move legal with this set, and its cost can be paid.
    pub(super) fn admits(self, (action, position): (Action, usize), members: &[Value]) -> bool {
        let depth = self.meter.tried_sets.borrow().len() as u32;
        self.meter.tried_sets.borrow_mut().push(members.to_vec());
        let action = action.with(position, SetId(FIRST_TRIED + depth).into());
        let is_legal = self.examine_offered(action).verdict.legal && !self.falls_short(&[action]);
        self.meter.tried_sets.borrow_mut().pop();
        is_legal
    }
}

impl Machine<'_> {
    #[inline(never)]
    pub(super) fn pack(&mut self, list: ListSlot, span: Span) -> Value {
        let members = std::mem::take(self.list_mut(list));
        let set = self.state.world.hold_set(&members);
        self.meter.bound(
            self.state.world.held_members(),
            limits::VALUES,
            "elements in the lists given to operations",
            span,
        );
        *self.list_mut(list) = members;
        set
    }

    /// Hands an answer straight to the pick that asked.
    #[inline(never)]
    pub(super) fn build_set(&mut self, answer: Action) {
        if let Some((question, asker)) = self.state.question.as_ref().zip(self.state.frames.last_mut()) {
            asker.resume = question.answered;
        }
        self.close_question();
        self.state.outcome = Outcome { operation: answer.operation, done: true, value: answer.arguments[CARD] };
    }

    /// From here on it is as if the player had named the whole set.
    #[inline(never)]
    pub(super) fn choose_set(&mut self, operation: OperationId, list: ListSlot, span: Span) {
        let ((action, position), set) = (self.state.opened_move(self.game, operation), self.pack(list, span));
        let action = action.with(position, set);
        if let Some(census) = &mut self.census {
            census.note_set(self.game, &action, self.state.world.members(set));
        }
        self.spend_rules_behind(action);
        self.start_operation(&[action], Start::Chosen, self.frame().lineage);
    }
}
