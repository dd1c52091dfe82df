//! Operations run by an effect: by name, by `move`, or by a sentence that `written` declared.

use super::Checker;
use super::picks::is_plural;
use super::values::as_text;
use crate::diagnostic::ErrorCode;
use crate::english::{Help, closest};
use crate::ids::*;
use crate::program::*;
use crate::source::Span;
use crate::syntax::ast::{self, ExprKind as Ast, Name, PhrasePart};
use crate::syntax::{BUILT_IN_SENTENCES, are_own_words};
use crate::value::Value;

/// A sentence read as one operation's `written` form.
struct Reading<'p> {
    arguments: Vec<Option<&'p ast::Expr>>,
    times: Option<&'p ast::Expr>,
    result: Option<Name>,
}

fn read<'p>(slots: &[Slot], parts: &'p [PhrasePart], parameters: usize) -> Option<Reading<'p>> {
    let mut reading = Reading { arguments: vec![None; parameters], times: None, result: None };
    let counts = parts.len() > slots.len();
    let mut parts = parts.iter();
    for slot in slots {
        match (slot, parts.next()?) {
            (Slot::Word(wanted), PhrasePart::Word(word)) if *wanted == word.text => {}
            (Slot::Parameter(position), PhrasePart::Value(value)) => reading.arguments[*position] = Some(value),
            (Slot::Result, PhrasePart::Value(value)) if counts => {
                let PhrasePart::Value(name) = parts.next()? else { return None };
                (reading.times, reading.result) = (Some(value), Some(name.as_name()?));
            }
            (Slot::Result, PhrasePart::Value(name)) => reading.result = Some(name.as_name()?),
            _ => return None,
        }
    }
    parts.next().is_none().then_some(reading)
}

