//! What a `such that` asks of a set, taken apart so that a search can rule out many sets at once.
//!
//! Only the condition's own routine says that a set fits. The rest says, from running totals, when none can.

use cardlaw_lang::program::*;
use cardlaw_lang::value::{Arithmetic, Order};

use super::builder::Compiler;
use super::{Library, Routine};
use crate::state::FIRST_OWN_LIST;

#[derive(Debug)]
pub struct SetSearch {
    pub condition: Routine,
    pub fewest: Routine,
    /// Run on a set of one. Its results are what that one adds to each of the `totals`, and then the `fixed` values.
    pub terms: Routine,
    pub totals: Vec<Aggregate>,
    pub test: Test,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aggregate {
    /// Of numbers, or of truths as 1 and 0.
    Sum,
    Min,
    Max,
    Distinct,
}

#[derive(Debug)]
pub enum Test {
    Unknown,
    /// One of the values that are the same for every set.
    Fixed(usize),
    Not(Box<Test>),
    All(Vec<Test>),
    Any(Vec<Test>),
    Equal(Amount, Amount),
    Less(Amount, Amount),
    /// Whether one of the totals is above 0.
    Some(usize),
}

#[derive(Debug)]
pub enum Amount {
    Unknown,
    Fixed(usize),
    Total(usize),
    Size,
    Sum(Box<[Amount; 2]>),
    Difference(Box<[Amount; 2]>),
    Product(Box<[Amount; 2]>),
}

struct Analysis {
    set: Variable,
    totals: Vec<(Aggregate, Expr)>,
    fixed: Vec<Expr>,
}

impl SetSearch {
    pub(super) fn new(library: Library, body: &Body, demand: &SetDemand) -> SetSearch {
        let mut analysis = Analysis { set: Variable::List(demand.slot), totals: Vec::new(), fixed: Vec::new() };
        let test = analysis.test(&demand.condition);
        let routine = |values: &mut dyn Iterator<Item = &Expr>| {
            let mut compiler = Compiler::within(library, body);
            compiler.list(FIRST_OWN_LIST + demand.slot);
            compiler.giving_each(values.map(Some))
        };
        SetSearch {
            condition: routine(&mut [&demand.condition].into_iter()),
            fewest: routine(&mut [&demand.fewest].into_iter()),
            terms: routine(&mut analysis.totals.iter().map(|(_, term)| term).chain(&analysis.fixed)),
            totals: analysis.totals.iter().map(|(aggregate, _)| *aggregate).collect(),
            test,
        }
    }
}

impl Analysis {
    fn reads_set(&self, value: &Expr) -> bool {
        value.parts().iter().any(|part| part.kind == ExprKind::Variable(self.set))
    }

    /// Whether a list is those of the set's members that pass some tests, each on its own.
    fn is_subset(&self, list: &Expr) -> bool {
        match &list.kind {
            ExprKind::Search { search: Search::Where, parts, .. } => self.goes_through_subset(parts),
            kind => *kind == ExprKind::Variable(self.set),
        }
    }

    fn goes_through_subset(&self, [list, body]: &[Expr; 2]) -> bool {
        self.is_subset(list) && !self.reads_set(body)
    }

    fn fixed(&mut self, value: &Expr) -> usize {
        self.fixed.push(value.clone());
        self.fixed.len() - 1
    }

    fn total(&mut self, aggregate: Aggregate, term: Expr) -> usize {
        let entry = (aggregate, term);
        self.totals.iter().position(|known| *known == entry).unwrap_or_else(|| {
            self.totals.push(entry);
            self.totals.len() - 1
        })
    }

    fn test(&mut self, test: &Expr) -> Test {
        let not = |inner: Test| Test::Not(inner.into());
        match &test.kind {
            _ if !self.reads_set(test) => Test::Fixed(self.fixed(test)),
            ExprKind::Unary(Unary::Not, inner) => not(self.test(inner)),
            ExprKind::And(parts) => Test::All(parts.iter().map(|part| self.test(part)).collect()),
            ExprKind::Or(parts) => Test::Any(parts.iter().map(|part| self.test(part)).collect()),
            ExprKind::Search { search: Search::Any, parts, .. } if self.goes_through_subset(parts) => {
                Test::Some(self.total(Aggregate::Sum, test.clone()))
            }
            ExprKind::Unary(Unary::IsEmpty, list) if self.is_subset(list) => {
                not(Test::Some(self.total(Aggregate::Sum, test.clone().negated())))
            }
            ExprKind::Binary(Binary::IsAmong, sides) if self.is_subset(&sides[1]) && !self.reads_set(&sides[0]) => {
                Test::Some(self.total(Aggregate::Sum, test.clone()))
            }
            ExprKind::Binary(operator @ (Binary::Equals | Binary::Order(_)), sides) => {
                let (a, b) = (self.amount(&sides[0]), self.amount(&sides[1]));
                match operator {
                    Binary::Order(Order::Less) => Test::Less(a, b),
                    Binary::Order(Order::Greater) => Test::Less(b, a),
                    Binary::Order(Order::AtMost) => not(Test::Less(b, a)),
                    Binary::Order(Order::AtLeast) => not(Test::Less(a, b)),
                    _ => Test::Equal(a, b),
                }
            }
            _ => Test::Unknown,
        }
    }

    fn amount(&mut self, value: &Expr) -> Amount {
        match &value.kind {
            _ if !self.reads_set(value) => Amount::Fixed(self.fixed(value)),
            ExprKind::Unary(Unary::Count, list) => match &list.kind {
                ExprKind::Variable(_) => Amount::Size,
                ExprKind::Search { search: Search::Distinct, parts, .. } if self.goes_through_subset(parts) => {
                    let only = (**list).clone().unary(Unary::Top, list.ty.sort.one());
                    Amount::Total(self.total(Aggregate::Distinct, only))
                }
                _ if self.is_subset(list) => Amount::Total(self.total(Aggregate::Sum, value.clone())),
                _ => Amount::Unknown,
            },
            ExprKind::Search { search, parts, .. } if self.goes_through_subset(parts) => match search {
                Search::Sum => Amount::Total(self.total(Aggregate::Sum, value.clone())),
                Search::Min => Amount::Total(self.total(Aggregate::Min, value.clone())),
                Search::Max => Amount::Total(self.total(Aggregate::Max, value.clone())),
                _ => Amount::Unknown,
            },
            ExprKind::Binary(Binary::Arithmetic(operator), sides) => {
                let sides = Box::new(sides.each_ref().map(|side| self.amount(side)));
                match operator {
                    Arithmetic::Add => Amount::Sum(sides),
                    Arithmetic::Subtract => Amount::Difference(sides),
                    Arithmetic::Multiply => Amount::Product(sides),
                    _ => Amount::Unknown,
                }
            }
            _ => Amount::Unknown,
        }
    }
}
