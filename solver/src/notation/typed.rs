//! Moves as people type them: `play oak arm`, `oak arm to left arm`, `end turn`.
//!
//! A move's *terms* are its operation and its arguments. Typed words fit a move when, leaving out small words such as
//! `to`, they spell some of its terms, in any order, letter case and spacing. Failing that, a term may be given by a
//! part of it.

use cardlaw_lang::ids::*;
use cardlaw_lang::program::{Act, Sort};
use cardlaw_lang::value::Value;

use super::combinations;
use crate::action::Action;
use crate::position::Position;
use crate::words::split_words;

const SMALL_WORDS: &[&str] =
    &["a", "an", "the", "to", "in", "into", "on", "onto", "at", "from", "my", "with", "for", "s", "go"];

/// More words than this name no move.
const MOST_WORDS: usize = 24;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Strictness {
    Whole,
    Part,
}

/// Whether `typed`, run together, gives the term whose words are `term`.
fn spells(typed: &str, term: &[String], strictness: Strictness) -> bool {
    let is_long_enough = typed.len() >= 3 && !typed.starts_with(|c: char| c.is_ascii_digit());
    match strictness {
        Strictness::Whole => {
            term.concat() == typed
                || (term.len() > 1 && SMALL_WORDS.contains(&&*term[0]) && term[1..].concat() == typed)
        }
        Strictness::Part => {
            term.concat() == typed
                || is_long_enough && typed.strip_suffix('s') == Some(&term.concat())
                || is_long_enough && (0..term.len()).any(|from| term[from..].concat().starts_with(typed))
        }
    }
}

/// Whether all the words can be shared out among the terms. `used` has a bit for each term that is taken.
fn fit(words: &[String], terms: &[Vec<String>], used: u32, strictness: Strictness) -> bool {
    let Some(first) = words.first() else { return used != 0 };
    let takes = |length: usize| {
        let typed = words[..length].concat();
        let mut free = (0..terms.len()).filter(|at| used & 1 << at == 0);
        free.any(|at| {
            spells(&typed, &terms[at], strictness) && fit(&words[length..], terms, used | 1 << at, strictness)
        })
    };
    (1..=words.len()).any(takes) || (SMALL_WORDS.contains(&&**first) && fit(&words[1..], terms, used, strictness))
}

impl Position {
    fn terms_of_value(&self, value: Value, sort: Sort) -> Vec<Vec<String>> {
        let schema = self.game.schema();
        match value.zone().map(|zone| &schema.zones[zone]) {
            Some(zone) => zone
                .owner
                .iter()
                .map(Seat::to_string)
                .chain(schema.zone_names(zone.kind).into_iter().map(str::to_owned))
                .map(|term| split_words(&term))
                .collect(),
            None if value.number().is_some_and(|number| number < 0) => {
                vec![vec!["minus".to_owned(), schema.show(value, sort).replace('-', "")]]
            }
            None if let Some(place) = self.stack_place(value) => {
                let words = split_words(&self.state.entry_words(&self.game, value));
                vec![words[..1].to_vec(), words[2..].to_vec(), vec![place.to_string()]]
            }
            None => vec![split_words(&schema.show(value, sort))],
        }
    }

    fn terms(&self, action: &Action) -> Vec<Vec<String>> {
        let mut terms = vec![split_words(self.game.schema().operations.name(action.operation))];
        for (at, value, sort) in self.written_arguments(action).skip(1) {
            terms.extend(self.terms_of_value(value, sort));
            if let Some((zone, copy)) = self.telling_apart(action, at) {
                terms.extend(self.terms_of_value(zone.into(), Sort::Zone));
                terms.extend(copy.map(|copy| vec![copy.to_string()]));
            }
        }
        terms.truncate(u32::BITS as usize);
        terms
    }

