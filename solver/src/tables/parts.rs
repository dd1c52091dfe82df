//! Sets of parts of the state. A remembered answer keeps those that it read, and goes when one of them changes.

use std::ops::{BitOr, BitOrAssign};

use cardlaw_lang::ids::ZoneKindId;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Parts(u64);

impl Parts {
    pub const NONE: Parts = Parts(0);
    pub const ALL: Parts = Parts(u64::MAX);
    /// Every write marks this, even one that leaves a value as it was.
    pub const WRITTEN: Parts = Parts(1);
    /// What `Former` reads.
    pub const FORMERS: Parts = Parts(1 << 1);
    pub const PHASE: Parts = Parts(1 << 2);
    pub const ACTIVE: Parts = Parts(1 << 3);
    pub const DECIDING: Parts = Parts(1 << 4);
    pub const STACK: Parts = Parts(1 << 5);
    pub const SOURCE: Parts = Parts(1 << 6);
    pub const HISTORY: Parts = Parts(1 << 7);
    /// The rules that have been added and removed.
    pub const RULES: Parts = Parts(1 << 8);
    /// Who has lost or sits out, and which way play goes round.
    pub const SEATING: Parts = Parts(1 << 9);
    /// The order of a list's elements. Nothing marks it: the trial of a cost asks whether it was read.
    pub const ORDER: Parts = Parts(1 << 10);
    /// Where all the cards are, and which there are.
    pub const ZONES: Parts = Parts((1 << Self::FIRST_PROPERTY) - (1 << Self::FIRST_ZONE));
    /// How many changing properties can each have a part of their own.
    pub const PROPERTIES: usize = u64::BITS as usize - Self::FIRST_PROPERTY;
    const FIRST_ZONE: usize = 11;
    const FIRST_PROPERTY: usize = 23;

    /// The part for the cards in the zones of one kind. Later kinds share bits, which only forgets more.
    pub fn zones(kind: ZoneKindId) -> Parts {
        Parts(1 << (Self::FIRST_ZONE + kind.index() % (Self::FIRST_PROPERTY - Self::FIRST_ZONE)))
    }

    /// The part for the changing property at this place. Later ones share bits, which only forgets more.
    pub fn property(place: usize) -> Parts {
        Parts(1 << (Self::FIRST_PROPERTY + place % Self::PROPERTIES))
    }

    #[must_use]
    pub fn without(self, other: Parts) -> Parts {
        Parts(self.0 & !other.0)
    }

    #[inline]
    pub fn meets(self, other: Parts) -> bool {
        self.0 & other.0 != 0
    }
}

impl BitOr for Parts {
    type Output = Parts;

    #[inline]
    fn bitor(self, other: Parts) -> Parts {
        Parts(self.0 | other.0)
    }
}

impl BitOrAssign for Parts {
    #[inline]
    fn bitor_assign(&mut self, other: Parts) {
        self.0 |= other.0;
    }
}

impl FromIterator<Parts> for Parts {
    fn from_iter<I: IntoIterator<Item = Parts>>(parts: I) -> Parts {
        parts.into_iter().fold(Parts::NONE, BitOr::bitor)
    }
}
