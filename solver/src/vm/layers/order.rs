//! The order of the effects in one layer: each after those that it depends on, and otherwise the oldest first.
//!
//! One effect depends on another if applying that one first would change whether it exists, what it applies to, or
//! what it says of them. That is found by trying it, afresh after each effect. Effects that depend on each other in a
//! loop go by age. This follows section 613.8 of the Comprehensive Rules of Magic: The Gathering.

use cardlaw_lang::ids::*;
use cardlaw_lang::program::*;
use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;
use rustc_hash::FxHashSet;

use super::Touch;
use super::apply::Effect;
use crate::state::Overlay;
use crate::vm::{Bearer, EvalContext};

/// Which of the `pending` effects, which are sorted by age, goes next.
pub(super) fn next(
    context: EvalContext,
    overlay: &Overlay,
    layer: LayerId,
    effects: &[Effect],
    pending: &[usize],
) -> usize {
    let footprints = &context.game.layers;
    if pending.len() == 1 || !footprints.may_read_any(layer, effects[pending[0]].id, &footprints.all_writes) {
        return 0;
    }
    if !context.meter.spend(pending.len() as u64, context.game.schema().layers.span(layer)) {
        return 0;
    }
    let kinds = oldest_of_each_kind(EvalContext { partial: Some(overlay), ..context }, layer, effects, pending);
    kinds[first_free(context, overlay, layer, &kinds.iter().map(|&at| &effects[pending[at]]).collect::<Vec<_>>())]
}

/// Effects of one kind would do the same, and depend on the same, so only the oldest of them need be tried. They are
/// one sentence on several cards, which reads nothing that tells those cards apart.
fn oldest_of_each_kind(context: EvalContext, layer: LayerId, effects: &[Effect], pending: &[usize]) -> Vec<usize> {
    let (footprints, mut met) = (&context.game.layers, FxHashSet::default());
    // Such a change is made to one card, and so to one effect of a kind.
    let changes_cards = footprints
        .all_writes
        .iter()
        .any(|&(own, aspect)| own == layer && !matches!(aspect, Aspect::Property(_) | Aspect::Types));
    let is_oldest = |&at: &usize| {
        let effect = &effects[pending[at]];
        let Bearer { owner, locals, lists, wording, .. } = context.bearer(effect.instance);
        changes_cards
            || footprints.reads_this[effect.id]
            || met.insert((effect.id, effect.is_there(context), owner, locals, lists, wording, &effect.subjects))
    };
    (0..pending.len()).filter(is_oldest).collect()
}

/// The oldest of these effects that waits for no other, but for those in a loop with it.
fn first_free(context: EvalContext, overlay: &Overlay, layer: LayerId, pending: &[&Effect]) -> usize {
    let (effect, footprints) = (|at: usize| pending[at], &context.game.layers);
    let may_depend = |reader: usize, writer: usize| {
        reader != writer && footprints.may_read_any(layer, effect(reader).id, &footprints.writes[effect(writer).id])
    };
    if !(1..pending.len()).any(|writer| may_depend(0, writer)) {
        return 0;
    }
    let outline = |at: usize, overlay: &Overlay| {
        let (mut effect, mut overlay, mut touches) = (effect(at).clone(), overlay.clone(), Vec::new());
        effect.apply(context, &mut overlay, layer, Some(&mut touches));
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
        while let Some(reader) = waiting.pop().filter(|_| !context.meter.has_failed()) {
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
