//! A finished routine: its instructions with and without the hooks, and the parts of the state that they read.

use cardlaw_lang::ids::PropertyId;
use cardlaw_lang::program::*;
use cardlaw_lang::source::Span;
use cardlaw_lang::value::Value;

use super::{Elements, Key, Label, ListSource, Op, Slot};
use crate::state::NARROW;
use crate::tables::{Column, Parts, Tables};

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

    #[inline(always)]
    pub fn place(&self, label: Label) -> usize {
        self.places[label.0 as usize] as usize
    }
}

/// The parts of the state that one instruction reads for itself. A layer or a relation adds its own when it is read.
pub(super) fn reads(op: &Op, game: &Tables) -> Parts {
    let property = |id: &PropertyId| game.storage.columns[*id].part;
    let holding = |first: &u32| {
        let columns = game.storage.columns.values().filter(|column| column.changes && !column.is_list);
        let at = *first as usize;
        let holds = |column: &&Column| match column.holder {
            Holder::State => at == column.first,
            Holder::Player => (column.first..column.first + game.schema().most_players).contains(&at),
            Holder::Item(_) => at >= column.first && (at - column.first).is_multiple_of(column.stride),
        };
        columns.filter(holds).fold(Parts::NONE, |all, column| all | column.part)
    };
    match op {
        Op::IfCell { at, .. } => holding(at),
        Op::Cell { at: first, .. } | Op::PlayerCell { first, .. } | Op::ItemCell { first, .. } => holding(first),
        Op::Scan { scan, .. } => {
            let of_zones = matches!(scan.source, Elements::Zone(_)) || matches!(scan.key, Key::Location);
            let of_cells = if let Key::Cell { first, .. } = &scan.key { holding(first) } else { Parts::NONE };
            if of_zones { of_cells | Parts::ZONES } else { of_cells }
        }
        Op::NextOffer { .. } => Parts::NONE,
        Op::Stored { property: id, .. } => property(id),
        Op::Active { .. } | Op::InTurn { .. } => Parts::ACTIVE,
        Op::IfPhase { .. } => Parts::PHASE,
        Op::Global { global, .. } => match global {
            Global::ActivePlayer | Global::PlayerInTurn => Parts::ACTIVE,
            Global::DecidingPlayer => Parts::DECIDING,
            Global::Phase => Parts::PHASE,
            Global::Source => Parts::SOURCE,
            Global::Seat(_) => Parts::NONE,
            Global::Players => Parts::SEATING,
            _ => Parts::ALL,
        },
        Op::Location { .. } | Op::Count { .. } | Op::IfNoCards { .. } | Op::ZoneLanes { .. } => Parts::ZONES,
        Op::Top { .. } | Op::Bottom { .. } | Op::Deepest { .. } | Op::NextCard { .. } => Parts::ZONES,
        Op::AppendCards { .. } | Op::Sort { .. } | Op::PairLabels { .. } => Parts::ZONES,
        Op::IfOccupied { .. } | Op::IfSound { .. } => Parts::ZONES,
        Op::NextSeat { .. } => Parts::SEATING,
        Op::NextPlayer { .. } => Parts::SEATING | Parts::ACTIVE,
        Op::Unary { operator, .. } => match operator {
            _ if game.schema().unary(*operator, Value::EMPTY).is_some() => Parts::NONE,
            Unary::Previous => Parts::SEATING,
            Unary::IsReachable => Parts::PHASE,
            Unary::Controller => Parts::ZONES,
            Unary::OfEntry(_) => Parts::STACK,
            _ => Parts::ALL,
        },
        Op::Binary { operator, .. } => match operator {
            _ if game.schema().binary(*operator, Value::EMPTY, Value::EMPTY).is_some() => Parts::NONE,
            Binary::Onward => Parts::SEATING,
            Binary::HasType | Binary::HasOption => Parts::NONE,
            _ => Parts::ALL,
        },
        Op::Tally { .. } => Parts::HISTORY,
        Op::Append { source, .. } => match &**source {
            ListSource::Constants(_) | ListSource::Team | ListSource::Types => Parts::NONE,
            ListSource::Property(id) => property(id),
            ListSource::Stack | ListSource::Targets | ListSource::Every(Sort::Entry) => Parts::STACK,
            ListSource::Former(_) | ListSource::Copies(_) | ListSource::Every(_) => Parts::ZONES,
            ListSource::Tallies(..) => Parts::HISTORY,
            ListSource::Possible(_) => Parts::ALL,
        },
        Op::IfRemoved { .. } => Parts::RULES,
        Op::Consult { .. } | Op::Confine { .. } | Op::Classify { .. } | Op::MatchNothingToMove { .. } => {
            Parts::ZONES | Parts::RULES
        }
        // These read slots alone, or what never changes, or ask something that notes its own reading.
        Op::Copy { .. } | Op::Add { .. } | Op::Subtract { .. } | Op::Lookup { .. } | Op::Reword { .. } => Parts::NONE,
        Op::Formula { .. } | Op::AppendFormula { .. } | Op::Related { .. } | Op::IfCard { .. } => Parts::NONE,
        Op::IfLayered { .. } | Op::IfListLayered { .. } | Op::IfLookup { .. } | Op::IfWithin { .. } => Parts::NONE,
        Op::Jump { .. } | Op::IfEqual { .. } | Op::IfNotEqual { .. } | Op::IfLess { .. } => Parts::NONE,
        Op::IfAtMost { .. } | Op::Begin { .. } | Op::NextElement { .. } | Op::NextNumber { .. } => Parts::NONE,
        Op::NextRow { .. } | Op::Clear { .. } | Op::Push { .. } | Op::AppendList { .. } => Parts::NONE,
        Op::ChangeList { .. } | Op::Length { .. } | Op::First { .. } | Op::IfMet { .. } => Parts::NONE,
        Op::Multiply { .. } | Op::IfType { .. } | Op::IfIn { .. } => Parts::NONE,
        Op::Return { .. } | Op::EndEffect { .. } | Op::Alter { .. } | Op::Hook(_) | Op::Place(_) => Parts::NONE,
        // So an instruction that is not listed can only make an answer be forgotten too soon.
        _ => Parts::ALL,
    }
}
