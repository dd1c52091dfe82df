//! Which parts of a game can ever matter. A bundle brings far more than one game uses, and a rulebook leaves that out.
//!
//! It starts from the guess that nothing changes and nothing happens, and goes through the rules until they show it no
//! more. That is conditional constant propagation (Wegman and Zadeck, 1991), over the whole game.

use cardlaw_lang::ids::*;
use cardlaw_lang::program::*;

use super::outline::{Node, flatten, outline};
use super::simplify::{Simplifier, is_false};

/// After so many rounds, all of the game is taken to matter.
const MOST_ROUNDS: usize = 40;

#[derive(Clone, PartialEq)]
pub struct Usage {
    /// Whether each property can have any value but its default, or its formula's.
    pub varies: Vec<bool>,
    /// Whether a step can change each property. A layer's changes are worked out afresh, and so do not count.
    pub changed: Vec<bool>,
    /// Whether anything goes by each property.
    pub read: Vec<bool>,
    pub operations: Vec<bool>,
    /// Whether an effect can run each operation.
    pub performed: Vec<bool>,
    pub states: Vec<bool>,
    pub zones: Vec<bool>,
    /// Whether anything goes by the order of each tag's values.
    pub ordered: Vec<bool>,
    additions: Vec<bool>,
    functions: Vec<bool>,
}

/// The states that a test confines this value to, if it does.
pub fn states_in(about: &Expr, is_subject: impl Fn(&Expr) -> bool) -> Option<Vec<StateId>> {
    let confine = |test: &Expr| {
        let (_, values) = test.allowed_values().filter(|(subject, _)| is_subject(subject))?;
        values.iter().map(|value| value.state()).collect::<Option<Vec<_>>>()
    };
    let both = |one: Vec<StateId>, other: Vec<StateId>| one.into_iter().filter(|own| other.contains(own)).collect();
    about.conjuncts().iter().filter_map(confine).reduce(both)
}

pub fn is_phase(value: &Expr) -> bool {
    value.kind == ExprKind::Global(Global::Phase)
}

/// The state that a `Transition` leads to.
pub fn is_target(value: &Expr) -> bool {
    value.as_register() == Some(Register(1))
}

impl Usage {
    pub fn of(program: &Program) -> Usage {
        let mut usage = Usage::at_first(program);
        for _ in 0..MOST_ROUNDS {
            let simplifier = usage.simplifier(program);
            let mut sweep = Sweep { simplifier: &simplifier, usage: usage.clone(), waiting: Vec::new() };
            sweep.run();
            if sweep.usage == usage {
                return usage;
            }
            usage = sweep.usage;
        }
        Usage::filled(program, true)
    }

