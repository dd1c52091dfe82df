//! What a zone or a list holds and lacks, as the grounds of a condition.

use super::{Account, Narrator};
use cardlaw_lang::english::{a, count, list};
use cardlaw_lang::ids::*;
use cardlaw_lang::program::*;
use cardlaw_lang::value::Value;
use std::ops::ControlFlow::{Break, Continue};

impl Narrator<'_> {
    /// Why `value`, which the reader called `name`, is not an element of `among`.
    pub fn absence(&self, value: Value, name: &str, among: &Expr) -> Account {
        let is_alike = self.schema().is_of(value, among.ty.sort);
        match &among.kind {
            _ if !is_alike && self.reader.is_plain() => Account::of(format!(
                "it asks for {}, and {name} is not one",
                a(&self.phraser().noun_for(among.ty.sort))
            )),
            _ if !is_alike => {
                Account::of(format!("{name} is not {}", self.schema().describe_type(among.ty.sort.one())))
            }
            ExprKind::Search { search, .. } if *search != Search::Where => self.not_among(value, name, among),
            ExprKind::Search { parts, .. } if !self.eval.is_among(value, &parts[0]) => {
                self.absence(value, name, &parts[0])
            }
            ExprKind::Search { parts, .. } if value.seat().is_some() && parts[1].span == among.span => {
                Account::of(format!(
                    "{name} {} {}, and not an opponent",
                    if name == "you" { "are" } else { "is" },
                    if value == self.eval.context.world.deciding().into() { "the one who picks" } else { "a partner" }
                ))
            }
            ExprKind::Search { element, parts, .. } => {
                self.eval.set(*element, value);
                self.account(&parts[1])
            }
            ExprKind::Unary(Unary::Contents, zone) if self.reader.sees(value) => self.containment(
                &[Expr::constant(value, Type::ITEM, zone.span).unary(Unary::Location, Type::ZONE), (**zone).clone()],
                false,
            ),
            ExprKind::Unary(Unary::Contents, zone) => Account::of(format!("{name} is not in {}", self.shown(zone))),
            ExprKind::Binary(Binary::Range, bounds) => {
                Account::of(format!("{name} is not between {} and {}", self.shown(&bounds[0]), self.shown(&bounds[1])))
            }
            _ => self.not_among(value, name, among),
        }
    }

    pub(super) fn not_among(&self, value: Value, name: &str, among: &Expr) -> Account {
        let place = value.item().filter(|_| self.reader.sees(value)).map(|card| self.eval.context.world.location(card));
        Account::of(match place {
            _ if !self.reader.is_plain() => format!("{name} is not among {}", self.shown(among)),
            Some(place) => format!(
                "{name} is in {}, and is not one of {}",
                self.reader.name(place.into(), Sort::Zone),
                self.cite(among)
            ),
            None => format!("the choice is among {}", self.shown(among)),
        })
    }

    /// `Contains(…)`, or a test of any copy of a card.
    pub(super) fn search(&self, element: Register, [among, test]: &[Expr; 2], holds: bool) -> Account {
        let elements = self.eval.collect(among);
        let passes = |value: &&Value| {
            self.eval.set(element, **value);
            self.eval.holds(test)
        };
        let witness = elements.iter().find(passes);
        if matches!(among.kind, ExprKind::Global(Global::Copies(_))) {
            let mut account = Account::default();
            let mut copies = witness.map_or(elements.clone(), |witness| vec![*witness]);
            copies.sort_by_key(|&copy| {
                copy.item()
                    .filter(|_| self.reader.sees(copy))
                    .map(|copy| self.eval.context.world.location(copy))
                    .ok_or(())
            });
            for &copy in copies.iter().take(4) {
                self.eval.set(element, copy);
                account.add(self.account(test));
            }
            return account;
        }
        let Some(&witness) = witness.filter(|_| holds) else {
            let missing = self.sought(element, test).unwrap_or_else(|| {
                format!(
                    "{} where {}",
                    match among.ty.sort {
                        Sort::Item(_) => "card".to_owned(),
                        sort => self.reader.term(self.schema().sort_name(sort)).to_lowercase(),
                    },
                    self.cite_test(element, test)
                )
            });
            return Account::of(match (among.as_unary(Unary::Contents), elements.is_empty()) {
                (Some(zone), _) if self.reader.is_plain() => format!("{} no {missing}", self.zone_holds(zone)),
                (None, true)
                    if let ExprKind::Stored(id, holder) | ExprKind::Computed(id, holder) = &among.kind
                        && self.reader.is_plain()
                        && holder.ty.is_item() =>
                {
                    format!("{} has no {}", self.shown(holder), self.reader.property_name(*id))
                }
                (None, _) if self.reader.is_plain() => format!("there is no {missing} among {}", self.cite(among)),
                (Some(_), true) => return Account::lacking(format!("{}, so it has", self.holdings(among)), missing),
                (Some(_), false) => return Account::lacking(format!("{}, and", self.holdings(among)), missing),
                (None, _) => format!("there is no {missing} among {}", self.shown(among)),
            });
        };
        let mut account = Account::default();
        account.facts.extend(
            among
                .as_unary(Unary::Contents)
                .map(|zone| format!("{} {}", self.zone_holds(zone), self.reader.name(witness, among.ty.sort))),
        );
        if account.facts.is_empty()
            || test.parts().iter().all(|part| !matches!(part.kind, ExprKind::Stored(PropertyId::NAME, _)))
        {
            self.eval.set(element, witness);
            account.add(self.account(test));
        }
        account
    }

    pub(super) fn search_of_sets(&self, element: Register, [among, test]: &[Expr; 2]) -> Account {
        let mut witness = None;
        let _ = self.eval.each_named(among, element, &mut |set| {
            witness = self.eval.holds(test).then(|| set.to_vec());
            if witness.is_some() { Break(()) } else { Continue(()) }
        });
        let Some(witness) = witness else {
            return Account::of(format!("`{}` has no set where `{}`", self.quote(among), self.quote(test)));
        };
        let set = self.reader.bracketed(&witness, among.ty.element().sort);
        let mut account = Account::of(format!("`{}` has {set}", self.quote(among)));
        account.add(self.account(test));
        account
    }

    /// What a search looks for, if a name or a type says it.
    pub fn sought(&self, element: Register, test: &Expr) -> Option<String> {
        match &test.kind {
            ExprKind::Or(parts) => {
                Some(list(parts.iter().map(|part| self.sought(element, part)).collect::<Option<Vec<_>>>()?, "or"))
            }
            ExprKind::Binary(Binary::HasType, sides) if sides[0].as_register() == Some(element) => {
                Some(self.reader.name(sides[1].as_constant()?, Sort::Any))
            }
            ExprKind::Binary(Binary::Equals, sides) => match &sides[0].kind {
                ExprKind::Stored(PropertyId::NAME, card) if card.as_register() == Some(element) => {
                    Some(self.schema().show(sides[1].as_constant()?, Sort::Text))
                }
                _ => None,
            },
            _ => None,
        }
    }

    /// "P1's PlayArea holds Tin Head", "the Trick is empty".
    pub fn holdings(&self, among: &Expr) -> String {
        let elements = self.eval.collect(among);
        let listed = if elements.len() > 12 {
            count(elements.len(), "card")
        } else {
            self.reader.names(&elements, among.ty.sort)
        };
        match among.as_unary(Unary::Contents) {
            Some(zone) if elements.is_empty() && !self.spans_seats(zone) => format!("{} is empty", self.shown(zone)),
            Some(zone) => format!("{} {listed}", self.zone_holds(zone)),
            None if among.kind == ExprKind::Global(Global::Stack) => format!("the stack holds {listed}"),
            None if self.reader.is_plain() && elements.is_empty() => format!("there are none of {}", self.cite(among)),
            None if self.reader.is_plain() => format!("{} are {listed}", self.cite(among)),
            None => format!("`{}` holds {listed}", self.quote(among)),
        }
    }

    fn spans_seats(&self, zone: &Expr) -> bool {
        self.eval.value(zone).zone().is_some_and(|zone| self.schema().spans_seats(zone))
    }

    pub fn zone_holds(&self, zone: &Expr) -> String {
        match self.eval.value(zone).zone().filter(|_| self.spans_seats(zone)) {
            Some(zone) if self.reader.is_plain() => {
                format!("the players' {} hold", cardlaw_lang::english::plural(&self.eval.context.game.zone_term(zone)))
            }
            Some(zone) => {
                format!("the players' {} zones hold", self.schema().zone_kinds.name(self.schema().zones[zone].kind))
            }
            None => format!("{} holds", self.shown(zone)),
        }
    }
}
