//! Names for a game's zones and sentences.

use cardlaw_lang::ids::*;
use cardlaw_lang::program::*;
use cardlaw_lang::source::Span;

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
