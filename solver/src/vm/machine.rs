//! Runs a game on from one decision to the next.
//!
//! Effects and operations are frames on a stack inside the [`State`], never Rust calls that wait on one another. So a
//! game can stop at any pick and be copied there, and no chain of triggers can overflow the real stack.

use std::sync::Arc;

use cardlaw_lang::diagnostic::{Diagnostic, ErrorCode};
use cardlaw_lang::english::list;
use cardlaw_lang::ids::*;
use cardlaw_lang::limits;
use cardlaw_lang::program::*;
use cardlaw_lang::source::Span;
use cardlaw_lang::value::Value;

use super::costs::Trial;
use crate::compile::{ListSlot, Routine, Slot};
use crate::state::{
    Action, Asking, Captured, Census, Circumstances, Entry, FIRST_LOCAL, FIRST_OWN_LIST, Frame, Instance, Lineage, Log,
    Logged, LoggedAction, Operation, Paying, Question, Registers, Start, State, Task, WORDING,
};
use crate::vm::{EvalContext, Game, Meter, Observer, Scratch};

/// The rules that run in the steps after these are taken to be the loop.
pub(super) const UNWATCHED_STEPS: u32 = limits::STEPS - 5_000;

pub struct Machine<'a> {
    pub game: &'a Game,
    pub state: &'a mut State,
    pub meter: &'a Meter,
    /// The legal moves of the decision that the run stops at.
    pub moves: &'a mut Vec<Action>,
    pub log: Option<&'a mut Log>,
    pub census: Option<&'a mut Census>,
    pub observer: Option<&'a dyn Observer>,
    /// Whether routines run with their hooks.
    pub is_watched: bool,
    pub(super) scratch: &'a mut Scratch,
    pub(super) trial: Trial,
    /// Whether the game has failed, or the trial is over.
    pub(super) is_stopped: bool,
    /// The routine of the innermost frame, if that has only just been started.
    pub(super) newest: Option<&'a Routine>,
    /// The triggers, operations and transitions that ran in the watched steps.
    suspects: Vec<Span>,
}

/// A context that borrows only the world, so that the machine's other parts stay free.
macro_rules! context {
    ($machine:expr) => {
        crate::vm::EvalContext {
            game: $machine.game,
            world: &$machine.state.world,
            meter: $machine.meter,
            partial: None,
        }
    };
}
pub(super) use context;

impl<'a> Machine<'a> {
    #[inline]
    pub fn new(
        game: &'a Game,
        state: &'a mut State,
        meter: &'a Meter,
        moves: &'a mut Vec<Action>,
        scratch: &'a mut Scratch,
    ) -> Self {
        let is_stopped = state.failure.is_some();
        Machine {
            game,
            state,
            meter,
            moves,
            log: None,
            census: None,
            observer: None,
            is_watched: false,
            scratch,
            trial: Trial::No,
            is_stopped,
            newest: None,
            suspects: Vec::new(),
        }
    }

