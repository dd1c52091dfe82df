//! What a drawn table needs beside the cards: the order to show them in, and what is joined to what.

use cardlaw_lang::ids::*;
use cardlaw_lang::program::*;
use cardlaw_lang::value::Value;

use crate::explain::{Reader, Viewer};
use crate::position::Position;
use crate::vm::Meter;
use crate::watch::Evaluator;

/// A value that is missing, or that the reader may not know, comes last.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum SortKey {
    Number(i64),
    Text(String),
    Missing,
}

impl Position {
    pub fn sort_key(&self, card: ItemId, id: PropertyId, viewer: Viewer) -> SortKey {
        let (reader, schema, meter) = (Reader::of(self, viewer), self.game.schema(), Meter::default());
        let eval = Evaluator::new(self.context(&meter));
        eval.set(Register(0), card.into());
        let is_open = reader.sees(card.into())
            && reader.is_among(self.state.world.readers(&self.game, id, card.into()))
            && !self.game.code().formulas[id].as_ref().is_some_and(|formula| reader.is_secret(&eval, formula));
        let value = match id {
            PropertyId::NAME => return SortKey::Text(schema.item_name(card).to_owned()),
            _ if is_open => reader.current(id, card.into()).first().copied(),
            _ => schema.printed_value(schema.card_of(card), id).first().copied(),
        };
        let Some(value) = value.filter(|value| !value.is_empty()) else { return SortKey::Missing };
        match schema.properties[id].ty.sort {
            Sort::Tag(Some(set)) => schema.position(set, value).number().map_or(SortKey::Missing, SortKey::Number),
            Sort::Number | Sort::Decimal => value.number().map_or(SortKey::Missing, SortKey::Number),
            sort => SortKey::Text(reader.name(value, sort)),
        }
    }

    /// Each of these cards' values that is a card or a player, and each entry's targets, with the value's label. The
    /// viewer sees both ends.
    pub fn joins(&self, cards: &[ItemId], viewer: Viewer) -> Vec<(Value, String, Value)> {
        let (reader, schema, mut joins) = (Reader::of(self, viewer), self.game.schema(), Vec::new());
        let can_join = |(id, own): &(PropertyId, &Property)| {
            *id > PropertyId::OWNER
                && matches!(own.holder, Holder::Item(_))
                && matches!(own.ty.sort, Sort::Item(_) | Sort::Player)
        };
        for (id, property) in schema.properties.iter().filter(can_join) {
            let cards = cards.iter().map(|&card| Value::from(card));
            for card in cards.filter(|&card| reader.sees(card) && reader.may_read(id, card)) {
                let label = property.label.as_ref().unwrap_or(&property.name);
                joins.extend(reader.current(id, card).into_iter().map(|other| (card, label.clone(), other)));
            }
        }
        for entry in self.state.world.stack() {
            let aims = entry.aims.iter().filter(|aim| !aim.has_moved);
            joins.extend(aims.map(|aim| (entry.id.into(), "Target".to_owned(), aim.target)));
        }
        joins.retain(|&(from, _, to)| !to.is_empty() && from != to && reader.sees(to));
        joins
    }
}
