//! What a game declares: its zones, cards, properties, states and operations.

use std::ops::RangeInclusive;

use rustc_hash::FxHashMap;

use super::properties::{Holder, Parameter, Property, Signature, Visibility};
use super::seats::Seats;
use super::types::{Sort, Type};
use crate::ids::*;
use crate::source::Span;
use crate::value::Value;

#[derive(Debug, Default)]
pub struct Schema {
    pub title: String,
    pub format: crate::format::SaveFormat,
    /// The `define game` sentence. A bundle that is checked on its own has none.
    pub declared_at: Span,
    pub fewest_players: usize,
    pub most_players: usize,
    pub lowest_wins: bool,
    /// Each seat's team, or nothing if the game has none.
    pub teams: Vec<Seats>,
    pub texts: Table<TextId>,
    pub tags: Table<TagId>,
    pub tag_sets: Table<TagSetId, Vec<TagId>>,
    pub labels: FxHashMap<(TagSetId, TagId), TextId>,
    pub zone_kinds: Table<ZoneKindId, ZoneKind>,
    /// Laid out for the most players. The zones of absent seats stay empty.
    pub zones: List<ZoneId, Zone>,
    /// Each kind with the kind that it inherits from.
    pub kinds: Table<KindId, Option<KindId>>,
    pub cards: Table<CardId, Card>,
    /// Those that the game starts with.
    pub items: List<ItemId, CardId>,
    /// The cards that a `create` names.
    pub creatable: Vec<CardId>,
    /// Where cards that move are new objects, every card follows those once more, for the items that stand for a card as
    /// it was. This is the place of the first.
    pub first_past: usize,
    /// Whether the game says `cards that move are new objects.`
    pub has_new_objects: bool,
    /// The zone that each player fills from a deck list.
    pub deck_zone: Option<ZoneKindId>,
    /// `Bring` and `Include`, in a game that has one.
    pub deck_operations: Option<[OperationId; 2]>,
    pub decks: Vec<DeckList>,
    /// Whether anything asks which event made an entry.
    pub asks_of_events: bool,
    /// In a game that creates cards by value, those with no copies. One of each lies outside, for its name to stand for.
    pub samples: Vec<CardId>,
    /// `Card.IsFaceDown`, in a game that turns cards over.
    pub face_down: Option<PropertyId>,
    /// `Card.Image`, in a game that has it as a text.
    pub image: Option<PropertyId>,
    /// Where each card's is written. Its path starts from that file.
    pub image_places: FxHashMap<CardId, Span>,
    /// The zone that `deal` gives cards to.
    pub hand: Option<ZoneKindId>,
    /// Each operation that takes a set, with its opener: the same move without the set, which goes on to pick it.
    pub set_moves: Vec<(OperationId, OperationId)>,
    /// `Input.Outside`, where created items come from. Only a game that creates has it.
    pub outside: Option<ZoneId>,
    /// Named in full, as `Player.Life`.
    pub properties: Table<PropertyId, Property>,
    pub options: Table<OptionId, (Type, Value)>,
    pub states: Table<StateId>,
    pub groups: Table<GroupId, Vec<StateId>>,
    pub operations: Table<OperationId, Vec<Parameter>>,
    pub relations: Table<RelationId, Vec<Parameter>>,
    pub functions: Table<FunctionId, Signature>,
    pub rule_names: Table<RuleNameId>,
    pub layers: Table<LayerId>,
    /// Whether any layer changes what a card's text says.
    pub rewords: bool,
    /// `Push`, `Resolve` and `Cancel`. A game with no stack is free to use those names.
    pub stack: Option<[OperationId; 3]>,
    /// `Use`, likewise, in a game whose cards have an `Effect`.
    pub use_operation: Option<OperationId>,
    /// The labels of those, with `empty` for none. Sorted.
    pub effect_labels: Vec<Value>,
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
    pub const SITS_OUT: Self = Self(6);
    pub const REVERSED: Self = Self(7);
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
    /// Of `Use`.
    pub const EFFECT: usize = 2;
    pub const SOURCE: usize = 3;
    pub const DESTINATION: usize = 4;
    /// No pattern sees this one. It is empty unless the move says `at depth`.
    pub const DEPTH: usize = 5;
    /// Nor these, of a `Shuffle` of part of a zone: its two depths, and whether they are fractions.
    pub const PART: [usize; 3] = [2, 3, 4];
}

