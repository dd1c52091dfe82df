//! What happens to each card and rule in one game. It is taken only when a solver is given one.

use cardlaw_lang::ids::*;
use cardlaw_lang::program::{RuleKind, Seats};
use cardlaw_lang::value::Value;
use rustc_hash::FxHashMap;

use crate::state::Action;
use crate::tables::Tables;

#[derive(Clone, Debug, Default)]
pub struct Census {
    pub cards: FxHashMap<CardId, CardUse>,
    /// How often each trigger and check ran, and how many moves and steps each other rule blocked.
    pub rules: FxHashMap<RuleId, u64>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct CardUse {
    pub drawn: u64,
    pub drawn_by: Seats,
    pub played: u64,
    pub played_by: Seats,
    pub was_playable: bool,
}

/// The card that a move plays.
fn played<'a>(game: &'a Tables, action: &'a Action) -> impl Iterator<Item = CardId> + 'a {
    let is_play = game.code().plays.contains(&action.operation);
    action.items().take(usize::from(is_play)).map(|item| game.schema().card_of(item))
}

impl Census {
    pub(crate) fn note_rule(&mut self, rule: RuleId, times: u64) {
        *self.rules.entry(rule).or_default() += times;
    }

    /// A card is drawn when it comes into a player's zone, and their sight, from a zone that they cannot see.
    pub(crate) fn note_move(&mut self, game: &Tables, item: ItemId, source: ZoneId, destination: ZoneId) {
        let schema = game.schema();
        let is_new_to = |&seat: &Seat| {
            schema.viewers(destination).has(seat) && (source == ZoneId::INPUT || !schema.viewers(source).has(seat))
        };
        if let Some(seat) = schema.zones[destination].owner.filter(is_new_to) {
            let card = self.cards.entry(schema.card_of(item)).or_default();
            (card.drawn, card.drawn_by) = (card.drawn + 1, card.drawn_by | seat.into());
        }
    }

    /// A move that takes a set plays each of its cards.
    pub(crate) fn note_set(&mut self, game: &Tables, action: &Action, members: &[Value]) {
        for &member in members.iter().filter(|_| action.items().next().is_none()) {
            let play = action.with(1, member);
            self.note_decision(game, &[play], &play);
        }
    }

    pub(crate) fn note_decision(&mut self, game: &Tables, moves: &[Action], chosen: &Action) {
        moves
            .iter()
            .flat_map(|action| played(game, action))
            .for_each(|card| self.cards.entry(card).or_default().was_playable = true);
        for (card, seat) in played(game, chosen).zip(chosen.player()) {
            let card = self.cards.entry(card).or_default();
            (card.played, card.played_by) = (card.played + 1, card.played_by | seat.into());
        }
    }
}

/// A sentence that can fire or block.
#[derive(Clone, Debug)]
pub struct CountedRule {
    pub id: RuleId,
    pub title: String,
    pub blocks: bool,
    /// Whether it is the designer's, and not a standard bundle's.
    pub is_own: bool,
}

impl Tables {
    pub fn counted_rules(&self) -> impl Iterator<Item = CountedRule> {
        self.code().rules.iter().filter(|(_, rule)| rule.built_in().is_none()).filter_map(|(id, rule)| {
            let blocks = match rule.kind {
                // The sets that a rule refuses are never listed, so they cannot be counted.
                RuleKind::Prohibition | RuleKind::Requirement if self.code().set_takers.contains(&rule.operation) => {
                    return None;
                }
                RuleKind::Prohibition | RuleKind::Requirement | RuleKind::Preference => true,
                RuleKind::Trigger(..) | RuleKind::Check(_) => false,
                _ => return None,
            };
            Some(CountedRule { id, title: self.describe_rule(rule), blocks, is_own: self.program.is_own(rule.span) })
        })
    }
}
