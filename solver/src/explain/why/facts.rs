//! Says why a condition is true or false, with the values that decide it.

use std::cmp::Ordering;
use std::ops::ControlFlow::{Break, Continue};

use cardlaw_lang::english::{a, count, list};
use cardlaw_lang::ids::*;
use cardlaw_lang::program::*;
use cardlaw_lang::value::{Order, Value};

use crate::explain::Reader;
use crate::state::Action;
use crate::watch::phrasing::{Phraser, as_written, comparison};
use crate::watch::{Evaluator, Sight};

/// How far an explanation follows formulas and relations into one another.
const DEEPEST: usize = 6;

#[derive(Default)]
pub struct Account {
    /// Clauses of one sentence.
    pub facts: Vec<String>,
    /// Lines of their own.
    pub details: Vec<String>,
}

impl Account {
    pub fn of(fact: String) -> Account {
        Account { facts: vec![fact], details: Vec::new() }
    }

    pub fn add(&mut self, more: Account) {
        for fact in more.facts {
            // Two things missing from one zone are told in one breath.
            let missing =
                fact.rsplit_once(" no ").filter(|(start, _)| start.ends_with(", and") || start.ends_with("so it has"));
            match (self.facts.last_mut(), missing) {
                (Some(last), Some((start, thing))) if last.starts_with(start) && !last.ends_with(thing) => {
                    *last += &format!(" and no {thing}")
                }
                _ => self.facts.extend((!self.facts.contains(&fact)).then_some(fact)),
            }
        }
        more.details.into_iter().for_each(|line| self.details.extend((!self.details.contains(&line)).then_some(line)));
    }
}

#[derive(Clone)]
pub struct Narrator<'a> {
    pub reader: Reader<'a>,
    pub sight: &'a Sight<'a>,
    pub eval: Evaluator<'a>,
    /// The names of the first registers.
    pub parameters: &'a [Parameter],
    pub depth: usize,
    /// Whether register 0 is the holder of a formula, whose name there means nothing to the reader.
    pub is_formula: bool,
}

/// Whether a test comes from a pattern's plain value or kind, which says nothing that the move itself does not.
pub fn is_plain_argument(test: &Expr) -> bool {
    match &test.kind {
        ExprKind::Binary(Binary::Equals | Binary::IsAmong | Binary::IsWithin, sides) => {
            sides[0].span == sides[1].span && sides[0].kind != ExprKind::Global(Global::Phase)
        }
        ExprKind::Unary(Unary::IsOf(_), subject) => subject.span == test.span,
        _ => false,
    }
}

impl<'a> Narrator<'a> {
    pub fn new(reader: Reader<'a>, sight: &'a Sight<'a>, eval: Evaluator<'a>, parameters: &'a [Parameter]) -> Self {
        Self { reader, sight, eval, parameters, depth: 0, is_formula: false }
    }

    pub fn deeper(&self, eval: Evaluator<'a>, parameters: &'a [Parameter]) -> Option<Narrator<'a>> {
        (self.depth < DEEPEST).then(|| Narrator { eval, parameters, depth: self.depth + 1, is_formula: false, ..*self })
    }

    pub fn in_formula(&self, eval: Evaluator<'a>) -> Option<Narrator<'a>> {
        self.deeper(eval, &[]).map(|inner| Narrator { is_formula: true, ..inner })
    }

    pub fn phraser(&self) -> Phraser<'_> {
        Phraser::new(self.sight, &self.eval, self.reader.you())
    }

    /// Its source in backticks, or for a player the same in English.
    pub fn cite(&self, value: &Expr) -> String {
        match self.reader.is_plain() {
            true if value.ty == Type::BOOLEAN => self.phraser().clause(value, true),
            true => self.phraser().phrase(value),
            false => format!("`{}`", self.quote(value)),
        }
    }

    /// The same, for what is asked of each element of a list.
    fn cite_test(&self, element: Register, test: &Expr) -> String {
        let phraser = Phraser { free: element.bit(), it: Some(element), ..self.phraser() };
        if self.reader.is_plain() { phraser.clause(test, true) } else { self.cite(test) }
    }

    pub fn schema(&self) -> &'a Schema {
        self.eval.context.game.schema()
    }

    pub fn quote(&self, value: &Expr) -> String {
        self.eval.context.game.program.sources.quote(value.span)
    }

    /// A `because` text with its values filled in.
    pub fn fill(&self, text: &Template) -> String {
        text.fill(|value| match value.ty == Type::TEXT && !self.is_secret(value) {
            true => self.schema().show(self.eval.value(value), Sort::Text),
            // The text has its own verb for a player's name.
            false if value.ty == Type::PLAYER && !self.is_secret(value) => {
                self.schema().show(self.eval.value(value), Sort::Player)
            }
            false => self.shown(value),
        })
    }

    /// "`Destination` to be the Discard", for a plain value that the move does not have.
    pub fn parameter_needed(&self, test: &Expr) -> Option<String> {
        let ExprKind::Binary(_, sides) = &test.kind else { return None };
        let register =
            sides[0].parts().iter().find_map(|part| part.as_register()).filter(|_| is_plain_argument(test))?;
        Some(format!("its {} to be `{}`", self.parameters.get(register.index())?.name, self.quote(&sides[1])))
    }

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
        let (Account { mut facts, details }, statement) =
            (grounds.unwrap_or_default(), self.statement(test).facts.concat());
        facts.retain(|fact| *fact != statement);
        // A player is given one step of the way.
        let kept = if self.reader.is_plain() { usize::from(self.depth == 0) } else { facts.len() };
        let grounds = Some(list(facts.into_iter().take(kept), "and")).filter(|grounds| !grounds.is_empty());
        let grounds = grounds.map(|grounds| format!(", since {grounds}")).unwrap_or_default();
        Account { facts: vec![statement + &grounds], details }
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

    fn containment(&self, [inner, outer]: &[Expr; 2], holds: bool) -> Account {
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

    fn not_among(&self, value: Value, name: &str, among: &Expr) -> Account {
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
    fn search(&self, element: Register, [among, test]: &[Expr; 2], holds: bool) -> Account {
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
                (Some(_), true) => format!("{}, so it has no {missing}", self.holdings(among)),
                (Some(_), false) => format!("{}, and no {missing}", self.holdings(among)),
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

    fn search_of_sets(&self, element: Register, [among, test]: &[Expr; 2]) -> Account {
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

    fn is_holder(&self, value: &Expr) -> bool {
        self.is_formula && value.as_register() == Some(Register(0))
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
