//! The crepe program that solves a game's own relations and type implications, a stratum at a time.
//!
//! crepe's rules are fixed when Rust compiles, so the game's clauses arrive as data. `Reached(step, names)` says that
//! a clause's goals before `step` can be met with these values for its names. crepe does the joins and the recursion;
//! a goal that counts, compares or lists is put to an [`Oracle`].

#![expect(clippy::mutable_key_type, reason = "an `Asker` hashes to nothing, whatever it holds")]

use std::cell::RefCell;
use std::hash::{Hash, Hasher};

use cardlaw_lang::ids::{ClauseId, TagId};
use cardlaw_lang::program::{Goal, Logic, Predicate, Stratum, Term};
use cardlaw_lang::value::Value;
use crepe::crepe;
use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::state::{BLANK, Row};

/// Works out the goals that are no joins, against one world.
pub trait Oracle {
    /// The bindings that pass a goal other than a join.
    fn meet(&self, step: GoalPlace, goal: &Goal, names: &Row) -> Vec<Row>;
    /// The arguments of a join that are known beforehand.
    fn sought(&self, step: GoalPlace, names: &Row) -> Row;
    /// Counts so many bindings of a clause, and gives whether to carry on.
    fn affords(&self, clause: ClauseId, bindings: usize) -> bool;
    /// Counts a binding that is not kept.
    fn passes_over(&self, clause: ClauseId);
    /// The facts of an earlier stratum.
    fn facts(&self, predicate: Predicate) -> Vec<Row>;
    /// The cards that have a type as a category.
    fn categorised(&self, tag: TagId) -> Vec<Row>;
}

/// Past so many bindings, a fact that has a derivation is given no more. A transitive relation has them by the cube.
const ALL_DERIVATIONS: usize = 20_000;

/// What the joins that end a clause have come to so far.
#[derive(Default)]
struct Concluded {
    bindings: usize,
    facts: FxHashSet<(Predicate, Row)>,
}

/// A place in one plan of a clause.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct GoalPlace {
    pub clause: ClauseId,
    pub plan: usize,
    pub goal: usize,
}

crepe! {
    @input
    struct Asking<'a>(Asker<'a>);
    @input
    struct Begins(GoalPlace);
    @input
    struct Joins(GoalPlace, Predicate);
    // A card's category, or a fact of an earlier stratum.
    @input
    struct Given(Predicate, Row);
    @input
    struct Excepted(Predicate, Row);

    struct Reached(GoalPlace, Row);
    struct Seeks(GoalPlace, Row, Row);
    struct Provides(GoalPlace, Row, Row);
    @output
    struct Concludes(Predicate, Row, GoalPlace, Row);
    @output
    struct Holds(Predicate, Row);

    Reached(step, BLANK) <- Begins(step);
    Reached(step.next(), more) <- Reached(step, names), Asking(asker), for more in asker.meet(step, &names);

    // A join is indexed by the arguments that are already known.
    Seeks(step, key, names) <- Reached(step, names), Asking(asker), let Some(key) = asker.sought(step, &names);
    Provides(step, asker.key(step, &row), row) <- Holds(predicate, row), Joins(step, predicate), Asking(asker);
    Reached(step.next(), more) <-
        Seeks(step, key, names),
        Provides(step, key, row),
        Asking(asker),
        let Some(more) = asker.bind(step, &names, &row);

    Concludes(predicate, row, step, names) <-
        Reached(step, names),
        Asking(asker),
        let Some((predicate, row)) = asker.conclusion(step, &names);
    Holds(predicate, row) <- Concludes(predicate, row, _, _), !Excepted(predicate, row);
    Holds(predicate, row) <- Given(predicate, row), !Excepted(predicate, row);
}

/// One way in which a clause concludes a fact.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Derivation {
    pub predicate: Predicate,
    pub row: Row,
    pub by: GoalPlace,
    pub names: Row,
}

pub struct Solution {
    /// Sorted.
    pub facts: Vec<(Predicate, Row)>,
    /// In no order.
    pub derivations: Vec<Derivation>,
}

