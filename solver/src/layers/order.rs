//! The order of the effects in one layer: each after those that it depends on, and otherwise the oldest first.
//!
//! One effect depends on another if applying that one first would change whether it exists, what it applies to, or
//! what it says of them. That is found by trying it, afresh after each effect. Effects that depend on each other in a
//! loop go by age. This follows section 613.8 of the Comprehensive Rules of Magic: The Gathering.

use cardlaw_lang::ids::*;
use cardlaw_lang::program::*;
use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;

use super::apply::Effect;
use super::{Overlay, Touch};
use crate::eval::Scene;

/// What each continuous effect could read and write. Most pairs cannot touch each other, and need no trying.
#[derive(Debug, Default)]
pub struct Footprints {
    pub is_used: bool,
    /// Nothing, if it could read anything.
    reads: List<ContinuousId, Option<Vec<Aspect>>>,
    writes: List<ContinuousId, Vec<(LayerId, Aspect)>>,
    /// What any of them writes, with no repeats.
    all_writes: Vec<(LayerId, Aspect)>,
    /// The parts of the state that any of them reads, sorted.
    state: Vec<Reading>,
}

/// The expressions, and the formulas and facts that they lead to.
fn reached<'a>(code: &'a Code, mut waiting: Vec<&'a Expr>) -> Vec<&'a Expr> {
    let (mut parts, mut followed, mut has_facts) = (Vec::new(), Vec::new(), false);
    while let Some(value) = waiting.pop() {
        for part in value.parts() {
            match part.kind {
                ExprKind::Computed(id, _) if !followed.contains(&id) => {
                    followed.push(id);
                    waiting.extend(&code.formulas[id]);
                }
                ExprKind::Related(..) | ExprKind::Binary(Binary::HasType, _) | ExprKind::Unary(Unary::Types, _)
                    if !std::mem::replace(&mut has_facts, true) =>
                {
                    waiting.extend(code.logic.clauses.values().map(|clause| &clause.body));
                }
                _ => {}
            }
            parts.push(part);
        }
    }
    parts
}

impl Footprints {
    pub fn new(Program { schema, code, .. }: &Program) -> Footprints {
        let mut footprints = Footprints { is_used: !schema.layers.is_empty(), ..Footprints::default() };
        let mut conditions: List<ContinuousId, Vec<&Expr>> = code.continuous.ids().map(|_| Vec::new()).collect();
        for rule in code.rules.values() {
            if let RuleKind::Continuous(id) = rule.kind {
                conditions[id].push(&rule.about);
            }
        }
        for (id, Continuous { subjects, parts }) in code.continuous.iter() {
            let mut values = std::mem::take(&mut conditions[id]);
            values.extend(subjects);
            let mut writes = Vec::new();
            for (layer, (step, _)) in
                parts.iter().flat_map(|&(layer, body)| code.bodies[body].steps.iter().map(move |step| (layer, step)))
            {
                if let Step::Assign(Assignment { value, .. }) | Step::JumpUnless(value, _) = step {
                    values.push(value);
                }
                if let Step::Assign(Assignment { target: Target::Aspect(aspect, holder), .. }) = step {
                    values.push(holder);
                    writes.push((layer, *aspect));
                }
            }
            let parts = reached(code, values);
            let aspect = |part: &&Expr| match part.kind {
                ExprKind::Stored(id, _) | ExprKind::Computed(id, _) => Some(Aspect::Property(id)),
                ExprKind::Binary(Binary::HasType, _) | ExprKind::Unary(Unary::Types, _) => Some(Aspect::Types),
                _ => None,
            };
            let implied = [Aspect::Rules, Aspect::Wording, Aspect::Controller];
            let asks = parts.iter().any(|part| matches!(part.kind, ExprKind::Possible(..)));
            footprints.reads.push((!asks).then(|| parts.iter().filter_map(aspect).chain(implied).collect()));
            for write in &writes {
                if !footprints.all_writes.contains(write) {
                    footprints.all_writes.push(*write);
                }
            }
            footprints.writes.push(writes);
            footprints.state.extend(parts.iter().flat_map(|part| part.reads(schema, code)));
        }
        // A `+=` reads what it changes.
        let layered = code.layered.ids().filter(|&id| code.layered[id]);
        let formulas = reached(code, layered.clone().flat_map(|id| &code.formulas[id]).collect());
        footprints
            .state
            .extend(formulas.iter().flat_map(|part| part.reads(schema, code)).chain(layered.map(Reading::Property)));
        footprints.state.extend([Reading::Zones, Reading::Items, Reading::Layers]);
        footprints.state.sort();
        footprints.state.dedup();
        footprints
    }

