//! Forms the candidate moves of a decision, and matches the rules against them. Each phase and seat has its own routines.

use std::sync::OnceLock;

use cardlaw_lang::ids::*;
use cardlaw_lang::limits;
use cardlaw_lang::program::parameter::{CARD, EFFECT, REASON};
use cardlaw_lang::program::*;
use cardlaw_lang::value::Value;

use super::builder::{Compiler, Facts};
use super::masks::{ALL_ARGUMENTS, Arguments, Shape, Sieve};
use super::matching::{Coverage, Subjects};
use super::routines::Lazy;
use super::{Candidates, LIVE, Library, Link, ListSlot, ListSource, Op, Query, Routine, Site, Slot};
use crate::tables::{LANES, Lanes, Role, Tables};

/// The list that a pick's routine is given.
pub const CANDIDATES: ListSlot = ListSlot::at(0);
/// The values in the lanes, where a lane is not a card's id.
pub const WINDOW: ListSlot = ListSlot::at(1);

/// An argument's values are compiled one by one while that comes to no more than so many tests of a rule.
const UNROLLED_TESTS: usize = 2_000;

/// The routines for one phase, number of players and deciding seat.
#[derive(Debug, Default)]
pub struct Decision {
    pub(super) flow: OnceLock<Routine>,
    pub(super) moves: OnceLock<Routine>,
    /// By operation, for its own moves, and for all that are it or stand for it.
    pub(super) parts: Lazy<[[Lazy; 2]]>,
    pub(super) answers: [OnceLock<Routine>; 5],
}

/// A kind of answer to a question.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    Cards,
    Values,
    Done,
    Accept,
    Decline,
}

impl Answer {
    pub fn operation(self) -> OperationId {
        match self {
            Answer::Cards | Answer::Values => OperationId::PICK,
            Answer::Done => OperationId::DONE,
            Answer::Accept => OperationId::ACCEPT,
            Answer::Decline => OperationId::DECLINE,
        }
    }
}

/// An operation that is offered, and the argument that is spread over the lanes, if any can be.
pub struct Offering {
    pub shape: Shape,
    pub position: Option<usize>,
    pub by_id: bool,
    /// Whether each spread of its candidates can be given its verdicts with no regard to the others.
    stand_alone: bool,
}

impl Offering {
    /// A card is spread, or else a last argument that is a number or a tag.
    pub fn new(game: &Tables, operation: OperationId) -> Offering {
        let (parameters, shape) = (&game.schema().operations[operation], Shape::new(game.code(), operation));
        let is_card =
            |at: &usize| parameters[*at].sort.one().is_item() || (operation, *at) == (OperationId::PICK, CARD);
        let mut positions: Vec<usize> = (1..parameters.len()).filter(is_card).collect();
        let is_spread = |last: &Parameter| last.has_range() || matches!(last.sort, Sort::Tag(_));
        if positions.is_empty() && parameters.len() > 1 && parameters.last().is_some_and(is_spread) {
            positions.push(parameters.len() - 1);
        }
        let position = positions.into_iter().find(|&position| can_spread(game, &shape, position));
        let is_use = Some(operation) == game.schema().use_operation;
        let by_id = game.is_narrow && !is_use && position.as_ref().is_some_and(is_card);
        let has_preferences = |link: &OperationId| {
            let bucket = game.rules.bucket(*link, Role::Limit);
            bucket.game.iter().chain(&bucket.varying).any(|&id| game.code().rules[id].kind == RuleKind::Preference)
        };
        let is_one_spread = parameters.len() == 1 + usize::from(by_id) && operation != OperationId::PICK;
        let stand_alone = !shape.operations.iter().any(|&link| game.may_have_cost(link))
            && (is_one_spread || !shape.operations.iter().any(has_preferences));
        Offering { by_id, stand_alone, shape, position }
    }

    /// The arguments that are not known until the spread's cards are.
    pub fn unknown(&self, game: &Tables, position: usize) -> u32 {
        let is_use = Some(self.shape.operations[0]) == game.schema().use_operation;
        1 << position | u32::from(is_use) << EFFECT
    }
}

/// A shortcut must not work out another card from the lane's, since that card's own rules would differ. And whether a
/// `Move` of no card is legal depends on triggers, which are matched a move at a time.
fn can_spread(game: &Tables, shape: &Shape, position: usize) -> bool {
    let keeps_card = |(level, operation): (usize, &OperationId)| {
        let (sieve, parameters) =
            (shape.sieve([Slot(0); _], position, false, level), &game.schema().operations[*operation]);
        let has_other =
            parameters.iter().enumerate().any(|(at, own)| own.sort.one().is_item() && sieve.computed >> at & 1 == 1);
        !has_other && (*operation != OperationId::MOVE || sieve.lane == Some(Register::argument(CARD)))
    };
    shape.operations.iter().enumerate().all(keeps_card)
}

