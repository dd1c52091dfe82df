//! `Card:` blocks, and the blocks of other kinds of item.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Declarer;
use super::kinds::Required;
use super::properties::CARD_KEYS;
use crate::check::Checker;
use crate::check::values::as_text;
use crate::diagnostic::ErrorCode;
use crate::format::SaveFormat;
use crate::ids::*;
use crate::imports::Settlement;
use crate::limits;
use crate::limits::too_many;
use crate::program::*;
use crate::source::Span;
use crate::syntax::ast::{self, ExprKind as Ast, Name, Sentence, SentenceKind as Kind};
use crate::value::Value;

/// A value for each tag of a `for each`.
pub type Combination = Vec<(TagSetId, TagId)>;

/// A block, as it applies to one card. A card from `for each`, a sheet or an import may have further blocks, which add to it.
pub struct CardBlock<'m> {
    pub card: CardId,
    pub block: &'m Sentence,
    pub combination: Combination,
}

/// `Points: is …`, on a card.
pub struct OwnFormula<'m> {
    pub property: PropertyId,
    pub card: CardId,
    pub formula: &'m ast::Expr,
    pub combination: Combination,
}

/// What a block's `Name:` says.
pub fn card_name(block: &Sentence) -> Option<Name> {
    as_text(block.field("Name")?.values.first()?).filter(|name| !name.text.is_empty())
}

