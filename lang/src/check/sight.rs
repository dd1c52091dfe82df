//! The sentences that change what players can see or know: `turn` and `points out`.

use super::Checker;
use crate::diagnostic::ErrorCode;
use crate::english::singulars;
use crate::program::*;
use crate::source::Span;
use crate::syntax::ast;

impl Checker<'_> {
    pub(super) fn turn(&mut self, cards: &ast::Expr, is_down: bool, span: Span) {
        let (cards, Some(property)) = (self.value(cards, Some(Type::ITEM)), self.schema.face_down) else { return };
        let turn = |checker: &mut Self, card: Expr| {
            let value = Expr::constant(is_down, Type::BOOLEAN, span);
            checker
                .emit(Step::Assign(Assignment { target: Target::Property(property, card), change: None, value }), span);
        };
        if cards.ty.is_item() {
            turn(self, cards);
        } else {
            let cards = self.one_or_many(cards, Sort::Item(None));
            self.for_unnamed(cards, turn);
        }
    }

    pub(super) fn point_out(&mut self, hint: &ast::PointOut, span: Span) -> Step {
        let (player, zone) = (self.expect(&hint.player, Type::PLAYER), self.expect(&hint.zone, Type::ZONE));
        let audience = match &hint.to {
            Some(players) => self.value(players, Some(Type::PLAYER)),
            None => Expr::global(Global::Every, Sort::Player.many(), span),
        };
        let audience = self.one_or_many(audience, Sort::Player);
        let names = [singulars(&hint.name.text), vec![hint.name.text.clone()]].concat();
        let sort = names.iter().find_map(|name| self.sort_named(name)).filter(|sort| sort.one().is_item());
        let test = |checker: &mut Self, element: Register| (element, checker.condition(&hint.condition));
        let ((element, test), _) = self.with_element(&names, sort.map_or(Type::ITEM, Sort::one), span, test);
        let cards = zone.unary(Unary::Contents, Type::ITEMS).search(Search::Where, element, test, Type::ITEMS);
        Step::PointOut(Box::new(PointOut { player, audience, cards }))
    }

    /// What a seat is told narrows down which card lies at a place, so it must be about what is printed.
    pub(super) fn refuse_passing_hints(&mut self) {
        let code = &self.code;
        let is_printed = |part: &Expr| match &part.kind {
            ExprKind::Stored(id, holder) | ExprKind::Computed(id, holder) if holder.ty.is_item() => {
                !code.assigned[*id] && !code.layered[*id]
            }
            ExprKind::Unary(Unary::Location | Unary::LastLocation | Unary::Controller, _) | ExprKind::Former(..) => {
                false
            }
            ExprKind::Binary(Binary::Equals, sides) if sides[0].ty.is_item() => {
                sides.iter().any(|side| side.as_constant().is_some() || side.ty == Type::ANY)
                    || sides.iter().all(|side| side.as_register().is_some())
            }
            ExprKind::Binary(Binary::IsAmong, sides) if sides[0].ty.is_item() => {
                matches!(sides[1].kind, ExprKind::List(_) | ExprKind::Global(Global::Copies(_)))
            }
            ExprKind::Binary(Binary::HasType, _) | ExprKind::Unary(Unary::Types, _) | ExprKind::Related(..) => {
                !code.alters(Aspect::Types) && code.logic.strata.values().all(|stratum| !stratum.can_change)
            }
            kind => {
                !matches!(kind, ExprKind::Binary(Binary::Depth, _) | ExprKind::History { .. } | ExprKind::Possible(..))
            }
        };
        let fault = |step: &Step| {
            let Step::PointOut(hint) = step else { return None };
            let (_, card, test) = hint.parts()?;
            let about_card = test.parts().into_iter().filter(|part| part.registers() & card.bit() != 0);
            let is_faulty = |part: &&Expr| match part.kind {
                ExprKind::Computed(id, _) => {
                    !is_printed(part) || !code.reached(code.formulas[id].iter().collect()).into_iter().all(is_printed)
                }
                ExprKind::Call(id, _) => !code.reached(vec![&code.functions[id].body]).into_iter().all(is_printed),
                _ => !is_printed(part),
            };
            { about_card }.find(is_faulty).map(|part| part.span)
        };
        for span in code.steps().filter_map(fault).collect::<Vec<_>>() {
            let message = format!("`{}` can change in play, so it does not tell which card this is", self.quote(span));
            self.error(
                ErrorCode::NotConstant,
                span,
                message,
                "point cards out by what is printed on them, or write a `tell`",
            );
        }
    }
}
