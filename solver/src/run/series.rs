//! Steps that run a series of operations: a call, a batch, `deal` and `find`.
//!
//! Any of the operations may stop for a trigger or a pick, so the frame keeps its progress and the step is entered
//! again. The frame's first working list holds what the series goes through, and its second the results.

use cardlaw_lang::ids::*;
use cardlaw_lang::program::parameter::{CARD, DEPTH, DESTINATION, SOURCE};
use cardlaw_lang::program::*;
use cardlaw_lang::value::Value;

use super::effect::Next;
use super::{Depth, Frame, Lack, Machine, Operation, Outcome, Paying, Progress, scene};
use crate::action::Action;
use crate::eval::{Compiled, Fault};
use crate::legality::Scrutiny;
use crate::log::Entry;
use crate::secrets::Pointing;
use crate::world::World;

impl Progress {
    pub fn new(template: Action, total: usize) -> Progress {
        Progress { template, started: 0, total, all_done: true }
    }
}

pub fn as_count(value: Value) -> usize {
    value.number().unwrap_or(0).max(0) as usize
}

impl Machine<'_> {
    /// Runs the rest of a series. `next` makes each operation, or gives nothing if that one would act on `empty`.
    /// It is given up once `enough` results are in. Gives the progress when it is over.
    #[inline]
    fn run_series(
        &mut self,
        frame: &mut Frame,
        enough: usize,
        next: impl Fn(&mut Self, &Frame, &Progress) -> Option<Operation>,
    ) -> Option<Progress> {
        let mut progress = frame.progress.take()?;
        let mut outcome = std::mem::take(&mut frame.awaits).then_some(self.state.outcome);
        let (results, source) = (frame.first_list + 1, self.game.code().bodies[frame.body].span);
        loop {
            if let Some(Outcome { done, value, .. }) = outcome {
                progress.all_done &= done;
                self.state.lists[results].extend((done && !value.is_empty()).then_some(value));
            }
            let may_go_on = !self.meter.has_failed() && (progress.started == 0 || self.count_step(source));
            if progress.started == progress.total || self.state.lists[results].len() == enough || !may_go_on {
                return Some(progress);
            }
            let mut operation = next(self, frame, &progress);
            match (frame.paying, &mut operation) {
                (Paying::No, _) => {}
                (_, Some(operation)) => operation.is_payment = true,
                (_, None) => self.fall_short(Lack::Nothing),
            }
            progress.started += 1;
            outcome = operation.map_or(Some(Outcome::default()), |operation| self.start(operation));
            if outcome.is_none() {
                (frame.progress, frame.awaits) = (Some(progress), true);
                return None;
            }
        }
    }

    /// Most of a game's steps are moves that no rule is about and nobody is told of. This makes the first of a
    /// series for as long as they are such, with no more than their act. `next` gives each card and its destination.
    #[inline]
    fn run_plain_moves(
        &mut self,
        frame: &Frame,
        progress: &mut Progress,
        from_anywhere: bool,
        next: impl Fn(&World, &[Value], usize) -> Option<(ItemId, Value)>,
    ) {
        let (template, lists) = (progress.template, frame.first_list);
        let is_plain = template.player().is_some() && template.arguments[DEPTH].is_empty() && !self.meter.has_failed();
        if !is_plain || !self.is_unobserved(OperationId::MOVE) {
            return;
        }
        let (source, most) = (template.arguments[SOURCE].zone(), progress.total.min(self.unwatched_steps() as usize));
        while progress.started < most
            && let Some((card, destination)) = next(&self.state.world, &self.state.lists[lists], progress.started)
            && let Some(destination) = destination.zone()
        {
            let source = if from_anywhere { Some(self.state.world.location(card)) } else { source };
            if self.scene().faults_of_moving(card, source, Some(destination), false) != [false; 3] {
                break;
            }
            self.note_former(card, destination);
            self.put(card, destination, |_| None);
            self.state.lists[lists + 1].push(card.into());
            progress.started += 1;
        }
        self.steps += progress.started.saturating_sub(1) as u32;
    }

    /// Hands the results to `into`, and empties the working lists.
    #[inline]
    pub(super) fn end_series(&mut self, frame: &mut Frame, into: Option<Variable>, done: bool) -> Next {
        let mut results = std::mem::take(&mut self.state.lists[frame.first_list + 1]);
        into.into_iter().for_each(|into| self.store(frame, into, &results));
        results.clear();
        self.state.lists[frame.first_list + 1] = results;
        self.state.lists[frame.first_list].clear();
        frame.done = done;
        Next::Onward
    }

    fn set_elements(&mut self, frame: &Frame, elements: Vec<Value>) -> usize {
        self.solver.spare_list = std::mem::replace(&mut self.state.lists[frame.first_list], elements);
        self.state.lists[frame.first_list].len()
    }

    pub(super) fn perform(&mut self, frame: &mut Frame, call: &Call, arguments: &[Compiled]) -> Next {
        let is_batch = |progress: &Progress| {
            matches!(call.repetition, Repetition::Batch(_) | Repetition::Create(..)) && progress.total > 1
        };
        if frame.progress.is_none() {
            let mut progress = self.begin_call(frame, call, arguments);
            if is_batch(&progress) {
                let cards = std::mem::take(&mut self.state.lists[frame.first_list]);
                self.open_batch(call.operation, cards.iter().filter_map(|card| card.item()));
                self.state.lists[frame.first_list] = cards;
            }
            if call.operation == OperationId::MOVE && matches!(call.repetition, Repetition::Batch(CARD)) {
                let (from_anywhere, destination) =
                    (call.arguments[SOURCE].ty == Type::ANY, progress.template.arguments[DESTINATION]);
                self.run_plain_moves(frame, &mut progress, from_anywhere, |_, cards, at| {
                    Some((cards[at].item()?, destination))
                });
            }
            frame.progress = Some(progress);
        }
        let next = |machine: &mut Self, frame: &Frame, progress: &Progress| {
            let action = match call.repetition {
                Repetition::Batch(position) => {
                    progress.template.with(position, machine.state.lists[frame.first_list][progress.started])
                }
                Repetition::Create(creatable, ref count)
                    if let Some(zone) = progress.template.arguments[DESTINATION].zone() =>
                {
                    let item = machine.state.world.create(machine.game, creatable);
                    if let Some(item) = item {
                        machine.note_creation(frame, item, count, zone);
                    }
                    progress.template.with(
                        CARD,
                        item.map_or_else(
                            || machine.meter.fail(Fault::TooManyItems, call.arguments[CARD].span),
                            Value::from,
                        ),
                    )
                }
                _ => progress.template,
            };
            // `again` forgets that this replacement led to it.
            let earlier = frame.lineage.0.filter(|_| call.again).map(|at| machine.state.lineages[at as usize].1);
            let mut operation =
                Operation::new(machine.completed(call, action)?, Cause::Effect, earlier.unwrap_or(frame.lineage));
            operation.depth = Depth::of(call, action.arguments[DEPTH]);
            if let (Some(_), Some(cards)) = (&machine.log, call.arguments.get(CARD)) {
                operation.pointing = Pointing::of(cards, &machine.game.code().bodies[frame.body].steps);
            }
            Some(operation)
        };
        let Some(progress) = self.run_series(frame, usize::MAX, next) else { return Next::Wait };
        if is_batch(&progress) {
            self.close_batch();
        }
        let code = self.game.code();
        if let Some(&last) = self.state.lists[frame.first_list + 1]
            .last()
            .filter(|last| last.item().is_some() && !code.bodies[frame.body].returns)
        {
            frame.result = last;
        }
        self.end_series(frame, call.result, progress.all_done)
    }

    fn begin_call(&mut self, frame: &Frame, call: &Call, arguments: &[Compiled]) -> Progress {
        let eval = self.eval(frame);
        let template = eval.action(call.operation, arguments);
        match &call.repetition {
            Repetition::Once => Progress::new(template, 1),
            Repetition::Times(times) | Repetition::Create(_, times) => {
                Progress::new(template, as_count(eval.value(times)))
            }
            Repetition::Batch(position) => {
                let elements = self.gather(frame, &call.arguments[*position]);
                Progress::new(template, self.set_elements(frame, elements))
            }
            Repetition::AnyCopy(position) => {
                let copies =
                    eval.collect(&call.arguments[*position]).into_iter().map(|copy| template.with(*position, copy));
                let copies: Vec<Action> = copies.filter_map(|action| self.completed(call, action)).collect();
                let scene = scene!(self);
                let fitting = copies.iter().find(|&&action| {
                    self.solver.lets_through(scene, &scene.chain(action), Cause::Effect, Scrutiny::Whole)
                });
                Progress::new(fitting.or(copies.first()).copied().unwrap_or(template), 1)
            }
        }
    }

    /// Fills in a move's source. Gives nothing if the sentence acts on `empty`.
    #[inline]
    fn completed(&self, call: &Call, mut action: Action) -> Option<Action> {
        if let Some(card) = action.moved().filter(|_| call.arguments[SOURCE].ty == Type::ANY) {
            action.arguments[SOURCE] = self.state.world.location(card).into();
        }
        let is_thing = |argument: &Expr| {
            matches!(argument.ty.sort, Sort::Player | Sort::Item(_) | Sort::Zone | Sort::State | Sort::Entry)
        };
        let is_missing = |(argument, value): (&Expr, &Value)| value.is_empty() && is_thing(argument);
        (action.player().is_some() && !call.arguments.iter().zip(&action.arguments).any(is_missing)).then_some(action)
    }

    /// One card at a time to each player who is still in the game, from `P1` round unless another is to start.
    pub(super) fn deal(&mut self, frame: &mut Frame, Deal { count, from, first, hand }: &Deal) -> Next {
        let game = self.game;
        if frame.progress.is_none() {
            let eval = self.eval(frame);
            let (count, from) = (as_count(eval.value(count)), eval.value(from));
            let first = first.as_ref().map_or(Some(Seat(0)), |first| eval.value(first).seat());
            let hands = &mut self.state.lists[frame.first_list];
            hands.extend(
                first
                    .into_iter()
                    .flat_map(|first| self.state.world.round(first, false))
                    .map(|seat| Value::from(game.schema().zone(*hand, Some(seat)))),
            );
            let template =
                Action::new(OperationId::MOVE, &[frame.registers[Register::ACTOR.index()]]).with(SOURCE, from);
            // Nothing refills the pile during a deal, so one round more than it holds is enough to fall short.
            let rounds = count.min(self.state.world.item_count() + 1);
            let mut progress = Progress::new(template, rounds * hands.len());
            let next = |world: &World, hands: &[Value], at: usize| {
                Some((world.top(game, from.zone()?)?, hands[at % hands.len()]))
            };
            self.run_plain_moves(frame, &mut progress, false, next);
            frame.progress = Some(progress);
            self.note(|_| Entry::Dealt { count, from });
        }
        let next = |machine: &mut Self, frame: &Frame, progress: &Progress| {
            let hands = &machine.state.lists[frame.first_list];
            let card = machine.state.world.top(game, progress.template.arguments[SOURCE].zone()?)?;
            let action =
                progress.template.with(CARD, card.into()).with(DESTINATION, hands[progress.started % hands.len()]);
            Some(Operation {
                is_quiet: true,
                pointing: Pointing::ByPlace,
                ..Operation::new(action, Cause::Effect, frame.lineage)
            })
        };
        self.run_series(frame, usize::MAX, next)
            .map_or(Next::Wait, |progress| self.end_series(frame, None, progress.all_done))
    }

    /// The elements that a selection's `in` and `where` let through, in the solver's spare list.
    pub(super) fn candidates(&mut self, frame: &Frame, selection: &Selection) -> Vec<Value> {
        let mut candidates = self.gather(frame, &selection.among);
        if let Some(condition) = &selection.condition {
            let eval = self.eval(frame);
            candidates.retain(|&candidate| {
                eval.set(selection.element, candidate);
                eval.holds(condition)
            });
        }
        candidates
    }

    pub(super) fn find(&mut self, frame: &mut Frame, selection: &Selection) -> Next {
        let finds_all = matches!(selection.into, Variable::List(_));
        if frame.progress.is_none() {
            let candidates = self.candidates(frame, selection);
            // `Find` is an operation on items. Players, tags and zones are simply listed.
            if !matches!(selection.among.ty.sort, Sort::Item(_)) || self.is_unobserved(OperationId::FIND) {
                self.store(frame, selection.into, &candidates);
                frame.done = finds_all || !candidates.is_empty();
                self.solver.spare_list = candidates;
                return Next::Onward;
            }
            let template = Action::new(
                OperationId::FIND,
                &[frame.registers[Register::ACTOR.index()], Value::EMPTY, selection.reason.into()],
            );
            frame.progress = Some(Progress::new(template, self.set_elements(frame, candidates)));
        }
        let next = |machine: &mut Self, frame: &Frame, progress: &Progress| {
            let action = progress.template.with(CARD, machine.state.lists[frame.first_list][progress.started]);
            Some(Operation::new(action, Cause::Effect, frame.lineage))
        };
        let Some(progress) = self.run_series(frame, if finds_all { usize::MAX } else { 1 }, next) else {
            return Next::Wait;
        };
        let done = if finds_all { progress.all_done } else { !self.state.lists[frame.first_list + 1].is_empty() };
        self.end_series(frame, Some(selection.into), done)
    }
}
