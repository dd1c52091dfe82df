//! Everything that changes during a game, as one plain value.

use std::collections::VecDeque;
use std::sync::Arc;

use cardlaw_lang::diagnostic::Diagnostic;
use cardlaw_lang::ids::*;
use cardlaw_lang::program::{Cause, Register, Seats};
use cardlaw_lang::source::Span;
use cardlaw_lang::value::Value;

use super::Shortfall;
use crate::action::{Action, Chain};
use crate::chance::Chance;
use crate::eval::{Eval, Scene};
use crate::in_force::Instance;
use crate::position::Setup;
use crate::secrets::{Knowledge, Pointing};
use crate::world::{Kept, World};

#[derive(Clone, Debug)]
pub struct State {
    pub world: World,
    pub chance: Chance,
    /// The running effect, innermost last.
    pub tasks: Vec<Task>,
    /// The names of every frame, one frame's after another's.
    pub locals: Vec<Value>,
    /// Likewise. Those past `lists_used` are spare, and keep their capacity.
    pub lists: Vec<Vec<Value>>,
    pub lists_used: usize,
    /// How the task that ended last came out.
    pub outcome: Outcome,
    pub batch: Batch,
    pub waiting: VecDeque<Firing>,
    /// The last `transition to` asked for.
    pub request: Option<(Action, Lineage)>,
    pub lineages: Vec<(Instance, Lineage)>,
    /// The cards that seats have looked at in the running effect, each with those seats.
    pub looked: Vec<(ItemId, Seats)>,
    /// Kept only along with a log.
    pub knowledge: Option<Box<Knowledge>>,
    /// The cards that the first shuffle is to put on top.
    pub stacked: Vec<CardId>,
    pub question: Option<Question>,
    /// Whether a player has won or lost since the game last looked for its end.
    pub fates_changed: bool,
    /// The revision of the world that the checks last looked at. They wait for the game to be set up.
    pub checked: Option<u64>,
    /// Whether the open batch is theirs.
    pub is_checking: bool,
    /// The answer to which replacement or trigger comes next, until it is used.
    pub ordered: Option<Value>,
    pub is_over: bool,
    /// What last made a player win or lose, until the game ends in some other way.
    pub ending: Option<Ending>,
    pub failure: Option<Arc<Diagnostic>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Ending {
    /// A player won or lost by this sentence, in this trigger or check.
    Fate(Option<RuleId>, Span),
    From(StateId),
}

#[derive(Clone, Debug)]
pub enum Task {
    Effect(Frame),
    Operation(Operation),
}

/// The registers that a frame keeps: arguments, `this`, `Owner` and the effect's player.
pub type Registers = [Value; Register::ACTOR.index() + 1];

/// A trigger's or an operation's body, part way through.
#[derive(Clone, Debug)]
pub struct Frame {
    pub body: BodyId,
    pub step: usize,
    pub registers: Registers,
    pub first_local: usize,
    /// Two working lists, the wording of its card's text, and then the body's own.
    pub first_list: usize,
    pub done: bool,
    /// What it returns, or else the last card that it moved.
    pub result: Value,
    pub lineage: Lineage,
    /// Present while one step runs several operations.
    pub progress: Option<Progress>,
    /// Whether the state's outcome is that of an operation which this frame started.
    pub awaits: bool,
    pub paying: Paying,
    /// The trigger or check whose effect it is.
    pub rule: Option<Instance>,
}

/// Whether a frame's steps are part of a cost.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Paying {
    No,
    Own,
    /// It is the body of an operation that a cost ran.
    ForCaller,
}

#[derive(Clone, Copy, Debug)]
pub struct Progress {
    pub template: Action,
    pub started: usize,
    pub total: usize,
    pub all_done: bool,
}

/// An operation on its way through rules, `instead of`, `before`, the act and `after`.
#[derive(Clone, Debug)]
pub struct Operation {
    /// Down to the one being worked on.
    pub chain: Chain,
    pub cause: Cause,
    pub stage: Stage,
    pub lineage: Lineage,
    /// Whether the rules passed the whole chain, and nothing has run since.
    pub is_cleared: bool,
    /// Whether it is one of many that the log tells of together.
    pub is_quiet: bool,
    pub is_payment: bool,
    /// Whether it is a pick or an answer that only its player is told of.
    pub is_secret: bool,
    /// How the sentence that called for it singled out its card.
    pub pointing: Pointing,
    pub depth: Depth,
}

