//! Where the cards are. Each zone is a list linked through one flat array, so a move costs the same in any zone and
//! a copy of the state is a few `memcpy`s.

use std::sync::Arc;

use cardlaw_lang::ids::*;
use cardlaw_lang::program::Schema;
use cardlaw_lang::value::Value;

use super::World;
use crate::tables::{Lanes, Parts, Place, Tables};

#[derive(Clone, Copy, Debug)]
pub struct Placement {
    zone: ZoneId,
    above: Link,
    below: Link,
    last_controller: Option<Seat>,
    /// When it came into play, or, out of play, last moved.
    since: u64,
}

const LOOSE: Placement =
    Placement { zone: ZoneId::INPUT, above: Link(0), below: Link(0), last_controller: None, since: 0 };

#[derive(Clone, Copy, Debug)]
pub struct Pile {
    lanes: Lanes,
    top: Link,
    bottom: Link,
    count: u32,
    /// It never changes, but every move needs it, so it lies here.
    is_leaf: bool,
}

impl Pile {
    pub(super) fn new(place: &Place) -> Pile {
        Pile { lanes: 0, top: Link(0), bottom: Link(0), count: 0, is_leaf: place.is_leaf }
    }
}

/// An `Option<ItemId>` in four bytes.
#[derive(Clone, Copy, Debug, Default)]
struct Link(u32);

impl Link {
    #[inline]
    fn to(item: ItemId) -> Link {
        Link(item.0.wrapping_add(1))
    }

    #[inline]
    fn item(self) -> Option<ItemId> {
        self.0.checked_sub(1).map(ItemId)
    }

    /// Of a link that is known to lead somewhere.
    #[inline]
    fn surely(self) -> ItemId {
        ItemId(self.0.wrapping_sub(1))
    }
}

#[inline]
fn lane(item: ItemId) -> Lanes {
    // In a larger game the lanes are never read.
    Lanes::wrapping_shl(1, item.0)
}

/// Keeps the rarer case out of the loop that runs routines.
#[inline(never)]
fn outlined<T>(work: impl FnOnce() -> T) -> T {
    work()
}

impl World {
    pub(super) fn fill_input(&mut self, items: usize) {
        self.placements = vec![LOOSE; items];
        (0..items).rev().for_each(|item| self.links().link(ItemId::at(item), ZoneId::INPUT, None));
    }

    pub(super) fn add_placement(&mut self, zone: ZoneId) {
        self.placements.push(Placement { zone, ..LOOSE });
    }

    /// Gives the newest item its first place.
    pub(super) fn bring_in(&mut self, item: ItemId, zone: ZoneId) {
        self.links().link(item, zone, None);
    }

    #[inline]
    pub fn location(&self, item: ItemId) -> ZoneId {
        self.placements[item.index()].zone
    }

    #[inline]
    pub fn controller(&self, game: &Tables, item: ItemId) -> Option<Seat> {
        game.places[self.location(item)].owner
    }

    #[inline]
    pub fn last_controller(&self, item: ItemId) -> Option<Seat> {
        self.placements[item.index()].last_controller
    }

    #[inline]
    pub fn since(&self, item: ItemId) -> u64 {
        self.placements[item.index()].since
    }

    #[inline]
    pub fn is_in_play(&self, game: &Tables, item: ItemId) -> bool {
        game.places[self.location(item)].in_play
    }

    #[inline]
    fn piles<'a>(&'a self, game: &'a Tables, zone: ZoneId) -> impl DoubleEndedIterator<Item = &'a Pile> {
        game.schema().zones[zone].leaves.iter().map(|leaf| &self.piles[leaf.index()])
    }

    /// The card under this one, in the zone that it lies in.
    #[inline(always)]
    pub fn below(&self, item: ItemId) -> Option<ItemId> {
        self.placements[item.index()].below.item()
    }

    /// The card after `last` in a zone. `leaf` counts the zone's parts that have been entered, from 0.
    #[inline(always)]
    pub fn next_card(&self, game: &Tables, zone: Value, last: Value, leaf: &mut usize) -> Option<ItemId> {
        if let Some(below) = last.item().filter(|_| *leaf > 0).and_then(|last| self.below(last)) {
            return Some(below);
        }
        let leaves = &game.schema().zones[zone.zone()?].leaves;
        loop {
            let top = self.piles[leaves.get(*leaf)?.index()].top.item();
            *leaf += 1;
            if top.is_some() {
                return top;
            }
        }
    }

