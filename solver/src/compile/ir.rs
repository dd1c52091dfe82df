//! The instructions.
//!
//! Every operand is a slot of the running frame, and so is each constant. Most instructions only read the world. Those
//! from [`Op::Return`] on are for whoever runs the routine: the machine, or the layers.

use std::sync::Arc;

use cardlaw_lang::ids::*;

use cardlaw_lang::program::*;
use cardlaw_lang::value::{Arithmetic, Order};

use super::{
    Candidates, Consultation, Filter, FunctionCall, Label, Link, ListSlot, ListSource, Lookup, Moves, PickSite, Scan,
    Site, Slot,
};
use crate::state::{Lack, Pointing};

#[derive(Clone, Debug)]
#[rustfmt::skip]
pub enum Op {
    // Values.
    Copy { to: Slot, from: Slot },
    Add { to: Slot, a: Slot, b: Slot },
    Subtract { to: Slot, a: Slot, b: Slot },
    Multiply { to: Slot, a: Slot, b: Slot },
    Active { to: Slot },
    InTurn { to: Slot },
    Global { to: Slot, global: Global },
    Cell { to: Slot, at: u32 },
    PlayerCell { to: Slot, of: Slot, first: u32 },
    ItemCell { to: Slot, of: Slot, first: u32, stride: u32 },
    /// As it is stored, with no layer at work.
    Stored { to: Slot, of: Slot, property: PropertyId },
    Lookup { to: Slot, of: Slot, table: Arc<Lookup> },
    Location { to: Slot, of: Slot },
    Controller { to: Slot, of: Slot },
    NextSeat { to: Slot, of: Slot },
    Top { to: Slot, zone: Slot },
    Bottom { to: Slot, zone: Slot },
    Count { to: Slot, zone: Slot },
    /// The last of the top `count` cards.
    Deepest { to: Slot, zone: Slot, count: Slot },
    Unary { to: Slot, operator: Unary, of: Slot },
    Binary { to: Slot, operator: Binary, a: Slot, b: Slot },
    Formula { to: Slot, property: PropertyId, of: Slot },
    /// A function that gives a list adds it to the call's.
    CallFunction { to: Slot, call: Arc<FunctionCall> },
    Reword { to: Slot, of: Slot },
    /// `known` has a bit for each argument that is not `_`.
    Related { to: Slot, relation: RelationId, first: Slot, known: u8 },
    Tally { to: Slot, counter: CounterId, this_turn: bool },

    // Jumps. One with `when` jumps if its test comes out that way.
    Jump { to: Label },
    IfEqual { a: Slot, b: Slot, to: Label },
    IfNotEqual { a: Slot, b: Slot, to: Label },
    IfLess { when: bool, a: Slot, b: Slot, to: Label },
    IfAtMost { when: bool, a: Slot, b: Slot, to: Label },
    IfPhase { when: bool, state: StateId, to: Label },
    /// Whether a cell holds this value.
    IfCell { when: bool, at: u32, value: Slot, to: Label },
    IfLookup { when: bool, of: Slot, value: Slot, table: Arc<Lookup>, to: Label },
    IfWithin { when: bool, inner: Slot, outer: Slot, to: Label },
    IfNoCards { when: bool, zone: Slot, to: Label },
    /// Whether any of these zones, a bit each, has a card.
    IfOccupied { when: bool, zones: u64, to: Label },
    /// Jumps if a move takes a card from right where it lies to another single zone, so that no built-in rule matches.
    IfSound { card: Slot, source: Slot, destination: Slot, to: Label },
    IfType { when: bool, of: Slot, tag: Slot, to: Label },
    IfIn { when: bool, value: Slot, list: ListSlot, to: Label },
    IfInOrder { when: bool, order: Option<Order>, a: ListSlot, b: ListSlot, to: Label },
    IfNoEntries { when: bool, to: Label },
    IfRemoved { rule: RuleId, to: Label },
    /// If a layer has changed the property, reads it and jumps.
    IfLayered { value: Slot, property: PropertyId, of: Slot, to: Label },
    IfListLayered { list: ListSlot, property: PropertyId, of: Slot, to: Label },
    /// Jumps to the label of the card that an item is, or copies, if it has one. The cards are sorted.
    IfCard { of: Slot, cards: Arc<[(CardId, Label)]> },
    /// Goes back to the head of a loop, and counts a step.
    Repeat { to: Label },

