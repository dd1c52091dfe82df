//! Faults and work, noted on the side so that evaluation needs no `Result`.

use std::cell::Cell;

use cardlaw_lang::diagnostic::Diagnostic;
use cardlaw_lang::limits;
use cardlaw_lang::source::Span;
use cardlaw_lang::value::{ArithmeticError, Value};

use crate::legality::Solver;

#[derive(Clone, Copy, Debug)]
pub enum Fault {
    Arithmetic(ArithmeticError),
    RangeTooLarge,
    TooMuchWork,
    TooManyMoves,
    TooManyItems,
    /// More than so many of these.
    PiledUp(usize, &'static str),
    /// The deck order that the game was started with names a card that its first shuffle lacks.
    NotInShuffle,
}

#[derive(Default)]
pub struct Meter {
    fault: Cell<Option<(Fault, Span)>>,
    work: Cell<u64>,
    /// How often the crepe program for relations ran.
    pub relation_runs: Cell<u64>,
    /// The solver that answers `is possible` and tries costs, lent by the one that is busy with the decision.
    pub helper: Cell<Option<Box<Solver>>>,
    /// How many such questions are open, one inside another.
    pub open_questions: Cell<usize>,
    /// `State.Source`, while an entry's targets are tested again.
    pub source: Cell<Option<Value>>,
}

impl Meter {
    #[cold]
    pub fn fail(&self, fault: Fault, span: Span) -> Value {
        self.fault.set(self.fault.get().or(Some((fault, span))));
        Value::EMPTY
    }

    #[inline]
    pub fn has_failed(&self) -> bool {
        self.fault.get().is_some()
    }

    /// Counts some work, and gives whether to carry on.
    #[inline]
    pub fn spend(&self, work: u64, span: Span) -> bool {
        self.work.set(self.work.get() + work);
        if self.work.get() > limits::WORK {
            self.fail(Fault::TooMuchWork, span);
        }
        self.work.get() <= limits::WORK
    }

    /// Fails if there are too many of something that grows in play.
    #[inline]
    pub fn bound(&self, count: usize, most: usize, what: &'static str, span: Span) {
        if count > most {
            self.fail(Fault::PiledUp(most, what), span);
        }
    }

    pub fn take_fault(&self) -> Option<Diagnostic> {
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
        Some(Diagnostic::error(span, message).help(help))
    }
}
