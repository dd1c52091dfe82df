//! Conditions that test many candidate moves at once, as a mask with a lane for each.

use std::sync::Arc;

use cardlaw_lang::ids::OperationId;
use cardlaw_lang::limits::PARAMETERS;
use cardlaw_lang::program::*;
use cardlaw_lang::value::Value;

use super::builder::Compiler;
use super::lookups::Lookup;
use super::{Label, Op, Slot};
use crate::tables::Lanes;

pub type Arguments = [Slot; PARAMETERS];

pub const ALL_ARGUMENTS: u32 = (1 << PARAMETERS) - 1;

/// How the arguments at each link of a chain of shortcuts follow from those of the first.
pub struct Shape {
    pub operations: Vec<OperationId>,
    /// By link and argument, a bit for each of the first link's arguments that it is worked out from.
    sources: Vec<[u32; PARAMETERS]>,
    /// By link and argument, the first link's argument that it simply is.
    aliases: Vec<[Option<usize>; PARAMETERS]>,
}

/// Candidates that differ in one argument, as the rules of one link see them.
#[derive(Clone, Copy)]
pub struct Sieve<'s> {
    pub shape: &'s Shape,
    pub template: Arguments,
    pub position: usize,
    pub by_id: bool,
    pub level: usize,
    /// The register that holds each lane's value.
    pub lane: Option<Register>,
    /// The other registers that are worked out from it, a bit each.
    pub computed: u32,
}

impl Shape {
    pub fn new(code: &Code, operation: OperationId) -> Shape {
        let operations: Vec<OperationId> = code.chain(operation).collect();
        let (mut sources, mut aliases) = (vec![std::array::from_fn(|at| 1 << at)], vec![std::array::from_fn(Some)]);
        for (level, &outer) in operations.iter().enumerate() {
            let Act::Shortcut { arguments, .. } = &code.acts[outer] else { break };
            let (above, named): ([u32; PARAMETERS], [Option<usize>; PARAMETERS]) = (sources[level], aliases[level]);
            let source =
                |reads: u32| (0..PARAMETERS).filter(|at| reads >> at & 1 == 1).fold(0, |all, at| all | above[at]);
            sources.push(std::array::from_fn(|at| arguments.get(at).map_or(0, |own| source(own.registers()))));
            aliases.push(std::array::from_fn(|at| *named.get(arguments.get(at)?.as_register()?.index())?));
        }
        Shape { operations, sources, aliases }
    }

    /// The arguments at a link that are worked out from any of these of the first link's, a bit each.
    pub fn following(&self, level: usize, first: u32) -> u32 {
        (0..PARAMETERS).filter(|&at| self.sources[level][at] & first != 0).fold(0, |all, at| all | 1 << at)
    }

    /// The register at a link that holds the first link's argument at `position`.
    pub fn register(&self, level: usize, position: usize) -> Option<Register> {
        self.aliases[level].iter().position(|alias| *alias == Some(position)).map(Register::argument)
    }

    pub fn sieve(&self, template: Arguments, position: usize, by_id: bool, level: usize) -> Sieve<'_> {
        let lane = self.register(level, position);
        let computed = self.following(level, 1 << position) & !lane.map_or(0, Register::bit);
        Sieve { shape: self, template, position, by_id, level, lane, computed }
    }
}

impl Sieve<'_> {
    /// The registers that differ from lane to lane.
    pub fn varying(&self) -> u32 {
        self.lane.map_or(0, Register::bit) | self.computed
    }
}

/// Each test, with how it must come out.
pub fn each_as(tests: &[Expr], holds: bool) -> Vec<(&Expr, bool)> {
    tests.iter().map(|test| (test, holds)).collect()
}

