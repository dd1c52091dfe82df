//! The log in words. Each entry makes a sentence, and neighbours that differ only in a card are told as one.

mod actions;
mod entries;
mod sentence;
mod story;

use cardlaw_lang::ids::*;
use cardlaw_lang::program::*;
pub use entries::shift;
use sentence::Sentence;
pub use story::{StoryStep, Transcript};

use crate::position::Position;
use crate::state::{Entry, Log};
use crate::vm::Game;

/// One line of the log, and the entries that it tells of.
#[derive(Clone, Debug)]
pub struct Line {
    pub text: String,
    pub entries: Vec<usize>,
}

/// Tells of a log as far as all of `readers` saw it. With no readers, it tells everything.
#[derive(Clone, Copy)]
pub struct Teller<'a> {
    pub game: &'a Game,
    pub log: &'a Log,
    pub readers: Seats,
}

impl Position {
    /// The log's lines, as far as all of `readers` saw them. With no readers, everything is told.
    pub fn log_since(&self, start: usize, readers: &[Seat]) -> Vec<String> {
        let lines = self.teller(readers).into_iter().flat_map(|teller| teller.lines(start, false));
        lines.map(|line| line.text).collect()
    }

    /// The whole log, with what is silent too, and each trigger and check as it starts.
    pub fn trace_since(&self, start: usize) -> Vec<String> {
        self.teller(&[]).into_iter().flat_map(|teller| teller.lines(start, true)).map(|line| line.text).collect()
    }

    pub(crate) fn teller(&self, readers: &[Seat]) -> Option<Teller<'_>> {
        Some(Teller { game: &self.game, log: self.log.as_ref()?, readers: readers.iter().copied().collect() })
    }
}

impl<'a> Teller<'a> {
    pub fn saw(self, seen_by: Seats) -> bool {
        seen_by.has_all(self.readers)
    }

    pub fn entry(self, at: usize) -> &'a Entry {
        &self.log.entries[at].entry
    }

    pub fn is_seen(self, at: usize) -> bool {
        self.saw(self.log.entries[at].audience)
    }

    pub fn lines(self, start: usize, traces: bool) -> Vec<Line> {
        let is_told =
            |&at: &usize| self.is_seen(at) && !self.is_machinery(at, traces) && (traces || !self.is_silent(at));
        let (mut told, mut decision) = (Vec::new(), None);
        for at in start..self.log.entries.len() {
            match (self.entry(at), decision) {
                (Entry::Decision(_), _) => decision = Some((at as u32 + 1, told.len())),
                _ if !is_told(&at) => {}
                // A move is told before what its `before` triggers did, such as taking its price.
                (Entry::Did(performed), Some((cause, place)))
                    if self.log.entries[at].cause == cause && !traces && performed.inner().moved().is_none() =>
                {
                    told.insert(place, at)
                }
                _ => told.push(at),
            }
        }
        self.lines_of(told.into_iter(), traces)
    }

    /// Whether a card speaks for itself in the next entry, which is part of this one.
    fn is_spoken_for(self, at: usize, card: Option<ItemId>, next: Option<&usize>) -> bool {
        let Some((card, next)) = card.zip(next.map(|&next| &self.log.entries[next])) else { return false };
        next.cause as usize == at + 1
            && matches!(&next.entry, Entry::Told(text) if text.starts_with(self.game.schema().item_name(card)))
    }

    pub fn lines_of(self, entries: impl Iterator<Item = usize>, traces: bool) -> Vec<Line> {
        let sentences = self.sentences(entries, traces).into_iter();
        sentences.map(|(sentence, entries)| Line { text: sentence.line(self.game), entries }).collect()
    }

    pub fn clauses_of(self, entries: impl Iterator<Item = usize>) -> Vec<String> {
        self.sentences(entries, false).iter().map(|(sentence, _)| sentence.clause(self.game)).collect()
    }

    fn sentences(self, entries: impl Iterator<Item = usize>, traces: bool) -> Vec<(Sentence, Vec<usize>)> {
        let (mut entries, mut told) = (entries.peekable(), Vec::<(Sentence, Vec<usize>)>::new());
        while let Some(at) = entries.next() {
            // Whose turn it is goes without saying when they move at once.
            let is_needless = match (self.entry(at), entries.peek().map(|&next| self.entry(next))) {
                (Entry::Turn(seat), Some(Entry::Did(performed))) => {
                    performed.cause == Cause::Choice && performed.chain[0].player() == Some(*seat)
                }
                (Entry::Turn(_), Some(Entry::Turn(_))) => true,
                (Entry::Ran { card, .. }, _) => !traces && self.is_spoken_for(at, *card, entries.peek()),
                (Entry::Did(performed), _)
                    if performed.cause == Cause::Effect
                        && Some(performed.chain[0].operation) == self.game.schema().use_operation =>
                {
                    self.is_spoken_for(at, performed.chain[0].items().next(), entries.peek())
                }
                _ => false,
            };
            let sentence = match self.entry(at) {
                _ if is_needless => continue,
                Entry::Ran { rule, .. } if traces => {
                    Sentence::verbatim(format!("→ {}", self.game.describe_rule(&self.game.code().rules[rule.rule])))
                }
                _ => self.sentence(at),
            };
            let joined = told.last_mut().and_then(|(last, entries)| {
                match self.joint_change(entries[0], at).filter(|_| !traces) {
                    Some(joint) => {
                        *last = joint;
                        Some(entries)
                    }
                    None => last.absorb(&sentence).then_some(entries),
                }
            });
            match joined {
                Some(entries) => entries.push(at),
                None => told.push((sentence, vec![at])),
            }
        }
        told
    }

    /// An entry as part of a longer sentence.
    pub fn clause(self, at: usize) -> String {
        self.sentence(at).clause(self.game)
    }

    /// Whether it is there only for others to refer to.
    pub fn is_machinery(self, at: usize, traces: bool) -> bool {
        match self.entry(at) {
            Entry::Decision(_) | Entry::Entered(_) => true,
            Entry::Ran { card, .. } => card.is_none() && !traces,
            Entry::SetList { gained, lost, .. } => gained.is_empty() && lost.is_empty(),
            Entry::RuleAdded(addition) | Entry::RuleEnded(addition) => {
                self.game.code().additions[*addition].name.is_none()
            }
            Entry::Did(performed) => {
                let operation = performed.chain[0].operation;
                performed.is_quiet
                    || self.game.schema().opened_by(operation).is_some()
                    || performed.cause == Cause::Effect
                        && matches!(operation, OperationId::FIND | OperationId::TRANSITION)
            }
            _ => false,
        }
    }

    /// Whether the game leaves it out of the log. A player's own move is always told.
    pub fn is_silent(self, at: usize) -> bool {
        let (schema, program) = (self.game.schema(), &self.game.program);
        match self.entry(at) {
            Entry::Did(performed) => {
                performed.cause == Cause::Effect && program.code.tellings[performed.chain[0].operation].is_silent
            }
            Entry::Set { property, .. } | Entry::SetList { property, .. } => schema.properties[*property].is_silent,
            _ => false,
        }
    }
}
