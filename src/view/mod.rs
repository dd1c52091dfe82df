//! What one seat knows, as typed values. They serialise as the `view` of `cardlaw pipe`.

mod cards;
mod reading;
mod value;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use cards::Card;
use serde::{Serialize, Serializer};
pub use value::Value;
pub(crate) use value::ValueReader;
use value::seat_name;

/// Properties as the table words them, by their labels. Those with nothing to say are left out.
pub type Stats = BTreeMap<String, String>;

/// The properties that play can change and that the seat may read, by their names.
pub type Values = BTreeMap<String, Value>;

/// All that one seat knows, and nothing else. Seats are counted from 0.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct View {
    /// Whose view it is.
    #[serde(serialize_with = "seat_name")]
    pub player: usize,
    /// The current state's name.
    pub phase: String,
    /// Whose turn it is.
    #[serde(serialize_with = "seat_name")]
    pub active: usize,
    /// Who decides now.
    #[serde(serialize_with = "seat_name_or_null")]
    pub deciding: Option<usize>,
    /// The open pick or option, if this seat is the one asked.
    pub prompt: Option<String>,
    /// Of `State`, the shared zones and the tags.
    pub stats: Stats,
    /// Of `State`.
    pub values: Values,
    /// The shared zones.
    pub zones: Vec<Zone>,
    /// Every seat, in order.
    pub seats: Vec<Seat>,
    /// The entries on the stack, top first.
    pub stack: Vec<String>,
    /// The names of the rules that effects have added.
    pub rules: Vec<String>,
    /// What the seat has been told since the turn began.
    pub messages: Vec<String>,
    /// The panels in force.
    pub panels: Vec<Panel>,
    /// The cards that lay out their options.
    pub choices: Vec<Choice>,
    /// The game so far, a sentence to a string.
    pub log: Vec<String>,
}

fn seat_name_or_null<S: Serializer>(seat: &Option<usize>, serializer: S) -> Result<S::Ok, S::Error> {
    seat.map(Value::Seat).serialize(serializer)
}

/// One seat's part of the table.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Seat {
    /// Whose it is.
    #[serde(serialize_with = "seat_name")]
    pub player: usize,
    /// Of the player and their zones.
    pub stats: Stats,
    /// Of the player.
    pub values: Values,
    /// Their zones.
    pub zones: Vec<Zone>,
}

impl Seat {
    /// The zone of this name, such as `Hand`.
    pub fn zone(&self, name: &str) -> Option<&Zone> {
        self.zones.iter().find(|zone| zone.name == name)
    }
}

/// A zone with no sub-zones.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Zone {
    /// Such as `Hand`.
    pub name: String,
    /// The zone that it is a part of.
    pub parent: Option<String>,
    /// Those that the seat knows to be there: from the top down, and then those of unknown depth.
    pub cards: Vec<KnownCard>,
    /// The same, with like ones together.
    pub piles: Vec<Pile>,
    /// How many other cards it holds.
    pub hidden: usize,
    /// What has been pointed out about its cards.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub hints: Vec<Hint>,
}

/// One copy of a card that the seat sees or remembers.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct KnownCard {
    /// The card's name.
    pub name: String,
    /// Whether it lies open to the seat.
    pub seen: bool,
    /// How many cards lie on it, if the seat knows.
    pub depth: Option<usize>,
    /// Where it differs from its print.
    pub changes: Stats,
    /// The values that differ from the printed ones, if it is seen.
    #[serde(skip_serializing_if = "Values::is_empty")]
    pub values: Values,
    /// What is printed on it. In JSON, that is in the list of cards.
    #[serde(skip)]
    pub printed: Arc<Card>,
}

impl KnownCard {
    /// A property as it is now, as far as the seat knows.
    pub fn value(&self, property: &str) -> Option<&Value> {
        self.values.get(property).or_else(|| self.printed.values.get(property))
    }
}

/// Like cards in one zone.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Pile {
    /// The card's name.
    pub name: String,
    /// How many the seat knows of.
    pub count: usize,
    /// Where they differ from their print.
    pub changes: Stats,
}

/// What the seat has been told of the card at one place.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Hint {
    /// How many cards lie on it.
    pub depth: usize,
    /// Such as `Colour is Red`.
    pub facts: Vec<String>,
}

/// A `define panel`, as it reads now.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Panel {
    /// Its heading.
    pub title: String,
    /// Its text.
    pub lines: Vec<String>,
    /// Whether it belongs with the table.
    pub shown: bool,
}

/// A card that lays out its options.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Choice {
    /// The card's name.
    pub card: String,
    /// Its `Heading`, or else its name.
    pub heading: String,
    /// Its text as it reads now.
    pub description: String,
    /// In the card's order.
    pub options: Vec<CardOption>,
}

/// One option of a [`Choice`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct CardOption {
    /// The text to give to `play` or `why`.
    pub r#move: String,
    /// Its label.
    pub label: String,
    /// Its `saying`, or else its label.
    pub text: String,
    /// Why it is disabled.
    pub refusal: Option<String>,
}