/// 0 for a plain test that is the same in every lane, 1 for one that only asks where the cards lie, and 2 for any other.
fn rank(test: &Expr, sieve: &Sieve) -> u8 {
    let is_plain = |part: &&Expr| !part.ty.list && !matches!(part.kind, ExprKind::History { .. });
    match &test.kind {
        _ if test.registers() & sieve.varying() == 0 && test.parts().iter().all(is_plain) => 0,
        ExprKind::Unary(Unary::Not, inner) => rank(inner, sieve),
        ExprKind::And(parts) | ExprKind::Or(parts) => parts.iter().map(|part| rank(part, sieve)).max().unwrap_or(0),
        ExprKind::Binary(Binary::IsWithin, _) => 1,
        _ => 2,
    }
}

impl Compiler<'_> {
    /// Works out the `wanted` arguments at one link of a chain. The others are left empty.
    pub(super) fn arguments_at(&mut self, shape: &Shape, first: Arguments, level: usize, wanted: u32) -> Arguments {
        let outer = level.checked_sub(1).map(|outer| &self.game.code().acts[shape.operations[outer]]);
        let Some(Act::Shortcut { arguments, .. }) = outer else { return first };
        let argument = |at: usize| arguments.get(at).filter(|_| wanted >> at & 1 == 1);
        let needed = (0..PARAMETERS).filter_map(argument).fold(0, |all, own| all | own.registers());
        let above = self.arguments_at(shape, first, level - 1, needed);
        self.with_only(&above, |this| std::array::from_fn(|at| argument(at).map_or(this.empty, |own| this.value(own))))
    }

    /// The `live` candidates for which each test comes out as its flag says. It may jump to `none` if there are none.
    /// With no sieve there is one candidate.
    pub(super) fn sift_all(
        &mut self,
        tests: &[(&Expr, bool)],
        mut live: Slot,
        sieve: Option<&Sieve>,
        none: Label,
    ) -> Slot {
        let is_guard = |this: &Self, test: &Expr| {
            sieve.is_none_or(|sieve| test.registers() & sieve.varying() == 0 && !this.can_fault(test))
        };
        let mut tests = tests.to_vec();
        if let Some(sieve) = sieve {
            // Among tests that cannot fault, those that cost the same for any number of candidates go first.
            let safe = tests.iter().take_while(|(test, _)| !self.can_fault(test)).count();
            let leading = tests.iter().take_while(|(test, _)| is_guard(self, test)).count();
            tests[leading..safe.max(leading)].sort_by_key(|(test, _)| rank(test, sieve));
        }
        let guards = tests.iter().take_while(|(test, _)| is_guard(self, test)).count();
        tests[..guards].iter().for_each(|&(test, holds)| self.branch(test, !holds, none));
        let (Some(sieve), true) = (sieve, self.is_reachable()) else { return live };
        // What is printed goes next, as one mask: it cannot fail, and often leaves nothing for the others to do.
        let (mut printed, mut others, mut checked) = (Lanes::MAX, Vec::new(), live);
        for &(test, holds) in &tests[guards..] {
            match self.printed_lanes(test, sieve) {
                Some(lanes) => printed &= if holds { lanes } else { !lanes },
                None => others.push((test, holds)),
            }
        }
        let printed = self.lanes(printed);
        live = self.and(live, printed);
        for (test, holds) in others {
            if std::mem::replace(&mut checked, live) != live {
                self.unless_any(live, none);
            }
            live = self.sift(test, holds, live, sieve, none);
        }
        if self.known(live).is_some() {
            self.unless_any(live, none);
        }
        live
    }

    fn sift(&mut self, test: &Expr, holds: bool, live: Slot, sieve: &Sieve, none: Label) -> Slot {
        if test.registers() & sieve.varying() == 0 || !self.is_reachable() {
            self.branch(test, !holds, none);
            return live;
        }
        let (parts, is_conjunction) = match &test.kind {
            ExprKind::Unary(Unary::Not, inner) => return self.sift(inner, !holds, live, sieve, none),
            ExprKind::And(parts) if holds || sieve.by_id => (each_as(parts, true), holds),
            // What fails one part is not put to the next, so the lanes that fail are those that pass none.
            ExprKind::Or(parts) if !holds || sieve.by_id => (each_as(parts, false), !holds),
            _ => {
                return match self.by_lanes(test, live, sieve) {
                    Some(passing) if holds => passing,
                    Some(passing) => self.and_not(live, passing),
                    None => self.lane_by_lane(test, holds, live, sieve),
                };
            }
        };
        if is_conjunction {
            return self.sift_all(&parts, live, Some(sieve), none);
        }
        let others = self.passing(&parts, live, sieve);
        self.and_not(live, others)
    }

    /// Like [`Compiler::sift_all`], but it never jumps away.
    fn passing(&mut self, tests: &[(&Expr, bool)], live: Slot, sieve: &Sieve) -> Slot {
        let passed = std::cell::Cell::new(live);
        self.choose(
            |this, none| passed.set(this.sift_all(tests, live, Some(sieve), none)),
            |_| passed.get(),
            |this| this.lanes(0),
        )
    }

    fn printed_lanes(&self, test: &Expr, sieve: &Sieve) -> Option<Lanes> {
        let values = self.printed_values(test, sieve.lane.filter(|_| sieve.by_id)?)?;
        Some(values.iter().rev().fold(0, |lanes, value| lanes << 1 | Lanes::from(*value == Value::TRUE)))
    }

    /// The forms that need a card's lane to be its id.
    fn by_lanes(&mut self, test: &Expr, live: Slot, sieve: &Sieve) -> Option<Slot> {
        let lane = sieve.lane.filter(|_| sieve.by_id && test.registers() & sieve.computed == 0)?;
        let is_uniform = |value: &Expr| value.registers() & lane.bit() == 0;
        let is_lane = |value: &Expr| value.as_register() == Some(lane);
        if let Some(lanes) = self.printed_lanes(test, sieve) {
            let lanes = self.lanes(lanes);
            return Some(self.and(live, lanes));
        }
        match &test.kind {
            ExprKind::Binary(Binary::Equals, sides) => {
                let (own, other) = if is_uniform(&sides[1]) { (&sides[0], &sides[1]) } else { (&sides[1], &sides[0]) };
                if is_lane(own) && is_uniform(other) {
                    let card = self.value(other);
                    return Some(self.compute(|to| Op::CardLane { to, card, live }));
                }
                let table = Arc::new(Lookup::of_lanes(&self.printed_values(own, lane).filter(|_| is_uniform(other))?)?);
                let of = self.value(other);
                let lanes = match self.known(of) {
                    Some(key) => self.constant(table.get(key)),
                    None => self.compute(|to| Op::Lookup { to, of, table }),
                };
                Some(self.and(live, lanes))
            }
            ExprKind::Binary(Binary::IsWithin, sides)
                if is_lane(sides[0].as_unary(Unary::Location)?) && is_uniform(&sides[1]) =>
            {
                let zone = self.value(&sides[1]);
                Some(self.compute_lanes(self.open_lanes(live), |to| Op::ZoneLanes { to, zone, live }))
            }
            // Each element is put to all the lanes that no earlier one has satisfied.
            ExprKind::Search { search: Search::Any, element, parts } if is_uniform(&parts[0]) => {
                let (left, end) = (self.variable(live), self.label());
                self.each_named(&parts[0], *element, &mut |this, _, next| {
                    let found = this.sift_all(&each_as(parts[1].conjuncts(), true), left, Some(sieve), next);
                    this.emit(Op::AndNot { to: left, a: left, b: found });
                    this.unless_any(left, end);
                });
                self.place(end);
                Some(self.and_not(live, left))
            }
            ExprKind::Computed(id, holder) if is_lane(holder) && !self.game.code().layered[*id] => {
                let Holder::Item(kind) = self.game.schema().properties[*id].holder else { return None };
                let formula = self.small_formula(*id)?;
                let of_kind = Expr::register(Register(0), Type::ITEM, test.span)
                    .unary(Unary::IsOf(Sort::Item(kind)), Type::BOOLEAN);
                let inner = Sieve { lane: Some(Register(0)), computed: 0, ..*sieve };
                Some(self.inside_formula(self.empty, |this| {
                    this.passing(&[(&of_kind, true), (formula, true)], live, &inner)
                }))
            }
            _ => None,
        }
    }

    fn lane_by_lane(&mut self, test: &Expr, holds: bool, live: Slot, sieve: &Sieve) -> Slot {
        let register = sieve.lane.filter(|_| test.registers() & sieve.computed == 0);
        // There is always a lane, so the side that is the same in all of them is needed, and can be worked out first.
        let bound = match &test.kind {
            ExprKind::Binary(operator @ (Binary::Order(_) | Binary::Equals), sides)
                if let Some(own) =
                    sides.iter().position(|side| register.is_some() && side.as_register() == register)
                    && sides[1 - own].registers() & sieve.varying() == 0 =>
            {
                Some((*operator, own, self.value(&sides[1 - own])))
            }
            _ => None,
        };
        let none = self.lanes(0);
        let passed = self.variable(none);
        self.each_lane(live, sieve, |this, value, lane, next| {
            match register {
                _ if let Some((operator, own, bound)) = bound => {
                    let (a, b) = if own == 0 { (value, bound) } else { (bound, value) };
                    this.compare(operator, a, b, !holds, next)
                }
                Some(register) => this.with(register, &[value], |this| this.branch(test, !holds, next)),
                None => {
                    let arguments = this.arguments_in_lane(sieve, value, test.registers());
                    this.with(Register(0), &arguments, |this| this.branch(test, !holds, next));
                }
            }
            this.emit(Op::Or { to: passed, a: passed, b: lane });
        });
        passed
    }

    pub(super) fn arguments_in_lane(&mut self, sieve: &Sieve, value: Slot, wanted: u32) -> Arguments {
        let mut first = sieve.template;
        first[sieve.position] = value;
        self.arguments_at(sieve.shape, first, sieve.level, wanted)
    }

    /// `visit` is given the slots of a lane's value and of its bit, and the label of the next turn.
    pub(super) fn each_lane(&mut self, live: Slot, sieve: &Sieve, visit: impl FnOnce(&mut Self, Slot, Slot, Label)) {
        let (left, onward, by_id, span) = (self.variable(live), self.label(), sieve.by_id, self.span);
        if !by_id {
            self.list(super::WINDOW.index());
        }
        let body = |this: &mut Self, next: Label| {
            let (value, lane) = (this.temporary(), this.temporary());
            visit(this, value, lane, next);
            (value, lane)
        };
        self.loop_from(Op::Jump { to: onward }, onward, body, |(value, lane), to| {
            (Op::NextLane { by_id, value, lane, left, to }, span)
        });
    }

    pub(super) fn lanes(&mut self, lanes: Lanes) -> Slot {
        self.constant(Value::from_bits(lanes))
    }

    pub(super) fn unless_any(&mut self, lanes: Slot, none: Label) {
        let zero = self.lanes(0);
        self.if_equal(lanes, zero, true, none);
    }

    fn and(&mut self, a: Slot, b: Slot) -> Slot {
        let open = self.open_lanes(a) & self.open_lanes(b);
        match (self.known(a), self.known(b)) {
            (Some(_), Some(_)) => self.lanes(open),
            _ if open == 0 => self.lanes(0),
            (_, Some(_)) if open == self.open_lanes(a) => a,
            _ => self.compute_lanes(open, |to| Op::And { to, a, b }),
        }
    }

    fn and_not(&mut self, a: Slot, b: Slot) -> Slot {
        match self.known(b) {
            Some(lanes) => {
                let others = self.lanes(!lanes.bits());
                self.and(a, others)
            }
            None if a == b => self.lanes(0),
            None => self.compute_lanes(self.open_lanes(a), |to| Op::AndNot { to, a, b }),
        }
    }
}