/// Where in its destination a moved card goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Depth {
    Top,
    /// Under so many cards. The flag is whether everyone can tell how many.
    Under(i64, bool),
    /// So many millionths of the way down.
    Fraction(i64, bool),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Rules,
    /// Its player has been asked for a sub-zone, or for one of a card's effects.
    ArgumentPicked,
    /// A player has been asked which replacement applies.
    Replacing,
    /// Its `before` triggers have run.
    Resumed,
    Replaced,
    BodyRun,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Outcome {
    pub operation: OperationId,
    pub done: bool,
    /// What it moved, returned or picked.
    pub value: Value,
}

/// The replacements that led to something, as a place in the state's list of them.
#[derive(Clone, Copy, Debug, Default)]
pub struct Lineage(pub Option<u32>);

/// A trigger that has matched, with all that it needs to run.
#[derive(Clone, Debug)]
pub struct Firing {
    pub instance: Instance,
    pub registers: Registers,
    pub kept: Option<Arc<Kept>>,
    pub lineage: Lineage,
}

/// The open batch, whose events triggers see as happening at once.
#[derive(Clone, Debug, Default)]
pub struct Batch {
    /// A batch inside another is part of it.
    pub depth: usize,
    /// The world's clock when it opened.
    pub since: u64,
    /// The world before it, kept only if a card in play is among its cards and something watches.
    pub before: Option<Arc<World>>,
    pub events: Vec<Event>,
    /// The last card to arrive in each zone. The next goes under it.
    pub arrived: Vec<(ZoneId, ItemId)>,
}

#[derive(Clone, Debug)]
pub struct Event {
    pub chain: Chain,
    pub cause: Cause,
    pub lineage: Lineage,
    pub leaves_play: bool,
}

/// An open pick or option.
#[derive(Clone, Debug)]
pub struct Question {
    pub asking: Asking,
    /// What a pick's `in` and `where` let through.
    pub candidates: Vec<Value>,
    pub in_secret: bool,
    /// The answers after which the open cost could not be paid, or the open set completed.
    pub dead_ends: Vec<(Action, Shortfall)>,
    /// What is being asked, if no sentence says.
    pub prompt: Option<String>,
    /// The sentence that asks.
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub enum Asking {
    Pick {
        reason: Option<TagId>,
        may_finish: bool,
    },
    Offer,
    /// Which replacement or trigger comes next. It is no event, and no rule has a say.
    Order,
}

impl Batch {
    #[inline]
    pub fn open(&mut self, now: u64) {
        self.since = if self.depth == 0 { now } else { self.since };
        self.depth += 1;
    }
}

impl Question {
    pub fn new(asking: Asking, candidates: Vec<Value>, span: Span) -> Question {
        Question { asking, candidates, in_secret: false, dead_ends: Vec::new(), prompt: None, span }
    }

    #[inline]
    pub fn dead_end(&self, answer: &Action) -> Option<&Shortfall> {
        self.dead_ends.iter().find(|(own, _)| own == answer).map(|(_, shortfall)| shortfall)
    }
}

impl Frame {
    pub const WORDING: usize = 2;
    pub const WORKING_LISTS: usize = 3;

    /// With all its names but the locals.
    #[inline(always)]
    pub fn eval<'a>(&self, scene: Scene<'a>, lists: &'a [Vec<Value>]) -> Eval<'a> {
        let mut eval = scene.eval();
        eval.load(Register(0), &self.registers);
        if let Some((working, own)) = lists[self.first_list..].split_first_chunk::<{ Frame::WORKING_LISTS }>() {
            (eval.wording, eval.lists) = (&working[Frame::WORDING], own);
        }
        eval.done = self.done;
        eval
    }
}

impl State {
    pub fn new(world: World, setup: &Setup) -> State {
        State {
            world,
            chance: Chance::new(setup.seed),
            tasks: Vec::new(),
            locals: Vec::new(),
            lists: Vec::new(),
            lists_used: 0,
            outcome: Outcome::default(),
            batch: Batch::default(),
            waiting: VecDeque::new(),
            request: None,
            lineages: Vec::new(),
            looked: Vec::new(),
            knowledge: setup.keeps_log.then(Box::default),
            stacked: setup.deck.clone(),
            question: None,
            fates_changed: false,
            checked: None,
            is_checking: false,
            ordered: None,
            is_over: false,
            ending: None,
            failure: None,
        }
    }

    #[inline]
    pub fn eval_in<'a>(&'a self, scene: Scene<'a>, frame: &Frame) -> Eval<'a> {
        let mut eval = frame.eval(scene, &self.lists);
        eval.locals = &self.locals[frame.first_local..];
        eval
    }

    pub fn is_led_to_by(&self, lineage: Lineage, replacement: Instance) -> bool {
        let link = |lineage: Lineage| lineage.0.map(|at| self.lineages[at as usize]);
        std::iter::successors(link(lineage), |(_, earlier)| link(*earlier)).any(|(instance, _)| instance == replacement)
    }
}
