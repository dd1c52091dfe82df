//! Follows a game as it is played again, and notes what one question needs.

use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard, PoisonError};

use cardlaw_lang::ids::*;
use cardlaw_lang::program::*;
use cardlaw_lang::value::Value;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::state::{Action, Entry, Instance, Logged, LoggedAction, Operation, Said, Source, State, Values};
use crate::vm::{EvalContext, Game, Meter, Observer};
use crate::watch::{Evaluator, Sight, Witness};

/// So many of the latest decisions are searched for a move that a rule stopped.
pub const MOST_DECISIONS: usize = 200;

pub struct Inquiry {
    seat: Option<Seat>,
    /// The value whose changes are noted.
    pub value: Option<Expr>,
    /// The rules whose nearest events are.
    pub rules: Vec<RuleId>,
    /// The entries at which the state is.
    pub moments: FxHashSet<usize>,
    found: Mutex<Findings>,
}

#[derive(Default)]
pub struct Findings {
    /// How many entries the log has.
    now: usize,
    /// The triggers that turned on something that the seat could not see.
    pub clouded: FxHashSet<usize>,
    /// The value as it last was, if the seat could tell.
    last: Option<Values>,
    /// The entry that it was last read at, and whether that opened an operation that had yet to act.
    read_at: usize,
    is_opening: bool,
    pub changes: Vec<Change>,
    pub states: FxHashMap<usize, State>,
    last_runs: FxHashMap<RuleId, usize>,
    /// By rule, the event that came nearest to it since it last ran.
    pub nearest: FxHashMap<RuleId, Encounter>,
    /// The latest decisions of the seat's, each with its place in the log.
    pub decisions: VecDeque<(usize, State)>,
}

pub struct Change {
    pub at: usize,
    pub from: Values,
    pub to: Values,
}

/// An event of the kind that a rule is about.
pub struct Encounter {
    pub at: usize,
    pub state: State,
    pub performed: LoggedAction,
    pub action: Action,
    pub instance: Instance,
    pub miss: Miss,
    distance: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Miss {
    /// Every test passed.
    None,
    /// No test is known to have failed, and one is a secret.
    Unknown,
    Tests(usize),
    /// It is for a player's choice, or for an effect, and this was the other.
    Cause,
    NotInForce,
}

impl Miss {
    /// A rule that was not in force missed by as little as one that failed one test.
    fn distance(self) -> usize {
        if let Miss::Tests(count) = self { count } else { 1 }
    }
}

/// The tests of a rule's pattern and guards that the seat can tell have failed.
pub fn failed_tests<'r>(sight: &Sight, eval: &Evaluator, rule: &'r Rule) -> Vec<&'r Expr> {
    rule.about.conjuncts().iter().filter(|test| sight.surely(eval, test, false)).collect()
}

/// The argument that a test fixes, if that makes it a test of which event this is: the phase that begins, the effect
/// that is used, or that the card is the rule's own. With it comes the value, or nothing for that card.
pub fn subject_of(test: &Expr) -> Option<(usize, Option<Value>)> {
    let [argument, wanted] = test.as_binary(Binary::Equals)?;
    let at = argument.as_register().filter(|&own| own < Register::THIS)?.index();
    match wanted.as_constant() {
        Some(value) if value.state().is_some() || value.text().is_some() => Some((at, Some(value))),
        _ => (wanted.as_register() == Some(Register::THIS)).then_some((at, None)),
    }
}

/// Whether a test is of which event this is: its subject, what a pick is for, or which phase is ending.
pub fn names_event(rule: &Rule, test: &Expr) -> bool {
    let argument = test.as_binary(Binary::Equals).and_then(|[argument, _]| argument.as_register());
    subject_of(test).is_some()
        || match rule.operation {
            OperationId::PICK => argument.is_some_and(|own| own.index() == parameter::REASON),
            OperationId::TRANSITION => {
                matches!(&test.kind, ExprKind::Binary(_, sides) if sides[0].kind == ExprKind::Global(Global::Phase))
            }
            _ => false,
        }
}

pub fn standing_for<'a>(context: EvalContext<'a>, instance: Instance, action: &Action) -> Evaluator<'a> {
    let mut eval = Evaluator::new(context);
    eval.load(Register(0), &action.arguments);
    eval.stand_for(instance);
    eval
}