    /// The last of a zone's top `count` cards.
    pub fn deepest(&self, game: &Tables, zone: ZoneId, mut count: usize) -> Option<ItemId> {
        let mut last = None;
        for pile in self.piles(game, zone) {
            if count < pile.count as usize {
                let top = pile.top.item().filter(|_| count > 0);
                return top.map(|top| (1..count).fold(top, |item, _| self.below(item).unwrap_or(item))).or(last);
            }
            (count, last) = (count - pile.count as usize, pile.bottom.item().or(last));
        }
        last
    }

    pub fn note_former(&mut self, game: &Tables, card: ItemId, members: Arc<[Vec<Value>]>) {
        self.formers.resize(self.formers.len().max(card.index() + 1), None);
        self.formers[card.index()] = Some(members);
        self.changed(game, Parts::FORMERS);
    }

    /// Adds a zone's cards to a list from the top down, until it is `most` longer.
    #[inline]
    pub fn copy_contents(&self, game: &Tables, zone: ZoneId, mut most: usize, list: &mut Vec<Value>) {
        let placements = &self.placements[..];
        for pile in self.piles(game, zone) {
            let (count, mut next) = (most.min(pile.count as usize), pile.top);
            list.extend((0..count).map(move |_| {
                let item = next.surely();
                next = placements[item.index()].below;
                Value::from(item)
            }));
            most -= count;
        }
    }

    /// From the top down.
    #[inline]
    pub fn contents<'a>(&'a self, game: &'a Tables, zone: ZoneId) -> impl Iterator<Item = ItemId> + 'a {
        self.piles(game, zone)
            .flat_map(|pile| std::iter::successors(pile.top.item(), |item| self.placements[item.index()].below.item()))
    }

    #[inline(always)]
    pub fn count(&self, game: &Tables, zone: ZoneId) -> usize {
        if self.piles[zone.index()].is_leaf {
            return self.piles[zone.index()].count as usize;
        }
        outlined(|| self.piles(game, zone).map(|pile| pile.count as usize).sum())
    }

    #[inline(always)]
    pub fn top(&self, game: &Tables, zone: ZoneId) -> Option<ItemId> {
        if self.piles[zone.index()].is_leaf {
            return self.piles[zone.index()].top.item();
        }
        outlined(|| self.piles(game, zone).find_map(|pile| pile.top.item()))
    }

    #[inline]
    pub fn bottom(&self, game: &Tables, zone: ZoneId) -> Option<ItemId> {
        self.piles(game, zone).rev().find_map(|pile| pile.bottom.item())
    }

    /// Whether only further copies of their card lie between two in one zone.
    pub fn are_in_one_run(&self, schema: &Schema, a: ItemId, b: ItemId) -> bool {
        let below = |item: &ItemId| {
            self.placements[item.index()].below.item().filter(|&next| schema.card_of(next) == schema.card_of(a))
        };
        // From both at once, so that the cost follows the distance between them.
        let [mut from_a, mut from_b] = [a, b].map(Some);
        while from_a.or(from_b).is_some() && from_a != Some(b) && from_b != Some(a) {
            [from_a, from_b] = [from_a, from_b].map(|item| item.as_ref().and_then(below));
        }
        from_a.or(from_b).is_some()
    }

    /// Its cards, in a game where each has a lane of its own.
    #[inline(always)]
    pub fn lanes(&self, game: &Tables, zone: ZoneId) -> Lanes {
        if self.piles[zone.index()].is_leaf {
            return self.piles[zone.index()].lanes;
        }
        outlined(|| self.piles(game, zone).fold(0, |lanes, pile| lanes | pile.lanes))
    }

    /// Whether any of these zones, a bit each, has a card.
    #[inline(always)]
    pub fn occupies(&self, zones: u64) -> bool {
        self.occupied & zones != 0
    }

    #[inline(always)]
    pub fn is_within(&self, game: &Tables, inner: Value, outer: Value) -> bool {
        let (Some(inner), Some(outer)) = (inner.zone(), outer.zone()) else { return false };
        inner == outer || !self.piles[outer.index()].is_leaf && outlined(|| game.schema().is_within(inner, outer))
    }

