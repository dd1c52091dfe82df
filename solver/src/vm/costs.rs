//! A cost is legal only if it can be paid in full, and that is found by trying it on a copy of the state.
//!
//! Where it asks for a pick, each answer is tried in turn. The same search keeps a player who is paying from the
//! answers that lead nowhere.

use cardlaw_lang::SaveFormat;
use cardlaw_lang::ids::*;
use cardlaw_lang::limits;
use cardlaw_lang::program::parameter::CARD;
use cardlaw_lang::program::*;
use cardlaw_lang::source::Span;
use cardlaw_lang::value::Value;

use super::machine::context;
use crate::compile::{Label, Op};
use crate::state::{
    Action, Asking, ELEMENTS, Entry, Frame, Lack, Lineage, Paying, SetFailure, Shortfall, Start, State, WORDING,
};
use crate::tables::has_prelude;
use crate::vm::{EvalContext, HeldState, Machine, Observer, Scratch};

/// What one try costs, in the meter's units.
const TRY_WORK: u64 = 200;

/// How many answers are tried for one cost, before the search gives up.
pub fn most_tries(schema: &Schema) -> usize {
    if schema.format < SaveFormat::Three { 2_000 } else { limits::TRIES }
}

#[derive(Clone, Copy)]
pub(super) enum Trial {
    /// This is the game itself.
    No,
    /// The cost on trial is paid by the frames below this depth. One above it belongs to a trigger.
    Running(usize),
    Paid,
    Short(Shortfall),
}

impl Trial {
    #[inline]
    pub fn is_running(self) -> bool {
        matches!(self, Trial::Running(_))
    }
}

/// A question in a trial, with the answers that are still to be tried, last first.
struct Branch {
    state: HeldState,
    answers: Vec<Action>,
}

/// One search for a way to pay.
struct Search<'a> {
    context: EvalContext<'a>,
    observer: Option<&'a dyn Observer>,
    depth: usize,
    tries_left: usize,
    shortfall: Option<Shortfall>,
    /// Whether it takes the picks of one sentence in rising order only, and whether that has left any out.
    goes_by_sets: bool,
    has_left_out: bool,
}

impl<'a> EvalContext<'a> {
    /// What keeps the cost of a player's move from being paid, if it has one and anything does.
    pub fn shortfall(self, chain: &[Action]) -> Option<Shortfall> {
        self.try_cost(chain, Start::Chosen, None)
    }

    /// Whether it has one that falls short.
    pub(super) fn falls_short(self, chain: &[Action]) -> bool {
        self.plain_outcome(chain).unwrap_or_else(|| self.shortfall(chain).is_some())
    }

    /// Runs a cost on the game itself as far as its first change, which it does not make. That settles whether it falls
    /// short if the change cannot be made, or is all that there is to pay. No copy is then needed.
    fn plain_outcome(self, chain: &[Action]) -> Option<bool> {
        let (game, inner) = (self.game, chain.last()?);
        let Some(body) = self.body_of(inner).filter(|&body| game.code().bodies[body].has_cost) else {
            return Some(false);
        };
        if chain.iter().any(|link| has_prelude(&game.rules, link.operation)) {
            return None;
        }
        let (routine, (registers, wording)) = (game.library().body(body), self.names_in_body(inner));
        let run = |scratch: &mut Scratch| {
            scratch.load(routine, &registers);
            scratch.lists[..routine.named_lists].iter_mut().for_each(Vec::clear);
            if routine.named_lists > WORDING {
                scratch.lists[WORDING].extend_from_slice(wording);
            }
            self.meter.note_reads(routine.reads);
            let (steps, mut place) = (self.meter.steps.replace(0), 0);
            let is_open = matches!(self.run_on(&routine.plain, &mut place, scratch), Some(Op::OpenCost));
            let first = if is_open { self.run_on(&routine.plain, &mut place, scratch) } else { None };
            self.meter.steps.set(steps);
            scratch.listing.matches.clear();
            match *first? {
                Op::CloseCost => Some(false),
                Op::Unmet { .. } => Some(true),
                Op::Assign { property, holder, value } => {
                    let (holder, value) = (scratch.slots[holder.index()], scratch.slots[value.index()]);
                    if game.schema().properties[property].nearest(value) != value {
                        return Some(true);
                    }
                    (game.has_property(property, holder) && routine.plain.closes_cost_at(place)).then_some(false)
                }
                _ => None,
            }
        };
        self.meter.inquire(game.code().bodies[body].span, || self.meter.with_scratch(run))?
    }

