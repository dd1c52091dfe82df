//! Which zones' order a game can read, worked out at load.
//!
//! A graph follows the order of each zone into the lists, names and other zones that take it on. The order is *read*
//! if it reaches something that takes a card by its place, such as `Top`. So in a game that moves each hand to a pile
//! and looks at the pile's top, the order of a hand is read too, unless the pile is shuffled straight after.

use cardlaw_lang::ids::*;
use cardlaw_lang::program::parameter::{CARD, DESTINATION, PART, SOURCE};
use cardlaw_lang::program::*;
use cardlaw_lang::source::Span;
use cardlaw_lang::value::Value;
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
    /// Whether a zone's order is read there, and not only in another zone that takes it on.
    pub read_in_place: List<ZoneKindId, bool>,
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
    Captured,
    /// The lists that functions take and give, and those that a search or a `let` names.
    Bound,
    Property(PropertyId),
    Read,
    Compared,
}

struct Flow<'p> {
    schema: &'p Schema,
    code: &'p Code,
    graph: DiGraphMap<Node, ()>,
    first_copies: FxHashSet<CardId>,
    /// The rule whose condition or effect is being followed.
    rule: Option<&'p Rule>,
}

impl Orders {
    pub fn new(Program { schema, code, .. }: &Program) -> Orders {
        let mut flow = Flow { schema, code, graph: DiGraphMap::new(), first_copies: FxHashSet::default(), rule: None };
        for (id, kind) in schema.zone_kinds.iter() {
            flow.graph.extend([(Node::Zone(id), Node::FromAnyZone), (Node::ToAnyZone, Node::Zone(id))]);
            flow.graph.extend(kind.top_visible.then_some((Node::Zone(id), Node::Read)));
        }
        code.other_values().for_each(|value| flow.value(value, None));
        for (id, formula) in code.formulas.iter().filter_map(|(id, formula)| Some((id, formula.as_ref()?))) {
            flow.value(formula, None);
            flow.link(formula, None, Node::Property(id));
        }
        for function in code.functions.values() {
            flow.value(&function.body, None);
            flow.link(&function.body, None, Node::Bound);
        }
        let mut rules_of_bodies = vec![None; code.bodies.len()];
        for rule in code.rules.values() {
            flow.rule = Some(rule);
            [&rule.about].into_iter().chain(&rule.demand).for_each(|condition| flow.value(condition, None));
            if let RuleKind::Panel(body, _) | RuleKind::Trigger(_, body) = rule.kind {
                rules_of_bodies[body.index()] = Some(rule);
            }
        }
        for (body, rule) in code.bodies.ids().zip(rules_of_bodies) {
            flow.rule = rule;
            // A panel only shows what it reads.
            if !rule.is_some_and(|rule| matches!(rule.kind, RuleKind::Panel(..))) {
                flow.body(body);
            }
        }
        let [read, compared] = [Node::Read, Node::Compared].map(|end| flow.leading_to(end));
        let usage = |kind: ZoneKindId| match [&read, &compared].map(|nodes| nodes.contains(&Node::Zone(kind))) {
            [false, _] => OrderUse::Unread,
            [true, false] => OrderUse::Sequence,
            [true, true] => OrderUse::Identity,
        };
        flow.graph.remove_node(Node::ToAnyZone);
        let into_zones: Vec<_> = flow
            .graph
            .all_edges()
            .filter(|edge| matches!(edge.1, Node::Zone(_)))
            .map(|(from, to, _)| (from, to))
            .collect();
        for (from, to) in into_zones {
            flow.graph.remove_edge(from, to);
        }
        let in_place = flow.leading_to(Node::Read);
        Orders {
            of_zones: schema.zone_kinds.ids().map(usage).collect(),
            read_in_place: schema.zone_kinds.ids().map(|kind| in_place.contains(&Node::Zone(kind))).collect(),
            first_copies: flow.first_copies,
        }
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
            _ if let Some(source) = self.source_beside(zone) => {
                let sources = self.zones(source, unknown);
                return self.schema.zone_kinds.ids().map(Node::Zone).filter(|kind| !sources.contains(kind)).collect();
            }
            _ => return vec![unknown],
        };
        let leaves = whole.into_iter().flat_map(|zone| &self.schema.zones[zone].leaves);
        leaves.map(|&leaf| Node::Zone(self.schema.zones[leaf].kind)).collect()
    }

    /// If a zone is the destination of the move that the rule is about, that move's source, which it cannot be.
    fn source_beside(&self, zone: &Expr) -> Option<&Expr> {
        let operation = self.rule.map(|rule| rule.operation).filter(|&own| own != OperationId::MOVE)?;
        let arguments = self.code.as_move(operation, Vec::new()).ok()?;
        (zone.as_register().is_some() && arguments[DESTINATION] == zone && arguments[SOURCE] != zone)
            .then_some(arguments[SOURCE])
    }

    /// Whether a test is `Card is Destination.Top` after a move, which asks where that card landed and nothing else.
    fn is_about_landing(&self, test: &Expr) -> bool {
        let is_after_move = |rule: &Rule| rule.operation == OperationId::MOVE && rule.timing() == Some(Timing::After);
        let is_argument = |value: &Expr, position: usize| value.as_register() == Some(Register::argument(position));
        self.rule.is_some_and(is_after_move)
            && test.as_binary(Binary::Equals).is_some_and(|[card, top]| {
                let zone = top.as_unary(Unary::Top).and_then(|list| list.as_unary(Unary::Contents));
                is_argument(card, CARD) && zone.is_some_and(|zone| is_argument(zone, DESTINATION))
            })
    }

    /// Whether a value is `Top(0)`, as it is in a bundle whose count the game has left at none.
    fn takes_none(&self, value: &Expr) -> bool {
        value.as_binary(Binary::Take).is_some_and(|[_, count]| {
            let formula = if let ExprKind::Computed(id, _) = count.kind {
                self.code.formulas[id].as_ref().filter(|_| !self.code.layered[id])
            } else {
                None
            };
            formula.or(count.as_unary(Unary::Reworded)).unwrap_or(count).as_constant() == Some(Value::ZERO)
        })
    }

    /// Where the order of a list comes from, or the order by which a single card was taken.
    fn origins(&self, value: &Expr, body: Option<BodyId>) -> Vec<Node> {
        let of_all = |parts: &[Expr]| parts.iter().flat_map(|part| self.origins(part, body)).collect();
        match &value.kind {
            _ if self.takes_none(value) => Vec::new(),
            ExprKind::Unary(Unary::Contents, zone) => self.zones(zone, Node::FromAnyZone),
            ExprKind::Variable(Variable::Register(_)) if value.ty.list => vec![Node::Bound],
            ExprKind::Call(..) => vec![Node::Bound],
            ExprKind::Variable(Variable::Register(_)) if body.is_none() => Vec::new(),
            ExprKind::Variable(name) => vec![body.map_or(Node::Captured, |body| Node::Name(body, *name))],
            ExprKind::Stored(id, _) | ExprKind::Computed(id, _) => vec![Node::Property(*id)],
            ExprKind::Unary(Unary::Top | Unary::Bottom | Unary::Subsets, list) => self.origins(list, body),
            ExprKind::Search { search: Search::Max | Search::Min, parts, .. } if value.ty.list => of_all(&parts[1..]),
            ExprKind::Binary(Binary::Subsets | Binary::Without | Binary::At, parts) => of_all(&parts[..1]),
            ExprKind::Let(_, parts) => of_all(&parts[1..]),
            ExprKind::Binary(Binary::Take, parts) | ExprKind::Search { parts, .. } => self.origins(&parts[0], body),
            ExprKind::Binary(Binary::OrElse | Binary::Join, parts) => of_all(&parts[..]),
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

    /// Follows the lists that a value gives a name to, and those whose order it turns into a number or a truth.
    fn whole_lists(&mut self, value: &Expr, body: Option<BodyId>) {
        let (lists, ends): (&[Expr], &[Node]) = match &value.kind {
            ExprKind::Call(_, arguments) => (arguments, &[Node::Bound]),
            ExprKind::Let(_, parts) => (&parts[..1], &[Node::Bound]),
            ExprKind::Binary(Binary::At, parts) => (&parts[..1], &[Node::Read]),
            ExprKind::Binary(Binary::Depth, parts) => (&parts[1..], &[Node::Read, Node::Compared]),
            ExprKind::Binary(Binary::InOrder(_), parts) => (&parts[..], &[Node::Read]),
            ExprKind::Search { parts, .. } => {
                parts[0].ty.is_nested().then(|| self.link(&parts[0], body, Node::Bound));
                (&parts[1..], &[Node::Read])
            }
            _ => return,
        };
        for list in lists.iter().filter(|list| list.ty.list) {
            ends.iter().for_each(|&end| self.link(list, body, end));
        }
    }

    fn value(&mut self, value: &Expr, body: Option<BodyId>) {
        self.whole_lists(value, body);
        match &value.kind {
            _ if self.takes_none(value) || self.is_about_landing(value) => return,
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
            ExprKind::Binary(Binary::Equals | Binary::IsAmong | Binary::Without, sides) => {
                sides.iter().all(holds_cards)
            }
            ExprKind::Let(_, parts) => parts[0].ty.is_item(),
            ExprKind::Call(_, arguments) => arguments.iter().any(|argument| argument.ty.is_item()),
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

    fn body(&mut self, id: BodyId) {
        let (Body { steps, lists, locals, .. }, body) = (&self.code.bodies[id], Some(id));
        let name = |variable: Variable| Node::Name(id, variable);
        if self.rule.is_some_and(|rule| matches!(rule.home, Home::Added(_))) {
            let names = (0..*lists).map(Variable::List).chain((0..*locals).map(Variable::Local));
            self.graph.extend(names.map(|variable| (Node::Captured, name(variable))));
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
                    for to in self.outcome_of_moves(call, &steps[at + 1..]).into_iter().chain(call.result.map(name)) {
                        self.link(&call.arguments[*position], body, to);
                    }
                }
                Step::Next { list, into, exit, .. } => {
                    let mut outcomes = self.outcome_of_loop(id, at, *exit, *into);
                    outcomes.extend(matches!(into, Variable::List(_)).then(|| name(*into)));
                    self.graph.extend(outcomes.into_iter().map(|to| (name(Variable::List(*list)), to)));
                }
                Step::AddRule(addition) => {
                    let keeps = &self.code.additions[*addition].keeps;
                    self.graph.extend(keeps.iter().map(|(from, _)| (name(*from), Node::Captured)));
                }
                Step::Return(Some(value)) => self.link(value, body, Node::Compared),
                _ => {}
            }
        }
    }

    /// The zones that take on the order of several runs of an operation. `rest` are the steps that follow, and may
    /// shuffle those zones before they look at them.
    fn outcome_of_moves(&self, call: &Call, rest: &[(Step, Span)]) -> Vec<Node> {
        let (mut zones, mut calls, mut entered) = (Vec::new(), vec![call], FxHashSet::default());
        while let Some(call) = calls.pop() {
            match self
                .code
                .as_move(call.operation, call.arguments.iter().collect())
                .map_err(|inner| &self.code.acts[inner])
            {
                Ok(arguments) => zones.extend(self.zones(arguments[DESTINATION], Node::ToAnyZone)),
                Err(Act::Body(body)) if entered.insert(*body) => {
                    let steps = self.code.bodies[*body].steps.iter();
                    calls.extend(
                        steps.filter_map(|(step, _)| if let Step::Perform(call) = step { Some(call) } else { None }),
                    )
                }
                Err(_) => {}
            }
        }
        let looks = |step: &Step| {
            let is_by_place = |part: &Expr| matches!(part.kind, ExprKind::Unary(Unary::Top | Unary::Bottom, _));
            matches!(step, Step::Take { .. } | Step::Deal(_))
                || step.values().into_iter().flat_map(Expr::parts).any(is_by_place)
        };
        for (step, _) in rest.iter().take_while(|(step, _)| !looks(step)) {
            if let Step::Perform(Call { operation: OperationId::SHUFFLE, arguments, .. }) = step
                && arguments.get(PART[0]).is_none()
            {
                let shuffled = self.zones(&arguments[1], Node::Captured);
                zones.retain(|zone| !shuffled.contains(zone));
            }
        }
        zones
    }

    /// What the order of a loop's rounds passes on to. Rounds that change only their own element, or only add to
    /// numbers that they do not read, come to the same in any order.
    fn outcome_of_loop(&self, body: BodyId, head: usize, exit: usize, element: Variable) -> Vec<Node> {
        let steps = &self.code.bodies[body].steps;
        let (before, (round, after)) = (&steps[..head], steps[head + 1..].split_at(exit - head - 1));
        let reads = |steps: &[(Step, Span)], is_it: &dyn Fn(&ExprKind) -> bool| {
            steps.iter().flat_map(|(step, _)| step.values()).flat_map(Expr::parts).any(|part| is_it(&part.kind))
        };
        // The rounds of a loop that runs `at once` have no order, but that of the cards which they move.
        let is_at_once = matches!(round.first(), Some((Step::Unstash { .. }, _)))
            || matches!(round, [.., (Step::Stash { .. }, _), _]);
        let mut outcomes = Vec::new();
        for (step, _) in round {
            let is_orderless = match step {
                Step::Assign(Assignment { target, change, value }) => match target {
                    Target::Property(_, holder) if holder.kind == ExprKind::Variable(element) => {
                        let is_on_another = |kind: &ExprKind| matches!((kind, target), (ExprKind::Stored(own, of), Target::Property(id, _)) if own == id && **of != *holder);
                        !reads(round, &is_on_another)
                    }
                    Target::Property(id, _) if value.ty.list && change.is_some() => {
                        outcomes.push(Node::Property(*id));
                        true
                    }
                    Target::Variable(name) if value.ty.list && change.is_some() => {
                        outcomes.push(Node::Name(body, *name));
                        !reads(round, &|kind| *kind == ExprKind::Variable(*name))
                    }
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
                    outcomes.extend(self.outcome_of_moves(call, after));
                    let has_body = self
                        .code
                        .chain(call.operation)
                        .any(|link| matches!(self.code.acts[link], Act::Body(_) | Act::Use));
                    if has_body && !is_at_once {
                        outcomes.push(Node::Read);
                    }
                    true
                }
                Step::Jump(target) | Step::JumpUnless(_, target) => *target != exit,
                Step::Next { .. } | Step::CountDown { .. } | Step::Tell { .. } | Step::Warn(_) | Step::Show { .. } => {
                    true
                }
                _ => false,
            };
            if !is_orderless && !is_at_once {
                return vec![Node::Read, Node::Compared];
            }
        }
        outcomes
    }
}