impl<'m> Declarer<'m, '_> {
    /// Declares each card's name, copies and categories. Its other values may need the properties and options.
    pub(super) fn cards(&mut self) -> Vec<CardBlock<'m>> {
        let header = |sentence: &'m Sentence| match &sentence.kind {
            Kind::Field(field) if field.key.text != "ItemDefinition" => Some((field, sentence)),
            _ => None,
        };
        let (mut cards, mut open, mut generated) = (Vec::new(), FxHashSet::default(), 0);
        let blocks: Vec<_> = self.sentences.iter().copied().filter_map(header).collect();
        // A card's copies lie side by side, so the last count that any file gives it must be known from the start.
        let count =
            |&(header, block): &(&ast::Field, &Sentence)| Some((card_name(block)?.text, (block.span, header.copies?)));
        let counts: FxHashMap<String, (Span, i64)> = blocks.iter().filter_map(count).collect();
        for (header, block) in blocks {
            let Some((kind, name)) = self.heading(header, block) else { continue };
            let known = self.out.schema.cards.find(&name.text).filter(|_| header.each.is_empty());
            let adds_to = |card: &CardId| {
                open.contains(card) && header.copies.is_none()
                    || self.may_change(block.span, self.out.schema.cards.span(*card))
            };
            if let Some(card) = known.filter(adds_to) {
                let categories = self.categories(block);
                self.out.schema.cards.entry_mut(card).categories.extend(categories);
                cards.push(CardBlock { card, block, combination: Vec::new() });
                continue;
            }
            let combinations = self.combinations(header);
            generated += if header.each.is_empty() { 0 } else { combinations.len() * block.extent().range().len() };
            if generated > limits::FILE_BYTES {
                self.problems.push(too_many(
                    block.span,
                    limits::FILE_BYTES >> 20,
                    "MiB of text, once each `for each` is written out",
                ));
                break;
            }
            if self.out.schema.cards.len() + combinations.len() > limits::ITEMS {
                self.problems.push(too_many(block.span, limits::ITEMS, "cards"));
                break;
            }
            for combination in combinations {
                let text = if combination.is_empty() {
                    name.text.clone()
                } else {
                    self.checker_for(&combination).constant_text(&name)
                };
                let later = counts.get(&text).filter(|(span, _)| self.may_change(*span, block.span));
                let copies = later.map(|(_, copies)| *copies).or(header.copies);
                let Some(card) = self.card(copies, block, kind, &Name { text, span: name.span }) else { break };
                open.extend((!combination.is_empty() || self.sources.is_sheet(block.span.file)).then_some(card));
                cards.extend(kind.map(|_| CardBlock { card, block, combination }));
            }
        }
        cards
    }

    /// Whether a block may change a card of an earlier file: one that its own file imports, or the game that it is laid over.
    fn may_change(&self, block: Span, card: Span) -> bool {
        block.file != card.file && !self.sources.is_sheet(block.file) && self.modules.overrides(block.file, card.file)
    }

    fn checker_for(&mut self, combination: &Combination) -> Checker<'_> {
        Checker { combination: combination.clone(), ..self.checker() }
    }

    /// Those that a header's `where` keeps, the last tag changing fastest. A plain header has one, with nothing in it.
    fn combinations(&mut self, header: &ast::Field) -> Vec<Combination> {
        let mut all = vec![Vec::new()];
        for name in &header.each {
            let Some(set) = self.declared_tag(name) else { return Vec::new() };
            let tags = &self.out.schema.tag_sets[set];
            if all.len() * tags.len() > limits::ITEMS {
                self.error(
                    ErrorCode::OverLimit,
                    name.span,
                    format!("this makes more than {} cards", limits::ITEMS),
                    "use fewer tags",
                );
                return Vec::new();
            }
            all = all
                .iter()
                .flat_map(|start: &Combination| tags.iter().map(move |&tag| [&start[..], &[(set, tag)]].concat()))
                .collect();
        }
        if let Some(condition) = &header.when {
            all.retain(|combination| {
                self.checker_for(combination).single_constant(condition, Sort::Boolean) == Value::TRUE
            });
            if all.is_empty() {
                self.checker().warn(
                    ErrorCode::NoEffect,
                    condition.span,
                    "this is never true, so the block makes no card",
                    "change the condition",
                );
            }
        }
        all
    }

    /// The block's kind, if it is known, and its name.
    fn heading(&mut self, header: &ast::Field, block: &Sentence) -> Option<(Option<KindId>, Name)> {
        if CARD_KEYS.contains(&&*header.key.text) || !header.values.is_empty() {
            self.error(
                ErrorCode::Misplaced,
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
                self.error(ErrorCode::Incomplete, span, "this card has no name", "give it a line `Name: …`");
            }
            return None;
        };
        Some((kind, name))
    }

    fn categories(&mut self, block: &Sentence) -> Vec<TagId> {
        let mut categories = Vec::new();
        for category in block.field("Category").iter().flat_map(|field| &field.values) {
            match category.as_name() {
                Some(name) => categories.push(self.introduce(TagSetId::TYPES, &name)),
                None => self.error(
                    ErrorCode::Syntax,
                    category.span,
                    "a category is a capitalised name, without quotes",
                    "as in `Category: Arm, Equipment`",
                ),
            }
        }
        categories
    }

    fn card(&mut self, copies: Option<i64>, block: &Sentence, kind: Option<KindId>, name: &Name) -> Option<CardId> {
        let first = self.out.schema.items.len();
        let mut copies = copies.map_or(1, |copies| copies as usize);
        if copies > limits::ITEMS - first {
            self.error(
                ErrorCode::OverLimit,
                block.span,
                format!("a game has at most {} cards", limits::ITEMS),
                "change the number of copies",
            );
            copies = 1.min(limits::ITEMS - first);
        }
        let (kind, categories) = (kind.unwrap_or(KindId::CARD), self.categories(block));
        let card = Card { kind, first: ItemId::at(first), copies, is_created: false, categories, values: Vec::new() };
        let id = self.define(|schema| &mut schema.cards, name, ("card", Settlement::Amend), card)?;
        for _ in 0..copies {
            self.out.schema.items.push(id);
        }
        Some(id)
    }

    pub(super) fn card_values(&mut self, cards: &[CardBlock<'m>], required: &[Required]) {
        let Schema { properties, items, cards: blocks, .. } = &self.out.schema;
        let columns = properties.iter().filter(|(_, property)| matches!(property.holder, Holder::Item(_)));
        if let Some((id, _)) = { columns }.nth(limits::VALUES / items.len().max(blocks.len()).max(1)) {
            return self.problems.push(too_many(
                properties.span(id),
                limits::VALUES,
                "values on cards, which is their number times their properties",
            ));
        }
        let mut begun = FxHashSet::default();
        for own @ &CardBlock { card, block, .. } in cards {
            let is_first = begun.insert(card);
            let schema = &self.out.schema;
            let (kind, name) = (schema.cards[card].kind, schema.cards.name(card).to_owned());
            let holds = |property: &Property| matches!(property.holder, Holder::Item(holder) if holder.is_none_or(|holder| schema.inherits(kind, holder)));
            let held = || schema.properties.iter().filter(|(_, property)| holds(property));
            let is_given = |name: &str| {
                block.field(name).is_some() || own.combination.iter().any(|(set, _)| schema.tag_sets.name(*set) == name)
            };
            let properties: Vec<(PropertyId, Property)> = held()
                .filter(|(_, property)| is_given(&property.name))
                .map(|(id, property)| (id, property.clone()))
                .collect();
            let missing: Vec<&str> = required
                .iter()
                .filter(|need| schema.inherits(kind, need.kind) && block.field(&need.key).is_none())
                .filter(|need| {
                    is_first && !own.combination.iter().any(|(set, _)| schema.tag_sets.name(*set) == need.key)
                })
                .map(|need| &*need.key)
                .collect();
            let what = crate::english::a(&format!("`{}`", schema.kinds.name(kind)));

            // The whole list is needed only to suggest a key.
            let is_sound = block.children().iter().all(|line| matches!(&line.kind, Kind::Field(field) if CARD_KEYS.contains(&&*field.key.text) || properties.iter().any(|(_, own)| own.name == field.key.text)));
            let names: Vec<String> = held()
                .skip(2)
                .filter(|(_, own)| !is_sound || is_given(&own.name))
                .map(|(_, own)| own.name.clone())
                .collect();
            let keys: Vec<&str> = CARD_KEYS.iter().copied().chain(names.iter().map(String::as_str)).collect();
            self.only_keys(block, &keys, &what);
            for key in missing {
                self.error(
                    ErrorCode::Incomplete,
                    block.span,
                    format!("\"{name}\" leaves out `{key}`, which is required"),
                    format!("give it a line `{key}: …`"),
                );
            }
            for (id, property) in &properties {
                let Some(value) = self.value_on(own, *id, property) else { continue };
                self.refuse_out_of_range(
                    property,
                    &value,
                    block.field(&property.name).map_or(block.span, |field| field.key.span),
                );
                if !is_first && self.out.schema.format >= SaveFormat::Three {
                    self.out.own_formulas.retain(|earlier| (earlier.property, earlier.card) != (*id, card));
                }
                let values = &mut self.out.schema.cards.entry_mut(card).values;
                values.retain(|(earlier, _)| earlier != id);
                values.push((*id, value));
            }
        }
        for own in &self.out.own_formulas {
            self.out.schema.properties.entry_mut(own.property).has_own_formulas = true;
        }
    }

    /// What one block gives a property. A formula is put by, to be checked with the others.
    fn value_on(&mut self, own: &CardBlock<'m>, id: PropertyId, property: &Property) -> Option<Vec<Value>> {
        let CardBlock { card, block, ref combination } = *own;
        let Some(field) = block.field(&property.name) else {
            let &(set, tag) =
                combination.iter().find(|(set, _)| self.out.schema.tag_sets.name(*set) == property.name)?;
            if property.computed || property.ty.common(Sort::Tag(Some(set)).one()).is_none() {
                self.error(
                    ErrorCode::WrongType,
                    block.span,
                    format!("`for each` sets each card's `{}`, which cannot hold one", property.name),
                    format!("declare it as a stored `({})`, or not at all", property.name),
                );
            }
            return Some(vec![tag.into()]);
        };
        match &field.values[..] {
            [formula] if field.is_formula && id > PropertyId::OWNER => {
                self.out.own_formulas.retain(|earlier| (earlier.property, earlier.card) != (id, card));
                self.out.own_formulas.push(OwnFormula {
                    property: id,
                    card,
                    formula,
                    combination: combination.clone(),
                });
                None
            }
            [value]
                if let Some(text) = as_text(value)
                    .filter(|_| property.ty == Type::TEXT && !combination.is_empty() && !field.is_formula) =>
            {
                let filled = self.checker_for(combination).constant_text(&text);
                Some(vec![self.out.schema.texts.intern(&filled, text.span, ()).into()])
            }
            _ => self.printed(field, property, combination),
        }
    }

    fn printed(&mut self, field: &ast::Field, property: &Property, combination: &Combination) -> Option<Vec<Value>> {
        let (key, span) = (&field.key.text, field.key.span);
        let (code, message, help) = match &field.values[..] {
            _ if property.computed => (
                ErrorCode::ReadOnly,
                format!("`{key}` is computed, so a card cannot set it"),
                "give the card a formula of its own, with `is` after the colon",
            ),
            _ if field.state.is_some() || field.when.is_some() => {
                (ErrorCode::WrongType, format!("`{key}` takes a plain value"), "put text in quotes")
            }
            [value] if !property.ty.list || matches!(value.kind, Ast::List(_)) => {
                return Some(self.checker_for(combination).constant(value, property.ty));
            }
            values if property.ty.list => {
                return Some(
                    values
                        .iter()
                        .map(|value| self.checker_for(combination).single_constant(value, property.ty.sort))
                        .collect(),
                );
            }
            _ => (
                ErrorCode::WrongType,
                format!("`{key}` takes one value"),
                "write it after the colon, or remove the line",
            ),
        };
        self.error(code, span, message, help);
        None
    }
}
