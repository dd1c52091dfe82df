//! Picks and options: the decisions inside an effect.
//!
//! Picks come one at a time, so choosing many cards from a large hand never lists its subsets.

use cardlaw_lang::SaveFormat;
use cardlaw_lang::ids::*;
use cardlaw_lang::program::parameter::CARD;
use cardlaw_lang::program::*;
use cardlaw_lang::source::Span;
use cardlaw_lang::value::Value;

use super::costs::Trial;
use super::execute::Next;
use crate::compile::{Label, ListSlot, PickSite, Slot};
use crate::state::{
    Action, Asking, Cited, Draw, ELEMENTS, Entry, Instance, Lack, Outcome, Question, RESULTS, SetFailure, Start, State,
};
use crate::vm::{EvalContext, Machine, Meter};

impl<'a> Machine<'a> {
    /// Opens a question, and lists its answers. A trial tries even those that a preference is against.
    pub(super) fn ask(&mut self, seat: Seat, question: Question) {
        self.state.world.ask(self.game, Some(seat));
        self.state.question = Some(question);
        self.list(!self.trial.is_running() || self.game.schema().format < SaveFormat::Three);
    }

    /// Gives whether there is anyone to ask.
    #[inline(never)]
    pub(super) fn ask_offer(&mut self, player: Value, step: usize, answered: Label, span: Span) -> bool {
        let (Some(seat), (Step::Offer(offer), _)) = (player.seat(), &self.body().steps[step]) else {
            self.set_done(false);
            return false;
        };
        let question = Question::new(Asking::Offer, Vec::new(), span);
        self.ask(seat, Question { in_secret: offer.manner.in_secret, step, answered: answered.0, ..question });
        true
    }

