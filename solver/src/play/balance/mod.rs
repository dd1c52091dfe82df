//! Paired games that differ only in whether one seat has one card.
//!
//! A `survey` works out from `card_flow` how seats come by each card. A `trial` then plays one game, and forks it once for each card.

mod card_flow;
mod survey;
mod trial;

use cardlaw_lang::ids::*;
pub use survey::Survey;

use crate::position::Position;
use crate::state::Action;

/// How a seat is kept from having a card.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    /// It could take the card from a shared zone, and from then on may not.
    Denied,
    /// It was about to be dealt the card, which changes places with another in its pile.
    Exchanged,
    /// It starts with the card every time, and has others of its starting cards in place of this one.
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

impl Position {
    /// The cards that a move names in the shared zones, with those zones.
    fn wares<'a>(&'a self, action: &'a Action) -> impl Iterator<Item = (ItemId, ZoneId)> + 'a {
        let placed = action.items().map(|item| (item, self.location(item)));
        placed.filter(|(_, zone)| self.game.places[*zone].owner.is_none())
    }
}
