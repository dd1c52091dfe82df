//! One operation: rules, `instead of`, `before`, the act itself, `after`.
//!
//! A shortcut goes through the first three, and only then works out the operation that it stands for. A stage that no
//! rule is about comes to no instructions.

use std::sync::Arc;

use cardlaw_lang::ids::*;
use cardlaw_lang::limits::PARAMETERS;
use cardlaw_lang::program::parameter::{CARD, DEPTH, DESTINATION, EFFECT};
use cardlaw_lang::program::*;

use super::builder::Compiler;

use super::matching::Coverage;
use super::{Hook, Label, Library, Link, Op, Query, Routine, Site, Slot, Wanted};
use crate::datalog::{Signature, decide};
use crate::state::{Circumstances, Start, Task};
use crate::tables::{Role, Tables};

/// An operation as far as it has been compiled.
#[derive(Clone)]
pub struct Attempt {
    /// Down to the one being worked on.
    pub links: Vec<Link>,
    pub cause: Cause,
    /// Present if it is compiled into the effect that calls for it, and has no frame of its own.
    pub circumstances: Option<Circumstances>,
    /// Whether the rules passed the whole chain, and nothing has run since.
    pub is_cleared: Slot,
    /// Whether it is known to have a card, if it is a `Move`.
    pub has_card: bool,
    /// Whether it runs between effects, when no batch is open.
    pub is_outermost: bool,
    pub undone: Label,
}

impl Attempt {
    pub fn level(&self) -> usize {
        self.links.len() - 1
    }

    pub fn link(&self) -> Link {
        self.links[self.level()]
    }

    pub fn site(&self) -> Arc<Site> {
        self.site_in(self.links.clone())
    }

    fn site_in(&self, links: Vec<Link>) -> Arc<Site> {
        Arc::new(Site { links, level: self.level(), cause: self.cause, circumstances: self.circumstances })
    }
}

/// Its frame's names are the arguments of each link in turn.
pub(super) fn routine(library: Library, task: Task) -> Routine {
    let (operation, start, phase) = match task {
        Task::Operation(operation, start) => (operation, start, None),
        Task::Move(operation, phase) => (operation, Start::Chosen, Some(phase)),
        Task::Transition(from, _) => (OperationId::TRANSITION, Start::Step, Some(from)),
        Task::Effect(body) => return library.effect(body),
    };
    let (game, chain) = (library.tables, library.tables.code().chain(operation).collect::<Vec<_>>());
    let mut compiler = Compiler::new(library, PARAMETERS * chain.len(), 0);
    (compiler.facts.phase, compiler.may_pay, compiler.may_run_again) =
        (phase, game.has_costs && phase.is_none(), false);
    compiler.span = game.schema().operations.span(operation);
    // A frame starts from the first label.
    compiler.here();
    let given = if matches!(start, Start::LastChosen | Start::LastStep) { chain.len() } else { 1 };
    let link = |level: usize| Link { operation: chain[level], arguments: std::array::from_fn(|at| name(level, at)) };
    let can_lapse =
        chain[given - 1..chain.len() - 1].iter().any(|&outer| game.rules.bucket(outer, Role::Before).is_used);
    let is_cleared = match start {
        Start::Step => compiler.constant(false),
        _ if can_lapse => compiler.lasting(true.into()),
        _ => compiler.constant(true),
    };
    let (mut links, undone): (Vec<Link>, _) = ((0..given).map(link).collect(), compiler.label());
    if let Task::Transition(_, to) = task {
        links[0].arguments[1] = compiler.constant(to);
    }
    let has_card = start == Start::Chosen;
    let (cause, is_outermost) = (start.cause(), phase.is_some());
    let mut attempt = Attempt { links, cause, circumstances: None, is_cleared, has_card, is_outermost, undone };
    let value = if start == Start::Forced { compiler.act(&attempt) } else { compiler.stages(&mut attempt) };
    compiler.emit(Op::EndOperation { done: true, value });
    compiler.place(undone);
    compiler.emit(Op::EndOperation { done: false, value: compiler.empty });
    compiler.finish()
}

fn name(level: usize, position: usize) -> Slot {
    Slot::at(level * PARAMETERS + position)
}

/// Whether a zone may be made of others, for all that its words say.
pub(super) fn may_be_parent(game: &Tables, zone: &Expr, depth: usize) -> bool {
    let may_be = |inner: &Expr| depth == 0 || may_be_parent(game, inner, depth - 1);
    match &zone.kind {
        ExprKind::Constant(value) => value.zone().is_some_and(|zone| !game.places[zone].is_leaf),
        ExprKind::Unary(Unary::Location | Unary::LastLocation, _) => false,
        ExprKind::Unary(Unary::Zone(kind), of) => {
            of.ty != Type::PLAYER || game.schema().zone_kinds[*kind].has_sub_zones
        }
        ExprKind::If(parts) => may_be(&parts[1]) || may_be(&parts[2]),
        ExprKind::Computed(id, _) => game.code().layered[*id] || game.code().formulas[*id].as_ref().is_none_or(may_be),
        _ => true,
    }
}

