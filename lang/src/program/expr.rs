//! Typed values and conditions.

use super::types::Type;
use crate::ids::*;
use crate::limits;
use crate::source::Span;
use crate::value::{Arithmetic, Order, Value};

/// One of the few cells that an expression reads its names from. In a function or a search, one may stand for a list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Register(pub u8);

impl Register {
    /// The card that a rule is written on.
    pub const THIS: Register = Register(limits::CLAUSE_NAMES as u8);
    pub const OWNER: Register = Register(Self::THIS.0 + 1);
    /// The card whose event a rule on triggers is about.
    pub const LISTENER: Register = Register(limits::PARAMETERS as u8);
    /// The effect's player.
    pub const ACTOR: Register = Register(Self::THIS.0 + 2);
    /// The parameters of a pattern inside `History.Count`, or the values kept from its event.
    pub const FIRST_EVENT: Register = Register(Self::THIS.0 + 3);
    /// The elements of the lists being searched.
    pub const FIRST_ELEMENT: Register = Register(Self::FIRST_EVENT.0 + limits::PARAMETERS as u8);
    /// The names that a function binds with `let`.
    pub const FIRST_LET: Register = Register(Self::FIRST_ELEMENT.0 + 7);
    pub const COUNT: usize = u32::BITS as usize;

    /// A pattern's parameter, a clause's name, or the holder of a computed property.
    pub const fn argument(position: usize) -> Register {
        Register(position as u8)
    }

    pub const fn after(self, steps: usize) -> Register {
        Register(self.0 + steps as u8)
    }

    pub const fn index(self) -> usize {
        self.0 as usize
    }

    pub const fn bit(self) -> u32 {
        1 << self.0
    }
}

/// Where a name's value is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Variable {
    Register(Register),
    /// In the running effect, or kept by an added rule.
    Local(usize),
    List(usize),
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub ty: Type,
    pub span: Span,
}

