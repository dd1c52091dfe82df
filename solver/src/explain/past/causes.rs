//! The chain of causes behind an entry of the log.

use cardlaw_lang::english::list;
use cardlaw_lang::ids::*;
use cardlaw_lang::program::*;
use cardlaw_lang::source::Span;
use cardlaw_lang::value::Value;

use super::inquiry::standing_for;
use super::{Happening, Historian};
use crate::explain::Reader;
use crate::explain::telling::Line;
use crate::explain::why::{Account, Narrator};
use crate::state::{Action, Entry, Ground, Instance, LoggedAction, Source};
use crate::vm::Meter;
use crate::watch::Evaluator;

/// A chain is followed no further than this, and an event is looked for among so many entries.
const MOST_LINKS: usize = 16;
const NEARBY: usize = 2_000;

const UNSEEN: &str = "of something that you cannot see";

/// One step back.
struct Link {
    at: usize,
    words: String,
    /// Whether it only came first, and may not be the cause.
    is_loose: bool,
}

impl<'a> Historian<'a> {
    pub(super) fn parent(&self, at: usize) -> Option<usize> {
        (self.teller.log.entries[at].cause as usize).checked_sub(1)
    }

    fn performed(&self, at: usize) -> Option<&'a LoggedAction> {
        match self.teller.entry(at) {
            Entry::Did(performed) | Entry::Blocked(performed, _) | Entry::Replaced(performed, _) => Some(performed),
            _ => None,
        }
    }

    /// The entry for the event that set off the trigger at `at`.
    pub(super) fn event_of(&self, at: usize) -> Option<usize> {
        let (Entry::Ran { rule, event, .. }, schema) = (self.teller.entry(at), self.position.game.schema()) else {
            return None;
        };
        // A name may have come to stand for its card as it was.
        let are_same = |(a, b): (&Value, &Value)| {
            a == b
                || a.item().zip(b.item()).is_some_and(|(a, b)| {
                    (schema.is_past(a) || schema.is_past(b)) && schema.card_of(a) == schema.card_of(b)
                })
        };
        let is_event = |link: &Action| {
            let count = schema.operations[link.operation].len();
            link.operation == event.operation && link.arguments.iter().zip(&event.arguments).take(count).all(are_same)
        };
        let is_it = |&other: &usize| {
            self.parent(other) == self.parent(at)
                && self.performed(other).is_some_and(|performed| performed.chain.iter().any(is_event))
        };
        match self.position.game.code().rules[rule.rule].timing()? {
            Timing::Before => (at..self.teller.log.entries.len()).take(NEARBY).find(is_it),
            _ => (0..at).rev().take(NEARBY).find(is_it),
        }
    }

    /// What an entry follows from, where that is not what it is part of, and whether that is only likely.
    fn forerunner(&self, at: usize) -> Option<(usize, bool)> {
        let (teller, game) = (self.teller, self.teller.game);
        let earlier = || (0..at).rev().take(NEARBY).filter(|&other| teller.is_seen(other));
        match teller.entry(at) {
            Entry::Did(performed)
                if performed.cause == Cause::Effect
                    && game.schema().stack.is_some_and(|[_, resolve, _]| resolve == performed.chain[0].operation) =>
            {
                let is_push = |other: &LoggedAction| {
                    other.chain[0].entry() == performed.chain[0].entry()
                        && matches!(game.code().acts[other.chain[0].operation], Act::Push)
                };
                Some((self.parent(earlier().find(|&other| self.performed(other).is_some_and(is_push))?)?, false))
            }
            Entry::Ran { rule, event, .. } if game.code().rules[rule.rule].timing().is_none() => {
                let subject = Some(event.arguments[0]).filter(|subject| !subject.is_empty())?;
                let is_about = |&other: &usize| match teller.entry(other) {
                    Entry::Set { holder, .. } => *holder == subject,
                    Entry::Did(performed) => {
                        teller.saw(performed.seen_by) && Value::from(performed.inner().moved()) == subject
                    }
                    _ => false,
                };
                let since_decision = earlier().take_while(|other| self.decisions.binary_search(other).is_err());
                since_decision.into_iter().find(is_about).map(|other| (other, true))
            }
            Entry::Won(..) => {
                let is_end = |other: &usize| match teller.entry(*other) {
                    Entry::Did(performed) => performed.inner().operation == OperationId::TRANSITION,
                    entry => matches!(entry, Entry::Set { property: PropertyId::HAS_LOST, .. }),
                };
                earlier().find(is_end).map(|other| (other, false))
            }
            Entry::Entered(_) => {
                earlier().find(|&other| self.performed(other).is_some()).and_then(|other| self.forerunner(other))
            }
            // The game moves on by itself when the last move has met a condition.
            Entry::Did(performed)
                if self.parent(at).is_none() && performed.chain[0].operation == OperationId::TRANSITION =>
            {
                let is_choice =
                    |&other: &usize| self.performed(other).is_some_and(|performed| performed.cause == Cause::Choice);
                earlier().find(is_choice).map(|other| (other, true))
            }
            _ => None,
        }
    }

    fn before(&self, at: usize) -> Option<(usize, bool)> {
        self.forerunner(at).or_else(|| Some((self.event_of(at).or(self.parent(at))?, false)))
    }

    /// An entry and all that led to it, whoever may know of them.
    pub(super) fn lineage(&self, at: usize) -> Vec<usize> {
        std::iter::successors(Some(at), |&at| Some(self.before(at)?.0)).take(4 * MOST_LINKS).collect()
    }

    /// Whether the reader may be told that `cause` brought `effect` about.
    pub(super) fn may_name(&self, cause: usize, effect: usize) -> bool {
        match self.teller.entry(cause) {
            Entry::Ran { rule, card: None, .. } => {
                self.teller.saw(rule.seen_by)
                    && !(self.found.clouded.contains(&cause) && self.teller.has_rival(rule.rule, effect))
            }
            _ => self.teller.is_seen(cause),
        }
    }

    /// What made a check run, or the game move on, if the state was kept.
    fn grounds(&self, at: usize) -> Option<String> {
        let (position, meter, game) =
            (self.position.in_state(self.found.states.get(&at)?), Meter::default(), self.teller.game);
        let reader = Reader::new(&position, self.seat).speaking_to(None);
        let sight = reader.sight(position.context(&meter));
        let (test, eval) = match self.teller.entry(at) {
            Entry::Ran { rule, card, event }
                if let Rule { home: Home::Game | Home::Card(..), about, kind, .. } = &game.code().rules[rule.rule] =>
            {
                let instance = Instance { rule: rule.rule, source: card.map_or(Source::Game, Source::Card) };
                let is_guard = |test: &&Expr| {
                    !matches!(kind, RuleKind::Trigger(..))
                        || !game.code().rules[rule.rule].span.contains(test.span)
                        || test.registers() == 0
                };
                (
                    Expr::all(about.conjuncts().iter().filter(is_guard).cloned(), about.span),
                    standing_for(sight.context, instance, event),
                )
            }
            Entry::Did(performed)
                if self.parent(at).is_none() && performed.chain[0].operation == OperationId::TRANSITION =>
            {
                let mut exits = game.exits(position.phase());
                (
                    exits.find(|exit| performed.chain[0].arguments[1] == exit.to.into())?.when.clone()?,
                    Evaluator::new(sight.context),
                )
            }
            _ => return None,
        };
        let (narrator, mut account) =
            (Narrator { depth: 1, ..Narrator::new(reader, &sight, eval, &[]) }, Account::default());
        // A trigger may have waited while its condition ceased to hold.
        narrator
            .telling_tests(&test)
            .filter(|_| sight.surely(&narrator.eval, &test, true))
            .for_each(|test| account.add(narrator.account(test)));
        let is_end = self.performed(at).is_some_and(|performed| performed.chain[0].arguments[1] == StateId::END.into());
        account.in_brief().or_else(|| {
            is_end.then(|| format!("{} is its last", game.term(position.phase().into(), Sort::State, None)))
        })
    }

    /// "Toad takes effect when P1 pokes", and the entry to go on from.
    pub(super) fn firing(&self, at: usize) -> (String, usize) {
        let Entry::Ran { rule, card, .. } = self.teller.entry(at) else { return (self.teller.clause(at), at) };
        let (game, own) = (self.teller.game, &self.teller.game.code().rules[rule.rule]);
        // To say which event met a secret condition would say something of the secret.
        let event = self
            .event_of(at)
            .filter(|&event| self.teller.is_seen(event) && !self.found.clouded.contains(&at) || self.is_phase(event));
        let event_words = event.map(|event| match self.teller.entry(event) {
            Entry::Blocked(performed, _) | Entry::Replaced(performed, _) => self.teller.action_clause(performed),
            _ => self.teller.clause(event),
        });
        let subject = match (card, game.rule_name(own), game.clause_of(own)) {
            (Some(card), _, Some(clause)) => format!("{}'s “{clause}” takes effect", game.schema().item_name(*card)),
            (Some(card), ..) => format!("{} takes effect", game.schema().item_name(*card)),
            (None, Some(name), _) => format!("the rule “{name}” applies"),
            (None, ..) if event.is_some() && own.timing() == Some(Timing::After) => String::new(),
            (None, ..) => "a rule applies".to_owned(),
        };
        let joiner = if own.timing() == Some(Timing::Instead) { "in place of this:" } else { "when" };
        let words = match event_words {
            Some(event) if subject.is_empty() => event,
            Some(event) => format!("{subject} {joiner} {event}"),
            None => subject,
        };
        let grounds = self.grounds(at).map(|grounds| format!(", since {grounds}"));
        (words + &grounds.unwrap_or_default(), event.unwrap_or(at))
    }

    fn is_phase(&self, at: usize) -> bool {
        self.performed(at).is_some_and(|performed| performed.inner().operation == OperationId::TRANSITION)
    }

    fn links(&self, start: usize) -> Vec<Link> {
        let (mut links, mut at, mut is_loose) = (Vec::new(), start, false);
        for _ in 0..4 * MOST_LINKS {
            let is_cut_off = matches!(self.teller.entry(at), Entry::Ran { .. }) && self.found.clouded.contains(&at);
            let Some((cause, is_guess)) = self.before(at).filter(|_| !is_cut_off && links.len() < MOST_LINKS) else {
                break;
            };
            is_loose |= is_guess;
            if matches!(self.teller.entry(cause), Entry::Decision(_)) {
                break;
            }
            if !self.may_name(cause, at) {
                links.extend((!is_loose).then(|| Link { at: start, words: UNSEEN.to_owned(), is_loose }));
                break;
            }
            let (words, next) = self.firing(cause);
            let is_needless = self.teller.is_silent(cause) && self.before(cause).is_some()
                || links.last().is_some_and(|last: &Link| last.words == words);
            if !is_needless {
                let grounds =
                    self.grounds(next).filter(|_| self.is_phase(next)).map(|grounds| format!(", since {grounds}"));
                links.push(Link {
                    at: cause,
                    words: words + &grounds.unwrap_or_default(),
                    is_loose: std::mem::take(&mut is_loose),
                });
            }
            // What led to the last move before a phase began has nothing to do with that phase.
            if is_guess && self.is_phase(at) {
                break;
            }
            at = next;
        }
        links
    }

    /// ", because Toad takes effect when P1 pokes", with up to `most` causes.
    pub(super) fn because(&self, at: usize, most: usize) -> String {
        let links = self.links(at);
        // What merely came first is worth telling only if it is about the same thing.
        let is_telling = |link: &&Link| {
            !link.is_loose || self.performed(link.at).is_none_or(|performed| performed.cause == Cause::Effect)
        };
        let tell = |(place, link): (usize, &Link)| match &*link.words {
            UNSEEN if place > 0 => String::new(),
            words => format!(", {} {words}", if place == 0 && !link.is_loose { "because" } else { "after" }),
        };
        let is_routine = |link: &Link| self.is_phase(self.event_of(link.at).unwrap_or(link.at));
        let links = links.iter().take_while(is_telling).take(most).enumerate();
        links.take_while(|(place, link)| *place == 0 || !is_routine(link)).map(tell).collect()
    }

    /// The nearest rule and card that an entry comes from, and where that is written. A seat is not given the very
    /// sentence, since which of a rule's sentences ran may be a secret.
    pub(super) fn origin(&self, start: usize) -> (Option<String>, Option<String>, Option<Span>) {
        let (game, schema) = (self.teller.game, self.teller.game.schema());
        let step = match self.teller.entry(start) {
            Entry::Set { span, .. } if self.seat.is_none() => span.placed(),
            Entry::Blocked(_, rule) | Entry::Replaced(_, rule) if self.seat.is_none() => {
                game.code().rules[rule.rule].span.placed()
            }
            _ => None,
        };
        let mut effect = start;
        for at in std::iter::successors(Some(start), |&at| self.parent(at)).take(4 * MOST_LINKS) {
            match self.teller.entry(at) {
                _ if !self.may_name(at, effect) => break,
                Entry::Ran { rule, card, .. } => {
                    let rule = &game.code().rules[rule.rule];
                    let card = card.map(|card| schema.item_name(card).to_owned());
                    return (game.rule_name(rule).map(str::to_owned), card, step.or(rule.span.placed()));
                }
                Entry::Did(performed)
                    if Some(performed.inner().operation) == schema.use_operation
                        && self.teller.saw(performed.seen_by) =>
                {
                    return (
                        None,
                        performed.inner().items().next().map(|card| schema.item_name(card).to_owned()),
                        step,
                    );
                }
                _ => effect = at,
            }
        }
        (None, None, step)
    }

    /// A line, and then each of its causes.
    pub(super) fn chain_of(&self, line: &Line) -> Vec<Happening> {
        let at = line.entries[0];
        let (mut words, mut from) = (line.text.clone(), at);
        if matches!(self.teller.entry(at), Entry::Ran { .. }) {
            (words, from) = self.firing(at);
        }
        let (mut story, links) = (vec![self.traced(at, &words)], self.links(from));
        story.extend(self.objection(at));
        if matches!(self.teller.entry(at), Entry::Won(_, Ground::Score)) && self.teller.game.code().keeps_score() {
            story.extend(self.scores());
        }
        let is_chosen = self.performed(at).is_some_and(|performed| performed.cause == Cause::Choice);
        if is_chosen {
            let player = self
                .performed(at)
                .map(|performed| self.teller.name(performed.chain[0].arguments[0], Sort::Player, Seats::ALL));
            story.push(super::undated(&format!("that is {}'s own choice", player.unwrap_or_default())));
        }
        let tell = |(place, link): (usize, &Link)| {
            let lead = match link.is_loose {
                true => "that comes after",
                false if is_chosen && place == 0 => "they are asked because",
                false => "that is because",
            };
            self.traced(link.at, &format!("{lead} {}", link.words))
        };
        let is_repeated =
            |place: usize| links.get(place + 1).is_some_and(|next| next.words.contains(&links[place].words));
        story.extend(links.iter().enumerate().filter(|(place, _)| !is_repeated(*place)).map(tell));
        if story.len() == 1 && from == at {
            story.push(super::undated("the game does that by itself"));
        }
        story
    }

    fn scores(&self) -> Option<Happening> {
        let schema = self.teller.game.schema();
        let score = |(seat, score): (usize, i64)| format!("{} has {}", Seat::at(seat), schema.show_score(score));
        let is_open = schema.properties[PropertyId::SCORE].visibility == Visibility::Everyone;
        is_open.then(|| {
            super::undated(&format!("at the end, {}", list(self.position.scores().enumerate().map(score), "and")))
        })
    }

    /// What made the rule bite that stopped or replaced a step.
    fn objection(&self, at: usize) -> Option<Happening> {
        let (Entry::Blocked(performed, cited) | Entry::Replaced(performed, cited)) = self.teller.entry(at) else {
            return None;
        };
        let (position, meter) = (self.position.in_state(self.found.states.get(&at)?), Meter::default());
        let (reader, rule) =
            (Reader::new(&position, self.seat).speaking_to(None), &position.game.code().rules[cited.rule]);
        let sight = reader.sight(position.context(&meter));
        let action = sight
            .context
            .chain(*performed.inner())
            .into_iter()
            .chain(performed.chain.clone())
            .find(|link| link.operation == rule.operation)?;
        let is_told = self.teller.saw(cited.seen_by) && self.teller.saw(performed.seen_by);
        let evals = super::inquiry::instances(&sight, cited.rule)
            .into_iter()
            .map(|own| standing_for(sight.context, own, &action));
        let eval = evals.into_iter().find(|eval| is_told && sight.surely(eval, &rule.about, true))?;
        let narrator = Narrator::new(reader, &sight, eval, &position.game.schema().operations[action.operation]);
        let grounds = rule.because.as_ref().map(|text| narrator.fill(text)).or_else(|| narrator.grip(rule))?;
        Some(self.traced(at, &format!("the rule applies because {grounds}")))
    }

    /// The lines that say who won and who lost.
    pub(super) fn fates(&self) -> Vec<Line> {
        let is_fate = |&at: &usize| {
            let entry = self.teller.entry(at);
            matches!(entry, Entry::Won(..) | Entry::Set { property: PropertyId::HAS_WON | PropertyId::HAS_LOST, .. })
                && self.teller.is_seen(at)
        };
        let all: Vec<usize> = (0..self.teller.log.entries.len()).filter(is_fate).collect();
        // A loss that decided the game is told in the chain of the win.
        let in_chains: Vec<usize> = all.iter().flat_map(|&at| self.lineage(at).into_iter().skip(1)).collect();
        self.teller.lines_of(all.into_iter().filter(|at| !in_chains.contains(at)), false)
    }
}
