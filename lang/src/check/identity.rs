//! What changes in a game that says `cards that move are new objects.`

use super::Checker;
use super::scope::Origin;
use crate::diagnostic::ErrorCode;
use crate::ids::*;
use crate::program::*;
use crate::source::Span;
use crate::syntax::NEW_OBJECTS;
use crate::syntax::ast::{self, ExprKind as Ast, Name, Sentence, SentenceKind as Kind};

/// No sentence can spell these names. The first holds the card that a trigger's move moved, and the second what it was.
const MOVED: &str = "moved card";
const WAS: &str = "card as it was";

impl Checker<'_> {
    pub(super) fn last_location(&self, card: Expr) -> Expr {
        card.unary(if self.schema.has_new_objects { Unary::LastLocation } else { Unary::Location }, Type::ZONE)
    }

    /// The parameter of an operation that it moves, if it comes down to a `Move` of one.
    pub(super) fn moved_parameter(&self, operation: OperationId) -> Option<Register> {
        let own = |at: usize| Expr::register(Register::argument(at), Type::ANY, Span::default());
        let parameters: Vec<Expr> = (0..self.schema.operations[operation].len()).map(own).collect();
        self.code.as_move(operation, parameters.iter().collect()).ok()?[parameter::CARD].as_register()
    }

    /// A trigger on a move keeps the card as it was, since later moves change what `Former` says of it.
    pub(super) fn recall_moved_card(&mut self, header: &Sentence) {
        let Some(register) = self.effect().moved.filter(|_| self.schema.has_new_objects) else { return };
        if self.sources.text(header.extent()).contains(".Former") {
            let (card, span) = (Expr::register(register, Type::ITEM, header.span), header.span);
            let [moved, was] = [MOVED, WAS].map(|name| {
                let variable = self.scope.allocate(false);
                self.scope.add(name, span, variable, Type::ITEM, Origin::Parameter);
                variable
            });
            self.set(moved, card.clone(), span);
            self.emit(Step::Recall { card, into: was }, span);
        }
    }

    /// The item whose `Former` is meant.
    pub(super) fn as_its_trigger_saw(&mut self, card: Expr) -> Expr {
        if !self.scope.has(MOVED) {
            return card;
        }
        let (ty, span) = (card.ty, card.span);
        let [moved, was] = [MOVED, WAS].map(|name| self.name(&Name { text: name.to_owned(), span }, None));
        Expr { kind: ExprKind::If(Box::new([card.clone().test(Binary::Equals, moved), was, card])), ty, span }
    }

    /// A formula that looks beyond its card would go on changing once the card is gone. So its last value is kept, where a
    /// layer's would be.
    pub(super) fn note_what_is_last_known(&mut self) {
        for (id, property) in self.schema.properties.iter().filter(|_| self.schema.has_new_objects) {
            let Some(formula) = self.code.formulas[id].as_ref().filter(|_| matches!(property.holder, Holder::Item(_)))
            else {
                continue;
            };
            let is_own = |card: &Expr| card.as_register() == Some(Register(0));
            let looks_beyond = |part: &&Expr| match &part.kind {
                ExprKind::Stored(_, card) | ExprKind::Computed(_, card) | ExprKind::Unary(Unary::Types, card) => {
                    !is_own(card)
                }
                ExprKind::Binary(Binary::HasType, sides) => !is_own(&sides[0]),
                ExprKind::Related(..) | ExprKind::Call(..) => true,
                _ => part.reads_state(self.schema, &self.code),
            };
            let is_kept = formula.parts().iter().any(looks_beyond);
            self.code.layered[id] |= is_kept;
        }
    }

    pub(super) fn require_new_objects(&mut self, span: Span) {
        if !self.schema.has_new_objects {
            let message = "this has to tell a card that has left from one that has come back";
            self.error(ErrorCode::Incomplete, span, message, format!("add `{NEW_OBJECTS}.` to the game"));
        }
    }

    /// `move X to ZONE until Y leaves.` comes to a move, and an added check that moves the cards back.
    pub(super) fn move_until(&mut self, sentence: &Sentence) {
        let (mut plain, span) = (sentence.clone(), sentence.span);
        let Kind::Move { cards, to, keeper, .. } = &mut plain.kind else { return };
        let Some(keeper) = keeper.take() else { return };
        self.require_new_objects(keeper.span);

        let name = |text: &str| Name { text: text.to_owned(), span };
        let value = |text: &str| ast::Expr::from(name(text));
        let member = |of: ast::Expr, text: &str| ast::Expr { kind: Ast::Member(Box::new(of), name(text)), span };
        let line = |kind: Kind, block: Option<Vec<Sentence>>| Sentence { kind, span, block };
        let (known, held) = (self.scope.bindings.len(), self.value(cards, Some(Type::ITEM)));
        let hidden = [
            ("held cards", self.one_or_many(held, Sort::Item(None))),
            ("keeper", self.expect(&keeper, Type::ITEM)),
            ("prison", self.expect(to, Type::ZONE)),
        ];
        for (text, value) in hidden {
            let variable = self.bind(&name(text), value.ty);
            self.set(variable, value, span);
        }
        (*cards, *to) = (value("held cards"), value("prison"));

        let is_inside = ast::Expr::binary(ast::Binary::IsIn, value("held card"), value("prison"));
        let origin = member(member(value("held card"), "Former"), "Location");
        let back = Kind::Move {
            cards: value("held card"),
            from: None,
            to: origin,
            depth: None,
            reason: None,
            face_down: None,
            keeper: None,
        };
        let each = Kind::For { name: name("held card"), list: value("held cards"), at_once: false, in_secret: false };
        let freeing = line(each, Some(vec![line(Kind::If(is_inside), Some(vec![line(back, None)]))]));
        let has_left =
            ast::Expr::binary(ast::Binary::IsIn, value("keeper"), member(value("keeper"), "Location")).negated_if(true);
        let check = line(Kind::Check { condition: has_left.clone(), group: None }, Some(vec![freeing]));
        let rule = line(Kind::AddRule { name: None, until: None, once: true }, Some(vec![check]));
        self.effects(&[line(Kind::If(has_left.negated_if(true)), Some(vec![plain, rule]))]);
        self.scope.bindings.truncate(known);
    }
}
