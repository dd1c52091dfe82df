//! Moves as people type them: `play oak arm`, `oak arm to left arm`, `end turn`.
//!
//! A move's *terms* are its operation and its arguments. Typed words fit a move when, leaving out small words such as
//! `to`, they spell some of its terms, in any letter case and spacing. Failing that, a term may be given by a part of
//! it. Arguments that could change places, such as two cards, must come in their order; the rest may come in any.

use std::cell::LazyCell;

use cardlaw_lang::ids::*;
use cardlaw_lang::program::{Act, Slot, Sort};
use cardlaw_lang::value::Value;
use rustc_hash::FxHashMap;

use super::combinations;
use super::spelling::{MINUS, Strictness, is_mark, joined, spells, words_and_marks};
use crate::explain::words::SMALL_WORDS;
use crate::position::Position;
use crate::state::Action;
use crate::vm::Meter;
use crate::watch::Evaluator;

/// After one of these, people often name what an operation has first: `attack brute with ogre`.
const TURNING_WORDS: &[&str] = &["with", "from"];

/// More words than this name no move.
const MOST_WORDS: usize = 24;
/// So many moves are quicker to try than to rule out.
const FEW_MOVES: usize = 50;

struct Term {
    words: Vec<String>,
    /// The argument that it belongs to, by its place in the typed order, and that argument's sort.
    argument: Option<(usize, Sort)>,
}

impl Term {
    fn must_precede(&self, other: &Term) -> bool {
        let pair = self.argument.zip(other.argument);
        pair.is_some_and(|((own, sort), (later, other))| own < later && sort.common(other).is_some())
    }
}

/// What was typed, and by whom.
#[derive(Clone, Copy)]
struct Typed<'w> {
    words: &'w [String],
    strictness: Strictness,
    /// The runs of words that are the whole name of a card, and so are no part of another's.
    card_names: &'w [String],
    /// The seat that must learn nothing hidden from how its words are read.
    asker: Option<Seat>,
}

