//! The instructions that only read, and are too rare or too large to be in the loop.

use cardlaw_lang::ids::*;
use cardlaw_lang::program::*;
use cardlaw_lang::source::Span;
use cardlaw_lang::value::{Arithmetic, Value};

use super::interpreter::Run;
use super::scans::meet;
use super::whole_lists::{WORK_TO_KEEP, are_in_order, arrange, change_list, next_subset};
use crate::compile::{Argument, FIRST_LIST_ARGUMENT, FunctionCall, ListSlot, OUTPUT, Op, ROW, WINDOW};
use crate::datalog::Match;
use crate::state::{Instance, Source, World};
use crate::tables::{LANES, Lanes};
use crate::vm::{EvalContext, Fault, Scratch};

/// Copying so many elements counts as one unit of work.
const COPIES_PER_WORK: usize = 8;

impl Run<'_, '_> {
    #[inline(never)]
    pub fn has_type(&self, world: &World, card: Value, tag: Value) -> bool {
        self.context(world).is_of_type(card, tag)
    }

    #[inline(never)]
    pub fn controller(&self, world: &World, card: Value) -> Value {
        card.item().and_then(|item| self.context(world).controller(item)).into()
    }

    /// Gives `None` after a fault.
    #[inline(never)]
    pub fn change_list(
        &mut self,
        list: ListSlot,
        from: ListSlot,
        change: Option<Arithmetic>,
        next: usize,
    ) -> Option<()> {
        let Ok([list, from]) = self.lists.get_disjoint_mut([list.index(), from.index()]) else { return Some(()) };
        if self.meter.has_room_for(change_list(list, from, change) as u64) {
            Some(())
        } else {
            self.stop(Fault::TooMuchWork, next)
        }
    }

