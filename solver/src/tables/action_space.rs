//! A number for every move that a game could ever offer, fixed at load.
//!
//! Each operation has a block of ids, in which its arguments are the digits. A card counts by its name, and a seat from
//! the player who decides, so an id says no more than the move's text does. The ids past the last block are *spare*. They
//! go to the moves that the digits cannot tell apart, such as those of two unlike copies of one card.

use std::ops::RangeInclusive;

use cardlaw_lang::ids::*;
use cardlaw_lang::program::*;
use cardlaw_lang::value::Value;

use super::Tables;

/// The numbers that have ids of their own, where play decides how far a choice goes.
const OPEN_RANGE: RangeInclusive<i64> = 0..=255;
/// So many places in a zone, or on the stack, have ids of their own.
const PLACES: usize = 16;
/// An operation with more combinations than this leaves its last arguments out of its ids.
const LARGEST_BLOCK: usize = 100_000;

/// The argument of a `Pick` that counts down the zone that it names. No pattern sees it.
pub const PLACE: usize = 3;

#[derive(Debug)]
pub struct ActionSpace {
    blocks: Vec<Block>,
    /// By operation, its places among the blocks. `Pick` has one for each sort that is picked.
    blocks_of: List<OperationId, std::ops::Range<usize>>,
    /// The first spare id.
    pub named: usize,
    /// Whether some move might need a spare id.
    pub needs_spare: bool,
}

#[derive(Debug)]
pub struct Block {
    pub operation: OperationId,
    pub first: usize,
    /// Whether it is for picks by place, whose zone must not be taken for a pick of that zone.
    pub is_by_place: bool,
    /// Each with the position of its argument, the most significant first.
    pub digits: Vec<(usize, Digit)>,
}

/// The values that one argument can have.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Digit {
    /// Sorted, and then by card each one's place among them.
    Cards(Vec<CardId>, List<CardId, Option<u32>>),
    Seats(usize),
    Zones(usize),
    /// Places on the stack, from the top.
    Entries,
    Numbers(RangeInclusive<i64>),
    /// Sorted.
    Values(Vec<Value>),
}

impl Digit {
    #[inline]
    pub fn size(&self) -> usize {
        match self {
            Digit::Cards(cards, _) => cards.len(),
            Digit::Seats(size) | Digit::Zones(size) => *size,
            Digit::Entries => PLACES,
            Digit::Numbers(range) => (range.end().abs_diff(*range.start()).min(LARGEST_BLOCK as u64) + 1) as usize,
            Digit::Values(values) => values.len(),
        }
    }

    fn of_sort(schema: &Schema, sort: Sort) -> Option<Digit> {
        Some(match sort {
            Sort::Item(kind) => {
                let is_of_kind =
                    |card: &CardId| kind.is_none_or(|kind| schema.inherits(schema.cards[*card].kind, kind));
                let cards: Vec<CardId> = schema.cards.ids().filter(is_of_kind).collect();
                let places = schema.cards.ids().map(|card| Some(cards.binary_search(&card).ok()? as u32)).collect();
                Digit::Cards(cards, places)
            }
            Sort::Player => Digit::Seats(schema.most_players),
            Sort::Zone => Digit::Zones(schema.zones.len()),
            Sort::Entry => Digit::Entries,
            Sort::Number => Digit::Numbers(OPEN_RANGE),
            _ => {
                let mut values = schema.values_of(sort, None, schema.most_players)?;
                values.sort_unstable();
                Digit::Values(values)
            }
        })
    }

    /// Whether play can come up with a value that it does not have.
    fn is_open(&self) -> bool {
        *self == Digit::Entries || *self == Digit::Numbers(OPEN_RANGE)
    }
}

impl Block {
    fn size(&self) -> usize {
        self.digits.iter().fold(1, |size, (_, digit)| digit.size().saturating_mul(size))
    }
}

impl ActionSpace {
    pub(super) fn new(game: &Tables) -> ActionSpace {
        let (schema, code) = (game.schema(), game.code());
        // Replacements and triggers that a player puts in order are picked by whatever tells them apart.
        let has_ordering =
            schema.stack.is_some() || code.rules.values().any(|rule| rule.timing() == Some(Timing::Instead));
        let needs_spare = game.has_copies || has_ordering;
        let mut space = ActionSpace { blocks: Vec::new(), blocks_of: List::default(), named: 0, needs_spare };
        for operation in schema.operations.ids() {
            let first = space.blocks.len();
            let is_answer = |step: &Step| match (step, operation) {
                (Step::Pick(pick), OperationId::DONE) => pick.up_to,
                (Step::Offer(_), OperationId::ACCEPT | OperationId::DECLINE) => true,
                _ => false,
            };
            if operation == OperationId::PICK {
                space.add_picks(game);
            } else if game.offered.binary_search(&operation).is_ok() {
                space.add_offered(game, operation);
            } else if operation.belongs_to_effects() && code.steps().any(is_answer) {
                space.add(operation, Vec::new());
            }
            space.blocks_of.push(first..space.blocks.len());
        }
        space
    }

    fn add(&mut self, operation: OperationId, digits: Vec<(usize, Digit)>) {
        let is_by_place = operation == OperationId::PICK && digits.iter().any(|(at, _)| *at == PLACE);
        let mut block = Block { operation, first: self.named, is_by_place, digits };
        self.needs_spare |= block.digits.iter().any(|(_, digit)| digit.is_open());
        while block.size() > LARGEST_BLOCK {
            block.digits.pop();
            self.needs_spare = true;
        }
        self.named += block.size();
        self.blocks.push(block);
    }

