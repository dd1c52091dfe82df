//! An effect's flat steps as nested blocks again, without those that can never run.

use std::ops::Range;

use cardlaw_lang::program::*;
use cardlaw_lang::value::Value;
use rustc_hash::FxHashMap;

use super::simplify::{Simplifier, is_false, is_true};

pub enum Node<'g> {
    Step(&'g Step),
    If {
        test: Expr,
        then: Vec<Node<'g>>,
        otherwise: Vec<Node<'g>>,
    },
    Offer {
        offer: &'g Offer,
        then: Vec<Node<'g>>,
        otherwise: Vec<Node<'g>>,
    },
    While {
        test: Expr,
        body: Vec<Node<'g>>,
    },
    Repeat {
        times: Expr,
        body: Vec<Node<'g>>,
    },
    /// A loop that runs `at once` is two of these. The second `is_together`.
    For {
        element: Variable,
        among: Expr,
        body: Vec<Node<'g>>,
        is_together: bool,
    },
    Leave,
    Cost(Vec<Node<'g>>),
    Stack(Vec<Node<'g>>),
}

impl<'g> Node<'g> {
    pub fn blocks(&self) -> Vec<&[Node<'g>]> {
        match self {
            Node::If { then, otherwise, .. } | Node::Offer { then, otherwise, .. } => vec![then, otherwise],
            Node::While { body, .. }
            | Node::Repeat { body, .. }
            | Node::For { body, .. }
            | Node::Cost(body)
            | Node::Stack(body) => vec![body],
            Node::Step(_) | Node::Leave => Vec::new(),
        }
    }

    /// Its own values, and not those of its blocks.
    pub fn values(&self) -> Vec<&Expr> {
        match self {
            Node::Step(step) => step.values(),
            Node::If { test: value, .. }
            | Node::While { test: value, .. }
            | Node::Repeat { times: value, .. }
            | Node::For { among: value, .. } => vec![value],
            Node::Offer { offer, .. } => vec![&offer.player],
            Node::Leave | Node::Cost(_) | Node::Stack(_) => Vec::new(),
        }
    }

    /// The name that it gives a value to.
    pub fn binds(&self) -> Option<Variable> {
        match self {
            Node::For { element, .. } => Some(*element),
            Node::Step(step) => match step {
                Step::Assign(Assignment { target: Target::Variable(into), .. })
                | Step::Roll { into, .. }
                | Step::Recall { into, .. }
                | Step::CopyEntry { into, .. }
                | Step::ListTargets { into, .. }
                | Step::Take { into, .. }
                | Step::Pack { into, .. } => Some(*into),
                Step::Perform(call) => call.result,
                Step::Pick(pick) => Some(pick.selection.into),
                Step::Find(selection) => Some(selection.into),
                _ => None,
            },
            _ => None,
        }
    }
}

/// These nodes and all those inside them, in the order that they are written.
pub fn flatten<'n, 'g>(nodes: &'n [Node<'g>]) -> Vec<&'n Node<'g>> {
    let with_inner = |node: &'n Node<'g>| std::iter::once(node).chain(node.blocks().into_iter().flat_map(flatten));
    nodes.iter().flat_map(with_inner).collect()
}

pub fn outline<'g>(simplifier: &Simplifier, body: &'g Body) -> Vec<Node<'g>> {
    Outliner { simplifier, body, lists: FxHashMap::default() }.block(0..body.steps.len())
}

struct Outliner<'s, 'g> {
    simplifier: &'s Simplifier<'s>,
    body: &'g Body,
    /// What each loop's list was set to.
    lists: FxHashMap<usize, Expr>,
}