    // Lists. A `Next…` takes the next element and jumps back to its loop's body, or else falls through.
    Begin { cursor: Slot, to: Label },
    NextCard { card: Slot, cursor: Slot, zone: Slot, to: Label },
    NextElement { element: Slot, cursor: Slot, list: ListSlot, to: Label },
    NextNumber { number: Slot, cursor: Slot, low: Slot, high: Slot, to: Label },
    NextPlayer { player: Slot, cursor: Slot, to: Label },
    NextRow { first: Slot, cursor: Slot, list: ListSlot, to: Label },
    /// Takes the next list out of a list of lists.
    NextSet { set: ListSlot, cursor: Slot, list: ListSlot, to: Label },
    /// `places` says which of the list's elements the subset has. With no size, it goes through every size.
    NextSubset { set: ListSlot, places: ListSlot, cursor: Slot, list: ListSlot, size: Option<Slot>, to: Label },
    Scan { scan: Arc<Scan>, to: Label },
    Clear { list: ListSlot },
    Push { list: ListSlot, value: Slot },
    Append { list: ListSlot, of: Slot, source: Box<ListSource> },
    AppendCards { list: ListSlot, zone: Slot, most: Slot },
    AppendList { list: ListSlot, from: ListSlot },
    AppendFormula { list: ListSlot, property: PropertyId, of: Slot },
    /// `=`, `+=` or `-=`. It may use up `from`.
    ChangeList { list: ListSlot, from: ListSlot, change: Option<Arithmetic> },
    /// Adds the elements of `rows`, which are a key and an element each, sorted, grouped or reversed.
    Arrange { list: ListSlot, rows: ListSlot, search: Search, are_sets: bool },
    /// Counts a list that is to be kept as work, so that lists which double run out of that before memory.
    Keep { list: ListSlot },
    Length { to: Slot, list: ListSlot },
    First { to: Slot, list: ListSlot },
    /// Jumps if the value is in a sorted list, and adds it if not.
    IfMet { list: ListSlot, value: Slot, to: Label },

    // Masks of candidates.
    And { to: Slot, a: Slot, b: Slot },
    AndNot { to: Slot, a: Slot, b: Slot },
    Or { to: Slot, a: Slot, b: Slot },
    ZoneLanes { to: Slot, zone: Slot, live: Slot },
    CardLane { to: Slot, card: Slot, live: Slot },
    /// The `live` lanes whose values pass.
    Sift { by_id: bool, to: Slot, live: Slot, filter: Arc<Filter> },
    /// Takes the lowest lane out of `left`.
    NextLane { by_id: bool, value: Slot, lane: Slot, left: Slot, to: Label },
    /// Sorts a list of candidates, and drops the repeats and the items that are out of the game.
    Sort { list: ListSlot },
    NextWindow { live: Slot, cursor: Slot, list: ListSlot, to: Label },
    /// Turns a list of cards into sorted pairs of the label of an `Effect` and a card that has it.
    PairLabels { list: ListSlot },
    NextLabel { label: Slot, cursor: Slot, pairs: ListSlot, cards: ListSlot, to: Label },

    // Matching rules, and listing moves.
    Match { level: u16, rule: RuleId, lanes: Slot },
    MatchMoveFaults { level: u16, place: Slot, source: Slot, destination: Slot, depth: Slot, lanes: Slot },
    MatchNothingToMove { site: Arc<Site> },
    Consult { rules: Arc<Consultation> },
    /// Adds the cards that the permissions on cards and added ones could match. Jumps if one could match any.
    Confine { list: ListSlot, rules: Arc<Consultation>, to: Label },
    IfNoMatch { to: Label },
    Matched { to: Slot },
    /// Sorts the live candidates into classes by their matches.
    Classify { live: Slot, offer: Arc<Candidates> },
    /// Ends the moves of one operation, and starts those of this one.
    NextOffer { operation: OperationId },
    TooManyMoves,

    Return { value: Slot },
    /// Only in a layer.
    Alter { holder: Slot, operand: Slot, list: ListSlot, step: u32 },

