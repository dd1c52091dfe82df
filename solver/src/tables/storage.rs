//! Where stored properties are kept. One that nothing assigns to stays with the game, and is never copied.

use cardlaw_lang::ids::*;
use cardlaw_lang::program::{Holder, Program, Property};
use cardlaw_lang::value::Value;

use super::{Parts, Tables};

/// A world's cells are those of `State`, the players, zones and tags, and then a row for each item, so that a new item adds a row.
#[derive(Debug)]
pub struct Storage {
    pub columns: List<PropertyId, Column>,
    pub fixed: Cells,
    /// The changing cells that a game starts with.
    pub initial: Cells,
    /// The row that each card that the game creates starts with.
    pub new_rows: Vec<Cells>,
    /// The properties of items that change.
    pub on_items: Vec<PropertyId>,
    /// The properties that start over when their card changes zone.
    pub resets: Vec<PropertyId>,
    /// By state, those that start over when it is entered.
    pub resets_on: List<StateId, Vec<PropertyId>>,
    /// Whether so many properties change that some have the same part.
    pub shares_parts: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Cells {
    pub values: Vec<Value>,
    pub lists: Vec<Vec<Value>>,
}

/// One cell for each holder, `stride` apart from `first` on.
#[derive(Clone, Copy, Debug)]
pub struct Column {
    pub holder: Holder,
    pub changes: bool,
    pub is_list: bool,
    pub is_shared_by_team: bool,
    pub first: usize,
    pub stride: usize,
    /// Its place in an item's row.
    pub offset: usize,
    pub part: Parts,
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
        let (mut fixed, mut initial, mut on_items) = (Cells::default(), Cells::default(), Vec::new());
        let mut places = 0..;
        let column = |(id, property): (PropertyId, &Property)| {
            let (changes, is_list) = (code.assigned[id], property.ty.list);
            let cells = if changes { &mut initial } else { &mut fixed };
            let first = cells.len(is_list);
            match property.holder {
                _ if property.computed => {}
                Holder::State => cells.push(is_list, &property.default),
                Holder::Player => (0..schema.most_players).for_each(|_| cells.push(is_list, &property.default)),
                Holder::Zone => schema.zones.ids().for_each(|_| cells.push(is_list, &property.default)),
                Holder::Tag(_) => schema.tags.ids().for_each(|_| cells.push(is_list, &property.default)),
                Holder::Item(_) if changes => on_items.push((id, is_list)),
                Holder::Item(_) => {
                    for &card in schema.items.values().chain(&schema.creatable) {
                        cells.push(is_list, schema.printed_value(card, id));
                    }
                }
            }
            Column {
                holder: property.holder,
                changes,
                is_list,
                is_shared_by_team: !schema.teams.is_empty() && matches!(id, PropertyId::SCORE | PropertyId::HAS_WON),
                first,
                stride: 1,
                offset: 0,
                part: if changes { places.next().map_or(Parts::NONE, Parts::property) } else { Parts::NONE },
            }
        };
        let mut columns: List<PropertyId, Column> = schema.properties.iter().map(column).collect();
        for is_list in [false, true] {
            let row: Vec<PropertyId> = on_items.iter().filter(|(_, own)| *own == is_list).map(|(id, _)| *id).collect();
            for (offset, &id) in row.iter().enumerate() {
                columns[id] = Column { first: initial.len(is_list) + offset, stride: row.len(), offset, ..columns[id] };
            }
        }
        let add_row = |cells: &mut Cells, card: CardId| {
            on_items.iter().for_each(|&(id, is_list)| cells.push(is_list, schema.printed_value(card, id)));
        };
        schema.items.values().for_each(|&card| add_row(&mut initial, card));
        let mut new_rows = vec![Cells::default(); schema.creatable.len()];
        new_rows.iter_mut().zip(&schema.creatable).for_each(|(row, &card)| add_row(row, card));
        let changing = |wanted: &dyn Fn(&Property) -> bool| {
            schema.properties.ids().filter(|&id| code.assigned[id] && wanted(&schema.properties[id])).collect()
        };
        let resets_on =
            schema.states.ids().map(|state| changing(&|property| property.resets_on.contains(&state))).collect();
        let shares_parts = columns.values().filter(|column| column.changes).count() > Parts::PROPERTIES;
        Storage {
            shares_parts,
            columns,
            fixed,
            initial,
            new_rows,
            on_items: changing(&|property| matches!(property.holder, Holder::Item(_))),
            resets: changing(&|property| property.resets),
            resets_on,
        }
    }
}

impl Tables {
    /// The cell of `holder`'s property, among the world's if it changes and the fixed ones if not.
    #[inline(always)]
    pub(crate) fn cell(&self, column: &Column, holder: Value) -> Option<usize> {
        let row = match column.holder {
            Holder::State => 0,
            Holder::Player if column.is_shared_by_team => self.schema().team(holder.seat()?).first().index(),
            Holder::Player => holder.seat()?.index(),
            Holder::Zone => holder.zone()?.index(),
            Holder::Tag(_) => holder.tag()?.index(),
            Holder::Item(_) => match holder.item()?.creatable() {
                Some(place) if !column.changes => self.schema().items.len() + place,
                _ => holder.item()?.index(),
            },
        };
        Some(column.first + row * column.stride)
    }

    /// The value of a property that nothing assigns to.
    #[inline]
    pub(crate) fn fixed_property(&self, property: PropertyId, holder: Value) -> Value {
        self.cell(&self.storage.columns[property], holder).map(|at| self.storage.fixed.values[at]).into()
    }

    /// Whether `holder` is there, and of a kind that has the property.
    #[inline]
    pub(crate) fn has_property(&self, property: PropertyId, holder: Value) -> bool {
        match self.storage.columns[property].holder {
            Holder::State => true,
            Holder::Player => holder.seat().is_some(),
            Holder::Item(kind) => holder.item().is_some_and(|item| self.schema().is_of_kind(item, kind)),
            other => self.schema().is_of(holder, other.sort()),
        }
    }
}
