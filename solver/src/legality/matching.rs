//! Finds which rules match which candidate moves. What follows from that is for the crepe program to say.

use cardlaw_lang::ids::*;
use cardlaw_lang::program::*;

use super::datalog::{Mark, Signature};
use super::offers::Sieves;
use super::sieve::{Spread, each_lane};
use crate::action::Action;
use crate::eval::Scene;
use crate::in_force::{Instance, Role, Source};
use crate::world::Lanes;

#[derive(Clone, Copy, Debug)]
pub struct Match {
    pub lanes: Lanes,
    pub instance: Instance,
    pub mark: Mark,
    /// The place in the chain of shortcuts of the action that it matched.
    pub level: usize,
}

impl Match {
    /// A built-in rule that the solver matches itself.
    pub fn built_in(which: BuiltIn) -> Match {
        let rule = which.id();
        Match {
            lanes: Lanes::MAX,
            instance: Instance { rule, source: Source::Game },
            mark: Mark { seniority: 0, rule },
            level: 0,
        }
    }
}

/// One move, or several that differ in a card.
#[derive(Clone, Copy)]
pub struct Candidates<'a> {
    pub chain: &'a [Action],
    pub cause: Cause,
    pub spread: Option<(&'a Sieves, Spread<'a>)>,
    /// For one move, the first lane.
    pub live: Lanes,
}

impl<'a> Candidates<'a> {
    pub fn one(chain: &'a [Action], cause: Cause) -> Self {
        Self { chain, cause, spread: None, live: 1 }
    }
}

impl Scene<'_> {
    /// Adds the matches of those rules of `role` that `wanted` lets through, given each with its level.
    #[inline]
    pub fn match_rules(
        self,
        candidates: &Candidates,
        role: Role,
        wanted: impl Fn(&Rule, usize) -> bool,
        matches: &mut Vec<Match>,
    ) {
        for (level, action) in candidates.chain.iter().enumerate() {
            let shelf = self.game.rules.shelf(action.operation, role);
            if !shelf.is_used {
                continue;
            }
            let mut eval = self.eval();
            eval.load(Register(0), &action.arguments);
            let mut test = |instance: Instance, live: Lanes| {
                let rule = &self.game.code().rules[instance.rule];
                if rule.cause.is_some_and(|cause| cause != candidates.cause) || !wanted(rule, level) {
                    return;
                }
                eval.stand_for(instance);
                let lanes = match &candidates.spread {
                    Some((sieves, spread)) => sieves.of_rule[instance.rule]
                        .as_ref()
                        .map_or(0, |sieve| sieve.sift(&eval, &Spread { level, ..*spread }, live)),
                    None => Lanes::from(eval.is_caught_by(rule)),
                };
                if lanes != 0 {
                    matches.push(Match { lanes, instance, mark: self.mark(instance, rule), level });
                }
            };
            self.in_force(action.operation, role, |instance| test(instance, candidates.live));
            if !shelf.about_own_card {
                continue;
            }
            for item in action.items() {
                self.about_itself(item, action.operation, role, |instance| test(instance, candidates.live));
            }
            if let Some((_, spread)) = candidates.spread.filter(|(sieves, _)| sieves.levels[level].lane.is_some()) {
                for (lane, item) in
                    each_lane(candidates.live).filter_map(|lane| Some((lane, spread.cards[lane].item()?)))
                {
                    self.about_itself(item, action.operation, role, |instance| test(instance, 1 << lane));
                }
            }
        }
    }

    /// Preferences rank as the game's, cards' in play from the oldest, other cards', then added ones from the oldest.
    #[inline]
    fn mark(self, instance: Instance, rule: &Rule) -> Mark {
        let (in_play, items) = (&self.world.in_play, self.game.schema().items.len());
        let seniority = match instance.source {
            _ if rule.kind != RuleKind::Preference => 0,
            Source::Game => 0,
            Source::Card(item) if self.world.is_in_play(self.game, item) => {
                1 + in_play.partition_point(|&other| self.world.since(other) < self.world.since(item))
            }
            Source::Card(item) => 2 + items + item.index(),
            Source::Added(serial) => 2 + 2 * items + self.world.added.partition_point(|added| added.serial < serial),
        };
        Mark { seniority: seniority as u32, rule: instance.rule }
    }
}

/// The signature of the candidate in one lane.
#[inline]
pub fn signature(operation: OperationId, cause: Cause, matches: &[Match], lane: Lanes) -> Signature {
    let mut signature = Signature { operation, cause, marks: Default::default() };
    for found in matches.iter().filter(|found| found.lanes & lane != 0) {
        signature.marks.push(found.mark);
    }
    if signature.marks.len() > 1 {
        signature.marks.sort_unstable();
        signature.marks.dedup();
    }
    signature
}
