//! What one seat sees, as a fixed row of numbers. It holds no more than that seat's view does.
//!
//! This module lays the row out from a game's declarations, and `writing` fills it in. Seats are counted from the one that
//! looks, so one model can play them all.

mod writing;

use cardlaw_lang::ids::*;
use cardlaw_lang::program::*;
use cardlaw_lang::value::Value;
use rustc_hash::FxHashMap;

use crate::tables::{Orders, Viewpoint, relative_seat_name, relative_zone_name};
use crate::vm::Game;

/// A named run of an observation.
#[derive(Clone, Debug)]
pub struct Part {
    pub name: String,
    pub start: usize,
    pub shape: Vec<usize>,
    /// What its last dimension goes through, unless that is the cards or has no names.
    pub columns: Vec<String>,
}

/// Where each thing goes, for one game and number of players.
#[derive(Debug, Default)]
pub struct Observation {
    pub parts: Vec<Part>,
    pub size: usize,
    /// Each zone whose cards are counted, and where those counts start.
    pub card_counts: Vec<(String, usize)>,
    /// How far down a zone, a list or the stack is told place by place.
    places: usize,
    /// Where `seat`, `deciding`, `active` and `phase` start.
    turn: [usize; 4],
    /// By seat, with that seat's own zones and holders in place of the relative ones.
    zones: Vec<Vec<ZoneParts>>,
    properties: Vec<Vec<PropertyPart>>,
    /// Likewise, for the plain numbers and flags, which are most of them: the place among the world's values, and in the row.
    cells: Vec<Vec<(usize, usize)>>,
    /// The properties that a card has at its place, and whether each is on the table.
    card_columns: Vec<(PropertyId, bool)>,
    question: Option<QuestionParts>,
    looking: Option<usize>,
    stack: Option<usize>,
    /// Where the added rules start, and their names.
    rules: Option<(usize, Vec<RuleNameId>)>,
}

#[derive(Clone, Copy, Debug)]
struct ZoneParts {
    zone: ZoneId,
    count: usize,
    cards: Option<usize>,
    places: Option<usize>,
    known: Option<usize>,
    hints: Option<usize>,
}

#[derive(Clone, Copy, Debug)]
struct PropertyPart {
    id: PropertyId,
    holder: Value,
    start: usize,
    is_on_table: bool,
}

#[derive(Debug)]
struct QuestionParts {
    start: usize,
    /// By the body and the step that asks. The column after the last is for what the engine itself asks.
    columns: FxHashMap<(BodyId, usize), usize>,
    other: usize,
    asker: usize,
    picks: usize,
    picked: usize,
}

const STACK_COLUMNS: [&str; 5] = ["card", "player", "is trigger", "target card", "target player"];

impl Observation {
    /// With `has_memory`, the games must keep a log.
    pub fn new(game: &Game, players: usize, places: usize, has_memory: bool) -> Observation {
        let (schema, code) = (game.schema(), game.code());
        let is_column = |&id: &PropertyId| {
            let property = &schema.properties[id];
            matches!(property.holder, Holder::Item(_)) && !property.ty.list && is_observed(game, id)
        };
        let card_columns = schema.properties.ids().filter(is_column).map(|id| (id, game.puts_on_table(id))).collect();
        let mut layout = Observation { places, card_columns, ..Observation::default() };
        let seats: Vec<Seat> = (0..players).map(Seat::at).collect();
        layout.turn = [
            layout.add_named("seat", seats.iter().map(Seat::to_string)),
            layout.add_named("deciding", seats.iter().copied().map(relative_seat_name)),
            layout.add_named("active", seats.iter().copied().map(relative_seat_name)),
            layout.add_named("phase", schema.states.names().map(str::to_owned)),
        ];
        let viewpoints: Vec<Viewpoint> = seats.iter().map(|&seat| Viewpoint { seat, players }).collect();
        let zones: Vec<ZoneId> =
            schema.values_of(Sort::Zone, None, players).into_iter().flatten().filter_map(Value::zone).collect();
        layout.add_zones(game, &zones, &viewpoints, has_memory);
        layout.add_properties(game, &zones, &viewpoints);
        layout.add_question(game);
        if code.steps().any(|step| matches!(step, Step::Show { .. })) {
            layout.looking = Some(layout.add("looking", &[schema.cards.len()], Vec::new()));
        }
        if schema.stack.is_some() {
            layout.stack =
                Some(layout.add("stack", &[places, STACK_COLUMNS.len()], STACK_COLUMNS.map(str::to_owned).into()));
        }
        let mut names: Vec<RuleNameId> = code.additions.values().filter_map(|addition| addition.name).collect();
        names.sort_unstable();
        names.dedup();
        if !names.is_empty() {
            let start = layout.add_named("rules", names.iter().map(|&name| schema.rule_names.name(name).to_owned()));
            layout.rules = Some((start, names));
        }
        layout
    }

