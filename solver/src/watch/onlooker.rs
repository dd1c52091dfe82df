//! Follows the trial of a cost, or of some moves, for one seat, and notes whether it turns on anything that the seat cannot see.
//!
//! A trial draws real cards and reads real values. Where it falls short may be told only if the seat could have worked
//! that out, and whether it could have rests only on what it sees.

use std::cell::{Cell, OnceCell};

use cardlaw_lang::ids::*;
use cardlaw_lang::program::*;
use cardlaw_lang::source::Span;
use cardlaw_lang::value::Value;

use crate::state::{Action, Instance, Lack, Operation, Shortfall, Start, State};
use crate::tables::Role;
use crate::vm::{EvalContext, Game, Meter, Observer};
use crate::watch::{Evaluator, Sight};

pub struct Onlooker<'a> {
    seat: Seat,
    /// The game before the trial.
    real: &'a State,
    /// A cost is paid before any `after` trigger runs, so they matter only to whole moves.
    pub follows_triggers: bool,
    is_lost: Cell<bool>,
}

impl<'a> Onlooker<'a> {
    pub fn new(seat: Seat, real: &'a State) -> Onlooker<'a> {
        Onlooker { seat, real, follows_triggers: false, is_lost: Cell::new(false) }
    }

    /// Whether the trial has turned on something that the seat cannot see, or on chance.
    pub fn is_lost(&self) -> bool {
        self.is_lost.get()
    }

    pub fn look_on(&self, game: &Game, state: &State, turns_on_secret: impl FnOnce(&Sight) -> bool) {
        if !self.is_lost.get() {
            let meter = Meter::default();
            let mut sight = Sight::new(
                EvalContext { game, world: &state.world, meter: &meter, partial: None },
                state,
                Some(self.seat),
            );
            sight.real = Some(self.real);
            self.is_lost.set(turns_on_secret(&sight));
        }
    }
}

impl Observer for Onlooker<'_> {
    fn before_step(&self, game: &Game, state: &mut State, step: &Step) {
        if let Some(frame) = state.frames.last() {
            self.look_on(game, state, |sight| {
                is_secret_step(sight, &Evaluator::in_frame(sight.context, sight.state, frame), step)
            });
        }
    }

    fn before_rules(&self, game: &Game, state: &State, operation: &Operation) {
        self.look_on(game, state, |sight| is_secret_action(sight, operation.current()));
    }

    fn before_triggers(&self, context: EvalContext, state: &State, operation: &Operation) {
        let is_secret = |sight: &Sight| operation.chain.iter().any(|link| meets_secret(sight, link, Role::After));
        self.look_on(context.game, state, |sight| self.follows_triggers && is_secret(sight));
    }
}

/// Keeps the state in which one `require` first fails.
struct Unmet {
    condition: Span,
    state: OnceCell<State>,
}

impl Observer for Unmet {
    fn before_step(&self, game: &Game, state: &mut State, step: &Step) {
        let (Step::Require { condition, .. }, Some(frame)) = (step, state.frames.last()) else { return };
        let context = EvalContext { game, world: &state.world, meter: &Meter::default(), partial: None };
        if condition.span == self.condition && !Evaluator::in_frame(context, state, frame).holds(condition) {
            self.state.get_or_init(|| state.clone());
        }
    }
}

