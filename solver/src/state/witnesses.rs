//! Which seats see a card, or may read a value.
//!
//! A seat *sees* a card that lies open to it, or that it has looked at in the running effect. That decides which picks
//! are random, and what `why` may use. It *knows* of a card that it saw earlier and has not lost track of.

use cardlaw_lang::english::spaced;
use cardlaw_lang::ids::*;
use cardlaw_lang::program::*;
use cardlaw_lang::value::Value;

use crate::state::{Operation, State, World};
use crate::tables::Tables;

const GONE: &str = "an entry that has left the stack";

impl World {
    /// The seats that may read one holder's property, given that they see the holder.
    pub fn readers(&self, game: &Tables, id: PropertyId, holder: Value) -> Seats {
        let property = &game.schema().properties[id];
        let owner = match property.holder {
            Holder::Item(_) => {
                holder.item().and_then(|item| self.controller(game, item).or_else(|| self.past(item)?.controller))
            }
            Holder::Zone => holder.zone().and_then(|zone| game.places[zone].owner),
            _ => holder.seat(),
        };
        game.schema().audience(property.visibility, owner)
    }
}

impl State {
    /// The seats that see a card.
    #[inline]
    pub fn witnesses(&self, game: &Tables, item: ItemId) -> Seats {
        let zone = self.world.location(item);
        if game.schema().is_past(item) {
            return self.world.past(item).map_or(Seats::NONE, |past| past.seen_by);
        }
        let place = &game.places[zone];
        let is_on_show = place.top_visible && self.world.top(game, zone) == Some(item)
            || Some(zone) == game.schema().outside && game.schema().is_sample(item);
        let viewers = match self.world.is_face_down(game, item) {
            true => game.schema().peekers(zone),
            false if is_on_show => return Seats::ALL,
            false => place.viewers,
        };
        self.looked.iter().filter(|(seen, _)| *seen == item).fold(viewers, |all, (_, seats)| all | *seats)
    }

    #[inline(always)]
    pub fn sees(&self, game: &Tables, seat: Seat, item: ItemId) -> bool {
        game.places[self.world.location(item)].viewers.has(seat) && game.schema().face_down.is_none()
            || self.witnesses(game, item).has(seat)
    }

    /// The seats that see all the cards among these values.
    pub fn witnesses_of(&self, game: &Tables, values: &[Value]) -> Seats {
        values.iter().filter_map(|value| value.item()).fold(Seats::ALL, |all, item| all & self.witnesses(game, item))
    }

    /// The card that an operation moves, and those who will see it where it goes.
    pub fn arrival(&self, game: &Tables, operation: &Operation) -> Option<(ItemId, Seats)> {
        let (schema, action) = (game.schema(), operation.current());
        let zone = action.arguments[parameter::DESTINATION].zone()?;
        let lands_face_up = schema.zone_kind(zone).top_visible && operation.depth().is_none() && self.batch.depth == 0;
        let viewers = if lands_face_up { Seats::ALL } else { schema.viewers(zone) };
        Some((action.moved()?, if operation.circumstances.is_face_down { schema.peekers(zone) } else { viewers }))
    }

    /// "P1's Trap", "P2's Cast (Oak Bear)". The stack is public, but a card that lies hidden is left unnamed.
    pub fn entry_words(&self, game: &Tables, entry: Value) -> String {
        let Some((start, name, card)) = self.entry_parts(game, entry) else { return GONE.to_owned() };
        let card = card.filter(|card| *card != name).map(|card| format!(" ({card})"));
        format!("{start}{name}{}", card.unwrap_or_default())
    }

    /// The same in a sentence: "P1's Trap", "P2's Oak Bear".
    pub fn entry_name(&self, game: &Tables, entry: Value) -> String {
        let Some((start, name, card)) = self.entry_parts(game, entry) else { return GONE.to_owned() };
        let is_trigger = self.world.entry(entry).is_some_and(|entry| entry.is_trigger);
        match card {
            Some(card) if is_trigger && card == name => format!("{start}{card} trigger"),
            Some(card) if is_trigger => format!("{start}{name} on {card}"),
            Some(card) => format!("{start}{card}"),
            None => format!("{start}{}", spaced(&name)),
        }
    }

    fn entry_parts<'g>(&self, game: &'g Tables, entry: Value) -> Option<(String, String, Option<&'g str>)> {
        let (schema, entry) = (game.schema(), self.world.entry(entry)?);
        let card = entry.card.item().filter(|&card| self.witnesses(game, card) == Seats::ALL);
        let copy = if entry.is_copy { "copy of " } else { "" };
        let start = format!("{}'s {copy}", schema.show(entry.originator(), Sort::Player));
        Some((start, schema.show(entry.name, Sort::Text), card.map(|card| schema.item_name(card))))
    }
}
