//! What has happened, kept only when somebody will read it, and told to each seat as far as it saw.

use cardlaw_lang::english::{count, list};
use cardlaw_lang::ids::*;
use cardlaw_lang::program::parameter::{CARD, DESTINATION, SOURCE};
use cardlaw_lang::program::*;
use cardlaw_lang::value::Value;

use crate::action::{Action, Chain};
use crate::game::Game;
use crate::position::Position;
use crate::run::{Operation, State};

#[derive(Clone, Debug, Default)]
pub struct Log {
    entries: Vec<Entry>,
    /// The events that history counted, each with its tally and whether it was in this turn.
    counted: Vec<(usize, Action, bool)>,
}

/// Each `seen_by` holds, as bits, the seats that may know which cards were involved.
#[derive(Clone, Debug)]
pub enum Entry {
    Did(Deed),
    Blocked(Deed, RuleId),
    Replaced(Deed, RuleId),
    Dealt {
        count: usize,
        from: Value,
    },
    Turn(Seat),
    /// A pick had no candidate left, or none that this rule let through.
    NothingToPick(Seat, Option<RuleId>),
    Fired {
        card: ItemId,
        seen_by: u32,
    },
    Set {
        property: PropertyId,
        holder: Value,
        value: Value,
        seen_by: u32,
    },
    Shown {
        player: Seat,
        cards: Vec<Value>,
        to_all: bool,
        seen_by: u32,
    },
    RuleAdded(AdditionId),
    RuleEnded(AdditionId),
}

#[derive(Clone, Debug)]
pub struct Deed {
    chain: Chain,
    cause: Cause,
    seen_by: u32,
}

fn witnesses(game: &Game, state: &State, cards: impl Iterator<Item = ItemId>) -> u32 {
    cards.fold(u32::MAX, |seats, card| seats & state.witnesses(game, card))
}

impl Deed {
    pub fn new(game: &Game, state: &State, Operation { chain, cause, .. }: &Operation, seen_before: u32) -> Deed {
        Deed {
            chain: chain.clone(),
            cause: *cause,
            seen_by: seen_before | witnesses(game, state, chain.iter().flat_map(Action::items)),
        }
    }

    fn inner(&self) -> &Action {
        &self.chain[self.chain.len() - 1]
    }

    /// Whether the two differ only in the card that they moved, so that one line can tell of both.
    fn goes_with(&self, other: &Deed) -> bool {
        let without_card = |deed: &Deed| {
            deed.chain
                .iter()
                .map(|action| (action.operation, action.arguments.map(|value| value.item().is_none().then_some(value))))
                .collect::<Vec<_>>()
        };
        self.inner().moved().is_some()
            && self.cause == Cause::Effect
            && other.cause == Cause::Effect
            && without_card(self) == without_card(other)
    }
}

impl Entry {
    pub fn shown(game: &Game, state: &State, player: Seat, cards: &[Value], to_all: bool) -> Entry {
        Entry::Shown {
            player,
            cards: cards.to_vec(),
            to_all,
            seen_by: witnesses(game, state, cards.iter().filter_map(|card| card.item())),
        }
    }
}

impl Log {
    pub fn push(&mut self, entry: Entry) {
        if matches!(entry, Entry::Turn(_)) {
            self.counted
                .iter_mut()
                .rev()
                .take_while(|(.., this_turn)| *this_turn)
                .for_each(|(.., this_turn)| *this_turn = false);
        }
        self.entries.push(entry);
    }

    pub fn count(&mut self, tally: usize, action: Action) {
        self.counted.push((tally, action, true));
    }

    /// The events behind some tallies, oldest first.
    pub fn counted<'a>(&'a self, tallies: &'a [usize], this_turn: bool) -> impl Iterator<Item = &'a Action> {
        self.counted
            .iter()
            .filter(move |(tally, _, recent)| tallies.contains(tally) && (*recent || !this_turn))
            .map(|(_, action, _)| action)
    }
}

impl Position {
    /// How long the log is. Pass it to [`Position::log_since`] later to get what is new.
    pub fn log_length(&self) -> usize {
        self.log.as_ref().map_or(0, |log| log.entries.len())
    }

