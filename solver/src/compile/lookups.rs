//! Tables of whatever depends only on a printed card, a seat, a zone or a tag.

use std::fmt;
use std::sync::Arc;

use cardlaw_lang::ids::*;
use cardlaw_lang::program::*;
use cardlaw_lang::value::Value;

use super::builder::Compiler;
use super::{Op, Slot};
use crate::tables::Lanes;

/// An operator on more values than this is worked out in play, since a game may need thousands of such tables.
const MOST_ROWS: usize = 4_096;

/// A value for each of a run of keys. The one bounds check also tests the key's sort.
pub struct Lookup {
    first: u64,
    values: Box<[Value]>,
    /// For created items, by their card's place among those that the game creates.
    created: Box<[Value]>,
    of_empty: Value,
    of_others: Value,
}

/// What a shared table holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Subject {
    Operator(Unary),
    Property(PropertyId),
    Type(TagId),
    /// The part of this zone that is for a tag.
    Part(ZoneId),
}

impl Lookup {
    #[inline(always)]
    pub fn get(&self, key: Value) -> Value {
        match usize::try_from(key.bits().wrapping_sub(self.first)).ok().and_then(|at| self.values.get(at)) {
            Some(value) => *value,
            None if key.is_empty() => self.of_empty,
            None => self.of_other(key),
        }
    }

    #[inline(never)]
    fn of_other(&self, key: Value) -> Value {
        key.item().and_then(|item| self.created.get(item.creatable()?)).copied().unwrap_or(self.of_others)
    }

    /// By key, the lanes of `keys` that hold it. Gives `None` if the keys lie too far apart.
    pub(super) fn of_lanes(keys: &[Value]) -> Option<Lookup> {
        let lanes_of = |wanted: Value| {
            Value::from_bits(keys.iter().rev().fold(0, |lanes, key| lanes << 1 | Lanes::from(*key == wanted)))
        };
        let present = || keys.iter().filter(|key| !key.is_empty());
        let (first, last) = (present().min()?.bits(), present().max()?.bits());
        let count = Some(last.wrapping_sub(first)).filter(|span| *span < MOST_ROWS as u64)? + 1;
        let values = (0..count).map(|at| lanes_of(Value::from_bits(first.wrapping_add(at)))).collect();
        Some(Lookup { first, values, created: [].into(), of_empty: lanes_of(Value::EMPTY), of_others: Value::ZERO })
    }
}

impl fmt::Debug for Lookup {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[{} rows]", self.values.len() + self.created.len())
    }
}

/// The first value of a sort, and how many there are.
fn keys(schema: &Schema, sort: Sort) -> Option<(Value, usize)> {
    Some(match sort {
        Sort::Item(_) => (ItemId(0).into(), schema.items.len()),
        Sort::Player => (Seat(0).into(), schema.most_players),
        Sort::Zone => (ZoneId(0).into(), schema.zones.len()),
        Sort::Tag(_) => (TagId(0).into(), schema.tags.len()),
        _ => return None,
    })
}

impl Compiler<'_> {
    /// Reads `subject` of a value of this sort from a table, if there can be one.
    pub(super) fn look_up(&mut self, subject: Subject, sort: Sort, of: Slot) -> Option<Slot> {
        let table = self.table(subject, sort)?;
        Some(match self.known(of) {
            Some(key) => self.constant(table.get(key)),
            None => {
                let read = self.read(of, |to| Op::Lookup { to, of, table: Arc::clone(&table) });
                if let Subject::Operator(Unary::Zone(_)) | Subject::Part(_) = subject {
                    self.confine_zone(read, table.values.iter().chain(&table.created).copied().chain([table.of_empty]));
                }
                read
            }
        })
    }

    pub(super) fn table(&self, subject: Subject, sort: Sort) -> Option<Arc<Lookup>> {
        let (game, schema) = (self.game, self.game.schema());
        let (first, count) = keys(schema, sort)?;
        self.library.table(subject, first, || match subject {
            Subject::Property(id) if game.code().layered[id] || schema.properties[id].ty.list => None,
            Subject::Property(id) if let Some(formula) = &game.code().formulas[id] => {
                // The tables that this one is made from come first, so that making one never nests deeply.
                for part in formula.parts() {
                    if let ExprKind::Computed(inner, holder) = &part.kind {
                        self.table(Subject::Property(*inner), holder.ty.sort);
                    }
                }
                let mut trial = Compiler::new(self.library, 0, 0);
                self.tabulate(first, count, |holder| {
                    if game.has_property(id, holder) { trial.fold(formula, 0, holder) } else { Some(Value::EMPTY) }
                })
            }
            Subject::Property(id) if game.code().assigned[id] || schema.properties[id].computed => None,
            Subject::Property(id) => self.tabulate(first, count, |holder| Some(game.fixed_property(id, holder))),
            _ if count > MOST_ROWS => None,
            Subject::Operator(operator) => self.tabulate(first, count, |key| schema.unary(operator, key)?.ok()),
            Subject::Part(zone) => self.tabulate(first, count, |key| Some(schema.zone_for(zone.into(), key).into())),
            Subject::Type(tag) => self.tabulate(first, count, |key| {
                Some(key.item().map_or(Some(false), |item| game.types.fixed_type(schema, item, tag))?.into())
            }),
        })
    }

    fn tabulate(&self, first: Value, count: usize, mut of: impl FnMut(Value) -> Option<Value>) -> Option<Lookup> {
        let schema = self.game.schema();
        let values = (0..count as u64).map(|at| of(Value::from_bits(first.bits() + at))).collect::<Option<_>>()?;
        let creatable = if first.item().is_some() { schema.creatable.len() } else { 0 };
        // One item stands for all that are made from its card, so the answer must not be that very item.
        let of_created = |place: usize| {
            let sample = Value::from(ItemId::created(schema.items.len(), place));
            of(sample).filter(|value| *value != sample)
        };
        let created = (0..creatable).map(of_created).collect::<Option<_>>()?;
        let of_empty = of(Value::EMPTY)?;
        Some(Lookup { first: first.bits(), values, created, of_empty, of_others: of_empty })
    }

    /// What `value` comes to with `key` in one register, if that is the same in every state.
    pub(super) fn fold(&mut self, value: &Expr, register: usize, key: Value) -> Option<Value> {
        let key = self.constant(key);
        let compile = |this: &mut Self| this.with(Register::argument(register), &[key], |this| this.value(value));
        let result = self.sentence(value.span, |this| this.with_only(&[], compile));
        let is_idle = !self.has_emitted(|op| !matches!(op, Op::Jump { .. } | Op::Place(_)));
        self.forget_code();
        self.known(result).filter(|_| is_idle)
    }

    /// By item, what a value of one card comes to, if nothing but what is printed on the card decides that.
    pub(super) fn printed_values(&self, value: &Expr, card: Register) -> Option<Vec<Value>> {
        let reads_wording =
            self.names.is_worded && value.parts().iter().any(|part| part.as_unary(Unary::Reworded).is_some());
        if value.registers() != card.bit() || value.reads_locals() || reads_wording {
            return None;
        }
        let mut trial = Compiler::new(self.library, 0, 0);
        trial.facts = self.facts;
        self.game.schema().items.ids().map(|item| trial.fold(value, card.index(), item.into())).collect()
    }
}
