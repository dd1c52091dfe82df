//! Every name that a game declares, in one list.

use crate::ids::{Id, Table};
use crate::program::{Parameter, Schema};
use crate::source::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Card,
    File,
    Function,
    Keyword,
    /// A name that a sentence binds.
    Local,
    Operation,
    Option,
    Property,
    Relation,
    Rule,
    Scenario,
    /// Or a group of states, or a layer.
    State,
    Tag,
    /// A kind of item, or a `define tag`.
    Type,
    Zone,
}

#[derive(Clone, Debug)]
pub struct Symbol {
    pub name: String,
    pub kind: Kind,
    /// What a property belongs to: `Card`.
    pub holder: Option<String>,
    /// What it is, in a line: `Card.Weight (Number)`.
    pub detail: String,
    /// Nothing, for what is built in.
    pub span: Option<Span>,
}

fn of_table<I: Id, T>(table: &Table<I, T>, kind: Kind, detail: impl Fn(&str, &T) -> String) -> Vec<Symbol> {
    let symbol = |(id, entry): (I, &T)| {
        let name = table.name(id);
        // A property goes by its own name, without its holder's.
        let (holder, own) = match name.rsplit_once('.') {
            Some((holder, own)) if kind == Kind::Property => (Some(holder.to_owned()), own),
            _ => (None, name),
        };
        Symbol { name: own.to_owned(), kind, holder, detail: detail(name, entry), span: table.span(id).placed() }
    };
    table.iter().map(symbol).collect()
}

pub fn declared(schema: &Schema) -> Vec<Symbol> {
    let signature = |name: &str, parameters: &Vec<Parameter>| Schema::signature(name, parameters);
    let mut symbols = [
        of_table(&schema.options, Kind::Option, |name, (ty, value)| {
            format!("option {name} = {}", schema.spell(*value, ty.sort))
        }),
        of_table(&schema.tags, Kind::Tag, |name, ()| format!("tag {name}")),
        of_table(&schema.states, Kind::State, |name, ()| format!("state {name}")),
        of_table(&schema.groups, Kind::State, |name, _| format!("group {name}")),
        of_table(&schema.layers, Kind::State, |name, ()| format!("layer {name}")),
        of_table(&schema.tag_sets, Kind::Type, |name, _| format!("tag {name}")),
        of_table(&schema.kinds, Kind::Type, |name, _| format!("kind of item {name}")),
        of_table(&schema.zone_kinds, Kind::Zone, |name, _| format!("zone {name}")),
        of_table(&schema.properties, Kind::Property, |name, property| {
            format!("{name}: {}", schema.describe_type(property.ty))
        }),
        of_table(&schema.operations, Kind::Operation, signature),
        of_table(&schema.relations, Kind::Relation, signature),
        of_table(&schema.functions, Kind::Function, |name, signature| {
            let written = schema.functions.find(name).map(|id| schema.function_signature(id)).unwrap_or_default();
            format!("{written}: {}", schema.describe_type(signature.result))
        }),
        of_table(&schema.cards, Kind::Card, |name, _| format!("card \"{name}\"")),
        of_table(&schema.rule_names, Kind::Rule, |name, ()| format!("rule \"{name}\"")),
    ]
    .concat();
    symbols.retain(|symbol| symbol.span.is_some() || symbol.name.chars().all(char::is_alphanumeric));
    symbols
}
