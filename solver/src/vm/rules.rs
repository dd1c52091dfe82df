//! `add rule` and `remove rule`.

use std::sync::Arc;

use cardlaw_lang::ids::*;
use cardlaw_lang::limits;
use cardlaw_lang::program::*;
use cardlaw_lang::value::Value;

use crate::state::{Added, Captured, Entry, Instance, Removal, Source, WORDING};
use crate::tables::Parts;
use crate::vm::Machine;

impl Machine<'_> {
    #[inline(never)]
    pub(super) fn add_rule(&mut self, addition: AdditionId, until_turn: Option<Seat>) {
        let mut kept = Captured { wording: self.named_list(WORDING).to_vec(), ..Captured::default() };
        for &(from, to) in &self.game.code().additions[addition].keeps {
            match to {
                Variable::List(slot) => {
                    kept.lists.resize_with(kept.lists.len().max(slot + 1), Vec::new);
                    kept.lists[slot] = self.named(from).to_vec();
                }
                Variable::Local(slot) => {
                    kept.locals.resize(kept.locals.len().max(slot + 1), Value::EMPTY);
                    kept.locals[slot] = self.named(from).first().copied().into();
                }
                Variable::Register(_) => {}
            }
        }
        let [this, owner, by] =
            [Register::THIS, Register::OWNER, Register::ACTOR].map(|register| self.register(register));
        let is_secret = self.game.code().additions[addition].follows_secrets;
        let seen_by = if is_secret { Seats::NONE } else { self.state.witnesses_of(self.game, &[this]) };
        self.meter.bound(
            self.state.world.added.len() + 1,
            limits::PILED_UP,
            "added rules",
            self.game.code().additions[addition].span,
        );
        let serial = self.state.world.tick();
        self.state.world.added.push(Added {
            addition,
            serial,
            this,
            owner,
            by,
            kept: Arc::new(kept),
            until_turn,
            seen_by,
        });
        self.state.world.changed(self.game, Parts::RULES);
        self.log_to(|_| (seen_by, Entry::RuleAdded(addition)));
    }

    #[inline(never)]
    pub(super) fn end_lapsed_rules(&mut self) {
        // The end of one may be what another's condition rests on.
        while let Some(serial) =
            self.state.world.added.iter().find(|added| self.has_lapsed(added)).map(|own| own.serial)
        {
            self.end_rules(|added| added.serial == serial);
        }
    }

    fn has_lapsed(&self, added: &Added) -> bool {
        let (Some(routine), Captured { locals, lists, wording }) =
            (self.game.library().duration(added.addition), &*added.kept)
        else {
            return false;
        };
        self.meter.with_scratch(|scratch| {
            scratch.load(routine, &[]);
            scratch.stand_for(routine, super::Bearer { this: added.this, owner: added.owner, locals, lists, wording });
            self.context().run(routine, scratch) != Value::TRUE
        })
    }

    /// Removes the rules of this name, but not those of `this`'s other copies. Gives whether there were any.
    #[inline(never)]
    pub(super) fn remove_rule(&mut self, name: RuleNameId, this: Option<ItemId>) -> bool {
        let (schema, code) = (self.game.schema(), self.game.code());
        let is_twin = |other: Option<ItemId>| {
            this.zip(other).is_some_and(|(this, other)| this != other && schema.card_of(this) == schema.card_of(other))
        };
        let named = || code.rules.values().filter(|rule| rule.names.contains(&name));
        let before = self.state.world.added.len();
        self.end_rules(|added| {
            !is_twin(added.this.item())
                && (code.additions[added.addition].name == Some(name)
                    || named().any(|rule| rule.home == Home::Added(added.addition)))
        });

        let is_own = |this: &ItemId| {
            named().any(|rule| matches!(rule.home, Home::Card(card, _) if card == schema.card_of(*this) || schema.printed_card(card).is_none()))
        };
        let is_printed = named().any(|rule| !matches!(rule.home, Home::Added(_)));
        is_printed && self.strike(Removal::Named(name), this.filter(is_own)) || self.state.world.added.len() < before
    }

    /// Takes printed rules out of force, for one card or for all. Gives whether they were still there.
    fn strike(&mut self, removal: Removal, card: Option<ItemId>) -> bool {
        let is_new = !self.state.world.removed.contains(&(removal, card));
        if is_new {
            self.state.world.removed.push((removal, card));
            self.state.world.changed(self.game, Parts::RULES);
        }
        is_new
    }

    /// An added rule goes whole, with whatever else was added with it.
    #[inline(never)]
    pub(super) fn remove_step(&mut self, step: Value) -> bool {
        let (mut was_there, before) = (false, self.state.world.added.len());
        for (id, rule) in
            self.game.code().rules.iter().filter(|(_, rule)| rule.step.is_some() && rule.step == step.number())
        {
            match rule.home {
                Home::Added(addition) => self.end_rules(|added| added.addition == addition),
                _ => was_there |= self.strike(Removal::Only(id), None),
            }
        }
        was_there || self.state.world.added.len() < before
    }

    #[inline(never)]
    pub(super) fn remove_instance(&mut self, Instance { rule, source }: Instance) {
        let removal = self.game.code().rules[rule].name().map_or(Removal::Only(rule), Removal::Named);
        match source {
            Source::Added(serial) => self.end_rules(|added| added.serial == serial),
            Source::Card(card) => _ = self.strike(removal, Some(card)),
            Source::Game => _ = self.strike(removal, None),
        }
    }
}
