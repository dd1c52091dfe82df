//! How a game asks to be shown at the table and on paper. None of it bears on the rules.

use rustc_hash::FxHashMap;

use super::{Schema, Section};
use crate::ids::*;

#[derive(Debug, Default)]
pub struct Display {
    pub layouts: FxHashMap<ZoneKindId, Layout>,
    /// The table stops to show the scores as one of these states ends.
    pub pauses: Vec<StateId>,
    /// The moves that the table makes for a player who has no other.
    pub passes: Vec<OperationId>,
    /// The designer's own words for the rulebook.
    pub sections: Vec<Section>,
}

#[derive(Clone, Debug, Default)]
pub struct Layout {
    pub shape: Option<Shape>,
    /// What a number counts along the zone, and the name of that parameter or pick.
    pub numbering: Option<(Numbering, String)>,
    pub sorted_by: Vec<PropertyId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Pile,
    Spread,
    Fan,
    Row,
    Column,
    Run,
}

impl Shape {
    pub const NAMES: [(&str, Shape); 6] = [
        ("pile", Shape::Pile),
        ("spread", Shape::Spread),
        ("fan", Shape::Fan),
        ("row", Shape::Row),
        ("column", Shape::Column),
        ("run", Shape::Run),
    ];

    pub fn name(self) -> &'static str {
        Shape::NAMES.iter().find(|(_, own)| *own == self).map_or("", |(name, _)| name)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Numbering {
    /// 1 is before the top card.
    Gaps,
    /// 1 is the top card.
    Places,
}

impl Display {
    /// That of the zone itself, or else of the nearest one that it lies inside.
    pub fn layout(&self, schema: &Schema, zone: ZoneId) -> Option<&Layout> {
        schema.zone_lineage(schema.zones[zone].kind).find_map(|kind| self.layouts.get(&kind))
    }
}
