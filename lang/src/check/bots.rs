//! `define bot` and `define evaluation`.

use super::Checker;
use super::patterns::Pattern;
use super::peeking::{Peeking, Secrecy};
use super::rules::{Guard, during};
use super::scope::Origin;
use crate::diagnostic::{Diagnostic, ErrorCode};
use crate::ids::StateId;
use crate::program::*;
use crate::source::Span;
use crate::syntax::ast::{self, Name, Sentence, SentenceKind as Kind};

pub const IN_A_BOT: &str = "in a bot";

impl Checker<'_> {
    /// A later file's bot takes the place of an import's.
    pub(super) fn bot(&mut self, name: &Name, sentence: &Sentence) {
        let lower = name.text.to_lowercase();
        if lower.is_empty() || lower.trim() != lower || lower == "random" || lower.contains([',', ':', '+']) {
            let help = "leave out `,`, `:` and `+`, and spaces at its ends; `random` is taken";
            self.error(
                ErrorCode::NameClash,
                name.span,
                format!("`--bots` could not name a bot called \"{}\"", name.text),
                help,
            );
        }
        let namesake = self.code.strategies.extract_if(.., |own| own.name.to_lowercase() == lower).next();
        if let Some(earlier) = namesake.filter(|earlier| earlier.span.file == name.span.file) {
            let help = format!("the other is at {}; remove or rename one", self.sources.place(earlier.span));
            self.error(ErrorCode::DefinedTwice, name.span, format!("the bot \"{}\" is defined twice", name.text), help);
        }
        let mut lines = Vec::new();
        self.bot_block(sentence.children(), &[], &mut lines);
        self.code.strategies.push(Strategy { name: name.text.clone(), lines, may_peek: false, span: name.span });
    }

    fn bot_block<'s>(&mut self, sentences: &'s [Sentence], guards: &[Guard<'s>], lines: &mut Vec<Advice>) {
        let with = |more: Option<Guard<'s>>| guards.iter().cloned().chain(more).collect::<Vec<_>>();
        for sentence in sentences {
            match &sentence.kind {
                Kind::Advice(advice) => {
                    lines.extend(self.advice(advice, &with(advice.when.as_ref().map(Guard::When)), sentence.span))
                }
                Kind::When(condition) => {
                    self.bot_block(sentence.children(), &with(Some(Guard::When(condition))), lines)
                }
                Kind::During(names) => {
                    let states: Vec<StateId> = names.iter().flat_map(|name| self.states(name)).collect();
                    self.bot_block(sentence.children(), &with(Some(during(&states, sentence.span))), lines);
                }
                _ => self.misplaced(sentence, IN_A_BOT),
            }
        }
    }

    fn advice(&mut self, written: &ast::Advice, guards: &[Guard], span: Span) -> Option<Advice> {
        let (shape, mut advice) = (self.shape(&written.pattern)?, None);
        if shape.cause == Some(Cause::Effect) {
            self.error(ErrorCode::Misplaced, shape.span, "a bot only makes choices", "remove `by effect`");
        }
        self.in_rule_scope(|checker| {
            let rest = |checker: &mut Self| {
                (checker.guards(guards), written.leaning.map(|value| checker.expect(value, Type::DECIMAL)))
            };
            let (Pattern { values, conditions, wheres, .. }, (guards, leaning)) =
                checker.pattern_with(&shape, Register(0), rest);
            let sort = checker.picked_sort_test(&shape, Register(0));
            let about = Expr::all(sort.into_iter().chain(values).chain(guards).chain(conditions).chain(wheres), span);
            let reads = about.registers() | leaning.value().map_or(0, Expr::registers);
            let is_common = |test: &Expr| test.registers() & !Register::argument(parameter::ORIGINATOR).bit() == 0;
            let (guard, about): (Vec<_>, Vec<_>) = about.conjuncts().iter().cloned().partition(is_common);
            let [guard, about] = [guard, about].map(|tests| Expr::all(tests, span));
            advice = Some(Advice { operation: shape.operation, guard, about, leaning, reads, reads_source: false });
        });
        let (mut advice, parameters) = (advice?, &self.schema.operations[shape.operation]);
        if let Some(opener) = self.schema.opener_of(shape.operation) {
            if advice.reads & Register::argument(parameters.len() - 1).bit() != 0 {
                let help = "write `_` for the set, and say which cards go in it with `prefer Pick(…)`";
                self.error(ErrorCode::Misplaced, shape.span, "a bot starts this move before it picks the set", help);
            }
            advice.operation = opener;
        }
        Some(advice)
    }

    /// A later file's sentence takes the place of an import's.
    pub(super) fn evaluation(&mut self, value: &ast::Expr, span: Span) {
        self.scope.add("Player", span, Variable::Register(Register(0)), Type::PLAYER, Origin::Parameter);
        let value = self.expect(value, Type::DECIMAL);
        if let Some(earlier) = self.code.evaluation.replace(value).filter(|earlier| earlier.span.file == span.file) {
            let help = format!("the other is at {}; add the two together", self.sources.place(earlier.span));
            self.error(ErrorCode::DefinedTwice, span, "the evaluation is defined twice", help);
        }
    }

    /// Works out what each bot reads. That needs every formula, rule and assignment of the game.
    pub(super) fn look_over_bots(&mut self) {
        let mut strategies = std::mem::take(&mut self.code.strategies);
        let (code, mut peeking) = (&self.code, Peeking::new(self.schema, &self.code));
        let offered = if strategies.is_empty() { Vec::new() } else { code.offered() };
        for Strategy { name, lines, may_peek, .. } in &mut strategies {
            for line in lines {
                let is_source = |part: &&Expr| part.kind == ExprKind::Global(Global::Source);
                line.reads_source = code.reached(line.values().collect()).iter().any(is_source);
                let secrecy = peeking.of_line(line, &offered);
                *may_peek |= !matches!(secrecy, Secrecy::Open);
                if let Secrecy::Secret { span, cause } = secrecy {
                    let hidden = if cause == span { "this".to_owned() } else { format!("`{}`", self.quote(cause)) };
                    let help =
                        "it is given a guess in place of the real value, and is slower; read only what its player sees";
                    let message = format!("the bot \"{name}\" reads {hidden}, which its seat cannot see");
                    self.problems.push(Diagnostic::warning(ErrorCode::HiddenInformation, span, message).help(help));
                }
                let is_chosen = |&outer: &_| code.chain(outer).any(|link| link == line.operation);
                if !line.operation.belongs_to_effects()
                    && !offered.iter().any(is_chosen)
                    && !self.sources.is_standard(line.about.span.file)
                {
                    let operation = self.schema.operations.name(line.operation);
                    let message = format!("no player ever chooses `{operation}`, so this line does nothing");
                    let help = "name a move that a rule allows; a card that an effect asks for is a `Pick`";
                    self.problems.push(Diagnostic::warning(ErrorCode::NoEffect, line.about.span, message).help(help));
                }
            }
        }
        self.code.strategies = strategies;
    }
}
