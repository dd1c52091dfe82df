//! Reads and writes stored properties.

use std::sync::Arc;

use cardlaw_lang::ids::*;
use cardlaw_lang::program::Holder;
use cardlaw_lang::value::Value;

use crate::state::World;
use crate::tables::{Parts, Tables};

impl World {
    #[inline(always)]
    pub fn property(&self, game: &Tables, property: PropertyId, holder: Value) -> Value {
        let column = &game.storage.columns[property];
        let values = if column.changes { &self.values } else { &game.storage.fixed.values };
        game.cell(column, holder).map(|at| values[at]).into()
    }

    /// The cell of an item's changing property, in the column that starts at `first`.
    #[inline(always)]
    pub fn item_cell(&self, holder: Value, first: u32, stride: u32) -> Value {
        holder.item().map(|item| self.values[first as usize + item.index() * stride as usize]).into()
    }

    #[inline]
    pub fn list_property<'a>(&'a self, game: &'a Tables, property: PropertyId, holder: Value) -> &'a [Value] {
        let column = &game.storage.columns[property];
        let lists = if column.changes { &self.lists } else { &game.storage.fixed.lists };
        game.cell(column, holder).map_or(&[], |at| &lists[at])
    }

    /// The place to write a property, unless the holder is missing or of a kind that lacks it.
    #[inline(always)]
    fn writable(game: &Tables, property: PropertyId, holder: Value) -> Option<usize> {
        let column = &game.storage.columns[property];
        let lacks_it = matches!(column.holder, Holder::Item(Some(_))) && !game.has_property(property, holder);
        if column.changes && !lacks_it { game.cell(column, holder) } else { None }
    }

    /// Gives whether there was such a property to set.
    #[inline(always)]
    pub fn set_property(&mut self, game: &Tables, property: PropertyId, holder: Value, value: Value) -> bool {
        let Some(at) = World::writable(game, property, holder) else { return false };
        self.write(game, property, holder, at, value);
        true
    }

    #[inline(always)]
    fn write(&mut self, game: &Tables, property: PropertyId, holder: Value, at: usize, value: Value) {
        if std::mem::replace(&mut self.values[at], value) != value {
            self.disturb(game, property);
            self.note_seating(game, property, holder, value);
        }
    }

    #[inline(always)]
    fn disturb(&mut self, game: &Tables, property: PropertyId) {
        let part = game.storage.columns[property].part;
        self.disturbed |= part;
        self.changed(game, part);
    }

    pub fn list_property_mut(&mut self, game: &Tables, property: PropertyId, holder: Value) -> Option<&mut Vec<Value>> {
        self.disturb(game, property);
        World::writable(game, property, holder).map(|at| &mut Arc::make_mut(&mut self.lists)[at])
    }

    /// Gives one holder's property the value that it started with.
    #[inline]
    pub fn reset(&mut self, game: &Tables, id: PropertyId, holder: Value) {
        let (storage, column) = (&game.storage, &game.storage.columns[id]);
        let Some(at) = game.cell(column, holder) else { return };
        let (start, start_at) = match holder.item().and_then(ItemId::creatable) {
            Some(place) => (&storage.new_rows[place], column.offset),
            None => (&storage.initial, at),
        };
        self.changes |= Parts::WRITTEN;
        if !column.is_list {
            self.write(game, id, holder, at, start.values[start_at]);
        } else if self.lists[at] != start.lists[start_at] {
            Arc::make_mut(&mut self.lists)[at].clone_from(&start.lists[start_at]);
            self.changed(game, column.part);
        }
    }

    pub(super) fn reset_everyones(&mut self, game: &Tables, id: PropertyId) {
        let (column, initial) = (&game.storage.columns[id], &game.storage.initial);
        match column.holder {
            Holder::State => self.reset(game, id, Value::EMPTY),
            Holder::Player => self.seats().for_each(|seat| self.reset(game, id, seat.into())),
            Holder::Zone | Holder::Tag(_) => {
                self.holders(game, column.holder).into_iter().for_each(|holder| self.reset(game, id, holder))
            }
            Holder::Item(_) if !self.disturbed.meets(column.part) => self.changes |= Parts::WRITTEN,
            Holder::Item(_) => {
                self.changes |= Parts::WRITTEN;
                for item in game.schema().items.ids() {
                    let at = column.first + item.index() * column.stride;
                    let is_as_it_started = if column.is_list {
                        self.lists[at] == initial.lists[at]
                    } else {
                        self.values[at] == initial.values[at]
                    };
                    if !is_as_it_started {
                        self.reset(game, id, item.into());
                    }
                }
                (0..self.created.len()).for_each(|at| self.reset(game, id, self.created[at].into()));
                if !game.storage.shares_parts {
                    self.disturbed = self.disturbed.without(column.part);
                }
            }
        }
    }

    /// Gives a new item the values that another has now, but for whose it is.
    pub fn copy_properties(&mut self, game: &Tables, from: ItemId, to: ItemId) {
        let columns = game.storage.columns.iter().filter(|(id, column)| column.changes && *id != PropertyId::OWNER);
        for (id, column) in columns.filter(|(_, column)| matches!(column.holder, Holder::Item(_))) {
            if column.is_list {
                let values = self.list_property(game, id, from.into()).to_vec();
                self.list_property_mut(game, id, to.into()).into_iter().for_each(|list| list.clone_from(&values));
            } else {
                self.set_property(game, id, to.into(), self.property(game, id, from.into()));
            }
        }
    }

    #[inline]
    pub fn is_face_down(&self, game: &Tables, item: ItemId) -> bool {
        game.schema().face_down.is_some_and(|id| self.property(game, id, item.into()) == Value::TRUE)
    }

    /// Whether two copies of a card agree in every property.
    pub fn have_same_properties(&self, game: &Tables, a: ItemId, b: ItemId) -> bool {
        game.storage.on_items.iter().map(|&id| &game.storage.columns[id]).all(|column| {
            let [a, b] = [a, b].map(|item| column.first + item.index() * column.stride);
            if column.is_list { self.lists[a] == self.lists[b] } else { self.values[a] == self.values[b] }
        })
    }
}
