//! The part of the state that rules can read.

mod history;
mod items;
mod pasts;
mod properties;
mod seats;
mod sets;
mod stack;
mod zones;

use cardlaw_lang::program::{CheckKind, RuleKind};
use std::sync::{Arc, OnceLock};

use cardlaw_lang::SaveFormat;
use cardlaw_lang::ids::*;
use cardlaw_lang::program::{Holder, Seats};
use cardlaw_lang::value::Value;
pub use history::{Following, Tally};
pub use pasts::{Past, rename};
use seats::Seating;
pub use stack::{Aim, StackEntry};
use zones::{Pile, Placement};

use crate::state::{Overlay, Solved};
use crate::tables::{Cells, Parts, Tables};

#[derive(Debug)]
pub struct World {
    pub players: usize,
    phase: StateId,
    active: Seat,
    /// Who last began a turn that was not out of turn.
    in_turn: Seat,
    /// How many turns have begun. Only bots read it.
    pub turns: u32,
    seating: Seating,
    /// Who must answer the open pick or option.
    asked: Option<Seat>,
    /// Who has been handed the decision, in this turn.
    handed_to: Option<Seat>,
    /// The card whose effect is picking.
    source: Value,
    placements: Vec<Placement>,
    piles: Vec<Pile>,
    /// A bit for each zone that has a card. In a game of more zones than bits, it is never read.
    occupied: u64,
    /// The items created in play, oldest first.
    pub created: Vec<ItemId>,
    /// The cards in play that have rules or events, oldest first.
    pub in_play: Vec<ItemId>,
    /// The general bits of the cards that those are printed as.
    pub bits_in_play: u64,
    /// Whether anything reads when a card moved or whose it was, or lets go of one that moves.
    pub keeps_pasts: bool,
    /// Stamps cards as they move, and rules as they are added.
    clock: u64,
    /// The properties that something assigns to, laid out by [`Storage`].
    pub values: Vec<Value>,
    /// Shared with the world that this one was copied from, until either writes to one.
    pub lists: Arc<Vec<Vec<Value>>>,
    pub added: Vec<Added>,
    /// Printed rules that an effect removed, each with the one card that lost it, if it was only one.
    pub removed: Vec<(Removal, Option<ItemId>)>,
    pub tallies: Vec<Tally>,
    /// Each stratum's answer, kept until something that it reads changes.
    pub solved: Vec<OnceLock<Arc<Solved>>>,
    /// What the continuous effects come to, kept until something that they read changes.
    pub overlay: OnceLock<Arc<Overlay>>,
    /// Oldest first. One that has left stays until its events have been dealt with.
    entries: Vec<StackEntry>,
    /// The targets that the running effects have picked.
    pub aims: Vec<Aim>,
    /// By item, the values of the code's `formers` before its last move. It grows as it is written to.
    pub formers: Vec<Former>,
    pasts: pasts::Pasts,
    /// What each trigger on a change saw when it last looked.
    pub watched: Vec<Watched>,
    /// The lists that this move's operations have been given, each ended by `empty`. A set's id is where it starts.
    sets: Vec<Value>,
    /// What has changed since the checks last looked.
    pub changes: Parts,
    /// The properties of items that may not all be as they started.
    disturbed: Parts,
}

/// The values of the code's `formers` for one card, if it has moved.
pub type Former = Option<Arc<[Vec<Value>]>>;

/// Counting a reference is dear, and a reused copy mostly holds the same ones already.
fn copy_formers(formers: &mut Vec<Former>, source: &[Former]) {
    formers.resize(source.len(), None);
    for (own, other) in formers.iter_mut().zip(source) {
        if own.as_deref().map(<[_]>::as_ptr) != other.as_deref().map(<[_]>::as_ptr) {
            own.clone_from(other);
        }
    }
}

clone_by_fields!(World: players phase active in_turn turns seating asked handed_to source placements piles occupied created
    in_play bits_in_play keeps_pasts clock values lists added removed tallies solved overlay entries aims pasts watched sets changes disturbed;
    formers by copy_formers);

