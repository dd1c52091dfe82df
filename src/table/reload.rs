//! Plays a game again under changed rules. If its cards have changed, the shuffles are told to come out as they did.

use std::collections::BTreeMap;

use cardlaw_lang::ids::Seat;
use cardlaw_lang::program::Schema;
use cardlaw_solver::RandomBot;
use serde_json::{Value, json};

use crate::game::Start;
use crate::luck::Luck;
use crate::{Error, Game, Position};

/// Why a game cannot be played again in full.
pub enum ReplayFailure {
    SetUp(Error),
    Move {
        /// Under the new rules, just before the move.
        before: Box<Position>,
        player: Option<Seat>,
        text: String,
    },
    /// Every move is legal, but the changed cards leave this zone with others in it.
    Cards {
        position: Box<Position>,
        zone: String,
    },
}

pub fn replay_under(game: &Game, old: &Position) -> Result<Position, ReplayFailure> {
    let (before, after) = (old.inner.game().schema(), game.inner.schema());
    if let Some(renamed) = renamed_cards(before, after) {
        let mut start = old.start.clone();
        for name in start.luck.names_mut().chain(&mut start.deck) {
            if let Some(&new) = renamed.get(&**name) {
                new.clone_into(name);
            }
        }
        return replay(game, start, old);
    }
    let luck = old.luck();
    let position = replay(game, Start { luck: luck.clone(), deck: Vec::new(), ..old.start.clone() }, old)?;
    match changed_zone(old, &position) {
        Some(zone) => Err(ReplayFailure::Cards { position: Box::new(position), zone }),
        None => Ok(with_new_cards_mixed_in(&position, &luck).unwrap_or(position)),
    }
}

fn replay(game: &Game, start: Start, old: &Position) -> Result<Position, ReplayFailure> {
    let mut position = game.begin(start).map_err(ReplayFailure::SetUp)?;
    let Err((number, _)) = position.repeat(old.played.iter().map(|(_, text)| text)) else { return Ok(position) };
    position.go_back_to(number - 1);
    let (played, text) = old.played[number - 1].clone();
    Err(ReplayFailure::Move { before: Box::new(position), player: played.player(), text })
}

/// Each old name with its new one, if the games have the same cards in the same order but for their names.
fn renamed_cards<'s>(before: &'s Schema, after: &'s Schema) -> Option<BTreeMap<&'s str, &'s str>> {
    let counts = |schema: &Schema| {
        let lists = schema.decks.iter().map(|deck| deck.lines.iter().map(|&(card, count, _)| (card, count)).collect());
        (schema.cards.values().map(|card| card.copies).collect::<Vec<_>>(), lists.collect::<Vec<Vec<_>>>())
    };
    let renamed: BTreeMap<&str, &str> =
        before.cards.names().zip(after.cards.names()).filter(|(old, new)| old != new).collect();
    let is_reordered = renamed.keys().any(|old| after.cards.find(old).is_some());
    (counts(before) == counts(after) && !is_reordered).then_some(renamed)
}

/// By each zone's path: whether it is a hand, and its cards from the top down.
fn zones(position: &Position) -> BTreeMap<String, (bool, Vec<&str>)> {
    let schema = position.inner.game().schema();
    let zone = |zone| {
        let is_hand = schema.zone_lineage(schema.zones[zone].kind).any(|kind| Some(kind) == schema.hand);
        (schema.zone_path(zone), (is_hand, position.inner.contents(zone).map(|card| schema.item_name(card)).collect()))
    };
    schema.zones.ids().filter(|&zone| schema.is_leaf(zone) && Some(zone) != schema.outside).map(zone).collect()
}

/// How many more of each card there are in `after`, for those of which there are not as many.
fn gains<'n>(before: impl Iterator<Item = &'n str>, after: impl Iterator<Item = &'n str>) -> BTreeMap<&'n str, isize> {
    let mut gains = BTreeMap::new();
    for (card, step) in before.map(|card| (card, -1)).chain(after.map(|card| (card, 1))) {
        *gains.entry(card).or_default() += step;
    }
    gains.retain(|_, gain| *gain != 0);
    gains
}

