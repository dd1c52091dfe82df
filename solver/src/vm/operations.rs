//! The stages of an operation that are more than matching: verdicts, open arguments, history and bodies.

use cardlaw_lang::ids::*;
use cardlaw_lang::program::parameter::{CARD, DESTINATION, EFFECT};
use cardlaw_lang::program::*;
use cardlaw_lang::value::Value;

use super::machine::context;
use crate::compile::{Label, Link, Site, Slot};
use crate::datalog::Match;
use crate::state::{
    Action, Asking, Captured, Chain, Cited, Counted, Entry, Lack, Lineage, Operation, Paying, Question,
};
use crate::vm::Machine;

impl Machine<'_> {
    pub(super) fn chain_at(&self, links: &[Link]) -> Chain {
        links.iter().map(|link| link.action(self.slots())).collect()
    }

    pub(super) fn operation(&self, site: &Site) -> Operation {
        let circumstances = site.circumstances.unwrap_or(self.frame().circumstances);
        Operation { chain: self.chain_at(&site.links[..=site.level]), cause: site.cause, circumstances }
    }

    /// Has crepe decide a step by its matches. Logs it if it is blocked, and spends the `once` rules that had a say.
    #[inline(never)]
    pub(super) fn judge(&mut self, site: &Site, tries_cost: bool) -> bool {
        let (game, operation, mut matches) =
            (self.game, site.links[0].operation, std::mem::take(&mut self.scratch.listing.matches));
        let (context, is_payment) = (context!(self), self.frame().paying != Paying::No);
        let mut passes = context.passes(operation, &matches);
        // A cost inside another is tried as part of that one, and the operation on trial goes on to fall short itself.
        let is_on_trial = self.trial.is_running() && self.state.frames.len() == 1;
        if passes
            && tries_cost
            && !is_payment
            && !is_on_trial
            && context.step_shortfall(&self.chain_at(&site.links), site.cause).is_some()
        {
            matches.push(Match::built_in(BuiltIn::CannotPay));
            passes = context.passes(operation, &matches);
        }
        let is_noticed =
            is_payment || self.log.is_some() || self.census.is_some() || !self.state.world.added.is_empty();
        if is_noticed && !matches.is_empty() {
            let examination = context.examine_alone(&self.chain_at(&site.links), Cause::Effect, matches.clone());
            let spent = examination.spent(context);
            if let Some(census) = &mut self.census {
                examination.verdict.blocked_by.iter().for_each(|mark| census.note_rule(mark.rule, 1));
            }
            if let Some(&Match { level, instance, .. }) = examination.blockers().next() {
                let operation = self.operation(site);
                self.log_deed(&operation, |performed, state| {
                    Entry::Blocked(performed, Cited::new(game, state, instance))
                });
                self.fall_short(|_| Lack::Blocked(examination.chain[level], instance));
            }
            self.end_rules(|added| spent.contains(&added.serial));
        }
        matches.clear();
        self.scratch.listing.matches = matches;
        passes
    }

    /// Of the sub-zones or effects that the rules let through, takes the only one, or asks if there are several. Gives
    /// whether it has asked.
    #[inline(never)]
    pub(super) fn settle_argument(&mut self, site: &Site, answered: Label) -> bool {
        let (context, last, mut chain) = (self.context(), site.level, self.chain_at(&site.links));
        let (action, schema) = (chain[last], self.game.schema());
        let (position, mut open): (usize, Vec<Value>) = match action.arguments[DESTINATION].zone() {
            Some(parent) if action.operation == OperationId::MOVE => {
                let leaves = schema.zones[parent].leaves.iter().map(|&leaf| Value::from(leaf));
                (DESTINATION, leaves.filter(|&leaf| context.world.is_present(self.game, leaf)).collect())
            }
            _ if action.operation == OperationId::MOVE => return false,
            _ => {
                let mut labels = Vec::new();
                for option in context.options_of(action.arguments[CARD]) {
                    // A card's only effect of its own needs no label, whatever it has gained.
                    if option.label.is_empty() {
                        return false;
                    }
                    labels.extend(Some(option.label).filter(|label| !labels.contains(label)));
                }
                (EFFECT, labels)
            }
        };
        open.retain(|&value| {
            chain[last].arguments[position] = value;
            let mut matches = context.match_step(&chain, site.cause, Some(last));
            if context.passes(chain[0].operation, &matches) && context.step_shortfall(&chain, site.cause).is_some() {
                matches.push(Match::built_in(BuiltIn::CannotPay));
            }
            context.passes(chain[0].operation, &matches)
        });
        let Some(&first) = open.first() else { return false };
        if open.len() > 1 {
            let Some(player) = action.player() else { return false };
            let question = Question::new(Asking::Pick { reason: None, may_finish: false }, open, Default::default());
            self.ask(player, Question { about: Some(action), answered: answered.0, ..question });
            if !self.moves.is_empty() {
                return true;
            }
            self.close_question();
        }
        self.set(site.links[last].arguments[position], first);
        false
    }

    /// Counts an event that matched a history pattern. The values to keep lie from `first` on.
    #[inline]
    pub(super) fn record(&mut self, counter: CounterId, first: Slot, level: usize, site: &Site) {
        let (game, first) = (self.game, self.frame().first_slot as usize + first.index());
        let tally = self.state.world.record(game, counter, &self.state.slots[first..]);
        if self.log.is_some() {
            let operation = self.operation(site);
            let (action, arriving) = (operation.chain[level], self.state.arrival(game, &operation));
            let seen_by =
                self.state.witnesses_of(game, &action.arguments) | arriving.map_or(Seats::NONE, |(_, seats)| seats);
            if let Some(log) = &mut self.log {
                log.count(Counted { tally, action, seen_by });
            }
        }
    }

    /// Starts the body that an operation runs, and gives whether it has one.
    #[inline(always)]
    pub(super) fn enter_body(&mut self, action: &Action, lineage: Lineage, paying: Paying) -> bool {
        let context = context!(self);
        let Some(body) = context.body_of(action) else { return false };
        let (registers, wording) = context.names_in_body(action);
        let kept = (!wording.is_empty()).then(|| Captured { wording: wording.to_vec(), ..Captured::default() });
        self.start_effect(body, &registers, kept.as_ref(), lineage).paying = paying;
        true
    }
}
