//! An operation as a clause: "you play a Treasure card", "a card goes to the discard pile".

use cardlaw_lang::english::{self, a, is_intransitive, past_participle, with_s, without_s};
use cardlaw_lang::ids::*;
use cardlaw_lang::program::*;

use super::conditions::{Quantity, all_of};
use super::descriptions::Description;
use super::scope::{Mention, Scope, YOU, words};
use super::simplify::{is_true, replace};
use crate::watch::phrasing::{Phraser, have};

pub struct Event {
    pub subject: String,
    /// As it follows "to".
    pub verb: String,
    rest: String,
}

impl Event {
    pub fn new(subject: impl Into<String>, verb: &str, rest: impl Into<String>) -> Event {
        Event { subject: subject.into(), verb: verb.to_owned(), rest: rest.into() }
    }

    fn with(&self, verb: &str) -> String {
        format!("{verb} {}", self.rest).trim_end().to_owned()
    }

    /// The same, as a player's own choice.
    pub fn chosen(&self) -> Event {
        match &*self.verb {
            "choose" => Event::new(&self.subject, &self.verb, &self.rest),
            _ => Event::new(&self.subject, "choose", format!("to {}", self.infinitive())),
        }
    }

    /// "play a card".
    pub fn infinitive(&self) -> String {
        self.with(&self.verb)
    }

    /// "the leader plays a card".
    pub fn present(&self) -> String {
        let verb = match &*self.verb {
            "be" => if self.subject == YOU { "are" } else { "is" }.to_owned(),
            verb if self.subject == YOU => verb.to_owned(),
            "have" => "has".to_owned(),
            verb => with_s(verb),
        };
        format!("{} {}", self.subject, self.with(&verb))
    }

    /// The same, but an order where it is for the reader to do.
    pub fn instruction(&self) -> String {
        if self.subject == YOU { self.infinitive() } else { self.present() }
    }

    fn perfect(&self, not: &str) -> String {
        format!("{} {}{not} {}", self.subject, have(&self.subject), self.with(&past_participle(&self.verb)))
    }
}

/// A pattern in words.
pub struct Pattern<'b> {
    /// With names for its arguments.
    pub scope: Scope<'b>,
    pub event: Event,
    /// The tests that the event's words leave out.
    pub rest: Vec<Expr>,
}

fn is_preposition(word: &str) -> bool {
    ["as", "at", "by", "for", "from", "in", "into", "of", "on", "to", "with"].contains(&word)
        || ["aside", "away", "back", "down", "off", "out", "over", "up"].contains(&word)
}

impl<'b> Scope<'b> {
    /// The designer's own sentence for an operation, if one has every argument and nothing else.
    fn sentence_for(&self, operation: OperationId) -> Option<Vec<Slot>> {
        let (telling, parameters) =
            (&self.book.code().tellings[operation], self.book.schema().operations[operation].len());
        let logged = || {
            let slots = |part: &TemplatePart| match part {
                TemplatePart::Text(text) => {
                    Some(text.split_whitespace().map(|word| Slot::Word(word.to_owned())).collect())
                }
                TemplatePart::Value(value) => Some(vec![Slot::Parameter(value.as_register()?.index())]),
            };
            let slots: Vec<Slot> = telling.text.as_ref()?.0.iter().map(slots).collect::<Option<Vec<_>>>()?.concat();
            let is_active =
                matches!(&slots[..], [Slot::Parameter(0), Slot::Word(verb), ..] if with_s(&without_s(verb)) == *verb);
            let is_plain = |slot: &Slot| !matches!(slot, Slot::Word(word) if !word.chars().all(char::is_alphabetic));
            // "Card 3" is a good line for the log, but "card a slot" is not English.
            let has_number = self.book.schema().operations[operation].iter().any(|own| own.sort == Sort::Number);
            let is_whole = (0..parameters).all(|at| slots.contains(&Slot::Parameter(at))) && !has_number;
            (is_active && is_whole && slots.iter().all(is_plain) && !telling.is_silent).then_some(slots)
        };
        telling.written.clone().or_else(logged)
    }

