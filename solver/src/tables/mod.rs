//! What is fixed once a game is loaded: where its values are kept, which rules are about what, and its phase graph.

mod action_space;
mod costs;
mod distinctions;
mod footprints;
mod identity;
mod orders;
mod parts;
mod rules;
mod storage;
mod types;
mod words;

use std::sync::OnceLock;

pub use action_space::{ActionSpace, Block, Digit, PLACE, Viewpoint, relative_seat_name, relative_zone_name};
use cardlaw_lang::ids::*;
use cardlaw_lang::program::*;
use cardlaw_lang::value::Value;
pub use costs::has_prelude;
pub use distinctions::Distinctions;
pub use footprints::Footprints;
pub use orders::{OrderUse, Orders};
pub use parts::Parts;
use petgraph::graph::{DiGraph, NodeIndex};
pub use rules::{Role, RuleBucket, RuleIndex};
pub use storage::{Cells, Column, Storage};
pub use types::{Bearers, CardTypes};

/// One bit for each of a run of candidates.
pub type Lanes = u64;

/// How many candidates are tested at once.
pub const LANES: usize = Lanes::BITS as usize;

#[derive(Debug)]
pub struct Tables {
    pub program: Program,
    pub(crate) storage: Storage,
    pub(crate) rules: RuleIndex,
    pub(crate) types: CardTypes,
    pub(crate) layers: Footprints,
    pub(crate) places: List<ZoneId, Place>,
    /// The parts that change when the cards in play do.
    pub(crate) in_play: Parts,
    /// The parts that change when an item is created, or leaves the game.
    pub(crate) existence: Parts,
    /// A node for each state, in the order of their ids. An edge's weight is its place among the transitions.
    phases: DiGraph<StateId, usize>,
    /// The operations that players can be offered between effects.
    pub(crate) offered: Vec<OperationId>,
    /// By operation, the offered ones that are it or stand for it.
    pub(crate) ways_to: List<OperationId, Vec<OperationId>>,
    /// Whether each body has a cost, or can run as a step of one.
    pub(crate) may_pay: List<BodyId, bool>,
    /// By operation, the arguments that its cost may turn on, a bit each.
    pub(crate) cost_reads: List<OperationId, u32>,
    pub(crate) distinctions: Distinctions,
    pub(crate) handlings: List<OperationId, identity::Handling>,
    /// Whether an added rule can last `for as long as` something holds.
    pub(crate) has_durations: bool,
    /// Whether anything has to be seen to as each effect ends, so that no trigger can run where it is set off.
    pub(crate) ends_effects: bool,
    /// Whether triggers can be stopped, doubled or grouped, or have to keep their events.
    pub(crate) shapes_triggers: bool,
    /// Whether a layer can change types, controllers, faces, rules, wordings and gifts.
    altered: [bool; 6],
    /// Whether the phase can change only between effects, so that an operation can be compiled for one.
    pub(crate) phases_hold: bool,
    /// Whether a card has rules, or anything else is kept of it that a move changes.
    pub(crate) reads_pasts: bool,
    pub(crate) has_costs: bool,
    pub(crate) has_copies: bool,
    /// Whether a world remembers anything that is worked out from it: layers, or relations that can change.
    pub(crate) keeps_results: bool,
    /// Whether every card has a lane of its own, all game long.
    pub(crate) is_narrow: bool,
    action_space: OnceLock<ActionSpace>,
}

/// What every move needs to know of a zone.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    pub owner: Option<Seat>,
    pub in_play: bool,
    pub is_leaf: bool,
    /// Whether everyone sees its top card.
    pub top_visible: bool,
    pub viewers: Seats,
    /// What a card that comes or goes marks as changed.
    pub part: Parts,
}

