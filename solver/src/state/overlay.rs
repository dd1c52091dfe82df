//! What the continuous effects come to. Nothing stored is ever changed by one.

use std::sync::{Arc, OnceLock};

use cardlaw_lang::ids::{Seat, TagId, ZoneId};
use cardlaw_lang::limits;
use cardlaw_lang::program::Aspect;
use cardlaw_lang::value::Value;
use smallvec::SmallVec;

use crate::state::Solved;
use crate::tables::Parts;

/// A list, or a single value as a list of one.
pub type Values = SmallVec<[Value; 2]>;

#[derive(Clone, Debug, Default)]
pub struct Overlay {
    /// By holder, one more than the place of its latest cell, or 0. It grows as it is written to.
    latest: Vec<u32>,
    cells: Vec<Cell>,
    /// The relations, as they stand part way through the layers.
    pub solved: Vec<OnceLock<Arc<Solved>>>,
    pub reads: Parts,
    /// Whether any card copies another, or has lost or gained rules.
    pub has_new_texts: bool,
}

/// Each holder's cells are a linked list, since most holders have none and the others few.
#[derive(Clone, Debug)]
struct Cell {
    aspect: Aspect,
    earlier: u32,
    values: Values,
}

/// Holders of different kinds may share a row, since no aspect belongs to two kinds.
#[inline(always)]
fn row(holder: Value) -> usize {
    match holder.item() {
        Some(item) => 1 + limits::PLAYERS + item.index(),
        None => {
            let place = || holder.zone().map(ZoneId::index).or(holder.tag().map(TagId::index));
            holder.seat().map(Seat::index).or_else(place).map_or(0, |place| 1 + place)
        }
    }
}

impl Overlay {
    pub fn new(strata: usize) -> Overlay {
        Overlay { solved: vec![OnceLock::new(); strata], ..Overlay::default() }
    }

    #[must_use]
    pub fn with_reads(self, reads: Parts) -> Overlay {
        Overlay { reads, ..self }
    }

    #[inline(always)]
    fn place(&self, aspect: Aspect, holder: Value) -> Option<usize> {
        let mut next = *self.latest.get(row(holder))?;
        loop {
            let at = next.checked_sub(1)? as usize;
            if self.cells[at].aspect == aspect {
                return Some(at);
            }
            next = self.cells[at].earlier;
        }
    }

    #[inline(always)]
    pub fn get(&self, aspect: Aspect, holder: Value) -> Option<&[Value]> {
        self.place(aspect, holder).map(|at| &self.cells[at].values[..])
    }

    pub fn touches(&self, holder: Value) -> bool {
        self.latest.get(row(holder)).is_some_and(|&latest| latest != 0)
    }

    /// All that it has of one holder.
    pub fn of(&self, holder: Value) -> impl Iterator<Item = (Aspect, Values)> {
        let cell = |link: u32| link.checked_sub(1).map(|at| &self.cells[at as usize]);
        let cells = std::iter::successors(self.latest.get(row(holder)).and_then(|&link| cell(link)), move |own| {
            cell(own.earlier)
        });
        cells.map(|own| (own.aspect, own.values.clone()))
    }

    /// Makes one holder what it is in another overlay.
    pub fn adopt(&mut self, holder: Value, other: &Overlay) {
        self.latest.get_mut(row(holder)).into_iter().for_each(|latest| *latest = 0);
        self.solved.iter_mut().for_each(|solved| drop(solved.take()));
        other.of(holder).for_each(|(aspect, values)| self.set(aspect, holder, values));
    }

    pub fn set(&mut self, aspect: Aspect, holder: Value, values: Values) {
        if let Some(at) = self.place(aspect, holder) {
            self.cells[at].values = values;
        } else {
            let row = row(holder);
            if self.latest.len() <= row {
                self.latest.resize((row + 1).next_multiple_of(256), 0);
            }
            self.cells.push(Cell { aspect, earlier: self.latest[row], values });
            self.latest[row] = self.cells.len() as u32;
        }
        self.has_new_texts |= matches!(aspect, Aspect::Face | Aspect::Rules | Aspect::Gifts);
        self.solved.iter_mut().for_each(|solved| drop(solved.take()));
    }
}
