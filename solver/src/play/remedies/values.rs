//! The smallest change of numbers that would make a refused move legal.

use cardlaw_lang::english::{amount, is_plural, list};
use cardlaw_lang::ids::*;
use cardlaw_lang::program::*;
use cardlaw_lang::value::{DECIMAL_SCALE, Value};

use super::{Remedy, Search, remedy};
use crate::explain::Reader;
use crate::position::{Position, Solver};
use crate::state::Lack;
use crate::vm::Meter;
use crate::watch::Onlooker;

/// So many numbers may have to change together.
const MOST_CHANGES: usize = 3;
/// Every step up to this is tried. Past it the steps double, and the least that will do is found by halving.
const NEAR: i64 = 8;
const FAR: i64 = 1 << 20;

#[derive(Clone, Copy)]
struct Change {
    property: PropertyId,
    holder: Value,
    /// In the property's own units.
    by: i64,
}

impl Change {
    /// Gives false if the property cannot hold the result.
    fn apply(self, position: &mut Position) -> bool {
        let (game, world) = (&*position.game, &mut position.state.world);
        let value = world
            .property(game, self.property, self.holder)
            .number()
            .and_then(|now| Value::from_number(now.checked_add(self.by)?));
        let value = value.filter(|&value| game.schema().properties[self.property].nearest(value) == value);
        value.is_some_and(|value| world.set_property(game, self.property, self.holder, value))
    }
}

