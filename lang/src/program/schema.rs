//! What a game declares: its zones, cards, properties, states and operations.

use std::ops::RangeInclusive;

use super::types::{Sort, Type};
use crate::ids::*;
use crate::source::Span;
use crate::value::Value;

#[derive(Debug, Default)]
pub struct Schema {
    pub title: String,
    /// The `define game` sentence. A bundle that is checked on its own has none.
    pub declared_at: Span,
    pub fewest_players: usize,
    pub most_players: usize,
    pub lowest_wins: bool,
    pub texts: Table<TextId>,
    pub tags: Table<TagId>,
    pub tag_sets: Table<TagSetId, Vec<TagId>>,
    pub zone_kinds: Table<ZoneKindId, ZoneKind>,
    /// Laid out for the most players. The zones of absent seats stay empty.
    pub zones: List<ZoneId, Zone>,
    /// Each kind with the kind that it inherits from.
    pub kinds: Table<KindId, Option<KindId>>,
    pub cards: Table<CardId, Card>,
    pub items: List<ItemId, CardId>,
    /// Named in full, as `Player.Life`.
    pub properties: Table<PropertyId, Property>,
    pub options: Table<OptionId, (Type, Value)>,
    pub states: Table<StateId>,
    pub groups: Table<GroupId, Vec<StateId>>,
    pub operations: Table<OperationId, Vec<Parameter>>,
    pub relations: Table<RelationId, Vec<Parameter>>,
    pub rule_names: Table<RuleNameId>,
}

impl TagSetId {
    pub const TYPES: Self = Self(0);
    pub const REASONS: Self = Self(1);
    pub const ZONE_TYPES: Self = Self(2);

    /// Whether `define tag` made this set, which gives its values an order.
    pub fn is_declared(self) -> bool {
        self > Self::ZONE_TYPES
    }
}

impl ZoneKindId {
    pub const INPUT: Self = Self(0);
}

impl ZoneId {
    pub const INPUT: Self = Self(0);
}

impl KindId {
    pub const CARD: Self = Self(0);
}

impl StateId {
    pub const START: Self = Self(0);
    pub const END: Self = Self(1);
}

impl PropertyId {
    pub const NAME: Self = Self(0);
    pub const DESCRIPTION: Self = Self(1);
    /// Empty unless the game sets it.
    pub const OWNER: Self = Self(2);
    pub const SCORE: Self = Self(3);
    pub const HAS_WON: Self = Self(4);
    pub const HAS_LOST: Self = Self(5);
}

impl OperationId {
    pub const MOVE: Self = Self(0);
    pub const TRANSITION: Self = Self(1);
    pub const SHUFFLE: Self = Self(2);
    pub const PICK: Self = Self(3);
    pub const FIND: Self = Self(4);
    pub const DONE: Self = Self(5);
    pub const ACCEPT: Self = Self(6);
    pub const DECLINE: Self = Self(7);

    pub fn is_built_in(self) -> bool {
        self <= Self::DECLINE
    }

    /// Whether only a `picks`, `find` or `option` sentence can bring this operation about.
    pub fn belongs_to_effects(self) -> bool {
        (Self::PICK..=Self::DECLINE).contains(&self)
    }
}

