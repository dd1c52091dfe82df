//! Where stored properties are kept. One that nothing assigns to stays with the game, and is never copied.

use cardlaw_lang::ids::*;
use cardlaw_lang::program::{Holder, Program, Property, Reading};
use cardlaw_lang::value::Value;

use super::World;
use crate::game::Game;

/// The world's cells are a column for each property, and then a row for each item created in play.
#[derive(Debug)]
pub struct Storage {
    columns: List<PropertyId, Column>,
    fixed: Cells,
    /// The changing cells that a game starts with.
    pub(super) initial: Cells,
    /// The row that each card that the game creates starts with.
    pub(super) new_rows: Vec<Cells>,
    /// The properties that start over when their card changes zone.
    pub(super) resets: Vec<PropertyId>,
    /// By state, those that start over when it is entered.
    pub(super) resets_on: List<StateId, Vec<PropertyId>>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Cells {
    pub values: Vec<Value>,
    pub lists: Vec<Vec<Value>>,
}

/// One cell for each holder, from `first` on.
#[derive(Clone, Copy, Debug)]
struct Column {
    holder: Holder,
    changes: bool,
    is_shared_by_team: bool,
    first: usize,
    /// Its place in a created item's row.
    offset: usize,
}

impl Cells {
    fn len(&self, is_list: bool) -> usize {
        if is_list { self.lists.len() } else { self.values.len() }
    }

    /// A single value is given as a list of one.
    fn push(&mut self, is_list: bool, cell: &[Value]) {
        if is_list {
            self.lists.push(cell.to_vec())
        } else {
            self.values.push(cell.first().copied().unwrap_or_default())
        }
    }
}

impl Storage {
    pub fn new(Program { schema, code, .. }: &Program) -> Storage {
        let (mut fixed, mut initial) = (Cells::default(), Cells::default());
        let mut new_rows = vec![Cells::default(); schema.creatable.len()];
        let column = |(id, property): (PropertyId, &Property)| {
            let (changes, is_list) = (code.assigned[id], property.ty.list);
            let cells = if changes { &mut initial } else { &mut fixed };
            let (first, offset) = (cells.len(is_list), new_rows.first().map_or(0, |row| row.len(is_list)));
            match property.holder {
                _ if property.computed => {}
                Holder::State => cells.push(is_list, &property.default),
                Holder::Player => (0..schema.most_players).for_each(|_| cells.push(is_list, &property.default)),
                Holder::Item(_) => {
                    schema.items.values().for_each(|&card| cells.push(is_list, schema.printed_value(card, id)));
                    for (&card, row) in schema.creatable.iter().zip(&mut new_rows) {
                        if changes { row } else { &mut *cells }.push(is_list, schema.printed_value(card, id));
                    }
                }
            }
            let is_shared_by_team = !schema.teams.is_empty() && matches!(id, PropertyId::SCORE | PropertyId::HAS_WON);
            Column { holder: property.holder, changes, is_shared_by_team, first, offset }
        };
        let columns = schema.properties.iter().map(column).collect();
        let changing = |wanted: &dyn Fn(&Property) -> bool| {
            schema.properties.ids().filter(|&id| code.assigned[id] && wanted(&schema.properties[id])).collect()
        };
        let resets_on =
            schema.states.ids().map(|state| changing(&|property| property.resets_on.contains(&state))).collect();
        Storage { columns, fixed, initial, new_rows, resets: changing(&|property| property.resets), resets_on }
    }
}

impl Game {
    /// Whether `holder`'s property changes, and its cell, unless the holder is missing.
    #[inline(always)]
    pub(crate) fn cell(&self, property: PropertyId, holder: Value) -> Option<(bool, usize)> {
        let column = &self.storage.columns[property];
        let row = match column.holder {
            Holder::State => 0,
            Holder::Player if column.is_shared_by_team => self.schema().team(holder.seat()?).first().index(),
            Holder::Player => holder.seat()?.index(),
            Holder::Item(_) => {
                let item = holder.item()?;
                if let Some(place) = item.creatable() {
                    return Some((column.changes, created_cell(self, property, item, place)));
                }
                item.index()
            }
        };
        Some((column.changes, column.first + row))
    }
}

#[inline(never)]
fn created_cell(game: &Game, property: PropertyId, item: ItemId, place: usize) -> usize {
    let (storage, printed) = (&game.storage, game.schema().items.len());
    let (column, is_list) = (storage.columns[property], game.schema().properties[property].ty.list);
    let row = || storage.initial.len(is_list) + (item.index() - printed) * storage.new_rows[place].len(is_list);
    if column.changes { row() + column.offset } else { column.first + printed + place }
}

impl World {
    #[inline(always)]
    pub fn property(&self, game: &Game, property: PropertyId, holder: Value) -> Value {
        match game.cell(property, holder) {
            Some((true, at)) => self.values[at],
            Some((false, at)) => game.storage.fixed.values[at],
            None => Value::EMPTY,
        }
    }

    pub fn list_property<'a>(&'a self, game: &'a Game, property: PropertyId, holder: Value) -> &'a [Value] {
        match game.cell(property, holder) {
            Some((true, at)) => &self.lists[at],
            Some((false, at)) => &game.storage.fixed.lists[at],
            None => &[],
        }
    }

    /// The place to write a property, unless the holder is missing or of a kind that lacks it.
    #[inline]
    fn writable(&self, game: &Game, property: PropertyId, holder: Value) -> Option<usize> {
        if let (Holder::Item(kind), Some(item)) = (game.schema().properties[property].holder, holder.item()) {
            game.schema().is_of_kind(item, kind).then_some(())?;
        }
        game.cell(property, holder).filter(|(changes, _)| *changes).map(|(_, at)| at)
    }

    /// Gives whether there was such a property to set.
    #[inline]
    pub fn set_property(&mut self, game: &Game, property: PropertyId, holder: Value, value: Value) -> bool {
        let Some(at) = self.writable(game, property, holder) else { return false };
        if std::mem::replace(&mut self.values[at], value) != value {
            self.changed(game, Reading::Property(property));
            self.note_seating(property, holder, value);
        }
        true
    }

    pub fn list_property_mut(&mut self, game: &Game, property: PropertyId, holder: Value) -> Option<&mut Vec<Value>> {
        self.changed(game, Reading::Property(property));
        self.writable(game, property, holder).map(|at| &mut self.lists[at])
    }

    /// Gives one holder's property the value that it started with.
    pub fn reset(&mut self, game: &Game, id: PropertyId, holder: Value) {
        let (schema, Some(at)) = (game.schema(), self.writable(game, id, holder)) else { return };
        self.changed(game, Reading::Property(id));
        let property = &schema.properties[id];
        let start = holder.item().map_or(&property.default[..], |item| schema.printed_value(schema.card_of(item), id));
        if property.ty.list {
            start.clone_into(&mut self.lists[at])
        } else {
            self.values[at] = start.first().copied().unwrap_or_default();
            self.note_seating(id, holder, self.values[at]);
        }
    }

    pub(super) fn reset_everyones(&mut self, game: &Game, id: PropertyId) {
        match game.schema().properties[id].holder {
            Holder::State => self.reset(game, id, Value::EMPTY),
            Holder::Player => self.seats().for_each(|seat| self.reset(game, id, seat.into())),
            Holder::Item(_) => {
                self.items(game).collect::<Vec<_>>().into_iter().for_each(|item| self.reset(game, id, item.into()))
            }
        }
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
