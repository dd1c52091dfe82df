//! Which items there are: those that the game starts with, and those created in play.

use std::ops::RangeInclusive;
use std::sync::Arc;

use cardlaw_lang::ids::*;
use cardlaw_lang::limits;
use cardlaw_lang::program::Sort;
use cardlaw_lang::value::Value;

use super::World;
use crate::state::Action;
use crate::tables::Tables;

impl World {
    pub fn items<'a>(&'a self, game: &'a Tables) -> impl Iterator<Item = ItemId> + 'a {
        game.schema().items.ids().chain(self.created_items(game))
    }

    /// One that never arrived, or that went back to `Input.Outside`, does not exist.
    pub fn created_items<'a>(&'a self, game: &'a Tables) -> impl Iterator<Item = ItemId> + 'a {
        self.created.iter().copied().filter(move |&item| Some(self.location(item)) != game.schema().outside)
    }

    pub fn item_count(&self) -> usize {
        self.placements.len()
    }

    /// An earlier world lacks the items that were created since.
    pub fn has_items_of(&self, chain: &[Action]) -> bool {
        chain.iter().flat_map(Action::items).all(|item| item.index() < self.item_count())
    }

    #[inline]
    pub fn copies<'a>(&'a self, game: &'a Tables, card: CardId) -> impl Iterator<Item = ItemId> + 'a {
        let schema = game.schema();
        let created = self.created_items(game).take_while(move |_| schema.cards[card].is_created);
        schema.cards[card].items().chain(created.filter(move |&item| schema.card_of(item) == card))
    }

    /// Every value of `sort`, or nothing if there is no end to them.
    pub fn values_of(&self, game: &Tables, sort: Sort, range: Option<&RangeInclusive<i64>>) -> Option<Vec<Value>> {
        let mut values = game.schema().values_of(sort, range, self.players)?;
        self.add_arisen(game, sort, &mut values);
        Some(values)
    }

    /// Adds the values of `sort` that have come about in play.
    pub fn add_arisen(&self, game: &Tables, sort: Sort, values: &mut Vec<Value>) {
        match sort {
            Sort::Item(kind) => values
                .extend(self.created_items(game).filter(|&item| game.schema().is_of_kind(item, kind)).map(Value::from)),
            Sort::Entry => values.extend(self.stack().map(|entry| Value::from(entry.id))),
            _ => {}
        }
    }

    /// The values that players are offered for one argument, sorted.
    pub fn domain(&self, game: &Tables, operation: OperationId, position: usize) -> Vec<Value> {
        let mut values = game.domain(operation, position, self.players);
        self.add_arisen(game, game.schema().operations[operation][position].sort, &mut values);
        values.sort_unstable();
        values
    }

    /// Makes a new item in `Input.Outside`, unless there are too many.
    pub fn create(&mut self, game: &Tables, creatable: usize) -> Option<ItemId> {
        let outside = game.schema().outside.filter(|_| self.item_count() < limits::ITEMS)?;
        let (item, row) = (ItemId::created(self.item_count(), creatable), &game.storage.new_rows[creatable]);
        self.add_row(row, outside)?;
        self.created.push(item);
        self.bring_in(item, outside);
        self.changed(game, game.existence);
        Some(item)
    }

    /// Makes room for one more item, which is in no pile yet.
    pub(super) fn add_row(&mut self, row: &crate::tables::Cells, outside: ZoneId) -> Option<()> {
        if self.values.len() + self.lists.len() >= limits::VALUES {
            return None;
        }
        self.values.extend(&row.values);
        if !row.lists.is_empty() {
            Arc::make_mut(&mut self.lists).extend_from_slice(&row.lists);
        }
        self.add_placement(outside);
        Some(())
    }
}
