//! Triggers, and the `Event:` lines of cards.

use super::Checker;
use super::declare::UNNAMED_TRIGGER;
use super::rules::{Context, Guard, during, is_among};
use super::scope::{Effect, OnCard, Origin};
use crate::diagnostic::ErrorCode;
use crate::program::*;
use crate::source::Span;
use crate::syntax::ast::{self, ExprKind as Ast, Name, Sentence, SentenceKind};

impl Checker<'_> {
    pub(super) fn trigger(&mut self, timing: Timing, pattern: &ast::Expr, sentence: &Sentence, context: &Context) {
        let Some(shape) = self.shape(pattern) else { return };
        self.in_rule_scope(|checker| {
            if let OnCard::Rule(card) = checker.scope.on_card {
                checker.scope.on_card = OnCard::Event(card);
            }
            let (pattern, guards) =
                checker.pattern_with(&shape, Register(0), |checker| checker.guards(&context.guards));
            let matched = checker.scope.bindings.clone();
            let is_first = matches!(sentence.kind, SentenceKind::Trigger { is_first: true, .. });
            if is_first && timing != Timing::Instead {
                checker.error(
                    ErrorCode::Misplaced,
                    sentence.span,
                    "only a replacement can go `first`",
                    "remove that word",
                );
            }
            let step = checker.step_number(sentence, timing);
            let is_grouped = checker.check_grouping(sentence, timing == Timing::After && step.is_none());
            let mut parameters = checker.schema.operations[shape.operation].iter().enumerate().filter(|_| is_grouped);
            let card = parameters.find(|(_, own)| own.sort.one().is_item());
            let effect = Effect {
                is_replacement: timing == Timing::Instead,
                group: card.map(|(at, own)| (own.name.clone(), Register::argument(at), own.sort)),
                moved: checker.moved_parameter(shape.operation).filter(|_| timing == Timing::After),
                ..checker.triggered(context)
            };
            let body = checker.body(sentence, effect);

            // The body may have bound the pattern's names again; only whether they were read matters now.
            let after = std::mem::replace(&mut checker.scope.bindings, matched);
            for (binding, after) in checker.scope.bindings.iter_mut().zip(after) {
                binding.read_at = after.read_at.filter(|_| after.read_as_matched || binding.origin == Origin::Effect);
            }
            let tests = checker.picked_sort_test(&shape, Register(0)).into_iter().chain(pattern.values);
            let about = Expr::all(tests.chain(pattern.conditions).chain(pattern.wheres).chain(guards), sentence.span);
            let plain = context.rule(RuleKind::Trigger(timing, body), shape.operation, about, sentence.span);
            checker.add_rule(Rule { cause: shape.cause, is_first, step, is_grouped, ..plain });
        });
    }

    fn check_grouping(&mut self, sentence: &Sentence, may_be: bool) -> bool {
        let is_grouped = matches!(
            sentence.kind,
            SentenceKind::Trigger { is_grouped: true, .. } | SentenceKind::Field(ast::Field { is_grouped: true, .. })
        );
        if is_grouped && !may_be {
            self.error(
                ErrorCode::Misplaced,
                sentence.span,
                "only an `after` trigger with no step can wait for `one or more`",
                "remove those words",
            );
        }
        is_grouped
    }

    /// `PATTERN does not trigger Other where …` or `PATTERN triggers Other twice where …`.
    pub(super) fn triggering(&mut self, rule: &ast::Triggering, span: Span, context: &Context) {
        let Some(shape) = self.shape(&rule.pattern) else { return };
        self.in_rule_scope(|checker| {
            let (pattern, guards) =
                checker.pattern_with(&shape, Register(0), |checker| checker.guards(&context.guards));
            if checker.scope.has(&rule.card.text) {
                let message = format!("`{}` is a part of the event here", rule.card.text);
                checker.error(
                    ErrorCode::NameClash,
                    rule.card.span,
                    message,
                    "give the card that is triggered a name of its own, such as `Other`",
                );
            }
            checker.refuse_reserved(&rule.card);
            checker.scope.add(
                &rule.card.text,
                rule.card.span,
                Variable::Register(Register::LISTENER),
                Type::ITEM,
                Origin::Parameter,
            );
            let condition = rule.condition.as_ref().map(|condition| checker.condition(condition));

            let tests = checker.picked_sort_test(&shape, Register(0)).into_iter().chain(pattern.values);
            let about =
                Expr::all(tests.chain(pattern.conditions).chain(pattern.wheres).chain(guards).chain(condition), span);
            let plain = context.rule(RuleKind::Triggering(rule.is_doubled), shape.operation, about, span);
            checker.add_rule(Rule { cause: shape.cause, ..plain });
        });
    }

    fn step_number(&mut self, sentence: &Sentence, timing: Timing) -> Option<i64> {
        let SentenceKind::Trigger { step: Some(step), .. } = &sentence.kind else { return None };
        if timing != Timing::After {
            self.error(
                ErrorCode::Misplaced,
                step.span,
                "only an `after` trigger has a step",
                "write `after`, or remove `at step`",
            );
        }
        self.single_constant(step, Sort::Number).number()
    }

    /// The effect of a trigger or a check. On the stack it goes by its rule's name, or else its card's.
    pub(super) fn triggered(&self, context: &Context) -> Effect {
        let card = match self.scope.on_card {
            OnCard::Rule(card) | OnCard::Event(card) => {
                self.schema.printed_card(card).map(|card| self.schema.cards.name(card))
            }
            _ => None,
        };
        let name = context.names.last().map(|&name| self.schema.rule_names.name(name)).or(card);
        let title = self.schema.texts.find(name.unwrap_or(UNNAMED_TRIGGER)).into();
        Effect { is_trigger: true, title, ..Effect::default() }
    }

    /// `Event: PATTERN`, `Event: Play as Card` or `Event: BeforeEnd STATE`.
    pub(super) fn event(&mut self, field: &ast::Field, sentence: &Sentence, context: &Context) {
        let span = sentence.span;
        let call = |name: Name, arguments: Vec<ast::Expr>| ast::Expr { kind: Ast::Call(name, arguments), span };
        let context = context.guarded(field.when.iter().map(Guard::When));
        if sentence.children().is_empty() {
            self.error(
                ErrorCode::Incomplete,
                span,
                "this event has no effect under it",
                "indent the sentences that it runs",
            );
        }
        match (&field.values[..], &field.state) {
            ([moment], Some(state)) if moment.is_name("BeforeEnd") => {
                let states = self.states(state);
                let is_group = self.schema.groups.find(&state.text).is_some();
                let leaves_group =
                    is_among(Expr::register(Register::argument(1), Type::STATE, span), &states, span).negated();
                let context = context.guarded(
                    [during(&states, span)].into_iter().chain(is_group.then_some(Guard::Checked(leaves_group))),
                );
                self.trigger(
                    Timing::Before,
                    &call(Name { text: "Transition".to_owned(), span }, Vec::new()),
                    sentence,
                    &context,
                );
            }
            ([ast::Expr { kind: Ast::As(operation, label), span }, rest @ ..], None)
                if let Some(name) = operation.as_name() =>
            {
                let this = ast::Expr {
                    kind: Ast::As(Box::new(ast::Expr { kind: Ast::This, span: *span }), label.clone()),
                    span: *span,
                };
                self.trigger(
                    Timing::After,
                    &call(name, std::iter::once(this).chain(rest.iter().cloned()).collect()),
                    sentence,
                    &context,
                );
            }
            ([pattern], None) if pattern.as_name().is_none() => {
                self.trigger(Timing::After, pattern, sentence, &context)
            }
            _ => {
                let help = "write `Event: Play as Card`, `Event: BeforeEnd STATE`, or a pattern such as `Event: Discard(_, this)`";
                self.error(ErrorCode::WrongType, span, "this is not an event", help);
            }
        }
    }
}