#[derive(Clone, Debug, Default)]
pub struct ZoneKind {
    pub parent: Option<ZoneKindId>,
    pub has_sub_zones: bool,
    pub per_player: bool,
    pub visibility: Visibility,
    pub top_visible: bool,
    pub in_play: bool,
    /// The zone that says `all one place`, if it is that one or lies inside it.
    pub place: Option<ZoneKindId>,
    /// Whether its owner sees the cards that lie face down in it.
    pub owner_peeks: bool,
    /// Whether it makes no difference which of its like cards a player takes.
    pub in_piles: bool,
    /// Whether the table shows every seat's zone of this kind together.
    pub in_the_middle: bool,
    /// Of a zone `for each Suit`: that tag, and the sub-zone for its first value. The others follow.
    pub each: Option<(TagSetId, ZoneKindId)>,
    /// Of one of those sub-zones: its value.
    pub tag: Option<TagId>,
    pub types: Vec<TagId>,
    /// What a sentence calls it, if its name will not do.
    pub called: Option<String>,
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

/// The cards that one player brings.
#[derive(Clone, Debug)]
pub struct DeckList {
    /// That of its file, without the ending.
    pub name: String,
    pub file: FileId,
    /// Each card, how many of it, and its line.
    pub lines: Vec<(CardId, usize, Span)>,
}

/// One `Card:` block, or a block of another kind of item.
#[derive(Clone, Debug)]
pub struct Card {
    pub kind: KindId,
    pub first: ItemId,
    /// Those that the game starts with.
    pub copies: usize,
    pub is_created: bool,
    pub categories: Vec<TagId>,
    /// The stored properties that the block sets. A single value is a list of one.
    pub values: Vec<(PropertyId, Vec<Value>)>,
}

impl Card {
    /// Whether its name may mean more items than one, or none.
    #[inline]
    pub fn has_copies(&self) -> bool {
        self.copies != 1 || self.is_created
    }

    pub fn items(&self) -> impl DoubleEndedIterator<Item = ItemId> + Clone + use<> {
        (self.first.index()..self.first.index() + self.copies).map(ItemId::at)
    }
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
    pub fn team(&self, seat: Seat) -> Seats {
        self.teams.get(seat.index()).copied().unwrap_or(seat.into())
    }

    /// What a property's formula calls its holder.
    pub fn holder_name(&self, holder: Holder) -> &str {
        match holder {
            Holder::State => "State",
            Holder::Zone => "Zone",
            _ => self.sort_name(holder.sort()),
        }
    }

    /// Who can see a thing that `owner` has.
    #[inline]
    pub fn audience(&self, visibility: Visibility, owner: Option<Seat>) -> Seats {
        match (visibility, owner) {
            (Visibility::Everyone, _) => Seats::ALL,
            (Visibility::Owner, Some(owner)) => owner.into(),
            (Visibility::Team, Some(owner)) => self.team(owner),
            (Visibility::Others, Some(owner)) => !Seats::from(owner),
            _ => Seats::NONE,
        }
    }

    /// Who can see every card in a zone that has no sub-zones.
    #[inline]
    pub fn viewers(&self, zone: ZoneId) -> Seats {
        self.audience(self.zone_kind(zone).visibility, self.zones[zone].owner)
    }

    /// Who can see a card that lies face down in a zone.
    pub fn peekers(&self, zone: ZoneId) -> Seats {
        let owner = self.zones[zone].owner.filter(|_| self.zone_kind(zone).owner_peeks);
        owner.map_or(Seats::NONE, Seats::from) & self.viewers(zone)
    }

    #[inline]
    pub fn card_of(&self, item: ItemId) -> CardId {
        item.creatable().map_or_else(|| self.items[item], |place| self.creatable[place])
    }

    /// The item outside the game that stands for a card with no copies.
    pub fn sample(&self, card: CardId) -> Option<ItemId> {
        Some(ItemId::created(self.items.len() + self.samples.binary_search(&card).ok()?, self.creatable_place(card)?))
    }

    /// A card's place among those that the game creates.
    pub fn creatable_place(&self, card: CardId) -> Option<usize> {
        self.creatable[..self.first_past].iter().position(|&own| own == card)
    }

    /// Whether an item stands for a card as it was before it moved.
    #[inline(always)]
    pub fn is_past(&self, item: ItemId) -> bool {
        item.creatable().is_some_and(|place| place >= self.first_past)
    }

