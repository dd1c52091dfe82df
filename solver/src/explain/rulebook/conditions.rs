//! How a rulebook says a condition, where that differs from how one position is explained.

use cardlaw_lang::english::{Claim, is_plural};
use cardlaw_lang::ids::*;
use cardlaw_lang::program::*;
use cardlaw_lang::value::{Order, Value};

use super::scope::{Scope, words};
use crate::watch::phrasing::{self, Phraser, as_written};

pub fn all_of(phraser: Phraser, tests: &[Expr]) -> String {
    junction(phraser, tests, true, true)
}

/// A junction inside another is put in brackets, since English has no precedence.
fn junction(phraser: Phraser, parts: &[Expr], is_all: bool, holds: bool) -> String {
    let clause = |part: &Expr| {
        let inner = part.as_unary(Unary::Not).unwrap_or(part);
        match inner.kind {
            ExprKind::And(_) | ExprKind::Or(_) | ExprKind::If(_) if parts.len() > 1 => {
                format!("({})", phraser.clause(part, holds))
            }
            _ => phraser.clause(part, holds),
        }
    };
    let clauses: Vec<String> = parts.iter().map(clause).collect();
    let comma = if clauses.iter().any(|own| own.split(' ').count() > 7) { "," } else { "" };
    clauses.join(&format!("{comma} {} ", if is_all == holds { "and" } else { "or" }))
}

/// Ranks are higher and lower, and numbers more and less.
pub fn comparison(order: Order, holds: bool, left: &Expr) -> &'static str {
    match (matches!(as_written(left).ty.sort, Sort::Tag(_)), order, holds) {
        (true, Order::Less, true) | (true, Order::AtLeast, false) => "lower than",
        (true, Order::Greater, true) | (true, Order::AtMost, false) => "higher than",
        (true, Order::AtMost, true) | (true, Order::Greater, false) => "no higher than",
        (true, ..) => "no lower than",
        _ => phrasing::comparison(order, holds),
    }
}

/// "at least 3".
pub struct Quantity {
    pub words: &'static str,
    pub number: i64,
}

/// What a count is, if its comparison with a number comes out this way.
fn quantity(operator: Binary, number: &Expr, holds: bool) -> Option<Quantity> {
    let number = number.as_constant()?.number()?;
    let (words, number) = match (operator, holds) {
        (Binary::Equals, false) if number == 0 => ("at least", 1),
        (Binary::Equals, true) => ("exactly", number),
        (Binary::Order(Order::Greater), true) | (Binary::Order(Order::AtMost), false) => {
            ("at least", number.checked_add(1)?)
        }
        (Binary::Order(Order::AtLeast), true) | (Binary::Order(Order::Less), false) => ("at least", number),
        (Binary::Order(Order::AtMost), true) | (Binary::Order(Order::Greater), false) => ("at most", number),
        (Binary::Order(_), _) => ("at most", number.checked_sub(1)?),
        _ => return None,
    };
    (number >= i64::from(words == "at least")).then_some(Quantity { words, number })
}

/// What a Boolean function says. `IsRun` of several cards gives "the cards count as “run”".
pub fn function_claim(name: &str, arguments: &[String], is_several: bool, holds: bool) -> String {
    match (arguments, words(name).strip_prefix("is ")) {
        ([cards], Some(what)) if is_several => {
            format!("{cards} {} as “{what}”", if holds { "count" } else { "do not count" })
        }
        ([cards], None) if is_several => format!("{cards} {}", Claim::of(name, false).predicate(holds.into(), true)),
        _ => Phraser::claim(name, arguments, holds),
    }
}

