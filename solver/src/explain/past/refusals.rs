//! The last effect or move that a rule stopped.

use super::inquiry::{instances, standing_for};
use super::{Happening, Historian, undated};
use crate::explain::Reader;
use crate::explain::why::{Narrator, ReasonKind};
use crate::position::{Position, Solver};
use crate::state::{Action, Entry};
use crate::vm::{Meter, offered};
use crate::watch::Evaluator;
use cardlaw_lang::ids::*;
use cardlaw_lang::program::*;
use cardlaw_lang::value::Value;

/// So many moves are put to the rules at each decision, in looking for one that a rule stopped.
const MOST_TRIED: usize = 4;

impl Historian<'_> {
    pub(super) fn last_block(&self, id: RuleId) -> Option<Happening> {
        let teller = self.teller;
        let is_its = |&at: &usize| {
            matches!(teller.entry(at), Entry::Blocked(performed, rule) if rule.rule == id && teller.saw(rule.seen_by & performed.seen_by))
                && teller.is_seen(at)
        };
        (0..teller.log.entries.len()).rfind(is_its).map(|at| self.dated(at, &teller.clause(at)))
    }

    /// The last decision at which it stopped a move that something permitted.
    pub(super) fn last_refusal(&self, id: RuleId, title: &str) -> Option<Happening> {
        if matches!(self.teller.game.code().rules[id].kind, RuleKind::Permission | RuleKind::Exemption(_)) {
            return None;
        }
        let (mut solver, now) = (Solver::default(), self.position);
        let is_own = !now.moves().is_empty() && self.seat.is_none_or(|seat| seat == now.deciding());
        if let Some(words) = is_own.then(|| self.refusal(now, &mut solver, id)).flatten() {
            return Some(undated(&format!("{title} is stopping a move now: {words}")));
        }
        self.found.decisions.iter().rev().find_map(|(at, state)| {
            let words = self.refusal(&now.in_state(state), &mut solver, id)?;
            Some(self.dated(*at, &format!("{title} stops a move: {words}")))
        })
    }

    fn refusal(&self, position: &Position, solver: &mut Solver, id: RuleId) -> Option<String> {
        let (rule, player, question) =
            (&position.game.code().rules[id], position.deciding(), position.state.question.as_ref());
        let context = position.context(solver.meter());
        let is_met = |&operation: &OperationId| {
            position.game.code().chain(operation).any(|link| link == rule.operation)
                && context
                    .classes(question, operation)
                    .iter()
                    .any(|(_, class, _)| class.marks.iter().any(|mark| mark.rule == id))
        };
        let operations: Vec<OperationId> = offered(context, question).iter().copied().filter(is_met).collect();
        if operations.is_empty() {
            return None;
        }
        let (mut position, meter) = (position.clone(), Meter::default());
        if position.moves().is_empty() {
            position.run(solver, |machine| machine.close_question());
        }
        let sight = Reader::new(&position, Some(player)).sight(position.context(&meter));
        let bearers = instances(&Reader::new(&position, self.seat).sight(sight.context), id);
        let is_stopped = |action: &Action| {
            let (chain, demand) = (sight.context.chain(*action), rule.demand.as_ref());
            let bites = |eval: Evaluator| eval.holds(&rule.about) && demand.is_none_or(|demand| !eval.holds(demand));
            let link = chain.iter().find(|link| link.operation == rule.operation);
            !position.moves().contains(action)
                && link.is_some_and(|link| {
                    bearers.iter().any(|&own| {
                        bites(standing_for(sight.context, own, link))
                            && self.seat.is_none_or(|_| sight.can_judge(own, link))
                    })
                })
                && crate::explain::why::fewest_lacking(&sight, &chain)
                    == if question.is_some() { usize::MAX } else { 0 }
                && chain.last().is_none_or(|last| {
                    last.moved()
                        .is_none_or(|card| Value::from(position.location(card)) == last.arguments[parameter::SOURCE])
                })
        };
        let attempts = operations.into_iter().flat_map(|operation| position.every_attempt(operation));
        let mut attempts: Vec<Action> =
            attempts.filter(|action| action.items().all(|item| sight.sees(item.into()))).filter(is_stopped).collect();
        attempts.sort_by_cached_key(|action| position.move_words_for(action, self.seat));
        attempts.into_iter().take(MOST_TRIED).find_map(|action| {
            let answer = position.explain(solver, action, self.seat).ok().filter(|answer| !answer.legal)?;
            let is_unoffered = answer
                .reasons
                .iter()
                .any(|reason| matches!(reason.kind, ReasonKind::NoPermission | ReasonKind::BuiltIn));
            answer.reasons.iter().find(|reason| reason.span == Some(rule.span)).filter(|_| !is_unoffered)?;
            let reader = Reader::new(&position, self.seat).speaking_to(None);
            let (sight, link) = (
                reader.sight(sight.context),
                sight.context.chain(action).into_iter().find(|link| link.operation == rule.operation)?,
            );
            let eval = bearers
                .iter()
                .map(|&own| standing_for(sight.context, own, &link))
                .find(|eval| eval.holds(&rule.about))?;
            let grounds =
                Narrator::new(reader, &sight, eval, &position.game.schema().operations[link.operation]).grip(rule);
            Some(format!(
                "{player} cannot {}{}",
                reader.order(&action),
                grounds.map(|own| format!(", since {own}")).unwrap_or_default()
            ))
        })
    }
}