    fn add_offered(&mut self, game: &Tables, operation: OperationId) {
        let (schema, mut digits) = (game.schema(), Vec::new());
        for (at, parameter) in schema.operations[operation].iter().enumerate().skip(1) {
            let digit = match (parameter.sort, &parameter.range) {
                // A card's source is wherever it lies.
                _ if (operation, at) == (OperationId::MOVE, parameter::SOURCE) => continue,
                (Sort::Number, Some(range)) if !parameter.has_live_range => Some(Digit::Numbers(range.clone())),
                (Sort::Item(_) | Sort::Player | Sort::Zone | Sort::Entry | Sort::Number, _) => {
                    Digit::of_sort(schema, parameter.sort)
                }
                _ => Some(Digit::Values(game.domain(operation, at, schema.most_players))),
            };
            digits.extend(digit.map(|digit| (at, digit)));
        }
        self.add(operation, digits);
    }

    fn add_picks(&mut self, game: &Tables) {
        let (schema, code) = (game.schema(), game.code());
        let picks = || code.steps().filter_map(|step| if let Step::Pick(pick) = step { Some(pick) } else { None });
        let asked = || picks().filter(|pick| !pick.at_random);
        let widened = |sort: Sort| if let Sort::Item(_) = sort { Sort::Item(None) } else { sort };
        let mut sorts: Vec<Sort> = Vec::new();
        // The engine itself asks which sub-zone a card goes to, and which of a card's effects is used.
        let sub_zones = schema.zone_kinds.values().any(|kind| kind.has_sub_zones).then_some(Sort::Zone);
        for sort in asked().map(|pick| widened(pick.selection.among.ty.sort)).chain(sub_zones) {
            if !sorts.contains(&sort) {
                sorts.push(sort);
            }
        }
        for sort in sorts {
            match Digit::of_sort(schema, sort) {
                Some(digit) => self.add(OperationId::PICK, vec![(parameter::CARD, digit)]),
                None => self.needs_spare = true,
            }
        }
        if schema.effect_labels.len() > 1 {
            self.add(OperationId::PICK, vec![(parameter::CARD, Digit::Values(schema.effect_labels.clone()))]);
        }
        if schema.has_new_objects || asked().any(|pick| pick.by_place) {
            let digits =
                vec![(parameter::CARD, Digit::Zones(schema.zones.len())), (PLACE, Digit::Numbers(1..=PLACES as i64))];
            self.add(OperationId::PICK, digits);
            self.needs_spare = true;
        }
    }

    #[inline]
    pub(crate) fn blocks_of(&self, operation: OperationId) -> &[Block] {
        &self.blocks[self.blocks_of[operation].clone()]
    }

    /// What an id stands for, as in `Play(QS)` or `Ask(+1, Ten)`.
    pub fn name(&self, schema: &Schema, id: usize) -> String {
        if id >= self.named {
            return format!("spare {}", id - self.named + 1);
        }
        let block = &self.blocks[self.blocks.partition_point(|block| block.first <= id) - 1];
        let (mut rest, mut arguments) = (id - block.first, Vec::new());
        for (_, digit) in block.digits.iter().rev() {
            let at = rest % digit.size();
            rest /= digit.size();
            arguments.push(match digit {
                Digit::Cards(cards, _) => schema.cards.name(cards[at]).to_owned(),
                Digit::Seats(_) => relative_seat_name(Seat::at(at)),
                Digit::Zones(_) => relative_zone_name(schema, ZoneId::at(at)),
                Digit::Entries => format!("Stack #{}", at + 1),
                Digit::Numbers(range) => (range.start() + at as i64).to_string(),
                Digit::Values(values) => schema.show(values[at], Sort::Any),
            });
        }
        arguments.reverse();
        format!("{}({})", schema.operations.name(block.operation), arguments.join(", "))
    }
}

/// The seats as one of them counts: itself first, and then round the table.
#[derive(Clone, Copy)]
pub struct Viewpoint {
    pub seat: Seat,
    pub players: usize,
}

impl Viewpoint {
    #[inline]
    pub fn relative(self, seat: Seat) -> Seat {
        Seat::at(if seat >= self.seat { 0 } else { self.players } + seat.index() - self.seat.index())
    }

    #[inline]
    pub fn absolute(self, relative: Seat) -> Seat {
        let onward = self.seat.index() + relative.index();
        Seat::at(if onward < self.players { onward } else { onward - self.players })
    }

    pub fn relative_zone(self, schema: &Schema, zone: ZoneId) -> ZoneId {
        schema.zones[zone].owner.map_or(zone, |owner| schema.zone(schema.zones[zone].kind, Some(self.relative(owner))))
    }

    pub fn absolute_zone(self, schema: &Schema, zone: ZoneId) -> ZoneId {
        schema.zones[zone].owner.map_or(zone, |owner| schema.zone(schema.zones[zone].kind, Some(self.absolute(owner))))
    }
}

/// `me`, `+1` and so on.
pub fn relative_seat_name(seat: Seat) -> String {
    if seat.index() == 0 { "me".to_owned() } else { format!("+{}", seat.index()) }
}

/// `me.Hand`, `+1.Hand` or `Discard`.
pub fn relative_zone_name(schema: &Schema, zone: ZoneId) -> String {
    let path = schema.zone_names(schema.zones[zone].kind).join(".");
    match schema.zones[zone].owner {
        Some(owner) => format!("{}.{path}", relative_seat_name(owner)),
        None if schema.spans_seats(zone) => format!("*.{path}"),
        None => path,
    }
}
