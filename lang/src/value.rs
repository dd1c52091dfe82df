//! Values, and the arithmetic on them that loading and play share.

use crate::ids::{EntryId, ItemId, Seat, SetId, StateId, TagId, TextId, ZoneId};

/// Any single value, in 64 bits.
///
/// Types are checked at load, so nothing dispatches on a value during play. A number is itself, and a decimal counts
/// millionths. The lowest 2^36 integers are not numbers: they hold `empty` and the ids, each sort in its own range, so
/// that equality is one comparison and `Pick` can take anything.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Value(i64);

const _: () = assert!(LOWEST_NUMBER < 0, "`Value::count` takes every id for a number below zero");

/// How many steps a `Decimal` has between whole numbers.
pub const DECIMAL_SCALE: i64 = 1_000_000;

const LOWEST_NUMBER: i64 = i64::MIN + (1 << 36);

const fn encode(range: i64, id: u32) -> Value {
    Value(i64::MIN + (range << 32) + id as i64)
}

macro_rules! id_values {
    ($($range:literal $id:ident $getter:ident,)*) => {$(
        impl From<$id> for Value {
            #[inline]
            fn from(id: $id) -> Value {
                encode($range, id.0)
            }
        }

        impl Value {
            #[inline]
            pub fn $getter(self) -> Option<$id> {
                (self.0 >> 32 == encode($range, 0).0 >> 32).then_some($id(self.0 as u32))
            }
        }
    )*};
}

id_values! {
    2 ItemId item,
    3 Seat seat,
    4 ZoneId zone,
    5 TagId tag,
    6 TextId text,
    7 StateId state,
    8 EntryId entry,
    9 SetId set,
}

impl Value {
    pub const EMPTY: Value = encode(0, 0);
    pub const FALSE: Value = encode(1, 0);
    pub const TRUE: Value = encode(1, 1);
    pub const ZERO: Value = Value(0);

    /// The number, unless it is too low to be one.
    #[inline]
    pub fn from_number(number: i64) -> Option<Value> {
        (number >= LOWEST_NUMBER).then_some(Value(number))
    }

    #[inline]
    pub fn from_count(count: usize) -> Value {
        Value(count as i64)
    }

    /// A count of things. `empty` and the numbers below zero count as none. Where a word has 32 bits, a count that is
    /// too large for it is still more than there are of anything.
    #[inline]
    pub fn count(self) -> usize {
        self.0.clamp(0, isize::MAX as i64) as usize
    }

    /// Compiled code also keeps masks and cursors in the slots that hold values.
    #[inline]
    pub const fn from_bits(bits: u64) -> Value {
        Value(bits as i64)
    }

    #[inline]
    pub const fn bits(self) -> u64 {
        self.0 as u64
    }

    /// A whole number, or a decimal in millionths.
    #[inline]
    pub fn number(self) -> Option<i64> {
        (self.0 >= LOWEST_NUMBER).then_some(self.0)
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self == Value::EMPTY
    }

    /// This value, or `other` if it is empty.
    #[inline]
    pub fn or(self, other: Value) -> Value {
        if self.is_empty() { other } else { self }
    }
}

impl Default for Value {
    fn default() -> Self {
        Value::EMPTY
    }
}

impl From<bool> for Value {
    #[inline]
    fn from(truth: bool) -> Value {
        encode(1, u32::from(truth))
    }
}

impl<T: Into<Value>> From<Option<T>> for Value {
    #[inline]
    fn from(value: Option<T>) -> Value {
        value.map_or(Value::EMPTY, Into::into)
    }
}

/// Why a sum has no answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ArithmeticError {
    #[error("overflow: this number is too large to hold")]
    Overflow,
    #[error("division by zero")]
    DivisionByZero,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    MultiplyDecimals,
    DivideDecimals,
}

