//! Cards as they are printed.

use std::collections::BTreeMap;

use cardlaw_lang::ids::{CardId, PropertyId};
use serde::Serialize;

use super::{Value, ValueReader};
use crate::Game;

/// What is printed on a card. All its copies share it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Card {
    /// No two cards of a game have the same.
    pub name: String,
    /// Its kind and its categories.
    pub types: Vec<String>,
    /// Its text.
    pub description: String,
    /// Its stored properties, by their names. One that the card leaves out has its default, unless that is `empty`.
    pub values: BTreeMap<String, Value>,
    /// How many the game starts with, beside those that deck lists and effects make.
    pub copies: usize,
}

impl Game {
    /// Every card, in the order that observations count them in.
    ///
    /// ```
    /// let cards = cardlaw::Game::load("leduc")?.cards();
    /// assert_eq!(cards.len(), 6);
    /// assert_eq!(cards[0].values["Rank"], cardlaw::Value::Tag("Jack".to_owned()));
    /// # Ok::<(), cardlaw::Error>(())
    /// ```
    pub fn cards(&self) -> Vec<Card> {
        self.inner.schema().cards.ids().map(|card| self.card(card)).collect()
    }

    pub(super) fn card(&self, card: CardId) -> Card {
        let (schema, text) = (self.inner.schema(), self.inner.card_text(card));
        let reader = ValueReader { schema, sees: &|_| true, stack_place: &|_| None };
        let printed = schema.properties.iter().filter(|(id, own)| {
            *id > PropertyId::DESCRIPTION
                && !own.computed
                && !own.name.starts_with('_')
                && schema.printed_value(card, *id).iter().any(|value| !value.is_empty())
        });
        let values =
            printed.map(|(id, own)| (own.name.clone(), reader.of_type(schema.printed_value(card, id), own.ty)));
        Card {
            name: text.name,
            types: text.types,
            description: text.description,
            values: values.collect(),
            copies: schema.cards[card].copies,
        }
    }
}
