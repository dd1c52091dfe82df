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

/// So many of a loop's first instructions are taken to run at most of its turns.
const LOOP_HEAD: usize = 10;

/// A slot of a value that a loop works out once holds this until then. No value is ever this.
const UNSET: Value = Value::from_bits(Value::EMPTY.bits() + 1);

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
struct SlotUse {
    is_constant: bool,
    /// How many loops it is inside, and so varies with.
    depth: usize,
    /// Whether it is filled inside loops that it does not vary with, when it is first needed.
    is_lazy: bool,
    /// Of a mask, the lanes that it cannot hold.
    closed_lanes: Lanes,
    /// Of a zone, the parts of the state that its cards cannot be among.
    closed_zones: Parts,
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
    code: Vec<(Op, Span)>,
    reads: Parts,
    initial: Vec<Value>,
    uses: Vec<SlotUse>,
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
    loops: Vec<usize>,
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

    /// A loop that is tested at its end. `body` is given the label of the next turn. `next` makes the instruction that
    /// moves on, from the cursor, what `body` gave and the label of the body.
    pub fn repeat<T>(&mut self, body: impl FnOnce(&mut Self, Label) -> T, next: impl FnOnce(Slot, T, Label) -> Op) {
        let (cursor, onward, span) = (self.temporary(), self.label(), self.span);
        self.loop_from(Op::Begin { cursor, to: onward }, onward, body, |made, top| (next(cursor, made, top), span));
    }

    /// The same, where `start` jumps to `onward`.
    pub fn loop_from<T>(
        &mut self,
        start: Op,
        onward: Label,
        body: impl FnOnce(&mut Self, Label) -> T,
        next: impl FnOnce(T, Label) -> (Op, Span),
    ) {
        let top = self.exit();
        self.loops.push(self.code.len());
        self.emit(start);
        self.place(top);
        let made = body(self, onward);
        self.place(onward);
        let (op, span) = next(made, top);
        self.emit_at(span, op);
        if let Some(start) = self.loops.pop().filter(|_| self.is_reachable) {
            let (uses, initial) = (&self.uses, &self.initial);
            super::scans::fuse(&mut self.code, start, |slot| {
                uses[slot.index()].is_constant.then(|| initial[slot.index()])
            });
        }
    }

    /// If a value is the same at each turn of some of the open loops, gives how many it does vary with.
    pub fn invariance(&self, value: &Expr) -> Option<usize> {
        let reads = if self.loops.is_empty() { return None } else { value.registers() };
        let slots = self.names.registers.iter().enumerate().filter(|(at, _)| reads >> at & 1 == 1);
        let depth = slots.map(|(_, slot)| self.uses[slot.index()].depth).max().unwrap_or(0);
        (depth < self.loops.len()).then_some(depth)
    }

    /// Emits an instruction that fills a new slot, cannot fault, and reads only `of` and the world. Near the head of a
    /// loop that `of` does not vary with, it goes before the loop.
    pub fn read(&mut self, of: Slot, op: impl FnOnce(Slot) -> Op) -> Slot {
        let SlotUse { depth, is_lazy, .. } = self.uses[of.index()];
        let is_invariant = self.is_reachable && depth < self.loops.len() && !is_lazy;
        let is_near = |start: &usize| is_invariant && self.code.len() - start <= LOOP_HEAD;
        let Some(start) = self.loops.last().copied().filter(is_near) else { return self.compute(op) };
        let (to, outer) = (self.lasting(Value::EMPTY), self.loops.len() - 1);
        self.uses[to.index()].depth = outer;
        self.emit(op(to));
        self.code[start..].rotate_right(1);
        self.loops[outer] += 1;
        to
    }

    /// Works a value out the first time that the loops past `depth` need it, and no sooner, so it faults no sooner.
    pub fn once(&mut self, depth: usize, compile: impl FnOnce(&mut Self) -> Slot) -> Slot {
        let (kept, unset, ready) = (self.lasting(UNSET), self.constant(UNSET), self.label());
        self.uses[kept.index()] = SlotUse { depth, is_lazy: true, ..SlotUse::default() };
        self.code.insert(self.loops[depth], (Op::Copy { to: kept, from: unset }, self.span));
        self.loops[depth..].iter_mut().for_each(|start| *start += 1);
        self.emit(Op::IfNotEqual { a: kept, b: unset, to: ready });
        let inner = self.loops.split_off(depth);
        let before = self.loops.last().copied();
        self.assign(kept, compile);
        // Whatever was put before an outer loop has moved the inner ones along.
        let moved = self.loops.last().zip(before).map_or(0, |(now, before)| now - before);
        self.loops.extend(inner.into_iter().map(|start| start + moved));
        self.place(ready);
        kept
    }

    /// Compiles the body of a loop in which the world changes, so that nothing is taken to be the same at each turn.
    pub fn changing<T>(&mut self, compile: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::take(&mut self.loops);
        let result = compile(self);
        self.loops = outer;
        result
    }
}
