//! Applies the continuous effects, a layer at a time.

use std::collections::VecDeque;

use cardlaw_lang::ids::*;
use cardlaw_lang::program::*;
use cardlaw_lang::source::Span;
use cardlaw_lang::value::{Arithmetic, Value};

use crate::compile::{OUTPUT, Op};
use crate::state::{Instance, Overlay, Source, Values, WORDING};
use crate::tables::Role;
use crate::vm::{EvalContext, Scratch};

/// What applying an effect to one subject costs, in the meter's units.
const SUBJECT_WORK: u64 = 20;

/// A continuous effect that is in force.
#[derive(Clone)]
pub(super) struct Effect {
    pub instance: Instance,
    pub id: ContinuousId,
    /// Its timestamp.
    pub since: u64,
    /// Fixed by the first layer that it reaches. It then carries on, even if its card loses its rules.
    pub subjects: Option<Vec<Value>>,
}

/// One change that an effect made.
#[derive(Clone, Debug)]
pub struct Touch {
    pub layer: LayerId,
    pub instance: Instance,
    pub aspect: Aspect,
    pub holder: Value,
    /// The sentence, and what its right side came to.
    pub span: Span,
    pub operand: Values,
    pub result: Values,
    /// Whether the effect waited for a newer one that it depends on.
    pub has_waited: bool,
}

pub(super) fn lay(context: EvalContext, mut touches: Option<&mut Vec<Touch>>) -> Overlay {
    let (mut overlay, mut effects) = (Overlay::new(context.world.solved.len()), Vec::new());
    for past in context.world.pasts() {
        past.aspects.iter().for_each(|(aspect, values)| overlay.set(*aspect, past.item.into(), values.clone()));
    }
    enrol(context, &overlay, &mut effects);
    let (mut pending, code) = (VecDeque::new(), context.game.code());
    for layer in context.game.schema().layers.ids() {
        let (mut known, mut newest) = (0, 0);
        loop {
            if known < effects.len() {
                let is_here = |&at: &usize| code.continuous[effects[at].id].parts.iter().any(|(own, _)| *own == layer);
                pending.extend((known..effects.len()).filter(is_here));
                pending.make_contiguous().sort_by_key(|&at| effects[at].since);
                known = effects.len();
            }
            if pending.is_empty() || context.meter.has_failed() {
                break;
            }
            let place = super::order::next(context, &overlay, layer, &effects, pending.make_contiguous());
            let Some(next) = pending.remove(place) else { break };
            let (effect, earlier) = (&mut effects[next], touches.as_ref().map_or(0, |touches| touches.len()));
            effect.apply(context, &mut overlay, layer, touches.as_deref_mut());
            for touch in touches.iter_mut().flat_map(|touches| &mut touches[earlier..]) {
                touch.has_waited = effect.since < newest;
            }
            newest = newest.max(effect.since);
            if context.game.layers.gives_text(effect.id, layer) {
                enrol(context, &overlay, &mut effects);
            }
        }
    }
    overlay
}

/// Adds the effects in force that are not known yet. A copy or a gift brings those of its text.
fn enrol(context: EvalContext, overlay: &Overlay, effects: &mut Vec<Effect>) {
    let (context, known) = (EvalContext { partial: Some(overlay), ..context }, effects.len());
    context.in_force(OperationId::TRANSITION, Role::Continuous, |instance| {
        let RuleKind::Continuous(id) = context.game.code().rules[instance.rule].kind else { return };
        let since = match instance.source {
            Source::Game => 0,
            Source::Card(item) => {
                // A card out of play grows younger whenever it moves.
                context.location(item);
                context.world.since(item)
            }
            Source::Added(serial) => serial,
        };
        if !effects[..known].iter().any(|effect| effect.instance == instance) {
            effects.push(Effect { instance, id, since, subjects: None });
        }
    });
}

impl Effect {
    /// Whether its card still has it.
    pub(super) fn is_there(&self, context: EvalContext) -> bool {
        match (self.instance.source, context.game.code().rules[self.instance.rule].home) {
            (Source::Card(item), Home::Card(card, _)) => context.texts_of(item).any(|text| text == card),
            _ => true,
        }
    }

    fn find_subjects(&self, context: EvalContext) -> Vec<Value> {
        let subjects = |_, scratch: &mut Scratch| scratch.lists[OUTPUT.index()].clone();
        if self.is_there(context) { context.call_rule(self.instance, &[], subjects) } else { Vec::new() }
    }

    pub(super) fn apply(
        &mut self,
        context: EvalContext,
        overlay: &mut Overlay,
        layer: LayerId,
        mut touches: Option<&mut Vec<Touch>>,
    ) {
        let subjects = self
            .subjects
            .take()
            .unwrap_or_else(|| self.find_subjects(EvalContext { partial: Some(overlay), ..context }));
        let mut note = |aspect, holder, span, operand: &[Value], result: &[Value]| {
            if let Some(touches) = &mut touches {
                let (instance, operand, result) = (self.instance, operand.into(), result.into());
                touches.push(Touch { layer, instance, aspect, holder, span, operand, result, has_waited: false });
            }
        };
        for &(_, body) in context.game.code().continuous[self.id]
            .parts
            .iter()
            .filter(|(own, _)| *own == layer && !subjects.is_empty())
        {
            let &Body { span, locals, lists, .. } = &context.game.code().bodies[body];
            let (routine, has_names) = (context.game.library().body(body), locals + lists > 0);
            context.meter.with_scratch(|scratch| {
                for (at, &subject) in
                    subjects.iter().enumerate().take_while(|_| context.meter.spend(SUBJECT_WORK, span))
                {
                    if at == 0 || has_names {
                        context.meter.note_reads(routine.reads);
                        scratch.load(routine, &[]);
                        EvalContext { partial: Some(overlay), ..context }.stand_for(self.instance, routine, scratch);
                    }
                    scratch.slots[0] = subject;
                    self.run(context, overlay, body, scratch, &mut note);
                }
            });
        }
        self.subjects = Some(subjects);
    }

