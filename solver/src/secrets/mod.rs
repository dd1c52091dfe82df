//! What each seat may be told.
//!
//! A seat *sees* a card that lies open to it, or that it has looked at in the running effect. That decides which picks
//! are random, and what `why` may use. It *knows* of a card that it saw earlier and has not lost track of: `knowledge`
//! follows that for views and logs. `sight` tells whether a value depends on anything that a seat does not see.
//! `imagining` deals a game that a seat could not tell from the real one.

mod imagining;
mod knowledge;
mod sight;

use cardlaw_lang::ids::*;
use cardlaw_lang::program::{Holder, Seats};
use cardlaw_lang::value::Value;
pub use knowledge::{Knowledge, Passage, Pointing, SecretRound, Veiled};
pub use sight::Sight;

use crate::game::Game;
use crate::run::State;

impl State {
    /// The seats that see a card.
    #[inline]
    pub fn witnesses(&self, game: &Game, item: ItemId) -> Seats {
        let (schema, zone) = (game.schema(), self.world.location(item));
        if schema.zone_kind(zone).top_visible && self.world.top(game, zone) == Some(item) {
            return Seats::ALL;
        }
        self.looked.iter().filter(|(seen, _)| *seen == item).fold(schema.viewers(zone), |all, (_, seats)| all | *seats)
    }

    #[inline]
    pub fn sees(&self, game: &Game, seat: Seat, item: ItemId) -> bool {
        self.witnesses(game, item).has(seat)
    }

    /// The seats that see all the cards among these values.
    pub fn witnesses_of(&self, game: &Game, values: &[Value]) -> Seats {
        values.iter().filter_map(|value| value.item()).fold(Seats::ALL, |all, item| all & self.witnesses(game, item))
    }

    /// The seats that may read one holder's property, given that they see the holder.
    pub fn readers(&self, game: &Game, id: PropertyId, holder: Value) -> Seats {
        let property = &game.schema().properties[id];
        let owner = match property.holder {
            Holder::Item(_) => holder.item().and_then(|item| self.world.controller(game, item)),
            _ => holder.seat(),
        };
        game.schema().audience(property.visibility, owner)
    }
}
