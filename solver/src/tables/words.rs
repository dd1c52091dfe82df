//! Names for a game's zones and sentences.

use cardlaw_lang::english::{possessive, spaced};
use cardlaw_lang::ids::*;
use cardlaw_lang::program::*;
use cardlaw_lang::source::Span;
use cardlaw_lang::value::Value;

use super::Tables;

impl Tables {
    /// "P1's Hand", "the Discard".
    pub(crate) fn zone_words(&self, zone: ZoneId) -> String {
        let schema = self.schema();
        let name = schema.zone_kinds.name(schema.zones[zone].kind);
        match schema.zones[zone].owner {
            Some(seat) => format!("{seat}'s {name}"),
            None if schema.spans_seats(zone) => format!("any player's {name}"),
            None if zone == ZoneId::INPUT || Some(zone) == schema.outside => name.to_owned(),
            None => format!("the {name}"),
        }
    }

    /// A value as a sentence has it, with none of the language's spelling. `you` is whom the sentence speaks to.
    pub(crate) fn term(&self, value: Value, sort: Sort, you: Option<Seat>) -> String {
        let schema = self.schema();
        match (value.zone(), value.state()) {
            (Some(zone), _) => match schema.zones[zone].owner {
                _ if Some(zone) == schema.outside => "outside the game".to_owned(),
                Some(seat) => {
                    format!("{} {}", possessive(&self.term(seat.into(), Sort::Player, you)), self.zone_term(zone))
                }
                None if schema.spans_seats(zone) => format!("any player's {}", self.zone_term(zone)),
                None if schema.zone_kind(zone).tag.is_some() => self.zone_term(zone),
                None => format!("the {}", self.zone_term(zone)),
            },
            (_, Some(StateId::START)) => "the start of the game".to_owned(),
            (_, Some(StateId::END)) => "the end of the game".to_owned(),
            (_, Some(state)) => {
                let name = spaced(schema.states.name(state)).to_lowercase();
                format!("the {} phase", name.strip_suffix(" phase").unwrap_or(&name))
            }
            _ if you.is_some() && value.seat() == you => "you".to_owned(),
            _ if value.is_empty() => "nothing".to_owned(),
            _ if value.tag().is_some() || sort == Sort::ZoneName => spaced(&schema.show(value, sort)),
            _ => schema.show(value, sort),
        }
    }

    /// "left arm", "draw pile", "column C".
    pub(crate) fn zone_term(&self, zone: ZoneId) -> String {
        self.kind_term(self.schema().zones[zone].kind)
    }

    pub(crate) fn kind_term(&self, id: ZoneKindId) -> String {
        let (schema, kind) = (self.schema(), &self.schema().zone_kinds[id]);
        match (kind.parent.zip(kind.tag), &kind.called) {
            (Some((parent, tag)), _) => format!("{} {}", self.kind_term(parent), spaced(schema.tags.name(tag))),
            (_, Some(called)) => called.clone(),
            _ if id == ZoneKindId::INPUT => "deck".to_owned(),
            _ => spaced(schema.zone_kinds.name(id)).to_lowercase(),
        }
    }

    /// "end turn".
    pub(crate) fn operation_term(&self, operation: OperationId) -> String {
        spaced(self.schema().operations.name(operation)).to_lowercase()
    }

    /// The words of a card's text that a rule was read from, with no full stop.
    pub(crate) fn clause_of(&self, rule: &Rule) -> Option<String> {
        self.program.sources.sentence_behind(rule.span)
    }

    /// The name of a rule, or of the `add rule` that made it.
    pub(crate) fn rule_name(&self, rule: &Rule) -> Option<&str> {
        let added = || if let Home::Added(addition) = rule.home { self.code().additions[addition].name } else { None };
        rule.name().or_else(added).map(|name| self.schema().rule_names.name(name))
    }

    /// "from the bundle std.hands", unless the sentence is in the game's own file.
    pub(crate) fn bundle_of(&self, span: Span) -> Option<String> {
        let is_own = span.file == self.program.root || span.file == self.schema().declared_at.file;
        (!is_own).then(|| format!("from the bundle {}", self.program.sources.file(span.file).name))
    }

    /// "`Originator.Mana -= 2` (game.law:7)".
    pub fn quote_with_place(&self, span: Span) -> String {
        format!("`{}` ({})", self.program.sources.quote_sentence(span), self.program.sources.place(span))
    }

    /// A trigger, operation or transition, by its name if it has one and by its first words if not.
    pub(crate) fn describe_sentence(&self, span: Span) -> String {
        self.describe(self.code().rules.values().find(|rule| rule.span == span), span)
    }

    pub(crate) fn describe_rule(&self, rule: &Rule) -> String {
        self.describe(Some(rule), rule.span)
    }

    pub(crate) fn describe(&self, rule: Option<&Rule>, span: Span) -> String {
        let (schema, sources) = (self.schema(), &self.program.sources);
        let name = rule.and_then(Rule::name).map(|name| format!("\"{}\"", schema.rule_names.name(name)));
        let card = rule.and_then(|rule| {
            if let Home::Card(card, _) = rule.home {
                Some(format!(" on {}", schema.cards.name(schema.printed_card(card)?)))
            } else {
                None
            }
        });
        let words = name.unwrap_or_else(|| format!("`{}`", sources.quote_sentence(span)));
        format!("{words}{} ({})", card.unwrap_or_default(), sources.place(span))
    }
}
