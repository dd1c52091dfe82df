//! `check CONDITION then …`, and the triggers that watch the state: `after … changes` and `after … becomes true`.

use super::Checker;
use super::built_in::fits;
use super::loops::asks;
use super::rules::Context;
use super::scope::{Effect, Origin};
use crate::diagnostic::ErrorCode;
use crate::limits;
use crate::program::*;
use crate::source::Span;
use crate::syntax::ast::SentenceKind as Kind;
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
    pub(super) fn check(
        &mut self,
        sentence: &Sentence,
        condition: &ast::Expr,
        group: Option<&[ast::Expr]>,
        context: &Context,
    ) {
        self.in_rule_scope(|checker| {
            checker.scope.free = Some(Vec::new());
            let condition = checker.condition(condition);
            checker.report_lone_names(&[]);
            let names = checker.scope.free.take().unwrap_or_default();
            let keys = group.into_iter().flatten().map(|key| checker.key(key)).collect();
            let kind = if group.is_some() { CheckKind::Grouped } else { CheckKind::Each };
            checker.add_check(sentence, kind, &names, condition, keys, context);
        });
    }

    pub(super) fn watch(&mut self, sentence: &Sentence, watch: &ast::Watch, context: &Context) {
        if watch.timing != Timing::After {
            self.error(
                ErrorCode::Unsupported,
                sentence.span,
                "a change is noticed only once it has happened",
                "write `after`",
            );
        }
        self.in_rule_scope(|checker| {
            checker.scope.free = Some(Vec::new());
            let (kind, keys) = match watch.shift {
                ast::Shift::BecomesTrue => (CheckKind::Becoming, vec![checker.condition(&watch.value)]),
                ast::Shift::Changes(_) => (CheckKind::Changing, vec![checker.key(&watch.value)]),
            };
            let tests: Vec<Expr> = watch.when.iter().map(|when| checker.condition(when)).collect();
            checker.report_lone_names(&[]);
            let names = checker.scope.free.take().unwrap_or_default();
            if let ast::Shift::Changes(Some(old)) = &watch.shift {
                checker.refuse_reserved(old);
                let register = Variable::Register(Register::argument(names.len()));
                checker.scope.add(&old.text, old.span, register, keys[0].ty, Origin::Parameter);
            }
            checker.add_check(sentence, kind, &names, Expr::all(tests, sentence.span), keys, context);
        });
    }

    fn key(&mut self, written: &ast::Expr) -> Expr {
        let value = self.value(written, None);
        if value.ty.list {
            return self.error(
                ErrorCode::WrongType,
                value.span,
                "one value is needed here, and this is a list",
                "take its `Count`, or test what it `Contains(…)`",
            );
        }
        value
    }

    fn add_check(
        &mut self,
        sentence: &Sentence,
        kind: CheckKind,
        names: &[Parameter],
        condition: Expr,
        mut keys: Vec<Expr>,
        context: &Context,
    ) {
        let span = sentence.span;
        if names.len() + keys.len() > limits::CLAUSE_NAMES {
            let message = format!("this has more than {} free names and values to go by", limits::CLAUSE_NAMES);
            self.error(ErrorCode::OverLimit, span, message, "move a part of it into a computed property");
            keys.clear();
        }
        let (mut tests, mut domains) = (self.guards(&context.guards), Vec::new());
        for (position, name) in names.iter().enumerate() {
            let register = Register::argument(position);
            tests.extend(fits(Expr::register(register, name.sort.one(), span), name));
            domains.push(confined_to(condition.conjuncts(), register).unwrap_or_else(|| self.every(name, span)));
        }
        let about = Expr::all(tests.into_iter().chain([condition]), span);

        // An earlier match's answer may have settled this one, and nobody should be asked twice.
        let is_retested =
            self.schema.has_new_objects && kind == CheckKind::Each && sentence.children().iter().any(asks);
        let first = names.first().filter(|_| kind == CheckKind::Grouped);
        let effect = Effect {
            group: first.map(|name| (name.name.clone(), Register(0), name.sort)),
            retest: is_retested.then(|| about.clone()),
            ..self.triggered(context)
        };
        let body = self.body(sentence, effect);

        let counts_entries = |part: &&Expr| {
            matches!(part.kind, ExprKind::Global(Global::Stack) | ExprKind::History { .. }) || part.ty == Type::ENTRY
        };
        let only_pushes = matches!(sentence.children().split_last(), Some((Sentence { kind: Kind::OnTheStack, .. }, earlier))
            if earlier.iter().all(|own| matches!(own.kind, Kind::Pick(_) | Kind::Let { .. })));
        let waits = only_pushes && !self.code.reached(vec![&about]).iter().any(counts_entries);
        let id = self.code.checks.push(Check { domains, body, kind, keys, waits });
        self.add_standing_rule(RuleKind::Check(id), about, context);
    }

    fn every(&mut self, name: &Parameter, span: Span) -> Expr {
        if !name.is_finite() {
            let help = format!("confine it, as in `{} is in [1, 2, 3]`", name.name);
            return self.error(
                ErrorCode::Unbounded,
                span,
                format!("there is no end to the values of `{}`", name.name),
                help,
            );
        }
        Expr::global(if name.sort == Sort::Player { Global::Players } else { Global::Every }, name.sort.many(), span)
    }
}
