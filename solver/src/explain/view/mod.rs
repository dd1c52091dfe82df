//! The table, as one seat may see it.

mod hints;
mod layout;
mod options;
mod panels;
mod prompt;

use std::borrow::Cow;

use cardlaw_lang::ids::*;
use cardlaw_lang::program::*;
use cardlaw_lang::value::Value;
pub use layout::SortKey;
pub use options::{CardOptions, OptionView};
pub use panels::Panel;

use crate::explain::{Reader, Viewer};
use crate::position::Position;
use crate::state::StackEntry;
use crate::vm::{EvalContext, Game, Meter};

/// A property's name and value.
pub type Stat = (String, String);

#[derive(Clone, Debug)]
pub struct TableView {
    pub phase: String,
    pub active: Seat,
    pub stats: Vec<Stat>,
    /// The shared ones.
    pub zones: Vec<ZoneView>,
    pub seats: Vec<SeatView>,
    /// From the top down, each with its targets.
    pub stack: Vec<(EntryId, String)>,
    /// The named rules that effects have added.
    pub added_rules: Vec<String>,
    /// What the deciding player is being asked, inside an effect.
    pub prompt: Option<String>,
    /// The description of the card that asks.
    pub prompt_context: Option<String>,
    /// What the reader has been told in this turn.
    pub messages: Vec<String>,
    pub panels: Vec<Panel>,
    /// The cards whose effects the reader is now choosing among.
    pub options: Vec<CardOptions>,
}

#[derive(Clone, Debug)]
pub struct SeatView {
    pub seat: Seat,
    pub stats: Vec<Stat>,
    pub zones: Vec<ZoneView>,
}

/// A zone with no sub-zones.
#[derive(Clone, Debug)]
pub struct ZoneView {
    pub zone: ZoneId,
    pub name: String,
    pub parent: Option<String>,
    /// Those that the reader knows to be there: from the top down, and then those of unknown depth.
    pub cards: Vec<CardView>,
    pub hidden: usize,
    /// Whether the reader can see where its cards lie, even those that are face down.
    pub lies_open: bool,
    /// Whether the rules read the order in which they lie here.
    pub is_ordered: bool,
    /// By depth, what the reader has been told of the card there.
    pub hints: Vec<(usize, Vec<String>)>,
}

#[derive(Clone, Debug)]
pub struct CardView {
    /// For finding its moves. It must not be shown: it tells copies apart.
    pub item: ItemId,
    pub name: String,
    /// The properties that are no longer as printed.
    pub changes: Vec<Stat>,
    /// Whether it lies open to the reader, who may otherwise only remember that it is there.
    pub is_seen: bool,
    /// How many cards lie on it, if the reader knows.
    pub depth: Option<usize>,
}

impl ZoneView {
    /// Its like cards, each sort with how many the reader knows of, in the order in which they first come.
    pub fn piles(&self) -> Vec<(&CardView, usize)> {
        let (mut piles, mut places): (Vec<(&CardView, usize)>, _) = (Vec::new(), rustc_hash::FxHashMap::default());
        for card in &self.cards {
            let at = *places.entry((&card.name, &card.changes)).or_insert(piles.len());
            piles.extend((at == piles.len()).then_some((card, 0)));
            piles[at].1 += 1;
        }
        piles
    }
}

/// What is printed on a card.
#[derive(Clone, Debug)]
pub struct CardText {
    pub name: String,
    pub types: Vec<String>,
    pub description: String,
    pub stats: Vec<Stat>,
}

impl Position {
    /// With no seat, the designer's view, which hides nothing.
    pub fn table(&self, seat: Option<Seat>) -> TableView {
        self.table_for(seat.map_or(Viewer::Designer, Viewer::Seat))
    }

