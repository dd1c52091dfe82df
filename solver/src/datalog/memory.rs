//! Remembers what the crepe program said, so that it runs once for each kind of situation and not at every decision.

use std::sync::Arc;

use super::matches::first_class;
use cardlaw_lang::ids::{OperationId, RuleId};
use cardlaw_lang::program::{Cause, Code, RuleKind};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::datalog::{Match, Signature, Verdict, decide, signature};
use crate::tables::Lanes;

/// Past this many entries, all is forgotten.
const CAPACITY: usize = 1 << 15;

/// What one operation or rule takes of a short key.
const PART_BITS: u32 = 12;

/// A remembered class.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ClassId(u32);

#[derive(Clone, Debug)]
pub struct Class {
    pub signature: Signature,
    /// Its verdict with no rivals.
    pub verdict: Verdict,
    pub has_preferences: bool,
}

/// How preferences settle a set of rivals.
#[derive(Clone, Debug, Default)]
pub struct Contest {
    pub winners: SmallVec<[ClassId; 4]>,
    /// Each other class, with each preference in its way.
    pub losers: Vec<(ClassId, RuleId)>,
}

#[derive(Clone, Debug, Default)]
pub struct Memory {
    /// Set by `--no-cache`: nothing is kept from one question to the next.
    pub forgetful: bool,
    pub runs: u64,
    /// The forks of a game share it, until one of them learns something.
    known: Arc<Known>,
}

#[derive(Clone, Debug, Default)]
struct Known {
    classes: Vec<Class>,
    ids: FxHashMap<Signature, ClassId>,
    /// The same classes by a key that is quicker to make, where one can be.
    short_ids: FxHashMap<u64, ClassId>,
    /// For each set of admissible classes, its place among the `contests`.
    winners: FxHashMap<Box<[ClassId]>, usize>,
    contests: Vec<Contest>,
    /// For a spread of candidates with few matches, and the patterns of those that it holds, the patterns that are legal.
    spreads: FxHashMap<(u64, u32), u32>,
    /// How many entries it has made, of all kinds.
    size: usize,
}

/// A whole signature, unsorted, as one number, if it fits. The first part is never zero, so no two come to the same.
#[inline(always)]
fn short_key(operation: OperationId, cause: Cause, matches: &[Match], lane: Lanes) -> Option<u64> {
    let mut key = u64::from(operation.0) << 2 | 2 | u64::from(cause == Cause::Choice);
    let mut excess = key >> PART_BITS;
    for Match { mark, .. } in matches.iter().filter(|found| found.lanes & lane != 0) {
        excess |= key >> (u64::BITS - PART_BITS) | u64::from(mark.seniority | mark.rule.0 >> PART_BITS);
        key = key << PART_BITS | u64::from(mark.rule.0);
    }
    (excess == 0).then_some(key)
}

/// The most matches that a spread can have, and be remembered whole.
const SPREAD_MATCHES: usize = 4;

/// An operation and all the rules that match any of a spread, as one number, if they fit.
#[inline(always)]
fn spread_key(operation: OperationId, matches: &[Match], weighs: bool) -> Option<u64> {
    let mut key = u64::from(operation.0) << 2 | 2 | u64::from(weighs);
    let mut excess = operation.0 >> (PART_BITS - 2) | u32::from(matches.len() > SPREAD_MATCHES);
    for Match { mark, .. } in matches {
        excess |= mark.seniority | mark.rule.0 >> PART_BITS;
        key = key << PART_BITS | u64::from(mark.rule.0);
    }
    (excess == 0).then_some(key)
}

impl Memory {
    /// Call it between moves, when no [`ClassId`] is held.
    #[inline(always)]
    pub fn make_room(&mut self) {
        if self.known.size > CAPACITY {
            self.forget();
        }
    }

    #[cold]
    fn forget(&mut self) {
        *self = Memory { forgetful: self.forgetful, runs: self.runs, ..Memory::default() };
    }

    fn learning(&mut self) -> &mut Known {
        Arc::make_mut(&mut self.known)
    }

    /// Runs the program, remembering nothing.
    pub fn decide(&mut self, code: &Code, classes: &[&Signature]) -> Vec<Verdict> {
        self.runs += 1;
        decide(code, classes)
    }

    /// The class of the candidate in one lane.
    #[inline]
    pub fn classify(
        &mut self,
        code: &Code,
        operation: OperationId,
        cause: Cause,
        matches: &[Match],
        lane: Lanes,
    ) -> ClassId {
        let key = short_key(operation, cause, matches, lane);
        match key.and_then(|key| self.known.short_ids.get(&key)) {
            Some(known) => *known,
            None => self.look_up(code, &signature(operation, cause, matches, lane), key),
        }
    }

    /// The class of an effect's step that these rules match.
    #[inline]
    pub fn classify_step(&mut self, code: &Code, operation: OperationId, matches: &[Match]) -> ClassId {
        self.classify(code, operation, Cause::Effect, matches, 1)
    }

