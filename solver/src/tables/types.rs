//! Which cards have which types, where that never changes.

use cardlaw_lang::ids::*;
use cardlaw_lang::program::*;

#[derive(Debug)]
pub struct CardTypes {
    pub bearers: List<TagId, Bearers>,
    /// The bits of each card's categories.
    printed: List<CardId, u64>,
}

/// Tags past the 64th share bits.
#[inline(always)]
fn bit(tag: TagId) -> u64 {
    1u64.wrapping_shl(tag.0)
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
        let bits = |card: &Card| card.categories.iter().fold(0, |all, &tag| all | bit(tag));
        CardTypes { bearers: types, printed: schema.cards.values().map(bits).collect() }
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
            Some(_) => self.is_printed(schema, item, tag),
        })
    }

    /// Whether a type is among the categories on a card.
    #[inline(always)]
    pub fn is_printed(&self, schema: &Schema, item: ItemId, tag: TagId) -> bool {
        let card = schema.card_of(item);
        self.printed[card] & bit(tag) != 0
            && (schema.tags.len() <= u64::BITS as usize || schema.cards[card].categories.contains(&tag))
    }
}
