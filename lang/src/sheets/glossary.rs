//! What a game's files call things, so that a sheet may spell them in any case and with spaces.

use std::collections::BTreeMap;

use super::Flaw;
use crate::english::closest;
use crate::imports::Module;
use crate::source::SourceMap;
use crate::syntax::ast::{ExprKind, Sentence, SentenceKind as Kind};
use crate::syntax::names_in;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Column {
    Name,
    Copies,
    Category,
    Description,
    Heading,
    Rules,
    Event,
    Effect,
    Property { name: String, ty: String, is_list: bool },
}

const BUILT_IN: [(&str, Column); 8] = [
    ("Name", Column::Name),
    ("Copies", Column::Copies),
    ("Category", Column::Category),
    ("Description", Column::Description),
    ("Heading", Column::Heading),
    ("Rules", Column::Rules),
    ("Event", Column::Event),
    ("Effect", Column::Effect),
];

impl Column {
    pub fn is_decimal(&self) -> bool {
        matches!(self, Column::Property { ty, .. } if ty == "Decimal")
    }
}

/// Without case, spaces or punctuation.
pub fn plain(text: &str) -> String {
    text.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

#[derive(Default)]
pub struct Glossary {
    columns: Vec<(String, Column)>,
    /// Each tag's values, with their labels.
    pub tags: BTreeMap<String, Vec<(String, String)>>,
    pub kinds: Vec<String>,
    /// The spellings of each name, by its plain form.
    names: BTreeMap<String, Vec<String>>,
}

/// The text or the name after `key:` in a block.
fn field(block: &Sentence, key: &str) -> Option<String> {
    match &block.field(key)?.values.first()?.kind {
        ExprKind::Text(text) | ExprKind::Name(text) => Some(text.clone()),
        _ => None,
    }
}

impl Glossary {
    pub fn new(modules: &[Module], map: &SourceMap) -> Glossary {
        let columns = BUILT_IN.map(|(name, column)| (name.to_owned(), column)).into();
        let mut glossary =
            Glossary { columns, kinds: vec!["Item".to_owned(), "Card".to_owned()], ..Glossary::default() };
        for module in modules {
            module.parsed.sentences.iter().for_each(|sentence| sentence.walk(&mut |inner| glossary.note(inner)));
            for name in names_in(&map.file(module.file).text) {
                let spellings = glossary.names.entry(plain(name)).or_default();
                spellings.extend((!spellings.iter().any(|known| known == name)).then(|| name.to_owned()));
            }
        }
        glossary
    }

    fn note(&mut self, sentence: &Sentence) {
        match &sentence.kind {
            Kind::Property(property) if !matches!(&*property.holder.text, "Player" | "State") => {
                self.add_property(&property.name.text, &property.ty.name.text, property.ty.list)
            }
            Kind::Tag { name, values } => {
                let labelled = values
                    .iter()
                    .map(|(value, label)| (value.text.clone(), label.as_ref().unwrap_or(value).text.clone()));
                self.tags.insert(name.text.clone(), labelled.collect());
            }
            Kind::Field(header) if header.key.text == "ItemDefinition" => self.kinds.extend(field(sentence, "Name")),
            Kind::Field(header) if header.key.text == "Property" => {
                if let Some((name, ty)) =
                    field(sentence, "Name").zip(field(sentence, "Type")).filter(|(name, _)| name != "Type")
                {
                    self.add_property(&name, &ty, false);
                }
            }
            Kind::Field(header) => header.each.iter().for_each(|tag| self.add_property(&tag.text, &tag.text, false)),
            _ => {}
        }
    }

    fn add_property(&mut self, name: &str, ty: &str, is_list: bool) {
        self.columns.push((name.to_owned(), Column::Property { name: name.to_owned(), ty: ty.to_owned(), is_list }));
    }

    pub fn column(&self, header: &str) -> Option<Column> {
        let (plain_header, columns) = (plain(header), || self.columns.iter().filter(|_| !header.starts_with("//")));
        // A card may have several of these: `Effect 1`, `Effect 2`.
        let is_numbered = |(name, column): &&(String, Column)| {
            matches!(column, Column::Rules | Column::Event | Column::Effect)
                && plain(name) == plain_header.trim_end_matches(|c: char| c.is_ascii_digit())
        };
        let found = columns()
            .find(|(name, _)| name == header)
            .or_else(|| columns().find(|(name, _)| plain(name) == plain_header));
        found.or_else(|| columns().find(is_numbered)).map(|(_, column)| column.clone())
    }

    pub fn unknown_column(&self, header: &str) -> Flaw {
        let plain_header = plain(header);
        let near = match &*plain_header {
            "type" | "types" | "categories" => Some("Category"),
            "count" | "qty" | "quantity" | "amount" => Some("Copies"),
            "text" | "cardtext" => Some("Description"),
            _ => closest(&plain_header, self.columns.iter().map(|(name, _)| name.as_str())),
        };
        let help = near.map_or_else(
            || {
                format!(
                    "declare it with `define property Card.{} (Text).`, or start a header of notes with `//`",
                    capitalised(header)
                )
            },
            |near| format!("did you mean `{near}`?"),
        );
        (format!("cards have no `{}`, so this column is not read", crate::english::excerpt(header)), help)
    }

    /// The name that some words stand for: one that the game or an earlier cell uses, or else a new one.
    pub fn name(&mut self, words: &str) -> String {
        let (own, spellings) = (capitalised(words), self.names.entry(plain(words)).or_default());
        if spellings.is_empty() {
            spellings.push(own.clone());
        }
        if spellings.contains(&own) { own } else { spellings[0].clone() }
    }
}

/// `left arm` gives `LeftArm`.
fn capitalised(words: &str) -> String {
    words.split(|letter: char| !letter.is_alphanumeric()).map(crate::syntax::capitalised).collect()
}
