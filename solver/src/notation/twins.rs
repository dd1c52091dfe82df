//! Copies of a card that nothing tells apart give one move.

use cardlaw_lang::ids::ItemId;
use cardlaw_lang::program::Aspect;
use cardlaw_lang::value::Value;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use crate::action::Action;
use crate::eval::Meter;
use crate::position::Position;
use crate::run::Task;
use crate::world::StackEntry;

impl Position {
    pub(crate) fn merge_twins(&mut self) {
        let schema = self.game.schema();
        // Each copy that a move uses, with the first of its twins that one does.
        let mut elders: SmallVec<[(ItemId, ItemId); 16]> = SmallVec::new();
        let by_card = |item: ItemId| (schema.card_of(item), item);
        for item in
            self.moves.iter().flat_map(Action::items).filter(|&item| schema.cards[schema.card_of(item)].has_copies())
        {
            if let Err(at) = elders.binary_search_by_key(&by_card(item), |(known, _)| by_card(*known)) {
                let is_kin = |(known, _): &&(ItemId, ItemId)| schema.card_of(*known) == schema.card_of(item);
                let mut kin =
                    elders[..at].iter().rev().take_while(is_kin).chain(elders[at..].iter().take_while(is_kin));
                let elder = kin.find(|(known, _)| self.are_twins(*known, item)).map_or(item, |(_, elder)| *elder);
                elders.insert(at, (item, elder));
            }
        }
        if elders.iter().all(|(item, elder)| item == elder) {
            return;
        }
        let elder_of = |value: Value| {
            value
                .item()
                .and_then(|item| elders.binary_search_by_key(&by_card(item), |(known, _)| by_card(*known)).ok())
                .map_or(value, |at| elders[at].1.into())
        };
        let mut seen = FxHashSet::default();
        self.moves.retain(|action| {
            // One copy given twice is not the same as two copies.
            let repeats = action.arguments.map(|value| action.arguments.iter().position(|earlier| *earlier == value));
            seen.insert((action.operation, action.arguments.map(elder_of), repeats))
        });
    }

    /// Whether nothing tells two copies of one card apart.
    pub fn are_twins(&self, a: ItemId, b: ItemId) -> bool {
        let (state, world) = (&self.state, &self.state.world);
        if world.location(a) != world.location(b) || !world.have_same_properties(&self.game, a, b) {
            return false;
        }
        let (a_value, b_value) = (Value::from(a), Value::from(b));
        let names_neither = |values: &[Value]| !values.contains(&a_value) && !values.contains(&b_value);
        let holds_both_or_neither =
            |lists: &[Vec<Value>]| lists.iter().all(|list| list.contains(&a_value) == list.contains(&b_value));
        let task_is_blind = |task: &Task| match task {
            Task::Effect(frame) => names_neither(&frame.registers),
            Task::Operation(operation) => operation.chain.iter().all(|action| names_neither(&action.arguments)),
        };
        let meter = Meter::default();
        let (scene, code) = (self.scene(&meter), self.game.code());
        let layered =
            code.layered.ids().filter(|&id| code.layered[id]).map(Aspect::Property).chain(code.altered.iter().copied());
        let entry_is_blind = |entry: &StackEntry| {
            names_neither(&entry.registers)
                && names_neither(&entry.kept.locals)
                && holds_both_or_neither(&entry.kept.lists)
        };
        { layered }.all(|aspect| scene.altered(aspect, a_value) == scene.altered(aspect, b_value))
            && world.stack().all(entry_is_blind)
            && names_neither(&world.values)
            && names_neither(&state.locals)
            && holds_both_or_neither(&world.lists)
            && holds_both_or_neither(&state.lists[..state.lists_used])
            && state.tasks.iter().all(task_is_blind)
            && state.waiting.iter().all(|firing| names_neither(&firing.registers))
            && world.tallies.iter().all(|tally| names_neither(&tally.kept))
            && world.removed.iter().all(|(_, card)| names_neither(&[(*card).into()]))
            && world.added.iter().all(|added| {
                names_neither(&[added.this])
                    && names_neither(&added.kept.locals)
                    && holds_both_or_neither(&added.kept.lists)
            })
    }
}
