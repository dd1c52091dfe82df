//! Picks and options: the decisions inside an effect.
//!
//! Picks come one at a time, so choosing many cards from a large hand never lists its subsets. The frame's first
//! working list holds what has been tried, and its second what was picked.

use cardlaw_lang::ids::*;
use cardlaw_lang::program::parameter::CARD;
use cardlaw_lang::program::*;
use cardlaw_lang::source::Span;
use cardlaw_lang::value::Value;

use super::effect::Next;
use super::series::as_count;
use super::{Asking, Frame, Lack, Machine, Operation, Outcome, Paying, Progress, Question, Snag, State, Task, scene};
use crate::action::Action;
use crate::eval::{Eval, Scene, is_of};
use crate::in_force::Instance;
use crate::legality::Scrutiny;
use crate::log::{Cited, Entry};

impl Machine<'_> {
    /// Opens a question, and lists its answers.
    pub(super) fn ask(&mut self, seat: Seat, question: Question) {
        self.state.world.ask(self.game, Some(seat));
        self.state.question = Some(question);
        self.solver.list(scene!(self), self.state.question.as_ref(), self.moves);
    }

    pub(super) fn offer(&mut self, frame: &mut Frame, Offer { player, manner, .. }: &Offer, span: Span) -> Next {
        if std::mem::take(&mut frame.awaits) {
            frame.done = self.state.outcome.operation == OperationId::ACCEPT && self.state.outcome.done;
        } else if let Some(seat) = self.eval(frame).value(player).seat() {
            self.ask(seat, Question { in_secret: manner.in_secret, ..Question::new(Asking::Offer, Vec::new(), span) });
            return Next::Wait;
        } else {
            frame.done = false;
        }
        Next::Onward
    }

    pub(super) fn pick(&mut self, frame: &mut Frame, pick: &Pick, span: Span) -> Next {
        let mut progress = frame.progress.take().unwrap_or_else(|| {
            let eval = self.eval(frame);
            let template =
                Action::new(OperationId::PICK, &[eval.value(&pick.player), Value::EMPTY, pick.selection.reason.into()]);
            Progress::new(template, as_count(eval.value(&pick.count)))
        });
        let mut outcome = std::mem::take(&mut frame.awaits).then_some(self.state.outcome);
        while let Some(seat) = progress.template.player() {
            match outcome {
                Some(Outcome { operation: OperationId::PICK, done, value }) => {
                    progress.started += 1;
                    self.state.lists[frame.first_list].push(value);
                    self.state.lists[frame.first_list + 1].extend(done.then_some(value));
                }
                Some(_) => break,
                None => {}
            }
            if progress.started == progress.total || !self.count_step(self.game.code().bodies[frame.body].span) {
                break;
            }
            self.state.world.source = frame.card();
            let mut candidates = self.candidates(frame, &pick.selection);
            candidates.retain(|candidate| !self.state.lists[frame.first_list].contains(candidate));
            let dead_ends =
                if pick.set.is_some() { self.set_dead_ends(frame, pick, &progress, &candidates) } else { Vec::new() };
            if !pick.at_random {
                let asking = Asking::Pick { reason: pick.selection.reason, may_finish: pick.up_to };
                self.ask(
                    seat,
                    Question {
                        in_secret: pick.manner.in_secret,
                        dead_ends: dead_ends.clone(),
                        ..Question::new(asking, candidates, span)
                    },
                );
                let picks = || self.moves.iter().filter(|answer| answer.operation == OperationId::PICK);
                let is_hidden = |answer: &Action| {
                    answer.arguments[CARD].item().is_some_and(|card| !self.state.sees(self.game, seat, card))
                };
                let (any, any_hidden) = (picks().next().is_some(), picks().any(is_hidden));
                if any && !any_hidden {
                    frame.progress = Some(progress);
                    return Next::Wait;
                }
                if !any && !pick.up_to && dead_ends.is_empty() && frame.paying != Paying::No {
                    let rule = self.rule_against_candidates(progress.template);
                    self.fall_short(Lack::Candidates(rule));
                }
                if !any && progress.started == 0 && self.log.is_some() {
                    let rule = self
                        .rule_against_candidates(progress.template)
                        .map(|rule| Cited::new(self.game, self.state, rule));
                    // Having nothing to pick must look to the others like choosing to pick nothing.
                    let audience = if pick.manner.in_secret || pick.up_to { seat.into() } else { Seats::ALL };
                    self.confide(|_| (audience, Entry::NothingToPick(seat, rule)));
                }
                self.close_question();
                if !any {
                    break;
                }
                candidates = std::mem::take(&mut self.solver.spare_list);
            }
            candidates.retain(|&candidate| !dead_ends.iter().any(|(answer, _)| answer.arguments[CARD] == candidate));
            let Some(action) = self.pick_at_random(progress.template, candidates) else { break };
            outcome = self.start(Operation {
                is_cleared: true,
                is_secret: pick.manner.in_secret,
                ..Operation::new(action, Cause::Effect, frame.lineage)
            });
            if outcome.is_none() {
                (frame.progress, frame.awaits) = (Some(progress), true);
                return Next::Wait;
            }
        }
        if pick.is_target && self.game.code().bodies[frame.body].pushes {
            self.take_aim(frame, pick, progress.total);
        }
        if let Some(set) = pick.set.as_ref().filter(|set| !self.is_complete(frame, set)) {
            if frame.paying != Paying::No {
                self.fall_short(Lack::Set(Snag::NoSet));
            }
            self.state.lists[frame.first_list + 1].clear();
            return self.end_series(frame, Some(Variable::List(set.slot)), false);
        }
        let is_full = pick.up_to || self.state.lists[frame.first_list + 1].len() == progress.total;
        self.end_series(frame, Some(pick.selection.into), is_full && progress.template.player().is_some())
    }

    #[cold]
    fn rule_against_candidates(&mut self, template: Action) -> Option<Instance> {
        let is_public = |value: &&Value| {
            value.item().is_none_or(|card| self.state.world.seats().all(|seat| self.state.sees(self.game, seat, card)))
        };
        let open = self.state.question.as_ref()?;
        let refused = open
            .candidates
            .iter()
            .filter(|&&value| open.dead_end(&template.with(CARD, value)).is_none())
            .find(is_public);
        let examination =
            refused.map(|&value| self.solver.examine(scene!(self), self.state, template.with(CARD, value)));
        Some(examination?.blockers().next()?.instance)
    }

    fn pick_at_random(&mut self, template: Action, mut candidates: Vec<Value>) -> Option<Action> {
        let scene = scene!(self);
        candidates.retain(|&candidate| {
            self.solver.lets_through(scene, &[template.with(CARD, candidate)], Cause::Effect, Scrutiny::Whole)
        });
        let picked = (!candidates.is_empty()).then(|| candidates[self.state.chance.below(candidates.len())]);
        self.solver.spare_list = candidates;
        picked.map(|picked| template.with(CARD, picked))
    }
}

