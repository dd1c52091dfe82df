//! The zones, the seats and the stack, as one viewer may see them.

use std::collections::{HashMap, HashSet};

use cardlaw_lang::ids::{ItemId, PropertyId, Seat, ZoneId};
use cardlaw_lang::program::{Layout, Numbering, Schema, Shape};
use cardlaw_lang::value::Value as Thing;
use cardlaw_solver::{CardView, Position, TableView, Viewer, ZoneView};

use super::drawn::{self, Drawn};

/// Of a zone's piles of like cards, only so many are sent.
const MOST_PILES: usize = 200;
/// Of a zone that is drawn place by place, only so many are.
const MOST_PLACES: usize = 60;

/// Stands for something that can be pointed at. It is its place in the scene, so it tells no two copies apart.
pub type Token = usize;

/// What bears on a board when its viewer has a decision.
#[derive(Default)]
pub struct Focus {
    pub picked: Vec<Thing>,
    /// The cards that the moves take. Like cards among them lie apart, since the game tells them apart.
    pub in_moves: HashSet<ItemId>,
    /// The zones whose cards are being picked by place.
    pub by_place: HashSet<ZoneId>,
    /// Whether every hand is shown, as it is once the game is over.
    pub shows_hands: bool,
}

pub struct Board<'a> {
    pub position: &'a Position,
    viewer: Viewer,
    pub view: TableView,
    /// By token. A pile of like cards stands for them all, and a place or a gap for its number.
    things: Vec<Vec<Thing>>,
    tokens: HashMap<Thing, Token>,
    numbered: HashMap<(ZoneId, Numbering, usize), Token>,
    pub drawn: Drawn,
}

fn is_hand(schema: &Schema, zone: ZoneId) -> bool {
    schema.zone_lineage(schema.zones[zone].kind).any(|kind| Some(kind) == schema.hand)
}

impl<'a> Board<'a> {
    pub fn new(position: &'a Position, viewer: Viewer, focus: &Focus) -> Board<'a> {
        let (schema, mut view) = (position.game().schema(), position.table_for(viewer));
        if focus.shows_hands {
            let open = position.table_for(Viewer::Designer).seats.into_iter().flat_map(|seat| seat.zones);
            for (zone, open) in view.seats.iter_mut().flat_map(|seat| &mut seat.zones).zip(open) {
                if is_hand(schema, zone.zone)
                    && zone.hidden + zone.cards.iter().filter(|card| !card.is_seen).count() > 0
                {
                    let cards = open.cards.into_iter().map(|card| CardView { changes: Vec::new(), ..card }).collect();
                    *zone = ZoneView { cards, hints: Vec::new(), ..open };
                }
            }
        }
        // Where players bring deck lists, the cards that the game starts with are only there to be copied.
        if schema.deck_zone.is_some() && viewer != Viewer::Designer {
            view.zones.retain(|zone| zone.zone != ZoneId::INPUT || !zone.cards.is_empty());
        }
        for seat in &mut view.seats {
            let at_home = (schema.properties[PropertyId::OWNER].name.clone(), seat.seat.to_string());
            let cards = seat.zones.iter_mut().flat_map(|zone| &mut zone.cards);
            cards.for_each(|card| card.changes.retain(|change| *change != at_home));
        }
        let (things, tokens, numbered) = Default::default();
        let mut board = Board { position, viewer, view, things, tokens, numbered, drawn: Drawn::default() };
        board.drawn = board.draw(focus);
        board
    }

    fn schema(&self) -> &'a Schema {
        self.position.game().schema()
    }

