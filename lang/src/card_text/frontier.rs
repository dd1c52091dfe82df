//! How far a text can be the start of one that is understood, and what could come next. Errors and completions tell of it.

use std::cmp::Reverse;

use rustc_hash::FxHashSet;

use super::chart::Chart;
use super::phrasebook::{Slot, Symbol};
use crate::english::{Help, closest, list};

const NEAREST: usize = 4;

#[derive(Default)]
pub struct Frontier {
    /// The first word that cannot be read, or their number.
    pub word: usize,
    /// The forms that got so far, each with the number of its symbols that did.
    pub open: Vec<(usize, usize)>,
}

impl Frontier {
    pub fn of(chart: &Chart, root: usize) -> Frontier {
        let (book, mut frontier) = (chart.book, Frontier::default());
        let (mut waiting, mut asked, mut seen) = (Vec::new(), FxHashSet::default(), FxHashSet::default());
        let mut ask = |slot: Slot, at: usize, waiting: &mut Vec<(usize, usize, usize)>| {
            let forms = book.by_slot.get(&slot).filter(|_| asked.insert((slot, at))).into_iter().flatten();
            waiting.extend(forms.filter(|&&form| book.is_in_force(form, chart.categories)).map(|&form| (form, 0, at)));
        };
        ask((root, false), 0, &mut waiting);
        while let Some((form, done, at)) = waiting.pop() {
            if at > frontier.word {
                frontier = Frontier { word: at, open: Vec::new() };
            }
            let Some(symbol) = book.forms[form].symbols.get(done) else { continue };
            if done > 0 && !seen.insert((form, done, at)) {
                continue;
            }
            frontier.open.extend((at == frontier.word).then_some((form, done)));
            match symbol {
                Symbol::Word(word) => waiting
                    .extend(chart.words.get(at).filter(|next| next.text == *word).map(|_| (form, done + 1, at + 1))),
                Symbol::Gap(slot) => {
                    ask(*slot, at, &mut waiting);
                    waiting
                        .extend(chart.from(at, *slot).iter().map(|&gap| (form, done + 1, chart.edges[gap].words.end)));
                }
            }
        }
        frontier.open.sort_unstable();
        frontier
    }

    /// The words that could come next, as far as the next gap, each with its phrase's wording or its sort.
    pub fn continuations(&self, chart: &Chart) -> Vec<(String, String)> {
        let (book, mut found, mut slots) = (chart.book, Vec::new(), FxHashSet::default());
        for &(form, done) in &self.open {
            let (rest, phrase) = (&book.forms[form].symbols[done..], &book.phrases[book.forms[form].phrase]);
            let words: Vec<&str> = rest
                .iter()
                .map_while(|symbol| if let Symbol::Word(word) = symbol { Some(&**word) } else { None })
                .collect();
            match rest[0] {
                Symbol::Word(_) => found.push((super::listing::joined(&words), phrase.wordings[0].text.clone())),
                Symbol::Gap(slot) if slots.insert(slot) => found.extend(
                    book.names.of_slot(slot).into_iter().map(|name| (name.to_owned(), book.sorts[slot.0].name.clone())),
                ),
                Symbol::Gap(_) => {}
            }
        }
        found.retain(|(words, _)| words.starts_with(char::is_alphabetic));
        found
    }

    /// The message and its help.
    pub fn explain(&self, chart: &Chart) -> (String, Help) {
        let (book, stuck) = (chart.book, chart.words.get(self.word));
        let words_of = |form: usize| {
            book.forms[form]
                .symbols
                .iter()
                .filter_map(|symbol| if let Symbol::Word(word) = symbol { Some(&**word) } else { None })
        };
        let is_known =
            |word: &str| (0..book.forms.len()).flat_map(words_of).chain(book.names.words()).any(|own| own == word);
        let unknown = stuck.filter(|word| word.number().is_none() && !is_known(&word.text));
        let next = self.continuations(chart);
        let meant =
            unknown.and_then(|word| closest(&word.text, next.iter().filter_map(|(words, _)| words.split(' ').next())));
        let message = match stuck.map(|word| &chart.text[word.place.clone()]) {
            None => "this text ends before it has said all that it must".to_owned(),
            Some("\n") => "this line ends before it has said all that it must".to_owned(),
            Some(word) if unknown.is_some() => format!("no phrase has the word `{word}`"),
            Some(word) => format!("no phrase fits here, where the text says `{word}`"),
        };

        // The nearest are those that were under way, and those that share the most words with the rest of the sentence.
        let rest: Vec<&str> = chart.words[self.word..]
            .iter()
            .map(|word| &*word.text)
            .take_while(|word| *word != ".")
            .chain(meant)
            .collect();
        let shared = |form: usize| words_of(form).filter(|word| word.len() > 2 && rest.contains(word)).count();
        let begun = |&(form, done): &(usize, usize)| {
            (
                form,
                book.forms[form].symbols[..done]
                    .iter()
                    .filter(|symbol| matches!(symbol, Symbol::Word(word) if word != "."))
                    .count(),
            )
        };
        let others =
            (0..book.forms.len()).filter(|&form| book.is_in_force(form, chart.categories)).map(|form| (form, 0));
        let rank =
            |(form, done): (usize, usize)| (Reverse(3 * done + 2 * shared(form)), book.forms[form].symbols.len(), form);
        let mut ranked: Vec<_> =
            self.open.iter().map(begun).chain(others).map(rank).filter(|(score, ..)| score.0 > 0).collect();
        ranked.sort_unstable();
        let mut shown = FxHashSet::default();
        let nearest = ranked.iter().filter(|(.., form)| shown.insert(book.forms[*form].phrase)).take(NEAREST);
        let nearest: Vec<String> =
            nearest.map(|(.., form)| format!("\"{}\"", super::listing::outline(book, *form))).collect();
        let wants_comma = |&(form, done): &(usize, usize)| {
            let (said, rest) = book.forms[form].symbols.split_at(done);
            // Any list could go on with a comma, so only a phrase that has begun with words of its own counts.
            matches!((said, rest), ([Symbol::Word(_), ..], [Symbol::Word(word), ..]) if word == ",")
        };
        let comma = stuck.filter(|_| unknown.is_none() && self.open.iter().any(wants_comma));
        let help = [
            comma.map(|word| format!("a comma may be missing before `{}`", &chart.text[word.place.clone()])),
            meant.map(|word| Help::did_you_mean(word).text),
            (!nearest.is_empty()).then(|| format!("the nearest phrases are {}", list(nearest, "and"))),
            Some("`cardlaw read GAME` lists them all, and `define phrase` adds one".to_owned()),
        ];
        let text = help.into_iter().flatten().collect::<Vec<_>>().join("\n");
        (message, Help { text, spelling: meant.map(str::to_owned) })
    }
}
