//! A position as the `given` lines of a scenario.

use cardlaw_lang::ids::*;
use cardlaw_lang::program::*;
use cardlaw_lang::value::Value;

use crate::position::Position;

impl Position {
    /// Gives nothing if the position holds what no `given` can say, such as a half-run effect or an added rule.
    pub fn givens(&self) -> Option<Vec<String>> {
        let (schema, world) = (self.game.schema(), &self.state.world);
        let has_past = |tally: &crate::state::Tally| {
            tally.this_turn > 0 || tally.this_game > 0 && self.game.code().counters[tally.counter].outlasts_turn
        };
        let has_rule_changes = !world.added.is_empty() || !world.removed.is_empty();
        let is_busy = self.state.question.is_some() || world.stack().next().is_some();
        if is_busy || has_rule_changes || world.tallies.iter().any(has_past) {
            return None;
        }
        let mut lines = vec![format!("state {}", schema.states.name(world.phase()))];
        if world.in_turn() != Seat(0) {
            lines.push(format!("ActivePlayer = {}", world.in_turn()));
        }
        if world.active() != world.in_turn() {
            lines.push(format!("ActivePlayer = {} out of turn", world.active()));
        }
        lines.extend((world.deciding() != world.active()).then(|| format!("DecidingPlayer = {}", world.deciding())));
        let is_placed = |&zone: &ZoneId| schema.is_leaf(zone) && zone != ZoneId::INPUT && Some(zone) != schema.outside;
        for zone in schema.zones.ids().filter(is_placed) {
            let cards: Vec<ItemId> = self.contents(zone).collect();
            let is_down = |item: &ItemId| world.is_face_down(&self.game, *item);
            for run in cards.chunk_by(|a, b| is_down(a) == is_down(b)).rev() {
                let names: Vec<String> = run.iter().map(|&item| schema.spell(item.into(), Sort::Any)).collect();
                let way_up = if is_down(&run[0]) { " face down" } else { "" };
                lines.push(format!("{} in {}{way_up}", names.join(", "), schema.zone_path(zone)));
            }
        }
        let is_given = |id: PropertyId| self.game.code().assigned[id] && Some(id) != schema.face_down;
        for (id, property) in schema.properties.iter().filter(|(id, _)| is_given(*id)) {
            for holder in world.holders(&self.game, property.holder) {
                lines.extend(self.given_value(id, holder));
            }
        }
        Some(lines)
    }

    /// Nothing, for a value that is as it started.
    fn given_value(&self, id: PropertyId, holder: Value) -> Option<String> {
        let (game, world, schema) = (&*self.game, &self.state.world, self.game.schema());
        let property = &schema.properties[id];
        let spell = |value: &Value| match value.item() {
            Some(item) => self.card_in_place(item),
            None => schema.spell(*value, property.ty.sort),
        };
        let first = holder.item().map_or(&property.default[..], |item| schema.printed_value(schema.card_of(item), id));
        let value = if property.ty.list {
            let values = Some(world.list_property(game, id, holder)).filter(|values| *values != first)?;
            format!("[{}]", values.iter().map(spell).collect::<Vec<_>>().join(", "))
        } else {
            spell(&Some(world.property(game, id, holder)).filter(|value| *value != first.first().copied().into())?)
        };
        let subject = if holder.is_empty() { "State".to_owned() } else { spell(&holder) };
        Some(format!("{subject}.{} = {value}", property.name))
    }

    /// By name, or by its depth in its zone if it has copies.
    fn card_in_place(&self, item: ItemId) -> String {
        let (schema, zone) = (self.game.schema(), self.location(item));
        match self.contents(zone).take_while(|&other| other != item).count() {
            _ if !schema.cards[schema.card_of(item)].has_copies() => schema.spell(item.into(), Sort::Any),
            0 => format!("{}.Top", schema.zone_path(zone)),
            above => format!("{}.Top({}).Bottom", schema.zone_path(zone), above + 1),
        }
    }
}
