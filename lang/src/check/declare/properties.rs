//! Properties: the built-in ones, and those that a game defines or redefines.

use super::Declarer;
use super::cards::{CardBlock, card_name};
use super::kinds::Required;
use crate::check::members::{ITEM_MEMBERS, PLAYER_MEMBERS, STATE_MEMBERS, TAG_MEMBERS, ZONE_MEMBERS};
use crate::diagnostic::ErrorCode;
use crate::ids::*;
use crate::imports::Settlement;
use crate::limits;
use crate::program::*;
use crate::source::Span;
use crate::syntax::ast::{self, Name, PropertyTrait, Sentence, SentenceKind as Kind};
use crate::value::Value;

/// The keys of a card's block that are not properties.
pub const CARD_KEYS: &[&str] = &["Name", "Description", "Heading", "Category", "Rules", "Event", "Effect"];

impl<'m> Declarer<'m, '_> {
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
        self.face_down();
        self.image(cards);
        let Schema { properties, zones, tags, .. } = &self.out.schema;
        let mut columns = properties.iter().filter(|(_, own)| matches!(own.holder, Holder::Zone | Holder::Tag(_)));
        if let Some((id, _)) = columns.nth(limits::VALUES / zones.len().max(tags.len())) {
            let what = "values on zones and tags, which is their number times their properties";
            self.problems.push(limits::too_many(properties.span(id), limits::VALUES, what));
        }
        required
    }

    /// `Image:` on a card declares `Card.Image`, unless the game has.
    fn image(&mut self, cards: &[CardBlock]) {
        let (holder, name) = (Holder::Item(None), "Image");
        if cards.iter().any(|card| card.block.field(name).is_some()) && self.clash(holder, name).is_none() {
            let property = Property::new(holder, name, Type::TEXT, vec![TextId(0).into()]);
            self.out.schema.properties.intern("Card.Image", Span::default(), property);
        }
        let is_image =
            |own: &Property| own.name == name && matches!(own.holder, Holder::Item(_)) && own.ty == Type::TEXT;
        let image = self.out.schema.properties.iter().find(|(_, own)| is_image(own)).map(|(id, _)| id);
        self.out.schema.image = image;
        let places = cards.iter().filter_map(|own| Some((own.card, own.block.field(name)?.values.first()?.span)));
        self.out.schema.image_places = places.collect();
    }

    /// Only a game that turns cards over has the property, and one that has its own of that name cannot.
    fn face_down(&mut self) {
        let turns = |sentence: &&Sentence| match &sentence.kind {
            Kind::Move { face_down, .. } | Kind::GivenCards { face_down, .. } => face_down.is_some(),
            Kind::Create(create) => create.face_down.is_some(),
            kind => matches!(kind, Kind::Turn { .. }),
        };
        let Some(sentence) = self.every_sentence().into_iter().find(turns) else { return };
        let (holder, name) = (Holder::Item(None), "IsFaceDown");
        if let Some(own) = self.clash(holder, name) {
            let help = format!("rename or remove the one at {}", self.sources.place(own));
            return self.error(
                ErrorCode::NameClash,
                sentence.span,
                "this sets `Card.IsFaceDown`, and the game has its own of that name",
                help,
            );
        }
        let property = Property { resets: true, ..Property::new(holder, name, Type::BOOLEAN, vec![Value::FALSE]) };
        let schema = &mut self.out.schema;
        schema.face_down = Some(schema.properties.intern("Card.IsFaceDown", Span::default(), property));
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
                PropertyTrait::Called(name) => property.called = Some(name.text.clone()),
                PropertyTrait::Silent => property.is_silent = true,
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
                    ErrorCode::InvalidValue,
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
                            ErrorCode::Misplaced,
                            *span,
                            format!("a property of `{}` has no owner to see it", written.holder.text),
                            "write `hidden`, or put it on `Player`",
                        );
                    }
                }
                PropertyTrait::Resets(_) if property.computed => self.error(
                    ErrorCode::Unsupported,
                    *span,
                    "a computed property has nothing to reset",
                    "remove `resets`",
                ),
                PropertyTrait::Resets(Some(state)) => property.resets_on.extend(self.checker().states(state)),
                PropertyTrait::Resets(None) if matches!(property.holder, Holder::Item(_)) => property.resets = true,
                PropertyTrait::Resets(None) => self.error(
                    ErrorCode::Misplaced,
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
                ErrorCode::InvalidValue,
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

    pub(super) fn add_property(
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
        let known = &self.out.schema.properties;
        let settlement = match known.find(&full.text).map(|id| &known[id]) {
            Some(other) if other.ty == ty && other.computed && computed => Settlement::ShareOrRedefine,
            Some(other) if other.ty == ty && other.computed == computed => Settlement::Share,
            _ => Settlement::Rename,
        };
        self.is_free(&full, "property", self.clash(holder, &name.text), settlement)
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
        if id == PropertyId::SCORE && property.formula.is_none() {
            return self.redefine_score(property, ty);
        }
        let old = self.out.formulas.iter_mut().find(|(known, _)| *known == id);
        match (old, &property.formula) {
            (Some((_, old)), Some(_)) if old.span.file == full.span.file => {
                self.error(
                    ErrorCode::BadRedefinition,
                    full.span,
                    "`redefine` replaces an import's property, and this file has its own",
                    "change that definition instead",
                );
            }
            (Some(_), Some(_)) if ty.common(self.out.schema.properties[id].ty).is_none() => {
                let help = format!("it must stay {}", self.out.schema.describe_type(self.out.schema.properties[id].ty));
                self.error(
                    ErrorCode::BadRedefinition,
                    property.ty.name.span,
                    format!("this changes the type of `{}`", full.text),
                    help,
                );
            }
            (Some((_, old)), Some(formula)) => *old = formula,
            _ => self.error(
                ErrorCode::BadRedefinition,
                full.span,
                "only a computed property can be redefined, and only as one",
                "both must be written with `is`",
            ),
        }
    }

    fn redefine_score(&mut self, written: &ast::Property, ty: Type) {
        if ty != Type::DECIMAL {
            let help = "for scores with fractions, write `redefine property Player.Score (Decimal).`";
            return self.error(
                ErrorCode::BadRedefinition,
                written.ty.name.span,
                "`Score` can be redefined only as a `Decimal`",
                help,
            );
        }
        let start = written.default.as_ref().map(|default| self.checker().constant(default, ty));
        let score = self.out.schema.properties.entry_mut(PropertyId::SCORE);
        (score.ty, score.default) = (ty, start.unwrap_or_else(|| score.default.clone()));
        self.property_traits(PropertyId::SCORE, written);
    }
}
