//! What a rule that has had no event is waiting for.

use super::inquiry::{names_event, subject_of};
use super::{Happening, Historian, undated};
use crate::explain::Reader;
use crate::state::Entry;
use crate::vm::Meter;
use crate::watch::Evaluator;
use crate::watch::phrasing::Phraser;
use cardlaw_lang::english::list;
use cardlaw_lang::ids::*;
use cardlaw_lang::program::*;
use cardlaw_lang::value::Value;

/// A player is not given a condition with more parts than this.
const MOST_TESTS: usize = 2;

impl Historian<'_> {
    /// What a rule that has had no event is waiting for.
    pub(super) fn waiting(&self, id: RuleId, title: &str) -> Happening {
        let (game, rule, meter) = (self.teller.game, &self.teller.game.code().rules[id], Meter::default());
        let sight = &Reader::new(self.position, self.seat).sight(self.position.context(&meter));
        let eval = &Evaluator::new(sight.context);
        let phraser = Phraser::new(sight, eval, None).unbound();
        let card = if let Home::Card(card, _) = rule.home { game.schema().printed_card(card) } else { None };
        let this = card.and_then(|card| game.schema().texts.find(game.schema().cards.name(card))).map(Value::from);
        let given = |at: usize| {
            rule.about
                .conjuncts()
                .iter()
                .filter_map(subject_of)
                .find(|(own, _)| *own == at)
                .and_then(|(_, value)| value.or(this))
        };
        let is_telling =
            |test: &&Expr| !names_event(rule, test) && !matches!(test.kind, ExprKind::Unary(Unary::IsOf(_), _));
        // A long condition is no answer for a player, who gets the rule's own words or the simple part of it.
        let all: Vec<&Expr> = rule.about.conjuncts().iter().filter(is_telling).collect();
        let told: Vec<&Expr> = match self.seat {
            Some(_) => all.iter().copied().filter(|test| is_simple(test)).take(MOST_TESTS).collect(),
            None => all.clone(),
        };
        let is_brief = told.len() < all.len();
        let tests = list(told.into_iter().map(|test| phraser.clause(test, true)), "and");
        let during = if tests.is_empty() { String::new() } else { format!(" while {tests}") };
        let is_choice = |&at: &usize| {
            matches!(self.teller.entry(at), Entry::Did(performed) if performed.cause == Cause::Choice)
                && self.teller.is_seen(at)
        };
        let words = match rule.kind {
            RuleKind::Check(check)
                if let [key] = &game.code().checks[check].keys[..]
                    && game.code().checks[check].is_watch() =>
            {
                format!("{title} waits for a change in {}, and {}", phraser.phrase(key), self.not_yet())
            }
            _ if game.schema().deck_operations.is_some_and(|own| own.contains(&rule.operation)) => {
                format!("{title} limits what a deck may hold, and has no part in play")
            }
            _ if let Some(saying) = self.saying(rule) => {
                format!("{title} says that {saying}. It has stopped none of your recent moves")
            }
            RuleKind::Check(_) if is_brief => {
                format!("{title} is checked after each step, and you have not seen it apply")
            }
            _ if is_brief => {
                let event = self.teller.event(rule.operation, given);
                format!("{title} may apply when {event}{during}, and you have not seen it do so")
            }
            RuleKind::Check(_) => format!("{title} waits until {tests}, and {}", self.not_yet()),
            _ => {
                let last = (0..self.teller.log.entries.len())
                    .rfind(is_choice)
                    .filter(|_| rule.timing().is_some())
                    .map(|at| format!("; in the last move, {}", self.teller.clause(at)));
                let (verb, event) = (
                    if rule.timing().is_some() { "waits until" } else { "matters only when" },
                    self.teller.event(rule.operation, given),
                );
                format!("{title} {verb} {event}{during}, and {}{}", self.not_yet(), last.unwrap_or_default())
            }
        };
        let dormancy = self.dormancy(id, "it").map(|words| format!(". {}", cardlaw_lang::english::sentence(&words)));
        Happening { is_idle: true, ..undated(&(words + &dormancy.unwrap_or_default())) }
    }

    fn not_yet(&self) -> &'static str {
        if self.seat.is_some() { "you have not seen that happen" } else { "that has not happened" }
    }
}

/// Whether a test reads well with no values in it.
fn is_simple(test: &Expr) -> bool {
    test.parts().iter().all(|part| match &part.kind {
        ExprKind::Search { .. } | ExprKind::Or(_) | ExprKind::If(_) => false,
        ExprKind::Binary(Binary::Order(_) | Binary::HasType, sides) => sides[1].as_constant().is_some(),
        _ => true,
    })
}
