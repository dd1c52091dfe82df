//! Deals a game that one seat could not tell from the real one. What comes out depends on the seat's knowledge and on
//! the generator that it is given, and not on where the hidden cards really are.

use cardlaw_lang::ids::*;
use cardlaw_lang::program::*;
use cardlaw_lang::value::Value;
use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashMap;

use super::fitting::fit;
use crate::position::{Position, Solver};
use crate::state::{Action, Captured, Frame, Knowledge, Rng, SecretRound, SecretlyCreated, State, intersection};
use crate::tables::Parts;
use crate::vm::{Game, HeldState};

/// By zone and card, whether the play so far lets an unknown card there be that one.
pub type Possibilities = FxHashMap<ZoneId, Vec<bool>>;

/// Each unknown card's replacement, by its index. It grows as it is written to.
#[derive(Default)]
struct Successors(Vec<Option<ItemId>>);

impl Successors {
    fn of(&self, item: ItemId) -> ItemId {
        self.0.get(item.index()).copied().flatten().unwrap_or(item)
    }

    fn of_value(&self, value: Value) -> Value {
        value.item().map_or(value, |item| self.of(item).into())
    }

    fn of_action(&self, action: &Action) -> Action {
        Action { arguments: action.arguments.map(|value| self.of_value(value)), ..*action }
    }

    fn extend(&mut self, pairs: &[(ItemId, ItemId)]) {
        let count = pairs.iter().map(|(old, _)| old.index() + 1).max().unwrap_or(0);
        self.0.resize(self.0.len().max(count), None);
        pairs.iter().for_each(|&(old, new)| self.0[old.index()] = Some(new));
    }
}

/// Cards that could be one another.
struct Pool {
    /// As they stand.
    places: Vec<ItemId>,
    /// By name.
    cards: Vec<ItemId>,
    /// By place, the cards that could lie there, if anything is known of it.
    could_be: Vec<Option<Vec<bool>>>,
}

/// What a seat does not know of one state.
struct Unknowns {
    pools: Vec<Pool>,
    /// Each zone that the seat cannot see, with its cards from the top down, and whether the seat knows each one's place.
    zones: Vec<(ZoneId, Vec<(ItemId, bool)>)>,
}

/// Deals games for one seat. What is the same for them all is worked out once.
pub struct Dealer<'p> {
    position: &'p Position,
    seat: Seat,
    possibilities: Possibilities,
    round: Option<&'p SecretRound>,
    /// Without the seat's knowledge, or anything that is kept secret from it.
    state: State,
    knowledge: Box<Knowledge>,
    /// Absent if created cards are to be replaced first, which each deal does for itself.
    unknowns: Option<Unknowns>,
}

