//! Which cards have which types, where that never changes.

use cardlaw_lang::ids::*;
use cardlaw_lang::program::*;

#[derive(Debug)]
pub struct CardTypes {
    pub bearers: List<TagId, Bearers>,
}

/// The items that have a type.
#[derive(Debug)]
pub enum Bearers {
    /// Sorted.
    Fixed(Vec<ItemId>),
    /// Those that have it as a category, which a layer can change.
    Layered,
    Derived,
}

impl CardTypes {
    pub fn new(program: &Program) -> CardTypes {
        let (schema, logic) = (&program.schema, &program.code.logic);
        let mut types: List<TagId, Bearers> = schema.tags.ids().map(|_| Bearers::Fixed(Vec::new())).collect();
        for (item, &card) in schema.items.iter() {
            for &tag in &schema.cards[card].categories {
                let Bearers::Fixed(bearers) = &mut types[tag] else { continue };
                if bearers.last() != Some(&item) {
                    bearers.push(item);
                }
            }
        }
        for tag in schema.tags.ids().filter(|_| program.code.alters(Aspect::Types)) {
            types[tag] = Bearers::Layered;
        }
        for tag in schema.tags.ids().filter(|&tag| logic.stratum_of.contains_key(&Predicate::Type(tag))) {
            types[tag] = Bearers::Derived;
        }
        CardTypes { bearers: types }
    }

    /// Whether the same cards have this type all game long.
    pub fn is_fixed(&self, tag: TagId) -> bool {
        matches!(self.bearers[tag], Bearers::Fixed(_))
    }

    /// Whether an item has a type, if that is the same all game long.
    #[inline]
    pub fn fixed_type(&self, schema: &Schema, item: ItemId, tag: TagId) -> Option<bool> {
        let Bearers::Fixed(bearers) = &self.bearers[tag] else { return None };
        Some(match item.creatable() {
            None => bearers.binary_search(&item).is_ok(),
            Some(_) => schema.cards[schema.card_of(item)].categories.contains(&tag),
        })
    }
}
