//! The rules in force at a position.

use cardlaw_solver::RuleInForce;
use serde::Serialize;

use crate::text::{BOLD, DIM};
use crate::{Error, Position, Text};

/// One sentence of a rule that is in force.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Rule {
    /// The rule's name, if it has one.
    #[serde(rename = "rule")]
    pub name: Option<String>,
    /// `permission`, `trigger`, `fact` and so on.
    pub kind: &'static str,
    /// The sentence, after its guards.
    pub text: String,
    /// The bundle, card or effect that it came from. There is none for the game's own file.
    pub origin: Option<String>,
    /// The file that it is in.
    pub file: String,
    /// Its line, counted from 1.
    pub line: usize,
    /// The file and the line, or a sheet's cell.
    #[serde(skip)]
    place: String,
}

impl Rule {
    /// These rules, under a heading for each name and origin.
    pub fn list(rules: &[Rule]) -> Text {
        let group = |alike: &[Rule]| {
            let name = alike[0].name.as_deref().unwrap_or("Unnamed");
            let origin = alike[0].origin.as_deref().unwrap_or("from the game");
            alike.iter().fold(format!("{BOLD}{name}{BOLD:#}, {origin}\n"), |text, rule| {
                format!("{text}  {}  {DIM}{}{DIM:#}\n", rule.text, rule.place)
            })
        };
        let groups: String = rules.chunk_by(|a, b| (&a.name, &a.origin) == (&b.name, &b.origin)).map(group).collect();
        Text(if groups.is_empty() { "No rules are in force.".to_owned() } else { groups })
    }
}

impl Position {
    /// The game's own rules, then those of cards, then added ones. A `seat` is told only of those that it may know.
    pub fn rules(&self, seat: Option<usize>) -> Result<Vec<Rule>, Error> {
        let sources = self.sources();
        let rule = |RuleInForce { name, kind, text, origin, span }| Rule {
            name,
            kind,
            text,
            origin,
            file: sources.file(span.file).name.clone(),
            line: sources.line(span),
            place: sources.place(span),
        };
        Ok(self.inner.rules_in_force(self.reader(seat)?).into_iter().map(rule).collect())
    }
}