impl<'p> Dealer<'p> {
    pub fn new(position: &'p Position, seat: Seat, possibilities: Possibilities) -> Dealer<'p> {
        let game = &*position.game;
        let round = position.state.knowledge.as_ref().and_then(|knowledge| knowledge.secret_round(seat));
        let mut state = round.map_or(&*position.state, |round| &round.start).clone();
        let knowledge = state.knowledge.take().unwrap_or_default();
        (state.world.keeps_pasts, state.luck, state.draws) = (game.reads_pasts, None, None);
        state.forget_secrets(game, seat, &knowledge);
        let is_settled = knowledge.secretly_created.iter().all(|card| !card.seats.has(seat));
        let unknowns = is_settled.then(|| state.unknowns(game, seat, &knowledge, &possibilities));
        Dealer { position, seat, possibilities, round, state, knowledge, unknowns }
    }

    fn deal(&self, solver: &mut Solver, rng: &mut Rng) -> (HeldState, Successors) {
        let (game, seat) = (&self.position.game, self.seat);
        let mut state = solver.meter().copy_state(&self.state);
        state.rng = rng.offshoot();
        let stand_ins = state.create_afresh(game, seat, &self.knowledge, rng);
        let mut successors = match &self.unknowns {
            Some(unknowns) => state.redeal(game, unknowns, rng),
            None => {
                let unknowns = state.unknowns(game, seat, &self.knowledge, &self.possibilities);
                state.redeal(game, &unknowns, rng)
            }
        };
        for (old, new) in stand_ins {
            if successors.of(old) == old {
                successors.extend(&[(old, successors.of(new))]);
            }
        }
        (state, successors)
    }

    /// An imagined game between two effects, whose moves are yet to be listed.
    pub fn unlisted(&self, solver: &mut Solver, rng: &mut Rng) -> Position {
        Position { game: self.position.game.clone(), state: self.deal(solver, rng).0, moves: Vec::new(), log: None }
    }

    /// An imagined position, which keeps no log, and what each of `moves` comes to in it. Gives nothing if what was
    /// imagined for the secret part of the running effect does not lead back to this decision, which is the seat's.
    pub fn determinize(&self, solver: &mut Solver, rng: &mut Rng, moves: &[Action]) -> Option<(Position, Vec<Action>)> {
        let (state, successors) = self.deal(solver, rng);
        let position = Position { game: self.position.game.clone(), state, moves: Vec::new(), log: None };
        let position = self.bring_to_decision(position, &successors, solver, rng)?;
        Some((position, moves.iter().map(|action| successors.of_action(action)).collect()))
    }

    /// The same, in a game that goes on keeping its log and what the seats know. The log so far is the real game's.
    pub fn redeal(&self, solver: &mut Solver, rng: &mut Rng) -> Option<Position> {
        let (mut state, successors) = self.deal(solver, rng);
        let knowledge =
            self.knowledge.after_redeal(self.seat, state.world.seats().collect(), |item| successors.of(item));
        (state.knowledge, state.world.keeps_pasts) = (Some(Box::new(knowledge)), true);
        let position =
            Position { game: self.position.game.clone(), state, moves: Vec::new(), log: self.position.log.clone() };
        self.bring_to_decision(position, &successors, solver, rng)
    }

    fn bring_to_decision(
        &self,
        mut position: Position,
        successors: &Successors,
        solver: &mut Solver,
        rng: &mut Rng,
    ) -> Option<Position> {
        let (seat, round) = (self.seat, self.round);
        position.run(solver, |machine| machine.close_question());
        let mut answers = round
            .iter()
            .flat_map(|round| &round.answers)
            .filter(|(answer, is_secret)| !is_secret || answer.player() == Some(seat))
            .peekable();
        while round.is_some() && !position.moves.is_empty() {
            let is_unknown = position.deciding() != seat && position.state.question.as_ref()?.in_secret;
            let answer = match is_unknown {
                true if position.deciding() == self.position.deciding() && answers.peek().is_none() => break,
                true => position.moves[rng.below(position.moves.len())],
                false if let Some((answer, _)) = answers.next() => {
                    Some(position.by_place(successors.of_action(answer)))
                        .filter(|answer| position.moves.contains(answer))?
                }
                false => break,
            };
            position.play(solver, answer);
        }
        Some(position)
    }
}

impl State {
    fn unknowns(&mut self, game: &Game, seat: Seat, knowledge: &Knowledge, possibilities: &Possibilities) -> Unknowns {
        let (schema, pools) = (game.schema(), pools(game.schema(), seat, knowledge));
        let is_known = |state: &State, item: ItemId| state.sees(game, seat, item) || knowledge.of(item).zone.has(seat);
        let mut unknown: Vec<ItemId> = self.world.items(game).filter(|&item| !is_known(self, item)).collect();
        // A place is told from the others of its zone only by what refers to it.
        let mut mentions = FxHashMap::default();
        for (order, item) in self.values_mut().filter_map(|value| value.item()).enumerate() {
            mentions.entry(item).or_insert(order);
        }
        let place = |item: &ItemId| (pools[self.world.location(*item).index()], self.world.location(*item));
        let told = |&item: &ItemId| Some((item, knowledge.could_be(item, |seats| seats.has(seat))?));
        let hints: FxHashMap<_, _> = unknown.iter().filter_map(told).collect();
        // Those that the seat has been told of come first, from the top down.
        let depth = |&item: &ItemId| {
            let mut cards = self.world.contents(game, self.world.location(item));
            hints.get(&item).and_then(|_| cards.position(|other| other == item)).unwrap_or(usize::MAX)
        };
        unknown
            .sort_by_cached_key(|item| (place(item), depth(item), mentions.get(item).copied().unwrap_or(usize::MAX)));
        let could_be = |item: &ItemId| {
            let known = hints.get(item).into_iter().chain(possibilities.get(&self.world.location(*item)));
            known.cloned().reduce(|a, b| intersection(&a, &b))
        };
        let pool = |places: &[ItemId]| {
            let mut cards = places.to_vec();
            sort_by_name(schema, &mut cards);
            Pool { places: places.to_vec(), cards, could_be: places.iter().map(could_be).collect() }
        };
        let is_placed = |item: ItemId| {
            let zone = self.world.location(item);
            schema.viewers(zone).has(seat) && (!self.world.is_face_down(game, item) || schema.peekers(zone).has(seat))
                || hints.contains_key(&item)
                || knowledge.of(item).place.has(seat)
                || self.witnesses(game, item) == Seats::ALL
        };
        let layout =
            |zone: ZoneId| (zone, self.world.contents(game, zone).map(|item| (item, is_placed(item))).collect());
        let is_open = |zone: ZoneId| {
            schema.viewers(zone).has(seat)
                && !self.world.contents(game, zone).any(|item| self.world.is_face_down(game, item))
        };
        let is_closed = |&zone: &ZoneId| schema.is_leaf(zone) && !is_open(zone) && Some(zone) != schema.outside;
        Unknowns {
            pools: unknown.chunk_by(|a, b| place(a).0 == place(b).0).map(pool).collect(),
            zones: schema.zones.ids().filter(is_closed).map(layout).collect(),
        }
    }

