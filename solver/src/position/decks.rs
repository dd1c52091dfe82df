//! Fills each player's zone from their deck list.

use cardlaw_lang::ids::*;

use super::Position;

impl Position {
    /// The first card of a list lies on top. No event is raised.
    #[inline]
    pub(crate) fn bring_decks(&mut self, chosen: &[usize]) {
        let (game, schema, world) = (&*self.game, self.game.schema(), &mut self.state.world);
        let Some(kind) = schema.deck_zone.filter(|_| !schema.decks.is_empty()) else { return };
        for seat in world.seats() {
            let deck = &schema.decks[chosen.get(seat.index()).copied().unwrap_or(seat.index()) % schema.decks.len()];
            for &(card, count, _) in deck.lines.iter().rev() {
                for place in std::iter::repeat_n(schema.creatable_place(card), count).flatten() {
                    let Some(item) = world.create(game, place) else { return };
                    world.place(game, item, schema.zone(kind, Some(seat)), None);
                    world.set_property(game, PropertyId::OWNER, item.into(), seat.into());
                }
            }
        }
    }
}
