//! `define zone`, laid out as one zone for each seat.

use super::Declarer;
use crate::check::members::{PLAYER_MEMBERS, ZONE_MEMBERS};
use crate::diagnostic::ErrorCode;
use crate::ids::*;
use crate::imports::Settlement;
use crate::limits;
use crate::program::*;
use crate::source::Span;
use crate::syntax::ast::{SentenceKind as Kind, ZoneTrait};

type Traits<'m> = &'m [(ZoneTrait, Span)];

impl Declarer<'_, '_> {
    pub(super) fn zones(&mut self) {
        let hidden = ZoneKind { visibility: Visibility::Nobody, ..ZoneKind::default() };
        self.out.schema.zone_kinds.intern("Input.Deck", Span::default(), hidden.clone());
        let mut declared: Vec<(ZoneKindId, Traits)> = Vec::new();
        for sentence in self.sentences.clone() {
            let Kind::Zone { name, traits } = &sentence.kind else { continue };
            if self.out.schema.zone_kinds.len() > limits::ZONES {
                self.problems.push(crate::limits::too_many(name.span, limits::ZONES, "zones"));
                break;
            }
            let is_member = ZONE_MEMBERS.contains(&&*name.text) || PLAYER_MEMBERS.contains(&&*name.text);
            self.is_new(name, "name", is_member.then(Span::default));
            declared.extend(
                self.define(|schema| &mut schema.zone_kinds, name, ("zone", Settlement::Share), ZoneKind::default())
                    .map(|id| (id, &traits[..])),
            );
        }
        declared.iter().for_each(|&(id, traits)| self.set_parent(id, traits));
        declared.sort_by_key(|&(id, _)| self.out.schema.zone_lineage(id).count());
        declared.iter().for_each(|&(id, traits)| self.set_traits(id, traits));
        for &(id, traits) in &declared {
            self.split_by_tag(id, traits);
        }
        self.roles(&declared);
        let creates = self.every_sentence().iter().any(|sentence| matches!(sentence.kind, Kind::Create(_)));
        let schema = &self.out.schema;
        let outside = (creates || self.has_stand_ins || schema.has_new_objects || schema.deck_zone.is_some())
            .then(|| self.out.schema.zone_kinds.intern("Input.Outside", Span::default(), hidden));
        self.lay_out();
        self.out.schema.outside = outside.map(|kind| self.out.schema.zone(kind, None));
    }

    /// A game that marks no zone for a role goes by the usual names.
    fn roles(&mut self, declared: &[(ZoneKindId, Traits)]) {
        let traits = declared.iter().flat_map(|&(id, traits)| traits.iter().map(move |(own, span)| (id, own, *span)));
        for (id, own, span) in traits.filter(|(_, own, _)| matches!(own, ZoneTrait::DealtTo | ZoneTrait::InTheMiddle)) {
            let schema = &mut self.out.schema;
            if !schema.zone_kinds[id].per_player {
                self.error(
                    ErrorCode::Misplaced,
                    span,
                    "this is for a zone that each player has",
                    "add `for each Player`, or remove it",
                );
            } else if let Some(other) = matches!(own, ZoneTrait::DealtTo).then(|| schema.hand.replace(id)).flatten() {
                let message = format!("`{}` is dealt to already", schema.zone_kinds.name(other));
                self.error(
                    ErrorCode::DefinedTwice,
                    span,
                    message,
                    "keep one; for another zone, write `for Player in Players: move …`",
                );
            }
        }
        let schema = &mut self.out.schema;
        let usual = |name: &str| schema.zone_kinds.find(name).filter(|&kind| schema.zone_kinds[kind].per_player);
        let (hand, trick) = (usual("Hand"), usual("Trick"));
        schema.hand = schema.hand.or(hand);
        if let Some(trick) = trick.filter(|_| !schema.zone_kinds.values().any(|kind| kind.in_the_middle)) {
            schema.zone_kinds.entry_mut(trick).in_the_middle = true;
        }
    }

    /// Gives a zone `for each Suit` a sub-zone for each suit.
    fn split_by_tag(&mut self, id: ZoneKindId, traits: Traits) {
        for (zone_trait, _) in traits {
            let ZoneTrait::ForEach(name) = zone_trait else { continue };
            if name.text == "Player" {
                continue;
            }
            let Some(set) = self.declared_tag(name) else { continue };
            let schema = &mut self.out.schema;
            let parent = schema.zone_kinds[id].clone();
            if parent.has_sub_zones {
                self.error(
                    ErrorCode::DefinedTwice,
                    name.span,
                    "this zone has sub-zones already",
                    "declare a sub-zone of it `for each` value instead",
                );
                continue;
            }
            if schema.zone_kinds.len() + schema.tag_sets[set].len() > limits::ZONES {
                return self.problems.push(crate::limits::too_many(name.span, limits::ZONES, "zones"));
            }
            let whole = ZoneKind {
                has_sub_zones: true,
                each: Some((set, ZoneKindId::at(schema.zone_kinds.len()))),
                ..parent.clone()
            };
            *schema.zone_kinds.entry_mut(id) = whole;
            for tag in schema.tag_sets[set].clone() {
                let label = format!("{}({})", schema.zone_kinds.name(id), schema.tags.name(tag));
                schema.zone_kinds.intern(
                    &label,
                    name.span,
                    ZoneKind { parent: Some(id), tag: Some(tag), ..parent.clone() },
                );
            }
        }
    }