    pub fn simplifier<'g>(&self, program: &'g Program) -> Simplifier<'g> {
        Simplifier::new(program, self.varies.iter().copied().collect())
    }

    fn filled(Program { schema, code, .. }: &Program, with: bool) -> Usage {
        Usage {
            varies: vec![with; schema.properties.len()],
            changed: vec![with; schema.properties.len()],
            read: vec![with; schema.properties.len()],
            operations: vec![with; schema.operations.len()],
            performed: vec![with; schema.operations.len()],
            states: vec![with; schema.states.len()],
            zones: vec![with; schema.zone_kinds.len()],
            ordered: vec![with; schema.tag_sets.len()],
            additions: vec![with; code.additions.len()],
            functions: vec![with; code.functions.len()],
        }
    }

    /// What the engine itself brings about, and what is printed on cards.
    fn at_first(program: &Program) -> Usage {
        let (mut usage, schema) = (Usage::filled(program, false), &program.schema);
        let printed = schema.cards.values().flat_map(|card| &card.values).map(|(id, _)| *id);
        let own = schema.properties.iter().filter(|(_, own)| own.has_own_formulas).map(|(id, _)| id);
        let owner = schema.deck_zone.map(|_| PropertyId::OWNER);
        let given = [PropertyId::NAME, PropertyId::DESCRIPTION, PropertyId::HAS_WON];
        for id in printed.chain(own).chain(owner).chain(given).chain(schema.face_down) {
            usage.varies[id.index()] = true;
        }
        for id in
            (PropertyId::SCORE.index()..=PropertyId::REVERSED.index()).chain(schema.face_down.map(|id| id.index()))
        {
            usage.read[id] = true;
        }
        let built_in = schema.operations.ids().filter(|id| id.is_built_in());
        for id in built_in.chain(schema.stack.into_iter().flatten()).chain(schema.deck_operations.into_iter().flatten())
        {
            usage.operations[id.index()] = true;
        }
        if let Some(kind) = schema.deck_zone {
            usage.zones[kind.index()] = true;
        }
        usage.states[StateId::START.index()] = true;
        usage.states[StateId::END.index()] = true;
        usage
    }

    /// What a rule is about, if it can ever match.
    pub fn about(&self, simplifier: &Simplifier, rule: &Rule) -> Option<Expr> {
        let is_there = match rule.home {
            Home::BuiltIn(_) => false,
            Home::Added(addition) => self.additions[addition.index()],
            Home::Game | Home::Card(..) => true,
        };
        let may_happen = self.operations[rule.operation.index()] || rule.kind == RuleKind::Permission;
        let about = (is_there && may_happen).then(|| simplifier.simplify(&rule.about))?;
        let is_reached = |states: Vec<StateId>| states.iter().any(|state| self.states[state.index()]);
        let targets = states_in(&about, is_target).filter(|_| rule.operation == OperationId::TRANSITION);
        let is_timely = states_in(&about, is_phase).into_iter().chain(targets).all(is_reached);
        (is_timely && !is_false(&about)).then_some(about)
    }
}

/// One round. It goes by what was known to vary when the round began.
struct Sweep<'s> {
    simplifier: &'s Simplifier<'s>,
    usage: Usage,
    /// The operations that were first reached in this round.
    waiting: Vec<OperationId>,
}

