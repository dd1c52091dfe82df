//! Properties and parameters, as a game declares them.

use std::ops::RangeInclusive;

use super::types::{Sort, Type};
use crate::ids::*;
use crate::value::Value;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Visibility {
    #[default]
    Everyone,
    Owner,
    Team,
    /// Everyone but the owner.
    Others,
    Nobody,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holder {
    State,
    Player,
    /// Of one kind, or of any.
    Item(Option<KindId>),
    Zone,
    /// The values of one `define tag`.
    Tag(TagSetId),
}

impl Holder {
    /// `State` is no value, and stands as `empty`.
    pub fn sort(self) -> Sort {
        match self {
            Holder::State => Sort::Any,
            Holder::Player => Sort::Player,
            Holder::Item(kind) => Sort::Item(kind),
            Holder::Zone => Sort::Zone,
            Holder::Tag(set) => Sort::Tag(Some(set)),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Property {
    pub holder: Holder,
    pub name: String,
    pub ty: Type,
    pub computed: bool,
    /// Whether some card gives it a formula of its own.
    pub has_own_formulas: bool,
    /// A single value is a list of one.
    pub default: Vec<Value>,
    pub range: Option<RangeInclusive<i64>>,
    pub visibility: Visibility,
    /// Whether it starts over when its card changes zone.
    pub resets: bool,
    /// It starts over on entering any of these.
    pub resets_on: Vec<StateId>,
    /// What the table calls it, if it is `shown` whether or not anything assigns to it.
    pub label: Option<String>,
    /// The decimal places that it is displayed with.
    pub places: Option<u32>,
    /// What a sentence calls it, if its name will not do.
    pub called: Option<String>,
    /// Whether its changes stay out of the log.
    pub is_silent: bool,
}

impl Property {
    /// "Mana Crystals".
    pub fn term(&self) -> String {
        self.called.as_ref().or(self.label.as_ref()).cloned().unwrap_or_else(|| crate::english::spaced(&self.name))
    }

    /// What it says, if it is a Boolean.
    pub fn claim(&self) -> crate::english::Claim {
        crate::english::Claim::of(&self.term(), self.holder == Holder::State)
    }

    /// A value of it, if it is displayed rounded.
    pub fn rounded(&self, value: Value) -> Option<String> {
        Some(crate::value::show_rounded(value.number()?, self.places?))
    }

    /// The nearest value that it can hold.
    #[inline]
    pub fn nearest(&self, value: Value) -> Value {
        let nearest =
            self.range.as_ref().zip(value.number()).map(|(range, number)| number.clamp(*range.start(), *range.end()));
        nearest.and_then(Value::from_number).unwrap_or(value)
    }

    pub fn new(holder: Holder, name: &str, ty: Type, default: Vec<Value>) -> Property {
        Property {
            holder,
            name: name.to_owned(),
            ty,
            computed: false,
            has_own_formulas: false,
            default,
            range: None,
            visibility: Visibility::Everyone,
            resets: false,
            resets_on: Vec::new(),
            label: None,
            places: None,
            called: None,
            is_silent: name.starts_with('_'),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parameter {
    pub name: String,
    pub sort: Sort,
    pub range: Option<RangeInclusive<i64>>,
    /// Whether it has a range that is worked out in play, and so is among the code's `ranges`.
    pub has_live_range: bool,
}

/// What a function takes and gives.
#[derive(Clone, Debug)]
pub struct Signature {
    pub parameters: Vec<(String, Type)>,
    pub result: Type,
}

impl Parameter {
    /// What it holds, if it is a set.
    pub fn set_of(&self) -> Option<Sort> {
        if let Sort::List(element) = self.sort { Some(element.sort()) } else { None }
    }

    pub fn new(name: &str, sort: Sort) -> Parameter {
        Parameter { name: name.to_owned(), sort, range: None, has_live_range: false }
    }

    pub fn has_range(&self) -> bool {
        self.range.is_some() || self.has_live_range
    }

    /// Whether its values can be listed.
    pub fn is_finite(&self) -> bool {
        self.has_range() || !matches!(self.sort, Sort::Number | Sort::Decimal | Sort::Text | Sort::ZoneName | Sort::Any)
    }
}
