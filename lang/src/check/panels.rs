//! `panel "Title":`, whose lines are told to whoever reads it.

use super::Checker;
use super::rules::Context;
use super::scope::{Effect, Origin};
use crate::diagnostic::ErrorCode;
use crate::program::*;
use crate::syntax::ast::{Name, Sentence};

fn only_reads(step: &Step) -> bool {
    matches!(step, Step::Assign(Assignment { target: Target::Variable(_), .. }) | Step::Tell { .. } | Step::Return(_))
        || matches!(step, Step::Jump(_) | Step::JumpUnless(..) | Step::CountDown { .. } | Step::Next { .. })
}

impl Checker<'_> {
    pub(super) fn panel(&mut self, sentence: &Sentence, title: &Name, is_shown: bool, context: &Context) {
        self.in_rule_scope(|checker| {
            let span = sentence.span;
            checker.scope.add("Reader", span, Variable::Register(Register(0)), Type::PLAYER, Origin::Parameter);
            let about = Expr::all(checker.guards(&context.guards), span);
            let steps = vec![(checker.panel_line(title), span)];
            let body = checker.body(sentence, Effect { steps, in_panel: true, ..Effect::default() });
            if let Some(&(_, span)) = checker.code.bodies[body].steps.iter().find(|(step, _)| !only_reads(step)) {
                let help = "a panel holds texts in quotes, and `if`, `for` and `let` to choose them";
                checker.error(ErrorCode::Misplaced, span, "reading a panel cannot change the game, ask or roll", help);
            }
            checker.add_standing_rule(RuleKind::Panel(body, is_shown), about, context);
        });
    }

    pub(super) fn panel_line(&mut self, text: &Name) -> Step {
        let reader = Expr::register(Register(0), Type::PLAYER, text.span);
        Step::Tell { players: self.one_or_many(reader, Sort::Player), text: self.template(text) }
    }
}
