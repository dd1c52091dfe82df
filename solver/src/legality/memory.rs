//! Remembers what the crepe program said, so that it runs once for each kind of situation and not at every decision.

use cardlaw_lang::ids::{OperationId, RuleId};
use cardlaw_lang::program::{Cause, Code, RuleKind};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::datalog::{Signature, Verdict, decide};
use super::matching::{Match, signature};

/// Past this many entries, all is forgotten.
const CAPACITY: usize = 1 << 15;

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
    classes: Vec<Class>,
    ids: FxHashMap<Signature, ClassId>,
    /// By operation, the class of a step that no rule matches: the commonest question by far.
    unopposed: Vec<Option<ClassId>>,
    /// For each set of admissible classes, its place among the `contests`.
    winners: FxHashMap<Box<[ClassId]>, usize>,
    contests: Vec<Contest>,
}

impl Memory {
    /// Call between questions, when no [`ClassId`] is held.
    #[inline]
    pub fn make_room(&mut self) {
        if self.forgetful || self.classes.len() + self.winners.len() > CAPACITY {
            self.classes.clear();
            self.ids.clear();
            self.unopposed.clear();
            self.winners.clear();
            self.contests.clear();
        }
    }

    /// Runs the program, remembering nothing.
    pub fn decide(&mut self, code: &Code, classes: &[&Signature]) -> Vec<Verdict> {
        self.runs += 1;
        decide(code, classes)
    }

    #[inline]
    pub fn classify(&mut self, code: &Code, signature: &Signature) -> ClassId {
        self.ids.get(signature).copied().unwrap_or_else(|| self.learn(code, signature))
    }

    /// The class of an effect's step that these rules match.
    #[inline]
    pub fn classify_step(&mut self, code: &Code, operation: OperationId, matches: &[Match]) -> ClassId {
        if let ([], Some(Some(known))) = (matches, self.unopposed.get(operation.index())) {
            return *known;
        }
        let id = self.classify(code, &signature(operation, Cause::Effect, matches, 1));
        if matches.is_empty() {
            self.unopposed.resize(code.acts.len(), None);
            self.unopposed[operation.index()] = Some(id);
        }
        id
    }

    #[cold]
    fn learn(&mut self, code: &Code, signature: &Signature) -> ClassId {
        let verdict = self.decide(code, &[signature]).pop().unwrap_or_default();
        let has_preferences = signature.marks.iter().any(|mark| code.rules[mark.rule].kind == RuleKind::Preference);
        let id = ClassId(self.classes.len() as u32);
        self.classes.push(Class { signature: signature.clone(), verdict, has_preferences });
        self.ids.insert(signature.clone(), id);
        id
    }

    #[inline]
    pub fn class(&self, id: ClassId) -> &Class {
        &self.classes[id.0 as usize]
    }

    /// Settles `rivals`, which are sorted and have no repeats. Give the answer to [`Memory::contest`].
    #[inline]
    pub fn settle(&mut self, code: &Code, rivals: &[ClassId]) -> usize {
        self.winners.get(rivals).copied().unwrap_or_else(|| self.learn_contest(code, rivals))
    }

    #[inline]
    pub fn contest(&self, settled: usize) -> &Contest {
        &self.contests[settled]
    }

    #[cold]
    fn learn_contest(&mut self, code: &Code, rivals: &[ClassId]) -> usize {
        self.runs += 1;
        let verdicts = decide(code, &rivals.iter().map(|&rival| &self.class(rival).signature).collect::<Vec<_>>());
        let mut contest = Contest::default();
        for (&rival, verdict) in rivals.iter().zip(verdicts) {
            contest.winners.extend(verdict.legal.then_some(rival));
            contest.losers.extend(verdict.gives_way.iter().map(|(mark, _)| (rival, mark.rule)));
        }
        contest.losers.dedup();
        self.winners.insert(rivals.into(), self.contests.len());
        self.contests.push(contest);
        self.contests.len() - 1
    }
}
