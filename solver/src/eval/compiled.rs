//! Values that play works out again and again, turned into closures.
//!
//! A closure has its operator and the shape of its operands built in, and constant parts are worked out once. What an
//! operator means is still the evaluator's to say, and any form that is not worth compiling is left to it whole.

use cardlaw_lang::ids::PropertyId;
use cardlaw_lang::program::*;
use cardlaw_lang::value::{Order, Value};

use super::Eval;
use crate::game::Game;

#[repr(u8)]
pub enum Compiled {
    Call(Box<dyn Fn(&Eval) -> Value + Send + Sync>),
    Register(Register),
    Local(usize),
    Constant(Value),
}

impl std::fmt::Debug for Compiled {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Compiled")
    }
}

fn call(work_out: impl Fn(&Eval) -> Value + Send + Sync + 'static) -> Compiled {
    Compiled::Call(Box::new(work_out))
}

/// Makes a closure of its own for each of these cases, in which the evaluator's `match` on `$name` has only one arm.
macro_rules! call_for_each {
    ($name:ident in $($case:ident $(($field:ident))?)|+ of $kind:ident, |$eval:ident| $body:expr) => {
        match $name {
            $($kind::$case $(($field))? => call(move |$eval| {
                let $name = $kind::$case $(($field))?;
                $body
            }),)+
            #[allow(unreachable_patterns, reason = "some callers list every case")]
            _ => call(move |$eval| $body),
        }
    };
}

impl Compiled {
    #[inline(always)]
    pub fn value(&self, eval: &Eval) -> Value {
        if let Compiled::Call(work_out) = self {
            return work_out(eval);
        }
        match *self {
            Compiled::Register(register) => eval.get(register),
            Compiled::Local(slot) => eval.local(slot),
            _ => self.as_constant().unwrap_or_default(),
        }
    }

    #[inline(always)]
    pub fn holds(&self, eval: &Eval) -> bool {
        self.value(eval) == Value::TRUE
    }

    #[inline(always)]
    fn as_constant(&self) -> Option<Value> {
        if let Compiled::Constant(value) = self { Some(*value) } else { None }
    }

    /// A list comes to `empty`.
    pub fn new(game: &Game, value: &Expr) -> Compiled {
        let (compile, span) = (|part: &Expr| Compiled::new(game, part), value.span);
        match &value.kind {
            _ if value.ty.list => Compiled::Constant(Value::EMPTY),
            ExprKind::Constant(constant) => Compiled::Constant(*constant),
            ExprKind::Variable(Variable::Register(register)) => Compiled::Register(*register),
            ExprKind::Variable(Variable::Local(slot)) => Compiled::Local(*slot),
            &ExprKind::Global(global) => {
                call_for_each!(global in ActivePlayer | PlayerInTurn | Phase of Global, |eval| eval.global(global))
            }
            ExprKind::Stored(property, holder) => Compiled::stored(game, *property, compile(holder)),
            &ExprKind::Computed(property, ref holder) => {
                let (holder, span) = (compile(holder), holder.span);
                call(move |eval| eval.computed(property, holder.value(eval), span))
            }
            &ExprKind::Unary(operator, ref list) if let Some(zone) = list.as_unary(Unary::Contents) => {
                let zone = compile(zone);
                call_for_each!(
                    operator in Count | Top | IsEmpty of Unary,
                    |eval| eval.of_zone(operator, zone.value(eval))
                )
            }
            ExprKind::Unary(operator, inner) if !inner.ty.list => Compiled::unary(game, *operator, inner),
            ExprKind::Binary(operator, sides) if !sides.iter().any(|side| side.ty.list) => {
                Compiled::binary(*operator, compile(&sides[0]), compile(&sides[1]), value)
            }
            ExprKind::And(conditions) => Compiled::until::<false>(conditions.iter().map(compile)),
            ExprKind::Or(conditions) => Compiled::until::<true>(conditions.iter().map(compile)),
            ExprKind::If(parts) => match parts.each_ref().map(compile) {
                [Compiled::Constant(Value::TRUE), yes, _] => yes,
                [Compiled::Constant(_), _, no] => no,
                [test, yes, no] => call(move |eval| if test.holds(eval) { &yes } else { &no }.value(eval)),
            },
            &ExprKind::Search { search, element, ref parts } => {
                let (list, body) = (parts[0].clone(), compile(&parts[1]));
                call(move |eval| eval.search(search, element, &list, || body.value(eval), span))
            }
            _ => {
                let value = value.clone();
                call(move |eval| eval.value(&value))
            }
        }
    }

    /// Tests conditions in turn until one comes out as `DECISIVE`: true for `or`, and false for `and`.
    fn until<const DECISIVE: bool>(conditions: impl Iterator<Item = Compiled>) -> Compiled {
        let is_idle = |test: &Compiled| test.as_constant().is_some_and(|value| (value == Value::TRUE) != DECISIVE);
        let tests: Vec<Compiled> = conditions.filter(|test| !is_idle(test)).collect();
        let answer = |was_decided: bool| Value::from(was_decided == DECISIVE);
        match &tests[..] {
            [] => Compiled::Constant(answer(false)),
            [Compiled::Constant(_), ..] => Compiled::Constant(answer(true)),
            _ => call(move |eval| answer(tests.iter().any(|test| test.holds(eval) == DECISIVE))),
        }
    }

    /// It [holds](Compiled::holds) if all of these do.
    pub fn test(game: &Game, conditions: &[Expr]) -> Compiled {
        let mut tests: Vec<Compiled> = conditions.iter().map(|condition| Compiled::new(game, condition)).collect();
        if tests.len() == 1 { tests.remove(0) } else { Compiled::until::<false>(tests.into_iter()) }
    }

    fn stored(game: &Game, property: PropertyId, holder: Compiled) -> Compiled {
        match holder.as_constant().and_then(|holder| game.cell(property, holder)) {
            _ if game.code().layered[property] => call(move |eval| eval.stored(property, holder.value(eval))),
            Some((true, at)) => call(move |eval| eval.scene.world.values[at]),
            _ => call(move |eval| eval.scene.world.property(eval.scene.game, property, holder.value(eval))),
        }
    }

    fn unary(game: &Game, operator: Unary, inner: &Expr) -> Compiled {
        match (operator, Compiled::new(game, inner), inner.span) {
            (Unary::Not, Compiled::Constant(value), _) => Compiled::Constant((value != Value::TRUE).into()),
            (_, inner, span) => call_for_each!(
                operator in Not | Location | ZoneOwner | Next | Zone(kind) of Unary,
                |eval| eval.unary(operator, inner.value(eval), span)
            ),
        }
    }

    fn binary(operator: Binary, left: Compiled, right: Compiled, &Expr { span, .. }: &Expr) -> Compiled {
        match (operator, left.as_constant(), right.as_constant()) {
            (Binary::Equals, Some(left), Some(right)) => Compiled::Constant((left == right).into()),
            (Binary::Equals, _, Some(right)) => call(move |eval| (left.value(eval) == right).into()),
            (Binary::Order(order), ..) => call_for_each!(
                order in Less | AtMost | Greater | AtLeast of Order,
                |eval| order.holds(left.value(eval), right.value(eval)).into()
            ),
            _ => call_for_each!(
                operator in Equals | IsWithin | Arithmetic(which) of Binary,
                |eval| eval.binary(operator, left.value(eval), || right.value(eval), span)
            ),
        }
    }
}
