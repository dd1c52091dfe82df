//! The values of the language, as Rust's.

use cardlaw_lang::ids::{ItemId, Seat};
use cardlaw_lang::program::{Schema, Sort, Type, sets_in};
use cardlaw_lang::value::{self as lang, DECIMAL_SCALE};
use serde::{Serialize, Serializer};

/// An argument of a move, or the value of a property. In JSON, whatever has a name is its name.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum Value {
    /// `empty`.
    Empty,
    /// A `Number`.
    Number(i64),
    /// A `Decimal`.
    Decimal(f64),
    /// A `Boolean`.
    Boolean(bool),
    /// A `Text`.
    Text(String),
    /// A value of a tag, such as `Spades`.
    Tag(String),
    /// A player, counted from 0.
    Seat(#[serde(serialize_with = "seat_name")] usize),
    /// A card by its name, or `None` if the seat that is looking cannot see it.
    Card(Option<String>),
    /// A zone by its path, such as `P1.Hand`.
    Zone(String),
    /// A card that is picked unseen.
    Place {
        /// The path of its zone.
        zone: String,
        /// How far down it lies, from 1.
        place: usize,
    },
    /// A state of the phase graph.
    Phase(String),
    /// An entry by its place on the stack, from 1 at the top, or `None` once it has left.
    Entry(Option<usize>),
    /// A list, or a set.
    List(Vec<Value>),
}

pub(super) fn seat_name<S: Serializer>(seat: &usize, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(&Seat::at(*seat))
}

/// What it takes to read values.
#[derive(Clone, Copy)]
pub(crate) struct ValueReader<'a> {
    pub schema: &'a Schema,
    pub sees: &'a dyn Fn(ItemId) -> bool,
    pub stack_place: &'a dyn Fn(lang::Value) -> Option<usize>,
}

impl ValueReader<'_> {
    pub fn one(self, value: lang::Value, sort: Sort) -> Value {
        let name = || self.schema.show(value, sort);
        match (value.number(), value.seat(), value.item()) {
            (Some(number), ..) if sort == Sort::Decimal => Value::Decimal(number as f64 / DECIMAL_SCALE as f64),
            (Some(number), ..) => Value::Number(number),
            (_, Some(seat), _) => Value::Seat(seat.index()),
            (.., Some(card)) => Value::Card((self.sees)(card).then(name)),
            _ if value.text().is_some() => Value::Text(name()),
            _ if value.tag().is_some() => Value::Tag(name()),
            _ if value.zone().is_some() => Value::Zone(name()),
            _ if value.state().is_some() => Value::Phase(name()),
            _ if value.entry().is_some() => Value::Entry((self.stack_place)(value)),
            _ if value.is_empty() => Value::Empty,
            _ => Value::Boolean(value == lang::Value::TRUE),
        }
    }

    /// A single value is given as a list of one.
    pub fn of_type(self, values: &[lang::Value], ty: Type) -> Value {
        match ty {
            Type { sort: Sort::List(_), .. } => {
                Value::List(sets_in(values).map(|set| self.of_type(set, ty.element())).collect())
            }
            Type { sort, list: true } => Value::List(values.iter().map(|&value| self.one(value, sort)).collect()),
            Type { sort, .. } => self.one(values.first().copied().unwrap_or_default(), sort),
        }
    }
}