#[derive(Clone, Debug)]
pub struct Watched {
    pub instance: super::Instance,
    /// The values of its names, and then the value that is watched. Sorted.
    pub rows: Arc<Vec<super::Row>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Removal {
    Named(RuleNameId),
    Only(RuleId),
}

/// The rules that one run of an `add rule` sentence put in force.
#[derive(Clone, Debug)]
pub struct Added {
    pub addition: AdditionId,
    pub serial: u64,
    pub this: Value,
    pub owner: Value,
    /// The player whose effect added it.
    pub by: Value,
    pub kept: Arc<Captured>,
    /// It ends when this player starts a turn.
    pub until_turn: Option<Seat>,
    /// Those who saw the card that added it.
    pub seen_by: Seats,
}

/// The values of the effect's names, as an added rule or an entry on the stack keeps them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Captured {
    pub locals: Vec<Value>,
    pub lists: Vec<Vec<Value>>,
    /// How its card's text read at the time.
    pub wording: Vec<Value>,
}

impl Captured {
    pub fn values_mut(kept: &mut Arc<Captured>) -> impl Iterator<Item = &mut Value> {
        let Captured { locals, lists, .. } = Arc::make_mut(kept);
        locals.iter_mut().chain(lists.iter_mut().flatten())
    }
}

impl World {
    /// Before set-up, with every card in `Input.Deck`.
    pub fn blank(game: &Tables) -> World {
        let (program, Cells { values, lists }) = (&game.program, game.storage.initial.clone());
        let mut world = World {
            players: program.schema.most_players,
            phase: StateId::START,
            active: Seat(0),
            in_turn: Seat(0),
            turns: 0,
            seating: Seating::default(),
            asked: None,
            handed_to: None,
            source: Value::EMPTY,
            placements: Vec::new(),
            piles: game.places.values().map(Pile::new).collect(),
            occupied: 0,
            created: Vec::new(),
            in_play: Vec::new(),
            bits_in_play: 0,
            keeps_pasts: game.reads_pasts,
            clock: 0,
            values,
            lists: Arc::new(lists),
            added: Vec::new(),
            removed: Vec::new(),
            tallies: program.code.counters.ids().map(Tally::new).collect(),
            solved: Vec::new(),
            overlay: OnceLock::new(),
            entries: Vec::new(),
            aims: Vec::new(),
            formers: Vec::new(),
            pasts: Default::default(),
            watched: Vec::new(),
            sets: Vec::new(),
            changes: Parts::NONE,
            disturbed: Parts::NONE,
        };
        world.fill_input(program.schema.items.len());
        if program.code.logic.strata.values().any(|stratum| stratum.can_change) {
            world.solved.resize_with(program.code.logic.strata.len(), OnceLock::new);
        }
        for sample in program.schema.samples.iter().filter_map(|&card| program.schema.sample(card)?.creatable()) {
            world.create(game, sample);
        }
        world
    }

    #[inline(always)]
    pub fn changed(&mut self, game: &Tables, parts: Parts) {
        self.touched(game, parts | Parts::WRITTEN);
    }

    /// For a change that is no reason for a check to run again.
    #[inline(always)]
    fn touched(&mut self, game: &Tables, parts: Parts) {
        self.changes |= parts;
        if game.keeps_results {
            self.forget_results(parts);
        }
    }

    /// Forgets what was worked out from these parts of the state.
    fn forget_results(&mut self, parts: Parts) {
        if self.overlay.get().is_some_and(|overlay| overlay.reads.meets(parts)) {
            self.overlay.take();
        }
        for solved in self.solved.iter_mut().filter(|solved| solved.get().is_some_and(|own| own.reads.meets(parts))) {
            solved.take();
        }
    }

    #[inline]
    pub fn source(&self) -> Value {
        self.source
    }

    #[inline]
    pub fn set_source(&mut self, game: &Tables, card: Value) {
        if std::mem::replace(&mut self.source, card) != card && game.schema().format >= SaveFormat::Three {
            self.touched(game, Parts::SOURCE);
        }
    }

    pub fn now(&self) -> u64 {
        self.clock
    }

    pub fn tick(&mut self) -> u64 {
        self.clock = self.clock.wrapping_add(1);
        self.clock
    }

    #[inline]
    pub fn phase(&self) -> StateId {
        self.phase
    }

    pub fn enter(&mut self, game: &Tables, phase: StateId) {
        self.phase = phase;
        self.changed(game, Parts::PHASE);
        game.storage.resets_on[phase].iter().for_each(|&property| self.reset_everyones(game, property));
        self.restart_counts(game, phase);
    }

    #[inline]
    pub fn active(&self) -> Seat {
        self.active
    }

    #[inline]
    pub fn in_turn(&self) -> Seat {
        self.in_turn
    }

