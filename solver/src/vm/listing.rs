//! Lists the legal moves of a decision: sorts its candidates into classes, and keeps those that crepe calls legal.

use cardlaw_lang::ids::*;
use cardlaw_lang::limits;
use cardlaw_lang::program::parameter::{CARD, REASON};
use cardlaw_lang::program::*;
use cardlaw_lang::source::Span;
use cardlaw_lang::value::Value;
use rustc_hash::FxHashSet;

use crate::compile::{Answer, CANDIDATES, LIVE, MOVE_FAULTS, Routine};
use crate::datalog::{ClassId, Match, Memory, Signature};
use crate::state::{Action, Asking, Census, Question};
use crate::tables::Lanes;
use crate::vm::{EvalContext, Fault, Scratch};

/// The candidates of one operation, and their classes.
#[derive(Default)]
pub struct Listing {
    /// Of the candidates being looked at.
    pub matches: Vec<Match>,
    runs: Vec<Run>,
    groups: Vec<Group>,
    /// The values in the lanes, where a lane is not a card's id.
    values: Vec<Value>,
    rivals: Vec<ClassId>,
    has_preferences: bool,
    /// For [`ListSource::Possible`].
    spare_moves: Vec<Action>,
}

/// Candidates that differ only in the argument at `position`, or one candidate if that is 0.
#[derive(Clone, Copy)]
struct Run {
    template: Action,
    position: usize,
    /// Where the values of its lanes start.
    first: Option<usize>,
    /// Its groups end here.
    end: usize,
}

/// Those of a run's candidates that have one signature.
#[derive(Clone, Copy)]
struct Group {
    lanes: Lanes,
    class: ClassId,
    is_admissible: bool,
    is_legal: bool,
}

/// What a listing is for.
pub struct Purpose<'p> {
    pub question: Option<&'p Question>,
    /// If not, it keeps the moves that only a preference is against.
    pub weighs_preferences: bool,
    pub census: Option<&'p mut Census>,
}

/// The positions of the set bits, lowest first.
#[inline]
pub fn each_lane(mut lanes: Lanes) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (lanes != 0).then(|| lanes.trailing_zeros() as usize)?;
        lanes &= lanes - 1;
        Some(lowest)
    })
}

impl Listing {
    #[inline]
    fn clear(&mut self) {
        self.matches.clear();
        self.runs.clear();
        self.groups.clear();
        self.values.clear();
        self.has_preferences = false;
    }

    /// As [`limits::CANDIDATES`] counts it.
    #[inline]
    pub fn size(&self) -> usize {
        self.groups.len() + self.values.len() / 8
    }

    #[inline(always)]
    fn value(&self, run: &Run, lane: usize) -> Value {
        run.first.map_or(ItemId::at(lane).into(), |first| self.values[first + lane])
    }

    fn action(&self, run: &Run, lane: usize) -> Action {
        if run.position == 0 { run.template } else { run.template.with(run.position, self.value(run, lane)) }
    }

    #[inline(never)]
    pub fn match_move_faults(&mut self, faults: [bool; 3], level: usize, lanes: Lanes) {
        let found = MOVE_FAULTS.into_iter().zip(faults).filter(|(_, has)| *has);
        self.matches.extend(found.map(|(which, _)| Match { lanes, level, ..Match::built_in(which) }));
    }

    fn add_group(&mut self, memory: &Memory, class: ClassId, lanes: Lanes) {
        let known = memory.class(class);
        self.has_preferences |= known.has_preferences && known.verdict.admissible;
        self.groups.push(Group {
            lanes,
            class,
            is_admissible: known.verdict.admissible,
            is_legal: known.verdict.legal,
        });
    }
}