    /// What keeps the cost of a step from being paid, once it has come to the last link of its chain.
    pub(super) fn step_shortfall(self, chain: &[Action], cause: Cause) -> Option<Shortfall> {
        self.try_cost(chain, if cause == Cause::Choice { Start::LastChosen } else { Start::LastStep }, None)
    }

    /// The operation runs as it would, with its `before` triggers and its place in history, until its cost is closed.
    pub fn try_cost(self, chain: &[Action], start: Start, observer: Option<&'a dyn Observer>) -> Option<Shortfall> {
        let inner = chain.last()?;
        let body = self.body_of(inner).map(|body| &self.game.code().bodies[body]).filter(|body| body.has_cost)?;
        let begin = |machine: &mut Machine| match start {
            _ if self.game.schema().format < SaveFormat::Three => {
                _ = machine.enter_body(inner, Lineage::default(), Paying::No)
            }
            Start::Chosen => _ = machine.start_operation(&chain[..1], start, Lineage::default()),
            _ => _ = machine.start_operation(chain, start, Lineage::default()),
        };
        // The operation's frame comes first, and then its body's.
        let search = || Search::new(self, observer, 2).run(&|| self.meter.new_state(self.world, 0), &begin);
        self.meter.inquire(body.span, search)?
    }

    /// Where the open cost falls short after this answer, if it must.
    pub fn try_answer(self, state: &State, answer: Action, observer: Option<&'a dyn Observer>) -> Option<Shortfall> {
        let copy = || {
            let mut copy = self.meter.copy_state(state);
            (copy.knowledge, copy.draws) = (None, None);
            copy
        };
        let search = || Search::new(self, observer, usize::MAX).run(&copy, &|machine| machine.choose(answer));
        self.meter.inquire(state.question.as_ref()?.span, search)?
    }
}

