//! A card's story: how it came to be where it is, and what its effects and rules have done.

use cardlaw_lang::ids::*;
use cardlaw_lang::program::parameter::{DESTINATION, SOURCE};
use cardlaw_lang::program::*;
use cardlaw_lang::value::Value;

use super::{Happening, Historian, undated};
use crate::explain::Reader;
use crate::state::{Entry, LoggedAction};

/// So many of a card's latest moves are told.
const MOST_MOVES: usize = 4;

impl Historian<'_> {
    pub(super) fn card_story(&self, card: CardId, rules: &[RuleId]) -> Vec<Happening> {
        let (game, world) = (self.teller.game, &self.position.state.world);
        let (reader, name) = (Reader::new(self.position, self.seat), game.schema().cards.name(card));
        let mut copies: Vec<ItemId> = world.copies(game, card).filter(|&copy| reader.sees(copy.into())).collect();
        copies.retain(|&copy| Some(world.location(copy)) != game.schema().outside);
        // The one in play is meant, or else the one that moved last.
        copies.sort_by_key(|&copy| (!world.is_in_play(game, copy), std::cmp::Reverse(world.since(copy))));
        let mut story = vec![undated(&match copies
            .first()
            .map(|&copy| game.term(world.location(copy).into(), Sort::Zone, None))
        {
            Some(place) if copies.len() == 1 => format!("{name} is in {place}"),
            Some(place) => format!(
                "of the {} copies of {name}{}, this is about one in {place}",
                copies.len(),
                if self.seat.is_some() { " in sight" } else { "" }
            ),
            None if self.seat.is_some() => format!("{name} is not among the cards that you can see"),
            None => format!("{name} is not in the game"),
        })];
        story.extend(self.travels(card, copies.first().copied()));
        story.extend(self.last_use(card));
        story.extend(self.doings(rules));
        // What has happened is told in order, and then what is so now.
        story[1..].sort_by_key(|happening| happening.moves.unwrap_or(usize::MAX));
        story.iter_mut().for_each(|happening| _ = happening.card.get_or_insert_with(|| name.to_owned()));
        story
    }

    /// With no copy in sight, the last that was seen of any. A seat follows one back only as far as it kept it in sight.
    fn travels(&self, card: CardId, copy: Option<ItemId>) -> Vec<Happening> {
        let (teller, schema, mut moves) = (self.teller, self.teller.game.schema(), Vec::new());
        let is_it = |moved: ItemId| copy.map_or(schema.card_of(moved) == card, |copy| copy == moved);
        for at in (0..teller.log.entries.len()).rev() {
            let Entry::Did(performed) = teller.entry(at) else { continue };
            if !performed.inner().moved().is_some_and(is_it) {
                continue;
            }
            let is_seen = teller.is_seen(at) && teller.saw(performed.seen_by);
            moves.extend(is_seen.then(|| self.traced(at, &(self.travel(performed) + &self.because(at, 2)))));
            let was_open =
                performed.inner().arguments[SOURCE].zone().is_some_and(|zone| teller.saw(schema.viewers(zone)));
            let may_have_lain_down = self.seat.is_some() && schema.face_down.is_some();
            if moves.len() == MOST_MOVES
                || is_seen && copy.is_none()
                || copy.is_some() && (!was_open || !is_seen || may_have_lain_down)
            {
                break;
            }
        }
        moves.reverse();
        moves
    }

    fn travel(&self, performed: &LoggedAction) -> String {
        let (game, moved) = (self.teller.game, Value::from(performed.inner().moved()));
        match performed.inner().arguments[DESTINATION].zone().and_then(|zone| game.schema().zones[zone].owner) {
            Some(seat) if performed.is_quiet => format!("{} is dealt to {seat}", game.term(moved, Sort::Any, None)),
            _ => self.teller.action_clause(performed),
        }
    }

    fn last_use(&self, card: CardId) -> Option<Happening> {
        let (teller, game) = (self.teller, self.teller.game);
        let operation = game.schema().use_operation.filter(|_| !game.code().options[card].is_empty())?;
        let is_use = |&at: &usize| {
            let Entry::Did(performed) = teller.entry(at) else { return false };
            let is_its = performed.inner().items().next().is_some_and(|item| game.schema().card_of(item) == card);
            performed.inner().operation == operation && is_its && teller.is_seen(at) && teller.saw(performed.seen_by)
        };
        let name = game.schema().cards.name(card);
        Some(match (0..teller.log.entries.len()).rfind(is_use) {
            Some(at) => self.traced(at, &format!("{name} is used{}", self.outcome(at))),
            None if self.seat.is_some() => undated(&format!("you have not seen {name} used")),
            None => undated(&format!("{name} has not been used")),
        })
    }
}
