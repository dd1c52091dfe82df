//! A world with its game, and the calling of routines that only read it.

use cardlaw_lang::ids::*;
use cardlaw_lang::program::*;
use cardlaw_lang::value::Value;

use super::interpreter::Run;
use super::listing::Listing;
use crate::compile::{Assembly, OUTPUT, Op, Routine};
use crate::state::{
    Action, Captured, Chain, FIRST_LOCAL, FIRST_OWN_LIST, Frame, Instance, NARROW, Overlay, Registers, Source, State,
    Values, WORDING, World,
};
use crate::vm::{Game, Meter};

/// All that it takes to answer a question about a world.
#[derive(Clone, Copy)]
pub struct EvalContext<'a> {
    pub game: &'a Game,
    pub world: &'a World,
    pub meter: &'a Meter,
    /// While the layers are being worked out, the part that is done.
    pub partial: Option<&'a Overlay>,
}

/// The frame of a routine that only reads. A meter keeps those that are not in use, so that a call allocates nothing.
#[derive(Default)]
pub struct Scratch {
    pub slots: Vec<Value>,
    pub lists: Vec<Vec<Value>>,
    pub listing: Listing,
    pub(super) next_spare: Option<Box<Scratch>>,
}

/// What `this`, `Owner` and the kept names mean in one rule.
#[derive(Clone, Copy, Default)]
pub struct Bearer<'a> {
    pub this: Value,
    pub owner: Value,
    pub locals: &'a [Value],
    pub lists: &'a [Vec<Value>],
    pub wording: &'a [Value],
}

impl Scratch {
    /// Makes this a new frame of a routine, with these values in its first slots.
    #[inline(always)]
    pub fn load(&mut self, routine: &Routine, given: &[Value]) {
        if self.slots.len() < routine.initial.len() || self.lists.len() < routine.lists {
            self.make_room(routine);
        }
        self.slots[..routine.initial.len()].copy_from_slice(&routine.initial);
        self.slots[..given.len()].copy_from_slice(given);
    }

    /// A fault may have cut one short.
    #[cold]
    pub fn forget_listing(&mut self) {
        self.listing = Listing::default();
    }

    #[cold]
    fn make_room(&mut self, routine: &Routine) {
        self.slots.resize(self.slots.len().max(routine.initial.len()).max(NARROW), Value::EMPTY);
        self.lists.resize_with(self.lists.len().max(routine.lists), Vec::new);
    }

    #[inline(always)]
    pub fn stand_for(&mut self, routine: &Routine, bearer: Bearer) {
        (self.slots[Register::THIS.index()], self.slots[Register::OWNER.index()]) = (bearer.this, bearer.owner);
        if !bearer.locals.is_empty() {
            self.slots[FIRST_LOCAL..routine.names].iter_mut().zip(bearer.locals).for_each(|(slot, kept)| *slot = *kept);
        }
        if routine.named_lists > WORDING {
            bearer.wording.clone_into(&mut self.lists[WORDING]);
            for (at, list) in self.lists[FIRST_OWN_LIST..routine.named_lists].iter_mut().enumerate() {
                bearer.lists.get(at).map_or(&[][..], |kept| kept).clone_into(list);
            }
        }
    }

    /// Makes this a new frame of a routine that reads the names of a running effect.
    pub fn load_names(&mut self, routine: &Routine, state: &State, frame: &Frame) {
        self.load(routine, &state.slots[frame.first_slot as usize..][..=frame.names as usize]);
        self.lists.iter_mut().zip(state.named_lists(frame)).for_each(|(own, named)| own.clone_from(named));
    }

    pub fn result(&self, routine: &Routine, at: usize) -> Value {
        self.slots[routine.results[at].index()]
    }
}

impl<'a> EvalContext<'a> {
    /// Runs a routine that only reads, in a frame that is loaded for it. After a fault it gives `empty`.
    #[inline(always)]
    pub fn run(&self, routine: &Routine, scratch: &mut Scratch) -> Value {
        self.run_from(routine, 0, scratch)
    }

    #[inline(always)]
    pub(super) fn run_from(&self, routine: &Routine, mut place: usize, scratch: &mut Scratch) -> Value {
        self.meter.note_reads(routine.reads);
        match self.run_on(&routine.plain, &mut place, scratch) {
            Some(Op::Return { value }) => scratch.slots[value.index()],
            _ => Value::EMPTY,
        }
    }