/// How many formulas and branches [`may_be_parent`] looks through.
pub(super) const LOOK_THROUGH: usize = 6;

impl Compiler<'_> {
    /// Goes on to the end, and gives the operation's value. It jumps to the attempt's `undone` if anything stops it.
    pub(super) fn stages(&mut self, attempt: &mut Attempt) -> Slot {
        let (game, mut may_lack_place) = (self.game, attempt.circumstances.is_none());
        // It starts out as true, and only a `before` trigger changes it.
        let mut is_surely_cleared = self.known(attempt.is_cleared).is_none();
        loop {
            let (Link { operation, arguments }, again) = (attempt.link(), self.here());
            if operation == OperationId::MOVE
                && !(attempt.has_card && attempt.links[0].arguments.contains(&arguments[CARD]))
            {
                let has_card = self.label();
                self.if_equal(arguments[CARD], self.empty, false, has_card);
                self.emit(Op::Unpaid);
                self.jump(attempt.undone);
                self.place(has_card);
            }
            self.unless_gone(attempt);
            self.hook(Hook::Attempt(attempt.site()));
            self.check_entry(attempt);
            let cleared = self.label();
            if std::mem::take(&mut is_surely_cleared) {
                self.jump(cleared);
            }
            self.if_true(attempt.is_cleared, true, cleared);
            self.settle(attempt, may_lack_place, again);
            self.judge(attempt, Wanted::Binding);
            self.place(cleared);
            self.replace(attempt);
            self.before(attempt);
            let Some(inner) = self.inner_link(attempt.link()) else { return self.act(attempt) };
            if let Act::Shortcut { arguments, .. } = &game.code().acts[operation] {
                let is_open = |zone: &Expr| may_be_parent(game, zone, LOOK_THROUGH);
                may_lack_place = attempt.circumstances.is_none() && arguments.get(DESTINATION).is_some_and(is_open);
            }
            let inner = self.named(attempt, inner, may_lack_place);
            attempt.links.push(inner);
        }
    }

    pub(super) fn hook(&mut self, hook: Hook) {
        if self.names.inlined.is_none() {
            self.emit(Op::Hook(hook.into()));
        }
    }

    /// What a shortcut stands for, as things are.
    pub(super) fn inner_link(&mut self, outer: Link) -> Option<Link> {
        let Act::Shortcut { operation, arguments } = &self.game.code().acts[outer.operation] else { return None };
        let work_out =
            |this: &mut Self| std::array::from_fn(|at| arguments.get(at).map_or(this.empty, |own| this.value(own)));
        Some(Link { operation: *operation, arguments: self.with_only(&outer.arguments, work_out) })
    }

    pub(super) fn completed(&mut self, attempt: &Attempt) -> Vec<Link> {
        let mut links = attempt.links.clone();
        while let Some(inner) = self.inner_link(links[links.len() - 1]) {
            links.push(inner);
        }
        links
    }

    /// Keeps an inner link's cards among the frame's names, where they can be found while it waits, and gives a slot of
    /// its own to an argument that may have to be settled.
    fn named(&mut self, attempt: &Attempt, mut link: Link, may_lack_place: bool) -> Link {
        let schema = self.game.schema();
        for (at, parameter) in schema.operations[link.operation].iter().enumerate() {
            let is_open = (link.operation, at) == (OperationId::MOVE, DESTINATION) && may_lack_place
                || (Some(link.operation), at) == (schema.use_operation, EFFECT);
            let is_new_card = parameter.sort.one().is_item() && !self.is_name(link.arguments[at]);
            if attempt.circumstances.is_none() && (is_open || is_new_card) {
                let to = name(attempt.links.len(), at);
                self.emit(Op::Copy { to, from: std::mem::replace(&mut link.arguments[at], to) });
            }
        }
        link
    }

    /// An operation does nothing if all that it would change is cards that are gone.
    fn unless_gone(&mut self, attempt: &Attempt) {
        let Link { operation, arguments } = attempt.link();
        let (parameters, mask) = (&self.game.schema().operations[operation], self.game.handlings[operation].changed);
        let changed = || (0..parameters.len()).filter(|at| mask >> at & 1 == 1);
        let is_chosen = attempt.cause == Cause::Choice && attempt.level() == 0;
        if mask == 0 || is_chosen || changed().any(|at| !parameters[at].sort.one().is_item()) {
            return;
        }
        let is_there = self.label();
        changed().for_each(|at| self.if_operator(Unary::IsGone, arguments[at], Sort::Item(None), false, is_there));
        self.emit(Op::Unpaid);
        self.jump(attempt.undone);
        self.place(is_there);
    }

    /// Resolving an entry that has lost all its targets turns into cancelling it, which no rule can stop.
    fn check_entry(&mut self, attempt: &Attempt) {
        let Link { operation, arguments } = attempt.link();
        let Some([_, resolve, cancel]) = self.game.schema().stack.filter(|stack| stack[1..].contains(&operation))
        else {
            return;
        };
        let (gone, aimless, onward) = (self.reach(attempt.undone), self.exit(), self.label());
        self.emit(Op::CheckEntry { entry: arguments[1], resolves: operation == resolve, gone, aimless });
        if operation == resolve {
            self.jump(onward);
            self.place(aimless);
            let mut cancelling = Attempt { is_cleared: self.constant(true), ..attempt.clone() };
            cancelling.links[attempt.level()].operation = cancel;
            let value = self.stages(&mut cancelling);
            self.emit(Op::EndOperation { done: true, value });
            self.place(onward);
        }
    }

    fn settle(&mut self, attempt: &Attempt, may_lack_place: bool, again: Label) {
        let (Link { operation, arguments }, settled) = (attempt.link(), self.label());
        let value = if operation == OperationId::MOVE && may_lack_place {
            self.if_operator(Unary::HasSubZones, arguments[DESTINATION], Sort::Zone, false, settled);
            arguments[DESTINATION]
        } else if Some(operation) == self.game.schema().use_operation {
            self.if_equal(arguments[EFFECT], self.empty, false, settled);
            arguments[EFFECT]
        } else {
            return;
        };
        let answered = self.exit();
        self.emit(Op::Settle { site: attempt.site(), again, answered });
        self.jump(settled);
        self.place(answered);
        let undone = self.reach(attempt.undone);
        self.emit(Op::Outcome { value, undone });
        self.jump(again);
        self.place(settled);
    }

    /// Puts the step to the rules on its present link. An exemption at any link counts.
    pub(super) fn judge(&mut self, attempt: &Attempt, wanted: Wanted) {
        let (game, level, passed) = (self.game, attempt.level(), self.label());
        if !self.is_reachable() {
            return;
        }
        let query = Query { role: Role::Limit, cause: attempt.cause, wanted };
        let Link { operation, arguments } = attempt.link();
        let has_rules = |link: &Link| game.rules.bucket(link.operation, Role::Limit).is_used;
        if operation == OperationId::MOVE
            && !attempt.links.iter().any(has_rules)
            && self.passes_unopposed(attempt.links[0].operation)
        {
            let [card, source, destination] = [CARD, parameter::SOURCE, DESTINATION].map(|at| arguments[at]);
            self.emit(Op::IfSound { card, source, destination, to: passed });
        }
        let subjects = self.one(attempt.link(), level);
        let mut coverage = self.match_rules(query, subjects);
        let others = Query { wanted: if wanted == Wanted::BuiltIn { wanted } else { Wanted::Exemptions }, ..query };
        let has_say = |link: OperationId| {
            let bucket = game.rules.bucket(link, Role::Limit);
            bucket.game.iter().chain(&bucket.varying).any(|&id| others.takes_in(&game.code().rules[id]))
        };
        let looks_deeper =
            coverage != Coverage::None && game.code().chain(attempt.link().operation).skip(1).any(has_say);
        let links = if looks_deeper { self.completed(attempt) } else { attempt.links.clone() };
        for (at, &link) in links.iter().enumerate().filter(|(at, link)| *at != level && has_say(link.operation)) {
            let subjects = self.one(link, at);
            coverage = coverage.max(self.match_rules(others, subjects));
        }
        let tries_cost = wanted == Wanted::Binding && game.may_have_cost(attempt.link().operation);
        if !tries_cost && self.passes_unopposed(links[0].operation) {
            if coverage == Coverage::None {
                return self.place(passed);
            }
            self.emit(Op::IfNoMatch { to: passed });
        }
        let refused = self.reach(attempt.undone);
        self.emit(Op::Judge { tries_cost, site: attempt.site_in(links), refused });
        self.place(passed);
    }

    /// What crepe says of a step that no rule matches.
    pub(super) fn passes_unopposed(&self, operation: OperationId) -> bool {
        self.library.unopposed(operation, || {
            let signature = Signature { operation, cause: Cause::Effect, marks: Default::default() };
            decide(self.game.code(), &[&signature]).iter().all(|verdict| verdict.legal)
        })
    }

    fn act(&mut self, attempt: &Attempt) -> Slot {
        let (game, Link { operation, arguments }) = (self.game, attempt.link());
        self.record(attempt);
        if operation == OperationId::MOVE {
            return self.move_card(attempt);
        }
        self.hook(Hook::Did(attempt.site()));
        let value = match &game.code().acts[operation] {
            act @ (Act::Body(_) | Act::Use | Act::Resolve) => {
                let (mut value, ran) = (self.temporary(), self.label());
                if let Act::Body(body) = *act
                    && self.can_inline_body(body)
                {
                    let watched = self.label();
                    if self.names.inlined.is_none() {
                        self.emit(Op::IfWatched { to: watched });
                    }
                    value = self.inline_body(body, arguments);
                    self.jump(ran);
                    self.place(watched);
                }
                let (then, missing) = (self.exit(), self.reach(attempt.undone));
                self.emit_last(match act {
                    Act::Resolve => Op::Resolve { entry: arguments[1], then, missing },
                    _ => Op::EnterBody { site: attempt.site(), then, missing },
                });
                self.place(then);
                self.emit(Op::Outcome { value, undone: missing });
                self.place(ran);
                Some(value)
            }
            act @ (Act::Push | Act::Cancel) => {
                self.emit(Op::SetOnStack { entry: arguments[1], is_on_stack: matches!(act, Act::Push) });
                None
            }
            _ if operation == OperationId::TRANSITION => {
                self.emit(Op::Enter { state: arguments[1] });
                self.facts.phase = self.known(arguments[1]).and_then(|state| state.state());
                None
            }
            _ if operation == OperationId::SHUFFLE => {
                self.reads_order = true;
                self.emit(Op::Shuffle { site: attempt.site() });
                None
            }
            _ => None,
        };
        self.announce(attempt, false);
        value.unwrap_or_else(|| self.first_card(attempt.link()))
    }

    fn first_card(&mut self, Link { operation, arguments }: Link) -> Slot {
        let parameters = self.game.schema().operations[operation].iter().zip(arguments);
        let cards = parameters.filter(|(parameter, _)| parameter.sort.one().is_item()).map(|(_, card)| card);
        cards.reduce(|a, b| self.binary(Binary::OrElse, a, b, self.span)).unwrap_or(self.empty)
    }

    /// Counts the operation for each history pattern that it matches, as things are just before it happens.
    fn record(&mut self, attempt: &Attempt) {
        for (level, link) in attempt.links.iter().enumerate() {
            for &id in &self.game.rules.counters[link.operation] {
                let (counter, uncounted) = (&self.game.code().counters[id], self.label());
                if counter.cause.is_some_and(|cause| cause != attempt.cause) {
                    continue;
                }
                self.hook(Hook::Counting(id, level, attempt.site()));
                let count = |this: &mut Self| {
                    this.branch(&counter.matches, false, uncounted);
                    let first = this.row(counter.keeps.len());
                    for (at, kept) in counter.keeps.iter().enumerate() {
                        this.assign(Slot::at(first.index() + at), |this| this.value(kept));
                    }
                    this.emit(Op::Record { counter: id, first, level: level as u16, site: attempt.site() });
                };
                self.sentence(self.span, |this| {
                    this.with_only(&[], |this| this.with(Register::FIRST_EVENT, &link.arguments, count))
                });
                self.place(uncounted);
            }
        }
    }

    /// A card that leaves play sets off its triggers while it is still there.
    fn move_card(&mut self, attempt: &Attempt) -> Slot {
        let (game, arguments) = (self.game, attempt.link().arguments);
        let (card, destination) = (arguments[CARD], arguments[DESTINATION]);
        let has_depth = self.known(arguments[DEPTH]).is_none_or(|depth| !depth.is_empty());
        let (put, moved) = (Op::Move { card, destination, has_depth, site: attempt.site() }, self.label());
        let of_objects = |this: &mut Self, op: Op| {
            if game.schema().has_new_objects {
                this.emit(op);
            }
        };
        if !game.code().formers.is_empty() || game.schema().has_new_objects {
            self.emit(Op::NoteFormer { card, destination });
        }
        if self.is_watched(attempt) && game.schema().zone_kinds.values().any(|kind| kind.in_play) {
            let stays = self.label();
            self.emit(Op::UnlessLeavesPlay { card, destination, to: stays });
            self.announce(attempt, true);
            of_objects(self, Op::LetGo);
            self.emit(put.clone());
            self.jump(moved);
            self.place(stays);
        }
        of_objects(self, Op::LetGo);
        self.emit(put);
        self.announce(attempt, false);
        self.place(moved);
        of_objects(self, Op::LetGoLate);
        card
    }
}
