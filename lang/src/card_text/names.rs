//! The words that need no phrase: numbers, and the names that a game declares.

use rustc_hash::{FxHashMap, FxHashSet};

use super::phrasebook::Slot;
use super::values::quoted;
use super::words::{Word, of_name, split, with_s, without_s};
use crate::check::BUILT_IN_NAMES;
use crate::ids::TagSetId;
use crate::program::{Holder, Schema, Type};

pub const STOP: &str = "Stop";

/// In the order of their ids. Each tag's sort follows them.
const SORTS: [&str; 9] =
    ["Numeral", STOP, "NewName", "CardName", "Category", "CardProperty", "PlayerProperty", "OwnZone", "SharedZone"];
const NUMERAL: usize = 0;
const FULL_STOP: usize = 1;
const NEW_NAME: usize = 2;
const CARD_NAME: usize = 3;
const CATEGORY: usize = 4;
const CARD_PROPERTY: usize = 5;
const PLAYER_PROPERTY: usize = 6;
const OWN_ZONE: usize = 7;
const SHARED_ZONE: usize = 8;

const LONGEST_NAME: usize = 12;

/// What some words name.
#[derive(Clone)]
pub struct Meaning {
    pub slot: Slot,
    /// As the language writes it.
    pub value: String,
}

#[derive(Default)]
pub struct Names {
    pub sorts: Vec<String>,
    /// By their words, with a space between.
    known: FxHashMap<String, Vec<Meaning>>,
    /// The words with which a longer name starts.
    openings: FxHashSet<String>,
    pub categories: Vec<String>,
    /// The properties of cards that hold a list.
    pub lists: FxHashSet<String>,
    pub cards: FxHashSet<String>,
    /// What a phrase's own names must not hide.
    pub taken: FxHashSet<String>,
}

impl Names {
    pub fn new(schema: &Schema) -> Names {
        let mut names = Names { sorts: SORTS.map(str::to_owned).into(), ..Names::default() };
        for card in schema.cards.names() {
            names.add(CARD_NAME, split(card).into_iter().map(|word| word.text).collect(), &quoted(card));
        }
        for (set, tags) in schema.tag_sets.iter().filter(|(set, _)| *set == TagSetId::TYPES || set.is_declared()) {
            names.sorts.extend(set.is_declared().then(|| schema.tag_sets.name(set).to_owned()));
            let sort = if set.is_declared() { names.sorts.len() - 1 } else { CATEGORY };
            for tag in tags.iter().map(|tag| schema.tags.name(*tag)) {
                names.add(sort, of_name(tag), tag);
                names.categories.extend((sort == CATEGORY).then(|| tag.to_owned()));
            }
        }
        for property in schema.properties.values().filter(|property| !property.name.starts_with('_')) {
            match property.holder {
                Holder::Item(_) if property.ty.list => drop(names.lists.insert(property.name.clone())),
                _ if property.ty != Type::NUMBER => {}
                Holder::Item(_) => names.add(CARD_PROPERTY, of_name(&property.name), &property.name),
                Holder::Player => names.add(PLAYER_PROPERTY, of_name(&property.name), &property.name),
                _ => {}
            }
        }
        for (id, kind) in schema.zone_kinds.iter().skip(1).filter(|(_, kind)| kind.parent.is_none()) {
            let name = schema.zone_kinds.name(id);
            names.add(if kind.per_player { OWN_ZONE } else { SHARED_ZONE }, of_name(name), name);
        }
        let parameters = schema.operations.values().flatten().map(|parameter| &*parameter.name);
        let declared = schema
            .options
            .names()
            .chain(schema.zone_kinds.names())
            .chain(schema.tags.names())
            .chain(schema.states.names());
        names.taken = parameters
            .chain(declared)
            .chain(schema.tag_sets.names())
            .chain(BUILT_IN_NAMES)
            .map(str::to_owned)
            .collect();
        names.cards = schema.cards.names().map(str::to_owned).collect();
        names
    }

    fn add(&mut self, sort: usize, mut words: Vec<String>, value: &str) {
        let Some(last) = words.pop().filter(|_| words.len() < LONGEST_NAME) else { return };
        let mut start = String::new();
        for word in &words {
            start.extend([word, " "]);
            self.openings.insert(start.clone());
        }
        let mut enter = |last: &str, has_s| {
            let meaning = Meaning { slot: (sort, has_s), value: value.to_owned() };
            self.known.entry(format!("{start}{last}")).or_default().push(meaning);
        };
        enter(&last, false);
        with_s(&last).iter().for_each(|plural| enter(plural, true));
        // A count may be declared in the plural, and gained one at a time.
        without_s(&last).filter(|_| sort == PLAYER_PROPERTY).into_iter().for_each(|one| enter(&one, false));
    }

    /// Whether a gap of this sort may stand after a dot.
    pub fn is_member(sort: usize) -> bool {
        (CARD_PROPERTY..=SHARED_ZONE).contains(&sort)
    }

    /// Those of one sort, as a text would have them.
    pub fn of_slot(&self, slot: Slot) -> Vec<&str> {
        let is_it = |meaning: &Meaning| meaning.slot == slot;
        let mut found: Vec<&str> =
            self.known.iter().filter(|(_, own)| own.iter().any(is_it)).map(|(words, _)| &**words).collect();
        found.sort_unstable();
        found.extend(
            [(NUMERAL, "2"), (FULL_STOP, "."), (NEW_NAME, if slot.1 { "Moths" } else { "Moth" })]
                .iter()
                .filter(|own| own.0 == slot.0)
                .map(|own| own.1),
        );
        found
    }

    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.known.keys().flat_map(|words| words.split(' '))
    }

    /// The names with which these words start, and how many words each takes.
    pub fn at(&self, words: &[Word], text: &str) -> Vec<(usize, Meaning)> {
        let plain = |sort, has_s, value| Meaning { slot: (sort, has_s), value };
        let mut found = Vec::new();
        found.extend(words[0].number().map(|number| (1, plain(NUMERAL, false, number.to_string()))));
        found
            .extend((words[0].text == "." && !words[0].ends_line).then(|| (1, plain(FULL_STOP, false, String::new()))));
        let mut key = String::new();
        for (before, word) in words.iter().enumerate() {
            key += &word.text;
            found.extend(self.known.get(&key).into_iter().flatten().map(|meaning| (before + 1, meaning.clone())));
            key.push(' ');
            if !self.openings.contains(&key) {
                break;
            }
        }
        // A new name is capitalised, and takes in no value of a tag, such as a keyword.
        let is_capital = |word: &Word| text[word.place.clone()].starts_with(char::is_uppercase);
        let is_tag =
            |word: &Word| self.known.get(&word.text).is_some_and(|own| own.iter().any(|own| own.slot.0 > SHARED_ZONE));
        let fits = |word: &&Word| is_capital(word) && !is_tag(word) || ["of", "the", "-", "'s"].contains(&&*word.text);
        for (before, last) in words.iter().take(LONGEST_NAME).take_while(fits).enumerate() {
            let key = words[..=before].iter().map(|word| &*word.text).collect::<Vec<_>>().join(" ");
            if is_capital(&words[0]) && is_capital(last) && !self.known.contains_key(&key) {
                let name = &text[words[0].place.start..last.place.end];
                found.push((before + 1, plain(NEW_NAME, false, quoted(name))));
                found.push((before + 1, plain(NEW_NAME, true, quoted(&without_s(name).unwrap_or(name.to_owned())))));
            }
        }
        found
    }
}
