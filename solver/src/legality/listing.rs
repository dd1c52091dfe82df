//! Lists the legal moves of a decision.

use std::ops::Range;

use cardlaw_lang::ids::*;
use cardlaw_lang::limits;
use cardlaw_lang::program::*;
use cardlaw_lang::value::Value;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::Solver;
use super::datalog::Signature;
use super::matching::{Candidates, Match, signature};
use super::memory::ClassId;
use super::offers::{Offer, Sieves};
use super::sieve::{Spread, each_lane};
use crate::action::Action;
use crate::eval::{Fault, Scene};
use crate::in_force::Role;
use crate::run::{Asking, Question};
use crate::world::{Lanes, NARROW};

/// The candidates of one operation, and their classes.
#[derive(Clone, Debug, Default)]
pub struct Listing {
    groups: Vec<Group>,
    /// The cards of the spreads, in a game too large for a card's lane to be its id.
    cards: Vec<Value>,
}

/// Candidates with one signature.
#[derive(Clone, Debug)]
struct Group {
    template: Action,
    /// The argument that the lanes fill, and where their cards start.
    spread: Option<(usize, usize)>,
    lanes: Lanes,
    class: ClassId,
}

impl Listing {
    fn action(&self, group: &Group, lane: usize) -> Action {
        match group.spread {
            Some((position, _)) if self.cards.is_empty() => group.template.with(position, ItemId::at(lane).into()),
            Some((position, first)) => group.template.with(position, self.cards[first + lane]),
            None => group.template,
        }
    }
}

impl Solver {
    /// The legal moves, by operation, then by their other arguments, then by card.
    pub(crate) fn list(&mut self, scene: Scene, question: Option<&Question>, moves: &mut Vec<Action>) {
        moves.clear();
        if question.is_some() || scene.world.phase() == StateId::END {
            return operations(scene, question)
                .for_each(|operation| self.list_operation(scene, question, operation, moves));
        }
        for offer in scene.game.offers.free.iter().filter(|offer| offer.phases.has(scene.world.phase())) {
            self.list_operation(scene, None, offer.operation, moves);
        }
    }

    /// Adds the legal moves of one operation that is on offer.
    #[inline]
    pub(super) fn list_operation(
        &mut self,
        scene: Scene,
        question: Option<&Question>,
        operation: OperationId,
        moves: &mut Vec<Action>,
    ) {
        self.memory.make_room();
        self.gather(scene, question, operation);
        self.keep_legal(scene, moves);
    }