pub fn solve(logic: &Logic, stratum: &Stratum, oracle: &dyn Oracle) -> Solution {
    let concluded = &RefCell::default();
    let mut runtime = Crepe::new();
    runtime.extend([Asking(Asker { logic, oracle, concluded })]);
    let mut earlier = Vec::new();
    for &clause in &stratum.clauses {
        for (plan, goals) in logic.clauses[clause].plans.iter().enumerate() {
            runtime.extend([Begins(GoalPlace { clause, plan, goal: 0 })]);
            for (goal, joined) in goals.iter().enumerate() {
                let Goal::Join(predicate, _) = joined else { continue };
                runtime.extend([Joins(GoalPlace { clause, plan, goal }, *predicate)]);
                if !stratum.predicates.contains(predicate) && !earlier.contains(predicate) {
                    earlier.push(*predicate);
                }
            }
        }
    }
    for predicate in earlier {
        runtime.extend(oracle.facts(predicate).into_iter().map(|row| Given(predicate, row)));
    }
    for &predicate in &stratum.predicates {
        let Predicate::Type(tag) = predicate else { continue };
        runtime.extend(oracle.categorised(tag).into_iter().map(|row| Given(predicate, row)));
        runtime.extend(oracle.facts(Predicate::NotType(tag)).into_iter().map(|row| Excepted(predicate, row)));
    }

    let (concluded, holding) = runtime.run_with_hasher::<FxBuildHasher>();
    let own = holding.into_iter().filter(|fact| stratum.predicates.contains(&fact.0));
    let mut facts: Vec<_> = own.map(|Holds(predicate, row)| (predicate, row)).collect();
    facts.sort_unstable();
    let derivations =
        concluded.into_iter().map(|Concludes(predicate, row, by, names)| Derivation { predicate, row, by, names });
    Solution { facts, derivations: derivations.collect() }
}

impl GoalPlace {
    fn next(self) -> GoalPlace {
        GoalPlace { goal: self.goal + 1, ..self }
    }
}

/// Lets the program's rules call on the oracle. A run has only one, so all are equal.
#[derive(Clone, Copy)]
struct Asker<'a> {
    logic: &'a Logic,
    oracle: &'a dyn Oracle,
    concluded: &'a RefCell<Concluded>,
}

impl PartialEq for Asker<'_> {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Asker<'_> {}

impl Hash for Asker<'_> {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

impl<'a> Asker<'a> {
    fn goal(self, step: GoalPlace) -> Option<&'a Goal> {
        self.logic.clauses[step.clause].plans[step.plan].get(step.goal)
    }

    fn terms(self, step: GoalPlace) -> Option<&'a [Term]> {
        if let Goal::Join(_, terms) = self.goal(step)? { Some(terms) } else { None }
    }

    fn meet(self, step: GoalPlace, names: &Row) -> Vec<Row> {
        match self.goal(step) {
            None | Some(Goal::Join(..)) => Vec::new(),
            Some(goal) => self.oracle.meet(step, goal, names),
        }
    }

    fn sought(self, step: GoalPlace, names: &Row) -> Option<Row> {
        self.terms(step).map(|_| self.oracle.sought(step, names))
    }

    fn key(self, step: GoalPlace, row: &Row) -> Row {
        let terms = self.terms(step).unwrap_or_default();
        std::array::from_fn(|at| if let Some(Term::Known(_)) = terms.get(at) { row[at] } else { Value::EMPTY })
    }

    fn bind(self, step: GoalPlace, names: &Row, row: &Row) -> Option<Row> {
        let mut more = *names;
        for (term, value) in self.terms(step)?.iter().zip(row) {
            match term {
                Term::Bind(name) => more[name.index()] = *value,
                Term::Again(name) if more[name.index()] != *value => return None,
                _ => {}
            }
        }
        if self.goal(step.next()).is_none() && self.is_needless(step.clause, &more) {
            self.oracle.passes_over(step.clause);
            return None;
        }
        self.oracle.affords(step.clause, 1).then_some(more)
    }

    /// Whether a binding that meets all of a clause adds nothing that is wanted.
    fn is_needless(self, clause: ClauseId, names: &Row) -> bool {
        let mut concluded = self.concluded.borrow_mut();
        concluded.bindings += 1;
        concluded.bindings > ALL_DERIVATIONS && !concluded.facts.insert(self.head(clause, names))
    }

    fn head(self, clause: ClauseId, names: &Row) -> (Predicate, Row) {
        let (clause, mut row) = (&self.logic.clauses[clause], BLANK);
        row.iter_mut().zip(&clause.head).for_each(|(argument, name)| *argument = names[name.index()]);
        (clause.predicate, row)
    }

    fn conclusion(self, step: GoalPlace, names: &Row) -> Option<(Predicate, Row)> {
        (self.goal(step).is_none() && self.oracle.affords(step.clause, 0)).then(|| self.head(step.clause, names))
    }
}
