//! `PATTERN is possible`, and the circles of such questions that would have no answer.

use petgraph::algo::{astar, kosaraju_scc};
use petgraph::graphmap::DiGraphMap;

use super::Checker;
use crate::diagnostic::ErrorCode;
use crate::ids::*;
use crate::program::*;
use crate::source::Span;
use crate::syntax::ast;

/// The operations that working out `value` asks about, through computed properties and functions too.
fn questions(code: &Code, value: &Expr) -> Vec<(OperationId, Span)> {
    let asked = |part: &Expr| {
        if let ExprKind::Possible(operation, _) = part.kind { Some((operation, part.span)) } else { None }
    };
    code.reached(vec![value]).into_iter().filter_map(asked).collect()
}

impl Checker<'_> {
    pub(super) fn possible(&mut self, pattern: &ast::Expr, span: Span) -> Expr {
        let Some((shape, checked)) = self.inner_pattern(pattern, span) else { return Expr::broken(span) };
        if shape.operation.belongs_to_effects() || shape.cause == Some(Cause::Effect) {
            let help = "name an operation that players are permitted; `if done` tells whether a step happened";
            return self.error(
                ErrorCode::Unsupported,
                span,
                "`is possible` asks about a move that a player could choose between effects",
                help,
            );
        }
        let mut tests = checked.values;
        tests.extend(checked.present_values.into_iter().map(|(argument, value)| self.matches_value(argument, value)));
        let test = Expr::all(tests.into_iter().chain(checked.conditions).chain(checked.wheres), span);
        let opener = self.schema.opener_of(shape.operation);
        let set = opener.map_or(0, |opener| Register::FIRST_EVENT.after(self.schema.operations[opener].len()).bit());
        if test.registers() & set != 0 {
            let help =
                "write `_` for the list, or search the sets themselves, as in `Originator.Hand.Subsets(3).Contains(…)`";
            return self.error(
                ErrorCode::Unsupported,
                span,
                "`is possible` cannot ask about the list that a move takes",
                help,
            );
        }
        Expr { kind: ExprKind::Possible(opener.unwrap_or(shape.operation), Box::new(test)), ty: Type::BOOLEAN, span }
    }

    /// From each operation on offer to those that deciding it asks about.
    fn questions_of_rules(&self) -> DiGraphMap<OperationId, Span> {
        let (code, offered, mut graph) = (&self.code, self.code.offered(), DiGraphMap::new());
        let governed = |operation: OperationId| {
            offered.iter().copied().filter(move |&outer| code.chain(outer).any(|link| link == operation))
        };
        // Whether a shortcut that has no card to move is legal depends on the triggers that could step in.
        let counts = |rule: &&Rule| match rule.timing() {
            Some(timing) => {
                timing != Timing::After && code.chain(rule.operation).skip(1).any(|link| link == OperationId::MOVE)
            }
            None => !matches!(rule.kind, RuleKind::Continuous(_) | RuleKind::Check(_) | RuleKind::Panel(..)),
        };
        let rules = code.rules.values().filter(|rule| rule.cause != Some(Cause::Effect)).filter(counts);
        let conditions =
            rules.flat_map(|rule| [&rule.about].into_iter().chain(&rule.demand).map(|test| (rule.operation, test)));
        let arguments = code.acts.iter().flat_map(|(operation, act)| {
            let arguments = if let Act::Shortcut { arguments, .. } = act { &arguments[..] } else { &[] };
            arguments.iter().map(move |argument| (operation, argument))
        });
        for (operation, value) in conditions.chain(arguments) {
            for (asked, span) in questions(code, value) {
                for asker in governed(operation) {
                    graph.extend(governed(asked).map(|asked| (asker, asked, span)));
                }
            }
        }
        graph
    }

    pub(super) fn refuse_circles_of_questions(&mut self) {
        let facts = self.code.logic.clauses.values().filter(|clause| clause.predicate != Predicate::Answer);
        for (_, span) in facts.flat_map(|clause| questions(&self.code, &clause.body)).collect::<Vec<_>>() {
            self.error(
                ErrorCode::Unsupported,
                span,
                "a fact cannot depend on what is possible",
                "ask it in the rule that uses the fact",
            );
        }
        let graph = self.questions_of_rules();
        for component in kosaraju_scc(&graph) {
            let inside = component
                .iter()
                .flat_map(|&asker| graph.edges(asker))
                .filter(|(_, asked, _)| component.contains(asked));
            let Some((span, asker, asked)) = inside.map(|(asker, asked, span)| (*span, asker, asked)).min() else {
                continue;
            };
            let back = astar(&graph, asked, |operation| operation == asker, |_| 1, |_| 0).map(|(_, path)| path);
            let circle: Vec<&str> =
                [asker].into_iter().chain(back.unwrap_or_default()).map(|id| self.schema.operations.name(id)).collect();
            let message = format!("whether `{}` is possible depends on itself: {}", circle[0], circle.join(" → "));
            self.error(
                ErrorCode::Circular,
                span,
                message,
                "test the cards themselves in one of these rules, or write it with `if able`",
            );
        }
    }
}
