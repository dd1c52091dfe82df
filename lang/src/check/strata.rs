//! Orders relations, types and computed properties by what they read, and refuses the circles that have no meaning.

use petgraph::algo::{astar, kosaraju_scc};
use petgraph::graphmap::DiGraphMap;
use rustc_hash::FxHashMap;

use super::Checker;
use crate::diagnostic::ErrorCode;
use crate::ids::*;
use crate::limits;
use crate::program::*;
use crate::source::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Definition {
    Predicate(Predicate),
    Property(PropertyId),
    Function(FunctionId),
}

/// From a definition to one that it reads. The weight is where it needs that one's whole answer, if it does.
type Dependencies = DiGraphMap<Definition, Option<Span>>;

/// The predicate and arguments of a test that Datalog can join on.
pub fn atom(test: &Expr) -> Option<(Predicate, Vec<Option<&Expr>>)> {
    match &test.kind {
        ExprKind::Related(relation, arguments) => {
            Some((Predicate::Relation(*relation), arguments.iter().map(Option::as_ref).collect()))
        }
        ExprKind::Binary(Binary::HasType, sides) => {
            Some((Predicate::Type(sides[1].as_constant()?.tag()?), vec![Some(&sides[0])]))
        }
        _ => None,
    }
}

impl Checker<'_> {
    pub(super) fn stratify(&mut self) {
        let graph = self.dependencies();
        let mut summaries: FxHashMap<Definition, (bool, usize)> = FxHashMap::default();
        let mut clauses_of: FxHashMap<Predicate, Vec<ClauseId>> = FxHashMap::default();
        for (id, clause) in self.code.logic.clauses.iter() {
            clauses_of.entry(clause.predicate).or_default().push(id);
        }
        // Components come out with those that read nothing first.
        for component in kosaraju_scc(&graph) {
            let is_sound = self.refuse_circle(&graph, &component);
            let mut stratum = Stratum::default();
            let mut depth = 0;
            for &definition in &component {
                for (can_change, below) in graph.neighbors(definition).filter_map(|read| summaries.get(&read)) {
                    stratum.can_change |= can_change;
                    depth = depth.max(*below);
                }
                match definition {
                    Definition::Property(property) => {
                        stratum.can_change |= self.code.formulas[property].iter().any(|own| self.reads_state(own))
                    }
                    Definition::Function(id) => {
                        stratum.can_change |= self.reads_state(&self.code.functions[id].body);
                        self.code.functions[id].is_recursive =
                            component.len() > 1 || graph.contains_edge(definition, definition);
                    }
                    Definition::Predicate(predicate) => {
                        stratum.predicates.push(predicate);
                        stratum.clauses.extend(clauses_of.get(&predicate).into_iter().flatten());
                    }
                }
            }
            stratum.clauses.sort();
            for &clause in &stratum.clauses {
                let Clause { body, names, .. } = &self.code.logic.clauses[clause];
                stratum.can_change |=
                    self.reads_state(body) || names.iter().any(|name| self.schema.can_vary(name.sort));
                if is_sound {
                    self.plan(clause, &stratum.predicates);
                }
            }
            let is_type = |predicate: &Predicate| matches!(predicate, Predicate::Type(_));
            stratum.can_change |= self.code.alters(Aspect::Types) && stratum.predicates.iter().any(is_type);
            // Unchanging types are solved at load, in order. The rest are solved on demand, one inside another.
            let is_fixed_type = |definition: &Definition| {
                matches!(definition, Definition::Predicate(Predicate::Type(_) | Predicate::NotType(_)))
            };
            depth = if !stratum.can_change && component.iter().all(is_fixed_type) { 0 } else { depth + 1 };
            if depth == limits::NESTING + 1 {
                let (name, span) = self.describe(component[0]);
                self.error(
                    ErrorCode::OverLimit,
                    span,
                    format!("`{name}` builds on more than {} other definitions in a row", limits::NESTING),
                    "shorten the chain",
                );
            }
            summaries.extend(component.iter().map(|&definition| (definition, (stratum.can_change, depth))));
            if !stratum.clauses.is_empty() {
                let logic = &mut self.code.logic;
                logic
                    .stratum_of
                    .extend(stratum.predicates.iter().map(|&predicate| (predicate, StratumId::at(logic.strata.len()))));
                logic.strata.push(stratum);
            }
        }
    }

    fn dependencies(&self) -> Dependencies {
        let mut graph = Dependencies::new();
        for clause in self.code.logic.clauses.values() {
            let reader = graph.add_node(Definition::Predicate(clause.predicate));
            self.link(&mut graph, reader, &clause.body, true);
            if let Predicate::NotType(tag) = clause.predicate {
                graph.add_edge(Definition::Predicate(Predicate::Type(tag)), reader, Some(clause.span));
            }
        }
        for (property, formula) in self.code.formulas.iter() {
            formula.iter().for_each(|formula| self.link(&mut graph, Definition::Property(property), formula, false));
        }
        for (id, function) in self.code.functions.iter() {
            self.link(&mut graph, Definition::Function(id), &function.body, false);
        }
        graph
    }

    /// `positive` holds while only `and` and `or` stand between the clause and `value`.
    fn link(&self, graph: &mut Dependencies, reader: Definition, value: &Expr, positive: bool) {
        graph.add_node(reader);
        let mut add = |read: Definition, whole: bool| {
            let earlier = graph.edge_weight(reader, read).copied().flatten();
            graph.add_edge(reader, read, earlier.or(whole.then_some(value.span)));
        };
        match (atom(value), &value.kind) {
            (Some((predicate, _)), _) => add(Definition::Predicate(predicate), !positive),
            (_, ExprKind::Computed(property, _)) => add(Definition::Property(*property), true),
            (_, ExprKind::Call(id, _)) => add(Definition::Function(*id), true),
            // A mistyped name has its own error, and is no type to depend on.
            (_, ExprKind::Binary(Binary::HasType, sides)) if sides[1].as_constant().is_some() => {}
            (_, ExprKind::Binary(Binary::HasType, _) | ExprKind::Unary(Unary::Types, _)) => {
                self.schema.tag_sets[TagSetId::TYPES]
                    .iter()
                    .for_each(|&tag| add(Definition::Predicate(Predicate::Type(tag)), true));
            }
            _ => {}
        }
        let positive = positive && matches!(value.kind, ExprKind::And(_) | ExprKind::Or(_));
        value.children().into_iter().for_each(|child| self.link(graph, reader, child, positive));
    }

    /// Reports recursion through anything but functions alone, or plain relations and types. Gives whether there is none.
    fn refuse_circle(&mut self, graph: &Dependencies, component: &[Definition]) -> bool {
        let is_function = |definition: &Definition| matches!(definition, Definition::Function(_));
        if component.iter().all(is_function) {
            return true;
        }
        let inside =
            component.iter().flat_map(|&reader| graph.edges(reader)).filter(|(_, read, _)| component.contains(read));
        let Some((span, reader, read)) =
            inside.filter_map(|(reader, read, whole)| Some(((*whole)?, reader, read))).min()
        else {
            return true;
        };
        let back = astar(graph, read, |definition| definition == reader, |_| 1, |_| 0)
            .map(|(_, path)| path)
            .unwrap_or_default();
        let circle: Vec<String> =
            [reader].into_iter().chain(back).map(|definition| self.describe(definition).0).collect();
        let (through, help) = match component.iter().any(|definition| matches!(definition, Definition::Property(_))) {
            true => ("a computed property", "a formula cannot use itself; a function can, and so can a relation"),
            false if component.iter().any(is_function) => {
                ("a function", "a function may call itself, but not by way of a relation or a type")
            }
            false => (
                "`not`, an exception or a count",
                "it would have no single meaning; base the negated part on a definition outside the circle",
            ),
        };
        self.error(
            ErrorCode::Circular,
            span,
            format!("`{}` depends on itself through {through}: {}", circle[0], circle.join(" → ")),
            help,
        );
        false
    }

    fn describe(&self, definition: Definition) -> (String, Span) {
        let schema = self.schema;
        match definition {
            Definition::Property(id) => (schema.properties.name(id).to_owned(), schema.properties.span(id)),
            Definition::Function(id) => (schema.functions.name(id).to_owned(), schema.functions.span(id)),
            Definition::Predicate(Predicate::Relation(id)) => {
                (schema.relations.name(id).to_owned(), schema.relations.span(id))
            }
            Definition::Predicate(Predicate::Type(tag)) => (schema.tags.name(tag).to_owned(), schema.tags.span(tag)),
            Definition::Predicate(Predicate::NotType(tag)) => {
                (format!("not {}", schema.tags.name(tag)), schema.tags.span(tag))
            }
            Definition::Predicate(Predicate::Answer) => ("the query".to_owned(), Span::default()),
        }
    }

    fn reads_state(&self, value: &Expr) -> bool {
        value.parts().iter().any(|part| part.reads_state(self.schema, &self.code))
    }
}
