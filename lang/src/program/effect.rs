//! Effects, compiled to flat steps so that one can stop at a pick and be copied there.

use super::expr::{Expr, Register, Template, Variable};
use crate::ids::*;
use crate::source::Span;
use crate::value::{Arithmetic, Value};

/// What an operation does once nothing has stopped it.
#[derive(Clone, Debug, Default)]
#[repr(u8)]
pub enum Act {
    /// A built-in operation, or one that only raises events.
    #[default]
    Own,
    Body(BodyId),
    Push,
    Resolve,
    Cancel,
    Use,
    Shortcut {
        operation: OperationId,
        arguments: Vec<Expr>,
    },
}

/// A part of a `written` sentence.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Slot {
    Word(String),
    Parameter(usize),
    Result,
}

/// How the log tells of an operation.
#[derive(Clone, Debug, Default)]
pub struct Telling {
    /// Its `logged` text, with its arguments in the first registers.
    pub text: Option<Template>,
    /// The `written` sentence that makes the best line.
    pub written: Option<Vec<Slot>>,
    pub is_silent: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Body {
    pub steps: Vec<(Step, Span)>,
    pub locals: usize,
    pub lists: usize,
    /// Whether it has a `return`. If not, its result is the last card that it moved.
    pub returns: bool,
    pub has_cost: bool,
    /// Whether it has an `on the stack:` block.
    pub pushes: bool,
    /// Of one that runs once for several matches: the register that differs, and the list that is given all its values.
    pub group: Option<(Register, usize)>,
    /// The list that is given its trigger's event, if its entries have to tell of that.
    pub event: Option<usize>,
    /// The trigger, or the operation's declaration.
    pub span: Span,
}

impl BodyId {
    /// A body with no steps.
    pub const NOTHING: Self = Self(0);
}

#[derive(Clone, Debug)]
#[repr(u8)]
pub enum Step {
    Assign(Assignment),
    Jump(usize),
    JumpUnless(Expr, usize),
    /// Takes one from a local, or leaves the loop if it is used up.
    CountDown {
        left: usize,
        exit: usize,
    },
    /// Puts the next element of a list, which may be a list itself, in `into`, or leaves the loop.
    Next {
        list: usize,
        cursor: usize,
        into: Variable,
        exit: usize,
    },
    Perform(Call),
    Deal(Box<Deal>),
    /// A whole number from `low` to `high`, or a decimal that stops short of `high`.
    Roll {
        low: Expr,
        high: Expr,
        into: Variable,
        /// Whether it is a place in a zone, whose bounds are mended with a warning.
        is_depth: bool,
    },
    Tell {
        players: Expr,
        text: Template,
    },
    /// Adds these names' values to the end of a list.
    Stash {
        names: Vec<Variable>,
        list: usize,
    },
    /// Gives them the values at its start, and drops those.
    Unstash {
        names: Vec<Variable>,
        list: usize,
    },
    OpenBatch,
    CloseBatch,
    /// Makes a card the newest in play.
    Renew(Expr),
    OpenCost,
    /// The cost falls short unless this holds.
    Require {
        condition: Expr,
        because: Option<Template>,
    },
    CloseCost,
    /// Puts the steps from here to `exit` on the stack, with the names as they are, and goes on from `exit`.
    Push {
        name: Value,
        is_trigger: bool,
        exit: usize,
    },
    /// Names a card as it was before the move that set off the running trigger.
    Recall {
        card: Expr,
        into: Variable,
    },
    /// Makes a copy of an entry, which has yet to be pushed.
    CopyEntry {
        entry: Expr,
        into: Variable,
    },
    /// Lists what could take the place of an entry's target, which is counted from 1.
    ListTargets {
        entry: Expr,
        place: Expr,
        into: Variable,
    },
    /// Changes the target at a place. With none, it changes those of the new targets' sort in order.
    Retarget {
        entry: Expr,
        place: Expr,
        targets: Expr,
    },
    Pick(Box<Pick>),
    Find(Box<Selection>),
    /// Asks a player, and leaves their answer in `done`.
    Offer(Box<Offer>),
    /// Names the top card, or cards, of a list.
    Take {
        cards: Expr,
        count: Expr,
        into: Variable,
    },
    Show {
        player: Expr,
        cards: Expr,
        to_all: bool,
    },
    /// Tells players which cards of a zone pass a test.
    PointOut(Box<PointOut>),
    /// Makes a list into a value that an operation can be given.
    Pack {
        list: Expr,
        into: Variable,
    },
    /// Makes the move that an opener has picked a set for. Its other arguments are in their registers.
    Choose {
        operation: OperationId,
        set: Expr,
    },
    AddRule(AdditionId),
    RemoveRule(RuleNameId),
    RemoveStep(Expr),
    RemoveThisRule,
    /// Drops the rules `at step` that wait to run.
    Halt,
    Warn(Template),
    /// Stops the game with an error.
    Fail(Template),
    RequestTransition(Expr),
    Return(Option<Expr>),
}

impl Step {
    /// The values in its texts.
    pub fn told_values(&self) -> impl Iterator<Item = &Expr> {
        let text = match self {
            Step::Tell { text, .. } | Step::Warn(text) | Step::Fail(text) => Some(text),
            Step::Pick(pick) => pick.manner.prompt.as_ref(),
            Step::Offer(offer) => offer.manner.prompt.as_ref(),
            _ => None,
        };
        text.into_iter().flat_map(Template::values)
    }

