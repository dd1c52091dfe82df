//! Deals a game that one seat could not tell from the real one. What comes out depends on the seat's knowledge and on
//! the generator that it is given, and not on where the hidden cards really are.

use cardlaw_lang::ids::*;
use cardlaw_lang::program::*;
use cardlaw_lang::value::Value;
use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashMap;

use crate::position::{Position, Solver};
use crate::state::{Action, Frame, Kept, Knowledge, Rng, State};
use crate::tables::Parts;
use crate::vm::Game;

/// Each unknown card, with the one that takes its place.
type Successors = FxHashMap<ItemId, ItemId>;

fn succeed(value: Value, successors: &Successors) -> Value {
    value.item().and_then(|item| successors.get(&item).copied()).map_or(value, Value::from)
}

impl Position {
    /// An imagined position, which keeps no log, and what each of `moves` comes to in it. Gives nothing if what was
    /// imagined for the secret part of the running effect does not lead back to this decision.
    pub(crate) fn determinize(
        &self,
        solver: &mut Solver,
        rng: &mut Rng,
        moves: &[Action],
    ) -> Option<(Position, Vec<Action>)> {
        let (seat, round) = (
            self.deciding(),
            self.state.knowledge.as_ref().and_then(|knowledge| knowledge.secret_round(self.deciding())),
        );
        let mut state = solver.meter().copy_state(round.map_or(&*self.state, |round| &round.start));
        let successors = state.redeal(&self.game, seat, rng);
        let imagined = |action: &Action| Action {
            arguments: action.arguments.map(|value| succeed(value, &successors)),
            ..*action
        };
        let mut position = Position { game: self.game.clone(), state, moves: Vec::new(), log: None };
        position.run(solver, |machine| machine.close_question());
        let mut answers = round
            .iter()
            .flat_map(|round| &round.answers)
            .filter(|(answer, is_secret)| !is_secret || answer.player() == Some(seat));
        while round.is_some() && !position.moves.is_empty() {
            let is_unknown = position.deciding() != seat && position.state.question.as_ref()?.in_secret;
            let answer = match is_unknown {
                true => position.moves[rng.below(position.moves.len())],
                false if let Some((answer, _)) = answers.next() => {
                    Some(imagined(answer)).filter(|answer| position.moves.contains(answer))?
                }
                false => break,
            };
            position.play(solver, answer);
        }
        Some((position, moves.iter().map(imagined).collect()))
    }
}

impl State {
    fn redeal(&mut self, game: &Game, seat: Seat, rng: &mut Rng) -> Successors {
        let knowledge = self.knowledge.take().unwrap_or_default();
        (self.rng, self.world.keeps_pasts) = (rng.offshoot(), game.reads_pasts);
        self.forget_secrets(game, seat, &knowledge);
        let stand_ins = self.create_afresh(game, seat, &knowledge, rng);
        let (schema, by_name) = (game.schema(), |item: &ItemId| (game.schema().card_of(*item), *item));
        let pools = pools(schema, seat, &knowledge);
        let is_known = |state: &State, item: ItemId| state.sees(game, seat, item) || knowledge.of(item).zone.has(seat);
        let mut unknown: Vec<ItemId> = self.world.items(game).filter(|&item| !is_known(self, item)).collect();
        // A place is told from the others of its zone only by what refers to it.
        let mut mentions = FxHashMap::default();
        for (order, item) in self.values_mut().filter_map(|value| value.item()).enumerate() {
            mentions.entry(item).or_insert(order);
        }
        let place = |item: &ItemId| (pools[self.world.location(*item).index()], self.world.location(*item));
        unknown.sort_by_key(|item| (place(item), mentions.get(item).copied().unwrap_or(usize::MAX)));
        let mut pairs = Vec::new();
        for places in unknown.chunk_by(|a, b| place(a).0 == place(b).0) {
            let mut cards = places.to_vec();
            cards.sort_by_key(by_name);
            rng.shuffle(&mut cards);
            pairs.extend(places.iter().copied().zip(cards));
        }
        let successors: Successors = pairs.iter().copied().collect();
        let is_placed = |item: ItemId| {
            let zone = self.world.location(item);
            schema.viewers(zone).has(seat)
                || knowledge.of(item).place.has(seat)
                || self.witnesses(game, item) == Seats::ALL
        };
        let new_order = |zone: ZoneId| {
            let loose = self.world.contents(game, zone).filter(|&item| !is_placed(item));
            let mut loose: Vec<ItemId> = loose.map(|item| successors.get(&item).copied().unwrap_or(item)).collect();
            loose.sort_by_key(by_name);
            rng.shuffle(&mut loose);
            let cards = self
                .world
                .contents(game, zone)
                .filter_map(|item| if is_placed(item) { Some(item) } else { loose.pop() });
            (zone, cards.collect::<Vec<_>>())
        };
        let is_closed =
            |&zone: &ZoneId| schema.is_leaf(zone) && !schema.viewers(zone).has(seat) && Some(zone) != schema.outside;
        for (zone, cards) in schema.zones.ids().filter(is_closed).map(new_order).collect::<Vec<_>>() {
            self.world.reorder(game, zone, cards.into_iter());
        }
        self.world.pass_on_pasts(game, &pairs);
        self.values_mut().for_each(|value| *value = succeed(*value, &successors));
        self.start_afresh(game, &pairs);
        let of_stand_ins = stand_ins.iter().map(|(&old, new)| (old, successors.get(new).copied().unwrap_or(*new)));
        of_stand_ins.collect::<Vec<_>>().into_iter().chain(successors).collect()
    }

