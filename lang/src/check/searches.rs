//! `Contains(…)`, `Sum(…)`, `where` and the other searches of a list.

use super::Checker;
use super::compare::ordered_set;
use super::members::path;
use crate::diagnostic::ErrorCode;
use crate::english::{Help, closest, suggest};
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
    ("Each", Search::Each),
    ("Sorted", Search::Sorted),
    ("Groups", Search::Groups),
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
            (_, "IsFrom", [pattern]) if !self.is_zone_for_each(name) => {
                return self.source_test(subject, pattern, span);
            }
            (_, _, [tag]) if self.is_zone_for_each(name) => {
                let parent = self.member(subject, name);
                return self.zone_for(parent, name, tag);
            }
            (["State", "General"], ..) => {
                let help = format!("`{0}(…)` needs `define zone {0} for each Suit.`", name.text);
                return self.error(
                    ErrorCode::WrongType,
                    span,
                    format!("`{}` is not a zone for each value of a tag", name.text),
                    help,
                );
            }
            _ => {}
        }
        if let Some(way) = closest(&name.text, ["Next", "Previous"]) {
            return self.error(
                ErrorCode::UnknownName,
                name.span,
                format!("nothing has a `{}(…)`", name.text),
                Help::did_you_mean(way),
            );
        }
        let list = self.any_list(subject);
        let search = SEARCHES.iter().find(|(known, _)| *known == name.text).map(|(_, search)| *search);
        match (search, arguments) {
            _ if list.ty.is_broken() => list,
            (Some(Search::Where), [condition]) => {
                self.search(list, Search::Where, condition).unary(Unary::Count, Type::NUMBER)
            }
            (Some(Search::Any), [argument]) if !list.ty.is_nested() => self.contains(list, argument),
            (Some(search), [argument]) => self.search(list, search, argument),
            (None, [count]) if name.text == "Top" => {
                let (count, ty) = (self.expect(count, Type::NUMBER), list.ty);
                list.binary(Binary::Take, count, ty)
            }
            (None, [place]) if name.text == "At" => {
                let (place, ty) = (self.expect(place, Type::NUMBER), list.ty.element());
                list.binary(Binary::At, place, ty)
            }
            (None, [size]) if name.text == "Subsets" => self.subsets(list, Some(size)),
            (Some(_), _) => self.error(
                ErrorCode::WrongArguments,
                span,
                format!("`{}` takes one argument", name.text),
                "as in `Hand.Sum(Card.Rank)`",
            ),
            (None, _) => {
                let help =
                    suggest(&name.text, SEARCHES.iter().map(|(known, _)| *known).chain(["Top", "At", "Subsets"]), "");
                self.error(ErrorCode::UnknownName, name.span, format!("a zone or list has no `{}(…)`", name.text), help)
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
            Some(value) => self.membership_test(value, list.as_unary(Unary::Contents).cloned().unwrap_or(list)),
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
        let check_body =
            |checker: &mut Self, _| if is_test { checker.condition(body) } else { checker.value(body, None) };
        self.search_by(list, search, &names, argument.span, &check_body)
    }

    /// `body` makes the search's value or test, given the register of the element, which goes by `names`.
    pub(super) fn search_by(
        &mut self,
        list: Expr,
        search: Search,
        names: &[String],
        span: Span,
        body_of: &dyn Fn(&mut Self, Register) -> Expr,
    ) -> Expr {
        let (element_type, ranks) =
            (list.ty.element(), matches!(search, Search::Highest | Search::Lowest | Search::Sorted));
        let check_body = |checker: &mut Self, element: Register| {
            let body = body_of(checker, element);
            (element, if ranks && body.ty.list { checker.comparable(body) } else { body })
        };
        let ((element, mut body), _) = self.with_element(names, element_type, span, check_body);
        let body_type = body.ty;
        match (search, ordered_set(body.ty)) {
            _ if list.ty.is_broken() => return list,
            (Search::Any | Search::Where | Search::Reversed, _) => {}
            (Search::Distinct | Search::Each | Search::Groups, _) if body.ty.list => {
                body = self.mismatch(&body, body.ty.element())
            }
            (Search::Distinct | Search::Each | Search::Groups, _) => {}
            (Search::Max | Search::Min, Some(_)) if list.ty.is_nested() => {
                let values = list.search(Search::Each, element, body, body_type.sort.many());
                return self.search_by(values, search, &[], span, &|_, own| Expr::register(own, body_type, span));
            }
            (Search::Max | Search::Min, Some(_)) => {
                // The best of the values is the value of the best element.
                let best = if search == Search::Max { Search::Highest } else { Search::Lowest };
                let ranked = self.search_by(list, best, names, span, body_of);
                let only = Expr { span: ranked.span, ty: element_type.sort.many(), kind: ExprKind::List(vec![ranked]) };
                return only.search(search, element, body, body_type);
            }
            (Search::Max | Search::Min, _) if body.ty.list && body.ty.sort != Sort::Decimal => {
                body = self.coerce(body, Sort::Number.many())
            }
            (_, Some(set)) if ranks => body = body.unary(Unary::Position(set), Type::NUMBER),
            _ if search != Search::Sum && body.ty.list || body.ty == Type::DECIMAL => {}
            _ => body = self.coerce(body, Type::NUMBER),
        }
        let ty = match search {
            Search::Any => Type::BOOLEAN,
            Search::Where | Search::Sorted | Search::Reversed => list.ty,
            Search::Distinct | Search::Each => body.ty.sort.many(),
            Search::Groups => self.sets_of(&list),
            Search::Sum | Search::Max | Search::Min => body.ty,
            Search::Highest | Search::Lowest => element_type,
        };
        list.search(search, element, body, ty)
    }
}