impl Sight<'_> {
    /// How the game would stand when the cost of a move or an answer came to this condition, and failed it.
    pub fn when_unmet(&self, chain: &[Action], condition: &Expr) -> Option<State> {
        let unmet = Unmet { condition: condition.span, state: OnceCell::new() };
        match self.state.question {
            None => self.context.try_cost(chain, Start::Chosen, Some(&unmet)),
            Some(_) => self.context.try_answer(self.state, chain[0], Some(&unmet)),
        };
        unmet.state.into_inner()
    }

    /// Where the cost of a move falls short, or the open cost after an answer, if the seat can tell that it does.
    pub fn shortfall(&self, chain: &[Action]) -> Option<Shortfall> {
        let onlooker = self.seat.map(|seat| Onlooker::new(seat, self.state));
        let observer = onlooker.as_ref().map(|onlooker| onlooker as &dyn Observer);
        let shortfall = match &self.state.question {
            None => {
                // The effects of a card that is out of sight are a secret, and so is whether they have a cost.
                let last = chain.last()?;
                let is_use = Some(last.operation) == self.context.game.schema().use_operation;
                if is_use && !self.sees(last.arguments[parameter::CARD]) {
                    return None;
                }
                self.context.try_cost(chain, Start::Chosen, observer)
            }
            Some(question) => {
                let dead_end = *question.dead_end(&chain[0])?;
                let Some(seat) = self.seat.filter(|_| !matches!(dead_end.lack, Lack::Set(_))) else {
                    return Some(dead_end);
                };
                if self.state.knowledge.as_ref().is_some_and(|knowledge| knowledge.secret_round(seat).is_some()) {
                    return None;
                }
                self.context.try_answer(self.state, chain[0], observer)
            }
        };
        if onlooker.is_some_and(|onlooker| onlooker.is_lost()) { None } else { shortfall }
    }
}

fn is_secret_step(sight: &Sight, eval: &Evaluator, step: &Step) -> bool {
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
        // The new card would show which one it is made from.
        Step::Perform(Call { repetition: Repetition::Create(made, _), .. })
            if made.original().is_some_and(|card| sight.is_secret(eval, card)) =>
        {
            true
        }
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
    let (schema, code) = (sight.context.game.schema(), sight.context.game.code());
    let parts = code.reached(vec![condition]);
    // Anyone can count a zone's cards.
    let is_counted = |cards: &Expr| {
        parts
            .iter()
            .filter_map(|part| part.as_unary(Unary::Count).or(part.as_unary(Unary::IsEmpty)))
            .any(|own| std::ptr::eq(own, cards))
    };
    parts.iter().any(|part| match &part.kind {
        ExprKind::Unary(Unary::Contents, _) if is_counted(part) => false,
        ExprKind::Stored(id, _) | ExprKind::Computed(id, _) => {
            schema.properties[*id].visibility != Visibility::Everyone
        }
        ExprKind::Unary(Unary::Contents, _) | ExprKind::Related(..) | ExprKind::History { .. } => true,
        _ => false,
    })
}

fn is_secret_action(sight: &Sight, action: &Action) -> bool {
    let names_unseen = action.items().any(|item| !sight.sees(item.into()));
    action.operation == OperationId::SHUFFLE
        || names_unseen && !sight.context.game.rules.counters[action.operation].is_empty()
        || sight.known_links(&[*action, *action]) == 1
        || [Role::Limit, Role::Instead, Role::Before].into_iter().any(|role| meets_secret(sight, action, role))
}

/// Whether the seat cannot tell which rules of one kind an action meets.
fn meets_secret(sight: &Sight, action: &Action, role: Role) -> bool {
    let EvalContext { game, world, .. } = sight.context;
    let (bucket, is_unseen) = (game.rules.bucket(action.operation, role), |item: ItemId| !sight.sees(item.into()));
    // A rule on a card that is out of sight may or may not be there.
    let mut is_secret = bucket.about_own_card && action.items().any(is_unseen)
        || bucket.on_cards() && world.items(game).any(|item| world.is_in_play(game, item) && is_unseen(item))
        || bucket.added && world.added.iter().any(|added| sight.seat.is_some_and(|seat| !added.seen_by.has(seat)));
    let mut weigh = |instance: Instance| {
        is_secret |= game.code().rules[instance.rule].built_in().is_none()
            && !(sight.knows_of(instance) && sight.can_judge(instance, action));
    };
    sight.context.in_force(action.operation, role, &mut weigh);
    action.items().for_each(|item| sight.context.about_itself(item, action.operation, role, &mut weigh));
    is_secret
}
