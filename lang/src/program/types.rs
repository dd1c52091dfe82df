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
    /// Only as the element of a list. Such a list is kept flat, with `empty` after each of its lists.
    List(Element),
    /// Not known yet: the type of `empty`, and of what `Pick` takes.
    Any,
    /// Stands in for a value whose mistake is already reported, and fits everywhere.
    Broken,
}

/// What the lists in a list of lists can hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Element {
    Number,
    Decimal,
    Text,
    Boolean,
    Tag(Option<TagSetId>),
    Player,
    Item(Option<KindId>),
    Zone,
    State,
    Entry,
}

impl Element {
    pub const fn sort(self) -> Sort {
        match self {
            Element::Number => Sort::Number,
            Element::Decimal => Sort::Decimal,
            Element::Text => Sort::Text,
            Element::Boolean => Sort::Boolean,
            Element::Tag(set) => Sort::Tag(set),
            Element::Player => Sort::Player,
            Element::Item(kind) => Sort::Item(kind),
            Element::Zone => Sort::Zone,
            Element::State => Sort::State,
            Element::Entry => Sort::Entry,
        }
    }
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

    /// The sort of a list of these, as the element of another.
    pub fn listed(self) -> Option<Sort> {
        Some(Sort::List(match self {
            Sort::Number => Element::Number,
            Sort::Decimal => Element::Decimal,
            Sort::Text | Sort::ZoneName => Element::Text,
            Sort::Boolean => Element::Boolean,
            Sort::Tag(set) => Element::Tag(set),
            Sort::Player => Element::Player,
            Sort::Item(kind) => Element::Item(kind),
            Sort::Zone => Element::Zone,
            Sort::State => Element::State,
            Sort::Entry => Element::Entry,
            Sort::List(_) | Sort::Any | Sort::Broken => return None,
        }))
    }

    /// The narrowest sort that holds both, if their values can stand in for each other as they are.
    pub fn common(self, other: Sort) -> Option<Sort> {
        match (self, other) {
            _ if self == other => Some(self),
            (Sort::Broken, _) | (_, Sort::Broken) => Some(Sort::Broken),
            (Sort::Any, known) | (known, Sort::Any) => Some(known),
            (Sort::Item(_), Sort::Item(_)) => Some(Sort::Item(None)),
            (Sort::List(a), Sort::List(b)) => a.sort().common(b.sort())?.listed(),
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

    /// Of a list.
    pub fn element(self) -> Type {
        if let Sort::List(inner) = self.sort { inner.sort().many() } else { self.sort.one() }
    }

    /// Whether it is a list of lists.
    #[inline]
    pub fn is_nested(self) -> bool {
        matches!(self.sort, Sort::List(_))
    }

    pub fn is_broken(self) -> bool {
        self.sort == Sort::Broken
    }

    pub fn is_item(self) -> bool {
        matches!(self, Type { sort: Sort::Item(_), list: false })
    }
}
