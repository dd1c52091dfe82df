//! Rules in force, the triggers that wait to run, and the events that wait for the end of a batch.

use cardlaw_lang::value::Value;
use std::sync::Arc;

use cardlaw_lang::ids::*;
use cardlaw_lang::program::Cause;

use crate::state::{Captured, Chain, Circumstances, Registers, World};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Source {
    Game,
    Card(ItemId),
    /// By its serial number.
    Added(u64),
}

/// One sentence, in force for one card or one `add rule`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Instance {
    pub rule: RuleId,
    pub source: Source,
}

/// What led to something. Each part is a place in a list, counted from 1, or 0 for nothing.
#[derive(Clone, Copy, Debug, Default)]
pub struct Lineage {
    /// The last replacement, among the state's.
    pub replaced: u32,
    /// The decision, trigger or operation that it is part of, among the log's entries.
    pub cause: u32,
}

/// A trigger that has matched, with all that it needs to run.
#[derive(Clone, Debug)]
pub struct Firing {
    pub instance: Instance,
    pub registers: Registers,
    pub kept: Option<Arc<Captured>>,
    pub lineage: Lineage,
}

/// The open batch, whose events triggers see as happening at once.
#[derive(Clone, Debug, Default)]
pub struct Batch {
    /// A batch inside another is part of it.
    pub depth: usize,
    /// The world's clock when it opened.
    pub since: u64,
    /// Whether a player may have to decide something while it is open.
    pub may_ask: bool,
    /// The world before it, kept only if a card in play is among its cards and something watches.
    pub before: Option<Arc<World>>,
    pub events: Vec<Event>,
    /// The last card to arrive in each zone, at each depth that was asked for. The next goes under it.
    pub arrived: Vec<(ZoneId, Option<i64>, ItemId)>,
    /// The moves whose triggers have yet to be matched, if they leave names behind.
    pub departures: Vec<Departure>,
}

/// A move that ends some names' hold on a card.
#[derive(Clone, Copy, Debug)]
pub struct Departure {
    pub card: Value,
    pub past: Value,
    /// The world's clock, and how many events the batch had, just before it.
    pub time: u64,
    pub events: usize,
    /// How many triggers were waiting then. It is taken once they have let go.
    pub waiting: Option<usize>,
}

impl Firing {
    pub fn names(&self, card: Value) -> bool {
        self.registers.contains(&card) || self.kept.as_ref().is_some_and(|kept| kept.names(card))
    }

    pub fn let_go(&mut self, Departure { card, past, .. }: &Departure) {
        super::rename(&mut self.registers, *card, *past);
        self.kept.iter_mut().for_each(|kept| _ = Captured::rename(kept, *card, *past));
    }

    /// One of the lists that its effect starts with.
    pub fn list_mut(&mut self, at: usize) -> &mut Vec<Value> {
        let lists = &mut Arc::make_mut(self.kept.get_or_insert_default()).lists;
        lists.resize_with(lists.len().max(at + 1), Vec::new);
        &mut lists[at]
    }
}

#[derive(Clone, Debug)]
pub struct Event {
    pub chain: Chain,
    pub cause: Cause,
    pub circumstances: Circumstances,
    pub lineage: Lineage,
    pub leaves_play: bool,
}

impl Batch {
    pub fn clear(&mut self) {
        (self.depth, self.before) = (0, None);
        self.events.clear();
        self.arrived.clear();
        self.departures.clear();
    }

    /// Notes a card's arrival, and gives the last one of the open batch that it is to go under.
    #[inline(always)]
    pub fn arrive(&mut self, zone: ZoneId, depth: Option<i64>, card: ItemId) -> Option<ItemId> {
        if self.depth == 0 {
            return None;
        }
        if let Some((.., last)) = self.arrived.iter_mut().find(|(own, at, _)| (*own, *at) == (zone, depth)) {
            return Some(std::mem::replace(last, card));
        }
        self.arrived.push((zone, depth, card));
        None
    }

    #[inline]
    pub fn open(&mut self, now: u64, may_ask: bool) {
        if self.depth == 0 {
            (self.since, self.may_ask) = (now, may_ask);
        }
        self.depth += 1;
    }
}
