//! Tags and rule names, most of which are introduced by being used in the right place.

use rustc_hash::FxHashMap;

use super::Declarer;
use crate::check::facts::type_conclusion;
use crate::ids::*;
use crate::imports::Settlement;
use crate::program::parameter::REASON;
use crate::source::Span;
use crate::syntax::ast::{self, ExprKind as Ast, Name, PhrasePart, Qualifier, SentenceKind as Kind};
use crate::value::Arithmetic;

fn binds(sentence: &ast::Sentence, name: &Name) -> bool {
    match &sentence.kind {
        Kind::Let { name: own, .. } | Kind::For { name: own, .. } => own.text == name.text,
        _ => sentence.selection().is_some_and(|selection| selection.name.text == name.text),
    }
}

impl Declarer<'_, '_> {
    pub(super) fn introduce(&mut self, set: TagSetId, name: &Name) -> TagId {
        let tag = self.out.schema.tags.intern(&name.text, name.span, ());
        let members = self.out.schema.tag_sets.entry_mut(set);
        if !members.contains(&tag) {
            members.push(tag);
        }
        tag
    }

    /// The `define tag` that a `for each` names.
    pub(super) fn declared_tag(&mut self, name: &Name) -> Option<TagSetId> {
        let mut checker = self.checker();
        let sets = &checker.schema.tag_sets;
        sets.find(&name.text).or_else(|| {
            let declared = sets.ids().filter(|set| set.is_declared()).map(|set| sets.name(set));
            checker.unknown(name, "tag", declared, "`define tag Suit { Clubs, Hearts }` declares one");
            None
        })
    }

    pub(super) fn tag_sets(&mut self) {
        for built_in in ["card type", "reason", "zone type"] {
            self.out.schema.tag_sets.intern(built_in, Span::default(), Vec::new());
        }
        for sentence in self.sentences.clone() {
            let Kind::Tag { name, values } = &sentence.kind else { continue };
            let built_in = (self.out.schema.tag_sets.find(&name.text).is_none()
                && self.checker().sort_named(&name.text).is_some())
                || name.text == "Card";
            self.is_new(name, "type", built_in.then(Span::default));
            let Some(set) = self.define(|schema| &mut schema.tag_sets, name, ("tag", Settlement::Share), Vec::new())
            else {
                continue;
            };
            let mut seen = FxHashMap::default();
            for (value, label) in values {
                self.is_new(value, "value", seen.insert(&value.text, value.span));
                let (tag, label) = (self.introduce(set, value), label.as_ref().unwrap_or(value));
                let label = self.out.schema.texts.intern(&label.text, label.span, ());
                self.out.schema.labels.insert((set, tag), label);
            }
        }
    }

    /// Finds the card types that facts conclude, the reasons that effects give, and the names of rules.
    pub(super) fn introduced_names(&mut self) {
        let all = self.every_sentence();

        let mut reason_at: FxHashMap<&str, (usize, usize)> = [("Move", (REASON, 5))].into_iter().collect();
        let mut reason_words: Vec<&str> = Vec::new();
        for sentence in &self.sentences {
            let Kind::Operation(operation) = &sentence.kind else { continue };
            let is_reason =
                |parameter: &ast::Parameter| parameter.name.text == "Reason" && parameter.ty.name.text == "Tag";
            if let Some(position) = operation.parameters.iter().position(is_reason) {
                reason_at.insert(&operation.name.text, (position, operation.parameters.len()));
                let before_reason =
                    |text: &'_ Name| text.text.split_whitespace().take_while(|word| *word != "{Reason}").count();
                reason_words.extend(
                    operation
                        .written
                        .iter()
                        .filter_map(|text| text.text.split_whitespace().nth(before_reason(text).checked_sub(1)?)),
                );
            }
        }
        let reason_of_call = |call: &ast::Expr| {
            let Ast::Call(name, arguments) = &call.kind else { return None };
            let (position, count) = reason_at.get(&*name.text)?;
            arguments
                .get((position + arguments.len()).checked_sub(*count)?)?
                .as_name()
                .filter(|name| name.text != "Reason")
        };

        for &sentence in &all {
            let reason = match &sentence.kind {
                Kind::Named(name) | Kind::AddRule { name: Some(name), .. } => {
                    self.out.schema.rule_names.intern(&name.text, name.span, ());
                    None
                }
                Kind::Categories(names) => {
                    names.iter().for_each(|name| _ = self.introduce(TagSetId::TYPES, name));
                    None
                }
                Kind::Bare(said) => {
                    let concluded = said.chain(ast::Binary::And).into_iter().filter_map(type_conclusion);
                    for (_, name, _) in concluded.filter(|(.., denied)| !denied) {
                        self.introduce(TagSetId::TYPES, &name);
                    }
                    reason_of_call(said)
                }
                Kind::Assign(assignment)
                    if assignment.change != Some(Arithmetic::Subtract) && !self.out.schema.layers.is_empty() =>
                {
                    let is_types = matches!(&assignment.target.kind, Ast::Member(_, member) if member.text == "Type");
                    let is_bound = |name: &Name| all.iter().any(|other| binds(other, name));
                    let named = assignment.value.as_name().filter(|name| is_types && !is_bound(name));
                    named.iter().for_each(|name| _ = self.introduce(TagSetId::TYPES, name));
                    None
                }
                Kind::Again(value) | Kind::Let { value, .. } => reason_of_call(value),
                Kind::Operation(operation) => operation.shortcut.as_ref().and_then(reason_of_call),
                Kind::Move { reason, .. } => reason.clone(),
                _ if let Some(selection) = sentence.selection() => {
                    selection.qualifiers.iter().find_map(|(qualifier, _)| match qualifier {
                        Qualifier::For(reason) => Some(reason.clone()),
                        _ => None,
                    })
                }
                Kind::Phrase(parts) => parts.windows(2).find_map(|pair| match pair {
                    [PhrasePart::Word(word), PhrasePart::Value(value)] if reason_words.contains(&&*word.text) => {
                        value.as_name()
                    }
                    _ => None,
                }),
                _ => None,
            };
            if let Some(reason) = reason {
                self.introduce(TagSetId::REASONS, &reason);
            }
        }
    }
}