    fn redeal(&mut self, game: &Game, unknowns: &Unknowns, rng: &mut Rng) -> Successors {
        let (mut pairs, mut successors, mut loose) = (Vec::new(), Successors::default(), Vec::new());
        for Pool { places, cards, could_be } in &unknowns.pools {
            loose.clone_from(cards);
            rng.shuffle(&mut loose);
            fit(game.schema(), could_be, &mut loose, rng);
            pairs.extend(places.iter().copied().zip(loose.drain(..)));
        }
        successors.extend(&pairs);
        let mut order = Vec::new();
        for (zone, cards) in &unknowns.zones {
            loose.extend(cards.iter().filter(|(_, is_placed)| !is_placed).map(|&(item, _)| successors.of(item)));
            sort_by_name(game.schema(), &mut loose);
            rng.shuffle(&mut loose);
            order.extend(
                cards
                    .iter()
                    .filter_map(|&(item, is_placed)| if is_placed { Some(successors.of(item)) } else { loose.pop() }),
            );
            self.world.reorder(game, *zone, order.drain(..));
        }
        self.world.pass_on_pasts(game, &pairs);
        self.values_mut().for_each(|value| *value = successors.of_value(*value));
        self.looked.iter_mut().for_each(|(card, _)| *card = successors.of(*card));
        self.start_afresh(game, &pairs);
        successors
    }

    /// Puts a new item in the place of each that was created as a card which the seat cannot know. It is any of the
    /// cards that the game creates there.
    fn create_afresh(
        &mut self,
        game: &Game,
        seat: Seat,
        knowledge: &Knowledge,
        rng: &mut Rng,
    ) -> Vec<(ItemId, ItemId)> {
        let is_unknown = |card: &&SecretlyCreated| {
            card.seats.has(seat)
                && Some(self.world.location(card.item)) != game.schema().outside
                && !self.sees(game, seat, card.item)
        };
        let guess = |card: &SecretlyCreated| {
            let cards = created_in(game, card.zone);
            (card.item, cards[rng.below(cards.len())])
        };
        let guesses: Vec<(ItemId, usize)> = knowledge.secretly_created.iter().filter(is_unknown).map(guess).collect();
        self.replace_items(game, &guesses)
    }

    /// Puts a new item in the place of each, made from the card at that place among those that the game creates. Gives the
    /// old ones with the new.
    pub(super) fn replace_items(&mut self, game: &Game, items: &[(ItemId, usize)]) -> Vec<(ItemId, ItemId)> {
        let (mut pairs, Some(outside)) = (Vec::new(), game.schema().outside) else { return Vec::new() };
        for &(old, card) in items {
            let Some(new) = self.world.create(game, card) else { break };
            self.world.place(game, new, self.world.location(old), Some(old));
            for id in [PropertyId::OWNER].into_iter().chain(game.schema().face_down) {
                self.world.set_property(game, id, new.into(), self.world.property(game, id, old.into()));
            }
            pairs.push((old, new));
        }
        if !pairs.is_empty() {
            let mut stand_ins = Successors::default();
            stand_ins.extend(&pairs);
            self.world.pass_on_pasts(game, &pairs);
            self.values_mut().for_each(|value| *value = stand_ins.of_value(*value));
            pairs.iter().for_each(|&(old, _)| self.world.place(game, old, outside, None));
        }
        pairs
    }

    /// What effects have done to a hidden card is hidden too, but for whose it is and which way up it lies.
    fn start_afresh(&mut self, game: &Game, pairs: &[(ItemId, ItemId)]) {
        let public = [PropertyId::OWNER].into_iter().chain(game.schema().face_down);
        let of_place = |id: PropertyId| pairs.iter().map(move |&(old, new)| (id, old, new));
        let kept: Vec<_> = public
            .flat_map(of_place)
            .map(|(id, old, new)| (id, new, self.world.property(game, id, old.into())))
            .collect();
        for (id, _) in game
            .schema()
            .properties
            .iter()
            .filter(|(id, property)| game.code().assigned[*id] && matches!(property.holder, Holder::Item(_)))
        {
            pairs.iter().for_each(|&(_, new)| self.world.reset(game, id, new.into()));
        }
        for (id, new, value) in kept {
            self.world.set_property(game, id, new.into(), value);
        }
    }

