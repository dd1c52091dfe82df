//! What a remembered answer depends on, derived from the instructions that work it out.

use cardlaw_lang::ids::*;
use cardlaw_lang::program::*;
use cardlaw_lang::value::Value;

use super::{ListSource, Op, Slot};
use crate::tables::{Column, Parts, Tables};

/// The parts of the state that one instruction reads for itself. A layer, a relation or a card's location adds its own
/// when it is read. `zones` gives the parts of the zones that a slot may hold.
pub(super) fn reads(op: &Op, game: &Tables, zones: impl Fn(Slot) -> Parts) -> Parts {
    let property = |id: &PropertyId| game.storage.columns[*id].part;
    let holding = |first: &u32| {
        let columns = game.storage.columns.values().filter(|column| column.changes && !column.is_list);
        let at = *first as usize;
        let holds = |column: &&Column| match column.holder {
            Holder::State => at == column.first,
            Holder::Player => (column.first..column.first + game.schema().most_players).contains(&at),
            Holder::Zone => (column.first..column.first + game.schema().zones.len()).contains(&at),
            Holder::Tag(_) => (column.first..column.first + game.schema().tags.len()).contains(&at),
            Holder::Item(_) => at >= column.first && (at - column.first).is_multiple_of(column.stride),
        };
        columns.filter(holds).fold(Parts::NONE, |all, column| all | column.part)
    };
    match op {
        Op::IfCell { at, .. } => holding(at),
        Op::Cell { at: first, .. } | Op::PlayerCell { first, .. } | Op::ItemCell { first, .. } => holding(first),
        Op::NextOffer { .. } => Parts::NONE,
        Op::Stored { property: id, .. } => property(id),
        Op::Active { .. } | Op::InTurn { .. } => Parts::ACTIVE,
        Op::IfPhase { .. } => Parts::PHASE,
        Op::Global { global, .. } => match global {
            Global::ActivePlayer | Global::PlayerInTurn => Parts::ACTIVE,
            Global::DecidingPlayer => Parts::DECIDING,
            Global::Phase => Parts::PHASE,
            // In the formats before 3, a new source marks nothing, and such an answer lasts until any card moves.
            Global::Source => Parts::SOURCE | Parts::ZONES,
            Global::Seat(_) => Parts::NONE,
            Global::Players => Parts::SEATING,
            _ => Parts::ALL,
        },
        Op::Count { zone, .. } | Op::IfNoCards { zone, .. } | Op::ZoneLanes { zone, .. } => zones(*zone),
        Op::Top { zone, .. } | Op::Bottom { zone, .. } | Op::Deepest { zone, .. } => zones(*zone),
        Op::NextCard { zone, .. } | Op::AppendCards { zone, .. } => zones(*zone),
        Op::IfOccupied { zones, .. } => {
            game.places.iter().filter(|(id, _)| zones >> id.0 & 1 == 1).map(|(_, place)| place.part).collect()
        }
        Op::Sort { .. } | Op::PairLabels { .. } | Op::IfSound { .. } => Parts::ZONES,
        Op::IfNoEntries { .. } => Parts::STACK,
        Op::NextSeat { .. } => Parts::SEATING,
        Op::NextPlayer { .. } => Parts::SEATING | Parts::ACTIVE,
        Op::Unary { operator, .. } => match operator {
            _ if game.schema().unary(*operator, Value::EMPTY).is_some() => Parts::NONE,
            Unary::Previous => Parts::SEATING,
            Unary::LastLocation => Parts::NONE,
            Unary::IsReachable => Parts::PHASE,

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
            ListSource::Former(_) => Parts::FORMERS,
            ListSource::Copies(_) | ListSource::Every(_) => game.existence,
            ListSource::Tallies(..) => Parts::HISTORY,
            ListSource::Possible(_) | ListSource::Members => Parts::ALL,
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
        Op::Location { .. } | Op::Controller { .. } | Op::CallFunction { .. } | Op::Keep { .. } => Parts::NONE,
        Op::IfInOrder { .. } | Op::NextSet { .. } | Op::NextSubset { .. } | Op::Arrange { .. } => Parts::NONE,
        Op::Return { .. } | Op::EndEffect { .. } | Op::Alter { .. } | Op::Hook(_) | Op::Place(_) => Parts::NONE,
        // So an instruction that is not listed can only make an answer be forgotten too soon.
        _ => Parts::ALL,
    }
}
