//! Derived facts: the chain behind a type, the proof of a relation, and how near a failed one came.

use cardlaw_lang::english::{a, list};
use cardlaw_lang::ids::*;
use cardlaw_lang::program::*;
use cardlaw_lang::value::Value;
use rustc_hash::FxHashMap;

use super::{Account, Narrator};
use crate::datalog::Derivation;
use crate::state::{BLANK, Row, fits, row_of};
use crate::watch::Evaluator;

/// A longer proof is cut short.
const MOST_LINES: usize = 24;
/// Bindings tried in looking for the nearest miss of one clause.
const MOST_TRIES: usize = 20_000;

type Fact = (Predicate, Row);

/// For each fact of a stratum that has been looked into, a derivation that does not rest on the fact itself.
#[derive(Default)]
struct Proofs {
    strata: Vec<StratumId>,
    best: FxHashMap<Fact, Option<Derivation>>,
}

impl<'a> Narrator<'a> {
    fn clause(&self, id: ClauseId) -> &'a Clause {
        &self.eval.context.game.code().logic.clauses[id]
    }

    fn within(&self, clause: &'a Clause, names: &Row) -> Narrator<'a> {
        let eval = Evaluator::new(self.eval.context);
        eval.load(Register(0), names);
        Narrator { eval, parameters: &clause.names, depth: self.depth + 1, is_formula: false, ..*self }
    }

    /// The facts that a derivation joined, with `None` for each `_`.
    fn premises(&self, derivation: &Derivation) -> Vec<(Predicate, Vec<Option<Value>>)> {
        let clause = self.clause(derivation.by.clause);
        let inner = self.within(clause, &derivation.names);
        let value = |term: &Term| match term {
            Term::Anything => None,
            Term::Known(value) => Some(inner.eval.value(value)),
            Term::Bind(name) | Term::Again(name) => Some(derivation.names[name.index()]),
        };
        let joined = |goal: &Goal| {
            if let Goal::Join(predicate, terms) = goal {
                Some((*predicate, terms.iter().map(value).collect()))
            } else {
                None
            }
        };
        clause.plans[derivation.by.plan].iter().filter_map(joined).collect()
    }

    /// Nothing, for a fact that is simply given.
    fn derivation(&self, fact: Fact, proofs: &mut Proofs) -> Option<Derivation> {
        let context = self.eval.context;
        let id = *context.game.code().logic.stratum_of.get(&fact.0)?;
        if !proofs.strata.contains(&id) {
            proofs.strata.push(id);
            let stratum = &context.game.code().logic.strata[id];
            let mut solution = context.solve(stratum);
            let is_printed = |(predicate, row): &&Fact| matches!((predicate, row[0].item()), (Predicate::Type(tag), Some(item)) if context.categories(item).any(|own| own == *tag));
            proofs.best.extend(solution.facts.iter().filter(is_printed).map(|fact| (*fact, None)));
            solution.derivations.sort();
            let mut open: Vec<_> =
                solution.derivations.iter().map(|derivation| (*derivation, self.premises(derivation))).collect();
            // A round at a time, so that each fact gets a shortest proof.
            loop {
                let is_proven = |(predicate, pattern): &(Predicate, Vec<Option<Value>>)| {
                    let row: Row = std::array::from_fn(|at| pattern.get(at).copied().flatten().unwrap_or_default());
                    let any_fits = || {
                        pattern.contains(&None)
                            && proofs.best.keys().any(|(own, row)| own == predicate && fits(pattern, row))
                    };
                    !stratum.predicates.contains(predicate)
                        || proofs.best.contains_key(&(*predicate, row))
                        || any_fits()
                };
                let ready: Vec<Derivation> = open
                    .iter()
                    .filter(|(_, premises)| premises.iter().all(is_proven))
                    .map(|(derivation, _)| *derivation)
                    .collect();
                for derivation in &ready {
                    proofs.best.entry((derivation.predicate, derivation.row)).or_insert(Some(*derivation));
                }
                open.retain(|(derivation, _)| !proofs.best.contains_key(&(derivation.predicate, derivation.row)));
                if ready.is_empty() {
                    break;
                }
            }
        }
        *proofs.best.get(&fact)?
    }

    /// The tests that a clause's author wrote.
    fn written_tests(&self, clause: &'a Clause) -> impl Iterator<Item = &'a Expr> + use<'a> {
        let is_added = |test: &Expr| test.span == clause.span || super::is_plain_argument(test);
        clause.body.conjuncts().iter().filter(move |test| !is_added(test))
    }

    /// "Oak Arm is an Arm, so a BodyPart, so a Thing".
    pub fn typing(&self, item: ItemId, tag: TagId) -> Account {
        let (context, schema, name) = (self.eval.context, self.schema(), self.item_words(item));
        let mut proofs = Proofs::default();
        if !context.has_type(item, tag) {
            return self.lack_of_type(item, tag, &mut proofs);
        }
        let (mut chain, mut grounds) = (vec![tag], Account::default());
        while let Some(derivation) = self.derivation((Predicate::Type(chain[0]), row_of(item)), &mut proofs) {
            let clause = self.clause(derivation.by.clause);
            let (inner, tests) =
                (self.within(clause, &derivation.names), self.written_tests(clause).collect::<Vec<_>>());
            let from_type = |test: &Expr| {
                test.as_binary(Binary::HasType)
                    .filter(|[subject, _]| inner.eval.value(subject) == item.into())
                    .and_then(|[_, tag]| tag.as_constant()?.tag())
            };
            match tests[..] {
                [only] if let Some(earlier) = from_type(only).filter(|earlier| !chain.contains(earlier)) => {
                    chain.insert(0, earlier)
                }
                _ => {
                    tests
                        .iter()
                        .filter(|_| self.deeper(self.eval.clone(), &[]).is_some())
                        .for_each(|test| grounds.add(inner.account(test)));
                    break;
                }
            }
        }
        grounds.facts.retain(|fact| *fact != format!("the card is {name}"));
        let chain: Vec<String> = chain.iter().map(|&tag| a(&self.reader.term(schema.tags.name(tag)))).collect();
        let subject =
            if grounds.facts.is_empty() { name } else { format!("{}, so {name}", list(grounds.facts, "and")) };
        Account::detailed(format!("{subject} is {}", chain.join(", so ")), grounds.details)
    }

    fn lack_of_type(&self, item: ItemId, tag: TagId, proofs: &mut Proofs) -> Account {
        let (context, schema, name) = (self.eval.context, self.schema(), self.item_words(item));
        let described = |tag: TagId| a(&self.reader.term(schema.tags.name(tag)));
        let printed = list(context.categories(item).filter(|&own| context.has_type(item, own)).map(described), "and");
        let mut account = Account::of(if printed.is_empty() {
            format!("{name} is not {}", described(tag))
        } else {
            format!("{name} is {printed}, not {}", described(tag))
        });
        // The exception may deny this type, or one that it would have followed from.
        let mut sources = vec![tag];
        let mut next = 0;
        while let Some(&wanted) = sources.get(next) {
            if let Some(exception) = self.derivation((Predicate::NotType(wanted), row_of(item)), proofs) {
                let (span, text) = (self.clause(exception.by.clause).span, &context.game.program.sources);
                account.details.push(format!(
                    "an exception says that it is not {}: `{}` ({})",
                    described(wanted),
                    text.quote(span),
                    text.place(span)
                ));
            }
            let clauses =
                context.game.code().logic.clauses.values().filter(|clause| clause.predicate == Predicate::Type(wanted));
            for earlier in clauses
                .flat_map(|clause| clause.body.conjuncts())
                .filter_map(|test| test.as_binary(Binary::HasType)?[1].as_constant()?.tag())
            {
                sources.extend((!sources.contains(&earlier)).then_some(earlier));
            }
            next += 1;
        }
        account
    }

    fn atom(&self, relation: RelationId, pattern: &[Option<Value>]) -> String {
        let relations = &self.schema().relations;
        let argument = |(value, parameter): (&Option<Value>, &Parameter)| {
            value.map_or("_".to_owned(), |value| self.reader.name(value, parameter.sort))
        };
        format!(
            "{}({})",
            relations.name(relation),
            pattern.iter().zip(&relations[relation]).map(argument).collect::<Vec<_>>().join(", ")
        )
    }

    pub fn relation(&self, relation: RelationId, pattern: &[Option<Value>]) -> Account {
        let (mut details, holds) = (Vec::new(), self.eval.context.holds(Predicate::Relation(relation), pattern));
        self.trace(relation, pattern, &mut Proofs::default(), &mut Vec::new(), &mut details);
        if details.len() > MOST_LINES {
            details.truncate(MOST_LINES);
            details.push("… and so on".to_owned());
        }
        Account::detailed(
            format!("{} {}", self.atom(relation, pattern), if holds { "holds" } else { "does not hold" }),
            details,
        )
    }

    /// Adds lines on why a fact holds or fails, and then on each relation that those lines lean on.
    fn trace(
        &self,
        relation: RelationId,
        pattern: &[Option<Value>],
        proofs: &mut Proofs,
        told: &mut Vec<String>,
        lines: &mut Vec<String>,
    ) {
        let (predicate, atom) = (Predicate::Relation(relation), self.atom(relation, pattern));
        if told.contains(&atom) || lines.len() > MOST_LINES || told.len() > 4 * MOST_LINES {
            return;
        }
        told.push(atom.clone());
        let found = self.eval.context.find_fact(predicate, pattern);
        let attempts: Vec<(&Clause, Row)> = match found {
            Some(row) => self
                .derivation((predicate, row), proofs)
                .map(|derivation| (self.clause(derivation.by.clause), derivation.names))
                .into_iter()
                .collect(),
            None => {
                let clauses =
                    self.eval.context.game.code().logic.clauses.values().filter(|clause| clause.predicate == predicate);
                clauses.filter_map(|clause| Some((clause, self.nearest_binding(clause, pattern)?))).take(3).collect()
            }
        };
        let mut leaned_on = Vec::new();
        for (clause, names) in attempts {
            let (inner, mut grounds) =
                (Narrator { depth: self.depth, ..self.within(clause, &names) }, Account::default());
            for test in
                self.written_tests(clause).filter(|test| found.is_some() || self.sight.surely(&inner.eval, test, false))
            {
                inner.grounds(test, &mut grounds, &mut leaned_on);
            }
            let place = self.eval.context.game.program.sources.place(clause.span);
            lines.push(match (found, grounds.facts.is_empty()) {
                (Some(_), true) => format!("{atom} is stated at {place}"),
                (Some(_), false) => format!("{atom}, because {}", list(grounds.facts, "and")),
                (None, _) => format!("{atom} fails by the clause at {place}: {}", list(grounds.facts, "and")),
            });
            lines.extend(grounds.details);
        }
        for (relation, pattern) in leaned_on {
            self.trace(relation, &pattern, proofs, told, lines);
        }
    }

    /// Like `account`, but relations are only named, and left for lines of their own.
    fn grounds(&self, test: &Expr, account: &mut Account, leaned_on: &mut Vec<(RelationId, Vec<Option<Value>>)>) {
        let holds = self.eval.holds(test);
        match &test.kind {
            ExprKind::Unary(Unary::Not, inner) => self.grounds(inner, account, leaned_on),
            ExprKind::And(parts) | ExprKind::Or(parts) => parts
                .iter()
                .filter(|part| self.sight.surely(&self.eval, part, holds))
                .for_each(|part| self.grounds(part, account, leaned_on)),
            ExprKind::Related(relation, arguments) => {
                let pattern = self.eval.pattern_of(arguments).to_vec();
                account.facts.push(format!(
                    "{}{}",
                    self.atom(*relation, &pattern),
                    if holds { "" } else { " does not hold" }
                ));
                leaned_on.push((*relation, pattern));
            }
            _ => self
                .deeper(self.eval.clone(), self.parameters)
                .into_iter()
                .for_each(|inner| account.add(inner.account(test))),
        }
    }

    /// The values for a clause's names that fail the fewest of its tests, if it can conclude `pattern` at all.
    fn nearest_binding(&self, clause: &'a Clause, pattern: &[Option<Value>]) -> Option<Row> {
        let mut start = BLANK;
        clause.head.iter().zip(pattern).for_each(|(name, value)| start[name.index()] = value.unwrap_or_default());
        let mut rows = vec![start];
        for (at, name) in clause.names.iter().enumerate().filter(|(at, _)| start[*at].is_empty()) {
            let mut values =
                self.eval.context.world.values_of(self.eval.context.game, name.sort, name.range.as_ref())?;
            values.retain(|&value| self.reader.sees(value));
            let with =
                |row: &Row, value: Value| std::array::from_fn(|place| if place == at { value } else { row[place] });
            rows = rows.iter().flat_map(|row| values.iter().map(|&value| with(row, value))).take(MOST_TRIES).collect();
        }
        let written: Vec<&Expr> = self.written_tests(clause).collect();
        let failures = |row: &Row| {
            let inner = self.within(clause, row);
            let failed: Vec<&Expr> =
                clause.body.conjuncts().iter().filter(|test| self.sight.surely(&inner.eval, test, false)).collect();
            // Missing a link in the chain is more telling than missing the chain.
            let is_recursive = |test: &&Expr| matches!(test.kind, ExprKind::Related(relation, _) if clause.predicate == Predicate::Relation(relation));
            failed
                .iter()
                .all(|test| written.iter().any(|own| std::ptr::eq(*own, *test)))
                .then(|| (failed.len(), !failed.iter().any(is_recursive)))
        };
        rows.iter()
            .filter_map(|row| Some((failures(row).filter(|(failed, _)| *failed > 0)?, *row)))
            .min()
            .map(|(_, row)| row)
    }
}
