//! Follows a `define bot`.

use cardlaw_lang::ids::OperationId;
use cardlaw_lang::program::{Advice, Extreme, Leaning};
use cardlaw_lang::value::Value;
use smallvec::SmallVec;

use crate::position::Position;
use crate::state::Action;
use crate::vm::EvalContext;

/// A move that is still in the running.
struct Candidate {
    place: usize,
    score: i64,
    /// By the latest line.
    rank: Option<i64>,
}

/// Each line in turn keeps the moves that it ranks highest, and of those that are left, the best scores have even odds.
pub fn weigh(strategy: usize, position: &Position, context: EvalContext, odds: &mut Vec<f32>) {
    let (game, moves) = (context.game, position.moves());
    let mut kept: SmallVec<[Candidate; 32]> =
        (0..moves.len()).map(|place| Candidate { place, score: 0, rank: None }).collect();
    let sees = |value: Value| value.item().is_none_or(|item| position.state.sees(game, position.deciding(), item));
    for (at, line) in game.code().strategies[strategy].lines.iter().enumerate() {
        if kept.len() < 2 || line.reads_source && !sees(context.world.source()) {
            continue;
        }
        let ([guard, about, value], mut guarded) = (game.library().advice(strategy, at), None);
        for candidate in &mut kept {
            let call = |routine, link: &Action| context.call(routine, &link.arguments, |value, _| value);
            let is_in_sight = |link: &Action| {
                link.arguments.iter().enumerate().all(|(at, &own)| line.reads >> at & 1 == 0 || sees(own))
            };
            let link = link_of(context, &moves[candidate.place], line.operation);
            let mut passes_guard = |link: &Action| {
                guarded = guarded.filter(|(player, _)| *player == link.player());
                guarded.get_or_insert_with(|| (link.player(), call(guard, link) == Value::TRUE)).1
            };
            let matched =
                link.filter(|link| is_in_sight(link) && passes_guard(link) && call(about, link) == Value::TRUE);
            judge(candidate, line, matched.map(|link| line.leaning.value().and_then(|_| call(value, &link).number())));
        }
        let best = kept.iter().map(|own| own.rank).max().flatten();
        kept.retain(|own| own.rank == best);
    }
    let best = kept.iter().map(|own| own.score).max().unwrap_or(0);
    kept.retain(|own| own.score == best);
    odds.resize(moves.len(), 0.0);
    kept.iter().for_each(|own| odds[own.place] = 1.0 / kept.len() as f32);
}

/// The move, or what it is a shortcut for, if that is this operation.
#[inline]
fn link_of(context: EvalContext, action: &Action, operation: OperationId) -> Option<Action> {
    match context.game.code().chain(action.operation).position(|link| link == operation)? {
        0 => Some(*action),
        level => Some(context.chain(*action)[level]),
    }
}

/// `matched` holds the line's value, unless that is `empty`.
#[inline]
fn judge(candidate: &mut Candidate, line: &Advice, matched: Option<Option<i64>>) {
    candidate.rank = match line.leaning {
        Leaning::Prefer => matched.map(|_| 0),
        Leaning::Avoid => matched.is_none().then_some(0),
        Leaning::Rank(Extreme::Highest, _) => matched.map(|value| value.unwrap_or(i64::MIN)),
        Leaning::Rank(Extreme::Lowest, _) => matched.map(|value| value.map_or(i64::MIN, |value| -value)),
        Leaning::Score(_) => {
            candidate.score = candidate.score.saturating_add(matched.flatten().unwrap_or(0));
            None
        }
    };
}