    // The steps of effects. One with `then` may start other frames, and goes on from there when they have ended.
    Tick { count: Slot },
    Assign { property: PropertyId, holder: Slot, value: Slot },
    AssignList { property: PropertyId, holder: Slot, from: ListSlot, change: Option<Arithmetic> },
    StartTurn { is_in_turn: bool, player: Slot },
    HandOver { player: Slot },
    Call { again: bool, site: Arc<Site>, then: Label },
    /// Takes the value of the operation that has just ended, or jumps if it was not done.
    Outcome { value: Slot, undone: Label },
    AnyCopy { site: Arc<Site>, copies: ListSlot, position: u8, from_anywhere: bool },
    Create { card: Slot, original: Slot, zone: Slot, step: u32 },
    Pack { to: Slot, list: ListSlot },
    /// Makes the move that an opener has picked this list for.
    Choose { operation: OperationId, list: ListSlot, then: Label },
    Hands { list: ListSlot, first: Slot, kind: ZoneKindId, rounds: Slot },
    Roll { to: Slot, low: Slot, high: Slot, is_decimal: bool, is_depth: bool },
    Stash { list: ListSlot, step: u32 },
    Unstash { list: ListSlot, step: u32 },
    OpenBatch { operation: Option<OperationId>, cards: ListSlot, may_ask: bool },
    CloseBatch,
    Renew { card: Slot },
    OpenCost,
    CloseCost,
    /// A `require` has failed.
    Unmet { step: u32 },
    /// Notes that a step of a cost was not done in full. It jumps if the cost has fallen short, here or deeper down.
    Audit { lack: Option<Box<Lack>>, short: Label },
    PushEntry { step: u32, then: Label, exit: Label },
    CopyEntry { to: Slot, entry: Slot },
    ListTargets { list: ListSlot, entry: Slot, place: Slot },
    Retarget { entry: Slot, place: Slot, targets: ListSlot },
    Recall { to: Slot, card: Slot },
    /// Ends the added rules whose `for as long as` has failed.
    Lapse,
    BeginPick { player: Slot, most: Slot, exit: Label },
    AskPick { pick: Arc<PickSite> },
    TakePick { pick: Arc<PickSite> },
    EndPick { pick: Arc<PickSite>, unfit: Label },
    AskOffer { player: Slot, step: u32, again: Label, answered: Label },
    /// Sets `done` by the operation that has just ended. With `accepting`, that must also be an `Accept`.
    TakeDone { accepting: bool },
    Show { player: Slot, cards: ListSlot, to_all: bool, pointing: Pointing },
    AddRule { addition: AdditionId, until_turn: Slot },
    RemoveRule { name: RuleNameId },
    RemoveStep { step: Slot },
    RemoveThisRule,
    Halt,
    Fail { step: u32 },
    Request { player: Slot, target: Slot },
    EndEffect { result: Slot },

    // The stages of operations.
    Unpaid,
    CheckEntry { entry: Slot, resolves: bool, gone: Label, aimless: Label },
    /// Settles a sub-zone, or which effect of a card is used, and asks if there are several.
    Settle { site: Arc<Site>, again: Label, answered: Label },
    Judge { tries_cost: bool, site: Arc<Site>, refused: Label },
    Replace { site: Arc<Site>, again: Label, replaced: Label },
    Before { site: Arc<Site>, then: Label },
    Record { counter: CounterId, first: Slot, level: u16, site: Arc<Site> },
    UnlessLeavesPlay { card: Slot, destination: Slot, to: Label },
    /// Keeps what has to be known of a card once it has moved.
    NoteFormer { card: Slot, destination: Slot },
    /// Has names let go of the card that is about to move.
    LetGo,
    /// The same for the added rules that had to see that move first.
    LetGoLate,
    Move { card: Slot, destination: Slot, has_depth: bool, site: Arc<Site> },
    EnterBody { site: Arc<Site>, then: Label, missing: Label },
    Resolve { entry: Slot, then: Label, missing: Label },
    SetOnStack { entry: Slot, is_on_stack: bool },
    Enter { state: Slot },
    Shuffle { site: Arc<Site> },
    /// In a batch, keeps the event for the end of it, and jumps.
    /// With `is_settled`, its triggers match the same now as then, so it need only wait behind other events.
    Defer { leaves_play: bool, is_settled: bool, site: Arc<Site>, deferred: Label },
    Queue { site: Arc<Site> },
    /// Queues one of the game's own triggers.
    Enqueue { rule: RuleId, link: Arc<Link> },
    /// Moves a list of different cards, and jumps, if nobody watches and every move is sound. The loop for any other
    /// case follows it.
    MoveAll { moves: Arc<Moves>, to: Label },
    /// The same for a deal, from the zone to a list of hands.
    DealAll { moves: Arc<Moves>, rounds: Slot, to: Label },
    /// Jumps if anybody watches.
    IfWatched { to: Label },
    /// Jumps if anybody watches, or anything is due before the next trigger to be queued.
    IfBusy { to: Label },
    EndOperation { done: bool, value: Slot },

