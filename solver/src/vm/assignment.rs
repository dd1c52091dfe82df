//! `=`, `+=` and `-=` on properties.

use cardlaw_lang::ids::*;
use cardlaw_lang::limits;
use cardlaw_lang::program::Seats;
use cardlaw_lang::source::Span;
use cardlaw_lang::value::{Arithmetic, Value};

use super::whole_lists::change_list;
use crate::compile::ListSlot;
use crate::state::{Ending, Entry, Lack, Pointing, Said, State};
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
        let from = self.log.as_ref().map(|_| self.state.world.property(game, property, holder));
        let news = from.filter(|&from| from != value).map(|from| (from, self.reason_for(span())));
        let turned = holder.item().filter(|_| news.is_some() && Some(property) == game.schema().face_down);
        let seen_before = turned.map(|card| self.state.witnesses(game, card));
        let is_set = self.state.world.set_property(game, property, holder, value);
        self.set_done(is_set && wanted == value);
        if matches!(property, PropertyId::HAS_WON | PropertyId::HAS_LOST) {
            self.state.fates_changed = true;
            self.state.ending = Some(Ending::Fate(self.frame().rule.map(|instance| instance.rule), span()));
        }
        if let Some((card, seen_before)) = turned.zip(seen_before) {
            self.tell_of_turning(card, value == Value::TRUE, seen_before);
        } else if let Some((from, reason)) = news.filter(|_| is_set) {
            let seen_by = self.state.witnesses_of(game, &[value]);
            self.tell_of_change(
                property,
                holder,
                Entry::Set { property, holder, from, value, seen_by, span: span(), reason },
            );
        }
    }

    /// The values in the `because` of the assignment at `span`, as they are before it.
    #[inline(never)]
    fn reason_for(&self, span: Span) -> Vec<Said> {
        let text = self.observer.zip(self.game.code().reasons.get(&span));
        text.map(|(observer, text)| observer.said(self.game, self.state, text, None)).unwrap_or_default()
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
    fn tell_of_change(&mut self, property: PropertyId, holder: Value, entry: Entry) {
        let game = self.game;
        self.log_to(|state| (state.world.readers(game, property, holder) & state.witnesses_of(game, &[holder]), entry));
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
        let mut news = None;
        let work = world.list_property_mut(self.game, property, holder).map(|list| {
            let before = self.log.as_ref().map(|_| if list.len() > LONG_LIST { Vec::new() } else { list.clone() });
            let work = change_list(list, &mut lists[from], change);
            let only_in = |one: &[Value], other: &[Value]| -> Vec<Value> {
                one.iter()
                    .take(LONG_LIST)
                    .filter(|value| value.tag().is_some() && !other.contains(value))
                    .copied()
                    .collect()
            };
            news = before.map(|before| (only_in(list, &before), only_in(&before, list)));
            work
        });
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
        if let Some((gained, lost)) = news {
            self.tell_of_change(property, holder, Entry::SetList { property, holder, gained, lost });
        }
    }
}
