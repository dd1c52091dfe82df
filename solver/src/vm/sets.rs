//! `picks … such that`: which answers can still lead to a set that fits.
//!
//! Sets are tried from the smallest up, and one that fits vouches for all its members. The search carries the set's
//! running totals, and leaves a branch once their bounds show that no set in it can fit.

use cardlaw_lang::SaveFormat;
use cardlaw_lang::ids::OperationId;
use cardlaw_lang::limits;
use cardlaw_lang::program::parameter::CARD;
use cardlaw_lang::program::*;
use cardlaw_lang::value::Value;
use rustc_hash::FxHashSet;

use super::totals::Totals;
use crate::compile::SetSearch;
use crate::state::{Action, ELEMENTS, FIRST_OWN_LIST, Lack, RESULTS, SetFailure, Shortfall};
use crate::vm::{EvalContext, Machine, Scratch};

/// Part-made sets that are looked at, for each whole one that may be.
const BRANCHES_PER_SET: usize = 20;

/// The condition of one pick, ready to test sets.
struct Fitting<'a> {
    context: EvalContext<'a>,
    search: &'a SetSearch,
    scratch: &'a mut Scratch,
    list: usize,
    /// The move that the set is for, if the rules have the last word on it.
    taker: Option<(Action, usize)>,
}

impl Fitting<'_> {
    fn fits(&mut self, set: impl Iterator<Item = Value>) -> bool {
        self.scratch.lists[self.list].clear();
        self.scratch.lists[self.list].extend(set);
        self.context.run(&self.search.condition, self.scratch);
        self.scratch.result(&self.search.condition, 0) == Value::TRUE
            && self.taker.is_none_or(|taker| self.context.admits(taker, &self.scratch.lists[self.list]))
    }
}

struct Search<'a> {
    fitting: Fitting<'a>,
    totals: Totals<'a>,
    picked: &'a [Value],
    open: &'a [Value],
    /// The places in `open`, in the order in which they are tried.
    order: Vec<usize>,
    /// Those that are in no set of the size being tried.
    is_ruled_out: Vec<bool>,
    chosen: Vec<usize>,
    /// The branches that have led nowhere, by where they start, their room and their totals.
    dead: FxHashSet<(usize, usize, Vec<i128>)>,
    sets_left: usize,
    branches_left: usize,
    /// It gives up once the meter has counted so much.
    last_work: u64,
    /// In an older save, only so many more sets count, by size and then in dictionary order.
    counted_sets: Option<u64>,
}

/// How many ways there are to choose `size` of `count`, or more than any search tries.
fn ways(count: usize, size: usize) -> u64 {
    const MANY: u64 = 1 << 30;
    let Some(others) = count.checked_sub(size) else { return 0 };
    (1..=size.min(others))
        .try_fold(1, |ways: u64, at| Some(ways * (count + 1 - at) as u64 / at as u64).filter(|own| *own < MANY))
        .unwrap_or(MANY)
}

impl Search<'_> {
    fn has_given_up(&self) -> bool {
        let meter = self.fitting.context.meter;
        self.sets_left == 0 || self.branches_left == 0 || meter.has_failed() || meter.work() > self.last_work
    }

    /// Whether `room` more, from the place `from` in the order on, can make the chosen ones a set that fits.
    fn completes(&mut self, from: usize, room: usize) -> bool {
        self.branches_left = self.branches_left.saturating_sub(1);
        if self.has_given_up() || !self.totals.may_fit(self.chosen.len(), room) {
            return false;
        }
        if room == 0 {
            return self.fits();
        }
        let key =
            (self.totals.decide_alone && room > 1).then(|| (from, room, self.totals.at(self.chosen.len()).to_vec()));
        if key.as_ref().is_some_and(|key| self.dead.contains(key)) {
            return false;
        }
        let mut last_tried = None;
        for at in from..(self.order.len() + 1).saturating_sub(room) {
            let candidate = self.order[at];
            if self.is_ruled_out[candidate] || last_tried.is_some_and(|last| self.totals.are_alike(last, candidate)) {
                continue;
            }
            last_tried = Some(candidate);
            self.choose(candidate);
            if self.completes(at + 1, room - 1) {
                return true;
            }
            self.chosen.pop();
            if self.has_given_up() {
                return false;
            }
        }
        self.dead.extend(key);
        false
    }

    fn choose(&mut self, candidate: usize) {
        self.totals.add(self.chosen.len(), candidate);
        self.chosen.push(candidate);
    }

    fn fits(&mut self) -> bool {
        let mut places = smallvec::SmallVec::<[usize; 16]>::from_slice(&self.chosen);
        places.sort_unstable();
        if let Some(counted) = self.counted_sets {
            let later = |(taken, place): (usize, &usize)| ways(self.open.len() - 1 - place, places.len() - taken);
            if ways(self.open.len(), places.len()).saturating_sub(places.iter().enumerate().map(later).sum()) > counted
            {
                return false;
            }
        }
        self.sets_left -= 1;
        self.fitting.fits(self.picked.iter().copied().chain(places.iter().map(|&place| self.open[place])))
    }

    /// Which of the open candidates are in a set that fits, and whether that is sure of the others.
    fn vouch(mut self, sizes: std::ops::RangeInclusive<usize>) -> (Vec<bool>, bool) {
        let mut is_vouched_for = vec![false; self.open.len()];
        for size in sizes {
            if self.counted_sets == Some(0) {
                return (is_vouched_for, false);
            }
            self.is_ruled_out.fill(false);
            let mut last_ruled_out = None;
            for at in 0..if self.totals.may_fit(0, size) { self.order.len() } else { 0 } {
                let candidate = self.order[at];
                self.is_ruled_out[candidate] = !is_vouched_for[candidate];
                if is_vouched_for[candidate]
                    || last_ruled_out.is_some_and(|last| self.totals.are_alike(last, candidate))
                {
                    continue;
                }
                self.chosen.clear();
                self.dead.clear();
                self.choose(candidate);
                if self.completes(0, size - 1) {
                    self.chosen.iter().for_each(|&member| is_vouched_for[member] = true);
                    self.is_ruled_out[candidate] = false;
                } else if self.has_given_up() {
                    return (is_vouched_for, false);
                } else {
                    last_ruled_out = Some(candidate);
                }
            }
            if !is_vouched_for.contains(&false) {
                break;
            }
            self.counted_sets = self.counted_sets.map(|counted| counted.saturating_sub(ways(self.open.len(), size)));
        }
        (is_vouched_for, self.counted_sets.is_none())
    }
}

