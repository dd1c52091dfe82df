//! An open pick or option, and why an answer to one may lead nowhere.

use cardlaw_lang::ids::*;
use cardlaw_lang::program::{Code, Pick, Step};
use cardlaw_lang::source::Span;
use cardlaw_lang::value::Value;

use crate::state::{Action, Frame, Instance, State};

/// An open pick or option.
#[derive(Clone, Debug)]
pub struct Question {
    pub asking: Asking,
    /// What a pick's `in` and `where` let through.
    pub candidates: Vec<Value>,
    pub in_secret: bool,
    /// Whether it builds the set of a move. Its answers are then no events, and no rule is about them.
    pub builds_set: bool,
    /// Whether it has answers that the player cannot see, and gives by their places.
    pub by_place: bool,
    /// The answers after which the open cost could not be paid, or the open set completed.
    pub dead_ends: Vec<(Action, Shortfall)>,
    /// What is being asked, if no sentence says.
    pub prompt: Option<String>,
    /// The sentence that asks.
    pub span: Span,
    /// Its place among the steps of its effect.
    pub step: usize,
    /// The most that it picks.
    pub most: usize,
    /// The action whose sub-zone or effect is being picked, if it is no sentence that asks.
    pub about: Option<Action>,
    /// The label that the asking frame goes on from once it is answered. Left unanswered, the frame asks again.
    pub answered: u32,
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

/// The first step of a cost that could not be done in full.
#[derive(Clone, Copy, Debug)]
pub struct Shortfall {
    pub span: Span,
    pub lack: Lack,
}

#[derive(Clone, Copy, Debug)]
pub enum Lack {
    Range {
        property: PropertyId,
        holder: Value,
        from: Value,
        to: Value,
    },
    Blocked(Action, Instance),
    /// With a rule that refused a candidate, if one did.
    Candidates(Option<Instance>),
    /// The `require` at this step does not hold.
    Requirement(BodyId, usize),
    /// The sentence acts on `empty`.
    Nothing,
    /// No way to pay was found in time.
    GaveUp,
    Set(SetFailure),
}

/// Why an answer leads to no set.
#[derive(Clone, Copy, Debug)]
pub enum SetFailure {
    NoSet,
    GaveUp,
    /// The picks so far do not fit, so the player cannot stop.
    Unfinished,
}

/// Why a target is one no longer.
#[derive(Clone, Copy, Debug)]
pub enum Loss<Rule = Instance> {
    Moved,
    Gone,
    /// It fails this part of the sentence that picked it.
    Unfit(Span),
    Barred(Rule),
}

impl Question {
    pub fn new(asking: Asking, candidates: Vec<Value>, span: Span) -> Question {
        Question {
            asking,
            candidates,
            in_secret: false,
            builds_set: false,
            by_place: false,
            dead_ends: Vec::new(),
            prompt: None,
            span,
            step: 0,
            most: 1,
            about: None,
            answered: 0,
        }
    }

    #[inline]
    pub fn dead_end(&self, answer: &Action) -> Option<&Shortfall> {
        self.dead_ends.iter().find(|(own, _)| own == answer).map(|(_, shortfall)| shortfall)
    }
}

impl State {
    /// The effect that waits for an answer.
    pub fn asker(&self) -> Option<&Frame> {
        self.question.as_ref().filter(|question| !matches!(question.asking, Asking::Order))?;
        self.frames.last().filter(|frame| frame.body().is_some())
    }

    /// Its sentence that asks.
    pub fn asking_step<'c>(&self, code: &'c Code) -> Option<&'c Step> {
        Some(&code.bodies[self.asker()?.body()?].steps[self.question.as_ref()?.step].0)
    }

    pub fn asking_pick<'c>(&self, code: &'c Code) -> Option<&'c Pick> {
        if let Step::Pick(pick) = self.asking_step(code)? { Some(pick) } else { None }
    }
}
