//! `check CONDITION then …`.

use super::Checker;
use super::built_in::fits;
use super::rules::Context;
use crate::program::*;
use crate::source::Span;
use crate::syntax::ast::{self, Sentence};

/// The list that one of the tests confines a name to, if it reads no later name.
fn confined_to(tests: &[Expr], name: Register) -> Option<Expr> {
    let later = (Register::THIS.bit() - 1) & !(name.bit() - 1);
    let list = |test: &Expr| match (test.as_binary(Binary::IsWithin), test.as_binary(Binary::IsAmong)) {
        (Some([place, zone]), _) if place.as_unary(Unary::Location)?.as_register() == Some(name) => {
            Some(zone.clone().unary(Unary::Contents, Type::ITEMS))
        }
        (_, Some([value, list])) if value.as_register() == Some(name) => Some(list.clone()),
        _ => None,
    };
    tests.iter().filter_map(list).find(|list| list.registers() & later == 0)
}

impl Checker<'_> {
    pub(super) fn check(&mut self, sentence: &Sentence, condition: &ast::Expr, context: &Context) {
        self.in_rule_scope(|checker| {
            checker.scope.free = Some(Vec::new());
            let condition = checker.condition(condition);
            checker.report_lone_names(&[]);
            let (names, span) = (checker.scope.free.take().unwrap_or_default(), sentence.span);
            let (mut tests, mut domains) = (checker.guards(&context.guards), Vec::new());
            for (position, name) in names.iter().enumerate() {
                let register = Register::argument(position);
                tests.extend(fits(Expr::register(register, name.sort.one(), span), name));
                domains.push(confined_to(condition.conjuncts(), register).unwrap_or_else(|| checker.every(name, span)));
            }
            let body = checker.body(sentence, checker.triggered(context));
            let id = checker.code.checks.push(Check { domains, body });
            checker.add_standing_rule(
                RuleKind::Check(id),
                Expr::all(tests.into_iter().chain([condition]), span),
                context,
            );
        });
    }

    fn every(&mut self, name: &Parameter, span: Span) -> Expr {
        if !name.is_finite() {
            let help = format!("confine it, as in `{} is in [1, 2, 3]`", name.name);
            return self.error(span, format!("there is no end to the values of `{}`", name.name), help);
        }
        Expr::global(if name.sort == Sort::Player { Global::Players } else { Global::Every }, name.sort.many(), span)
    }
}
