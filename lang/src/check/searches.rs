//! `Contains(…)`, `Sum(…)`, `where` and the other searches of a list.

use super::Checker;
use super::compare::ordered_set;
use super::members::path;
use crate::english::{closest, suggest};
use crate::program::*;
use crate::source::Span;
use crate::syntax::ast::{self, ExprKind as Ast, Name};
use crate::value::{Arithmetic, Value};

pub const SEARCHES: &[(&str, Search)] = &[
    ("Contains", Search::Any),
    ("Count", Search::Where),
    ("Sum", Search::Sum),
    ("Max", Search::Max),
    ("Min", Search::Min),
    ("Highest", Search::Highest),
    ("Lowest", Search::Lowest),
    ("Distinct", Search::Distinct),
];

/// The state in `State.History.Since(STATE)`.
fn since(subject: &ast::Expr) -> Option<Name> {
    let Ast::Method(history, name, arguments) = &subject.kind else { return None };
    let [state] = &arguments[..] else { return None };
    state.as_name().filter(|_| name.text == "Since" && path(history).is_some_and(|path| path == ["State", "History"]))
}

impl Checker<'_> {
    pub(super) fn method(&mut self, subject: &ast::Expr, name: &Name, arguments: &[ast::Expr], span: Span) -> Expr {
        if let (Some(state), "Count", [pattern]) = (since(subject), &*name.text, arguments) {
            let states = self.states(&state);
            return self.history(pattern, false, states, span);
        }
        let path = path(subject).unwrap_or_default();
        match (&path[..], &*name.text, arguments) {
            (["State", "History"], "Count", [pattern]) => return self.history(pattern, false, Vec::new(), span),
            (["State", "History", "CurrentTurn"], "Count", [pattern]) => {
                return self.history(pattern, true, Vec::new(), span);
            }
            (["State", "History", ..], ..) => return self.member(subject, name),
            (["Players"], "Cycle", []) if !self.scope.has("Players") => {
                return Expr::global(Global::PlayerInTurn, Type::PLAYER, span).unary(Unary::Next, Type::PLAYER);
            }
            (_, way @ ("Next" | "Previous"), [seats]) => {
                let (player, mut seats) = (self.expect(subject, Type::PLAYER), self.expect(seats, Type::NUMBER));
                if way == "Previous" {
                    seats =
                        self.arithmetic(Arithmetic::Subtract, Expr::constant(Value::ZERO, Type::NUMBER, span), seats);
                }
                return player.binary(Binary::Onward, seats, Type::PLAYER);
            }
            (_, _, [tag]) if self.is_zone_for_each(name) => {
                let parent = self.member(subject, name);
                return self.zone_for(parent, name, tag);
            }
            (["State", "General"], ..) => {
                let help = format!("`{0}(…)` needs `define zone {0} for each Suit.`", name.text);
                return self.error(span, format!("`{}` is not a zone for each value of a tag", name.text), help);
            }
            _ => {}
        }
        if let Some(way) = closest(&name.text, ["Next", "Previous"]) {
            return self.error(
                name.span,
                format!("nothing has a `{}(…)`", name.text),
                format!("did you mean `{way}`?"),
            );
        }
        let list = self.list(subject);
        let search = SEARCHES.iter().find(|(known, _)| *known == name.text).map(|(_, search)| *search);
        match (search, arguments) {
            _ if list.ty.is_broken() => list,
            (Some(Search::Where), [condition]) => {
                self.search(list, Search::Where, condition).unary(Unary::Count, Type::NUMBER)
            }
            (Some(Search::Any), [argument]) => self.contains(list, argument),
            (Some(search), [argument]) => self.search(list, search, argument),
            (None, [count]) if name.text == "Top" => {
                let (count, ty) = (self.expect(count, Type::NUMBER), list.ty);
                list.binary(Binary::Take, count, ty)
            }
            (Some(_), _) => {
                self.error(span, format!("`{}` takes one argument", name.text), "as in `Hand.Sum(Card.Rank)`")
            }
            (None, _) => {
                let help = suggest(&name.text, SEARCHES.iter().map(|(known, _)| *known).chain(["Top"]), "");
                self.error(name.span, format!("a zone or list has no `{}(…)`", name.text), help)
            }
        }
    }

    /// `Contains` takes a condition, or the very value to look for.
    fn contains(&mut self, list: Expr, argument: &ast::Expr) -> Expr {
        let element = list.ty.sort.one();
        let as_value =
            |checker: &mut Self| Some(checker.value(argument, Some(element))).filter(|value| value.ty != Type::BOOLEAN);
        let may_be_value = matches!(argument.kind, Ast::Name(_) | Ast::Member(..) | Ast::This | Ast::Number(_))
            && !self.is_free_element(argument);
        let value = match argument.kind {
            Ast::Text(_) => Some(self.value(argument, Some(element))),
            _ => may_be_value.then(|| self.speculate(as_value)).flatten(),
        };
        match value {
            Some(value) => self.is_in(value, list.as_unary(Unary::Contents).cloned().unwrap_or(list)),
            None => self.search(list, Search::Any, argument),
        }
    }

    /// Whether, in a clause, reading `argument` as a value would wrongly make the element's name a free one.
    fn is_free_element(&self, argument: &ast::Expr) -> bool {
        self.scope.free.is_some()
            && argument.as_name().is_none()
            && argument.parts().iter().any(|part| {
                part.as_name().is_some_and(|name| !self.scope.has(&name.text) && self.sort_named(&name.text).is_some())
            })
    }

    /// What the element of a list of `sort` is called when nothing names it.
    pub(super) fn element_names(&self, sort: Sort) -> Vec<String> {
        let names = match sort {
            Sort::Item(_) => {
                let others = self.schema.kinds.names().chain(["Item"]).filter(|name| !self.scope.has(name));
                others.chain(["Card"]).collect()
            }
            Sort::Zone => vec!["Zone"],
            Sort::Tag(_) => vec!["Tag", self.schema.sort_name(sort)],
            _ => vec![self.schema.sort_name(sort)],
        };
        names.into_iter().map(str::to_owned).collect()
    }

    pub(super) fn search(&mut self, list: Expr, search: Search, argument: &ast::Expr) -> Expr {
        if list.ty.is_broken() {
            return list;
        }
        let is_test = matches!(search, Search::Any | Search::Where);
        let (named, body) = match (&argument.kind, argument.split(ast::Binary::Where)) {
            (Ast::ForEach(body, name), _) => (Some(name.clone()), &**body),
            (_, Some((name, body))) if is_test && name.as_name().is_some() => (name.as_name(), body),
            _ => (None, argument),
        };
        let names = named.map_or_else(|| self.element_names(list.ty.sort), |name| vec![name.text]);
        let check_body = |checker: &mut Self, element: Register| {
            (element, if is_test { checker.condition(body) } else { checker.value(body, None) })
        };
        let ((element, mut body), _) = self.with_element(&names, list.ty.sort.one(), argument.span, check_body);
        let (body_type, element_type) = (body.ty, list.ty.sort.one());
        match ordered_set(body.ty).filter(|_| search != Search::Sum) {
            _ if search == Search::Distinct && body.ty.list => body = self.mismatch(&body, body.ty.sort.one()),
            _ if search == Search::Distinct => {}
            Some(_) if matches!(search, Search::Max | Search::Min) => {
                // The best of the values is the value of the best element.
                let best = if search == Search::Max { Search::Highest } else { Search::Lowest };
                let ranked = self.search(list, best, argument);
                let only = Expr { span: ranked.span, ty: element_type.sort.many(), kind: ExprKind::List(vec![ranked]) };
                return only.search(search, element, body, body_type);
            }
            Some(set) => body = body.unary(Unary::Position(set), Type::NUMBER),
            None if !is_test && body.ty != Type::DECIMAL => body = self.coerce(body, Type::NUMBER),
            None => {}
        }
        let ty = match search {
            Search::Any => Type::BOOLEAN,
            Search::Where => list.ty,
            Search::Distinct => body.ty.sort.many(),
            Search::Sum | Search::Max | Search::Min => body.ty,
            Search::Highest | Search::Lowest => element_type,
        };
        list.search(search, element, body, ty)
    }
}
