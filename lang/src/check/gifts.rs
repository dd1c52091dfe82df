//! `Card gains:`, in a layer.

use super::Checker;
use super::rules::Context;
use super::scope::{OnCard, Scope};
use crate::diagnostic::ErrorCode;
use crate::ids::*;
use crate::program::*;
use crate::syntax::ast::{self, Sentence, SentenceKind as Kind};
use crate::value::{Arithmetic, Value};

impl Checker<'_> {
    /// Its block is compiled as the text of one more card, so `this` and `Owner` are those of the card that gains it.
    pub(super) fn gift(&mut self, card: &ast::Expr, sentence: &Sentence) -> Step {
        let (card, span) = (self.expect(card, Type::ITEM), sentence.span);
        let text: CardId = self.code.options.push(Vec::new());
        self.code.words.push(CardWords::default());
        let first = sentence.children().first().map_or(span, |line| line.span);
        self.code.gifts.push(first.to(sentence.children().last().map_or(span, Sentence::extent)));

        let context = Context::new(Home::Card(text, Reach::InPlay), 0);
        self.in_scope(Scope::on(OnCard::Rule(text)), |checker| {
            sentence.children().iter().for_each(|line| checker.gained(text, line, &context));
        });
        let number = Expr::constant(Value::from_count(text.index()), Type::NUMBER, span);
        let value = Expr { kind: ExprKind::List(vec![number]), ty: Sort::Number.many(), span };
        Step::Assign(Assignment { target: self.alter(Aspect::Gifts, card), change: Some(Arithmetic::Add), value })
    }

    fn gained(&mut self, text: CardId, line: &Sentence, context: &Context) {
        match &line.kind {
            Kind::Field(field) if field.key.text == "Rules" => self.rule_block(line.children(), context),
            Kind::Field(field) if field.key.text != "Event" => {
                let help = format!("change it in the layer, as in `Card.{} = …`", field.key.text);
                self.error(
                    ErrorCode::WrongType,
                    line.span,
                    "a card gains rules, events and effects, and this is a value",
                    help,
                );
            }
            Kind::CardOption { label: None, .. } => {
                self.error(
                    ErrorCode::Incomplete,
                    line.span,
                    "a gained effect needs a label, to tell it from the card's own",
                    "as in `Effect \"Feed\":`",
                );
            }
            Kind::CardOption { .. } => self.card_option(text, line, context),
            _ => self.rule_block(std::slice::from_ref(line), context),
        }
    }
}
