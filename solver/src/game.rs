//! A program with all that can be worked out before play.

use std::sync::Arc;

use cardlaw_lang::diagnostic::Diagnostic;
use cardlaw_lang::ids::*;
use cardlaw_lang::program::*;
use cardlaw_lang::value::Value;
use petgraph::graph::{DiGraph, NodeIndex};

use crate::compiled_code::CompiledCode;
use crate::in_force::RuleIndex;
use crate::layers::Footprints;
use crate::legality::{Offers, is_printed, printed_values};
use crate::notation::Distinctions;
use crate::relations::Derived;
use crate::world::{NARROW, Place, Storage, World};

/// Immutable, and shared by every position and thread.
#[derive(Debug)]
pub struct Game {
    pub program: Program,
    pub(crate) compiled: CompiledCode,
    pub(crate) storage: Storage,
    pub(crate) rules: RuleIndex,
    pub(crate) derived: Derived,
    pub(crate) offers: Offers,
    /// By item, each computed property that depends on nothing but what is printed. The others have an empty table.
    pub(crate) tables: List<PropertyId, Vec<Value>>,
    pub(crate) layers: Footprints,
    pub(crate) has_costs: bool,
    /// Whether a world keeps anything that is worked out from it: layers, or relations that can change.
    pub(crate) keeps_results: bool,
    pub(crate) places: List<ZoneId, Place>,
    /// A node for each state, in the order of their ids. An edge's weight is its place among the transitions.
    pub(crate) phases: DiGraph<StateId, usize>,
    /// Before set-up: every card in `Input.Deck`.
    pub(crate) blank: World,
    pub(crate) has_copies: bool,
    pub(crate) distinctions: Distinctions,
    /// Whether every card has a lane of its own, all game long.
    pub(crate) is_narrow: bool,
}

impl Game {
    /// Fails only if a fact that holds before play cannot be worked out, say for a division by zero.
    pub fn new(program: Program) -> Result<Arc<Game>, cardlaw_lang::Mistakes> {
        let Program { schema, code, .. } = &program;
        let mut phases = DiGraph::new();
        for state in schema.states.ids() {
            phases.add_node(state);
        }
        // petgraph yields the latest edge first, and play wants them as written.
        for (place, transition) in code.transitions.iter().enumerate().rev() {
            phases.add_edge(NodeIndex::new(transition.from.index()), NodeIndex::new(transition.to.index()), place);
        }
        let storage = Storage::new(&program);
        let blank = World::blank(&program, &storage);
        let (rules, derived) = (RuleIndex::new(&program), Derived::new(&program));
        let has_copies = schema.cards.values().any(Card::has_copies);
        let is_narrow = schema.items.len() <= NARROW && schema.creatable.is_empty();
        let (layers, has_costs) = (Footprints::new(&program), code.bodies.values().any(|body| body.has_cost));
        let tables = schema.properties.ids().map(|_| Vec::new()).collect();
        let mut game = Game {
            compiled: CompiledCode::new(code),
            keeps_results: layers.is_used || !blank.solved.is_empty(),
            places: Place::all(schema),
            distinctions: if has_copies { Distinctions::new(&program) } else { Distinctions::default() },
            program,
            tables,
            layers,
            has_costs,
            storage,
            rules,
            derived,
            offers: Offers::default(),
            phases,
            blank,
            has_copies,
            is_narrow,
        };
        if let Err(fault) = game.solve_fixed_types() {
            return Err(cardlaw_lang::Mistakes { diagnostics: vec![fault], sources: game.program.sources });
        }
        game.fill_tables();
        game.offers = Offers::new(&game);
        Ok(Arc::new(game))
    }

    /// In rounds, since a formula is worked out from the tables of those that it uses.
    fn fill_tables(&mut self) {
        let mut open: Vec<PropertyId> = self.tables.ids().collect();
        loop {
            let before = open.len();
            open.retain(|&id| self.table(id).map(|table| self.tables[id] = table).is_none());
            if open.len() == before {
                return;
            }
        }
    }

    fn table(&self, id: PropertyId) -> Option<Vec<Value>> {
        let (property, formula) = (&self.schema().properties[id], self.code().formulas[id].as_ref()?);
        let Holder::Item(kind) = property.holder else { return None };
        let (card, span) = (Expr::register(Register(0), Type::ITEM, formula.span), formula.span);
        let parts = [
            card.unary(Unary::IsOf(Sort::Item(kind)), Type::BOOLEAN),
            formula.clone(),
            Expr::constant(Value::EMPTY, property.ty, span),
        ];
        let reading = Expr { kind: ExprKind::If(Box::new(parts)), ty: property.ty, span };
        let is_fixed = !property.ty.list && !self.code().layered[id] && is_printed(self, &reading, Register(0));
        is_fixed.then(|| printed_values(self, &reading, Register(0)).unwrap_or_default())
    }

    #[inline]
    pub fn schema(&self) -> &Schema {
        &self.program.schema
    }

    #[inline]
    pub fn code(&self) -> &Code {
        &self.program.code
    }

    /// The checker's warnings, and those that need the cards' types solved.
    pub fn warnings(&self) -> Vec<Diagnostic> {
        let mut warnings = self.program.warnings.clone();
        let is_new = |new: &Diagnostic| !self.program.warnings.iter().any(|known| known.span == new.span);
        warnings.extend(crate::lints::rules_that_fit_no_card(self).filter(is_new));
        cardlaw_lang::diagnostic::tidy(&mut warnings);
        warnings
    }

    /// The transitions out of a state, as written.
    pub fn exits(&self, state: StateId) -> impl Iterator<Item = &Transition> {
        self.places_of_exits(state).map(|place| &self.code().transitions[place])
    }

    #[inline]
    pub(crate) fn places_of_exits(&self, state: StateId) -> impl Iterator<Item = usize> {
        self.phases.edges(NodeIndex::new(state.index())).map(|edge| *edge.weight())
    }
}
