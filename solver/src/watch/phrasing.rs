//! Any value or condition in English. It follows the words of the rule, and names whatever has a value that may be told.

use cardlaw_lang::english::{Claim, a, is_plural, list, plural, possessive, spaced};
use cardlaw_lang::ids::*;
use cardlaw_lang::program::*;
use cardlaw_lang::value::{Arithmetic, Order, Value};

use crate::tables::Tables;
use crate::watch::{Evaluator, Sight};

/// Wording for a text that is about no one position. What it has no words for is phrased as anywhere else.
pub trait Idioms {
    fn noun(&self, phraser: Phraser, value: &Expr) -> Option<String>;
    fn clause(&self, phraser: Phraser, test: &Expr, holds: bool) -> Option<String>;
}

#[derive(Clone, Copy)]
pub enum Setting<'p> {
    /// A position, in which names have values.
    Position(&'p Sight<'p>, &'p Evaluator<'p>),
    General(&'p dyn Idioms),
}

#[derive(Clone, Copy)]
pub struct Phraser<'p> {
    pub game: &'p Tables,
    pub setting: Setting<'p>,
    pub you: Option<Seat>,
    /// The registers that have no value here, a bit each.
    pub free: u32,
    /// The one of them that "it" means.
    pub it: Option<Register>,
}

/// Looks through the conversions that the checker adds.
pub fn as_written(value: &Expr) -> &Expr {
    match &value.kind {
        ExprKind::Unary(Unary::ToDecimal, inner) => as_written(inner),
        ExprKind::Unary(Unary::Position(_), inner) if inner.span == value.span => as_written(inner),
        ExprKind::Search { search: Search::Each, parts, .. } if parts[0].span == value.span => &parts[0],
        _ => value,
    }
}

/// "less than", for a comparison that comes out this way.
pub fn comparison(order: Order, holds: bool) -> &'static str {
    match (order, holds) {
        (Order::Less, true) | (Order::AtLeast, false) => "less than",
        (Order::Greater, true) | (Order::AtMost, false) => "more than",
        (Order::AtMost, true) | (Order::Greater, false) => "no more than",
        (Order::AtLeast, true) | (Order::Less, false) => "at least",
    }
}

/// "is" or "are", and their like, to go with a subject.
pub fn be(subject: &str, value: &Expr, schema: &Schema) -> &'static str {
    let is_several = match as_written(value).kind {
        ExprKind::Stored(id, _) | ExprKind::Computed(id, _) => is_plural(&schema.properties[id].term()),
        _ => value.ty.list,
    };
    if subject == "you" || is_several { "are" } else { "is" }
}

pub fn have(subject: &str) -> &'static str {
    if subject == "you" { "have" } else { "has" }
}

impl<'p> Phraser<'p> {
    pub fn new(sight: &'p Sight<'p>, eval: &'p Evaluator<'p>, you: Option<Seat>) -> Self {
        Phraser { game: eval.context.game, setting: Setting::Position(sight, eval), you, free: 0, it: None }
    }

    pub fn general(game: &'p Tables, idioms: &'p dyn Idioms) -> Self {
        Phraser { game, setting: Setting::General(idioms), you: None, free: !0, it: None }
    }

    /// The same, with no value for any name.
    pub fn unbound(self) -> Self {
        Phraser { free: !0, ..self }
    }

