//! Syntax trees to a [`Schema`] and its [`Code`].
//!
//! `declare` first reads every declaration, so the order of sentences and files never matters to a name. A
//! [`Checker`] then compiles the rest. A bad value becomes a placeholder that fits everywhere, and checking goes on.

mod additions;
mod bots;
mod built_in;
mod calls;
mod checks;
mod compare;
mod constant;
mod creation;
mod declare;
mod display;
mod effects;
mod entries;
mod facts;
mod flow;
mod functions;
mod gifts;
mod history;
mod identity;
mod idle_moves;
mod layers;
mod lints;
mod lists;
mod loops;
mod members;
mod names;
mod operations;
mod options;
mod panels;
mod patterns;
mod peeking;
mod picks;
mod plan;
mod possible;
mod reach;
mod rules;
mod scenarios;
mod scope;
mod searches;
mod sections;
mod set_moves;
mod sight;
mod stack;
mod strata;
mod timing_lints;
mod triggers;
mod values;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::diagnostic::{Diagnostic, ErrorCode};
use crate::english::{Help, excerpt, suggest};
use crate::ids::*;
use crate::imports::{Modules, captured};
use crate::program::{Code, Expr, ExprKind, Schema, WrittenArgument, WrittenMove};
use crate::request::Request;
use crate::source::{SourceFile, SourceMap, Span};
use crate::syntax::ast::{self, Name};
use crate::syntax::parse_expr;
pub use names::BUILT_IN_NAMES;
use scope::Scope;

const MOST_SUGGESTIONS: usize = 200;

pub fn game(
    modules: &Modules,
    request: &Request,
    map: &mut SourceMap,
    problems: &mut Vec<Diagnostic>,
) -> (Schema, Code) {
    let question = request.question.as_ref().and_then(|text| {
        let file = map.add(SourceFile::typed("query", text));
        let text = &map.file(file).text;
        parse_expr(text, Span::new(file, 0..text.len()), problems)
    });
    let declared = declare::declare(modules, request, map, problems);
    let mut checker = Checker::new(&declared.schema, map, &declared.excused, problems);
    checker.built_in_rules();
    checker.operations(&declared.operations);
    checker.formulas(&declared.formulas);
    checker.own_formulas(&declared.own_formulas);
    checker.functions(&declared.functions);
    for module in &modules.modules {
        checker.module(module, module.file == modules.root, &declared.cards);
    }
    if let Some(question) = &question {
        checker.question(question);
    }
    checker.note_what_copies_take();
    checker.note_what_is_last_known();
    // A card from a deck list is its player's, wherever it goes.
    checker.code.assigned[PropertyId::OWNER] |= declared.schema.deck_zone.is_some();
    checker.default_plays();
    checker.check_section_order();
    checker.stratify();
    checker.finish_openers();
    if !checker.problems.iter().any(Diagnostic::is_error) {
        checker.refuse_passing_hints();
        checker.refuse_circles_of_questions();
        checker.look_over_bots();
        let arguments = checker.declared_arguments.iter();
        checker.problems.extend(arguments.filter_map(|(name, declared)| captured(name, *declared, modules, map)));
        lints::warn(&declared.schema, &checker.code, map, checker.problems);
        idle_moves::warn(&declared.schema, &checker.code, map, checker.problems);
        timing_lints::warn(&declared.schema, &checker.code, map, checker.problems);
    }
    let code = checker.code;
    (declared.schema, code)
}

/// What a game declares, with no regard to its mistakes.
pub fn declarations(modules: &Modules, request: &Request, map: &mut SourceMap) -> Schema {
    declare::declare(modules, request, map, &mut Vec::new()).schema
}

/// Checks a move against a game that is already loaded.
pub fn lone_move(
    schema: &Schema,
    sources: &SourceMap,
    action: &ast::Expr,
    problems: &mut Vec<Diagnostic>,
) -> Option<WrittenMove> {
    let excused = FxHashSet::default();
    let mut checker = Checker::new(schema, sources, &excused, problems);
    let written = checker.written_move(action)?;
    for argument in &written.arguments {
        if let WrittenArgument::Value(value)
        | WrittenArgument::Set(value)
        | WrittenArgument::Place(value, _)
        | WrittenArgument::Card { zone: Some(value), .. } = argument
        {
            checker.refuse_unprepared(value);
        }
    }
    Some(written)
}

/// Checks a value against a game that is already loaded.
pub fn lone_value(schema: &Schema, sources: &SourceMap, value: &ast::Expr, problems: &mut Vec<Diagnostic>) -> Expr {
    let excused = FxHashSet::default();
    let mut checker = Checker::new(schema, sources, &excused, problems);
    let value = checker.value(value, None);
    checker.refuse_unprepared(&value);
    value
}

/// What may follow a dot after `subject`, going by that name alone, since the sentence is still being typed.
pub fn members_after(schema: &Schema, sources: &SourceMap, subject: &str, is_member: bool) -> Vec<String> {
    let (excused, mut problems) = Default::default();
    Checker::new(schema, sources, &excused, &mut problems)
        .members_after(subject, is_member)
        .into_iter()
        .map(str::to_owned)
        .collect()
}

