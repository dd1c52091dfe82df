//! `=`, `+=` and `-=` on properties.

use cardlaw_lang::ids::*;
use cardlaw_lang::limits;
use cardlaw_lang::program::Seats;
use cardlaw_lang::source::Span;
use cardlaw_lang::value::{Arithmetic, Value};

use super::whole_lists::change_list;
use crate::compile::ListSlot;
use crate::state::{Ending, Entry, Lack, Pointing, State};
use crate::vm::Machine;

/// Shorter lists are not worth adding up.
const LONG_LIST: usize = 100;

impl Machine<'_> {
    #[inline(always)]
    pub(super) fn assign(&mut self, property: PropertyId, holder: Value, wanted: Value, span: impl Fn() -> Span) {
        let (game, value) = (self.game, self.game.schema().properties[property].nearest(wanted));
        if wanted != value {
            let from = self.state.world.property(game, property, holder);
            self.fall_short(|_| Lack::Range { property, holder, from, to: wanted });
        }
        // A standard bundle's own book-keeping shows on the table, and would only crowd the log.
        let is_news = self.log.is_some()
            && (!holder.is_empty() || game.program.is_own(span()))
            && self.state.world.property(game, property, holder) != value;
        let turned = holder.item().filter(|_| is_news && Some(property) == game.schema().face_down);
        let seen_before = turned.map(|card| self.state.witnesses(game, card));
        let is_set = self.state.world.set_property(game, property, holder, value);
        self.set_done(is_set && wanted == value);
        if matches!(property, PropertyId::HAS_WON | PropertyId::HAS_LOST) {
            self.state.fates_changed = true;
            self.state.ending = Some(Ending::Fate(self.frame().rule.map(|instance| instance.rule), span()));
        }
        if let Some((card, seen_before)) = turned.zip(seen_before) {
            self.tell_of_turning(card, value == Value::TRUE, seen_before);
        } else if is_set && is_news {
            self.tell_of_assignment(property, holder, value);
        }
    }

    /// Whoever saw the card knows which one lies there.
    #[inline(never)]
    fn tell_of_turning(&mut self, card: ItemId, is_down: bool, seen_before: Seats) {
        let seen_by = seen_before | self.state.witnesses(self.game, card);
        if let Some(knowledge) = &mut self.state.knowledge {
            knowledge.show(card, seen_by, Pointing::ByPlace);
        }
        self.note(|_| Entry::Turned { card: card.into(), is_down, seen_by });
    }

    /// That a secret changed at all is part of it, so only those who can read it are told.
    #[inline(never)]
    fn tell_of_assignment(&mut self, property: PropertyId, holder: Value, value: Value) {
        let game = self.game;
        self.log_to(|state| {
            let entry = Entry::Set { property, holder, value, seen_by: state.witnesses_of(game, &[value]) };
            (state.readers(game, property, holder) & state.witnesses_of(game, &[holder]), entry)
        });
    }

    #[inline(never)]
    pub(super) fn assign_list(
        &mut self,
        property: PropertyId,
        holder: Value,
        from: ListSlot,
        change: Option<Arithmetic>,
        span: Span,
    ) {
        let from = self.frame().first_list as usize + from.index();
        let State { world, lists, .. } = &mut *self.state;
        let is_long = lists[from].len() > LONG_LIST;
        let work = world
            .list_property_mut(self.game, property, holder)
            .map(|list| change_list(list, &mut lists[from], change));
        self.meter.spend(work.unwrap_or(0) as u64, span);
        if is_long {
            self.meter.bound(
                world.lists.iter().map(Vec::len).sum(),
                limits::VALUES,
                "elements in list properties",
                span,
            );
        }
        self.set_done(work.is_some());
    }
}
