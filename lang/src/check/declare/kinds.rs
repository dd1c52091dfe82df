//! `ItemDefinition:`, which declares a kind of item, and the keys of such blocks.

use super::Declarer;
use super::cards::card_name;
use crate::check::values::as_text;
use crate::diagnostic::ErrorCode;
use crate::english::suggest;
use crate::ids::*;
use crate::imports::Settlement;
use crate::program::*;
use crate::source::Span;
use crate::syntax::ast::{self, Name, Sentence, SentenceKind as Kind, TypeName};
use crate::value::Value;

/// A key that every block of a kind must have.
pub struct Required {
    pub kind: KindId,
    pub key: String,
}

/// A field's one value, as a name, with or without quotes.
fn single_name(field: &ast::Field) -> Option<Name> {
    let [value] = &field.values[..] else { return None };
    value.as_name().or_else(|| as_text(value))
}

impl<'m> Declarer<'m, '_> {
    pub(super) fn item_definitions(&self) -> Vec<&'m Sentence> {
        self.sentences
            .iter()
            .copied()
            .filter(|sentence| matches!(&sentence.kind, Kind::Field(field) if field.key.text == "ItemDefinition"))
            .collect()
    }

    pub(super) fn kinds(&mut self) {
        self.out.schema.kinds.intern("Card", Span::default(), None);
        let mut declared = Vec::new();
        for block in self.item_definitions() {
            self.only_keys(block, &["Name", "Subtype", "Properties"], "`ItemDefinition:`");
            match card_name(block) {
                None => self.error(
                    ErrorCode::Incomplete,
                    block.span,
                    "this definition has no `Name:`",
                    "add `Name: \"Token\"`, or `Name: \"Card\"` to give cards properties",
                ),
                Some(name) if name.text == "Card" => declared.push((KindId::CARD, block)),
                Some(name) => {
                    let is_type = self.out.schema.kinds.find(&name.text).is_none()
                        && self.checker().sort_named(&name.text).is_some();
                    let tags = &self.out.schema.tag_sets;
                    let earlier = tags.find(&name.text).map(|set| tags.span(set)).unwrap_or_default();
                    self.is_new(&name, "type", is_type.then_some(earlier));
                    declared.extend(
                        self.define(|schema| &mut schema.kinds, &name, ("kind", Settlement::Share), None)
                            .map(|kind| (kind, block)),
                    );
                }
            }
        }
        for (kind, block) in declared {
            let Some(name) = block.field("Subtype").and_then(single_name).filter(|name| !name.text.is_empty()) else {
                continue;
            };
            let mut checker = self.checker();
            match checker.look_up(&checker.schema.kinds, &name, "kind", "an `ItemDefinition:` declares one") {
                Some(parent) if self.out.schema.inherits(parent, kind) => self.error(
                    ErrorCode::Circular,
                    name.span,
                    "this kind would inherit from itself",
                    "remove one `Subtype:`",
                ),
                parent => *self.out.schema.kinds.entry_mut(kind) = parent,
            }
        }
    }

    /// Reports each line of `block` that is not a field with one of `keys`, and each key given twice.
    pub(super) fn only_keys(&mut self, block: &Sentence, keys: &[&str], what: &str) {
        let mut seen: Vec<&Name> = Vec::new();
        for line in block.children() {
            let key = match &line.kind {
                Kind::Field(field) => &field.key,
                Kind::Broken(_) => continue,
                Kind::Anywhere | Kind::CardOption { .. } if keys.contains(&"Event") => continue,
                Kind::Assign(assignment) if let Some(name) = assignment.target.as_name() => {
                    self.error(
                        ErrorCode::Syntax,
                        line.span,
                        "a key takes a colon",
                        format!("write `{}: {}`", name.text, self.sources.quote(assignment.value.span)),
                    );
                    continue;
                }
                _ => {
                    let help = if keys.contains(&"Event") {
                        "put a rule under `Rules:`, and an effect under `Event:`"
                    } else {
                        "check its indentation"
                    };
                    self.error(ErrorCode::Syntax, line.span, format!("each line of {what} is `Key: value`"), help);
                    continue;
                }
            };
            let takes_block = matches!(&*key.text, "Rules" | "Event" | "Properties" | "Property");
            if !keys.contains(&&*key.text) {
                let help = if key.text == "Type" {
                    "did you mean `Category`?".into()
                } else {
                    suggest(&key.text, keys.iter().copied(), "")
                };
                if !self.out.excused.contains(&key.text) {
                    self.error(ErrorCode::UnknownName, key.span, format!("{what} has no key `{}`", key.text), help);
                }
            } else if !takes_block {
                self.is_new(
                    key,
                    "key",
                    seen.iter().find(|earlier| earlier.text == key.text).map(|earlier| earlier.span),
                );
                if let Some(inner) = line.children().first() {
                    self.error(
                        ErrorCode::Syntax,
                        inner.span,
                        format!("`{}:` takes no block", key.text),
                        "line this up with the other keys",
                    );
                }
            }
            seen.push(key);
        }
    }

    /// One `Property:` block. `Name`, `Description` and `Type` are built in, and may only be made required.
    pub(super) fn item_property(&mut self, kind: KindId, block: &Sentence) -> Option<Required> {
        self.only_keys(block, &["Name", "Type", "Required", "DefaultValue"], "`Property:`");
        let (Some(name), Some(type_name)) = (card_name(block), block.field("Type").and_then(single_name)) else {
            self.error(
                ErrorCode::Incomplete,
                block.span,
                "a property needs a `Name:` and a `Type:`",
                "as in `Name: \"Worth\"` and `Type: Number`",
            );
            return None;
        };
        let ty = self.type_named(&TypeName { name: type_name, list: false, is_nested: false, range: None });
        let value_of = |key: &str| block.field(key).and_then(|field| field.values.first());
        let is_required = value_of("Required")
            .is_some_and(|value| self.checker().single_constant(value, Sort::Boolean) == Value::TRUE);
        let key = match (&*name.text, ty.sort) {
            ("Name" | "Description", Sort::Text) => name.text,
            ("Type", Sort::Tag(_)) => {
                let default = value_of("DefaultValue").and_then(ast::Expr::as_name).filter(|_| !is_required);
                let default = default.map(|name| self.introduce(TagSetId::TYPES, &name));
                let schema = &mut self.out.schema;
                for card in schema.cards.ids() {
                    if schema.cards[card].categories.is_empty() && schema.inherits(schema.cards[card].kind, kind) {
                        schema.cards.entry_mut(card).categories.extend(default);
                    }
                }
                "Category".to_owned()
            }
            _ => self
                .add_property(Holder::Item(Some(kind)), &name, ty, value_of("DefaultValue"), false)
                .map(|_| name.text)?,
        };
        is_required.then_some(Required { kind, key })
    }
}
