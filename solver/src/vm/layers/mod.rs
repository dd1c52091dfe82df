//! Continuous effects.
//!
//! Nothing stored is ever changed by one. Their results are an [`Overlay`], worked out when a layered value is first
//! read and kept until something that they read changes. While it is being worked out, a context reads the part of it that is done.

mod apply;
mod order;

use std::sync::Arc;

pub use apply::Touch;
use cardlaw_lang::ids::*;
use cardlaw_lang::program::*;
use cardlaw_lang::value::Value;

use crate::state::{Overlay, Values};
use crate::vm::EvalContext;

impl<'a> EvalContext<'a> {
    /// What the layers have made of one aspect, if they have touched it.
    #[inline(always)]
    pub fn altered(self, aspect: Aspect, holder: Value) -> Option<&'a [Value]> {
        if self.game.alters(aspect) { self.overlaid(aspect, holder) } else { None }
    }

    /// Who is shown a property's value, or nothing if it is not on show. One that `is_listed` always is, and any other
    /// only while a layer changes it.
    #[inline]
    pub fn shown_to(self, id: PropertyId, holder: Value, is_listed: bool) -> Option<Seats> {
        let is_shown = is_listed || self.altered(Aspect::Property(id), holder).is_some();
        is_shown.then(|| self.world.readers(self.game, id, holder))
    }

    /// [`Self::altered`], for an aspect that some layer is known to change.
    #[inline(always)]
    pub(super) fn overlaid(self, aspect: Aspect, holder: Value) -> Option<&'a [Value]> {
        self.overlay()?.get(aspect, holder)
    }

    #[inline(always)]
    pub(super) fn overlay(self) -> Option<&'a Overlay> {
        let overlay = match (self.partial, self.world.overlay.get()) {
            (Some(partial), _) => partial,
            (None, Some(overlay)) => overlay,
            (None, None) => self.lay()?,
        };
        self.meter.note_reads(overlay.reads);
        Some(overlay)
    }

    /// Whether any card now copies another, or has lost or gained rules.
    #[inline(always)]
    pub(super) fn has_new_texts(self) -> bool {
        let can_have = self.game.rules.has_copying || self.game.alters(Aspect::Rules);
        can_have && self.overlay().is_some_and(|overlay| overlay.has_new_texts)
    }

    #[inline(never)]
    fn lay(&self) -> Option<&'a Overlay> {
        let (overlay, reads) = self.meter.reading(|| apply::lay(*self, None));
        // An answer spoilt by a fault must not outlive the report of it.
        (!self.meter.has_failed()).then(|| &**self.world.overlay.get_or_init(|| Arc::new(overlay.with_reads(reads))))
    }

    /// Every change that the layers make, in order.
    pub fn touches(self) -> Vec<Touch> {
        let mut touches = Vec::new();
        apply::lay(self, Some(&mut touches));
        touches
    }

    /// An aspect as it now stands, whether or not a layer has touched it.
    pub fn aspect(self, aspect: Aspect, holder: Value) -> Values {
        let item = holder.item();
        match aspect {
            Aspect::Property(id) => {
                let (column, span) = (&self.game.storage.columns[id], self.game.schema().properties.span(id));
                self.meter.note_reads(column.part);
                match (self.altered(aspect, holder), &self.game.code().formulas[id]) {
                    (Some(values), _) => Values::from_slice(values),
                    (None, Some(_)) if let Some(formula) = self.formula_for(id, holder, span) => {
                        self.values_from(formula, holder, column.is_list)
                    }
                    (None, Some(_)) => Values::from_elem(Value::EMPTY, usize::from(!column.is_list)),
                    (None, None) if column.is_list => self.world.list_property(self.game, id, holder).into(),
                    (None, None) => Values::from_elem(self.world.property(self.game, id, holder), 1),
                }
            }
            Aspect::Types => item.into_iter().flat_map(|item| self.categories(item)).map(Value::from).collect(),
            Aspect::Controller => Values::from_elem(item.and_then(|item| self.controller(item)).into(), 1),
            Aspect::Face | Aspect::Rules | Aspect::Wording | Aspect::Gifts => {
                self.altered(aspect, holder).unwrap_or_default().into()
            }
        }
    }

    /// The same with no continuous effect at work.
    pub fn unlayered(self, aspect: Aspect, holder: Value) -> Values {
        EvalContext { partial: Some(&Overlay::new(self.world.solved.len())), ..self }.aspect(aspect, holder)
    }

    #[inline(always)]
    pub fn controller(self, item: ItemId) -> Option<Seat> {
        match self.altered(Aspect::Controller, item.into()) {
            Some(seat) => seat[0].seat(),
            None => self.game.places[self.location(item)].owner.or_else(|| self.world.past(item)?.controller),
        }
    }

    /// The card that an item is, or copies.
    #[inline(always)]
    pub fn face(self, item: ItemId) -> CardId {
        self.game
            .schema()
            .card_of(self.altered(Aspect::Face, item.into()).and_then(|face| face[0].item()).unwrap_or(item))
    }

    /// The card whose rules, events and effects it has.
    #[inline(always)]
    pub fn text_of(self, item: ItemId) -> Option<CardId> {
        if !self.has_new_texts() {
            return Some(self.game.schema().card_of(item));
        }
        self.altered(Aspect::Rules, item.into()).is_none().then(|| self.face(item))
    }

    /// The texts that layers have given it.
    #[inline(always)]
    pub fn gifts(self, item: ItemId) -> impl Iterator<Item = CardId> + 'a {
        self.altered(Aspect::Gifts, item.into()).unwrap_or_default().iter().map(|text| CardId::at(text.count()))
    }

    /// Its own text, unless it has lost that, and then those that it has gained.
    #[inline(always)]
    pub fn texts_of(self, item: ItemId) -> impl Iterator<Item = CardId> + 'a {
        self.text_of(item).into_iter().chain(self.gifts(item))
    }

    #[inline(always)]
    pub fn wording(self, card: Value) -> &'a [Value] {
        self.altered(Aspect::Wording, card).unwrap_or_default()
    }

    /// The types that it has before facts add more.
    pub fn categories(self, item: ItemId) -> impl Iterator<Item = TagId> + Clone + 'a {
        let (schema, changed) = (self.game.schema(), self.altered(Aspect::Types, item.into()));
        let printed = if changed.is_some() { &[][..] } else { &schema.cards[schema.card_of(item)].categories };
        changed.unwrap_or_default().iter().filter_map(|tag| tag.tag()).chain(printed.iter().copied())
    }

    pub fn options_of(self, card: Value) -> impl Iterator<Item = &'a CardOption> {
        let options = &self.game.code().options;
        let own = card.item().and_then(|item| self.text_of(item)).map_or(&[][..], |text| &options[text]);
        let gifts = self.altered(Aspect::Gifts, card).unwrap_or_default();
        own.iter().chain(gifts.iter().flat_map(|text| &options[CardId::at(text.count())]))
    }

    pub fn option(self, card: Value, label: Value) -> Option<BodyId> {
        self.options_of(card).find(|option| option.label == label).map(|option| option.body)
    }
}
