//! A finished routine: its instructions with and without the hooks, and the parts of the state that they read.

use cardlaw_lang::source::Span;
use cardlaw_lang::value::Value;

use super::{Label, Op, Slot};
use crate::state::NARROW;
use crate::tables::Parts;

#[derive(Debug)]
pub struct Routine {
    /// What its slots start as. The constants are among them.
    pub initial: Box<[Value]>,
    pub lists: usize,
    pub names: usize,
    pub named_lists: usize,
    pub plain: Assembly,
    /// It has the same slots and labels, so a frame can go on in either.
    pub hooked: Option<Assembly>,
    /// What its own instructions read. The routines that it calls add theirs as they run.
    pub reads: Parts,
    /// Where it leaves its values, if it works out several.
    pub results: Vec<Slot>,
    /// The label of each step of an effect, or of each transition out of a state.
    pub steps: Vec<Label>,
    /// Of an effect, by step, the test of the targets that it picks.
    pub targets: Vec<(usize, Routine)>,
}

#[derive(Debug)]
pub struct Assembly {
    pub ops: Box<[Op]>,
    pub spans: Box<[Span]>,
    /// By label, the place of its instruction.
    pub places: Box<[u32]>,
    /// Whether its frame has at most [`NARROW`] slots.
    pub is_narrow: bool,
    /// An effect's `done`.
    pub done: Slot,
}

impl Routine {
    #[inline(always)]
    pub fn assembly(&self, is_watched: bool) -> &Assembly {
        match &self.hooked {
            Some(hooked) if is_watched => hooked,
            _ => &self.plain,
        }
    }
}

impl Assembly {
    pub(super) fn new(code: &[(Op, Span)], labels: usize, has_hooks: bool, slots: usize, done: Slot) -> Assembly {
        let (mut ops, mut spans, mut places) = (Vec::new(), Vec::new(), vec![0; labels]);
        let is_kept = |op: &Op| has_hooks || !matches!(op, Op::Hook(_));
        for (at, (op, span)) in code.iter().enumerate().filter(|(_, (op, _))| is_kept(op)) {
            let next = code[at + 1..].iter().map(|(op, _)| op).filter(|op| is_kept(op));
            let mut next_labels = next.map_while(|op| if let Op::Place(label) = op { Some(label) } else { None });
            match op {
                Op::Place(label) => places[label.0 as usize] = ops.len() as u32,
                Op::Jump { to } if next_labels.any(|label| label == to) => {}
                _ => {
                    ops.push(op.clone());
                    spans.push(*span);
                }
            }
        }
        // A jump to a jump goes straight on to where that one goes. Only `Repeat` and the loops go backwards.
        for at in (0..ops.len()).rev() {
            let Some(mut place) = ops[at].jump_mut().map(|label| places[label.0 as usize]) else { continue };
            if let Some(Op::Jump { to }) = ops.get(place as usize).filter(|_| place as usize > at) {
                place = to.0;
            }
            if let Some(label) = ops[at].jump_mut() {
                *label = Label(place);
            }
        }
        Assembly { ops: ops.into(), spans: spans.into(), places: places.into(), is_narrow: slots <= NARROW, done }
    }

    /// Whether nothing is left to pay from this place on, after a step that was done in full.
    pub fn closes_cost_at(&self, mut place: usize) -> bool {
        loop {
            place = match self.ops.get(place) {
                Some(Op::Jump { to }) if to.0 as usize > place => to.0 as usize,
                Some(Op::Audit { .. }) => place + 1,
                op => return matches!(op, Some(Op::CloseCost)),
            };
        }
    }

    #[inline(always)]
    pub fn place(&self, label: Label) -> usize {
        self.places[label.0 as usize] as usize
    }
}