    /// The values that it works out, but for those in its texts.
    pub fn values(&self) -> Vec<&Expr> {
        match self {
            Step::Assign(Assignment {
                target: Target::Property(_, holder) | Target::Aspect(_, holder), value, ..
            }) => {
                vec![holder, value]
            }
            Step::Assign(Assignment { value, .. })
            | Step::JumpUnless(value, _)
            | Step::Tell { players: value, .. }
            | Step::Require { condition: value, .. }
            | Step::Renew(value)
            | Step::Recall { card: value, .. }
            | Step::CopyEntry { entry: value, .. }
            | Step::Pack { list: value, .. }
            | Step::Choose { set: value, .. }
            | Step::RemoveStep(value)
            | Step::RequestTransition(value)
            | Step::Return(Some(value)) => vec![value],
            Step::Perform(Call { arguments, repetition: Repetition::Times(times), .. }) => {
                arguments.iter().chain([times]).collect()
            }
            Step::Perform(Call { arguments, repetition: Repetition::Create(made, times), .. }) => {
                arguments.iter().chain([times]).chain(made.original()).collect()
            }
            Step::ListTargets { entry, place, .. } => vec![entry, place],
            Step::Retarget { entry, place, targets } => vec![entry, place, targets],
            Step::PointOut(hint) => vec![&hint.player, &hint.audience, &hint.cards],
            Step::Perform(call) => call.arguments.iter().collect(),
            Step::Deal(deal) => [&deal.count, &deal.from].into_iter().chain(&deal.first).collect(),
            Step::Roll { low: first, high: second, .. }
            | Step::Take { cards: first, count: second, .. }
            | Step::Show { player: first, cards: second, .. } => vec![first, second],
            Step::Pick(pick) => {
                let set = pick.set.iter().flat_map(|set| [&set.fewest, &set.condition]);
                let Selection { among, condition, .. } = &pick.selection;
                [&pick.player, &pick.count, among].into_iter().chain(condition).chain(set).collect()
            }
            Step::Find(selection) => [&selection.among].into_iter().chain(&selection.condition).collect(),
            Step::Offer(offer) => vec![&offer.player],
            Step::Jump(_)
            | Step::CountDown { .. }
            | Step::Next { .. }
            | Step::Stash { .. }
            | Step::Unstash { .. }
            | Step::OpenBatch
            | Step::CloseBatch
            | Step::OpenCost
            | Step::CloseCost
            | Step::Push { .. }
            | Step::AddRule(_)
            | Step::RemoveRule(_)
            | Step::RemoveThisRule
            | Step::Halt
            | Step::Warn(_)
            | Step::Fail(_)
            | Step::Return(None) => Vec::new(),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Assignment {
    pub target: Target,
    /// `+=` or `-=`. On a list, they add and remove elements.
    pub change: Option<Arithmetic>,
    pub value: Expr,
}

#[derive(Clone, Debug)]
#[repr(u8)]
pub enum Target {
    Variable(Variable),
    Property(PropertyId, Expr),
    ActivePlayer,
    /// It starts a turn that leaves the order of turns where it was.
    ActivePlayerOutOfTurn,
    DecidingPlayer,
    /// Only in a layer.
    Aspect(super::Aspect, Expr),
}

/// An operation run by an effect, perhaps several times over.
#[derive(Clone, Debug)]
pub struct Call {
    pub operation: OperationId,
    /// A `Move` whose source is the word `empty` takes each card from where it is.
    pub arguments: Vec<Expr>,
    pub repetition: Repetition,
    pub result: Option<Variable>,
    /// Whether the replacement that runs it may meet it in turn.
    pub again: bool,
    /// Whether it is a `Move` whose card arrives face down.
    pub face_down: bool,
}

impl Pick {
    /// The operation that it builds a set for. Such picks are no events, and no rule is about them.
    pub fn taker(&self) -> Option<OperationId> {
        self.set.as_ref()?.taker
    }
}

impl Call {
    pub fn new(operation: OperationId, arguments: Vec<Expr>) -> Call {
        Call { operation, arguments, repetition: Repetition::Once, result: None, again: false, face_down: false }
    }
}

#[derive(Clone, Debug)]
#[repr(u8)]
pub enum Repetition {
    Once,
    Times(Expr),
    /// Once for each element of the list at this position.
    Batch(usize),
    /// Once, for the first element of the list at this position that the rules let through.
    AnyCopy(usize),
    /// A `Move` of each of so many new items.
    Create(Made, Expr),
}

/// Which card a `create` makes.
#[derive(Clone, Debug)]
pub enum Made {
    /// The one at this place among those that the game creates.
    Named(usize),
    /// The one that an item is printed as.
    Like(Expr),
    /// The same, with the values that effects have given the item.
    Copy(Expr),
}

impl Made {
    pub fn original(&self) -> Option<&Expr> {
        if let Made::Like(card) | Made::Copy(card) = self { Some(card) } else { None }
    }
}

#[derive(Clone, Debug)]
pub struct PointOut {
    pub player: Expr,
    pub audience: Expr,
    /// A zone's contents `where` they pass the test.
    pub cards: Expr,
}

impl PointOut {
    /// The zone, and the test with the register that it reads a card from.
    pub fn parts(&self) -> Option<(&Expr, Register, &Expr)> {
        let super::ExprKind::Search { element, parts, .. } = &self.cards.kind else { return None };
        Some((parts[0].as_unary(super::Unary::Contents)?, *element, &parts[1]))
    }
}

/// What a `picks` or `find` chooses from.
#[derive(Clone, Debug)]
pub struct Selection {
    pub among: Expr,
    pub element: Register,
    pub condition: Option<Expr>,
    pub reason: Option<TagId>,
    /// A list, or a single value.
    pub into: Variable,
}

#[derive(Clone, Debug)]
pub struct Pick {
    /// What the sentence calls its picks, for the prompt.
    pub noun: String,
    pub player: Expr,
    /// The most.
    pub count: Expr,
    /// Whether the player may stop short of `count`.
    pub up_to: bool,
    pub set: Option<SetDemand>,
    pub at_random: bool,
    /// Whether a candidate that the player cannot see is picked by its place.
    pub by_place: bool,
    /// Whether it is tested again when its entry resolves.
    pub is_target: bool,
    pub selection: Selection,
    pub manner: Manner,
}

/// What a pick asks of its picks together.
#[derive(Clone, Debug)]
pub struct SetDemand {
    pub fewest: Expr,
    /// It reads them from the list at `slot`.
    pub condition: Expr,
    pub slot: usize,
    /// In an opener: the operation whose rules have the last word on a set. The condition only prunes the search.
    pub taker: Option<OperationId>,
    /// Whether two sets that the condition cannot tell apart are the same to those rules too.
    pub is_exact: bool,
}

#[derive(Clone, Debug)]
pub struct Offer {
    pub player: Expr,
    pub manner: Manner,
    /// The first sentence that accepting runs, for the prompt.
    pub subject: Span,
}

/// How a pick or an option is put to its player.
#[derive(Clone, Debug)]
pub struct Manner {
    pub prompt: Option<Template>,
    pub in_secret: bool,
}

#[derive(Clone, Debug)]
pub struct Deal {
    pub count: Expr,
    pub from: Expr,
    pub first: Option<Expr>,
    pub hand: ZoneKindId,
}
