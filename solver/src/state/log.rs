//! What has happened, kept only when somebody will read it.

use cardlaw_lang::ids::*;
use cardlaw_lang::limits;
use cardlaw_lang::program::*;
use cardlaw_lang::value::Value;
use rpds::VectorSync;

use crate::state::{Action, Chain, Circumstances, Instance, Loss, Operation, Source, State};
use crate::tables::Tables;

/// It only grows, so going back to an earlier moment is cutting it short. Forks of a game share what they have in common.
#[derive(Clone, Debug, Default)]
pub struct Log {
    /// Each with the seats that are told of it at all. The designer is told of every one.
    pub entries: VectorSync<(Seats, Entry)>,
    counted: VectorSync<Counted>,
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
    Did(LoggedAction),
    Blocked(LoggedAction, Cited),
    Replaced(LoggedAction, Cited),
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
    /// A card is turned face down, or face up.
    Turned {
        card: Value,
        is_down: bool,
        seen_by: Seats,
    },
    Told(String),
    NewTarget {
        entry: String,
        target: Value,
        seen_by: Seats,
    },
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
pub struct LoggedAction {
    pub chain: Chain,
    pub cause: Cause,
    pub seen_by: Seats,
    /// The entry on the stack that it is about, in words.
    pub entry: Option<String>,
    /// The members of its set, each with the seats that see it.
    pub members: Vec<(Value, Seats)>,
}

/// A rule, and who sees the card that it comes from.
#[derive(Clone, Copy, Debug)]
pub struct Cited {
    pub rule: RuleId,
    pub seen_by: Seats,
}

impl Entry {
    pub fn message(&self) -> Option<String> {
        match self {
            Entry::Told(text) => Some(text.clone()),
            Entry::Warning(text) => Some(format!("Warning: {text}")),
            _ => None,
        }
    }
}

impl Cited {
    pub fn new(game: &Tables, state: &State, Instance { rule, source }: Instance) -> Cited {
        let seen_by = match source {
            Source::Game => Seats::ALL,
            Source::Card(item) => state.witnesses(game, item),
            Source::Added(serial) => state.world.added(serial).map_or(Seats::ALL, |added| added.seen_by),
        };
        Cited { rule, seen_by }
    }
}

impl LoggedAction {
    /// An entry about an operation, with the seats that are told of it.
    pub fn logged(
        game: &Tables,
        state: &State,
        operation: &Operation,
        entry: impl FnOnce(LoggedAction) -> Entry,
    ) -> (Seats, Entry) {
        let Operation { chain, cause, circumstances: Circumstances { is_secret, .. } } = operation;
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
        let members = chain[0].set().map_or(&[][..], |(_, set)| state.world.members(set));
        let members = members.iter().map(|&member| (member, state.witnesses_of(game, &[member]))).collect();
        (audience, entry(LoggedAction { chain: chain.clone(), cause: *cause, seen_by, entry: about, members }))
    }

    /// Lets those who kept track of the moved card be told its name, if it is the only card involved.
    #[must_use]
    pub fn followed_by(mut self, followers: Seats) -> LoggedAction {
        let is_alone = self.chain.iter().flat_map(Action::items).all(|item| Some(item) == self.inner().moved());
        self.seen_by = self.seen_by | if is_alone { followers } else { Seats::NONE };
        self
    }

    pub fn inner(&self) -> &Action {
        &self.chain[self.chain.len() - 1]
    }
}

impl Log {
    /// A full log says so, and takes no more. The game goes on, as it would with no log.
    pub fn push(&mut self, audience: Seats, entry: Entry) {
        if self.is_full() {
            return;
        }
        self.told += if let Entry::Told(text) | Entry::Warning(text) = &entry { text.len() } else { 0 };
        self.entries.push_back_mut((audience, entry));
        if self.is_full() {
            let warning = format!("the log is full at {} entries, and tells of nothing more.", limits::LOG);
            self.entries.push_back_mut((Seats::ALL, Entry::Warning(warning)));
        }
    }

    #[inline]
    pub fn is_full(&self) -> bool {
        self.entries.len() + self.told / 100 >= limits::LOG
    }

    pub fn count(&mut self, mut event: Counted) {
        // A set's members are not kept past its move.
        if let Some((at, _)) = event.action.set() {
            event.action.arguments[at] = Value::EMPTY;
        }
        self.counted.push_back_mut(event);
    }

    /// The events behind some tallies, oldest first.
    pub fn counted<'a>(&'a self, tallies: &'a [usize]) -> impl DoubleEndedIterator<Item = &'a Counted> {
        self.counted.iter().filter(|event| tallies.contains(&event.tally))
    }

    /// What `readers` have been told in so many words, since the last turn began.
    pub fn messages(&self, readers: Seats) -> Vec<String> {
        let turn = self.entries.iter().rev().take_while(|(_, entry)| !matches!(entry, Entry::Turn(_)));
        let told = turn.filter(|(audience, _)| audience.has_all(readers)).filter_map(|(_, entry)| entry.message());
        told.collect::<Vec<_>>().into_iter().rev().collect()
    }

    pub fn extent(&self) -> [usize; 3] {
        [self.entries.len(), self.counted.len(), self.told]
    }

    pub fn cut_back(&mut self, [entries, counted, told]: [usize; 3]) {
        self.told = told;
        (entries..self.entries.len()).for_each(|_| _ = self.entries.drop_last_mut());
        (counted..self.counted.len()).for_each(|_| _ = self.counted.drop_last_mut());
    }
}
