//! Puts one move to the crepe program afresh, and keeps all that it derived.

use cardlaw_lang::ids::*;
use cardlaw_lang::program::*;

use super::Solver;
use super::datalog::{Mark, Verdict};
use super::listing::operations;
use super::matching::{Candidates, Match, signature};
use crate::action::{Action, Chain};
use crate::eval::Scene;
use crate::in_force::{Instance, Role, Source};
use crate::run::{Asking, State};
use crate::secrets::Sight;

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
    pub fn spent(&self, scene: Scene) -> Vec<u64> {
        let oldest = |helpers: Vec<&Match>| {
            let serial = |found: &&Match| match found.instance.source {
                Source::Added(serial) if scene.is_single_use(found.instance.source) => Some(serial),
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
        lifters.chain([self.permissions(scene.game.code()).collect()]).filter_map(oldest).collect()
    }
}

impl Solver {
    /// Examines a player's choice. Rules are tested a move at a time here, and a spread at a time in a listing.
    pub(crate) fn examine(&mut self, scene: Scene, state: &State, action: Action) -> Examination {
        let chain = scene.chain(action);
        let matches = all_matches(scene, state, &chain);
        let own = signature(action.operation, Cause::Choice, &matches, 1);
        let has_preferences =
            own.marks.iter().any(|mark| scene.game.code().rules[mark.rule].kind == RuleKind::Preference);
        let mut classes =
            if has_preferences { self.classes(scene, state.question.as_ref(), action.operation) } else { Vec::new() };
        classes.retain(|(.., admissible)| *admissible);
        let signatures: Vec<_> = classes.iter().map(|(_, signature, _)| signature).chain([&own]).collect();
        let verdict = self.memory.decide(scene.game.code(), &signatures).pop().unwrap_or_default();
        let rivals = classes.into_iter().map(|(action, ..)| action).collect();
        Examination { chain, matches, verdict, rivals, in_doubt: Vec::new() }
    }

    /// Examines a choice on what one seat can see. Where it cannot tell whether a rule matches, the move gets the
    /// benefit of the doubt, so whatever is still in its way can be told. `legal` are the moves that the seat is shown.
    pub(crate) fn examine_in_sight(&mut self, sight: &Sight, action: Action, legal: &[Action]) -> Examination {
        let Sight { scene, state, .. } = *sight;
        if sight.seat.is_none() {
            return self.examine(scene, state, action);
        }
        let (mut chain, code) = (scene.chain(action), scene.game.code());
        let (matches, in_doubt) = matches_in_sight(sight, &chain);
        chain.truncate(sight.known_links(&chain));
        let signature_of = |matches: &[Match], in_doubt: &[Instance]| {
            let helpful = in_doubt.iter().filter(|instance| {
                matches!(code.rules[instance.rule].kind, RuleKind::Permission | RuleKind::Exemption(_))
            });
            let assumed = helpful.map(|&instance| Match::of(instance));
            signature(action.operation, Cause::Choice, &matches.iter().copied().chain(assumed).collect::<Vec<_>>(), 1)
        };
        let (mut rivals, mut signatures) = (Vec::new(), Vec::new());
        let has_preferences = matches.iter().any(|found| code.rules[found.instance.rule].kind == RuleKind::Preference);
        for &rival in legal.iter().filter(|rival| has_preferences && rival.operation == action.operation) {
            let (mut matches, in_doubt) = matches_in_sight(sight, &scene.chain(rival));
            // Something permits it, even if out of sight.
            matches.push(Match::built_in(BuiltIn::Answer));
            let signature = signature_of(&matches, &in_doubt);
            if !signatures.contains(&signature) {
                signatures.push(signature);
                rivals.push(rival);
            }
        }
        signatures.push(signature_of(&matches, &in_doubt));
        let verdict = self.memory.decide(code, &signatures.iter().collect::<Vec<_>>()).pop().unwrap_or_default();
        Examination { chain, matches, verdict, rivals, in_doubt }
    }
}

fn roles(state: &State, action: &Action) -> &'static [Role] {
    let is_answer = state.question.is_some() || action.operation.belongs_to_effects();
    if state.question.as_ref().is_some_and(|open| matches!(open.asking, Asking::Order)) {
        &[]
    } else if is_answer {
        &[Role::Limit]
    } else {
        &[Role::Permit, Role::Limit]
    }
}

fn all_matches(scene: Scene, state: &State, chain: &[Action]) -> Vec<Match> {
    let mut matches: Vec<Match> = built_in_matches(scene, state, chain).into_iter().map(Match::built_in).collect();
    for &role in roles(state, &chain[0]) {
        scene.match_rules(&Candidates::one(chain, Cause::Choice), role, |_, _| true, &mut matches);
    }
    matches
}

