//! Loops, and the values that are worked out once for all their turns.

use cardlaw_lang::program::Expr;
use cardlaw_lang::source::Span;
use cardlaw_lang::value::Value;

use super::builder::{Compiler, SlotUse};
use super::{Label, Op, Slot};

/// So many of a loop's first instructions are taken to run at most of its turns.
const LOOP_HEAD: usize = 10;

/// A slot of a value that a loop works out once holds this until then. No value is ever this.
const UNSET: Value = Value::from_bits(Value::EMPTY.bits() + 1);

impl Compiler<'_> {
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
        if let Some(start) = self.loops.pop().filter(|_| self.is_reachable()) {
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
        let is_invariant = self.is_reachable() && depth < self.loops.len() && !is_lazy;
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
