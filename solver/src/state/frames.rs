//! The effects and operations that are running.

use cardlaw_lang::ids::*;
use cardlaw_lang::program::{Cause, Register};
use cardlaw_lang::value::Value;

use crate::state::{Action, Chain, Instance, Lineage, Pointing, State};

/// The slots that every effect starts with: arguments, `this`, `Owner` and the effect's player. Its locals follow.
pub type Registers = [Value; FIRST_LOCAL];

pub const FIRST_LOCAL: usize = Register::ACTOR.index() + 1;

/// An effect's first lists. What a step that runs several operations goes through, or what a pick has tried.
pub const ELEMENTS: usize = 0;
/// What those operations gave, or what the pick has taken.
pub const RESULTS: usize = 1;
/// Pairs of a tag or number in its card's text, and what that reads instead.
pub const WORDING: usize = 2;
pub const FIRST_OWN_LIST: usize = 3;

/// A routine, part way through.
#[derive(Clone, Copy, Debug)]
pub struct Frame {
    pub task: Task,
    /// The label in its routine that it goes on from.
    pub resume: u32,
    pub first_slot: u32,
    pub first_list: u32,
    /// How many of its slots, and of its lists, hold what the rules have named. The others are the compiler's.
    pub names: u32,
    pub named_lists: u32,
    pub lineage: Lineage,
    pub paying: Paying,
    /// Whether the cost that it is part of has fallen short, so that the rest must not run.
    pub is_short: bool,
    pub circumstances: Circumstances,
    /// The trigger or check whose effect it is.
    pub rule: Option<Instance>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Task {
    Effect(BodyId),
    Operation(OperationId, Start),
    /// A player's move between effects, in this phase.
    Move(OperationId, StateId),
    /// A transition between effects, from one state to another.
    Transition(StateId, StateId),
}

/// Where an operation starts on its way through rules, `instead of`, `before`, the act and `after`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Start {
    /// A player's move, which the rules have passed.
    Chosen,
    /// A step of an effect.
    Step,
    /// A step that the rules have passed.
    Cleared,
    /// Straight at the act.
    Forced,
    /// At the last link of a chain that is given whole, and that the rules have passed.
    LastChosen,
    LastStep,
}

impl Task {
    #[inline(always)]
    pub fn operation(self) -> OperationId {
        match self {
            Task::Operation(operation, _) | Task::Move(operation, _) => operation,
            Task::Transition(..) | Task::Effect(_) => OperationId::TRANSITION,
        }
    }
}

impl Start {
    pub const ALL: [Start; 6] =
        [Start::Chosen, Start::Step, Start::Cleared, Start::Forced, Start::LastChosen, Start::LastStep];

    pub fn cause(self) -> Cause {
        if matches!(self, Start::Chosen | Start::LastChosen) { Cause::Choice } else { Cause::Effect }
    }
}

/// Whether a frame's steps are part of a cost.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Paying {
    No,
    Own,
    /// It is an operation that a cost ran, or the body of one.
    ForCaller,
}

/// What the sentence that calls for an operation says about it, beside its arguments.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Circumstances {
    /// Whether it is one of many that the log tells of together.
    pub is_quiet: bool,
    /// Whether it is a pick or an answer that only its player is told of.
    pub is_secret: bool,
    pub pointing: Pointing,
    /// Whether its `at depth` is a fraction of the zone, and not a number of cards.
    pub depth_is_fraction: bool,
    /// Whether everyone can tell what that depth is.
    pub depth_is_plain: bool,
    pub is_face_down: bool,
}

/// An operation as the log and the triggers see it.
#[derive(Clone, Debug)]
pub struct Operation {
    /// Down to the one being worked on.
    pub chain: Chain,
    pub cause: Cause,
    pub circumstances: Circumstances,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Outcome {
    pub operation: OperationId,
    pub done: bool,
    /// What it moved, returned or picked.
    pub value: Value,
}

impl Operation {
    pub fn current(&self) -> &Action {
        &self.chain[self.chain.len() - 1]
    }

    /// What its `at depth` came to, if it has one.
    pub fn depth(&self) -> Option<i64> {
        self.chain[0].moved().and(self.chain[0].arguments[cardlaw_lang::program::parameter::DEPTH].number())
    }
}

impl Frame {
    pub fn body(&self) -> Option<BodyId> {
        if let Task::Effect(body) = self.task { Some(body) } else { None }
    }
}

impl State {
    /// A frame's names: its registers and locals, or an operation's arguments.
    #[inline]
    pub fn names(&self, frame: &Frame) -> &[Value] {
        &self.slots[frame.first_slot as usize..][..frame.names as usize]
    }

    #[inline]
    pub fn named_lists(&self, frame: &Frame) -> &[Vec<Value>] {
        &self.lists[frame.first_list as usize..][..frame.named_lists as usize]
    }

    /// An effect's `done`, which lies just after its names.
    pub fn is_done(&self, frame: &Frame) -> bool {
        self.slots[(frame.first_slot + frame.names) as usize] == Value::TRUE
    }

    /// The card that an effect is written on, or else the first that its operation was given.
    pub fn card_of(&self, frame: &Frame) -> Value {
        let names = self.names(frame);
        let given = names[..Register::THIS.index()].iter().copied().find(|value| value.item().is_some());
        names[Register::THIS.index()].or(given.into())
    }

    pub fn is_paying(&self) -> bool {
        self.frames.iter().any(|frame| frame.paying != Paying::No)
    }
}