    /// Runs as far as the next instruction that does more than read.
    #[inline(always)]
    pub(super) fn run_on<'c>(&self, code: &'c Assembly, place: &mut usize, scratch: &mut Scratch) -> Option<&'c Op> {
        let (EvalContext { game, mut world, meter, partial }, Scratch { slots, lists, listing, .. }) = (*self, scratch);
        let mut run = Run { game, meter, partial, code, lists, listing, place: *place };
        let op = run.interpret(&mut world, slots);
        *place = run.place;
        op
    }

    /// Runs a routine on these values, and lets `read` take what it gave and what it left in its frame.
    #[inline]
    pub fn call<T>(self, routine: &Routine, given: &[Value], read: impl FnOnce(Value, &mut Scratch) -> T) -> T {
        self.meter.with_scratch(|scratch| {
            scratch.load(routine, given);
            read(self.run(routine, scratch), scratch)
        })
    }

    /// The same for a routine of one rule in force.
    #[inline]
    pub fn call_rule<T>(self, instance: Instance, given: &[Value], read: impl FnOnce(Value, &mut Scratch) -> T) -> T {
        let routine = self.game.library().rule(instance.rule);
        self.meter.with_scratch(|scratch| {
            scratch.load(routine, given);
            self.stand_for(instance, routine, scratch);
            read(self.run(routine, scratch), scratch)
        })
    }

    /// Fills in the names that a rule has from its card, or from the effect that added it.
    #[inline(always)]
    pub(super) fn stand_for(self, instance: Instance, routine: &Routine, scratch: &mut Scratch) {
        if instance.source != Source::Game || routine.lists > 0 {
            scratch.stand_for(routine, self.bearer(instance));
        }
    }

    /// What a routine of one holder gives: a list, or a single value as a list of one.
    pub fn values_from(self, routine: &Routine, holder: Value, is_list: bool) -> Values {
        self.call(routine, &[holder], |value, scratch| match is_list {
            true => Values::from_slice(&scratch.lists[OUTPUT.index()]),
            false => Values::from_elem(value, 1),
        })
    }

    #[inline(always)]
    pub fn bearer(self, instance: Instance) -> Bearer<'a> {
        match instance.source {
            Source::Game => Bearer::default(),
            Source::Card(item) => {
                let is_trigger = || self.game.code().rules[instance.rule].timing().is_some();
                let owner = self.controller(item).or_else(|| self.world.last_controller(item).filter(|_| is_trigger()));
                Bearer {
                    this: item.into(),
                    owner: owner.into(),
                    wording: self.wording(item.into()),
                    ..Bearer::default()
                }
            }
            Source::Added(serial) => self.world.added(serial).map_or(Bearer::default(), |added| {
                let Captured { locals, lists, wording } = &*added.kept;
                Bearer { this: added.this, owner: added.owner, locals, lists, wording }
            }),
        }
    }

    /// An action, what it is a shortcut for as things are, and so on.
    pub fn chain(self, mut action: Action) -> Chain {
        let mut chain = Chain::new();
        chain.push(action);
        while let Some((operation, routine)) = self.game.library().shortcut(action.operation) {
            let arguments =
                self.call(routine, &action.arguments, |_, own| std::array::from_fn(|at| own.result(routine, at)));
            action = Action { operation, arguments };
            chain.push(action);
        }
        chain
    }

    /// The body that an operation runs: its own, or for `Use` the card's.
    #[inline]
    pub fn body_of(self, action: &Action) -> Option<BodyId> {
        match self.game.code().acts[action.operation] {
            Act::Body(body) => Some(body),
            Act::Use => self.option(action.arguments[parameter::CARD], action.arguments[parameter::EFFECT]),
            _ => None,
        }
    }

    /// The names that an operation's body starts with, and how its card's text reads.
    #[inline(always)]
    pub fn names_in_body(self, action: &Action) -> (Registers, &'a [Value]) {
        let (player, mut wording) = (action.arguments[parameter::ORIGINATOR], &[][..]);
        let mut registers = Registers::default();
        registers[..action.arguments.len()].copy_from_slice(&action.arguments);
        if let (Act::Use, Some(card)) =
            (&self.game.code().acts[action.operation], action.arguments[parameter::CARD].item())
        {
            registers[Register::THIS.index()] = card.into();
            registers[Register::OWNER.index()] = Value::from(self.controller(card)).or(player);
            wording = self.wording(card.into());
        }
        registers[Register::ACTOR.index()] = registers[Register::OWNER.index()].or(player);
        (registers, wording)
    }
}
