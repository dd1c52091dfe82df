//! Checks on a whole game: sentences that are well formed, but can never have an effect.

use petgraph::graphmap::DiGraphMap;
use petgraph::visit::{Dfs, Walker};

use super::constant::fold;
use crate::diagnostic::{Diagnostic, ErrorCode};
use crate::ids::*;
use crate::program::*;
use crate::source::SourceMap;
use crate::value::Value;

pub fn warn(schema: &Schema, code: &Code, sources: &SourceMap, problems: &mut Vec<Diagnostic>) {
    let mut graph: DiGraphMap<StateId, ()> =
        code.transitions.iter().map(|transition| (transition.from, transition.to)).collect();
    graph.add_node(StateId::START);
    let mut reachable: Vec<StateId> = Dfs::new(&graph, StateId::START).iter(&graph).collect();
    if ends_by_effect(code) {
        reachable.push(StateId::END);
    }
    let lints = Lints { schema, code, sources, reachable, raised: raised(schema, code) };
    problems.extend(lints.flow());
    problems.extend(lints.untaken_transitions());
    problems.extend(lints.unbounded_offers());
    problems.extend(look_alike_cards(schema));
    problems.extend(code.rules.values().filter_map(|rule| shows_face_down_cards(schema, rule)));
    let is_written = |rule: &&Rule| rule.built_in().is_none() && schema.opened_by(rule.operation).is_none();
    problems.extend(code.rules.values().filter(is_written).filter_map(|rule| lints.rule(rule)));
}

fn shows_face_down_cards(schema: &Schema, rule: &Rule) -> Option<Diagnostic> {
    let test = rule
        .about
        .conjuncts()
        .iter()
        .find(|test| rule.kind == RuleKind::Permission && schema.is_face_down_test(test))?;
    let help = "have the move take a place, as `Place (Number from 1 to 6)`, and find its card with `ZONE.At(Place)`";
    Some(
        Diagnostic::warning(
            ErrorCode::HiddenInformation,
            test.span,
            "the list of legal moves would name these face-down cards",
        )
        .help(help),
    )
}

/// A block that was meant to add to a card makes a second one, if a word processor has been at the name.
fn look_alike_cards(schema: &Schema) -> impl Iterator<Item = Diagnostic> {
    let mut seen = rustc_hash::FxHashMap::default();
    schema.cards.ids().filter_map(move |card| {
        let name = schema.cards.name(card);
        let other = seen.insert(
            crate::english::on_one_line(name).to_lowercase().replace(['–', '—', '−'], "-").replace('…', "..."),
            name,
        )?;
        Some(
            Diagnostic::warning(
                ErrorCode::LikelyMistake,
                schema.cards.span(card),
                format!("\"{name}\" and \"{other}\" are two cards"),
            )
            .help("spell them alike if they are one, and further apart if not"),
        )
    })
}

fn ends_by_effect(code: &Code) -> bool {
    code.steps().any(|step| match step {
        Step::RequestTransition(state) => state.as_constant().is_none_or(|state| state == StateId::END.into()),
        Step::Assign(Assignment {
            target: Target::Property(PropertyId::HAS_WON | PropertyId::HAS_LOST, _), ..
        }) => true,
        _ => false,
    })
}

/// The operations that a player or an effect can bring about.
fn raised(schema: &Schema, code: &Code) -> Vec<OperationId> {
    let mut raised = code.offered();
    raised.extend(raised.iter().filter_map(|&opener| schema.opened_by(opener)).collect::<Vec<_>>());
    raised.push(OperationId::TRANSITION);
    raised.extend(schema.deck_operations.into_iter().flatten());
    raised.extend(schema.use_operation.map(|_| OperationId::PICK));
    raised.extend(schema.zone_kinds.values().any(|kind| kind.has_sub_zones).then_some(OperationId::PICK));
    for step in code.steps() {
        match step {
            Step::Perform(Call { operation, .. }) => raised.push(*operation),
            Step::Pick(pick) if pick.taker().is_some() => {}
            Step::Deal(_) => raised.push(OperationId::MOVE),
            Step::Pick(pick) => {
                raised.extend([OperationId::PICK].into_iter().chain(pick.up_to.then_some(OperationId::DONE)))
            }
            Step::Find(_) => raised.push(OperationId::FIND),
            Step::Push { .. } => raised.extend(schema.stack.into_iter().flatten()),
            Step::Offer(_) => raised.extend([OperationId::ACCEPT, OperationId::DECLINE]),
            _ => {}
        }
    }
    raised.sort();
    raised.dedup();
    raised.into_iter().flat_map(|operation| code.chain(operation)).collect()
}

