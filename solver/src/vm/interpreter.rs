//! The loop that runs the instructions that only read.

use cardlaw_lang::ids::*;
use cardlaw_lang::limits;
use cardlaw_lang::program::*;
use cardlaw_lang::value::{Arithmetic, Order, Value};

use super::listing::Listing;
use super::machine::UNWATCHED_STEPS;
use super::operators::reworded;
use crate::compile::{Assembly, OUTPUT, Op, ROW, WINDOW};
use crate::datalog::Match;
use crate::state::{Instance, Source, WORDING};
use crate::tables::{LANES, Lanes};
use crate::vm::{EvalContext, Fault};

/// Copying so many elements counts as one unit of work.
const COPIES_PER_WORK: usize = 8;

impl EvalContext<'_> {
    /// Runs from `place` on, and gives the first instruction that does more than read, or `None` after a fault.
    #[inline(always)]
    pub(super) fn interpret<'c>(
        &self,
        code: &'c Assembly,
        place: &mut usize,
        slots: &mut [Value],
        lists: &mut [Vec<Value>],
        listing: &mut Listing,
    ) -> Option<&'c Op> {
        let (EvalContext { game, world, meter, .. }, ops, mut next) = (*self, &code.ops[..], *place);
        macro_rules! slot {
            ($slot:expr) => {
                slots[$slot.index()]
            };
        }
        macro_rules! jump_if {
            ($holds:expr, $to:expr) => {
                if $holds {
                    next = $to.0 as usize;
                }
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
                    Err(error) => return self.stop(Fault::Arithmetic(error), code, next),
                }
            };
        }
        macro_rules! spend {
            ($work:expr) => {
                if !meter.has_room_for($work as u64) {
                    return self.stop(Fault::TooMuchWork, code, next);
                }
            };
        }
        loop {
            let op = &ops[next];
            next += 1;
            match *op {
                Op::Copy { to, from } => slot!(to) = slot!(from),
                Op::Add { to, a, b } => slot!(to) = or_fault!(Arithmetic::Add.apply(slot!(a), slot!(b))),
                Op::Subtract { to, a, b } => slot!(to) = or_fault!(Arithmetic::Subtract.apply(slot!(a), slot!(b))),
                Op::Active { to } => slot!(to) = world.active().into(),
                Op::Global { to, global } => slot!(to) = self.global(global),
                Op::Cell { to, at } => slot!(to) = world.values[at as usize],
                Op::PlayerCell { to, of, first } => {
                    slot!(to) = slot!(of).seat().map(|seat| world.values[first as usize + seat.index()]).into()
                }
                Op::ItemCell { to, of, first, stride } => {
                    let cell = |item: ItemId| world.values[first as usize + item.index() * stride as usize];
                    slot!(to) = slot!(of).item().map(cell).into()
                }
                Op::Stored { to, of, property } => slot!(to) = world.property(game, property, slot!(of)),
                Op::Lookup { to, of, ref table } => slot!(to) = table.get(slot!(of)),
                Op::Location { to, of } => slot!(to) = slot!(of).item().map(|item| world.location(item)).into(),
                Op::NextSeat { to, of } => slot!(to) = slot!(of).seat().and_then(|seat| world.onward(seat, 1)).into(),
                Op::Top { to, zone } => slot!(to) = slot!(zone).zone().and_then(|zone| world.top(game, zone)).into(),
                Op::Bottom { to, zone } => {
                    slot!(to) = slot!(zone).zone().and_then(|zone| world.bottom(game, zone)).into()
                }
                Op::Count { to, zone } => {
                    slot!(to) = slot!(zone).zone().map(|zone| Value::from_count(world.count(game, zone))).into()
                }
                Op::Deepest { to, zone, count } => {
                    let (zone, count) = (slot!(zone).zone(), slot!(count).count());
                    spend!(zone.map_or(0, |zone| count.min(world.count(game, zone))) / COPIES_PER_WORK);
                    slot!(to) = zone.and_then(|zone| world.deepest(game, zone, count)).into()
                }
                Op::Unary { to, operator, of } => slot!(to) = or_fault!(self.unary(operator, slot!(of))),
                Op::Binary { to, operator, a, b } => slot!(to) = or_fault!(self.binary(operator, slot!(a), slot!(b))),
                Op::Formula { to, property, of } => slot!(to) = self.by_formula(property, slot!(of), span!()),
                Op::Reword { to, of } => slot!(to) = reworded(&lists[WORDING], slot!(of)),
                Op::Related { to, relation, first, known } => {
                    slot!(to) = self.is_related(relation, &slots[first.index()..], known).into()
                }
                Op::Tally { to, counter, this_turn } => slot!(to) = self.tally(counter, this_turn),

                Op::Jump { to } => next = to.0 as usize,
                Op::IfEqual { a, b, to } => jump_if!(slot!(a) == slot!(b), to),
                Op::IfNotEqual { a, b, to } => jump_if!(slot!(a) != slot!(b), to),
                Op::IfLess { when, a, b, to } => jump_if!(Order::Less.holds(slot!(a), slot!(b)) == when, to),
                Op::IfAtMost { when, a, b, to } => jump_if!(Order::AtMost.holds(slot!(a), slot!(b)) == when, to),
                Op::IfPhase { when, state, to } => jump_if!((world.phase() == state) == when, to),
                Op::IfLookup { when, of, ref table, to } => jump_if!((table.get(slot!(of)) == Value::TRUE) == when, to),
                Op::IfWithin { when, inner, outer, to } => {
                    let is_within = game.schema().binary(Binary::IsWithin, slot!(inner), slot!(outer));
                    jump_if!((is_within == Some(Ok(Value::TRUE))) == when, to)
                }
                Op::IfNoCards { when, zone, to } => {
                    jump_if!(slot!(zone).zone().and_then(|zone| world.top(game, zone)).is_none() == when, to)
                }
                Op::IfRemoved { rule, to } => jump_if!(self.is_removed(Instance { rule, source: Source::Game }), to),
                Op::IfLayered { value, property, of, to } => {
                    if let Some(&[layered, ..]) = self.overlaid(Aspect::Property(property), slot!(of)) {
                        (slot!(value), next) = (layered, to.0 as usize);
                    }
                }
                Op::IfListLayered { list, property, of, to } => {
                    if let Some(layered) = self.overlaid(Aspect::Property(property), slot!(of)) {
                        lists[list.index()].extend_from_slice(layered);
                        next = to.0 as usize;
                    }
                }
                Op::IfCard { of, ref cards } => {
                    let card = slot!(of).item().map(|item| self.face(item));
                    if let Some(Ok(at)) = card.map(|card| cards.binary_search_by_key(&card, |(own, _)| *own)) {
                        next = code.place(cards[at].1);
                    }
                }
                Op::Repeat { to } if meter.steps.get() < UNWATCHED_STEPS && !meter.has_failed() => {
                    meter.steps.set(meter.steps.get() + 1);
                    next = to.0 as usize;
                }

                Op::Begin { cursor, to } => (slot!(cursor), next) = (Value::ZERO, to.0 as usize),
                Op::NextCard { card, cursor, zone, to } => {
                    let mut leaf = slot!(cursor).count();
                    let mut found =
                        if leaf == 0 { None } else { slot!(card).item().and_then(|card| world.below(card)) };
                    if found.is_none() {
                        found = slot!(zone).zone().and_then(|zone| world.top_of_next_leaf(game, zone, &mut leaf));
                        slot!(cursor) = Value::from_count(leaf);
                    }
                    if let Some(found) = found {
                        spend!(1);
                        (slot!(card), next) = (found.into(), to.0 as usize);
                    }
                }
                Op::NextElement { element, cursor, list, to } => {
                    let at = slot!(cursor).bits() as usize;
                    if let Some(&found) = lists[list.index()].get(at) {
                        spend!(1);
                        (slot!(cursor), slot!(element), next) = (Value::from_count(at + 1), found, to.0 as usize);
                    }
                }
                Op::NextNumber { number, cursor, low, high, to } => {
                    let (at, range) = (slot!(cursor).count(), self.range(slot!(low), slot!(high), || span!()));
                    if let Some(found) =
                        range.and_then(|(low, high)| low.checked_add(at as i64).filter(|own| *own <= high))
                    {
                        spend!(1);
                        slot!(number) = Value::from_number(found).into();
                        (slot!(cursor), next) = (Value::from_count(at + 1), to.0 as usize);
                    }
                }
                Op::NextPlayer { player, cursor, to } => {
                    let steps = slot!(cursor).bits() as usize..world.players;
                    let mut seats = steps.map(|steps| (steps, world.seat_from_active(steps)));
                    if let Some((steps, seat)) = seats.find(|(_, seat)| !world.has_lost(*seat)) {
                        spend!(1);
                        (slot!(cursor), slot!(player), next) =
                            (Value::from_count(steps + 1), seat.into(), to.0 as usize);
                    }
                }
                Op::NextRow { first, cursor, list, to } => {
                    let at = slot!(cursor).count();
                    if let Some(row) = lists[list.index()].get(at..at + ROW) {
                        slots[first.index()..][..ROW].copy_from_slice(row);
                        (slot!(cursor), next) = (Value::from_count(at + ROW), to.0 as usize);
                    }
                }
                Op::Clear { list } => lists[list.index()].clear(),
                Op::Push { list, value } => lists[list.index()].push(slot!(value)),
                Op::Append { list, of, ref source } => {
                    self.append(source, slot!(of), &mut lists[list.index()], span!());
                    spend!(lists[list.index()].len() / COPIES_PER_WORK);
                }
                Op::AppendCards { list, zone, most } => {
                    if let Some(zone) = slot!(zone).zone() {
                        world.copy_contents(game, zone, slot!(most).count(), &mut lists[list.index()]);
                        spend!(lists[list.index()].len() / COPIES_PER_WORK);
                    }
                }
                Op::AppendList { list, from } => {
                    if let Ok([list, from]) = lists.get_disjoint_mut([list.index(), from.index()]) {
                        spend!(from.len() / COPIES_PER_WORK);
                        list.extend_from_slice(from);
                    }
                }
                Op::AppendFormula { list, property, of } => {
                    self.append_formula(property, slot!(of), &mut lists[list.index()], span!())
                }
                Op::ChangeList { list, from, change } => {
                    if let Ok([list, from]) = lists.get_disjoint_mut([list.index(), from.index()]) {
                        spend!(change_list(list, from, change));
                    }
                }
                Op::Length { to, list } => slot!(to) = Value::from_count(lists[list.index()].len()),
                Op::First { to, list } => slot!(to) = lists[list.index()].first().copied().into(),
                Op::IfMet { list, value, to } => match lists[list.index()].binary_search(&slot!(value)) {
                    Ok(_) => next = to.0 as usize,
                    Err(at) => lists[list.index()].insert(at, slot!(value)),
                },

                Op::And { to, a, b } => slot!(to) = Value::from_bits(slot!(a).bits() & slot!(b).bits()),
                Op::AndNot { to, a, b } => slot!(to) = Value::from_bits(slot!(a).bits() & !slot!(b).bits()),
                Op::Or { to, a, b } => slot!(to) = Value::from_bits(slot!(a).bits() | slot!(b).bits()),
                Op::ZoneLanes { to, zone, live } => {
                    let lanes = slot!(zone).zone().map_or(0, |zone| world.lanes(game, zone));
                    slot!(to) = Value::from_bits(lanes & slot!(live).bits())
                }
                Op::CardLane { to, card, live } => {
                    let lane = slot!(card).item().map_or(0, |item| Lanes::wrapping_shl(1, item.0));
                    slot!(to) = Value::from_bits(lane & slot!(live).bits())
                }
                Op::NextLane { by_id, value, lane, left, to } => {
                    let lanes = slot!(left).bits();
                    if lanes != 0 {
                        let at = lanes.trailing_zeros();
                        slot!(value) = if by_id { ItemId(at).into() } else { lists[WINDOW.index()][at as usize] };
                        (slot!(lane), slot!(left)) = (Value::from_bits(1 << at), Value::from_bits(lanes & (lanes - 1)));
                        next = to.0 as usize;
                    }
                }
                Op::Sort { list } => self.sort_candidates(&mut lists[list.index()]),
                Op::NextWindow { live, cursor, list, to } => {
                    let at = slot!(cursor).count();
                    if let Ok([window, list]) = lists.get_disjoint_mut([WINDOW.index(), list.index()])
                        && at < list.len()
                    {
                        list[at..list.len().min(at + LANES)].clone_into(window);
                        slot!(live) = Value::from_bits(Lanes::MAX >> (LANES - window.len()));
                        (slot!(cursor), next) = (Value::from_count(at + LANES), to.0 as usize);
                    }
                }
                Op::PairLabels { list } => self.pair_labels(&mut lists[list.index()], span!()),
                Op::NextLabel { label, cursor, pairs, cards, to } => {
                    let at = slot!(cursor).count();
                    if let Ok([pairs, cards]) = lists.get_disjoint_mut([pairs.index(), cards.index()])
                        && let Some(&own) = pairs.get(at)
                    {
                        cards.clear();
                        cards.extend(pairs[at..].chunks(2).take_while(|pair| pair[0] == own).map(|pair| pair[1]));
                        (slot!(label), slot!(cursor), next) =
                            (own, Value::from_count(at + 2 * cards.len()), to.0 as usize);
                    }
                }

                Op::Match { level, rule, lanes } => {
                    if slot!(lanes).bits() != 0 {
                        let found = Match::of(Instance { rule, source: Source::Game });
                        listing.matches.push(Match { lanes: slot!(lanes).bits(), level: level.into(), ..found });
                    }
                }
                Op::MatchMoveFaults { level, place, source, destination, depth, lanes } => {
                    let faults = game.move_faults(slot!(place), slot!(source), slot!(destination), slot!(depth));
                    if faults != [false; 3] {
                        listing.match_move_faults(faults, level.into(), slot!(lanes).bits());
                    }
                }
                Op::MatchNothingToMove { ref site } => {
                    if self.has_nothing_to_move(&self.chain(site.links[0].action(slots))) {
                        listing.matches.push(Match::built_in(BuiltIn::NothingToMove));
                    }
                }
                Op::Consult { ref rules } => self.consult(rules, slots, lists, &mut listing.matches),
                Op::Confine { list, ref rules, to } => {
                    jump_if!(self.confine(rules, slots, &mut lists[list.index()]), to)
                }
                Op::IfNoMatch { to } => jump_if!(listing.matches.is_empty(), to),
                Op::Matched { to } => {
                    slot!(to) = Value::from_bits(listing.matches.iter().fold(0, |all, found| all | found.lanes))
                }
                Op::Classify { by_id, position, live, ref template } => {
                    let window = if by_id || position == 0 { &[][..] } else { &lists[WINDOW.index()] };
                    self.classify(listing, template.action(slots), position.into(), window, slot!(live).bits());
                    if listing.size() > limits::CANDIDATES {
                        return self.stop(Fault::TooManyMoves, code, next);
                    }
                }
                Op::TooManyMoves => return self.stop(Fault::TooManyMoves, code, next),

                _ => {
                    *place = next;
                    return Some(op);
                }
            }
        }
    }

    /// Fails at the instruction before `next`.
    #[cold]
    fn stop<'c>(&self, fault: Fault, code: &Assembly, next: usize) -> Option<&'c Op> {
        self.meter.fail(fault, code.spans[next - 1]);
        None
    }

    #[inline(never)]
    fn by_formula(&self, property: PropertyId, holder: Value, span: cardlaw_lang::source::Span) -> Value {
        self.formula_for(property, holder, span).map(|routine| self.call(routine, &[holder], |value, _| value)).into()
    }

    #[inline(never)]
    fn append_formula(
        &self,
        property: PropertyId,
        holder: Value,
        list: &mut Vec<Value>,
        span: cardlaw_lang::source::Span,
    ) {
        if let Some(routine) = self.formula_for(property, holder, span) {
            self.call(routine, &[holder], |_, scratch| list.extend_from_slice(&scratch.lists[OUTPUT.index()]));
        }
    }
}

/// `=`, `+=` or `-=` on a list, which may use up `from`. Gives the work that it counts as: a list that doubles in a loop
/// must run out of work before it runs out of memory.
#[inline]
pub(super) fn change_list(list: &mut Vec<Value>, from: &mut Vec<Value>, change: Option<Arithmetic>) -> usize {
    let work = 4 * from.len();
    match change {
        None => std::mem::swap(list, from),
        Some(Arithmetic::Add) => list.extend_from_slice(from),
        Some(_) => list.retain(|element| !from.contains(element)),
    }
    work
}
