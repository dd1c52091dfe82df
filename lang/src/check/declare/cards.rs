//! `Card:` blocks, and the blocks of other kinds of item.

use super::Declarer;
use super::properties::{CARD_KEYS, Required};
use crate::check::values::as_text;
use crate::ids::*;
use crate::limits;
use crate::program::*;
use crate::syntax::ast::{self, ExprKind as Ast, Name, Sentence, SentenceKind as Kind};

pub fn field_of<'s>(block: &'s Sentence, key: &str) -> Option<&'s ast::Field> {
    block.children().iter().find_map(|line| match &line.kind {
        Kind::Field(field) if field.key.text == key => Some(field),
        _ => None,
    })
}

/// What a block's `Name:` says.
pub fn card_name(block: &Sentence) -> Option<Name> {
    as_text(field_of(block, "Name")?.values.first()?).filter(|name| !name.text.is_empty())
}

impl<'m> Declarer<'m, '_> {
    /// Declares each card's name, copies and categories. Its other values may need the properties and options.
    pub(super) fn cards(&mut self) -> Vec<(CardId, &'m Sentence)> {
        let header = |sentence: &'m Sentence| match &sentence.kind {
            Kind::Field(field) if field.key.text != "ItemDefinition" => Some((field, sentence)),
            _ => None,
        };
        let blocks: Vec<_> = self.sentences.iter().copied().filter_map(header).collect();
        blocks.into_iter().filter_map(|(header, block)| Some((self.card(header, block)?, block))).collect()
    }

    fn card(&mut self, header: &ast::Field, block: &Sentence) -> Option<CardId> {
        if CARD_KEYS.contains(&&*header.key.text) || !header.values.is_empty() {
            self.error(
                block.span,
                format!("`{}:` stands outside any card", header.key.text),
                "indent it under `Card:`",
            );
            return None;
        }
        let mut checker = self.checker();
        let kind = checker.schema.kinds.find(&header.key.text).or_else(|| {
            checker.unknown(&header.key, "kind of item", checker.schema.kinds.names().chain(["ItemDefinition"]), "");
            None
        });
        let Some(name) = card_name(block) else {
            if !block.children().iter().any(|line| matches!(line.kind, Kind::Broken(_))) {
                let near = |line: &Sentence| matches!(&line.kind, Kind::Field(field) if crate::english::closest(&field.key.text, ["Name"]).is_some());
                let span = block.children().iter().find(|line| near(line)).map_or(block.span, |line| line.span);
                self.error(span, "this card has no name", "give it a line `Name: …`");
            }
            return None;
        };
        let room = limits::ITEMS - self.out.schema.items.len();
        let mut copies = header.copies.map_or(1, |copies| copies as usize);
        if copies == 0 || copies > room {
            self.error(
                block.span,
                format!("a card has at least one copy, and a game at most {} cards", limits::ITEMS),
                "change the number of copies",
            );
            copies = 1.min(room);
        }
        let mut categories = Vec::new();
        for category in field_of(block, "Category").iter().flat_map(|field| &field.values) {
            match category.as_name() {
                Some(name) => categories.push(self.introduce(TagSetId::TYPES, &name)),
                None => self.error(
                    category.span,
                    "a category is a capitalised name, without quotes",
                    "as in `Category: Arm, Equipment`",
                ),
            }
        }
        let first = ItemId::at(self.out.schema.items.len());
        let card = Card { kind: kind.unwrap_or(KindId::CARD), first, copies, categories, values: Vec::new() };
        let id = self.define(|schema| &mut schema.cards, &name, "card", card)?;
        for _ in 0..copies {
            self.out.schema.items.push(id);
        }
        kind.map(|_| id)
    }

    pub(super) fn card_values(&mut self, cards: &[(CardId, &Sentence)], required: &[Required]) {
        for &(card, block) in cards {
            let schema = &self.out.schema;
            let (kind, name) = (schema.cards[card].kind, schema.cards.name(card).to_owned());
            let holds = |property: &Property| matches!(property.holder, Holder::Item(holder) if holder.is_none_or(|holder| schema.inherits(kind, holder)));
            let properties: Vec<(PropertyId, Property)> = schema
                .properties
                .iter()
                .filter(|(_, property)| holds(property))
                .map(|(id, property)| (id, property.clone()))
                .collect();
            let missing: Vec<&str> = required
                .iter()
                .filter(|need| schema.inherits(kind, need.kind) && field_of(block, &need.key).is_none())
                .map(|need| &*need.key)
                .collect();
            let what = crate::english::a(&format!("`{}`", schema.kinds.name(kind)));

            let keys: Vec<&str> = CARD_KEYS
                .iter()
                .copied()
                .chain(properties.iter().skip(2).map(|(_, property)| &*property.name))
                .collect();
            self.only_keys(block, &keys, &what);
            for key in missing {
                self.error(
                    block.span,
                    format!("\"{name}\" leaves out `{key}`, which is required"),
                    format!("give it a line `{key}: …`"),
                );
            }
            for (id, property) in &properties {
                let value = field_of(block, &property.name).and_then(|field| self.printed(field, property));
                self.out.schema.cards.entry_mut(card).values.extend(value.map(|value| (*id, value)));
            }
        }
    }

    fn printed(&mut self, field: &ast::Field, property: &Property) -> Option<Vec<crate::value::Value>> {
        let (key, span) = (&field.key.text, field.key.span);
        let (message, help) = match &field.values[..] {
            _ if property.computed => {
                (format!("`{key}` is computed, so a card cannot set it"), "declare it with `=` in place of `is`")
            }
            _ if field.state.is_some() || field.when.is_some() => {
                (format!("`{key}` takes a plain value"), "put text in quotes")
            }
            [value] if !property.ty.list || matches!(value.kind, Ast::List(_)) => {
                return Some(self.checker().constant(value, property.ty));
            }
            values if property.ty.list => {
                return Some(
                    values.iter().map(|value| self.checker().single_constant(value, property.ty.sort)).collect(),
                );
            }
            _ => (format!("`{key}` takes one value"), "write it after the colon, or remove the line"),
        };
        self.error(span, message, help);
        None
    }
}
