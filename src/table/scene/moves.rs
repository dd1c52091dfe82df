//! Moves as clicks on a board. Those that differ only in a number are one range.

use std::collections::{BTreeMap, HashSet};

use cardlaw_lang::ids::{OperationId, ZoneId};
use cardlaw_lang::program::{Numbering, Schema, Sort, parameter};
use cardlaw_lang::value::Value as Thing;
use cardlaw_solver::{Action, Position};
use serde_json::{Value, json};

use super::board::{Board, Token};

const MOST_MOVES: usize = 2_000;

/// The last argument that is a number for the player to choose.
pub fn number_in(schema: &Schema, action: &Action) -> Option<usize> {
    match action.operation {
        OperationId::PICK => action.arguments[parameter::CARD].number().map(|_| parameter::CARD),
        operation => schema.operations[operation].iter().rposition(|own| own.sort == Sort::Number),
    }
}

pub struct Clicks<'a> {
    board: &'a Board<'a>,
    position: &'a Position,
    /// What the open pick calls its picks.
    noun: Option<String>,
}

impl<'a> Clicks<'a> {
    pub fn new(board: &'a Board<'a>) -> Clicks<'a> {
        Clicks { board, position: board.position, noun: board.position.picking().map(|picking| picking.noun) }
    }

    fn schema(&self) -> &'a Schema {
        self.position.game().schema()
    }

    /// The shared zones, and the player's own.
    fn zones_at_hand(&self, action: &Action) -> impl Iterator<Item = ZoneId> {
        let is_at_hand =
            |zone: &ZoneId| self.schema().zones[*zone].owner.is_none_or(|owner| Some(owner) == action.player());
        self.board.zones().map(|zone| zone.zone).filter(is_at_hand).collect::<Vec<_>>().into_iter()
    }

    /// The gap or the place that an argument counts to, if a layout says that it does.
    fn numbered(&self, action: &Action, at: usize) -> Option<Token> {
        let number = usize::try_from(action.arguments[at].number()?).ok()?;
        let name = match action.operation {
            OperationId::PICK => self.noun.as_ref()?,
            operation => &self.schema().operations[operation][at].name,
        };
        self.zones_at_hand(action).find_map(|zone| {
            let (numbering, _) = self.board.layout(zone)?.numbering.as_ref().filter(|(_, own)| own == name)?;
            self.board.numbered(zone, *numbering, number)
        })
    }

    /// The one zone that is for this value of a tag, as a column is.
    fn zone_for(&self, action: &Action, tag: Thing) -> Option<Token> {
        let mut zones =
            self.zones_at_hand(action).filter(|&zone| self.schema().zone_kind(zone).tag.map(Thing::from) == Some(tag));
        self.board.token(zones.next().filter(|_| zones.next().is_none())?)
    }

    /// A card may be clicked in any of its twins.
    fn tokens_of(&self, thing: Thing) -> Vec<Token> {
        let Some(card) = thing.item() else { return self.board.token(thing).into_iter().collect() };
        let (schema, zone) = (self.schema(), self.position.location(card));
        let mut tokens: Vec<Token> = self.board.token(card).into_iter().collect();
        if schema.cards[schema.card_of(card)].has_copies() && !tokens.is_empty() {
            for other in self.position.contents(zone).filter(|&other| schema.card_of(other) == schema.card_of(card)) {
                let token = self.board.token(other).filter(|token| !tokens.contains(token));
                tokens.extend(token.filter(|_| self.position.are_twins(card, other)));
            }
        }
        tokens
    }

    /// For each argument, the tokens of which any one stands for it. There are none if it is not on the table.
    fn steps(&self, action: &Action) -> Vec<Vec<Token>> {
        if let Some((zone, place)) = action.place() {
            return vec![self.board.numbered(zone, Numbering::Places, place).into_iter().collect()];
        }
        let is_source = |zone: ZoneId| action.items().any(|item| self.position.location(item) == zone);
        let last =
            if action.operation == OperationId::PICK { 2 } else { self.schema().operations[action.operation].len() };
        let step = |at: usize| match action.arguments[at] {
            value if value.zone().is_some_and(is_source) => Vec::new(),
            value if value.number().is_some() => self.numbered(action, at).into_iter().collect(),
            value if value.tag().is_some() && action.items().next().is_some() => {
                self.zone_for(action, value).into_iter().collect()
            }
            value => self.tokens_of(value),
        };
        (1..last).map(step).collect()
    }

    pub fn describe(&self, action: &Action) -> Value {
        let steps: Vec<_> = self.steps(action).into_iter().filter(|step| !step.is_empty()).collect();
        let first = steps.first().and_then(|step| self.board.things(step[0])).map(|things| things[0]);
        let ends = self.position.ends_of(action).map(|ends| ends.map(|zone| self.board.token(zone)));
        let code = self.position.game().code();
        json!({
            "text": self.position.move_text(action),
            "words": self.position.move_words(action),
            "verb": self.position.verb(action),
            "steps": steps,
            "onCard": first.is_some_and(|first| first.item().is_some() || first.number().is_some()),
            "pile": ends.filter(|_| steps.is_empty()).and_then(|[source, _]| source),
            "destination": ends.filter(|_| steps.len() == 1).and_then(|[_, destination]| destination),
            "isPlay": code.plays_are_named && code.plays.contains(&action.operation),
            "opensSet": self.schema().opened_by(action.operation).is_some(),
        })
    }

    /// `moves`, `ranges` and `moreMoves`. Moves that the same clicks would make on one pile of like cards are one.
    pub fn offer(&self, moves: &[Action]) -> [Value; 3] {
        let number = |action: &Action| {
            let at = number_in(self.schema(), action)
                .filter(|&at| action.place().is_none() && self.numbered(action, at).is_none())?;
            Some((at, action.arguments[at].number()?))
        };
        let mut ranges: BTreeMap<Action, Vec<(i64, Action)>> = BTreeMap::new();
        for action in moves {
            if let Some((at, number)) = number(action) {
                ranges.entry(action.with(at, Thing::EMPTY)).or_default().push((number, *action));
            }
        }
        ranges.retain(|_, numbers| numbers.len() > 1);
        let mut seen = HashSet::new();
        let mut is_listed = |action: &&Action| {
            let as_drawn = action.arguments.map(|value| self.board.token(value).ok_or(value));
            number(action).is_none_or(|(at, _)| !ranges.contains_key(&action.with(at, Thing::EMPTY)))
                && seen.insert((action.operation, as_drawn))
        };
        let listed: Vec<&Action> = moves.iter().filter(&mut is_listed).collect();
        let range = |(blank, mut numbers): (Action, Vec<(i64, Action)>)| {
            numbers.sort_unstable();
            let runs = numbers.chunk_by(|a, b| a.0 + 1 == b.0).map(|run| json!([run[0].0, run[run.len() - 1].0]));
            let mut range = self.describe(&numbers[0].1);
            (range["words"], range["runs"]) = (self.position.move_words(&blank).into(), runs.collect());
            range
        };
        let more = listed.len().saturating_sub(MOST_MOVES) + ranges.len().saturating_sub(MOST_MOVES);
        let listed = listed.into_iter().take(MOST_MOVES).map(|action| self.describe(action)).collect();
        [listed, ranges.into_iter().take(MOST_MOVES).map(range).collect(), more.into()]
    }
}