    /// Whether a game shows or points out cards, which is lost on a seat with no memory.
    pub fn needs_memory(game: &Game) -> bool {
        game.code().steps().any(|step| matches!(step, Step::Show { .. } | Step::PointOut(_)))
    }

    /// Gives where the part starts.
    fn add(&mut self, name: &str, shape: &[usize], columns: Vec<String>) -> usize {
        let start = self.size;
        self.parts.push(Part { name: name.to_owned(), start, shape: shape.to_vec(), columns });
        self.size = shape.iter().fold(1, |size: usize, &own| size.saturating_mul(own)).saturating_add(start);
        start
    }

    fn add_named(&mut self, name: &str, columns: impl Iterator<Item = String>) -> usize {
        let columns: Vec<String> = columns.collect();
        self.add(name, &[columns.len()], columns)
    }

    fn add_zones(&mut self, game: &Game, zones: &[ZoneId], viewpoints: &[Viewpoint], has_memory: bool) {
        let (schema, orders) = (game.schema(), Orders::new(&game.program));
        let (cards, places) = (schema.cards.len(), self.places);
        let has_hints = has_memory && game.code().steps().any(|step| matches!(step, Step::PointOut(_)));
        let columns = self.card_columns.iter().map(|&(id, _)| schema.properties[id].name.clone());
        let columns: Vec<String> = ["card".to_owned()].into_iter().chain(columns).collect();
        let mut parts = Vec::new();
        for &zone in zones.iter().filter(|&&zone| schema.is_leaf(zone)) {
            let (kind, name) = (schema.zones[zone].kind, relative_zone_name(schema, zone));
            let is_open = |own: &Viewpoint| schema.viewers(own.absolute_zone(schema, zone)).has(own.seat);
            let may_be_open = viewpoints.iter().any(is_open);
            let may_hide = !viewpoints.iter().all(is_open) || schema.face_down.is_some();
            let has_places = may_be_open && (orders.read_in_place[kind] || columns.len() > 1);
            let mut add = |ending: &str, shape: &[usize], columns: &[String]| {
                self.add(&format!("{name}.{ending}"), shape, columns.to_vec())
            };
            parts.push(ZoneParts {
                zone,
                count: add("count", &[1], &[]),
                cards: (may_be_open || schema.zone_kinds[kind].top_visible).then(|| add("cards", &[cards], &[])),
                places: has_places.then(|| add("places", &[places, columns.len()], &columns)),
                known: (has_memory && may_hide).then(|| add("known", &[cards], &[])),
                hints: has_hints.then(|| add("hints", &[places, cards], &[])),
            });
            if let Some(start) = parts.last().and_then(|own| own.cards) {
                self.card_counts.push((name, start));
            }
        }
        let for_seat = |own: &Viewpoint| {
            parts.iter().map(|part| ZoneParts { zone: own.absolute_zone(schema, part.zone), ..*part }).collect()
        };
        self.zones = viewpoints.iter().map(for_seat).collect();
    }

