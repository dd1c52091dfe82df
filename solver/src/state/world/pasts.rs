//! Cards as they were, in a game where cards that move are new objects.
//!
//! A name that has to stay behind when its card moves is given an item of its own, which lies outside the game and never
//! changes. So whatever reads a card reads that one in the same way.

use std::sync::Arc;

use cardlaw_lang::ids::*;
use cardlaw_lang::limits;
use cardlaw_lang::program::{Aspect, Seats};
use cardlaw_lang::value::Value;

use super::history::Following;
use super::{Captured, Former, World};
use crate::state::Values;
use crate::tables::{Parts, Tables};

/// What is last known of a card, beside its stored values.
#[derive(Clone, Debug, Default)]
pub struct Past {
    pub item: ItemId,
    pub zone: ZoneId,
    pub controller: Option<Seat>,
    pub seen_by: Seats,
    /// What the layers and the formulas had made of it.
    pub aspects: Vec<(Aspect, Values)>,
    pub types: Vec<TagId>,
    /// What `Former` said of it, before this move changed that.
    pub earlier: Former,
}

#[derive(Clone, Debug, Default)]
pub struct Pasts {
    held: Vec<Arc<Past>>,
    /// The places among the items that can be used again.
    free: Vec<usize>,
    /// How many were left by the last sweep.
    survivors: usize,
}

impl Captured {
    pub fn names(&self, card: Value) -> bool {
        self.locals.contains(&card) || self.lists.iter().any(|list| list.contains(&card))
    }

    fn values(&self) -> impl Iterator<Item = &Value> {
        self.locals.iter().chain(self.lists.iter().flatten())
    }

    /// Gives whether it named the card.
    pub fn rename(kept: &mut Arc<Captured>, card: Value, past: Value) -> bool {
        kept.names(card).then(|| rename(Captured::values_mut(kept), card, past)).is_some()
    }
}

pub fn rename<'v>(values: impl IntoIterator<Item = &'v mut Value>, card: Value, past: Value) {
    values.into_iter().filter(|value| **value == card).for_each(|value| *value = past);
}

impl World {
    pub fn pasts(&self) -> impl Iterator<Item = &Past> {
        self.pasts.held.iter().map(|past| &**past)
    }

    #[inline]
    pub fn past(&self, item: ItemId) -> Option<&Past> {
        self.pasts().find(|past| past.item == item)
    }

    /// Whether an entry, an added rule or history names a card.
    pub fn holds_name(&self, card: Value) -> bool {
        self.entries.iter().any(|entry| entry.values().any(|value| *value == card) || entry.kept.names(card))
            || self.added.iter().any(|added| added.kept.names(card))
            || self.tallies.iter().any(|tally| tally.following == Following::No && tally.kept.contains(&card))
    }

    /// Makes the item that stands for `card` as it is in `then`, or else here. Gives nothing if there are too many.
    pub fn add_past(
        &mut self,
        game: &Tables,
        card: ItemId,
        then: Option<&World>,
        past: Past,
        former: Former,
    ) -> Option<ItemId> {
        let (schema, index) = (game.schema(), self.pasts.free.pop().unwrap_or(self.item_count()));
        let place = schema.first_past + schema.card_of(card).index();
        let (item, row) = (ItemId::created(index, place), &game.storage.new_rows[place]);
        if index == self.item_count() {
            self.add_row(row, schema.outside.filter(|_| index < limits::ITEMS)?)?;
        }

        let first = |all: usize, width: usize, item: ItemId| all - (self.item_count() - item.index()) * width;
        let (values, lists) = (row.values.len(), row.lists.len());
        let [from, to] =
            [card, item].map(|own| (first(self.values.len(), values, own), first(self.lists.len(), lists, own)));
        for at in 0..values {
            self.values[to.0 + at] = then.unwrap_or(self).values[from.0 + at];
        }
        for at in 0..lists {
            let list = &then.unwrap_or(self).lists[from.1 + at];
            if *list != self.lists[to.1 + at] {
                Arc::make_mut(&mut self.lists)[to.1 + at] = list.clone();
            }
        }

        self.formers.resize(self.formers.len().max(index + 1), None);
        self.formers[index] = former;
        // The overlay starts from these, and may still have the cells of this item's last use.
        if !past.aspects.is_empty() || self.overlay.get().is_some_and(|overlay| overlay.touches(item.into())) {
            self.overlay.take();
        }
        self.pasts.held.push(Arc::new(Past { item, ..past }));
        Some(item)
    }

    /// Has the entries, history and added rules name a card as it was, but for the rules that wait to see this move.
    pub fn let_go(&mut self, game: &Tables, card: Value, past: Value) {
        for entry in &mut self.entries {
            entry.card_has_moved |= entry.card == card;
            entry.aims.iter_mut().for_each(|aim| aim.has_moved |= aim.target == card);
            rename(entry.own_values_mut(), card, past);
            Captured::rename(&mut entry.kept, card, past);
        }
        for tally in self.tallies.iter_mut().filter(|tally| tally.following == Following::No) {
            rename(&mut tally.kept, card, past);
        }
        self.touched(game, Parts::STACK | Parts::HISTORY);
        self.let_rules_go(game, card, past, false, u64::MAX);
    }

    /// The same for the rules of one sort that were added by a time.
    pub fn let_rules_go(&mut self, game: &Tables, card: Value, past: Value, sees_last_move: bool, time: u64) {
        let is_meant = |added: &&mut super::Added| {
            game.code().additions[added.addition].sees_last_move == sees_last_move && added.serial <= time
        };
        if self
            .added
            .iter_mut()
            .filter(is_meant)
            .fold(false, |any, added| Captured::rename(&mut added.kept, card, past) | any)
        {
            self.touched(game, Parts::RULES);
        }
    }

    /// Frees the items that nothing names any longer, once they have piled up. No effect may be running or waiting.
    pub fn sweep_pasts(&mut self, game: &Tables) {
        if self.pasts.held.len() < 2 * self.pasts.survivors + 4 {
            return;
        }

        let is_past = |value: &Value| value.item().is_some_and(|item| game.schema().is_past(item));
        let formers = self.formers.iter().chain(self.pasts().map(|past| &past.earlier)).flatten();
        let mut named: Vec<Value> = (self.values.iter().chain(self.lists.iter().flatten()))
            .chain(self.entries.iter().flat_map(|entry| entry.values().chain(entry.kept.values())))
            .chain(self.added.iter().flat_map(|added| added.kept.values().chain([&added.this])))
            .chain(self.watched.iter().flat_map(|watched| watched.rows.iter().flatten()))
            .chain(formers.flat_map(|members| members.iter().flatten()))
            .chain(self.pasts().flat_map(|past| &past.aspects).flat_map(|(_, values)| values))
            .copied()
            .filter(is_past)
            .collect();
        named.sort_unstable();

        let is_unnamed = |value: Value| named.binary_search(&value).is_err();
        // History only compares a card with others, and this is equal to none.
        let kept = self.tallies.iter_mut().flat_map(|tally| &mut tally.kept);
        kept.filter(|value| is_past(value) && is_unnamed(**value)).for_each(|value| *value = Value::FALSE);
        let Pasts { held, free, survivors } = &mut self.pasts;
        free.extend(held.extract_if(.., |past| is_unnamed(past.item.into())).map(|past| past.item.index()));
        *survivors = held.len();
    }
}
