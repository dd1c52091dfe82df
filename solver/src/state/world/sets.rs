//! The lists that moves take as arguments.

use cardlaw_lang::ids::SetId;
use cardlaw_lang::value::Value;

use super::World;
use crate::state::Action;

impl World {
    pub fn members(&self, set: Value) -> &[Value] {
        let rest = set.set().and_then(|set| self.sets.get(set.index()..)).unwrap_or_default();
        rest.split(|value| value.is_empty()).next().unwrap_or_default()
    }

    pub fn hold_set(&mut self, members: &[Value]) -> Value {
        let set = SetId::at(self.sets.len());
        self.sets.extend(members.iter().chain([&Value::EMPTY]));
        set.into()
    }

    pub fn held_members(&self) -> usize {
        self.sets.len()
    }

    /// Between effects nothing can name a set any longer, but for the move that is about to be made.
    #[cold]
    pub fn drop_sets(&mut self, action: Action) -> Action {
        let own = action.set().map(|(at, set)| (at, self.members(set).to_vec()));
        self.sets.clear();
        own.map_or(action, |(at, members)| action.with(at, self.hold_set(&members)))
    }
}