/// The places of `Move`'s parameters. `Pick` and `Find` share the first three.
pub mod parameter {
    pub const ORIGINATOR: usize = 0;
    pub const CARD: usize = 1;
    pub const REASON: usize = 2;
    pub const SOURCE: usize = 3;
    pub const DESTINATION: usize = 4;
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Visibility {
    #[default]
    Everyone,
    Owner,
    Nobody,
}

#[derive(Clone, Debug, Default)]
pub struct ZoneKind {
    pub parent: Option<ZoneKindId>,
    pub has_sub_zones: bool,
    pub per_player: bool,
    pub visibility: Visibility,
    pub in_play: bool,
    pub types: Vec<TagId>,
    /// The shared zone, or `*.Zone`. Each seat's own zone follows it.
    pub first: ZoneId,
}

#[derive(Clone, Debug)]
pub struct Zone {
    pub kind: ZoneKindId,
    pub name: TextId,
    pub owner: Option<Seat>,
    /// The zones that hold its cards, in order: only itself, unless it has sub-zones or spans the seats.
    pub leaves: Vec<ZoneId>,
}

/// One `Card:` block, or a block of another kind of item.
#[derive(Clone, Debug)]
pub struct Card {
    pub kind: KindId,
    pub first: ItemId,
    pub copies: usize,
    pub categories: Vec<TagId>,
    /// The stored properties that the block sets. A single value is a list of one.
    pub values: Vec<(PropertyId, Vec<Value>)>,
}

impl Card {
    pub fn items(&self) -> impl DoubleEndedIterator<Item = ItemId> + Clone + use<> {
        (self.first.index()..self.first.index() + self.copies).map(ItemId::at)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holder {
    State,
    Player,
    /// Of one kind, or of any.
    Item(Option<KindId>),
}

#[derive(Clone, Debug)]
pub struct Property {
    pub holder: Holder,
    pub name: String,
    pub ty: Type,
    pub computed: bool,
    /// A single value is a list of one.
    pub default: Vec<Value>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parameter {
    pub name: String,
    pub sort: Sort,
    pub range: Option<RangeInclusive<i64>>,
}

impl Schema {
    /// `seat`'s zone of this kind. With no seat, the shared zone or `*.Zone`.
    #[inline]
    pub fn zone(&self, kind: ZoneKindId, seat: Option<Seat>) -> ZoneId {
        ZoneId(self.zone_kinds[kind].first.0 + seat.map_or(0, |seat| seat.0 + 1))
    }

    #[inline]
    pub fn zone_kind(&self, zone: ZoneId) -> &ZoneKind {
        &self.zone_kinds[self.zones[zone].kind]
    }

    /// Whether cards lie in this very zone, not in zones that it is made of.
    #[inline]
    pub fn is_leaf(&self, zone: ZoneId) -> bool {
        self.zones[zone].leaves.first() == Some(&zone)
    }

    /// Whether this is `*.Zone`.
    pub fn spans_seats(&self, zone: ZoneId) -> bool {
        self.zone_kind(zone).per_player && self.zones[zone].owner.is_none()
    }

    /// Whether `inner` is `outer` or lies inside it.
    #[inline]
    pub fn is_within(&self, inner: ZoneId, outer: ZoneId) -> bool {
        let (inner, outer) = (&self.zones[inner], &self.zones[outer]);
        (outer.owner.is_none() || outer.owner == inner.owner)
            && self.zone_lineage(inner.kind).any(|kind| kind == outer.kind)
    }

    /// `kind`, its parent, and so on.
    #[inline]
    pub fn zone_lineage(&self, kind: ZoneKindId) -> impl Iterator<Item = ZoneKindId> + '_ {
        std::iter::successors(Some(kind), |&kind| self.zone_kinds[kind].parent)
    }

    #[inline]
    pub fn is_visible(&self, zone: ZoneId, seat: Seat) -> bool {
        match self.zone_kind(zone).visibility {
            Visibility::Everyone => true,
            Visibility::Owner => self.zones[zone].owner == Some(seat),
            Visibility::Nobody => false,
        }
    }

    /// Whether `kind` is `ancestor` or inherits from it.
    #[inline]
    pub fn inherits(&self, kind: KindId, ancestor: KindId) -> bool {
        std::iter::successors(Some(kind), |&kind| self.kinds[kind]).any(|kind| kind == ancestor)
    }

    #[inline]
    pub fn is_of_kind(&self, item: ItemId, kind: Option<KindId>) -> bool {
        kind.is_none_or(|kind| self.inherits(self.cards[self.items[item]].kind, kind))
    }

    /// The value that a stored property starts with on `card`. A single value is a list of one.
    pub fn printed_value(&self, card: CardId, property: PropertyId) -> &[Value] {
        let card = &self.cards[card];
        match (card.values.iter().find(|(set, _)| *set == property), self.properties[property].holder) {
            (Some((_, value)), _) => value,
            (None, Holder::Item(kind)) if self.is_of_kind(card.first, kind) => &self.properties[property].default,
            _ => &[],
        }
    }

    /// Every value of `sort` with `players` at the table, or nothing if there is no end to them.
    pub fn values_of(&self, sort: Sort, range: Option<&RangeInclusive<i64>>, players: usize) -> Option<Vec<Value>> {
        let is_present = |zone: &ZoneId| {
            !self.spans_seats(*zone) && self.zones[*zone].owner.is_none_or(|seat| seat.index() < players)
        };
        Some(match sort {
            Sort::Number => range?.clone().filter_map(Value::from_number).collect(),
            Sort::Boolean => vec![Value::TRUE, Value::FALSE],
            Sort::Tag(Some(set)) => self.tag_sets[set].iter().map(|&tag| tag.into()).collect(),
            Sort::Tag(None) => self.tags.ids().map(Value::from).collect(),
            Sort::Player => (0..players).map(|seat| Seat::at(seat).into()).collect(),
            Sort::Item(kind) => self.items.ids().filter(|&item| self.is_of_kind(item, kind)).map(Value::from).collect(),
            Sort::Zone => self.zones.ids().filter(is_present).map(Value::from).collect(),
            Sort::State => self.states.ids().map(Value::from).collect(),
            Sort::Decimal | Sort::Text | Sort::ZoneName | Sort::Any | Sort::Broken => return None,
        })
    }
}

impl Parameter {
    /// Whether its values can be listed.
    pub fn is_finite(&self) -> bool {
        self.range.is_some()
            || !matches!(self.sort, Sort::Number | Sort::Decimal | Sort::Text | Sort::ZoneName | Sort::Any)
    }
}