impl Arithmetic {
    /// Arithmetic on `empty` is `empty`. Division rounds down, so a remainder has the sign of the divisor.
    #[inline]
    pub fn apply(self, left: Value, right: Value) -> Result<Value, ArithmeticError> {
        let (Some(left), Some(right)) = (left.number(), right.number()) else { return Ok(Value::EMPTY) };
        let scale = i128::from(DECIMAL_SCALE);
        let exact = match self {
            Self::Add => left.checked_add(right),
            Self::Subtract => left.checked_sub(right),
            Self::Multiply => left.checked_mul(right),
            Self::Divide if right > 0 => Some(left.div_euclid(right)),
            Self::Remainder if right > 0 => Some(left.rem_euclid(right)),
            Self::Divide => divide_down(left.into(), right.into())?.try_into().ok(),
            Self::Remainder => Some(-Self::remainder_of_opposites(left, right)?),
            Self::MultiplyDecimals => divide_down(i128::from(left) * i128::from(right), scale)?.try_into().ok(),
            Self::DivideDecimals => divide_down(i128::from(left) * scale, right.into())?.try_into().ok(),
        };
        exact.and_then(Value::from_number).ok_or(ArithmeticError::Overflow)
    }

    /// No number is `i64::MIN`, so each has an opposite.
    fn remainder_of_opposites(left: i64, right: i64) -> Result<i64, ArithmeticError> {
        (-left).checked_rem_euclid(-right).ok_or(ArithmeticError::DivisionByZero)
    }
}

fn divide_down(left: i128, right: i128) -> Result<i128, ArithmeticError> {
    match right.signum() {
        0 => Err(ArithmeticError::DivisionByZero),
        sign => Ok((left * sign).div_euclid(right * sign)),
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    Less,
    AtMost,
    Greater,
    AtLeast,
}

impl Order {
    /// Ordering `empty` against anything is false.
    #[inline]
    pub fn holds(self, left: Value, right: Value) -> bool {
        let (Some(left), Some(right)) = (left.number(), right.number()) else { return false };
        match self {
            Self::Less => left < right,
            Self::AtMost => left <= right,
            Self::Greater => left > right,
            Self::AtLeast => left >= right,
        }
    }

    /// The first and the last of the values on the left for which it holds, if there are any.
    #[inline]
    pub fn bounds(self, right: Value) -> Option<(Value, Value)> {
        let right = right.number()?;
        let (first, last) = match self {
            Self::Less => (LOWEST_NUMBER, right - 1),
            Self::AtMost => (LOWEST_NUMBER, right),
            Self::Greater => (right.checked_add(1)?, i64::MAX),
            Self::AtLeast => (right, i64::MAX),
        };
        (first <= last).then_some((Value(first), Value(last)))
    }
}

/// A decimal as it is written, with no needless zeros.
pub fn show_decimal(millionths: i64) -> String {
    let (size, scale) = (millionths.unsigned_abs(), DECIMAL_SCALE.unsigned_abs());
    let fraction = format!("{:06}", size % scale);
    let sign = if millionths < 0 { "-" } else { "" };
    format!("{sign}{}.{:0<1}", size / scale, fraction.trim_end_matches('0'))
}

/// A decimal to so many places, at most six. A half goes away from zero.
pub fn show_rounded(millionths: i64, places: u32) -> String {
    let (unit, width) = (10u64.pow(places), places as usize);
    let step = DECIMAL_SCALE.unsigned_abs() / unit;
    let size = (millionths.unsigned_abs() + step / 2) / step;
    let sign = if millionths < 0 && size > 0 { "-" } else { "" };
    if places == 0 { format!("{sign}{size}") } else { format!("{sign}{}.{:0width$}", size / unit, size % unit) }
}

#[cfg(test)]
mod tests {
    use crate::value::*;

    #[test]
    fn an_order_holds_just_within_its_bounds() {
        let numbers = [LOWEST_NUMBER, LOWEST_NUMBER + 1, -1, 0, 1, i64::MAX - 1, i64::MAX].map(Value);
        let values = [&numbers[..], &[Value::EMPTY, Value::TRUE, ItemId(3).into()]].concat();
        for order in [Order::Less, Order::AtMost, Order::Greater, Order::AtLeast] {
            for (&left, &right) in values.iter().flat_map(|left| values.iter().map(move |right| (left, right))) {
                let is_within = order.bounds(right).is_some_and(|(first, last)| (first..=last).contains(&left));
                assert_eq!(is_within, order.holds(left, right), "{left:?} {order:?} {right:?}");
            }
        }
    }
}
