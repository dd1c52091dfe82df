//! Values that are known at load: defaults, options and a card's printed properties.

use super::Checker;
use crate::diagnostic::ErrorCode;
use crate::format::SaveFormat;
use crate::program::*;
use crate::syntax::ast;
use crate::value::Value;

/// A written list leaves out its `empty` elements, at load as in play.
fn list_of(schema: &Schema, mut elements: Vec<Value>) -> Vec<Value> {
    if schema.format >= SaveFormat::Three {
        elements.retain(|element| !element.is_empty());
    }
    elements
}

/// The value, if it is the same in every state and computing it does not fail.
pub fn fold(schema: &Schema, value: &Expr) -> Option<Value> {
    let fold = |inner: &Expr| fold(schema, inner);
    let holds = |condition: &Expr| Some(fold(condition)? == Value::TRUE);
    Some(match &value.kind {
        ExprKind::Constant(value) => *value,
        ExprKind::Unary(operator @ (Unary::Not | Unary::ToDecimal | Unary::Position(_) | Unary::Label(_)), inner) => {
            schema.unary(*operator, fold(inner)?)?.ok()?
        }
        ExprKind::Binary(Binary::IsAmong, sides) => {
            let ExprKind::List(elements) = &sides[1].kind else { return None };
            list_of(schema, elements.iter().map(fold).collect::<Option<_>>()?).contains(&fold(&sides[0])?).into()
        }
        ExprKind::Binary(
            operator @ (Binary::Arithmetic(_) | Binary::Order(_) | Binary::Equals | Binary::ZoneFor),
            sides,
        ) => schema.binary(*operator, fold(&sides[0])?, fold(&sides[1])?)?.ok()?,
        ExprKind::And(parts) => parts.iter().map(holds).try_fold(true, |all, next| Some(all & next?))?.into(),
        ExprKind::Or(parts) => parts.iter().map(holds).try_fold(false, |any, next| Some(any | next?))?.into(),
        ExprKind::If(parts) => fold(&parts[if holds(&parts[0])? { 1 } else { 2 }])?,
        _ => return None,
    })
}

impl Checker<'_> {
    /// The elements of a constant list, or a constant as a list of one.
    pub(super) fn constant(&mut self, value: &ast::Expr, ty: Type) -> Vec<Value> {
        let checked = self.expect(value, ty);
        match &checked.kind {
            ExprKind::List(elements) => {
                let elements = elements.iter().map(|element| self.known_value(element)).collect();
                list_of(self.schema, elements)
            }
            _ => vec![self.known_value(&checked)],
        }
    }

    pub(super) fn single_constant(&mut self, value: &ast::Expr, sort: Sort) -> Value {
        self.constant(value, sort.one()).first().copied().unwrap_or_default()
    }

    /// A text whose `{values}` are all known at load.
    pub(super) fn constant_text(&mut self, text: &ast::Name) -> String {
        let Template(parts) = self.template(text);
        let part = |part: TemplatePart| match part {
            TemplatePart::Text(text) => text,
            TemplatePart::Value(value) => self.schema.show(self.known_value(&value), value.ty.sort),
        };
        parts.into_iter().map(part).collect()
    }

    fn known_value(&mut self, value: &Expr) -> Value {
        match (&value.kind, value.as_unary(Unary::Top).map(|list| &list.kind)) {
            (ExprKind::Global(Global::Seat(seat)), _) => (*seat).into(),
            (_, Some(ExprKind::Global(Global::Copies(card)))) => self.schema.cards[*card].items().next().into(),
            (ExprKind::Binary(Binary::OrElse, sides), _)
                if let Some(sample) =
                    sides[1].as_constant().and_then(Value::item).filter(|&item| self.schema.is_sample(item)) =>
            {
                sample.into()
            }
            _ if value.ty.is_broken() => Value::EMPTY,
            _ => fold(self.schema, value).unwrap_or_else(|| {
                let help =
                    "write a plain value or a sum of options; a value that changes is a computed property, with `is`";
                self.error(
                    ErrorCode::NotConstant,
                    value.span,
                    "this value cannot be worked out before the game starts",
                    help,
                );
                Value::EMPTY
            }),
        }
    }
}
