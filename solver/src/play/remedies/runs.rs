//! The shortest run of a player's own moves after which a refused move is legal.

use std::collections::VecDeque;

use cardlaw_lang::limits;
use cardlaw_lang::program::*;
use cardlaw_lang::value::Value;
use rustc_hash::FxHashSet;

use super::{Remedy, Search, remedy};
use crate::position::{Position, Solver, Status};
use crate::state::Action;
use crate::tables::Role;
use crate::watch::{Evaluator, Onlooker};

/// After so many runs that turn on chance or on a secret, the rest are taken to do so too.
const MOST_UNSURE: usize = 12;

impl Search<'_> {
    pub(super) fn run(&self, solver: &mut Solver) -> Option<Remedy> {
        // An answer belongs to its question, and no move brings that back.
        let start = Some(&self.first).filter(|_| !self.action.operation.belongs_to_effects())?;
        let most_work = limits::REMEDY_WORK / self.remoteness(solver)?;
        let (mut open, mut met) = (VecDeque::from([(start.clone(), Vec::new())]), FxHashSet::default());
        let (mut work, mut unsure, schema) = (0, 0, start.game.schema());
        let by_name = |action: &Action| {
            (
                action.operation,
                action
                    .arguments
                    .map(|own| own.item().map_or((own, None), |item| (Value::EMPTY, Some(schema.card_of(item))))),
            )
        };
        while let Some((position, run)) = open.pop_front() {
            let is_known = |action: &Action| {
                action.items().all(|item| {
                    item.index() >= start.state.world.item_count() || start.state.sees(&start.game, self.seat, item)
                })
            };
            let mut actions: Vec<Action> = position.shown_moves().into_iter().filter(is_known).collect();
            // Of runs that are as short, one that spends no card is the better advice.
            actions.sort_by_key(|action| action.items().next().is_some());
            for action in actions {
                let run: Vec<Action> = run.iter().copied().chain([action]).collect();
                // The same moves in another order seldom lead anywhere new.
                let mut moves: Vec<_> = run.iter().map(by_name).collect();
                moves.sort();
                if !met.insert(moves) {
                    continue;
                }
                let mut next = position.clone();
                next.play(solver, action);
                work += solver.work() + limits::REMEDY_WORK / limits::REMEDY_POSITIONS;
                if work > most_work || unsure == MOST_UNSURE {
                    return None;
                }
                if !self.is_own_decision(&next) {
                    continue;
                }
                if self.may_be_listed(&next) && self.is_legal_in(&mut next, solver) {
                    match self.checked(&run, solver) {
                        Some(remedy) => return Some(remedy),
                        None => unsure += 1,
                    }
                } else if run.len() < limits::REMEDY_MOVES {
                    open.push_back((next, run));
                }
            }
        }
        None
    }

    /// How much less search the move deserves. It gets none if all that permits it asks for what never changes, and
    /// little if its card is not at hand.
    fn remoteness(&self, solver: &mut Solver) -> Option<u64> {
        const ELSEWHERE: u64 = 20;
        let mut position = self.first.clone();
        let (action, context) = (self.target(&mut position), position.context(solver.meter()));
        let (game, chain) = (context.game, context.chain(action));
        let is_fixed = |test: &Expr| {
            let is_fixed_part = |part: &Expr| match &part.kind {
                ExprKind::Binary(Binary::HasType, sides) => {
                    sides[1].as_constant().and_then(Value::tag).is_some_and(|tag| game.types.is_fixed(tag))
                }
                kind => !matches!(kind, ExprKind::Related(..)),
            };
            game.code()
                .reached(vec![test])
                .into_iter()
                .all(|part| is_fixed_part(part) && !part.reads_state(game.schema(), game.code()))
        };
        let (mut is_possible, mut is_at_hand) = (false, false);
        for link in &chain {
            let (bucket, eval) = (game.rules.bucket(link.operation, Role::Permit), Evaluator::new(context));
            eval.load(Register(0), &link.arguments);
            is_possible |= bucket.varies();
            for rule in bucket.game.iter().map(|&id| &game.code().rules[id]) {
                let failed: Vec<&Expr> = rule.about.conjuncts().iter().filter(|test| !eval.holds(test)).collect();
                is_possible |= !failed.iter().any(|test| is_fixed(test));
                is_at_hand |= failed.iter().all(|test| {
                    !test.parts().iter().any(|part| {
                        part.as_location().is_some()
                            || part.as_binary(Binary::IsAmong).is_some_and(|[own, _]| own.ty.is_item())
                    })
                });
            }
            is_at_hand |= bucket.varies() && bucket.game.is_empty();
        }
        let is_in_source = chain.last().is_none_or(|last| {
            last.moved().is_none_or(|card| last.arguments[parameter::SOURCE] == position.location(card).into())
        });
        is_possible.then_some(if is_at_hand && is_in_source { 1 } else { ELSEWHERE })
    }

    fn is_own_decision(&self, position: &Position) -> bool {
        matches!(position.status(), Status::Deciding(seat) if seat == self.seat)
    }

    /// Whether the move, a twin of it, or its opener is on offer.
    fn may_be_listed(&self, position: &Position) -> bool {
        let schema = position.game.schema();
        let are_alike = |(&a, &b): (&Value, &Value)| {
            a == b || a.item().zip(b.item()).is_some_and(|(a, b)| schema.card_of(a) == schema.card_of(b))
        };
        position.moves.iter().any(|listed| {
            schema.opened_by(listed.operation) == Some(self.action.operation)
                || listed.operation == self.action.operation
                    && listed.arguments.iter().zip(&self.action.arguments).all(are_alike)
        })
    }

    /// Plays a run in every imagined game, and follows it in the first to see that nothing unknown has a say.
    fn checked(&self, run: &[Action], solver: &mut Solver) -> Option<Remedy> {
        let (start, mut position) = (self.start(), self.first.clone());
        let (mut onlooker, mut orders, mut moves) = (Onlooker::new(self.seat, &start), Vec::new(), Vec::new());
        onlooker.follows_triggers = true;
        for (at, &action) in run.iter().enumerate() {
            let told = if at == 0 { self.position } else { &position };
            orders.push(self.order(told, &action));
            moves.push(told.move_text(&action));
            if at > 0 {
                Self::foresee(&onlooker, &position, action);
            }
            let (phase, action) = (position.phase(), position.unveiled(action));
            position.run_before(solver, Some(&onlooker), |machine| machine.choose(action));
            onlooker.look_on(&position.game, &position.state, |sight| {
                let exits = position.game.exits(phase).chain(position.game.exits(position.phase()));
                exits
                    .filter_map(|exit| exit.when.as_ref())
                    .any(|when| sight.is_secret(&Evaluator::new(sight.context), when))
            });
        }
        let target = self.target(&mut position);
        Self::foresee(&onlooker, &position, target);
        let works = |mut position: Position, solver: &mut Solver| {
            for &action in run {
                let is_legal = position.moves.contains(&action)
                    || position.explain(solver, action, None).is_ok_and(|own| own.legal);
                if !(self.is_own_decision(&position) && is_legal) {
                    return false;
                }
                position.play(solver, action);
            }
            self.is_legal_in(&mut position, solver)
        };
        let is_sure = !onlooker.is_lost() && self.always(solver, works);
        let order = |alike: &[String]| match alike.len() {
            1 => alike[0].clone(),
            2 => format!("{} twice", alike[0]),
            times => format!("{} {times} times", alike[0]),
        };
        let orders: Vec<String> = orders.chunk_by(|a, b| a == b).map(order).collect();
        is_sure.then(|| Remedy {
            moves,
            ..remedy(&match &orders[..] {
                [only] => format!("{only} first"),
                _ => format!("first {}", orders.join(", then ")),
            })
        })
    }
}