    fn set_parent(&mut self, id: ZoneKindId, traits: Traits) {
        for (zone_trait, span) in traits {
            let ZoneTrait::Inside(name) = zone_trait else { continue };
            let mut checker = self.checker();
            let Some(parent) = checker.look_up(&checker.schema.zone_kinds, name, "zone", "`in play` is lower case")
            else {
                continue;
            };
            let schema = &mut self.out.schema;
            if schema.zone_lineage(parent).enumerate().any(|(depth, outer)| outer == id || depth == limits::NESTING) {
                self.error(
                    ErrorCode::Circular,
                    *span,
                    "this zone would lie inside itself, or too deep",
                    "give it another parent",
                );
            } else if schema.zone_kinds.entry_mut(id).parent.replace(parent).is_some() {
                self.error(ErrorCode::DefinedTwice, *span, "a zone lies in only one other", "remove one `in`");
            } else {
                schema.zone_kinds.entry_mut(parent).has_sub_zones = true;
            }
        }
    }

    fn set_traits(&mut self, id: ZoneKindId, traits: Traits) {
        let own = self.out.schema.zone_kinds[id].clone();
        let inherited = own.parent.map(|parent| self.out.schema.zone_kinds[parent].clone()).unwrap_or_default();
        let mut kind = ZoneKind { parent: own.parent, has_sub_zones: own.has_sub_zones, ..inherited };
        for (zone_trait, span) in traits {
            match zone_trait {
                ZoneTrait::ForEach(name) if name.text != "Player" => {}
                ZoneTrait::ForEach(_) if kind.parent.is_some() && !kind.per_player => {
                    self.error(
                        ErrorCode::Unsupported,
                        *span,
                        "a shared zone cannot hold one for each player",
                        "put `for each Player` on the outer zone",
                    );
                }
                ZoneTrait::ForEach(_) => kind.per_player = true,
                ZoneTrait::VisibleTo(name) => kind.visibility = self.visibility(name),
                ZoneTrait::TopVisible if kind.visibility == Visibility::Everyone => {
                    (kind.top_visible, kind.visibility) = (true, Visibility::Nobody)
                }
                ZoneTrait::TopVisible => kind.top_visible = true,
                ZoneTrait::Hidden => kind.visibility = Visibility::Nobody,
                ZoneTrait::InPlay => kind.in_play = true,
                ZoneTrait::InPiles => kind.in_piles = true,
                ZoneTrait::OnePlace => kind.place = kind.place.or(Some(id)),
                ZoneTrait::FaceDownTo(name) if name.text == "Others" => kind.owner_peeks = true,
                ZoneTrait::FaceDownTo(name) => self.error(
                    ErrorCode::Misplaced,
                    name.span,
                    format!("a card cannot lie face down to `{}`", name.text),
                    "write `face down to Others`; without it, a face-down card is hidden from everyone",
                ),
                ZoneTrait::FromDeckList if let Some(other) = self.out.schema.deck_zone.replace(id) => {
                    let message =
                        format!("`{}` is filled from the deck lists already", self.out.schema.zone_kinds.name(other));
                    self.error(
                        ErrorCode::DefinedTwice,
                        *span,
                        message,
                        "keep one, and move cards on from it as the game is set up",
                    );
                }
                ZoneTrait::FromDeckList => {}
                ZoneTrait::OfType(name) => kind.types.push(self.introduce(TagSetId::ZONE_TYPES, name)),
                ZoneTrait::InTheMiddle => kind.in_the_middle = true,
                ZoneTrait::Called(name) => kind.called = Some(name.text.clone()),
                ZoneTrait::Inside(_) | ZoneTrait::DealtTo => {}
            }
        }
        if self.out.schema.deck_zone == Some(id) && (!kind.per_player || kind.has_sub_zones) {
            let help = "add `for each Player`, and give it no sub-zones";
            self.error(
                ErrorCode::Unsupported,
                self.out.schema.zone_kinds.span(id),
                "a deck list fills one zone of each player's",
                help,
            );
        }
        let is_private = matches!(kind.visibility, Visibility::Owner | Visibility::Team | Visibility::Others);
        if (is_private || kind.owner_peeks) && !kind.per_player {
            self.error(
                ErrorCode::Misplaced,
                self.out.schema.zone_kinds.span(id),
                "a shared zone has no owner to see it",
                "add `for each Player`, or write `hidden`",
            );
        }
        *self.out.schema.zone_kinds.entry_mut(id) = kind;
    }

    fn lay_out(&mut self) {
        let schema = &mut self.out.schema;
        for kind in schema.zone_kinds.ids() {
            let named = schema.zone_kinds[kind].tag.and(schema.zone_kinds[kind].parent).unwrap_or(kind);
            let label = schema.zone_kinds.name(named).trim_start_matches("Input.").to_owned();
            let name = schema.texts.intern(&label, Span::default(), ());
            schema.zone_kinds.entry_mut(kind).first = ZoneId::at(schema.zones.len());
            let seats = if schema.zone_kinds[kind].per_player { schema.most_players } else { 0 };
            for owner in std::iter::once(None).chain((0..seats).map(|seat| Some(Seat::at(seat)))) {
                schema.zones.push(Zone { kind, name, owner, leaves: Vec::new() });
            }
        }
        let mut leaves: Vec<ZoneId> = schema
            .zones
            .ids()
            .filter(|&zone| !schema.zone_kind(zone).has_sub_zones && !schema.spans_seats(zone))
            .collect();
        leaves.sort_by_key(|&leaf| schema.zones[leaf].owner);
        for leaf in leaves {
            let Zone { kind, owner, .. } = schema.zones[leaf];
            for outer in schema.zone_lineage(kind).collect::<Vec<_>>() {
                for seat in owner.into_iter().map(Some).chain([None]) {
                    let holder = schema.zone(outer, seat);
                    schema.zones[holder].leaves.push(leaf);
                }
            }
        }
    }
}
