//! A card's `Effect:` blocks, which `Use` runs.

use super::Checker;
use super::rules::Context;
use super::scope::{Effect, OnCard, Scope};
use super::values::as_text;
use crate::diagnostic::ErrorCode;
use crate::ids::*;
use crate::program::parameter::{CARD, EFFECT};
use crate::program::*;
use crate::syntax::ast::{self, Sentence, SentenceKind as Kind};
use crate::value::Value;

impl Checker<'_> {
    pub(super) fn card_option(&mut self, card: CardId, sentence: &Sentence, context: &Context) {
        let (Kind::CardOption { label, saying, when, because }, Some(operation)) =
            (&sentence.kind, self.schema.use_operation)
        else {
            return;
        };
        let (schema, span) = (self.schema, sentence.span);
        let text = Value::from(label.as_ref().and_then(|label| schema.texts.find(&label.text)));
        if self.code.options[card].iter().any(|other| other.label == text || other.label.is_empty() || text.is_empty())
        {
            self.error(
                ErrorCode::DefinedTwice,
                span,
                "a card with several effects needs a different label for each",
                "as in `Effect \"Feast\":`",
            );
        }
        if when.is_none() && because.is_some() {
            self.error(
                ErrorCode::Misplaced,
                span,
                "`because` words a condition, and this has none",
                "add `when CONDITION` before it",
            );
        }
        let scope = |on_card: OnCard| {
            let mut scope = Scope { in_option: true, ..Scope::on(on_card) };
            scope.add_parameters(&schema.operations[operation], Register(0), span);
            scope
        };
        if let Some(when) = when {
            let check =
                |checker: &mut Self| (checker.condition(when), because.as_ref().map(|text| checker.template(text)));
            let ((demand, because), _) = self.in_scope(scope(OnCard::Rule(card)), check);
            let argument = |position: usize, ty: Type| Expr::register(Register::argument(position), ty, span);
            let is_this =
                argument(CARD, Type::ITEM).test(Binary::Equals, Expr::register(Register::THIS, Type::ITEM, span));
            let has_label = argument(EFFECT, Type::TEXT).test(Binary::Equals, Expr::constant(text, Type::TEXT, span));
            let names = label.iter().filter_map(|label| schema.rule_names.find(&label.text)).collect();
            let plain = context.rule(RuleKind::Requirement, operation, Expr::all([is_this, has_label], span), span);
            self.add_rule(Rule { demand: Some(demand), names, because, ..plain });
        }
        let effect = Effect {
            title: text
                .or(schema.printed_card(card).and_then(|card| schema.texts.find(schema.cards.name(card))).into()),
            ..Effect::default()
        };
        let (body, _) = self.in_scope(scope(OnCard::Event(card)), |checker| checker.body(sentence, effect));
        let saying =
            saying.as_ref().map(|text| self.in_scope(scope(OnCard::Rule(card)), |checker| checker.template(text)).0);
        self.code.options[card].push(CardOption { label: text, saying, body });
    }

    /// `Heading: "…"` or `Description: is "…"`.
    pub(super) fn card_words(&mut self, card: CardId, field: &ast::Field) {
        let Some(text) = field.values.first().and_then(as_text).filter(|_| field.values.len() == 1) else {
            let help =
                "as in `\"{State.Food} sacks are left\"`; a text that differs by case can be a computed property";
            return drop(self.error(
                ErrorCode::Syntax,
                field.key.span,
                format!("`{}` takes one text in quotes", field.key.text),
                help,
            ));
        };
        let (template, words) = (Some(self.template(&text)), &mut self.code.words[card]);
        if field.key.text == "Heading" { words.heading = template } else { words.description = template }
    }

    /// Reports a text given to `Use` that no effect has as its label.
    pub(super) fn check_label(&mut self, operation: OperationId, position: usize, argument: &ast::Expr) {
        let schema = self.schema;
        let Some(label) = as_text(argument).filter(|_| Some(operation) == schema.use_operation && position == EFFECT)
        else {
            return;
        };
        let labels = || schema.effect_labels.iter().filter_map(|known| Some(schema.texts.name(known.text()?)));
        if !labels().any(|known| known == label.text) {
            self.unknown(&label, "effect", labels(), "`Effect \"Label\":`, on a card, declares one");
        }
    }
}
