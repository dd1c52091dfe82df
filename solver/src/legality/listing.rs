//! Lists the legal moves of a decision: sorts its candidates into classes, and keeps those that crepe calls legal.

use cardlaw_lang::ids::*;
use cardlaw_lang::limits;
use cardlaw_lang::program::*;
use cardlaw_lang::value::Value;
use smallvec::SmallVec;

use super::Solver;
use super::datalog::Signature;
use super::matching::Match;
use super::memory::ClassId;
use super::offers::Offer;
use super::sieve::each_lane;
use crate::action::Action;
use crate::eval::{Fault, Scene};
use crate::run::{Asking, Question};
use crate::world::Lanes;

/// The candidates of one operation, and their classes.
#[derive(Clone, Debug, Default)]
pub struct Listing {
    pub groups: Vec<Group>,
    /// The values of the spreads, if they are numbers or the game is too large for a card's lane to be its id.
    pub cards: Vec<Value>,
}

/// Candidates with one signature.
#[derive(Clone, Debug)]
pub struct Group {
    template: Action,
    /// The argument that the lanes fill, and where their cards start.
    spread: Option<(usize, usize)>,
    lanes: Lanes,
    class: ClassId,
}

impl Listing {
    fn action(&self, scene: Scene, group: &Group, lane: usize) -> Action {
        self.spread_values(scene, group)
            .map_or(group.template, |(position, values)| group.template.with(position, values[lane]))
    }

    /// The argument that the lanes fill, and the value in each lane.
    #[inline]
    fn spread_values<'a>(&'a self, scene: Scene<'a>, group: &Group) -> Option<(usize, &'a [Value])> {
        let (position, first) = group.spread?;
        Some((position, if self.cards.is_empty() { &scene.game.offers.items } else { &self.cards[first..] }))
    }

    #[inline]
    fn add_actions(&self, scene: Scene, group: &Group, lanes: Lanes, moves: &mut Vec<Action>) {
        let Some((position, values)) = self.spread_values(scene, group) else {
            return moves.extend((lanes != 0).then_some(group.template));
        };
        // Half at a time, since a machine word is much quicker to go through.
        for (mut half, first) in [(lanes as u64, 0), ((lanes >> 64) as u64, 64)] {
            while half != 0 {
                moves.push_mut(group.template).arguments[position] = values[first + half.trailing_zeros() as usize];
                half &= half - 1;
            }
        }
    }
}

impl Solver {
    /// The legal moves, by operation, then by their other arguments, then by card.
    pub(crate) fn list(&mut self, scene: Scene, question: Option<&Question>, moves: &mut Vec<Action>) {
        moves.clear();
        if question.is_some() {
            return operations(scene, question).for_each(|operation| {
                self.begin_listing();
                self.gather(scene, question, operation);
                self.keep_legal(scene, moves);
            });
        }
        for offer in free_offers(scene).iter().filter(|offer| offer.phases.has(scene.world.phase())) {
            self.list_offer(scene, offer, moves);
        }
    }

    #[inline]
    pub(super) fn list_offer(&mut self, scene: Scene, offer: &Offer, moves: &mut Vec<Action>) {
        self.begin_listing();
        self.gather_offer(scene, offer, Action::new(offer.operation, &[scene.world.deciding().into()]));
        self.keep_legal(scene, moves);
    }

    #[inline]
    fn begin_listing(&mut self) {
        self.memory.make_room();
        self.listing.groups.clear();
        self.listing.cards.clear();
    }

    /// One move of each class of `operation` that is permitted, with its signature and whether it is admissible.
    pub(super) fn classes(
        &mut self,
        scene: Scene,
        question: Option<&Question>,
        operation: OperationId,
    ) -> Vec<(Action, Signature, bool)> {
        self.begin_listing();
        if operations(scene, question).any(|offered| offered == operation) {
            self.gather(scene, question, operation);
        }
        let mut groups: Vec<&Group> = self.listing.groups.iter().collect();
        groups.sort_by_key(|group| group.class);
        groups.dedup_by_key(|group| group.class);
        let describe = |group: &Group| {
            let class = self.memory.class(group.class);
            (
                self.listing.action(scene, group, group.lanes.trailing_zeros() as usize),
                class.signature.clone(),
                class.verdict.admissible,
            )
        };
        let mut classes: Vec<_> = groups.into_iter().map(describe).collect();
        classes.sort_by_key(|class| class.0);
        classes
    }

    /// One move of each class that something permits, legal or not.
    pub(crate) fn permitted_examples(&mut self, scene: Scene, question: Option<&Question>) -> Vec<Action> {
        operations(scene, question)
            .flat_map(|operation| self.classes(scene, question, operation))
            .map(|class| class.0)
            .collect()
    }

