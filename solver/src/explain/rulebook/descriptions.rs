//! The tests of one thing as a noun phrase: "a Treasure card in your hand whose Cost is at least 3".

use cardlaw_lang::english::{Claim, a, is_plural, plural};
use cardlaw_lang::ids::*;
use cardlaw_lang::program::*;
use cardlaw_lang::value::Value;

use super::conditions::{all_of, comparison};
use super::scope::Scope;
use super::simplify::replace;
use super::values::joined;
use crate::watch::phrasing::{Phraser, as_written};

#[derive(Default)]
pub struct Description {
    /// The one thing that it must be, if it is named.
    exact: Option<String>,
    adjectives: Vec<String>,
    pub noun: String,
    places: Vec<String>,
    /// Each as it is said of one thing, and of several.
    clauses: Vec<[String; 2]>,
}

impl Description {
    pub fn new(noun: impl Into<String>) -> Description {
        Description { noun: noun.into(), ..Description::default() }
    }

    pub fn is_bare(&self) -> bool {
        self.exact.is_none() && self.adjectives.is_empty() && self.places.is_empty() && self.clauses.is_empty()
    }

    /// With no article.
    pub fn words(&self, are_several: bool) -> String {
        let noun = if are_several { plural(&self.noun) } else { self.noun.clone() };
        let exact = self.exact.iter().map(|name| format!("that {} {name}", if are_several { "are" } else { "is" }));
        let clauses: Vec<String> =
            exact.chain(self.clauses.iter().map(|own| own[usize::from(are_several)].clone())).collect();
        let places = (!self.places.is_empty()).then(|| self.places.join(" "));
        let clauses = (!clauses.is_empty()).then(|| clauses.join(" and "));
        self.adjectives.iter().cloned().chain([noun]).chain(places).chain(clauses).collect::<Vec<_>>().join(" ")
    }

    pub fn one(&self) -> String {
        match &self.exact {
            Some(name) if self.adjectives.is_empty() && self.clauses.is_empty() => {
                std::iter::once(name).chain(&self.places).cloned().collect::<Vec<_>>().join(" ")
            }
            _ => a(&self.words(false)),
        }
    }

    /// "3 cards", "as many cards as your Coins".
    pub fn counted(&self, number: &str, is_constant: bool) -> String {
        match number {
            "1" => self.one(),
            _ if is_constant => format!("{number} {}", self.words(true)),
            _ => format!("as many {} as {number}", self.words(true)),
        }
    }

    pub fn drop_adjective(&mut self, word: &str) {
        self.adjectives.retain(|own| own != word);
    }

    fn that(&mut self, verb: [&str; 2], rest: &str) {
        self.clauses.push(verb.map(|verb| format!("that {verb} {rest}")));
    }
}

fn negation(test: &Expr) -> (&Expr, bool) {
    test.as_unary(Unary::Not).map_or((test, true), |inner| (inner, false))
}

fn alternatives(test: &Expr) -> &[Expr] {
    if let ExprKind::Or(parts) = &test.kind { parts } else { std::slice::from_ref(test) }
}