    pub(super) fn pick_at(&self, step: usize) -> Option<&'a Pick> {
        if let (Step::Pick(pick), _) = &self.body().steps[step] { Some(pick) } else { None }
    }

    /// Gives whether there is more to pick.
    #[inline(never)]
    pub(super) fn begin_pick(&mut self, player: Slot, most: Slot) -> bool {
        let has_more = self.get(player).seat().is_some() && self.named_list(ELEMENTS).len() < self.get(most).count();
        if has_more {
            let opens = matches!(self.body().steps.last(), Some((Step::Choose { .. }, _)));
            let card = if opens { Value::EMPTY } else { self.state.card_of(self.frame()) };
            self.count_steps(1, |this| this.body().span);
            self.state.world.set_source(self.game, card);
        }
        has_more
    }

    /// Asks for the next pick, or makes it at random if it is meant to be, or if the player cannot see what they pick.
    #[inline(never)]
    pub(super) fn ask_pick(&mut self, site: &PickSite, span: Span) -> Next {
        let (Some(pick), Some(seat)) = (self.pick_at(site.step), self.get(site.player).seat()) else {
            return Next::Jump(site.exit);
        };
        let template = Action::new(OperationId::PICK, &[seat.into(), Value::EMPTY, pick.selection.reason.into()]);
        let spare = self.meter.spare_list.take();
        let (mut candidates, most) =
            (std::mem::replace(self.list_mut(site.candidates), spare), self.get(site.most).count());
        if let tried @ [_, ..] = self.named_list(ELEMENTS) {
            candidates.retain(|candidate| tried.iter().all(|own| own != candidate));
        }
        if self.game.schema().has_new_objects {
            candidates.retain(|candidate| candidate.item().is_none_or(|card| !self.game.schema().is_past(card)));
        }
        let mut dead_ends =
            site.set.as_ref().map(|set| self.set_dead_ends(set, pick, template, &candidates, most)).unwrap_or_default();
        if !pick.at_random {
            let question =
                Question::new(Asking::Pick { reason: pick.selection.reason, may_finish: pick.up_to }, candidates, span);
            let (in_secret, step, answered) = (pick.manner.in_secret, site.step, site.answered.0);
            let builds_set = pick.taker().is_some();
            self.ask(seat, Question { in_secret, builds_set, dead_ends, step, most, answered, ..question });

            let picks = || self.moves.iter().filter(|answer| answer.operation == OperationId::PICK);
            let hidden = || {
                picks()
                    .filter_map(|answer| answer.arguments[CARD].item())
                    .filter(|&card| !self.state.sees(self.game, seat, card))
            };
            let (has_any, has_hidden) = (picks().next().is_some(), !builds_set && hidden().next().is_some());
            let are_in_play = || {
                self.game.schema().has_new_objects && hidden().all(|card| self.state.world.is_in_play(self.game, card))
            };
            if has_any && (!has_hidden || pick.by_place || are_in_play()) {
                self.state.question.iter_mut().for_each(|question| question.by_place = has_hidden);
                if self.trial.is_running() && self.asks_for_last_set() {
                    self.end_trial(Trial::Paid);
                }
                return Next::Wait(site.again);
            }
            if !has_any {
                self.find_nothing_to_pick(pick, template, seat);
            }
            dead_ends = self
                .state
                .question
                .as_mut()
                .map(|question| std::mem::take(&mut question.dead_ends))
                .unwrap_or_default();
            self.close_question();
            if !has_any {
                return Next::Jump(site.exit);
            }
            candidates = self.meter.spare_list.take();
        }
        candidates.retain(|&candidate| {
            let answer = template.with(CARD, candidate);
            dead_ends.iter().all(|(dead_end, _)| *dead_end != answer)
                && self.context().lets_through(&[answer], Cause::Effect)
        });
        let picked = (!candidates.is_empty()).then(|| self.pick_at_random(&candidates));
        self.meter.spare_list.set(candidates);
        let Some(picked) = picked else { return Next::Jump(site.exit) };
        let frame = self.start_operation(&[template.with(CARD, picked)], Start::Cleared, self.frame().lineage);
        frame.circumstances.is_secret = pick.manner.in_secret;
        Next::Wait(site.answered)
    }

    fn pick_at_random(&mut self, candidates: &[Value]) -> Value {
        let given = self.state.given_draw(|| Draw::Pick(candidates.to_vec()));
        let mut picked = candidates[given.map_or_else(|| self.state.rng.below(candidates.len()), |at| at as usize)];
        if let Some(luck) = self.state.luck.as_mut().filter(|_| picked.item().is_some()) {
            picked = luck.pick(self.game.schema(), picked, candidates);
        }
        if let Some((observer, card)) = self.observer.filter(|_| self.is_watched).zip(picked.item()) {
            observer.after_random_pick(self.game, card);
        }
        picked
    }

    fn find_nothing_to_pick(&mut self, pick: &Pick, template: Action, seat: Seat) {
        let dead_ends = self.state.question.as_ref().map_or(&[][..], |question| &question.dead_ends);
        if dead_ends.iter().any(|(_, shortfall)| matches!(shortfall.lack, Lack::Set(SetFailure::GaveUp))) {
            return;
        }
        if !pick.up_to && dead_ends.is_empty() {
            self.fall_short(|this| Lack::Candidates(this.context().rule_against_candidates(this.state, template)));
        }
        if self.named_list(ELEMENTS).is_empty() {
            let game = self.game;
            // Having nothing to pick must look to the others like choosing to pick nothing.
            let audience = if pick.manner.in_secret || pick.up_to { seat.into() } else { Seats::ALL };
            self.log_to(|state| {
                // Looking must not fail the game, so it has a meter of its own.
                let context = EvalContext { game, world: &state.world, meter: &Meter::default(), partial: None };
                let rule = context.rule_against_candidates(state, template).map(|rule| Cited::new(game, state, rule));
                (audience, Entry::NothingToPick(seat, rule))
            });
        }
    }

    /// Notes the answer that has just been dealt with. Gives whether it was a pick, and not `Done`.
    #[inline(never)]
    pub(super) fn take_pick(&mut self) -> bool {
        let Outcome { operation: OperationId::PICK, done, value } = self.state.outcome else { return false };
        self.list_mut(ListSlot::at(ELEMENTS)).push(value);
        if done {
            self.list_mut(ListSlot::at(RESULTS)).push(value);
        }
        true
    }

    /// Gives whether the picks fit, if together they must.
    #[inline(never)]
    pub(super) fn end_pick(&mut self, site: &PickSite) -> bool {
        let (Some(pick), most) = (self.pick_at(site.step), self.get(site.most).count()) else { return false };
        if pick.is_target && self.body().pushes {
            self.take_aim(pick, site.step, most);
        }
        let fits =
            site.set.as_ref().zip(pick.set.as_ref()).is_none_or(|(search, demand)| self.is_complete(search, demand));
        if !fits {
            let has_given_up =
                self.meter.gave_up.get().is_some_and(|span| pick.set.iter().any(|set| set.condition.span == span));
            self.fall_short(|_| Lack::Set(if has_given_up { SetFailure::GaveUp } else { SetFailure::NoSet }));
        }
        let is_full = pick.up_to || self.named_list(RESULTS).len() == most;
        self.set_done(fits && is_full && self.get(site.player).seat().is_some());
        fits
    }
}

impl EvalContext<'_> {
    /// A rule that refuses one of the open question's candidates that everyone can see.
    #[cold]
    fn rule_against_candidates(self, state: &State, template: Action) -> Option<Instance> {
        let is_public = |value: &&Value| {
            value.item().is_none_or(|card| self.world.seats().all(|seat| state.sees(self.game, seat, card)))
        };
        let open = state.question.as_ref()?;
        let mut alive = open.candidates.iter().filter(|&&value| open.dead_end(&template.with(CARD, value)).is_none());
        let examination = self.examine_offered(template.with(CARD, *alive.find(is_public)?));
        Some(examination.blockers().next()?.instance)
    }
}