    /// Carries out the instruction before `next`. Gives the place to go on from, or `None` after a fault.
    #[inline(never)]
    pub fn read(&mut self, world: &World, op: &Op, slots: &mut [Value], mut next: usize) -> Option<usize> {
        let (context, game, code) = (self.context(world), self.game, self.code);
        macro_rules! slot {
            ($slot:expr) => {
                slots[$slot.index()]
            };
        }
        macro_rules! jump_if {
            ($holds:expr, $to:expr) => {
                next = if $holds { $to.0 as usize } else { next }
            };
        }
        macro_rules! span {
            () => {
                code.spans[next - 1]
            };
        }
        macro_rules! or_fault {
            ($result:expr) => {
                match $result {
                    Ok(value) => value,
                    Err(error) => return self.stop(Fault::Arithmetic(error), next),
                }
            };
        }
        macro_rules! spend {
            ($work:expr) => {
                if !self.meter.has_room_for($work as u64) {
                    return self.stop(Fault::TooMuchWork, next);
                }
            };
        }
        match *op {
            Op::Global { to, global } => slot!(to) = context.global(global),
            Op::Bottom { to, zone } => slot!(to) = slot!(zone).zone().and_then(|zone| world.bottom(game, zone)).into(),
            Op::Deepest { to, zone, count } => {
                let (zone, count) = (slot!(zone).zone(), slot!(count).count());
                spend!(zone.map_or(0, |zone| count.min(world.count(game, zone))) / COPIES_PER_WORK);
                slot!(to) = zone.and_then(|zone| world.deepest(game, zone, count)).into()
            }
            Op::Unary { to, operator, of } => slot!(to) = or_fault!(context.unary(operator, slot!(of))),
            Op::Binary { to, operator, a, b } => slot!(to) = or_fault!(context.binary(operator, slot!(a), slot!(b))),
            Op::Formula { to, property, of } => slot!(to) = context.by_formula(property, slot!(of), span!()),

            Op::CallFunction { to, ref call } => {
                slot!(to) = context.call_function(call, slots, self.lists, span!());
                if self.meter.has_failed() {
                    return None;
                }
            }
            Op::IfInOrder { when, order, a, b, to } => {
                let (a, b) = (&self.lists[a.index()], &self.lists[b.index()]);
                spend!(a.len() / COPIES_PER_WORK);
                jump_if!(are_in_order(order, a, b) == when, to)
            }
            Op::NextSet { set, cursor, list, to } => {
                let at = slot!(cursor).count();
                if let Ok([set, list]) = self.lists.get_disjoint_mut([set.index(), list.index()])
                    && at < list.len()
                {
                    sets_in(&list[at..]).next().unwrap_or_default().clone_into(set);
                    let length = set.len() + 1;
                    spend!(length);
                    (slot!(cursor), next) = (Value::from_count(at + length), to.0 as usize);
                }
            }
            Op::NextSubset { set, places, cursor, list, size, to } => {
                let (is_first, size) = (slot!(cursor) == Value::ZERO, size.map(|size| slot!(size)));
                if let Ok([set, places, list]) = self.lists.get_disjoint_mut([set, places, list].map(ListSlot::index))
                    && next_subset(places, is_first, list.len(), size)
                {
                    set.clear();
                    set.extend(places.iter().map(|place| list[place.count()]));
                    spend!(1 + set.len());
                    (slot!(cursor), next) = (Value::from_count(1), to.0 as usize);
                }
            }
            Op::Arrange { list, rows, search, are_sets } => {
                if let Ok([list, rows]) = self.lists.get_disjoint_mut([list.index(), rows.index()]) {
                    spend!(WORK_TO_KEEP * rows.len());
                    arrange(search, rows, are_sets, list);
                }
            }
            Op::Keep { list } => spend!(WORK_TO_KEEP * self.lists[list.index()].len()),
            Op::Related { to, relation, first, known } => {
                slot!(to) = context.is_related(relation, &slots[first.index()..], known).into()
            }
            Op::IfRemoved { rule, to } => jump_if!(context.is_removed(Instance { rule, source: Source::Game }), to),
            Op::IfListLayered { list, property, of, to } => {
                if let Some(layered) = context.overlaid(Aspect::Property(property), slot!(of)) {
                    self.lists[list.index()].extend_from_slice(layered);
                    next = to.0 as usize;
                }
            }
            Op::IfCard { of, ref cards } => {
                let card = slot!(of).item().map(|item| context.face(item));
                if let Some(Ok(at)) = card.map(|card| cards.binary_search_by_key(&card, |(own, _)| *own)) {
                    next = code.place(cards[at].1);
                }
            }
            Op::NextNumber { number, cursor, low, high, to } => {
                let (at, range) = (slot!(cursor).count(), context.range(slot!(low), slot!(high), || span!()));
                if let Some(found) = range.and_then(|(low, high)| low.checked_add(at as i64).filter(|own| *own <= high))
                {
                    spend!(1);
                    slot!(number) = Value::from_number(found).into();
                    (slot!(cursor), next) = (Value::from_count(at + 1), to.0 as usize);
                }
            }
            Op::NextRow { first, cursor, list, to } => {
                let at = slot!(cursor).count();
                if let Some(row) = self.lists[list.index()].get(at..at + ROW) {
                    slots[first.index()..][..ROW].copy_from_slice(row);
                    (slot!(cursor), next) = (Value::from_count(at + ROW), to.0 as usize);
                }
            }
            Op::Append { list, ref source, .. } if let Some(moves) = self.listing.already_listed(game, source) => {
                context.append_moves(source, moves, &mut self.lists[list.index()])
            }
            Op::Append { list, of, ref source } => {
                context.append(source, slot!(of), &mut self.lists[list.index()], span!());
                spend!(self.lists[list.index()].len() / COPIES_PER_WORK);
            }
            Op::AppendCards { list, zone, most } => {
                if let Some(zone) = slot!(zone).zone() {
                    world.copy_contents(game, zone, slot!(most).count(), &mut self.lists[list.index()]);
                    spend!(self.lists[list.index()].len() / COPIES_PER_WORK);
                }
            }
            Op::AppendList { list, from } => {
                if let Ok([list, from]) = self.lists.get_disjoint_mut([list.index(), from.index()]) {
                    spend!(from.len() / COPIES_PER_WORK);
                    list.extend_from_slice(from);
                }
            }
            Op::AppendFormula { list, property, of } => {
                context.append_formula(property, slot!(of), &mut self.lists[list.index()], span!())
            }
            Op::First { to, list } => slot!(to) = self.lists[list.index()].first().copied().into(),
            Op::IfMet { list, value, to } => jump_if!(meet(&mut self.lists[list.index()], slot!(value)), to),
            Op::Sort { list } => context.sort_candidates(&mut self.lists[list.index()]),
            Op::NextWindow { live, cursor, list, to } => {
                let at = slot!(cursor).count();
                if let Ok([window, list]) = self.lists.get_disjoint_mut([WINDOW.index(), list.index()])
                    && at < list.len()
                {
                    list[at..list.len().min(at + LANES)].clone_into(window);
                    slot!(live) = Value::from_bits(Lanes::MAX >> (LANES - window.len()));
                    (slot!(cursor), next) = (Value::from_count(at + LANES), to.0 as usize);
                }
            }
            Op::PairLabels { list } => context.pair_labels(&mut self.lists[list.index()], span!()),
            Op::NextLabel { label, cursor, pairs, cards, to } => {
                let at = slot!(cursor).count();
                if let Ok([pairs, cards]) = self.lists.get_disjoint_mut([pairs.index(), cards.index()])
                    && let Some(&own) = pairs.get(at)
                {
                    cards.clear();
                    cards.extend(pairs[at..].chunks(2).take_while(|pair| pair[0] == own).map(|pair| pair[1]));
                    (slot!(label), slot!(cursor), next) = (own, Value::from_count(at + 2 * cards.len()), to.0 as usize);
                }
            }

            Op::MatchMoveFaults { level, place, source, destination, depth, lanes } => {
                let faults = game.move_faults(slot!(place), slot!(source), slot!(destination), slot!(depth));
                if faults != [false; 3] {
                    self.listing.match_move_faults(faults, level.into(), slot!(lanes).bits());
                }
            }
            Op::MatchNothingToMove { ref site } => {
                let has_nothing = context.has_nothing_to_move(&context.chain(site.links[0].action(slots)));
                self.listing.matches.extend(has_nothing.then(|| Match::built_in(BuiltIn::NothingToMove)));
            }
            Op::Confine { list, ref rules, to } => {
                jump_if!(context.confine(rules, slots, &mut self.lists[list.index()]), to)
            }
            Op::TooManyMoves => return self.stop(Fault::TooManyMoves, next),

            _ => {}
        }
        Some(next)
    }
}

