//! Continuous effects.
//!
//! Nothing stored is ever changed by one. Their results are an [`Overlay`], worked out when a layered value is first
//! read and kept until anything changes. While it is being worked out, a scene reads the part of it that is done.

mod apply;
mod order;

use std::sync::{Arc, OnceLock};

pub use apply::Touch;
use cardlaw_lang::ids::*;
use cardlaw_lang::program::*;
use cardlaw_lang::value::Value;
pub use order::Footprints;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::eval::Scene;
use crate::relations::Solved;

/// A list, or a single value as a list of one.
pub type Values = SmallVec<[Value; 2]>;

#[derive(Clone, Debug, Default)]
pub struct Overlay {
    /// It is only looked up, so its order reaches nothing.
    cells: FxHashMap<(Aspect, Value), Values>,
    /// The relations, as they stand part way through the layers.
    pub solved: Vec<OnceLock<Arc<Solved>>>,
}

impl<'a> Scene<'a> {
    /// What the layers have made of one aspect, if they have touched it.
    #[inline]
    pub fn altered(self, aspect: Aspect, holder: Value) -> Option<&'a [Value]> {
        if self.game.layers.is_used && self.game.code().alters(aspect) { self.look_up(aspect, holder) } else { None }
    }

    #[inline(never)]
    fn look_up(self, aspect: Aspect, holder: Value) -> Option<&'a [Value]> {
        if self.partial.is_none() && self.world.overlay.get().is_none() {
            let overlay = apply::lay(self, None);
            // An answer spoilt by a fault must not outlive the report of it.
            if !self.meter.has_failed() {
                self.world.overlay.get_or_init(|| Arc::new(overlay));
            }
        }
        let overlay = self.partial.or_else(|| self.world.overlay.get().map(|overlay| &**overlay))?;
        overlay.cells.get(&(aspect, holder)).map(|values| &values[..])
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
                let (ty, span) = (self.game.schema().properties[id].ty, Default::default());
                let kind = if self.game.code().formulas[id].is_some() { ExprKind::Computed } else { ExprKind::Stored };
                let reading = Expr { kind: kind(id, Box::new(Expr::constant(holder, Type::ANY, span))), ty, span };
                self.eval().values(&reading)
            }
            Aspect::Types => item.into_iter().flat_map(|item| self.categories(item)).map(Value::from).collect(),
            Aspect::Controller => Values::from_elem(item.and_then(|item| self.controller(item)).into(), 1),
            Aspect::Face | Aspect::Rules | Aspect::Wording => self.altered(aspect, holder).unwrap_or_default().into(),
        }
    }

    /// The same with no continuous effect at work.
    pub fn unlayered(self, aspect: Aspect, holder: Value) -> Values {
        Scene { partial: Some(&Overlay::new(self)), ..self }.aspect(aspect, holder)
    }

    #[inline]
    pub fn controller(self, item: ItemId) -> Option<Seat> {
        self.altered(Aspect::Controller, item.into())
            .map_or_else(|| self.world.controller(self.game, item), |seat| seat[0].seat())
    }

    /// The card that an item is, or copies.
    #[inline]
    pub fn face(self, item: ItemId) -> CardId {
        self.game
            .schema()
            .card_of(self.altered(Aspect::Face, item.into()).and_then(|face| face[0].item()).unwrap_or(item))
    }

    /// The card whose rules, events and effects it has.
    #[inline]
    pub fn text_of(self, item: ItemId) -> Option<CardId> {
        self.altered(Aspect::Rules, item.into()).is_none().then(|| self.face(item))
    }

    #[inline]
    pub fn wording(self, card: Value) -> &'a [Value] {
        self.altered(Aspect::Wording, card).unwrap_or_default()
    }

    /// The types that it has before facts add more.
    pub fn categories(self, item: ItemId) -> impl Iterator<Item = TagId> + Clone + 'a {
        let (schema, changed) = (self.game.schema(), self.altered(Aspect::Types, item.into()));
        let printed = if changed.is_some() { &[][..] } else { &schema.cards[schema.card_of(item)].categories };
        changed.unwrap_or_default().iter().filter_map(|tag| tag.tag()).chain(printed.iter().copied())
    }

    pub fn options_of(self, card: Value) -> &'a [CardOption] {
        card.item().and_then(|item| self.text_of(item)).map_or(&[], |text| &self.game.code().options[text])
    }

    pub fn option(self, card: Value, label: Value) -> Option<BodyId> {
        self.options_of(card).iter().find(|option| option.label == label).map(|option| option.body)
    }
}

impl Overlay {
    fn new(scene: Scene) -> Overlay {
        Overlay { cells: FxHashMap::default(), solved: vec![OnceLock::new(); scene.world.solved.len()] }
    }

    fn set(&mut self, aspect: Aspect, holder: Value, values: Values) {
        self.cells.insert((aspect, holder), values);
        self.solved.iter_mut().for_each(|solved| drop(solved.take()));
    }
}