impl State {
    /// The effect that waits for an answer.
    pub fn asker(&self) -> Option<&Frame> {
        if let (Some(_), Some(Task::Effect(frame))) = (&self.question, self.tasks.last()) { Some(frame) } else { None }
    }

    /// The open `picks` sentence, ready to test `candidate`.
    pub fn open_pick<'a>(&'a self, scene: Scene<'a>, candidate: Value) -> Option<(&'a Pick, Eval<'a>)> {
        let frame = self.asker()?;
        let (Step::Pick(pick), _) = &scene.game.code().bodies[frame.body].steps[frame.step] else { return None };
        let eval = self.eval_in(scene, frame);
        eval.set(pick.selection.element, candidate);
        Some((pick, eval))
    }

    /// Why a value is not among the open pick's candidates.
    pub fn objections_to_pick(&self, scene: Scene, value: Value) -> Vec<BuiltIn> {
        let (Some(frame), Some((pick, eval))) = (self.asker(), self.open_pick(scene, value)) else {
            return vec![BuiltIn::OutsidePick];
        };
        let Selection { among, element, condition, .. } = &pick.selection;
        let is_among = eval.is_among(value, among);
        let is_alike = is_among || is_of(scene.game.schema(), value, among.ty.sort);
        eval.set(*element, value);
        let objections = [
            (BuiltIn::OutsidePick, !is_among),
            (
                BuiltIn::FailsPickCondition,
                is_alike && condition.as_ref().is_some_and(|condition| !eval.holds(condition)),
            ),
            (BuiltIn::AlreadyPicked, self.lists[frame.first_list].contains(&value)),
        ];
        objections.into_iter().filter(|(_, holds)| *holds).map(|(objection, _)| objection).collect()
    }
}
