//! Says why a condition is true or false, with the values that decide it.

use std::cmp::Ordering;

use cardlaw_lang::english::{a, list};
use cardlaw_lang::ids::*;
use cardlaw_lang::program::*;
use cardlaw_lang::value::{Order, Value};

use super::{Account, Narrator};
use crate::state::Action;
use crate::watch::phrasing::{as_written, comparison};

impl Narrator<'_> {
    /// The facts that make `test` come out as it does.
    pub fn account(&self, test: &Expr) -> Account {
        let holds = self.eval.holds(test);
        let decisive = |parts: &[Expr], all: bool| {
            let mut account = Account::default();
            let deciding = parts.iter().filter(|part| self.sight.surely(&self.eval, part, holds));
            deciding.take(if all { parts.len() } else { 1 }).for_each(|part| account.add(self.account(part)));
            account
        };
        let (verb, is_plain) = (if holds { "is" } else { "is not" }, self.reader.is_plain());
        let in_english = || Account::of(self.phraser().clause(test, holds));
        match &test.kind {
            _ if self.is_secret(test) && is_plain => {
                Account::of("it turns on something that you cannot see".to_owned())
            }
            _ if self.is_secret(test) => Account::of(format!("`{}` depends on something hidden", self.quote(test))),
            ExprKind::And(parts) => decisive(parts, true),
            ExprKind::Or(parts)
                if is_plain
                    && !holds
                    && let Some(fact) = self.in_none_of(parts) =>
            {
                Account::of(fact)
            }
            ExprKind::Or(parts) => decisive(parts, !holds),
            ExprKind::Unary(Unary::Not, inner) => self.account(inner),
            ExprKind::If(parts) => {
                let mut account = self.account(&parts[0]);
                account.add(self.account(self.eval.branch(parts)));
                account
            }
            ExprKind::Constant(_) if self.is_literal(test) => Account::default(),
            ExprKind::Search { search: Search::Any, parts, .. } if is_plain && parts[0].ty.is_nested() => in_english(),
            ExprKind::Search { search: Search::Any, element, parts } if parts[0].ty.is_nested() => {
                self.search_of_sets(*element, parts)
            }
            ExprKind::Search { search: Search::Any, element, parts } => self.search(*element, parts, holds),
            ExprKind::Let(name, parts) => self.account(self.eval.naming(*name, parts)),
            ExprKind::Call(id, arguments) => {
                let inner = |eval, body| Some(self.deeper(eval, &[])?.account(body));
                match self.eval.calling(*id, arguments, test.span, inner).flatten() {
                    // The names of functions seldom make English.
                    Some(grounds) if is_plain && !grounds.facts.is_empty() => grounds,
                    grounds => self.since(test, grounds),
                }
            }
            ExprKind::Binary(Binary::InOrder(_), _) | ExprKind::Related(..) if is_plain => in_english(),
            ExprKind::Binary(Binary::InOrder(order), sides) => self.lists_in_order(*order, sides),
            ExprKind::ByCard(cards, formulas) => self.account(self.eval.own_formula(cards, formulas)),
            ExprKind::Possible(operation, pattern) => self.possibility(*operation, pattern),
            ExprKind::Binary(Binary::Equals, sides) => self.equality(sides, holds),
            ExprKind::Binary(Binary::Order(order), sides) => self.ordering(*order, sides, holds),
            ExprKind::Binary(Binary::IsWithin, sides) => self.containment(sides, holds),
            ExprKind::Binary(Binary::IsAmong, sides) if sides[0].ty == Type::STATE => self.equality(sides, holds),
            ExprKind::Binary(Binary::IsAmong, sides) if is_plain && matches!(sides[1].kind, ExprKind::List(_)) => {
                let others =
                    self.eval.collect(&sides[1]).into_iter().map(|own| self.reader.name(own, sides[1].ty.sort));
                let others = if holds { String::new() } else { format!(", not {}", list(others, "or")) };
                Account::of(self.statement(&sides[0]).facts.concat() + &others)
            }
            ExprKind::Binary(Binary::IsAmong, sides)
                if is_plain && !holds && sides[0].ty.is_item() && self.eval.value(&sides[0]).item().is_some() =>
            {
                self.not_among(self.eval.value(&sides[0]), &self.shown(&sides[0]), &sides[1])
            }
            ExprKind::Binary(Binary::IsAmong, _) | ExprKind::Unary(Unary::IsOf(_) | Unary::HasZoneType(_), _)
                if is_plain =>
            {
                in_english()
            }
            ExprKind::Binary(Binary::IsAmong, sides) => {
                Account::of(format!("{} {verb} among {}", self.shown(&sides[0]), self.shown(&sides[1])))
            }
            ExprKind::Binary(Binary::HasType, sides) => {
                match self.eval.value(&sides[0]).item().zip(self.eval.value(&sides[1]).tag()) {
                    Some((item, tag)) => self.typing(item, tag),
                    None => Account::of(format!("{} is empty", self.noun(&sides[0]))),
                }
            }
            ExprKind::Unary(Unary::IsEmpty, list) => Account::of(self.holdings(list)),
            ExprKind::Unary(Unary::IsOf(sort), subject) => {
                Account::of(format!("{} {verb} {}", self.shown(subject), self.schema().describe_type(sort.one())))
            }
            ExprKind::Unary(Unary::HasZoneType(tag), zone) => {
                Account::of(format!("{} {verb} {}", self.shown(zone), a(self.schema().tags.name(*tag))))
            }
            ExprKind::Related(relation, arguments) => self.relation(*relation, &self.eval.pattern_of(arguments)),
            ExprKind::Computed(property, holder) if self.eval.layered(*property, holder).is_none() => {
                let inner = self
                    .eval
                    .formula(*property, holder)
                    .and_then(|(eval, formula)| Some(self.in_formula(eval)?.account(formula)));
                self.since(test, inner)
            }
            _ => self.statement(test),
        }
    }

    /// That a named test comes out as it does, on these grounds.
    fn since(&self, test: &Expr, grounds: Option<Account>) -> Account {
        let (Account { mut facts, details, .. }, statement) =
            (grounds.unwrap_or_default(), self.statement(test).facts.concat());
        facts.retain(|fact| *fact != statement);
        // A player is given one step of the way.
        let kept = if self.reader.is_plain() { usize::from(self.depth == 0) } else { facts.len() };
        let grounds = Some(list(facts.into_iter().take(kept), "and")).filter(|grounds| !grounds.is_empty());
        let grounds = grounds.map(|grounds| format!(", since {grounds}")).unwrap_or_default();
        Account::detailed(statement + &grounds, details)
    }

    fn lists_in_order(&self, order: Option<Order>, [left, right]: &[Expr; 2]) -> Account {
        let relation = match self.eval.collect(left).cmp(&self.eval.collect(right)) {
            Ordering::Equal => "the same as",
            _ if order.is_none() => "not the same as",
            Ordering::Less => "less than",
            Ordering::Greater => "more than",
        };
        let right = match (self.noun(right), self.shown_in_order(right)) {
            (_, shown) if matches!(as_written(right).kind, ExprKind::List(_)) => shown,
            (noun, shown) => format!("{noun} ({shown})"),
        };
        Account::of(format!("{} is {}, which is {relation} {right}", self.noun(left), self.shown_in_order(left)))
    }

    /// "Play(P1, "8S") is possible", or that no such move is.
    fn possibility(&self, operation: OperationId, pattern: &Expr) -> Account {
        let (position, context) = (self.reader.position, self.eval.context);
        let fits = |link: &Action| {
            self.eval.load(Register::FIRST_EVENT, &link.arguments);
            link.operation == operation && self.eval.holds(pattern)
        };
        let (name, player) = (self.schema().operations.name(operation), context.world.deciding());
        let example = position.shown_moves().into_iter().find(|&action| context.chain(action).iter().any(fits));
        let (who, verb) = (self.reader.name(player.into(), Sort::Player), context.game.operation_term(operation));
        Account::of(match (example, self.eval.is_possible(operation, pattern)) {
            (Some(action), true) if self.reader.is_plain() => {
                format!("{who} can still {}", position.move_words(&action))
            }
            (_, is_possible) if self.reader.is_plain() => {
                format!("{who} {} {verb}", if is_possible { "can still" } else { "cannot" })
            }
            (Some(action), true) => format!("{} is possible", position.move_text(&action)),
            (None, true) => format!("{player} could make such a `{name}`"),
            (_, false) => format!("{player} has no such `{name}` that is legal"),
        })
    }

    fn equality(&self, [left, right]: &[Expr; 2], holds: bool) -> Account {
        if self.is_literal(left) && !self.is_literal(right) {
            return self.equality(&[right.clone(), left.clone()], holds);
        }
        if let (ExprKind::Stored(PropertyId::NAME, card), Some(name)) = (&left.kind, right.as_constant()) {
            let name = self.schema().show(name, Sort::Text);
            return match holds {
                true => Account::of(format!("the card is {name}")),
                false if self.is_holder(card) => Account::default(),
                false => Account::of(format!("{} is not {name}", self.shown(card))),
            };
        }
        // A formula that goes by its holder is only looking a value up.
        if self.is_holder(left) && self.is_literal(right) {
            return Account::default();
        }
        let is_name = |side: &Expr| matches!(side.kind, ExprKind::Variable(_));
        let mut names = [left, right].map(Expr::as_register);
        names.sort();
        if self.reader.is_plain()
            && !holds
            && left.ty.sort == Sort::Player
            && names == [Some(Register(0)), Some(Register::OWNER)]
            && let (Some(owner), Some(card)) =
                (self.eval.get(Register::OWNER).seat(), self.eval.get(Register::THIS).item())
        {
            let (card, owner) =
                (self.reader.name(card.into(), Sort::Any), self.reader.name(owner.into(), Sort::Player));
            return Account::of(format!("{card} belongs to {owner}"));
        }
        if self.reader.is_plain() && left.ty == Type::BOOLEAN {
            let facts = [left, right]
                .into_iter()
                .filter(|side| !self.is_literal(side))
                .flat_map(|side| self.statement(side).facts);
            return Account::of(facts.collect::<Vec<_>>().join(if holds { " and " } else { " but " }));
        } else if self.reader.is_plain()
            && is_name(left)
            && !is_name(right)
            && !self.is_literal(right)
            && !right.ty.list
        {
            return self.equality(&[right.clone(), left.clone()], holds);
        }
        let mut account = self.statement(left);
        if !holds && right.as_constant() != Some(Value::EMPTY) {
            account.facts[0] += &format!(", not {}", self.named(right));
        } else if self.reader.is_plain()
            && holds
            && !self.is_literal(right)
            && !is_name(right)
            && self.noun(right) != self.shown(right)
        {
            account.facts[0] += &format!(", the same as {}", self.noun(right));
        } else if !self.reader.is_plain() && !self.is_literal(right) && !right.ty.list {
            account.facts[0] += &format!(", and so is {}", self.noun(right));
        }
        account.details.extend(self.workings(right));
        account
    }

    fn ordering(&self, order: Order, [left, right]: &[Expr; 2], holds: bool) -> Account {
        let mut account = self.statement(left);
        let relation = match self.eval.value(left).is_empty() {
            true => return account,
            false if self.eval.value(right).is_empty() => return self.statement(right),
            false => comparison(order, holds),
        };
        if self.reader.is_plain() {
            let is_history = left.parts().iter().any(|part| matches!(part.kind, ExprKind::History { .. }));
            let is_evident =
                is_history && self.eval.value(left) != Value::ZERO || right.as_constant() == Some(Value::ZERO);
            let is_level = self.is_literal(right) && self.eval.value(left) == self.eval.value(right);
            account.facts[0] += &match (order, is_level) {
                _ if is_evident => String::new(),
                (Order::AtLeast | Order::AtMost, true) => String::new(),
                (_, true) => format!(", not {} {}", comparison(order, true), self.named(right)),
                _ => format!(", which is {relation} {}", self.named(right)),
            };
            return account;
        }
        // "Once" and "2 cards" need no telling that they are more than none.
        if !(holds && order == Order::Greater && self.is_literal(right) && right.as_constant() == Some(Value::ZERO)) {
            account.facts[0] += &format!(", which is {relation} {}", self.named(right));
        }
        account.details.extend(self.workings(right));
        account
    }

    pub(super) fn containment(&self, [inner, outer]: &[Expr; 2], holds: bool) -> Account {
        let (place, outer) = (self.shown(inner), self.shown(outer));
        Account::of(match (inner.as_unary(Unary::Location), holds) {
            (Some(card), false) if self.is_secret(inner) => format!("{} is not in {outer}", self.shown(card)),
            (Some(card), _) if self.eval.value(card).is_empty() => format!("{} is empty", self.noun(card)),
            (Some(card), true) => format!("{} is in {place}", self.shown(card)),
            (Some(card), false) => format!("{} is in {place}, not in {outer}", self.shown(card)),
            (None, true) => format!("{} is {place}", self.noun(inner)),
            (None, false) if self.reader.is_plain() => format!("{place} is not part of {outer}"),
            (None, false) => format!("{place} is not within {outer}"),
        })
    }

    /// "Bear is in your deck, not in your hand or your row", if each test asks where one card is.
    fn in_none_of(&self, tests: &[Expr]) -> Option<String> {
        let sides: Vec<&[Expr; 2]> =
            tests.iter().map(|test| test.as_binary(Binary::IsWithin)).collect::<Option<_>>()?;
        let place = sides
            .first()
            .map(|[place, _]| place)
            .filter(|place| !self.is_secret(place) && sides.iter().all(|[own, _]| own == *place))?;
        let zones = list(sides.iter().map(|[_, zone]| self.shown(zone)), "or");
        Some(format!("{} is in {}, not in {zones}", self.shown(place.as_location()?), self.shown(place)))
    }

    fn is_holder(&self, value: &Expr) -> bool {
        self.is_formula && value.as_register() == Some(Register(0))
    }
}