impl<'a> Search<'a> {
    fn new(context: EvalContext<'a>, observer: Option<&'a dyn Observer>, depth: usize) -> Search<'a> {
        let (schema, rules) = (context.game.schema(), &context.game.rules);
        // A rule or a trigger on `Pick` may turn on what was picked before, but only through history or an effect.
        let picks_have_effects = has_prelude(rules, OperationId::PICK);
        let goes_by_sets = schema.format >= SaveFormat::Three && !picks_have_effects;
        Search {
            context,
            observer,
            depth,
            tries_left: most_tries(schema),
            shortfall: None,
            goes_by_sets,
            has_left_out: false,
        }
    }

    /// Gives the first shortfall met, unless some series of answers pays in full.
    fn run(mut self, state: &dyn Fn() -> HeldState, begin: &dyn Fn(&mut Machine)) -> Option<Shortfall> {
        let (mut is_paid, reads) = self.context.meter.reading_order(|| self.finds_a_way(state(), begin));
        // No set pays, but another order might, since something read the order of a list.
        if !is_paid && self.has_left_out && reads {
            self.goes_by_sets = false;
            is_paid = self.finds_a_way(state(), begin);
        }
        let shortfall = self.shortfall.filter(|_| !is_paid)?;
        if matches!(shortfall.lack, Lack::GaveUp | Lack::Set(SetFailure::GaveUp)) {
            self.context.meter.give_up(shortfall.span);
        }
        Some(shortfall)
    }

    fn finds_a_way(&mut self, mut state: HeldState, begin: &dyn Fn(&mut Machine)) -> bool {
        let (mut open, mut answers, meter) = (Vec::<Branch>::new(), Vec::new(), self.context.meter);
        let (mut trial, mut floor) = (self.try_out(&mut state, &mut answers, begin), None);
        loop {
            match trial {
                Trial::Short(short) => {
                    let has_given_up = matches!(short.lack, Lack::Set(SetFailure::GaveUp));
                    self.shortfall = self.shortfall.filter(|_| !has_given_up).or(Some(short));
                    meter.recycle(state);
                }
                Trial::Running(_) if state.question.is_some() && !meter.has_failed() => {
                    self.keep_rising(&state, floor, &mut answers);
                    answers.reverse();
                    open.push(Branch { state, answers: std::mem::take(&mut answers) });
                }
                // An endless loop is for the game itself to report.
                _ => {
                    open.into_iter().map(|branch| branch.state).chain([state]).for_each(|state| meter.recycle(state));
                    return true;
                }
            }
            while let Some(spent) = open.pop_if(|branch| branch.answers.is_empty()) {
                meter.recycle(spent.state);
            }
            let Some(answer) = open.last_mut().and_then(|branch| branch.answers.pop()) else {
                return self.shortfall.is_none();
            };
            // The last answer to a question needs no copy.
            state = match open.pop_if(|branch| branch.answers.is_empty()) {
                Some(branch) => branch.state,
                None => meter.copy_state(&open[open.len() - 1].state),
            };
            let span = state.question.as_ref().map(|question| question.span).unwrap_or_default();
            if self.tries_left == 0 {
                self.shortfall = self.shortfall.map(|first| Shortfall { lack: Lack::GaveUp, ..first });
                return self.shortfall.is_none();
            }
            self.tries_left -= 1;
            meter.spend(TRY_WORK, span);
            floor = pick_in_progress(&state)
                .map(|(frames, step, picked)| ((frames, step, picked + 1), answer.arguments[CARD]));
            trial = self.try_out(&mut state, &mut answers, &|machine| machine.choose(answer));
        }
    }

    /// If the same sentence has just picked `floor`, drops the answers below it: another branch has tried those sets.
    fn keep_rising(&mut self, state: &State, floor: Option<((usize, usize, usize), Value)>, answers: &mut Vec<Action>) {
        if let Some((_, floor)) = floor.filter(|(pick, _)| self.goes_by_sets && pick_in_progress(state) == Some(*pick))
        {
            let before = answers.len();
            answers.retain(|answer| answer.operation != OperationId::PICK || answer.arguments[CARD] > floor);
            self.has_left_out |= answers.len() < before;
        }
    }

    /// Runs a state on to its next question, or to the end of the cost.
    fn try_out(&self, state: &mut State, answers: &mut Vec<Action>, begin: &dyn Fn(&mut Machine)) -> Trial {
        let EvalContext { game, meter, .. } = self.context;
        // A trial has steps of its own, and a search that gives up in one matters only if nothing else pays.
        let outer = (meter.steps.replace(0), meter.gave_up.take());
        let trial = meter.with_scratch(|scratch| {
            let mut machine = Machine::new(game, state, meter, answers, scratch);
            (machine.trial, machine.observer, machine.is_watched) =
                (Trial::Running(self.depth), self.observer, self.observer.is_some());
            begin(&mut machine);
            machine.settle();
            machine.scratch.listing.matches.clear();
            machine.trial
        });
        meter.steps.set(outer.0);
        meter.gave_up.set(outer.1);
        trial
    }
}

/// Which sentence is picking, by its frame and step, and how many it has picked.
fn pick_in_progress(state: &State) -> Option<(usize, usize, usize)> {
    let question = state.question.as_ref().filter(|question| matches!(question.asking, Asking::Pick { .. }))?;
    Some((state.frames.len(), question.step, state.named_lists(state.asker()?).get(ELEMENTS)?.len()))
}