    /// Whether a move takes a card from right where it lies to another single zone.
    #[inline(always)]
    pub fn is_sound_move(&self, card: Value, source: Value, destination: Value) -> bool {
        card.item().is_some_and(|card| source == self.location(card).into() && source != destination)
            && destination.zone().is_some_and(|zone| self.piles[zone.index()].is_leaf)
    }

    /// Puts `item` on top of `zone`, or right under the card `under` if that is there.
    #[inline(always)]
    pub fn place(&mut self, game: &Tables, item: ItemId, zone: ZoneId, under: Option<ItemId>) {
        if self.keeps_pasts {
            self.note_move(game, item, zone);
        }
        let mut links = self.links();
        links.unlink(item);
        links.link(item, zone, under.filter(|&under| under != item && links.placements[under.index()].zone == zone));
        self.note_moves(game);
    }

    /// Puts different cards in a zone, each under the one before. The first goes where [`World::place`] would put it.
    #[inline(always)]
    pub fn place_all(&mut self, game: &Tables, cards: &[Value], zone: ZoneId, under: Option<ItemId>) {
        let cards = cards.iter().filter_map(|card| card.item());
        if self.keeps_pasts {
            cards.clone().for_each(|card| self.note_move(game, card, zone));
        }
        let mut under = under.filter(|&under| self.location(under) == zone);
        let mut links = self.links();
        for card in cards {
            links.unlink(card);
            links.link(card, zone, under.replace(card));
        }
        self.note_moves(game);
    }

    /// Puts the top card of a single zone on each of some others in turn, so many times round. It must hold enough.
    pub fn deal(&mut self, game: &Tables, pile: ZoneId, hands: &[Value], rounds: usize) {
        let hands = (0..rounds).flat_map(|_| hands.iter().filter_map(|hand| hand.zone()));
        if self.keeps_pasts {
            let mut next = self.piles[pile.index()].top;
            for hand in hands.clone() {
                self.note_move(game, next.surely(), hand);
                next = self.placements[next.surely().index()].below;
            }
        }
        let mut links = self.links();
        hands.for_each(|hand| {
            let card = links.piles[pile.index()].top.surely();
            links.unlink(card);
            links.link(card, hand, None);
        });
        self.note_moves(game);
    }

    /// A game that looks at each move has marked its two zones already.
    #[inline(always)]
    fn note_moves(&mut self, game: &Tables) {
        if !game.reads_pasts {
            self.changed(game, Parts::ZONES);
        }
    }

    /// All that follows from a card's move, but for where it lies.
    #[inline(never)]
    fn note_move(&mut self, game: &Tables, item: ItemId, zone: ZoneId) {
        let (source, Place { owner, in_play: is_in_play, .. }) = (self.location(item), game.places[zone]);
        let was_in_play = game.places[source].in_play;
        self.changed(game, game.places[source].part | game.places[zone].part);
        let is_unknown = self.added.is_empty() && self.entries.is_empty() && self.aims.is_empty();
        let may_forget = !is_unknown || !game.storage.resets.is_empty() || game.schema().has_new_objects;
        if may_forget && !game.schema().keeps_object(source, zone) {
            self.start_afresh(game, item);
        }
        self.note_arrival(game, item, owner, was_in_play, is_in_play);
    }

    /// Puts a card in play with its values as they are, to see what the layers would make of it.
    pub fn try_out(&mut self, game: &Tables, item: ItemId, zone: ZoneId) {
        self.note_arrival(game, item, game.places[zone].owner, false, true);
        let mut links = self.links();
        links.unlink(item);
        links.link(item, zone, None);
        self.changed(game, Parts::ALL);
    }

    #[inline(always)]
    fn note_arrival(&mut self, game: &Tables, item: ItemId, owner: Option<Seat>, was_in_play: bool, is_in_play: bool) {
        let (now, placement) = (self.tick(), &mut self.placements[item.index()]);
        placement.last_controller = owner.or(placement.last_controller);
        if !(was_in_play && is_in_play) {
            placement.since = now;
        }
        if was_in_play != is_in_play {
            self.note_in_play(game, item, is_in_play);
        }
    }

