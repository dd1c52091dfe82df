//! Puts one move to the crepe program afresh, and keeps all that it derived.

use cardlaw_lang::ids::*;
use cardlaw_lang::program::*;
use cardlaw_lang::value::Value;

use crate::datalog::{Match, signature};
use crate::state::{Action, Asking, ELEMENTS, Instance, State};
use crate::tables::Role;
use crate::vm::{EvalContext, Examination, offered};
use crate::watch::{Evaluator, Sight};

impl EvalContext<'_> {
    /// Examines a player's choice. Rules are tested a move at a time here, and a spread at a time in a listing.
    pub(crate) fn examine(self, state: &State, action: Action) -> Examination {
        let (context, chain) = (self, self.chain(action));
        let matches = all_matches(context, state, &chain);
        let own = signature(action.operation, Cause::Choice, &matches, 1);
        let has_preferences =
            own.marks.iter().any(|mark| context.game.code().rules[mark.rule].kind == RuleKind::Preference);
        let mut classes =
            if has_preferences { self.classes(state.question.as_ref(), action.operation) } else { Vec::new() };
        classes.retain(|(.., admissible)| *admissible);
        let signatures: Vec<_> = classes.iter().map(|(_, signature, _)| signature).chain([&own]).collect();
        let verdict = self.meter.memory.borrow_mut().decide(context.game.code(), &signatures).pop().unwrap_or_default();
        let rivals = classes.into_iter().map(|(action, ..)| action).collect();
        Examination { chain, matches, verdict, rivals, in_doubt: Vec::new() }
    }
}

impl Sight<'_> {
    /// Examines a choice on what one seat can see. Where it cannot tell whether a rule matches, the move gets the
    /// benefit of the doubt, so whatever is still in its way can be told. `legal` are the moves that the seat is shown.
    pub(crate) fn examine(&self, action: Action, legal: &[Action]) -> Examination {
        let sight @ &Sight { context, state, .. } = self;
        if sight.seat.is_none() {
            return context.examine(state, action);
        }
        let (mut chain, code) = (context.chain(action), context.game.code());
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
            let (mut matches, in_doubt) = matches_in_sight(sight, &context.chain(rival));
            // Something permits it, even if out of sight.
            matches.push(Match::built_in(BuiltIn::Answer));
            let signature = signature_of(&matches, &in_doubt);
            if !signatures.contains(&signature) {
                signatures.push(signature);
                rivals.push(rival);
            }
        }
        signatures.push(signature_of(&matches, &in_doubt));
        let verdict = context
            .meter
            .memory
            .borrow_mut()
            .decide(code, &signatures.iter().collect::<Vec<_>>())
            .pop()
            .unwrap_or_default();
        Examination { chain, matches, verdict, rivals, in_doubt }
    }
}

fn roles(state: &State, action: &Action) -> &'static [Role] {
    let is_answer = state.question.is_some() || action.operation.belongs_to_effects();
    if state.question.as_ref().is_some_and(|open| open.builds_set || matches!(open.asking, Asking::Order)) {
        &[]
    } else if is_answer {
        &[Role::Limit]
    } else {
        &[Role::Permit, Role::Limit]
    }
}

fn all_matches(context: EvalContext, state: &State, chain: &[Action]) -> Vec<Match> {
    let mut matches: Vec<Match> = built_in_matches(context, state, chain).into_iter().map(Match::built_in).collect();
    for &role in roles(state, &chain[0]) {
        context.match_choice(chain, role, &mut matches);
    }
    matches
}

/// The matches that a seat can see for itself, and the rules that it cannot judge.
fn matches_in_sight(sight: &Sight, chain: &[Action]) -> (Vec<Match>, Vec<Instance>) {
    let (Sight { context, state, .. }, mut in_doubt) = (sight, Vec::new());
    let mut matches = all_matches(*context, state, chain);
    let known = sight.known_links(chain);
    matches.retain(|found| match context.game.code().rules[found.instance.rule].built_in() {
        _ if found.level >= known => false,
        Some(BuiltIn::NothingToMove) => known == chain.len(),
        Some(BuiltIn::CannotPay | BuiltIn::DeadEnd) => known == chain.len() && sight.shortfall(chain).is_some(),
        _ => sight.knows_of(found.instance) && sight.can_judge(found.instance, &chain[found.level]),
    });
    for (level, action) in chain.iter().enumerate() {
        for &role in roles(state, &chain[0]) {
            let mut weigh = |instance: Instance| {
                let rule = &context.game.code().rules[instance.rule];
                let counts = rule.cause != Some(Cause::Effect) && rule.built_in().is_none() && sight.knows_of(instance);
                if counts && (level >= known || !sight.can_judge(instance, action)) {
                    in_doubt.push(instance);
                }
            };
            context.in_force(action.operation, role, &mut weigh);
            if level < known {
                action.items().for_each(|item| context.about_itself(item, action.operation, role, &mut weigh));
            }
        }
    }
    (matches, in_doubt)
}

/// The built-in rules that a listing honours by never forming such a candidate.
fn built_in_matches(context: EvalContext, state: &State, chain: &[Action]) -> Vec<BuiltIn> {
    let (EvalContext { game, world, .. }, action, question) = (context, &chain[0], state.question.as_ref());
    let is_answer = action.operation.belongs_to_effects();
    let is_offered = offered(context, question).contains(&action.operation);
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
                found.extend(objections_to_pick(context, state, picked));
            }
        }
        Some(_) => {}
        None if is_answer => found.push(BuiltIn::NoQuestion),
        None if game.code().has_shortcuts(action.operation) => found.push(BuiltIn::HasShortcuts),
        None => {
            found.extend(context.unoffered_argument(action).map(|_| BuiltIn::NotOffered));
            found.extend(context.has_nothing_to_move(chain).then_some(BuiltIn::NothingToMove));
            found.extend(context.shortfall(chain).map(|_| BuiltIn::CannotPay));
        }
    }
    found
}

impl EvalContext<'_> {
    /// The place of an argument that players are never offered, unless its declared type already rules it out.
    pub fn unoffered_argument(self, action: &Action) -> Option<usize> {
        let offered = self.game.schema().opener_of(action.operation).unwrap_or(action.operation);
        (1..self.game.schema().operations[offered].len()).filter(|_| self.game.offered.contains(&offered)).find(
            |&position| {
                let (value, declared) =
                    (action.arguments[position], &self.game.schema().operations[action.operation][position]);
                let is_checked = !value.is_empty() && (declared.has_range() || matches!(declared.sort, Sort::Item(_)));
                !is_checked && self.world.domain(self.game, action.operation, position).binary_search(&value).is_err()
            },
        )
    }
}

/// Why a value is not among the open pick's candidates.
fn objections_to_pick(context: EvalContext, state: &State, value: Value) -> Vec<BuiltIn> {
    let (Some(frame), Some((pick, eval))) = (state.asker(), Evaluator::open_pick(context, state, value)) else {
        return vec![BuiltIn::OutsidePick];
    };
    let Selection { among, element, condition, .. } = &pick.selection;
    let is_among = eval.is_among(value, among);
    let is_alike = is_among || context.game.schema().is_of(value, among.ty.sort);
    eval.set(*element, value);
    let objections = [
        (BuiltIn::OutsidePick, !is_among),
        (BuiltIn::FailsPickCondition, is_alike && condition.as_ref().is_some_and(|condition| !eval.holds(condition))),
        (BuiltIn::AlreadyPicked, state.named_lists(frame)[ELEMENTS].contains(&value)),
    ];
    objections.into_iter().filter(|(_, holds)| *holds).map(|(objection, _)| objection).collect()
}