/// The matches that a seat can see for itself, and the rules that it cannot judge.
fn matches_in_sight(sight: &Sight, chain: &[Action]) -> (Vec<Match>, Vec<Instance>) {
    let (Sight { scene, state, .. }, mut in_doubt) = (sight, Vec::new());
    let mut matches = all_matches(*scene, state, chain);
    let known = sight.known_links(chain);
    matches.retain(|found| match scene.game.code().rules[found.instance.rule].built_in() {
        _ if found.level >= known => false,
        Some(BuiltIn::NothingToMove) => known == chain.len(),
        Some(BuiltIn::CannotPay | BuiltIn::DeadEnd) => known == chain.len() && sight.shortfall(chain).is_some(),
        _ => sight.knows_of(found.instance) && sight.can_judge(found.instance, &chain[found.level]),
    });
    for (level, action) in chain.iter().enumerate() {
        for &role in roles(state, &chain[0]) {
            let mut weigh = |instance: Instance| {
                let rule = &scene.game.code().rules[instance.rule];
                let counts = rule.cause != Some(Cause::Effect) && rule.built_in().is_none() && sight.knows_of(instance);
                if counts && (level >= known || !sight.can_judge(instance, action)) {
                    in_doubt.push(instance);
                }
            };
            scene.in_force(action.operation, role, &mut weigh);
            if level < known {
                action.items().for_each(|item| scene.about_itself(item, action.operation, role, &mut weigh));
            }
        }
    }
    (matches, in_doubt)
}

/// The built-in rules that a listing honours by never forming such a candidate.
fn built_in_matches(scene: Scene, state: &State, chain: &[Action]) -> Vec<BuiltIn> {
    let (Scene { game, world, .. }, action, question) = (scene, &chain[0], state.question.as_ref());
    let is_answer = action.operation.belongs_to_effects();
    let is_offered = operations(scene, question).any(|offered| offered == action.operation);
    let mut found = Vec::new();
    // An answer out of season is refused for that, and not for want of a permission.
    found.extend((question.is_some() || is_answer).then_some(BuiltIn::Answer));
    if question.is_none() && world.phase() == StateId::END {
        found.push(BuiltIn::GameOver);
    } else if action.player() != Some(world.deciding()) {
        found.push(BuiltIn::NotDeciding);
    }
    match question.map(|question| (question, question.asking)) {
        Some((_, Asking::Pick { .. })) if !is_offered && action.operation == OperationId::DONE => {
            found.push(BuiltIn::MustPickMore)
        }
        Some(_) if !is_offered => found.push(BuiltIn::QuestionOpen),
        Some((question, _)) if question.dead_end(action).is_some() => found.push(BuiltIn::DeadEnd),
        Some((question, Asking::Order))
            if !question
                .candidates
                .iter()
                .any(|&value| *action == Action::new(OperationId::PICK, &[action.arguments[0], value])) =>
        {
            found.push(BuiltIn::OutsidePick)
        }
        Some((question, Asking::Pick { reason, .. })) if action.operation == OperationId::PICK => {
            let picked = action.arguments[parameter::CARD];
            found.extend((action.arguments[parameter::REASON] != reason.into()).then_some(BuiltIn::NotOffered));
            if !question.candidates.contains(&picked) {
                found.extend(state.objections_to_pick(scene, picked));
            }
        }
        Some(_) => {}
        None if is_answer => found.push(BuiltIn::NoQuestion),
        None if game.code().has_shortcuts(action.operation) => found.push(BuiltIn::HasShortcuts),
        None => {
            found.extend(scene.unoffered_argument(action).map(|_| BuiltIn::NotOffered));
            found.extend(scene.has_nothing_to_move(chain).then_some(BuiltIn::NothingToMove));
            found.extend(chain.last().and_then(|last| scene.shortfall(last)).map(|_| BuiltIn::CannotPay));
        }
    }
    found
}

impl Scene<'_> {
    /// The place of an argument that players are never offered, unless its declared type already rules it out.
    pub fn unoffered_argument(self, action: &Action) -> Option<usize> {
        let offer = self.game.offers.free.iter().find(|offer| offer.operation == action.operation)?;
        let domains = offer.domains(self);
        (1..=domains.len()).find(|&position| {
            let (value, declared) =
                (action.arguments[position], &self.game.schema().operations[action.operation][position]);
            let is_checked = !value.is_empty() && (declared.range.is_some() || matches!(declared.sort, Sort::Item(_)));
            !is_checked && domains[position - 1].binary_search(&value).is_err()
        })
    }

    /// Whether a shortcut computes its card as `empty`, and no trigger is there to do something about it.
    pub fn has_nothing_to_move(self, chain: &[Action]) -> bool {
        let Some((inner, shortcuts)) = chain.split_last() else { return false };
        let steps_in = |action: &Action| {
            [Role::Instead, Role::Before]
                .into_iter()
                .any(|role| !self.triggers(action, || *inner, Cause::Choice, role).is_empty())
        };
        inner.moves_nothing() && !shortcuts.iter().any(steps_in)
    }
}