impl Checker<'_> {
    /// A missing first argument is the effect's player.
    pub(super) fn call(
        &mut self,
        operation: OperationId,
        arguments: &[Option<&ast::Expr>],
        span: Span,
    ) -> Option<Call> {
        let mut call = Call::new(operation, Vec::new());
        for (parameter, argument) in self.schema.operations[operation].iter().zip(arguments) {
            match argument {
                Some(argument) if let Some(element) = parameter.set_of() => {
                    call.arguments.push(self.pack(argument, element))
                }
                Some(argument) => {
                    self.check_label(operation, call.arguments.len(), argument);
                    self.add_argument(&mut call, argument, parameter.sort)
                }
                None => call.arguments.push(Expr::register(Register::ACTOR, Type::PLAYER, span)),
            }
        }
        (!call.arguments.iter().any(|argument| argument.ty.is_broken())).then_some(call)
    }

    fn add_argument(&mut self, call: &mut Call, argument: &ast::Expr, sort: Sort) {
        let named = as_text(argument).and_then(|text| self.schema.cards.find(&text.text));
        let has_copies =
            |card: &CardId| self.schema.cards[*card].has_copies() && matches!(call.repetition, Repetition::Once);
        if let Some(card) = named.filter(has_copies).filter(|_| sort.one().is_item()) {
            call.repetition = Repetition::AnyCopy(call.arguments.len());
            return call.arguments.push(self.copies(card, argument.span));
        }
        let is_zone = argument
            .as_name()
            .is_some_and(|name| !self.scope.has(&name.text) && self.schema.zone_kinds.find(&name.text).is_some());
        let value = self.value(argument, Some(if is_zone && sort.one().is_item() { Type::ZONE } else { sort.one() }));
        self.add_value(call, value, sort);
    }

    fn add_value(&mut self, call: &mut Call, value: Expr, sort: Sort) {
        let is_batch = value.ty.list || (value.ty == Type::ZONE && sort.one().is_item());
        if is_batch && !matches!(call.repetition, Repetition::Once) {
            self.error(
                ErrorCode::WrongArguments,
                value.span,
                "an operation can take only one list at a time",
                "go through the other with `for`",
            );
        } else if is_batch {
            call.repetition = Repetition::Batch(call.arguments.len());
        }
        call.arguments.push(self.coerce(value, Type { sort, list: is_batch }));
    }

    pub(super) fn call_by_name(&mut self, call: &ast::Expr, result: Option<&Name>) -> Option<Step> {
        let checked = self.named_call(call);
        self.finish_call(checked, None, result)
    }

    fn named_call(&mut self, call: &ast::Expr) -> Option<Call> {
        let Ast::Call(name, arguments) = &call.kind else {
            let help = match call.split(ast::Binary::Is) {
                Some((left, right)) => {
                    format!("to change it, write `{} = {}.`", self.quote(left.span), self.quote(right.span))
                }
                None => "an operation is run by name with its arguments, as in `Draw(Owner).`".to_owned(),
            };
            self.error(ErrorCode::NoEffect, call.span, "this sentence does nothing", help);
            return None;
        };
        let operation = self.operation(name)?;
        if operation.belongs_to_effects() || self.schema.stack.is_some_and(|[push, ..]| push == operation) {
            let message = format!("`{}` cannot be run by name", name.text);
            self.error(
                ErrorCode::Unsupported,
                name.span,
                message,
                "it comes about through `picks`, `find`, `option for` or `on the stack:`",
            );
            return None;
        }
        let parameters = &self.schema.operations[operation];
        let no_label = ast::Expr { kind: Ast::Empty, span: call.span };
        let omits_label = Some(operation) == self.schema.use_operation
            && arguments.last().and_then(as_text).is_none_or(|text| self.schema.cards.find(&text.text).is_some())
            && arguments.len() < parameters.len();
        let arguments: Vec<&ast::Expr> = arguments.iter().chain(omits_label.then_some(&no_label)).collect();
        let implied = (arguments.len() + 1 == parameters.len()).then_some(None);
        let arguments: Vec<Option<&ast::Expr>> = implied.into_iter().chain(arguments.into_iter().map(Some)).collect();
        self.has_arguments(name, parameters, arguments.len(), call.span)
            .then(|| self.call(operation, &arguments, call.span))?
    }

    /// Adds the count and the name that `{result}` or `let` gave.
    fn finish_call(&mut self, call: Option<Call>, times: Option<&ast::Expr>, result: Option<&Name>) -> Option<Step> {
        let Some(mut call) = call else {
            result.into_iter().for_each(|name| self.bind_broken(name));
            return None;
        };
        if let Some(times) = times {
            let times = self.expect(times, Type::NUMBER);
            if !matches!(call.repetition, Repetition::Once) {
                self.error(
                    ErrorCode::WrongArguments,
                    times.span,
                    "this sentence has both a count and a list",
                    "go through the list with `for`",
                );
            }
            call.repetition = Repetition::Times(times);
        }
        if let Some(name) = result {
            let list = is_plural(times, name) || matches!(call.repetition, Repetition::Batch(_));
            let sort = self.result_sort(call.operation);
            call.result = Some(self.bind(name, Type { sort, list }));
        }
        Some(Step::Perform(call))
    }

    pub(super) fn move_sentence(
        &mut self,
        cards: &ast::Expr,
        from: Option<&ast::Expr>,
        to: &ast::Expr,
        depth: Option<&ast::Expr>,
        reason: Option<&Name>,
        span: Span,
    ) -> Call {
        let nothing = Expr::constant(Value::EMPTY, Type::ANY, span);
        let actor = Expr::register(Register::ACTOR, Type::PLAYER, span);
        let mut call = Call::new(OperationId::MOVE, vec![actor]);
        let source = from.map(|from| self.expect(from, Type::ZONE));
        let new_name = cards
            .as_name()
            .filter(|name| !self.scope.has(&name.text) && self.schema.zone_kinds.find(&name.text).is_none());
        let is_noun = |name: &Name| matches!(self.sort_named(&name.text), Some(Sort::Item(_)));
        match (new_name.filter(is_noun), &source) {
            // `move Card from ZONE`, with no `Card` in sight, means the top one.
            (Some(name), Some(source)) => {
                let top = self.take_from(source.clone(), None, &name, span);
                self.add_value(&mut call, top, Sort::Item(None));
            }
            _ => self.add_argument(&mut call, cards, Sort::Item(None)),
        }
        let reason = reason
            .map(|reason| Expr::constant(self.schema.tags.find(&reason.text), Sort::Tag(None).one(), reason.span));
        call.arguments.extend([
            reason.unwrap_or(nothing.clone()),
            source.unwrap_or(nothing),
            self.expect(to, Type::ZONE),
        ]);
        let is_rolled = depth.is_some_and(|depth| depth.split(ast::Binary::Random).is_some());
        if let Some(depth) = depth.map(|depth| self.value(depth, Some(Type::NUMBER))) {
            if let (true, Some((Step::Roll { is_depth, .. }, _))) = (is_rolled, self.effect().steps.last_mut()) {
                *is_depth = true;
            }
            call.arguments.push(if depth.ty == Type::DECIMAL { depth } else { self.coerce(depth, Type::NUMBER) });
        }
        call
    }

    pub(super) fn shuffle(
        &mut self,
        zone: &ast::Expr,
        part: Option<&(ast::Expr, ast::Expr)>,
        span: Span,
    ) -> Option<Step> {
        let mut call = self.call(OperationId::SHUFFLE, &[None, Some(zone)], span)?;
        if let Some((from, to)) = part {
            let bounds = self.bounds(from, to);
            let are_fractions = Expr::constant(bounds[0].ty == Type::DECIMAL, Type::BOOLEAN, span);
            call.arguments.extend(bounds.into_iter().chain([are_fractions]));
        }
        Some(Step::Perform(call))
    }

    pub(super) fn phrase(&mut self, parts: &[PhrasePart], span: Span) -> Option<Step> {
        let reads = |phrase: &super::operations::Phrase| {
            Some((phrase.operation, read(&phrase.slots, parts, self.schema.operations[phrase.operation].len())?))
        };
        let Some((operation, reading)) = self.operations.phrases.iter().find_map(reads) else {
            return match parts {
                [rest @ .., PhrasePart::Word(last)] if last.text == "again" && !rest.is_empty() => {
                    self.phrase(rest, span).map(|step| self.again(step, span))
                }
                [PhrasePart::Word(word)] if word.text == "halt" => {
                    if self.effect().loops.iter().any(|open| open.at_once) {
                        self.refuse_leaving(span);
                    }
                    self.emit(Step::Halt, span);
                    Some(Step::Return(None))
                }
                [PhrasePart::Word(word), PhrasePart::Value(text)]
                    if let Some(text) = as_text(text)
                        && matches!(&*word.text, "warn" | "fail") =>
                {
                    Some(if word.text == "warn" { Step::Warn } else { Step::Fail }(self.template(&text)))
                }
                _ if self.entry_phrase(parts, span) => None,
                [PhrasePart::Word(word), PhrasePart::Value(card)] if word.text == "renew" => {
                    Some(Step::Renew(self.expect(card, Type::ITEM)))
                }
                _ => {
                    self.unknown_phrase(parts, span);
                    None
                }
            };
        };
        let call = self.call(operation, &reading.arguments, span);
        self.finish_call(call, reading.times, reading.result.as_ref())
    }

    pub(super) fn again(&mut self, mut step: Step, span: Span) -> Step {
        if !self.effect().is_replacement {
            self.error(
                ErrorCode::Misplaced,
                span,
                "`again` lets a replacement meet its own result, and this is in none",
                "remove the word",
            );
        }
        if let Step::Perform(call) = &mut step {
            call.again = true;
        }
        step
    }

    fn unknown_phrase(&mut self, parts: &[PhrasePart], span: Span) {
        let mut words = Vec::new();
        for part in parts {
            match part {
                PhrasePart::Word(word) => words.push(&*word.text),
                PhrasePart::Value(value) => value
                    .as_name()
                    .iter()
                    .filter(|name| !self.scope.has(&name.text))
                    .collect::<Vec<_>>()
                    .into_iter()
                    .for_each(|name| self.bind_broken(name)),
            }
        }
        let own_words = || words.iter().copied().filter(|word| are_own_words(&[word]));
        let is_like = |known: &str| own_words().any(|word| word == known || closest(word, [known]).is_some());
        let written = self.operations.phrases.iter().find(|phrase| {
            phrase.slots.iter().any(|slot| matches!(slot, Slot::Word(word) if are_own_words(&[word]) && is_like(word)))
        });
        let built_in = || {
            BUILT_IN_SENTENCES.iter().find(|(marks, _)| marks.split(' ').any(|mark| mark.len() > 3 && is_like(mark)))
        };
        let started =
            || BUILT_IN_SENTENCES.iter().find(|(marks, _)| words.contains(marks) && !matches!(*marks, "for" | "if"));
        let help = match (written, built_in().or_else(started)) {
            (Some(phrase), _) => Help::did_you_mean(&phrase.text.replace("{result}", "Card").replace(['{', '}'], "")),
            _ if matches!(words[..], ["copies"] | ["loses", "its", "rules"]) => {
                "it belongs in a layer, under `continuously:`".into()
            }
            _ if words.ends_with(&["at", "bottom"]) => "the bottom is `at depth 1.0`".into(),
            (None, Some((_, example))) => format!("did you mean a sentence like `{example}`").into(),

            _ if words == ["break"] => Help::did_you_mean("leave loop."),
            _ if words.starts_with(&["go", "to"]) => Help::did_you_mean("transition to STATE."),
            _ => "an operation gets a sentence of its own with `written \"discard {Card}\"`".into(),
        };
        if !self.excused.iter().any(|text| text.split(' ').any(|word| own_words().any(|own| own == word))) {
            self.error(ErrorCode::Syntax, span, format!("no sentence reads like `{}`", self.quote(span)), help);
        }
    }
}
