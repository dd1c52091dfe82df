//! What a game's files call things, so that a sheet may spell them in any case and with spaces.

use std::collections::{BTreeMap, BTreeSet};

use super::Flaw;
use crate::diagnostic::ErrorCode;
use crate::english::closest;
use crate::format::SaveFormat;
use crate::source::SourceMap;
use crate::syntax::Module;
use crate::syntax::ast::{ExprKind, Sentence, SentenceKind as Kind};
use crate::syntax::{names_in, types_named_in};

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
    pub fn place_in(&self, columns: &[Option<Column>]) -> Option<usize> {
        columns.iter().position(|column| column.as_ref() == Some(self))
    }

    pub fn holds_sentences(&self) -> bool {
        matches!(self, Column::Rules | Column::Event | Column::Effect)
    }

    pub fn holds_numbers(&self) -> bool {
        matches!(self, Column::Copies)
            || matches!(self, Column::Property { ty, is_list: false, .. } if ty == "Number" || ty == "Decimal")
    }

    pub fn is_decimal(&self) -> bool {
        matches!(self, Column::Property { ty, .. } if ty == "Decimal")
    }
}

/// Without case, spaces or punctuation.
pub fn plain(text: &str) -> String {
    text.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// Without case, spaces, or the marks that only join words. Any other mark may tell two things apart, as in `A+` and
/// `A-`, or `Level 1.5` and `Level 15`.
pub fn spelling(text: &str) -> String {
    let letters: Vec<char> = text.trim().trim_end_matches(['.', ':']).chars().collect();
    let joins = |at: usize| {
        let before = letters[..at].iter().rev().take(4).find(|letter| letter.is_alphanumeric());
        let after = letters[at..].iter().take(4).find(|letter| letter.is_alphanumeric());
        let stands_between = before.zip(after).is_some_and(|(a, b)| !a.is_numeric() || !b.is_numeric());
        let is_sign = letters[..at].last().is_some_and(|letter| letter.is_whitespace())
            && letters.get(at + 1).is_some_and(|letter| letter.is_numeric());
        letters[at].is_whitespace()
            || letters[at] == '_'
            || "-–'.,:".contains(letters[at]) && stands_between && !is_sign
    };
    (0..letters.len()).filter(|&at| !joins(at)).flat_map(|at| letters[at].to_lowercase()).collect()
}

#[derive(Default)]
pub struct Glossary {
    pub format: SaveFormat,
    columns: Vec<(String, Column)>,
    /// The first of the columns with each plain name.
    plain_columns: BTreeMap<String, usize>,
    /// The plain forms of the names that the game's own files use.
    written: BTreeSet<String>,
    /// The plain forms of the categories that those files give to cards or ask about.
    pub categories: BTreeSet<String>,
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
    pub fn new(modules: &[Module], map: &SourceMap, format: SaveFormat) -> Glossary {
        let columns = BUILT_IN.map(|(name, column)| (name.to_owned(), column)).into();
        let mut glossary =
            Glossary { format, columns, kinds: vec!["Item".to_owned(), "Card".to_owned()], ..Glossary::default() };
        for module in modules {
            module.parsed.sentences.iter().for_each(|sentence| sentence.walk(&mut |inner| glossary.note(inner)));
            let text = &map.file(module.file).text;
            glossary.categories.extend(types_named_in(text).into_iter().map(plain));
            for name in names_in(text) {
                let spellings = glossary.names.entry(plain(name)).or_default();
                spellings.extend((!spellings.iter().any(|known| known == name)).then(|| name.to_owned()));
            }
        }
        // A game's own column of this name comes first, and so wins. An older save left such a column unread.
        if format >= SaveFormat::Three {
            glossary.add_property("Image", "Text", false);
        }
        glossary.written = glossary.names.keys().cloned().collect();
        glossary.plain_columns =
            glossary.columns.iter().enumerate().rev().map(|(at, (name, _))| (plain(name), at)).collect();
        glossary
    }

    /// Whether the game's own files have a name that these words spell.
    pub fn is_written(&self, words: &str) -> bool {
        self.written.contains(&plain(words))
    }

    pub fn column_names(&self) -> impl Iterator<Item = &str> {
        self.columns.iter().map(|(name, _)| name.as_str())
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
            Kind::Categories(names) => self.categories.extend(names.iter().map(|name| plain(&name.text))),
            Kind::Field(header) if header.key.text == "ItemDefinition" => self.kinds.extend(field(sentence, "Name")),
            Kind::Field(header) if header.key.text == "Category" => {
                let names = header.values.iter().filter_map(|value| match &value.kind {
                    ExprKind::Name(name) => Some(plain(name)),
                    _ => None,
                });
                self.categories.extend(names)
            }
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
        let plain_header = Some(plain(header)).filter(|_| !header.starts_with("//"))?;
        if let Some(&first) = self.plain_columns.get(&plain_header) {
            let exact = self.columns[first..].iter().find(|(name, _)| name == header);
            return Some(exact.unwrap_or(&self.columns[first]).1.clone());
        }
        // A card may have several of these: `Effect 1`, `Effect 2`.
        let (_, numbered) =
            &self.columns[*self.plain_columns.get(plain_header.trim_end_matches(|c: char| c.is_ascii_digit()))?];
        numbered.holds_sentences().then(|| numbered.clone())
    }

    pub fn unknown_column(&self, header: &str, ty: &str) -> Flaw {
        let plain_header = plain(header);
        let near = match &*plain_header {
            "amount" | "number" => Some("Copies"),
            _ => closest(&plain_header, self.column_names()),
        };
        let help = near.map_or_else(
            || match capitalised(header) {
                name if name.starts_with(char::is_alphabetic) => format!(
                    "declare it with `define property Card.{name} ({ty}).`, or end the import in `ignoring \"{header}\"`"
                ),
                _ => format!("end the import in `ignoring \"{header}\"`, or in `with \"{header}\" as …`"),
            },
            |near| format!("did you mean `{near}`? Rename it, or end the import in `with \"{header}\" as {near}`"),
        );
        (
            ErrorCode::UnknownName,
            format!("cards have no `{}`, so this column is not read", crate::english::excerpt(header)),
            help,
        )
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
    words.split(|letter: char| !letter.is_alphanumeric()).map(crate::english::capitalised).collect()
}