impl EvalContext<'_> {
    #[inline(never)]
    fn call_function(&self, call: &FunctionCall, slots: &[Value], lists: &mut [Vec<Value>], span: Span) -> Value {
        let routine = self.game.library().function(call.function);
        let run = |scratch: &mut Scratch| {
            scratch.load(routine, &[]);
            for (at, argument) in call.arguments.iter().enumerate() {
                match *argument {
                    Argument::One(slot) => scratch.slots[at] = slots[slot.index()],
                    Argument::Many(list) => {
                        self.meter.has_room_for((WORK_TO_KEEP * lists[list.index()].len()) as u64);
                        scratch.lists[FIRST_LIST_ARGUMENT + at].clone_from(&lists[list.index()]);
                    }
                }
            }
            let value = self.run(routine, scratch);
            call.list
                .into_iter()
                .for_each(|list| lists[list.index()].extend_from_slice(&scratch.lists[OUTPUT.index()]));
            value
        };
        self.calling(call.function, span, || self.meter.with_scratch(run)).into()
    }

    #[inline(never)]
    fn by_formula(&self, property: PropertyId, holder: Value, span: Span) -> Value {
        self.formula_for(property, holder, span).map(|routine| self.call(routine, &[holder], |value, _| value)).into()
    }

    #[inline(never)]
    fn append_formula(&self, property: PropertyId, holder: Value, list: &mut Vec<Value>, span: Span) {
        if let Some(routine) = self.formula_for(property, holder, span) {
            self.call(routine, &[holder], |_, scratch| list.extend_from_slice(&scratch.lists[OUTPUT.index()]));
        }
    }
}
