//! Sets of seats: teams, and who can see a thing.

use std::ops::{BitAnd, BitOr, Not};

use crate::ids::Seat;

/// Some seats, a bit each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Seats(u32);

impl Seats {
    pub const NONE: Seats = Seats(0);
    pub const ALL: Seats = Seats(u32::MAX);

    #[inline]
    pub fn has(self, seat: Seat) -> bool {
        self.0 & 1 << seat.0 != 0
    }

    pub fn has_all(self, others: Seats) -> bool {
        self & others == others
    }

    #[inline]
    pub fn first(self) -> Seat {
        Seat(self.0.trailing_zeros())
    }
}

impl From<Seat> for Seats {
    #[inline]
    fn from(seat: Seat) -> Seats {
        Seats(1 << seat.0)
    }
}

impl FromIterator<Seat> for Seats {
    fn from_iter<I: IntoIterator<Item = Seat>>(seats: I) -> Seats {
        seats.into_iter().fold(Seats::NONE, |all, seat| all | seat.into())
    }
}

impl BitOr for Seats {
    type Output = Seats;

    fn bitor(self, other: Seats) -> Seats {
        Seats(self.0 | other.0)
    }
}

impl BitAnd for Seats {
    type Output = Seats;

    fn bitand(self, other: Seats) -> Seats {
        Seats(self.0 & other.0)
    }
}

impl Not for Seats {
    type Output = Seats;

    fn not(self) -> Seats {
        Seats(!self.0)
    }
}
