//! Functions, lists of lists, and the lists that are worked out whole before any of them is read.

use std::ops::ControlFlow::{self, Break, Continue};
use std::rc::Rc;

use cardlaw_lang::ids::FunctionId;
use cardlaw_lang::program::*;
use cardlaw_lang::source::Span;
use cardlaw_lang::value::{Arithmetic, Value};

use crate::state::Values;
use crate::vm::{WORK_TO_KEEP, arrange, change_list, next_subset};
use crate::watch::Evaluator;

/// A single value is given as a list of one.
type Visit<'v> = dyn FnMut(&[Value]) -> ControlFlow<()> + 'v;

/// One element of a list of this type, as it lies in that list.
pub(super) fn flat(element: &[Value], ty: Type) -> impl Iterator<Item = Value> {
    element.iter().copied().chain(ty.is_nested().then_some(Value::EMPTY))
}

impl<'a> Evaluator<'a> {
    /// Makes a register stand for a list, or for a single value that is given as a list of one.
    pub fn bind(&self, register: Register, ty: Type, values: &[Value]) {
        if !ty.list {
            return self.set(register, values[0]);
        }
        let mut named = self.named_lists.borrow_mut();
        named.retain(|(own, _)| *own != register);
        named.push((register, values.into()));
    }

    /// Gives a `let` its value, and then what follows it.
    pub fn naming<'e>(&self, name: Register, [value, body]: &'e [Expr; 2]) -> &'e Expr {
        self.bind(name, value.ty, &self.kept(value));
        body
    }

    /// Gives `work` a function's body, and an evaluator that has its arguments. Gives nothing after a fault.
    pub fn calling<T>(
        &self,
        id: FunctionId,
        arguments: &[Expr],
        span: Span,
        work: impl FnOnce(Self, &'a Expr) -> T,
    ) -> Option<T> {
        let (inner, body) = (Evaluator::new(self.context), &self.context.game.code().functions[id].body);
        for (at, argument) in arguments.iter().enumerate() {
            inner.bind(Register::argument(at), argument.ty, &self.kept(argument));
        }
        self.context.calling(id, span, || work(inner, body))
    }

    fn kept(&self, value: &Expr) -> Values {
        let values = self.values(value);
        self.context.meter.spend((WORK_TO_KEEP * values.len()) as u64, value.span);
        values
    }

    /// Visits a list's elements, each of which may be a list.
    pub fn each_element(&self, list: &Expr, visit: &mut Visit) -> ControlFlow<()> {
        let mut set = Vec::new();
        self.each(list, &mut |value| match list.ty.is_nested() {
            false => visit(&[value]),
            true if value.is_empty() => visit(&std::mem::take(&mut set)),
            true => {
                set.push(value);
                Continue(())
            }
        })
    }

    /// The same, with a register standing for each.
    pub fn each_named(&self, list: &Expr, register: Register, visit: &mut Visit) -> ControlFlow<()> {
        self.each_element(list, &mut |element| {
            self.bind(register, list.ty.element(), element);
            visit(element)
        })
    }

    pub(super) fn each_subset(
        &self,
        of: &Expr,
        size: Option<&Expr>,
        visit: &mut dyn FnMut(Value) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let (list, size, mut places, mut is_first) =
            (self.kept(of), size.map(|size| self.value(size)), Vec::new(), true);
        while next_subset(&mut places, std::mem::take(&mut is_first), list.len(), size) {
            places.iter().map(|place| list[place.count()]).chain([Value::EMPTY]).try_for_each(&mut *visit)?;
        }
        Continue(())
    }

    /// The element that a value takes by its place, if that is what it does. A zone's ends are read directly.
    pub(super) fn chosen(&self, value: &Expr) -> Option<Values> {
        let (list, place) = match &value.kind {
            ExprKind::Unary(_, list) if list.as_unary(Unary::Contents).is_some() => return None,
            ExprKind::Unary(Unary::Top, list) => (&**list, Some(1)),
            ExprKind::Unary(Unary::Bottom, list) => (&**list, None),
            ExprKind::Binary(Binary::At, sides) => (&sides[0], Some(self.value(&sides[1]).count())),
            _ => return None,
        };
        let (mut chosen, mut count) = (Values::new(), 0);
        if place != Some(0) {
            let _ = self.each_element(list, &mut |element| {
                count += 1;
                if place.is_none_or(|place| place == count) {
                    chosen = element.into();
                }
                if place == Some(count) { Break(()) } else { Continue(()) }
            });
        }
        Some(chosen)
    }

    pub(super) fn depth_in(&self, [wanted, list]: &[Expr; 2]) -> Value {
        let wanted = self.value(wanted);
        self.collect(list).iter().position(|element| *element == wanted).map(Value::from_count).into()
    }

    pub(super) fn whole(&self, list: &Expr) -> Rc<[Value]> {
        let values = match &list.kind {
            ExprKind::Variable(Variable::Register(register)) => {
                let named = self.named_lists.borrow();
                return named
                    .iter()
                    .find(|(own, _)| own == register)
                    .map(|(_, list)| Rc::clone(list))
                    .unwrap_or_default();
            }
            _ if let Some(chosen) = self.chosen(list) => chosen.into_vec(),
            ExprKind::Call(id, arguments) => {
                self.calling(*id, arguments, list.span, |inner, body| inner.collect(body)).unwrap_or_default()
            }
            ExprKind::Let(name, parts) => self.collect(self.naming(*name, parts)),
            ExprKind::Binary(operator @ (Binary::Join | Binary::Without), sides) => {
                let [mut whole, mut part] = sides.each_ref().map(|side| self.kept(side).into_vec());
                let change = if *operator == Binary::Join { Arithmetic::Add } else { Arithmetic::Subtract };
                change_list(&mut whole, &mut part, Some(change));
                whole
            }
            ExprKind::Search {
                search: search @ (Search::Sorted | Search::Groups | Search::Reversed),
                element,
                parts,
            } => self.arranged(*search, *element, parts),
            ExprKind::Search { search, element, parts } => self.search(*search, *element, parts, list.span).into_vec(),
            _ => Vec::new(),
        };
        values.into()
    }

    fn arranged(&self, search: Search, element: Register, [source, key]: &[Expr; 2]) -> Vec<Value> {
        let (mut rows, mut arranged) = (Vec::new(), Vec::new());
        let _ = self.each_named(source, element, &mut |element| {
            for part in [&self.kept(key), element] {
                rows.extend(part.iter().copied().filter(|value| !value.is_empty()).chain([Value::EMPTY]));
            }
            Continue(())
        });
        arrange(search, &rows, source.ty.is_nested(), &mut arranged);
        arranged
    }
}
