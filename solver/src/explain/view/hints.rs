//! What a reader has been told of the cards of a zone, in words.

use cardlaw_lang::english::list;
use cardlaw_lang::ids::*;
use cardlaw_lang::program::*;
use cardlaw_lang::value::Value;

use crate::explain::Reader;

/// More cards than this are counted, and not named.
const MOST_NAMED: usize = 12;

impl Reader<'_> {
    pub(super) fn hints(self, zone: ZoneId) -> Vec<(usize, Vec<String>)> {
        let Some(knowledge) = self.position.state.knowledge.as_ref().filter(|own| !own.hints.is_empty()) else {
            return Vec::new();
        };
        let facts = |(depth, item): (usize, ItemId)| {
            let facts = facts(self.position.game.schema(), &knowledge.could_be(item, |seats| self.is_among(seats))?);
            (!facts.is_empty()).then_some((depth, facts))
        };
        self.position.contents(zone).enumerate().filter_map(facts).collect()
    }
}

/// "Colour is Red", "Value is not One or Five". If the printed values do not say it all, the cards are named.
fn facts(schema: &Schema, could_be: &[bool]) -> Vec<String> {
    let (mut facts, mut left): (Vec<String>, Vec<CardId>) = (Vec::new(), schema.cards.ids().collect());
    let is_printed = |(id, own): &(PropertyId, &Property)| {
        *id > PropertyId::OWNER && matches!(own.holder, Holder::Item(_)) && !own.ty.list && !own.computed
    };
    for (id, property) in schema.properties.iter().filter(is_printed) {
        let value = |card: CardId| schema.printed_value(card, id).first().copied().unwrap_or_default();
        let values = |is_possible: bool, apart_from: &[Value]| {
            let mut values: Vec<Value> =
                left.iter().filter(|card| could_be[card.index()] == is_possible).map(|&card| value(card)).collect();
            values.retain(|own| !apart_from.contains(own));
            values.sort_unstable();
            values.dedup();
            values
        };
        let possible = values(true, &[]);
        let impossible = values(false, &possible);
        let names = |values: &[Value]| list(values.iter().map(|&own| schema.show(own, property.ty.sort)), "or");
        if possible.len() <= impossible.len() {
            facts.push(format!("{} is {}", property.name, names(&possible)));
        } else if !impossible.is_empty() {
            facts.push(format!("{} is not {}", property.name, names(&impossible)));
        }
        left.retain(|&card| possible.contains(&value(card)));
    }
    let (possible, impossible): (Vec<CardId>, Vec<CardId>) = left.iter().partition(|card| could_be[card.index()]);
    let names = |cards: &[CardId]| list(cards.iter().map(|&card| schema.cards.name(card).to_owned()), "or");
    facts.extend(match (possible.len(), impossible.len()) {
        (_, 0) => None,
        (some, others) if some <= others.min(MOST_NAMED) => Some(format!("it is {}", names(&possible))),
        (_, ..=MOST_NAMED) => Some(format!("it is not {}", names(&impossible))),
        (some, _) => Some(format!("it is one of {some} cards")),
    });
    facts
}
