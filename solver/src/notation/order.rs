//! Which zones' order a game can read, worked out at load.
//!
//! A graph follows the order of each zone into the lists, names and other zones that take it on. The order is *read*
//! if it reaches something that takes a card by its place, such as `Top`. So in a game that moves each hand to a pile
//! and looks at the pile's top, the order of a hand is read too, unless the pile is shuffled straight after.

use cardlaw_lang::ids::*;
use cardlaw_lang::program::parameter::{CARD, DESTINATION, PART};
use cardlaw_lang::program::*;
use cardlaw_lang::source::Span;
use petgraph::graphmap::DiGraphMap;
use petgraph::visit::{Dfs, Reversed, Walker};
use rustc_hash::FxHashSet;

/// How much a game can tell from where a card lies in a zone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OrderUse {
    Unread,
    /// It takes cards by their places.
    Sequence,
    /// It also asks whether the card at a place is a certain one.
    Identity,
}

#[derive(Debug, Default)]
pub struct Orders {
    pub of_zones: List<ZoneKindId, OrderUse>,
    /// The cards whose name stands somewhere for their first copy, which is thereby unlike the others.
    pub first_copies: FxHashSet<CardId>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Node {
    Zone(ZoneKindId),
    /// A zone that is not known until play, as where cards come from and as where they go.
    FromAnyZone,
    ToAnyZone,
    Name(BodyId, Variable),
    /// The names that added rules keep.
    Kept,
    Property(PropertyId),
    Read,
    Compared,
}

struct Flow<'p> {
    schema: &'p Schema,
    code: &'p Code,
    graph: DiGraphMap<Node, ()>,
    first_copies: FxHashSet<CardId>,
}

impl Orders {
    pub fn new(Program { schema, code, .. }: &Program) -> Orders {
        let mut flow = Flow { schema, code, graph: DiGraphMap::new(), first_copies: FxHashSet::default() };
        for (id, kind) in schema.zone_kinds.iter() {
            flow.graph.extend([(Node::Zone(id), Node::FromAnyZone), (Node::ToAnyZone, Node::Zone(id))]);
            flow.graph.extend(kind.top_visible.then_some((Node::Zone(id), Node::Read)));
        }
        code.conditions().for_each(|value| flow.value(value, None));
        for (id, formula) in code.formulas.iter().filter_map(|(id, formula)| Some((id, formula.as_ref()?))) {
            flow.value(formula, None);
            flow.link(formula, None, Node::Property(id));
        }
        let (mut panels, mut added) = (FxHashSet::default(), FxHashSet::default());
        for rule in code.rules.values() {
            match (rule.kind, rule.home) {
                (RuleKind::Panel(body, _), _) => panels.extend([body]),
                (RuleKind::Trigger(_, body), Home::Added(_)) => added.extend([body]),
                _ => {}
            }
        }
        for body in code.bodies.ids().filter(|body| !panels.contains(body)) {
            flow.body(body, added.contains(&body));
        }
        let [read, compared] = [Node::Read, Node::Compared].map(|end| flow.leading_to(end));
        let usage = |kind: ZoneKindId| match [&read, &compared].map(|nodes| nodes.contains(&Node::Zone(kind))) {
            [false, _] => OrderUse::Unread,
            [true, false] => OrderUse::Sequence,
            [true, true] => OrderUse::Identity,
        };
        Orders { of_zones: schema.zone_kinds.ids().map(usage).collect(), first_copies: flow.first_copies }
    }
}

fn holds_cards(value: &Expr) -> bool {
    matches!(value.ty.sort, Sort::Item(_))
}

