//! A game's relations and card types: solved on demand, and kept until something that they read changes.

use std::sync::Arc;

use cardlaw_lang::diagnostic::Diagnostic;
use cardlaw_lang::ids::*;
use cardlaw_lang::limits::PARAMETERS;
use cardlaw_lang::program::{Aspect, Goal, Predicate, Stratum};
use cardlaw_lang::value::Value;

use crate::compile::OUTPUT;
use crate::datalog::{GoalPlace, Oracle, Solution, solve};
use crate::state::{BLANK, Row, Solved, fits, row_of};
use crate::tables::{Bearers, Parts};
use crate::vm::{EvalContext, Game, Meter};

/// What one binding costs, in the meter's units. It bounds the memory that a runaway join can take.
const BINDING_WORK: u64 = 200;
/// The same for one that takes time, but no memory.
const PASSING_WORK: u64 = 5;

impl Oracle for EvalContext<'_> {
    fn meet(&self, place: GoalPlace, goal: &Goal, names: &Row) -> Vec<Row> {
        let (routine, clause) = (self.game.library().goal(place), &self.game.code().logic.clauses[place.clause]);
        let (name, values) = match goal {
            Goal::Join(..) => return Vec::new(),
            Goal::Test(_) => {
                return self.call(routine, names, |truth, _| vec![*names; usize::from(truth == Value::TRUE)]);
            }
            Goal::Let(name, _) => (name, self.call(routine, names, |value, _| vec![value])),
            Goal::Among(name, _) => {
                (name, self.call(routine, names, |_, scratch| scratch.lists[OUTPUT.index()].clone()))
            }
            Goal::Every(name) => {
                let declared = &clause.names[name.index()];
                self.meter.note_reads(self.game.existence | Parts::STACK);
                (name, self.world.values_of(self.game, declared.sort, declared.range.as_ref()).unwrap_or_default())
            }
        };
        let bind = |value: Value| {
            let mut more = *names;
            more[name.index()] = value;
            more
        };
        let is_affordable = self.affords(place.clause, values.len());
        values.into_iter().filter(|value| is_affordable && !value.is_empty()).map(bind).collect()
    }

    fn sought(&self, place: GoalPlace, names: &Row) -> Row {
        let routine = self.game.library().goal(place);
        self.call(routine, names, |_, scratch| {
            std::array::from_fn(
                |at| if at < routine.results.len() { scratch.result(routine, at) } else { Value::EMPTY },
            )
        })
    }

    fn affords(&self, clause: ClauseId, bindings: usize) -> bool {
        self.meter.spend(BINDING_WORK * bindings as u64, self.game.code().logic.clauses[clause].span)
            && !self.meter.has_failed()
    }

    fn passes_over(&self, clause: ClauseId) {
        self.meter.spend(PASSING_WORK, self.game.code().logic.clauses[clause].span);
    }

    fn facts(&self, predicate: Predicate) -> Vec<Row> {
        EvalContext::facts(*self, predicate)
    }

    fn categorised(&self, tag: TagId) -> Vec<Row> {
        self.with_category(tag).map(row_of).collect()
    }
}

impl Game {
    pub(super) fn solve_fixed_types(&mut self) -> Result<(), Diagnostic> {
        let meter = Meter::default();
        for id in self.code().logic.strata.ids() {
            let stratum = &self.code().logic.strata[id];
            for predicate in if !stratum.can_change { stratum.predicates.clone() } else { Vec::new() } {
                let Predicate::Type(tag) = predicate else { continue };
                let bearers =
                    EvalContext { game: self, world: &self.blank, meter: &meter, partial: None }.facts(predicate);
                self.tables.types.bearers[tag] =
                    Bearers::Fixed(bearers.iter().filter_map(|row| row[0].item()).collect());
            }
        }
        meter.take_fault().map_or(Ok(()), Err)
    }
}

