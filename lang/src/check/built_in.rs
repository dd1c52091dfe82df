//! The rules that every game has.

use super::Checker;
use super::rules::Context;
use crate::ids::*;
use crate::program::*;
use crate::source::Span;
use crate::value::{Order, Value};

/// The test that a value lies within a parameter's kind, tag set or range, if its type leaves any doubt.
pub fn fits(value: Expr, parameter: &Parameter) -> Option<Expr> {
    let span = value.span;
    match (&parameter.range, parameter.sort) {
        (Some(range), sort) => {
            let bound = |order: Order, bound: i64| {
                value.clone().test(Binary::Order(order), Expr::constant(Value::from_number(bound), sort.one(), span))
            };
            Some(Expr::all([bound(Order::AtLeast, *range.start()), bound(Order::AtMost, *range.end())], span))
        }
        (None, sort @ (Sort::Item(Some(_)) | Sort::Tag(Some(_)))) => {
            Some(value.unary(Unary::IsOf(sort), Type::BOOLEAN))
        }
        _ => None,
    }
}

fn is_given(value: Expr) -> Expr {
    let nothing = Expr::constant(Value::EMPTY, Type::ANY, value.span);
    value.test(Binary::Equals, nothing).negated()
}

impl Checker<'_> {
    pub(super) fn built_in_rules(&mut self) {
        let properties = &self.schema.properties;
        self.code.formulas = properties.ids().map(|_| None).collect();
        self.code.assigned = properties
            .ids()
            .map(|id| (PropertyId::SCORE..=PropertyId::HAS_LOST).contains(&id) || Some(id) == self.schema.face_down)
            .collect();

        self.code.bodies.push(Body::default());
        self.code.layered = properties.ids().map(|_| false).collect();
        self.code.options = self.schema.cards.ids().map(|_| Vec::new()).collect();
        self.code.words = self.schema.cards.ids().map(|_| CardWords::default()).collect();

        let span = Span::default();
        for which in BuiltIn::MATCHED_BY_SOLVER {
            self.built_in(which, OperationId::PICK, vec![Expr::constant(false, Type::BOOLEAN, span)]);
        }
        let argument = |position: usize, ty: Type| Expr::register(Register::argument(position), ty, span);
        let undeclared = argument(1, Type::STATE).unary(Unary::IsReachable, Type::BOOLEAN).negated();
        let to_end = argument(1, Type::STATE).test(Binary::Equals, Expr::constant(StateId::END, Type::STATE, span));
        self.built_in(
            BuiltIn::NoSuchTransition,
            OperationId::TRANSITION,
            vec![to_end.clone().negated(), undeclared.clone()],
        );
        // An effect can always reach `End`.
        let rule = self.built_in(BuiltIn::NoSuchTransition, OperationId::TRANSITION, vec![to_end, undeclared]);
        self.code.rules[rule].cause = Some(Cause::Choice);

        if let Some(operation) = self.schema.use_operation {
            let has_option =
                argument(parameter::CARD, Type::ITEM).test(Binary::HasOption, argument(parameter::EFFECT, Type::TEXT));
            self.built_in(BuiltIn::NoSuchOption, operation, vec![has_option.negated()]);
        }
        for (operation, parameters) in self.schema.operations.iter().filter(|(operation, _)| !operation.is_built_in()) {
            for (position, parameter) in parameters.iter().enumerate() {
                let value = argument(position, parameter.sort.one());
                if let Some(test) = fits(value.clone(), parameter) {
                    self.built_in(BuiltIn::WrongArgument(position), operation, vec![is_given(value), test.negated()]);
                }
            }
        }
    }

    pub(super) fn bound_argument(&mut self, operation: OperationId, position: usize, range: &Expr) {
        let (value, span) = (Expr::register(Register::argument(position), Type::NUMBER, range.span), range.span);
        let bounds = [Order::AtLeast, Order::AtMost].into_iter().zip(range.children());
        let tests = bounds.map(|(order, bound)| value.clone().test(Binary::Order(order), bound.clone()));
        self.built_in(
            BuiltIn::WrongArgument(position),
            operation,
            vec![is_given(value.clone()), Expr::all(tests, span).negated()],
        );
    }

    pub(super) fn built_in(&mut self, which: BuiltIn, operation: OperationId, conditions: Vec<Expr>) -> RuleId {
        let kind = if which == BuiltIn::Answer { RuleKind::Permission } else { RuleKind::Prohibition };
        let (context, span) = (Context::new(Home::BuiltIn(which), 0), Span::default());
        self.code.rules.push(context.rule(kind, operation, Expr::all(conditions, span), span))
    }
}
