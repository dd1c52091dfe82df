//! Where stored properties are kept. One that nothing assigns to stays with the game, and is never copied.

use cardlaw_lang::ids::*;
use cardlaw_lang::program::{Holder, Program, Reading, Schema};
use cardlaw_lang::value::Value;

use super::World;
use crate::game::Game;

#[derive(Debug)]
pub struct Storage {
    columns: List<PropertyId, Column>,
    fixed_values: Vec<Value>,
    fixed_lists: Vec<Vec<Value>>,
}

/// One cell for each holder, from `first` on.
#[derive(Clone, Copy, Debug)]
struct Column {
    holder: Holder,
    changes: bool,
    first: usize,
}

/// What each holder of a property starts with. A single value is a list of one.
fn starting_values(schema: &Schema, id: PropertyId) -> Vec<&[Value]> {
    let property = &schema.properties[id];
    match property.holder {
        _ if property.computed => Vec::new(),
        Holder::State => vec![&property.default],
        Holder::Player => vec![&property.default; schema.most_players],
        Holder::Item(_) => schema.items.values().map(|&card| schema.printed_value(card, id)).collect(),
    }
}

/// Adds a property's starting cells, and gives the place of the first.
fn append(schema: &Schema, id: PropertyId, values: &mut Vec<Value>, lists: &mut Vec<Vec<Value>>) -> usize {
    let cells = starting_values(schema, id);
    if schema.properties[id].ty.list {
        lists.extend(cells.iter().map(|cell| cell.to_vec()));
        lists.len() - cells.len()
    } else {
        values.extend(cells.iter().map(|cell| cell.first().copied().unwrap_or_default()));
        values.len() - cells.len()
    }
}

impl Storage {
    pub fn new(program: &Program) -> Storage {
        let (mut fixed, mut changing) = <((Vec<_>, Vec<_>), (Vec<_>, Vec<_>))>::default();
        let mut column = |id: PropertyId| {
            let changes = program.code.assigned[id];
            let (values, lists) = if changes { &mut changing } else { &mut fixed };
            Column {
                holder: program.schema.properties[id].holder,
                changes,
                first: append(&program.schema, id, values, lists),
            }
        };
        let columns = program.schema.properties.ids().map(&mut column).collect();
        Storage { columns, fixed_values: fixed.0, fixed_lists: fixed.1 }
    }

    pub(super) fn initial(&self, schema: &Schema) -> (Vec<Value>, Vec<Vec<Value>>) {
        let (mut values, mut lists) = (Vec::new(), Vec::new());
        for id in schema.properties.ids().filter(|&id| self.columns[id].changes) {
            append(schema, id, &mut values, &mut lists);
        }
        (values, lists)
    }
}

/// The column and cell of `holder`'s property, unless the holder is missing.
#[inline]
fn cell(game: &Game, property: PropertyId, holder: Value) -> Option<(bool, usize)> {
    let column = game.storage.columns[property];
    let row = match column.holder {
        Holder::State => 0,
        Holder::Player => holder.seat()?.index(),
        Holder::Item(_) => holder.item()?.index(),
    };
    Some((column.changes, column.first + row))
}

impl World {
    #[inline]
    pub fn property(&self, game: &Game, property: PropertyId, holder: Value) -> Value {
        match cell(game, property, holder) {
            Some((true, at)) => self.values[at],
            Some((false, at)) => game.storage.fixed_values[at],
            None => Value::EMPTY,
        }
    }

    pub fn list_property<'a>(&'a self, game: &'a Game, property: PropertyId, holder: Value) -> &'a [Value] {
        match cell(game, property, holder) {
            Some((true, at)) => &self.lists[at],
            Some((false, at)) => &game.storage.fixed_lists[at],
            None => &[],
        }
    }

    /// The place to write a property, unless the holder is missing or of a kind that lacks it.
    #[inline]
    fn writable(&mut self, game: &Game, property: PropertyId, holder: Value) -> Option<usize> {
        if let (Holder::Item(kind), Some(item)) = (game.schema().properties[property].holder, holder.item()) {
            game.schema().is_of_kind(item, kind).then_some(())?;
        }
        self.changed(game, Reading::Property(property));
        cell(game, property, holder).filter(|(changes, _)| *changes).map(|(_, at)| at)
    }

    /// Gives whether there was such a property to set.
    #[inline]
    pub fn set_property(&mut self, game: &Game, property: PropertyId, holder: Value, value: Value) -> bool {
        self.writable(game, property, holder).map(|at| self.values[at] = value).is_some()
    }

    pub fn list_property_mut(&mut self, game: &Game, property: PropertyId, holder: Value) -> Option<&mut Vec<Value>> {
        self.writable(game, property, holder).map(|at| &mut self.lists[at])
    }

    /// Whether two copies of a card agree in every property.
    pub fn have_same_properties(&self, game: &Game, a: ItemId, b: ItemId) -> bool {
        let changing =
            game.schema().properties.iter().filter(|(id, property)| {
                game.storage.columns[*id].changes && matches!(property.holder, Holder::Item(_))
            });
        changing.into_iter().all(|(id, property)| match property.ty.list {
            true => self.list_property(game, id, a.into()) == self.list_property(game, id, b.into()),
            false => self.property(game, id, a.into()) == self.property(game, id, b.into()),
        })
    }
}