    /// The log's lines, as far as all of `readers` saw them. With no readers, everything is told.
    pub fn log_since(&self, start: usize, readers: &[Seat]) -> Vec<String> {
        let teller = Teller { game: &self.game, readers: readers.iter().fold(0, |seats, seat| seats | 1 << seat.0) };
        let entries = self.log.as_ref().and_then(|log| log.entries.get(start..)).unwrap_or_default();
        let together = |a: &Entry, b: &Entry| matches!((a, b), (Entry::Did(a), Entry::Did(b)) if a.goes_with(b));
        let told: Vec<&Entry> = entries
            .iter()
            .filter(|entry| !matches!(entry, Entry::Did(deed) if deed.chain[0].operation == OperationId::FIND))
            .collect();
        told.chunk_by(|a, b| together(a, b)).filter_map(|alike| teller.line(alike)).collect()
    }
}

struct Teller<'a> {
    game: &'a Game,
    readers: u32,
}

impl Teller<'_> {
    fn saw(&self, seen_by: u32) -> bool {
        seen_by & self.readers == self.readers
    }

    fn name(&self, value: Value, sort: Sort, seen_by: u32) -> String {
        match value.zone() {
            Some(zone) => self.game.zone_words(zone),
            None if value.item().is_some() && !self.saw(seen_by) => "a card".to_owned(),
            None => self.game.schema().show(value, sort),
        }
    }

    /// "Oak Arm, Spark and 2 cards".
    fn cards(&self, cards: impl Iterator<Item = (Value, u32)>) -> String {
        let (seen, unseen): (Vec<_>, Vec<_>) = cards.partition(|(_, seen_by)| self.saw(*seen_by));
        let unseen = (!unseen.is_empty())
            .then(|| if unseen.len() == 1 { "a card".to_owned() } else { count(unseen.len(), "card") });
        let named = list(seen.iter().map(|(card, _)| self.game.schema().show(*card, Sort::Any)).chain(unseen), "and");
        if named.is_empty() { "nothing".to_owned() } else { named }
    }

    fn deeds(&self, deeds: &[&Deed], has_subject: bool) -> String {
        let (first, inner) = (deeds[0], deeds[0].inner());
        let cards = || self.cards(deeds.iter().map(|deed| (deed.inner().arguments[CARD], deed.seen_by)));
        let moved = inner.moved().map(Value::from);
        let name = |_: usize, value: Value, sort: Sort| {
            if Some(value) == moved { cards() } else { self.name(value, sort, first.seen_by) }
        };
        let zone = |at: usize| self.name(inner.arguments[at], Sort::Zone, 0);
        let (outer, subject) = (&first.chain[0], self.name(first.chain[0].arguments[0], Sort::Player, 0));
        let plain = self.game.deed_words(outer, has_subject.then_some(&*subject), name);
        match (outer.operation, first.cause, has_subject) {
            (OperationId::MOVE, Cause::Effect, true) => format!(
                "{} {} from {} to {}",
                cards(),
                if deeds.len() > 1 { "go" } else { "goes" },
                zone(SOURCE),
                zone(DESTINATION)
            ),
            (OperationId::SHUFFLE, Cause::Effect, true) => format!("{} is shuffled", zone(1)),
            (OperationId::PICK, Cause::Effect, _) => format!("{plain} at random"),
            _ if moved.is_some_and(|moved| !outer.arguments.contains(&moved)) => format!("{plain} {}", cards()),
            (_, Cause::Effect, _) if let Some(owner) = self.other_owner(first) => format!("{plain} from {owner}"),
            _ => plain,
        }
    }

    /// The zone that a shortcut took its card from, if that is another player's and the shortcut does not say.
    fn other_owner(&self, deed: &Deed) -> Option<String> {
        let source = deed
            .inner()
            .moved()
            .and_then(|_| deed.inner().arguments[SOURCE].zone())
            .filter(|&zone| !deed.chain[0].arguments.contains(&zone.into()))?;
        self.game.schema().zones[source]
            .owner
            .filter(|&owner| Some(owner) != deed.chain[0].player())
            .map(|_| self.game.zone_words(source))
    }

    fn rule(&self, id: RuleId, seen_by: u32) -> String {
        let rule = &self.game.code().rules[id];
        match (rule.built_in(), rule.name()) {
            (Some(BuiltIn::NotInSource), _) => "the rule that a card leaves from where it is".to_owned(),
            (Some(BuiltIn::SameZone), _) => "the rule that a card moves to another zone".to_owned(),
            (Some(BuiltIn::ParentZone), _) => "the rules, which leave it no sub-zone".to_owned(),
            (Some(BuiltIn::NoSuchTransition), _) => "the phase graph, which has no such transition".to_owned(),
            (Some(_), _) => "the types of its parameters".to_owned(),
            _ if matches!(rule.home, Home::Card(_, Reach::Itself | Reach::Anywhere)) && !self.saw(seen_by) => {
                "a rule on a card".to_owned()
            }
            (_, Some(name)) => format!("\"{}\"", self.game.schema().rule_names.name(name)),
            _ => format!("the rule at {}", self.game.program.sources.place(rule.span)),
        }
    }

    fn added(&self, addition: AdditionId) -> Option<&str> {
        Some(self.game.schema().rule_names.name(self.game.code().additions[addition].name?))
    }

    fn line(&self, entries: &[&Entry]) -> Option<String> {
        let schema = self.game.schema();
        let line = match entries[0] {
            Entry::Did(deed) if deed.cause == Cause::Effect && deed.chain[0].operation == OperationId::TRANSITION => {
                return None;
            }
            Entry::Did(_) => self.deeds(
                &entries
                    .iter()
                    .filter_map(|entry| if let Entry::Did(deed) = entry { Some(deed) } else { None })
                    .collect::<Vec<_>>(),
                true,
            ),
            Entry::Blocked(deed, rule) => {
                format!("skipped: {}, blocked by {}", self.deeds(&[deed], false), self.rule(*rule, deed.seen_by))
            }
            Entry::Replaced(deed, rule) => {
                format!("replaced: {}, by {}", self.deeds(&[deed], false), self.rule(*rule, deed.seen_by))
            }
            Entry::Dealt { count: dealt, from } => {
                format!("each player is dealt {} from {}", count(*dealt, "card"), self.name(*from, Sort::Zone, 0))
            }
            Entry::NothingToPick(seat, None) => format!("{seat} has nothing to pick"),
            Entry::NothingToPick(seat, Some(rule)) => {
                format!("{seat} has nothing to pick, because of {}", self.rule(*rule, 0))
            }
            Entry::Turn(seat) => format!("{seat}'s turn begins"),
            Entry::Fired { card, seen_by } => {
                format!("{} takes effect", self.saw(*seen_by).then(|| schema.item_name(*card))?)
            }
            Entry::Set { property: PropertyId::HAS_WON, holder, value: Value::TRUE, .. } => {
                format!("{} wins", self.name(*holder, Sort::Player, 0))
            }
            Entry::Set { property: PropertyId::HAS_LOST, holder, value: Value::TRUE, .. } => {
                format!("{} loses", self.name(*holder, Sort::Player, 0))
            }
            Entry::Set { property, holder, value, seen_by } => {
                let Property { name, ty, .. } = self.saw(*seen_by).then_some(&schema.properties[*property])?;
                let holder = if holder.is_empty() {
                    String::new()
                } else {
                    format!("{}'s ", self.name(*holder, Sort::Any, *seen_by))
                };
                format!("{holder}{name} is now {}", self.name(*value, ty.sort, 0))
            }
            Entry::Shown { player, cards, to_all, seen_by } => {
                format!(
                    "{player} {} {}",
                    if *to_all { "reveals" } else { "looks at" },
                    self.cards(cards.iter().map(|card| (*card, *seen_by)))
                )
            }
            Entry::RuleAdded(addition) => format!("the rule \"{}\" is now in force", self.added(*addition)?),
            Entry::RuleEnded(addition) => format!("the rule \"{}\" ends", self.added(*addition)?),
        };
        let mut letters = line.chars();
        Some(letters.next()?.to_uppercase().chain(letters).chain(['.']).collect())
    }
}
