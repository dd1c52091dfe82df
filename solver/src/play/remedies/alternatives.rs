//! The legal move that is most like a refused one.

use cardlaw_lang::ids::*;
use cardlaw_lang::value::Value;

use super::{Remedy, Search, remedy};
use crate::position::Solver;
use crate::state::Action;

/// So many sets that differ by one member are tried.
const MOST_SETS: usize = 120;

impl Search<'_> {
    /// With whether it keeps the move's first card.
    pub(super) fn alternative(&self, solver: &mut Solver) -> Option<(Remedy, bool)> {
        let (mut position, wanted) = (self.position.clone(), &self.action);
        let keeps_card = |other: &Action| {
            wanted.items().next().zip(other.items().next()).is_some_and(|(a, b)| self.gap(a.into(), b.into()) == 0)
        };
        let gaps = |other: &Action| {
            wanted.arguments.iter().zip(other.arguments).map(|(&own, other)| self.gap(own, other)).collect::<Vec<_>>()
        };
        let other = match wanted.set() {
            Some(_) => {
                let is_legal = |members: &Vec<Value>| {
                    let action = position.holding(*wanted, members);
                    position.explain(solver, action, None).is_ok_and(|answer| answer.legal)
                };
                let members = self.near_sets().into_iter().find(is_legal)?;
                position.holding(*wanted, &members)
            }
            None => {
                let like = position.shown_moves().into_iter().filter(|other| {
                    (other.operation == wanted.operation || keeps_card(other))
                        && other.items().all(|item| self.reader().sees(item.into()))
                });
                like.min_by_key(|other| {
                    (
                        !keeps_card(other),
                        other.operation != wanted.operation,
                        gaps(other).iter().filter(|&&gap| gap > 0).count(),
                        gaps(other),
                    )
                })?
            }
        };
        let (words, text) = (self.order(&position, &other), position.move_text(&other));
        let named = other.items().chain(position.members(&other).iter().filter_map(|member| member.item()));
        let cards_instead = named.map(|item| position.game.schema().card_of(item)).collect();
        Some((
            Remedy { instead: Some(text), cards_instead, ..remedy(&format!("you could {words} instead")) },
            keeps_card(&other),
        ))
    }

    /// With one member fewer, then with one more, and then with one changed.
    fn near_sets(&self) -> Vec<Vec<Value>> {
        let (members, mut others) =
            (&self.members, self.position.set_source(&self.action).map(|(_, all)| all).unwrap_or_default());
        others.retain(|&other| !members.contains(&other) && self.reader().sees(other));
        let fewer: Vec<Vec<Value>> =
            (0..members.len()).map(|at| [&members[..at], &members[at + 1..]].concat()).collect();
        let more = |set: &Vec<Value>| others.iter().map(|&other| [&set[..], &[other]].concat()).collect::<Vec<_>>();
        let all = fewer.iter().cloned().chain(more(members)).chain(fewer.iter().flat_map(more));
        all.filter(|set| !set.is_empty()).take(MOST_SETS).collect()
    }

    /// How unlike two arguments are. Cards go by what is printed on them.
    fn gap(&self, own: Value, other: Value) -> u64 {
        const UNLIKE: u64 = 20;
        let schema = self.position.game.schema();
        let between = |own: Value, other: Value| match own.number().zip(other.number()) {
            Some((own, other)) => own.abs_diff(other),
            None => UNLIKE * u64::from(own != other),
        };
        let Some((own, other)) = own.item().zip(other.item()).map(|(a, b)| (schema.card_of(a), schema.card_of(b)))
        else {
            return between(own, other);
        };
        let printed = |card: CardId, id: PropertyId| Value::from(schema.printed_value(card, id).first().copied());
        let values = schema.properties.ids().filter(|&id| id > PropertyId::DESCRIPTION);
        let gaps = values.map(|id| between(printed(own, id), printed(other, id)).min(UNLIKE));
        u64::from(own != other)
            + gaps.sum::<u64>()
            + u64::from(schema.cards[own].categories != schema.cards[other].categories)
    }
}
