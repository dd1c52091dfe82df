//! An operation with its arguments: a move, or a step of an effect.

use cardlaw_lang::ids::ZoneId;
use cardlaw_lang::ids::{ItemId, OperationId, Seat};
use cardlaw_lang::limits::PARAMETERS;
use cardlaw_lang::program::parameter;
use cardlaw_lang::value::Value;
use smallvec::SmallVec;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Action {
    pub operation: OperationId,
    /// Those past the operation's last parameter are empty.
    pub arguments: [Value; PARAMETERS],
}

/// An action, what it is a shortcut for, and so on.
pub type Chain = SmallVec<[Action; 2]>;

impl Action {
    pub const ROW: usize = 1 + PARAMETERS;
    pub const PLACE: usize = crate::tables::PLACE;

    /// The zone and the place in it, from 1, if this is a pick by place.
    pub fn place(&self) -> Option<(ZoneId, usize)> {
        let place = self.arguments[Action::PLACE].number().filter(|_| self.operation == OperationId::PICK)?;
        Some((self.arguments[parameter::CARD].zone()?, place as usize))
    }

    /// Its operation's number, and then its arguments.
    pub fn row(&self) -> impl Iterator<Item = Value> + use<> {
        [Value::from_count(self.operation.index())].into_iter().chain(self.arguments)
    }

    #[inline]
    pub fn new(operation: OperationId, given: &[Value]) -> Action {
        let mut arguments = [Value::EMPTY; PARAMETERS];
        arguments[..given.len()].copy_from_slice(given);
        Action { operation, arguments }
    }

    #[inline]
    pub fn player(&self) -> Option<Seat> {
        self.arguments[parameter::ORIGINATOR].seat()
    }

    /// The card, if this is a `Move` of one.
    #[inline]
    pub fn moved(&self) -> Option<ItemId> {
        self.arguments[parameter::CARD].item().filter(|_| self.operation == OperationId::MOVE)
    }

    pub fn moves_nothing(&self) -> bool {
        self.operation == OperationId::MOVE && self.moved().is_none()
    }

    /// The argument that is a set, with its position.
    pub fn set(&self) -> Option<(usize, Value)> {
        self.arguments.into_iter().enumerate().find(|(_, value)| value.set().is_some())
    }

    /// The different items among its arguments.
    #[inline]
    pub fn items(&self) -> impl Iterator<Item = ItemId> + '_ {
        let arguments = &self.arguments;
        (1..PARAMETERS)
            .filter_map(move |at| arguments[at].item().filter(|_| !arguments[1..at].contains(&arguments[at])))
    }

    /// The entry on the stack that it is about.
    pub fn entry(&self) -> Option<Value> {
        self.arguments.into_iter().find(|value| value.entry().is_some())
    }

    #[must_use]
    #[inline]
    pub fn with(mut self, position: usize, value: Value) -> Action {
        self.arguments[position] = value;
        self
    }
}
