//! Works out the parts of a value that are the same in every game, so that a rulebook need not mention them.

use std::cell::{Cell, RefCell};

use cardlaw_lang::ids::*;
use cardlaw_lang::program::*;
use cardlaw_lang::value::{Arithmetic, Order, Value};
use rustc_hash::FxHashMap;

/// A formula of more parts than this keeps its name.
const MOST_INLINED: usize = 24;
/// So does one that lies under this many others.
const DEEPEST: usize = 16;

pub struct Simplifier<'g> {
    pub program: &'g Program,
    /// Whether each property can have any value but its default, or its formula's.
    varies: List<PropertyId, bool>,
    /// Those that are being worked out are here as `None`.
    formulas: RefCell<FxHashMap<PropertyId, Option<Expr>>>,
    depth: Cell<usize>,
}

pub fn is_true(test: &Expr) -> bool {
    test.as_constant() == Some(Value::TRUE)
}

pub fn is_false(test: &Expr) -> bool {
    test.as_constant().is_some_and(|value| value != Value::TRUE)
}

/// Puts what `by` gives in place of each part that it has something for.
pub fn replace(value: &mut Expr, by: &dyn Fn(&Expr) -> Option<Expr>) {
    match by(value) {
        Some(other) => *value = other,
        None => value.children_mut().into_iter().for_each(|child| replace(child, by)),
    }
}

fn is_nothing(list: &Expr) -> bool {
    matches!(&list.kind, ExprKind::List(elements) if elements.is_empty())
}

/// Whether a formula only gives another name to a value.
fn is_alias(formula: &Expr) -> bool {
    match &formula.kind {
        ExprKind::Constant(_) | ExprKind::Variable(_) => true,
        ExprKind::Stored(_, holder) | ExprKind::Computed(_, holder) => is_alias(holder),
        ExprKind::Unary(Unary::Zone(_), holder) => is_alias(holder),
        _ => false,
    }
}

fn has_binder(value: &Expr) -> bool {
    let binds = |part: &&Expr| {
        use ExprKind::*;
        matches!(part.kind, Search { .. } | Let(..) | History { .. } | Possible(..) | ByCard(..))
    };
    value.parts().iter().any(binds)
}

impl<'g> Simplifier<'g> {
    pub fn new(program: &'g Program, varies: List<PropertyId, bool>) -> Self {
        Simplifier { program, varies, formulas: RefCell::default(), depth: Cell::new(0) }
    }

    pub fn varies(&self, property: PropertyId) -> bool {
        self.varies[property]
    }

    /// What a stored property starts as.
    pub fn default_of(&self, id: PropertyId) -> Expr {
        let (property, span) = (&self.program.schema.properties[id], Default::default());
        let one = |&value: &Value| Expr::constant(value, property.ty.element(), span);
        match property.ty.list {
            true => Expr { kind: ExprKind::List(property.default.iter().map(one).collect()), ty: property.ty, span },
            false => one(property.default.first().unwrap_or(&Value::EMPTY)),
        }
    }

    /// Whether an assignment leaves its property with the value that it started with.
    pub fn keeps_default(&self, property: PropertyId, assignment: &Assignment) -> bool {
        let value = self.simplify(&assignment.value);
        match assignment.change {
            Some(_) => value.as_constant() == Some(Value::ZERO) || is_nothing(&value),
            None => !self.program.schema.properties[property].computed && value == self.default_of(property),
        }
    }

    pub fn formula(&self, id: PropertyId) -> Option<Expr> {
        if let Some(known) = self.formulas.borrow().get(&id) {
            return known.clone();
        }
        if self.depth.get() > DEEPEST {
            return None;
        }
        let written = self.program.code.formulas[id].as_ref()?;
        self.formulas.borrow_mut().insert(id, None);
        self.depth.update(|depth| depth + 1);
        let formula = self.simplify(written);
        self.depth.update(|depth| depth - 1);
        self.formulas.borrow_mut().insert(id, Some(formula.clone()));
        Some(formula)
    }

    pub fn simplify(&self, value: &Expr) -> Expr {
        let mut value = value.clone();
        self.reduce(&mut value);
        value
    }

    fn reduce(&self, value: &mut Expr) {
        value.children_mut().into_iter().for_each(|child| self.reduce(child));
        if let Some(simpler) = self.step(value) {
            *value = simpler;
        }
    }

