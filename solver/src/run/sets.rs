//! `picks … such that`: which answers can still lead to a set that fits.
//!
//! Sets are tried from the smallest up, and one that fits vouches for all its members. An answer that was vouched for
//! within the bound is found within it again at the next pick, so no player is stranded.

use cardlaw_lang::ids::OperationId;
use cardlaw_lang::limits;
use cardlaw_lang::program::parameter::CARD;
use cardlaw_lang::program::*;
use cardlaw_lang::value::Value;

use super::series::as_count;
use super::{Frame, Lack, Machine, Progress, Shortfall, State, scene};
use crate::action::Action;
use crate::legality::Scrutiny;

/// Why an answer leads to no set.
#[derive(Clone, Copy, Debug)]
pub enum Snag {
    NoSet,
    GaveUp,
    /// The picks so far do not fit, so the player cannot stop.
    Unfinished,
}

/// Steps `chosen` on to the next choice of so many places below `end`. Gives whether there is one.
fn advance(chosen: &mut [usize], end: usize) -> bool {
    let size = chosen.len();
    let Some(at) = (0..size).rfind(|&at| chosen[at] < end - size + at) else { return false };
    let next = chosen[at] + 1;
    chosen[at..].iter_mut().zip(next..).for_each(|(place, next)| *place = next);
    true
}

impl State {
    /// What the running pick has taken so far.
    pub fn picked(&self, frame: &Frame) -> &[Value] {
        &self.lists[frame.first_list + 1]
    }

    /// The frame's lists, with the picks so far where the set's condition reads them.
    pub fn lists_for(&self, frame: &Frame, set: &SetDemand) -> Vec<Vec<Value>> {
        let mut lists = self.lists[frame.first_list + Frame::WORKING_LISTS..self.lists_used].to_vec();
        lists[set.slot] = self.picked(frame).to_vec();
        lists
    }
}

impl Machine<'_> {
    fn fits(&self, frame: &Frame, set: &SetDemand, lists: &[Vec<Value>]) -> bool {
        let mut eval = self.eval(frame);
        eval.lists = lists;
        lists[set.slot].len() >= as_count(eval.value(&set.fewest)) && eval.holds(&set.condition)
    }

    pub(super) fn is_complete(&self, frame: &Frame, set: &SetDemand) -> bool {
        self.fits(frame, set, &self.state.lists_for(frame, set))
    }

    pub(super) fn set_dead_ends(
        &mut self,
        frame: &Frame,
        pick: &Pick,
        progress: &Progress,
        candidates: &[Value],
    ) -> Vec<(Action, Shortfall)> {
        let Some(set) = &pick.set else { return Vec::new() };
        let (scene, cause) = (scene!(self), if pick.at_random { Cause::Effect } else { Cause::Choice });
        let answers = candidates.iter().map(|&candidate| progress.template.with(CARD, candidate));
        let open: Vec<Action> =
            answers.filter(|&answer| self.solver.lets_through(scene, &[answer], cause, Scrutiny::Whole)).collect();
        let (is_vouched_for, snag) = self.search_sets(frame, set, &open, progress.total - progress.started);
        let dead =
            open.into_iter().zip(is_vouched_for).filter(|(_, is_alive)| !is_alive).map(|(answer, _)| (answer, snag));
        let done = Action::new(OperationId::DONE, &progress.template.arguments[..1]);
        let early = (pick.up_to && !self.is_complete(frame, set)).then_some((done, Snag::Unfinished));
        dead.chain(early)
            .map(|(answer, snag)| (answer, Shortfall { span: set.condition.span, lack: Lack::Set(snag) }))
            .collect()
    }

    /// Which of `open` are in a set that fits, with at most `room` more picks, and what to say of the others.
    fn search_sets(&self, frame: &Frame, set: &SetDemand, open: &[Action], room: usize) -> (Vec<bool>, Snag) {
        let (mut lists, picked) = (self.state.lists_for(frame, set), self.state.picked(frame).len());
        let needed = as_count(self.eval(frame).value(&set.fewest)).saturating_sub(picked);
        let (mut is_vouched_for, mut unknown, mut tries) = (vec![false; open.len()], open.len(), 0..limits::SETS);
        for size in needed.max(1)..=room.min(open.len()) {
            let mut chosen: Vec<usize> = (0..size).collect();
            while unknown > 0 {
                if tries.next().is_none() || !self.meter.spend(size as u64, set.condition.span) {
                    return (is_vouched_for, Snag::GaveUp);
                }
                if chosen.iter().any(|&at| !is_vouched_for[at]) {
                    lists[set.slot].truncate(picked);
                    lists[set.slot].extend(chosen.iter().map(|&at| open[at].arguments[CARD]));
                    if self.fits(frame, set, &lists) {
                        unknown -=
                            chosen.iter().filter(|&&at| !std::mem::replace(&mut is_vouched_for[at], true)).count();
                    }
                }
                if !advance(&mut chosen, open.len()) {
                    break;
                }
            }
            if unknown == 0 {
                break;
            }
        }
        (is_vouched_for, Snag::NoSet)
    }
}
