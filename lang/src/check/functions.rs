//! `define function`, whose sentences come to one value, and the calls of functions.

use super::Checker;
use super::scope::{Origin, Scope};
use crate::diagnostic::ErrorCode;
use crate::english::count;
use crate::ids::FunctionId;
use crate::limits;
use crate::program::*;
use crate::source::Span;
use crate::syntax::ast::{self, Name, Sentence, SentenceKind as Kind};

/// The functions that every game has, unless it uses their names.
pub const BUILT_IN_FUNCTIONS: [(&str, Search); 2] = [("Min", Search::Min), ("Max", Search::Max)];

/// How far the reading of a function's sentences has come.
#[derive(Clone, Copy)]
struct Way<'r> {
    result: Type,
    /// The registers that are left for `let`.
    free: &'r [Register],
    /// The sentence before.
    last: Span,
    follows_if: bool,
    length: usize,
}

impl Checker<'_> {
    pub(super) fn functions(&mut self, declared: &[(FunctionId, &Sentence)]) {
        for &(id, sentence) in declared {
            let (Signature { parameters, result }, mut scope) = (&self.schema.functions[id], Scope::default());
            for (at, (name, ty)) in parameters.iter().enumerate() {
                scope.add(name, sentence.span, Variable::Register(Register::argument(at)), *ty, Origin::Parameter);
            }
            let free = (parameters.len()..Register::THIS.index()).chain(Register::FIRST_LET.index()..Register::COUNT);
            let free: Vec<Register> = free.map(Register::argument).take(limits::FUNCTION_NAMES).collect();
            let way = Way { result: *result, free: &free, last: sentence.span, follows_if: false, length: 0 };
            let (body, _) = match sentence.children() {
                [] => (Expr::broken(sentence.span), scope),
                block => self.in_scope(scope, |checker| checker.outcome(block, way)),
            };
            self.code.functions.push(Function { body, is_recursive: false });
        }
    }

    /// The value that a block returns.
    fn outcome(&mut self, block: &[Sentence], way: Way) -> Expr {
        let [first, rest @ ..] = block else {
            let help = "end each of its blocks with `return …`, and follow the last `if` with one";
            return self.error(ErrorCode::Incomplete, way.last, "after this, the function can end with no value", help);
        };
        let span = first.span;
        if way.length == limits::FUNCTION_SENTENCES {
            let message = format!("more than {} sentences of this function come before a `return`", way.length);
            return self.error(
                ErrorCode::OverLimit,
                span,
                message,
                "move some of them into another function, or into a table",
            );
        }
        let onward = Way { last: span, follows_if: false, length: way.length + 1, ..way };
        let value = match &first.kind {
            Kind::Else(_) if !way.follows_if => {
                self.misplaced(first, "here");
                return Expr::broken(span);
            }
            Kind::If(condition) | Kind::Else(Some(condition)) => {
                let (condition, yes) = (self.condition(condition), self.outcome(first.children(), onward));
                let no = self.outcome(rest, Way { follows_if: true, ..onward });
                return Expr { kind: ExprKind::If(Box::new([condition, yes, no])), ty: way.result, span };
            }
            Kind::Let { name, value } => return self.naming(name, value, rest, onward),
            Kind::Return(value) => self.expect(value, way.result),
            Kind::Else(None) | Kind::Braces => self.outcome(first.children(), onward),
            Kind::Broken(_) => return Expr::broken(span),
            kind => {
                let help = match kind {
                    Kind::Assign(_) => "it changes nothing: name a new value with `let`, or make this an operation",
                    Kind::For { .. } | Kind::While(_) | Kind::Repeat(_) => {
                        "go through a list with `Sum(…)`, `Each(…)` or `where`, or let the function call itself"
                    }
                    _ => "a function only works out a value; what acts on the game is an operation",
                };
                return self.error(ErrorCode::Misplaced, span, "a function holds only `let`, `if` and `return`", help);
            }
        };
        if let Some(late) = rest.first() {
            self.error(
                ErrorCode::NoEffect,
                late.span,
                "the function has returned before this",
                "remove it, or put the `return` under an `if`",
            );
        }
        value
    }

    fn naming(&mut self, name: &Name, value: &ast::Expr, rest: &[Sentence], way: Way) -> Expr {
        let value = self.value(value, None);
        let [register, free @ ..] = way.free else {
            let message = format!("a function names at most {} values with `let`", limits::FUNCTION_NAMES);
            return self.error(ErrorCode::OverLimit, name.span, message, "move some of them into another function");
        };
        self.refuse_reserved(name);
        let known = self.scope.bindings.len();
        self.scope.add(&name.text, name.span, Variable::Register(*register), value.ty, Origin::Parameter);
        let body = self.outcome(rest, Way { free, ..way });
        self.scope.bindings.truncate(known);
        Expr { kind: ExprKind::Let(*register, Box::new([value, body])), ty: way.result, span: way.last }
    }

    /// Whether `Name(…)` is a value, and not an operation to be run.
    pub(super) fn gives_value(&self, name: &Name) -> bool {
        let Schema { relations, functions, operations, .. } = self.schema;
        let is_built_in = BUILT_IN_FUNCTIONS.iter().any(|(own, _)| *own == name.text) || self.is_zone_for_each(name);
        relations.find(&name.text).is_some()
            || functions.find(&name.text).is_some()
            || is_built_in && operations.find(&name.text).is_none()
    }

    /// Gives nothing if there is no function of this name.
    pub(super) fn function_call(&mut self, name: &Name, arguments: &[ast::Expr], span: Span) -> Option<Expr> {
        let schema = self.schema;
        let Some(id) = schema.functions.find(&name.text) else {
            let &(_, search) = BUILT_IN_FUNCTIONS.iter().find(|(own, _)| *own == name.text)?;
            return Some(self.best_of(search, name, arguments, span));
        };
        let Signature { parameters, result } = &schema.functions[id];
        if arguments.len() != parameters.len() {
            let message =
                format!("`{}` takes {}, not {}", name.text, count(parameters.len(), "argument"), arguments.len());
            return Some(self.error(
                ErrorCode::WrongArguments,
                span,
                message,
                format!("it is `{}`", schema.function_signature(id)),
            ));
        }
        let arguments = arguments.iter().zip(parameters).map(|(value, (_, ty))| self.expect(value, *ty)).collect();
        Some(Expr { kind: ExprKind::Call(id, arguments), ty: *result, span })
    }

    /// `Min(A, B)` is the least of a written list.
    fn best_of(&mut self, search: Search, name: &Name, arguments: &[ast::Expr], span: Span) -> Expr {
        if arguments.len() < 2 {
            let help = format!("of a zone or a list, write `Hand.{}(Card.Rank)`", name.text);
            return self.error(
                ErrorCode::WrongArguments,
                span,
                format!("`{0}(…)` compares two values or more", name.text),
                help,
            );
        }
        let first = self.value(&arguments[0], None);
        let others: Vec<Expr> = arguments[1..].iter().map(|value| self.value(value, Some(first.ty))).collect();
        let list = self.written_list([first].into_iter().chain(others).collect(), span);
        let itself = |_: &mut Self, element: Register| Expr::register(element, list.ty.element(), span);
        self.search_by(list.clone(), search, &[], span, &itself)
    }
}