    fn schema(self) -> &'p Schema {
        self.game.schema()
    }

    fn sees(self, value: Value) -> bool {
        if let Setting::Position(sight, _) = self.setting { sight.sees(value) } else { true }
    }

    /// The same, for what is said of each element of a list.
    pub fn over(self, element: Register) -> Phraser<'p> {
        Phraser { free: self.free | element.bit(), it: Some(element), ..self }
    }

    /// What it comes to, if that can be told.
    fn known(self, value: &Expr) -> Option<String> {
        let Setting::Position(sight, eval) = self.setting else { return None };
        if value.registers() & self.free != 0 || sight.is_secret(eval, value) {
            return None;
        }
        let (values, game) = (eval.values(value), self.game);
        let is_told = |own: &Value| !own.is_empty() && own.entry().is_none() && self.sees(*own);
        let names = values.iter().map(|&own| game.term(own, value.ty.sort, self.you));
        ((1..=6).contains(&values.len()) && values.iter().all(is_told)).then(|| list(names, "and"))
    }

    pub fn noun_for(self, sort: Sort) -> String {
        match sort {
            Sort::Item(None) => "card".to_owned(),
            Sort::Zone => "place".to_owned(),
            Sort::State => "phase".to_owned(),
            _ => spaced(self.schema().sort_name(sort)).to_lowercase(),
        }
    }

    fn variable(self, value: &Expr) -> String {
        let name = self.game.program.sources.text(value.span);
        match value.as_register() {
            Some(register) if self.it == Some(register) && !value.ty.list => "it".to_owned(),
            Some(Register::THIS) => "this card".to_owned(),
            Some(Register::OWNER) => "this card's owner".to_owned(),
            _ if name == "Originator" => "the player".to_owned(),
            _ if name == "Other" => format!("the other {}", self.noun_for(value.ty.sort)),
            _ if !name.is_empty() && name.chars().all(char::is_alphanumeric) => {
                format!("the {}", spaced(name).to_lowercase())
            }
            _ if value.ty.list => format!("the {}", plural(&self.noun_for(value.ty.sort))),
            _ => format!("the {}", self.noun_for(value.ty.sort)),
        }
    }

    /// "Oak Arm's Weight", or "the Weight of the top card of the deck".
    fn of(self, holder: &Expr, member: &str) -> String {
        let name = self.phrase(holder);
        if name.contains(" of ") || name.contains(" where ") {
            format!("the {member} of {name}")
        } else {
            format!("{} {member}", possessive(&name))
        }
    }

    /// A list as a place, if it is the cards of one.
    fn place(self, among: &Expr) -> String {
        self.phrase(among.as_unary(Unary::Contents).unwrap_or(among))
    }

    /// What each element is measured by: "Points".
    fn measure(self, element: Register, body: &Expr) -> Option<String> {
        match &as_written(body).kind {
            ExprKind::Stored(id, holder) | ExprKind::Computed(id, holder) if holder.as_register() == Some(element) => {
                Some(self.schema().properties[*id].term())
            }
            _ => None,
        }
    }

    pub fn period(self, counter: CounterId, this_turn: bool) -> String {
        let game = self.game;
        match &game.code().counters[counter].since[..] {
            _ if this_turn => "this turn".to_owned(),
            [] => "in this game".to_owned(),
            states => {
                let names = states.iter().map(|&state| game.term(state.into(), Sort::State, None));
                format!("since {} began", list(names, "or"))
            }
        }
    }

    /// A noun phrase.
    pub fn phrase(self, value: &Expr) -> String {
        let value = as_written(value);
        let is_thing = !value.ty.list && matches!(value.ty.sort, Sort::Item(_) | Sort::Player | Sort::Zone);
        let is_name =
            matches!(value.kind, ExprKind::Variable(_) | ExprKind::Unary(Unary::Members | Unary::Reworded, _));
        (is_thing || is_name).then(|| self.known(value)).flatten().unwrap_or_else(|| self.noun(value))
    }

    /// What it is called, whatever it comes to.
    pub fn noun(self, value: &Expr) -> String {
        let (value, game) = (as_written(value), self.game);
        if let Setting::General(idioms) = self.setting
            && let Some(words) = idioms.noun(self, value)
        {
            return words;
        }
        match &value.kind {
            _ if self.schema().is_option(&game.program.sources, value) => {
                format!("the {}", spaced(game.program.sources.text(value.span)))
            }
            ExprKind::Constant(own) if !self.sees(*own) => self.schema().show(*own, value.ty.sort),
            ExprKind::Constant(own) => game.term(*own, value.ty.sort, self.you),
            ExprKind::Variable(_) => self.variable(value),
            ExprKind::Global(global) => match global {
                Global::ActivePlayer | Global::PlayerInTurn => "the active player".to_owned(),
                Global::DecidingPlayer => "the deciding player".to_owned(),
                Global::Phase => "the phase".to_owned(),
                Global::Done => "the last step".to_owned(),
                Global::Players => "the players".to_owned(),
                Global::Seat(seat) => seat.to_string(),
                Global::Every => format!("all the {}", plural(&self.noun_for(value.ty.sort))),
                Global::Copies(card) => format!("the copies of {}", self.schema().cards.name(*card)),
                Global::Stack => "the entries on the stack".to_owned(),
                Global::Source => "the card that is asking".to_owned(),
            },
            _ if value.ty == Type::BOOLEAN => format!("whether {}", self.clause(value, true)),
            ExprKind::Stored(id, holder) | ExprKind::Computed(id, holder) => match &self.schema().properties[*id] {
                property @ Property { holder: Holder::State, .. } => format!("the {}", property.term()),
                property => self.of(holder, &property.term()),
            },
            ExprKind::Unary(operator, inner) => self.unary(*operator, inner, value),
            ExprKind::Binary(operator, sides) => self.binary(*operator, sides),
            ExprKind::Search { search, element, parts } => self.search(*search, *element, parts),
            ExprKind::If(parts) => {
                format!(
                    "{} if {}, and otherwise {}",
                    self.phrase(&parts[1]),
                    self.clause(&parts[0], true),
                    self.phrase(&parts[2])
                )
            }
            ExprKind::List(elements) if elements.is_empty() => "nothing".to_owned(),
            ExprKind::List(elements) => list(elements.iter().map(|element| self.phrase(element)), "and"),
            ExprKind::History { counter, this_turn, .. } => {
                let name = plural(&game.operation_term(game.code().counters[*counter].operation));
                format!("the number of such {name} {}", self.period(*counter, *this_turn))
            }
            ExprKind::Former(member, card) => match &game.code().formers[*member].kind {
                ExprKind::Stored(id, _) | ExprKind::Computed(id, _) => {
                    self.of(card, &format!("former {}", self.schema().properties[*id].term()))
                }
                _ => format!("what {} was", self.phrase(card)),
            },
            ExprKind::Call(id, arguments) => {
                let name = spaced(self.schema().functions.name(*id));
                format!("the {name} of {}", list(arguments.iter().map(|own| self.place(own)), "and"))
            }
            ExprKind::Let(name, parts) => Phraser { free: self.free | name.bit(), ..self }.phrase(&parts[1]),
            _ => "its own value".to_owned(),
        }
    }

    fn unary(self, operator: Unary, inner: &Expr, whole: &Expr) -> String {
        let game = self.game;
        match operator {
            Unary::Location | Unary::LastLocation => self.of(inner, "place"),
            Unary::Controller => self.of(inner, "controller"),
            Unary::ZoneOwner => {
                inner.as_location().map_or_else(|| self.of(inner, "owner"), |card| self.of(card, "controller"))
            }
            Unary::Next => format!("the player after {}", self.phrase(inner)),
            Unary::Previous => format!("the player before {}", self.phrase(inner)),
            Unary::Zone(kind) => self.of(inner, &game.kind_term(kind)),
            Unary::Contents => format!("the cards in {}", self.phrase(inner)),
            Unary::Types => self.of(inner, "types"),
            Unary::Count => {
                format!("the number of {}", self.phrase(inner).trim_start_matches("all ").trim_start_matches("the "))
            }
            Unary::Top if let ExprKind::Global(Global::Copies(card)) = inner.kind => {
                self.schema().cards.name(card).to_owned()
            }
            Unary::Top | Unary::Bottom => {
                let (top, bottom) = if inner.as_unary(Unary::Contents).is_some() {
                    ("top card", "bottom card")
                } else {
                    ("first", "last")
                };
                format!("the {} of {}", if operator == Unary::Top { top } else { bottom }, self.place(inner))
            }
            Unary::Position(_) => format!("the position of {}", self.phrase(inner)),
            Unary::Team => self.of(inner, "team"),
            Unary::Seat => self.of(inner, "seat"),
            Unary::ZoneTag => self.of(inner, &self.noun_for(whole.ty.sort)),
            Unary::OfEntry(EntryPart::Originator) => self.of(inner, "player"),
            Unary::OfEntry(EntryPart::Name) => self.of(inner, "name"),
            Unary::OfEntry(EntryPart::Targets | EntryPart::Aims) => self.of(inner, "targets"),
            Unary::OfEntry(_) => self.of(inner, &self.noun_for(whole.ty.sort)),
            Unary::Floor => format!("{}, rounded down", self.phrase(inner)),
            Unary::Subsets => format!("the sets of {}", self.phrase(inner)),
            Unary::Members => self.variable(whole),
            _ => self.phrase(inner),
        }
    }

    fn binary(self, operator: Binary, [left, right]: &[Expr; 2]) -> String {
        let (one, other) = (self.phrase(left), self.phrase(right));
        match operator {
            Binary::Arithmetic(Arithmetic::Add) => format!("{one} plus {other}"),
            Binary::Arithmetic(Arithmetic::Subtract) => format!("{one} minus {other}"),
            Binary::Arithmetic(Arithmetic::Multiply) => format!("{one} times {other}"),
            Binary::Arithmetic(Arithmetic::Divide) => format!("{one} divided by {other}"),
            Binary::Arithmetic(Arithmetic::Remainder) => format!("what is left when {one} is divided by {other}"),
            Binary::Take => format!("the first {other} of {one}"),
            Binary::Range => format!("the numbers from {one} to {other}"),
            Binary::Onward => format!("the player {other} seats after {one}"),
            Binary::ZoneFor => format!("{one} for {other}"),
            Binary::Subsets => format!("the sets of {other} of {one}"),
            Binary::Join => format!("{one} together with {other}"),
            Binary::Without => format!("{one} without {other}"),
            Binary::At => format!("number {other} of {one}"),
            Binary::Depth => self.of(left, "depth"),
            _ => one,
        }
    }

    fn search(self, search: Search, element: Register, [among, body]: &[Expr; 2]) -> String {
        let (all, inner, measure) = (self.phrase(among), self.over(element), self.measure(element, body));
        let measured = |which: &str| match &measure {
            Some(measure) => format!("the {which} {measure} of {all}"),
            None if body.as_register() == Some(element) => format!("the {which} of {all}"),
            None => format!("the {which}, over {all}, of {}", inner.phrase(body)),
        };
        let by = || measure.clone().unwrap_or_else(|| inner.phrase(body));
        match search {
            Search::Where | Search::Any => format!("{all} where {}", inner.clause(body, true)),
            Search::Sum => measured("total"),
            Search::Max => measured("highest"),
            Search::Min => measured("lowest"),
            Search::Highest => format!("the one of {all} with the highest {}", by()),
            Search::Lowest => format!("the one of {all} with the lowest {}", by()),
            Search::Distinct => format!("the different {} among {all}", plural(&by())),
            Search::Each => format!("the {} of each of {all}", by()),
            Search::Sorted => format!("{all} in order of {}", by()),
            Search::Groups => format!("the groups of {all} by {}", by()),
            Search::Reversed => format!("{all} in reverse"),
        }
    }

    /// What a relation or a Boolean function says of its arguments.
    pub fn claim(name: &str, arguments: &[String], holds: bool) -> String {
        let claim = Claim::of(name, arguments.is_empty());
        match arguments {
            [] => claim.about(None, holds.into()),
            [only] => claim.about(Some(only), holds.into()),
            [first, rest @ ..] if claim.takes_object() => {
                format!("{} {}", claim.about(Some(first), holds.into()), list(rest.iter().cloned(), "and"))
            }
            _ => format!("{} {}", list(arguments.iter().cloned(), "and"), claim.predicate(holds.into(), true)),
        }
    }

    /// A clause that says that `test` comes out this way.
    pub fn clause(self, test: &Expr, holds: bool) -> String {
        if let Setting::General(idioms) = self.setting
            && let Some(words) = idioms.clause(self, test, holds)
        {
            return words;
        }
        let (game, not) = (self.game, if holds { "" } else { " not" });
        let is = |subject: &Expr, rest: String| {
            let name = self.phrase(subject);
            format!("{name} {}{not} {rest}", be(&name, subject, self.schema()))
        };
        let joined = |parts: &[Expr], joiner: &str| {
            let clauses: Vec<String> = parts.iter().map(|part| self.clause(part, holds)).collect();
            if clauses.is_empty() { "it is always so".to_owned() } else { clauses.join(joiner) }
        };
        match &test.kind {
            ExprKind::Unary(Unary::Not, inner) => self.clause(inner, !holds),
            ExprKind::And(parts) => joined(parts, if holds { " and " } else { " or " }),
            ExprKind::Or(parts) => joined(parts, if holds { " or " } else { " and " }),
            _ if self.schema().is_option(&game.program.sources, test) => {
                format!(
                    "the option {} is {}",
                    spaced(game.program.sources.text(test.span)),
                    if holds { "on" } else { "off" }
                )
            }
            ExprKind::Constant(value) => {
                format!("it is {} so", if (*value == Value::TRUE) == holds { "always" } else { "never" })
            }
            ExprKind::Stored(id, holder) | ExprKind::Computed(id, holder) => {
                let property = &self.schema().properties[*id];
                property
                    .claim()
                    .about((property.holder != Holder::State).then(|| self.phrase(holder)).as_deref(), holds.into())
            }
            ExprKind::Call(id, arguments) => {
                let names: Vec<String> = arguments.iter().map(|own| self.place(own)).collect();
                let (name, is_several) =
                    (self.schema().functions.name(*id), matches!(&arguments[..], [only] if only.ty.list));
                match &names[..] {
                    [only] if is_several && only.contains(" and ") => {
                        format!("{only} {}", Claim::of(name, false).predicate(holds.into(), true))
                    }
                    _ => Self::claim(name, &names, holds),
                }
            }
            ExprKind::Related(relation, arguments) => {
                let name = |own: &Option<Expr>| own.as_ref().map_or("something".to_owned(), |own| self.phrase(own));
                Self::claim(
                    self.schema().relations.name(*relation),
                    &arguments.iter().map(name).collect::<Vec<_>>(),
                    holds,
                )
            }
            ExprKind::Possible(operation, _) => {
                format!("such {} is{not} possible", a(&game.operation_term(*operation)))
            }
            ExprKind::Search { element, parts, .. } if let ExprKind::Global(Global::Copies(card)) = parts[0].kind => {
                format!("for {}, {}", self.schema().cards.name(card), self.over(*element).clause(&parts[1], holds))
            }
            ExprKind::Search { element, parts, .. } => {
                let (how_many, test) =
                    (if holds { "one" } else { "none" }, self.over(*element).clause(&parts[1], true));
                format!("among {} there is {how_many} where {test}", self.phrase(&parts[0]))
            }
            ExprKind::If(parts) => {
                let [yes, no] = [&parts[1], &parts[2]].map(|part| self.clause(part, holds));
                format!("{yes} if {}, and otherwise {no}", self.clause(&parts[0], true))
            }
            ExprKind::Let(name, parts) => Phraser { free: self.free | name.bit(), ..self }.clause(&parts[1], holds),
            ExprKind::Unary(Unary::IsEmpty, among) => match among.as_unary(Unary::Contents) {
                Some(zone) => is(zone, "empty".to_owned()),
                None => format!("there are {} of {}", if holds { "none" } else { "some" }, self.phrase(among)),
            },
            ExprKind::Unary(Unary::IsOf(sort), subject) => is(subject, a(&self.noun_for(*sort))),
            ExprKind::Unary(Unary::HasZoneType(tag), zone) => is(zone, a(&game.term((*tag).into(), Sort::Any, None))),
            ExprKind::Unary(Unary::IsGone, card) => is(card, "gone".to_owned()),
            ExprKind::Unary(Unary::OfEntry(EntryPart::IsTrigger), entry) => is(entry, "a trigger".to_owned()),
            ExprKind::Unary(Unary::OfEntry(EntryPart::IsCopy), entry) => is(entry, "a copy".to_owned()),
            ExprKind::Unary(Unary::OfEntry(EntryPart::IsFrom(operation)), entry) => {
                is(entry, format!("from {}", a(&game.operation_term(*operation))))
            }
            ExprKind::Binary(Binary::HasType, sides) if sides[1].as_constant().is_none() => {
                is(&sides[0], format!("of the type given by {}", self.phrase(&sides[1])))
            }
            ExprKind::Binary(Binary::HasType, sides) => is(&sides[0], a(&self.phrase(&sides[1]))),
            ExprKind::Binary(Binary::IsWithin, sides) => {
                is(sides[0].as_location().unwrap_or(&sides[0]), format!("in {}", self.phrase(&sides[1])))
            }
            ExprKind::Binary(Binary::HasOption, sides) => {
                format!("{} has {} effect to use", self.phrase(&sides[0]), if holds { "an" } else { "no" })
            }
            ExprKind::Binary(Binary::IsAmong, sides) => match &sides[1].kind {
                ExprKind::List(elements) => is(&sides[0], list(elements.iter().map(|own| self.phrase(own)), "or")),
                ExprKind::Stored(_, holder) | ExprKind::Computed(_, holder)
                    if matches!(sides[0].ty.sort, Sort::Tag(_)) && holder.ty.is_item() =>
                {
                    format!("{} has{} {}", self.phrase(holder), if holds { "" } else { " no" }, self.phrase(&sides[0]))
                }
                _ => is(&sides[0], format!("one of {}", self.phrase(&sides[1]))),
            },
            ExprKind::Binary(Binary::Order(order) | Binary::InOrder(Some(order)), sides) => {
                let name = self.phrase(&sides[0]);
                format!(
                    "{name} {} {} {}",
                    be(&name, &sides[0], self.schema()),
                    comparison(*order, holds),
                    self.phrase(&sides[1])
                )
            }
            ExprKind::Binary(_, sides) => match (&sides[0].kind, sides[1].as_constant()) {
                (ExprKind::Global(Global::Phase), _) => format!("it is{not} {}", self.phrase(&sides[1])),
                (ExprKind::Stored(PropertyId::NAME, card), _) => is(card, self.phrase(&sides[1])),
                (_, Some(Value::EMPTY)) => {
                    format!("{} is{} set", self.phrase(&sides[0]), if holds { " not" } else { "" })
                }
                (_, Some(truth)) if sides[0].ty == Type::BOOLEAN => {
                    self.clause(&sides[0], (truth == Value::TRUE) == holds)
                }
                _ if sides[0].ty == Type::BOOLEAN => {
                    let [one, other] = sides.each_ref().map(|side| self.clause(side, true));
                    format!("{one} just when {}", if holds { other } else { self.clause(&sides[1], false) })
                }
                _ => is(&sides[0], self.phrase(&sides[1])),
            },
            ExprKind::Former(_, card) => format!("it was{not} so of {}", self.phrase(card)),
            _ => format!("{} is{not} so", self.variable(test)),
        }
    }
}
