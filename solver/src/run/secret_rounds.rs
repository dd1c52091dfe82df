//! Marks where a running effect first turns on something that a seat was not shown.

use std::sync::Arc;

use cardlaw_lang::ids::{ItemId, Seat, ZoneId};
use cardlaw_lang::program::{Assignment, Expr, Seats, Step, Target};

use super::{Frame, Machine, Task};
use crate::action::Action;
use crate::eval::{Meter, Scene};
use crate::secrets::{Pointing, SecretRound, Sight, Veiled};

impl Machine<'_> {
    pub(super) fn note_decision(&mut self, action: Action) {
        let is_secret = self.state.question.as_ref().is_some_and(|question| question.in_secret);
        self.open_secret_round(None, |_, _| is_secret);
        let Some(knowledge) = &mut self.state.knowledge else { return };
        knowledge.has_begun = true;
        knowledge.secret_rounds.iter_mut().for_each(|round| round.answers.push((action, is_secret)));
    }

    /// Call it before the step runs.
    pub(super) fn note_step(&mut self, frame: &Frame, step: &Step) {
        let read = match step {
            Step::Roll { is_depth: false, .. } => return self.open_secret_round(Some(frame), |_, _| true),
            Step::JumpUnless(condition, _) => condition,
            // Anyone can tell which places those are, and an imagined game deals other cards to them.
            Step::Assign(Assignment { value, .. }) if Pointing::of(value, &[]) != Pointing::Unseen => return,
            Step::Assign(Assignment { target: Target::Variable(_), value, .. }) => value,
            _ => return,
        };
        self.open_secret_round(Some(frame), |machine, seat| {
            // Looking must not fail the game, so it has a meter of its own.
            let meter = Meter::default();
            let scene = Scene { meter: &meter, ..machine.scene() };
            Sight::new(scene, machine.state, Some(seat)).is_secret(&machine.state.eval_in(scene, frame), read)
        });
    }

    /// Call it once an item is created, and before it arrives. Anyone can read off the rules which card it is, unless
    /// something that they were not shown led to this sentence.
    pub(super) fn note_creation(&mut self, frame: &Frame, item: ItemId, count: &Expr, zone: ZoneId) {
        let (Some(knowledge), meter) = (&self.state.knowledge, Meter::default()) else { return };
        let scene = Scene { meter: &meter, ..self.scene() };
        let callers =
            self.state.tasks.iter().filter_map(|task| if let Task::Effect(own) = task { Some(own) } else { None });
        let is_left_out = |&seat: &Seat| {
            let sight = Sight::new(scene, self.state, Some(seat));
            let began_in_secret = |frame: &Frame| {
                let rule = frame.rule.map(|instance| &scene.game.code().rules[instance.rule]);
                !frame.registers.iter().all(|value| sight.sees(*value))
                    || frame.rule.is_some_and(|instance| !sight.knows_of(instance))
                    || rule.is_some_and(|rule| sight.is_secret(&self.state.eval_in(scene, frame), &rule.about))
            };
            knowledge.secret_round(seat).is_some()
                || sight.is_secret(&self.state.eval_in(scene, frame), count)
                || callers.clone().chain([frame]).any(began_in_secret)
        };
        let seats: Seats = self.state.world.seats().filter(is_left_out).collect();
        if let Some(knowledge) = self.state.knowledge.as_mut().filter(|_| seats != Seats::NONE) {
            knowledge.veiled.push(Veiled { item, seats, zone });
        }
    }

    fn open_secret_round(&mut self, running: Option<&Frame>, is_left_out: impl Fn(&Self, Seat) -> bool) {
        let Some(knowledge) = &self.state.knowledge else { return };
        let is_new = |&seat: &Seat| knowledge.secret_round(seat).is_none() && is_left_out(self, seat);
        let seats: Seats = self.state.world.seats().filter(is_new).collect();
        if seats != Seats::NONE {
            let mut start = self.state.clone();
            start.tasks.extend(running.cloned().map(Task::Effect));
            let round = SecretRound { seats, start: Arc::new(start), answers: Vec::new() };
            self.state
                .knowledge
                .iter_mut()
                .zip([round])
                .for_each(|(knowledge, round)| knowledge.secret_rounds.push(round));
        }
    }
}