    /// A simpler form of a value whose parts are simple already.
    fn step(&self, value: &Expr) -> Option<Expr> {
        let constant = |own: Value| Some(Expr::constant(own, value.ty, value.span));
        match &value.kind {
            ExprKind::Stored(id, holder) if !self.varies[*id] => {
                // A member of a card that may be missing is `empty`, which only a falsehood can stand for.
                let is_there = !holder.ty.is_item() || matches!(holder.kind, ExprKind::Variable(_)) || value.ty.list;
                let default = self.default_of(*id);
                (is_there || matches!(default.as_constant(), Some(Value::EMPTY | Value::FALSE))).then_some(default)
            }
            ExprKind::Computed(id, holder) if !self.varies[*id] => self.inline(*id, holder),
            ExprKind::And(parts) => Self::junction(value, parts, true),
            ExprKind::Or(parts) => Self::junction(value, parts, false),
            ExprKind::If(parts) if is_true(&parts[0]) || parts[1] == parts[2] => Some(parts[1].clone()),
            ExprKind::If(parts) if is_false(&parts[0]) => Some(parts[2].clone()),
            ExprKind::If(parts) if Self::tests_for_empty(&parts[0], &parts[2]) => {
                Some(parts[2].clone().binary(Binary::OrElse, parts[1].clone(), value.ty))
            }
            ExprKind::Unary(Unary::Reworded, inner) => Some((**inner).clone()),
            ExprKind::Unary(Unary::Not, inner) if let Some(twice) = inner.as_unary(Unary::Not) => Some(twice.clone()),
            ExprKind::Unary(Unary::IsEmpty, list) if is_nothing(list) => constant(Value::TRUE),
            ExprKind::Unary(Unary::Count, list) if is_nothing(list) => constant(Value::ZERO),
            // A rank reads better by its name than by its place.
            ExprKind::Unary(Unary::Position(_), _) => None,
            ExprKind::Unary(operator, inner) => {
                constant(self.program.schema.unary(*operator, inner.as_constant()?)?.ok()?)
            }
            ExprKind::Binary(operator, sides) => self.binary(value, *operator, sides),
            ExprKind::Search { search, parts, .. } => match search {
                Search::Any if is_false(&parts[1]) || is_nothing(&parts[0]) => constant(Value::FALSE),
                Search::Where if is_true(&parts[1]) => Some(parts[0].clone()),
                Search::Where if is_false(&parts[1]) => Some(Expr { kind: ExprKind::List(Vec::new()), ..*value }),
                Search::Sum if parts[1].as_constant() == Some(Value::ZERO) => constant(Value::ZERO),
                _ => None,
            },
            _ => None,
        }
    }

    fn tests_for_empty(test: &Expr, value: &Expr) -> bool {
        test.as_binary(Binary::Equals)
            .is_some_and(|[left, right]| left == value && right.as_constant() == Some(Value::EMPTY))
    }

    fn inline(&self, id: PropertyId, holder: &Expr) -> Option<Expr> {
        let (property, mut formula) = (&self.program.schema.properties[id], self.formula(id)?);
        let is_plumbing = property.name.starts_with('_') || property.ty == Type::ZONE;
        // The holder is repeated wherever the formula names it, so it too must be small.
        let is_small = formula.parts().len().max(holder.parts().len()) <= MOST_INLINED && !has_binder(&formula);
        if !is_small || !is_plumbing && !is_alias(&formula) {
            return None;
        }
        replace(&mut formula, &|part| (part.as_register() == Some(Register(0))).then(|| holder.clone()));
        Some(formula)
    }

    /// With `is_all`, the parts are joined by `and`.
    fn junction(whole: &Expr, parts: &[Expr], is_all: bool) -> Option<Expr> {
        let mut kept = Vec::new();
        for part in parts {
            match &part.kind {
                ExprKind::Constant(_) if is_true(part) == is_all => {}
                ExprKind::Constant(_) => return Some(Expr::constant(!is_all, Type::BOOLEAN, whole.span)),
                ExprKind::And(inner) if is_all => kept.extend(inner.iter().cloned()),
                ExprKind::Or(inner) if !is_all => kept.extend(inner.iter().cloned()),
                _ => kept.push(part.clone()),
            }
        }
        match kept.len() {
            0 => Some(Expr::constant(is_all, Type::BOOLEAN, whole.span)),
            1 => kept.pop(),
            _ => Some(Expr { kind: if is_all { ExprKind::And(kept) } else { ExprKind::Or(kept) }, ..*whole }),
        }
    }

    fn binary(&self, whole: &Expr, operator: Binary, [left, right]: &[Expr; 2]) -> Option<Expr> {
        let constant = |own: Value| Some(Expr::constant(own, whole.ty, whole.span));
        let is_history = |own: &Expr| matches!(own.kind, ExprKind::History { .. });
        match (operator, left.as_constant(), right.as_constant()) {
            (_, Some(one), Some(other)) => constant(self.program.schema.binary(operator, one, other)?.ok()?),
            (Binary::Arithmetic(Arithmetic::Add | Arithmetic::Subtract), _, Some(Value::ZERO)) => Some(left.clone()),
            (Binary::Arithmetic(Arithmetic::Add), Some(Value::ZERO), _) => Some(right.clone()),
            (Binary::OrElse, Some(Value::EMPTY), _) => Some(right.clone()),
            (Binary::Join, ..) if is_nothing(left) && right.ty.list => Some(right.clone()),
            (Binary::Join | Binary::Without, ..) if is_nothing(right) && left.ty.list => Some(left.clone()),
            (Binary::IsAmong, ..) if is_nothing(right) => constant(Value::FALSE),
            (Binary::IsAmong, ..) if let ExprKind::List(elements) = &right.kind => match &elements[..] {
                [only] if only.as_constant().is_some() => Some(left.clone().test(Binary::Equals, only.clone())),
                _ => None,
            },
            (Binary::Take, _, Some(Value::ZERO)) => Some(Expr { kind: ExprKind::List(Vec::new()), ..*whole }),
            // Counts are never negative, so their sum is above nought when either is.
            (Binary::Order(Order::Greater), _, Some(Value::ZERO)) => {
                let counts =
                    left.as_binary(Binary::Arithmetic(Arithmetic::Add)).filter(|own| own.iter().all(is_history))?;
                let tests = counts.iter().map(|count| count.clone().test(operator, right.clone()));
                Some(Expr { kind: ExprKind::Or(tests.collect()), ..*whole })
            }
            _ => None,
        }
    }
}
