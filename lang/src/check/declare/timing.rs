//! Layers, and the operations that a game has only if it uses the stack or cards' effects.

use super::Declarer;

use crate::imports::Settlement;
use crate::program::*;
use crate::source::Span;
use crate::syntax::ast::{Expr, ExprKind, Name, SentenceKind as Kind};
use crate::value::Value;

impl Declarer<'_, '_> {
    pub(super) fn timing(&mut self) {
        let (mut earlier, mut has_stack, mut rules_on_use, mut defines_use) = (None, false, false, false);
        for sentence in self.every_sentence() {
            match &sentence.kind {
                Kind::Layers(names)
                    if self.is_free(
                        &Name { text: "layers".to_owned(), span: sentence.span },
                        "list",
                        earlier.replace(sentence.span),
                        Settlement::Join,
                    ) =>
                {
                    names.iter().for_each(|name| {
                        _ = self.define(|schema| &mut schema.layers, name, ("layer", Settlement::Share), ())
                    });
                }
                // A bundle may have rules on `Use` before any card has an effect.
                Kind::Rules(rules) => {
                    let is_use = |part: &Expr| matches!(&part.kind, ExprKind::Call(name, _) if name.text == "Use");
                    rules_on_use |= rules.iter().flat_map(|rule| rule.pattern.parts()).any(is_use);
                }
                Kind::Operation(operation) => defines_use |= operation.name.text == "Use",
                Kind::NewObjects => self.out.schema.has_new_objects = true,
                Kind::Reads { .. } => self.out.schema.rewords = true,
                Kind::OnTheStack | Kind::Resolve(_) | Kind::Cancel(_) => has_stack = true,
                Kind::CardOption { label, when, .. } => {
                    let schema = &mut self.out.schema;
                    schema
                        .effect_labels
                        .push(Value::from(label.as_ref().and_then(|label| schema.texts.find(&label.text))));
                    // Its condition is a rule, which goes by its label.
                    if let Some((label, _)) = label.as_ref().zip(when.as_ref()) {
                        schema.rule_names.intern(&label.text, label.span, ());
                    }
                }
                _ => {}
            }
        }
        let schema = &mut self.out.schema;
        let asks = |module: &crate::syntax::Module| self.sources.file(module.file).text.contains(".IsFrom");
        schema.asks_of_events = has_stack && self.modules.modules.iter().any(asks);
        schema.effect_labels.sort();
        schema.effect_labels.dedup();
        if !schema.effect_labels.is_empty() || rules_on_use && !defines_use {
            self.out.schema.use_operation =
                Some(self.built_in_operation("Use", &[("Card", Sort::Item(None)), ("Effect", Sort::Text)]));
        }
        if has_stack {
            self.out.schema.stack = Some(
                ["Push", "Resolve", "Cancel"].map(|name| self.built_in_operation(name, &[("Entry", Sort::Entry)])),
            );
        }
    }

    /// An entry that has no other name goes by its operation's, or is a trigger.
    pub(super) fn entry_names(&mut self) {
        let Schema { texts, operations, stack, .. } = &mut self.out.schema;
        for name in operations.names().chain([UNNAMED_TRIGGER]).filter(|_| stack.is_some()) {
            texts.intern(name, Span::default(), ());
        }
    }
}

pub const UNNAMED_TRIGGER: &str = "Trigger";
