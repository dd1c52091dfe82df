//! Values and conditions, as they are written.

use super::{Cause, Name, Qualifier, Selection};
use crate::source::Span;
use crate::value::{Arithmetic, Order};

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    Number(i64),
    Decimal(i64),
    Text(String),
    Boolean(bool),
    Empty,
    This,
    Done,
    /// `_`
    Anything,
    /// `*`
    Everyone,
    Name(String),
    List(Vec<Expr>),
    /// `[Ace = 11, _ = 0]`
    Table(Vec<(Expr, Expr)>),
    Member(Box<Expr>, Name),
    Method(Box<Expr>, Name, Vec<Expr>),
    Call(Name, Vec<Expr>),
    Not(Box<Expr>),
    Negate(Box<Expr>),
    Binary(Binary, Box<Expr>, Box<Expr>),
    OfType(Box<Expr>, Name),
    If(Box<[Expr; 3]>),
    Find(Box<Selection>),
    /// `this as Card`
    As(Box<Expr>, Name),
    /// `Other.Rank for each Other`
    ForEach(Box<Expr>, Name),
    By(Box<Expr>, Cause),
    /// `"Bolts" #2`
    Copy(Box<Expr>, i64),
    Possible(Box<Expr>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binary {
    And,
    Or,
    Where,
    Is,
    IsIn,
    /// A bare `in`, which tells copies apart in a move.
    In,
    Order(Order),
    Arithmetic(Arithmetic),
    /// `from 1 to 3`
    Range,
    /// `random 1 to 6`
    Random,
}

impl Expr {
    pub fn binary(operator: Binary, left: Expr, right: Expr) -> Expr {
        Expr { span: left.span.to(right.span), kind: ExprKind::Binary(operator, Box::new(left), Box::new(right)) }
    }

    /// `not` around this test if `negated`, over the same words.
    pub fn negated_if(self, negated: bool) -> Expr {
        if negated { Expr { span: self.span, kind: ExprKind::Not(Box::new(self)) } } else { self }
    }

    pub fn as_name(&self) -> Option<Name> {
        let ExprKind::Name(text) = &self.kind else { return None };
        Some(Name { text: text.clone(), span: self.span })
    }

    pub fn is_name(&self, name: &str) -> bool {
        matches!(&self.kind, ExprKind::Name(own) if own == name)
    }

    /// The two sides, if this is `operator`.
    pub fn split(&self, operator: Binary) -> Option<(&Expr, &Expr)> {
        match &self.kind {
            ExprKind::Binary(own, left, right) if *own == operator => Some((left, right)),
            _ => None,
        }
    }

    /// The operands of a chain of `operator`, in order.
    pub fn chain(&self, operator: Binary) -> Vec<&Expr> {
        let (mut operands, mut rest) = (Vec::new(), self);
        while let Some((left, right)) = rest.split(operator) {
            operands.push(right);
            rest = left;
        }
        operands.push(rest);
        operands.reverse();
        operands
    }

    /// This expression and all those inside it, outermost and leftmost first.
    pub fn parts(&self) -> Vec<&Expr> {
        use ExprKind::*;
        let (mut parts, mut waiting) = (Vec::new(), vec![self]);
        while let Some(part) = waiting.pop() {
            parts.push(part);
            match &part.kind {
                Member(inner, _) | Not(inner) | Possible(inner) | Negate(inner) | OfType(inner, _) => {
                    waiting.push(inner)
                }
                As(inner, _) | ForEach(inner, _) | By(inner, _) | Copy(inner, _) => waiting.push(inner),
                Method(subject, _, arguments) => waiting.extend(arguments.iter().rev().chain([&**subject])),
                Call(_, arguments) | List(arguments) => waiting.extend(arguments.iter().rev()),
                Table(rows) => waiting.extend(rows.iter().rev().flat_map(|(key, value)| [value, key])),
                Binary(_, left, right) => waiting.extend([&**right, &**left]),
                If(branches) => waiting.extend(branches.iter().rev()),
                Find(selection) => {
                    waiting.extend(&selection.condition);
                    for (qualifier, _) in &selection.qualifiers {
                        match qualifier {
                            Qualifier::In(list) => waiting.push(list),
                            Qualifier::Between(low, high) => waiting.extend([high, low]),
                            _ => {}
                        }
                    }
                }
                Number(_) | Decimal(_) | Text(_) | Boolean(_) | Empty | This | Done | Anything | Everyone | Name(_) => {
                }
            }
        }
        parts
    }

    pub fn mentions(&self, name: &str) -> bool {
        self.parts().iter().any(|part| part.is_name(name))
    }
}

impl From<Name> for Expr {
    fn from(name: Name) -> Expr {
        Expr { kind: ExprKind::Name(name.text), span: name.span }
    }
}