    /// The legal moves that `text` fits. If there are none, the illegal ones that it fits.
    pub fn typed_readings(&self, text: &str) -> Vec<Action> {
        let mut words = split_words(&text.replace(" -", " minus "));
        if words.len() > MOST_WORDS {
            return Vec::new();
        }
        // A seat at the start says who moves, unless that is all there is.
        let seat = words.first().filter(|_| words.len() > 1).and_then(|first| Seat::parse(&first.to_uppercase()));
        let seat = seat.filter(|seat| seat.index() < self.players()).inspect(|_| drop(words.remove(0)));
        let is_deciding = seat.is_none_or(|seat| seat == self.state.world.deciding());
        // `draw` is the operation, even if a zone has that name too.
        let operations = &self.game.schema().operations;
        let opens = |operation: &OperationId| {
            !self.game.code().has_shortcuts(*operation) && words.starts_with(&split_words(operations.name(*operation)))
        };
        let named: Vec<OperationId> = operations.ids().filter(opens).collect();
        let fitting = |moves: &[Action], strictness: Strictness, named: &[OperationId]| -> Vec<Action> {
            moves
                .iter()
                .filter(|action| {
                    (named.is_empty() || named.contains(&action.operation))
                        && fit(&words, &self.terms(action), 0, strictness)
                })
                .copied()
                .collect()
        };
        for (strictness, named) in
            [&named[..], &[]].into_iter().flat_map(|named| [(Strictness::Whole, named), (Strictness::Part, named)])
        {
            let mut found = if is_deciding { fitting(&self.moves, strictness, named) } else { Vec::new() };
            if found.is_empty() {
                let conceivable = self
                    .game
                    .schema()
                    .operations
                    .ids()
                    .flat_map(|operation| self.conceivable(operation, Some((&words, strictness))));
                let by_seat = |action: Action| seat.map_or(action, |seat| action.with(0, seat.into()));
                found = fitting(&conceivable.map(by_seat).collect::<Vec<_>>(), strictness, named);
            }
            if !found.is_empty() {
                return found;
            }
        }
        Vec::new()
    }

    /// Every move of an operation that the deciding player could try.
    pub(crate) fn every_attempt(&self, operation: OperationId) -> Vec<Action> {
        self.conceivable(operation, None)
    }

    /// Given words, an argument is narrowed to the values that they mention, if they mention any.
    fn conceivable(&self, operation: OperationId, words: Option<(&[String], Strictness)>) -> Vec<Action> {
        let (game, schema) = (&*self.game, self.game.schema());
        let is_pick = operation == OperationId::PICK;
        if game.code().has_shortcuts(operation)
            || operation == OperationId::FIND
            || matches!(game.code().acts[operation], Act::Push)
            || (is_pick && self.state.question.is_none())
        {
            return Vec::new();
        }
        let options = |position: usize| {
            let sort = schema.operations[operation][position].sort;
            let mut values = game.domain(operation, position, &self.state.world);
            if is_pick {
                let sorts = [Sort::Item(None), Sort::Player, Sort::Zone, Sort::Tag(None), Sort::Entry];
                values =
                    sorts.into_iter().flat_map(|sort| self.state.world.values_of(game, sort, None)).flatten().collect();
            }
            let numbers = words
                .iter()
                .flat_map(|(words, _)| words.iter())
                .filter_map(|word| Value::from_number(word.parse().ok()?));
            values.extend(numbers.filter(|_| matches!(sort, Sort::Number | Sort::Any)));
            let is_mentioned = |value: &Value| {
                let term = self.terms_of_value(*value, sort).pop().unwrap_or_default();
                words.is_some_and(|(words, strictness)| {
                    (0..words.len())
                        .any(|from| (from..words.len()).any(|to| spells(&words[from..=to].concat(), &term, strictness)))
                })
            };
            let mentioned: Vec<Value> = values.iter().copied().filter(is_mentioned).collect();
            // A word such as `discard` may name an operation and a zone, so only cards are narrowed.
            if mentioned.is_empty() || !(is_pick || sort.one().is_item()) { values } else { mentioned }
        };
        let last = if is_pick { 2 } else { schema.operations[operation].len() };
        combinations(self.template(operation), 1, &(1..last).map(options).collect::<Vec<_>>())
    }
}
