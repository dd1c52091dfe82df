//! The log in words.

use cardlaw_lang::english::{count, list};
use cardlaw_lang::ids::*;
use cardlaw_lang::program::parameter::{CARD, DESTINATION, SOURCE};
use cardlaw_lang::program::*;
use cardlaw_lang::value::Value;

use crate::position::Position;
use crate::state::{Action, Cited, Entry, LoggedAction, Loss};
use crate::vm::Game;

impl LoggedAction {
    /// Whether the two differ only in the card that they moved, so that one line can tell of both.
    fn goes_with(&self, other: &LoggedAction, game: &Game) -> bool {
        // Cards gathered from every seat's open zone of one kind count as coming from one place.
        let place = |value: Value| {
            let open = value.zone().filter(|&zone| game.schema().viewers(zone) == Seats::ALL);
            open.map_or(value, |zone| game.schema().zone(game.schema().zones[zone].kind, None).into())
        };
        let without_card = |deed: &LoggedAction| {
            let outline = |action: &Action| {
                let action =
                    if deed.chain.len() == 1 { action.with(SOURCE, place(action.arguments[SOURCE])) } else { *action };
                (action.operation, action.arguments.map(|value| value.item().is_none().then_some(value)))
            };
            deed.chain.iter().map(outline).collect::<Vec<_>>()
        };
        self.inner().moved().is_some()
            && self.cause == Cause::Effect
            && other.cause == Cause::Effect
            && without_card(self) == without_card(other)
    }
}

impl Entry {
    /// Whether it is the machinery of the rules, or says nothing that the `next` entry does not.
    fn goes_without_saying(&self, game: &Game, next: Option<&Entry>) -> bool {
        match (self, next) {
            (Entry::Did(deed), _) if game.schema().opened_by(deed.chain[0].operation).is_some() => true,
            (Entry::Did(deed), _) if deed.cause == Cause::Effect => {
                let operation = deed.chain[0].operation;
                let is_bare = game.schema().operations[operation].len() == 1 && deed.chain.len() == 1;
                let is_standard = !game.program.is_own(game.schema().operations.span(operation));
                matches!(operation, OperationId::FIND | OperationId::TRANSITION) || is_bare && is_standard
            }
            (Entry::Turn(seat), Some(Entry::Did(deed))) => {
                deed.cause == Cause::Choice && deed.chain[0].player() == Some(*seat)
            }
            (Entry::Turn(_), Some(Entry::Turn(_))) => true,
            _ => false,
        }
    }
}

impl Position {
    /// How long the log is. Pass it to [`Position::log_since`] later to get what is new.
    pub fn log_length(&self) -> usize {
        self.log.as_ref().map_or(0, |log| log.entries.len())
    }

    /// The log's lines, as far as all of `readers` saw them. With no readers, everything is told.
    pub fn log_since(&self, start: usize, readers: &[Seat]) -> Vec<String> {
        self.tell_since(start, readers, false)
    }

    /// The whole log, with each trigger and check as it starts.
    pub fn trace_since(&self, start: usize) -> Vec<String> {
        self.tell_since(start, &[], true)
    }

    fn tell_since(&self, start: usize, readers: &[Seat], traces: bool) -> Vec<String> {
        let teller = Teller { game: &self.game, readers: readers.iter().copied().collect() };
        let entries: Vec<_> =
            self.log.iter().flat_map(|log| (start..log.entries.len()).map(|at| &log.entries[at])).collect();
        let together =
            |a: &Entry, b: &Entry| matches!((a, b), (Entry::Did(a), Entry::Did(b)) if a.goes_with(b, &self.game));
        let mut told: Vec<&Entry> = Vec::new();
        for (_, entry) in entries
            .iter()
            .rev()
            .filter(|(audience, entry)| teller.saw(*audience) && (traces || !matches!(entry, Entry::Ran(_))))
        {
            told.extend((!entry.goes_without_saying(&self.game, told.last().copied())).then_some(entry));
        }
        told.reverse();
        told.chunk_by(|a, b| together(a, b)).filter_map(|alike| teller.line(alike)).collect()
    }
}

struct Teller<'a> {
    game: &'a Game,
    readers: Seats,
}