    /// Whether a card that goes from one zone to another stays the same object.
    pub fn keeps_object(&self, from: ZoneId, to: ZoneId) -> bool {
        let (source, destination) = (self.zone_kind(from), self.zone_kind(to));
        let are_siblings = source.parent.is_some()
            && source.parent == destination.parent
            && self.zones[from].owner == self.zones[to].owner;
        let turns_over =
            are_siblings && source.in_play && destination.in_play && source.visibility != destination.visibility;
        from == to || source.place.is_some() && source.place == destination.place || self.has_new_objects && turns_over
    }

    /// The card that a text is printed on. The texts that layers give are numbered after the cards, and have none.
    pub fn printed_card(&self, text: CardId) -> Option<CardId> {
        (text.index() < self.cards.len()).then_some(text)
    }

    pub fn is_sample(&self, item: ItemId) -> bool {
        (self.items.len()..self.items.len() + self.samples.len()).contains(&item.index())
    }

    pub fn opener_of(&self, operation: OperationId) -> Option<OperationId> {
        self.set_moves.iter().find(|(own, _)| *own == operation).map(|(_, opener)| *opener)
    }

    pub fn opened_by(&self, opener: OperationId) -> Option<OperationId> {
        self.set_moves.iter().find(|(_, own)| *own == opener).map(|(operation, _)| *operation)
    }

    /// How many of a `Score`'s steps make one point.
    pub fn score_scale(&self) -> i64 {
        if self.properties[PropertyId::SCORE].ty == Type::DECIMAL { crate::value::DECIMAL_SCALE } else { 1 }
    }

    /// Whether a move may leave out its last argument, which is then `empty`.
    pub fn may_omit_last(&self, operation: OperationId) -> bool {
        Some(operation) == self.use_operation
            || self.operations[operation].last().is_some_and(|last| last.name == "Reason")
    }

    /// A value's place in its tag, counted from 1.
    #[inline]
    pub fn position(&self, set: TagSetId, value: Value) -> Value {
        self.tag_sets[set].iter().position(|&tag| value == tag.into()).map(|at| Value::from_count(at + 1)).into()
    }

    pub fn label(&self, set: TagSetId, value: Value) -> Value {
        value.tag().and_then(|tag| self.labels.get(&(set, tag)).copied()).into()
    }

    /// The sub-zone of `parent` that is for this value of its tag.
    pub fn zone_for(&self, parent: Value, value: Value) -> Option<ZoneId> {
        let parent = parent.zone()?;
        let (set, first) = self.zone_kind(parent).each?;
        let kind = ZoneKindId::at(first.index() + self.position(set, value).number()? as usize - 1);
        Some(self.zone(kind, self.zones[parent].owner))
    }

    /// Whether `kind` is `ancestor` or inherits from it.
    #[inline]
    pub fn inherits(&self, kind: KindId, ancestor: KindId) -> bool {
        std::iter::successors(Some(kind), |&kind| self.kinds[kind]).any(|kind| kind == ancestor)
    }

    #[inline]
    pub fn is_of_kind(&self, item: ItemId, kind: Option<KindId>) -> bool {
        kind.is_none_or(|kind| self.inherits(self.cards[self.card_of(item)].kind, kind))
    }

    /// The value that a stored property starts with on `card`. A single value is a list of one.
    pub fn printed_value(&self, card: CardId, property: PropertyId) -> &[Value] {
        let card = &self.cards[card];
        match (card.values.iter().find(|(set, _)| *set == property), self.properties[property].holder) {
            (Some((_, value)), _) => value,
            (None, Holder::Item(kind)) if kind.is_none_or(|kind| self.inherits(card.kind, kind)) => {
                &self.properties[property].default
            }
            _ => &[],
        }
    }

    /// Every value of `sort` that a game of `players` starts with, or nothing if there is no end to them.
    pub fn values_of(&self, sort: Sort, range: Option<&RangeInclusive<i64>>, players: usize) -> Option<Vec<Value>> {
        let is_present = |zone: &ZoneId| {
            !self.spans_seats(*zone)
                && Some(*zone) != self.outside
                && self.zones[*zone].owner.is_none_or(|seat| seat.index() < players)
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
            Sort::Entry => Vec::new(),
            Sort::Decimal | Sort::Text | Sort::ZoneName | Sort::List(_) | Sort::Any | Sort::Broken => return None,
        })
    }
}
