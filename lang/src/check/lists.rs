//! Whole lists as values: joined, compared, split into subsets, and written as a table.

use super::Checker;
use super::compare::ordered_set;
use crate::diagnostic::ErrorCode;
use crate::program::*;
use crate::source::Span;
use crate::syntax::ast::{self, ExprKind as Ast};
use crate::value::{Arithmetic, Order, Value};

/// A table with more rows than this is searched by halves, so that its tests do not nest deeply.
const ROWS_IN_TURN: usize = 16;

pub fn holds_several(ty: Type) -> bool {
    ty.list || ty == Type::ZONE
}

impl Checker<'_> {
    /// `+` and `-`, on numbers or on lists.
    pub(super) fn sum(&mut self, operator: Arithmetic, [left, right]: [&ast::Expr; 2], hint: Option<Type>) -> Expr {
        let left = self.value(left, hint.filter(|hint| holds_several(*hint)).or(Some(Type::NUMBER)));
        let right = self.value(right, Some(if left.ty == Type::ZONE { Type::ITEMS } else { left.ty }));
        // A zone plus a number is more likely a count that was left out.
        let is_number = |side: &Expr| matches!(side.ty, Type::NUMBER | Type::DECIMAL);
        let takes = |list: &Expr, other: &Expr| {
            holds_several(list.ty) && (!is_number(other) || list.ty.sort.common(other.ty.sort).is_some())
        };
        if !(takes(&left, &right) || operator == Arithmetic::Add && takes(&right, &left)) {
            return self.arithmetic(operator, left, right);
        }
        let sides = [left, right].map(|side| match side.ty {
            _ if holds_several(side.ty) => self.as_any_list(side),
            _ => self.written_list(vec![side.clone()], side.span),
        });
        let (sides, ty) = self.unify(sides.into());
        let Ok([left, right]) = <[Expr; 2]>::try_from(sides) else { return Expr::broken(Span::default()) };
        match operator {
            Arithmetic::Add => left.binary(Binary::Join, right, ty),
            _ => self.as_list(left).binary(Binary::Without, right, ty),
        }
    }

    pub(super) fn written_list(&mut self, elements: Vec<Expr>, span: Span) -> Expr {
        match self.unify(elements) {
            (_, Type { list: true, .. }) => {
                self.error(ErrorCode::WrongType, span, "a written list cannot hold lists", "join them with `+`")
            }
            (elements, ty) => Expr { kind: ExprKind::List(elements), ty: ty.sort.many(), span },
        }
    }

    /// The type of a list of this one's parts.
    pub(super) fn sets_of(&mut self, list: &Expr) -> Type {
        list.ty.sort.listed().map_or_else(
            || match list.ty.sort {
                Sort::Broken => Type::BROKEN,
                Sort::List(_) => self.as_list(list.clone()).ty,
                _ => {
                    self.error(
                        ErrorCode::NoEffect,
                        list.span,
                        "this list is always empty",
                        "name a zone, or a list that holds something",
                    )
                    .ty
                }
            },
            Sort::many,
        )
    }

    pub(super) fn subsets(&mut self, list: Expr, size: Option<&ast::Expr>) -> Expr {
        let ty = self.sets_of(&list);
        match size {
            Some(size) => list.binary(Binary::Subsets, self.expect(size, Type::NUMBER), ty),
            None => list.unary(Unary::Subsets, ty),
        }
    }

    /// A list as numbers that are in the same order as its elements.
    pub(super) fn comparable(&mut self, list: Expr) -> Expr {
        let (element, span) = (list.ty.element(), list.span);
        match ordered_set(element) {
            Some(set) => self.search_by(list, Search::Each, &[], span, &|_, register| {
                Expr::register(register, element, span).unary(Unary::Position(set), Type::NUMBER)
            }),
            None if matches!(element, Type::NUMBER | Type::DECIMAL | Type::ANY | Type::BROKEN) => list,
            None => {
                let message =
                    format!("`{}` is {}, which has no order", self.quote(span), self.schema.describe_type(list.ty));
                self.error(
                    ErrorCode::WrongType,
                    span,
                    message,
                    "compare lists of numbers or of a tag's values, as `Cards.Each(Card.Rank)` gives",
                )
            }
        }
    }

    /// With no order, whether the two are the same.
    pub(super) fn lists_in_order(&mut self, order: Option<Order>, left: Expr, right: Expr) -> Expr {
        let right = self.coerce(right, left.ty);
        let left = self.comparable(left);
        if left.ty.is_broken() { left } else { left.test(Binary::InOrder(order), self.comparable(right)) }
    }

    /// `[Ace = 11, _ = 0].At(KEY)`.
    pub(super) fn look_up_in(&mut self, rows: &[(ast::Expr, ast::Expr)], key: &ast::Expr, hint: Option<Type>) -> Expr {
        let (subject, mut tests, mut values, mut met) = (self.value(key, None), Vec::new(), Vec::new(), Vec::new());
        // Each row tests the key, and so does each halving of the rows.
        let subject = self.charge_copies(subject, rows.len() * (rows.len().max(1).ilog2() as usize + 1), key.span);
        if subject.ty.list {
            return self.mismatch(&subject, subject.ty.element());
        }
        for (at, (key, value)) in rows.iter().enumerate() {
            if !matches!(key.kind, Ast::Anything) {
                let test = self.names_card(&subject, key).unwrap_or_else(|| {
                    let key = self.value(key, Some(subject.ty));
                    self.matches_value(subject.clone(), key)
                });
                let own = test.allowed_values().filter(|_| !test.parts().iter().any(|part| part.ty.is_broken()));
                let own = own.map(|(_, values)| values).unwrap_or_default();
                if own.iter().any(|value| met.contains(value)) {
                    self.error(
                        ErrorCode::DefinedTwice,
                        key.span,
                        "an earlier row of the table has this key",
                        "remove one of them",
                    );
                }
                met.extend(own);
                tests.push(test.at(key.span));
            } else if at + 1 < rows.len() {
                self.error(
                    ErrorCode::NoEffect,
                    key.span,
                    "`_` matches every key, so the later rows are never read",
                    "put it last",
                );
            }
            values.push(self.value(value, hint.or(values.first().map(|first: &Expr| first.ty))));
        }
        let (mut values, ty) = self.unify(values);
        let nothing = self.coerce(Expr::constant(Value::EMPTY, Type::ANY, key.span), ty);
        let otherwise = values.split_off(tests.len()).pop().unwrap_or(nothing);
        first_match(&tests.into_iter().zip(values).collect::<Vec<_>>(), otherwise, ty)
    }
}

fn first_match(rows: &[(Expr, Expr)], otherwise: Expr, ty: Type) -> Expr {
    let choice =
        |test: Expr, yes: Expr, no: Expr| Expr { span: test.span, ty, kind: ExprKind::If(Box::new([test, yes, no])) };
    if rows.len() <= ROWS_IN_TURN {
        return rows.iter().rfold(otherwise, |no, (test, yes)| choice(test.clone(), yes.clone(), no));
    }
    let (early, late) = rows.split_at(rows.len() / 2);
    let tests = early.iter().map(|(test, _)| test.clone()).collect();
    let is_early = Expr { kind: ExprKind::Or(tests), ty: Type::BOOLEAN, span: early[0].0.span };
    let last = early.len() - 1;
    choice(is_early, first_match(&early[..last], early[last].1.clone(), ty), first_match(late, otherwise, ty))
}
