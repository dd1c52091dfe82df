//! The legal moves by their ids in the game's action space.

use cardlaw_lang::ids::*;
use cardlaw_lang::value::Value;

use super::Position;
use crate::state::Action;
use crate::tables::{Block, Digit, Viewpoint};

/// A legal move's id, and its place among the position's moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Numbered {
    pub id: u32,
    pub place: u32,
}

const UNNAMED: u32 = u32::MAX;

impl Position {
    /// Fills a list with the legal moves, in the order of their ids.
    #[inline]
    pub fn number_moves(&self, numbered: &mut Vec<Numbered>) {
        let (space, viewpoint) =
            (self.game.action_space(), Viewpoint { seat: self.deciding(), players: self.players() });
        numbered.clear();
        for (place, action) in (0..).zip(&self.moves) {
            let id = space.blocks_of(action.operation).iter().find_map(|block| self.id_in(block, action, viewpoint));
            numbered.push(Numbered { id: id.map_or(UNNAMED, |id| id as u32), place });
        }
        if !numbered.is_sorted_by(|a, b| a.id < b.id) || numbered.last().is_some_and(|last| last.id == UNNAMED) {
            self.sort_and_give_spare_ids(numbered);
        }
    }

    #[inline(always)]
    fn id_in(&self, block: &Block, action: &Action, viewpoint: Viewpoint) -> Option<usize> {
        let schema = self.game.schema();
        if block.is_by_place != action.place().is_some() {
            return None;
        }
        let within = block.digits.iter().try_fold(0, |id, (at, digit)| {
            let value = action.arguments[*at];
            let place = match digit {
                Digit::Cards(_, places) => places[schema.card_of(value.item()?)]? as usize,
                Digit::Seats(_) => viewpoint.relative(value.seat()?).index(),
                Digit::Zones(_) => viewpoint.relative_zone(schema, value.zone()?).index(),
                Digit::Entries => self.stack_depth(value)?,
                Digit::Numbers(range) => usize::try_from(value.number()?.checked_sub(*range.start())?).ok()?,
                Digit::Values(values) => values.binary_search(&value).ok()?,
            };
            (place < digit.size()).then(|| id * digit.size() + place)
        })?;
        Some(block.first + within)
    }

    /// How many entries lie on one.
    pub(crate) fn stack_depth(&self, value: Value) -> Option<usize> {
        let id = value.entry()?;
        self.state.world.stack().position(|entry| entry.id == id)
    }

    /// Moves that would share an id go by what their texts say: names, zones, and which copy lies higher. The numbers of
    /// the copies themselves would tell how a shuffle came out.
    #[inline(never)]
    fn sort_and_give_spare_ids(&self, numbered: &mut [Numbered]) {
        let as_written = |own: &Numbered| {
            let action = self.moves[own.place as usize];
            let name = |value: Value| match value.item() {
                Some(item) => Ok(self.game.schema().card_of(item)),
                None => Err(self.stack_depth(value).map_or(value, Value::from_count)),
            };
            let place = |item: ItemId| {
                (self.location(item), self.contents(self.location(item)).position(|other| other == item))
            };
            (action.operation, action.arguments.map(name), action.arguments.map(|value| value.item().map(place)))
        };
        numbered.sort_unstable();
        let mut spare = self.game.action_space().named as u32..;
        for alike in numbered.chunk_by_mut(|a, b| a.id == b.id) {
            alike.sort_by_cached_key(as_written);
            let keeps_its_id = usize::from(alike[0].id != UNNAMED);
            alike[keeps_its_id..].iter_mut().zip(&mut spare).for_each(|(own, id)| own.id = id);
        }
        numbered.sort_unstable();
    }
}
