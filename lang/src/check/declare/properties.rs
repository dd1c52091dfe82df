//! Properties, from `define property` and from `ItemDefinition:`, and the kinds of item that hold them.

use super::Declarer;
use super::cards::{CardBlock, card_name};
use crate::check::members::{ITEM_MEMBERS, PLAYER_MEMBERS, STATE_MEMBERS, TAG_MEMBERS, ZONE_MEMBERS};
use crate::check::values::as_text;
use crate::english::suggest;
use crate::ids::*;
use crate::limits;
use crate::program::*;
use crate::source::Span;
use crate::syntax::ast::{self, Name, PropertyTrait, Sentence, SentenceKind as Kind, TypeName};
use crate::value::Value;

/// The keys of a card's block that are not properties.
pub const CARD_KEYS: &[&str] = &["Name", "Description", "Heading", "Category", "Rules", "Event", "Effect"];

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
    fn item_definitions(&self) -> Vec<&'m Sentence> {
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
                    block.span,
                    "this definition has no `Name:`",
                    "add `Name: \"Token\"`, or `Name: \"Card\"` to give cards properties",
                ),
                Some(name) if name.text == "Card" => declared.push((KindId::CARD, block)),
                Some(name) => {
                    let is_type = self.out.schema.kinds.find(&name.text).is_none()
                        && self.checker().sort_named(&name.text).is_some();
                    self.is_new(&name, "type", is_type.then(Span::default));
                    declared
                        .extend(self.define(|schema| &mut schema.kinds, &name, "kind", None).map(|kind| (kind, block)));
                }
            }
        }
        for (kind, block) in declared {
            let Some(name) = block.field("Subtype").and_then(single_name).filter(|name| !name.text.is_empty()) else {
                continue;
            };
            let mut checker = self.checker();
            match checker.look_up(&checker.schema.kinds, &name, "kind", "an `ItemDefinition:` declares one") {
                Some(parent) if self.out.schema.inherits(parent, kind) => {
                    self.error(name.span, "this kind would inherit from itself", "remove one `Subtype:`")
                }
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
                    self.error(line.span, format!("each line of {what} is `Key: value`"), help);
                    continue;
                }
            };
            let takes_block = matches!(&*key.text, "Rules" | "Event" | "Properties" | "Property");
            if !keys.contains(&&*key.text) {
                let help = if key.text == "Type" {
                    "did you mean `Category`?".to_owned()
                } else {
                    suggest(&key.text, keys.iter().copied(), "")
                };
                if !self.out.excused.contains(&key.text) {
                    self.error(key.span, format!("{what} has no key `{}`", key.text), help);
                }
            } else if !takes_block {
                self.is_new(
                    key,
                    "key",
                    seen.iter().find(|earlier| earlier.text == key.text).map(|earlier| earlier.span),
                );
                if let Some(inner) = line.children().first() {
                    self.error(
                        inner.span,
                        format!("`{}:` takes no block", key.text),
                        "line this up with the other keys",
                    );
                }
            }
            seen.push(key);
        }
    }

    pub(super) fn properties(&mut self, cards: &[CardBlock]) -> Vec<Required> {
        self.built_in_properties();
        let mut required = Vec::new();
        for block in self.item_definitions() {
            let Some(kind) = card_name(block).and_then(|name| self.out.schema.kinds.find(&name.text)) else { continue };
            for list in block
                .children()
                .iter()
                .filter(|line| matches!(&line.kind, Kind::Field(field) if field.key.text == "Properties"))
            {
                self.only_keys(list, &["Property"], "`Properties:`");
                required.extend(list.children().iter().filter_map(|property| self.item_property(kind, property)));
            }
        }
        let written = |sentence: &'m Sentence| {
            if let Kind::Property(property) = &sentence.kind { Some(&**property) } else { None }
        };
        let (redefined, defined): (Vec<_>, Vec<_>) =
            self.sentences.iter().copied().filter_map(written).partition(|property| property.redefines);
        for property in defined {
            let Some(holder) = self.holder(&property.holder) else { continue };
            let ty = self.type_named(&property.ty);
            let id =
                self.add_property(holder, &property.name, ty, property.default.as_ref(), property.formula.is_some());
            self.out.formulas.extend(id.zip(property.formula.as_ref()));
            id.into_iter().for_each(|id| self.property_traits(id, property));
        }
        // `Card for each Suit:` declares `Card.Suit`, unless the game has.
        for card in cards {
            for &(set, _) in &card.combination {
                let name = Name { text: self.out.schema.tag_sets.name(set).to_owned(), span: card.block.span };
                let holder = Holder::Item(Some(self.out.schema.cards[card.card].kind));
                if self.clash(holder, &name.text).is_none() {
                    self.add_property(holder, &name, Sort::Tag(Some(set)).one(), None, false);
                }
            }
        }
        redefined.into_iter().for_each(|property| self.redefine(property));
        let Schema { properties, zones, tags, .. } = &self.out.schema;
        let mut columns = properties.iter().filter(|(_, own)| matches!(own.holder, Holder::Zone | Holder::Tag(_)));
        if let Some((id, _)) = columns.nth(limits::VALUES / zones.len().max(tags.len())) {
            let what = "values on zones and tags, which is their number times their properties";
            self.problems.push(limits::too_many(properties.span(id), limits::VALUES, what));
        }
        required
    }

    /// Its range, who sees it, and when it starts over.
    fn property_traits(&mut self, id: PropertyId, written: &ast::Property) {
        let mut property = self.out.schema.properties[id].clone();
        property.range = self.range(&written.ty, property.ty.sort, u64::MAX);
        if let Some(default) = &written.default {
            self.refuse_out_of_range(&property, &property.default, default.span);
        }
        for (property_trait, span) in &written.traits {
            match property_trait {
                PropertyTrait::Hidden => property.visibility = Visibility::Nobody,
                PropertyTrait::Shown(label) => {
                    let (label, known) = (label.as_ref().unwrap_or(&written.name), &self.out.schema.properties);
                    let is_alike = |(own, other): &(PropertyId, &Property)| {
                        *own != id
                            && other.holder == property.holder
                            && *other.label.as_ref().unwrap_or(&other.name) == label.text
                    };
                    let earlier = known.iter().find(is_alike).map(|(other, _)| known.span(other));
                    self.is_new(label, "label", earlier);
                    property.label = Some(label.text.clone());
                }
                PropertyTrait::Rounded(places @ 0..=6) if property.ty == Type::DECIMAL => {
                    property.places = Some(*places as u32)
                }
                PropertyTrait::Rounded(_) => self.error(
                    *span,
                    "only a `Decimal` is rounded, and to at most 6 places",
                    "as in `(Decimal) = 0.0, rounded to 1`",
                ),
                PropertyTrait::VisibleTo(name) => {
                    property.visibility = self.visibility(name);
                    if matches!(property.holder, Holder::State | Holder::Tag(_))
                        && property.visibility != Visibility::Everyone
                    {
                        self.error(
                            *span,
                            format!("a property of `{}` has no owner to see it", written.holder.text),
                            "write `hidden`, or put it on `Player`",
                        );
                    }
                }
                PropertyTrait::Resets(_) if property.computed => {
                    self.error(*span, "a computed property has nothing to reset", "remove `resets`")
                }
                PropertyTrait::Resets(Some(state)) => property.resets_on.extend(self.checker().states(state)),
                PropertyTrait::Resets(None) if matches!(property.holder, Holder::Item(_)) => property.resets = true,
                PropertyTrait::Resets(None) => self.error(
                    *span,
                    "only a card changes zone, so this does not say when it resets",
                    "write `resets on STATE`",
                ),
            }
        }
        *self.out.schema.properties.entry_mut(id) = property;
    }

    pub(super) fn refuse_out_of_range(&mut self, property: &Property, values: &[Value], span: Span) {
        let Some(range) = &property.range else { return };
        if let Some(number) = values.iter().filter_map(|value| value.number()).find(|number| !range.contains(number)) {
            self.error(
                span,
                format!("`{}` runs {}, and this is {number}", property.name, describe_range(range)),
                "change the value, or the range",
            );
        }
    }

    /// In the order of their ids.
    fn built_in_properties(&mut self) {
        let (item, blank) = (Holder::Item(None), Value::from(TextId(0)));
        let properties = [
            ("Card", item, "Name", Type::TEXT, blank),
            ("Card", item, "Description", Type::TEXT, blank),
            ("Card", item, "Owner", Type::PLAYER, Value::EMPTY),
            ("Player", Holder::Player, "Score", Type::NUMBER, Value::ZERO),
            ("Player", Holder::Player, "HasWon", Type::BOOLEAN, Value::FALSE),
            ("Player", Holder::Player, "HasLost", Type::BOOLEAN, Value::FALSE),
            ("Player", Holder::Player, "SitsOut", Type::BOOLEAN, Value::FALSE),
            ("State", Holder::State, "Reversed", Type::BOOLEAN, Value::FALSE),
        ];
        for (holder_name, holder, name, ty, default) in properties {
            let property = Property::new(holder, name, ty, vec![default]);
            self.out.schema.properties.intern(&format!("{holder_name}.{name}"), Span::default(), property);
        }
    }

    fn holder(&mut self, name: &Name) -> Option<Holder> {
        let mut checker = self.checker();
        match checker.sort_named(&name.text) {
            Some(Sort::State) => Some(Holder::State),
            Some(Sort::Player) => Some(Holder::Player),
            Some(Sort::Item(kind)) => Some(Holder::Item(kind)),
            Some(Sort::Zone) => Some(Holder::Zone),
            Some(Sort::Tag(Some(set))) => Some(Holder::Tag(set)),
            _ => {
                checker.unknown(
                    name,
                    "holder of properties",
                    ["Player", "State", "Zone"].into_iter().chain(checker.schema.kinds.names()),
                    "",
                );
                None
            }
        }
    }

    /// Where `holder` already has a member of this name.
    fn clash(&self, holder: Holder, name: &str) -> Option<Span> {
        let schema = &self.out.schema;
        let overlaps = |other: Holder| match (holder, other) {
            (Holder::Item(Some(a)), Holder::Item(Some(b))) => schema.inherits(a, b) || schema.inherits(b, a),
            (Holder::Item(_), Holder::Item(_)) => true,
            _ => holder == other,
        };
        let property = schema.properties.iter().find(|(_, other)| other.name == name && overlaps(other.holder));
        let zone = schema.zone_kinds.find(name).filter(|&kind| match holder {
            Holder::Zone => schema.zone_kinds[kind].parent.is_some(),
            _ => holder == Holder::Player && schema.zone_kinds[kind].per_player,
        });
        let is_built_in = match holder {
            Holder::State => STATE_MEMBERS.contains(&name),
            Holder::Player => PLAYER_MEMBERS.contains(&name),
            Holder::Zone => ZONE_MEMBERS.contains(&name),
            Holder::Tag(_) => TAG_MEMBERS.contains(&name),
            Holder::Item(_) => ITEM_MEMBERS.contains(&name) || CARD_KEYS.contains(&name),
        };
        property
            .map(|(id, _)| schema.properties.span(id))
            .or(zone.map(|kind| schema.zone_kinds.span(kind)))
            .or(is_built_in.then(Span::default))
    }

    fn add_property(
        &mut self,
        holder: Holder,
        name: &Name,
        ty: Type,
        default: Option<&ast::Expr>,
        computed: bool,
    ) -> Option<PropertyId> {
        let default = default.map(|default| self.checker().constant(default, ty)).unwrap_or_default();
        let full = Name { text: format!("{}.{}", self.out.schema.holder_name(holder), name.text), span: name.span };
        let property = Property { computed, ..Property::new(holder, &name.text, ty, default) };
        self.is_new(&full, "property", self.clash(holder, &name.text))
            .then(|| self.out.schema.properties.intern(&full.text, full.span, property))
    }

    fn redefine(&mut self, property: &'m ast::Property) {
        let full = Name {
            text: format!("{}.{}", property.holder.text, property.name.text),
            span: property.holder.span.to(property.name.span),
        };
        let ty = self.type_named(&property.ty);
        let mut checker = self.checker();
        let Some(id) = checker.look_up(&checker.schema.properties, &full, "property", "write `define` for a new one")
        else {
            return;
        };
        let old = self.out.formulas.iter_mut().find(|(known, _)| *known == id);
        match (old, &property.formula) {
            (Some((_, old)), Some(_)) if old.span.file == full.span.file => {
                self.error(
                    full.span,
                    "`redefine` replaces an import's property, and this file has its own",
                    "change that definition instead",
                );
            }
            (Some(_), Some(_)) if ty.common(self.out.schema.properties[id].ty).is_none() => {
                let help = format!("it must stay {}", self.out.schema.describe_type(self.out.schema.properties[id].ty));
                self.error(property.ty.name.span, format!("this changes the type of `{}`", full.text), help);
            }
            (Some((_, old)), Some(formula)) => {
                let earlier = std::mem::replace(old, formula).span;
                let imports = |outer: FileId, inner: FileId| self.modules.imports(outer, inner);
                // A bundle laid over the game is meant to beat it.
                let is_house_rule =
                    imports(self.modules.root, earlier.file) && !imports(self.modules.root, full.span.file);
                let is_original = earlier.file == self.out.schema.properties.span(id).file;
                if !(is_original || is_house_rule || imports(full.span.file, earlier.file)) {
                    let help = format!(
                        "the other is at {}; import that file here, if this is meant",
                        self.sources.place(earlier)
                    );
                    self.checker().warn(
                        full.span,
                        format!("two bundles redefine `{}`, and this one wins", full.text),
                        help,
                    );
                }
            }
            _ => self.error(
                full.span,
                "only a computed property can be redefined, and only as one",
                "both must be written with `is`",
            ),
        }
    }

    /// One `Property:` block. `Name`, `Description` and `Type` are built in, and may only be made required.
    fn item_property(&mut self, kind: KindId, block: &Sentence) -> Option<Required> {
        self.only_keys(block, &["Name", "Type", "Required", "DefaultValue"], "`Property:`");
        let (Some(name), Some(type_name)) = (card_name(block), block.field("Type").and_then(single_name)) else {
            self.error(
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
