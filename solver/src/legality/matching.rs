//! Finds which rules match which candidate moves. What follows from that is for the crepe program to say.

use cardlaw_lang::ids::*;
use cardlaw_lang::program::parameter::{CARD, DEPTH, DESTINATION, SOURCE};
use cardlaw_lang::program::*;

use super::datalog::{Mark, Signature};
use super::offers::Sieves;
use super::sieve::{Spread, each_lane};
use crate::action::Action;
use crate::eval::Scene;
use crate::in_force::{Instance, Role, Source};
use crate::world::Lanes;

const MOVE_FAULTS: [BuiltIn; 3] = [BuiltIn::NotInSource, BuiltIn::SameZone, BuiltIn::ParentZone];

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
        Match::of(Instance { rule: which.id(), source: Source::Game })
    }

    /// Of every candidate, by a rule that is no preference.
    pub fn of(instance: Instance) -> Match {
        Match { lanes: Lanes::MAX, instance, mark: Mark { seniority: 0, rule: instance.rule }, level: 0 }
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
            if action.operation == OperationId::MOVE
                && role == Role::Limit
                && wanted(&self.game.code().rules[BuiltIn::NotInSource.id()], level)
            {
                self.match_move_faults(candidates, level, matches);
            }
            let shelf = self.game.rules.shelf(action.operation, role);
            if !self.may_match(action, role) {
                continue;
            }
            let mut eval = self.eval();
            eval.load(Register(0), &action.arguments);
            let mut test = |instance: Instance, live: Lanes| {
                let rule = &self.game.code().rules[instance.rule];
                if !self.game.rules.gates[instance.rule].phases.has(self.world.phase())
                    || rule.cause.is_some_and(|cause| cause != candidates.cause)
                    || !wanted(rule, level)
                {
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

    /// Which of [`MOVE_FAULTS`] a `Move` has. One of no card has none.
    #[inline]
    pub fn move_faults(self, action: &Action) -> [bool; 3] {
        let (schema, [source, destination]) =
            (self.game.schema(), [SOURCE, DESTINATION].map(|at| action.arguments[at].zone()));
        action.moved().map_or([false; 3], |card| {
            let place = self.world.location(card);
            let is_in_source = source.is_some_and(|source| source == place || schema.is_within(place, source));
            let stays = destination == Some(place) && action.arguments[DEPTH].is_empty();
            [!is_in_source, stays, !destination.is_some_and(|zone| schema.is_leaf(zone))]
        })
    }

    #[inline]
    fn match_move_faults(self, candidates: &Candidates, level: usize, matches: &mut Vec<Match>) {
        let mut found: [Lanes; 3] = [0; 3];
        let mut note = |action: &Action, lanes: Lanes| {
            found
                .iter_mut()
                .zip(self.move_faults(action))
                .for_each(|(found, has)| *found |= if has { lanes } else { 0 });
        };
        let action = &candidates.chain[level];
        match candidates.spread {
            None => note(action, candidates.live),
            // A listing takes its cards from the source, so out of one plain zone they all fare alike.
            Some((sieves, spread))
                if sieves.levels[level].computed == 0
                    && action.arguments[SOURCE].zone().is_some_and(|zone| self.game.schema().is_leaf(zone)) =>
            {
                note(&action.with(CARD, spread.cards[candidates.live.trailing_zeros() as usize]), candidates.live);
            }
            Some((_, spread)) => {
                each_lane(candidates.live).for_each(|lane| note(&self.chain(spread.action(lane))[level], 1 << lane))
            }
        }
        if found != [0; 3] {
            matches.extend(
                MOVE_FAULTS.into_iter().zip(found).filter(|(_, lanes)| *lanes != 0).map(|(which, lanes)| Match {
                    lanes,
                    level,
                    ..Match::built_in(which)
                }),
            );
        }
    }

    /// Preferences rank as the game's, cards' in play from the oldest, other cards', then added ones from the oldest.
    #[inline]
    fn mark(self, instance: Instance, rule: &Rule) -> Mark {
        let (in_play, items) = (&self.world.in_play, self.world.item_count());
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
