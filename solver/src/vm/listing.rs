//! Lists the legal moves of a decision: sorts its candidates into classes, and keeps those that crepe calls legal.

use cardlaw_lang::ids::*;
use cardlaw_lang::limits;
use cardlaw_lang::program::parameter::{CARD, REASON};
use cardlaw_lang::program::*;
use cardlaw_lang::source::Span;
use cardlaw_lang::value::Value;
use rustc_hash::FxHashSet;

use super::consulting::Tested;
use crate::compile::{Answer, CANDIDATES, Candidates, LIVE, ListSource, MOVE_FAULTS, Routine, Turn, WINDOW};
use crate::datalog::{ClassId, Match, Memory, Signature, first_class};
use crate::state::{Action, Asking, Question};
use crate::tables::{Lanes, Tables};
use crate::vm::{EvalContext, Fault, Scratch};

/// The candidates of one operation, and their classes.
#[derive(Default)]
pub struct Listing {
    /// Of the candidates being looked at.
    pub matches: Vec<Match>,
    pub(super) tested: Vec<Tested>,
    runs: Vec<Run>,
    groups: Vec<Group>,
    /// The values in the lanes, where a lane is not a card's id.
    values: Vec<Value>,
    rivals: Vec<ClassId>,
    has_preferences: bool,
    /// As [`limits::CANDIDATES`] counts it.
    size: usize,
    /// The legal moves so far.
    pub moves: Vec<Action>,
    /// If not, it keeps the moves that only a preference is against.
    weighs_preferences: bool,
    /// Whether every class is kept until the operation's end, to be counted or explained.
    keeps_classes: bool,
    /// If `moves` has all the legal moves of the operations before some one, that one.
    listed_before: Option<OperationId>,
    /// Whether it is a listing of every operation's legal moves, which `is possible` may read.
    is_whole: bool,
    /// If it keeps its classes, how many candidates each rule has blocked.
    pub blocks: Vec<(RuleId, u64)>,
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
    #[inline(always)]
    pub fn start(&mut self, weighs_preferences: bool, keeps_classes: bool, is_whole: bool) {
        self.moves.clear();
        self.tested.clear();
        self.is_whole = is_whole;
        (self.weighs_preferences, self.keeps_classes, self.listed_before) = (weighs_preferences, keeps_classes, None);
    }

    #[inline(always)]
    fn clear(&mut self) {
        self.runs.clear();
        self.groups.clear();
        self.values.clear();
        self.has_preferences = false;
    }