/// Lists the moves of these operations, in their order.
pub(super) fn moves(library: Library, facts: Facts, offered: &[OperationId]) -> Routine {
    let mut compiler = Compiler::new(library, 0, WINDOW.index() + 1);
    compiler.facts = facts;
    compiler.offers(offered);
    let empty = compiler.empty;
    compiler.returning(empty)
}

/// What comes next when nothing is running. It gives the place of the first transition whose condition holds, and each
/// has a step to start from. Past them it may list the moves, and then gives true. Slot 0 says that it must not.
pub(super) fn flow(library: Library, facts: Facts, phase: StateId) -> Routine {
    let (mut compiler, mut steps) = (Compiler::new(library, 1, WINDOW.index() + 1), Vec::new());
    compiler.facts = facts;
    let mut is_passed_through = false;
    for (at, exit) in library.tables.exits(phase).enumerate() {
        steps.push(compiler.here());
        compiler.make_reachable();
        let Some(when) = &exit.when else { continue };
        let (value, next) = (compiler.constant(Value::from_count(at)), compiler.label());
        compiler.sentence(when.span, |this| this.with_only(&[], |this| this.branch(when, false, next)));
        compiler.emit(Op::Return { value });
        compiler.place(next);
        is_passed_through |= !compiler.is_reachable();
    }
    steps.push(compiler.here());
    compiler.make_reachable();
    // The moves of a phase that play hardly ever stops in are not worth compiling.
    let (unlisted, value) = (compiler.label(), compiler.constant(true));
    if !is_passed_through {
        compiler.if_true(Slot(0), true, unlisted);
        compiler.offers(&library.tables.offered);
        compiler.emit(Op::Return { value });
    }
    compiler.place(unlisted);
    let empty = compiler.empty;
    Routine { steps, ..compiler.returning(empty) }
}

/// A pick's routine is given its reason, and its candidates as a list and, if they have lanes of their own, as a mask.
pub(super) fn answer(library: Library, facts: Facts, answer: Answer) -> Routine {
    let (mut compiler, mut template) = Compiler::for_listing(library, facts, answer.operation());
    let (offering, span) = (Offering::new(library.tables, answer.operation()), compiler.span);
    if answer.operation() == OperationId::PICK {
        template[REASON] = Slot::at(REASON);
        compiler.list(CANDIDATES.index());
    }
    match answer {
        Answer::Cards if offering.by_id => compiler.candidates(&offering, template, Some((CARD, LIVE))),
        Answer::Cards => compiler.each_window(&offering, template, CARD, CANDIDATES),
        Answer::Values => compiler.each_element(CANDIDATES, span, &mut |this, value, _| {
            template[CARD] = value;
            this.candidates(&offering, template, None);
        }),
        _ => compiler.candidates(&offering, template, None),
    }
    let empty = compiler.empty;
    compiler.returning(empty)
}

impl<'a> Compiler<'a> {
    fn for_listing(library: Library<'a>, facts: Facts, operation: OperationId) -> (Compiler<'a>, Arguments) {
        let names = if operation == OperationId::PICK { LIVE.index() + 1 } else { 0 };
        let mut compiler = Compiler::new(library, names, WINDOW.index() + 1);
        (compiler.facts, compiler.span) = (facts, library.tables.schema().operations.span(operation));
        let mut template = [compiler.empty; _];
        template[parameter::ORIGINATOR] = compiler.constant(facts.deciding);
        (compiler, template)
    }

    fn domain(&self, offering: &Offering, position: usize) -> Vec<Value> {
        let players = self.facts.players.unwrap_or(self.game.schema().most_players);
        self.game.domain(offering.shape.operations[0], position, players)
    }

    /// The numbers of a range that is worked out in play.
    fn live_range(&mut self, offering: &Offering, template: Arguments, position: usize) -> Option<ListSlot> {
        let range = self.game.code().ranges.get(&(offering.shape.operations[0], position))?;
        Some(self.with_only(&template[..1], |this| this.collect(range)))
    }

    fn offers(&mut self, offered: &[OperationId]) {
        let mut template = [self.empty; _];
        template[parameter::ORIGINATOR] = self.constant(self.facts.deciding);
        for &operation in offered.iter().filter(|_| self.facts.phase != Some(StateId::END)).collect::<Vec<_>>() {
            let span = self.game.schema().operations.span(operation);
            self.sentence(span, |this| this.offer(&Offering::new(this.game, operation), template));
        }
    }

