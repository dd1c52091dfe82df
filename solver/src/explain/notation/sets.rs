//! The set of a move as text: `Meld(P1, ["7C", "8C", "9C"])`, or loosely `meld 7c 8c 9c`.

use cardlaw_lang::diagnostic::{Diagnostic, ErrorCode};
use cardlaw_lang::english::count;
use cardlaw_lang::ids::*;
use cardlaw_lang::program::*;
use cardlaw_lang::source::Span;
use cardlaw_lang::value::Value;

use super::spelling::{is_mark, joined, words_and_marks};
use crate::position::Position;
use crate::state::Action;
use crate::vm::Meter;
use crate::watch::Evaluator;

/// Of the ways to read a set whose cards have copies, only so many are tried.
const MOST_WAYS: usize = 64;

/// The most words in the name of one member.
const LONGEST_NAME: usize = 12;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Member {
    /// Any copy.
    Card(CardId),
    Value(Value),
}

/// In `capture 7d 3c 4h` the first card is an argument of its own, and in `capture 3c 4h with 7d` the last is.
fn leave_to_other_parameters(parts: &mut [(&[String], Option<Member>)], parameters: &[Parameter]) {
    let element = parameters.last().and_then(Parameter::set_of).unwrap_or(Sort::Any);
    let needed = parameters[1..parameters.len() - 1].iter().filter(|own| own.sort.common(element).is_some()).count();
    let named = |parts: &[(&[String], Option<Member>)]| parts.iter().filter(|(_, member)| member.is_some()).count();
    let turn = parts.iter().position(|(words, _)| *words == ["with"]);
    let first = turn.filter(|&at| named(&parts[at..]) == needed && named(&parts[..at]) != needed).unwrap_or(0);
    parts[first..]
        .iter_mut()
        .filter(|(_, member)| member.is_some())
        .take(needed)
        .for_each(|(_, member)| *member = None);
}

impl Position {
    /// The members of a move's set. There are none for any other move.
    pub fn members(&self, action: &Action) -> &[Value] {
        action.set().map_or(&[], |(_, set)| self.state.world.members(set))
    }

    pub(super) fn set_text(&self, set: Value, sort: Sort) -> Option<String> {
        let (Some(_), Sort::List(element)) = (set.set(), sort) else { return None };
        let members =
            self.state.world.members(set).iter().map(|&member| self.game.schema().spell(member, element.sort()));
        Some(format!("[{}]", members.collect::<Vec<_>>().join(", ")))
    }

    /// What the move's set is to be taken from, as it is written and as it stands.
    pub(crate) fn set_source(&self, action: &Action) -> Option<(&Expr, Vec<Value>)> {
        let (code, meter) = (self.game.code(), Meter::default());
        let opener = self.game.schema().opener_of(action.operation).unwrap_or(action.operation);
        let Act::Body(body) = code.acts[opener] else { return None };
        let pick = code.bodies[body]
            .steps
            .iter()
            .find_map(|(step, _)| if let Step::Pick(pick) = step { Some(pick) } else { None });
        let (among, eval) =
            (&pick.filter(|pick| pick.taker().is_some())?.selection.among, Evaluator::new(self.context(&meter)));
        eval.load(Register(0), &action.arguments);
        Some((among, eval.collect(among)))
    }

    pub(super) fn written_set(&self, set: &WrittenArgument) -> Result<Vec<Member>, Diagnostic> {
        let meter = Meter::default();
        let members = match set {
            WrittenArgument::Cards(cards) => cards.iter().map(|&card| Member::Card(card)).collect(),
            WrittenArgument::Set(list) => {
                Evaluator::new(self.context(&meter)).collect(list).into_iter().map(Member::Value).collect()
            }
            _ => Vec::new(),
        };
        meter.take_fault().map_or(Ok(members), Err)
    }

    /// Takes the first copies that make the move legal, or else the first. Those in the source come before any other.
    pub(super) fn with_set(&mut self, action: Action, set: &[Member]) -> Result<Action, Diagnostic> {
        let source = self.set_source(&action).map(|(_, values)| values).unwrap_or_default();
        let mut ways = vec![Vec::new()];
        for (at, member) in set.iter().enumerate() {
            let needed = set[..=at].iter().filter(|own| *own == member).count();
            let options = self.copies_for(*member, &source, needed)?;
            let longer = |way: &Vec<Value>| {
                let taken = options.iter().rposition(|copy| way.contains(copy)).map_or(0, |last| last + 1);
                let later = set[at + 1..].iter().filter(|own| *own == member).count();
                let free =
                    options[..options.len().saturating_sub(later).max(taken + 1).min(options.len())].iter().skip(taken);
                free.map(|&copy| [&way[..], &[copy]].concat()).collect::<Vec<_>>()
            };
            ways = ways.iter().flat_map(longer).take(MOST_WAYS).collect();
        }
        let readings: Vec<Action> = ways.iter().map(|way| self.holding(action, way)).collect();
        let is_legal =
            |reading: &&Action| self.context(&Meter::default()).examine(&self.state, **reading).verdict.legal;
        Ok(readings
            .iter()
            .filter(|_| readings.len() > 1)
            .find(is_legal)
            .or(readings.first())
            .copied()
            .unwrap_or(action))
    }

