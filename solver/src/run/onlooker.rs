//! Follows the trial of a cost for one seat, and notes whether it turns on anything that the seat cannot see.
//!
//! A trial draws real cards and reads real values. Where it falls short may be told only if the seat could have worked
//! that out, and whether it could have rests only on what it sees.

use cardlaw_lang::ids::*;
use cardlaw_lang::program::*;
use cardlaw_lang::value::Value;

use super::{Frame, Machine, State};
use crate::action::Action;
use crate::eval::{Eval, Meter, Scene};
use crate::in_force::{Instance, Role};
use crate::secrets::Sight;

#[derive(Clone, Copy)]
pub struct Onlooker<'a> {
    pub seat: Seat,
    /// The game before the trial.
    pub real: &'a State,
    pub is_lost: bool,
}

impl Machine<'_> {
    fn look_on(&mut self, turns_on_secret: impl FnOnce(&Sight) -> bool) {
        let Some(onlooker) = self.onlooker.filter(|onlooker| !onlooker.is_lost) else { return };
        // Looking must not fail the trial, so it has a meter of its own.
        let meter = Meter::default();
        let mut sight = Sight::new(Scene { meter: &meter, ..self.scene() }, self.state, Some(onlooker.seat));
        sight.real = Some(onlooker.real);
        self.onlooker = Some(Onlooker { is_lost: turns_on_secret(&sight), ..onlooker });
    }

    /// Call it before the step runs.
    #[cold]
    pub(super) fn look_at_step(&mut self, frame: &Frame, step: &Step) {
        self.look_on(|sight| is_secret_step(sight, &sight.state.eval_in(sight.scene, frame), step));
    }

    /// Call it before the rules are asked.
    #[cold]
    pub(super) fn look_at_action(&mut self, action: &Action) {
        self.look_on(|sight| is_secret_action(sight, action));
    }
}

fn is_secret_step(sight: &Sight, eval: &Eval, step: &Step) -> bool {
    let is_secret_selection = |selection: &Selection, template: Action| {
        let is_secret = |candidate: Value| {
            eval.set(selection.element, candidate);
            !sight.sees(candidate)
                || selection.condition.as_ref().is_some_and(|condition| sight.is_secret(eval, condition))
                || is_secret_action(sight, &template.with(parameter::CARD, candidate))
        };
        sight.is_secret(eval, &selection.among) || eval.collect(&selection.among).into_iter().any(is_secret)
    };
    let template = |operation: OperationId, player: Value, selection: &Selection| {
        Action::new(operation, &[player, Value::EMPTY, selection.reason.into()])
    };
    match step {
        Step::Roll { .. } => true,
        Step::Pick(pick) => {
            let is_secret_set =
                |set: &SetDemand| sight.is_secret(eval, &set.fewest) || reads_secret(sight, &set.condition);
            pick.at_random
                || [&pick.player, &pick.count].into_iter().any(|value| sight.is_secret(eval, value))
                || pick.set.as_ref().is_some_and(is_secret_set)
                || is_secret_selection(
                    &pick.selection,
                    template(OperationId::PICK, eval.value(&pick.player), &pick.selection),
                )
        }
        Step::Find(selection) => {
            is_secret_selection(selection, template(OperationId::FIND, eval.get(Register::ACTOR), selection))
        }
        Step::Assign(Assignment { target: Target::Property(property, holder), value, .. }) => {
            let holds = eval.value(holder);
            !sight.sees(holds)
                || !sight.reads(*property, holds)
                || [holder, value].into_iter().any(|value| sight.is_secret(eval, value))
        }
        _ => step.values().into_iter().any(|value| sight.is_secret_place(eval, value)),
    }
}

/// A set's condition is tested on many sets, so it counts as secret if it could be for any.
fn reads_secret(sight: &Sight, condition: &Expr) -> bool {
    let (schema, code) = (sight.scene.game.schema(), sight.scene.game.code());
    condition.parts().into_iter().any(|part| match &part.kind {
        ExprKind::Stored(id, _) | ExprKind::Computed(id, _) => {
            schema.properties[*id].visibility != Visibility::Everyone
                || code.formulas[*id].as_ref().is_some_and(|formula| reads_secret(sight, formula))
        }
        ExprKind::Unary(Unary::Contents, _) | ExprKind::Related(..) | ExprKind::History { .. } => true,
        _ => false,
    })
}

fn is_secret_action(sight: &Sight, action: &Action) -> bool {
    let Scene { game, world, .. } = sight.scene;
    let is_unseen = |item: ItemId| !sight.sees(item.into());
    let names_unseen = action.items().any(is_unseen);
    let mut is_secret = action.operation == OperationId::SHUFFLE
        || names_unseen && !game.rules.counters[action.operation].is_empty()
        || sight.known_links(&[*action, *action]) == 1;
    for role in [Role::Limit, Role::Instead, Role::Before] {
        let shelf = game.rules.shelf(action.operation, role);
        // A rule on a card that is out of sight may or may not be there.
        is_secret |= shelf.about_own_card && names_unseen
            || shelf.on_cards && world.items(game).any(|item| world.is_in_play(game, item) && is_unseen(item))
            || shelf.added && world.added.iter().any(|added| sight.seat.is_some_and(|seat| !added.seen_by.has(seat)));
        let mut weigh = |instance: Instance| {
            is_secret |= game.code().rules[instance.rule].built_in().is_none()
                && !(sight.knows_of(instance) && sight.can_judge(instance, action));
        };
        sight.scene.in_force(action.operation, role, &mut weigh);
        action.items().for_each(|item| sight.scene.about_itself(item, action.operation, role, &mut weigh));
    }
    is_secret
}
