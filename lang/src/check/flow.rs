//! The course of a game: its transitions, who wins it, and which of its moves are plays.

use super::Checker;
use crate::diagnostic::ErrorCode;
use crate::ids::*;
use crate::program::*;
use crate::source::Span;
use crate::syntax::ast::{self, ExprKind as Ast, Name};

impl Checker<'_> {
    pub(super) fn phases(&mut self, phases: &[(Name, Option<ast::Expr>)]) {
        for ((from, until), (to, _)) in phases.iter().zip(&phases[1..]) {
            let at_once = ast::Expr { kind: Ast::Boolean(true), span: from.span };
            let when = until.as_ref().unwrap_or(&at_once);
            self.transition(from, to, Some(when), from.span.to(to.span));
        }
        match phases {
            [.., (_, Some(until))] => {
                self.error(
                    ErrorCode::Incomplete,
                    until.span,
                    "no phase follows this one",
                    "name the next after a comma; it may be `End`, or an earlier one",
                );
            }
            [(only, _)] => drop(self.error(
                ErrorCode::Incomplete,
                only.span,
                "a chain has two phases or more",
                "`define state` declares one alone",
            )),
            _ => {}
        }
    }

    /// A later file's sentence takes the place of an import's.
    pub(super) fn winners(&mut self, players: &ast::Expr, span: Span) {
        let players = self.value(players, Some(Sort::Player.many()));
        let players = self.one_or_many(players, Sort::Player);
        if let Some(earlier) = self.code.winners.replace(players).filter(|earlier| earlier.span.file == span.file) {
            let help = format!("the other is at {}; join the two with `or`", self.sources.place(earlier.span));
            self.error(ErrorCode::DefinedTwice, span, "the winners are defined twice", help);
        }
    }

    pub(super) fn transition(&mut self, from: &Name, to: &Name, when: Option<&ast::Expr>, span: Span) {
        let (sources, target) = (self.states(from), self.state(to));
        let when = when.map(|when| self.condition(when));
        let Some(to) = target else { return };
        if to == StateId::START || sources.contains(&StateId::END) {
            self.error(
                ErrorCode::Misplaced,
                span,
                "nothing comes before `Start` or after `End`",
                "go through a state of your own, such as `Setup`",
            );
        }
        for from in sources {
            if from == StateId::START && self.code.transitions.iter().any(|known| known.from == from && known.to != to)
            {
                self.error(
                    ErrorCode::DefinedTwice,
                    span,
                    "a game has only one transition from `Start`",
                    "start in one state, and branch from there with `when`",
                );
            }
            let when = when.clone().or((from == StateId::START).then(|| Expr::all([], span)));
            self.code.transitions.push(Transition { from, to, when, span });
        }
    }

    pub(super) fn plays(&mut self, names: &[Name]) {
        for name in names {
            let operation = self.operation(name);
            self.code.plays.extend(operation);
        }
    }

    /// A game that names no plays counts every move as one, but for picking and the usual name for discarding.
    pub(super) fn default_plays(&mut self) {
        let operations = &self.schema.operations;
        self.code.plays_are_named = !self.code.plays.is_empty();
        if self.code.plays.is_empty() {
            self.code.plays =
                operations.ids().filter(|&id| id != OperationId::PICK && operations.name(id) != "Discard").collect();
        }
    }
}