    pub fn table_for(&self, viewer: Viewer) -> TableView {
        let (schema, world, reader) = (self.game.schema(), &self.state.world, Reader::of(self, viewer));
        let seat_view = |seat: Seat| SeatView {
            seat,
            stats: [reader.stats(Holder::Player, seat.into()), reader.zone_stats(Some(seat))].concat(),
            zones: reader.zones(Some(seat)),
        };
        let names = world
            .added
            .iter()
            .filter(|added| reader.is_among(added.seen_by))
            .filter_map(|added| self.game.code().additions[added.addition].name);
        let is_asked = reader.is_among(world.deciding().into());
        TableView {
            phase: schema.states.name(world.phase()).to_owned(),
            active: world.active(),
            stats: [reader.stats(Holder::State, Value::EMPTY), reader.tag_stats(), reader.zone_stats(None)].concat(),
            zones: reader.zones(None),
            seats: world.seats().map(seat_view).collect(),
            stack: world.stack().map(|entry| (entry.id, reader.entry(entry))).collect(),
            added_rules: names.map(|name| schema.rule_names.name(name).to_owned()).collect(),
            prompt: reader.speaking_to(None).prompt().filter(|_| is_asked),
            prompt_context: reader.asker_text().filter(|_| is_asked),
            messages: self.log.as_ref().map(|log| log.messages(reader.seats())).unwrap_or_default(),
            panels: reader.panels(),
            options: if is_asked { reader.options() } else { Vec::new() },
        }
    }

    /// A card's description as it reads now.
    pub fn description(&self, card: ItemId, viewer: Viewer) -> String {
        Reader::of(self, viewer).description_at_a_glance(card)
    }

    pub fn card_text(&self, card: CardId) -> CardText {
        self.game.card_text(card)
    }

    /// The properties of `State`, a seat or a card that a seat may read, as they are now.
    pub fn readable_values(&self, seat: Seat, kind: Holder, holder: Value) -> Vec<(PropertyId, Vec<Value>)> {
        let (properties, reader) = (&self.game.schema().properties, Reader::new(self, Some(seat)));
        let is_held = |id: &PropertyId| match kind {
            Holder::Item(_) => matches!(properties[*id].holder, Holder::Item(_)) && self.game.has_property(*id, holder),
            _ => properties[*id].holder == kind,
        };
        let ids = properties.ids().filter(is_held).filter(|&id| reader.may_read(id, holder));
        ids.map(|id| (id, reader.current(id, holder))).collect()
    }

    pub fn sees(&self, seat: Seat, card: ItemId) -> bool {
        self.state.sees(&self.game, seat, card)
    }
}

impl Game {
    pub fn card_text(&self, card: CardId) -> CardText {
        let (schema, meter, mut blank) = (self.schema(), Meter::default(), Cow::Borrowed(&self.blank));
        let create = || schema.creatable_place(card).and_then(|place| blank.to_mut().create(self, place));
        let sample = schema.cards[card].items().next().or_else(create);
        let blank = EvalContext { game: self, world: &blank, meter: &meter, partial: None };
        let shown = |values: &[Value], sort: Sort| {
            values.iter().map(|&value| schema.show(value, sort)).collect::<Vec<_>>().join(", ")
        };
        let own = schema.cards[card].values.iter().filter(|(id, values)| {
            let is_art = Some(*id) == schema.image && cardlaw_lang::source::is_image_name(&shown(values, Sort::Text));
            *id > PropertyId::DESCRIPTION && !is_art
        });
        CardText {
            name: schema.cards.name(card).to_owned(),
            types: sample
                .into_iter()
                .flat_map(|item| blank.types(item))
                .map(|tag| schema.tags.name(tag).to_owned())
                .collect(),
            description: shown(schema.printed_value(card, PropertyId::DESCRIPTION), Sort::Text),
            stats: own
                .map(|(id, values)| {
                    (schema.properties[*id].name.clone(), shown(values, schema.properties[*id].ty.sort))
                })
                .collect(),
        }
    }

    /// Whether a property is shown to those who may read it, even if no layer changes it. A formula must ask to be, since
    /// it may read a secret. A hidden one is for the designer.
    pub(crate) fn puts_on_table(&self, id: PropertyId) -> bool {
        let Property { name, label, visibility, computed, .. } = &self.schema().properties[id];
        let is_book_keeping = name.starts_with('_');
        self.code().assigned[id] && self.code().formulas[id].is_none() && !is_book_keeping
            || label.is_some()
            || *computed && *visibility == Visibility::Nobody
    }
}