/// The bearers that a rule could have, as far as the seat knows. A card goes by its name, so that nothing tells its
/// copies apart.
pub fn instances(sight: &Sight, id: RuleId) -> Vec<Instance> {
    let EvalContext { game, world, .. } = sight.context;
    let sources: Vec<Source> = match game.code().rules[id].home {
        Home::Card(card, _) if game.schema().printed_card(card).is_some() => {
            let mut copies: Vec<ItemId> = world.copies(game, card).filter(|&copy| sight.sees(copy.into())).collect();
            copies.sort_by_key(|&copy| {
                (
                    !world.is_in_play(game, copy),
                    world.location(copy) == ZoneId::INPUT,
                    std::cmp::Reverse(world.since(copy)),
                )
            });
            copies.into_iter().map(Source::Card).collect()
        }
        Home::Added(addition) => world
            .added
            .iter()
            .filter(|added| added.addition == addition)
            .map(|added| Source::Added(added.serial))
            .collect(),
        Home::Game => vec![Source::Game],
        _ => Vec::new(),
    };
    sources.into_iter().map(|source| Instance { rule: id, source }).filter(|&own| sight.knows_of(own)).collect()
}

pub fn is_in_force(context: EvalContext, instance: Instance, action: Option<&Action>) -> bool {
    let (key, mut is_there) = (&context.game.rules.keys[instance.rule], false);
    context.in_force(key.operation, key.role, |own| is_there |= own == instance);
    for item in action.into_iter().flat_map(Action::items) {
        context.about_itself(item, key.operation, key.role, |own| is_there |= own == instance);
    }
    is_there
}

impl Inquiry {
    pub fn new(seat: Option<Seat>) -> Inquiry {
        Inquiry { seat, value: None, rules: Vec::new(), moments: FxHashSet::default(), found: Mutex::default() }
    }

    fn found(&self) -> MutexGuard<'_, Findings> {
        self.found.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn take_findings(&self) -> Findings {
        std::mem::take(&mut self.found())
    }

    fn look<T>(&self, game: &Game, state: &State, look: impl FnOnce(&Sight) -> T) -> T {
        let meter = Meter::default();
        look(&Sight::new(EvalContext { game, world: &state.world, meter: &meter, partial: None }, state, self.seat))
    }

    /// Notes a change to the value. What came before it was last out of sight is dropped, since to tell of that would
    /// say that this is the same copy.
    fn sample(&self, value: &Expr, sight: &Sight, at: usize) {
        let (eval, mut found) = (Evaluator::new(sight.context), self.found());
        (found.read_at, found.is_opening) = (at, false);
        let cards = value.parts().into_iter().filter_map(|part| part.as_constant()?.item());
        let is_there = |card: ItemId| card.index() < sight.state.world.item_count() && sight.sees(card.into());
        if !cards.into_iter().all(is_there) || sight.is_secret(&eval, value) {
            found.last = None;
            return found.changes.clear();
        }
        let to = eval.values(value);
        if let Some(from) = found.last.replace(to.clone()).filter(|from| *from != to) {
            found.changes.push(Change { at, from, to });
        }
    }

    fn read(&self, game: &Game, state: &State, at: usize) {
        if let Some(value) = &self.value {
            self.look(game, state, |sight| self.sample(value, sight, at));
        }
    }

    fn meet(&self, context: EvalContext, state: &State, operation: &Operation, links: &[Action], are_after: bool) {
        let (game, meter) = (context.game, Meter::default());
        let sight = Sight::new(EvalContext { meter: &meter, ..context }, state, self.seat);
        for &id in &self.rules {
            let rule = &game.code().rules[id];
            let is_due = match rule.kind {
                RuleKind::Trigger(timing, _) => (timing == Timing::After) == are_after,
                RuleKind::Continuous(_) | RuleKind::Check(_) | RuleKind::Triggering(_) => false,
                _ => !are_after,
            };
            let Some(action) = links.iter().find(|link| is_due && link.operation == rule.operation) else { continue };
            let miss = |instance: Instance| {
                let eval = standing_for(sight.context, instance, action);
                match failed_tests(&sight, &eval, rule).len() {
                    _ if !is_in_force(sight.context, instance, Some(action)) => Miss::NotInForce,
                    0 if rule.cause.is_some_and(|own| own != operation.cause) => Miss::Cause,
                    0 if sight.is_secret(&eval, &rule.about) => Miss::Unknown,
                    0 => Miss::None,
                    count => Miss::Tests(count),
                }
            };
            let is_about = |&instance: &Instance| {
                let eval = standing_for(sight.context, instance, action);
                let mut subjects = rule.about.conjuncts().iter().filter(|test| names_event(rule, test));
                subjects.all(|test| sight.surely(&eval, test, true))
            };
            let misses = instances(&sight, id).into_iter().filter(is_about).map(|instance| (miss(instance), instance));
            let Some((miss, instance)) = misses.min_by_key(|(miss, _)| *miss) else { continue };
            // A card that is out of play misses only the events that would have set it off.
            let eval = standing_for(sight.context, instance, action);
            let is_moot =
                |test: &&Expr| test.registers() & Register::OWNER.bit() != 0 && eval.get(Register::OWNER).is_empty();
            let is_far = miss == Miss::NotInForce && !failed_tests(&sight, &eval, rule).iter().all(is_moot);
            let (distance, mut found) = (miss.distance() + usize::from(is_far), self.found());
            if found.nearest.get(&id).is_some_and(|best| best.distance < distance) {
                continue;
            }
            let text = game.code().tellings[operation.chain[0].operation].text.as_ref();
            let said = text.map(|text| Witness.said(game, state, text, operation.chain.first()));
            let (audience, performed) = LoggedAction::new(game, state, operation, said.unwrap_or_default());
            if self.seat.is_none_or(|seat| audience.has(seat)) {
                let (mut state, at) = (state.clone(), found.now.saturating_sub(1));
                if !std::ptr::eq(context.world, &sight.state.world) {
                    state.world.clone_from(context.world);
                }
                found.nearest.insert(id, Encounter { at, state, performed, action: *action, instance, miss, distance });
            }
        }
    }
}

