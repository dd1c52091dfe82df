//! Applies the continuous effects, a layer at a time.

use std::collections::VecDeque;

use cardlaw_lang::ids::*;
use cardlaw_lang::program::*;
use cardlaw_lang::value::{Arithmetic, Value};

use super::{Overlay, Values};
use crate::eval::{Eval, Scene};
use crate::in_force::{Instance, Role, Source};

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
    pub span: cardlaw_lang::source::Span,
    pub operand: Values,
    pub result: Values,
    /// Whether the effect waited for a newer one that it depends on.
    pub has_waited: bool,
}

pub(super) fn lay(scene: Scene, mut touches: Option<&mut Vec<Touch>>) -> Overlay {
    let (mut overlay, mut effects) = (Overlay::new(scene), Vec::new());
    enrol(scene, &overlay, &mut effects);
    let (mut pending, code) = (VecDeque::new(), scene.game.code());
    for layer in scene.game.schema().layers.ids() {
        let (mut known, mut newest) = (0, 0);
        loop {
            if known < effects.len() {
                let is_here = |&at: &usize| code.continuous[effects[at].id].parts.iter().any(|(own, _)| *own == layer);
                pending.extend((known..effects.len()).filter(is_here));
                pending.make_contiguous().sort_by_key(|&at| effects[at].since);
                known = effects.len();
            }
            if pending.is_empty() || scene.meter.has_failed() {
                break;
            }
            let place = super::order::next(scene, &overlay, layer, &effects, pending.make_contiguous());
            let Some(next) = pending.remove(place) else { break };
            let (effect, earlier) = (&mut effects[next], touches.as_ref().map_or(0, |touches| touches.len()));
            effect.apply(scene, &mut overlay, layer, touches.as_deref_mut());
            for touch in touches.iter_mut().flat_map(|touches| &mut touches[earlier..]) {
                touch.has_waited = effect.since < newest;
            }
            newest = newest.max(effect.since);
            if scene.game.layers.copies(effect.id, layer) {
                enrol(scene, &overlay, &mut effects);
            }
        }
    }
    overlay
}

/// Adds the effects in force that are not known yet. A copy brings those of the card that it copies.
fn enrol(scene: Scene, overlay: &Overlay, effects: &mut Vec<Effect>) {
    let (scene, known) = (Scene { partial: Some(overlay), ..scene }, effects.len());
    scene.in_force(OperationId::TRANSITION, Role::Continuous, |instance| {
        let RuleKind::Continuous(id) = scene.game.code().rules[instance.rule].kind else { return };
        let since = match instance.source {
            Source::Game => 0,
            Source::Card(item) => scene.world.since(item),
            Source::Added(serial) => serial,
        };
        if !effects[..known].iter().any(|effect| effect.instance == instance) {
            effects.push(Effect { instance, id, since, subjects: None });
        }
    });
}

impl Effect {
    fn eval<'a>(&self, scene: Scene<'a>, overlay: &'a Overlay) -> Eval<'a> {
        let mut eval = Scene { partial: Some(overlay), ..scene }.eval();
        eval.stand_for(self.instance);
        eval
    }

    fn find_subjects(&self, eval: &Eval) -> Vec<Value> {
        let code = eval.scene.game.code();
        let rule = &code.rules[self.instance.rule];
        let is_there = match (self.instance.source, rule.home) {
            (Source::Card(item), Home::Card(card, _)) => eval.scene.text_of(item) == Some(card),
            _ => true,
        };
        match &code.continuous[self.id].subjects {
            _ if !is_there || !eval.holds(&rule.about) => Vec::new(),
            Some(subjects) => eval.collect(subjects),
            None => vec![Value::EMPTY],
        }
    }

    pub(super) fn apply(
        &mut self,
        scene: Scene,
        overlay: &mut Overlay,
        layer: LayerId,
        mut touches: Option<&mut Vec<Touch>>,
    ) {
        let subjects = self.subjects.take().unwrap_or_else(|| self.find_subjects(&self.eval(scene, overlay)));
        for &(_, body) in scene.game.code().continuous[self.id].parts.iter().filter(|(own, _)| *own == layer) {
            let body = &scene.game.code().bodies[body];
            for &subject in subjects.iter().take_while(|_| scene.meter.spend(SUBJECT_WORK, body.span)) {
                self.run(scene, overlay, body, subject, &mut |aspect, holder, span, operand, result| {
                    let Some(touches) = &mut touches else { return };
                    let (operand, result) = (operand.into(), result.into());
                    touches.push(Touch {
                        layer,
                        instance: self.instance,
                        aspect,
                        holder,
                        span,
                        operand,
                        result,
                        has_waited: false,
                    });
                });
            }
        }
        self.subjects = Some(subjects);
    }

