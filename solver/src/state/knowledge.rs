//! Which cards each seat has kept track of.
//!
//! What a seat still knows must depend only on what it saw. So when a card that it cannot follow leaves a hidden zone,
//! it loses track of every card there that might have been the one: remembering that the ace is still in a hand would
//! tell that the ace was not played.

use std::sync::Arc;

use cardlaw_lang::ids::*;
use cardlaw_lang::program::*;

use crate::state::{Action, State, World};
use crate::tables::Tables;

#[derive(Clone, Debug, Default)]
pub struct Knowledge {
    /// By item. It grows as it is written to.
    cards: Vec<Known>,
    /// A zone of whose cards nobody knows anything, so that dealing it out need not go through it for each card.
    unknown_zone: Option<ZoneId>,
    /// The cards picked in the running effect, and when. One that arrived later was no candidate.
    picked: Vec<(ItemId, u64)>,
    /// The counts of history that have taken in something that these seats did not see, and whether in this turn.
    clouded: Vec<(CounterId, Seats, bool)>,
    /// Pairs of zones between which a card has passed, with the seats that could not follow it.
    pub mingled: Vec<([ZoneId; 2], Seats)>,
    /// The created items whose card some seats have neither seen nor could work out, oldest first.
    pub secretly_created: Vec<SecretlyCreated>,
    /// What has been pointed out about the cards at some places.
    pub hints: Vec<Hint>,
    /// Whether a scenario has placed cards, so that any unseen card could be anywhere.
    pub is_arranged: bool,
    /// Whether anyone has made a decision yet.
    pub has_begun: bool,
    /// No seat is in two of them.
    pub secret_rounds: Vec<SecretRound>,
}

/// The running effect since it first turned on something that these seats were not shown: a decision `in secret`, a
/// roll, or a hidden value. A bot plays that part again for itself, and so learns nothing from how it really went.
#[derive(Clone, Debug)]
pub struct SecretRound {
    pub seats: Seats,
    pub start: Arc<State>,
    /// Each with whether it was secret.
    pub answers: Vec<(Action, bool)>,
}

#[derive(Clone, Copy, Debug)]
pub struct SecretlyCreated {
    pub item: ItemId,
    pub seats: Seats,
    /// Where it was created.
    pub zone: ZoneId,
}

/// These seats know that the card at this item's place is one of these, for as long as they can follow that place.
#[derive(Clone, Debug)]
pub struct Hint {
    pub item: ItemId,
    pub seats: Seats,
    /// By card.
    pub could_be: Arc<[bool]>,
}

/// Beside those who see the card as it lies.
#[derive(Clone, Copy, Debug, Default)]
pub struct Known {
    pub zone: Seats,
    /// Those of them who also know how deep it lies.
    pub place: Seats,
}

/// How a sentence singles out its cards, as far as anyone can tell from reading it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Pointing {
    #[default]
    Unseen,
    /// From the top or the bottom of a zone.
    ByPlace,
    WholeZone,
}

impl Pointing {
    /// `steps` are those of the effect that `cards` stands in.
    pub fn of(cards: &Expr, steps: &[(Step, cardlaw_lang::source::Span)]) -> Pointing {
        let by_place = |list: &Expr| {
            if Pointing::of(list, steps) == Pointing::Unseen { Pointing::Unseen } else { Pointing::ByPlace }
        };
        match &cards.kind {
            ExprKind::Unary(Unary::Contents, _) => Pointing::WholeZone,
            ExprKind::Unary(Unary::Top | Unary::Bottom, list) => by_place(list),
            ExprKind::Binary(Binary::Take | Binary::At, sides) => by_place(&sides[0]),
            ExprKind::List(only) if only.len() == 1 => by_place(&only[0]),
            ExprKind::Variable(name) => {
                let takes = |step: &Step| matches!(step, Step::Take { cards, into, .. } if into == name && Pointing::of(cards, &[]) != Pointing::Unseen);
                let given = |(step, _): &(Step, _)| match step {
                    Step::Assign(Assignment { target: Target::Variable(own), value, .. }) if own == name => {
                        Some(value.as_binary(Binary::At).is_some() && Pointing::of(value, &[]) != Pointing::Unseen)
                    }
                    _ => None,
                };
                let is_at_a_place = steps.iter().filter_map(given).min() == Some(true);
                if is_at_a_place || steps.iter().any(|(step, _)| takes(step)) {
                    Pointing::ByPlace
                } else {
                    Pointing::Unseen
                }
            }
            _ => Pointing::Unseen,
        }
    }
}