impl Observer for Inquiry {
    fn before_decision(&self, state: &mut State, action: Action) {
        if !self.rules.is_empty() && self.seat.is_none_or(|seat| action.player() == Some(seat)) {
            let mut found = self.found();
            let now = found.now;
            found.decisions.push_back((now, state.clone()));
            if found.decisions.len() > MOST_DECISIONS {
                found.decisions.pop_front();
            }
        }
        Witness.before_decision(state, action);
    }

    fn before_step(&self, game: &Game, state: &mut State, step: &Step) {
        // What an operation does by itself, such as to take an entry off the stack, comes after its line.
        if self.found().is_opening {
            let at = self.found().read_at;
            self.read(game, state, at);
        }
        if let (Step::JumpUnless(test, _), Some(frame), Some(_)) = (step, state.frames.last(), self.seat)
            && frame.rule.is_some()
            && state.names(frame)[Register::THIS.index()].is_empty()
            && self.look(game, state, |sight| {
                sight.is_secret(&Evaluator::in_frame(sight.context, sight.state, frame), test)
            })
        {
            self.found().clouded.extend((frame.lineage.cause as usize).checked_sub(1));
        }
        Witness.before_step(game, state, step);
    }

    fn before_rules(&self, game: &Game, state: &State, operation: &Operation) {
        // The value is first read before anything has happened to it.
        if self.found().now == 0 {
            self.read(game, state, 0);
        }
        if !self.rules.is_empty() {
            self.look(game, state, |sight| self.meet(sight.context, state, operation, &[*operation.current()], false));
        }
    }

    fn before_triggers(&self, context: EvalContext, state: &State, operation: &Operation) {
        if !self.rules.is_empty() {
            self.meet(context, state, operation, &operation.chain, true);
        }
    }

    fn after_entry(&self, game: &Game, state: &State, at: usize, Logged { entry, audience, .. }: &Logged) {
        self.found().now = at + 1;
        if self.moments.contains(&at) {
            self.found().states.insert(at, state.clone());
        }
        match entry {
            Entry::Ran { rule, card, event } => {
                let own = &game.code().rules[rule.rule];
                let is_secret = |sight: &Sight| {
                    let eval = Evaluator::new(sight.context);
                    eval.load(Register(0), &event.arguments);
                    own.about.reads_locals() || sight.is_secret(&eval, &own.about)
                };
                if self.seat.is_some() && card.is_none() && self.look(game, state, is_secret) {
                    self.found().clouded.insert(at);
                } else if self.seat.is_none_or(|seat| card.is_none() || audience.has(seat)) {
                    let mut found = self.found();
                    found.nearest.remove(&rule.rule);
                    if card.is_none() && self.rules.contains(&rule.rule) {
                        found.states.insert(at, state.clone());
                        if let Some(earlier) = found.last_runs.insert(rule.rule, at) {
                            found.states.remove(&earlier);
                        }
                    }
                }
                // A rule has done nothing as it starts, so a change is of the entry before.
                let before = self.found().read_at;
                self.read(game, state, before);
            }
            // These change nothing.
            Entry::Told(_) | Entry::Warning(_) | Entry::Blocked(..) | Entry::Replaced(..) => {}
            _ => {
                self.read(game, state, at);
                self.found().is_opening = matches!(entry, Entry::Did(_));
            }
        }
    }

    fn said(&self, game: &Game, state: &State, text: &Template, action: Option<&Action>) -> Vec<Said> {
        Witness.said(game, state, text, action)
    }

    fn before_count(&self, game: &Game, state: &mut State, id: CounterId, action: &Action, operation: &Operation) {
        Witness.before_count(game, state, id, action, operation);
    }

    fn after_creation(&self, game: &Game, state: &mut State, item: ItemId, values: &[&Expr], zone: ZoneId) {
        Witness.after_creation(game, state, item, values, zone);
    }

    fn words(&self, game: &Game, state: &State, step: &Step) -> Option<(Seats, String)> {
        Witness.words(game, state, step)
    }
}
