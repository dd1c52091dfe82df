//! Puts single actions to the rules.

use cardlaw_lang::ids::*;
use cardlaw_lang::limits::PARAMETERS;
use cardlaw_lang::program::*;
use cardlaw_lang::value::Value;

use crate::compile::{Query, SOURCE, Wanted};
use crate::datalog::{Mark, Match, Verdict};
use crate::state::{Action, Chain, Instance, Source};
use crate::tables::Role;
use crate::vm::EvalContext;

/// One action's matches, and all that the crepe program derived from them.
pub struct Examination {
    pub chain: Chain,
    pub matches: Vec<Match>,
    pub verdict: Verdict,
    /// A move of each class that the verdict's preferences refer to.
    pub rivals: Vec<Action>,
    /// The rules that may or may not match, for all that the asker can see.
    pub in_doubt: Vec<Instance>,
}

impl Examination {
    /// The instances behind one mark.
    pub fn marked(&self, mark: Mark) -> impl Iterator<Item = &Match> {
        self.matches.iter().filter(move |found| found.mark == mark)
    }

    pub fn blockers(&self) -> impl Iterator<Item = &Match> {
        self.verdict.blocked_by.iter().flat_map(|&mark| self.marked(mark))
    }

    /// The preferences in the way, each with a legal move that meets it.
    pub fn unmet_preferences(&self) -> impl Iterator<Item = (&Match, Action)> {
        let firsts = self.verdict.gives_way.chunk_by(|a, b| a.0 == b.0).map(|alike| alike[0]);
        firsts.filter_map(|(mark, rival)| Some((self.marked(mark).next()?, self.rivals[rival])))
    }

    pub fn permissions<'a>(&'a self, code: &'a Code) -> impl Iterator<Item = &'a Match> {
        self.matches.iter().filter(|found| code.rules[found.instance.rule].kind == RuleKind::Permission)
    }

    /// How far the move is from legal: built-in faults first, so that of several copies the one in hand is nearest.
    pub fn distance(&self, code: &Code) -> (bool, usize, bool, usize) {
        // A card is no further off for being where it should go already, or for its cost.
        let faults = || {
            self.blockers()
                .map(|found| code.rules[found.instance.rule].built_in())
                .filter(|which| !matches!(which, Some(BuiltIn::SameZone | BuiltIn::CannotPay)))
        };
        (!self.verdict.legal, faults().flatten().count(), self.verdict.unpermitted, faults().count())
    }

    /// The `once` rules that this verdict uses up. Where several did one job, a lasting rule takes it if there is
    /// one, and otherwise only the oldest is spent.
    pub fn spent(&self, context: EvalContext) -> Vec<u64> {
        let oldest = |helpers: Vec<&Match>| {
            let serial = |found: &&Match| match found.instance.source {
                Source::Added(serial) if context.is_single_use(found.instance.source) => Some(serial),
                _ => None,
            };
            helpers.iter().map(serial).min().flatten()
        };
        if !self.verdict.legal {
            return oldest(self.blockers().collect()).into_iter().collect();
        }
        let lifters = self
            .verdict
            .lifted
            .chunk_by(|a, b| a.0 == b.0)
            .map(|alike| alike.iter().flat_map(|&(_, by)| self.marked(by)).collect());
        lifters.chain([self.permissions(context.game.code()).collect()]).filter_map(oldest).collect()
    }
}

impl EvalContext<'_> {
    /// Adds the matches of one link of a chain.
    pub fn match_link(self, chain: &[Action], level: usize, query: Query, matches: &mut Vec<Match>) {
        let (action, inner) = (&chain[level], &chain[chain.len() - 1]);
        let is_trigger = matches!(query.role, Role::Instead | Role::Before | Role::After);
        if !self.game.rules.bucket(action.operation, query.role).is_used && action.operation != OperationId::MOVE {
            return;
        }
        let mut given = [Value::EMPTY; PARAMETERS + 1];
        given[..PARAMETERS].copy_from_slice(&action.arguments);
        if is_trigger && inner.moved().is_some() {
            given[SOURCE.index()] = inner.arguments[parameter::SOURCE];
        }
        self.call(self.game.library().matches(action.operation, query), &given, |_, scratch| {
            matches.extend(scratch.listing.matches.drain(..).map(|found| Match { level, ..found }))
        });
    }

    /// Adds the matches of the rules of one role on a player's choice.
    pub fn match_choice(self, chain: &[Action], role: Role, matches: &mut Vec<Match>) {
        (0..chain.len()).for_each(|level| self.match_link(chain, level, Query::all(role, Cause::Choice), matches));
    }

    /// The matches of an effect's step: of the rules at one link and the exemptions at any, or else of them all.
    pub(super) fn match_step(self, chain: &[Action], cause: Cause, only: Option<usize>) -> Vec<Match> {
        let mut matches = Vec::new();
        for level in 0..chain.len() {
            let wanted = if only.is_none_or(|only| only == level) { Wanted::Binding } else { Wanted::Exemptions };
            self.match_link(chain, level, Query { role: Role::Limit, cause, wanted }, &mut matches);
        }
        matches
    }

    /// Whether the rules let a step with these matches through. It needs no permission: a choice has had its own.
    #[inline]
    pub(super) fn passes(self, operation: OperationId, matches: &[Match]) -> bool {
        let mut memory = self.meter.memory.borrow_mut();
        let class = memory.classify_step(self.game.code(), operation, matches);
        memory.class(class).verdict.legal
    }

    pub(super) fn lets_through(self, chain: &[Action], cause: Cause) -> bool {
        self.passes(chain[0].operation, &self.match_step(chain, cause, None))
    }

    /// The verdict on these matches, with no rivals. `cause` is `Choice` if they must include a permission.
    pub(super) fn examine_alone(self, chain: &[Action], cause: Cause, matches: Vec<Match>) -> Examination {
        let mut memory = self.meter.memory.borrow_mut();
        let class = memory.classify(self.game.code(), chain[0].operation, cause, &matches, 1);
        let verdict = memory.class(class).verdict.clone();
        Examination { chain: chain.into(), matches, verdict, rivals: Vec::new(), in_doubt: Vec::new() }
    }

    /// The same for an action that needs no permission.
    pub(crate) fn examine_step(self, action: Action, cause: Cause) -> Examination {
        self.examine_alone(&[action], Cause::Effect, self.match_step(&[action], cause, None))
    }

    /// The same for a move or an answer that is on offer.
    pub(super) fn examine_offered(self, action: Action) -> Examination {
        let (chain, mut matches) = (self.chain(action), Vec::new());
        if action.operation.belongs_to_effects() {
            matches.push(Match::built_in(BuiltIn::Answer));
        } else {
            self.match_choice(&chain, Role::Permit, &mut matches);
        }
        self.match_choice(&chain, Role::Limit, &mut matches);
        self.examine_alone(&chain, Cause::Choice, matches)
    }

    /// Whether a shortcut works out its card as `empty`, and no trigger is there to do something about it.
    pub fn has_nothing_to_move(self, chain: &[Action]) -> bool {
        let steps_in = |level: usize| {
            let mut matches = Vec::new();
            for role in [Role::Instead, Role::Before] {
                self.match_link(chain, level, Query::all(role, Cause::Choice), &mut matches);
            }
            !matches.is_empty()
        };
        chain.last().is_some_and(Action::moves_nothing) && !(0..chain.len() - 1).any(steps_in)
    }
}