    fn offer(&mut self, offering: &Offering, template: Arguments) {
        let (game, shape) = (self.game, &offering.shape);
        let parameters = &game.schema().operations[shape.operations[0]];
        if !self.could_be_permitted(shape) {
            return;
        }
        self.emit(Op::NextOffer { operation: shape.operations[0] });
        if Some(shape.operations[0]) == game.schema().use_operation && offering.position == Some(CARD) {
            return self.offer_uses(offering, template);
        }
        let is_counted = |at: &usize| Some(*at) != offering.position || !parameters[*at].sort.one().is_item();
        let sizes = (1..parameters.len())
            .filter(is_counted)
            .map(|at| self.domain(offering, at).len().max(usize::from(parameters[at].has_live_range)));
        if sizes.fold(1, usize::saturating_mul) > limits::CANDIDATES {
            return self.emit(Op::TooManyMoves);
        }
        let tests =
            |link: &OperationId| [Role::Permit, Role::Limit].map(|role| game.rules.bucket(*link, role).game.len() + 2);
        let room = UNROLLED_TESTS / shape.operations.iter().flat_map(tests).sum::<usize>();
        let others: Vec<usize> = (1..parameters.len()).filter(|&at| Some(at) != offering.position).collect();
        self.combine(offering, template, &others, room);
    }

    /// Whether the phase and the seat leave any permission in play.
    fn could_be_permitted(&self, shape: &Shape) -> bool {
        let (game, mut trial) = (self.game, Compiler::new(self.library, 0, 0));
        trial.facts = self.facts;
        let mut may_hold = |id: &RuleId| {
            let mut guards = game.code().rules[*id].about.conjuncts().iter().filter(|test| test.registers() == 0);
            guards.all(|test| {
                test.reads_locals() || trial.fold(test, 0, Value::EMPTY).is_none_or(|truth| truth == Value::TRUE)
            })
        };
        shape.operations.iter().map(|&link| game.rules.bucket(link, Role::Permit)).any(|bucket| {
            bucket.game.iter().any(&mut may_hold)
                || game.schema().rewords && bucket.varies()
                || bucket.varying.iter().any(&mut may_hold)
        })
    }

    /// Goes through every combination of the arguments at `positions`, the last changing fastest.
    fn combine(&mut self, offering: &Offering, mut template: Arguments, positions: &[usize], room: usize) {
        let [position, later @ ..] = positions else { return self.spread(offering, template) };
        let (sort, span) = (self.game.schema().operations[offering.shape.operations[0]][*position].sort, self.span);
        let values = match sort {
            _ if let Some(range) = self.live_range(offering, template, *position) => range,
            Sort::Item(_) => {
                let unknown = positions.iter().chain(&offering.position).fold(0, |all, at| all | 1 << at);
                self.permitted_cards(offering, template, *position, unknown)
            }
            Sort::Entry => {
                let list = self.listed(ListSource::Stack, self.empty);
                self.emit(Op::Sort { list });
                list
            }
            _ => match self.domain(offering, *position) {
                few if few.len() <= room.min(LANES) => {
                    for &value in &few {
                        template[*position] = self.constant(value);
                        self.sentence(span, |this| this.combine(offering, template, later, room / few.len()));
                    }
                    return;
                }
                many => self.listed(ListSource::Constants(many.into()), self.empty),
            },
        };
        self.each_element(values, span, &mut |this, value, _| {
            template[*position] = value;
            this.combine(offering, template, later, room);
        });
    }

    fn spread(&mut self, offering: &Offering, template: Arguments) {
        let (Some(position), shape) = (offering.position, &offering.shape) else {
            return self.candidates(offering, template, None);
        };
        if !self.could_permit(offering, template, position) {
            return;
        }
        let last = shape.operations.len() - 1;
        // A card outside a move's source could only be refused, so it is not looked at.
        let has_source = shape.operations[last] == OperationId::MOVE
            && shape.following(last, 1 << position) >> parameter::SOURCE & 1 == 0;
        let source =
            has_source.then(|| self.arguments_at(shape, template, last, 1 << parameter::SOURCE)[parameter::SOURCE]);
        if offering.by_id {
            let all = self.lanes(Lanes::MAX.checked_shr((LANES - self.game.schema().items.len()) as u32).unwrap_or(0));
            let open = self.open_lanes(all);
            let live = source.map_or(all, |zone| self.compute_lanes(open, |to| Op::ZoneLanes { to, zone, live: all }));
            return self.candidates(offering, template, Some((position, live)));
        }
        let values = match source {
            Some(zone) => {
                let (list, most) = (self.temporary_list(), self.constant(Value::from_count(limits::ITEMS)));
                self.emit(Op::AppendCards { list, zone, most });
                self.emit(Op::Sort { list });
                list
            }
            None if self.game.schema().operations[shape.operations[0]][position].sort.one().is_item() => {
                self.permitted_cards(offering, template, position, 1 << position)
            }
            None if let Some(range) = self.live_range(offering, template, position) => range,
            None => self.listed(ListSource::Constants(self.domain(offering, position).into()), self.empty),
        };
        self.each_window(offering, template, position, values);
    }

