//! A routine under construction: its slots, labels and instructions.

use cardlaw_lang::ids::*;
use cardlaw_lang::program::{Expr, Register};
use cardlaw_lang::source::Span;
use cardlaw_lang::value::Value;
use rustc_hash::FxHashMap;

use super::reads::reads;
use super::{Assembly, Label, Library, ListSlot, Op, Routine, Slot};
use crate::state::{FIRST_LOCAL, FIRST_OWN_LIST};
use crate::tables::{Lanes, Parts, Tables};

/// The parts of formulas that one sentence may take in, before the rest are called.
const INLINED_PARTS: usize = 400;

/// The slots that the names of the sentence being compiled stand for.
#[derive(Clone, Copy)]
pub struct Names {
    pub registers: [Slot; Register::COUNT],
    /// Whether the frame's wording applies. It does not inside a formula.
    pub is_worded: bool,
    /// In a body that has no frame of its own, where its locals and its lists start.
    pub inlined: Option<(Slot, Option<ListSlot>)>,
}

/// What holds whenever the routine runs.
#[derive(Clone, Copy, Default)]
pub struct Facts {
    pub phase: Option<StateId>,
    pub deciding: Option<Seat>,
    pub players: Option<usize>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct SlotUse {
    pub is_constant: bool,
    /// How many loops it is inside, and so varies with.
    pub depth: usize,
    /// Whether it is filled inside loops that it does not vary with, when it is first needed.
    pub is_lazy: bool,
    /// The list that it stands for, if it is no value but the name of one.
    pub list: Option<ListSlot>,
    /// Of a mask, the lanes that it cannot hold.
    pub closed_lanes: Lanes,
    /// Of a zone, the parts of the state that its cards cannot be among.
    pub closed_zones: Parts,
}

pub struct Compiler<'a> {
    pub game: &'a Tables,
    pub library: Library<'a>,
    pub names: Names,
    pub facts: Facts,
    /// The place that a fault in the next instruction is reported at.
    pub span: Span,
    pub empty: Slot,
    /// An effect's `done`.
    pub done: Slot,
    pub inlining_left: usize,
    pub inlining_depth: usize,
    /// Whether what it does turns on the order of a list.
    pub reads_order: bool,
    /// Whether its frame can be part of a cost.
    pub may_pay: bool,
    /// Whether the code being compiled can run twice in one frame.
    pub may_run_again: bool,
    /// A slot that the branches between two labels do nothing but fill, each as its last act.
    pub last_choice: Option<(Slot, Label, Label)>,
    /// The lanes that the rules matched so far may take hold of.
    pub matched_lanes: Lanes,
    pub(super) code: Vec<(Op, Span)>,
    reads: Parts,
    pub(super) initial: Vec<Value>,
    pub(super) uses: Vec<SlotUse>,
    constants: FxHashMap<Value, Slot>,
    name_count: usize,
    temporaries: Vec<Slot>,
    spare: Vec<Slot>,
    named_lists: usize,
    next_list: usize,
    list_count: usize,
    is_jumped_to: Vec<bool>,
    is_reachable: bool,
    /// Where in the code each open loop starts.
    pub(super) loops: Vec<usize>,
}