impl<'a> EvalContext<'a> {
    /// The facts of the stratum that concludes `predicate`, if any does.
    fn solved(self, predicate: Predicate) -> &'a [(Predicate, Row)] {
        let logic = &self.game.code().logic;
        let Some(&id) = logic.stratum_of.get(&predicate) else { return &[] };
        let stratum = &logic.strata[id];
        let kept = match self.partial {
            _ if !stratum.can_change => &self.game.fixed_facts[id.index()],
            Some(overlay) => &overlay.solved[id.index()],
            None => &self.world.solved[id.index()],
        };
        if kept.get().is_none() {
            let (Solution { facts, .. }, reads) = self.meter.reading(|| self.solve(stratum));
            // An answer spoilt by a fault must not outlive the report of it.
            if !self.meter.has_failed() {
                kept.get_or_init(|| Arc::new(Solved { facts, reads }));
            }
        }
        let Some(solved) = kept.get() else { return &[] };
        self.meter.note_reads(solved.reads);
        &solved.facts
    }

    /// Solves a stratum afresh.
    pub fn solve(self, stratum: &Stratum) -> Solution {
        self.meter.relation_runs.set(self.meter.relation_runs.get() + 1);
        solve(&self.game.code().logic, stratum, &self)
    }

    /// `known` has a bit for each of the first `arguments` that is not `_`.
    #[inline(never)]
    pub(super) fn is_related(&self, relation: RelationId, arguments: &[Value], known: u8) -> bool {
        let pattern: [Option<Value>; PARAMETERS] =
            std::array::from_fn(|at| (known >> at & 1 == 1).then(|| arguments[at]));
        self.holds(Predicate::Relation(relation), &pattern)
    }

    pub fn facts(self, predicate: Predicate) -> Vec<Row> {
        match predicate {
            Predicate::Type(tag) if let Bearers::Layered = self.game.types.bearers[tag] => {
                self.with_category(tag).map(row_of).collect()
            }
            Predicate::Type(tag) if let Bearers::Fixed(bearers) = &self.game.types.bearers[tag] => {
                self.meter.note_reads(self.game.existence);
                let created = self.world.created_items(self.game).filter(|&item| self.has_type(item, tag));
                bearers.iter().copied().chain(created).map(row_of).collect()
            }
            _ => self.solved(predicate).iter().filter(|(own, _)| *own == predicate).map(|(_, row)| *row).collect(),
        }
    }

    pub fn with_category(self, tag: TagId) -> impl Iterator<Item = ItemId> + 'a {
        self.meter.note_reads(self.game.existence);
        self.world.items(self.game).filter(move |&item| self.categories(item).any(|own| own == tag))
    }

    /// The first fact that fits `pattern`, where `None` fits anything.
    pub fn find_fact(self, predicate: Predicate, pattern: &[Option<Value>]) -> Option<Row> {
        let facts = self.solved(predicate);
        let mut least = BLANK;
        let known =
            pattern.iter().map_while(|value| *value).zip(&mut least).map(|(value, place)| *place = value).count();
        let from = facts.partition_point(|fact| *fact < (predicate, least));
        let mut candidates =
            facts[from..].iter().take_while(|(own, row)| *own == predicate && row[..known] == least[..known]);
        candidates.find(|(_, row)| fits(pattern, row)).map(|(_, row)| *row)
    }

    pub fn holds(self, predicate: Predicate, pattern: &[Option<Value>]) -> bool {
        self.find_fact(predicate, pattern).is_some()
    }

    #[inline(always)]
    pub fn has_type(self, item: ItemId, tag: TagId) -> bool {
        match &self.game.types.bearers[tag] {
            Bearers::Fixed(_) => self.game.types.fixed_type(self.game.schema(), item, tag) == Some(true),
            Bearers::Layered => match self.overlaid(Aspect::Types, item.into()) {
                Some(changed) => changed.iter().any(|own| own.tag() == Some(tag)),
                None => self.game.types.is_printed(self.game.schema(), item, tag),
            },
            Bearers::Derived => self.has_derived_type(item, tag),
        }
    }

    #[inline(never)]
    fn has_derived_type(&self, item: ItemId, tag: TagId) -> bool {
        self.world
            .past(item)
            .map_or_else(|| self.holds(Predicate::Type(tag), &[Some(item.into())]), |past| past.types.contains(&tag))
    }

    /// Its categories first, then the types that follow.
    pub fn types(self, item: ItemId) -> impl Iterator<Item = TagId> + 'a {
        let schema = self.game.schema();
        let mut types: Vec<TagId> = Vec::new();
        for tag in self.categories(item).chain(schema.tag_sets[TagSetId::TYPES].iter().copied()) {
            if !types.contains(&tag) && self.has_type(item, tag) {
                types.push(tag);
            }
        }
        types.into_iter()
    }
}