    /// An operation with these arguments, of which those that are `None` go unsaid. `drawn` is what it moves, if no
    /// argument names that.
    pub fn event(&self, operation: OperationId, arguments: &[Option<String>], drawn: &str) -> Event {
        let (schema, code) = (self.book.schema(), self.book.code());
        let argument = |at: usize| arguments.get(at).cloned().flatten();
        let after = |word: &str, at: usize| argument(at).map(|own| format!(" {word} {own}")).unwrap_or_default();
        let (subject, object) = (argument(0).unwrap_or_default(), argument(1).unwrap_or_default());
        self.book.mention(Mention::Operation(operation));
        match operation {
            OperationId::MOVE => {
                let way =
                    [("from", parameter::SOURCE), ("to", parameter::DESTINATION), ("by way of", parameter::REASON)];
                return Event::new(subject, "move", object + &way.map(|(word, at)| after(word, at)).concat());
            }
            OperationId::TRANSITION => return Event::new(subject, "go", format!("to {object}")),
            OperationId::PICK => return Event::new(subject, "choose", object + &after("by way of", parameter::REASON)),
            OperationId::FIND => return Event::new(subject, "find", object + &after("by way of", parameter::REASON)),
            OperationId::DONE => return Event::new(subject, "stop", "choosing"),
            OperationId::ACCEPT => return Event::new(subject, "take", "up an option"),
            OperationId::DECLINE => return Event::new(subject, "turn", "down an option"),
            _ if schema.deck_operations.is_some_and(|[bring, _]| bring == operation) => {
                return Event::new(subject, "bring", "a deck");
            }
            _ if schema.use_operation == Some(operation) => {
                let effect = argument(parameter::EFFECT)
                    .map_or("the effect".to_owned(), |label| format!("the effect “{label}”"));
                return Event::new(subject, "use", format!("{effect} of {object}"));
            }
            _ => {}
        }
        let is_reader = subject == YOU;
        let say = |slots: &[Slot]| {
            let word = |slot: &Slot| match slot {
                Slot::Word(word) if word == "their" && is_reader => "your".to_owned(),
                Slot::Word(word) => word.clone(),
                Slot::Parameter(at) => argument(*at).unwrap_or_else(|| "nothing".to_owned()),
                Slot::Result => drawn.to_owned(),
            };
            slots.iter().map(word).collect::<Vec<_>>().join(" ")
        };
        match self.sentence_for(operation).as_deref() {
            Some([Slot::Parameter(at), Slot::Word(verb), rest @ ..]) => {
                let verb = if verb == "is" { "be".to_owned() } else { without_s(verb) };
                return Event::new(argument(*at).unwrap_or_default(), &verb, say(rest));
            }
            Some([Slot::Word(verb), rest @ ..]) => return Event::new(subject, verb, say(rest)),
            _ => {}
        }
        let (name, parameters) = (self.book.game.operation_term(operation), &schema.operations[operation]);
        let (verb, mut rest) =
            name.split_once(' ').map_or((&*name, String::new()), |(verb, rest)| (verb, rest.to_owned()));
        if is_intransitive(verb) && parameters.len() == 2 {
            return Event::new(object, verb, rest);
        }
        let mut has_object = !rest.is_empty() && !is_preposition(rest.rsplit(' ').next().unwrap_or_default());
        if rest.is_empty()
            && code.as_move(operation, Vec::new()).is_ok()
            && !parameters.iter().any(|own| own.sort.one().is_item())
        {
            (rest, has_object) = (drawn.to_owned(), true);
        }
        for (at, parameter) in parameters.iter().enumerate().skip(1) {
            let Some(own) = argument(at) else { continue };
            rest += &match parameter.sort {
                Sort::Boolean => format!(" ({}: {own})", words(&parameter.name)),
                Sort::Zone if has_object => format!(" to {own}"),
                _ if has_object && own == a(&words(&parameter.name)) => format!(" with {own}"),
                _ if has_object => format!(" with {own} as the {}", words(&parameter.name)),
                _ => format!(" {own}"),
            };
            has_object = true;
        }
        Event::new(subject, verb, rest.trim_start())
    }

    /// What a rulebook calls an operation's argument.
    pub fn parameter_noun(&self, parameter: &Parameter) -> String {
        match parameter.sort {
            Sort::Any if parameter.name == "Item" => "card".to_owned(),
            Sort::State | Sort::Tag(Some(_)) if parameter.name != "Reason" => self.book.noun(parameter.sort),
            _ if parameter.name.chars().count() == 1 || parameter.name == "Item" || parameter.name == "Zone" => {
                self.book.noun(parameter.sort)
            }
            _ if parameter.set_of().is_some() => format!("set of {}", words(&parameter.name)),
            _ => words(&parameter.name),
        }
    }