/// A move that has just been made.
pub struct Passage {
    pub card: ItemId,
    pub source: ZoneId,
    pub pointing: Pointing,
    pub seen_leaving: Seats,
    pub seen_arriving: Seats,
    /// Whether nobody can tell how deep it went.
    pub is_buried: bool,
}

impl Knowledge {
    pub fn of(&self, item: ItemId) -> Known {
        self.cards.get(item.index()).copied().unwrap_or_default()
    }

    fn entry(&mut self, item: ItemId) -> &mut Known {
        self.cards.resize(self.cards.len().max(item.index() + 1), Known::default());
        &mut self.cards[item.index()]
    }

    pub fn show(&mut self, item: ItemId, seats: Seats, pointing: Pointing) {
        self.unknown_zone = None;
        self.unveil(item, seats);
        let known = self.entry(item);
        known.zone = known.zone | seats;
        known.place = known.place | if pointing == Pointing::Unseen { Seats::NONE } else { seats };
    }

    fn unveil(&mut self, item: ItemId, seats: Seats) {
        if let Ok(at) = self.secretly_created.binary_search_by_key(&item.index(), |own| own.item.index()) {
            self.secretly_created[at].seats = self.secretly_created[at].seats & !seats;
        }
    }

    pub fn note_pick(&mut self, item: ItemId, now: u64) {
        self.picked.push((item, now));
    }

    pub fn end_effect(&mut self) {
        self.picked.clear();
        self.secret_rounds.clear();
    }

    pub fn secret_round(&self, seat: Seat) -> Option<&SecretRound> {
        self.secret_rounds.iter().find(|round| round.seats.has(seat))
    }

    pub fn mingle(&mut self, zones: [ZoneId; 2], seats: Seats) {
        match self.mingled.iter_mut().find(|(own, _)| *own == zones) {
            Some((_, earlier)) => *earlier = *earlier | seats,
            None => self.mingled.push((zones, seats)),
        }
    }

    pub fn forget(&mut self, item: ItemId) {
        *self.entry(item) = Known::default();
        self.hints.retain(|hint| hint.item != item);
    }

    pub fn hint(&mut self, new: Hint) {
        match self.hints.iter_mut().find(|own| (own.item, own.seats) == (new.item, new.seats)) {
            Some(own) => own.could_be = intersection(&own.could_be, &new.could_be).into(),
            None => self.hints.push(new),
        }
    }

    /// By card, whether it could lie at an item's place for all that these seats have been told, if they have been told anything.
    pub fn could_be(&self, item: ItemId, is_told: impl Fn(Seats) -> bool) -> Option<Vec<bool>> {
        let hints = self.hints.iter().filter(|hint| hint.item == item && is_told(hint.seats));
        hints.map(|hint| hint.could_be.to_vec()).reduce(|a, b| intersection(&a, &b))
    }

    /// A seat keeps a hint only while it can tell which place the card lies at.
    fn follow_hints(&mut self, game: &Tables, world: &World, passage: &Passage) {
        let (destination, is_plain) = (world.location(passage.card), passage.pointing != Pointing::Unseen);
        self.hints.retain_mut(|hint| {
            let (is_moved, zone) = (hint.item == passage.card, world.location(hint.item));
            if !is_plain && (is_moved || zone == passage.source) {
                hint.seats = hint.seats & passage.seen_leaving;
            }
            if passage.is_buried && zone == destination {
                hint.seats = hint.seats & game.schema().viewers(zone) & passage.seen_arriving;
            }
            hint.seats != Seats::NONE && !(is_moved && passage.seen_arriving == Seats::ALL)
        });
    }

