//! All that a seat can make out at one moment, as one number.

use std::hash::{DefaultHasher, Hash, Hasher};

use cardlaw_lang::ids::Seat;
use cardlaw_solver::{Position, Solver, ZoneView};

use super::Environment;

/// A digest of a seat's view, its observation and its choices. Each has something that the others lack: a view has a prompt's
/// words, and an observation the picks so far. The numbers of copies and of entries are left out, since no seat is shown them.
pub(super) fn digest_of_sight(environment: &Environment, position: &Position, seat: Seat, solver: &mut Solver) -> u64 {
    let (mut hasher, view) = (DefaultHasher::new(), position.table(Some(seat)));
    (&view.prompt, &view.prompt_context, &view.stats, &view.added_rules).hash(&mut hasher);
    view.seats.iter().for_each(|own| own.stats.hash(&mut hasher));
    view.stack.iter().for_each(|(_, words)| words.hash(&mut hasher));
    view.panels.iter().for_each(|panel| (&panel.title, &panel.lines).hash(&mut hasher));
    for ZoneView { cards, hidden, hints, .. } in view.zones.iter().chain(view.seats.iter().flat_map(|own| &own.zones)) {
        (cards.len(), hidden, hints).hash(&mut hasher);
        cards.iter().for_each(|card| (&card.name, &card.changes, card.is_seen, card.depth).hash(&mut hasher));
    }
    for card in &view.options {
        (&card.heading, &card.description).hash(&mut hasher);
        card.options.iter().for_each(|option| option.text.hash(&mut hasher));
    }

    let (mut row, mut legal) = (vec![0.0; environment.observation_size()], Vec::new());
    environment.0.observation.write(position, seat, solver, &mut row);
    row.iter()
        .enumerate()
        .filter(|(_, number)| **number != 0.0)
        .for_each(|(at, number)| (at, number.to_bits()).hash(&mut hasher));
    if position.deciding() == seat {
        position.number_moves(&mut legal);
    }
    legal.iter().for_each(|own| own.id.hash(&mut hasher));
    hasher.finish()
}