impl Machine<'_> {
    pub(super) fn end_trial(&mut self, outcome: Trial) {
        (self.trial, self.is_stopped) = (outcome, true);
    }

    /// Whether the cost on trial is open.
    fn is_on_trial(&self) -> bool {
        let Trial::Running(depth) = self.trial else { return false };
        self.state.frames.iter().take(depth).any(|frame| frame.paying != Paying::No)
    }

    /// Notes that the running step was not done in full, if it is part of a cost.
    #[inline(always)]
    pub(super) fn fall_short(&mut self, lack: impl FnOnce(&Self) -> Lack) {
        if self.frame().paying == Paying::No {
            return;
        }
        if self.is_on_trial() {
            self.end_trial(Trial::Short(Shortfall { span: Span::default(), lack: lack(self) }));
        } else if self.game.schema().format >= SaveFormat::Three {
            self.stop_paying();
        }
    }

    /// The game itself falls short only by chance, or through something that a trial cannot foresee. The rest of the
    /// cost and its body then do not run.
    #[cold]
    fn stop_paying(&mut self) {
        if !self.frame().is_short {
            self.note(|_| Entry::Warning("a cost could not be paid in full, so the rest does not happen.".to_owned()));
        }
        for frame in self.state.frames.iter_mut().rev() {
            frame.is_short = true;
            if frame.paying != Paying::ForCaller {
                break;
            }
        }
    }

    /// Gives a trial's shortfall the place of the innermost sentence that was running. `span` is the last instruction's.
    #[cold]
    pub(super) fn place_shortfall(&mut self, span: Span) {
        let Trial::Short(shortfall) = &mut self.trial else { return };
        let sentence = |(above, frame): (usize, &Frame)| {
            let code = &self.game.library().body(frame.body()?).plain;
            Some(if above == 0 { span } else { code.spans[code.place(Label(frame.resume)) - 1] })
        };
        shortfall.span = self.state.frames.iter().rev().enumerate().find_map(sentence).unwrap_or_default();
    }

    #[inline(never)]
    pub(super) fn close_cost(&mut self) {
        if self.frame().paying == Paying::Own {
            let was_on_trial = self.is_on_trial();
            self.frame_mut().paying = Paying::No;
            if was_on_trial && !self.is_on_trial() {
                self.end_trial(Trial::Paid);
            }
        }
    }

    /// Whether the open pick is of a set, and ends the only open cost. Every answer that its search has left then pays.
    pub(super) fn asks_for_last_set(&self) -> bool {
        let (game, Some((question, pick))) =
            (self.game, self.state.question.as_ref().zip(self.state.asking_pick(self.game.code())))
        else {
            return false;
        };
        let is_plain = question.builds_set
            || game.schema().format >= SaveFormat::Three && !has_prelude(&game.rules, OperationId::PICK);
        let is_seen =
            |value: &Value| value.item().is_none_or(|card| self.state.sees(game, self.state.world.deciding(), card));
        let paying = self.state.frames.iter().filter(|frame| frame.paying != Paying::No).count();
        (pick.set.is_some() && is_plain && (question.builds_set || question.candidates.iter().all(is_seen)))
            && matches!(self.body().steps.get(question.step + 1), Some((Step::CloseCost, _)))
            && (self.frame().paying == Paying::Own && paying == 1 && (!self.trial.is_running() || self.is_on_trial()))
    }

    /// Takes away the answers to the open question after which the cost that asks it could not be paid.
    pub(super) fn drop_dead_ends(&mut self) {
        if !matches!(self.trial, Trial::No)
            || self.state.question.is_none()
            || !self.state.is_paying()
            || self.asks_for_last_set()
            || self.has_stopped()
        {
            return;
        }
        // A preference chooses among the answers that can pay, so those that it is against are tried too.
        let census = self.census.take();
        self.list(self.game.schema().format < SaveFormat::Three);
        let try_answer = |&answer: &Action| Some((answer, context!(self).try_answer(self.state, answer, None)?));
        let dead_ends: Vec<_> = self.moves.iter().filter_map(try_answer).collect();
        if let Some(question) = self.state.question.as_mut().filter(|_| dead_ends.len() < self.moves.len()) {
            question.dead_ends.extend(dead_ends);
        }
        self.list(true);
        self.census = census;
    }
}
