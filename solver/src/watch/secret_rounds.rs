//! Follows the game itself for its seats: what they are told, which counts they cannot follow, and where a running
//! effect first turns on something that one of them was not shown.

use std::sync::Arc;

use cardlaw_lang::ids::*;
use cardlaw_lang::program::*;
use cardlaw_lang::value::Value;

use crate::state::{
    Action, FIRST_LOCAL, Frame, Operation, Pointing, Said, SecretRound, SecretlyCreated, State, UNTOLD,
};
use crate::vm::{EvalContext, Game, Meter, Observer};
use crate::watch::{Evaluator, Sight};

pub struct Witness;

/// The seats for which something holds, each given what it can see.
fn seats_where(game: &Game, state: &State, holds: impl Fn(Sight, Seat) -> bool) -> Seats {
    let meter = Meter::default();
    let context = EvalContext { game, world: &state.world, meter: &meter, partial: None };
    state.world.seats().filter(|&seat| holds(Sight::new(context, state, Some(seat)), seat)).collect()
}

fn is_in_secret_round(state: &State, seat: Seat) -> bool {
    state.knowledge.as_ref().is_none_or(|knowledge| knowledge.secret_round(seat).is_some())
}

/// Starts one for those of these seats that are not in one yet.
fn open_secret_round(state: &mut State, left_out: Seats) {
    let seats: Seats =
        state.world.seats().filter(|&seat| left_out.has(seat) && !is_in_secret_round(state, seat)).collect();
    if seats != Seats::NONE {
        let round = SecretRound { seats, start: Arc::new(state.clone()), answers: Vec::new() };
        if let Some(knowledge) = &mut state.knowledge {
            knowledge.secret_rounds.push(round);
        }
    }
}

impl Observer for Witness {
    fn before_decision(&self, state: &mut State, action: Action) {
        let is_secret = state.question.as_ref().is_some_and(|question| question.in_secret);
        if is_secret {
            open_secret_round(state, Seats::ALL);
        }
        if let Some(knowledge) = &mut state.knowledge {
            knowledge.has_begun = true;
            knowledge.secret_rounds.iter_mut().for_each(|round| round.answers.push((action, is_secret)));
        }
    }

    fn before_step(&self, game: &Game, state: &mut State, step: &Step) {
        let read = match step {
            Step::Roll { is_depth: false, .. } => return open_secret_round(state, Seats::ALL),
            Step::JumpUnless(condition, _) => condition,
            Step::PointOut(hint) => return super::hints::take_note(game, state, hint),
            Step::Assign(Assignment { value, .. }) if value.as_unary(Unary::Members).is_some() => return,
            // Anyone can tell which places those are, and an imagined game deals other cards to them.
            Step::Assign(Assignment { value, .. }) if Pointing::of(value, &[]) != Pointing::Unseen => return,
            Step::Assign(Assignment { target: Target::Variable(_), value, .. }) => value,
            _ => return,
        };
        let Some(frame) = state.frames.last() else { return };
        let left_out = seats_where(game, state, |sight, seat| {
            !is_in_secret_round(state, seat)
                && sight.is_secret(&Evaluator::in_frame(sight.context, sight.state, frame), read)
        });
        open_secret_round(state, left_out);
    }

    fn before_count(&self, game: &Game, state: &mut State, id: CounterId, action: &Action, operation: &Operation) {
        let (counter, arrival) = (&game.code().counters[id], state.arrival(game, operation));
        let unsure = seats_where(game, state, |mut sight, seat| {
            let eval = Evaluator::new(sight.context);
            eval.load(Register::FIRST_EVENT, &action.arguments);
            sight.turning_up = arrival.filter(|(_, seats)| seats.has(seat)).map(|(card, _)| card);
            let is_untold = operation.circumstances.is_secret && operation.current().player() != Some(seat);
            is_untold || [&counter.matches].into_iter().chain(&counter.keeps).any(|value| sight.is_secret(&eval, value))
        });
        if let Some(knowledge) = state.knowledge.as_mut().filter(|_| unsure != Seats::NONE) {
            knowledge.cloud(id, unsure);
        }
    }

    /// Anyone can read off the rules which card it is, unless something that they were not shown led to this sentence.
    fn after_creation(&self, game: &Game, state: &mut State, item: ItemId, values: &[&Expr], zone: ZoneId) {
        let Some(running) = state.frames.last() else { return };
        let seats = seats_where(game, state, |sight, seat| {
            let is_secret = |frame: &Frame, value: &Expr| {
                sight.is_secret(&Evaluator::in_frame(sight.context, sight.state, frame), value)
            };
            let began_in_secret = |frame: &Frame| {
                !state.names(frame)[..FIRST_LOCAL].iter().all(|value| sight.sees(*value))
                    || frame
                        .rule
                        .is_some_and(|own| !sight.knows_of(own) || is_secret(frame, &game.code().rules[own.rule].about))
            };
            is_in_secret_round(state, seat)
                || values.iter().any(|value| is_secret(running, value))
                || state.frames.iter().filter(|frame| frame.body().is_some()).any(began_in_secret)
        });
        if let Some(knowledge) = state.knowledge.as_mut().filter(|_| seats != Seats::NONE) {
            knowledge.secretly_created.push(SecretlyCreated { item, seats, zone });
        }
    }

    fn said(&self, game: &Game, state: &State, text: &Template, action: Option<&Action>) -> Vec<Said> {
        let meter = Meter::default();
        let context = EvalContext { game, world: &state.world, meter: &meter, partial: None };
        let eval = match (action, state.frames.last()) {
            (None, Some(frame)) => Evaluator::in_frame(context, state, frame),
            _ => Evaluator::new(context),
        };
        action.into_iter().for_each(|action| eval.load(Register(0), &action.arguments));
        let said = |part: &Expr| {
            let is_open = |&seat: &Seat| {
                part.as_unary(Unary::Members).unwrap_or(part).as_register().is_some()
                    || !Sight::new(context, state, Some(seat)).is_secret_place(&eval, part)
            };
            let open: Seats = state.world.seats().filter(is_open).collect();
            let seen = |&value: &Value| (value, open & state.witnesses_of(game, &[value]));
            // How long a secret list is would be a secret too.
            match eval.values(part) {
                _ if part.ty.list && state.world.seats().any(|seat| !open.has(seat)) => vec![UNTOLD],
                values => values.iter().map(seen).collect(),
            }
        };
        text.values().map(said).collect()
    }

    fn words(&self, game: &Game, state: &State, step: &Step) -> Option<(Seats, String)> {
        let meter = Meter::default();
        let context = EvalContext { game, world: &state.world, meter: &meter, partial: None };
        let eval = Evaluator::in_frame(context, state, state.frames.last()?);
        match step {
            Step::Tell { players, text } => {
                Some((eval.collect(players).into_iter().filter_map(Value::seat).collect(), eval.fill(text)))
            }
            Step::PointOut(hint) => super::hints::words(state, &eval, hint),
            Step::Warn(text) | Step::Fail(text) => Some((Seats::ALL, eval.fill(text))),
            _ => None,
        }
    }
}
