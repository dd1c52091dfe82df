//! The chart parser. It finds every phrase that starts at each word, from the last word to the first.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::phrasebook::{Phrasebook, Slot, Symbol};
use super::words::Word;
use crate::limits;

pub enum Said {
    /// A number or a name, as the language writes it.
    Name(String),
    Phrase {
        form: usize,
        gaps: Vec<usize>,
    },
}

/// One reading of some of the words.
pub struct Edge {
    pub slot: Slot,
    pub words: Range<usize>,
    pub said: Said,
    /// How many fallbacks it uses. Only the readings with the fewest are kept.
    fallbacks: usize,
    /// Whether the same words have more such readings than are kept.
    is_crowded: bool,
}

pub struct Chart<'a> {
    pub book: &'a Phrasebook,
    pub text: &'a str,
    pub words: &'a [Word],
    pub categories: &'a [String],
    pub edges: Vec<Edge>,
    /// For each word, the readings that start there, shortest first.
    starting: Vec<FxHashMap<Slot, Vec<usize>>>,
    waiting: BinaryHeap<Reverse<(usize, usize, usize)>>,
    pub steps: usize,
}

impl<'a> Chart<'a> {
    pub fn new(book: &'a Phrasebook, text: &'a str, words: &'a [Word], categories: &'a [String]) -> Chart<'a> {
        let starting = vec![FxHashMap::default(); words.len() + 1];
        let mut chart =
            Chart { book, text, words, categories, edges: Vec::new(), starting, waiting: BinaryHeap::new(), steps: 0 };
        for start in (0..words.len()).rev() {
            for (length, meaning) in book.names.at(&words[start..], text) {
                chart.offer(meaning.slot, start..start + length, Said::Name(meaning.value), 0);
            }
            for &form in book.by_first_word.get(&words[start].text).into_iter().flatten() {
                chart.extend(form, 1, start..start + 1, &mut Vec::new());
            }
            while let Some(Reverse((.., edge))) = chart.waiting.pop() {
                chart.keep(edge);
            }
        }
        chart
    }

    pub fn is_spent(&self) -> bool {
        self.steps > limits::READING_STEPS
    }

    pub fn from(&self, start: usize, slot: Slot) -> &[usize] {
        self.starting[start].get(&slot).map_or(&[], Vec::as_slice)
    }

    /// The readings of the whole text.
    pub fn whole(&self, sort: usize) -> Vec<usize> {
        self.from(0, (sort, false))
            .iter()
            .copied()
            .filter(|&edge| self.edges[edge].words.end == self.words.len())
            .collect()
    }

    /// A reading and all those inside it.
    pub fn within(&self, edge: usize) -> Vec<&Edge> {
        let (mut found, mut waiting) = (Vec::new(), vec![edge]);
        while let Some(next) = waiting.pop() {
            found.push(&self.edges[next]);
            if let Said::Phrase { gaps, .. } = &self.edges[next].said {
                waiting.extend(gaps);
            }
        }
        found
    }

    pub fn is_crowded(&self, edge: usize) -> bool {
        self.within(edge).iter().any(|edge| edge.is_crowded)
    }

    /// Where some words lie in the text.
    pub fn place(&self, words: &Range<usize>) -> Range<usize> {
        let words = self.words[words.clone()].iter();
        let (start, end) =
            words.fold((usize::MAX, 0), |(start, end), word| (start.min(word.place.start), end.max(word.place.end)));
        // The words of "cost (1)" leave out the brackets.
        let is_open = self.text[start..end].matches('(').count() > self.text[start..end].matches(')').count();
        start..end + usize::from(is_open && self.text[end..].starts_with(')'))
    }

    fn offer(&mut self, slot: Slot, words: Range<usize>, said: Said, fallbacks: usize) {
        self.waiting.push(Reverse((words.end, fallbacks, self.edges.len())));
        self.edges.push(Edge { slot, words, said, fallbacks, is_crowded: false });
    }

    /// Edges come here by their end and then their fallbacks, so the best of each stretch comes first.
    fn keep(&mut self, edge: usize) {
        let (book, Edge { slot, words, fallbacks, .. }) = (self.book, &self.edges[edge]);
        let (slot, words, fallbacks) = (*slot, words.clone(), *fallbacks);
        let rivals = self.from(words.start, slot).iter().rev().take_while(|&&own| self.edges[own].words == words);
        match rivals.enumerate().last().map(|(others, &first)| (others + 1, first)) {
            Some((_, first)) if self.edges[first].fallbacks < fallbacks => return,
            Some((limits::READINGS, first)) => return self.edges[first].is_crowded = true,
            _ => self.starting[words.start].entry(slot).or_default().push(edge),
        }
        for &form in book.by_first_gap.get(&slot).into_iter().flatten() {
            self.extend(form, 1, words.clone(), &mut vec![edge]);
        }
    }

    /// Matches the rest of a form, whose first `done` symbols take `words`.
    fn extend(&mut self, form: usize, done: usize, words: Range<usize>, gaps: &mut Vec<usize>) {
        self.steps += 1;
        let own = &self.book.forms[form];
        match own.symbols.get(done) {
            _ if self.is_spent() => {}
            None if self.book.is_in_force(form, self.categories) => {
                let inner: usize = gaps.iter().map(|&gap| self.edges[gap].fallbacks).sum();
                let fallbacks = inner + usize::from(self.book.phrases[own.phrase].is_fallback);
                self.offer(own.slot, words, Said::Phrase { form, gaps: gaps.clone() }, fallbacks);
            }
            Some(Symbol::Word(word)) if self.words.get(words.end).is_some_and(|next| next.text == *word) => {
                self.extend(form, done + 1, words.start..words.end + 1, gaps)
            }
            Some(&Symbol::Gap(slot)) => {
                for at in 0..self.from(words.end, slot).len() {
                    let gap = self.from(words.end, slot)[at];
                    gaps.push(gap);
                    self.extend(form, done + 1, words.start..self.edges[gap].words.end, gaps);
                    gaps.pop();
                }
            }
            _ => {}
        }
    }
}
