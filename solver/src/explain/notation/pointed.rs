//! Moves as people point at them, on a table that is drawn.

use cardlaw_lang::ids::{ItemId, OperationId, Seat, ZoneId};
use cardlaw_lang::program::{Register, Sort, parameter};
use cardlaw_lang::value::Value;

use super::combinations;
use crate::explain::why::ReasonKind;
use crate::position::{Position, Solver};
use crate::state::{Action, Asking};
use crate::vm::Meter;
use crate::watch::{Evaluator, Sight};

/// An operation with more forms than this is not listed among the refused moves.
const MOST_REFUSED: usize = 400;

impl Position {
    /// The values that the deciding player is offered for one argument, sorted.
    pub(super) fn domain(&self, operation: OperationId, position: usize) -> Vec<Value> {
        let Some(range) = self.game.code().ranges.get(&(operation, position)) else {
            return self.state.world.domain(&self.game, operation, position);
        };
        let meter = Meter::default();
        let eval = Evaluator::new(self.context(&meter));
        eval.set(Register(0), self.deciding().into());
        eval.collect(range)
    }

    /// The deciding player's moves, legal or not, that have these among their arguments, in this order.
    pub fn attempts_with(&self, pointed: &[Value], reader: Option<Seat>) -> Vec<Action> {
        let schema = self.game.schema();
        let is_picking = self.state.question.as_ref().is_some_and(|open| !matches!(open.asking, Asking::Offer));
        let attempts = |operation: OperationId| {
            let (parameters, mut left) = (&schema.operations[operation], pointed.iter().peekable());
            let options = |at: usize| match left.next_if(|value| schema.is_of(**value, parameters[at].sort)) {
                Some(value) => vec![*value],
                None => self.without_secret_items(self.domain(operation, at), reader),
            };
            let options: Vec<Vec<Value>> = (1..if is_picking { 2 } else { parameters.len() }).map(options).collect();
            if left.peek().is_none() { combinations(self.template(operation), 1, &options) } else { Vec::new() }
        };
        let operations = if is_picking { vec![OperationId::PICK] } else { self.game.code().offered() };
        operations.into_iter().flat_map(attempts).collect()
    }

    /// Leaves out the items that were created out of a seat's sight, since it cannot know which cards those are.
    pub(super) fn without_secret_items(&self, mut values: Vec<Value>, seat: Option<Seat>) -> Vec<Value> {
        if let Some(seat) = seat {
            let is_secret = |item: ItemId| item.creatable().is_some() && !self.state.sees(&self.game, seat, item);
            values.retain(|value| !value.item().is_some_and(is_secret));
        }
        values
    }

    /// If a move is a shortcut for moving a card, and its player can tell from where to where: those two zones.
    pub fn ends_of(&self, action: &Action) -> Option<[ZoneId; 2]> {
        let meter = Meter::default();
        let chain = self.context(&meter).chain(*action);
        let sight = Sight::new(self.context(&meter), &self.state, action.player());
        let last = chain.last().filter(|last| last.operation == OperationId::MOVE)?;
        let ends = [last.arguments[parameter::SOURCE].zone()?, last.arguments[parameter::DESTINATION].zone()?];
        (sight.known_links(&chain) == chain.len()).then_some(ends)
    }

    /// The word that a move's words start with.
    pub fn verb(&self, action: &Action) -> String {
        self.game.operation_term(action.operation)
    }

    /// Whether any move that could be tried now takes a card.
    pub fn takes_cards(&self) -> bool {
        self.state.question.is_some()
            || self.game.code().offered().into_iter().any(|operation| self.takes_card(operation))
    }

    fn takes_card(&self, operation: OperationId) -> bool {
        self.game.schema().operations[operation].iter().any(|parameter| parameter.sort.one().is_item())
    }

    /// The moves with no card to point at, and no number to choose, that something permits, and a rule then stops.
    pub fn refused_moves(&self, solver: &mut Solver, reader: Option<Seat>) -> Vec<Action> {
        let is_choosing = self.state.question.is_none() && !self.moves.is_empty();
        let takes_number = |operation: OperationId| {
            self.game.schema().operations[operation].iter().any(|own| own.sort == Sort::Number)
        };
        let has_no_card =
            |&operation: &OperationId| is_choosing && !self.takes_card(operation) && !takes_number(operation);
        let forms = self.game.code().offered().into_iter().filter(has_no_card).map(|own| self.every_attempt(own));
        let is_refused = |action: &Action| {
            let is_unoffered = |kind: ReasonKind| matches!(kind, ReasonKind::NoPermission | ReasonKind::BuiltIn);
            !self.moves.contains(action)
                && self
                    .explain(solver, *action, reader)
                    .is_ok_and(|answer| !answer.reasons.iter().any(|reason| is_unoffered(reason.kind)))
        };
        forms.filter(|forms| forms.len() <= MOST_REFUSED).flatten().filter(is_refused).collect()
    }
}