impl Tables {
    pub(crate) fn new(program: Program) -> Tables {
        let Program { schema, code, .. } = &program;
        let mut phases = DiGraph::new();
        for state in schema.states.ids() {
            phases.add_node(state);
        }
        // petgraph yields the latest edge first, and play wants them as written.
        for (place, transition) in code.transitions.iter().enumerate().rev() {
            phases.add_edge(NodeIndex::new(transition.from.index()), NodeIndex::new(transition.to.index()), place);
        }
        let place = |id: ZoneId| Place {
            owner: schema.zones[id].owner,
            in_play: schema.zone_kind(id).in_play,
            is_leaf: schema.is_leaf(id),
            top_visible: schema.zone_kind(id).top_visible,
            viewers: schema.viewers(id),
            part: schema.zones[id].leaves.iter().map(|&leaf| Parts::zones(schema.zones[leaf].kind)).collect(),
        };
        let places: List<ZoneId, Place> = schema.zones.ids().map(place).collect();
        let (offered, mut ways_to): (_, List<OperationId, Vec<_>>) =
            (code.offered(), schema.operations.ids().map(|_| Vec::new()).collect());
        offered.iter().for_each(|&outer| code.chain(outer).for_each(|link| ways_to[link].push(outer)));
        let rules = RuleIndex::new(&program);
        let has_copies = schema.cards.values().any(Card::has_copies);
        let has_changing_facts = code.logic.strata.values().any(|stratum| stratum.can_change);
        let has_durations = code.additions.values().any(|addition| addition.as_long_as.is_some());
        Tables {
            handlings: identity::handlings(&program),
            has_durations,
            ends_effects: has_durations || schema.has_new_objects,
            shapes_triggers: schema.asks_of_events
                || code.rules.values().any(|rule| rule.is_grouped || Role::of(rule) == Role::Triggering),
            storage: Storage::new(&program),
            cost_reads: costs::cost_reads(code, &rules),
            rules,
            types: CardTypes::new(&program),
            layers: Footprints::new(&program),
            in_play: places.values().filter(|place| place.in_play).map(|place| place.part).collect(),
            existence: schema.outside.map_or(Parts::NONE, |outside| places[outside].part),
            places,
            phases,
            offered,
            ways_to,
            may_pay: costs::paying_bodies(code),
            distinctions: if has_copies { Distinctions::new(&program) } else { Distinctions::default() },
            altered: [Aspect::Types, Aspect::Controller, Aspect::Face, Aspect::Rules, Aspect::Wording, Aspect::Gifts]
                .map(|own| code.alters(own)),
            phases_hold: phases_hold(code),
            reads_pasts: code.rules.values().any(|rule| matches!(rule.home, Home::Card(..) | Home::Added(_)))
                || schema.properties.values().any(|property| property.resets)
                || code.bodies.values().any(|body| body.pushes)
                || !schema.layers.is_empty()
                || schema.has_new_objects,
            has_costs: code.bodies.values().any(|body| body.has_cost),
            has_copies,
            keeps_results: !schema.layers.is_empty() || has_changing_facts || schema.has_new_objects,
            is_narrow: schema.items.len() <= LANES && schema.creatable.is_empty(),
            action_space: OnceLock::new(),
            program,
        }
    }

    #[inline]
    pub fn schema(&self) -> &Schema {
        &self.program.schema
    }

    #[inline]
    pub fn code(&self) -> &Code {
        &self.program.code
    }

    #[inline]
    pub fn action_space(&self) -> &ActionSpace {
        self.action_space.get_or_init(|| ActionSpace::new(self))
    }

    #[inline(always)]
    pub(crate) fn alters(&self, aspect: Aspect) -> bool {
        match aspect {
            Aspect::Property(property) => self.code().layered[property],
            Aspect::Types => self.altered[0],
            Aspect::Controller => self.altered[1],
            Aspect::Face => self.altered[2],
            Aspect::Rules => self.altered[3],
            Aspect::Wording => self.altered[4],
            Aspect::Gifts => self.altered[5],
        }
    }

