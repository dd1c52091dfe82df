//! Types, zones and values, written as a designer would write them.

use super::expr::{Expr, ExprKind};
use super::properties::Parameter;
use super::schema::Schema;
use super::types::{Sort, Type};
use crate::english;
use crate::ids::*;
use crate::source::SourceMap;
use crate::value::{Value, show_decimal};

impl std::fmt::Display for Seat {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "P{}", self.0 + 1)
    }
}

impl Seat {
    /// Reads `P1`, `P2` and so on.
    pub fn parse(name: &str) -> Option<Seat> {
        let digits =
            name.strip_prefix('P').filter(|digits| digits.starts_with(|c: char| c.is_ascii_digit() && c != '0'))?;
        Some(Seat(digits.parse::<u32>().ok()? - 1))
    }
}

impl Schema {
    pub fn sort_name(&self, sort: Sort) -> &str {
        match sort {
            Sort::Number => "Number",
            Sort::Decimal => "Decimal",
            Sort::Text | Sort::ZoneName => "Text",
            Sort::Boolean => "Boolean",
            Sort::Tag(Some(set)) => self.tag_sets.name(set),
            Sort::Tag(None) => "Tag",
            Sort::Player => "Player",
            Sort::Item(Some(kind)) => self.kinds.name(kind),
            Sort::Item(None) => "Item",
            Sort::Zone => "CardGroup",
            Sort::State => "State",
            Sort::Entry => "Entry",
            Sort::List(_) => "Set",
            Sort::Any | Sort::Broken => "value",
        }
    }

    /// "a Number", "a list of Item".
    pub fn describe_type(&self, ty: Type) -> String {
        match ty {
            Type { sort: Sort::List(inner), .. } => format!("a list of lists of {}", self.sort_name(inner.sort())),
            Type { sort, list: true } => format!("a list of {}", self.sort_name(sort)),
            Type::ZONE => "a zone (CardGroup)".to_owned(),
            Type::TEXT => "Text".to_owned(),
            Type { sort, .. } => english::a(self.sort_name(sort)),
        }
    }

    /// `Move(Originator, Card, Reason, Source, Destination)`.
    pub fn signature(name: &str, parameters: &[Parameter]) -> String {
        format!("{name}({})", parameters.iter().map(|parameter| &*parameter.name).collect::<Vec<_>>().join(", "))
    }

    /// `Deadwood(Cards)`.
    pub fn function_signature(&self, id: FunctionId) -> String {
        let names: Vec<&str> = self.functions[id].parameters.iter().map(|(name, _)| &**name).collect();
        format!("{}({})", self.functions.name(id), names.join(", "))
    }

    /// The names from the outermost zone down to `kind`.
    pub fn zone_names(&self, kind: ZoneKindId) -> Vec<&str> {
        let mut names: Vec<&str> = self.zone_lineage(kind).map(|kind| self.zone_kinds.name(kind)).collect();
        // `Pile(Hearts)` has its parent's name in its own.
        if self.zone_kinds[kind].tag.is_some() {
            names.remove(1);
        }
        names.reverse();
        names
    }

    /// `P1.PlayArea.Head`, `State.General.Discard`, `*.Hand`.
    pub fn zone_path(&self, zone: ZoneId) -> String {
        let start = match self.zones[zone].owner {
            _ if zone == ZoneId::INPUT || Some(zone) == self.outside => {
                return self.zone_kinds.name(self.zones[zone].kind).to_owned();
            }
            Some(seat) => seat.to_string(),
            None if self.spans_seats(zone) => "*".to_owned(),
            None => "State.General".to_owned(),
        };
        format!("{start}.{}", self.zone_names(self.zones[zone].kind).join("."))
    }

    /// Whether a value is written as an option's name. Options become constants at load, so only the source can tell.
    pub fn is_option(&self, sources: &SourceMap, value: &Expr) -> bool {
        self.options.find(sources.text(value.span)).is_some()
    }

    pub fn reads_option(&self, sources: &SourceMap, value: &Expr) -> bool {
        value.parts().iter().any(|part| self.is_option(sources, part))
    }

    /// Whether a test is `Card.IsFaceDown`, of a card that has a name.
    pub fn is_face_down_test(&self, test: &Expr) -> bool {
        matches!(&test.kind, ExprKind::Stored(id, card) if Some(*id) == self.face_down && card.as_register().is_some())
    }

    pub fn item_name(&self, item: ItemId) -> &str {
        self.cards.name(self.card_of(item))
    }

    /// A value with no quotes around it. Only a decimal needs its `sort` to be told from a number.
    pub fn show(&self, value: Value, sort: Sort) -> String {
        let number =
            value.number().map(|number| if sort == Sort::Decimal { show_decimal(number) } else { number.to_string() });
        let text = value.text().filter(|text| text.index() < self.texts.len()).map(|text| self.texts.name(text));
        let name = text
            .or_else(|| Some(self.item_name(value.item()?)))
            .or_else(|| Some(self.tags.name(value.tag()?)))
            .or_else(|| value.entry().map(|_| "an entry"))
            .or_else(|| value.set().map(|_| "a set"))
            .or_else(|| Some(self.states.name(value.state()?)));
        number
            .or_else(|| name.map(str::to_owned))
            .or_else(|| Some(value.seat()?.to_string()))
            .or_else(|| Some(self.zone_path(value.zone()?)))
            .unwrap_or_else(|| if value.is_empty() { "empty".to_owned() } else { (value == Value::TRUE).to_string() })
    }

    pub fn show_score(&self, steps: i64) -> String {
        let (score, value) = (&self.properties[PropertyId::SCORE], Value::from_number(steps).into());
        score.rounded(value).unwrap_or_else(|| self.show(value, score.ty.sort))
    }

    /// A value as it is written in a rule or a move.
    pub fn spell(&self, value: Value, sort: Sort) -> String {
        let shown = self.show(value, sort);
        if value.item().is_none() && value.text().is_none() {
            return shown;
        }
        quoted(&shown)
    }
}

/// A text as it is written in a rule.
pub fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}

/// "from 0 to 9", or "from 0 up".
pub fn describe_range(range: &std::ops::RangeInclusive<i64>) -> String {
    match *range.end() {
        i64::MAX => format!("from {} up", range.start()),
        end => format!("from {} to {end}", range.start()),
    }
}

/// The lists that a list of lists holds.
pub fn sets_in(flat: &[Value]) -> impl DoubleEndedIterator<Item = &[Value]> {
    flat.split_inclusive(|value| value.is_empty()).map(|set| &set[..set.len() - 1])
}