    #[inline(never)]
    fn note_in_play(&mut self, game: &Tables, item: ItemId, is_in_play: bool) {
        match game.rules.may_have_text(game.schema().card_of(item)) {
            true if is_in_play => {
                self.in_play.push(item);
                self.bits_in_play |= game.rules.general_bits[game.schema().card_of(item)];
            }
            true => {
                self.in_play.retain(|&other| other != item);
                self.gather_bits(game);
            }
            false => {}
        }
    }

    fn gather_bits(&mut self, game: &Tables) {
        self.bits_in_play =
            self.in_play.iter().fold(0, |all, &item| all | game.rules.general_bits[game.schema().card_of(item)]);
    }

    /// Makes a card the newest, where it lies.
    pub fn renew(&mut self, game: &Tables, item: ItemId) {
        self.placements[item.index()].since = self.tick();
        if let Some(at) = self.in_play.iter().position(|&other| other == item) {
            self.in_play[at..].rotate_left(1);
        }
        self.changed(game, game.places[self.location(item)].part);
    }

    /// Gives each second card the age and past of the first, whose place it has taken.
    pub fn pass_on_pasts(&mut self, game: &Tables, successors: &[(ItemId, ItemId)]) {
        let pasts: Vec<Placement> = successors.iter().map(|(old, _)| self.placements[old.index()]).collect();
        for (&(_, new), Placement { since, last_controller, .. }) in successors.iter().zip(pasts) {
            self.placements[new.index()] = Placement { since, last_controller, ..self.placements[new.index()] };
            self.formers.get_mut(new.index()).into_iter().for_each(|former| *former = None);
        }
        let has_text =
            |&item: &ItemId| self.is_in_play(game, item) && game.rules.may_have_text(game.schema().card_of(item));
        let mut in_play: Vec<ItemId> = self.items(game).filter(has_text).collect();
        in_play.sort_by_key(|&item| self.since(item));
        self.in_play = in_play;
        self.gather_bits(game);
        self.changed(game, Parts::ZONES | Parts::FORMERS);
    }

    /// Gives a zone's cards this order, top first.
    pub fn reorder(&mut self, game: &Tables, zone: ZoneId, order: impl DoubleEndedIterator<Item = ItemId>) {
        self.piles[zone.index()] = Pile::new(&game.places[zone]);
        self.occupied &= !1u64.wrapping_shl(zone.0);
        let mut links = self.links();
        order.rev().for_each(|item| links.link(item, zone, None));
        self.changed(game, game.places[zone].part);
    }

    #[inline(always)]
    fn links(&mut self) -> Links<'_> {
        Links { placements: &mut self.placements, piles: &mut self.piles, occupied: &mut self.occupied }
    }
}

/// The parts of a world that a move rewrites, as slices, so that their bounds are read once.
struct Links<'w> {
    placements: &'w mut [Placement],
    piles: &'w mut [Pile],
    occupied: &'w mut u64,
}

impl Links<'_> {
    #[inline(always)]
    fn unlink(&mut self, item: ItemId) {
        let Placement { zone, above, below, .. } = self.placements[item.index()];
        let pile = &mut self.piles[zone.index()];
        pile.count = pile.count.wrapping_sub(1);
        if pile.count == 0 {
            *self.occupied &= !1u64.wrapping_shl(zone.0);
        }
        pile.lanes ^= lane(item);
        *above.item().map_or(&mut pile.top, |above| &mut self.placements[above.index()].below) = below;
        *below.item().map_or(&mut pile.bottom, |below| &mut self.placements[below.index()].above) = above;
    }

    #[inline(always)]
    fn link(&mut self, item: ItemId, zone: ZoneId, under: Option<ItemId>) {
        let pile = &mut self.piles[zone.index()];
        pile.count = pile.count.wrapping_add(1);
        if pile.count == 1 {
            *self.occupied |= 1u64.wrapping_shl(zone.0);
        }
        pile.lanes |= lane(item);
        let above = under.map_or(&mut pile.top, |above| &mut self.placements[above.index()].below);
        let below = std::mem::replace(above, Link::to(item));
        *below.item().map_or(&mut pile.bottom, |below| &mut self.placements[below.index()].above) = Link::to(item);
        let placement = &mut self.placements[item.index()];
        (placement.zone, placement.above, placement.below) = (zone, under.map_or(Link(0), Link::to), below);
    }
}
