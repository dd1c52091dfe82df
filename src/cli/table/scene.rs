//! What the page draws, as one reader may see it. `page/types.d.ts` describes the JSON.

use cardlaw_lang::ids::{CardId, ItemId, Seat, ZoneId};
use cardlaw_lang::program::Schema;
use cardlaw_lang::value::Value as Thing;
use cardlaw_solver::{Action, CardOptions, CardView, OptionView, Panel, SeatView, Solver, TableView, ZoneView};
use serde_json::{Map, Value, json};

use crate::cli::ask::{ending, rule_entry};
use crate::cli::graph::Graph;
use crate::{Error, Position, Status};

/// Of a zone's cards, and of the log, only so many are sent.
const MOST_CARDS: usize = 200;
const MOST_LOG_LINES: usize = 400;
const MOST_MOVES: usize = 2_000;

/// Stands for something that can be pointed at. It is its place in the scene, so it tells no two copies apart.
pub type Token = usize;

pub struct Scene<'a> {
    position: &'a Position,
    reader: Option<Seat>,
    view: TableView,
    /// By token.
    things: Vec<Thing>,
}

fn all_zones(view: &TableView) -> impl Iterator<Item = &ZoneView> {
    view.zones.iter().chain(view.seats.iter().flat_map(|seat| &seat.zones))
}

fn drawn(zone: &ZoneView) -> impl Iterator<Item = &CardView> {
    zone.cards.iter().take(MOST_CARDS)
}

