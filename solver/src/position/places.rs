//! Picks by place. An answer that would name a card which the player cannot see names its zone, and how far down it lies.

use cardlaw_lang::ids::*;
use cardlaw_lang::program::parameter::CARD;
use cardlaw_lang::value::Value;

use super::Position;
use crate::state::Action;

impl Position {
    pub(crate) fn picks_by_place(&self) -> bool {
        self.state.question.as_ref().is_some_and(|question| question.by_place)
    }

    /// An answer as the deciding player is offered it.
    pub(crate) fn by_place(&self, action: Action) -> Action {
        let is_hidden = |&card: &ItemId| !self.state.sees(&self.game, self.deciding(), card);
        let card =
            action.arguments[CARD].item().filter(|_| action.operation == OperationId::PICK && self.picks_by_place());
        let Some((card, zone)) = card.filter(is_hidden).map(|card| (card, self.location(card))) else { return action };
        let depth = self.contents(zone).position(|other| other == card);
        action.with(CARD, zone.into()).with(Action::PLACE, depth.map(|depth| Value::from_count(depth + 1)).into())
    }

    /// The same answer, with the card that lies at its place.
    pub(crate) fn unveiled(&self, action: Action) -> Action {
        let Some((zone, place)) = action.place().filter(|_| self.picks_by_place()) else { return action };
        let card = self.contents(zone).nth(place.wrapping_sub(1));
        card.map_or(action, |card| action.with(CARD, card.into()).with(Action::PLACE, Value::EMPTY))
    }

    /// Their order must not tell which card is which, so they go by place.
    #[cold]
    pub(super) fn veil_moves(&mut self) {
        let mut moves: Vec<Action> = self.moves.iter().map(|&action| self.by_place(action)).collect();
        moves.sort_by_key(|action| (action.operation, action.place()));
        self.moves = moves;
    }
}