    /// One move of each class of `operation` that is permitted, with its signature and whether it is admissible.
    pub(super) fn classes(
        &mut self,
        scene: Scene,
        question: Option<&Question>,
        operation: OperationId,
    ) -> Vec<(Action, Signature, bool)> {
        self.memory.make_room();
        self.listing.groups.clear();
        if operations(scene, question).any(|offered| offered == operation) {
            self.gather(scene, question, operation);
        }
        let mut groups: Vec<&Group> = self.listing.groups.iter().collect();
        groups.sort_by_key(|group| group.class);
        groups.dedup_by_key(|group| group.class);
        let describe = |group: &Group| {
            let class = self.memory.class(group.class);
            (
                self.listing.action(group, group.lanes.trailing_zeros() as usize),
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

    fn gather(&mut self, scene: Scene, question: Option<&Question>, operation: OperationId) {
        self.listing.groups.clear();
        self.listing.cards.clear();
        let template = Action::new(operation, &[scene.world.deciding().into()]);
        match question {
            None => scene
                .game
                .offers
                .free
                .iter()
                .filter(|offer| offer.operation == operation)
                .for_each(|offer| self.gather_offer(scene, offer, template)),
            Some(Question { asking: Asking::Order, candidates, .. }) => {
                self.matches = vec![Match::built_in(BuiltIn::Answer)];
                candidates
                    .iter()
                    .for_each(|&value| self.classify(scene, template.with(parameter::CARD, value), None, 1));
            }
            Some(question @ Question { asking: Asking::Pick { reason, .. }, candidates, .. })
                if operation == OperationId::PICK =>
            {
                let template = template.with(parameter::REASON, (*reason).into());
                let dead_ends: FxHashSet<&Action> = question.dead_ends.iter().map(|(answer, _)| answer).collect();
                let open = candidates.iter().copied().filter(|&value| {
                    dead_ends.is_empty() || !dead_ends.contains(&template.with(parameter::CARD, value))
                });
                match scene
                    .game
                    .offers
                    .pick
                    .as_ref()
                    .filter(|_| candidates.first().is_some_and(|first| first.item().is_some()))
                {
                    Some(sieves) => self.gather_cards(scene, &[template], sieves, open, true),
                    None => open.for_each(|value| self.gather_one(scene, template.with(parameter::CARD, value), true)),
                }
            }
            Some(question) if question.dead_end(&template).is_some() => {}
            Some(_) => self.gather_one(scene, template, true),
        }
    }

    /// Goes through every combination of the arguments other than the spread card, the last changing fastest.
    fn gather_offer(&mut self, scene: Scene, offer: &Offer, mut template: Action) {
        let spread = offer.sieves.as_ref().map(|sieves| sieves.position);
        let domains = offer.domains(scene);
        let counted = || {
            (1..=domains.len())
                .filter(|&position| Some(position) != spread)
                .map(|position| (position, &domains[position - 1]))
        };
        let combinations = counted().fold(1usize, |product, (_, domain)| product.saturating_mul(domain.len()));
        if combinations > limits::CANDIDATES {
            scene.meter.fail(Fault::TooManyMoves, scene.game.schema().operations.span(offer.operation));
            return;
        }
        for mut combination in 0..combinations as u32 {
            if self.listing.groups.len() + self.listing.cards.len() / 8 > limits::CANDIDATES || scene.meter.has_failed()
            {
                scene.meter.fail(Fault::TooManyMoves, scene.game.schema().operations.span(offer.operation));
                return self.listing.groups.clear();
            }
            for (position, domain) in counted().rev() {
                template.arguments[position] = domain[(combination % domain.len() as u32) as usize];
                combination /= domain.len() as u32;
            }
            match &offer.sieves {
                Some(sieves) => self.gather_spread(scene, template, sieves, &domains[sieves.position - 1]),
                None => self.gather_one(scene, template, false),
            }
        }
    }

    fn gather_spread(&mut self, scene: Scene, template: Action, sieves: &Sieves, domain: &[Value]) {
        let (Scene { game, world, .. }, chain) = (scene, scene.chain(template));
        // A card outside a move's source could only be refused, so it is not looked at.
        let (inner, varying) = (&chain[chain.len() - 1], sieves.levels[chain.len() - 1]);
        let has_one_source =
            inner.operation == OperationId::MOVE && varying.computed & Register::argument(parameter::SOURCE).bit() == 0;
        match inner.arguments[parameter::SOURCE].zone().filter(|_| has_one_source) {
            Some(source) if game.is_narrow => {
                self.gather_lanes(scene, &chain, sieves, 0..0, world.lanes(game, source), false)
            }
            Some(source) => {
                self.gather_cards(scene, &chain, sieves, world.contents(game, source).map(Value::from), false)
            }
            None if game.is_narrow => {
                self.gather_lanes(scene, &chain, sieves, 0..0, first_lanes(game.offers.items.len()), false)
            }
            None => match sieves.permitted_cards(scene, &chain) {
                Some(cards) => self.gather_cards(
                    scene,
                    &chain,
                    sieves,
                    cards.into_iter().filter(|card| domain.binary_search(card).is_ok()),
                    false,
                ),
                None => self.gather_cards(scene, &chain, sieves, domain.iter().copied(), false),
            },
        }
    }

    fn gather_cards(
        &mut self,
        scene: Scene,
        chain: &[Action],
        sieves: &Sieves,
        cards: impl Iterator<Item = Value>,
        is_answer: bool,
    ) {
        if scene.game.is_narrow {
            let live = cards.filter_map(Value::item).fold(0, |lanes, item| lanes | 1 << item.0);
            return self.gather_lanes(scene, chain, sieves, 0..0, live, is_answer);
        }
        let first = self.listing.cards.len();
        self.listing.cards.extend(cards);
        self.listing.cards[first..].sort_unstable();
        let end = self.listing.cards.len();
        for start in (first..end).step_by(NARROW) {
            let window = start..end.min(start + NARROW);
            self.gather_lanes(scene, chain, sieves, window.clone(), first_lanes(window.len()), is_answer);
        }
    }

    /// `window` is a stretch of the listing's cards, or empty if each lane is the card with that id.
    fn gather_lanes(
        &mut self,
        scene: Scene,
        chain: &[Action],
        sieves: &Sieves,
        window: Range<usize>,
        live: Lanes,
        is_answer: bool,
    ) {
        if live == 0 {
            return;
        }
        let cards = if window.is_empty() { &scene.game.offers.items[..] } else { &self.listing.cards[window.clone()] };
        let spread = Spread { template: &chain[0], position: sieves.position, cards, level: 0 };
        let live = permitted_matches(
            scene,
            Candidates { chain, cause: Cause::Choice, spread: Some((sieves, spread)), live },
            is_answer,
            &mut self.matches,
        );
        self.classify(scene, chain[0], Some((sieves.position, window.start)), live);
    }

    fn gather_one(&mut self, scene: Scene, action: Action, is_answer: bool) {
        let chain = scene.chain(action);
        let live = permitted_matches(scene, Candidates::one(&chain, Cause::Choice), is_answer, &mut self.matches);
        if live != 0 && scene.has_nothing_to_move(&chain) {
            self.matches.push(Match::built_in(BuiltIn::NothingToMove));
        }
        self.classify(scene, action, None, live);
    }

    /// Splits the `live` candidates by the rules that match them.
    fn classify(&mut self, scene: Scene, template: Action, spread: Option<(usize, usize)>, mut live: Lanes) {
        while live != 0 {
            let first = live & live.wrapping_neg();
            let lanes = self
                .matches
                .iter()
                .fold(live, |alike, found| alike & if found.lanes & first != 0 { found.lanes } else { !found.lanes });
            let class = self
                .memory
                .classify(scene.game.code(), &signature(template.operation, Cause::Choice, &self.matches, first));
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
            scene.chain(self.listing.action(&group, lane)).last().is_some_and(|last| scene.shortfall(last).is_some())
        };
        let unpaid: Lanes = each_lane(group.lanes).filter(falls_short).fold(0, |lanes, lane| lanes | 1 << lane);
        if unpaid != 0 {
            let matches = [&self.matches[..], &[Match::built_in(BuiltIn::CannotPay)]].concat();
            let signature =
                signature(group.template.operation, Cause::Choice, &matches, unpaid & unpaid.wrapping_neg());
            self.listing.groups.push(Group {
                lanes: unpaid,
                class: self.memory.classify(scene.game.code(), &signature),
                ..group
            });
        }
        self.listing.groups.extend((unpaid != group.lanes).then_some(Group { lanes: group.lanes & !unpaid, ..group }));
    }

    fn keep_legal(&mut self, scene: Scene, moves: &mut Vec<Action>) {
        let Solver { memory, listing, census, .. } = self;
        let mut rivals: SmallVec<[ClassId; 8]> = SmallVec::new();
        for group in listing.groups.iter().filter(|group| memory.class(group.class).verdict.admissible) {
            if let Err(at) = rivals.binary_search(&group.class) {
                rivals.insert(at, group.class);
            }
        }
        // With no rival, or no preference to weigh, each class's own verdict stands.
        let is_contest = rivals.len() > 1 && rivals.iter().any(|&rival| memory.class(rival).has_preferences);
        let contest =
            is_contest.then(|| memory.settle(scene.game.code(), &rivals)).map(|settled| memory.contest(settled));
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
            moves.extend(each_lane(lanes).map(|lane| listing.action(&alike[0], lane)));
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

fn first_lanes(count: usize) -> Lanes {
    Lanes::MAX.checked_shr((NARROW - count) as u32).unwrap_or(0)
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
        None if scene.world.phase() == StateId::END => (&[], &[]),
        None => (&[], &scene.game.offers.free),
    };
    answers.iter().copied().chain(free.iter().map(|offer| offer.operation))
}

/// Matches the permissions, and then the other rules against the candidates that one permits. Gives those candidates.
#[inline]
fn permitted_matches(scene: Scene, mut candidates: Candidates, is_answer: bool, matches: &mut Vec<Match>) -> Lanes {
    matches.clear();
    if is_answer {
        matches.push(Match::built_in(BuiltIn::Answer));
    } else {
        scene.match_rules(&candidates, Role::Permit, |_, _| true, matches);
    }
    candidates.live &= matches.iter().fold(0, |lanes, found| lanes | found.lanes);
    if candidates.live != 0 {
        scene.match_rules(&candidates, Role::Limit, |_, _| true, matches);
    }
    candidates.live
}
