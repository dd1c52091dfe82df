//! What has happened, kept only when somebody will read it.

use cardlaw_lang::ids::*;
use cardlaw_lang::limits;
use cardlaw_lang::program::*;
use cardlaw_lang::source::Span;
use cardlaw_lang::value::Value;
use rpds::VectorSync;

use crate::state::{Action, Chain, Circumstances, Instance, Loss, Operation, Source, State};
use crate::tables::Tables;

/// It only grows, so going back to an earlier moment is cutting it short. Forks of a game share what they have in common.
#[derive(Clone, Debug, Default)]
pub struct Log {
    pub entries: VectorSync<Logged>,
    counted: VectorSync<Counted>,
    /// The bytes of its texts.
    told: usize,
}

#[derive(Clone, Debug)]
pub struct Logged {
    /// The seats that are told of it at all. The designer is told of everything.
    pub audience: Seats,
    /// The entry that it is part of, counted from 1, or 0 if the game did it unasked.
    pub cause: u32,
    pub entry: Entry,
}

/// What one value in a text came to: each element, with the seats that may know it.
pub type Said = Vec<(Value, Seats)>;

/// Stands for a list that some seat may not know.
pub const UNTOLD: (Value, Seats) = (Value::EMPTY, Seats::NONE);

/// Why the game named its winners itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ground {
    LastLeft,
    Score,
    /// By `define winners`.
    Named,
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
    /// A player has made a move, or given an answer. A number that is picked comes with what the pick calls it.
    Decision(Option<String>),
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
    /// A trigger or a check starts. The event is what it matched.
    Ran {
        rule: Cited,
        card: Option<ItemId>,
        event: Action,
    },
    Set {
        property: PropertyId,
        holder: Value,
        from: Value,
        value: Value,
        seen_by: Seats,
        span: Span,
        /// The values in its `because`.
        reason: Vec<Said>,
    },
    SetList {
        property: PropertyId,
        holder: Value,
        gained: Vec<Value>,
        lost: Vec<Value>,
    },
    /// A phase has begun, and what resets on it has.
    Entered(StateId),
    Won(Seats, Ground),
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
    pub members: Said,
    /// The values in its `logged` text.
    pub said: Vec<Said>,
    /// Whether it is one of many that another entry tells of together.
    pub is_quiet: bool,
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
    /// An operation, with the seats that are told of it.
    pub fn new(game: &Tables, state: &State, operation: &Operation, said: Vec<Said>) -> (Seats, LoggedAction) {
        let &Operation { ref chain, cause, circumstances: Circumstances { is_secret, is_quiet, .. } } = operation;
        let seen_by = chain.iter().fold(Seats::ALL, |all, action| all & state.witnesses_of(game, &action.arguments));
        let audience = match chain[0].player() {
            // Turning an offer down must look to the others like never having had it.
            Some(player) if is_secret || matches!(chain[0].operation, OperationId::DONE | OperationId::DECLINE) => {
                player.into()
            }
            // How many cards a search met would tell what the zone holds.
            _ if chain[0].operation == OperationId::FIND => seen_by,
            _ => Seats::ALL,
        };
        let entry = chain[0].entry().map(|value| state.entry_name(game, value));
        let members = chain[0].set().map_or(&[][..], |(_, set)| state.world.members(set));
        let members = members.iter().map(|&member| (member, state.witnesses_of(game, &[member]))).collect();
        (audience, LoggedAction { chain: chain.clone(), cause, seen_by, entry, members, said, is_quiet })
    }

    /// Lets those who kept track of the moved card be told its name, if it is the only card involved.
    #[must_use]
    pub fn followed_by(self, followers: Seats) -> LoggedAction {
        let is_alone = self.chain.iter().flat_map(Action::items).all(|item| Some(item) == self.inner().moved());
        self.shown_to(if is_alone { followers } else { Seats::NONE })
    }

    #[must_use]
    pub fn shown_to(mut self, seats: Seats) -> LoggedAction {
        let is_given =
            |value: Value| value.item().is_some() && self.chain.iter().any(|link| link.arguments.contains(&value));
        for (_, seen_by) in self.said.iter_mut().flatten().filter(|(value, _)| is_given(*value)) {
            *seen_by = *seen_by | seats;
        }
        self.seen_by = self.seen_by | seats;
        self
    }

    pub fn inner(&self) -> &Action {
        &self.chain[self.chain.len() - 1]
    }
}

impl Log {
    /// A full log says so, and takes no more. The game goes on, as it would with no log.
    pub fn push(&mut self, logged: Logged) {
        if self.is_full() {
            return;
        }
        self.told += if let Entry::Told(text) | Entry::Warning(text) = &logged.entry { text.len() } else { 0 };
        self.entries.push_back_mut(logged);
        if self.is_full() {
            let warning = format!("the log is full at {} entries, and tells of nothing more.", limits::LOG);
            self.entries.push_back_mut(Logged { audience: Seats::ALL, cause: 0, entry: Entry::Warning(warning) });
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
        let turn = self.entries.iter().rev().take_while(|logged| !matches!(logged.entry, Entry::Turn(_)));
        let told = turn.filter(|logged| logged.audience.has_all(readers)).filter_map(|logged| logged.entry.message());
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