    /// Whether a change to this part of the state could change what the layers come to.
    #[inline]
    pub fn may_read(&self, part: Reading) -> bool {
        self.is_used && (self.state.binary_search(&part).is_ok() || self.state.binary_search(&Reading::Moves).is_ok())
    }

    pub(super) fn copies(&self, effect: ContinuousId, layer: LayerId) -> bool {
        self.writes[effect].contains(&(layer, Aspect::Face))
    }

    fn may_read_any(&self, layer: LayerId, reader: ContinuousId, writes: &[(LayerId, Aspect)]) -> bool {
        let is_read = |aspect: &Aspect| {
            *aspect == Aspect::Face || self.reads[reader].as_ref().is_none_or(|reads| reads.contains(aspect))
        };
        writes.iter().any(|(own, aspect)| *own == layer && is_read(aspect))
    }
}

/// Which of the `pending` effects, which are sorted by age, goes next.
pub(super) fn next(scene: Scene, overlay: &Overlay, layer: LayerId, effects: &[Effect], pending: &[usize]) -> usize {
    let (effect, footprints) = (|at: usize| &effects[pending[at]], &scene.game.layers);
    if !footprints.may_read_any(layer, effect(0).id, &footprints.all_writes) {
        return 0;
    }
    let may_depend = |reader: usize, writer: usize| {
        reader != writer && footprints.may_read_any(layer, effect(reader).id, &footprints.writes[effect(writer).id])
    };
    if !scene.meter.spend(pending.len() as u64, scene.game.schema().layers.span(layer))
        || !(1..pending.len()).any(|writer| may_depend(0, writer))
    {
        return 0;
    }
    let outline = |at: usize, overlay: &Overlay| {
        let (mut effect, mut overlay, mut touches) = (effect(at).clone(), overlay.clone(), Vec::new());
        effect.apply(scene, &mut overlay, layer, Some(&mut touches));
        // What a copy says is the face that it takes on, which may itself be a copy's.
        let what = |touch: Touch| if touch.aspect == Aspect::Face { touch.result } else { touch.operand };
        let said: Vec<_> = touches.into_iter().map(|touch| (touch.aspect, touch.holder, what(touch))).collect();
        ((effect.subjects, said), overlay)
    };
    let alone: Vec<_> = (0..pending.len()).map(|at| outline(at, overlay)).collect();
    // Only what the oldest depends on, directly or not, can keep it waiting, so the graph grows from there.
    let (mut graph, mut tried) = (DiGraphMap::<usize, ()>::new(), vec![false; pending.len()]);
    for oldest in 0..pending.len() {
        let mut waiting = vec![graph.add_node(oldest)];
        while let Some(reader) = waiting.pop().filter(|_| !scene.meter.has_failed()) {
            if std::mem::replace(&mut tried[reader], true) {
                continue;
            }
            for (writer, ((_, said), after)) in alone.iter().enumerate() {
                if may_depend(reader, writer) && !said.is_empty() && outline(reader, after).0 != alone[reader].0 {
                    graph.add_edge(reader, writer, ());
                    waiting.push(writer);
                }
            }
        }
        let own_loop =
            kosaraju_scc(&graph).into_iter().find(|component| component.contains(&oldest)).unwrap_or_default();
        if own_loop.iter().flat_map(|&member| graph.neighbors(member)).all(|other| own_loop.contains(&other)) {
            return oldest;
        }
    }
    0
}