    /// Gives the seats that know which card moved.
    pub fn follow(&mut self, game: &Tables, world: &World, passage: &Passage) -> Seats {
        let &Passage { card, source, pointing, seen_leaving, seen_arriving, is_buried } = passage;
        let (schema, before) = (game.schema(), self.of(card));
        let sure = seen_leaving | if pointing == Pointing::Unseen { Seats::NONE } else { before.place };
        let followers = sure | seen_arriving;
        self.unveil(card, followers);
        self.follow_hints(game, world, passage);
        let picked_at =
            self.picked.iter().rposition(|(picked, _)| *picked == card).map(|at| self.picked.swap_remove(at).1);
        // Those who see an unexpected copy come out cannot tell it from one that they knew of.
        let mut surprised = seen_arriving & !sure & !before.zone;
        let may_mislead = pointing != Pointing::WholeZone
            && schema.viewers(source) != Seats::ALL
            && self.unknown_zone != Some(source);
        if may_mislead && world.contents(game, source).all(|other| self.of(other).zone == Seats::NONE) {
            self.unknown_zone = Some(source);
        }
        self.unknown_zone.take_if(|zone| *zone == world.location(card));
        for other in world.contents(game, source).filter(|&other| other != card).take_while(|_| may_mislead) {
            let known = self.entry(other);
            if picked_at.is_some_and(|picked_at| world.since(other) > picked_at) {
                continue;
            }
            known.place = known.place & if pointing == Pointing::Unseen { sure } else { Seats::ALL };
            let mistaken = if schema.card_of(other) == schema.card_of(card) {
                surprised & known.zone & !known.place
            } else {
                Seats::NONE
            };
            surprised = surprised & !mistaken;
            known.zone = known.zone & (followers | known.place) & !mistaken;
        }
        let zone = followers | if pointing == Pointing::WholeZone { before.zone } else { Seats::NONE };
        *self.entry(card) = Known { zone, place: followers };
        for other in world.contents(game, world.location(card)).take_while(|_| is_buried) {
            self.entry(other).place = Seats::NONE;
        }
        self.uncover(game, world, source);
        followers
    }

    /// Everyone takes note of the top card of a zone that shows it.
    pub fn uncover(&mut self, game: &Tables, world: &World, zone: ZoneId) {
        let is_on_show = |top: &ItemId| game.schema().zone_kind(zone).top_visible && !world.is_face_down(game, *top);
        if let Some(top) = world.top(game, zone).filter(is_on_show) {
            self.show(top, Seats::ALL, Pointing::ByPlace);
        }
    }

    pub fn cloud(&mut self, counter: CounterId, seats: Seats) {
        match self.clouded.iter_mut().find(|(own, others, _)| (*own, *others) == (counter, seats)) {
            Some((.., this_turn)) => *this_turn = true,
            None => self.clouded.push((counter, seats, true)),
        }
    }

    pub fn is_clouded(&self, counter: CounterId, seat: Seat, this_turn: bool) -> bool {
        self.clouded.iter().any(|&(own, seats, recent)| own == counter && seats.has(seat) && (recent || !this_turn))
    }

    /// What is left for a game that was dealt afresh for a seat: its own knowledge, and what all of `table` know.
    /// `successor` gives the card that now lies in each one's place.
    pub fn after_redeal(&self, seat: Seat, table: Seats, successor: impl Fn(ItemId) -> ItemId) -> Knowledge {
        let kept = |seats: Seats| if seats.has_all(table) { seats } else { seats & seat.into() };
        let hints = self.hints.iter().filter(|hint| hint.seats.has(seat));
        let mut secretly_created: Vec<SecretlyCreated> =
            self.secretly_created.iter().map(|own| SecretlyCreated { item: successor(own.item), ..*own }).collect();
        secretly_created.sort_unstable_by_key(|own| own.item.index());
        Knowledge {
            cards: self.cards.iter().map(|own| Known { zone: kept(own.zone), place: kept(own.place) }).collect(),
            unknown_zone: None,
            picked: self.picked.iter().map(|&(item, when)| (successor(item), when)).collect(),
            hints: hints.map(|hint| Hint { item: successor(hint.item), ..hint.clone() }).collect(),
            secretly_created,
            secret_rounds: Vec::new(),
            ..self.clone()
        }
    }

    pub fn start_turn(&mut self) {
        self.clouded.iter_mut().for_each(|(.., this_turn)| *this_turn = false);
    }

    pub fn enter(&mut self, game: &Tables, state: StateId) {
        self.clouded.retain(|(counter, ..)| !game.code().counters[*counter].since.contains(&state));
    }
}

/// The cards that two sets both have. A set says of each card whether it is in it.
pub fn intersection(a: &[bool], b: &[bool]) -> Vec<bool> {
    a.iter().zip(b).map(|(a, b)| a & b).collect()
}
