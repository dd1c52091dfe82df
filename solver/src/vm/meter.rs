//! Faults and work, noted on the side so that evaluation needs no `Result`.

use std::cell::{Cell, RefCell};

use cardlaw_lang::diagnostic::{Diagnostic, ErrorCode};
use cardlaw_lang::limits;
use cardlaw_lang::source::Span;
use cardlaw_lang::value::{ArithmeticError, Value};

use super::machine::UNWATCHED_STEPS;
use crate::datalog::Memory;
use crate::state::{State, World};
use crate::tables::Parts;
use crate::vm::Scratch;

/// What asking about a cost or a possible move costs, in the meter's units.
const QUESTION_WORK: u64 = 50;

#[derive(Clone, Copy, Debug)]
pub enum Fault {
    Arithmetic(ArithmeticError),
    RangeTooLarge,
    /// A function goes on calling itself.
    TooDeep,
    TooMuchWork,
    TooManyMoves,
    TooManyItems,
    /// More than so many of these.
    PiledUp(usize, &'static str),
    /// The deck order that the game was started with names a card that its first shuffle lacks.
    NotInShuffle,
}

/// One thread's account of a run, its remembered verdicts and its working space. It is no part of any position.
#[derive(Default)]
pub struct Meter {
    fault: Cell<Option<(Fault, Span)>>,
    has_failed: Cell<bool>,
    pub work: Cell<u64>,
    pub steps: Cell<u32>,
    /// What has been read for the answer that is being worked out.
    reads: Cell<Parts>,
    /// The first sentence at which a search gave up.
    pub(super) gave_up: Cell<Option<Span>>,
    /// How many costs and `is possible` are being asked about, one inside another.
    open_questions: Cell<usize>,
    /// How many calls of recursive functions are being worked out, one inside another.
    pub(super) open_calls: Cell<usize>,
    /// The sets that are being put to the rules, one inside another. The world cannot hold them, since it is only read.
    pub(super) tried_sets: RefCell<Vec<Vec<Value>>>,
    pub memory: RefCell<Memory>,
    /// Set by `--no-cache`: no answer is kept past any change.
    pub is_forgetful: bool,
    /// How often the crepe program for relations ran.
    pub relation_runs: Cell<u64>,
    spare_scratch: Cell<Option<Box<Scratch>>>,
    pub(super) spare_list: Cell<Vec<Value>>,
    /// States that are done with, for their memory.
    spare_states: RefCell<Vec<HeldState>>,
}

/// A state is large, so one that is passed about stays where it is.
pub type HeldState = Box<State>;

/// How many states a meter keeps for their memory.
const SPARE_STATES: usize = 16;

impl Meter {
    /// A state in which nothing is running, with a copy of this world.
    pub fn new_state(&self, world: &World, seed: u64) -> HeldState {
        let Some(mut state) = self.spare_states.borrow_mut().pop() else {
            return State::new(world.clone(), seed).into();
        };
        state.restart(world, seed);
        state
    }

    pub fn copy_state(&self, source: &State) -> HeldState {
        let Some(mut state) = self.spare_states.borrow_mut().pop() else { return source.clone().into() };
        (*state).clone_from(source);
        state
    }

    pub(super) fn work(&self) -> u64 {
        self.work.get()
    }

    pub fn recycle(&self, state: HeldState) {
        let mut spare = self.spare_states.borrow_mut();
        if spare.len() < SPARE_STATES {
            spare.push(state);
        }
    }

    /// Counts some steps, unless there is a fault or they come so late that the machine must note whose they are.
    #[inline(always)]
    pub(super) fn take_unwatched_steps(&self, steps: usize) -> bool {
        let total = (self.steps.get() as usize).saturating_add(steps);
        let is_early = total < UNWATCHED_STEPS as usize && !self.has_failed();
        if is_early {
            self.steps.set(total as u32);
        }
        is_early
    }

    /// The same, along with some work. It counts both or neither.
    #[inline]
    pub(super) fn take_unwatched(&self, steps: usize, work: usize) -> bool {
        self.work.get() + work as u64 <= limits::WORK
            && self.take_unwatched_steps(steps)
            && self.has_room_for(work as u64)
    }

    #[cold]
    pub(super) fn fail_to_queue(&self, trigger: Span) {
        self.fail(Fault::PiledUp(limits::WAITING_TRIGGERS, "triggers wait at once"), trigger);
    }

    /// Starts the account afresh, for the run from one decision to the next.
    #[inline]
    pub fn restart(&mut self) {
        (*self.work.get_mut(), *self.steps.get_mut()) = (0, 0);
        (*self.has_failed.get_mut(), *self.fault.get_mut(), *self.gave_up.get_mut()) = (false, None, None);
        self.memory.get_mut().make_room();
    }

    #[inline(always)]
    pub fn with_scratch<T>(&self, work: impl FnOnce(&mut Scratch) -> T) -> T {
        let mut scratch = self.spare_scratch.take().unwrap_or_default();
        self.spare_scratch.set(scratch.next_spare.take());
        let result = work(&mut scratch);
        if self.has_failed() {
            scratch.forget_listing();
        }
        scratch.next_spare = self.spare_scratch.take();
        self.spare_scratch.set(Some(scratch));
        result
    }

    #[inline(always)]
    pub(super) fn note_reads(&self, parts: Parts) {
        self.reads.set(self.reads.get() | parts);
    }

