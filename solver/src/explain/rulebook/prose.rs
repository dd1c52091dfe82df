//! The designer's own sections. One whose heading names a chapter, a rule or a term goes there.

use std::cell::Cell;

use cardlaw_lang::ids::OperationId;
use cardlaw_lang::program::*;
use cardlaw_lang::source::Span;

use super::document::{Block, Part};
use crate::vm::Game;

pub struct Prose<'g> {
    game: &'g Game,
    /// Each with whether it has found its place.
    sections: Vec<(&'g Section, Cell<bool>)>,
}

/// The operations, functions and properties that a section is about and its own file declares, each with where it is
/// now defined.
fn subjects<'g>(game: &'g Game, section: &'g Section) -> impl Iterator<Item = Option<Span>> {
    let (schema, code) = (game.schema(), game.code());
    let act = |id: OperationId| match &code.acts[id] {
        Act::Body(body) => Some(code.bodies[*body].span),
        Act::Shortcut { arguments, .. } => arguments.last().map(|own| own.span),
        _ => None,
    };
    let operations =
        schema.operations.ids().map(move |id| (schema.operations.name(id), schema.operations.span(id), act(id)));
    let functions = code
        .functions
        .iter()
        .map(|(id, own)| (schema.functions.name(id), schema.functions.span(id), Some(own.body.span)));
    let properties = schema
        .properties
        .iter()
        .map(|(id, own)| (&*own.name, schema.properties.span(id), code.formulas[id].as_ref().map(|own| own.span)));
    let is_its = |(name, declared, _): &(&str, Span, Option<Span>)| {
        declared.file == section.heading.span.file && Section::same_heading(name, &section.heading.text)
    };
    operations.chain(functions).chain(properties).filter(is_its).map(|(.., defined)| defined)
}

/// Whether another file has redefined what a section is about.
fn is_outdated(game: &Game, section: &Section) -> bool {
    subjects(game, section).flatten().any(|defined| defined.file != section.heading.span.file)
}

impl<'g> Prose<'g> {
    pub fn new(game: &'g Game) -> Self {
        let sections = game.code().display.sections.iter().filter(|own| !is_outdated(game, own));
        Prose { game, sections: sections.map(|own| (own, Cell::new(false))).collect() }
    }

    fn paragraphs(&self, section: &Section) -> Vec<String> {
        let say = |value: &Expr| self.game.term(value.as_constant().unwrap_or_default(), value.ty.sort, None);
        section.paragraphs.iter().map(|paragraph| paragraph.fill(say)).collect()
    }

    fn under(&self, heading: &str) -> impl Iterator<Item = &(&'g Section, Cell<bool>)> {
        let is_its =
            move |section: &Section| section.after.is_none() && Section::same_heading(&section.heading.text, heading);
        self.sections.iter().filter(move |(section, _)| is_its(section))
    }

    /// What the designer wrote under this heading.
    pub fn read(&self, heading: &str) -> Vec<String> {
        self.under(heading).flat_map(|(section, _)| self.paragraphs(section)).collect()
    }

    /// The same, but only the first time that it is asked for.
    pub fn take(&self, heading: &str) -> Vec<String> {
        let new = self.under(heading).filter(|(_, is_placed)| !is_placed.replace(true));
        new.flat_map(|(section, _)| self.paragraphs(section)).collect()
    }

    pub fn blocks(&self, heading: &str) -> Vec<Block> {
        self.take(heading).into_iter().map(Block::Prose).collect()
    }

    /// Puts each of the other sections in as a part of its own.
    pub fn place_the_rest(&self, parts: &mut Vec<Part>) {
        let (schema, mut followed) = (self.game.schema(), Vec::new());
        for (section, _) in self.sections.iter().filter(|(_, is_placed)| !is_placed.get()) {
            let heading = &section.heading.text;
            // These are about a rule or a term that this game has dropped.
            let is_of_bundle = self.game.bundle_of(section.heading.span).is_some();
            let is_idle = !self.game.program.is_own(section.heading.span)
                || is_of_bundle && subjects(self.game, section).next().is_some()
                || schema.rule_names.names().any(|name| Section::same_heading(name, heading));
            if is_idle && section.after.is_none() {
                continue;
            }
            let blocks = self.paragraphs(section).into_iter().map(Block::Prose);
            let find = |parts: &[Part], heading: &str| {
                parts.iter().position(|part| Section::same_heading(&part.heading, heading))
            };
            if let Some(at) = find(parts, heading) {
                parts[at].blocks.extend(blocks);
                continue;
            }
            let after = section.after.as_ref().map_or(Chapter::Ending.heading(), |after| &after.text);
            // Sections that follow the same one keep the order in which they are written.
            let from = find(parts, after).map_or(parts.len(), |at| at + 1);
            let at = from + parts[from..].iter().take_while(|part| followed.contains(&part.heading)).count();
            followed.push(heading.clone());
            parts.insert(at, Part { heading: heading.clone(), blocks: blocks.collect() });
        }
    }
}
