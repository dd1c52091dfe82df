//! Fills in one seat's observation of a position.

use std::iter::successors;

use cardlaw_lang::ids::*;
use cardlaw_lang::program::*;
use cardlaw_lang::value::{DECIMAL_SCALE, Value};

use super::{Observation, PropertyPart, QuestionParts, STACK_COLUMNS, ZoneParts, may_be_unset};
use crate::position::{Position, Solver};
use crate::state::{ELEMENTS, State};
use crate::tables::Viewpoint;
use crate::vm::{EvalContext, Game};

/// Stands for a card that the seat cannot see.
const UNSEEN: f32 = -1.0;

struct Writer<'a> {
    layout: &'a Observation,
    game: &'a Game,
    state: &'a State,
    context: EvalContext<'a>,
    viewpoint: Viewpoint,
    row: &'a mut [f32],
}

impl Observation {
    /// The row must have the observation's size, and hold only zeros.
    pub fn write(&self, position: &Position, seat: Seat, solver: &mut Solver, row: &mut [f32]) {
        let (state, viewpoint) = (&*position.state, Viewpoint { seat, players: position.players() });
        let [own, deciding, active, phase] = self.turn;
        row[own + seat.index()] = 1.0;
        row[active + viewpoint.relative(state.world.active()).index()] = 1.0;
        row[phase + position.phase().index()] = 1.0;
        if !position.moves.is_empty() {
            row[deciding + viewpoint.relative(position.deciding()).index()] = 1.0;
        }
        for &(cell, at) in &self.cells[seat.index()] {
            let value = state.world.values[cell];
            row[at] = value.number().map_or(f32::from(value == Value::TRUE), |number| number as f32);
        }
        let context = position.context(solver.meter());
        let mut writer = Writer { layout: self, game: &position.game, state, context, viewpoint, row };
        self.zones[seat.index()].iter().for_each(|parts| writer.zone(parts));
        self.properties[seat.index()].iter().for_each(|part| writer.property(part));
        if let Some(parts) = self.question.as_ref().filter(|_| position.deciding() == seat) {
            writer.question(parts);
        }
        if let Some(start) = self.looking {
            let looked = state.looked.iter().filter(|(_, seats)| seats.has(seat));
            looked.for_each(|&(card, _)| writer.count_card(start, card.into()));
        }
        if let Some(start) = self.stack {
            writer.stack(start);
        }
        if let Some((start, names)) = &self.rules {
            for added in state.world.added.iter().filter(|added| added.seen_by.has(seat)) {
                let name = position.game.code().additions[added.addition].name;
                if let Some(at) = name.and_then(|name| names.binary_search(&name).ok()) {
                    writer.row[start + at] += 1.0;
                }
            }
        }
    }
}

