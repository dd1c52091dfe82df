//! How a rulebook says a value, where that differs from how one position is explained.

use cardlaw_lang::english::{plural, spaced};
use cardlaw_lang::ids::*;
use cardlaw_lang::program::*;
use cardlaw_lang::value::{Arithmetic, DECIMAL_SCALE, Value};

use super::descriptions::zones_of;
use super::scope::{Mention, Scope, YOU, belonging};
use crate::watch::phrasing::{Idioms, Phraser, as_written};

/// "a, b and c", however many there are.
pub fn joined(mut entries: Vec<String>, joiner: &str) -> String {
    match entries.pop() {
        Some(last) if entries.is_empty() => last,
        Some(last) => format!("{} {joiner} {last}", entries.join(", ")),
        None => String::new(),
    }
}

/// How tightly an operator binds, if the value is a sum or a product.
fn binding(value: &Expr) -> Option<u8> {
    match as_written(value).kind {
        ExprKind::Binary(Binary::Arithmetic(Arithmetic::Add | Arithmetic::Subtract), _) => Some(1),
        // These end in "rounded down", or start with "the remainder of".
        ExprKind::Binary(Binary::Arithmetic(Arithmetic::Divide | Arithmetic::Remainder), _) => Some(0),
        ExprKind::Binary(Binary::Arithmetic(_), _) => Some(2),
        ExprKind::If(_) | ExprKind::Let(..) | ExprKind::Binary(Binary::OrElse | Binary::Without, _) => Some(0),
        ExprKind::Search { .. } | ExprKind::Call(..) | ExprKind::Unary(Unary::Floor, _) => Some(1),
        _ => None,
    }
}

