//! When a trigger last ran, and what came of it.

use super::{Happening, Historian};
use crate::state::Entry;
use cardlaw_lang::ids::*;

/// So many of the things that came of a trigger are told.
const MOST_OUTCOMES: usize = 3;

impl Historian<'_> {
    pub(super) fn last_run(&self, id: RuleId) -> Option<Happening> {
        let is_its = |&at: &usize| {
            let is_seen = |card: &Option<ItemId>| {
                if card.is_some() {
                    self.teller.is_seen(at)
                } else {
                    !self.found.clouded.contains(&at) || self.is_evident(at)
                }
            };
            matches!(self.teller.entry(at), Entry::Ran { rule, card, .. } if rule.rule == id && self.teller.saw(rule.seen_by) && is_seen(card))
        };
        let at = (0..self.teller.log.entries.len()).rfind(is_its)?;
        Some(self.traced(at, &(self.firing(at).0 + &self.outcome(at))))
    }

    /// Whether the first thing that came of a trigger shows the seat that it ran.
    fn is_evident(&self, start: usize) -> bool {
        let next = start + 1;
        next < self.teller.log.entries.len()
            && self.parent(next) == Some(start)
            && self.teller.is_seen(next)
            && self.may_name(start, next)
    }

    /// ", and then P1's Life falls by 2 to 18".
    pub(super) fn outcome(&self, start: usize) -> String {
        let (teller, mut parts) = (self.teller, vec![start]);
        // An effect that goes on the stack does its work when that resolves.
        let mut entries = Vec::new();
        for at in start + 1..teller.log.entries.len() {
            let entry = if let Entry::Did(performed) = teller.entry(at) { performed.chain[0].entry() } else { None };
            let is_part = self.parent(at).is_some_and(|parent| parts.binary_search(&parent).is_ok());
            if !matches!(teller.entry(at), Entry::Ran { .. })
                && (is_part || entry.is_some_and(|entry| entries.contains(&entry)))
            {
                parts.push(at);
                entries.extend(entry);
            }
        }
        let is_told = |&at: &usize| teller.is_seen(at) && !teller.is_machinery(at, false);
        let mut told: Vec<usize> = parts[1..].iter().copied().filter(is_told).collect();
        // What the log leaves out is told only if there is nothing else.
        if told.iter().any(|&at| !teller.is_silent(at)) {
            told.retain(|&at| !teller.is_silent(at));
        }
        // A message often only repeats the card.
        if let Entry::Ran { card: Some(card), .. } = teller.entry(start) {
            let heading = format!("{}: ", teller.game.schema().item_name(*card));
            told.retain(|&at| !matches!(teller.entry(at), Entry::Told(text) if text.starts_with(&heading)));
        }
        if told.iter().any(|&at| !matches!(teller.entry(at), Entry::Told(_))) {
            told.retain(|&at| !matches!(teller.entry(at), Entry::Told(_)));
        }
        let mut clauses = teller.clauses_of(told.into_iter());
        let more = clauses.drain(clauses.len().min(MOST_OUTCOMES + usize::from(!entries.is_empty()) * 2)..).count();
        match clauses.is_empty() {
            true if parts.len() == 1 && self.seat.is_none() => ", but nothing comes of it".to_owned(),
            true if self.seat.is_some() => ", and you see nothing come of it".to_owned(),
            true => String::new(),
            false => format!(". Then {}{}", clauses.join("; "), if more > 0 { "; and so on" } else { "" }),
        }
    }
}
