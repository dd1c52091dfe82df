//! Everything that changes during a game, as plain data. Cloning a [`State`] forks the game.

/// `Clone` for a struct, with a `clone_from` that keeps each field's memory. The derived one does not.
macro_rules! clone_by_fields {
    ($name:ident: $($field:ident)* $(; $($other:ident by $copy:path),*)?) => {
        impl Clone for $name {
            fn clone(&self) -> $name {
                $name { $($field: self.$field.clone(),)* $($($other: self.$other.clone(),)*)? }
            }

            fn clone_from(&mut self, source: &$name) {
                $(self.$field.clone_from(&source.$field);)*
                $($($copy(&mut self.$other, &source.$other);)*)?
            }
        }
    };
}

mod action;
mod census;
mod draws;
mod facts;
mod frames;
mod knowledge;
mod log;
mod luck;
mod overlay;
mod questions;
mod rng;
mod slots;
mod triggers;
mod witnesses;
mod world;

use std::collections::VecDeque;
use std::sync::Arc;

pub use action::{Action, Chain};
use cardlaw_lang::diagnostic::Diagnostic;
use cardlaw_lang::ids::*;
use cardlaw_lang::program::Seats;
use cardlaw_lang::source::Span;
use cardlaw_lang::value::Value;
pub use census::{CardUse, Census, CountedRule};
pub use draws::{Draw, Draws};
pub use facts::{BLANK, Row, Solved, fits, row_of};
pub use frames::*;
pub use knowledge::{Hint, Knowledge, Passage, Pointing, SecretRound, SecretlyCreated, intersection};
pub use log::{Cited, Counted, Entry, Ground, Log, Logged, LoggedAction, Said, UNTOLD};
pub use luck::{FixedLuck, Luck, Shuffled};
pub use overlay::{Overlay, Values};
pub use questions::*;
pub use rng::{RandomBot, Rng, seed_of_game};
pub use slots::{NARROW, Slots};
pub use triggers::*;
pub use world::{Added, Aim, Captured, Following, Former, Past, Removal, StackEntry, Tally, Watched, World, rename};

use crate::tables::Parts;

#[derive(Debug)]
pub struct State {
    pub world: World,
    pub rng: Rng,
    /// The running effects and operations, innermost last.
    pub frames: Vec<Frame>,
    pub slots: Slots,
    /// The lists of every frame, one frame's after another's. Those past `lists_used` are spare, and keep their capacity.
    pub lists: Vec<Vec<Value>>,
    pub lists_used: usize,
    /// How the frame that ended last came out.
    pub outcome: Outcome,
    pub batch: Batch,
    pub waiting: VecDeque<Firing>,
    /// The last `transition to` asked for.
    pub request: Option<(Action, Lineage)>,
    pub lineages: Vec<(Instance, Lineage)>,
    /// The cards that seats have looked at in the running effect, each with those seats.
    pub looked: Vec<(ItemId, Seats)>,
    /// Kept only along with a log.
    pub knowledge: Option<Box<Knowledge>>,
    /// The cards that the first shuffle is to put on top.
    pub stacked: Vec<CardId>,
    pub luck: Option<Box<FixedLuck>>,
    /// Present only during a run whose chance is decided from outside.
    pub draws: Option<Box<Draws>>,
    /// A card that changes places with another once it has been shuffled, and a number that says with which.
    pub displaced: Option<(ItemId, usize)>,
    pub question: Option<Question>,
    /// Whether a player has won or lost since the game last looked for its end.
    pub fates_changed: bool,
    /// What the checks read when they last looked. They wait for the game to be set up.
    pub checked: Option<Parts>,
    /// Whether the open batch is theirs.
    pub is_checking: bool,
    /// The answer to which replacement or trigger comes next, until it is used.
    pub ordered: Option<Value>,
    pub is_over: bool,
    /// What last made a player win or lose, until the game ends in some other way.
    pub ending: Option<Ending>,
    pub failure: Option<Arc<Diagnostic>>,
    /// The first sentence at which a search for a set, or for a way to pay, gave up.
    pub gave_up: Option<Span>,
}

clone_by_fields!(State: world rng frames slots lists_used outcome batch waiting request lineages looked knowledge stacked
    luck draws displaced question fates_changed checked is_checking ordered is_over ending failure gave_up; lists by copy_lists);

/// Spare lists stay, for their memory.
fn copy_lists(lists: &mut Vec<Vec<Value>>, source: &[Vec<Value>]) {
    lists.resize_with(lists.len().max(source.len()), Vec::new);
    lists[..source.len()].clone_from_slice(source);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Ending {
    /// A player won or lost by this sentence, in this trigger or check.
    Fate(Option<RuleId>, Span),
    From(StateId),
}

impl State {
    pub fn new(world: World, seed: u64) -> State {
        State {
            world,
            rng: Rng::new(seed),
            frames: Vec::new(),
            slots: Slots::default(),
            lists: Vec::new(),
            lists_used: 0,
            outcome: Outcome::default(),
            batch: Batch::default(),
            waiting: VecDeque::new(),
            request: None,
            lineages: Vec::new(),
            looked: Vec::new(),
            knowledge: None,
            stacked: Vec::new(),
            luck: None,
            draws: None,
            displaced: None,
            question: None,
            fates_changed: false,
            checked: None,
            is_checking: false,
            ordered: None,
            is_over: false,
            ending: None,
            failure: None,
            gave_up: None,
        }
    }

    /// Makes this what [`State::new`] would give for a copy of `world`, in the memory that it has.
    pub fn restart(&mut self, world: &World, seed: u64) {
        self.world.clone_from(world);
        self.frames.clear();
        self.slots.truncate(0);
        self.lists_used = 0;
        self.batch.clear();
        self.waiting.clear();
        self.lineages.clear();
        self.looked.clear();
        self.stacked.clear();
        (self.rng, self.outcome) = (Rng::new(seed), Outcome::default());
        (self.request, self.knowledge, self.question, self.checked, self.ordered) = (None, None, None, None, None);
        (self.ending, self.failure, self.gave_up, self.luck, self.displaced) = (None, None, None, None, None);
        (self.fates_changed, self.is_checking, self.is_over, self.draws) = (false, false, false, None);
    }

    pub fn is_led_to_by(&self, lineage: Lineage, replacement: Instance) -> bool {
        let link = |lineage: Lineage| lineage.replaced.checked_sub(1).map(|at| self.lineages[at as usize]);
        std::iter::successors(link(lineage), |(_, earlier)| link(*earlier)).any(|(instance, _)| instance == replacement)
    }
}