impl<'a> Scene<'a> {
    pub fn new(position: &'a Position, reader: Option<Seat>) -> Scene<'a> {
        let view = position.inner.table(reader);
        // A card that is only remembered cannot be pointed at: which moves it has could tell where it lies.
        let cards = all_zones(&view).flat_map(drawn).filter(|card| card.is_seen).map(|card| Thing::from(card.item));
        let things = cards
            .chain(all_zones(&view).map(|zone| zone.zone.into()))
            .chain(view.seats.iter().map(|seat| seat.seat.into()))
            .chain(view.stack.iter().map(|(entry, _)| Thing::from(*entry)))
            .collect();
        Scene { position, reader, view, things }
    }

    pub fn values(&self, tokens: &[Token]) -> Result<Vec<Thing>, Error> {
        let values = tokens.iter().map(|&token| self.things.get(token).copied()).collect::<Option<Vec<_>>>();
        values
            .filter(|values| !values.is_empty())
            .ok_or_else(|| Error::request("that is not on the table", "point at something that is"))
    }

    pub fn describe(&self, may_move: bool) -> Value {
        let (inner, view) = (&self.position.inner, &self.view);
        let seat = |view: &SeatView| json!({ "name": view.seat.to_string(), "token": self.token(view.seat), "stats": view.stats, "zones": self.zones(&view.zones) });
        let panel = |panel: &Panel| json!({ "title": panel.title, "lines": panel.lines, "shown": panel.is_shown });
        let log = inner.log_since(0, self.reader.as_slice());
        let moves = if may_move { inner.shown_moves() } else { Vec::new() };
        let refused = if may_move { inner.refused_moves(&mut Solver::default(), self.reader) } else { Vec::new() };
        json!({
            "phase": view.phase,
            "active": view.active.to_string(),
            "deciding": self.position.deciding().map(|seat| seat.to_string()),
            "ending": self.ending(),
            "stats": view.stats,
            "zones": self.zones(&view.zones),
            "seats": view.seats.iter().map(seat).collect::<Value>(),
            "faces": self.faces(),
            "stack": view.stack.iter().map(|(entry, words)| json!({ "token": self.token(*entry), "words": words })).collect::<Value>(),
            "addedRules": view.added_rules,
            "prompt": view.prompt,
            "context": view.prompt_context,
            "messages": view.messages,
            "panels": view.panels.iter().map(panel).collect::<Value>(),
            "choices": view.options.iter().filter(|_| may_move).map(|card| self.choice(card)).collect::<Value>(),
            "moves": moves.iter().take(MOST_MOVES).map(|action| self.action(action)).collect::<Value>(),
            "takesCards": inner.takes_cards(),
            "moreMoves": moves.len().saturating_sub(MOST_MOVES),
            "refused": refused.iter().map(|action| self.action(action)).collect::<Value>(),
            "log": log[log.len().saturating_sub(MOST_LOG_LINES)..],
            "earlierLines": log.len().saturating_sub(MOST_LOG_LINES),
            "design": self.reader.is_none().then(|| self.design()),
        })
    }

    fn schema(&self) -> &Schema {
        self.position.inner.game().schema()
    }

    fn is_hand(&self, zone: ZoneId) -> bool {
        self.schema().zone_lineage(self.schema().zones[zone].kind).any(|kind| Some(kind) == self.schema().hand)
    }

    fn token(&self, thing: impl Into<Thing>) -> Option<Token> {
        let thing = thing.into();
        self.things.iter().position(|own| *own == thing)
    }

    fn ending(&self) -> Option<String> {
        let words = match self.position.status() {
            Status::Deciding(_) => return None,
            Status::Stalled(seat) if self.reader.is_some() => {
                format!("The game is stalled: {} has no legal move.\nThe designer's switch shows why.", Seat::at(seat))
            }
            _ => self
                .position
                .fault()
                .map_or_else(|fault| format!("A rule failed.\n{fault}"), |()| ending(&mut self.position.clone())),
        };
        Some(anstream::adapter::strip_str(&words).to_string())
    }

    fn zones(&self, zones: &[ZoneView]) -> Value {
        let card = |card: &CardView| {
            let text = self.position.inner.description(card.item, self.reader);
            json!({ "name": card.name, "text": text, "token": self.token(card.item), "changes": card.changes, "depth": card.depth })
        };
        let zone = |zone: &ZoneView| {
            json!({
                "name": zone.name,
                "parent": zone.parent,
                "token": self.token(zone.zone),
                "inPlay": self.schema().zone_kind(zone.zone).in_play,
                "isHand": self.is_hand(zone.zone),
                "inMiddle": self.schema().zone_kind(zone.zone).in_the_middle,
                "liesOpen": zone.lies_open,
                "hints": zone.hints,
                "cards": drawn(zone).map(card).collect::<Value>(),
                "more": zone.cards.len().saturating_sub(MOST_CARDS),
                "hidden": zone.hidden,
            })
        };
        zones.iter().map(zone).collect()
    }

    /// What is printed on the cards that are drawn, by name.
    fn faces(&self) -> Map<String, Value> {
        let mut cards: Vec<CardId> =
            all_zones(&self.view).flat_map(drawn).map(|card| self.schema().card_of(card.item)).collect();
        cards.sort();
        cards.dedup();
        let texts = cards.into_iter().map(|card| self.position.inner.card_text(card));
        texts.map(|card| (card.name, json!({ "types": card.types, "stats": card.stats }))).collect()
    }

    fn choice(&self, card: &CardOptions) -> Value {
        let option = |option: &OptionView| json!({ "move": self.position.inner.move_text(&option.action), "text": option.text, "refusal": option.refusal });
        json!({ "heading": card.heading, "text": card.description, "options": card.options.iter().map(option).collect::<Value>() })
    }

    /// A move's `steps` are the clicks that make it: for each argument that is on the table, any one of some tokens.
    fn action(&self, action: &Action) -> Value {
        let inner = &self.position.inner;
        let is_source = |zone: ZoneId| action.items().any(|item| inner.location(item) == zone);
        let step = |argument: &Thing| -> Vec<Token> {
            let is_twin = |(card, other): (ItemId, ItemId)| {
                self.schema().card_of(card) == self.schema().card_of(other) && inner.are_twins(card, other)
            };
            let stands_for =
                |thing: Thing| thing == *argument || argument.item().zip(thing.item()).is_some_and(is_twin);
            (0..self.things.len()).filter(|&token| stands_for(self.things[token])).collect()
        };
        let arguments = action.arguments[1..self.schema().operations[action.operation].len()].iter();
        let steps: Vec<_> = arguments
            .filter(|value| !value.zone().is_some_and(is_source))
            .map(step)
            .filter(|step| !step.is_empty())
            .collect();
        let is_on_card = steps.first().is_some_and(|step| self.things[step[0]].item().is_some());
        json!({ "text": inner.move_text(action), "words": inner.move_words(action), "steps": steps, "onCard": is_on_card })
    }

    fn design(&self) -> Value {
        let rules = self.position.inner.rules_in_force(None);
        json!({
            "seed": self.position.start.seed.to_string(),
            "rules": rules.iter().map(|rule| rule_entry(self.position, rule)).collect::<Value>(),
            "graph": Graph::of(&self.position.game),
        })
    }
}