    /// Works out an answer that is to be remembered, and gives the parts of the state that it read. With no cache,
    /// that is taken to be all of them.
    pub(super) fn reading<T>(&self, work: impl FnOnce() -> T) -> (T, Parts) {
        let (answer, reads) = self.noting_reads(work);
        (answer, if self.is_forgetful { reads | Parts::ALL.without(Parts::ORDER) } else { reads })
    }

    /// Also gives whether the work turned on the order of a list.
    pub(super) fn reading_order<T>(&self, work: impl FnOnce() -> T) -> (T, bool) {
        let (answer, reads) = self.noting_reads(work);
        (answer, reads.meets(Parts::ORDER))
    }

    fn noting_reads<T>(&self, work: impl FnOnce() -> T) -> (T, Parts) {
        let (outer, answer) = (self.reads.take(), work());
        (answer, self.reads.replace(self.reads.get() | outer))
    }

    /// Asks a question in the middle of another. Gives nothing after a fault.
    pub(super) fn inquire<T>(&self, span: Span, ask: impl FnOnce() -> T) -> Option<T> {
        let depth = self.open_questions.get();
        if depth == limits::NESTING {
            self.fail(Fault::TooMuchWork, span);
        }
        if !self.spend(QUESTION_WORK, span) || self.has_failed() {
            return None;
        }
        self.open_questions.set(depth + 1);
        let answer = ask();
        self.open_questions.set(depth);
        Some(answer)
    }

    /// Gives nothing if the work fails, and forgets the fault. The work still counts.
    pub(super) fn without_failing<T>(&self, work: impl FnOnce() -> T) -> Option<T> {
        let (outer, answer) = ((self.fault.take(), self.has_failed.take()), work());
        self.fault.set(outer.0);
        (!self.has_failed.replace(outer.1)).then_some(answer)
    }

    pub(super) fn give_up(&self, span: Span) {
        self.gave_up.set(self.gave_up.get().or(Some(span)));
    }

    #[cold]
    pub fn fail(&self, fault: Fault, span: Span) -> Value {
        self.fault.set(self.fault.get().or(Some((fault, span))));
        self.has_failed.set(true);
        Value::EMPTY
    }

    /// A sum that has no answer is `empty`, and fails.
    #[inline]
    pub fn or_fail(&self, result: Result<Value, ArithmeticError>, span: Span) -> Value {
        result.unwrap_or_else(|error| self.fail(Fault::Arithmetic(error), span))
    }

    #[inline(always)]
    pub fn has_failed(&self) -> bool {
        self.has_failed.get()
    }

    /// Counts some work, and gives whether there is room for it.
    #[inline(always)]
    pub(super) fn has_room_for(&self, work: u64) -> bool {
        self.work.set(self.work.get().wrapping_add(work));
        self.work.get() <= limits::WORK
    }

    /// Counts some work, and fails if there is no room for it. Gives whether to carry on.
    #[inline]
    pub fn spend(&self, work: u64, span: Span) -> bool {
        let has_room = self.has_room_for(work);
        if !has_room {
            self.fail(Fault::TooMuchWork, span);
        }
        has_room
    }

    /// Fails if there are too many of something that grows in play.
    #[inline]
    pub fn bound(&self, count: usize, most: usize, what: &'static str, span: Span) {
        if count > most {
            self.fail(Fault::PiledUp(most, what), span);
        }
    }

    pub fn take_fault(&self) -> Option<Diagnostic> {
        self.has_failed.set(false);
        let (fault, span) = self.fault.take()?;
        let (message, help) = match fault {
            Fault::Arithmetic(error @ ArithmeticError::DivisionByZero) => {
                (error.to_string(), "test the divisor with `if` first")
            }
            Fault::Arithmetic(error) => {
                (error.to_string(), "a Number reaches about 9.2 × 10^18 either way; is this one growing without end?")
            }
            Fault::RangeTooLarge => {
                (format!("this range has more than {} numbers", limits::RANGE), "keep its bounds closer")
            }
            Fault::TooDeep => (
                format!("functions call themselves more than {} deep here", limits::RECURSION),
                "see that each call comes nearer to a case that returns without one",
            ),
            Fault::TooMuchWork => {
                ("this takes too long to work out".to_owned(), "search fewer cards, or store the value in a property")
            }
            Fault::TooManyItems => (
                format!("this would make more than {} items, or {} values on them", limits::ITEMS, limits::VALUES),
                "use those that have left play again, or count them in a property",
            ),
            Fault::PiledUp(most, what) => {
                (format!("this makes more than {most} {what}"), "see that they come to an end; is this in a loop?")
            }
            Fault::NotInShuffle => (
                "`deck` names a card that the game's first shuffle does not hold".to_owned(),
                "name only cards of the zone that is shuffled first",
            ),
            Fault::TooManyMoves => (
                "this operation offers too many candidate moves".to_owned(),
                "give it fewer parameters, and pick the rest in its body",
            ),
        };
        let code = match fault {
            Fault::Arithmetic(_) => ErrorCode::Arithmetic,
            Fault::NotInShuffle => ErrorCode::BadRequest,
            Fault::RangeTooLarge
            | Fault::TooDeep
            | Fault::TooMuchWork
            | Fault::TooManyMoves
            | Fault::TooManyItems
            | Fault::PiledUp(..) => ErrorCode::OverLimit,
        };
        Some(Diagnostic::error(code, span, message).help(help))
    }
}