    #[inline(never)]
    fn look_up(&mut self, code: &Code, signature: &Signature, key: Option<u64>) -> ClassId {
        let id = self.known.ids.get(signature).copied().unwrap_or_else(|| self.learn(code, signature));
        if self.forgetful {
            self.learning().classes[id.0 as usize].verdict = self.decide(code, &[signature]).pop().unwrap_or_default();
        } else if let Some(key) = key {
            self.learning().short_ids.insert(key, id);
            self.learning().size += 1;
        }
        id
    }

    #[cold]
    fn learn(&mut self, code: &Code, signature: &Signature) -> ClassId {
        let verdict = self.decide(code, &[signature]).pop().unwrap_or_default();
        let has_preferences = signature.marks.iter().any(|mark| code.rules[mark.rule].kind == RuleKind::Preference);
        let id = ClassId(self.known.classes.len() as u32);
        self.learning().classes.push(Class { signature: signature.clone(), verdict, has_preferences });
        self.learning().ids.insert(signature.clone(), id);
        self.learning().size += 1;
        id
    }

    #[inline]
    pub fn class(&self, id: ClassId) -> &Class {
        &self.known.classes[id.0 as usize]
    }

    /// Which of the `live` candidates are legal, given that they have no other rivals.
    #[inline(always)]
    pub fn legal_lanes(
        &mut self,
        code: &Code,
        operation: OperationId,
        matches: &[Match],
        live: Lanes,
        weighs: bool,
    ) -> Lanes {
        let key = spread_key(operation, matches, weighs);
        let (mut classes, mut patterns, mut left) = ([0; 1 << SPREAD_MATCHES], 0u32, live);
        while left != 0 && key.is_some() {
            let (lanes, pattern) = first_class(matches, left);
            classes[pattern as usize % classes.len()] = lanes;
            (patterns, left) = (patterns | 1u32.wrapping_shl(pattern), left & !lanes);
        }
        let Some(&(mut legal)) = key.and_then(|key| self.known.spreads.get(&(key, patterns))) else {
            return self.learn_spread(code, operation, matches, live, weighs, key.map(|key| (key, patterns)));
        };
        let mut lanes = 0;
        while legal != 0 {
            lanes |= classes[legal.trailing_zeros() as usize % classes.len()];
            legal &= legal - 1;
        }
        lanes
    }

    #[inline(never)]
    fn learn_spread(
        &mut self,
        code: &Code,
        operation: OperationId,
        matches: &[Match],
        mut live: Lanes,
        weighs: bool,
        key: Option<(u64, u32)>,
    ) -> Lanes {
        let mut classes = SmallVec::<[(ClassId, Lanes, u32); 8]>::new();
        while live != 0 {
            let (lanes, pattern) = first_class(matches, live);
            classes.push((self.classify(code, operation, Cause::Choice, matches, lanes), lanes, pattern));
            live &= !lanes;
        }
        let rivals = || classes.iter().map(|(id, ..)| *id).filter(|&id| self.class(id).verdict.admissible);
        let has_contest = weighs && rivals().any(|id| self.class(id).has_preferences);
        let contest = has_contest.then(|| rivals().collect()).and_then(|mut rivals| self.settle(code, &mut rivals));
        classes.retain(|(id, ..)| {
            contest.map_or(self.class(*id).verdict.legal, |at| self.contest(at).winners.contains(id))
        });
        if let Some(key) = key.filter(|_| !self.forgetful) {
            self.learning().spreads.insert(key, classes.iter().fold(0, |all, (.., pattern)| all | 1 << pattern));
            self.learning().size += 1;
        }
        classes.iter().fold(0, |all, (_, lanes, _)| all | lanes)
    }

    /// Settles admissible classes as rivals, if there are several. Give the answer to [`Memory::contest`].
    pub fn settle(&mut self, code: &Code, rivals: &mut Vec<ClassId>) -> Option<usize> {
        rivals.sort_unstable();
        rivals.dedup();
        let known = self.known.winners.get(&rivals[..]).copied();
        (rivals.len() > 1).then(|| known.unwrap_or_else(|| self.learn_contest(code, rivals)))
    }

    #[inline]
    pub fn contest(&self, settled: usize) -> &Contest {
        &self.known.contests[settled]
    }

    #[cold]
    fn learn_contest(&mut self, code: &Code, rivals: &[ClassId]) -> usize {
        self.runs += 1;
        let verdicts = decide(code, &rivals.iter().map(|&rival| &self.class(rival).signature).collect::<Vec<_>>());
        let mut contest = Contest::default();
        for (&rival, verdict) in rivals.iter().zip(verdicts) {
            if verdict.legal {
                contest.winners.push(rival);
            }
            contest.losers.extend(verdict.gives_way.iter().map(|(mark, _)| (rival, mark.rule)));
        }
        contest.losers.dedup();
        if !self.forgetful {
            let place = self.known.contests.len();
            self.learning().winners.insert(rivals.into(), place);
        }
        self.learning().contests.push(contest);
        self.learning().size += 1;
        self.known.contests.len() - 1
    }
}
