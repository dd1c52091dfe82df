//! The slots of every running frame, one frame's after another's.

use std::ops::{Deref, DerefMut};

use cardlaw_lang::value::Value;

/// A frame of no more slots than this is read with no bounds checks, so there is always this much room past its start.
pub const NARROW: usize = 256;

#[derive(Debug, Default)]
pub struct Slots {
    values: Vec<Value>,
    used: usize,
}

impl Slots {
    #[inline(always)]
    pub fn used(&self) -> usize {
        self.used
    }

    /// Adds a frame that starts with these values.
    #[inline(always)]
    pub fn push(&mut self, initial: &[Value]) -> &mut [Value] {
        let first = self.used;
        self.used += initial.len();
        let frame = &mut self.with_room(first)[..initial.len()];
        frame.copy_from_slice(initial);
        frame
    }

    #[inline(always)]
    pub fn truncate(&mut self, used: usize) {
        self.used = used;
    }

    /// The slots from `first` on, and the room after them.
    #[inline(always)]
    pub fn with_room(&mut self, first: usize) -> &mut [Value] {
        if self.values.len() < self.used + NARROW {
            self.grow();
        }
        &mut self.values[first..]
    }

    #[cold]
    fn grow(&mut self) {
        self.values.resize(self.used + NARROW + NARROW / 2, Value::EMPTY);
    }
}

/// A copy leaves out the room, so that a stored game stays small.
impl Clone for Slots {
    fn clone(&self) -> Slots {
        Slots { values: self.values[..self.used].to_vec(), used: self.used }
    }

    fn clone_from(&mut self, other: &Slots) {
        self.used = 0;
        self.push(&other.values[..other.used]);
    }
}

impl Deref for Slots {
    type Target = [Value];

    #[inline(always)]
    fn deref(&self) -> &[Value] {
        &self.values
    }
}

impl DerefMut for Slots {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [Value] {
        &mut self.values
    }
}
