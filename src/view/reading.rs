//! From a position to one seat's view of it.

use std::collections::HashMap;
use std::sync::Arc;

use cardlaw_lang::ids::{self, CardId};
use cardlaw_lang::program::Holder;
use cardlaw_lang::value as lang;
use cardlaw_solver::{CardOptions, CardView, OptionView, SeatView, ZoneView};

use super::*;
use crate::{Error, Position};

struct Reading<'a> {
    position: &'a Position,
    seat: ids::Seat,
    printed: HashMap<CardId, Arc<Card>>,
}

impl Position {
    /// All that one seat knows, with its log, and nothing else.
    ///
    /// ```
    /// use cardlaw::{Game, Value};
    ///
    /// let view = Game::load("leduc")?.start_with_deck(2, 0, &["KS", "JH"])?.seat_view(0)?;
    /// let [mine, theirs] = [0, 1].map(|seat| view.seats[seat].zone("Hand").unwrap());
    /// assert_eq!(mine.cards[0].value("Rank"), Some(&Value::Tag("King".to_owned())));
    /// assert_eq!(theirs.hidden, 1);
    /// # Ok::<(), cardlaw::Error>(())
    /// ```
    pub fn seat_view(&self, seat: usize) -> Result<View, Error> {
        Ok(Reading { position: self, seat: self.seat(seat)?, printed: HashMap::new() }.view())
    }

    /// The same as JSON. It is what `cardlaw pipe` gives for `view`.
    ///
    /// ```
    /// let position = cardlaw::Game::load("leduc")?.start_with_deck(2, 0, &["KS", "JH"])?;
    /// let view = position.view(0)?;
    /// assert_eq!(view["seats"][0]["zones"][0]["cards"][0]["name"], "KS");
    /// assert_eq!(view["seats"][1]["zones"][0]["hidden"], 1);
    /// # Ok::<(), cardlaw::Error>(())
    /// ```
    pub fn view(&self, seat: usize) -> Result<serde_json::Value, Error> {
        Ok(serde_json::json!(self.seat_view(seat)?))
    }
}

impl Reading<'_> {
    fn view(&mut self) -> View {
        let inner = &self.position.inner;
        let table = inner.table(Some(self.seat));
        let panel = |own: cardlaw_solver::Panel| Panel { title: own.title, lines: own.lines, shown: own.is_shown };
        View {
            player: self.seat.index(),
            phase: table.phase,
            active: table.active.index(),
            deciding: self.position.deciding().map(ids::Seat::index),
            prompt: table.prompt,
            stats: table.stats.into_iter().collect(),
            values: self.values(Holder::State, lang::Value::EMPTY),
            zones: table.zones.into_iter().map(|zone| self.zone(zone)).collect(),
            seats: table.seats.into_iter().map(|seat| self.seat(seat)).collect(),
            stack: table.stack.into_iter().map(|(_, words)| words).collect(),
            rules: table.added_rules,
            messages: table.messages,
            panels: table.panels.into_iter().map(panel).collect(),
            choices: table.options.into_iter().map(|card| self.choice(card)).collect(),
            log: inner.log_since(0, &[self.seat]),
        }
    }

    fn values(&self, kind: Holder, holder: lang::Value) -> Values {
        let (inner, schema) = (&self.position.inner, self.position.inner.game().schema());
        let (sees, stack_place) = (&|card| inner.sees(self.seat, card), &|entry| inner.stack_place(entry));
        let typed = |(id, values): (_, Vec<lang::Value>)| {
            let property = &schema.properties[id];
            (property.name.clone(), ValueReader { schema, sees, stack_place }.of_type(&values, property.ty))
        };
        inner.readable_values(self.seat, kind, holder).into_iter().map(typed).collect()
    }

    fn seat(&mut self, view: SeatView) -> Seat {
        Seat {
            player: view.seat.index(),
            stats: view.stats.into_iter().collect(),
            values: self.values(Holder::Player, view.seat.into()),
            zones: view.zones.into_iter().map(|zone| self.zone(zone)).collect(),
        }
    }

    fn zone(&mut self, zone: ZoneView) -> Zone {
        let pile = |(card, count): (&CardView, usize)| Pile {
            name: card.name.clone(),
            count,
            changes: card.changes.iter().cloned().collect(),
        };
        Zone {
            piles: zone.piles().into_iter().map(pile).collect(),
            name: zone.name,
            parent: zone.parent,
            cards: zone.cards.into_iter().map(|card| self.card(card)).collect(),
            hidden: zone.hidden,
            hints: zone.hints.into_iter().map(|(depth, facts)| Hint { depth, facts }).collect(),
        }
    }

    fn card(&mut self, card: CardView) -> KnownCard {
        let game = &self.position.game;
        let id = game.inner.schema().card_of(card.item);
        let printed = Arc::clone(self.printed.entry(id).or_insert_with(|| Arc::new(game.card(id))));
        let mut values = if card.is_seen { self.values(Holder::Item(None), card.item.into()) } else { Values::new() };
        values.retain(|name, value| match printed.values.get(name) {
            Some(was) => was != value,
            None => *value != Value::Empty && *value != Value::List(Vec::new()),
        });
        let changes = card.changes.into_iter().collect();
        KnownCard { name: card.name, seen: card.is_seen, depth: card.depth, changes, values, printed }
    }

    fn choice(&self, card: CardOptions) -> Choice {
        let option = |own: OptionView| CardOption {
            r#move: self.position.inner.move_text(&own.action),
            label: own.label,
            text: own.text,
            refusal: own.refusal,
        };
        let options = card.options.into_iter().map(option).collect();
        Choice { card: card.name, heading: card.heading, description: card.description, options }
    }
}