    #[inline]
    pub(super) fn context(&self) -> EvalContext<'_> {
        context!(self)
    }

    /// Starts a move that is known to be legal.
    #[inline(always)]
    pub fn choose(&mut self, mut action: Action) {
        if let Some(observer) = self.observer.filter(|_| self.is_watched) {
            observer.before_decision(self.state, action);
        }
        let (mut lineage, mut is_secret) = (Lineage::default(), false);
        if self.log.is_some() {
            lineage.cause = self.tell_of_decision(action);
        }
        match self.state.question {
            Some(Question { asking: Asking::Order, .. }) => return self.take_order(action),
            Some(Question { builds_set: true, .. }) => return self.build_set(action),
            None if self.state.world.held_members() > 0 => action = self.state.world.drop_sets(action),
            _ => {}
        }
        if !self.state.world.added.is_empty() {
            self.spend_rules_behind(action);
        }
        if let Some((question, asker)) = self.state.question.as_ref().zip(self.state.frames.last_mut()) {
            (asker.resume, lineage, is_secret) = (question.answered, asker.lineage, question.in_secret);
            self.close_question();
        } else if self.game.phases_hold {
            let task = Task::Move(action.operation, self.state.world.phase());
            self.start_task(task, &action, lineage);
            return;
        }
        self.start_operation(&[action], Start::Chosen, lineage).circumstances.is_secret = is_secret;
    }

    /// The others are not told of a secret pick, of a set as it is built, or of an offer that is turned down.
    #[inline(never)]
    fn tell_of_decision(&mut self, action: Action) -> u32 {
        let is_untold = self.state.question.as_ref().is_some_and(|open| open.in_secret || open.builds_set)
            || matches!(action.operation, OperationId::DONE | OperationId::DECLINE);
        let audience = action.player().filter(|_| is_untold).map_or(Seats::ALL, Seats::from);
        let pick =
            self.state.asking_pick(self.game.code()).filter(|_| action.arguments[parameter::CARD].number().is_some());
        self.write_down(Logged { audience, cause: 0, entry: Entry::Decision(pick.map(|pick| pick.noun.clone())) })
    }

    /// Ends the `once` rules that made a move legal.
    #[inline(never)]
    pub(super) fn spend_rules_behind(&mut self, action: Action) {
        let is_opener = self.game.schema().opened_by(action.operation).is_some();
        if !is_opener && self.state.world.added.iter().any(|added| self.game.code().additions[added.addition].once) {
            let spent = self.context().examine_offered(action).spent(self.context());
            self.end_rules(|added| spent.contains(&added.serial));
        }
    }

    /// Starts an effect that was typed in play. An open question is asked again afterwards.
    pub fn interject(&mut self, body: BodyId) {
        let (mut registers, player) = (Registers::default(), self.state.world.deciding().into());
        (registers[0], registers[Register::ACTOR.index()]) = (player, player);
        self.close_question();
        self.start_effect(body, &registers, None, Lineage::default());
    }

    /// Runs a panel's body, which tells its lines to the log.
    pub fn read_panel(&mut self, panel: Instance, reader: Seat) {
        let (context, given) = (self.context(), [reader.into()]);
        if context.call_rule(panel, &given, |lanes, _| lanes.bits() == 1) {
            let RuleKind::Panel(body, _) = self.game.code().rules[panel.rule].kind else { return };
            let firing = context.firing(panel, &given, reader.into(), Lineage::default());
            self.start_effect(body, &firing.registers, firing.kept.as_deref(), firing.lineage);
            self.run_now();
        }
    }

    /// A scenario's `given X = …`, which stands in no effect.
    pub fn assign_given(&mut self, assignment: &Assignment, span: Span) {
        let routine = self.game.library().assignment(assignment, span);
        self.push_frame(Task::Effect(BodyId::NOTHING), &routine, &[], Lineage::default());
        self.run_routine(&routine);
    }

    /// Runs the frame that has just been started.
    #[inline(never)]
    pub(super) fn run_now(&mut self) {
        self.run_frame();
    }

    /// Whoever asked will ask again, unless it has been told of an answer.
    pub fn close_question(&mut self) {
        if let Some(question) = self.state.question.take() {
            self.meter.spare_list.set(question.candidates);
            self.state.world.ask(self.game, None);
        }
    }

    #[inline(always)]
    pub(super) fn has_stopped(&self) -> bool {
        self.is_stopped || self.meter.has_failed()
    }

    /// Runs until a player must decide, or the game ends or fails.
    pub fn settle(&mut self) {
        while self.state.question.is_none() && !self.has_stopped() {
            if !self.state.frames.is_empty() {
                self.run_frame();
            } else if self.trial.is_running() {
                self.end_trial(Trial::Paid);
            } else if !self.between_effects() {
                break;
            }
        }
        if self.game.has_costs {
            self.drop_dead_ends();
        }
    }

    /// Lists the moves, or the answers to the open question.
    #[inline]
    pub fn list(&mut self, weighs_preferences: bool) {
        self.listing(weighs_preferences, |context, scratch, question| context.list(scratch, question));
    }

    /// Does something that may list moves, which are then the machine's.
    #[inline(always)]
    pub(super) fn listing<T>(
        &mut self,
        weighs_preferences: bool,
        work: impl FnOnce(EvalContext, &mut Scratch, Option<&Question>) -> T,
    ) -> T {
        let question = self.state.question.as_ref();
        let is_whole = weighs_preferences && question.is_none() && !self.meter.is_forgetful;
        std::mem::swap(self.moves, &mut self.scratch.listing.moves);
        self.scratch.listing.start(weighs_preferences, self.census.is_some(), is_whole);
        let result = work(context!(self), self.scratch, question);
        std::mem::swap(self.moves, &mut self.scratch.listing.moves);
        if let Some(census) = &mut self.census {
            self.scratch.listing.blocks.drain(..).for_each(|(rule, count)| census.note_rule(rule, count));
        }
        result
    }

    /// Keeps a fault or a search that gave up with the state, where everyone who reads the game finds it.
    #[inline(always)]
    pub fn collect_faults(&mut self) {
        if self.meter.has_failed() {
            self.take_fault();
        }
        if self.state.failure.is_some() {
            self.moves.clear();
        }
        if let Some(span) = self.meter.gave_up.take() {
            self.tell_of_giving_up(span);
        }
    }

    #[cold]
    fn take_fault(&mut self) {
        self.state.failure = self.meter.take_fault().map(Arc::new);
        self.scratch.forget_listing();
    }

    #[cold]
    fn tell_of_giving_up(&mut self, span: Span) {
        self.state.gave_up.get_or_insert(span);
        let sentence = self.game.quote_with_place(span);
        let warning = format!("the search for {sentence} gave up, so a legal move may be missing.");
        self.log_to(|state| (state.world.deciding().into(), Entry::Warning(warning)));
    }

    pub(super) fn fail(&mut self, failure: Diagnostic) {
        (self.state.failure, self.is_stopped) = (Some(Arc::new(failure)), true);
        self.scratch.forget_listing();
    }

    /// Counts steps taken on behalf of the rule at `source`.
    #[inline(always)]
    pub(super) fn count_steps(&mut self, steps: u32, source: impl FnOnce(&Self) -> Span) {
        self.meter.steps.set(self.meter.steps.get().saturating_add(steps));
        if self.meter.steps.get() >= UNWATCHED_STEPS {
            self.watch(source(self));
        }
    }

    #[cold]
    fn watch(&mut self, source: Span) {
        if !self.suspects.contains(&source) {
            self.suspects.push(source);
        }
        if self.meter.steps.get() >= limits::STEPS {
            self.suspects.sort();
            let rules = list(self.suspects.iter().map(|&span| self.game.describe_sentence(span)), "and");
            let message = format!("the game ran a million steps with no decision, in a loop of {rules}");
            let help = "give one of them a `when` condition that stops holding, so that the loop ends";
            self.fail(Diagnostic::error(ErrorCode::EndlessLoop, self.suspects[0], message).help(help));
        }
    }

    /// Puts a new frame on the stack, with these values in its first slots.
    #[inline(always)]
    fn push_frame(&mut self, task: Task, routine: &Routine, given: &[Value], lineage: Lineage) -> &mut Frame {
        let state = &mut *self.state;
        let (first_slot, first_list) = (state.slots.used(), state.lists_used);
        state.slots.push(&routine.initial)[..given.len()].copy_from_slice(given);
        if routine.lists > 0 {
            state.lists_used += routine.lists;
            if state.lists.len() < state.lists_used {
                state.lists.resize_with(state.lists_used, Vec::new);
            }
            // The others are cleared where they are used.
            state.lists[first_list..][..routine.named_lists].iter_mut().for_each(Vec::clear);
        }
        self.meter.note_reads(routine.reads);
        state.frames.push_mut(Frame {
            task,
            resume: 0,
            first_slot: first_slot as u32,
            first_list: first_list as u32,
            names: routine.names as u32,
            named_lists: routine.named_lists as u32,
            lineage,
            paying: Paying::No,
            is_short: false,
            circumstances: Circumstances::default(),
            rule: None,
        })
    }

    #[inline(always)]
    pub(super) fn pop_frame(&mut self) {
        let state = &mut *self.state;
        if let Some(Frame { first_slot, first_list, .. }) = state.frames.pop() {
            state.slots.truncate(first_slot as usize);
            state.lists_used = first_list as usize;
        }
    }

    #[inline(always)]
    pub(super) fn start_task(&mut self, task: Task, action: &Action, lineage: Lineage) -> &mut Frame {
        let routine = *self.newest.insert(self.game.library().task(task));
        self.push_frame(task, routine, &action.arguments, lineage)
    }

    /// `chain` is the action alone, or with what it stands for if it starts at its last link.
    #[inline(always)]
    pub(super) fn start_operation(&mut self, chain: &[Action], start: Start, lineage: Lineage) -> &mut Frame {
        let first = self.start_task(Task::Operation(chain[0].operation, start), &chain[0], lineage).first_slot as usize;
        for (level, link) in chain.iter().enumerate().skip(1) {
            self.state.slots[first + level * limits::PARAMETERS..][..limits::PARAMETERS]
                .copy_from_slice(&link.arguments);
        }
        self.frame_mut()
    }

    #[inline(always)]
    pub(super) fn start_effect(
        &mut self,
        body: BodyId,
        registers: &Registers,
        kept: Option<&Captured>,
        lineage: Lineage,
    ) -> &mut Frame {
        let (routine, span) = (self.game.library().body(body), |this: &Self| this.game.code().bodies[body].span);
        let (frames, names) = (self.state.frames.len(), self.state.slots.used() + self.state.lists_used);
        if frames > 2 * limits::PILED_UP || names > limits::VALUES {
            self.meter.bound(frames / 2, limits::PILED_UP, "effects run inside one another", span(self));
            self.meter.bound(names, limits::VALUES, "names in the running effects", span(self));
        }
        self.newest = Some(routine);
        self.count_steps(1, span);
        self.push_frame(Task::Effect(body), routine, registers, lineage);
        if let Some(kept) = kept {
            self.restore_names(kept);
        }
        self.frame_mut()
    }

    #[inline(never)]
    fn restore_names(&mut self, kept: &Captured) {
        let (frame, state) = (*self.frame(), &mut *self.state);
        let locals = &mut state.slots[frame.first_slot as usize..][FIRST_LOCAL..frame.names as usize];
        locals.iter_mut().zip(&kept.locals).for_each(|(local, kept)| *local = *kept);
        let lists = state.lists[frame.first_list as usize..][..frame.named_lists as usize].iter_mut().skip(WORDING);
        lists.zip([&kept.wording].into_iter().chain(&kept.lists)).for_each(|(list, kept)| list.clone_from(kept));
    }

    /// The running frame. There must be one.
    #[inline(always)]
    pub(super) fn frame(&self) -> &Frame {
        &self.state.frames[self.state.frames.len() - 1]
    }

    #[inline(always)]
    pub(super) fn frame_mut(&mut self) -> &mut Frame {
        let last = self.state.frames.len() - 1;
        &mut self.state.frames[last]
    }

    #[inline(always)]
    pub(super) fn slots(&self) -> &[Value] {
        &self.state.slots[self.frame().first_slot as usize..]
    }

    #[inline(always)]
    pub(super) fn get(&self, slot: Slot) -> Value {
        self.state.slots[self.frame().first_slot as usize + slot.index()]
    }

    #[inline(always)]
    pub(super) fn set(&mut self, slot: Slot, value: Value) {
        let at = self.frame().first_slot as usize + slot.index();
        self.state.slots[at] = value;
    }

    #[inline(always)]
    pub(super) fn set_done(&mut self, done: bool) {
        self.set(Slot(self.frame().names), done.into());
    }

    pub(super) fn register(&self, register: Register) -> Value {
        self.get(Slot::at(register.index()))
    }

    #[inline]
    pub(super) fn list_mut(&mut self, list: ListSlot) -> &mut Vec<Value> {
        let at = self.frame().first_list as usize + list.index();
        &mut self.state.lists[at]
    }

    /// One of the running effect's named lists. It is empty if the effect uses none.
    #[inline]
    pub(super) fn named_list(&self, at: usize) -> &[Value] {
        self.state.named_lists(self.frame()).get(at).map_or(&[], |list| list)
    }

    /// What one of the running effect's names holds. A single value is a list of one.
    pub(super) fn named(&self, name: Variable) -> &[Value] {
        match name {
            Variable::Register(register) => &self.slots()[register.index()..][..1],
            Variable::Local(local) => &self.slots()[FIRST_LOCAL + local..][..1],
            Variable::List(list) => self.named_list(FIRST_OWN_LIST + list),
        }
    }

    /// The running effect's body.
    pub(super) fn body(&self) -> &'a Body {
        &self.game.code().bodies[self.frame().body().unwrap_or(BodyId::NOTHING)]
    }

    /// Logs something that everyone is told of.
    #[inline]
    pub(super) fn note(&mut self, entry: impl FnOnce(&State) -> Entry) {
        self.log_to(|state| (Seats::ALL, entry(state)));
    }

    /// Logs something that only some seats are told of.
    #[inline(always)]
    pub(super) fn log_to(&mut self, entry: impl FnOnce(&State) -> (Seats, Entry)) {
        if self.log.as_ref().is_some_and(|log| !log.is_full()) {
            let (audience, entry) = entry(self.state);
            let cause = self.state.frames.last().map_or(0, |frame| frame.lineage.cause);
            self.write_down(Logged { audience, cause, entry });
        }
    }

    /// Gives the entry's number, for what comes of it to refer to.
    #[inline(never)]
    pub(super) fn write_down(&mut self, logged: Logged) -> u32 {
        let Some(log) = self.log.as_mut().filter(|log| !log.is_full()) else { return 0 };
        let at = log.entries.len();
        log.push(logged);
        if let Some(observer) = self.observer {
            observer.after_entry(self.game, self.state, at, &log.entries[at]);
        }
        at as u32 + 1
    }

    #[inline(never)]
    pub(super) fn log_deed(&mut self, operation: &Operation, entry: impl FnOnce(LoggedAction, &State) -> Entry) {
        let (game, observer) = (self.game, self.observer);
        self.log_to(|state| {
            let (first, text) = (&operation.chain[0], &game.code().tellings[operation.chain[0].operation].text);
            let said = observer.zip(text.as_ref()).map(|(own, text)| own.said(game, state, text, Some(first)));
            let (audience, performed) = LoggedAction::new(game, state, operation, said.unwrap_or_default());
            (audience, entry(performed, state))
        });
    }

    /// The running frame's lineage, for the body of the operation that has just been logged.
    #[inline(always)]
    pub(super) fn lineage_of_body(&self) -> Lineage {
        let lineage = self.frame().lineage;
        self.log.as_ref().map_or(lineage, |log| Lineage { cause: log.entries.len() as u32, ..lineage })
    }
}