    /// A secret value is taken to be as it started, and a secret rule not to be there.
    fn forget_secrets(&mut self, game: &Game, seat: Seat, knowledge: &Knowledge) {
        let is_closed = |(id, property): &(PropertyId, &Property)| {
            game.code().assigned[*id] && property.visibility != Visibility::Everyone
        };
        for (id, property) in game.schema().properties.iter().filter(is_closed) {
            for holder in self.world.holders(game, property.holder) {
                if !self.world.readers(game, id, holder).has(seat) {
                    self.world.reset(game, id, holder);
                }
            }
        }
        self.world.added.retain(|added| added.seen_by.has(seat));
        // What was watched may be hidden, so an imagined game starts to watch afresh.
        self.world.watched.clear();
        let unseen: Vec<Value> =
            self.world.pasts().filter(|past| !past.seen_by.has(seat)).map(|past| past.item.into()).collect();
        if !unseen.is_empty() {
            self.values_mut().filter(|value| unseen.contains(value)).for_each(|value| *value = Value::EMPTY);
        }
        for tally in self.world.tallies.iter_mut().filter(|tally| knowledge.is_clouded(tally.counter, seat, false)) {
            tally.this_turn = if knowledge.is_clouded(tally.counter, seat, true) { 0 } else { tally.this_turn };
            tally.this_game = tally.this_turn;
        }
        self.world.changed(game, Parts::ALL);
    }

    fn values_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        fn named<'v, T>(
            all: &'v mut [T],
            frames: &'v [Frame],
            range: fn(&Frame) -> (u32, u32),
        ) -> impl Iterator<Item = &'v mut T> {
            let (mut rest, mut passed) = (all, 0);
            frames.iter().map(range).flat_map(move |(first, count)| {
                let (named, later) =
                    std::mem::take(&mut rest)[(first - passed) as usize..].split_at_mut(count as usize);
                (rest, passed) = (later, first + count);
                named
            })
        }
        let running = named(&mut self.slots, &self.frames, |frame| (frame.first_slot, frame.names));
        let lists = named(&mut self.lists, &self.frames, |frame| (frame.first_list, frame.named_lists));
        let waiting = self.waiting.iter_mut().flat_map(|firing| {
            firing.registers.iter_mut().chain(firing.kept.iter_mut().flat_map(Captured::values_mut))
        });
        running.chain(lists.flatten()).chain(waiting).chain(self.world.values_mut())
    }
}

/// The items that a game starts with are numbered in the order of their cards.
fn sort_by_name(schema: &Schema, items: &mut [ItemId]) {
    if schema.creatable.is_empty() {
        items.sort_unstable();
    } else {
        items.sort_unstable_by_key(|&item| (schema.card_of(item), item));
    }
}

/// The cards that some sentence may create in a zone, by their places among those that the game creates.
fn created_in(game: &Game, zone: ZoneId) -> Vec<usize> {
    let schema = game.schema();
    let may_lead_there = |destination: &Expr| match destination.kind {
        ExprKind::Constant(named) => named == zone.into(),
        ExprKind::Unary(Unary::Zone(kind), _) => kind == schema.zones[zone].kind,
        _ => true,
    };
    let card = |step: &Step| match step {
        Step::Perform(Call { repetition: Repetition::Create(made, _), arguments, .. })
            if may_lead_there(&arguments[parameter::DESTINATION]) =>
        {
            if let Made::Named(card) = *made {
                card..card + 1
            } else {
                0..schema.first_past
            }
        }
        _ => 0..0,
    };
    let mut cards: Vec<usize> = game.code().steps().flat_map(card).collect();
    cards.sort_unstable();
    cards.dedup();
    cards
}

/// By zone, the first of the zones whose unknown cards the seat cannot tell from its own.
fn pools(schema: &Schema, seat: Seat, knowledge: &Knowledge) -> Vec<usize> {
    let mut pools = UnionFind::<usize>::new(schema.zones.len());
    for ([source, destination], _) in knowledge.mingled.iter().filter(|(_, seats)| seats.has(seat)) {
        pools.union(source.index(), destination.index());
    }
    let (labels, mut firsts) = (pools.into_labeling(), FxHashMap::default());
    let first =
        |(zone, label): (usize, usize)| if knowledge.is_arranged { 0 } else { *firsts.entry(label).or_insert(zone) };
    labels.into_iter().enumerate().map(first).collect()
}