/// A hand that differs at all, or another zone that differs by more than the cards that were added and removed.
fn changed_zone(old: &Position, new: &Position) -> Option<String> {
    let (before, after, nothing) = (zones(old), zones(new), (false, Vec::new()));
    let [had, has] = [&before, &after].map(|zones| zones.values().flat_map(|(_, cards)| cards).copied());
    let overall = gains(had, has);
    let has_changed = |path: &&String| {
        let [(is_hand, had), (_, has)] = [&before, &after].map(|zones| zones.get(*path).unwrap_or(&nothing));
        let own = gains(had.iter().copied(), has.iter().copied());
        let is_expected =
            |(card, gain): (&&str, &isize)| overall.get(card).is_some_and(|all| all.signum() == gain.signum());
        !own.is_empty() && (*is_hand || !own.iter().all(is_expected))
    };
    let is_hand = |path: &&String| after[*path].0;
    after.keys().filter(has_changed).max_by_key(is_hand).cloned()
}

/// New cards lie at the bottom of each shuffle, where a designer might never meet them. They go higher, if the game so
/// far stays as it is.
fn with_new_cards_mixed_in(position: &Position, old: &Luck) -> Option<Position> {
    let (luck, mut chance) = (position.luck(), RandomBot::new(position.start.seed));
    // Depths are counted from the top, so a card that went higher would shift the others.
    if !luck.depths.is_empty() {
        return None;
    }
    let contents = |position: &Position| {
        let sorted = |(_, mut cards): (bool, Vec<&str>)| {
            cards.sort_unstable();
            cards.join("\n")
        };
        zones(position).into_values().map(sorted).collect::<Vec<_>>()
    };
    [1, 2, 4].into_iter().find_map(|part| {
        let mut luck = luck.clone();
        for (shuffled, old) in luck.shuffles.iter_mut().zip(&old.shuffles) {
            let gained = gains(old.cards.iter().map(|card| &**card), shuffled.cards.iter().map(|card| &**card));
            let kept = shuffled.cards.len() - gained.values().map(|gain| gain.max(&0).unsigned_abs()).sum::<usize>();
            for card in shuffled.cards.split_off(kept) {
                let size = shuffled.cards.len();
                shuffled.cards.insert(size - chance.choose(size / part + 1), card);
            }
        }
        let mixed = replay(&position.game, Start { luck, ..position.start.clone() }, position).ok()?;
        (contents(&mixed) == contents(position) && mixed.scores() == position.scores()).then_some(mixed)
    })
}

impl ReplayFailure {
    /// Where the game would stand if the new rules were taken all the same.
    pub fn position(&self) -> Option<&Position> {
        match self {
            ReplayFailure::SetUp(_) => None,
            ReplayFailure::Move { before: position, .. } | ReplayFailure::Cards { position, .. } => Some(position),
        }
    }

    /// `reader` is the seat at the screen, if there is one. It is told why only of a move of its own.
    pub fn describe(&self, is_designer: bool, reader: Option<Seat>) -> Value {
        const FROM_BEFORE: &str = "Take the new rules, from just before that move";
        let (before, player, text) = match self {
            ReplayFailure::SetUp(error) => {
                return json!({ "headline": "The changed rules cannot set this game up.", "details": error.to_string() });
            }
            ReplayFailure::Cards { zone, .. } => {
                let place = if is_designer { zone } else { "a hand or a pile" };
                let details = format!(
                    "With them, other cards would now lie in {place}. That happens if a card that was removed has been \
                    dealt, or a pile that has gained one was used up."
                );
                let headline = "The changed cards would change this position.";
                return json!({ "headline": headline, "details": details, "rewinds": "Take the new cards all the same" });
            }
            ReplayFailure::Move { before, player, text } => (before, player, text),
        };
        if !is_designer && (reader.is_none() || reader != *player) {
            let headline = "Under the changed rules, another seat's move is no longer legal.";
            return json!({ "headline": headline, "details": "The designer's switch shows which, and why.", "rewinds": FROM_BEFORE });
        }
        let number = if is_designer { format!("move {}, ", before.moves_made() + 1) } else { String::new() };
        let details =
            before.clone().play_for(text, reader.filter(|_| !is_designer)).err().map(|error| error.to_string());
        json!({ "headline": format!("Under the changed rules, {number}{text} can no longer be played."), "details": details, "rewinds": FROM_BEFORE })
    }
}
