//! A game's routines, each compiled when it is first needed and then shared by every thread.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use cardlaw_lang::ids::*;
use cardlaw_lang::limits::PARAMETERS;
use cardlaw_lang::program::*;
use cardlaw_lang::source::Span;
use cardlaw_lang::value::Value;
use rustc_hash::FxHashMap;

use super::builder::{Compiler, Facts};
use super::listing::Decision;
use super::lookups::Subject;
use super::{Answer, Lookup, Query, Routine, effects, functions, listing, operations, queries};
use crate::datalog::GoalPlace;
use crate::state::{Start, Task};
use crate::tables::Tables;

pub(super) type Lazy<T = Routine> = OnceLock<Box<T>>;

/// By what they hold and their first key. Some cannot be made.
type Lookups = FxHashMap<(Subject, Value), Option<Arc<Lookup>>>;

#[derive(Debug)]
pub struct Routines {
    bodies: List<BodyId, Lazy>,
    operations: List<OperationId, OperationRoutines>,
    rules: List<RuleId, Lazy>,
    formulas: List<PropertyId, Lazy>,
    functions: List<FunctionId, Lazy>,
    winners: Lazy,
    evaluation: Lazy,
    /// By strategy and line: its guard, its condition and its value.
    advice: Vec<Vec<Lazy<[Routine; 3]>>>,
    formers: Vec<Lazy>,
    durations: List<AdditionId, Lazy>,
    /// By plan and goal.
    clauses: List<ClauseId, OnceLock<Vec<Vec<Routine>>>>,
    /// By the states that they lead from and to.
    transitions: List<StateId, Lazy<[Lazy]>>,
    /// By the number of players, and then the deciding seat.
    decisions: List<StateId, Lazy<[Lazy<Decision>]>>,
    tables: Mutex<Lookups>,
    printed: List<PropertyId, OnceLock<Option<Arc<Lookup>>>>,
    formula_sizes: List<PropertyId, usize>,
    function_sizes: List<FunctionId, usize>,
    /// Whether anything can read what each body gives.
    is_asked_for: List<BodyId, bool>,
}

#[derive(Debug, Default)]
struct OperationRoutines {
    starts: [Lazy; Start::ALL.len()],
    /// As a move, by phase.
    moves: Lazy<[Lazy]>,
    passes_unopposed: OnceLock<bool>,
    matches: [Lazy; Query::COUNT],
    shortcut: Lazy,
    affected: Lazy,
    arrival: Lazy<Option<(OperationId, Routine)>>,
    /// By rule, if the operation is offered.
    spread_rules: Lazy<[Lazy<[Routine; 2]>]>,
}

fn unset<T: Default, C: FromIterator<T>>(count: usize) -> C {
    (0..count).map(|_| T::default()).collect()
}

impl Routines {
    pub fn new(Program { schema, code, .. }: &Program) -> Routines {
        Routines {
            bodies: unset(code.bodies.len()),
            operations: unset(code.acts.len()),
            rules: unset(code.rules.len()),
            formulas: unset(code.formulas.len()),
            functions: unset(code.functions.len()),
            winners: Lazy::default(),
            evaluation: Lazy::default(),
            advice: code.strategies.iter().map(|own| unset(own.lines.len())).collect(),
            formers: unset(code.formers.len()),
            durations: unset(code.additions.len()),
            clauses: unset(code.logic.clauses.len()),
            transitions: unset(schema.states.len()),
            decisions: unset(schema.states.len()),
            tables: Mutex::default(),
            printed: unset(code.formulas.len()),
            formula_sizes: code
                .formulas
                .values()
                .map(|formula| formula.as_ref().map_or(0, |own| own.parts().len()))
                .collect(),
            function_sizes: code.functions.values().map(|own| own.body.parts().len()).collect(),
            is_asked_for: asked_for(code),
        }
    }

    pub fn forget_tables(&mut self) {
        self.tables = Mutex::default();
    }
}

/// A body's result is read if a call names it, or if that call's own body's result is.
fn asked_for(code: &Code) -> List<BodyId, bool> {
    fn calls(body: &Body) -> impl Iterator<Item = &Call> {
        body.steps.iter().filter_map(|(step, _)| if let Step::Perform(call) = step { Some(call) } else { None })
    }
    let mut waiting: Vec<&Call> = code.bodies.values().flat_map(calls).filter(|call| call.result.is_some()).collect();
    let (mut is_asked_for, mut is_called): (List<BodyId, bool>, _) =
        (unset(code.bodies.len()), vec![false; code.acts.len()]);
    while let Some(call) = waiting.pop() {
        let inner = code.chain(call.operation).last().unwrap_or(call.operation);
        let bodies: Vec<BodyId> = match code.acts[inner] {
            _ if std::mem::replace(&mut is_called[inner.index()], true) => continue,
            Act::Body(body) => vec![body],
            Act::Use | Act::Resolve => code.bodies.ids().collect(),
            _ => continue,
        };
        for body in bodies {
            is_asked_for[body] = true;
            waiting.extend(calls(&code.bodies[body]));
        }
    }
    is_asked_for
}

