//! History, kept as counts. No event is stored, so a long game does not grow.

use cardlaw_lang::ids::OperationId;
use cardlaw_lang::ids::{CounterId, StateId};
use cardlaw_lang::limits::PARAMETERS;
use cardlaw_lang::value::Value;

use super::World;
use crate::tables::{Parts, Tables};

/// How often one pattern has matched events that left these values behind.
///
/// The world's first tallies are one for each counter, with nothing kept. The others follow.
#[derive(Clone, Copy, Debug)]
pub struct Tally {
    pub counter: CounterId,
    pub kept: [Value; PARAMETERS],
    pub this_turn: u64,
    pub this_game: u64,
    pub following: Following,
}

/// How far an event's cards are followed. History names a card where the operation that moves it leaves it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Following {
    No,
    OneMove,
    /// The operation has a body, which may move it several times.
    ThisEffect,
}

impl Tally {
    #[inline]
    pub fn count(&self, this_turn: bool) -> Value {
        Value::from_count(if this_turn { self.this_turn } else { self.this_game } as usize)
    }

    pub(super) fn new(counter: CounterId) -> Tally {
        Tally { counter, kept: [Value::EMPTY; PARAMETERS], this_turn: 0, this_game: 0, following: Following::No }
    }
}

impl World {
    /// Counts one event, and gives the place of its tally. The values that it keeps are the first of these.
    pub fn record(&mut self, game: &Tables, counter: CounterId, values: &[Value]) -> usize {
        let values = &values[..game.code().counters[counter].keeps.len()];
        let kept: [Value; PARAMETERS] = std::array::from_fn(|at| values.get(at).copied().unwrap_or_default());
        if game.schema().has_new_objects && values.iter().any(|value| value.item().is_some()) {
            return self.record_objects(game, Tally { kept, ..Tally::new(counter) });
        }

        let is_own = |tally: &Tally| tally.counter == counter && tally.kept == kept;
        let found = self.tallies[counter.index()..].iter().position(is_own).map(|later| counter.index() + later);
        let at = found.unwrap_or_else(|| {
            self.tallies.push(Tally { kept, ..Tally::new(counter) });
            self.tallies.len() - 1
        });
        self.tallies[at].this_turn += 1;
        self.tallies[at].this_game += 1;
        self.changed(game, Parts::HISTORY);
        at
    }

    /// Each stay of a card needs a tally of its own, so those that count for nothing any longer are used again.
    #[inline(never)]
    fn record_objects(&mut self, game: &Tables, mut new: Tally) -> usize {
        let (code, counter) = (game.code(), &game.code().counters[new.counter]);
        new.following = match code.chain(counter.operation).last() {
            Some(OperationId::MOVE) => Following::OneMove,
            _ if game.handlings[counter.operation].moved != 0 => Following::ThisEffect,
            _ => Following::No,
        };
        let place = |wanted: &dyn Fn(&Tally) -> bool| {
            (code.counters.len()..self.tallies.len())
                .find(|&at| self.tallies[at].counter == new.counter && wanted(&self.tallies[at]))
        };
        let same = place(&|tally| (tally.kept, tally.following) == (new.kept, new.following));
        let spare = || place(&|tally| tally.count(!counter.outlasts_turn) == Value::ZERO);
        let at = same.or_else(spare).unwrap_or(self.tallies.len());
        if same.is_none() {
            self.tallies.splice(at..self.tallies.len().min(at + 1), [new]);
        }
        self.tallies[at].this_turn += 1;
        self.tallies[at].this_game += 1;
        self.changed(game, Parts::HISTORY);
        at
    }

    pub fn stop_following(&mut self, ended: Following) {
        self.tallies
            .iter_mut()
            .filter(|tally| tally.following == ended)
            .for_each(|tally| tally.following = Following::No);
    }

    /// Starts the counts `Since` this state again.
    pub(super) fn restart_counts(&mut self, game: &Tables, state: StateId) {
        for tally in self.tallies.iter_mut().filter(|tally| game.code().counters[tally.counter].since.contains(&state))
        {
            (tally.this_turn, tally.this_game) = (0, 0);
        }
        self.changed(game, Parts::HISTORY);
    }

    /// How often a counter's pattern has matched, whatever was kept.
    #[inline(never)]
    pub fn tally(&self, game: &Tables, counter: CounterId, this_turn: bool) -> Value {
        Value::from_count(self.tallies_of(game, counter).map(|(_, tally)| tally.count(this_turn).count()).sum())
    }

    /// A counter's tallies, with their places.
    #[inline]
    pub fn tallies_of<'a>(
        &'a self,
        game: &Tables,
        counter: CounterId,
    ) -> impl Iterator<Item = (usize, &'a Tally)> + use<'a> {
        let end = if game.code().counters[counter].keeps.is_empty() { counter.index() + 1 } else { self.tallies.len() };
        (counter.index()..end).map(|at| (at, &self.tallies[at])).filter(move |(_, tally)| tally.counter == counter)
    }
}