impl Scope<'_> {
    /// A card's name, with its values if they are all that is printed on it: "2C (Two, Clubs)".
    pub fn card_with_values(&self, card: CardId) -> String {
        let (schema, name) = (self.book.schema(), self.book.schema().cards.name(card));
        let values = schema.cards[card].values.iter().filter(|(id, _)| *id != PropertyId::NAME);
        let tag =
            |values: &[Value]| Some(spaced(schema.tags.name(values.first().filter(|_| values.len() == 1)?.tag()?)));
        match values.map(|(_, values)| tag(values)).collect::<Option<Vec<String>>>() {
            Some(tags) if !tags.iter().all(|tag| name.contains(tag)) => format!("{name} ({})", tags.join(", ")),
            _ => name.to_owned(),
        }
    }

    pub fn card_name(&self, card: CardId) -> String {
        let (name, full) = (self.book.schema().cards.name(card), self.card_with_values(card));
        let is_code = self.book.schema().cards[card].values.len() > 2;
        if name == full || !is_code { name.to_owned() } else { format!("the {full}") }
    }

    pub fn spanning(&self, zone: &Expr) -> Option<String> {
        let zone = zone.as_constant()?.zone().filter(|&zone| self.book.schema().spans_seats(zone))?;
        Some(self.book.zone(self.book.schema().zones[zone].kind))
    }

    /// A zone, as somewhere that one card may be.
    pub fn anywhere_in(&self, phraser: Phraser, zone: &Expr) -> String {
        self.spanning(zone).map_or_else(|| phraser.phrase(zone), |term| format!("any player's {term}"))
    }

    fn constant(&self, value: &Expr, own: Value) -> String {
        let (game, schema) = (self.book.game, self.book.schema());
        let term = |zone: ZoneId| self.book.zone(schema.zones[zone].kind);
        match (own.seat(), own.zone(), own.item()) {
            (Some(_), ..) if schema.most_players == 1 => YOU.to_owned(),
            (Some(seat), ..) => format!("player {}", seat.index() + 1),
            (_, Some(zone), _) if schema.spans_seats(zone) => format!("all players' {}", plural(&term(zone))),
            (_, Some(zone), _) if let Some(seat) = schema.zones[zone].owner => {
                belonging(&self.constant(value, seat.into()), &term(zone))
            }
            (_, Some(zone), _) if Some(zone) != schema.outside => format!("the {}", term(zone)),
            _ if value.ty == Type::DECIMAL && own.number().is_some_and(|own| own % DECIMAL_SCALE == 0) => {
                (own.number().unwrap_or_default() / DECIMAL_SCALE).to_string()
            }
            (.., Some(item)) => self.card_name(schema.card_of(item)),
            _ if own == Value::TRUE => "yes".to_owned(),
            _ if own == Value::FALSE => "no".to_owned(),
            _ => game.term(own, value.ty.sort, None),
        }
    }

    pub fn operand(&self, phraser: Phraser, value: &Expr, least: u8) -> String {
        // A long phrase would swallow what follows it.
        let words = phraser.phrase(value);
        let is_loose = binding(value).map_or(words.split(' ').count() > 9, |own| own < least);
        if is_loose { format!("({words})") } else { words }
    }

    /// A number that more words will follow.
    pub fn amount(&self, value: &Expr) -> String {
        match self.simplify(value) {
            value @ Expr { kind: ExprKind::If(_), .. } => format!("({})", self.say(&value)),
            value => self.say(&value),
        }
    }

    fn arithmetic(&self, phraser: Phraser, operator: Arithmetic, [left, right]: &[Expr; 2]) -> String {
        let tight = if matches!(operator, Arithmetic::Add | Arithmetic::Subtract) { 1 } else { 2 };
        // Even a product goes in brackets inside a sum.
        let one = match binding(left) {
            Some(own) if own == tight && matches!(as_written(left).kind, ExprKind::Binary(..)) => phraser.phrase(left),
            _ => self.operand(phraser, left, 3),
        };
        let other = self.operand(phraser, right, 3);
        match operator {
            Arithmetic::Add => format!("{one} plus {other}"),
            Arithmetic::Subtract => format!("{one} minus {other}"),
            Arithmetic::Multiply | Arithmetic::MultiplyDecimals => format!("{one} times {other}"),
            Arithmetic::Divide => format!("{one} divided by {other}, rounded down"),
            Arithmetic::DivideDecimals => format!("{one} divided by {other}"),
            Arithmetic::Remainder => format!("the remainder of {one} divided by {other}"),
        }
    }

    fn choice(&self, phraser: Phraser, mut value: &Expr) -> String {
        let mut cases = Vec::new();
        while let ExprKind::If(parts) = &as_written(value).kind {
            cases.push(format!("{} if {}", self.operand(phraser, &parts[1], 1), phraser.clause(&parts[0], true)));
            value = &parts[2];
        }
        let stop = if cases.len() > 1 { ";" } else { "," };
        format!("{}{stop} and otherwise {}", cases.join("; or else "), phraser.phrase(value))
    }

    fn unary(&self, phraser: Phraser, operator: Unary, inner: &Expr) -> Option<String> {
        let of = |thing: &str| self.of(phraser, inner, thing);
        Some(match operator {
            Unary::Zone(kind) => {
                // "Your left arm" needs no word of the play area that it is in.
                let owner = std::iter::successors(Some(inner), |own| match &own.kind {
                    ExprKind::Unary(Unary::Zone(_), outer) => Some(&**outer),
                    _ => None,
                });
                self.of(phraser, owner.last()?, &self.book.zone(kind))
            }
            Unary::Count => format!("the number of {}", self.elements(phraser, inner, None).words(true)),
            Unary::Next if inner.kind == ExprKind::Global(Global::PlayerInTurn) => "the next player".to_owned(),
            Unary::Controller => format!("the player who controls {}", phraser.phrase(inner)),
            Unary::ZoneOwner => format!("the player who has {}", phraser.phrase(inner.as_location()?)),
            Unary::Location | Unary::LastLocation => format!("the place where {} is", phraser.phrase(inner)),
            Unary::Position(set) => {
                let name = spaced(self.book.schema().tag_sets.name(set));
                format!("the number of {} in the order of {}", phraser.phrase(inner), plural(&name))
            }
            Unary::Top if inner.kind == ExprKind::Global(Global::Stack) => "the top entry of the stack".to_owned(),
            Unary::Seat => of("seat number"),
            Unary::Top if let ExprKind::Global(Global::Copies(card)) = inner.kind => self.card_name(card),
            Unary::Subsets => format!("the sets that can be made of {}", phraser.phrase(inner)),
            Unary::Floor => format!("{}, rounded down", self.operand(phraser, inner, 3)),
            Unary::Members => phraser.phrase(inner),
            _ => return None,
        })
    }

    fn binary(&self, phraser: Phraser, operator: Binary, sides: &[Expr; 2], whole: &Expr) -> Option<String> {
        let [left, right] = sides;
        Some(match operator {
            Binary::Arithmetic(operator) => self.arithmetic(phraser, operator, sides),
            Binary::OrElse if let ExprKind::Stored(PropertyId::OWNER, card) = &left.kind => {
                belonging(&phraser.phrase(card), "owner")
            }
            Binary::OrElse => format!("{} (or failing that, {})", phraser.phrase(left), phraser.phrase(right)),
            Binary::Without => format!("{}, leaving out {}", phraser.phrase(left), self.operand(phraser, right, 1)),
            Binary::Subsets => format!("the sets of {} of {}", self.operand(phraser, right, 3), phraser.phrase(left)),
            Binary::Join if let Some(zones) = zones_of(whole) => {
                format!("the cards in {}", joined(zones.into_iter().map(|zone| phraser.phrase(zone)).collect(), "and"))
            }
            Binary::Take => {
                let (noun, number) = (plural(&self.book.noun(left.ty.sort)), self.operand(phraser, right, 3));
                match (left.as_unary(Unary::Contents), right.as_constant()) {
                    (Some(zone), Some(_)) => format!("the top {number} {noun} of {}", phraser.phrase(zone)),
                    (Some(zone), None) => {
                        format!("as many {noun} from the top of {} as {number}", phraser.phrase(zone))
                    }
                    (None, Some(_)) => format!("the first {number} of {}", phraser.phrase(left)),
                    (None, None) => format!("as many of {} as {number}", phraser.phrase(left)),
                }
            }
            Binary::Onward if let Some(seats @ 2..) = right.as_constant().and_then(Value::number) => {
                format!("the player {seats} seats after {}", phraser.phrase(left))
            }
            Binary::Onward => {
                format!("the player who sits as many seats after {} as {}", phraser.phrase(left), phraser.phrase(right))
            }
            Binary::At if right.as_constant().is_some() => {
                format!("number {} of {}", phraser.phrase(right), phraser.phrase(left))
            }
            Binary::At => {
                format!("the one of {} whose place from the top is {}", phraser.phrase(left), phraser.phrase(right))
            }
            Binary::Depth => format!("the number of cards that lie on {}", phraser.phrase(left)),
            _ => return None,
        })
    }

    fn search(
        &self,
        phraser: Phraser,
        search: Search,
        element: Register,
        parts: &[Expr; 2],
        whole: &Expr,
    ) -> Option<String> {
        let [among, body] = parts;
        if let (Search::Min | Search::Max, ExprKind::List(values), true) =
            (search, &among.kind, body.as_register() == Some(element))
        {
            let values = values.iter().map(|value| self.operand(phraser, value, 3)).collect();
            return Some(format!(
                "the {} of {}",
                if search == Search::Min { "least" } else { "greatest" },
                joined(values, "and")
            ));
        }
        let (all, each) = (|| self.operand(phraser, among, 1), || self.elements(phraser, among, None).words(false));
        let (term, is_itself) = (self.measure(element, body), as_written(body).as_register() == Some(element));
        let measure = || {
            let scope = self.naming(element, body, among.ty.sort);
            let inner =
                Phraser { it: Some(element).filter(|_| scope.is_none()), ..scope.as_ref().unwrap_or(self).phraser() };
            match &body.kind {
                ExprKind::List(keys) => {
                    keys.iter().map(|key| self.operand(inner, key, 1)).collect::<Vec<_>>().join(", and then ")
                }
                _ => inner.phrase(body),
            }
        };
        let which = match search {
            Search::Sum => "total",
            Search::Max | Search::Highest => "highest",
            _ => "lowest",
        };
        Some(match (search, term) {
            (Search::Where, _) | (Search::Distinct | Search::Groups, Some(_)) => {
                format!("all the {}", self.elements(phraser, whole, None).words(true))
            }
            (Search::Sum | Search::Min | Search::Max, Some(term)) => format!("the {which} {term} of {}", all()),
            (Search::Sum | Search::Min | Search::Max, _) if is_itself => format!("the {which} of {}", all()),
            (Search::Sum | Search::Min | Search::Max, _) => {
                format!("the {which}, over each {}, of {}", each(), measure())
            }
            (Search::Highest | Search::Lowest, Some(term)) => format!("the first {} with the {which} {term}", each()),
            (Search::Highest | Search::Lowest, _) => format!("the first {} that is {which} (by {})", each(), measure()),
            (Search::Distinct, _) if is_itself => format!("{}, each only once", all()),
            (Search::Distinct, _) => format!("the different values, over each {}, of {}", each(), measure()),
            (Search::Each, Some(term)) => format!("the {term} of each of {}", all()),
            (Search::Each, _) => format!("a list that has, for each {}, {}", each(), measure()),
            (Search::Sorted, _) if is_itself => format!("{}, from the lowest up", all()),
            (Search::Sorted, term) => format!("{}, from the lowest up by {}", all(), term.unwrap_or_else(measure)),
            (Search::Groups, _) => format!("the sets of {} that agree in {}", all(), measure()),
            (Search::Reversed, _) => format!("({}) in reverse", phraser.phrase(among)),
            (Search::Any, _) => return None,
        })
    }

    pub fn arguments(&self, phraser: Phraser, arguments: &[Expr]) -> Vec<String> {
        let say = |own: &Expr| match own.kind {
            ExprKind::Binary(Binary::Join, _) | ExprKind::List(_) => format!("({})", phraser.phrase(own)),
            _ => self.operand(phraser, own, 2),
        };
        arguments.iter().map(say).collect()
    }

    pub fn note_mention(&self, value: &Expr) {
        match value.kind {
            ExprKind::Stored(id, _) | ExprKind::Computed(id, _) => self.book.mention(Mention::Property(id)),
            ExprKind::Call(id, _) => self.book.mention(Mention::Function(id)),
            ExprKind::Related(id, _) => self.book.mention(Mention::Relation(id)),
            _ => {}
        }
    }

    /// A value that a function names, and then what is said of it.
    pub fn given(
        &self,
        phraser: Phraser,
        name: Register,
        [value, body]: &[Expr; 2],
        say: impl Fn(Phraser, &Expr) -> String,
    ) -> String {
        let read = body.parts().into_iter().find(|part| part.as_register() == Some(name));
        let Some(word) = read.map(|part| self.written(part).unwrap_or_else(|| "value".to_owned())) else {
            return say(phraser, body);
        };
        let mut inner = self.clone();
        inner.name_register(name, format!("the {word}"));
        format!(
            "(calling {} the {word}) {}",
            phraser.phrase(value),
            say(Phraser { it: phraser.it, ..inner.phraser() }, body)
        )
    }
    pub fn noun_for(&self, phraser: Phraser, value: &Expr) -> Option<String> {
        self.note_mention(value);
        let schema = self.book.schema();
        Some(match &value.kind {
            ExprKind::Constant(own) => self.constant(value, *own),
            ExprKind::Variable(_) if value.as_register() == phraser.it && phraser.it.is_some() => "it".to_owned(),
            ExprKind::Global(Global::ActivePlayer) => self.book.active_player().to_owned(),
            ExprKind::Global(Global::Source) => "the card that has a player choose".to_owned(),
            ExprKind::Call(id, arguments) if value.ty != Type::BOOLEAN => {
                format!(
                    "the {} of {}",
                    spaced(schema.functions.name(*id)),
                    joined(self.arguments(phraser, arguments), "and")
                )
            }
            ExprKind::Variable(variable) => match (self.name_of(*variable), self.written(value)) {
                (Some(name), _) => name.to_owned(),
                (_, Some(word)) if word == "other" => format!("the other {}", self.book.noun(value.ty.sort)),
                (_, Some(word)) => format!("the {word}"),
                _ => return None,
            },
            ExprKind::Global(Global::Seat(seat)) => self.constant(value, (*seat).into()),
            ExprKind::Global(Global::Copies(card)) => self.card_name(*card),
            _ if value.ty == Type::BOOLEAN => return None,
            ExprKind::Stored(id, holder) | ExprKind::Computed(id, holder) => match schema.properties[*id].holder {
                Holder::State => format!("the {}", self.book.term(*id)),
                _ => self.of(phraser, holder, &self.book.term(*id)),
            },
            ExprKind::Unary(operator, inner) => self.unary(phraser, *operator, inner)?,
            ExprKind::Binary(operator, sides) => self.binary(phraser, *operator, sides, value)?,
            ExprKind::Search { search, element, parts } => self.search(phraser, *search, *element, parts, value)?,
            ExprKind::If(_) => self.choice(phraser, value),
            ExprKind::List(elements) if !elements.is_empty() => {
                joined(elements.iter().map(|own| self.operand(phraser, own, 1)).collect(), "and")
            }
            ExprKind::History { .. } => self.history_count(phraser, value)?,
            ExprKind::Let(name, parts) => self.given(phraser, *name, parts, |phraser, body| phraser.phrase(body)),
            ExprKind::ByCard(_, formulas) => {
                format!("what the card says, and otherwise {}", phraser.phrase(formulas.last()?))
            }
            ExprKind::Former(member, card) if self.book.code().formers[*member].as_location().is_some() => {
                format!("the place that {} came from", phraser.phrase(card))
            }
            ExprKind::Former(member, card) => {
                let mut inner = self.clone();
                inner.name_register(Register(0), phraser.phrase(card));
                format!("{} before it last moved", inner.say(&self.book.code().formers[*member]))
            }
            _ => return None,
        })
    }
}

impl Idioms for Scope<'_> {
    fn noun(&self, phraser: Phraser, value: &Expr) -> Option<String> {
        self.noun_for(phraser, value)
    }

    fn clause(&self, phraser: Phraser, test: &Expr, holds: bool) -> Option<String> {
        self.clause_for(phraser, test, holds)
    }
}
