//! Relations and type implications, planned as Datalog.

use rustc_hash::FxHashMap;

use super::expr::{Binary, Expr, ExprKind, Global, Register, Unary};
use super::schema::{Parameter, Schema};
use super::types::Sort;
use super::{Aspect, Code};
use crate::ids::*;
use crate::source::Span;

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
    /// What its answers depend on, through other definitions too.
    pub reads: Vec<Reading>,
}

/// A part of the state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reading {
    Zones,
    /// The phase, the active player and the deciding one.
    Flow,
    History,
    Property(PropertyId),
    /// How many play, which is fixed once a game starts.
    Seats,
    /// Which items there are, in a game that creates them.
    Items,
    /// What is legal, which anything may change.
    Moves,
    /// What continuous effects have changed, and so everything that they can read.
    Layers,
}

impl Expr {
    /// The parts of the state that this operator itself reads, leaving aside its operands and other definitions.
    pub fn reads(&self, schema: &Schema, code: &Code) -> Vec<Reading> {
        const ORDER: [Reading; 4] = [
            Reading::Seats,
            Reading::Property(PropertyId::HAS_LOST),
            Reading::Property(PropertyId::SITS_OUT),
            Reading::Property(PropertyId::REVERSED),
        ];
        let alters = |aspects: &[Aspect]| aspects.iter().any(|&aspect| code.alters(aspect));
        match self.kind {
            ExprKind::Stored(property, _) | ExprKind::Computed(property, _) if code.layered[property] => {
                vec![Reading::Layers]
            }
            ExprKind::Unary(Unary::Types, _) | ExprKind::Binary(Binary::HasType, _) if alters(&[Aspect::Types]) => {
                vec![Reading::Layers]
            }
            ExprKind::Binary(Binary::HasOption, _) if alters(&[Aspect::Face, Aspect::Rules]) => vec![Reading::Layers],
            ExprKind::Unary(Unary::Controller | Unary::Reworded, _) => vec![Reading::Layers],
            ExprKind::Former(..) => vec![Reading::Zones],
            ExprKind::Global(Global::Stack | Global::Source) | ExprKind::Unary(Unary::OfEntry(_), _) => {
                vec![Reading::Flow]
            }
            ExprKind::Global(Global::Every) if self.ty.sort == Sort::Entry => vec![Reading::Flow],
            ExprKind::Stored(property, _) if code.assigned[property] => vec![Reading::Property(property)],
            ExprKind::Unary(Unary::Location | Unary::Contents, _) => vec![Reading::Zones],
            ExprKind::Unary(Unary::Next | Unary::Previous, _) | ExprKind::Binary(Binary::Onward, _) => ORDER.to_vec(),
            ExprKind::Unary(Unary::IsReachable, _) => vec![Reading::Flow],
            ExprKind::Global(Global::ActivePlayer | Global::PlayerInTurn | Global::DecidingPlayer | Global::Phase) => {
                vec![Reading::Flow]
            }
            ExprKind::Global(Global::Players) => [&ORDER[..], &[Reading::Flow]].concat(),
            ExprKind::Possible(..) => vec![Reading::Moves],
            ExprKind::Global(Global::Every | Global::Copies(_))
                if matches!(self.ty.sort, Sort::Item(_)) && schema.outside.is_some() =>
            {
                vec![Reading::Items]
            }
            ExprKind::Global(Global::Seat(_)) | ExprKind::Unary(Unary::Team, _) => vec![Reading::Seats],
            ExprKind::Global(Global::Every) if matches!(self.ty.sort, Sort::Player | Sort::Zone) => {
                vec![Reading::Seats]
            }
            ExprKind::History { .. } => vec![Reading::History],
            _ => Vec::new(),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Question {
    /// The free names, in the order of the answer's columns.
    pub names: Vec<Parameter>,
}
