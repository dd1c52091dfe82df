//! The operators that read no state. Loading, compiling, play and `why` all take their meaning from here.

use super::{Binary, Schema, Sort, Unary};
use crate::value::{Arithmetic, ArithmeticError, DECIMAL_SCALE, Value};

impl Schema {
    /// Gives `None` for an operator that reads the state, or that takes or gives a list.
    #[inline]
    pub fn unary(&self, operator: Unary, value: Value) -> Option<Result<Value, ArithmeticError>> {
        let scale = Value::from_count(DECIMAL_SCALE as usize);
        Some(Ok(match operator {
            Unary::Not => (value != Value::TRUE).into(),
            Unary::ZoneOwner => value.zone().and_then(|zone| self.zones[zone].owner).into(),
            Unary::ZoneName => value.zone().map(|zone| self.zones[zone].name).into(),
            Unary::Zone(kind) => match (value.seat(), value.zone().map(|zone| &self.zones[zone])) {
                (Some(seat), _) => self.zone(kind, Some(seat)).into(),
                (_, Some(parent)) if Some(parent.kind) == self.zone_kinds[kind].parent => {
                    self.zone(kind, parent.owner).into()
                }
                _ => Value::EMPTY,
            },
            Unary::IsGone => value.item().map_or(value.is_empty(), |item| self.is_past(item)).into(),
            Unary::IsOf(sort) => self.is_of(value, sort).into(),
            Unary::HasZoneType(tag) => {
                value.zone().is_some_and(|zone| self.zone_kind(zone).types.contains(&tag)).into()
            }
            Unary::HasSubZones => value.zone().is_none_or(|zone| !self.is_leaf(zone)).into(),
            Unary::Position(set) => self.position(set, value),
            Unary::Label(set) => self.label(set, value),
            Unary::Seat => value.seat().map(|seat| Value::from_count(seat.index() + 1)).into(),
            Unary::ZoneTag => value.zone().and_then(|zone| self.zone_kind(zone).tag).into(),
            Unary::ToDecimal => return Some(Arithmetic::Multiply.apply(value, scale)),
            Unary::Floor => return Some(Arithmetic::Divide.apply(value, scale)),
            _ => return None,
        }))
    }

    /// Gives `None` for an operator that reads the state, or that takes or gives a list.
    #[inline]
    pub fn binary(&self, operator: Binary, left: Value, right: Value) -> Option<Result<Value, ArithmeticError>> {
        Some(Ok(match operator {
            Binary::Equals => (left == right).into(),
            Binary::Order(order) => order.holds(left, right).into(),
            Binary::Arithmetic(operator) => return Some(operator.apply(left, right)),
            Binary::IsWithin => {
                let zones = left.zone().zip(right.zone());
                zones.is_some_and(|(inner, outer)| inner == outer || self.is_within(inner, outer)).into()
            }
            Binary::OrElse => left.or(right),
            Binary::ZoneFor => self.zone_for(left, right).into(),
            _ => return None,
        }))
    }

    pub fn is_of(&self, value: Value, sort: Sort) -> bool {
        match sort {
            Sort::Number | Sort::Decimal => value.number().is_some(),
            Sort::Text | Sort::ZoneName => value.text().is_some(),
            Sort::Boolean => value == Value::TRUE || value == Value::FALSE,
            Sort::Tag(set) => value.tag().is_some_and(|tag| set.is_none_or(|set| self.tag_sets[set].contains(&tag))),
            Sort::Player => value.seat().is_some(),
            Sort::Item(kind) => value.item().is_some_and(|item| self.is_of_kind(item, kind)),
            Sort::Zone => value.zone().is_some(),
            Sort::State => value.state().is_some(),
            Sort::Entry => value.entry().is_some(),
            Sort::List(_) => false,
            Sort::Any | Sort::Broken => true,
        }
    }
}