impl Machine<'_> {
    fn with_fitting<T>(&self, search: &SetSearch, demand: &SetDemand, work: impl FnOnce(Fitting, usize) -> T) -> T {
        let (context, list) = (self.context(), FIRST_OWN_LIST + demand.slot);
        self.meter.with_scratch(|scratch| {
            scratch.load_names(&search.fewest, self.state, self.frame());
            context.run(&search.fewest, scratch);
            let fewest = scratch.result(&search.fewest, 0).count();
            scratch.load_names(&search.condition, self.state, self.frame());
            let taker = demand.taker.map(|operation| self.state.opened_move(self.game, operation));
            work(Fitting { context, search, scratch, list, taker }, fewest)
        })
    }

    /// Whether the picks so far fit.
    pub(super) fn is_complete(&self, search: &SetSearch, demand: &SetDemand) -> bool {
        let picked = self.named_list(RESULTS);
        self.with_fitting(search, demand, |mut fitting, fewest| {
            picked.len() >= fewest && fitting.fits(picked.iter().copied())
        })
    }

    pub(super) fn set_dead_ends(
        &self,
        search: &SetSearch,
        pick: &Pick,
        template: Action,
        candidates: &[Value],
        most: usize,
    ) -> Vec<(Action, Shortfall)> {
        let Some(demand) = &pick.set else { return Vec::new() };
        let (context, cause) = (self.context(), if pick.at_random { Cause::Effect } else { Cause::Choice });
        let is_open = |candidate: &Value| {
            demand.taker.is_some() || context.lets_through(&[template.with(CARD, *candidate)], cause)
        };
        let open: Vec<Value> = candidates.iter().copied().filter(is_open).collect();
        let (is_vouched_for, is_sure) = self.search_sets(search, demand, &open, most - self.named_list(ELEMENTS).len());
        if !is_sure && is_vouched_for.contains(&false) {
            self.meter.give_up(demand.condition.span);
        }
        let failure = if is_sure { SetFailure::NoSet } else { SetFailure::GaveUp };
        let dead = open.iter().zip(is_vouched_for).filter(|(_, is_alive)| !is_alive);
        let dead = dead.map(|(&candidate, _)| (template.with(CARD, candidate), failure));
        let done = Action::new(OperationId::DONE, &template.arguments[..1]);
        let early = (pick.up_to && !self.is_complete(search, demand)).then_some((done, SetFailure::Unfinished));
        let shortfall = |failure: SetFailure| Shortfall { span: demand.condition.span, lack: Lack::Set(failure) };
        dead.chain(early).map(|(answer, failure)| (answer, shortfall(failure))).collect()
    }

    /// Which of `open` are in a set that fits, with at most `room` more picks, and whether that is sure of the others.
    fn search_sets(&self, search: &SetSearch, demand: &SetDemand, open: &[Value], room: usize) -> (Vec<bool>, bool) {
        let picked = self.named_list(RESULTS);
        self.with_fitting(search, demand, |fitting, fewest| {
            let sizes = fewest.saturating_sub(picked.len()).max(1)..=room.min(open.len());
            let are_many = sizes
                .clone()
                .scan(0, |all, size| Some(*all + ways(open.len(), size)).inspect(|sum| *all = *sum))
                .any(|all| all > limits::SETS as u64);
            let counted_sets =
                (are_many && self.game.schema().format < SaveFormat::Three).then_some(limits::SETS as u64);
            let mut totals = Totals::new(self.context(), search, demand, self.state, picked, open);
            totals.decide_alone &= counted_sets.is_none() && demand.is_exact;
            let (sets_left, branches_left) = match (are_many, counted_sets) {
                (true, None) => (limits::SETS, BRANCHES_PER_SET * limits::SETS),
                (true, Some(_)) => (usize::MAX, BRANCHES_PER_SET * BRANCHES_PER_SET * limits::SETS),
                (false, _) => (usize::MAX, usize::MAX),
            };
            // A set that the search for a move misses can still be named, so that search is not worth the game.
            let last_work = if demand.taker.is_some() { limits::WORK / 2 } else { u64::MAX };
            let (order, is_ruled_out, chosen, dead) =
                (totals.order(), vec![false; open.len()], Vec::new(), FxHashSet::default());
            Search {
                fitting,
                totals,
                picked,
                open,
                order,
                is_ruled_out,
                chosen,
                dead,
                sets_left,
                branches_left,
                last_work,
                counted_sets,
            }
            .vouch(sizes)
        })
    }
}
