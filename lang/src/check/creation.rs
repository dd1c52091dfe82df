//! `create`: of a card by its name, of whatever card a value is, and of a copy.

use super::Checker;
use super::lists::holds_several;
use super::picks::is_plural;
use super::values::as_text;
use crate::ids::OperationId;
use crate::program::*;
use crate::source::Span;
use crate::syntax::ast::{self, Name};
use crate::value::{Arithmetic, Value};

impl Checker<'_> {
    pub(super) fn create(&mut self, sentence: &ast::Create, span: Span) {
        let ast::Create { count, card, is_copy, zone, name, face_down } = sentence;
        let once = Expr::constant(Value::from_count(1), Type::NUMBER, span);
        let times = count.as_ref().map_or(once, |count| self.expect(count, Type::NUMBER));
        let named = as_text(card).filter(|_| !is_copy).map(|name| self.card(&name));
        let original = named.is_none().then(|| self.value(card, Some(Type::ITEM)));
        let nothing = Expr::constant(Value::EMPTY, Type::ANY, span);
        let actor = Expr::register(Register::ACTOR, Type::PLAYER, span);
        let arguments = vec![actor, nothing.clone(), nothing.clone(), nothing, self.expect(zone, Type::ZONE)];
        let step = |made: Made, result: Option<Variable>| {
            let (repetition, face_down) = (Repetition::Create(made, times), face_down.is_some());
            Step::Perform(Call { repetition, result, face_down, ..Call::new(OperationId::MOVE, arguments) })
        };
        let made = if *is_copy { Made::Copy } else { Made::Like };
        let (made, sort) = match original {
            Some(cards) if holds_several(cards.ty) => {
                let cards = self.coerce(cards, Type::ITEMS);
                return self.create_each(cards, name.as_ref(), |card, result| step(made(card), result));
            }
            Some(card) => {
                let card = self.coerce(card, Type::ITEM);
                (Some(made(card.clone())), card.ty.sort)
            }
            None => {
                let card = named.flatten();
                let place = card.and_then(|card| self.schema.creatable_place(card));
                (
                    place.map(Made::Named),
                    card.map_or(Sort::Broken, |card| Sort::Item(Some(self.schema.cards[card].kind))),
                )
            }
        };
        let list = |name: &Name| is_plural(count.as_ref(), name) && sort != Sort::Broken;
        let result = name.as_ref().map(|name| self.bind(name, Type { sort, list: list(name) }));
        self.effect().steps.extend(made.map(|made| (step(made, result), span)));
    }

    fn create_each(&mut self, cards: Expr, name: Option<&Name>, step: impl FnOnce(Expr, Option<Variable>) -> Step) {
        let (ty, span) = (cards.ty, cards.span);
        let (new, all) = (self.scope.allocate(true), self.scope.allocate(true));
        let list = |variable: Variable| Expr { kind: ExprKind::Variable(variable), ty, span };
        self.set(all, Expr { kind: ExprKind::List(Vec::new()), ty, span }, span);
        self.emit(Step::OpenBatch, span);
        self.for_unnamed(cards, |checker, card| {
            checker.emit(step(card, Some(new)), span);
            let (target, change) = (Target::Variable(all), Some(Arithmetic::Add));
            checker.emit(Step::Assign(Assignment { target, change, value: list(new) }), span);
        });
        self.emit(Step::CloseBatch, span);
        if let Some(name) = name {
            let into = self.bind(name, ty);
            self.set(into, list(all), span);
        }
    }
}