    /// Runs a part for the subject that its frame holds. `note` is told each change: the aspect, its holder, the sentence,
    /// what that came to, and the result.
    fn run(
        &self,
        context: EvalContext,
        overlay: &mut Overlay,
        body: BodyId,
        scratch: &mut Scratch,
        note: &mut impl FnMut(Aspect, Value, Span, &[Value], &[Value]),
    ) {
        let (routine, steps, mut place) =
            (context.game.library().body(body), &context.game.code().bodies[body].steps, 0);
        loop {
            let now = EvalContext { partial: Some(overlay), ..context };
            let Some(&Op::Alter { holder, operand, list, step }) = now.run_on(&routine.plain, &mut place, scratch)
            else {
                return;
            };
            let (Step::Assign(Assignment { target: Target::Aspect(aspect, _), change, value }), span) =
                &steps[step as usize]
            else {
                return;
            };
            let (aspect, holder) = (*aspect, scratch.slots[holder.index()]);
            let operand =
                if value.ty.list { &scratch.lists[list.index()][..] } else { &scratch.slots[operand.index()..][..1] };
            if !has(now, aspect, holder, operand) {
                continue;
            }
            let mut result = match (aspect, *change) {
                // A copy of a copy is a copy of the original.
                (Aspect::Face, _) => now.altered(aspect, operand[0]).unwrap_or(operand).into(),
                (_, None) => Values::from_slice(operand),
                (_, Some(change)) => combined(now, now.aspect(aspect, holder), change, operand, value),
            };
            if let Aspect::Property(id) = aspect {
                result.iter_mut().for_each(|value| *value = context.game.schema().properties[id].nearest(*value));
            }
            note(aspect, holder, *span, operand, &result);
            overlay.set(aspect, holder, result);
            match (aspect, holder.item()) {
                (Aspect::Face, Some(copy)) => take_on_face(context, overlay, copy, &mut |aspect, result| {
                    note(aspect, holder, *span, operand, result)
                }),
                (Aspect::Rules, _) if context.game.alters(Aspect::Gifts) => {
                    overlay.set(Aspect::Gifts, holder, Values::new())
                }
                // The effect's own card may have changed hands, or been reworded.
                (Aspect::Controller | Aspect::Wording, Some(card)) if self.instance.source == Source::Card(card) => {
                    let bearer = EvalContext { partial: Some(overlay), ..context }.bearer(self.instance);
                    scratch.slots[Register::OWNER.index()] = bearer.owner;
                    scratch
                        .lists
                        .iter_mut()
                        .skip(WORDING)
                        .take(1)
                        .for_each(|wording| bearer.wording.clone_into(wording));
                }
                _ => {}
            }
        }
    }
}

/// Whether there is such an aspect to change. As anywhere, a sentence that acts on `empty` does nothing.
fn has(context: EvalContext, aspect: Aspect, holder: Value, operand: &[Value]) -> bool {
    match aspect {
        _ if holder.item().is_some_and(|item| context.game.schema().is_past(item)) => false,
        Aspect::Property(id) => context.game.has_property(id, holder),
        Aspect::Wording if operand.len() != 2 => false,
        Aspect::Face | Aspect::Controller if operand[0].is_empty() => false,
        _ => holder.item().is_some(),
    }
}

fn combined(context: EvalContext, mut values: Values, change: Arithmetic, operand: &[Value], value: &Expr) -> Values {
    match (value.ty.list, change) {
        (true, Arithmetic::Add) => values.extend_from_slice(operand),
        (true, _) => values.retain(|element| !operand.contains(element)),
        (false, _) if operand[0].is_empty() => {}
        (false, _) => values[0] = context.meter.or_fail(change.apply(values[0], operand[0]), value.span),
    }
    // A list that doubles again and again must run out of work before it runs out of memory.
    context.meter.spend(4 * values.len() as u64, value.span);
    values
}

/// Gives a copy what is printed on the card that it copies.
fn take_on_face(context: EvalContext, overlay: &mut Overlay, copy: ItemId, note: &mut dyn FnMut(Aspect, &[Value])) {
    let (schema, code, now) =
        (context.game.schema(), context.game.code(), EvalContext { partial: Some(overlay), ..context });
    let face = now.face(copy);
    let printed = |&id: &PropertyId| {
        let values = match code.formulas[id].as_ref() {
            Some(Expr { kind: ExprKind::ByCard(cards, _), ty, .. })
                if (schema.properties[id].computed || cards.contains(&face))
                    && let Some(own) = context.game.library().formula(id) =>
            {
                now.values_from(own, copy.into(), ty.list)
            }
            _ if schema.properties[id].ty.list => schema.printed_value(face, id).into(),
            _ => Values::from_elem(schema.printed_value(face, id).first().copied().unwrap_or_default(), 1),
        };
        (Aspect::Property(id), values)
    };
    let types = (Aspect::Types, schema.cards[face].categories.iter().map(|&tag| tag.into()).collect());
    for (aspect, values) in code.copied.iter().map(printed).chain([types]).collect::<Vec<_>>() {
        note(aspect, &values);
        overlay.set(aspect, copy.into(), values);
    }
}
