//! The stack: effects that have been paid for, and wait to resolve.

use crate::state::Action;
use cardlaw_lang::ids::OperationId;
use std::sync::Arc;

use cardlaw_lang::ids::*;
use cardlaw_lang::program::Register;
use cardlaw_lang::value::Value;

use super::{Captured, World};
use crate::state::Registers;
use crate::tables::{Parts, Tables};

/// A body that stopped at `on the stack:`, with its names as they were.
#[derive(Clone, Debug)]
pub struct StackEntry {
    pub id: EntryId,
    pub is_on_stack: bool,
    pub name: Value,
    pub is_trigger: bool,
    pub is_copy: bool,
    /// The trigger or check whose effect it is.
    pub rule: Option<crate::state::Instance>,
    /// What made it, as [`Action::row`] writes each link, in a game that asks.
    pub event: Vec<Value>,
    /// The card that it is written on, or else the first that its operation was given.
    pub card: Value,
    pub card_has_moved: bool,
    pub body: BodyId,
    pub step: usize,
    pub registers: Registers,
    pub kept: Arc<Captured>,
    pub aims: Vec<Aim>,
}

/// One thing that a `targets` sentence picked, or `empty` if it had to pick one and could not.
#[derive(Clone, Copy, Debug)]
pub struct Aim {
    /// The place among the running frames of the one that picked it.
    pub frame: usize,
    pub step: usize,
    pub target: Value,
    pub has_moved: bool,
    /// Whether an entry has it. Later entries of the effect share it, until the effect targets anew.
    pub is_pushed: bool,
}

impl StackEntry {
    /// The values that it holds, but for the kept ones.
    pub fn values(&self) -> impl Iterator<Item = &Value> {
        self.registers.iter().chain(self.aims.iter().map(|aim| &aim.target)).chain([&self.card]).chain(&self.event)
    }

    pub(super) fn own_values_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        let targets = self.aims.iter_mut().map(|aim| &mut aim.target);
        self.registers.iter_mut().chain(targets).chain([&mut self.card]).chain(&mut self.event)
    }

    /// The arguments of the link of its event that is this operation.
    pub fn event_as(&self, operation: OperationId) -> Option<&[Value]> {
        let mut links = self.event.chunks(Action::ROW);
        links.find(|row| row[0].count() == operation.index()).map(|row| &row[1..])
    }

    pub fn originator(&self) -> Value {
        self.registers[Register::ACTOR.index()]
    }
}

impl World {
    /// From the top down.
    pub fn stack(&self) -> impl Iterator<Item = &StackEntry> {
        self.entries.iter().rev().filter(|entry| entry.is_on_stack)
    }

    pub fn entry(&self, value: Value) -> Option<&StackEntry> {
        let id = value.entry()?;
        self.entries.iter().rev().find(|entry| entry.id == id)
    }

    /// Puts a changed entry in the place of the one with its id.
    pub fn change_entry(&mut self, game: &Tables, entry: StackEntry) {
        if let Some(old) = self.entries.iter_mut().rfind(|old| old.id == entry.id) {
            *old = entry;
        }
        self.changed(game, Parts::STACK);
    }

    /// The entry is not on the stack until it is pushed.
    pub fn add_entry(&mut self, game: &Tables, entry: StackEntry) {
        self.entries.push(entry);
        self.touched(game, Parts::STACK);
    }

    pub fn set_on_stack(&mut self, game: &Tables, value: Value, is_on_stack: bool) {
        if let Some(at) = self.entries.iter().rposition(|entry| value == entry.id.into()) {
            // Another may have been pushed while this one's `before` triggers ran.
            let entry = self.entries.remove(at);
            self.entries.push(StackEntry { is_on_stack, ..entry });
        }
        self.changed(game, Parts::STACK);
    }

    #[inline]
    pub fn drop_departed_entries(&mut self, game: &Tables) {
        if self.entries.iter().any(|entry| !entry.is_on_stack) {
            self.entries.retain(|entry| entry.is_on_stack);
            self.touched(game, Parts::STACK);
        }
    }
}
