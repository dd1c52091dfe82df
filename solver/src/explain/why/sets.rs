//! Why an answer to `picks … such that` is a dead end.

use cardlaw_lang::english::sentence;
use cardlaw_lang::ids::OperationId;
use cardlaw_lang::limits;
use cardlaw_lang::program::*;
use cardlaw_lang::value::Value;

use super::Narrator;
use super::{Explainer, Reason, ReasonKind};
use crate::position::Solver;
use crate::state::{Action, FIRST_OWN_LIST, Lack, RESULTS, SetFailure, Shortfall};
use crate::watch::Evaluator;
use crate::watch::phrasing::Phraser;

impl Explainer<'_> {
    /// Gives nothing if it is a cost that makes the answer a dead end.
    pub(super) fn no_set(&self, dead_end: &Shortfall, answer: &Action) -> Option<Reason> {
        let state = &self.reader.position.state;
        let (frame, (pick, eval)) = state.asker().zip(Evaluator::open_pick(self.context, state, Value::EMPTY))?;
        let (Lack::Set(failure), Some(set)) =
            (dead_end.lack, pick.set.as_ref().filter(|set| set.condition.span == dead_end.span))
        else {
            return None;
        };
        let mut lists = state.named_lists(frame)[FIRST_OWN_LIST..].to_vec();
        lists[set.slot].clone_from(&state.named_lists(frame)[RESULTS]);
        lists[set.slot].extend(Some(answer.arguments[parameter::CARD]).filter(|value| !value.is_empty()));
        let (members, mut eval) = (&lists[set.slot], eval.clone());
        eval.lists = &lists;
        let (names, fewest) =
            (self.reader.names(members, pick.selection.among.ty.sort), eval.value(&set.fewest).number().unwrap_or(0));
        let mut details = Vec::new();
        // The names of the effect would stand for the picks so far, and the demand is of the whole set.
        let unnamed = Evaluator::new(self.context);
        let wanted = Phraser::new(self.sight, &unnamed, self.reader.you()).unbound().clause(&set.condition, true);
        let mut demand = set.taker.is_none().then(|| format!("they must be such that {wanted}"));
        if (members.len() as i64) < fewest {
            details.push(format!("a set needs at least {fewest}, and this is {}", members.len()));
        }
        if let Some(operation) = set.taker.filter(|_| !members.is_empty()) {
            let objections = self.objections_to_set(operation, members);
            demand = objections.first().cloned();
            details.extend(objections.iter().map(|objection| format!("as it stands: {objection}")));
        } else if !members.is_empty() && !eval.holds(&set.condition) {
            let account = Narrator::new(self.reader, self.sight, eval, &[]).account(&set.condition);
            details.push(format!("as it stands: {}", account.facts.join("; ")));
        }
        let demand = demand.map(|demand| format!(". {}", sentence(&demand))).unwrap_or_default();
        let message = match failure {
            SetFailure::NoSet if self.reader.is_plain() => format!("no set that fits holds {names}{demand}"),
            SetFailure::Unfinished if self.reader.is_plain() => format!("you cannot stop with {names}{demand}"),
            SetFailure::NoSet => format!("the pick could not be completed: no set that fits holds {names}"),
            SetFailure::GaveUp => {
                format!(
                    "the search gave up: none of the first {} sets that it tried both fits and holds {names}",
                    limits::SETS
                )
            }
            SetFailure::Unfinished => format!("the pick cannot end with {names}"),
        };
        Some(Reason { span: dead_end.span.placed(), details, ..Reason::plain(ReasonKind::Requirement, message) })
    }

    /// What would be in the way of the move that is being built, were it made with these alone.
    fn objections_to_set(&self, operation: OperationId, members: &[Value]) -> Vec<String> {
        let mut position = self.reader.position.clone();
        let (action, _) = position.state.opened_move(self.context.game, operation);
        position.state.question = None;
        let action = position.holding(action, members);
        let reasons = position
            .explain_in(&mut Solver::default(), action, self.reader.seat, self.reader.voice)
            .map(|answer| answer.reasons);
        reasons.unwrap_or_default().into_iter().map(|reason| reason.message).collect()
    }
}