/// Whether all the words can be shared out among the terms. `used` has a bit for each term that is taken.
fn fit(words: &[String], terms: &[Term], used: u32, all: Typed) -> bool {
    let Some(first) = words.first() else { return used != 0 };
    let takes = |length: usize| {
        let typed = joined(&words[..length]);
        let is_used = |at: &usize| used & 1 << at != 0;
        let is_too_late =
            |at: usize| (0..terms.len()).filter(is_used).any(|other| terms[at].must_precede(&terms[other]));
        (0..terms.len()).filter(|at| !is_used(at)).any(|at| {
            let is_card = terms[at].argument.is_some_and(|(_, sort)| matches!(sort, Sort::Item(_) | Sort::Any));
            let strictness =
                if is_card && all.card_names.contains(&typed) { Strictness::Whole } else { all.strictness };
            spells(&typed, &terms[at].words, strictness)
                && !is_too_late(at)
                && fit(&words[length..], terms, used | 1 << at, all)
        })
    };
    (1..=words.len()).any(takes) || (SMALL_WORDS.contains(&&**first) && fit(&words[1..], terms, used, all))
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
                .map(|term| words_and_marks(&term))
                .collect(),
            // A number's sign is no mark to leave out.
            None if value.number().is_some_and(|number| number < 0) => {
                vec![vec![joined(&words_and_marks(&schema.show(value, sort)))]]
            }
            None if let Some(place) = self.stack_place(value) => {
                let words = words_and_marks(&self.state.entry_words(&self.game, value));
                vec![words[..1].to_vec(), words[2..].to_vec(), vec![place.to_string()]]
            }
            None => vec![words_and_marks(&schema.show(value, sort))],
        }
    }

    /// `rank` gives each argument's place in the order in which they are typed.
    fn terms(&self, action: &Action, asker: Option<Seat>, rank: impl Fn(usize) -> usize) -> Vec<Term> {
        let mut terms =
            vec![Term { words: words_and_marks(self.game.schema().operations.name(action.operation)), argument: None }];
        for (at, value, sort) in self.written_arguments(action).skip(1) {
            let mut own = self.terms_of_value(value, sort);
            own.extend(action.place().map(|(_, place)| vec![place.to_string()]));
            if let Some((zone, copy)) = self.telling_apart(action, at, asker) {
                own.extend(self.terms_of_value(zone.into(), Sort::Zone));
                own.extend(copy.map(|copy| vec![copy.to_string()]));
            }
            terms.extend(own.into_iter().map(|words| Term { words, argument: Some((rank(at), sort)) }));
        }
        terms.truncate(u32::BITS as usize);
        terms
    }

    /// The operation's `written` sentence, if it has a turning word that was typed too.
    fn echoed_sentence(&self, operation: OperationId, words: &[String]) -> Option<&[Slot]> {
        let is_echoed =
            |slot: &Slot| matches!(slot, Slot::Word(word) if TURNING_WORDS.contains(&&**word) && words.contains(word));
        let mut sayings = self.game.code().sayings.iter();
        sayings.find(|(own, slots)| *own == operation && slots.iter().any(is_echoed)).map(|(_, slots)| &slots[..])
    }

    fn fits(&self, action: &Action, typed: Typed) -> bool {
        let Typed { words, asker, .. } = typed;
        let sentence = self.echoed_sentence(action.operation, words);
        let rank = |at: usize| sentence.and_then(|slots| slots.iter().position(|slot| *slot == Slot::Parameter(at)));
        // The words that a move is listed with always mean that move.
        let is_as_listed = |action: &Action| words_and_marks(&self.move_words_for(action, asker)) == words;
        fit(words, &self.terms(action, asker, |at| rank(at).unwrap_or(at)), 0, typed)
            || sentence.is_some() && is_as_listed(action)
    }

    /// The move that `text` means if a turning word turns two of `action`'s arguments round. Only the player can say.
    pub fn turned_round(&self, text: &str, action: &Action, asker: Option<Seat>) -> Option<Action> {
        let (schema, words) = (self.game.schema(), words_and_marks(text));
        let turn = words.iter().rposition(|word| TURNING_WORDS.contains(&&**word))?;
        if words.len() > MOST_WORDS
            || self.echoed_sentence(action.operation, &words).is_some()
            || words.ends_with(&words_and_marks(&self.move_words_for(action, asker)))
        {
            return None;
        }
        let arguments: Vec<_> = self.written_arguments(action).skip(1).collect();
        let opens = |words: &[String], &(_, value, sort): &(usize, Value, Sort)| {
            let name = self.terms_of_value(value, sort).pop().unwrap_or_default();
            let is_spelt =
                |typed: &str| [Strictness::Unmarked, Strictness::Part].iter().any(|&way| spells(typed, &name, way));
            (1..=words.len()).any(|length| is_spelt(&joined(&words[..length])))
        };
        let rest = &words[turn + 1..];
        let small = rest.iter().take_while(|word| SMALL_WORDS.contains(&&***word)).count();
        let place = arguments.iter().rposition(|argument| (0..=small).any(|from| opens(&rest[from..], argument)))?;
        let (later, value, sort) = arguments[place];
        let parameters = &schema.operations[action.operation];
        let is_plain = match &*words[turn] {
            "from" => ["Source", "From"].contains(&&*parameters[later].name),
            _ => !matches!(sort, Sort::Player | Sort::Item(_) | Sort::Entry),
        };
        if is_plain {
            return None;
        }
        let could_swap = |earlier: &&(usize, Value, Sort)| {
            let &(_, other, other_sort) = *earlier;
            other != value
                && schema.is_of(value, other_sort)
                && schema.is_of(other, sort)
                && (0..turn).any(|from| opens(&words[from..turn], earlier))
        };
        let &(earlier, other, _) = arguments[..place].iter().rfind(could_swap)?;
        Some(action.with(earlier, value).with(later, other))
    }

    /// The legal moves that `text` fits. If there are none, the illegal ones that it fits.
    pub fn typed_readings(&self, text: &str, asker: Option<Seat>) -> Vec<Action> {
        let words = words_and_marks(text);
        let is_sign =
            |at: usize| words[at] == MINUS && words.get(at + 1).is_some_and(|next| next.starts_with(char::is_numeric));
        let bare: Vec<String> =
            (0..words.len()).filter(|&at| !is_mark(&words[at]) || is_sign(at)).map(|at| words[at].clone()).collect();
        let found =
            self.readings_of(words.clone(), &[Strictness::Whole, Strictness::Unmarked, Strictness::Part], asker);
        if !found.is_empty() || bare == words {
            return found;
        }
        // The marks are in no name, as in `raise +2` or `pass!`. They must not stand for other marks.
        self.readings_of(bare, &[Strictness::Whole, Strictness::Part], asker)
    }

    fn readings_of(&self, mut words: Vec<String>, ways: &[Strictness], asker: Option<Seat>) -> Vec<Action> {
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
            !self.game.code().has_shortcuts(*operation)
                && words.starts_with(&words_and_marks(operations.name(*operation)))
        };
        let named: Vec<OperationId> = operations.ids().filter(opens).collect();
        // Most moves are typed whole, and need neither.
        let cards = LazyCell::new(|| self.game.schema().cards.names().map(words_and_marks).collect::<Vec<_>>());
        let card_names = LazyCell::new(|| {
            let all = joined(&words);
            cards.iter().map(joined).filter(|name| all.contains(name)).collect::<Vec<_>>()
        });
        for (strictness, named) in
            [&named[..], &[]].into_iter().flat_map(|named| ways.iter().map(move |&way| (way, named)))
        {
            // With no marks in any name, this way finds only what the first did.
            if strictness == Strictness::Unmarked && !cards.iter().flatten().any(|word| is_mark(word)) {
                continue;
            }
            let card_names = if strictness == Strictness::Whole { &[][..] } else { &card_names[..] };
            let typed = Typed { words: &words, strictness, card_names, asker };
            let fits =
                |action: &Action| (named.is_empty() || named.contains(&action.operation)) && self.fits(action, typed);
            let mut found: Vec<Action> =
                self.moves.iter().copied().filter(|action| is_deciding && fits(action)).collect();
            if found.is_empty() {
                let conceivable = operations.ids().flat_map(|operation| self.conceivable(operation, Some(typed)));
                let by_seat = |action: Action| seat.map_or(action, |seat| action.with(0, seat.into()));
                found = self.of_the_sort_asked_for(conceivable.map(by_seat).filter(fits).collect(), asker);
            }
            if !found.is_empty() {
                return found;
            }
        }
        Vec::new()
    }

    /// A word may name a card, a tag and a zone at once. In answer to a pick it means the sort that is being picked.
    fn of_the_sort_asked_for(&self, readings: Vec<Action>, asker: Option<Seat>) -> Vec<Action> {
        let meter = Meter::default();
        let is_asked = asker.is_none_or(|seat| seat == self.deciding());
        let Some((pick, _)) =
            Evaluator::open_pick(self.context(&meter), &self.state, Value::EMPTY).filter(|_| is_asked)
        else {
            return readings;
        };
        let is_apt = |action: &Action| {
            action.operation == OperationId::PICK
                && self.game.schema().is_of(action.arguments[1], pick.selection.among.ty.sort)
        };
        if readings.iter().any(is_apt) { readings.into_iter().filter(is_apt).collect() } else { readings }
    }

    /// Every move of an operation that the deciding player could try.
    pub(crate) fn every_attempt(&self, operation: OperationId) -> Vec<Action> {
        self.conceivable(operation, None)
    }

    /// Given words, an argument is narrowed to the values that they mention, if they mention any.
    fn conceivable(&self, operation: OperationId, typed: Option<Typed>) -> Vec<Action> {
        let (game, schema) = (&*self.game, self.game.schema());
        let is_pick = operation == OperationId::PICK;
        if game.code().has_shortcuts(operation)
            || operation == OperationId::FIND
            || schema.opener_of(operation).is_some()
            || matches!(game.code().acts[operation], Act::Push)
            || (is_pick && self.state.question.is_none())
        {
            return Vec::new();
        }
        let words = typed.map_or(&[][..], |typed| typed.words);
        let runs: Vec<String> =
            (0..words.len()).flat_map(|from| (from..words.len()).map(move |to| joined(&words[from..=to]))).collect();
        let options = |position: usize| {
            let sort = schema.operations[operation][position].sort;
            let mut values = self.domain(operation, position);
            if is_pick {
                let sorts = [Sort::Item(None), Sort::Player, Sort::Zone, Sort::Tag(None), Sort::Entry];
                values =
                    sorts.into_iter().flat_map(|sort| self.state.world.values_of(game, sort, None)).flatten().collect();
            }
            values = self.without_secret_items(values, typed.and_then(|typed| typed.asker));
            let numbers = typed.iter().flat_map(|typed| typed.words).filter_map(|word| word.parse::<i64>().ok());
            let numbers = numbers.flat_map(|number| [number, -number]).filter_map(Value::from_number);
            values.extend(numbers.filter(|_| matches!(sort, Sort::Number | Sort::Any)));
            // A word such as `discard` may name an operation and a zone, so only cards are narrowed.
            let Some(typed) = typed.filter(|_| is_pick || sort.one().is_item()) else { return values };
            let is_spelt = |value: Value| {
                let term = self.terms_of_value(value, sort).pop().unwrap_or_default();
                runs.iter().any(|run| spells(run, &term, typed.strictness))
            };
            // Copies of a card are spelt alike.
            let mut cards = FxHashMap::default();
            let mut is_mentioned = |value: &Value| match value.item() {
                Some(item) => *cards.entry(schema.card_of(item)).or_insert_with(|| is_spelt(*value)),
                None => is_spelt(*value),
            };
            let mentioned: Vec<Value> = values.iter().copied().filter(&mut is_mentioned).collect();
            if mentioned.is_empty() { values } else { mentioned }
        };
        let last = if is_pick { 2 } else { schema.operations[operation].len() };
        let options: Vec<Vec<Value>> = (1..last).map(options).collect();
        let is_many = options.iter().map(Vec::len).fold(1, usize::saturating_mul) > FEW_MOVES;
        match typed.filter(|_| is_many) {
            Some(typed) if !self.could_spell(typed.words, operation, &options) => Vec::new(),
            _ => combinations(self.template(operation), 1, &options),
        }
    }

    /// Whether each word is part of some term that these moves could have. It saves trying every pair of cards.
    fn could_spell(&self, words: &[String], operation: OperationId, options: &[Vec<Value>]) -> bool {
        let schema = self.game.schema();
        let sorts = schema.operations[operation].iter().skip(1).map(|parameter| parameter.sort);
        let terms = options
            .iter()
            .zip(sorts)
            .flat_map(|(values, sort)| values.iter().flat_map(move |&value| self.terms_of_value(value, sort)));
        let slots = self.game.code().sayings.iter().filter(|(own, _)| *own == operation).flat_map(|(_, slots)| slots);
        let written = slots.filter_map(|slot| if let Slot::Word(word) = slot { Some(&**word) } else { None });
        let names =
            schema.zone_kinds.names().chain([schema.operations.name(operation)]).chain(written).map(words_and_marks);
        let unmarked = |term: &[String]| joined(term.iter().filter(|word| !is_mark(word)));
        let known: Vec<String> = terms.chain(names).flat_map(|term| [joined(&term), unmarked(&term)]).collect();
        words.iter().all(|word| {
            let stem = word.strip_suffix('s').unwrap_or(word);
            SMALL_WORDS.contains(&&**word)
                || is_mark(word)
                || word.contains(char::is_numeric)
                || known.iter().any(|term| term.contains(stem))
        })
    }
}
