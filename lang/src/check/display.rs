//! `define layout`, `define pause` and `define passes`.

use super::Checker;
use crate::diagnostic::ErrorCode;
use crate::english::list;
use crate::ids::PropertyId;
use crate::program::*;
use crate::source::Span;
use crate::syntax::ast::{self, Name};

impl Checker<'_> {
    /// Imports are read first, so a game's own layout replaces a bundle's.
    pub(super) fn layout(&mut self, written: &ast::Layout, span: Span) {
        let Some(kind) = self.look_up(&self.schema.zone_kinds, &written.zone, "zone", "`define zone` declares one")
        else {
            return;
        };
        let layout = Layout {
            shape: written.shape.as_ref().and_then(|word| self.zone_shape(word)),
            numbering: written.numbering.as_ref().and_then(|(what, name)| self.numbering(what, name)),
            sorted_by: written.sorted_by.iter().filter_map(|name| self.sort_property(name)).collect(),
        };
        if written.shape.is_none() && written.numbering.is_none() && written.sorted_by.is_empty() {
            self.error(
                ErrorCode::Incomplete,
                span,
                "this does not say how the zone is laid out",
                "add `as a row`, or `sorted by Cost`",
            );
        } else if layout.numbering.is_some() && !layout.sorted_by.is_empty() {
            self.error(
                ErrorCode::Unsupported,
                span,
                "sorting would move the places that are numbered",
                "remove `sorted by`, or `with`",
            );
        } else if layout.numbering.is_some() && !matches!(layout.shape, Some(Shape::Row)) {
            self.error(ErrorCode::Unsupported, span, "only a row has numbered gaps or places", "write `as a row`");
        }
        self.code.display.layouts.insert(kind, layout);
    }

    fn zone_shape(&mut self, word: &Name) -> Option<Shape> {
        let found = Shape::NAMES.iter().find(|(name, _)| *name == word.text);
        if found.is_none() {
            let shapes = list(Shape::NAMES.iter().map(|(name, _)| format!("`{name}`")), "or");
            self.error(
                ErrorCode::UnknownName,
                word.span,
                format!("a zone cannot be laid out as `{}`", word.text),
                format!("write {shapes}"),
            );
        }
        found.map(|(_, shape)| *shape)
    }

    fn numbering(&mut self, what: &Name, name: &Name) -> Option<(Numbering, String)> {
        let numbering = match &*what.text {
            "gaps" => Numbering::Gaps,
            "places" => Numbering::Places,
            other => {
                self.error(
                    ErrorCode::UnknownName,
                    what.span,
                    format!("a row has no `{other}`"),
                    "write `with gaps for` or `with places for`",
                );
                return None;
            }
        };
        let is_used = self.sources.files().any(|(id, file)| {
            let uses = crate::syntax::names_in(&file.text).into_iter().filter(|own| *own == name.text).count();
            uses > usize::from(id == name.span.file)
        });
        if !is_used {
            let help = "name the parameter or the pick that counts along the row";
            self.error(
                ErrorCode::UnknownName,
                name.span,
                format!("no move or pick takes a number called `{}`", name.text),
                help,
            );
        }
        Some((numbering, name.text.clone()))
    }

    fn sort_property(&mut self, name: &Name) -> Option<PropertyId> {
        let schema = self.schema;
        let of_cards = || schema.properties.iter().filter(|(_, own)| matches!(own.holder, Holder::Item(_)));
        let found = of_cards().find(|(_, own)| own.name == name.text);
        if found.is_none() {
            self.unknown(name, "property of cards", of_cards().map(|(_, own)| &*own.name), "");
        }
        found.map(|(id, _)| id)
    }

    pub(super) fn pause(&mut self, state: &Name) {
        let states = self.states(state);
        self.code.display.pauses.extend(states);
    }

    pub(super) fn passes(&mut self, names: &[Name]) {
        for name in names {
            let Some(operation) = self.operation(name) else { continue };
            if self.schema.operations[operation].len() > 1 {
                let help = "a pass takes its player and nothing else";
                self.error(
                    ErrorCode::Unsupported,
                    name.span,
                    format!("`{}` leaves its player something to choose", name.text),
                    help,
                );
            }
            self.code.display.passes.push(operation);
        }
    }
}
