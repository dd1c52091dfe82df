//! The crepe program that solves a game's own relations and type implications, a stratum at a time.
//!
//! crepe's rules are fixed when Rust compiles, so the game's clauses arrive as data. `Reached(step, names)` says that
//! a clause's goals before `step` can be met with these values for its names. crepe does the joins and the recursion;
//! a goal that counts, compares or lists is put to the evaluator.
#![expect(clippy::mutable_key_type, reason = "the evaluator is a key, and its hash reads nothing")]

use std::hash::{Hash, Hasher};

use cardlaw_lang::ids::{ClauseId, ItemId};
use cardlaw_lang::limits::CLAUSE_NAMES;
use cardlaw_lang::program::{Goal, Predicate, Register, Stratum, Term};
use cardlaw_lang::value::Value;
use crepe::crepe;
use rustc_hash::FxBuildHasher;

use crate::eval::{Eval, Scene};

/// A fact's arguments, or the values of a clause's names. Unused places are empty.
pub type Row = [Value; CLAUSE_NAMES];

pub const BLANK: Row = [Value::EMPTY; CLAUSE_NAMES];

/// What one binding costs, in the meter's units. It bounds the memory that a runaway join can take.
const BINDING_WORK: u64 = 200;

/// A place in one plan of a clause.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Step {
    pub clause: ClauseId,
    pub plan: usize,
    goal: usize,
}

crepe! {
    @input
    struct Asking<'a>(Evaluator<'a>);
    @input
    struct Begins(Step);
    @input
    struct Joins(Step, Predicate);
    // A card's category, or a fact of an earlier stratum.
    @input
    struct Given(Predicate, Row);
    @input
    struct Excepted(Predicate, Row);

    struct Reached(Step, Row);
    struct Seeks(Step, Row, Row);
    struct Provides(Step, Row, Row);
    @output
    struct Concludes(Predicate, Row, Step, Row);
    @output
    struct Holds(Predicate, Row);

    Reached(step, BLANK) <- Begins(step);
    Reached(step.next(), more) <- Reached(step, names), Asking(evaluator), for more in evaluator.meet(step, &names);

    // A join is indexed by the arguments that are already known.
    Seeks(step, key, names) <- Reached(step, names), Asking(evaluator), let Some(key) = evaluator.sought(step, &names);
    Provides(step, evaluator.key(step, &row), row) <- Holds(predicate, row), Joins(step, predicate), Asking(evaluator);
    Reached(step.next(), more) <-
        Seeks(step, key, names),
        Provides(step, key, row),
        Asking(evaluator),
        let Some(more) = evaluator.bind(step, &names, &row);

    Concludes(predicate, row, step, names) <-
        Reached(step, names),
        Asking(evaluator),
        let Some((predicate, row)) = evaluator.conclusion(step, &names);
    Holds(predicate, row) <- Concludes(predicate, row, _, _), !Excepted(predicate, row);
    Holds(predicate, row) <- Given(predicate, row), !Excepted(predicate, row);
}

/// One way in which a clause concludes a fact.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Derivation {
    pub predicate: Predicate,
    pub row: Row,
    pub by: Step,
    pub names: Row,
}

pub struct Solution {
    /// Sorted.
    pub facts: Vec<(Predicate, Row)>,
    /// In no order.
    pub derivations: Vec<Derivation>,
}

pub fn row_of(item: ItemId) -> Row {
    let mut row = BLANK;
    row[0] = item.into();
    row
}

pub fn solve(scene: Scene, stratum: &Stratum) -> Solution {
    let mut runtime = Crepe::new();
    runtime.extend([Asking(Evaluator(scene))]);
    let mut earlier = Vec::new();
    for &clause in &stratum.clauses {
        for (plan, goals) in scene.game.code().logic.clauses[clause].plans.iter().enumerate() {
            runtime.extend([Begins(Step { clause, plan, goal: 0 })]);
            for (goal, joined) in goals.iter().enumerate() {
                let Goal::Join(predicate, _) = joined else { continue };
                runtime.extend([Joins(Step { clause, plan, goal }, *predicate)]);
                earlier.extend(
                    (!stratum.predicates.contains(predicate) && !earlier.contains(predicate)).then_some(*predicate),
                );
            }
        }
    }
    for predicate in earlier {
        runtime.extend(scene.facts(predicate).into_iter().map(|row| Given(predicate, row)));
    }
    for &predicate in &stratum.predicates {
        let Predicate::Type(tag) = predicate else { continue };
        runtime.extend(scene.with_category(tag).map(|item| Given(predicate, row_of(item))));
        runtime.extend(scene.facts(Predicate::NotType(tag)).into_iter().map(|row| Excepted(predicate, row)));
    }

    scene.meter.relation_runs.set(scene.meter.relation_runs.get() + 1);
    let (concluded, holding) = runtime.run_with_hasher::<FxBuildHasher>();
    let own = holding.into_iter().filter(|fact| stratum.predicates.contains(&fact.0));
    let mut facts: Vec<_> = own.map(|Holds(predicate, row)| (predicate, row)).collect();
    facts.sort_unstable();
    let derivations =
        concluded.into_iter().map(|Concludes(predicate, row, by, names)| Derivation { predicate, row, by, names });
    Solution { facts, derivations: derivations.collect() }
}

