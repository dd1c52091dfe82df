//! Options: a default, unless an importer or the command line gives a value.

use super::Declarer;
use crate::diagnostic::ErrorCode;
use crate::imports::Settlement;
use crate::program::*;
use crate::request::Request;
use crate::source::{SourceFile, Span, normal_form};
use crate::syntax::ast::{self, ExprKind as Ast, Name, SentenceKind as Kind};
use crate::syntax::{QUOTES, parse_expr};
use crate::value::Value;

/// The values given to options, by imports and by the command line.
pub struct Settings<'m> {
    imported: Vec<&'m (Name, ast::Expr)>,
    typed: Vec<(Name, Span)>,
}

impl<'m> Declarer<'m, '_> {
    pub(super) fn settings(&mut self, request: &Request) -> Settings<'m> {
        let of_import = |sentence: &&'m ast::Sentence| {
            if let Kind::Import { options, .. } = &sentence.kind { &options[..] } else { &[] }
        };
        let imported = self.sentences.iter().flat_map(of_import).collect();
        let options = request.options.iter().filter(|(name, _)| crate::card_settings::card_and_key(name).is_none());
        Settings { imported, typed: options.map(|(name, value)| self.typed_setting(name, value)).collect() }
    }

    /// Declares the options that name a card, or else all the others.
    pub(super) fn options(&mut self, Settings { imported, typed }: &Settings, of_cards: bool) {
        let is_card =
            |ty: &ast::TypeName| ty.name.text == "Item" || self.out.schema.kinds.find(&ty.name.text).is_some();
        let mut waiting: Vec<_> = self
            .sentences
            .iter()
            .filter_map(|sentence| match &sentence.kind {
                Kind::Option { name, ty, default } if is_card(ty) == of_cards => Some((name, ty, default)),
                _ => None,
            })
            .collect();
        while !waiting.is_empty() {
            // A value may use other options, so those go first.
            let settings_of =
                |name: &Name| imported.iter().filter(|(set, _)| set.text == name.text).copied().collect::<Vec<_>>();
            let is_ready = |&(name, _, default): &(&Name, _, &ast::Expr)| {
                let uses_waiting = |value: &ast::Expr| waiting.iter().any(|(other, ..)| value.mentions(&other.text));
                !uses_waiting(default) && !settings_of(name).iter().any(|(_, value)| uses_waiting(value))
            };
            let (name, ty, default) = waiting.remove(waiting.iter().position(is_ready).unwrap_or_default());
            let (written, ty) = (ty, self.type_named(ty));
            let range = self.range(written, ty.sort, u64::MAX);
            if ty.list {
                self.error(
                    ErrorCode::WrongType,
                    name.span,
                    "an option is one value, not a list",
                    "define an option for each",
                );
            }
            let default = self.checker().single_constant(default, ty.sort);
            let from_command = typed
                .iter()
                .rfind(|(set, _)| set.text == name.text)
                .and_then(|(_, value)| self.typed_value(*value, ty));
            let from_imports = self.agreed_value(&settings_of(name), ty, from_command.is_some());
            let value = from_command.or(from_imports).unwrap_or(default);
            if let Some((range, number)) = range.zip(value.number()).filter(|(range, number)| !range.contains(number)) {
                let message = format!("the option `{}` cannot be {number}", name.text);
                self.error(ErrorCode::InvalidValue, name.span, message, format!("it runs {}", describe_range(&range)));
            }
            self.define(|schema| &mut schema.options, name, ("option", Settlement::Share), (ty.sort.one(), value));
        }
    }

    pub(super) fn refuse_unknown_options(&mut self, Settings { imported, typed }: &Settings) {
        for name in imported.iter().map(|(name, _)| name).chain(typed.iter().map(|(name, _)| name)) {
            let mut checker = self.checker();
            checker.look_up(&checker.schema.options, name, "option", "`define option` declares one");
        }
    }

    /// Makes a text of a command line's `Name=Value`, so that a message can point into it.
    fn typed_setting(&mut self, name: &str, value: &str) -> (Name, Span) {
        let (name, value) = (normal_form(name), normal_form(value));
        let text = format!("{name}={value}");
        let text = SourceFile::typed("--set", &text);
        let (split, end) = (text.text.floor_char_boundary(name.len()), text.text.len());
        let file = self.sources.add(text.clone());
        (
            Name { text: name.into_owned(), span: Span::new(file, 0..split) },
            Span::new(file, text.text.ceil_char_boundary(split + 1)..end),
        )
    }

    fn typed_value(&mut self, span: Span, ty: Type) -> Option<Value> {
        let text = self.sources.file(span.file).text.clone();
        // A shell has already eaten the quotes.
        let value = if matches!(ty.sort, Sort::Text | Sort::Item(_)) {
            let bare = text[span.range()].trim_matches(QUOTES);
            self.out.schema.texts.intern(bare, span, ());
            ast::Expr { kind: Ast::Text(bare.to_owned()), span }
        } else {
            parse_expr(&text, span, self.problems)?
        };
        Some(self.checker().single_constant(&value, ty.sort))
    }

    fn agreed_value(&mut self, settings: &[&(Name, ast::Expr)], ty: Type, overruled: bool) -> Option<Value> {
        let values: Vec<Value> =
            settings.iter().map(|(_, value)| self.checker().single_constant(value, ty.sort)).collect();
        if let Some(other) = values.iter().position(|value| *value != values[0]).filter(|_| !overruled) {
            let (first, (name, value)) = (self.out.schema.spell(values[0], ty.sort), settings[other]);
            let help = format!(
                "it is set to {first} at {}; keep one, or settle it with `--set`",
                self.sources.place(settings[0].0.span)
            );
            self.error(
                ErrorCode::DefinedTwice,
                name.span.to(value.span),
                format!("the option `{}` is given two values", name.text),
                help,
            );
        }
        values.first().copied()
    }
}
