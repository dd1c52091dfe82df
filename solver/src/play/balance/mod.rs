//! Paired games that differ only in whether one seat has one card.
//!
//! A `survey` finds out how seats come by each card. A `trial` then plays one game, and forks it once for each card.

mod survey;
mod trial;

use cardlaw_lang::ids::*;
pub use survey::Survey;

use crate::position::Position;

/// How a seat is kept from having a card.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    /// It could take the card from a shared zone, and from then on may not.
    Denied,
    /// It was about to be dealt the card, which changes places with another in its pile.
    Exchanged,
    /// Its deck list has others of its cards in place of this one.
    Replaced,
}

/// Why a card has no pairs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Unmeasured {
    NotListed,
    StartsInPlay,
}

/// What having the card made of one game, for its seat.
#[derive(Clone, Copy, Debug)]
pub struct Pair {
    pub card: CardId,
    /// 1 if only the game with the card was won, and -1 if only the other was.
    pub wins: i8,
    /// The gain in lead.
    pub points: f64,
    /// Whether the bot was made to take the card.
    pub is_forced: bool,
}

/// How far a card has come towards being a seat's.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Hold {
    None,
    /// It is in a pile of the seat's that the seat cannot see.
    Unseen,
    Had,
}

impl Position {
    /// A card that has passed through a seat's zones counts, until another seat has it. With no rivals, so does any in sight.
    fn hold(&self, seat: Seat, item: ItemId) -> Hold {
        let (world, schema) = (&self.state.world, self.game.schema());
        let (place, is_own) = (&self.game.places[world.location(item)], world.last_controller(item) == Some(seat));
        let has_rivals = || world.seats().any(|other| !schema.team(seat).has(other));
        match is_own {
            true if place.owner == Some(seat) && !place.viewers.has(seat) => Hold::Unseen,
            true => Hold::Had,
            false
                if world.location(item) != ZoneId::INPUT
                    && !has_rivals()
                    && self.state.sees(&self.game, seat, item) =>
            {
                Hold::Had
            }
            false => Hold::None,
        }
    }

    /// The cards that a move names in the shared zones, with those zones.
    fn wares<'a>(&'a self, action: &'a crate::state::Action) -> impl Iterator<Item = (CardId, ZoneId)> + 'a {
        let shared = action.items().filter(|&item| self.game.places[self.location(item)].owner.is_none());
        shared.map(|item| (self.game.schema().card_of(item), self.location(item)))
    }
}
