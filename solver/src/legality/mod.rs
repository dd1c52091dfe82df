//! What is legal.
//!
//! 1. `sieve` and `matching` find which rules match which candidates, for all candidate cards at once.
//! 2. That splits the candidates into a few classes, each with a signature.
//! 3. `datalog` decides the classes, and `memory` keeps its answers.
//!
//! `candidates` and `listing` do this for a whole decision, and `examine` for one move, keeping what `why` needs.

mod candidates;
mod datalog;
mod examine;
mod listing;
mod matching;
mod memory;
mod offers;
mod possible;
mod sieve;

use cardlaw_lang::ids::OperationId;
use cardlaw_lang::program::{BuiltIn, Cause, Code, Rule, RuleKind};
pub use examine::Examination;
use matching::Candidates;
pub use matching::Match;
pub use offers::Offers;
pub use sieve::{is_printed, printed_values};

use crate::action::Action;
use crate::census::Census;
use crate::eval::Scene;
use crate::in_force::Role;

/// A thread's remembered verdicts and working space. It belongs to one game, and is no part of any position.
#[derive(Clone, Debug, Default)]
pub struct Solver {
    memory: memory::Memory,
    matches: Vec<Match>,
    listing: listing::Listing,
    relation_runs: u64,
    helper: Option<Box<Solver>>,
    spare_moves: Vec<Action>,
    /// Counts what the games that it runs do.
    pub census: Option<Census>,
    /// Lent to whoever needs a list for a moment, so that play allocates nothing.
    pub(crate) spare_list: Vec<cardlaw_lang::value::Value>,
}

/// Which of the rules a step of an effect is held to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scrutiny {
    /// Those on the operation at this level of the chain. An exemption at any level counts.
    Level(usize),
    Whole,
    BuiltIn,
}

impl Solver {
    /// A solver that runs crepe for every question.
    pub fn without_cache() -> Solver {
        let mut solver = Solver::default();
        solver.memory.forgetful = true;
        solver
    }

    /// How often crepe has run.
    pub fn runs(&self) -> u64 {
        self.memory.runs + self.relation_runs + self.helper.as_ref().map_or(0, |helper| helper.runs())
    }

    pub(crate) fn count_relation_runs(&mut self, runs: u64) {
        self.relation_runs += runs;
    }

    /// Whether the rules let a step through. It needs no permission, whoever set it off: a choice has had its own.
    #[inline]
    pub(crate) fn lets_through(&mut self, scene: Scene, chain: &[Action], cause: Cause, scrutiny: Scrutiny) -> bool {
        let wanted = |rule: &Rule, level: usize| match (scrutiny, rule.kind) {
            (Scrutiny::BuiltIn, _) => rule.built_in().is_some(),
            (_, RuleKind::Preference) => false,
            (Scrutiny::Whole, _) | (_, RuleKind::Exemption(_)) => true,
            (Scrutiny::Level(only), _) => level == only,
        };
        self.matches.clear();
        scene.match_rules(&Candidates::one(chain, cause), Role::Limit, wanted, &mut self.matches);
        self.memory.make_room();
        let class = self.memory.classify_step(scene.game.code(), chain[0].operation, &self.matches);
        self.memory.class(class).verdict.legal
    }

    /// The same for a step that no rule matches.
    #[inline]
    pub(crate) fn lets_unopposed_through(&mut self, code: &Code, operation: OperationId) -> bool {
        self.memory.make_room();
        let class = self.memory.classify_step(code, operation, &[]);
        self.memory.class(class).verdict.legal
    }

    /// Whether the step that was last let through still is, once its cost has been tried.
    pub(crate) fn lets_pay(&mut self, scene: Scene, chain: &[Action]) -> bool {
        self.matches.extend(scene.shortfall(&chain[chain.len() - 1]).map(|_| Match::built_in(BuiltIn::CannotPay)));
        let class = self.memory.classify_step(scene.game.code(), chain[0].operation, &self.matches);
        self.memory.class(class).verdict.legal
    }

    /// Counts the rules that blocked the step that was last decided.
    #[cold]
    pub(crate) fn count_refusal(&mut self, scene: Scene, operation: OperationId) {
        let Some(census) = &mut self.census else { return };
        let class = self.memory.classify_step(scene.game.code(), operation, &self.matches);
        self.memory.class(class).verdict.blocked_by.iter().for_each(|mark| census.note_rule(mark.rule, 1));
    }

    /// Whether any rule matched the step that [`Solver::lets_through`] last decided.
    #[inline]
    pub(crate) fn met_rules(&self) -> bool {
        !self.matches.is_empty()
    }

    /// That step again, with the reasons.
    pub(crate) fn last_step(&mut self, scene: Scene, chain: &[Action]) -> Examination {
        let class = self.memory.classify_step(scene.game.code(), chain[0].operation, &self.matches);
        Examination {
            chain: chain.into(),
            matches: self.matches.clone(),
            verdict: self.memory.class(class).verdict.clone(),
            rivals: Vec::new(),
            in_doubt: Vec::new(),
        }
    }
}
