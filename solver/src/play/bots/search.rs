//! Information-set Monte Carlo tree search, after Cowling, Powley and Whitehouse (2012).
//!
//! Each playout is of a fresh deal of what the seat cannot see. They share one tree, in which a move's worth is weighed
//! against how often it was there to be made.

use cardlaw_lang::ids::Seat;

use crate::play::determinize::Dealer;
use crate::position::{Position, Solver, Status};
use crate::state::{Action, Rng};

/// A playout this long is judged as it stands.
const MOST_DECISIONS: u32 = 600;
const EXPLORATION: f64 = 0.5;
/// In a game that keeps score, the rest of a playout's worth lies in the score.
const WIN_WEIGHT: f64 = 0.4;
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

struct Tree {
    /// The root's moves come first.
    nodes: Vec<Node>,
    /// The least and greatest lead met, which scale the others.
    leads: (f64, f64),
}

pub fn appraise(
    position: &Position,
    playouts: u32,
    solver: &mut Solver,
    rng: &mut Rng,
    must_stop: &dyn Fn() -> bool,
) -> Vec<Appraisal> {
    let mut moves = position.shown_moves();
    // Ties go to the first, and must not always go to the same kind of move.
    rng.shuffle(&mut moves);
    let mut tree = Tree {
        nodes: moves.iter().map(|&action| Node { action, ..Node::default() }).collect(),
        leads: (f64::MAX, f64::MIN),
    };
    let dealer = Dealer::new(position);
    for _ in (0..playouts).take_while(|_| !must_stop()) {
        let Some((imagined, own)) = dealer.determinize(solver, rng, &moves) else { continue };
        let open: Vec<usize> = (0..own.len()).filter(|&at| imagined.moves().contains(&own[at])).collect();
        if let Some(first) = tree.select(&open) {
            tree.play_out(imagined, first, own[first], solver, rng);
        }
    }
    let mut roots: Vec<&Node> = tree.nodes[..moves.len()].iter().collect();
    roots.sort_by(|a, b| b.visits.cmp(&a.visits).then(tree.worth(b).total_cmp(&tree.worth(a))));
    let appraisal = |node: &Node| Appraisal {
        action: node.action,
        playouts: node.visits,
        finished: node.finished,
        wins: node.wins,
        score: node.scores / f64::from(node.visits.max(1)),
    };
    roots.into_iter().map(appraisal).collect()
}

impl Tree {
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

    /// Follows the tree from a root's move until it grows by a node, plays on at random, and credits the path.
    fn play_out(&mut self, mut position: Position, first: usize, action: Action, solver: &mut Solver, rng: &mut Rng) {
        let (mut path, mut decisions) = (vec![(first, position.deciding())], 1);
        position.play(solver, action);
        while !position.moves().is_empty() && decisions < MOST_DECISIONS {
            let (moves, last) = (position.moves(), path[path.len() - 1].0);
            let action = if self.nodes[last].visits > 0 && moves.len() > 1 {
                let next = self.descend(last, moves, rng);
                path.push((next, position.deciding()));
                self.nodes[next].action
            } else {
                moves[rng.below(moves.len())]
            };
            position.play(solver, action);
            decisions += 1;
        }
        path.into_iter().for_each(|(at, seat)| self.credit(at, seat, &position, decisions));
        position.recycle(solver);
    }

    fn descend(&mut self, parent: usize, moves: &[Action], rng: &mut Rng) -> usize {
        let known: Vec<usize> =
            self.nodes[parent].children.iter().copied().filter(|&at| moves.contains(&self.nodes[at].action)).collect();
        let untried: Vec<Action> =
            moves.iter().copied().filter(|action| known.iter().all(|&at| self.nodes[at].action != *action)).collect();
        if let Some(best) = self.select(&known).filter(|_| untried.is_empty()) {
            return best;
        }
        let child = self.nodes.len();
        self.nodes.push(Node { action: untried[rng.below(untried.len())], chances: 1, ..Node::default() });
        self.nodes[parent].children.push(child);
        child
    }

    fn credit(&mut self, at: usize, seat: Seat, end: &Position, decisions: u32) {
        let (schema, has_won) = (end.game().schema(), end.winners().any(|winner| winner == seat));
        let outcome = match end.status() {
            Status::Finished => f64::from(u8::from(has_won)),
            Status::Deciding(_) => 0.5,
            Status::Stalled(_) | Status::Failed(_) => 0.0,
        };
        let scores: Vec<f64> = end.scores().map(|score| score as f64 / schema.score_scale() as f64).collect();
        let rivals = || (0..scores.len()).filter(|&other| !schema.team(seat).has(Seat::at(other)));
        let lead =
            scores[seat.index()] - rivals().map(|other| scores[other]).sum::<f64>() / rivals().count().max(1) as f64;
        let (lead, node) = (if schema.lowest_wins { -lead } else { lead }, &mut self.nodes[at]);
        node.visits += 1;
        node.finished += u32::from(end.moves().is_empty());
        node.wins += u32::from(has_won);
        node.outcomes += outcome + (0.5 - outcome) * FADING * f64::from(decisions) / f64::from(MOST_DECISIONS);
        node.scores += scores[seat.index()];
        node.leads += lead;
        self.leads = (self.leads.0.min(lead), self.leads.1.max(lead));
    }
}
