//! Information-set Monte Carlo tree search, after Cowling, Powley and Whitehouse (2012).
//!
//! Each playout is of a fresh deal of what the seat cannot see. They share one tree, in which a move's worth is weighed
//! against how often it was there to be made. With a policy, the first move is chosen as any other is. With none, all are
//! tried on the same deals and the same dice, so that luck cancels out, and the worse half is dropped again and again.

use std::sync::Arc;

use cardlaw_lang::ids::Seat;
use cardlaw_lang::value::DECIMAL_SCALE;

use super::dice::Dice;
use super::policy::PolicyState;
use super::{Bot, Fault, Policy};
use crate::play::determinize::Dealer;
use crate::play::playout::lead;
use crate::position::{Position, Solver, Status};
use crate::state::Action;

/// A playout this long is judged as it stands.
const MOST_DECISIONS: u32 = 600;
/// In a game with an evaluation, so is one that has gone round the table so often.
const HORIZON: u32 = 2;
/// With a policy: how hard the search is drawn to its moves, and the share of that which goes to all moves alike.
const PULL: f64 = 1.0;
const EVEN_SHARE: f64 = 0.2;
/// With no policy, the tree takes in another player's answers only after so many visits. Until then they would be
/// little better than random, and would spoil the likeness of the playouts.
const RIPE: u32 = 48;
const EXPLORATION: f64 = 0.5;
/// In a game that keeps score, the rest of a playout's worth lies in the score.
const WIN_WEIGHT: f64 = 0.25;
/// How far a result fades towards a draw in the longest playout, so that a bot wins soon and loses late.
const FADING: f64 = 0.3;

#[derive(Clone, Copy, Debug)]
pub struct Appraisal {
    pub action: Action,
    pub playouts: u32,
    /// Those that were not cut short.
    pub finished: u32,
    pub wins: u32,
    /// The seat's mean score at the end of those playouts.
    pub score: f64,
    /// Its mean lead over its rivals then, by the evaluation if the game has one.
    pub lead: f64,
}

#[derive(Default)]
struct Node {
    action: Action,
    children: Vec<usize>,
    chances: u32,
    visits: u32,
    /// Sums over the visits, for the player who makes the move.
    finished: u32,
    wins: u32,
    outcomes: f64,
    scores: f64,
    leads: f64,
}

struct Tree<'a> {
    policy: &'a Policy,
    policy_state: PolicyState,
    /// The root's moves come first.
    nodes: Vec<Node>,
    /// The least and greatest lead met, which scale the others.
    leads: (f64, f64),
}

pub fn appraise(
    position: &Position,
    dealer: &Dealer,
    Bot { policy, playouts }: &Bot,
    mut policy_state: PolicyState,
    solver: &mut Solver,
    must_stop: &dyn Fn() -> bool,
) -> Result<Vec<Appraisal>, Fault> {
    let mut moves = position.shown_moves();
    // Ties go to the first, and must not always go to the same kind of move.
    policy_state.rng.shuffle(&mut moves);
    let nodes = moves.iter().map(|&action| Node { action, ..Node::default() }).collect();
    let (mut tree, playouts) =
        (Tree { policy, policy_state, nodes, leads: (f64::MAX, f64::MIN) }, playouts.unwrap_or(1) as usize);
    let order = match policy {
        Policy::Random => tree.halve(dealer, &moves, playouts, solver, must_stop)?,
        _ => tree.lean(dealer, &moves, playouts, solver, must_stop)?,
    };
    let appraisal = |node: &Node| Appraisal {
        action: node.action,
        playouts: node.visits,
        finished: node.finished,
        wins: node.wins,
        score: node.scores / f64::from(node.visits.max(1)),
        lead: node.leads / f64::from(node.visits.max(1)),
    };
    Ok(order.into_iter().map(|at| appraisal(&tree.nodes[at])).collect())
}

/// By seat, how well each stands: by the game's evaluation, or else by the scores.
fn standings(position: &Position, solver: &mut Solver) -> Result<Vec<f64>, Fault> {
    let Some(evaluation) = position.game.library().evaluation() else { return Ok(position.merits()) };
    let (meter, seats) = (&*solver.meter(), position.state.world.seats());
    let value = |seat: Seat| position.context(meter).call(evaluation, &[seat.into()], |value, _| value.number());
    let values = seats.map(|seat| value(seat).unwrap_or(0) as f64 / DECIMAL_SCALE as f64).collect();
    meter.take_fault().map_or(Ok(values), |fault| Err(Arc::new(fault)))
}

