//! What has happened, kept only when somebody will read it. `telling` words it for each seat, as far as that seat saw.

mod telling;

use cardlaw_lang::ids::*;
use cardlaw_lang::program::*;
use cardlaw_lang::value::Value;

use crate::action::{Action, Chain};
use crate::game::Game;
use crate::in_force::{Instance, Source};
use crate::run::{Loss, Operation, State};

/// It only grows, so going back to an earlier moment is cutting it short.
#[derive(Clone, Debug, Default)]
pub struct Log {
    /// Each with the seats that are told of it at all. The designer is told of every one.
    entries: Vec<(Seats, Entry)>,
    counted: Vec<Counted>,
    /// The bytes of its texts.
    told: usize,
}

/// An event that history counted. Each `seen_by` holds the seats that may know which cards were involved.
#[derive(Clone, Debug)]
pub struct Counted {
    pub tally: usize,
    pub action: Action,
    pub seen_by: Seats,
}

#[derive(Clone, Debug)]
pub enum Entry {
    Did(Deed),
    Blocked(Deed, Cited),
    Replaced(Deed, Cited),
    Dealt {
        count: usize,
        from: Value,
    },
    Turn(Seat),
    /// A pick had no candidate left, or none that this rule let through.
    NothingToPick(Seat, Option<Cited>),
    Fired(ItemId),
    Set {
        property: PropertyId,
        holder: Value,
        value: Value,
        seen_by: Seats,
    },
    Shown {
        player: Seat,
        cards: Vec<Value>,
        to_all: bool,
        seen_by: Seats,
    },
    Told(String),
    LostTarget {
        entry: String,
        target: Value,
        seen_by: Seats,
        loss: Loss<Cited>,
    },
    Warning(String),
    /// A trigger or a check starts. Only a trace tells of it.
    Ran(RuleId),
    RuleAdded(AdditionId),
    RuleEnded(AdditionId),
}

#[derive(Clone, Debug)]
pub struct Deed {
    chain: Chain,
    cause: Cause,
    seen_by: Seats,
    /// The entry on the stack that it is about, in words.
    entry: Option<String>,
}

/// A rule, and who sees the card that it comes from.
#[derive(Clone, Copy, Debug)]
pub struct Cited {
    rule: RuleId,
    seen_by: Seats,
}

impl Entry {
    fn message(&self) -> Option<String> {
        match self {
            Entry::Told(text) => Some(text.clone()),
            Entry::Warning(text) => Some(format!("Warning: {text}")),
            _ => None,
        }
    }
}

impl Cited {
    pub fn new(game: &Game, state: &State, Instance { rule, source }: Instance) -> Cited {
        let seen_by = match source {
            Source::Game => Seats::ALL,
            Source::Card(item) => state.witnesses(game, item),
            Source::Added(serial) => state.world.added(serial).map_or(Seats::ALL, |added| added.seen_by),
        };
        Cited { rule, seen_by }
    }
}

impl Deed {
    /// An entry about an operation, with the seats that are told of it.
    pub fn logged(
        game: &Game,
        state: &State,
        operation: &Operation,
        entry: impl FnOnce(Deed) -> Entry,
    ) -> (Seats, Entry) {
        let Operation { chain, cause, is_secret, .. } = operation;
        let seen_by = chain.iter().fold(Seats::ALL, |all, action| all & state.witnesses_of(game, &action.arguments));
        let audience = match chain[0].player() {
            // Turning an offer down must look to the others like never having had it.
            Some(player) if *is_secret || matches!(chain[0].operation, OperationId::DONE | OperationId::DECLINE) => {
                player.into()
            }
            // How many cards a search met would tell what the zone holds.
            _ if chain[0].operation == OperationId::FIND => seen_by,
            _ => Seats::ALL,
        };
        let about = chain[0]
            .arguments
            .iter()
            .find(|value| value.entry().is_some())
            .map(|&value| state.entry_words(game, value));
        (audience, entry(Deed { chain: chain.clone(), cause: *cause, seen_by, entry: about }))
    }

    /// Lets those who kept track of the moved card be told its name, if it is the only card involved.
    #[must_use]
    pub fn followed_by(mut self, followers: Seats) -> Deed {
        let is_alone = self.chain.iter().flat_map(Action::items).all(|item| Some(item) == self.inner().moved());
        self.seen_by = self.seen_by | if is_alone { followers } else { Seats::NONE };
        self
    }

    fn inner(&self) -> &Action {
        &self.chain[self.chain.len() - 1]
    }
}

impl Log {
    pub fn push(&mut self, audience: Seats, entry: Entry) {
        self.told += if let Entry::Told(text) | Entry::Warning(text) = &entry { text.len() } else { 0 };
        self.entries.push((audience, entry));
    }

    /// Its size, as `limits::LOG` counts it.
    pub fn weight(&self) -> usize {
        self.entries.len() + self.told / 100
    }

    pub fn count(&mut self, event: Counted) {
        self.counted.push(event);
    }

    /// The events behind some tallies, oldest first.
    pub fn counted<'a>(&'a self, tallies: &'a [usize]) -> impl DoubleEndedIterator<Item = &'a Counted> {
        self.counted.iter().filter(|event| tallies.contains(&event.tally))
    }

    /// What `readers` have been told in so many words, since the last turn began.
    pub fn messages(&self, readers: Seats) -> Vec<String> {
        let turn = self.entries.iter().rposition(|(_, entry)| matches!(entry, Entry::Turn(_))).unwrap_or(0);
        self.entries[turn..]
            .iter()
            .filter(|(audience, _)| audience.has_all(readers))
            .filter_map(|(_, entry)| entry.message())
            .collect()
    }

    pub fn extent(&self) -> [usize; 3] {
        [self.entries.len(), self.counted.len(), self.told]
    }

    pub fn cut_back(&mut self, [entries, counted, told]: [usize; 3]) {
        self.told = told;
        self.entries.truncate(entries);
        self.counted.truncate(counted);
    }
}
