//! Small ids for everything that a game declares, and the tables that they index.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

use rustc_hash::FxHashMap;

pub use crate::span::FileId;
use crate::span::Span;

/// A position in a [`List`] or [`Table`].
pub trait Id: Copy {
    fn from_index(index: usize) -> Self;
    fn to_index(self) -> usize;
}

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident $(& $mask:expr)?,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub u32);

        impl $name {
            #[inline]
            pub const fn at(index: usize) -> Self {
                Self(index as u32)
            }

            #[inline]
            pub const fn index(self) -> usize {
                (self.0 $(& $mask)?) as usize
            }
        }

        impl Id for $name {
            #[inline]
            fn from_index(index: usize) -> Self {
                Self::at(index)
            }

            #[inline]
            fn to_index(self) -> usize {
                self.index()
            }
        }
    )*};
}

ids! {
    TextId,
    TagId,
    /// The card types, the reasons, the zone types, or one `define tag`.
    TagSetId,
    /// One `define zone`, which may stand for a zone at every seat.
    ZoneKindId,
    /// One seat's zone, a shared zone, or `*.Zone`.
    ZoneId,
    /// A kind of item: `Card`, or one that an `ItemDefinition:` declares.
    KindId,
    /// One `Card:` block, with all its copies.
    CardId,
    /// One copy of a card. The id of one that was created in play also says which card it is.
    ItemId & ((1 << ItemId::INDEX_BITS) - 1),
    /// A player, counted from 0.
    Seat,
    PropertyId,
    OptionId,
    StateId,
    GroupId,
    OperationId,
    RelationId,
    FunctionId,
    /// A relation, a card type, or the exceptions to a card type.
    PredicateId,
    ClauseId,
    StratumId,
    /// One rule sentence or trigger.
    RuleId,
    RuleNameId,
    /// One `add rule` sentence.
    AdditionId,
    BodyId,
    LayerId,
    /// One `continuously` block.
    ContinuousId,
    CheckId,
    /// Something on the stack, numbered as they come.
    EntryId,
    /// A list that is the argument of a move. It lasts until the next move between effects.
    SetId,
    /// One pattern whose events are counted.
    CounterId,
}

impl ItemId {
    const INDEX_BITS: u32 = 17;
    /// How many different cards a game can create.
    pub const CREATABLE: usize = (1 << (u32::BITS - Self::INDEX_BITS)) - 1;

    /// The item at `index`, made from the card at this place among those that the game creates.
    pub fn created(index: usize, creatable: usize) -> ItemId {
        ItemId((creatable as u32 + 1) << Self::INDEX_BITS | index as u32)
    }

    #[inline]
    pub fn creatable(self) -> Option<usize> {
        (self.0 >> Self::INDEX_BITS).checked_sub(1).map(|place| place as usize)
    }
}

/// A vector indexed by one kind of id.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct List<I, T> {
    entries: Vec<T>,
    id: PhantomData<I>,
}

impl<I, T> Default for List<I, T> {
    fn default() -> Self {
        Self { entries: Vec::new(), id: PhantomData }
    }
}

impl<I: Id, T> List<I, T> {
    pub fn push(&mut self, entry: T) -> I {
        self.entries.push(entry);
        I::from_index(self.entries.len() - 1)
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub fn truncate(&mut self, len: usize) {
        self.entries.truncate(len);
    }

    pub fn ids(&self) -> impl DoubleEndedIterator<Item = I> + Clone + use<I, T> {
        (0..self.entries.len()).map(I::from_index)
    }

    pub fn values(&self) -> std::slice::Iter<'_, T> {
        self.entries.iter()
    }

    pub fn iter(&self) -> impl Iterator<Item = (I, &T)> {
        self.ids().zip(&self.entries)
    }
}

impl<I, T> FromIterator<T> for List<I, T> {
    fn from_iter<E: IntoIterator<Item = T>>(entries: E) -> Self {
        Self { entries: entries.into_iter().collect(), id: PhantomData }
    }
}

impl<I: Id, T> Index<I> for List<I, T> {
    type Output = T;

    #[inline]
    fn index(&self, id: I) -> &T {
        &self.entries[id.to_index()]
    }
}

impl<I: Id, T> IndexMut<I> for List<I, T> {
    #[inline]
    fn index_mut(&mut self, id: I) -> &mut T {
        &mut self.entries[id.to_index()]
    }
}

/// One name space: a [`List`] whose entries have names and the places that declared them.
#[derive(Clone, Debug)]
pub struct Table<I, T = ()> {
    entries: List<I, T>,
    declared: List<I, (String, Span)>,
    by_name: FxHashMap<String, I>,
}

impl<I, T> Default for Table<I, T> {
    fn default() -> Self {
        Self { entries: List::default(), declared: List::default(), by_name: FxHashMap::default() }
    }
}

impl<I: Id, T> Table<I, T> {
    /// Adds an entry, or returns the one that already has this name.
    pub fn intern(&mut self, name: &str, span: Span, entry: T) -> I {
        self.find(name).unwrap_or_else(|| {
            let id = self.entries.push(entry);
            self.declared.push((name.to_owned(), span));
            self.by_name.insert(name.to_owned(), id);
            id
        })
    }

    /// Adds an entry that goes by the name of an earlier one, and that no name finds.
    pub fn add_namesake(&mut self, earlier: I, entry: T) -> I {
        self.declared.push(self.declared[earlier].clone());
        self.entries.push(entry)
    }

    pub fn find(&self, name: &str) -> Option<I> {
        self.by_name.get(name).copied()
    }

    pub fn name(&self, id: I) -> &str {
        &self.declared[id].0
    }

    pub fn span(&self, id: I) -> Span {
        self.declared[id].1
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.declared.values().map(|(name, _)| name.as_str())
    }
}

impl<I, T> std::ops::Deref for Table<I, T> {
    type Target = List<I, T>;

    #[inline]
    fn deref(&self) -> &List<I, T> {
        &self.entries
    }
}

impl<I: Id, T> Table<I, T> {
    pub fn entry_mut(&mut self, id: I) -> &mut T {
        &mut self.entries[id]
    }
}