impl<'a> Compiler<'a> {
    /// The first `names` slots and `lists` lists are filled by the caller, or are named in the source.
    pub fn new(library: Library<'a>, names: usize, lists: usize) -> Compiler<'a> {
        let mut compiler = Compiler {
            game: library.tables,
            library,
            names: Names {
                registers: [Slot(0); Register::COUNT],
                is_worded: library.tables.schema().rewords,
                inlined: None,
            },
            facts: Facts::default(),
            span: Span::default(),
            empty: Slot(0),
            done: Slot::at(names),
            inlining_left: INLINED_PARTS,
            inlining_depth: 0,
            reads_order: false,
            may_pay: false,
            may_run_again: true,
            last_choice: None,
            matched_lanes: 0,
            code: Vec::new(),
            reads: Parts::NONE,
            initial: vec![Value::EMPTY; names],
            uses: vec![SlotUse::default(); names],
            constants: FxHashMap::default(),
            name_count: names,
            temporaries: Vec::new(),
            spare: Vec::new(),
            named_lists: lists,
            next_list: lists,
            list_count: 0,
            is_jumped_to: Vec::new(),
            is_reachable: true,
            loops: Vec::new(),
        };
        compiler.lasting(Value::TRUE);
        compiler.empty = compiler.constant(Value::EMPTY);
        let given = names.min(FIRST_LOCAL);
        compiler.names.registers = std::array::from_fn(|at| if at < given { Slot::at(at) } else { compiler.empty });
        compiler
    }

    pub fn finish(self) -> Routine {
        let (labels, order) = (self.is_jumped_to.len(), if self.reads_order { Parts::ORDER } else { Parts::NONE });
        let has_hooks = self.code.iter().any(|(op, _)| matches!(op, Op::Hook(_)));
        let lists = if self.list_count > 0 { self.list_count.max(self.named_lists) } else { 0 };
        let assemble = |has_hooks| Assembly::new(&self.code, labels, has_hooks, self.initial.len(), self.done);
        let (plain, hooked) = (assemble(false), has_hooks.then(|| assemble(true)));
        Routine {
            initial: self.initial.into(),
            lists,
            names: self.name_count,
            named_lists: self.named_lists.min(lists),
            plain,
            hooked,
            reads: self.reads.without(Parts::ORDER) | order,
            results: Vec::new(),
            steps: Vec::new(),
            targets: Vec::new(),
        }
    }

    /// Ends a routine that works out one value.
    pub fn returning(mut self, value: Slot) -> Routine {
        self.emit(Op::Return { value });
        self.finish()
    }

    /// A slot that is never used for anything else.
    pub fn lasting(&mut self, initial: Value) -> Slot {
        self.initial.push(initial);
        self.uses.push(SlotUse { depth: self.loops.len(), ..SlotUse::default() });
        Slot::at(self.initial.len() - 1)
    }

    /// So many slots in a row.
    pub fn row(&mut self, count: usize) -> Slot {
        let first = Slot::at(self.initial.len());
        (0..count).for_each(|_| _ = self.lasting(Value::EMPTY));
        first
    }

    pub fn constant(&mut self, value: impl Into<Value>) -> Slot {
        let value = value.into();
        self.constants.get(&value).copied().unwrap_or_else(|| {
            let slot = self.lasting(value);
            self.uses[slot.index()] = SlotUse {
                is_constant: true,
                depth: 0,
                is_lazy: false,
                list: None,
                closed_lanes: !value.bits(),
                closed_zones: self.closed_zones(value),
            };
            self.constants.insert(value, slot);
            slot
        })
    }

    fn closed_zones(&self, zone: Value) -> Parts {
        Parts::ZONES.without(zone.zone().map_or(Parts::NONE, |zone| self.game.places[zone].part))
    }

    /// Notes that a slot which is filled only once holds one of these zones.
    pub fn confine_zone(&mut self, slot: Slot, zones: impl Iterator<Item = Value>) {
        let open: Parts = zones.filter_map(Value::zone).map(|zone| self.game.places[zone].part).collect();
        self.uses[slot.index()].closed_zones = Parts::ZONES.without(open);
    }

    pub fn known(&self, slot: Slot) -> Option<Value> {
        self.uses[slot.index()].is_constant.then(|| self.initial[slot.index()])
    }

    /// The lanes that a mask may hold.
    pub fn open_lanes(&self, mask: Slot) -> Lanes {
        !self.uses[mask.index()].closed_lanes
    }

    /// Emits an instruction that fills a new slot with some of these lanes.
    pub fn compute_lanes(&mut self, open: Lanes, op: impl FnOnce(Slot) -> Op) -> Slot {
        let mask = self.compute(op);
        self.uses[mask.index()].closed_lanes = !open;
        mask
    }

    pub fn is_name(&self, slot: Slot) -> bool {
        slot.index() < self.name_count
    }

    /// A slot for the rest of the sentence.
    pub fn temporary(&mut self) -> Slot {
        let slot = self.spare.pop().unwrap_or_else(|| self.lasting(Value::EMPTY));
        self.uses[slot.index()] = SlotUse { depth: self.loops.len(), ..SlotUse::default() };
        self.temporaries.push(slot);
        slot
    }

    /// A new slot that starts with this value.
    pub fn variable(&mut self, from: Slot) -> Slot {
        self.compute(|to| Op::Copy { to, from })
    }

    /// An empty list for the rest of the sentence.
    pub fn temporary_list(&mut self) -> ListSlot {
        let list = self.list(self.next_list);
        self.next_list += 1;
        self.emit(Op::Clear { list });
        list
    }

    pub fn list(&mut self, index: usize) -> ListSlot {
        self.list_count = self.list_count.max(index + 1);
        ListSlot::at(index)
    }

    /// One of the lists that the body being compiled has named.
    pub fn own_list(&mut self, own: usize) -> ListSlot {
        let first = self.names.inlined.and_then(|(_, first)| first).map_or(FIRST_OWN_LIST, ListSlot::index);
        self.list(first + own)
    }

    /// Compiles one sentence, whose temporary slots and lists are free again afterwards.
    pub fn sentence<T>(&mut self, span: Span, compile: impl FnOnce(&mut Self) -> T) -> T {
        let outer = (self.temporaries.len(), self.next_list, self.names, self.span);
        self.span = span;
        if self.inlining_depth == 0 {
            self.inlining_left = INLINED_PARTS;
        }
        let result = compile(self);
        self.spare.extend(self.temporaries.drain(outer.0..));
        (_, self.next_list, self.names, self.span) = outer;
        result
    }

    /// Compiles something in which these registers stand for these slots.
    pub fn with<T>(&mut self, first: Register, slots: &[Slot], compile: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.names;
        self.names.registers[first.index()..][..slots.len()].copy_from_slice(slots);
        let result = compile(self);
        self.names = outer;
        result
    }

    /// Compiles something in which the first registers stand for these slots, and the others for `empty`.
    pub fn with_only<T>(&mut self, slots: &[Slot], compile: impl FnOnce(&mut Self) -> T) -> T {
        let names = Names { registers: [self.empty; _], is_worded: false, ..self.names };
        let outer = std::mem::replace(&mut self.names, names);
        let result = self.with(Register(0), slots, compile);
        self.names = outer;
        result
    }

    pub fn emit(&mut self, mut op: Op) {
        if self.is_reachable {
            if let Some(label) = op.jump_mut() {
                self.is_jumped_to[label.0 as usize] = true;
            }
            self.reads |= reads(&op, self.game, |zone| Parts::ZONES.without(self.uses[zone.index()].closed_zones));
            self.is_reachable = op.falls_through();
            self.code.push((op, self.span));
        }
    }

    pub fn emit_at(&mut self, span: Span, op: Op) {
        let outer = std::mem::replace(&mut self.span, span);
        self.emit(op);
        self.span = outer;
    }

    /// Emits an instruction that fills a new slot.
    pub fn compute(&mut self, op: impl FnOnce(Slot) -> Op) -> Slot {
        let to = self.temporary();
        self.emit(op(to));
        to
    }

    /// Gives `to` the value that `compile` comes to, with no copy if its last instruction can fill `to` itself.
    pub fn assign(&mut self, to: Slot, compile: impl FnOnce(&mut Self) -> Slot) {
        let first_own = self.temporaries.len();
        let from = compile(self);
        let is_own = self.is_reachable && self.temporaries[first_own..].contains(&from);
        if let Some((_, start, end)) = self.last_choice.filter(|(result, ..)| is_own && *result == from)
            && matches!(self.code.last(), Some((Op::Place(last), _)) if *last == end)
        {
            let branches =
                self.code.iter_mut().rev().take_while(|(op, _)| !matches!(op, Op::Place(own) if *own == start));
            let results = branches.filter_map(|(op, _)| op.result_mut()).filter(|result| **result == from);
            results.for_each(|result| *result = to);
            return self.last_choice = None;
        }
        match self.code.last_mut().and_then(|(op, _)| op.result_mut()) {
            Some(result) if is_own && *result == from => *result = to,
            _ if from == to => {}
            _ => self.emit(Op::Copy { to, from }),
        }
    }

    pub fn label(&mut self) -> Label {
        self.is_jumped_to.push(false);
        Label(self.is_jumped_to.len() as u32 - 1)
    }

    /// Notes that an instruction other than a jump may lead to a label.
    pub fn reach(&mut self, label: Label) -> Label {
        self.is_jumped_to[label.0 as usize] |= self.is_reachable;
        label
    }

    /// A label that the next instruction may lead to.
    pub fn exit(&mut self) -> Label {
        let label = self.label();
        self.reach(label)
    }

    pub fn place(&mut self, label: Label) {
        if matches!(self.code.last(), Some((Op::Jump { to }, _)) if *to == label) {
            self.code.pop();
        }
        // A test that only jumps over a jump is turned round.
        if let [.., (test, _), (Op::Jump { to }, _)] = &mut self.code[..]
            && test.jump_mut().is_some_and(|own| *own == label)
            && test.invert()
        {
            test.jump_mut().into_iter().for_each(|own| *own = *to);
            self.code.pop();
        }
        self.is_reachable |= self.is_jumped_to(label);
        self.code.push((Op::Place(label), self.span));
    }

    pub fn here(&mut self) -> Label {
        let label = self.label();
        self.place(label);
        label
    }

    pub fn jump(&mut self, to: Label) {
        self.emit(Op::Jump { to });
    }

    /// For an instruction that always goes on from one of its labels.
    pub fn emit_last(&mut self, op: Op) {
        self.emit(op);
        self.is_reachable = false;
    }

    /// Lets the code from here on be started from outside.
    pub fn make_reachable(&mut self) {
        self.is_reachable = true;
    }

    pub fn is_reachable(&self) -> bool {
        self.is_reachable
    }

    pub fn is_jumped_to(&self, label: Label) -> bool {
        self.is_jumped_to[label.0 as usize]
    }

    /// Compiles a value. If its last instruction fills a slot that nothing else reads, `fuse` may put another in its place.
    pub fn fused(&mut self, value: &Expr, fuse: impl FnOnce(&Op) -> Option<Op>) -> Option<Slot> {
        let first_own = self.temporaries.len();
        let slot = self.value(value);
        let is_own = self.is_reachable && self.temporaries[first_own..].contains(&slot);
        let last = self.code.last_mut().map(|(op, _)| op).filter(|_| is_own);
        let Some(op) = last.and_then(|op| (*op.result_mut()? == slot).then_some(&*op)).and_then(fuse) else {
            return Some(slot);
        };
        self.code.pop();
        self.emit(op);
        None
    }

    /// Whether any instruction so far passes a test.
    pub fn has_emitted(&self, test: impl Fn(&Op) -> bool) -> bool {
        self.code.iter().any(|(op, _)| test(op))
    }

    pub fn forget_code(&mut self) {
        self.code.clear();
        self.last_choice = None;
        self.is_jumped_to.clear();
    }
}
