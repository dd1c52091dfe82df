//! Why a cost cannot be paid.

use cardlaw_lang::english::{amount, list};
use cardlaw_lang::ids::PropertyId;
use cardlaw_lang::program::*;
use cardlaw_lang::source::Span;
use cardlaw_lang::value::Value;

use super::{Account, Narrator};
use super::{Explainer, Reason, ReasonKind};
use crate::explain::Reader;
use crate::state::{Action, Instance, Lack, SetFailure, Shortfall};
use crate::vm::{Examination, most_tries};
use crate::watch::Evaluator;
use crate::watch::phrasing::{Phraser, have};

impl Explainer<'_> {
    pub(super) fn unpaid(&self, Examination { chain, .. }: &Examination) -> Reason {
        let (game, state) = (self.context.game, &self.reader.position.state);
        let dead_end = state.question.as_ref().and_then(|question| question.dead_end(&chain[0]));
        if let Some(reason) = dead_end.and_then(|dead_end| self.no_set(dead_end, &chain[0])) {
            return reason;
        }
        if let Some((among, source)) = self.reader.position.set_source(&chain[0]).filter(|_| chain[0].set().is_none()) {
            let has_given_up =
                self.context.shortfall(chain).is_some_and(|own| matches!(own.lack, Lack::Set(SetFailure::GaveUp)));
            let names = self.reader.names(&source, among.ty.sort);
            let message = match has_given_up {
                true => format!("the search gave up before it found a set that the rules allow, out of {names}"),
                false if source.is_empty() => "there is nothing to make its set out of".to_owned(),
                false if self.reader.is_plain() => format!("the rules allow no set out of {names}"),
                false => format!("the rules allow no set out of {names}; name one to be told why"),
            };
            return Reason { span: among.span.placed(), ..Reason::plain(ReasonKind::Cost, message) };
        }
        let opening = match (dead_end.is_some(), self.reader.is_plain()) {
            (true, true) => "you could not pay the rest of the cost after that",
            (false, true) => "you cannot pay for that",
            (true, false) => "after it, the cost could not be paid",
            (false, false) => "its cost cannot be paid",
        };
        let Some(Shortfall { span, lack }) = self.sight.shortfall(chain) else {
            return Reason::plain(ReasonKind::Cost, opening.to_owned());
        };
        // A rule that the trial itself added is no longer there to be named.
        let is_known = |rule: &Instance| self.sight.knows_of(*rule) && self.rule(*rule).built_in().is_none();
        let sentence = game.program.sources.quote_sentence(span);
        let (cause, rule) = match lack {
            Lack::Range { property, holder, from, to }
                if self.reader.is_plain()
                    && holder.item().is_none_or(|item| item.index() < state.world.item_count()) =>
            {
                return Reason::plain(ReasonKind::Cost, self.out_of_range(property, holder, from, to));
            }
            Lack::Range { property, holder, from, to }
                if holder.item().is_none_or(|item| item.index() < state.world.item_count()) =>
            {
                let Property { name, range, .. } = &game.schema().properties[property];
                let whose = if holder.is_empty() {
                    String::new()
                } else {
                    format!("{}'s ", self.reader.name(holder, Sort::Any))
                };
                let [from, to] = [from, to].map(|value| self.reader.name(value, Sort::Number));
                (
                    format!(
                        "{whose}{name} would go from {from} to {to}, but runs {}",
                        range.as_ref().map(describe_range).unwrap_or_default()
                    ),
                    None,
                )
            }
            Lack::Blocked(action, rule)
                if is_known(&rule)
                    && self.context.world.has_items_of(&[action])
                    && action.items().all(|item| self.reader.sees(item.into())) =>
            {
                let step = self.reader.order(&action);
                let because = self
                    .rule(rule)
                    .because
                    .as_ref()
                    .map(|text| format!(": {}", self.narrator(rule, &action).fill(text)));
                (
                    format!("it would {step}, which is blocked by {}{}", self.title(rule), because.unwrap_or_default()),
                    Some(rule),
                )
            }
            Lack::Requirement(body, step)
                if let Some(words) = self.unmet(chain, &game.code().bodies[body].steps[step].0) =>
            {
                let message = if dead_end.is_some() { format!("{opening}: {}", words.0) } else { words.0 };
                return Reason { span: span.placed(), details: words.1, ..Reason::plain(ReasonKind::Cost, message) };
            }
            Lack::Candidates(rule) if self.reader.is_plain() => {
                let wanted = self.wanted(span, chain).unwrap_or_else(|| "there is too little to pick from".to_owned());
                let rule = rule.filter(is_known).map(|rule| format!(", because of {}", self.title(rule)));
                return Reason::plain(ReasonKind::Cost, wanted + &rule.unwrap_or_default());
            }
            Lack::Set(SetFailure::NoSet | SetFailure::Unfinished) | Lack::Nothing if self.reader.is_plain() => {
                (self.wanted(span, chain).unwrap_or_else(|| "it has nothing to act on".to_owned()), None)
            }
            Lack::GaveUp | Lack::Set(_) if self.reader.is_plain() => {
                ("no way to pay was found in time".to_owned(), None)
            }
            Lack::Candidates(Some(rule)) if is_known(&rule) => {
                (format!("`{sentence}` has too few candidates, because of {}", self.title(rule)), Some(rule))
            }
            Lack::Candidates(_) => (format!("`{sentence}` has too few candidates"), None),
            Lack::GaveUp => (
                format!("the search gave up: none of the first {} ways of picking pays it", most_tries(game.schema())),
                None,
            ),
            Lack::Set(SetFailure::GaveUp) => {
                (format!("the search gave up before it found a set that fits `{sentence}`"), None)
            }
            Lack::Set(_) => (format!("nothing fits `{sentence}`"), None),
            Lack::Nothing => (format!("`{sentence}` has nothing to act on"), None),
            _ if span.placed().is_none() || self.reader.is_plain() => ("a step of it is blocked".to_owned(), None),
            _ => (format!("`{sentence}` cannot be done in full"), None),
        };
        let rule =
            rule.and_then(|rule| self.rule(rule).name()).map(|name| game.schema().rule_names.name(name).to_owned());
        Reason { rule, span: span.placed(), ..Reason::plain(ReasonKind::Cost, format!("{opening}: {cause}")) }
    }

    /// "that takes 3 Mana, and you have 1".
    fn out_of_range(&self, id: PropertyId, holder: Value, from: Value, to: Value) -> String {
        let (term, name) = (self.reader.property_name(id), self.reader.name(holder, Sort::Any));
        let (from, to) = (from.number().unwrap_or(0), to.number().unwrap_or(0));
        let stock = match holder {
            Value::EMPTY => format!("there {}", if from == 1 { "is" } else { "are" }),
            _ => format!("{name} {}", have(&name)),
        };
        match from.saturating_sub(to) {
            taken @ 1.. => format!("that takes {}, and {stock} {from}", amount(&taken.to_string(), &term)),
            _ => format!("{stock} {} already, and that would make too many", amount(&from.to_string(), &term)),
        }
    }

    /// What the pick or search at `span` looks for.
    fn wanted(&self, span: Span, chain: &[Action]) -> Option<String> {
        let mut steps = self.context.game.code().bodies.values().flat_map(|body| &body.steps);
        let (selection, pick) = steps.find_map(|(step, own)| match step {
            Step::Pick(pick) if *own == span || pick.set.as_ref().is_some_and(|set| set.condition.span == span) => {
                Some((&pick.selection, Some(pick)))
            }
            Step::Find(selection) if *own == span => Some((&**selection, None)),
            _ => None,
        })?;
        // Its names have their values only if it is a step of the move's own body.
        let (eval, last) =
            (Evaluator::new(self.context), chain.last().filter(|_| self.reader.position.state.question.is_none()));
        let is_own = |last: &&Action| {
            self.context
                .body_of(last)
                .is_some_and(|body| self.context.game.code().bodies[body].steps.iter().any(|(_, own)| *own == span))
        };
        let named = last.filter(is_own).map(|last| eval.load(Register(0), &self.context.names_in_body(last).0));
        let free = if named.is_some() { selection.element.bit() } else { !0 };
        let phraser =
            Phraser { free, it: Some(selection.element), ..Phraser::new(self.sight, &eval, self.reader.you()) };
        let test = selection.condition.as_ref().map(|test| format!(" where {}", phraser.clause(test, true)));
        let choices = format!("{}{}", phraser.phrase(&selection.among), test.unwrap_or_default());
        Some(
            match (pick.and_then(|pick| pick.set.as_ref()), pick.and_then(|pick| pick.count.as_constant()?.number())) {
                (Some(set), _) => format!(
                    "it needs some of {choices} such that {}, and there is no such set",
                    phraser.clause(&set.condition, true)
                ),
                (_, Some(count @ 2..)) => format!("it needs {count} of {choices}, and there are too few"),
                _ => format!("it needs one of {choices}, and there is none to pick"),
            },
        )
    }

    /// Why a `require` fails at its point in the cost, and the details of that.
    fn unmet(&self, chain: &[Action], step: &Step) -> Option<(String, Vec<String>)> {
        let Step::Require { condition, because } = step else { return None };
        let mut position = self.reader.position.clone();
        *position.state = self.sight.when_unmet(chain, condition)?;
        let reader = Reader { position: &position, ..self.reader };
        let mut sight = reader.sight(position.context(self.context.meter));
        sight.real = Some(self.sight.state);
        let eval = Evaluator::in_frame(sight.context, &position.state, position.state.frames.last()?);
        let narrator = Narrator::new(reader, &sight, eval, &[]);
        let Account { facts, details, .. } = narrator.account(condition);
        let facts = (!facts.is_empty()).then(|| list(facts, "and"));
        Some(match because {
            Some(text) => (narrator.fill(text), facts.into_iter().chain(details).collect()),
            None if reader.is_plain() => (
                format!("you cannot do that: {}", facts.unwrap_or_else(|| narrator.phraser().clause(condition, false))),
                details,
            ),
            None => {
                let grounds = facts.map(|facts| format!(", but {facts}")).unwrap_or_default();
                (format!("it requires `{}`{grounds}", narrator.quote(condition)), details)
            }
        })
    }
}