impl Tree<'_> {
    /// Sequential halving. Gives the places of the moves, best first.
    fn halve(
        &mut self,
        dealer: &Dealer,
        moves: &[Action],
        mut playouts: usize,
        solver: &mut Solver,
        must_stop: &dyn Fn() -> bool,
    ) -> Result<Vec<usize>, Fault> {
        let (mut order, mut alive): (Vec<usize>, _) = ((0..moves.len()).collect(), moves.len().min(playouts));
        loop {
            let stages = alive.next_power_of_two().ilog2().max(1) as usize;
            for _ in (0..(playouts / stages / alive).max(1)).take_while(|_| !must_stop()) {
                playouts -= alive;
                let Some((imagined, own)) = dealer.determinize(solver, &mut self.policy_state.rng, moves) else {
                    continue;
                };
                let dice = Dice::new(&mut self.policy_state.rng, imagined.players());
                for &at in order[..alive]
                    .iter()
                    .filter(|&&at| imagined.moves().contains(&own[at]))
                    .take_while(|_| !must_stop())
                {
                    self.play_out(imagined.fork(solver), at, own[at], Some(dice.clone()), solver)?;
                }
                imagined.recycle(solver);
            }
            let standing = |at: usize| if self.nodes[at].visits == 0 { f64::MIN } else { self.worth(&self.nodes[at]) };
            order[..alive].sort_by(|&a, &b| standing(b).total_cmp(&standing(a)));
            alive = alive.div_ceil(2).min(playouts);
            if alive < 2 || must_stop() {
                return Ok(order);
            }
        }
    }

    /// The same, led by the policy.
    fn lean(
        &mut self,
        dealer: &Dealer,
        moves: &[Action],
        playouts: usize,
        solver: &mut Solver,
        must_stop: &dyn Fn() -> bool,
    ) -> Result<Vec<usize>, Fault> {
        let habits = self.policy_state.habits.clone();
        for _ in (0..playouts).take_while(|_| !must_stop()) {
            let Some((mut imagined, own)) = dealer.determinize(solver, &mut self.policy_state.rng, moves) else {
                continue;
            };
            let open: Vec<usize> = (0..own.len()).filter(|&at| imagined.moves().contains(&own[at])).collect();
            if !open.is_empty() {
                imagined.moves = open.iter().map(|&at| own[at]).collect();
                self.policy_state.habits.clone_from(&habits);
                let first =
                    open[self.follow(&open.iter().copied().map(Some).collect::<Vec<_>>(), &imagined, solver)?];
                self.play_out(imagined, first, own[first], None, solver)?;
            }
        }
        let mut order: Vec<usize> = (0..moves.len()).collect();
        order.sort_by(|&a, &b| {
            let [a, b] = [&self.nodes[a], &self.nodes[b]];
            b.visits.cmp(&a.visits).then(self.worth(b).total_cmp(&self.worth(a)))
        });
        Ok(order)
    }

    /// From 0 to 1.
    fn worth(&self, node: &Node) -> f64 {
        let (visits, (least, most)) = (f64::from(node.visits.max(1)), self.leads);
        let (outcome, lead) = (node.outcomes / visits, (node.leads / visits - least) / (most - least));
        if most > least { WIN_WEIGHT * outcome + (1.0 - WIN_WEIGHT) * lead } else { outcome }
    }

    fn select(&mut self, open: &[usize]) -> Option<usize> {
        open.iter().for_each(|&at| self.nodes[at].chances += 1);
        let urgency = |at: usize| match &self.nodes[at] {
            Node { visits: 0, .. } => f64::MAX,
            // Not `ln`, whose last digits differ between machines: a seed must give one game everywhere.
            node => {
                self.worth(node)
                    + EXPLORATION * (0.7 * f64::from(node.chances.ilog2() + 1) / f64::from(node.visits)).sqrt()
            }
        };
        open.iter().copied().rev().max_by(|&a, &b| urgency(a).total_cmp(&urgency(b)))
    }

    /// The place of the move to try, by the PUCT rule: the policy's, unless another has done better.
    /// `nodes` are those of the position's moves, if they have any.
    fn follow(&mut self, nodes: &[Option<usize>], position: &Position, solver: &mut Solver) -> Result<usize, Fault> {
        self.policy_state.weigh(self.policy, position, solver)?;
        let tried = |at: usize| nodes[at].map(|own| &self.nodes[own]).filter(|node| node.visits > 0);
        let sum = |term: &dyn Fn(&Node) -> f64| (0..nodes.len()).filter_map(tried).map(term).sum::<f64>();
        let visits = sum(&|node| node.visits.into());
        let usual = sum(&|node| self.worth(node) * f64::from(node.visits)) / visits.max(1.0);
        let urgency = |at: usize| {
            let prior = (1.0 - EVEN_SHARE) * f64::from(self.policy_state.odds[at]) + EVEN_SHARE / nodes.len() as f64;
            let (worth, own) = tried(at).map_or((usual, 0), |node| (self.worth(node), node.visits));
            worth + PULL * prior * (visits + 1.0).sqrt() / f64::from(own + 1)
        };
        Ok((0..nodes.len()).rev().max_by(|&a, &b| urgency(a).total_cmp(&urgency(b))).unwrap_or(0))
    }

    /// Follows the tree from a root's move until it grows by a node, plays on by the dice or else the policy, and credits the path.
    fn play_out(
        &mut self,
        mut position: Position,
        first: usize,
        mut action: Action,
        mut dice: Option<Dice>,
        solver: &mut Solver,
    ) -> Result<(), Fault> {
        let (mut path, mut decisions, mut is_in_tree) = (vec![(first, position.deciding())], 0, true);
        let horizon =
            position.game.code().evaluation.as_ref().map_or(u32::MAX, |_| HORIZON * position.players() as u32);
        let (start, keeps_habits) = (position.state.world.turns, matches!(self.policy, Policy::Learnt(_)));
        loop {
            if keeps_habits {
                self.policy_state.habits.note(&position.game, &action);
            }
            position.play(solver, action);
            decisions += 1;
            let (choices, (last, mover)) = (position.moves().len(), path[path.len() - 1]);
            if choices == 0 || decisions >= MOST_DECISIONS || position.state.world.turns.wrapping_sub(start) >= horizon
            {
                break;
            }
            let ripe = if dice.is_some() && position.deciding() != mover { RIPE } else { 1 };
            is_in_tree &= self.nodes[last].visits >= ripe || choices == 1;
            action = if is_in_tree && choices > 1 {
                let next = self.descend(last, &position, solver)?;
                path.push((next, position.deciding()));
                self.nodes[next].action
            } else if let Some(dice) = &mut dice {
                dice.pick(&position)
            } else {
                self.policy_state.pick(self.policy, &position, solver)?
            };
        }
        let (points, standings) = (position.points(), standings(&position, solver)?);
        for (at, seat) in path {
            let lead = lead(position.game.schema(), &standings, seat);
            self.credit(at, seat, &position, decisions, [points[seat.index()], lead]);
        }
        position.recycle(solver);
        Ok(())
    }

    fn descend(&mut self, parent: usize, position: &Position, solver: &mut Solver) -> Result<usize, Fault> {
        let moves = position.moves();
        let child =
            |action: &Action| self.nodes[parent].children.iter().copied().find(|&at| self.nodes[at].action == *action);
        let nodes: Vec<Option<usize>> = moves.iter().map(child).collect();
        let place = if let Policy::Random = self.policy {
            let known: Vec<usize> = nodes.iter().copied().flatten().collect();
            if let Some(best) = self.select(&known).filter(|_| known.len() == moves.len()) {
                return Ok(best);
            }
            let skipped = self.policy_state.rng.below(moves.len() - known.len());
            (0..moves.len()).filter(|&at| nodes[at].is_none()).nth(skipped).unwrap_or(0)
        } else {
            self.follow(&nodes, position, solver)?
        };
        Ok(nodes[place].unwrap_or_else(|| {
            let child = self.nodes.len();
            self.nodes.push(Node { action: moves[place], chances: 1, ..Node::default() });
            self.nodes[parent].children.push(child);
            child
        }))
    }

    fn credit(&mut self, at: usize, seat: Seat, end: &Position, decisions: u32, [score, lead]: [f64; 2]) {
        let (has_won, node) = (end.has_won(seat), &mut self.nodes[at]);
        let outcome = match end.status() {
            Status::Finished => f64::from(u8::from(has_won)),
            Status::Deciding(_) => 0.5,
            Status::Stalled(_) | Status::Failed(_) => 0.0,
        };
        node.visits += 1;
        node.finished += u32::from(end.moves().is_empty());
        node.wins += u32::from(has_won);
        node.outcomes += outcome + (0.5 - outcome) * FADING * f64::from(decisions) / f64::from(MOST_DECISIONS);
        node.scores += score;
        node.leads += lead;
        self.leads = (self.leads.0.min(lead), self.leads.1.max(lead));
    }
}