    /// The operations that pass these tests, whose arguments start at `first`. `anyone` is the subject if they name none.
    pub fn pattern(
        &self,
        it: Option<Register>,
        operation: OperationId,
        first: Register,
        about: &Expr,
        anyone: &str,
    ) -> Pattern<'b> {
        let (mut scope, parameters) = (self.clone(), &self.book.schema().operations[operation]);
        let mut rest: Vec<Expr> = about.conjuncts().iter().filter(|test| !is_true(test)).cloned().collect();
        let names_player = |test: &Expr| {
            test.as_binary(Binary::Equals)
                .is_some_and(|[left, right]| left.as_register() == Some(first) && right.registers() & first.bit() == 0)
        };
        let named = rest.iter().position(names_player).map(|at| rest.remove(at));
        let named =
            named.and_then(|test| Some(Phraser { it, ..self.phraser() }.phrase(&test.as_binary(Binary::Equals)?[1])));
        let is_passive = operation == OperationId::MOVE && named.is_none() && about.registers() & first.bit() == 0;
        let subject = named.clone().unwrap_or_else(|| anyone.to_owned());
        scope.name_register(
            first,
            match &named {
                _ if is_passive => "the player who moves it",
                None if anyone != YOU => "that player",
                _ => &subject,
            },
        );
        // In a pattern inside a rule, "the card" is the rule's own.
        let the = if first == Register(0) { "the" } else { "that" };
        for (at, parameter) in parameters.iter().enumerate().skip(1) {
            let noun =
                if parameter.set_of().is_some() { words(&parameter.name) } else { self.parameter_noun(parameter) };
            scope.name_register(first.after(at), format!("{the} {noun}"));
        }
        let mut arguments = vec![Some(subject)];
        for (at, parameter) in parameters.iter().enumerate().skip(1) {
            let is_place = parameter.sort == Sort::Zone;
            let noun = self.parameter_noun(parameter);
            let mut thing = Description::new(if is_place { "place" } else { &noun });
            let before = thing.noun.clone();
            rest = scope.describe(Phraser { it, ..scope.phraser() }, &mut thing, first.after(at), rest);
            let is_read = rest.iter().any(|test| test.registers() & first.after(at).bit() != 0);
            if thing.noun != before || is_place && !thing.is_bare() {
                scope.name_register(first.after(at), format!("{} {}", if is_place { "that" } else { the }, thing.noun));
            }
            let is_extra = is_place && self.sentence_for(operation).is_none();
            let is_optional = at > parameter::CARD
                && (is_extra || operation.is_built_in() || self.book.schema().use_operation == Some(operation));
            let is_plain = thing.is_bare() && thing.noun == before;
            arguments.push(match is_plain {
                true if is_optional && !is_read => None,
                true => Some(a(&noun)),
                false => Some(thing.one()),
            });
        }
        let mut event = scope.event(operation, &arguments, "a card");
        if is_passive {
            let card = arguments[parameter::CARD].take().unwrap_or_default();
            let way = scope.event(operation, &arguments, "").rest;
            event = Event::new(card, if way.is_empty() { "move" } else { "go" }, way.trim_start());
        }
        Pattern { scope, event, rest }
    }

    fn with_rest(pattern: &Pattern, it: Option<Register>) -> String {
        match &pattern.rest[..] {
            [] => String::new(),
            rest => format!(" (counting only those where {})", all_of(Phraser { it, ..pattern.scope.phraser() }, rest)),
        }
    }

    /// What a count of history counts, and over what time.
    fn counted(&self, phraser: Phraser, count: &Expr) -> Option<(Pattern<'b>, String)> {
        let ExprKind::History { counter: id, this_turn, test } = &count.kind else { return None };
        let (counter, mut test) = (&self.book.code().counters[*id], (**test).clone());
        // The later test reads what was kept of the event, and here the event itself is described.
        replace(&mut test, &|part| {
            counter.keeps.get(part.as_register()?.index().checked_sub(Register::FIRST_EVENT.index())?).cloned()
        });
        let about = self.simplify(&Expr::all([counter.matches.clone(), test], count.span));
        let anyone = if counter.operation == OperationId::TRANSITION { "play" } else { "anyone" };
        let pattern = self.pattern(phraser.it, counter.operation, Register::FIRST_EVENT, &about, anyone);
        let cause = match counter.cause {
            Some(Cause::Choice) => "by choice ",
            Some(Cause::Effect) => "through an effect ",
            None => "",
        };
        let period = format!("{cause}{}{}", phraser.period(*id, *this_turn), Self::with_rest(&pattern, phraser.it));
        Some((pattern, period))
    }

    pub fn history_count(&self, phraser: Phraser, count: &Expr) -> Option<String> {
        let (pattern, period) = self.counted(phraser, count)?;
        Some(format!("the number of times that {} {period}", pattern.event.perfect("")))
    }

    /// That the count lies between these bounds.
    pub fn history_test(&self, phraser: Phraser, count: &Expr, times: &Quantity) -> Option<String> {
        let (Pattern { mut event, .. }, period) = self.counted(phraser, count)?;
        Some(match (times.words, times.number) {
            ("at least", 1) => format!("{} {period}", event.perfect(" already")),
            (_, 0) if event.subject == "anyone" => {
                event.subject = "nobody".to_owned();
                format!("{} {period}", event.perfect(""))
            }
            (_, 0) => format!("{} {period}", event.perfect(" not")),
            (words, number) => {
                let times = if number == 1 { "once".to_owned() } else { english::count(number as usize, "time") };
                match event.subject == "anyone" {
                    true => format!(
                        "the players, between them, have {} {words} {times} {period}",
                        event.with(&past_participle(&event.verb))
                    ),
                    false => format!("{} {words} {times} {period}", event.perfect("")),
                }
            }
        })
    }

    pub fn possibility(&self, phraser: Phraser, operation: OperationId, test: &Expr, holds: bool) -> String {
        let pattern = self.pattern(phraser.it, operation, Register::FIRST_EVENT, test, "the player to move");
        let (event, can) = (&pattern.event, if holds { "can" } else { "cannot" });
        format!("{} {can} {}{}", event.subject, event.infinitive(), Self::with_rest(&pattern, phraser.it))
    }
}