impl Step {
    fn next(self) -> Step {
        Step { goal: self.goal + 1, ..self }
    }
}

/// Lets the program's rules call on the evaluator. A run has only one, so all are equal.
#[derive(Clone, Copy)]
struct Evaluator<'a>(Scene<'a>);

impl PartialEq for Evaluator<'_> {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Evaluator<'_> {}

impl Hash for Evaluator<'_> {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

impl<'a> Evaluator<'a> {
    fn goal(self, step: Step) -> Option<&'a Goal> {
        self.0.game.code().logic.clauses[step.clause].plans[step.plan].get(step.goal)
    }

    fn terms(self, step: Step) -> Option<&'a [Term]> {
        if let Goal::Join(_, terms) = self.goal(step)? { Some(terms) } else { None }
    }

    fn eval(self, names: &Row) -> Eval<'a> {
        let eval = self.0.eval();
        eval.load(Register(0), names);
        eval
    }

    fn affords(self, step: Step, bindings: usize) -> bool {
        self.0.meter.spend(BINDING_WORK * bindings as u64, self.0.game.code().logic.clauses[step.clause].span)
    }

    /// The bindings that pass a goal other than a join.
    fn meet(self, step: Step, names: &Row) -> Vec<Row> {
        let (eval, clause) = (self.eval(names), &self.0.game.code().logic.clauses[step.clause]);
        let (name, values) = match self.goal(step) {
            None | Some(Goal::Join(..)) => return Vec::new(),
            Some(Goal::Test(test)) => return eval.holds(test).then_some(*names).into_iter().collect(),
            Some(Goal::Let(name, value)) => (name, vec![eval.value(value)]),
            Some(Goal::Among(name, list)) => (name, eval.collect(list)),
            Some(Goal::Every(name)) => {
                let declared = &clause.names[name.index()];
                (name, self.0.world.values_of(self.0.game, declared.sort, declared.range.as_ref()).unwrap_or_default())
            }
        };
        let bind = |value: Value| {
            let mut more = *names;
            more[name.index()] = value;
            more
        };
        let affordable = self.affords(step, values.len());
        values.into_iter().filter(|value| affordable && !value.is_empty()).map(bind).collect()
    }

    fn sought(self, step: Step, names: &Row) -> Option<Row> {
        let (terms, eval) = (self.terms(step)?, self.eval(names));
        Some(std::array::from_fn(|at| {
            if let Some(Term::Known(value)) = terms.get(at) { eval.value(value) } else { Value::EMPTY }
        }))
    }

    fn key(self, step: Step, row: &Row) -> Row {
        let terms = self.terms(step).unwrap_or_default();
        std::array::from_fn(|at| if let Some(Term::Known(_)) = terms.get(at) { row[at] } else { Value::EMPTY })
    }

    fn bind(self, step: Step, names: &Row, row: &Row) -> Option<Row> {
        let mut more = *names;
        for (term, value) in self.terms(step)?.iter().zip(row) {
            match term {
                Term::Bind(name) => more[name.index()] = *value,
                Term::Again(name) if more[name.index()] != *value => return None,
                _ => {}
            }
        }
        self.affords(step, 1).then_some(more)
    }

    fn conclusion(self, step: Step, names: &Row) -> Option<(Predicate, Row)> {
        let clause = &self.0.game.code().logic.clauses[step.clause];
        let row = std::array::from_fn(|at| clause.head.get(at).map_or(Value::EMPTY, |name| names[name.index()]));
        (self.goal(step).is_none() && !self.0.meter.has_failed()).then_some((clause.predicate, row))
    }
}