impl<'g> Outliner<'_, 'g> {
    fn step(&self, at: usize) -> &'g Step {
        &self.body.steps[at].0
    }

    /// Takes back the assignment that the checker put before a loop.
    fn take_setting(&self, nodes: &mut Vec<Node>, variable: Variable) -> Option<Expr> {
        let Node::Step(Step::Assign(Assignment { target: Target::Variable(own), value, .. })) = nodes.last()? else {
            return None;
        };
        let value = (*own == variable).then(|| self.simplifier.simplify(value))?;
        nodes.pop();
        Some(value)
    }

    fn block(&mut self, Range { start: mut at, end }: Range<usize>) -> Vec<Node<'g>> {
        let mut nodes = Vec::new();
        while at < end {
            at = match self.step(at) {
                Step::JumpUnless(test, exit) => self.branch(&mut nodes, at, test, *exit),
                &Step::CountDown { left, exit } => {
                    let (times, body) =
                        (self.take_setting(&mut nodes, Variable::Local(left)), self.block(at + 1..exit - 1));
                    let times = times.filter(|own| own.as_constant() != Some(Value::ZERO));
                    nodes.extend(times.map(|times| Node::Repeat { times, body }));
                    exit
                }
                &Step::Next { list, cursor, into, exit } => {
                    self.take_setting(&mut nodes, Variable::Local(cursor));
                    let is_together = matches!(self.step(at + 1), Step::Unstash { .. });
                    if !is_together && let Some(among) = self.take_setting(&mut nodes, Variable::List(list)) {
                        self.lists.insert(list, among);
                    }
                    let among = self.lists.get(&list).filter(|own| own.kind != ExprKind::List(Vec::new())).cloned();
                    let body = self.block(at + 1..exit - 1);
                    nodes.extend(among.map(|among| Node::For { element: into, among, body, is_together }));
                    exit
                }
                &Step::Push { exit, .. } => {
                    nodes.push(Node::Stack(self.block(at + 1..exit - 1)));
                    exit
                }
                Step::OpenCost => {
                    let close = (at..end).find(|&own| matches!(self.step(own), Step::CloseCost)).unwrap_or(end);
                    nodes.push(Node::Cost(self.block(at + 1..close)));
                    close + 1
                }
                Step::Jump(_) => {
                    nodes.push(Node::Leave);
                    end
                }
                Step::Stash { .. } | Step::Unstash { .. } | Step::OpenBatch | Step::CloseBatch => at + 1,
                step => {
                    nodes.push(Node::Step(step));
                    at + 1
                }
            };
            if matches!(nodes.last(), Some(Node::Step(Step::Return(_)))) {
                break;
            }
        }
        nodes
    }

    /// Reads an `if`, an `option for` or a `while`, and gives the step after it.
    fn branch(&mut self, nodes: &mut Vec<Node<'g>>, at: usize, test: &Expr, exit: usize) -> usize {
        let (test, (last, last_span)) = (self.simplifier.simplify(test), &self.body.steps[exit - 1]);
        // The jump that ends a branch or a round has its header's place, and a `leave loop` has its own.
        let (then, otherwise) = match *last {
            Step::Jump(start) if *last_span == self.body.steps[at].1 && start <= at => {
                if !is_false(&test) {
                    nodes.push(Node::While { test, body: self.block(at + 1..exit - 1) });
                }
                return exit;
            }
            Step::Jump(end) if *last_span == self.body.steps[at].1 => (at + 1..exit - 1, exit..end),
            _ => (at + 1..exit, exit..exit),
        };
        let end = otherwise.end;
        match nodes.last() {
            _ if is_true(&test) => nodes.extend(self.block(then)),
            _ if is_false(&test) => nodes.extend(self.block(otherwise)),
            Some(Node::Step(Step::Offer(offer))) if test.kind == ExprKind::Global(Global::Done) => {
                let node = Node::Offer { offer, then: self.block(then), otherwise: self.block(otherwise) };
                nodes.pop();
                nodes.push(node);
            }
            _ => nodes.push(Node::If { test, then: self.block(then), otherwise: self.block(otherwise) }),
        }
        end
    }
}