    pub fn layout(&self, zone: ZoneId) -> Option<&'a Layout> {
        self.position.game().code().display.layout(self.schema(), zone)
    }

    pub fn zones(&self) -> impl Iterator<Item = &ZoneView> {
        self.view.zones.iter().chain(self.view.seats.iter().flat_map(|seat| &seat.zones))
    }

    pub fn token(&self, thing: impl Into<Thing>) -> Option<Token> {
        self.tokens.get(&thing.into()).copied()
    }

    /// `number` counts from 1, at the top.
    pub fn numbered(&self, zone: ZoneId, numbering: Numbering, number: usize) -> Option<Token> {
        self.numbered.get(&(zone, numbering, number)).copied()
    }

    pub fn things(&self, token: Token) -> Option<&[Thing]> {
        self.things.get(token).map(|things| &things[..])
    }

    fn add(&mut self, things: Vec<Thing>) -> Token {
        self.tokens.extend(things.iter().map(|&thing| (thing, self.things.len())));
        self.things.push(things);
        self.things.len() - 1
    }

    fn add_numbered(&mut self, zone: ZoneId, numbering: Numbering, number: usize) -> Token {
        self.numbered.insert((zone, numbering, number), self.things.len());
        self.things.push(vec![Thing::from_count(number)]);
        self.things.len() - 1
    }

    fn draw(&mut self, focus: &Focus) -> Drawn {
        let view = self.view.clone();
        let seen: Vec<ItemId> =
            self.zones().flat_map(|zone| &zone.cards).filter(|card| card.is_seen).map(|card| card.item).collect();
        let joins = self.position.joins(&seen, self.viewer);
        let joined: HashSet<Thing> = joins.iter().flat_map(|&(from, _, to)| [from, to]).collect();
        // The cards take the first tokens.
        let all = || view.zones.iter().chain(view.seats.iter().flat_map(|seat| &seat.zones));
        let cards: Vec<Vec<drawn::Pile>> = all().map(|zone| self.piles(zone, focus, &joined)).collect();
        let mut zones =
            all().zip(cards).map(|(zone, cards)| self.zone(zone, cards, focus)).collect::<Vec<_>>().into_iter();
        let shared = zones.by_ref().take(view.zones.len()).collect();
        let scores: Vec<i64> = self.position.scores().collect();
        let score = |seat: Seat| {
            self.position
                .game()
                .code()
                .keeps_score()
                .then(|| self.position.game().schema().show_score(scores[seat.index()]))
        };
        let scores: Vec<Option<String>> = view.seats.iter().map(|seat| score(seat.seat)).collect();
        let seats = (view.seats.iter().zip(scores))
            .map(|(seat, score)| {
                let (token, zones) =
                    (self.add(vec![seat.seat.into()]), zones.by_ref().take(seat.zones.len()).collect());
                drawn::Seat { name: seat.seat.to_string(), token, score, stats: seat.stats.clone(), zones }
            })
            .collect();
        let stack = view
            .stack
            .iter()
            .map(|(entry, words)| drawn::Entry { token: self.add(vec![(*entry).into()]), words: words.clone() })
            .collect();
        let join = |(from, label, to): (Thing, String, Thing)| Some((self.token(from)?, label, self.token(to)?));
        Drawn { joins: joins.into_iter().filter_map(join).collect(), stats: view.stats, zones: shared, seats, stack }
    }

    /// A zone that the game gives no shape has one by its traits.
    fn shape(&self, zone: &ZoneView, focus: &Focus) -> Shape {
        let (kind, given) =
            (self.schema().zone_kind(zone.zone), self.layout(zone.zone).and_then(|layout| layout.shape));
        let is_mixed = zone.lies_open && zone.hidden > 0 && !zone.cards.is_empty();
        let has_places = focus.by_place.contains(&zone.zone) || given.is_none() && (is_mixed || !zone.hints.is_empty());
        match given {
            Some(shape @ (Shape::Row | Shape::Column)) => shape,
            _ if has_places => Shape::Row,
            Some(shape) => shape,
            None if is_hand(self.schema(), zone.zone) && zone.parent.is_none() => Shape::Fan,
            None if kind.in_play || kind.in_piles && zone.lies_open => Shape::Spread,
            None if zone.parent.is_some() && zone.hidden == 0 => Shape::Spread,
            None => Shape::Pile,
        }
    }

    /// In the order in which they are drawn: as sorted, or else with the top card last. A row has its top card first.
    fn piles(&mut self, zone: &ZoneView, focus: &Focus, joined: &HashSet<Thing>) -> Vec<drawn::Pile> {
        let shape = self.shape(zone, focus);
        let (mut piles, mut places) = (Vec::<Vec<&CardView>>::new(), HashMap::new());
        let mut has_move = HashSet::new();
        for card in &zone.cards {
            let stands_alone =
                matches!(shape, Shape::Row | Shape::Column | Shape::Run) || joined.contains(&card.item.into());
            let likeness = (&card.name, &card.changes, card.is_seen, focus.picked.contains(&card.item.into()));
            let is_apart = |&at: &usize| {
                stands_alone
                    || shape == Shape::Pile && zone.is_ordered && at + 1 < piles.len()
                    || focus.in_moves.contains(&card.item) && has_move.contains(&at)
            };
            let at = places.get(&likeness).copied().filter(|at| !is_apart(at)).unwrap_or(piles.len());
            if at == piles.len() {
                piles.push(Vec::new());
            }
            if !stands_alone {
                places.insert(likeness, at);
            }
            if focus.in_moves.contains(&card.item) {
                has_move.insert(at);
            }
            piles[at].push(card);
        }
        piles.truncate(if matches!(shape, Shape::Row | Shape::Column) { MOST_PLACES } else { MOST_PILES });
        if shape != Shape::Row {
            piles.reverse();
        }
        if let Some(layout) =
            self.layout(zone.zone).filter(|layout| !layout.sorted_by.is_empty() && shape != Shape::Pile)
        {
            let key = |card: ItemId| {
                layout.sorted_by.iter().map(|&id| self.position.sort_key(card, id, self.viewer)).collect::<Vec<_>>()
            };
            piles.sort_by_cached_key(|pile| key(pile[0].item));
        }
        piles.into_iter().map(|pile| self.pile(&pile, focus)).collect()
    }

    fn pile(&mut self, pile: &[&CardView], focus: &Focus) -> drawn::Pile {
        let card = pile[0];
        // A card that is only remembered cannot be pointed at: which moves it has could tell where it lies.
        let token = card.is_seen.then(|| self.add(pile.iter().map(|card| card.item.into()).collect()));
        let printed = self.schema().card_of(card.item);
        drawn::Pile {
            card: printed,
            name: card.name.clone(),
            text: self.position.game().program.in_lines(printed, self.position.description(card.item, self.viewer)),
            token,
            count: pile.len(),
            changes: card.changes.clone(),
            badges: None,
            depth: card.depth,
            picked: card.is_seen && focus.picked.contains(&card.item.into()),
        }
    }

    fn zone(&mut self, zone: &ZoneView, cards: Vec<drawn::Pile>, focus: &Focus) -> drawn::Zone {
        let (shape, size, layout) = (self.shape(zone, focus), zone.cards.len() + zone.hidden, self.layout(zone.zone));
        let numbering = layout.and_then(|layout| layout.numbering.as_ref()).map(|(numbering, _)| *numbering);
        let mut tokens = |own: Numbering, count: usize, are_used: bool| -> Vec<Token> {
            let count = if are_used && size <= MOST_PLACES { count } else { 0 };
            (1..=count).map(|number| self.add_numbered(zone.zone, own, number)).collect()
        };
        let places = tokens(
            Numbering::Places,
            size,
            numbering == Some(Numbering::Places) || focus.by_place.contains(&zone.zone),
        );
        let gaps = tokens(Numbering::Gaps, size + 1, numbering == Some(Numbering::Gaps));
        let is_sorted = layout.is_some_and(|layout| !layout.sorted_by.is_empty());
        drawn::Zone {
            name: zone.name.trim_start_matches("Input.").to_owned(),
            parent: zone.parent.clone(),
            is_for_tag: self.schema().zone_kind(zone.zone).tag.is_some(),
            token: self.add(vec![zone.zone.into()]),
            shape: shape.name(),
            is_sorted,
            in_play: self.schema().zone_kind(zone.zone).in_play,
            is_hand: is_hand(self.schema(), zone.zone),
            in_middle: self.schema().zone_kind(zone.zone).in_the_middle,
            hints: zone.hints.clone(),
            cards,
            places,
            gaps,
            size,
            hidden: zone.hidden,
        }
    }
}
