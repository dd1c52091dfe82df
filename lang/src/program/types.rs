//! The types of values.

use crate::ids::{KindId, TagSetId};

/// The type of one value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sort {
    Number,
    Decimal,
    Text,
    Boolean,
    /// Of one set, or of any.
    Tag(Option<TagSetId>),
    Player,
    /// Of one kind, or of any.
    Item(Option<KindId>),
    Zone,
    /// Text that must be some zone's name.
    ZoneName,
    State,
    /// Something on the stack.
    Entry,
    /// Not known yet: the type of `empty`, and of what `Pick` takes.
    Any,
    /// Stands in for a value whose mistake is already reported, and fits everywhere.
    Broken,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Type {
    pub sort: Sort,
    pub list: bool,
}

impl Sort {
    pub const fn one(self) -> Type {
        Type { sort: self, list: false }
    }

    pub const fn many(self) -> Type {
        Type { sort: self, list: true }
    }

    /// The narrowest sort that holds both, if their values can stand in for each other as they are.
    pub fn common(self, other: Sort) -> Option<Sort> {
        match (self, other) {
            _ if self == other => Some(self),
            (Sort::Broken, _) | (_, Sort::Broken) => Some(Sort::Broken),
            (Sort::Any, known) | (known, Sort::Any) => Some(known),
            (Sort::Item(_), Sort::Item(_)) => Some(Sort::Item(None)),
            (Sort::Tag(None), Sort::Tag(_)) | (Sort::Tag(_), Sort::Tag(None)) => Some(Sort::Tag(None)),
            (Sort::Text, Sort::ZoneName) | (Sort::ZoneName, Sort::Text) => Some(Sort::Text),
            _ => None,
        }
    }
}

impl Type {
    pub const NUMBER: Type = Sort::Number.one();
    pub const DECIMAL: Type = Sort::Decimal.one();
    pub const TEXT: Type = Sort::Text.one();
    pub const BOOLEAN: Type = Sort::Boolean.one();
    pub const PLAYER: Type = Sort::Player.one();
    pub const ITEM: Type = Sort::Item(None).one();
    pub const ITEMS: Type = Sort::Item(None).many();
    pub const ZONE: Type = Sort::Zone.one();
    pub const STATE: Type = Sort::State.one();
    pub const ENTRY: Type = Sort::Entry.one();
    pub const ANY: Type = Sort::Any.one();
    pub const BROKEN: Type = Sort::Broken.one();

    pub fn common(self, other: Type) -> Option<Type> {
        match self.sort.common(other.sort)? {
            Sort::Broken => Some(Type::BROKEN),
            sort => (self.list == other.list).then_some(Type { sort, list: self.list }),
        }
    }

    pub fn is_broken(self) -> bool {
        self.sort == Sort::Broken
    }

    pub fn is_item(self) -> bool {
        matches!(self, Type { sort: Sort::Item(_), list: false })
    }
}