impl Scope<'_> {
    /// "there are at least 3 cards in your hand".
    fn count_test(&self, phraser: Phraser, operator: Binary, [left, right]: &[Expr; 2], holds: bool) -> Option<String> {
        if let ExprKind::History { .. } = left.kind {
            return self.history_test(phraser, left, &quantity(operator, right, holds)?);
        }
        let (list, Quantity { words, number }) = (left.as_unary(Unary::Count)?, quantity(operator, right, holds)?);
        let (how_many, are_several) =
            (if number == 0 { "no".to_owned() } else { format!("{words} {number}") }, number != 1);
        let mut things = self.elements(phraser, list, None);
        if number == 1 {
            things.drop_adjective("different");
        }
        let things = things.words(are_several);
        Some(format!("there {} {how_many} {things}", if are_several { "are" } else { "is" }))
    }

    fn existence(&self, phraser: Phraser, list: &Expr, test: Option<(Register, &Expr)>, holds: bool) -> String {
        let thing = self.elements(phraser, list, test);
        if holds { format!("there is {}", thing.one()) } else { format!("there is no {}", thing.words(false)) }
    }

    fn binary_test(&self, phraser: Phraser, operator: Binary, sides: &[Expr; 2], holds: bool) -> Option<String> {
        let ([left, right], schema, not) = (sides, self.book.schema(), if holds { "" } else { " not" });
        if let Some(words) = self.count_test(phraser, operator, sides, holds) {
            return Some(words);
        }
        let is = |subject: &Expr, rest: String| {
            let name = self.operand(phraser, subject, 1);
            format!("{name} {}{rest}", phrasing::be(&name, subject, schema))
        };
        Some(match (operator, &as_written(left).kind) {
            (Binary::Order(order), _) => {
                is(left, format!(" {} {}", comparison(order, holds, left), self.operand(phraser, right, 1)))
            }
            (Binary::IsAmong, _) if left.as_constant().is_none() && !matches!(right.kind, ExprKind::List(_)) => {
                is(left, format!("{not} among {}", phraser.phrase(right)))
            }
            (Binary::IsWithin, _) => {
                is(left.as_location().unwrap_or(left), format!("{not} in {}", self.anywhere_in(phraser, right)))
            }
            (Binary::Equals, ExprKind::Stored(PropertyId::NAME, card)) if right.as_constant().is_some() => {
                is(card, format!("{not} {}", self.card_name(schema.cards.find(&phraser.phrase(right))?)))
            }
            (Binary::Equals, ExprKind::Stored(id, holder) | ExprKind::Computed(id, holder))
                if right.as_constant() == Some(Value::EMPTY) =>
            {
                let (term, some) = (self.book.term(*id), if holds { "no" } else { "some" });
                match schema.properties[*id].holder {
                    Holder::State if is_plural(&term) => format!("there are {some} {term}"),
                    Holder::State => format!("there is {some} {term}"),
                    _ => {
                        let name = phraser.phrase(holder);
                        format!("{name} {} {some} {term}", phrasing::have(&name))
                    }
                }
            }
            (Binary::Equals, _) if right.as_constant() == Some(Value::EMPTY) => {
                format!("{} {}", phraser.phrase(left), if holds { "is missing" } else { "exists" })
            }
            _ => return None,
        })
    }

    pub fn clause_for(&self, phraser: Phraser, test: &Expr, holds: bool) -> Option<String> {
        self.note_mention(test);
        Some(match &test.kind {
            ExprKind::And(parts) => junction(phraser, parts, true, holds),
            ExprKind::Or(parts) => junction(phraser, parts, false, holds),
            ExprKind::Constant(value) => if (*value == Value::TRUE) == holds { "always" } else { "never" }.to_owned(),
            ExprKind::Global(Global::Done) => {
                format!("that {} done in full", if holds { "could be" } else { "could not be" })
            }
            ExprKind::Variable(variable) => match self.name_of(*variable) {
                Some(name) => format!("{name} is {}", if holds { "yes" } else { "no" }),
                None => format!("“{}” is {}", self.written(test)?, if holds { "true" } else { "false" }),
            },
            ExprKind::Search { search: Search::Any, element, parts } => match parts[0].kind {
                ExprKind::Global(Global::Copies(card)) => {
                    let mut inner = self.clone();
                    inner.name_register(*element, self.card_name(card));
                    inner.phraser().clause(&parts[1], holds)
                }
                _ => self.existence(phraser, &parts[0], Some((*element, &parts[1])), holds),
            },
            ExprKind::Unary(Unary::IsEmpty, list) => match list.as_unary(Unary::Contents) {
                Some(zone) if let Some(term) = self.spanning(zone) => {
                    format!("{} player has a card in their {term}", if holds { "no" } else { "some" })
                }
                Some(_) => return None,
                None => self.existence(phraser, list, None, !holds),
            },
            ExprKind::Binary(operator, sides) => self.binary_test(phraser, *operator, sides, holds)?,
            ExprKind::Call(id, arguments) => {
                let is_several = matches!(&arguments[..], [only] if only.ty.list);
                function_claim(
                    self.book.schema().functions.name(*id),
                    &self.arguments(phraser, arguments),
                    is_several,
                    holds,
                )
            }
            ExprKind::Possible(operation, inner) => self.possibility(phraser, *operation, inner, holds),
            ExprKind::Let(name, parts) => {
                self.given(phraser, *name, parts, |phraser, body| phraser.clause(body, holds))
            }
            ExprKind::Former(member, card) => {
                let mut inner = self.clone();
                inner.name_register(Register(0), phraser.phrase(card));
                let former = inner.simplify(&self.book.code().formers[*member]);
                format!("it was so before it last moved that {}", inner.phraser().clause(&former, holds))
            }
            ExprKind::ByCard(..) => if holds { "the card says so" } else { "the card does not say so" }.to_owned(),
            _ => return None,
        })
    }
}