    /// Puts a new item in the place of each that was created as a card which the seat cannot know. It is any of the
    /// cards that the game creates there.
    fn create_afresh(&mut self, game: &Game, seat: Seat, knowledge: &Knowledge, rng: &mut Rng) -> Successors {
        let (mut pairs, Some(outside)) = (Vec::new(), game.schema().outside) else { return Successors::default() };
        for veiled in knowledge.veiled.iter().filter(|veiled| veiled.seats.has(seat)) {
            let (old, zone) = (veiled.item, self.world.location(veiled.item));
            if zone == outside || self.sees(game, seat, old) {
                continue;
            }
            let cards = created_in(game, veiled.zone);
            let Some(new) = self.world.create(game, cards[rng.below(cards.len())]) else { break };
            let owner = self.world.property(game, PropertyId::OWNER, old.into());
            self.world.place(game, new, zone, Some(old));
            self.world.set_property(game, PropertyId::OWNER, new.into(), owner);
            pairs.push((old, new));
        }
        let stand_ins: Successors = pairs.iter().copied().collect();
        if !pairs.is_empty() {
            self.world.pass_on_pasts(game, &pairs);
            self.values_mut().for_each(|value| *value = succeed(*value, &stand_ins));
            pairs.iter().for_each(|&(old, _)| self.world.place(game, old, outside, None));
        }
        stand_ins
    }

    /// What effects have done to a hidden card is hidden too, but for whose it is.
    fn start_afresh(&mut self, game: &Game, pairs: &[(ItemId, ItemId)]) {
        let owners: Vec<Value> =
            pairs.iter().map(|&(old, _)| self.world.property(game, PropertyId::OWNER, old.into())).collect();
        for (id, _) in game
            .schema()
            .properties
            .iter()
            .filter(|(id, property)| game.code().assigned[*id] && matches!(property.holder, Holder::Item(_)))
        {
            pairs.iter().for_each(|&(_, new)| self.world.reset(game, id, new.into()));
        }
        for (&(_, new), owner) in pairs.iter().zip(owners) {
            self.world.set_property(game, PropertyId::OWNER, new.into(), owner);
        }
        self.looked.retain(|(card, _)| pairs.iter().all(|(old, _)| old != card));
    }

    /// A secret value is taken to be as it started, and a secret rule not to be there.
    fn forget_secrets(&mut self, game: &Game, seat: Seat, knowledge: &Knowledge) {
        let is_closed = |(id, property): &(PropertyId, &Property)| {
            game.code().assigned[*id] && property.visibility != Visibility::Everyone
        };
        for (id, property) in game.schema().properties.iter().filter(is_closed) {
            for holder in self.world.holders(game, property.holder) {
                if !self.readers(game, id, holder).has(seat) {
                    self.world.reset(game, id, holder);
                }
            }
        }
        self.world.added.retain(|added| added.seen_by.has(seat));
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
        let waiting = self
            .waiting
            .iter_mut()
            .flat_map(|firing| firing.registers.iter_mut().chain(firing.kept.iter_mut().flat_map(Kept::values_mut)));
        running.chain(lists.flatten()).chain(waiting).chain(self.world.values_mut())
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
        Step::Perform(Call { repetition: Repetition::Create(card, _), arguments, .. }) => {
            may_lead_there(&arguments[parameter::DESTINATION]).then_some(*card)
        }
        _ => None,
    };
    let mut cards: Vec<usize> = game.code().steps().filter_map(card).collect();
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
