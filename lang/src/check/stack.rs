//! `cost:`, `on the stack:`, `resolve` and `cancel`.

use super::Checker;
use super::effects::UNKNOWN;
use crate::diagnostic::ErrorCode;
use crate::program::*;
use crate::syntax::ast::{self, Sentence};

pub const ENTRY_MEMBERS: &[(&str, EntryPart, Type)] = &[
    ("Originator", EntryPart::Originator, Type::PLAYER),
    ("Card", EntryPart::Card, Type::ITEM),
    ("Name", EntryPart::Name, Type::TEXT),
    ("IsTrigger", EntryPart::IsTrigger, Type::BOOLEAN),
    ("IsCopy", EntryPart::IsCopy, Type::BOOLEAN),
    ("Targets", EntryPart::Targets, Type::ITEMS),
];

impl Checker<'_> {
    pub(super) fn cost(&mut self, sentence: &Sentence) {
        let effect = self.effect();
        if effect.is_trigger || effect.steps.len() > effect.opening {
            let help = "a cost decides whether a move is legal; in a trigger, run an operation that has one, and test `if done`";
            self.error(
                ErrorCode::Misplaced,
                sentence.span,
                "`cost:` must open the body of an operation or an `Effect:`",
                help,
            );
        }
        self.emit(Step::OpenCost, sentence.span);
        self.effect().in_cost = true;
        self.effects(sentence.children());
        self.effect().in_cost = false;
        self.emit(Step::CloseCost, sentence.span);
    }

    /// The block stays where it is among the steps. Its entry starts the body again from there.
    pub(super) fn on_the_stack(&mut self, sentence: &Sentence) {
        if self.effect().in_cost {
            self.error(
                ErrorCode::Misplaced,
                sentence.span,
                "a cost is paid at once, so it cannot go on the stack",
                "line this up with `cost:`",
            );
        }
        let effect = self.effect();
        let (name, is_trigger, loops) = (effect.title, effect.is_trigger, std::mem::take(&mut effect.loops));
        let push = self.emit(Step::Push { name, is_trigger, exit: UNKNOWN }, sentence.span);
        self.branch(sentence.children());
        self.emit(Step::Return(None), sentence.span);
        self.land(push);
        self.effect().loops = loops;
    }

    pub(super) fn resolve(&mut self, entry: &ast::Expr) -> Option<Step> {
        let ([_, resolve, _], entry) = (self.schema.stack?, self.expect(entry, Type::ENTRY));
        let player = entry.clone().unary(Unary::OfEntry(EntryPart::Originator), Type::PLAYER);
        Some(Step::Perform(Call::new(resolve, vec![player, entry])))
    }

    pub(super) fn cancel(&mut self, entry: &ast::Expr) -> Option<Step> {
        let [.., cancel] = self.schema.stack?;
        self.call(cancel, &[None, Some(entry)], entry.span).map(Step::Perform)
    }
}