/// The operations on offer.
pub fn offered<'a>(context: EvalContext<'a>, question: Option<&Question>) -> &'a [OperationId] {
    match question.map(|question| question.asking) {
        Some(Asking::Offer) => &[OperationId::ACCEPT, OperationId::DECLINE],
        Some(Asking::Pick { may_finish: true, .. }) => &[OperationId::PICK, OperationId::DONE],
        Some(Asking::Pick { .. } | Asking::Order) => &[OperationId::PICK],
        None if context.world.phase() == StateId::END => &[],
        None => &context.game.offered,
    }
}

impl<'a> EvalContext<'a> {
    #[inline(always)]
    fn offers(self) -> &'a [(OperationId, Routine)] {
        &self.game.library().decision(self.world.phase(), self.world.players, self.world.deciding()).offers
    }

    /// The legal moves, by operation, then by their other arguments, then by card.
    #[inline]
    pub(super) fn list(&self, scratch: &mut Scratch, mut purpose: Purpose, moves: &mut Vec<Action>) {
        moves.clear();
        match purpose.question {
            Some(question) => offered(*self, Some(question)).iter().for_each(|&operation| {
                self.gather_answers(scratch, question, operation);
                self.keep_legal(&mut scratch.listing, &mut purpose, moves);
            }),
            None => self.offers().iter().for_each(|(_, routine)| {
                self.gather(scratch, routine);
                self.keep_legal(&mut scratch.listing, &mut purpose, moves);
            }),
        }
    }

    #[inline(always)]
    fn gather(&self, scratch: &mut Scratch, routine: &Routine) {
        scratch.listing.clear();
        scratch.load(routine, &[]);
        self.run(routine, scratch);
    }

    fn gather_answers(&self, scratch: &mut Scratch, question: &Question, operation: OperationId) {
        let (EvalContext { game, world, .. }, candidates) = (*self, &question.candidates);
        let routine = |answer: Answer| game.library().answer(world.phase(), world.players, world.deciding(), answer);
        let template = Action::new(operation, &[world.deciding().into()]);
        scratch.listing.clear();
        let reason = match (question.asking, operation) {
            (Asking::Order, _) => {
                for &value in candidates {
                    scratch.listing.matches.push(Match::built_in(BuiltIn::Answer));
                    self.classify(&mut scratch.listing, template.with(CARD, value), 0, &[], 1);
                }
                return;
            }
            (Asking::Pick { reason, .. }, OperationId::PICK) => reason.into(),
            _ if question.dead_end(&template).is_some() => return,
            (_, OperationId::DONE) => return self.gather(scratch, routine(Answer::Done)),
            (_, OperationId::ACCEPT) => return self.gather(scratch, routine(Answer::Accept)),
            _ => return self.gather(scratch, routine(Answer::Decline)),
        };
        let are_cards = candidates.first().is_some_and(|first| first.item().is_some());
        let routine = routine(if are_cards { Answer::Cards } else { Answer::Values });
        scratch.load(routine, &[]);
        scratch.slots[REASON] = reason;
        let open = &mut scratch.lists[CANDIDATES.index()];
        open.clone_from(candidates);
        if !question.dead_ends.is_empty() {
            let picks = question.dead_ends.iter().filter(|(answer, _)| answer.operation == operation);
            let dead_ends: FxHashSet<Value> = picks.map(|(answer, _)| answer.arguments[CARD]).collect();
            open.retain(|value| !dead_ends.contains(value));
        }
        if are_cards && game.is_narrow {
            let lanes = open.iter().filter_map(|card| card.item()).fold(0, |lanes, item| lanes | 1 << item.0);
            scratch.slots[LIVE.index()] = Value::from_bits(lanes);
        } else if are_cards {
            open.sort_unstable();
            open.dedup();
        }
        self.run(routine, scratch);
    }

    #[inline(never)]
    pub(super) fn sort_candidates(&self, values: &mut Vec<Value>) {
        values.sort_unstable();
        values.dedup();
        let is_there = |item: ItemId| Some(self.world.location(item)) != self.game.schema().outside;
        values.retain(|value| value.item().map_or(value.entry().is_some(), is_there));
    }

    #[inline(never)]
    pub(super) fn pair_labels(&self, cards: &mut Vec<Value>, span: Span) {
        let uses = |&card: &Value| self.options_of(card).iter().map(move |option| [option.label, card]);
        let mut uses: Vec<[Value; 2]> = cards.iter().flat_map(uses).take(limits::CANDIDATES + 1).collect();
        if uses.len() > limits::CANDIDATES {
            self.meter.fail(Fault::TooManyMoves, span);
            uses.clear();
        }
        uses.sort_unstable();
        uses.dedup();
        uses.as_flattened().clone_into(cards);
    }

    /// Splits the `live` candidates by the rules that match them.
    #[inline(never)]
    pub(super) fn classify(
        &self,
        listing: &mut Listing,
        template: Action,
        position: usize,
        window: &[Value],
        mut live: Lanes,
    ) {
        let (code, first_group) = (self.game.code(), listing.groups.len());
        let first = (!window.is_empty()).then_some(listing.values.len());
        if !window.is_empty() {
            listing.values.extend_from_slice(window);
        }
        let mut memory = self.meter.memory.borrow_mut();
        while live != 0 {
            let lane = live & live.wrapping_neg();
            let alike = |found: &Match| if found.lanes & lane != 0 { found.lanes } else { !found.lanes };
            let lanes = listing.matches.iter().fold(live, |lanes, found| lanes & alike(found));
            let class = memory.classify(code, template.operation, Cause::Choice, &listing.matches, lane);
            listing.add_group(&memory, class, lanes);
            live &= !lanes;
        }
        drop(memory);
        let mut run = Run { template, position, first, end: listing.groups.len() };
        if self.game.has_costs && code.chain(template.operation).any(|link| self.game.may_have_cost(link)) {
            (first_group..run.end).for_each(|group| self.try_costs(listing, &run, group));
            run.end = listing.groups.len();
        }
        listing.runs.push(run);
        listing.matches.clear();
    }

    /// Trying a cost is dear, so it is done only for the candidates that nothing else rules out.
    fn try_costs(&self, listing: &mut Listing, run: &Run, group: usize) {
        let Group { lanes, is_admissible: true, .. } = listing.groups[group] else { return };
        let falls_short = |&lane: &usize| self.shortfall(&self.chain(listing.action(run, lane))).is_some();
        let unpaid: Lanes = each_lane(lanes).filter(falls_short).fold(0, |lanes, lane| lanes | 1 << lane);
        if unpaid != 0 {
            listing.matches.push(Match { lanes: unpaid, ..Match::built_in(BuiltIn::CannotPay) });
            let (mut memory, lane) = (self.meter.memory.borrow_mut(), unpaid & unpaid.wrapping_neg());
            let class =
                memory.classify(self.game.code(), run.template.operation, Cause::Choice, &listing.matches, lane);
            listing.add_group(&memory, class, unpaid);
            listing.groups[group].lanes &= !unpaid;
            listing.groups[group].is_admissible = unpaid != lanes;
        }
    }

    #[inline(always)]
    fn keep_legal(&self, listing: &mut Listing, purpose: &mut Purpose, moves: &mut Vec<Action>) {
        // With no rival, or no preference to weigh, each class's own verdict stands.
        let has_contest = listing.has_preferences && listing.groups.len() > 1 && purpose.weighs_preferences;
        let contest = if has_contest { self.weigh_preferences(listing) } else { None };
        if let Some(census) = &mut purpose.census {
            self.count_blocks(listing, contest, census);
        }
        let mut first_group = 0;
        for run in &listing.runs {
            let groups = &listing.groups[std::mem::replace(&mut first_group, run.end)..run.end];
            let lanes = groups.iter().fold(0, |lanes, group| lanes | if group.is_legal { group.lanes } else { 0 });
            for lane in each_lane(lanes) {
                let action = moves.push_mut(run.template);
                if run.position != 0 {
                    action.arguments[run.position] = listing.value(run, lane);
                }
            }
            if moves.len() > limits::MOVES {
                let span = self.game.schema().operations.span(run.template.operation);
                self.meter.fail(Fault::PiledUp(limits::MOVES, "legal moves at one decision"), span);
                return moves.clear();
            }
        }
    }

    /// Has crepe decide the admissible classes as rivals, and gives its answer's place in the memory.
    fn weigh_preferences(&self, Listing { groups, rivals, .. }: &mut Listing) -> Option<usize> {
        rivals.clear();
        for group in groups.iter().filter(|group| group.is_admissible) {
            if let Err(at) = rivals.binary_search(&group.class) {
                rivals.insert(at, group.class);
            }
        }
        let mut memory = self.meter.memory.borrow_mut();
        let contest = (rivals.len() > 1).then(|| memory.settle(self.game.code(), rivals))?;
        groups.iter_mut().for_each(|group| group.is_legal = memory.contest(contest).winners.contains(&group.class));
        Some(contest)
    }

    #[cold]
    fn count_blocks(&self, listing: &Listing, contest: Option<usize>, census: &mut Census) {
        let memory = self.meter.memory.borrow();
        for group in listing.groups.iter().filter(|group| group.lanes != 0) {
            let losers = contest.iter().flat_map(|&contest| &memory.contest(contest).losers);
            let outdone = losers.filter(|(class, _)| *class == group.class).map(|(_, rule)| *rule);
            let blockers = memory.class(group.class).verdict.blocked_by.iter().map(|mark| mark.rule);
            blockers.chain(outdone).for_each(|rule| census.note_rule(rule, group.lanes.count_ones().into()));
        }
    }

    /// Adds a row of arguments for each legal move of this operation that the deciding player would have, were no
    /// question open.
    pub(super) fn append_possible(&self, operation: OperationId, rows: &mut Vec<Value>) {
        let leads_there = |offered: OperationId| self.game.code().chain(offered).any(|link| link == operation);
        self.meter.with_scratch(|scratch| {
            let mut moves = std::mem::take(&mut scratch.listing.spare_moves);
            let mut purpose = Purpose { question: None, weighs_preferences: true, census: None };
            for (_, routine) in self.offers().iter().filter(|(offered, _)| leads_there(*offered)) {
                self.gather(scratch, routine);
                self.keep_legal(&mut scratch.listing, &mut purpose, &mut moves);
            }
            for action in moves.drain(..) {
                let is_own = |link: &Action| link.operation == operation;
                let own = if is_own(&action) { Some(action) } else { self.chain(action).into_iter().find(is_own) };
                rows.extend(own.into_iter().flat_map(|link| link.arguments).chain([Value::EMPTY]));
            }
            scratch.listing.spare_moves = moves;
        })
    }

    /// One move of each class of `operation` that is permitted, with its signature and whether it is admissible.
    pub fn classes(self, question: Option<&Question>, operation: OperationId) -> Vec<(Action, Signature, bool)> {
        let mut scratch = Scratch::default();
        match (question, self.offers().iter().find(|(offered, _)| *offered == operation)) {
            (Some(open), _) if offered(self, question).contains(&operation) => {
                self.gather_answers(&mut scratch, open, operation)
            }
            (None, Some((_, routine))) => self.gather(&mut scratch, routine),
            _ => {}
        }
        let (listing, memory, mut met) = (&scratch.listing, self.meter.memory.borrow(), FxHashSet::default());
        let mut classes = Vec::new();
        for (at, group) in
            listing.groups.iter().enumerate().filter(|(_, group)| group.lanes != 0 && met.insert(group.class))
        {
            let run = &listing.runs[listing.runs.partition_point(|run| run.end <= at)];
            let action = listing.action(run, group.lanes.trailing_zeros() as usize);
            classes.push((action, memory.class(group.class).signature.clone(), group.is_admissible));
        }
        classes.sort_by_key(|class| class.0);
        classes
    }
}
