//! The sentences that a text comes to, and the tidying that makes them one card's.

use std::ops::Range;

use rustc_hash::FxHashSet;

pub const NO_COPIES: &str = "Card (0):";

#[derive(Clone, Debug)]
pub struct Written {
    /// Without its full stop, colon or `then`, unless it is a field.
    pub text: String,
    pub block: Option<Vec<Written>>,
    pub is_field: bool,
    /// The part of the card's text that it stands for.
    pub place: Range<usize>,
}

impl Written {
    pub fn is_cost(&self) -> bool {
        self.text == "cost"
    }

    /// Of `Key: value`.
    pub fn key_and_value(&self) -> Option<(&str, &str)> {
        self.text.split_once(": ").filter(|_| self.is_field && self.block.is_none())
    }

    fn ending(&self) -> &'static str {
        let opens = |words: &[&str]| words.iter().any(|word| self.text.starts_with(word));
        match self.block {
            _ if self.is_field => "",
            None => ".",
            Some(_) if opens(&["after ", "before ", "instead ", "check ", "when "]) => " then",
            Some(_) => ":",
        }
    }
}

/// Each line as it is printed, with the part of the text that it stands for.
pub fn print(lines: &[Written], level: usize, each: &mut impl FnMut(&str, &Range<usize>)) {
    for line in lines {
        each(&format!("{}{}{}\n", "    ".repeat(level), line.text, line.ending()), &line.place);
        print(line.block.as_deref().unwrap_or_default(), level + 1, each);
    }
}

pub fn printed(lines: &[Written]) -> String {
    let mut text = String::new();
    print(lines, 0, &mut |line, _| text += line);
    text
}

/// Joins a card's `Effect`s, its `Rules` and the values of each list, and opens each effect with its costs.
pub fn tidy(lines: Vec<Written>, is_list: &dyn Fn(&str) -> bool) -> Vec<Written> {
    let mut tidied: Vec<Written> = Vec::new();
    for line in lines {
        let key = line.key_and_value().map(|(key, _)| key).filter(|key| is_list(key));
        let is_same = |earlier: &&mut Written| match key {
            Some(key) => earlier.key_and_value().is_some_and(|(own, _)| own == key),
            None => earlier.text == line.text && matches!(&*line.text, "Effect" | "Rules:"),
        };
        match tidied.iter_mut().find(is_same) {
            Some(Written { block: Some(block), .. }) => block.extend(line.block.into_iter().flatten()),
            Some(earlier) => add_values(earlier, line.key_and_value().map_or("", |(_, value)| value)),
            None => tidied.push(line),
        }
    }
    tidied.iter_mut().for_each(settle_costs);
    let mut used = FxHashSet::default();
    drop_unused_names(&mut tidied, &mut used);
    tidied
}

/// Adds to `Key: A, B` those values that it lacks.
pub fn add_values(line: &mut Written, values: &str) {
    for value in values.split(',').map(|value| value.trim_matches([' ', '[', ']'])).filter(|value| !value.is_empty()) {
        if line.key_and_value().is_some_and(|(_, own)| own.split(", ").all(|own| own != value)) {
            line.text.extend([", ", value]);
        }
    }
}

/// Only an effect has costs, and only at its start. Any other `cost:` is just its sentences.
fn settle_costs(line: &mut Written) {
    let Some(block) = line.block.take() else { return };
    let (mut costs, mut rest): (Vec<Written>, Vec<Written>) = Default::default();
    for mut inner in block {
        settle_costs(&mut inner);
        if !inner.is_cost() {
            rest.push(inner);
        } else if !line.text.starts_with("Effect") {
            rest.extend(inner.block.into_iter().flatten());
        } else if let Some(Written { block: Some(first), .. }) = costs.first_mut() {
            first.extend(inner.block.into_iter().flatten());
        } else {
            costs.push(inner);
        }
    }
    costs.extend(rest);
    line.block = Some(costs);
}

/// A phrase names what a pronoun might mean, before it is known whether one will.
fn drop_unused_names(lines: &mut Vec<Written>, used: &mut FxHashSet<String>) {
    for at in (0..lines.len()).rev() {
        lines[at].block.iter_mut().for_each(|block| drop_unused_names(block, used));
        let named = lines[at].text.strip_prefix("let ").and_then(|rest| rest.split_once(" = "));
        let is_call = |value: &str| {
            value.split_once('(').is_some_and(|(name, _)| !name.is_empty() && name.chars().all(char::is_alphanumeric))
        };
        if named.is_some_and(|(name, value)| !used.contains(name) && !is_call(value)) {
            lines.remove(at);
        } else {
            let names = lines[at].text.split(|letter: char| !letter.is_alphanumeric());
            used.extend(names.filter(|name| name.starts_with(char::is_uppercase)).map(str::to_owned));
        }
    }
}
