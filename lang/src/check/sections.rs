//! `define section`, a designer's own words in the rulebook.

use super::Checker;
use super::constant::fold;
use crate::diagnostic::ErrorCode;
use crate::program::*;
use crate::syntax::ast::{ExprKind as Written, Name, Sentence, SentenceKind};

impl Checker<'_> {
    pub(super) fn section(&mut self, heading: &Name, after: Option<&Name>, sentence: &Sentence) {
        if heading.text.trim().is_empty() {
            self.error(
                ErrorCode::Incomplete,
                heading.span,
                "this section has no heading",
                "write one, such as \"Tips\"",
            );
        }
        let paragraphs = sentence.children().iter().filter_map(|line| self.paragraph(line)).collect();
        let section = Section { heading: heading.clone(), after: after.cloned(), paragraphs };
        self.code.display.sections.push(section);
    }

    fn paragraph(&mut self, line: &Sentence) -> Option<Template> {
        let text = match &line.kind {
            SentenceKind::Bare(value) if let Written::Text(text) = &value.kind => text.clone(),
            SentenceKind::Broken(_) => return None,
            _ => {
                self.error(
                    ErrorCode::Syntax,
                    line.span,
                    "a section holds only paragraphs",
                    "put each in quotes, with a full stop after",
                );
                return None;
            }
        };
        let known = self.problems.len();
        let mut paragraph = self.template(&Name { text, span: line.span });
        for part in &mut paragraph.0 {
            let TemplatePart::Value(value) = part else { continue };
            match fold(self.schema, value) {
                Some(constant) => value.kind = ExprKind::Constant(constant),
                None if self.problems.len() == known => {
                    let help = "quote an option or a fixed value, or write `{{` for a plain brace";
                    self.error(
                        ErrorCode::NotConstant,
                        value.span,
                        "a rulebook cannot print a value that changes during play",
                        help,
                    );
                }
                None => {}
            }
        }
        Some(paragraph)
    }

    /// A section can follow only one that has its place already.
    pub(super) fn check_section_order(&mut self) {
        let sections = std::mem::take(&mut self.code.display.sections);
        let mut placed: Vec<&str> = Chapter::ALL.map(Chapter::heading).to_vec();
        for section in &sections {
            let is_placed = |name: &Name| placed.iter().any(|own| Section::same_heading(own, &name.text));
            match &section.after {
                Some(after) if is_placed(&section.heading) => {
                    let message = format!("the section \"{}\" has its place already", section.heading.text);
                    self.error(
                        ErrorCode::DefinedTwice,
                        after.span,
                        message,
                        "remove `after`, or choose another heading",
                    );
                }
                Some(after) if !is_placed(after) => {
                    self.unknown(after, "earlier section", placed.iter().copied(), "");
                }
                _ => {}
            }
            placed.push(&section.heading.text);
        }
        self.code.display.sections = sections;
    }
}
