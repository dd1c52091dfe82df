//! A card's name stands for any of its copies, so a line can hold by one that the scenario never touched.

use cardlaw_lang::diagnostic::{Diagnostic, ErrorCode};
use cardlaw_lang::ids::*;
use cardlaw_lang::program::*;
use cardlaw_lang::source::Span;

use crate::position::{Position, Solver};
use crate::state::Action;
use crate::vm::Meter;
use crate::watch::Evaluator;

pub struct Spares<'a> {
    pub position: &'a Position,
    /// The world's clock at the scenario's first line.
    pub began: u64,
    /// The copies that its moves have named.
    pub named: &'a [ItemId],
}

impl Spares<'_> {
    pub fn warning(&self, line: &Line, span: Span, solver: &mut Solver) -> Option<Diagnostic> {
        let (spare, what) = match line {
            Line::Expect(condition) => (self.that_passes(condition)?, "this holds only for"),
            Line::Value(Assignment { target: Target::Property(_, holder), .. }) => {
                self.copies_in(holder).next()?;
                let item = Evaluator::new(self.position.context(&Meter::default())).value(holder).item();
                (item.filter(|&item| self.is_spare(item))?, "this changes")
            }
            Line::ExpectMove { action, allowed: true, .. } => {
                (self.that_allows(action, solver)?, "this is allowed only for")
            }
            _ => return None,
        };
        let (schema, zone) = (self.position.game.schema(), self.position.location(spare));
        let message = format!("{what} a spare copy of \"{}\", in {}", schema.item_name(spare), schema.zone_path(zone));
        let meant =
            self.in_use(schema.card_of(spare)).next().map(|item| schema.zone_path(self.position.location(item)))?;
        let help = format!("a name means any copy; say which, as in `{meant}.Top` or `{meant}.Contains(…)`");
        Some(Diagnostic::warning(ErrorCode::LikelyMistake, span, message).help(help))
    }

    /// The copies that the scenario has placed, moved or named. If there are none, those that set-up put in play.
    fn in_use(&self, card: CardId) -> impl Iterator<Item = ItemId> {
        let (game, world) = (&*self.position.game, &self.position.state.world);
        let is_touched = move |item: &ItemId| world.since(*item) > self.began || self.named.contains(item);
        let any_touched = world.copies(game, card).any(|item| is_touched(&item));
        let is_out = move |item: ItemId| world.location(item) != ZoneId::INPUT;
        world
            .copies(game, card)
            .filter(move |item| is_touched(item) || world.is_in_play(game, *item) || !any_touched && is_out(*item))
    }

    fn is_spare(&self, item: ItemId) -> bool {
        let mut in_use = self.in_use(self.position.game.schema().card_of(item)).peekable();
        in_use.peek().is_some() && in_use.all(|used| used != item)
    }

    fn copies_in<'e>(&self, value: &'e Expr) -> impl Iterator<Item = CardId> + 'e {
        value.parts().into_iter().filter_map(|part| match part.kind {
            ExprKind::Global(Global::Copies(card)) => Some(card),
            _ => None,
        })
    }

    /// A spare copy without which a condition would not hold.
    fn that_passes(&self, condition: &Expr) -> Option<ItemId> {
        let (meter, world) = (Meter::default(), &self.position.state.world);
        let eval = Evaluator::new(self.position.context(&meter));
        // One who writes `Input.Deck` means a copy that was left there.
        let is_meant = |test: &&Expr| test.parts().iter().any(|part| part.as_constant() == Some(ZoneId::INPUT.into()));
        let mut tests = condition.conjuncts().iter().filter(|test| !is_meant(test) && eval.holds(condition));
        tests.find_map(|test| {
            self.copies_in(test).find_map(|card| {
                let spare = world.copies(&self.position.game, card).find(|&item| self.is_spare(item))?;
                let mut narrowed = test.clone();
                self.leave_out_spares(&mut narrowed, card);
                (!eval.holds(&narrowed)).then_some(spare)
            })
        })
    }

    fn leave_out_spares(&self, value: &mut Expr, card: CardId) {
        if value.kind == ExprKind::Global(Global::Copies(card)) {
            let copy = |item: ItemId| Expr::constant(item, value.ty.sort.one(), value.span);
            value.kind = ExprKind::List(self.in_use(card).map(copy).collect());
        }
        value.children_mut().into_iter().for_each(|child| self.leave_out_spares(child, card));
    }

    /// A spare copy without which a move would not be legal, unless the move says which copy it means.
    fn that_allows(&self, written: &WrittenMove, solver: &mut Solver) -> Option<ItemId> {
        let readings = self.position.plain_readings(written).ok()?;
        let spare_in = |action: &Action| {
            let bare = written.arguments.iter().zip(action.arguments).filter_map(|(argument, value)| match argument {
                WrittenArgument::Card { zone: None, copy: None, .. } => value.item(),
                _ => None,
            });
            { bare }.find(|&item| self.is_spare(item) && self.position.location(item) == ZoneId::INPUT)
        };
        let spares: Vec<ItemId> = readings.iter().map(spare_in).collect::<Option<_>>()?;
        let is_legal = self.position.explain(solver, *readings.first()?, None).ok()?.legal;
        spares.first().copied().filter(|_| is_legal)
    }
}