    /// Left out of a routine when nobody is watching.
    Hook(Box<Hook>),
    /// Marks a label. Assembly removes it.
    Place(Label),
}

/// Something that the log, what the seats know, or an onlooker is to be told of. It changes nothing in the game.
#[derive(Clone, Debug)]
pub enum Hook {
    /// This step is about to run, from this label.
    Step(usize, Label),
    /// The rules are about to be asked.
    Attempt(Arc<Site>),
    /// The `after` triggers are about to be matched.
    Announce(Arc<Site>),
    /// An event is about to be counted, if the pattern matches the link at this level.
    Counting(CounterId, usize, Arc<Site>),
    Did(Arc<Site>),
    Dealt {
        count: Slot,
        from: Slot,
    },
    /// The `tell`, `warn` or `points out` at this step.
    Tell(usize),
}

impl Op {
    /// The label of an instruction that jumps by itself.
    pub(super) fn jump_mut(&mut self) -> Option<&mut Label> {
        use Op::*;
        match self {
            Jump { to } | IfEqual { to, .. } | IfNotEqual { to, .. } | IfLess { to, .. } | IfAtMost { to, .. } => {
                Some(to)
            }
            IfPhase { to, .. } | IfLookup { to, .. } | IfWithin { to, .. } | IfNoCards { to, .. } => Some(to),
            IfRemoved { to, .. } | IfLayered { to, .. } | IfListLayered { to, .. } | IfMet { to, .. } => Some(to),
            Repeat { to } | Begin { to, .. } | NextCard { to, .. } | NextElement { to, .. } => Some(to),
            NextNumber { to, .. } | NextPlayer { to, .. } | NextRow { to, .. } | NextLane { to, .. } => Some(to),
            NextWindow { to, .. } | NextLabel { to, .. } | Confine { to, .. } | IfNoMatch { to } => Some(to),
            IfCell { to, .. } | IfOccupied { to, .. } | IfSound { to, .. } | IfType { to, .. } => Some(to),
            Scan { to, .. } | IfWatched { to } | IfBusy { to } => Some(to),
            IfNoEntries { to, .. } | UnlessLeavesPlay { to, .. } => Some(to),
            IfInOrder { to, .. } | NextSet { to, .. } | NextSubset { to, .. } => Some(to),
            IfIn { to, .. } | MoveAll { to, .. } | DealAll { to, .. } => Some(to),
            _ => None,
        }
    }

    /// Makes a test jump when it did not, and gives whether it could.
    pub(super) fn invert(&mut self) -> bool {
        use Op::*;
        match self {
            IfEqual { a, b, to } => *self = IfNotEqual { a: *a, b: *b, to: *to },
            IfNotEqual { a, b, to } => *self = IfEqual { a: *a, b: *b, to: *to },
            IfLess { when, .. } | IfAtMost { when, .. } | IfPhase { when, .. } | IfCell { when, .. } => *when ^= true,
            IfLookup { when, .. } | IfWithin { when, .. } | IfNoCards { when, .. } => *when ^= true,
            IfOccupied { when, .. } | IfType { when, .. } | IfIn { when, .. } | IfNoEntries { when, .. } => {
                *when ^= true
            }
            _ => return false,
        }
        true
    }

    /// The slot that an instruction does nothing but fill.
    pub(super) fn result_mut(&mut self) -> Option<&mut Slot> {
        use Op::*;
        match self {
            Copy { to, .. } | Add { to, .. } | Subtract { to, .. } | Active { to } | Global { to, .. } => Some(to),
            Multiply { to, .. } | InTurn { to } | Controller { to, .. } | Length { to, .. } | Tally { to, .. } => {
                Some(to)
            }
            Cell { to, .. } | PlayerCell { to, .. } | ItemCell { to, .. } | Stored { to, .. } => Some(to),
            Lookup { to, .. } | Location { to, .. } | NextSeat { to, .. } | Top { to, .. } => Some(to),
            Bottom { to, .. } | Count { to, .. } | Deepest { to, .. } | Unary { to, .. } | Binary { to, .. } => {
                Some(to)
            }
            And { to, .. } | AndNot { to, .. } | Or { to, .. } | ZoneLanes { to, .. } | CardLane { to, .. } => Some(to),
            _ => None,
        }
    }

    pub(super) fn falls_through(&self) -> bool {
        use Op::*;
        !matches!(
            self,
            Jump { .. } | Repeat { .. } | Begin { .. } | Return { .. } | EndEffect { .. } | EndOperation { .. }
        )
    }
}