/// A game's routines, with all that it takes to compile the missing ones.
#[derive(Clone, Copy)]
pub struct Library<'a> {
    pub tables: &'a Tables,
    pub routines: &'a Routines,
}

#[inline(always)]
fn kept<T>(cell: &Lazy<T>, compile: impl FnOnce() -> T) -> &T {
    cell.get_or_init(|| Box::new(compile()))
}

impl<'a> Library<'a> {
    #[inline(always)]
    pub fn task(self, task: Task) -> &'a Routine {
        let (routines, states) = (self.routines, || unset(self.tables.schema().states.len()));
        let routine = match task {
            Task::Effect(body) => &routines.bodies[body],
            Task::Operation(operation, start) => &routines.operations[operation].starts[start as usize],
            Task::Move(operation, phase) => &routines.operations[operation].moves.get_or_init(states)[phase.index()],
            Task::Transition(from, to) => &routines.transitions[from].get_or_init(states)[to.index()],
        };
        kept(routine, || operations::routine(self, task))
    }

    #[inline(always)]
    pub fn body(self, id: BodyId) -> &'a Routine {
        self.task(Task::Effect(id))
    }

    pub(super) fn effect(self, id: BodyId) -> Routine {
        effects::routine(self, &self.tables.code().bodies[id], self.tables.may_pay[id], self.routines.is_asked_for[id])
    }

    pub(super) fn is_asked_for(self, id: BodyId) -> bool {
        self.routines.is_asked_for[id]
    }

    pub(super) fn unopposed(self, operation: OperationId, ask: impl FnOnce() -> bool) -> bool {
        *self.routines.operations[operation].passes_unopposed.get_or_init(ask)
    }

    /// A scenario's `given X = …`, which stands in no effect.
    pub fn assignment(self, assignment: &Assignment, span: Span) -> Routine {
        let body = Body { steps: vec![(Step::Assign(assignment.clone()), span)], span, ..Body::default() };
        effects::routine(self, &body, false, false)
    }

    /// Of a check, it lists the bindings that match. Of a continuous effect, it lists the subjects.
    #[inline]
    pub fn rule(self, id: RuleId) -> &'a Routine {
        kept(&self.routines.rules[id], || {
            let (code, rule) = (self.tables.code(), &self.tables.code().rules[id]);
            match rule.kind {
                RuleKind::Check(check) => queries::check(self, rule, &code.checks[check]),
                RuleKind::Continuous(effect) => queries::subjects(self, rule, &code.continuous[effect]),
                _ => queries::rule(self, rule),
            }
        })
    }

    #[inline]
    pub fn spread_rule(self, offered: OperationId, id: RuleId) -> &'a [Routine; 2] {
        let rules = &self.tables.code().rules;
        let routines = self.routines.operations[offered].spread_rules.get_or_init(|| unset(rules.len()));
        kept(&routines[id.index()], || queries::spread_rule(self, offered, id))
    }

    #[inline]
    pub fn matches(self, operation: OperationId, query: Query) -> &'a Routine {
        kept(&self.routines.operations[operation].matches[query.index()], || queries::matches(self, operation, query))
    }

    /// The operation that a shortcut stands for, and the routine whose results are its arguments.
    #[inline]
    pub fn shortcut(self, id: OperationId) -> Option<(OperationId, &'a Routine)> {
        let Act::Shortcut { operation, arguments } = &self.tables.code().acts[id] else { return None };
        Some((*operation, kept(&self.routines.operations[id].shortcut, || queries::shortcut(self, arguments))))
    }

    /// The same for the step by which an operation's body brings a card into play.
    pub fn arrival(self, id: OperationId) -> Option<&'a (OperationId, Routine)> {
        let compile = |call: &Call| (call.operation, queries::step_arguments(self, call));
        kept(&self.routines.operations[id].arrival, || {
            self.tables.code().arrival(self.tables.schema(), id).map(compile)
        })
        .as_ref()
    }

    pub fn duration(self, id: AdditionId) -> Option<&'a Routine> {
        let condition = self.tables.code().additions[id].as_long_as.as_ref()?;
        Some(kept(&self.routines.durations[id], || queries::duration(self, id, condition)))
    }

    pub fn affected(self, id: OperationId) -> Option<&'a Routine> {
        let affected = self.tables.code().affects[id].as_ref()?;
        Some(kept(&self.routines.operations[id].affected, || queries::value(self, PARAMETERS, affected)))
    }

    #[inline]
    pub fn formula(self, id: PropertyId) -> Option<&'a Routine> {
        let formula = self.tables.code().formulas[id].as_ref()?;
        Some(kept(&self.routines.formulas[id], || queries::value(self, 1, formula)))
    }

    #[inline]
    pub fn function(self, id: FunctionId) -> &'a Routine {
        kept(&self.routines.functions[id], || functions::routine(self, id))
    }

    pub fn winners(self) -> Option<&'a Routine> {
        let winners = self.tables.code().winners.as_ref()?;
        Some(kept(&self.routines.winners, || queries::value(self, 1, winners)))
    }

    pub fn evaluation(self) -> Option<&'a Routine> {
        let evaluation = self.tables.code().evaluation.as_ref()?;
        Some(kept(&self.routines.evaluation, || queries::value(self, 1, evaluation)))
    }

    /// The guard of a strategy's line, its condition, and its value, which may be `empty`.
    #[inline]
    pub fn advice(self, strategy: usize, line: usize) -> &'a [Routine; 3] {
        kept(&self.routines.advice[strategy][line], || {
            let Advice { guard, about, leaning, .. } = &self.tables.code().strategies[strategy].lines[line];
            let nothing = Expr::constant(Value::EMPTY, Type::ANY, about.span);
            [guard, about, leaning.value().unwrap_or(&nothing)].map(|value| queries::value(self, PARAMETERS, value))
        })
    }

    pub fn former(self, member: usize) -> &'a Routine {
        kept(&self.routines.formers[member], || queries::value(self, 1, &self.tables.code().formers[member]))
    }

    #[inline]
    pub fn goal(self, GoalPlace { clause: id, plan, goal }: GoalPlace) -> &'a Routine {
        let clause = &self.tables.code().logic.clauses[id];
        let compile = |goals: &Vec<Goal>| goals.iter().map(|goal| queries::goal(self, clause, goal)).collect();
        &self.routines.clauses[id].get_or_init(|| clause.plans.iter().map(compile).collect())[plan][goal]
    }

    #[inline(always)]
    fn decision(self, Turn { phase, players, deciding }: Turn) -> &'a Decision {
        let most = self.tables.schema().most_players;
        let decisions = self.routines.decisions[phase].get_or_init(|| unset(most * most));
        kept(&decisions[players.wrapping_sub(1).wrapping_mul(most).wrapping_add(deciding.index())], Decision::default)
    }

    #[inline(always)]
    pub fn flow(self, turn: Turn) -> &'a Routine {
        self.decision(turn).flow.get_or_init(|| listing::flow(self, turn.facts(), turn.phase))
    }

    pub fn moves(self, turn: Turn) -> &'a Routine {
        self.decision(turn).moves.get_or_init(|| listing::moves(self, turn.facts(), &self.tables.offered))
    }

    /// Lists the moves that are an operation, or stand for it.
    #[inline]
    pub fn ways_to(self, turn: Turn, operation: OperationId) -> &'a Routine {
        kept(&self.parts(turn, operation)[1], || listing::moves(self, turn.facts(), &self.tables.ways_to[operation]))
    }

    /// Lists the moves of one operation.
    pub fn offer(self, turn: Turn, operation: OperationId) -> &'a Routine {
        kept(&self.parts(turn, operation)[0], || listing::moves(self, turn.facts(), &[operation]))
    }

    #[inline]
    fn parts(self, turn: Turn, operation: OperationId) -> &'a [Lazy; 2] {
        &self.decision(turn).parts.get_or_init(|| unset(self.tables.ways_to.len()))[operation.index()]
    }

    #[inline]
    pub fn answer(self, turn: Turn, answer: Answer) -> &'a Routine {
        self.decision(turn).answers[answer as usize].get_or_init(|| listing::answer(self, turn.facts(), answer))
    }

    /// By item, what a value of one card comes to, if nothing but what is printed on the card decides that.
    pub fn printed_values(self, value: &Expr, card: Register) -> Option<Vec<Value>> {
        Compiler::new(self, 0, 0).printed_values(value, card)
    }

    /// A computed property of a card, if what is printed on the card decides it.
    pub fn printed(self, id: PropertyId, holder: Value) -> Option<Value> {
        let table = || Compiler::new(self, 0, 0).table(Subject::Property(id), Sort::Item(None));
        holder.item()?;
        Some(self.routines.printed[id].get_or_init(table).as_ref()?.get(holder))
    }

    pub(super) fn function_size(self, id: FunctionId) -> usize {
        self.routines.function_sizes[id]
    }

    pub(super) fn formula_size(self, id: PropertyId) -> usize {
        self.routines.formula_sizes[id]
    }

    pub(super) fn table(
        self,
        subject: Subject,
        first: Value,
        make: impl FnOnce() -> Option<Lookup>,
    ) -> Option<Arc<Lookup>> {
        let tables = || self.routines.tables.lock().unwrap_or_else(PoisonError::into_inner);
        // Making one table reads others, so the lock is not held meanwhile.
        let known = tables().get(&(subject, first)).cloned();
        known.unwrap_or_else(|| {
            let table = make().map(Arc::new);
            tables().insert((subject, first), table.clone());
            table
        })
    }
}

/// What each listing is compiled for.
#[derive(Clone, Copy)]
pub struct Turn {
    pub phase: StateId,
    pub players: usize,
    pub deciding: Seat,
}

impl Turn {
    fn facts(self) -> Facts {
        Facts { phase: Some(self.phase), deciding: Some(self.deciding), players: Some(self.players) }
    }
}