impl Scope<'_> {
    /// Takes in the tests that read well as a part of a noun phrase, and gives back the others.
    pub fn describe(&self, phraser: Phraser, thing: &mut Description, it: Register, tests: Vec<Expr>) -> Vec<Expr> {
        tests.into_iter().filter(|test| self.take_in(phraser, thing, it, test).is_none()).collect()
    }

    fn take_in(&self, phraser: Phraser, thing: &mut Description, it: Register, test: &Expr) -> Option<()> {
        let (test, holds) = negation(test);
        let is_it = |value: &Expr| as_written(value).as_register() == Some(it);
        let apart = |value: &Expr| (value.registers() & it.bit() == 0).then(|| phraser.phrase(value));
        let (be, not) = (["is", "are"], if holds { "" } else { "not " });
        // What each alternative compares the same part of it with.
        let compared = |operator: Binary, is_subject: &dyn Fn(&Expr) -> bool, say: &dyn Fn(&Expr) -> Option<String>| {
            let other = |own: &Expr| say(&own.as_binary(operator).filter(|[left, _]| is_subject(left))?[1]);
            alternatives(test).iter().map(other).collect::<Option<Vec<_>>>()
        };
        let is_name = |value: &Expr| matches!(&value.kind, ExprKind::Stored(PropertyId::NAME, card) if is_it(card));
        let is_place = |value: &Expr| value.as_location().is_some_and(is_it) || is_it(value);
        let is_zone_name = |value: &Expr| value.as_unary(Unary::ZoneName).is_some_and(is_it);
        let constant = |value: &Expr| value.as_constant().map(|_| phraser.phrase(value));
        let named = |value: &Expr| Some(self.card_name(self.book.schema().cards.find(&constant(value)?)?));
        let within = |zone: &Expr| apart(zone).map(|_| self.anywhere_in(phraser, zone));
        let exact = compared(Binary::Equals, &is_name, &named)
            .or_else(|| compared(Binary::Equals, &is_zone_name, &|name| self.zone_called(name)))
            .or_else(|| compared(Binary::Equals, &is_it, &apart));
        if let Some(types) = compared(Binary::HasType, &is_it, &constant) {
            match holds {
                true if thing.adjectives.is_empty() => thing.adjectives.push(joined(types, "or")),
                true => thing.that(["is also", "are also"], &a(&joined(types, "or"))),
                false => thing.that(be, &format!("not {}", a(&joined(types, "or")))),
            }
        } else if let Some(names) = exact {
            match holds && thing.exact.is_none() {
                true => thing.exact = Some(joined(names, "or")),
                false if holds => thing.that(be, &joined(names, "or")),
                false if thing.places.is_empty() => thing.places.push(format!("other than {}", joined(names, "or"))),
                false => thing.that(be, &format!("not {}", joined(names, "or"))),
            }
        } else if let Some(places) = compared(Binary::IsWithin, &is_place, &within) {
            match holds {
                true if thing.places.is_empty() => thing.places.push(format!("in {}", joined(places, "or"))),
                true => thing.that(be, &format!("in {}", joined(places, "or"))),
                false => thing.that(be, &format!("not in {}", joined(places, "or"))),
            }
        } else {
            return self.take_in_property(phraser, thing, it, (test, holds)).or_else(|| match &test.kind {
                ExprKind::Unary(Unary::HasZoneType(tag), zone) if is_it(zone) && holds => {
                    thing.noun = super::scope::words(self.book.schema().tags.name(*tag));
                    Some(())
                }
                ExprKind::Unary(Unary::HasSubZones, zone) if is_it(zone) && !holds => Some(()),
                ExprKind::Unary(Unary::IsOf(sort), value) if is_it(value) && holds => {
                    thing.noun = self.book.noun(*sort);
                    Some(())
                }
                ExprKind::Unary(Unary::IsEmpty, cards) if cards.as_unary(Unary::Contents).is_some_and(is_it) => {
                    thing.that(be, &format!("{not}empty"));
                    Some(())
                }
                ExprKind::Binary(Binary::IsAmong, sides) if is_it(&sides[0]) => {
                    match sides[1].as_unary(Unary::Team) {
                        Some(player) if !holds && self.book.schema().teams.is_empty() => {
                            thing.places.push(format!("other than {}", apart(player)?));
                        }
                        _ => thing.that(be, &format!("{not}among {}", apart(&sides[1])?)),
                    }
                    Some(())
                }
                _ => None,
            });
        }
        Some(())
    }

    fn take_in_property(
        &self,
        phraser: Phraser,
        thing: &mut Description,
        it: Register,
        test: (&Expr, bool),
    ) -> Option<()> {
        let (test, holds) = test;
        let own = |value: &Expr| match &as_written(value).kind {
            ExprKind::Stored(id, holder) | ExprKind::Computed(id, holder) if holder.as_register() == Some(it) => {
                Some(*id)
            }
            _ => None,
        };
        let apart = |value: &Expr| (value.registers() & it.bit() == 0).then(|| phraser.phrase(value));
        if let Some(claim) =
            own(test).map(|id| Claim::of(&self.book.term(id), false)).filter(|claim| claim.subject.is_none())
        {
            thing.clauses.push([false, true].map(|several| format!("that {}", claim.predicate(holds.into(), several))));
            return Some(());
        }
        let ExprKind::Binary(operator, sides) = &test.kind else { return None };
        let ([left, right], not) = (&**sides, if holds { "" } else { "not " });
        let (term, rest) = match operator {
            Binary::IsAmong if own(right).is_some() && left.as_constant().is_some() => {
                let verbs = if holds { ["has", "have"] } else { ["does not have", "do not have"] };
                thing.that(verbs, &phraser.phrase(left));
                return Some(());
            }
            Binary::Equals if right.as_constant() == Some(Value::EMPTY) => {
                thing.that(
                    ["has", "have"],
                    &format!("{} {}", if holds { "no" } else { "some" }, self.book.term(own(left)?)),
                );
                return Some(());
            }
            Binary::Equals if left.ty != Type::BOOLEAN => {
                (self.book.term(own(left)?), format!("{not}{}", apart(right)?))
            }
            Binary::Order(order) => {
                (self.book.term(own(left)?), format!("{} {}", comparison(*order, holds, left), apart(right)?))
            }
            _ => return None,
        };
        let clause = format!("whose {term} {} {rest}", if is_plural(&term) { "are" } else { "is" });
        thing.clauses.push([clause.clone(), clause]);
        Some(())
    }

    /// "a player's left arm", for a test of a zone's name.
    fn zone_called(&self, name: &Expr) -> Option<String> {
        let schema = self.book.schema();
        let kind = schema.zone_kinds.find(schema.texts.name(name.as_constant()?.text()?))?;
        let whose = if schema.zone_kinds[kind].per_player { "a player's" } else { "the" };
        Some(format!("{whose} {}", self.book.zone(kind)))
    }

    /// The elements of a list that pass a further test, if there is one.
    pub fn elements(&self, phraser: Phraser, list: &Expr, test: Option<(Register, &Expr)>) -> Description {
        let (mut list, mut tests) = (as_written(list), Vec::from_iter(test));
        while let ExprKind::Search { search: Search::Where, element, parts } = &list.kind {
            tests.insert(0, (*element, &parts[1]));
            list = as_written(&parts[0]);
        }
        let mut thing = Description::new(self.book.noun(list.ty.sort));
        match (&list.kind, zones_of(list)) {
            (ExprKind::Global(Global::Every | Global::Players), _) => {}
            (ExprKind::Global(Global::Stack), _) => thing.places.push("on the stack".to_owned()),
            (ExprKind::Global(Global::Copies(card)), _) => thing.exact = Some(self.card_name(*card)),
            (ExprKind::Binary(Binary::Range, ends), _) => {
                thing.places.push(format!("from {} to {}", phraser.phrase(&ends[0]), phraser.phrase(&ends[1])));
            }
            (ExprKind::Search { search: search @ (Search::Distinct | Search::Groups), element, parts }, _)
                if let Some(term) = self.measure(*element, &parts[1]) =>
            {
                let among = self.elements(phraser, &parts[0], None).words(true);
                match search {
                    Search::Groups => thing.places.push(format!("of all the {among} that have the same {term}")),
                    _ => {
                        thing.adjectives.push("different".to_owned());
                        thing.places.push(format!("among the {among}"));
                        thing.noun = term;
                    }
                }
            }
            (_, Some(zones)) => {
                let zones = zones.into_iter().map(|zone| self.anywhere_in(phraser, zone)).collect();
                thing.places.push(format!("in {}", joined(zones, "or")));
            }
            _ => thing.places.push(format!("among {}", phraser.phrase(list))),
        }
        // The tests of several searches are said of one thing, so they take the innermost's name for it.
        let Some(it) = tests.iter().map(|(element, _)| *element).max() else { return thing };
        let renamed = |&(element, test): &(Register, &Expr)| {
            let mut test = test.clone();
            if element != it && !test.parts().iter().any(|part| matches!(part.kind, ExprKind::Search { .. })) {
                replace(&mut test, &|part| {
                    (part.as_register() == Some(element)).then(|| Expr::register(it, part.ty, part.span))
                });
                return (it, test);
            }
            (element, test)
        };
        for (element, test) in tests.iter().map(renamed) {
            let scope = self.naming(element, &test, list.ty.sort);
            let inner =
                Phraser { it: Some(element).filter(|_| scope.is_none()), ..scope.as_ref().unwrap_or(self).phraser() };
            let rest = self.describe(inner, &mut thing, element, test.conjuncts().to_vec());
            let (own, others): (Vec<Expr>, Vec<Expr>) =
                rest.into_iter().partition(|test| test.registers() & element.bit() != 0);
            if !own.is_empty() {
                let clause = all_of(inner, &own);
                thing.clauses.push([format!("such that {clause}"), format!("for each of which {clause}")]);
            }
            if !others.is_empty() {
                let clause = format!("provided that {}", all_of(inner, &others));
                thing.clauses.push([clause.clone(), clause]);
            }
        }
        thing
    }

    /// A scope with a name for an element, where "it" would not do: it is no card, or a search inside the test has an "it".
    pub fn naming(&self, element: Register, test: &Expr, sort: Sort) -> Option<Scope<'_>> {
        let is_inner = |part: &&Expr| matches!(&part.kind, ExprKind::Search { parts, .. } if parts[1].registers() & element.bit() != 0);
        if matches!(sort, Sort::Item(_)) && !test.parts().iter().any(is_inner) {
            return None;
        }
        let mut scope = self.clone();
        scope.name_register(element, self.pointer(Variable::Register(element), &self.book.noun(sort)));
        Some(scope)
    }

    /// The property that each element is measured by, if that is all that a search reads.
    pub fn measure(&self, element: Register, body: &Expr) -> Option<String> {
        match &as_written(body).kind {
            ExprKind::Stored(id, holder) | ExprKind::Computed(id, holder) if holder.as_register() == Some(element) => {
                Some(self.book.term(*id))
            }
            _ => None,
        }
    }
}

/// The zones whose cards make up a list, if that is all that it is.
pub fn zones_of(list: &Expr) -> Option<Vec<&Expr>> {
    match &as_written(list).kind {
        ExprKind::Unary(Unary::Contents, zone) => Some(vec![zone]),
        ExprKind::Binary(Binary::Join, sides) => Some([zones_of(&sides[0])?, zones_of(&sides[1])?].concat()),
        _ => None,
    }
}