    fn add_properties(&mut self, game: &Game, zones: &[ZoneId], viewpoints: &[Viewpoint]) {
        let (schema, seats) = (game.schema(), || viewpoints.iter().map(|own| own.seat));
        (self.properties, self.cells) = (vec![Vec::new(); viewpoints.len()], vec![Vec::new(); viewpoints.len()]);
        for (id, property) in schema.properties.iter().filter(|(id, _)| is_observed(game, *id)) {
            let holders: Vec<(Value, String)> = match property.holder {
                Holder::State => vec![(Value::EMPTY, "State".to_owned())],
                Holder::Player => seats().map(|seat| (seat.into(), relative_seat_name(seat))).collect(),
                Holder::Zone => zones.iter().map(|&zone| (zone.into(), relative_zone_name(schema, zone))).collect(),
                Holder::Tag(set) => {
                    schema.tag_sets[set].iter().map(|&tag| (tag.into(), schema.tags.name(tag).to_owned())).collect()
                }
                Holder::Item(_) => Vec::new(),
            };
            for (holder, name) in holders {
                let name = format!("{name}.{}", property.name);
                let start = match property.ty.sort {
                    Sort::Item(_) => self.add(&name, &[schema.cards.len()], Vec::new()),
                    Sort::Player => self.add_named(&name, seats().map(relative_seat_name)),
                    Sort::Tag(Some(set)) => {
                        self.add_named(&name, schema.tag_sets[set].iter().map(|&tag| schema.tags.name(tag).to_owned()))
                    }
                    _ if may_be_unset(property) => {
                        self.add_named(&name, ["value", "is set"].map(str::to_owned).into_iter())
                    }
                    _ => self.add(&name, &[if property.ty.list { self.places } else { 1 }], Vec::new()),
                };
                for own in viewpoints {
                    let seat = holder.seat().map(|seat| Value::from(own.absolute(seat)));
                    let zone = holder.zone().map(|zone| own.absolute_zone(schema, zone).into());
                    let holder = seat.or(zone).unwrap_or(holder);
                    self.add_value(
                        game,
                        own.seat,
                        PropertyPart { id, holder, start, is_on_table: game.puts_on_table(id) },
                    );
                }
            }
        }
    }

    /// Who may read a property of anything but a card is the same all game long.
    fn add_value(&mut self, game: &Game, seat: Seat, part: PropertyPart) {
        let (PropertyPart { id, holder, start, .. }, code) = (part, game.code());
        if !game.blank.readers(game, id, holder).has(seat) {
            return;
        }
        let (column, ty) = (&game.storage.columns[id], game.schema().properties[id].ty);
        let is_plain = column.changes
            && !code.layered[id]
            && code.formulas[id].is_none()
            && !may_be_unset(&game.schema().properties[id])
            && [Type::NUMBER, Type::BOOLEAN].contains(&ty);
        match game.cell(column, holder) {
            Some(cell) if is_plain => self.cells[seat.index()].push((cell, start)),
            _ => self.properties[seat.index()].push(part),
        }
    }

    /// Sentences that put the same words to a player share a column, since which of them asks may be a secret.
    fn add_question(&mut self, game: &Game) {
        let (sources, cards) = (&game.program.sources, game.schema().cards.len());
        let (mut names, mut columns) = (Table::<TextId>::default(), FxHashMap::default());
        for (id, body) in game.code().bodies.iter() {
            for (at, (step, span)) in body.steps.iter().enumerate() {
                let words = match step {
                    Step::Pick(pick) if pick.at_random => continue,
                    Step::Pick(pick) if pick.manner.prompt.is_none() => format!("pick {}", pick.noun),
                    Step::Offer(offer) if offer.manner.prompt.is_none() => sources.quote_sentence(offer.subject),
                    Step::Pick(_) | Step::Offer(_) => sources.quote_sentence(*span),
                    _ => continue,
                };
                columns.insert((id, at), names.intern(&words, *span, ()).index());
            }
        }
        if game.action_space().needs_spare
            || !game.action_space().blocks_of(OperationId::PICK).is_empty()
            || !columns.is_empty()
        {
            self.question = Some(QuestionParts {
                start: self.add_named("question", names.names().chain(["other"]).map(str::to_owned)),
                columns,
                other: names.len(),
                asker: self.add("question.card", &[cards], Vec::new()),
                picks: self.add("question.picks", &[1], Vec::new()),
                picked: self.add("question.picked", &[cards], Vec::new()),
            });
        }
    }
}

/// Whether a seat's view could ever show a property.
fn is_observed(game: &Game, id: PropertyId) -> bool {
    (game.puts_on_table(id) || game.code().layered[id]) && game.schema().properties[id].visibility != Visibility::Nobody
}

/// A number that starts `empty` has a flag beside it, since a bid of 0 is not the same as no bid.
fn may_be_unset(property: &Property) -> bool {
    [Type::NUMBER, Type::DECIMAL].contains(&property.ty) && property.default.iter().all(|value| value.is_empty())
}
