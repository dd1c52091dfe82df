//! The seats, and the order of turns.

use cardlaw_lang::ids::*;
use cardlaw_lang::program::Seats;
use cardlaw_lang::value::Value;

use super::World;
use crate::tables::{Parts, Tables};

/// The three properties that decide the order of turns, kept ready. Each starts false.
#[derive(Clone, Copy, Debug, Default)]
pub struct Seating {
    lost: Seats,
    sitting_out: Seats,
    is_reversed: bool,
}

impl World {
    #[inline]
    pub(super) fn note_seating(&mut self, game: &Tables, property: PropertyId, holder: Value, value: Value) {
        let (seating, holds) = (&mut self.seating, value == Value::TRUE);
        let with = |seats: Seats| {
            let seat = holder.seat().map_or(Seats::NONE, Seats::from);
            if holds { seats | seat } else { seats & !seat }
        };
        match property {
            PropertyId::HAS_LOST => seating.lost = with(seating.lost),
            PropertyId::SITS_OUT => seating.sitting_out = with(seating.sitting_out),
            PropertyId::REVERSED => seating.is_reversed = holds,
            _ => return,
        }
        self.changed(game, Parts::SEATING);
    }

    #[inline]
    pub fn has_lost(&self, seat: Seat) -> bool {
        self.seating.lost.has(seat)
    }

    pub fn seats(&self) -> impl Iterator<Item = Seat> + Clone + use<> {
        (0..self.players).map(Seat::at)
    }

    #[inline]
    pub fn has(&self, game: &Tables, seat: Seat, flag: PropertyId) -> bool {
        self.property(game, flag, seat.into()) == Value::TRUE
    }

    /// The players still in the game, from `first` round.
    #[inline]
    pub fn round(&self, first: Seat, backwards: bool) -> impl Iterator<Item = Seat> + Clone + '_ {
        let (first, players) = (first.index(), self.players);
        (0..players)
            .map(move |step| if backwards { first + players - step } else { first + step })
            .map(move |seat| Seat::at(if seat >= players { seat - players } else { seat }))
            .filter(move |&seat| !self.has_lost(seat))
    }

    /// Who is so many seats round from the active player, in the order of play.
    #[inline]
    pub fn seat_from_active(&self, steps: usize) -> Seat {
        let seat = self.active.index() + if self.is_reversed() { self.players - steps } else { steps };
        Seat::at(if seat >= self.players { seat - self.players } else { seat })
    }

    #[inline]
    pub fn is_reversed(&self) -> bool {
        self.seating.is_reversed
    }

    /// Who plays so many turns after `seat`, or before it. Those who have lost or sit out are passed over.
    #[inline(always)]
    pub fn onward(&self, seat: Seat, turns: i64) -> Option<Seat> {
        let next = Seat(if seat.index() + 1 < self.players { seat.0 + 1 } else { 0 });
        let is_plain = turns == 1 && !self.is_reversed() && !(self.seating.lost | self.seating.sitting_out).has(next);
        match seat.index() < self.players {
            true if is_plain => Some(next),
            true if turns != 0 => self.count_onward(seat, turns),
            is_there => is_there.then_some(seat),
        }
    }

    fn count_onward(&self, seat: Seat, turns: i64) -> Option<Seat> {
        let playing =
            self.round(seat, self.is_reversed() != (turns < 0)).filter(|&other| !self.seating.sitting_out.has(other));
        let mut after =
            playing.clone().filter(|&other| other != seat).chain(playing.clone().filter(|&other| other == seat));
        let skipped = turns.unsigned_abs() - 1;
        after.nth(if skipped == 0 { 0 } else { skipped.checked_rem(playing.clone().count() as u64)? as usize })
    }

    /// The seats that play goes past on its way from one to another. From a seat to itself it goes right round.
    pub fn passed_between(&self, from: Seat, to: Seat) -> Seats {
        let step = if self.is_reversed() { self.players - 1 } else { 1 };
        let onward = (1..self.players).map(|steps| Seat::at((from.index() + steps * step) % self.players));
        onward.take_while(|&seat| seat != to).collect()
    }

    /// Whether a value exists with this many players.
    #[inline]
    pub fn is_present(&self, game: &Tables, value: Value) -> bool {
        let seat = value.seat().or_else(|| game.schema().zones[value.zone()?].owner);
        seat.is_none_or(|seat| seat.index() < self.players)
    }
}
