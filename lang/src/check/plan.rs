//! Puts a clause's conditions in an order that binds each name before it is tested.

use super::Checker;
use super::strata::atom;
use crate::diagnostic::ErrorCode;
use crate::english::a;
use crate::ids::ClauseId;
use crate::program::*;

/// More ways through one clause than this, and its `or`s should be clauses of their own.
const MOST_PLANS: usize = 256;

fn recurses(test: &Expr, stratum: &[Predicate]) -> bool {
    test.parts().into_iter().filter_map(atom).any(|(predicate, _)| stratum.contains(&predicate))
}

/// Multiplies out each `or` that hides a recursive test, since only a plain condition can be joined on.
fn alternatives<'e>(test: &'e Expr, stratum: &[Predicate]) -> Option<Vec<Vec<&'e Expr>>> {
    let ways = match &test.kind {
        ExprKind::Or(parts) if recurses(test, stratum) => {
            parts.iter().map(|part| alternatives(part, stratum)).collect::<Option<Vec<_>>>()?.concat()
        }
        ExprKind::And(parts) => parts.iter().try_fold(vec![Vec::new()], |starts: Vec<Vec<&Expr>>, part| {
            let ends = alternatives(part, stratum).filter(|ends| starts.len() * ends.len() <= MOST_PLANS)?;
            Some(starts.iter().flat_map(|start| ends.iter().map(move |end| [&start[..], end].concat())).collect())
        })?,
        _ => vec![vec![test]],
    };
    (ways.len() <= MOST_PLANS).then_some(ways)
}

struct Planner<'c> {
    names: &'c [Parameter],
    stratum: &'c [Predicate],
    /// A recursive clause may not make new numbers without bound.
    recursive: bool,
    bound: u32,
}

impl Planner<'_> {
    fn knows(&self, value: &Expr) -> bool {
        value.registers() & !self.bound == 0
    }

    fn unbound(&self, value: &Expr) -> Option<Register> {
        value.as_register().filter(|_| !self.knows(value))
    }

    fn test(&self, test: &Expr) -> Option<Goal> {
        (self.knows(test) && !recurses(test, self.stratum)).then(|| Goal::Test(test.clone()))
    }

    fn join(&self, test: &Expr) -> Option<Goal> {
        let (predicate, arguments) = atom(test)?;
        let mut bound_here = 0;
        let mut term = |argument: Option<&Expr>| match argument {
            None => Some(Term::Anything),
            Some(known) if self.knows(known) => Some(Term::Known(known.clone())),
            Some(name) => {
                let register = self.unbound(name)?;
                let again = bound_here & register.bit() != 0;
                bound_here |= register.bit();
                Some(if again { Term::Again(register) } else { Term::Bind(register) })
            }
        };
        Some(Goal::Join(predicate, arguments.into_iter().map(&mut term).collect::<Option<_>>()?))
    }

    /// A test that also says what a name can be.
    fn source(&self, test: &Expr) -> Option<Goal> {
        let ExprKind::Binary(operator, sides) = &test.kind else { return None };
        let [left, right] = &**sides;
        let give = |name: &Expr, from: &Expr| {
            let register = self.unbound(name).filter(|_| self.knows(from))?;
            (!self.recursive || self.names[register.index()].is_finite() || from.registers() == 0)
                .then(|| (register, from.clone()))
        };
        match operator {
            Binary::Equals => {
                give(left, right).or_else(|| give(right, left)).map(|(name, value)| Goal::Let(name, value))
            }
            Binary::IsAmong => give(left, right).map(|(name, list)| Goal::Among(name, list)),
            Binary::IsWithin => give(left.as_unary(Unary::Location)?, right)
                .map(|(name, zone)| Goal::Among(name, zone.unary(Unary::Contents, Type::ITEMS))),
            _ => None,
        }
    }

    /// The error is a name that nothing bounds.
    fn plan(mut self, mut tests: Vec<&Expr>) -> Result<Vec<Goal>, Register> {
        let mut goals = Vec::new();
        loop {
            let ways: [fn(&Self, &Expr) -> Option<Goal>; 3] = [Self::test, Self::join, Self::source];
            let found = ways
                .iter()
                .find_map(|way| tests.iter().enumerate().find_map(|(at, test)| Some((at, way(&self, test)?))));
            let goal = if let Some((at, goal)) = found {
                self.bound |= tests.remove(at).registers();
                goal
            } else {
                let unbound =
                    || (0..self.names.len()).map(Register::argument).filter(|name| self.bound & name.bit() == 0);
                let Some(name) = unbound().find(|name| self.names[name.index()].is_finite()) else {
                    return unbound().next().map_or(Ok(goals), Err);
                };
                self.bound |= name.bit();
                Goal::Every(name)
            };
            goals.push(goal);
        }
    }
}

impl Checker<'_> {
    pub(super) fn plan(&mut self, id: ClauseId, stratum: &[Predicate]) {
        let Clause { body, names, span, .. } = self.code.logic.clauses[id].clone();
        let Some(ways) = alternatives(&body, stratum) else {
            self.error(
                ErrorCode::OverLimit,
                span,
                "this clause recurses through too many `or`s",
                "write each alternative as a clause of its own",
            );
            return;
        };
        let plan = |tests: Vec<&Expr>| {
            let recursive = tests.iter().any(|test| recurses(test, stratum));
            Planner { names: &names, stratum, recursive, bound: 0 }.plan(tests)
        };
        match ways.into_iter().map(plan).collect() {
            Ok(plans) => self.code.logic.clauses[id].plans = plans,
            Err(_) if body.parts().iter().any(|part| part.ty.is_broken()) => {}
            Err(name) => {
                let Parameter { name, sort, .. } = &names[name.index()];
                let subject = if name == "_" { "the conclusion's argument".to_owned() } else { format!("`{name}`") };
                let message = format!(
                    "{subject} is {} that nothing bounds, and a free name's type must be finite",
                    a(self.schema.sort_name(*sort))
                );
                self.error(
                    ErrorCode::Unbounded,
                    span,
                    message,
                    "give the relation's parameter a range, as in `N (Number from 0 to 9)`",
                );
            }
        }
    }
}