    /// Whether any permission can match, given those of the arguments that are constants.
    fn could_permit(&self, offering: &Offering, template: Arguments, position: usize) -> bool {
        let mut trial = Compiler::new(self.library, 1, WINDOW.index() + 1);
        trial.facts = self.facts;
        let template = template.map(|slot| self.known(slot).map_or(Slot(0), |value| trial.constant(value)));
        trial.match_chain(offering, template, Some((position, Slot(0))), Role::Permit) != Coverage::None
    }

    /// Tries each card with its own labels, since a game may have as many labels as cards.
    fn offer_uses(&mut self, offering: &Offering, mut template: Arguments) {
        let pairs = self.permitted_cards(offering, template, CARD, offering.unknown(self.game, CARD));
        let cards = self.temporary_list();
        self.emit(Op::PairLabels { list: pairs });
        let body = |this: &mut Self, _| {
            template[EFFECT] = this.temporary();
            this.each_window(offering, template, CARD, cards);
            template[EFFECT]
        };
        self.repeat(body, |cursor, label, to| Op::NextLabel { label, cursor, pairs, cards, to });
    }

    /// Where a lane cannot be an id, takes the values a run at a time.
    fn each_window(&mut self, offering: &Offering, template: Arguments, position: usize, list: ListSlot) {
        self.list(WINDOW.index());
        let body = |this: &mut Self, _| {
            let live = this.temporary();
            this.candidates(offering, template, Some((position, live)));
            live
        };
        self.repeat(body, |cursor, live, to| Op::NextWindow { live, cursor, list, to });
    }

    /// Matches the permissions, then the other rules against the candidates that one permits, and classifies those.
    fn candidates(&mut self, offering: &Offering, template: Arguments, mut spread: Option<(usize, Slot)>) {
        let (shape, none, one) = (&offering.shape, self.label(), self.lanes(1));
        if let Some((_, live)) = spread.filter(|_| offering.by_id) {
            self.unless_any(live, none);
        }
        self.matched_lanes = 0;
        if shape.operations[0].belongs_to_effects() {
            let lanes = spread.map_or(one, |(_, live)| live);
            self.emit(Op::Match { level: 0, rule: BuiltIn::Answer.id(), lanes });
        } else {
            match (self.match_chain(offering, template, spread, Role::Permit), &mut spread) {
                (Coverage::None, _) => self.jump(none),
                (Coverage::Some, None) => self.emit(Op::IfNoMatch { to: none }),
                (Coverage::Some, Some((_, live))) => {
                    self.emit(Op::IfNoMatch { to: none });
                    *live = self.compute_lanes(self.matched_lanes, |to| Op::Matched { to });
                }
                (Coverage::All, _) => {}
            }
        }
        if self.is_reachable() {
            self.match_chain(offering, template, spread, Role::Limit);
            if spread.is_none() {
                self.match_nothing_to_move(shape, template);
            }
            let (position, live) = spread.unwrap_or((0, one));
            let template = Link { operation: shape.operations[0], arguments: template };
            let offer = Candidates { template, position, by_id: offering.by_id, stand_alone: offering.stand_alone };
            self.emit(Op::Classify { live, offer: offer.into() });
        }
        self.place(none);
    }

    fn match_chain(
        &mut self,
        offering: &Offering,
        template: Arguments,
        spread: Option<(usize, Slot)>,
        role: Role,
    ) -> Coverage {
        let mut coverage = Coverage::None;
        for (level, &operation) in offering.shape.operations.iter().enumerate() {
            if !self.game.rules.bucket(operation, role).is_used && (operation, role) != (OperationId::MOVE, Role::Limit)
            {
                continue;
            }
            let sieve = spread.map(|(position, _)| offering.shape.sieve(template, position, offering.by_id, level));
            let arguments =
                self.arguments_at(&offering.shape, template, level, !sieve.as_ref().map_or(0, Sieve::varying));
            let one = self.one(Link { operation, arguments }, level);
            let subjects = Subjects { live: spread.map_or(one.live, |(_, live)| live), sieve: sieve.as_ref(), ..one };
            coverage = coverage.max(self.match_rules(Query::all(role, Cause::Choice), subjects));
        }
        coverage
    }

    fn match_nothing_to_move(&mut self, shape: &Shape, template: Arguments) {
        let (last, has_card) = (shape.operations.len() - 1, self.label());
        if shape.operations[last] == OperationId::MOVE {
            let card = self.arguments_at(shape, template, last, ALL_ARGUMENTS & 1 << CARD)[CARD];
            self.if_equal(card, self.empty, false, has_card);
            let links = vec![Link { operation: shape.operations[0], arguments: template }];
            let site = Site { links, level: 0, cause: Cause::Choice, circumstances: None }.into();
            self.emit(Op::MatchNothingToMove { site });
        }
        self.place(has_card);
    }
}