    /// The transitions out of a state, as written.
    pub fn exits(&self, state: StateId) -> impl Iterator<Item = &Transition> {
        self.phases.edges(NodeIndex::new(state.index())).map(|edge| &self.code().transitions[*edge.weight()])
    }

    pub(crate) fn leads_to(&self, from: StateId, state: Value) -> bool {
        self.exits(from).any(|exit| state == exit.to.into())
    }

    /// The zones that make one up, a bit each, if the game has so few that each has a bit of its own.
    pub(crate) fn leaf_bits(&self, zone: ZoneId) -> Option<u64> {
        let leaves = self.schema().zones[zone].leaves.iter();
        (self.places.len() <= u64::BITS as usize).then(|| leaves.fold(0, |bits, leaf| bits | 1 << leaf.0))
    }

    /// Whether a replacement for an operation may have to see a card as it would be in play.
    pub(crate) fn foresees(&self, operation: OperationId) -> bool {
        let (schema, code) = (self.schema(), self.code());
        let arrives = |link: OperationId| link == OperationId::MOVE || code.arrival(schema, link).is_some();
        schema.has_new_objects && !code.continuous.is_empty() && code.chain(operation).any(arrives)
    }

    /// Whether the body that an operation runs may have a cost.
    #[inline]
    pub(crate) fn may_have_cost(&self, operation: OperationId) -> bool {
        match self.code().acts[operation] {
            Act::Body(body) => self.code().bodies[body].has_cost,
            Act::Use => self.has_costs,
            _ => false,
        }
    }

    /// Whether a move of a card that lies at `place` is out of its source, stays where it is, or goes to no single zone.
    #[inline(always)]
    pub(crate) fn move_faults(&self, place: Value, source: Value, destination: Value, depth: Value) -> [bool; 3] {
        let Some(zone) = place.zone() else { return [false; 3] };
        let is_in_source = source == place || source.zone().is_some_and(|outer| self.schema().is_within(zone, outer));
        let is_leaf = destination.zone().is_some_and(|zone| self.places[zone].is_leaf);
        [!is_in_source, destination == place && depth.is_empty(), !is_leaf]
    }

    /// The values that players are offered for one argument, sorted, but for those that come about in play.
    pub(crate) fn domain(&self, operation: OperationId, position: usize, players: usize) -> Vec<Value> {
        let (schema, code) = (self.schema(), self.code());
        let declared = &schema.operations[operation][position];
        let mut values = schema.values_of(declared.sort, declared.range.as_ref(), players).unwrap_or_default();
        if declared.sort == Sort::Tag(Some(TagSetId::REASONS)) {
            // A reason is offered only where a permission names it.
            let permissions =
                code.rules.values().filter(|rule| rule.kind == RuleKind::Permission && rule.operation == operation);
            let named: Vec<Value> =
                permissions.flat_map(|rule| rule.about.parts()).filter_map(Expr::as_constant).collect();
            values.retain(|reason| named.contains(reason));
            values.push(Value::EMPTY);
        } else if (Some(operation), position) == (schema.use_operation, parameter::EFFECT) {
            values.clone_from(&schema.effect_labels);
        } else if (operation, position) == (OperationId::MOVE, parameter::SOURCE) {
            values.retain(|zone| zone.zone().is_some_and(|zone| schema.is_leaf(zone)));
        }
        values.sort_unstable();
        values
    }
}

fn phases_hold(code: &Code) -> bool {
    let is_transition = |call: &Call| code.chain(call.operation).any(|link| link == OperationId::TRANSITION);
    let gives_state_late = |scenario: &Scenario| {
        scenario.lines.iter().skip(usize::from(!scenario.sets_up)).any(|(line, _)| matches!(line, Line::State(_)))
    };
    !code.steps().any(|step| matches!(step, Step::Perform(call) if is_transition(call)))
        && !code.scenarios.iter().any(gives_state_late)
}