    #[inline]
    pub fn start_turn(&mut self, game: &Tables, seat: Seat, is_in_turn: bool) {
        if is_in_turn {
            self.in_turn = seat;
        }
        (self.active, self.handed_to, self.turns) = (seat, None, self.turns.wrapping_add(1));
        self.tallies.iter_mut().for_each(|tally| tally.this_turn = 0);
        self.changed(game, Parts::ACTIVE | Parts::DECIDING | Parts::HISTORY);
    }

    #[inline]
    pub fn deciding(&self) -> Seat {
        self.asked.or(self.handed_to).unwrap_or(self.active)
    }

    pub fn hand_to(&mut self, game: &Tables, seat: Seat) {
        self.handed_to = Some(seat);
        self.changed(game, Parts::DECIDING);
    }

    pub fn ask(&mut self, game: &Tables, seat: Option<Seat>) {
        self.asked = seat;
        self.touched(game, Parts::DECIDING | Parts::SOURCE);
    }

    /// A card that changes zone is a new object: its properties reset, and the added rules and targets let go of it.
    #[inline(never)]
    fn start_afresh(&mut self, game: &Tables, item: ItemId) {
        let card = Value::from(item);
        game.storage.resets.iter().for_each(|&property| self.reset(game, property, card));
        if game.schema().has_new_objects {
            self.forget_object(game, item);
        }
        let lets_go =
            |added: &&mut Added| added.kept.names(card) && !game.code().additions[added.addition].sees_last_move;
        let mut is_known = false;
        for added in self.added.iter_mut().filter(lets_go) {
            is_known = true;
            let kept = Arc::make_mut(&mut added.kept);
            kept.locals.iter_mut().filter(|local| **local == card).for_each(|local| *local = Value::EMPTY);
            kept.lists.iter_mut().for_each(|list| list.retain(|element| *element != card));
        }
        self.entries.iter_mut().for_each(|entry| entry.card_has_moved |= entry.card == card);
        let aims = self.entries.iter_mut().flat_map(|entry| &mut entry.aims).chain(&mut self.aims);
        aims.for_each(|aim| aim.has_moved |= aim.target == card);
        if is_known {
            self.touched(game, Parts::RULES);
        }
        if !self.entries.is_empty() {
            self.touched(game, Parts::STACK);
        }
    }

    /// A new object has all its printed rules, and nothing about it has changed yet.
    fn forget_object(&mut self, game: &Tables, item: ItemId) {
        if self.removed.extract_if(.., |(_, card)| *card == Some(item)).count() > 0 {
            self.touched(game, Parts::RULES);
        }
        self.watched.retain(|watched| watched.instance.source != super::Source::Card(item));
        for Watched { instance, rows } in &mut self.watched {
            let RuleKind::Check(id) = game.code().rules[instance.rule].kind else { continue };
            let check = &game.code().checks[id];
            let names_it = |row: &super::Row| row[..check.domains.len()].contains(&item.into());
            if check.kind == CheckKind::Changing && rows.iter().any(names_it) {
                Arc::make_mut(rows).retain(|row| !names_it(row));
            }
        }
    }

    /// Everything that has the properties of this kind of holder.
    pub fn holders(&self, game: &Tables, kind: Holder) -> Vec<Value> {
        match kind {
            Holder::State => vec![Value::EMPTY],
            Holder::Player => self.seats().map(Value::from).collect(),
            Holder::Item(_) => self.items(game).map(Value::from).collect(),
            Holder::Zone => game.schema().zones.ids().map(Value::from).collect(),
            Holder::Tag(set) => game.schema().tag_sets[set].iter().map(|&tag| tag.into()).collect(),
        }
    }

    /// Every value that it holds.
    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        self.disturbed = Parts::ALL;
        let added =
            self.added.iter_mut().flat_map(|added| Captured::values_mut(&mut added.kept).chain([&mut added.this]));
        let entries = self.entries.iter_mut().flat_map(|StackEntry { kept, registers, aims, card, event, .. }| {
            let targets = aims.iter_mut().map(|aim| &mut aim.target);
            Captured::values_mut(kept).chain(registers).chain(targets).chain([card]).chain(event)
        });
        let stored = self.values.iter_mut().chain(Arc::make_mut(&mut self.lists).iter_mut().flatten());
        stored
            .chain(added)
            .chain(entries)
            .chain(self.aims.iter_mut().map(|aim| &mut aim.target))
            .chain(&mut self.sets)
            .chain([&mut self.source])
    }

    pub fn added(&self, serial: u64) -> Option<&Added> {
        self.added.binary_search_by_key(&serial, |added| added.serial).ok().map(|at| &self.added[at])
    }
}