impl Flow<'_> {
    fn leading_to(&mut self, end: Node) -> FxHashSet<Node> {
        self.graph.add_node(end);
        Dfs::new(Reversed(&self.graph), end).iter(Reversed(&self.graph)).collect()
    }

    /// The zones with cards of their own that a value may be or hold, or else `unknown`.
    fn zones(&self, zone: &Expr, unknown: Node) -> Vec<Node> {
        let whole = match &zone.kind {
            ExprKind::Constant(value) => value.zone(),
            ExprKind::Unary(Unary::Zone(kind), _) => Some(self.schema.zone_kinds[*kind].first),
            ExprKind::Binary(Binary::ZoneFor, sides) => return self.zones(&sides[0], unknown),
            ExprKind::If(parts) => return parts[1..].iter().flat_map(|part| self.zones(part, unknown)).collect(),
            _ => return vec![unknown],
        };
        let leaves = whole.into_iter().flat_map(|zone| &self.schema.zones[zone].leaves);
        leaves.map(|&leaf| Node::Zone(self.schema.zones[leaf].kind)).collect()
    }

    /// Where the order of a list comes from, or the order by which a single card was taken.
    fn origins(&self, value: &Expr, body: Option<BodyId>) -> Vec<Node> {
        let of_all = |parts: &[Expr]| parts.iter().flat_map(|part| self.origins(part, body)).collect();
        match &value.kind {
            ExprKind::Unary(Unary::Contents, zone) => self.zones(zone, Node::FromAnyZone),
            ExprKind::Variable(Variable::Register(_)) if body.is_none() => Vec::new(),
            ExprKind::Variable(name) => vec![body.map_or(Node::Kept, |body| Node::Name(body, *name))],
            ExprKind::Stored(id, _) | ExprKind::Computed(id, _) => vec![Node::Property(*id)],
            ExprKind::Unary(Unary::Top | Unary::Bottom, list) => self.origins(list, body),
            ExprKind::Binary(Binary::Take, parts) | ExprKind::Search { parts, .. } => self.origins(&parts[0], body),
            ExprKind::Binary(Binary::OrElse, parts) => of_all(&parts[..]),
            ExprKind::If(parts) => of_all(&parts[1..]),
            ExprKind::List(parts) | ExprKind::ByCard(_, parts) => of_all(parts),
            _ => Vec::new(),
        }
    }

    fn link(&mut self, value: &Expr, body: Option<BodyId>, to: Node) {
        if value.ty.list || holds_cards(value) {
            let origins = self.origins(value, body);
            self.graph.extend(origins.into_iter().map(|from| (from, to)));
        }
    }

    fn value(&mut self, value: &Expr, body: Option<BodyId>) {
        match &value.kind {
            ExprKind::Unary(Unary::Top, list) if let ExprKind::Global(Global::Copies(card)) = list.kind => {
                self.first_copies.insert(card);
            }
            ExprKind::Unary(Unary::Top | Unary::Bottom, list) => self.link(list, body, Node::Read),
            // `Max` and `Min` of a tag go by way of the best element, and any of the tied ones gives the same value.
            ExprKind::Search { search: Search::Max | Search::Min, parts, .. }
                if let ExprKind::List(best) = &parts[0].kind =>
            {
                let inner = best.iter().flat_map(|one| match &one.kind {
                    ExprKind::Search { search: Search::Highest | Search::Lowest, .. } => one.children(),
                    _ => vec![one],
                });
                return inner.chain([&parts[1]]).for_each(|part| self.value(part, body));
            }
            ExprKind::Binary(Binary::Take, parts)
            | ExprKind::Search { search: Search::Highest | Search::Lowest, parts, .. } => {
                self.link(&parts[0], body, Node::Read)
            }
            _ => {}
        }
        let compares = |part: &Expr| match &part.kind {
            ExprKind::Binary(Binary::Equals | Binary::IsAmong, sides) => sides.iter().all(holds_cards),
            kind => matches!(kind, ExprKind::Related(..)),
        };
        match &value.kind {
            _ if compares(value) => value.children().into_iter().for_each(|side| self.link(side, body, Node::Compared)),
            ExprKind::Search { parts, .. } if parts[1].parts().into_iter().any(compares) => {
                self.link(&parts[0], body, Node::Compared)
            }
            _ => {}
        }
        value.children().into_iter().for_each(|child| self.value(child, body));
    }

    fn body(&mut self, id: BodyId, is_added: bool) {
        let (Body { steps, lists, locals, .. }, body) = (&self.code.bodies[id], Some(id));
        let name = |variable: Variable| Node::Name(id, variable);
        if is_added {
            let names = (0..*lists).map(Variable::List).chain((0..*locals).map(Variable::Local));
            self.graph.extend(names.map(|variable| (Node::Kept, name(variable))));
        }
        for (at, (step, _)) in steps.iter().enumerate() {
            step.values().into_iter().for_each(|value| self.value(value, body));
            match step {
                Step::Assign(Assignment { target, value, .. }) => match *target {
                    Target::Variable(variable) => self.link(value, body, name(variable)),
                    Target::Property(id, _) | Target::Aspect(Aspect::Property(id), _) => {
                        self.link(value, body, Node::Property(id))
                    }
                    _ => {}
                },
                Step::Take { cards, into, .. } => {
                    [Node::Read, name(*into)].into_iter().for_each(|to| self.link(cards, body, to))
                }
                Step::Find(selection) => {
                    self.link(&selection.among, body, name(selection.into));
                    if !matches!(selection.into, Variable::List(_)) {
                        self.link(&selection.among, body, Node::Read);
                    }
                }
                Step::Deal(deal) => {
                    let piles = self.zones(&deal.from, Node::FromAnyZone);
                    self.graph.extend(piles.into_iter().map(|pile| (pile, Node::Read)));
                }
                Step::Perform(call @ Call { repetition: Repetition::Batch(position), .. }) => {
                    for to in self.outcome_of_order(call, &steps[at + 1..]).into_iter().chain(call.result.map(name)) {
                        self.link(&call.arguments[*position], body, to);
                    }
                }
                Step::Next { list, into, exit, .. } => {
                    let outcomes = self.outcome_of_loop(steps, at, *exit, *into);
                    self.graph.extend(outcomes.into_iter().map(|to| (name(Variable::List(*list)), to)));
                }
                Step::AddRule(addition) => {
                    let keeps = &self.code.additions[*addition].keeps;
                    self.graph.extend(keeps.iter().map(|(from, _)| (name(*from), Node::Kept)));
                }
                Step::Return(Some(value)) => self.link(value, body, Node::Compared),
                _ => {}
            }
        }
    }

    /// What the order of several runs of an operation passes on to. `rest` are the steps that follow.
    fn outcome_of_order(&self, call: &Call, rest: &[(Step, Span)]) -> Vec<Node> {
        let (mut operation, mut arguments) = (call.operation, call.arguments.iter().collect::<Vec<_>>());
        while let Act::Shortcut { operation: inner, arguments: own } = &self.code.acts[operation] {
            let given = |value| Expr::as_register(value).and_then(|at| arguments.get(at.index()).copied());
            (operation, arguments) = (*inner, own.iter().map(|value| given(value).unwrap_or(value)).collect());
        }
        if operation != OperationId::MOVE {
            let is_event_only = matches!(self.code.acts[operation], Act::Own);
            return if is_event_only { Vec::new() } else { vec![Node::Read] };
        }
        // Further moves to the same zone may come before its shuffle.
        let calls = rest.iter().map_while(|(step, _)| if let Step::Perform(call) = step { Some(call) } else { None });
        let is_bulk =
            |call: &&Call| call.operation == OperationId::MOVE && matches!(call.repetition, Repetition::Batch(CARD));
        let shuffles = |next: &Call| {
            next.operation == OperationId::SHUFFLE
                && next.arguments.get(PART[0]).is_none()
                && next.arguments[1] == *arguments[DESTINATION]
        };
        let is_shuffled = { calls }.find(|call| !is_bulk(call)).is_some_and(shuffles);
        if is_shuffled { Vec::new() } else { self.zones(arguments[DESTINATION], Node::ToAnyZone) }
    }

    /// What the order of a loop's rounds passes on to. Rounds that change only their own element, or only add to
    /// numbers that they do not read, come to the same in any order.
    fn outcome_of_loop(&self, steps: &[(Step, Span)], head: usize, exit: usize, element: Variable) -> Vec<Node> {
        let (before, (round, after)) = (&steps[..head], steps[head + 1..].split_at(exit - head - 1));
        let reads = |steps: &[(Step, Span)], is_it: &dyn Fn(&ExprKind) -> bool| {
            steps.iter().flat_map(|(step, _)| step.values()).flat_map(Expr::parts).any(|part| is_it(&part.kind))
        };
        let mut outcomes = Vec::new();
        for (step, _) in round {
            let is_orderless = match step {
                Step::Assign(Assignment { target, change, value }) => match target {
                    Target::Property(_, holder) if holder.kind == ExprKind::Variable(element) => {
                        let is_on_another = |kind: &ExprKind| matches!((kind, target), (ExprKind::Stored(own, of), Target::Property(id, _)) if own == id && **of != *holder);
                        !reads(round, &is_on_another)
                    }
                    _ if value.ty.list && change.is_some() => false,
                    Target::Property(id, _) => {
                        let is_read = reads(round, &|kind| matches!(kind, ExprKind::Stored(own, _) if own == id));
                        !is_read && (change.is_some() || value.as_constant().is_some())
                    }
                    Target::Variable(name) => {
                        let is_it = |kind: &ExprKind| *kind == ExprKind::Variable(*name);
                        let is_set_before = before.iter().any(|(step, _)| {
                            matches!(step, Step::Assign(Assignment { target: Target::Variable(own), .. }) if own == name)
                        });
                        match change.is_some() || value.as_constant().is_some() && is_set_before {
                            true => !reads(round, &is_it),
                            false => !is_set_before && !reads(after, &is_it),
                        }
                    }
                    _ => false,
                },
                Step::Perform(call) => {
                    outcomes.extend(self.outcome_of_order(call, after));
                    true
                }
                Step::Jump(target) | Step::JumpUnless(_, target) => *target != exit,
                Step::Next { .. } | Step::CountDown { .. } | Step::Tell { .. } | Step::Warn(_) | Step::Show { .. } => {
                    true
                }
                _ => false,
            };
            if !is_orderless {
                return vec![Node::Read, Node::Compared];
            }
        }
        outcomes
    }
}
