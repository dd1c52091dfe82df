//! Triggers `at step`: they run from the lowest step up, and each is tested only when its turn comes.

use cardlaw_lang::program::*;

use super::{Firing, Machine};
use crate::in_force::Source;

impl Machine<'_> {
    #[inline]
    pub(super) fn step_of(&self, firing: &Firing) -> Option<i64> {
        self.game.code().rules[firing.instance.rule].step
    }

    /// Those of one step go in a random order.
    #[cold]
    pub(super) fn queue_steps(&mut self, mut firings: Vec<Firing>) {
        let step = |firing: &Firing| self.game.code().rules[firing.instance.rule].step;
        firings.sort_by_key(step);
        firings.chunk_by_mut(|a, b| step(a) == step(b)).for_each(|tied| self.state.chance.shuffle(tied));
        self.state.waiting.extend(firings);
    }

    /// Runs the first waiting trigger, if the earlier steps have left it in force and its condition holds.
    #[cold]
    pub(super) fn take_step(&mut self) {
        let Some(Firing { instance, registers, lineage, .. }) = self.state.waiting.pop_front() else { return };
        let (scene, rule) = (self.scene(), &self.game.code().rules[instance.rule]);
        let is_there = match (instance.source, rule.home) {
            (Source::Added(serial), _) => scene.world.added(serial).is_some(),
            (Source::Card(card), Home::Card(_, Reach::InPlay)) => scene.world.is_in_play(self.game, card),
            _ => true,
        };
        let mut eval = scene.eval();
        eval.load(Register(0), &registers);
        eval.stand_for(instance);
        if is_there && !scene.is_removed(instance) && eval.holds(&rule.about) {
            let firing = Firing { lineage, ..eval.firing(instance, registers[parameter::ORIGINATOR]) };
            self.claim(&firing);
            self.fire(firing);
        }
    }

    pub(super) fn halt(&mut self) {
        let rules = &self.game.code().rules;
        self.state.waiting.retain(|firing| rules[firing.instance.rule].step.is_none());
    }
}