impl Writer<'_> {
    #[inline(always)]
    fn sees(&self, item: ItemId) -> bool {
        self.state.sees(self.game, self.viewpoint.seat, item)
    }

    #[inline(always)]
    fn count_card(&mut self, start: usize, value: Value) {
        if let Some(item) = value.item().filter(|&item| self.sees(item)) {
            self.row[start + self.game.schema().card_of(item).index()] += 1.0;
        }
    }

    /// One value as one number. What is no number is counted from 1, and `empty` is 0.
    #[inline]
    fn number(&self, value: Value, sort: Sort) -> f32 {
        let schema = self.game.schema();
        match (value.number(), value.item()) {
            (Some(number), _) if sort == Sort::Decimal => return (number as f64 / DECIMAL_SCALE as f64) as f32,
            (Some(number), _) => return number as f32,
            (_, Some(item)) if !self.sees(item) => return UNSEEN,
            _ if sort == Sort::Boolean || value.is_empty() => return f32::from(value == Value::TRUE),
            _ => {}
        }
        let index = match sort {
            Sort::Tag(Some(set)) => schema.position(set, value).count().checked_sub(1),
            _ => (value.item().map(|item| schema.card_of(item).index()))
                .or_else(|| Some(self.viewpoint.relative(value.seat()?).index()))
                .or_else(|| Some(self.viewpoint.relative_zone(schema, value.zone()?).index()))
                .or_else(|| Some(value.tag()?.index()))
                .or_else(|| Some(value.text()?.index()))
                .or_else(|| Some(value.state()?.index())),
        };
        index.map_or(f32::from(value != Value::FALSE), |index| (index + 1) as f32)
    }

    /// A formula that is not on the table may read a secret, so it is shown only where a layer has changed it.
    #[inline]
    fn may_read(&self, id: PropertyId, holder: Value, is_on_table: bool) -> bool {
        let is_printed = || !self.game.code().assigned[id] && self.game.code().formulas[id].is_none();
        self.context
            .shown_to(id, holder, is_on_table || is_printed())
            .is_some_and(|seats| seats.has(self.viewpoint.seat))
    }

    #[inline]
    fn zone(&mut self, parts: &ZoneParts) {
        let (game, state, seat) = (self.game, self.state, self.viewpoint.seat);
        let (schema, place, count) = (game.schema(), &game.places[parts.zone], state.world.count(game, parts.zone));
        if count == 0 {
            return;
        }
        self.row[parts.count] = count as f32;
        let (is_open, contents) = (place.viewers.has(seat), || {
            successors(state.world.top(game, parts.zone), |&item| state.world.below(item))
        });
        if let Some(start) = parts.cards {
            let shown = if is_open { count } else { usize::from(place.top_visible) };
            for item in contents().take(shown) {
                self.count_card(start, item.into());
            }
        }
        if let Some(start) = parts.places.filter(|_| is_open) {
            let width = 1 + self.layout.card_columns.len();
            for (depth, item) in contents().take(self.layout.places).enumerate() {
                self.place(start + depth * width, item);
            }
        }
        let Some(knowledge) = &state.knowledge else { return };
        if let Some(start) = parts.known {
            for item in contents().filter(|&item| knowledge.of(item).zone.has(seat) && !state.sees(game, seat, item)) {
                self.row[start + schema.card_of(item).index()] += 1.0;
            }
        }
        if let Some(start) = parts.hints.filter(|_| !knowledge.hints.is_empty()) {
            let rows = self.row[start..].chunks_mut(schema.cards.len()).take(self.layout.places);
            for (row, item) in rows.zip(contents()) {
                let could_be = knowledge.could_be(item, |seats| seats.has(seat)).unwrap_or_default();
                row.iter_mut().zip(could_be).for_each(|(is_ruled_out, could_be)| *is_ruled_out = f32::from(!could_be));
            }
        }
    }

    fn place(&mut self, start: usize, item: ItemId) {
        self.row[start] = self.number(item.into(), Sort::Any);
        if self.row[start] == UNSEEN {
            return;
        }
        for (column, &(id, is_on_table)) in self.layout.card_columns.iter().enumerate() {
            if self.may_read(id, item.into(), is_on_table) {
                let value = self.context.aspect(Aspect::Property(id), item.into()).first().copied().unwrap_or_default();
                self.row[start + 1 + column] = self.number(value, self.game.schema().properties[id].ty.sort);
            }
        }
    }

    #[inline]
    fn property(&mut self, &PropertyPart { id, holder, start, is_on_table }: &PropertyPart) {
        if !self.may_read(id, holder, is_on_table) {
            return;
        }
        let (schema, values) = (self.game.schema(), self.context.aspect(Aspect::Property(id), holder));
        let sort = schema.properties[id].ty.sort;
        for (at, &value) in values.iter().enumerate().filter(|(_, value)| !value.is_empty()) {
            match sort {
                Sort::Item(_) => self.count_card(start, value),
                Sort::Player | Sort::Tag(Some(_)) => {
                    if let Some(column) = (self.number(value, sort) as usize).checked_sub(1) {
                        self.row[start + column] += 1.0;
                    }
                }
                _ if may_be_unset(&schema.properties[id]) => {
                    (self.row[start], self.row[start + 1]) = (self.number(value, sort), 1.0)
                }
                _ if at < self.layout.places => self.row[start + at] = self.number(value, sort),
                _ => {}
            }
        }
    }

    fn question(&mut self, parts: &QuestionParts) {
        let (state, Some(question)) = (self.state, &self.state.question) else { return };
        let Some(frame) = state.asker() else {
            self.row[parts.start + parts.other] = 1.0;
            return self.count_card(
                parts.asker,
                question.about.map_or(Value::EMPTY, |about| about.arguments[parameter::CARD]),
            );
        };
        let column = frame.body().and_then(|body| parts.columns.get(&(body, question.step)));
        self.row[parts.start + column.unwrap_or(&parts.other)] = 1.0;
        self.count_card(parts.asker, state.card_of(frame));
        if state.asking_pick(self.game.code()).is_some() {
            let picked = state.named_lists(frame).get(ELEMENTS).map_or(&[][..], |picked| picked);
            self.row[parts.picks] = picked.len() as f32;
            picked.iter().for_each(|&card| self.count_card(parts.picked, card));
        }
    }

    fn stack(&mut self, start: usize) {
        for (depth, entry) in self.state.world.stack().take(self.layout.places).enumerate() {
            let target = |is_wanted: fn(&Value) -> bool| entry.aims.iter().map(|aim| aim.target).find(is_wanted).into();
            let values: [Value; STACK_COLUMNS.len()] = [
                entry.card,
                entry.originator(),
                entry.is_trigger.into(),
                target(|value| value.item().is_some()),
                target(|value| value.seat().is_some()),
            ];
            for (column, value) in values.into_iter().enumerate() {
                self.row[start + depth * values.len() + column] = self.number(value, Sort::Any);
            }
        }
    }
}