impl Sweep<'_> {
    fn run(&mut self) {
        let Program { schema, code, .. } = self.simplifier.program;
        self.waiting = schema.operations.ids().filter(|id| self.usage.operations[id.index()]).collect();
        self.transitions();
        let mut permitted = vec![false; schema.operations.len()];
        for rule in code.rules.values().filter(|rule| !matches!(rule.kind, RuleKind::Panel(..))) {
            let Some(about) = self.usage.about(self.simplifier, rule) else { continue };
            permitted[rule.operation.index()] |= rule.kind == RuleKind::Permission;
            [&about].into_iter().chain(&rule.demand).for_each(|value| self.value(value));
            self.rule(rule.kind);
        }
        for offered in code.offered() {
            if code.chain(offered).any(|link| permitted[link.index()]) {
                self.reach(offered);
            }
        }
        if let Some(finisher) = code.turn_finisher.filter(|_| self.usage.varies[PropertyId::HAS_LOST.index()]) {
            self.reach(finisher);
        }
        code.options.values().flatten().for_each(|option| self.body(option.body));
        let facts = code.logic.clauses.values().map(|clause| &clause.body);
        facts.chain(&code.winners).chain(code.ranges.values()).for_each(|value| self.value(value));
        for id in schema.properties.ids() {
            if self.usage.read[id.index()] {
                code.formulas[id].iter().for_each(|formula| self.value(formula));
            }
        }
        for (id, function) in code.functions.iter() {
            if self.usage.functions[id.index()] {
                self.value(&function.body);
            }
        }
        while let Some(operation) = self.waiting.pop() {
            match &code.acts[operation] {
                Act::Body(body) => self.body(*body),
                Act::Shortcut { operation, arguments } => {
                    self.reach(*operation);
                    arguments.iter().for_each(|argument| self.value(argument));
                }
                _ => {}
            }
        }
    }

    fn transitions(&mut self) {
        let transitions = &self.simplifier.program.code.transitions;
        for transition in transitions {
            // Even one whose `when` never holds can be asked for.
            if self.usage.states[transition.from.index()] {
                self.usage.states[transition.to.index()] = true;
                transition.when.iter().for_each(|when| self.value(when));
            }
        }
    }

    fn rule(&mut self, kind: RuleKind) {
        let code = &self.simplifier.program.code;
        match kind {
            RuleKind::Trigger(_, body) => self.body(body),
            RuleKind::Check(id) => {
                code.checks[id].keys.iter().for_each(|key| self.value(key));
                self.body(code.checks[id].body);
            }
            RuleKind::Continuous(id) => {
                code.continuous[id].subjects.iter().for_each(|subjects| self.value(subjects));
                code.continuous[id].parts.iter().for_each(|(_, body)| self.body(*body));
            }
            _ => {}
        }
    }

    fn reach(&mut self, operation: OperationId) {
        if !std::mem::replace(&mut self.usage.operations[operation.index()], true) {
            self.waiting.push(operation);
        }
    }

    fn body(&mut self, body: BodyId) {
        let code = &self.simplifier.program.code;
        for node in flatten(&outline(self.simplifier, &code.bodies[body])) {
            node.values().into_iter().for_each(|value| self.value(value));
            let Node::Step(step) = node else { continue };
            match step {
                Step::Assign(assignment @ Assignment { target: Target::Property(id, _), .. }) => {
                    // A card that prints a value is changed even by being given the default.
                    let changes = self.simplifier.varies(*id) || !self.simplifier.keeps_default(*id, assignment);
                    self.usage.varies[id.index()] |= changes;
                    self.usage.changed[id.index()] |= changes;
                }
                Step::Assign(assignment @ Assignment { target: Target::Aspect(Aspect::Property(id), _), .. }) => {
                    self.usage.varies[id.index()] |= !self.simplifier.keeps_default(*id, assignment);
                }
                Step::Choose { operation, .. } => self.reach(*operation),
                Step::Perform(Call { operation, .. }) => {
                    self.reach(*operation);
                    code.chain(*operation).for_each(|link| self.usage.performed[link.index()] = true);
                }
                Step::Deal(deal) => self.usage.zones[deal.hand.index()] = true,
                Step::Tell { .. } => step.told_values().for_each(|value| self.value(value)),
                Step::AddRule(id) => {
                    self.usage.additions[id.index()] = true;
                    code.additions[*id].as_long_as.iter().for_each(|test| self.value(test));
                }
                _ => {}
            }
        }
    }

    fn value(&mut self, value: &Expr) {
        let Program { schema, code, .. } = self.simplifier.program;
        for part in self.simplifier.simplify(value).parts() {
            match part.kind {
                ExprKind::Stored(id, _) | ExprKind::Computed(id, _) => self.usage.read[id.index()] = true,
                ExprKind::Call(id, _) => self.usage.functions[id.index()] = true,
                ExprKind::Unary(Unary::Zone(kind), _) => self.usage.zones[kind.index()] = true,
                ExprKind::Unary(Unary::Position(set), _) => self.usage.ordered[set.index()] = true,
                ExprKind::Search {
                    search: Search::Max | Search::Min | Search::Highest | Search::Lowest | Search::Sorted,
                    ref parts,
                    ..
                } if let Sort::Tag(Some(set)) = parts[1].ty.sort => {
                    self.usage.ordered[set.index()] = true;
                }
                ExprKind::Constant(own) if let Some(zone) = own.zone() => {
                    self.usage.zones[schema.zones[zone].kind.index()] = true;
                }
                ExprKind::Former(member, _) => self.value(&code.formers[member]),
                ExprKind::History { counter, .. } => {
                    let Counter { matches, keeps, .. } = &code.counters[counter];
                    keeps.iter().chain([matches]).for_each(|own| self.value(own));
                }
                _ => {}
            }
        }
    }
}