    fn run(&self, scene: Scene, overlay: &mut Overlay, body: &Body, subject: Value, note: &mut Note) {
        let start = self.eval(scene, overlay);
        let (mut locals, mut lists) = (Values::from(start.locals), start.lists.to_vec());
        locals.resize(body.locals, Value::EMPTY);
        lists.resize_with(body.lists, Vec::new);
        let mut at = 0;
        while let Some(&(ref step, span)) = body.steps.get(at) {
            let mut eval = self.eval(scene, overlay);
            (eval.locals, eval.lists) = (&locals, &lists);
            eval.set(Register(0), subject);
            at = match step {
                Step::Jump(target) => *target,
                Step::JumpUnless(condition, target) if !eval.holds(condition) => *target,
                _ => at + 1,
            };
            let Step::Assign(Assignment { target, change, value }) = step else { continue };
            let operand = eval.values(value);
            let combine = |old: &dyn Fn() -> Values| combined(&eval, *change, old, &operand, value);
            match *target {
                Target::Variable(Variable::Local(slot)) => {
                    locals[slot] = combine(&|| Values::from_elem(locals[slot], 1))[0]
                }
                Target::Variable(Variable::List(slot)) => lists[slot] = combine(&|| lists[slot][..].into()).into_vec(),
                Target::Aspect(aspect, ref holder) => {
                    let holder = eval.value(holder);
                    if !has(eval.scene, aspect, holder, &operand) {
                        continue;
                    }
                    let result = match (aspect, operand.first()) {
                        // A copy of a copy is a copy of the original.
                        (Aspect::Face, Some(&other)) => eval.scene.altered(aspect, other).unwrap_or(&operand).into(),
                        (Aspect::Property(id), _) => {
                            let changed = combine(&|| eval.scene.aspect(aspect, holder));
                            changed.into_iter().map(|value| scene.game.schema().properties[id].nearest(value)).collect()
                        }
                        _ => combine(&|| eval.scene.aspect(aspect, holder)),
                    };
                    note(aspect, holder, span, &operand, &result);
                    overlay.set(aspect, holder, result);
                    if let Some(copy) = holder.item().filter(|_| aspect == Aspect::Face) {
                        take_on_face(scene, overlay, copy, &mut |aspect, result| {
                            note(aspect, holder, span, &operand, result)
                        });
                    }
                }
                _ => {}
            }
        }
    }
}

/// Is told each change: the aspect, its holder, the sentence, what that came to, and the result.
type Note<'n> = dyn FnMut(Aspect, Value, cardlaw_lang::source::Span, &[Value], &[Value]) + 'n;

/// Whether there is such an aspect to change. As anywhere, a sentence that acts on `empty` does nothing.
fn has(scene: Scene, aspect: Aspect, holder: Value, operand: &[Value]) -> bool {
    let schema = scene.game.schema();
    match aspect {
        Aspect::Property(id) => match schema.properties[id].holder {
            Holder::State => true,
            Holder::Player => holder.seat().is_some(),
            Holder::Item(kind) => holder.item().is_some_and(|item| schema.is_of_kind(item, kind)),
        },
        Aspect::Wording if operand.len() != 2 => false,
        Aspect::Face | Aspect::Controller if operand[0].is_empty() => false,
        _ => holder.item().is_some(),
    }
}

fn combined(
    eval: &Eval,
    change: Option<Arithmetic>,
    old: &dyn Fn() -> Values,
    operand: &Values,
    value: &Expr,
) -> Values {
    let Some(change) = change else { return operand.clone() };
    let mut values = old();
    match (value.ty.list, change) {
        (true, Arithmetic::Add) => values.extend_from_slice(operand),
        (true, _) => values.retain(|element| !operand.contains(element)),
        (false, _) if operand[0].is_empty() => {}
        (false, _) => values[0] = eval.arithmetic(change, values[0], operand[0], value.span),
    }
    // A list that doubles again and again must run out of work before it runs out of memory.
    eval.scene.meter.spend(4 * values.len() as u64, value.span);
    values
}

/// Gives a copy what is printed on the card that it copies.
fn take_on_face(scene: Scene, overlay: &mut Overlay, copy: ItemId, note: &mut dyn FnMut(Aspect, &[Value])) {
    let (schema, code, now) = (scene.game.schema(), scene.game.code(), Scene { partial: Some(overlay), ..scene });
    let (face, eval) = (now.face(copy), now.eval());
    eval.set(Register(0), copy.into());
    let printed = |&id: &PropertyId| {
        let values = match code.formulas[id].as_ref() {
            Some(own @ Expr { kind: ExprKind::ByCard(cards, _), .. })
                if schema.properties[id].computed || cards.contains(&face) =>
            {
                eval.values(own)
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