struct Lints<'a> {
    schema: &'a Schema,
    code: &'a Code,
    sources: &'a SourceMap,
    reachable: Vec<StateId>,
    raised: Vec<OperationId>,
}

impl Lints<'_> {
    fn flow(&self) -> Vec<Diagnostic> {
        let states = &self.schema.states;
        let warn = |state: StateId| match state {
            StateId::END => Diagnostic::warning(
                ErrorCode::Incomplete,
                self.schema.declared_at,
                "this game has no way to `End`",
            )
            .help("set a player's `HasWon`, write `transition to End.` in an effect, or define a transition to `End`"),
            _ => Diagnostic::warning(
                ErrorCode::NoEffect,
                states.span(state),
                format!("the state `{}` is unreachable", states.name(state)),
            )
            .help(format!(
                "no transitions lead to it from `Start`: add `define transition … to {}.`",
                states.name(state)
            )),
        };
        // A bundle that declares no game leaves the flow to its importer.
        let is_game = self.schema.declared_at.placed().is_some();
        // Nor need a game use a standard bundle's state that leads nowhere.
        let is_optional = |&state: &StateId| {
            self.sources.is_standard(states.span(state).file)
                && self.code.transitions.iter().all(|exit| exit.from != state)
        };
        let is_missed =
            |state: &StateId| !self.reachable.contains(state) && (*state == StateId::END || !is_optional(state));
        states.ids().filter(|state| is_game && is_missed(state)).map(warn).collect()
    }

    fn untaken_transitions(&self) -> Vec<Diagnostic> {
        let warn = |exit: &Transition| {
            let [from, to] = [exit.from, exit.to].map(|state| self.schema.states.name(state));
            let help = format!(
                "add `when true` to go on from `{from}` at once, write `transition to {to}.` in an effect, or permit \
                 `Transition(_, {to})`"
            );
            Diagnostic::warning(
                ErrorCode::NoEffect,
                exit.span,
                format!("the state `{to}` is unreachable: nothing takes this transition"),
            )
            .help(help)
        };
        // A bundle leaves the flow to its importer, and offers more than any one game uses.
        let is_own = |exit: &&Transition| {
            self.schema.declared_at.placed().is_some() && !self.sources.is_standard(exit.span.file)
        };
        let reads_option = |when: &Expr| self.schema.reads_option(self.sources, when);
        super::reach::untaken(self.schema, self.code, reads_option).into_iter().filter(is_own).map(warn).collect()
    }

    /// Players cannot be offered a move whose arguments have no end.
    fn unbounded_offers(&self) -> Vec<Diagnostic> {
        let operations = &self.schema.operations;
        let refuse = |operation: OperationId| {
            let parameter = operations[operation]
                .iter()
                .find(|parameter| !parameter.is_finite() || parameter.sort == Sort::Decimal)
                .filter(|_| Some(operation) != self.schema.use_operation)?;
            let message = format!(
                "players are permitted `{}`, but there is no end to the values of its `{}`",
                operations.name(operation),
                parameter.name
            );
            Some(
                Diagnostic::error(ErrorCode::Unbounded, operations.span(operation), message)
                    .help(format!("give it a range: `{} (Number from 0 to 9)`", parameter.name)),
            )
        };
        self.code.offered().into_iter().filter_map(refuse).collect()
    }

    fn rule(&self, rule: &Rule) -> Option<Diagnostic> {
        let (cause, help) =
            self.never_raised(rule).or_else(|| self.misdirected(rule)).or_else(|| self.contradiction(rule))?;
        Some(rule.never_matches(&cause).help(help))
    }

    fn never_raised(&self, rule: &Rule) -> Option<(String, String)> {
        let name = self.schema.operations.name(rule.operation);
        let is_game = self.schema.declared_at.placed().is_some();
        // A bundle offers more than any one game uses.
        let is_own = !self.sources.is_standard(rule.span.file);
        (is_game && is_own && !self.raised.contains(&rule.operation)).then(|| {
            (
                format!("no rule permits `{name}`, and no effect runs it"),
                format!("permit it with `{name}(…) is allowed.`, or run it in an effect"),
            )
        })
    }

    fn misdirected(&self, rule: &Rule) -> Option<(String, String)> {
        let has_play = self.schema.zone_kinds.values().any(|kind| kind.in_play);
        let (cause, help) = match (rule.kind, rule.cause, rule.home) {
            (RuleKind::Permission, Some(Cause::Effect), _) => {
                ("an effect needs no permission", "remove `by effect`, or the rule")
            }
            (RuleKind::Preference, Some(Cause::Effect), _) => {
                ("an effect ignores preferences", "remove `by effect` or `if able`")
            }
            (RuleKind::Permission, ..) if rule.operation.belongs_to_effects() => {
                ("picks and options need no permission", "remove the rule; `is not allowed` narrows what may be picked")
            }
            (.., Home::Card(_, Reach::InPlay)) if !has_play => (
                "it applies while its card is in play, and no zone is",
                "declare a zone `in play`, or put it under `anywhere:` and say where the card must be: `when this is in Owner.Hand then …`",
            ),
            _ => return None,
        };
        Some((cause.to_owned(), help.to_owned()))
    }

    fn contradiction(&self, rule: &Rule) -> Option<(String, String)> {
        let tests = rule.about.conjuncts();
        let quote = |test: &Expr| self.sources.quote(test.span);
        let mend = |cause: String| Some((cause, "change the condition, or remove the sentence".to_owned()));
        // An option may switch a rule off on purpose.
        let reads_option = |test: &Expr| self.schema.reads_option(self.sources, test);
        for (at, test) in tests.iter().enumerate().filter(|(_, test)| !reads_option(test)) {
            if fold(self.schema, test) == Some(Value::FALSE) {
                return mend(format!("`{}` is never true", quote(test)));
            }
            let clashes = |other: &&Expr| {
                let pinned = test.allowed_values().zip(other.allowed_values());
                other.as_unary(Unary::Not) == Some(test)
                    || test.as_unary(Unary::Not) == Some(other)
                    || pinned.is_some_and(|((a, first), (b, second))| {
                        a == b && !first.iter().any(|value| second.contains(value))
                    })
            };
            if let Some(other) = tests[..at].iter().filter(|other| !reads_option(other)).find(clashes) {
                return mend(format!("`{}` and `{}` cannot both hold", quote(other), quote(test)));
            }
            if let Some(found) =
                test.allowed_values().and_then(|(subject, values)| self.impossible_state(rule, subject, &values))
            {
                return Some(found);
            }
        }
        None
    }

    fn impossible_state(&self, rule: &Rule, subject: &Expr, values: &[Value]) -> Option<(String, String)> {
        let states: Vec<StateId> = values.iter().map(|value| value.state()).collect::<Option<_>>()?;
        let name = self.schema.states.name(*states.first()?);
        let is_target =
            rule.operation == OperationId::TRANSITION && subject.as_register() == Some(Register::argument(1));
        let is_phase = subject.kind == ExprKind::Global(Global::Phase);
        let is_reached = |state: &StateId| self.reachable.contains(state) && !(is_target && *state == StateId::START);
        if (is_target || is_phase) && self.schema.declared_at.placed().is_some() && !states.iter().any(is_reached) {
            return Some((format!("the game never enters `{name}`"), format!("add `define transition … to {name}.`")));
        }
        let Home::Added(addition) = rule.home else { return None };
        let ends_first = states.iter().all(|state| self.code.additions[addition].until.contains(state));
        (is_target && ends_first && rule.timing() == Some(Timing::After)).then(|| {
            (
                format!("the added rule ends on entering `{name}`"),
                "write `before` in place of `after`, or `once` in place of `until`".to_owned(),
            )
        })
    }
}