    /// The legal moves so far, if all that `is possible` asks about are among them.
    #[inline]
    pub fn already_listed(&self, game: &Tables, source: &ListSource) -> Option<&[Action]> {
        let (&ListSource::Possible(operation), Some(next)) = (source, self.listed_before) else { return None };
        game.ways_to[operation].iter().all(|&offered| offered < next).then_some(&self.moves)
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
    pub(super) fn turn(self) -> Turn {
        Turn { phase: self.world.phase(), players: self.world.players, deciding: self.world.deciding() }
    }

    /// Adds the legal moves, by operation, then by their other arguments, then by card.
    #[inline(never)]
    pub(super) fn list(&self, scratch: &mut Scratch, question: Option<&Question>) {
        match question {
            Some(question) => offered(*self, Some(question)).iter().for_each(|&operation| {
                self.gather_answers(scratch, question, operation);
                self.end_offer(&mut scratch.listing, None);
            }),
            None => {
                self.gather(scratch, self.game.library().moves(self.turn()));
                self.end_offer(&mut scratch.listing, None);
            }
        }
    }

    #[inline]
    fn gather(&self, scratch: &mut Scratch, routine: &Routine) {
        scratch.load(routine, &[]);
        self.run(routine, scratch);
    }

    fn gather_answers(&self, scratch: &mut Scratch, question: &Question, operation: OperationId) {
        let (EvalContext { game, world, .. }, candidates) = (*self, &question.candidates);
        let routine = |answer: Answer| game.library().answer(self.turn(), answer);
        let template = Action::new(operation, &[world.deciding().into()]);
        let reason = match (question.asking, operation) {
            _ if question.builds_set || matches!(question.asking, Asking::Order) => {
                let values = if operation == OperationId::PICK { &candidates[..] } else { &[Value::EMPTY] };
                let answers = values.iter().map(|&value| template.with(CARD, value));
                for answer in answers.filter(|answer| question.dead_end(answer).is_none()) {
                    scratch.listing.matches.push(Match::built_in(BuiltIn::Answer));
                    self.add_run(&mut scratch.listing, answer, 0, &[], 1);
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
        let picks = question.dead_ends.iter().filter(|(answer, _)| answer.operation == operation);
        let dead_ends = picks.map(|(answer, _)| answer.arguments[CARD]);
        if are_cards && game.is_narrow {
            let lane = |card: Value| card.item().map_or(0, |item| Lanes::wrapping_shl(1, item.0));
            let lanes = candidates.iter().fold(0, |lanes, &card| lanes | lane(card));
            scratch.slots[LIVE.index()] = Value::from_bits(dead_ends.fold(lanes, |lanes, card| lanes & !lane(card)));
        } else {
            let dead_ends: FxHashSet<Value> = dead_ends.collect();
            open.clear();
            open.extend(candidates.iter().filter(|value| !dead_ends.contains(value)));
            if are_cards {
                open.sort_unstable();
                open.dedup();
            }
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
        let uses = |&card: &Value| self.options_of(card).map(move |option| [option.label, card]);
        let mut uses: Vec<[Value; 2]> = cards.iter().flat_map(uses).take(limits::CANDIDATES + 1).collect();
        if uses.len() > limits::CANDIDATES {
            self.meter.fail(Fault::TooManyMoves, span);
            uses.clear();
        }
        uses.sort_unstable();
        uses.dedup();
        uses.as_flattened().clone_into(cards);
    }

    /// Deals with the `live` candidates, whose matches have been found. Gives false if there are too many.
    #[inline(never)]
    pub(super) fn classify(
        self,
        listing: &mut Listing,
        offer: &Candidates,
        slots: &[Value],
        lists: &[Vec<Value>],
        live: Lanes,
    ) -> bool {
        let (template, position) = (offer.template.action(slots), offer.position);
        let window = if offer.by_id || position == 0 { &[][..] } else { &lists[WINDOW.index()] };
        listing.size += 1 + window.len() / 8;
        if offer.stand_alone && !listing.keeps_classes {
            let Listing { matches, moves, weighs_preferences, .. } = listing;
            let mut memory = self.meter.memory.borrow_mut();
            let legal = memory.legal_lanes(self.game.code(), template.operation, matches, live, *weighs_preferences);
            self.add_moves(moves, &template, position, window, legal);
            matches.clear();
        } else {
            self.add_run(listing, template, position, window, live);
        }
        listing.size <= limits::CANDIDATES
    }

    #[inline(always)]
    fn add_moves(&self, moves: &mut Vec<Action>, template: &Action, position: usize, window: &[Value], lanes: Lanes) {
        for lane in each_lane(lanes) {
            let action = moves.push_mut(*template);
            if position != 0 {
                action.arguments[position] = window.get(lane).copied().unwrap_or(ItemId::at(lane).into());
            }
        }
        if moves.len() > limits::MOVES {
            let span = self.game.schema().operations.span(template.operation);
            self.meter.fail(Fault::PiledUp(limits::MOVES, "legal moves at one decision"), span);
            moves.clear();
        }
    }

    /// Keeps the candidates, by class, until all their operation's are known.
    #[inline(never)]
    fn add_run(&self, listing: &mut Listing, template: Action, position: usize, window: &[Value], mut live: Lanes) {
        let (code, first_group) = (self.game.code(), listing.groups.len());
        let first = (!window.is_empty()).then_some(listing.values.len());
        if !window.is_empty() {
            listing.values.extend_from_slice(window);
        }
        let mut memory = self.meter.memory.borrow_mut();
        while live != 0 {
            let (lanes, _) = first_class(&listing.matches, live);
            let class = memory.classify(code, template.operation, Cause::Choice, &listing.matches, lanes);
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
        let falls_short = |&lane: &usize| self.falls_short(&self.chain(listing.action(run, lane)));
        let unpaid: Lanes = if self.game.cost_reads[run.template.operation] >> run.position & 1 == 0 {
            each_lane(lanes).take(1).find(falls_short).map_or(0, |_| lanes)
        } else {
            each_lane(lanes).filter(falls_short).fold(0, |lanes, lane| lanes | 1 << lane)
        };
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

    /// Ends the moves of one operation, before those of `next` if there is one.
    #[inline(always)]
    pub(super) fn end_offer(&self, listing: &mut Listing, next: Option<OperationId>) {
        if !listing.runs.is_empty() {
            self.keep_legal(listing);
        }
        listing.tested.clear();
        (listing.size, listing.listed_before) = (0, next.filter(|_| listing.is_whole));
    }

    #[inline(never)]
    fn keep_legal(&self, listing: &mut Listing) {
        // With no rival, or no preference to weigh, each class's own verdict stands.
        let has_contest = listing.has_preferences && listing.groups.len() > 1 && listing.weighs_preferences;
        let contest = if has_contest { self.weigh_preferences(listing) } else { None };
        if listing.keeps_classes {
            self.count_blocks(listing, contest);
        }
        let mut first_group = 0;
        for run in &listing.runs {
            let groups = &listing.groups[std::mem::replace(&mut first_group, run.end)..run.end];
            let lanes = groups.iter().fold(0, |lanes, group| lanes | if group.is_legal { group.lanes } else { 0 });
            let window = run.first.map_or(&[][..], |first| &listing.values[first..]);
            self.add_moves(&mut listing.moves, &run.template, run.position, window, lanes);
        }
        listing.clear();
    }

    /// Has crepe decide the admissible classes as rivals, and gives its answer's place in the memory.
    fn weigh_preferences(&self, Listing { groups, rivals, .. }: &mut Listing) -> Option<usize> {
        let mut memory = self.meter.memory.borrow_mut();
        rivals.clear();
        rivals.extend(groups.iter().filter(|group| group.is_admissible).map(|group| group.class));
        let contest = memory.settle(self.game.code(), rivals)?;
        groups.iter_mut().for_each(|group| group.is_legal = memory.contest(contest).winners.contains(&group.class));
        Some(contest)
    }

    #[cold]
    fn count_blocks(&self, listing: &mut Listing, contest: Option<usize>) {
        let memory = self.meter.memory.borrow();
        for group in listing.groups.iter().filter(|group| group.lanes != 0) {
            let losers = contest.iter().flat_map(|&contest| &memory.contest(contest).losers);
            let outdone = losers.filter(|(class, _)| *class == group.class).map(|(_, rule)| *rule);
            let blockers = memory.class(group.class).verdict.blocked_by.iter().map(|mark| mark.rule);
            listing.blocks.extend(blockers.chain(outdone).map(|rule| (rule, group.lanes.count_ones().into())));
        }
    }

    /// Adds a row of arguments for each legal move of this operation that the deciding player would have, were no
    /// question open.
    pub(super) fn append_possible(&self, operation: OperationId, rows: &mut Vec<Value>) {
        self.meter.with_scratch(|scratch| {
            scratch.listing.start(true, false, false);
            self.gather(scratch, self.game.library().ways_to(self.turn(), operation));
            self.end_offer(&mut scratch.listing, None);
            self.append_moves(&ListSource::Possible(operation), &scratch.listing.moves, rows);
        })
    }

    /// Adds a row for each of these moves that is, or stands for, the operation that is asked about.
    pub(super) fn append_moves(&self, source: &ListSource, moves: &[Action], rows: &mut Vec<Value>) {
        let ListSource::Possible(operation) = *source else { return };
        for action in moves.iter().filter(|action| self.game.ways_to[operation].contains(&action.operation)) {
            let is_own = |link: &Action| link.operation == operation;
            let own = if is_own(action) { Some(*action) } else { self.chain(*action).into_iter().find(is_own) };
            rows.extend_from_slice(&own.unwrap_or_default().arguments);
            rows.push(Value::EMPTY);
        }
    }

    /// One move of each class of `operation` that is permitted, with its signature and whether it is admissible.
    pub fn classes(self, question: Option<&Question>, operation: OperationId) -> Vec<(Action, Signature, bool)> {
        let mut scratch = Scratch::default();
        scratch.listing.start(true, true, false);
        match question {
            _ if !offered(self, question).contains(&operation) => {}
            Some(open) => self.gather_answers(&mut scratch, open, operation),
            None => self.gather(&mut scratch, self.game.library().offer(self.turn(), operation)),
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