    /// Splits the `live` candidates by the rules that match them.
    pub(super) fn classify(&mut self, scene: Scene, template: Action, spread: Option<(usize, usize)>, mut live: Lanes) {
        while live != 0 {
            let first = live & live.wrapping_neg();
            let lanes = self
                .matches
                .iter()
                .fold(live, |alike, found| alike & if found.lanes & first != 0 { found.lanes } else { !found.lanes });
            let class =
                self.memory.classify(scene.game.code(), template.operation, Cause::Choice, &self.matches, first);
            let group = Group { template, spread, lanes, class };
            if scene.game.has_costs && self.memory.class(class).verdict.admissible {
                self.try_costs(scene, group)
            } else {
                self.listing.groups.push(group)
            }
            live &= !lanes;
        }
    }

    /// Trying a cost is dear, so it is done only for the candidates that nothing else rules out.
    fn try_costs(&mut self, scene: Scene, group: Group) {
        let falls_short = |&lane: &usize| {
            scene
                .chain(self.listing.action(scene, &group, lane))
                .last()
                .is_some_and(|last| scene.shortfall(last).is_some())
        };
        let unpaid: Lanes = each_lane(group.lanes).filter(falls_short).fold(0, |lanes, lane| lanes | 1 << lane);
        if unpaid != 0 {
            let matches = [&self.matches[..], &[Match::built_in(BuiltIn::CannotPay)]].concat();
            let class = self.memory.classify(
                scene.game.code(),
                group.template.operation,
                Cause::Choice,
                &matches,
                unpaid & unpaid.wrapping_neg(),
            );
            self.listing.groups.push(Group { lanes: unpaid, class, ..group });
        }
        self.listing.groups.extend((unpaid != group.lanes).then_some(Group { lanes: group.lanes & !unpaid, ..group }));
    }

    fn keep_legal(&mut self, scene: Scene, moves: &mut Vec<Action>) {
        let Solver { memory, listing, census, .. } = self;
        let admissible =
            || listing.groups.iter().map(|group| group.class).filter(|&class| memory.class(class).verdict.admissible);
        // With no rival, or no preference to weigh, each class's own verdict stands.
        let mut rivals: SmallVec<[ClassId; 8]> = SmallVec::new();
        if listing.groups.len() > 1 && admissible().any(|class| memory.class(class).has_preferences) {
            admissible().for_each(|class| rivals.push(class));
            rivals.sort_unstable();
            rivals.dedup();
        }
        let contest = (rivals.len() > 1)
            .then(|| memory.settle(scene.game.code(), &rivals))
            .map(|settled| memory.contest(settled));
        let is_legal = |class: ClassId| {
            contest.map_or_else(|| memory.class(class).verdict.legal, |contest| contest.winners.contains(&class))
        };
        if let Some(census) = census {
            for group in &listing.groups {
                let outdone =
                    contest.iter().flat_map(|contest| &contest.losers).filter(|(class, _)| *class == group.class);
                let blockers = memory.class(group.class).verdict.blocked_by.iter().map(|mark| mark.rule);
                blockers
                    .chain(outdone.map(|(_, rule)| *rule))
                    .for_each(|rule| census.note_rule(rule, group.lanes.count_ones().into()));
            }
        }
        for alike in listing.groups.chunk_by(|a, b| a.spread == b.spread && a.template == b.template) {
            let lanes = alike.iter().filter(|group| is_legal(group.class)).fold(0, |lanes, group| lanes | group.lanes);
            listing.add_actions(scene, &alike[0], lanes, moves);
            if moves.len() > limits::MOVES {
                scene.meter.fail(
                    Fault::PiledUp(limits::MOVES, "legal moves at one decision"),
                    scene.game.schema().operations.span(alike[0].template.operation),
                );
                return moves.clear();
            }
        }
    }
}

/// What is on offer when no question is open.
pub(super) fn free_offers<'a>(scene: Scene<'a>) -> &'a [Offer] {
    if scene.world.phase() == StateId::END { &[] } else { &scene.game.offers.free }
}

/// The operations on offer.
pub(super) fn operations<'a>(
    scene: Scene<'a>,
    question: Option<&Question>,
) -> impl Iterator<Item = OperationId> + use<'a> {
    let (answers, free): (&[OperationId], &[Offer]) = match question.map(|question| question.asking) {
        Some(Asking::Offer) => (&[OperationId::ACCEPT, OperationId::DECLINE], &[]),
        Some(Asking::Pick { may_finish: true, .. }) => (&[OperationId::PICK, OperationId::DONE], &[]),
        Some(Asking::Pick { .. } | Asking::Order) => (&[OperationId::PICK], &[]),
        None => (&[], free_offers(scene)),
    };
    answers.iter().copied().chain(free.iter().map(|offer| offer.operation))
}