impl Reader<'_> {
    /// As the layers leave it.
    fn current(self, id: PropertyId, holder: Value) -> Vec<Value> {
        self.position.context(&Meter::default()).aspect(Aspect::Property(id), holder).into_vec()
    }

    fn entry(self, entry: &StackEntry) -> String {
        let targets: Vec<Value> = entry.aims.iter().map(|aim| aim.target).filter(|target| !target.is_empty()).collect();
        let aimed = (!targets.is_empty()).then(|| format!(", aimed at {}", self.names(&targets, Sort::Any)));
        self.name(entry.id.into(), Sort::Entry) + &aimed.unwrap_or_default()
    }

    fn may_read(self, id: PropertyId, holder: Value) -> bool {
        let (meter, is_listed) = (Meter::default(), self.position.game.puts_on_table(id));
        self.position.context(&meter).shown_to(id, holder, is_listed).is_some_and(|seats| self.is_among(seats))
    }

    fn stat(self, id: PropertyId, values: &[Value]) -> Stat {
        let property = &self.position.game.schema().properties[id];
        let rounded = values.first().and_then(|&value| property.rounded(value));
        (
            property.label.as_ref().unwrap_or(&property.name).clone(),
            rounded.unwrap_or_else(|| self.names(values, property.ty.sort)),
        )
    }

    /// The properties that are `shown`, and the stored ones that can change and have something to say.
    fn stats(self, kind: Holder, holder: Value) -> Vec<Stat> {
        let (schema, code) = (self.position.game.schema(), self.position.game.code());
        let ids =
            schema.properties.ids().filter(|&id| schema.properties[id].holder == kind && self.may_read(id, holder));
        let is_telling = |(id, values): &(PropertyId, Vec<Value>)| match *id {
            PropertyId::HAS_WON | PropertyId::HAS_LOST | PropertyId::SITS_OUT | PropertyId::REVERSED => {
                values == &[Value::TRUE]
            }
            PropertyId::SCORE => code.keeps_score(),
            _ if schema.properties[*id].label.is_some() => true,
            _ if !self.position.game.program.is_own(schema.properties.span(*id))
                && *values == schema.properties[*id].default =>
            {
                false
            }
            _ => values.iter().any(|value| !value.is_empty()),
        };
        ids.map(|id| (id, self.current(id, holder)))
            .filter(is_telling)
            .map(|(id, values)| self.stat(id, &values))
            .collect()
    }

    /// Those of a zone's or a tag's properties that are `shown` or have changed, each with its holder's name in front.
    fn named_stats(self, kind: Holder, holder: Value, name: &str) -> Vec<Stat> {
        let properties = &self.position.game.schema().properties;
        let ids = properties.ids().filter(|&id| properties[id].holder == kind && self.may_read(id, holder));
        let is_telling = |(id, values): &(PropertyId, Vec<Value>)| {
            let is_given = |values: &[Value]| values.iter().any(|value| !value.is_empty());
            let is_changed =
                *values != properties[*id].default && (is_given(values) || is_given(&properties[*id].default));
            if properties[*id].label.is_some() { is_given(values) } else { is_changed }
        };
        let stats =
            ids.map(|id| (id, self.current(id, holder))).filter(is_telling).map(|(id, values)| self.stat(id, &values));
        stats.map(|(label, value)| (format!("{name} {label}"), value)).collect()
    }

    fn tag_stats(self) -> Vec<Stat> {
        let schema = self.position.game.schema();
        let has_properties = |set: &TagSetId| schema.properties.values().any(|own| own.holder == Holder::Tag(*set));
        let tags = schema
            .tag_sets
            .ids()
            .filter(has_properties)
            .flat_map(|set| schema.tag_sets[set].iter().map(move |&tag| (set, tag)));
        tags.flat_map(|(set, tag)| self.named_stats(Holder::Tag(set), tag.into(), schema.tags.name(tag))).collect()
    }

    fn zone_stats(self, owner: Option<Seat>) -> Vec<Stat> {
        let schema = self.position.game.schema();
        if schema.properties.values().all(|own| own.holder != Holder::Zone) {
            return Vec::new();
        }
        let is_shown = |&zone: &ZoneId| {
            schema.zones[zone].owner == owner
                && !schema.spans_seats(zone)
                && zone != ZoneId::INPUT
                && Some(zone) != schema.outside
        };
        let stats =
            |zone: ZoneId| self.named_stats(Holder::Zone, zone.into(), schema.zone_kinds.name(schema.zones[zone].kind));
        schema.zones.ids().filter(is_shown).flat_map(stats).collect()
    }

    fn zones(self, owner: Option<Seat>) -> Vec<ZoneView> {
        let schema = self.position.game.schema();
        let is_shown = |&zone: &ZoneId| {
            schema.is_leaf(zone)
                && schema.zones[zone].owner == owner
                && Some(zone) != schema.outside
                && (zone != ZoneId::INPUT || self.position.contents(zone).next().is_some())
        };
        let view = |zone: ZoneId| {
            let (state, count) = (&self.position.state, self.position.contents(zone).count());
            let lies_open = self.is_among(schema.viewers(zone));
            let card = |(depth, item): (usize, ItemId)| {
                let known = state.knowledge.as_ref().map(|knowledge| knowledge.of(item)).unwrap_or_default();
                let is_placed = lies_open && self.sees(item.into())
                    || self.is_among(known.place)
                    || depth == 0 && schema.zone_kind(zone).top_visible && self.sees(item.into());
                (self.sees(item.into()) || self.is_among(known.zone))
                    .then(|| self.card(item, is_placed.then_some(depth)))
            };
            let mut cards: Vec<CardView> = self.position.contents(zone).enumerate().filter_map(card).collect();
            cards.sort_by(|a, b| (a.depth.ok_or(&a.name), &a.changes).cmp(&(b.depth.ok_or(&b.name), &b.changes)));
            let kind = schema.zones[zone].kind;
            let parent = schema.zone_kinds[kind].parent.map(|parent| schema.zone_kinds.name(parent).to_owned());
            ZoneView {
                zone,
                name: schema.zone_kinds.name(kind).to_owned(),
                parent,
                hidden: count - cards.len(),
                cards,
                lies_open,
                is_ordered: self.position.game.has_copies
                    && !schema.zone_kinds[kind].in_piles
                    && self.position.game.distinctions.orders.read_in_place[kind],
                hints: self.hints(zone),
            }
        };
        schema.zones.ids().filter(is_shown).map(view).collect()
    }

    fn card(self, item: ItemId, depth: Option<usize>) -> CardView {
        let (schema, is_seen) = (self.position.game.schema(), self.sees(item.into()));
        let ids = schema.properties.ids().filter(|&id| {
            matches!(schema.properties[id].holder, Holder::Item(_)) && is_seen && self.may_read(id, item.into())
        });
        let given = |values: &[Value]| values.iter().copied().filter(|value| !value.is_empty()).collect::<Vec<_>>();
        let meter = Meter::default();
        let (context, card) = (self.position.context(&meter), Value::from(item));
        let is_changed = |(id, now): &(PropertyId, Vec<Value>)| match schema.properties[*id].computed {
            _ if schema.properties[*id].label.is_some() => !given(now).is_empty(),
            true => now[..] != context.unlayered(Aspect::Property(*id), card)[..],
            false => {
                *id != PropertyId::DESCRIPTION && given(now) != given(schema.printed_value(schema.card_of(item), *id))
            }
        };
        let mut changes: Vec<Stat> = ids
            .map(|id| (id, self.current(id, card)))
            .filter(is_changed)
            .map(|(id, now)| self.stat(id, &now))
            .collect();
        for aspect in [Aspect::Types, Aspect::Controller, Aspect::Rules, Aspect::Wording, Aspect::Gifts] {
            let altered =
                context.altered(aspect, card).filter(|now| is_seen && now[..] != context.unlayered(aspect, card)[..]);
            changes.extend(altered.map(|now| (self.aspect_name(aspect).to_owned(), self.aspect_words(aspect, now))));
        }
        CardView { item, name: schema.item_name(item).to_owned(), changes, is_seen, depth }
    }
}