impl Teller<'_> {
    fn saw(&self, seen_by: Seats) -> bool {
        seen_by.has_all(self.readers)
    }

    fn name(&self, value: Value, sort: Sort, seen_by: Seats) -> String {
        match value.zone() {
            Some(zone) => self.game.zone_words(zone),
            None if value.item().is_some() && !self.saw(seen_by) => "a card".to_owned(),
            None => self.game.schema().show(value, sort),
        }
    }

    /// "Oak Arm, Spark and 2 cards".
    fn cards(&self, cards: impl Iterator<Item = (Value, Seats)>) -> String {
        let (seen, unseen): (Vec<_>, Vec<_>) = cards.partition(|(_, seen_by)| self.saw(*seen_by));
        let unseen = (!unseen.is_empty())
            .then(|| if unseen.len() == 1 { "a card".to_owned() } else { count(unseen.len(), "card") });
        let named = list(seen.iter().map(|(card, _)| self.game.schema().show(*card, Sort::Any)).chain(unseen), "and");
        if named.is_empty() { "nothing".to_owned() } else { named }
    }

    fn deeds(&self, deeds: &[&LoggedAction], has_subject: bool) -> String {
        let (first, inner) = (deeds[0], deeds[0].inner());
        let cards = || self.cards(deeds.iter().map(|deed| (deed.inner().arguments[CARD], deed.seen_by)));
        let moved = inner.moved().map(Value::from);
        let name = |_: usize, value: Value, sort: Sort| match &first.entry {
            Some(entry) if value.entry().is_some() => entry.clone(),
            _ if Some(value) == moved => cards(),
            _ if value.set().is_some() => self.cards(first.members.iter().copied()),
            _ => self.name(value, sort, first.seen_by),
        };
        let zone = |at: usize| self.name(inner.arguments[at], Sort::Zone, Seats::NONE);
        let source = || match inner.arguments[SOURCE].zone() {
            Some(one) if deeds.iter().any(|deed| deed.inner().arguments[SOURCE] != one.into()) => {
                format!("the {} zones", self.game.schema().zone_kinds.name(self.game.schema().zones[one].kind))
            }
            _ => zone(SOURCE),
        };
        let (outer, subject) = (&first.chain[0], self.name(first.chain[0].arguments[0], Sort::Player, Seats::NONE));
        let word = |slot: &Slot| match *slot {
            Slot::Word(ref word) => word.clone(),
            Slot::Parameter(at) => {
                name(at, outer.arguments[at], self.game.schema().operations[outer.operation][at].sort)
            }
            Slot::Result => String::new(),
        };
        let plain =
            match self.game.code().sayings.iter().find(|(operation, _)| has_subject && *operation == outer.operation) {
                Some((_, slots)) => slots.iter().map(word).collect::<Vec<_>>().join(" "),
                None => self.game.action_words(outer, has_subject.then_some(&*subject), name),
            };
        match (outer.operation, first.cause, has_subject) {
            (OperationId::MOVE, Cause::Effect, true)
                if inner.arguments[SOURCE] == self.game.schema().outside.into() =>
            {
                format!("{} {} created in {}", cards(), if deeds.len() > 1 { "are" } else { "is" }, zone(DESTINATION))
            }
            (OperationId::MOVE, Cause::Effect, true)
                if deeds.len() == 1 && inner.arguments[SOURCE] == inner.arguments[DESTINATION] =>
            {
                format!("{} changes place in {}", cards(), zone(DESTINATION))
            }
            (OperationId::SHUFFLE, Cause::Effect, true) if !outer.arguments[parameter::PART[0]].is_empty() => {
                format!("part of {} is shuffled", zone(1))
            }
            (OperationId::MOVE, Cause::Effect, true) => format!(
                "{} {} from {} to {}",
                cards(),
                if deeds.len() > 1 { "go" } else { "goes" },
                source(),
                zone(DESTINATION)
            ),
            (_, Cause::Effect, true)
                if let Some(entry) = &first.entry
                    && let Some(place) =
                        self.game.schema().stack.iter().flatten().position(|&own| own == outer.operation) =>
            {
                format!("{entry} {}", ["goes on the stack", "resolves", "is cancelled"][place])
            }
            (OperationId::SHUFFLE, Cause::Effect, true) => format!("{} is shuffled", zone(1)),
            (OperationId::PICK, Cause::Effect, _) => format!("{plain} at random"),
            _ if moved.is_some_and(|moved| !outer.arguments.contains(&moved)) => format!("{plain} {}", cards()),
            (_, Cause::Effect, _) if let Some(owner) = self.other_owner(first) => format!("{plain} from {owner}"),
            _ => plain,
        }
    }

    /// The zone that a shortcut took its card from, if that is another player's and the shortcut does not say.
    fn other_owner(&self, deed: &LoggedAction) -> Option<String> {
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

    /// Which rule met a card that is out of sight would tell what kind of card it is.
    fn rule(&self, Cited { rule, seen_by }: Cited, cards_seen_by: Seats) -> String {
        let rule = &self.game.code().rules[rule];
        match (rule.built_in(), rule.name()) {
            (Some(BuiltIn::NotInSource), _) => "the rule that a card leaves from where it is".to_owned(),
            (Some(BuiltIn::SameZone), _) => "the rule that a card moves to another zone".to_owned(),
            (Some(BuiltIn::ParentZone), _) => "the rules, which leave it no sub-zone".to_owned(),
            (Some(BuiltIn::NoSuchTransition), _) => "the phase graph, which has no such transition".to_owned(),
            (Some(BuiltIn::CannotPay), _) => "its cost, which cannot be paid".to_owned(),
            (Some(BuiltIn::NoSuchOption), _) => "the card, which has no such effect to use".to_owned(),
            (Some(_), _) => "the types of its parameters".to_owned(),
            _ if !self.saw(cards_seen_by) => "a rule".to_owned(),
            _ if !self.saw(seen_by) => "a rule on a card".to_owned(),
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
            Entry::LostTarget { entry, target, seen_by, loss } => {
                let cause = match loss {
                    Loss::Moved => "it has changed zone".to_owned(),
                    Loss::Gone => "it has left the stack".to_owned(),
                    Loss::Unfit(span) => format!("it no longer fits `{}`", self.game.program.sources.quote(*span)),
                    Loss::Barred(rule) => format!("it is barred by {}", self.rule(*rule, *seen_by)),
                };
                format!("{entry} loses its target, {}: {cause}", self.name(*target, Sort::Any, *seen_by))
            }
            Entry::NewTarget { entry, target, seen_by } => {
                format!("{entry} is now aimed at {}", self.name(*target, Sort::Any, *seen_by))
            }
            Entry::Told(_) | Entry::Warning(_) => return entries[0].message(),
            Entry::Ran(rule) => {
                return Some(format!("→ {}", self.game.describe_sentence(self.game.code().rules[*rule].span)));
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
                format!(
                    "each player is dealt {} from {}",
                    count(*dealt, "card"),
                    self.name(*from, Sort::Zone, Seats::NONE)
                )
            }
            Entry::NothingToPick(seat, None) => format!("{seat} has nothing to pick"),
            Entry::NothingToPick(seat, Some(rule)) => {
                format!("{seat} has nothing to pick, because of {}", self.rule(*rule, Seats::ALL))
            }
            Entry::Turn(seat) => format!("{seat}'s turn begins"),
            Entry::Fired(card) => format!("{} takes effect", schema.item_name(*card)),
            Entry::Set { property: PropertyId::HAS_WON, holder, value: Value::TRUE, .. } => {
                format!("{} wins", self.name(*holder, Sort::Player, Seats::NONE))
            }
            Entry::Set { property: PropertyId::HAS_LOST, holder, value: Value::TRUE, .. } => {
                format!("{} loses", self.name(*holder, Sort::Player, Seats::NONE))
            }
            Entry::Set { property, holder, value, seen_by } => {
                let property @ Property { name, ty, .. } = &schema.properties[*property];
                let holder = if holder.is_empty() {
                    String::new()
                } else {
                    format!("{}'s ", self.name(*holder, Sort::Any, Seats::ALL))
                };
                let value = property.rounded(*value).unwrap_or_else(|| self.name(*value, ty.sort, *seen_by));
                format!("{holder}{} is now {value}", property.label.as_ref().unwrap_or(name))
            }
            Entry::Turned { card, is_down, seen_by } => {
                format!(
                    "{} is turned face {}",
                    self.name(*card, Sort::Any, *seen_by),
                    if *is_down { "down" } else { "up" }
                )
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