impl Search<'_> {
    pub(super) fn change(&self, solver: &mut Solver) -> Option<Remedy> {
        let first = Some(&self.first).filter(|deal| deal.state.question.is_none())?;
        let (mut position, mut changes) = (first.clone(), Vec::new());
        while let faults @ 1.. = self.faults(&mut position, solver) {
            let steps = self
                .numbers(&mut position)
                .into_iter()
                .filter_map(|(property, holder)| self.least(&position, solver, property, holder, faults));
            // To be short of something is the likeliest trouble.
            let change =
                steps.min_by_key(|change| (change.by < 0, change.by.abs())).filter(|_| changes.len() < MOST_CHANGES)?;
            change.apply(&mut position);
            changes.push(change);
        }
        let (start, action) = (self.start(), self.target(&mut position));
        let onlooker = Onlooker::new(self.seat, &start);
        Self::foresee(&onlooker, &position, action);
        let works = |mut position: Position, solver: &mut Solver| {
            changes.iter().all(|change| change.apply(&mut position)) && self.is_legal_in(&mut position, solver)
        };
        let is_sure = !changes.is_empty() && !onlooker.is_lost() && self.always(solver, works);
        let is_want = changes.iter().all(|change| {
            change.by > 0 && change.holder.item().is_none() && change.holder.seat().is_none_or(|own| own == self.seat)
        });
        let lead = if is_want { "you need" } else { "it would be allowed with" };
        let words = format!("{lead} {}", list(changes.iter().map(|&change| self.words(change)), "and"));
        is_sure.then(|| Remedy { is_hypothetical: !is_want, ..remedy(&words) })
    }

    /// "2 more Coins", "1 less Damage on Bear".
    fn words(&self, Change { property, holder, by }: Change) -> String {
        let (game, property) = (&self.position.game, &self.position.game.schema().properties[property]);
        let (term, size) = (property.term(), game.term(Value::from_number(by.abs()).into(), property.ty.sort, None));
        let way = if by > 0 {
            "more"
        } else if is_plural(&term) {
            "fewer"
        } else {
            "less"
        };
        let whose = match holder {
            _ if holder.is_empty() || holder == self.seat.into() => String::new(),
            _ => format!(
                " {} {}",
                if holder.item().is_some() { "on" } else { "for" },
                game.term(holder, Sort::Any, None)
            ),
        };
        amount(&format!("{size} {way}"), &term) + &whose
    }

    /// How many things are in the move's way. A cost counts for more the sooner it falls short.
    fn faults(&self, position: &mut Position, solver: &mut Solver) -> u64 {
        const LATEST: u64 = 1 << 30;
        let (action, context) = (self.target(position), position.context(solver.meter()));
        let examination = context.examine(&position.state, action);
        let is_unpaid = examination.blockers().any(|found| found.instance.rule == BuiltIn::CannotPay.id());
        let shortfall = is_unpaid.then(|| context.shortfall(&examination.chain)).flatten();
        let count = examination.blockers().count()
            + examination.unmet_preferences().count()
            + usize::from(examination.verdict.unpermitted);
        let count = if examination.verdict.legal { 0 } else { count.max(1) };
        (count as u64 * LATEST).saturating_sub(shortfall.map_or(0, |own| own.span.start.into()))
    }

    /// The numbers that the player sees, that play can change, and that the rules in the way read.
    fn numbers(&self, position: &mut Position) -> Vec<(PropertyId, Value)> {
        let (action, meter) = (self.target(position), Meter::default());
        let (context, code) = (position.context(&meter), position.game.code());
        let (sight, examination) =
            (Reader::new(position, Some(self.seat)).sight(context), context.examine(&position.state, action));
        let is_unpermitted = |rule: &&Rule| {
            examination.verdict.unpermitted
                && rule.kind == RuleKind::Permission
                && examination.chain.iter().any(|link| link.operation == rule.operation)
        };
        let blockers = examination.blockers().chain(examination.unmet_preferences().map(|(found, _)| found));
        let rules =
            blockers.map(|found| &code.rules[found.instance.rule]).chain(code.rules.values().filter(is_unpermitted));
        let (mut tests, mut numbers): (Vec<&Expr>, _) =
            (rules.flat_map(|rule| [&rule.about].into_iter().chain(&rule.demand)).collect(), Vec::new());
        match context.shortfall(&examination.chain).map(|shortfall| shortfall.lack) {
            Some(Lack::Range { property, holder, .. })
                if position.state.world.has_items_of(&[action.with(1, holder)]) =>
            {
                numbers.push((property, holder))
            }
            Some(Lack::Requirement(body, step)) => tests.extend(code.bodies[body].steps[step].0.values()),
            _ => {}
        }
        for part in code.reached(tests) {
            let ExprKind::Stored(id, _) = part.kind else { continue };
            let holders = [Value::EMPTY]
                .into_iter()
                .chain(action.arguments)
                .filter(|&holder| position.game.has_property(id, holder));
            numbers.extend(holders.map(|holder| (id, holder)));
        }
        numbers.sort();
        numbers.dedup();
        numbers.retain(|&(id, holder)| {
            let property = &position.game.schema().properties[id];
            let is_number = [Type::NUMBER, Type::DECIMAL].contains(&property.ty) && !property.name.starts_with('_');
            is_number && code.assigned[id] && sight.sees(holder) && sight.reads(id, holder)
        });
        numbers
    }

    /// The least change to one number that leaves fewer faults.
    fn least(
        &self,
        position: &Position,
        solver: &mut Solver,
        property: PropertyId,
        holder: Value,
        faults: u64,
    ) -> Option<Change> {
        let unit = if position.game.schema().properties[property].ty == Type::DECIMAL { DECIMAL_SCALE / 10 } else { 1 };
        let change = |steps: i64| Change { property, holder, by: steps * unit };
        let mut helps = |steps: i64| {
            let mut position = position.clone();
            change(steps).apply(&mut position) && self.faults(&mut position, solver) < faults
        };
        let sizes =
            (1..=NEAR).chain(std::iter::successors(Some(2 * NEAR), |size| Some(2 * size).filter(|&size| size <= FAR)));
        // A step that would pass the end of the range stops there.
        let (now, declared) = (
            position.state.world.property(&position.game, property, holder).number()?,
            &position.game.schema().properties[property],
        );
        let within = |steps: i64| {
            Some((declared.nearest(Value::from_number(now.checked_add(steps * unit)?)?).number()? - now) / unit)
        };
        let mut steps: Vec<i64> =
            sizes.flat_map(|size| [size, -size]).filter_map(within).filter(|&steps| steps != 0).collect();
        steps.sort_by_key(|&steps| (steps.abs(), steps < 0));
        steps.dedup();
        let mut enough = steps.into_iter().find(|&steps| helps(steps))?;
        let mut too_little = if enough.abs() > NEAR { NEAR * enough.signum() } else { enough };
        while (enough - too_little).abs() > 1 {
            let middle = (enough + too_little) / 2;
            if helps(middle) { enough = middle } else { too_little = middle }
        }
        Some(change(enough))
    }
}
