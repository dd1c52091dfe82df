//! The seats, and the order of turns.

use cardlaw_lang::ids::*;
use cardlaw_lang::value::Value;

use super::World;
use crate::game::Game;

impl World {
    pub fn seats(&self) -> impl Iterator<Item = Seat> + Clone + use<> {
        (0..self.players).map(Seat::at)
    }

    #[inline]
    pub fn has(&self, game: &Game, seat: Seat, flag: PropertyId) -> bool {
        self.property(game, flag, seat.into()) == Value::TRUE
    }

    /// The players still in the game, from `first` round.
    #[inline]
    pub fn round<'a>(
        &'a self,
        game: &'a Game,
        first: Seat,
        backwards: bool,
    ) -> impl Iterator<Item = Seat> + Clone + 'a {
        let (first, players) = (first.index(), self.players);
        (0..players)
            .map(move |step| if backwards { first + players - step } else { first + step })
            .map(move |seat| Seat::at(if seat >= players { seat - players } else { seat }))
            .filter(move |&seat| !self.has(game, seat, PropertyId::HAS_LOST))
    }

    #[inline]
    pub fn is_reversed(&self, game: &Game) -> bool {
        self.property(game, PropertyId::REVERSED, Value::EMPTY) == Value::TRUE
    }

    /// Who plays so many turns after `seat`, or before it. Those who have lost or sit out are passed over.
    #[inline]
    pub fn onward(&self, game: &Game, seat: Seat, turns: i64) -> Option<Seat> {
        if turns == 0 || seat.index() >= self.players {
            return (seat.index() < self.players).then_some(seat);
        }
        let backwards = self.is_reversed(game) != (turns < 0);
        let (is_out, next) = (
            |other: Seat| self.has(game, other, PropertyId::HAS_LOST) || self.has(game, other, PropertyId::SITS_OUT),
            seat.index() + if backwards { self.players - 1 } else { 1 },
        );
        let next = Seat::at(if next >= self.players { next - self.players } else { next });
        if turns.unsigned_abs() == 1 && !is_out(next) {
            return Some(next);
        }
        let playing = self.round(game, seat, backwards).filter(|&other| !self.has(game, other, PropertyId::SITS_OUT));
        let mut after =
            playing.clone().filter(|&other| other != seat).chain(playing.clone().filter(|&other| other == seat));
        let skipped = turns.unsigned_abs() - 1;
        after.nth(if skipped == 0 { 0 } else { skipped.checked_rem(playing.clone().count() as u64)? as usize })
    }

    /// Whether a value exists with this many players.
    #[inline]
    pub fn is_present(&self, game: &Game, value: Value) -> bool {
        let seat = value.seat().or_else(|| game.schema().zones[value.zone()?].owner);
        seat.is_none_or(|seat| seat.index() < self.players)
    }
}
