//! Relations and type implications, planned as Datalog.

use rustc_hash::FxHashMap;

use super::expr::{Binary, Expr, ExprKind, Global, Register, Unary};
use super::properties::Parameter;
use super::schema::Schema;
use super::types::Sort;
use super::{Aspect, Code};
use crate::ids::*;
use crate::source::Span;
use crate::value::Value;

/// Something that clauses conclude.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Predicate {
    Relation(RelationId),
    Type(TagId),
    /// The exceptions to a type.
    NotType(TagId),
    /// The bindings that a `query` asks for.
    Answer,
}

#[derive(Debug, Default)]
pub struct Logic {
    pub clauses: List<ClauseId, Clause>,
    /// Each reads only from itself and from earlier ones.
    pub strata: List<StratumId, Stratum>,
    pub stratum_of: FxHashMap<Predicate, StratumId>,
}

#[derive(Clone, Debug)]
pub struct Clause {
    pub predicate: Predicate,
    /// The registers that hold the conclusion's arguments.
    pub head: Vec<Register>,
    /// The free names, by register.
    pub names: Vec<Parameter>,
    pub body: Expr,
    /// The ways to meet the body: one, unless it recurses through `or`.
    pub plans: Vec<Vec<Goal>>,
    /// The card that it is written on.
    pub card: Option<CardId>,
    pub span: Span,
}

/// One step in finding the bindings of a clause's names.
#[derive(Clone, Debug)]
pub enum Goal {
    Join(Predicate, Vec<Term>),
    /// Tries each element of a list.
    Among(Register, Expr),
    /// Tries each value of the name's type.
    Every(Register),
    Let(Register, Expr),
    Test(Expr),
}

#[derive(Clone, Debug)]
pub enum Term {
    Anything,
    Known(Expr),
    Bind(Register),
    /// Bound earlier in the same join.
    Again(Register),
}

/// Predicates that are solved together.
#[derive(Clone, Debug, Default)]
pub struct Stratum {
    pub predicates: Vec<Predicate>,
    pub clauses: Vec<ClauseId>,
    /// Whether its answers can differ from one moment or game to another. If not, they are worked out once for all.
    pub can_change: bool,
}

impl Expr {
    /// Whether this operator itself reads the state, leaving aside its operands and other definitions. Which parts of
    /// the state an answer rests on is for its compiled code to say.
    pub fn reads_state(&self, schema: &Schema, code: &Code) -> bool {
        match self.kind {
            ExprKind::Stored(property, _) => code.layered[property] || code.assigned[property],
            ExprKind::Computed(property, _) => code.layered[property],
            ExprKind::Unary(Unary::Types, _) | ExprKind::Binary(Binary::HasType, _) => code.alters(Aspect::Types),
            ExprKind::Binary(Binary::HasOption, _) => {
                [Aspect::Face, Aspect::Rules, Aspect::Gifts].into_iter().any(|aspect| code.alters(aspect))
            }
            ExprKind::Unary(Unary::Count | Unary::Top | Unary::Bottom | Unary::IsEmpty | Unary::Subsets, _) => false,
            ExprKind::Unary(operator, _) => schema.unary(operator, Value::EMPTY).is_none(),
            ExprKind::Binary(Binary::Take | Binary::Range | Binary::IsAmong | Binary::OrElse, _) => false,
            ExprKind::Binary(Binary::Subsets | Binary::Join | Binary::Without, _) => false,
            ExprKind::Binary(Binary::At | Binary::Depth | Binary::InOrder(_), _) => false,
            ExprKind::Binary(operator, _) => schema.binary(operator, Value::EMPTY, Value::EMPTY).is_none(),
            ExprKind::Global(Global::Every | Global::Copies(_)) => schema.can_vary(self.ty.sort),
            ExprKind::Global(_) | ExprKind::Former(..) | ExprKind::Possible(..) | ExprKind::History { .. } => true,
            ExprKind::Constant(_) | ExprKind::Variable(_) | ExprKind::List(_) | ExprKind::ByCard(..) => false,
            ExprKind::And(_) | ExprKind::Or(_) | ExprKind::If(_) | ExprKind::Search { .. } => false,
            ExprKind::Related(..) | ExprKind::Call(..) | ExprKind::Let(..) => false,
        }
    }
}

impl Schema {
    /// Whether the values of a sort can differ from one moment or game to another.
    pub fn can_vary(&self, sort: Sort) -> bool {
        match sort {
            Sort::Item(_) => self.outside.is_some(),
            _ => matches!(sort, Sort::Player | Sort::Zone | Sort::Entry),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Question {
    /// The free names, in the order of the answer's columns.
    pub names: Vec<Parameter>,
}