struct Checker<'a> {
    schema: &'a Schema,
    sources: &'a SourceMap,
    /// Names from declarations that did not parse. Their uses are not mistakes of their own.
    excused: &'a FxHashSet<String>,
    problems: &'a mut Vec<Diagnostic>,
    code: Code,
    scope: Scope,
    operations: operations::Operations<'a>,
    /// Under `Card for each Rank, Suit:`, the values that those names stand for.
    combination: declare::Combination,
    scenarios: FxHashMap<String, Span>,
    /// The names in patterns that stand for an option, a zone or a state, each with the place of its declaration.
    declared_arguments: Vec<(Name, Span)>,
    /// What counts towards [`crate::limits::REPEATED_PARTS`] so far.
    repeated_parts: usize,
}

impl<'a> Checker<'a> {
    fn new(
        schema: &'a Schema,
        sources: &'a SourceMap,
        excused: &'a FxHashSet<String>,
        problems: &'a mut Vec<Diagnostic>,
    ) -> Self {
        let (code, scope, operations, combination, scenarios, declared_arguments, repeated_parts) = Default::default();
        Self {
            schema,
            sources,
            excused,
            problems,
            code,
            scope,
            operations,
            combination,
            scenarios,
            declared_arguments,
            repeated_parts,
        }
    }

    /// A game keeps only the past that its own sentences read.
    fn refuse_unprepared(&mut self, value: &Expr) {
        let is_unprepared = |part: &&Expr| {
            matches!(part.kind, ExprKind::History { .. } | ExprKind::Possible(..) | ExprKind::Former(..))
        };
        if let Some(part) = value.parts().into_iter().find(is_unprepared) {
            self.error(
                ErrorCode::Misplaced,
                part.span,
                "history, `Former` and `is possible` cannot be used here",
                "ask `cardlaw query`, or write the value itself",
            );
        }
    }

    /// Reports a mistake, and gives a placeholder for the value that it spoilt.
    fn error(&mut self, code: ErrorCode, span: Span, message: impl Into<String>, help: impl Into<Help>) -> Expr {
        self.problems.push(Diagnostic::error(code, span, message).help(help));
        Expr::broken(span)
    }

    fn warn(&mut self, code: ErrorCode, span: Span, message: impl Into<String>, help: impl Into<Help>) {
        self.problems.push(Diagnostic::warning(code, span, message).help(help));
    }

    /// Reports that the game has no `what` of this name.
    fn unknown<'n>(&mut self, name: &Name, what: &str, known: impl IntoIterator<Item = &'n str>, remedy: &str) -> Expr {
        if self.excused.contains(&name.text) {
            return Expr::broken(name.span);
        }
        let help = self.suggest(&name.text, known, remedy);
        self.error(ErrorCode::UnknownName, name.span, format!("this game has no {what} called `{}`", name.text), help)
    }

    /// Comparing a name with every other is slow, so only the first mistakes get a suggestion.
    fn suggest<'n>(&self, wrong: &str, known: impl IntoIterator<Item = &'n str>, remedy: &str) -> Help {
        if self.problems.len() < MOST_SUGGESTIONS { suggest(wrong, known, remedy) } else { remedy.into() }
    }

    fn look_up<I: Id, T>(&mut self, table: &Table<I, T>, name: &Name, what: &str, remedy: &str) -> Option<I> {
        let found = table.find(&name.text);
        if found.is_none() {
            self.unknown(name, what, table.names(), remedy);
        }
        found
    }

    fn card(&mut self, name: &Name) -> Option<CardId> {
        self.look_up(&self.schema.cards, name, "card", "a `Card:` block declares one")
    }

    fn state(&mut self, name: &Name) -> Option<StateId> {
        self.look_up(&self.schema.states, name, "state", "`define state` declares one")
    }

    fn rule_name(&mut self, name: &Name) -> Option<RuleNameId> {
        self.look_up(&self.schema.rule_names, name, "rule", "`rule \"Name\":` names one")
    }

    /// The state of this name, or the states of the group.
    fn states(&mut self, name: &Name) -> Vec<StateId> {
        let Schema { states, groups, .. } = self.schema;
        let found =
            groups.find(&name.text).map(|group| groups[group].clone()).or_else(|| Some(vec![states.find(&name.text)?]));
        found.unwrap_or_else(|| {
            self.unknown(name, "state", states.names().chain(groups.names()), "`define state` declares one");
            Vec::new()
        })
    }

    /// Runs `attempt`, and undoes it unless it gives something without a mistake.
    fn speculate<T>(&mut self, attempt: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let (problems, counters, scope) = (self.problems.len(), self.code.counters.len(), self.scope.clone());
        let result = attempt(self).filter(|_| !self.problems[problems..].iter().any(Diagnostic::is_error));
        if result.is_none() {
            self.problems.truncate(problems);
            self.code.counters.truncate(counters);
            self.scope = scope;
        }
        result
    }

    /// Runs `work` in `scope`, and gives that scope back as it left it.
    fn in_scope<T>(&mut self, scope: Scope, work: impl FnOnce(&mut Self) -> T) -> (T, Scope) {
        let outer = std::mem::replace(&mut self.scope, scope);
        let result = work(self);
        (result, std::mem::replace(&mut self.scope, outer))
    }

    fn quote(&self, span: Span) -> String {
        excerpt(self.sources.text(span))
    }
}