/// Two expressions are equal when they say the same, wherever they are written.
impl PartialEq for Expr {
    fn eq(&self, other: &Self) -> bool {
        self.kind == other.kind
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum ExprKind {
    Constant(Value),
    Variable(Variable),
    Global(Global),
    /// The holder is `empty` for a property of `State`.
    Stored(PropertyId, Box<Expr>),
    Computed(PropertyId, Box<Expr>),
    Unary(Unary, Box<Expr>),
    Binary(Binary, Box<[Expr; 2]>),
    And(Vec<Expr>),
    Or(Vec<Expr>),
    If(Box<[Expr; 3]>),
    List(Vec<Expr>),
    /// Runs through a list with each element in a register.
    Search {
        search: Search,
        element: Register,
        parts: Box<[Expr; 2]>,
    },
    /// A missing argument is `_`.
    Related(RelationId, Vec<Option<Expr>>),
    /// How many counted events pass `test`, which reads what was kept of each.
    History {
        counter: CounterId,
        this_turn: bool,
        test: Box<Expr>,
    },
    /// Whether a legal move passes `test`, which reads its arguments from the event registers.
    Possible(OperationId, Box<Expr>),
    /// The formulas of these cards, which are sorted, and last the one for any other. The card is in register 0.
    ByCard(Vec<CardId>, Vec<Expr>),
    /// One of the code's `formers`, as it was before this card last moved.
    Former(usize, Box<Expr>),
    Call(FunctionId, Vec<Expr>),
    /// The second value, with the first in a register.
    Let(Register, Box<[Expr; 2]>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Global {
    ActivePlayer,
    /// Where the order of turns stands: the active player, unless their turn is taken out of turn.
    PlayerInTurn,
    DecidingPlayer,
    Phase,
    Done,
    /// Those still in the game, from the active player round.
    Players,
    /// A seat that is empty when fewer play.
    Seat(Seat),
    /// Every value of the list's type.
    Every,
    Copies(CardId),
    /// From the top down.
    Stack,
    /// The card whose effect is picking.
    Source,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum Unary {
    Not,
    Location,
    /// The same, but a card that is gone gives where it lay.
    LastLocation,
    /// Whether a name has lost hold of its card, or has none.
    IsGone,
    ZoneOwner,
    ZoneName,
    Next,
    Previous,
    /// A player's zone, or a zone's sub-zone.
    Zone(ZoneKindId),
    Contents,
    Types,
    Count,
    Top,
    Bottom,
    /// Of a list.
    IsEmpty,
    /// Whether a picked value, or an item, has this sort.
    IsOf(super::Sort),
    HasZoneType(TagId),
    HasSubZones,
    /// Whether a transition leads from the present state to this one.
    IsReachable,
    /// A tag's place in its set.
    Position(TagSetId),
    Label(TagSetId),
    /// A player and their partners.
    Team,
    /// The value that a zone `for each Suit` is for.
    ZoneTag,
    /// Of a card, in a game with layers. In any other it is the owner of its zone.
    Controller,
    /// A tag or number in a card's text, as that now reads.
    Reworded,
    OfEntry(super::EntryPart),
    ToDecimal,
    /// A decimal rounded down to a whole number.
    Floor,
    /// A player's number, from 1.
    Seat,
    /// Of a list, from the smallest.
    Subsets,
    /// Of the set that a move was given.
    Members,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Binary {
    Equals,
    Order(Order),
    Arithmetic(Arithmetic),
    /// A value and a list.
    IsAmong,
    /// Two zones.
    IsWithin,
    /// An item and a tag.
    HasType,
    /// The first value, or the second if that is empty.
    OrElse,
    /// A list and how many of it to take, from the top.
    Take,
    /// The numbers from one to another.
    Range,
    /// A player, and how many seats further round to go.
    Onward,
    /// A zone `for each Suit`, and a suit.
    ZoneFor,
    /// A card, and the label of an `Effect`.
    HasOption,
    /// A list, and how many elements each of its subsets is to have.
    Subsets,
    /// One list and then another.
    Join,
    /// The elements of one list that are not in another.
    Without,
    /// A list, and a place in it from 1.
    At,
    /// A value and a list, giving how many elements come before it.
    Depth,
    /// Two lists of numbers, by their first difference. With no order, whether there is none.
    InOrder(Option<Order>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Search {
    Any,
    Where,
    Sum,
    Max,
    Min,
    Highest,
    Lowest,
    Distinct,
    Each,
    Sorted,
    Groups,
    /// It has no use for its body.
    Reversed,
}

impl Expr {
    pub fn constant(value: impl Into<Value>, ty: Type, span: Span) -> Expr {
        Expr { kind: ExprKind::Constant(value.into()), ty, span }
    }

    pub fn register(register: Register, ty: Type, span: Span) -> Expr {
        Expr { kind: ExprKind::Variable(Variable::Register(register)), ty, span }
    }

    pub fn global(global: Global, ty: Type, span: Span) -> Expr {
        Expr { kind: ExprKind::Global(global), ty, span }
    }

    pub fn broken(span: Span) -> Expr {
        Expr::constant(Value::EMPTY, Type::BROKEN, span)
    }

    #[must_use]
    pub fn unary(self, operator: Unary, ty: Type) -> Expr {
        Expr { span: self.span, ty, kind: ExprKind::Unary(operator, Box::new(self)) }
    }

    #[must_use]
    pub fn binary(self, operator: Binary, right: Expr, ty: Type) -> Expr {
        Expr { span: self.span, ty, kind: ExprKind::Binary(operator, Box::new([self, right])) }
    }

    #[must_use]
    pub fn test(self, operator: Binary, right: Expr) -> Expr {
        self.binary(operator, right, Type::BOOLEAN)
    }

    #[must_use]
    pub fn search(self, search: Search, element: Register, body: Expr, ty: Type) -> Expr {
        Expr { span: self.span, ty, kind: ExprKind::Search { search, element, parts: Box::new([self, body]) } }
    }

    #[must_use]
    pub fn negated(self) -> Expr {
        self.unary(Unary::Not, Type::BOOLEAN)
    }

    #[must_use]
    pub fn at(self, span: Span) -> Expr {
        Expr { span, ..self }
    }

    /// The conjunction, flattened. With no conditions it is true.
    pub fn all(conditions: impl IntoIterator<Item = Expr>, span: Span) -> Expr {
        let flatten = |condition: Expr| match condition.kind {
            ExprKind::And(inner) => inner,
            _ => vec![condition],
        };
        Expr { kind: ExprKind::And(conditions.into_iter().flat_map(flatten).collect()), ty: Type::BOOLEAN, span }
    }

    #[inline]
    pub fn conjuncts(&self) -> &[Expr] {
        match &self.kind {
            ExprKind::And(conditions) => conditions,
            _ => std::slice::from_ref(self),
        }
    }

    #[inline]
    pub fn as_constant(&self) -> Option<Value> {
        if let ExprKind::Constant(value) = self.kind { Some(value) } else { None }
    }

    #[inline]
    pub fn as_register(&self) -> Option<Register> {
        if let ExprKind::Variable(Variable::Register(register)) = self.kind { Some(register) } else { None }
    }

    #[inline]
    pub fn as_unary(&self, operator: Unary) -> Option<&Expr> {
        match &self.kind {
            ExprKind::Unary(own, inner) if *own == operator => Some(inner),
            _ => None,
        }
    }

    /// The card, if this is where one lies or last lay.
    pub fn as_location(&self) -> Option<&Expr> {
        self.as_unary(Unary::Location).or(self.as_unary(Unary::LastLocation))
    }

    pub fn as_binary(&self, operator: Binary) -> Option<&[Expr; 2]> {
        match &self.kind {
            ExprKind::Binary(own, sides) if *own == operator => Some(sides),
            _ => None,
        }
    }

    /// If this test pins a value to a few constants, that value and those constants.
    pub fn allowed_values(&self) -> Option<(&Expr, Vec<Value>)> {
        let ExprKind::Binary(Binary::Equals | Binary::IsAmong, sides) = &self.kind else { return None };
        let values = match &sides[1].kind {
            ExprKind::List(elements) => elements.iter().map(Expr::as_constant).collect::<Option<_>>()?,
            _ => vec![sides[1].as_constant()?],
        };
        Some((&sides[0], values))
    }

    pub fn children(&self) -> Vec<&Expr> {
        use ExprKind::*;
        match &self.kind {
            Constant(_) | Variable(_) | Global(_) => Vec::new(),
            Stored(_, inner)
            | Computed(_, inner)
            | Unary(_, inner)
            | History { test: inner, .. }
            | Former(_, inner)
            | Possible(_, inner) => vec![inner],
            Binary(_, parts) | Search { parts, .. } | Let(_, parts) => parts.iter().collect(),
            If(parts) => parts.iter().collect(),
            And(parts) | Or(parts) | List(parts) | ByCard(_, parts) | Call(_, parts) => parts.iter().collect(),
            Related(_, arguments) => arguments.iter().flatten().collect(),
        }
    }

    pub fn children_mut(&mut self) -> Vec<&mut Expr> {
        use ExprKind::*;
        match &mut self.kind {
            Constant(_) | Variable(_) | Global(_) => Vec::new(),
            Stored(_, inner)
            | Computed(_, inner)
            | Unary(_, inner)
            | History { test: inner, .. }
            | Former(_, inner)
            | Possible(_, inner) => vec![inner],
            Binary(_, parts) | Search { parts, .. } | Let(_, parts) => parts.iter_mut().collect(),
            If(parts) => parts.iter_mut().collect(),
            And(parts) | Or(parts) | List(parts) | ByCard(_, parts) | Call(_, parts) => parts.iter_mut().collect(),
            Related(_, arguments) => arguments.iter_mut().flatten().collect(),
        }
    }

    /// This expression and all those inside it.
    pub fn parts(&self) -> Vec<&Expr> {
        let mut parts = vec![self];
        let mut next = 0;
        while let Some(part) = parts.get(next) {
            parts.extend(part.children());
            next += 1;
        }
        parts
    }

    /// The registers that it reads and does not itself fill, a bit each.
    pub fn registers(&self) -> u32 {
        let inner = self.children().iter().fold(0, |bits, child| bits | child.registers());
        match self.kind {
            ExprKind::Variable(Variable::Register(register)) => register.bit(),
            ExprKind::Search { element, .. } | ExprKind::Let(element, _) => inner & !element.bit(),
            ExprKind::History { .. } | ExprKind::Possible(..) => inner & !EVENT_REGISTERS,
            ExprKind::ByCard(..) => inner | Register(0).bit(),
            _ => inner,
        }
    }

    pub fn reads_locals(&self) -> bool {
        let is_local = |part: &&Expr| {
            matches!(
                part.kind,
                ExprKind::Variable(Variable::Local(_) | Variable::List(_)) | ExprKind::Global(Global::Done)
            )
        };
        self.parts().iter().any(is_local)
    }
}

/// The bits of the registers that `History.Count` fills.
pub const EVENT_REGISTERS: u32 = Register::FIRST_ELEMENT.bit() - Register::FIRST_EVENT.bit();

/// A text with values in it.
#[derive(Clone, Debug)]
pub struct Template(pub Vec<TemplatePart>);

impl Template {
    pub fn values(&self) -> impl Iterator<Item = &Expr> {
        self.0.iter().filter_map(|part| if let TemplatePart::Value(value) = part { Some(value) } else { None })
    }

    pub fn fill(&self, show: impl Fn(&Expr) -> String) -> String {
        let part = |part: &TemplatePart| match part {
            TemplatePart::Text(text) => text.clone(),
            TemplatePart::Value(value) => show(value),
        };
        self.0.iter().map(part).collect()
    }
}

#[derive(Clone, Debug)]
pub enum TemplatePart {
    Text(String),
    Value(Expr),
}

/// One pattern inside `History.Count`. An event is matched as it happens, and only what is needed later is kept.
#[derive(Clone, Debug)]
pub struct Counter {
    pub operation: OperationId,
    pub cause: Option<super::Cause>,
    /// Both read the event's arguments from the event registers.
    pub matches: Expr,
    pub keeps: Vec<Expr>,
    /// Entering any of these starts the count again.
    pub since: Vec<StateId>,
    /// Whether anything counts its events beyond the current turn.
    pub outlasts_turn: bool,
    /// The pattern.
    pub span: Span,
}
