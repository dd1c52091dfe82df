//! The chapters on what a game is played with: its cards, its places, and the values to keep track of.

use std::collections::{BTreeMap, BTreeSet};

use cardlaw_lang::english::{a, capitalised, count, sentence, spaced};
use cardlaw_lang::ids::*;
use cardlaw_lang::program::*;
use cardlaw_lang::value::Value;

use super::document::{Block, Line};
use super::scope::{Book, Mention, words};
use super::values::joined;

impl Book<'_> {
    pub fn contents(&self, decks: &[DeckList]) -> Vec<Block> {
        let stock: Vec<Line> = self.stock(decks).into_iter().map(Line::new).collect();
        let mut blocks = Vec::from_iter((!stock.is_empty()).then_some(Block::List(stock)));
        for (heading, lines) in [("Where cards go", self.places()), ("What to keep track of", self.values())] {
            if !lines.is_empty() {
                blocks.extend([Block::Heading(heading.to_owned()), Block::List(lines)]);
            }
        }
        blocks
    }

    fn stock(&self, decks: &[DeckList]) -> Vec<String> {
        let (schema, mut lines) = (self.schema(), Vec::new());
        for kind in schema.kinds.ids() {
            let cards = || schema.cards.values().filter(move |card| card.kind == kind && card.copies > 0);
            let mut categories = BTreeMap::<&[TagId], usize>::new();
            cards().for_each(|card| {
                *categories.entry(&card.categories).or_default() +=
                    if schema.deck_zone.is_some() { 1 } else { card.copies }
            });
            let share = |(tags, copies): (&&[TagId], &usize)| {
                let names: Vec<String> = tags.iter().map(|&tag| spaced(schema.tags.name(tag))).collect();
                format!("{copies} {}", if names.is_empty() { "other".to_owned() } else { names.join("–") })
            };
            let noun = format!(
                "{}{}",
                if schema.deck_zone.is_some() { "different " } else { "" },
                words(schema.kinds.name(kind))
            );
            let (all, shares) = (count(categories.values().sum(), &noun), categories.iter().map(share));
            match categories.len() {
                0 => {}
                1 => lines.push(format!("{all}.")),
                _ => lines.push(format!("{all}: {}.", joined(shares.collect(), "and"))),
            }
        }
        let deck = |deck: &DeckList| {
            format!("{} ({})", deck.name, count(deck.lines.iter().map(|(_, copies, _)| copies).sum(), "card"))
        };
        if !decks.is_empty() {
            lines.push(format!("Decks to choose from: {}.", joined(decks.iter().map(deck).collect(), "and")));
        }
        if schema.outside.is_some() {
            lines.push("Spare copies, or slips of paper, for the cards that effects make.".to_owned());
        }
        lines
    }

    fn audience(visibility: Visibility, thing: &str) -> String {
        match visibility {
            Visibility::Everyone => format!("Everyone may see {thing}."),
            Visibility::Owner => format!("Only its player may see {thing}."),
            Visibility::Team => format!("Only its player and their partners may see {thing}."),
            Visibility::Others => format!("Everyone but its player may see {thing}."),
            Visibility::Nobody => format!("Nobody may see {thing}."),
        }
    }

    pub fn values_of(&self, set: TagSetId) -> String {
        joined(self.schema().tag_sets[set].iter().map(|&tag| spaced(self.schema().tags.name(tag))).collect(), "and")
    }

    fn places(&self) -> Vec<Line> {
        let schema = self.schema();
        let is_within = |inner: ZoneKindId, outer: ZoneKindId| schema.zone_lineage(inner).any(|own| own == outer);
        // A card's own text may name a place that no rule does.
        let cards_act = self.rules.iter().any(|(rule, _)| rule.home != Home::Game) || schema.use_operation.is_some();
        let is_named = |id: &ZoneKindId| self.mentions.borrow().contains(&Mention::Zone(*id));
        let used: Vec<ZoneKindId> =
            schema.zone_kinds.ids().filter(|id| is_named(id) || cards_act && self.usage.zones[id.index()]).collect();
        let is_outside = |id: ZoneKindId| {
            id == ZoneKindId::INPUT || schema.outside.is_some_and(|zone| schema.zones[zone].kind == id)
        };
        let outermost = schema.zone_kinds.iter().filter(|(id, kind)| kind.parent.is_none() && !is_outside(*id));
        let place = |(id, kind): (ZoneKindId, &ZoneKind)| {
            let mut notes = vec![
                if kind.per_player && schema.most_players > 1 {
                    "Each player has one."
                } else {
                    "There is one for the table."
                }
                .to_owned(),
            ];
            notes.push(match kind.top_visible {
                true => "Only its top card shows.".to_owned(),
                false if kind.visibility == Visibility::Everyone => "Its cards lie face up.".to_owned(),
                false if kind.visibility == Visibility::Nobody => {
                    "Its cards lie face down, and nobody may look at them.".to_owned()
                }
                false => Self::audience(kind.visibility, "its cards"),
            });
            notes.extend(kind.in_play.then(|| "Its cards are in play, so what they say applies.".to_owned()));
            notes.extend(kind.in_piles.then(|| "The cards of each name make a pile.".to_owned()));
            let part = |(own, inner): (ZoneKindId, &ZoneKind)| {
                let types = inner.types.iter().map(|&tag| a(&words(schema.tags.name(tag))));
                let sight = (inner.visibility != kind.visibility)
                    .then(|| Self::audience(inner.visibility, "its cards").trim_end_matches('.').to_lowercase());
                let each = inner.each.map(|(set, _)| format!("one for each of {}", self.values_of(set)));
                let notes: Vec<String> = types.chain(each).chain(sight).collect();
                self.game.kind_term(own)
                    + &if notes.is_empty() { String::new() } else { format!(" ({})", notes.join("; ")) }
            };
            let parts = schema
                .zone_kinds
                .iter()
                .filter(|(own, inner)| *own != id && inner.tag.is_none() && is_within(*own, id));
            match (kind.each, joined(parts.map(part).collect(), "and")) {
                (Some((set, _)), _) => {
                    notes.push(format!("It has a separate part for each of {}.", self.values_of(set)))
                }
                (_, parts) if !parts.is_empty() => {
                    notes.push(format!("A card in it lies in one of its parts: {parts}."))
                }
                _ => {}
            }
            self.definition(
                &capitalised(&self.game.kind_term(id)),
                schema.zone_kinds.name(id),
                vec![Line::new(notes.join(" "))],
            )
        };
        let places = outermost.filter(|(id, _)| used.iter().any(|&own| is_within(own, *id))).map(place);
        let pack = is_named(&ZoneKindId::INPUT)
            .then(|| self.entry("Pack", vec![Line::new("All the cards start here, face down.")]));
        pack.into_iter().chain(places).collect()
    }

    /// The stored values that change, and that a rule or a card goes by.
    fn values(&self) -> Vec<Line> {
        let (schema, scope) = (self.schema(), self.scope());
        let is_tracked = |(id, property): &(PropertyId, &Property)| {
            let is_own = *id == PropertyId::SCORE || *id >= PropertyId::SITS_OUT && Some(*id) != schema.face_down;
            let is_noticed = self.mentions.borrow().contains(&Mention::Property(*id))
                || self.usage.read[id.index()] && !property.name.starts_with('_');
            is_own && !property.computed && self.usage.changed[id.index()] && is_noticed
        };
        let value = |(id, property): (PropertyId, &Property)| {
            let holder = (property.holder != Holder::State).then(|| self.noun(property.holder.sort()));
            let (default, is_printed) = (
                self.simplifier.default_of(id),
                schema.cards.values().any(|card| card.values.iter().any(|(own, _)| *own == id)),
            );
            let mut notes = vec![match (&holder, property.ty) {
                (_, Type::BOOLEAN) => format!(
                    "whether {}",
                    property.claim().about(holder.as_ref().map(|own| a(own)).as_deref(), true.into())
                ),
                (Some(holder), _) if schema.most_players > 1 || property.holder != Holder::Player => {
                    format!("one for each {holder}")
                }
                _ => "one for the game".to_owned(),
            }];
            notes.push(match default.as_constant() {
                _ if is_printed => "it starts as it is printed".to_owned(),
                Some(Value::FALSE) => "at first this is not so".to_owned(),
                Some(Value::TRUE) => "at first this is so".to_owned(),
                Some(Value::EMPTY) => "at first there is none".to_owned(),
                None if property.default.is_empty() => "at first there are none".to_owned(),
                _ => format!("it starts as {}", scope.say(&default)),
            });
            let bound = |number: i64| schema.show(Value::from_number(number).into(), property.ty.sort);
            notes.extend(property.range.as_ref().map(|range| match *range.end() {
                i64::MAX => format!("it never goes below {}", bound(*range.start())),
                end => format!("it stays from {} to {}", bound(*range.start()), bound(end)),
            }));
            let phases = property.resets_on.iter().map(|&state| format!("as {} begins", self.phase(state)));
            let resets: Vec<String> =
                property.resets.then(|| "when the card moves".to_owned()).into_iter().chain(phases).collect();
            notes.extend((!resets.is_empty()).then(|| format!("it starts over {}", joined(resets, "and"))));
            notes.extend(
                (property.visibility != Visibility::Everyone).then(|| Self::audience(property.visibility, "it")),
            );
            notes.extend(match id {
                PropertyId::SITS_OUT => Some("the turn passes over a player who does".to_owned()),
                PropertyId::REVERSED => Some("while it is, play goes the other way round".to_owned()),
                _ => None,
            });
            self.definition(
                &self.heading(id),
                &property.name,
                vec![Line::new(notes.iter().map(|note| sentence(note)).collect::<Vec<_>>().join(" "))],
            )
        };
        schema.properties.iter().filter(is_tracked).collect::<Vec<_>>().into_iter().map(value).collect()
    }

    /// A text of a card's own, with its name and the values that it never changes filled in.
    pub fn text_on(&self, card: CardId, text: &Template) -> String {
        let (schema, scope) = (self.schema(), self.scope());
        let is_this = |value: &Expr| value.as_register() == Some(Register::THIS);
        text.fill(|value| match &value.kind {
            _ if is_this(value) => schema.cards.name(card).to_owned(),
            ExprKind::Stored(id, holder) if is_this(holder) && !self.usage.changed[id.index()] => {
                let shown = schema.printed_value(card, *id).iter().map(|&own| schema.show(own, value.ty.sort));
                shown.collect::<Vec<_>>().join(", ")
            }
            _ => scope.blank(value),
        })
    }

    /// The values of a card that does not print them, for those that the rules name.
    pub fn defaults(&self) -> Option<Block> {
        let (schema, scope) = (self.schema(), self.scope());
        let is_printed =
            |id: PropertyId| schema.cards.values().filter(|card| card.values.iter().any(|(own, _)| *own == id)).count();
        let defaults = schema.properties.iter().filter(|(id, own)| {
            *id > PropertyId::REVERSED
                && self.mentions.borrow().contains(&Mention::Property(*id))
                && matches!(own.ty, Type::NUMBER | Type::DECIMAL)
                && (1..schema.cards.len()).contains(&is_printed(*id))
        });
        let defaults: Vec<String> = defaults
            .map(|(id, own)| format!("{} {}", own.term(), scope.say(&self.simplifier.default_of(id))))
            .collect();
        (!defaults.is_empty()).then(|| {
            Block::Paragraph(format!(
                "Unless its values or its text say otherwise, a card has {}.",
                joined(defaults, "and")
            ))
        })
    }

    pub fn cards(&self, decks: &[DeckList]) -> Vec<Block> {
        let (schema, scope) = (self.schema(), self.scope());
        let row = |(id, card): (CardId, &Card)| {
            let text = self.game.card_text(id);
            let live = self.code().words[id].description.as_ref().map(|words| self.text_on(id, words));
            let words = live
                .or(Some(self.game.program.in_lines(id, text.description)).filter(|own| !own.is_empty()))
                .unwrap_or_else(|| Line::run_together(&scope.card_rules(id)));
            let categories: Vec<String> = card.categories.iter().map(|&tag| spaced(schema.tags.name(tag))).collect();
            let stats = text.stats.iter().filter(|(name, value)| !name.starts_with('_') && !value.is_empty());
            let values = stats.map(|(name, value)| format!("{}:\u{a0}{}", spaced(name), spaced(value)));
            let copies =
                if card.copies == 0 || schema.deck_zone.is_some() { String::new() } else { card.copies.to_string() };
            vec![text.name, copies, categories.join(", "), values.collect::<Vec<_>>().join("\n"), words]
        };
        let mut rows: Vec<Vec<String>> = schema.cards.iter().map(row).collect();
        // A pack with nothing to read on it needs no table.
        if rows.iter().all(|row| row[2].is_empty() && row[4].is_empty())
            && schema.cards.values().all(Self::has_only_tags)
        {
            if let Some(words) = self.combinations() {
                return vec![Block::Paragraph(words)];
            }
            let copies = |(id, card): (CardId, &Card)| match card.copies {
                1 => scope.card_with_values(id),
                copies => format!("{} × {copies}", scope.card_with_values(id)),
            };
            let cards: Vec<String> = schema.cards.iter().map(copies).collect();
            return Vec::from_iter((!cards.is_empty()).then(|| Block::Paragraph(cards.join(", ") + ".")));
        }
        let mut columns = ["Card", "Copies", "Type", "Values", "Text"].map(str::to_owned).to_vec();
        for at in (0..columns.len()).rev() {
            if rows.iter().all(|row| row[at].is_empty()) {
                columns.remove(at);
                rows.iter_mut().for_each(|row| drop(row.remove(at)));
            }
        }
        let lines = decks.iter().map(|deck| {
            let cards = deck.lines.iter().map(|(card, copies, _)| format!("{} × {copies}", schema.cards.name(*card)));
            Line { name: Some(deck.name.clone()), ..Line::new(cards.collect::<Vec<_>>().join(", ") + ".") }
        });
        let decks = (!decks.is_empty()).then(|| [Block::Heading("The decks".to_owned()), Block::List(lines.collect())]);
        [Block::Table { columns, rows }].into_iter().chain(decks.into_iter().flatten()).collect()
    }

    /// A pack of tags alone, if it has each combination of them equally often.
    fn combinations(&self) -> Option<String> {
        let (schema, mut kinds) = (self.schema(), BTreeMap::<PropertyId, BTreeSet<TagId>>::new());
        let tags = |card: &Card| {
            card.values.iter().filter_map(|(id, values)| Some((*id, values.first()?.tag()?))).collect::<Vec<_>>()
        };
        let faces: BTreeSet<Vec<(PropertyId, TagId)>> = schema.cards.values().map(tags).collect();
        for (id, tag) in faces.iter().flatten() {
            kinds.entry(*id).or_default().insert(*tag);
        }
        let copies = schema.cards.values().next()?.copies;
        let is_even = schema.cards.values().all(|card| card.copies == copies)
            && faces.iter().all(|face| face.len() == kinds.len());
        let all = kinds.values().try_fold(1usize, |all, tags| all.checked_mul(tags.len()))?;
        let kind = |(id, tags): (&PropertyId, &BTreeSet<TagId>)| {
            let names: Vec<String> = tags.iter().map(|&tag| spaced(schema.tags.name(tag))).collect();
            format!("each {} ({})", schema.properties[*id].term(), names.join(", "))
        };
        (is_even && kinds.len() > 1 && [faces.len(), schema.cards.len()] == [all; 2]).then(|| {
            format!(
                "The pack has {} of {}.",
                count(copies, "card"),
                kinds.iter().map(kind).collect::<Vec<_>>().join(" in ")
            )
        })
    }

    fn has_only_tags(card: &Card) -> bool {
        card.values
            .iter()
            .all(|(id, values)| *id == PropertyId::NAME || matches!(values[..], [only] if only.tag().is_some()))
    }
}