    /// The values that a member could be, of which the set has now named `needed`.
    fn copies_for(&self, member: Member, source: &[Value], needed: usize) -> Result<Vec<Value>, Diagnostic> {
        let schema = self.game.schema();
        let (name, all): (String, Vec<Value>) = match member {
            Member::Card(card) => (
                schema.cards.name(card).to_owned(),
                self.state.world.copies(&self.game, card).map(Value::from).collect(),
            ),
            Member::Value(value) => (schema.show(value, Sort::Any), vec![value]),
        };
        let mut options: Vec<Value> = source.iter().copied().filter(|value| all.contains(value)).collect();

        let lacking = needed.saturating_sub(options.len());
        options.extend(all.iter().filter(|value| !source.contains(value)).take(lacking));
        if options.len() < needed {
            let message =
                format!("the list names `{name}` {}, and there are not so many to take", count(needed, "time"));
            return Err(Diagnostic::error(ErrorCode::InvalidValue, Span::default(), message).help("name each one once"));
        }
        Ok(options)
    }

    /// The moves that `text` fits by naming an operation and the members of its set. The other words are read as usual.
    pub fn typed_sets(&mut self, text: &str, asker: Option<Seat>) -> Result<Vec<Action>, Diagnostic> {
        let (game, mut readings) = (self.game.clone(), Vec::new());
        let schema = game.schema();
        let mut words: Vec<String> = words_and_marks(text).into_iter().filter(|word| !is_mark(word)).collect();
        let seat = words.first().and_then(|first| Seat::parse(&first.to_uppercase())).map(|_| words.remove(0));
        for &(operation, opener) in &schema.set_moves {
            let name = words_and_marks(schema.operations.name(operation));
            let Some(mut rest) = words.strip_prefix(&name[..]) else { continue };
            let names = self.member_names(operation, asker);
            // Each run of words, with the member that it names if it names one.
            let mut parts: Vec<(&[String], Option<Member>)> = Vec::new();
            while !rest.is_empty() {
                let named =
                    |length: usize| Some((length, names.iter().find(|(own, _)| *own == joined(&rest[..length]))?.1));
                let found = (1..=rest.len().min(LONGEST_NAME)).rev().find_map(named);
                let (own, later) = rest.split_at(found.map_or(1, |(length, _)| length));
                parts.push((own, found.map(|(_, member)| member)));
                rest = later;
            }
            leave_to_other_parameters(&mut parts, &schema.operations[operation]);
            let set: Vec<Member> = parts.iter().filter_map(|(_, member)| *member).collect();
            let others = parts.iter().filter(|(_, member)| member.is_none()).flat_map(|(words, _)| *words);
            let others = others.filter(|word| !matches!(&***word, "and" | "with")).cloned();
            let others: Vec<String> = seat.iter().cloned().chain(name).chain(others).collect();
            let openings = if set.is_empty() { Vec::new() } else { self.typed_readings(&others.join(" "), asker) };
            for opening in openings.into_iter().filter(|opening| opening.operation == opener) {
                readings.push(self.with_set(Action { operation, ..opening }, &set)?);
            }
        }
        Ok(readings)
    }

    fn member_names(&self, operation: OperationId, asker: Option<Seat>) -> Vec<(String, Member)> {
        let schema = self.game.schema();
        let sort = schema.operations[operation].last().and_then(Parameter::set_of).unwrap_or(Sort::Any);
        let source = || self.set_source(&self.template(operation)).map(|(_, values)| values);
        let values = self.state.world.values_of(&self.game, sort, None).or_else(source).unwrap_or_default();
        let entry = |value: Value| {
            let words: Vec<String> =
                words_and_marks(&schema.show(value, sort)).into_iter().filter(|word| !is_mark(word)).collect();
            (joined(&words), value.item().map_or(Member::Value(value), |item| Member::Card(schema.card_of(item))))
        };
        self.without_secret_items(values, asker).into_iter().map(entry).collect()
    }
}
