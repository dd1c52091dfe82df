//! What the instructions work on: slots, labels, and the descriptions that some of them carry.

use std::fmt;
use std::sync::Arc;

use cardlaw_lang::ids::*;
use cardlaw_lang::limits::PARAMETERS;
use cardlaw_lang::program::*;
use cardlaw_lang::value::Value;

use super::{Query, SetSearch};
use crate::state::{Action, Circumstances};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Slot(pub u32);

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct ListSlot(pub u32);

/// A place in a routine. Assembly turns the label of a jump into the place of an instruction.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Label(pub u32);

/// An operation and the slots of its arguments.
#[derive(Clone, Copy)]
pub struct Link {
    pub operation: OperationId,
    pub arguments: [Slot; PARAMETERS],
}

/// An operation at one point on its way.
#[derive(Clone)]
pub struct Site {
    /// The operation, what it is a shortcut for, and so on, as far as that is worked out.
    pub links: Vec<Link>,
    /// The link that is being worked on.
    pub level: usize,
    pub cause: Cause,
    /// An operation with a frame of its own has them there.
    pub circumstances: Option<Circumstances>,
}

/// The rules of one bucket that come and go in play, to be tested against a site.
#[derive(Clone, Debug)]
pub struct Consultation {
    pub query: Query,
    pub link: Link,
    pub level: usize,
    pub live: Slot,
    /// Those of the link's arguments that may be cards.
    pub cards: Box<[Slot]>,
    /// The zone that the whole chain takes a card from.
    pub source: Slot,
    pub spread: Option<Spread>,
}

/// Candidate moves that differ in one argument, which has a value in each lane.
#[derive(Clone, Copy, Debug)]
pub struct Spread {
    pub template: Link,
    /// Whether a lane is the card with that id, and not a place in the window.
    pub by_id: bool,
    /// Whether the rules being tested are about the lane's card.
    pub has_card: bool,
    /// The registers that differ between the spreads of its operation, a bit each.
    pub unsteady: u32,
}

/// Moves that are offered, and differ in at most one argument.
#[derive(Clone, Copy, Debug)]
pub struct Candidates {
    pub template: Link,
    /// Of that argument, or 0 for a single move.
    pub position: usize,
    pub by_id: bool,
    /// Whether these alone decide their verdicts: they have no cost to try, and no rivals but one another.
    pub stand_alone: bool,
}

/// A series of moves that no rule of the game is about.
#[derive(Debug)]
pub struct Moves {
    pub player: Slot,
    pub list: ListSlot,
    /// With none, each card comes from where it lies.
    pub source: Option<Slot>,
    pub zone: Slot,
}

#[derive(Debug)]
pub struct PickSite {
    pub step: usize,
    pub player: Slot,
    pub most: Slot,
    pub candidates: ListSlot,
    pub set: Option<SetSearch>,
    pub again: Label,
    pub answered: Label,
    pub exit: Label,
}

#[derive(Debug)]
pub struct FunctionCall {
    pub function: FunctionId,
    pub arguments: Vec<Argument>,
    pub list: Option<ListSlot>,
}

#[derive(Clone, Copy, Debug)]
pub enum Argument {
    One(Slot),
    Many(ListSlot),
}

/// A list that the state holds, or that is plain from it.
#[derive(Clone, Debug)]
pub enum ListSource {
    Constants(Arc<[Value]>),
    Property(PropertyId),
    Former(usize),
    Stack,
    Targets,
    Types,
    Team,
    Members,
    Copies(CardId),
    Every(Sort),
    /// Rows of what was kept of an event, and then how often it happened, this turn or in all.
    Tallies(CounterId, bool),
    /// Rows of the arguments of the legal moves.
    Possible(OperationId),
}

/// The length of a row of [`ListSource::Tallies`] or [`ListSource::Possible`].
pub const ROW: usize = PARAMETERS + 1;

impl Slot {
    #[inline(always)]
    pub fn index(self) -> usize {
        self.0 as usize
    }

    pub const fn at(index: usize) -> Slot {
        Slot(index as u32)
    }
}

impl ListSlot {
    #[inline(always)]
    pub fn index(self) -> usize {
        self.0 as usize
    }

    pub const fn at(index: usize) -> ListSlot {
        ListSlot(index as u32)
    }
}

impl Link {
    #[inline(always)]
    pub fn action(&self, slots: &[Value]) -> Action {
        Action { operation: self.operation, arguments: std::array::from_fn(|at| slots[self.arguments[at].index()]) }
    }
}

impl fmt::Debug for Slot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "r{}", self.0)
    }
}

impl fmt::Debug for ListSlot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "l{}", self.0)
    }
}

impl fmt::Debug for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "@{}", self.0)
    }
}

impl fmt::Debug for Link {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "op{}{:?}", self.operation.0, self.arguments)
    }
}

impl fmt::Debug for Site {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.links[self.level].fmt(f)
    }
}
