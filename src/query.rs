//! Conditions asked of a position.

use std::collections::BTreeMap;

use cardlaw_lang::program::Parameter;
use cardlaw_lang::value::Value;
use serde::Serialize;

use crate::{Error, Position};

/// What a condition comes to. `Display` gives a line for each binding, or else `true` or `false`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Solutions {
    /// Each way to make it hold: its free names, with their values. There are none if it has no free name.
    pub bindings: Vec<BTreeMap<String, String>>,
    /// Whether it holds at all.
    pub holds: bool,
    /// The bindings in the order of the condition, with the place of a card that has copies.
    #[serde(skip)]
    lines: String,
}

impl Position {
    /// Solves a condition, with nothing hidden. It may count history, so it is checked with the rules and the game is
    /// played again, which takes as long as opening a save.
    ///
    /// ```
    /// let position = cardlaw::Game::load("leduc")?.start_with_deck(2, 0, &["KS", "JH"])?;
    /// assert_eq!(position.query("X is in P1.Hand")?.bindings[0]["X"], "KS");
    /// # Ok::<(), cardlaw::Error>(())
    /// ```
    pub fn query(&self, condition: &str) -> Result<Solutions, Error> {
        let position = self.to_save().open(Some(condition))?;
        let (inner, schema) = (&position.inner, position.inner.game().schema());
        let (names, rows) = inner.answers().map_err(|fault| Error::fault(&fault, position.sources()))?;
        let binding = |row: &Vec<Value>| {
            names.iter().zip(row).map(|(name, value)| (name.name.clone(), schema.show(*value, name.sort))).collect()
        };
        let spell = |(name, &value): (&Parameter, &Value)| {
            let copy = value.item().filter(|&item| schema.cards[schema.card_of(item)].has_copies());
            let place = copy.map(|copy| format!(" in {}", schema.zone_path(inner.location(copy))));
            let spelt = inner.entry_text(value).unwrap_or_else(|| schema.spell(value, name.sort));
            format!("{} = {spelt}{}", name.name, place.unwrap_or_default())
        };
        let line = |row: &Vec<Value>| names.iter().zip(row).map(spell).collect::<Vec<_>>().join(", ");
        let bound = if names.is_empty() { &[] } else { &rows[..] };
        Ok(Solutions {
            bindings: bound.iter().map(binding).collect(),
            holds: !rows.is_empty(),
            lines: bound.iter().map(line).collect::<Vec<_>>().join("\n"),
        })
    }
}

impl std::fmt::Display for Solutions {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if self.bindings.is_empty() { self.holds.fmt(f) } else { self.lines.fmt(f) }
    }
}
