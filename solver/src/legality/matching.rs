//! Finds which rules match which candidate moves. What follows from that is for the crepe program to say.

use cardlaw_lang::ids::*;
use cardlaw_lang::program::parameter::{CARD, DEPTH, DESTINATION, SOURCE};
use cardlaw_lang::program::*;

use super::datalog::{Mark, Signature};
use super::offers::Sieves;
use super::sieve::{Spread, each_lane};
use crate::action::Action;
use crate::eval::{Eval, Scene};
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

impl Eval<'_> {
    #[inline(always)]
    fn match_rule(
        &self,
        instance: Instance,
        candidates: &Candidates,
        level: usize,
        wanted: impl Fn(&Rule, usize) -> bool,
        live: Lanes,
        matches: &mut Vec<Match>,
    ) {
        let rule = &self.scene.game.code().rules[instance.rule];
        if rule.cause.is_some_and(|cause| cause != candidates.cause) || !wanted(rule, level) {
            return;
        }
        let lanes = match &candidates.spread {
            Some((sieves, spread)) => match &sieves.of_rule[instance.rule] {
                Some(sieve) => sieve.sift(self, &Spread { level, ..*spread }, live),
                None => 0,
            },
            None => Lanes::from(self.scene.game.compiled_rule(instance.rule).holds(self)),
        };
        if lanes != 0 {
            matches.push(Match { lanes, instance, mark: self.scene.mark(instance, rule), level });
        }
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
        let is_in_phase = |rule: RuleId| self.game.rules.gates[rule].phases.has(self.world.phase());
        for (level, action) in candidates.chain.iter().enumerate() {
            if action.operation == OperationId::MOVE
                && role == Role::Limit
                && wanted(&self.game.code().rules[BuiltIn::NotInSource.id()], level)
            {
                self.match_move_faults(candidates, level, matches);
            }
            let shelf = self.game.rules.shelf(action.operation, role);
            if !shelf.phases.has(self.world.phase()) {
                continue;
            }
            let mut eval = self.eval();
            eval.load(Register(0), &action.arguments);
            if shelf.is_plain(self.world) {
                for &rule in shelf.game.iter().filter(|&&rule| is_in_phase(rule)) {
                    let instance = Instance { rule, source: Source::Game };
                    eval.match_rule(instance, candidates, level, &wanted, candidates.live, matches);
                }
                continue;
            }
            let mut test = |instance: Instance, live: Lanes| {
                if is_in_phase(instance.rule) {
                    eval.stand_for(instance);
                    eval.match_rule(instance, candidates, level, &wanted, live, matches);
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
    #[inline(always)]
    fn move_faults(self, action: &Action) -> [bool; 3] {
        let [source, destination] = [SOURCE, DESTINATION].map(|at| action.arguments[at].zone());
        let has_depth = !action.arguments[DEPTH].is_empty();
        action.moved().map_or([false; 3], |card| self.faults_of_moving(card, source, destination, has_depth))
    }

    #[inline(always)]
    pub fn faults_of_moving(
        self,
        card: ItemId,
        source: Option<ZoneId>,
        destination: Option<ZoneId>,
        has_depth: bool,
    ) -> [bool; 3] {
        let place = self.world.location(card);
        let is_in_source = source.is_some_and(|source| source == place || self.game.schema().is_within(place, source));
        let stays = destination == Some(place) && !has_depth;
        [!is_in_source, stays, !destination.is_some_and(|zone| self.game.places[zone].is_leaf)]
    }

    #[inline]
    fn match_move_faults(self, candidates: &Candidates, level: usize, matches: &mut Vec<Match>) {
        let mut found: [Lanes; 3] = [0; 3];
        let mut note = |action: &Action, lanes: Lanes| {
            let faults = self.move_faults(action);
            if faults != [false; 3] {
                found.iter_mut().zip(faults).filter(|(_, has)| *has).for_each(|(found, _)| *found |= lanes);
            }
        };
        let action = &candidates.chain[level];
        match candidates.spread {
            None => note(action, candidates.live),
            // A listing takes its cards from the source, so out of one plain zone they all fare alike.
            Some((sieves, spread))
                if sieves.levels[level].computed == 0
                    && action.arguments[SOURCE].zone().is_some_and(|zone| self.game.places[zone].is_leaf) =>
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
