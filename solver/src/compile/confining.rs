//! Narrows an offered operation's cards to those that its permissions name, or that lie where they say.

use cardlaw_lang::program::*;

use super::builder::Compiler;
use super::listing::Offering;
use super::masks::Arguments;
use super::matching::Subjects;
use super::{Label, Link, ListSlot, ListSource, Op, Query};
use crate::tables::Role;

/// The zones and cards, one of which a card must lie in or be to pass `test`, if the test says.
fn confinement(test: &Expr, card: Register, unknown: u32) -> Option<Vec<&Expr>> {
    let is_known = |value: &&Expr| value.registers() & unknown == 0;
    match &test.kind {
        ExprKind::And(parts) => parts.iter().find_map(|part| confinement(part, card, unknown)),
        ExprKind::Or(parts) => {
            Some(parts.iter().map(|part| confinement(part, card, unknown)).collect::<Option<Vec<_>>>()?.concat())
        }
        ExprKind::Binary(Binary::IsWithin, sides) if sides[0].as_unary(Unary::Location)?.as_register()? == card => {
            Some(vec![Some(&sides[1]).filter(is_known)?])
        }
        ExprKind::Binary(Binary::Equals | Binary::IsAmong, sides) if sides[0].as_register()? == card => {
            Some(vec![Some(&sides[1]).filter(is_known)?])
        }
        _ => None,
    }
}

impl Compiler<'_> {
    /// The cards that could be permitted at `position`, sorted: all, unless each permission in force says where its
    /// cards lie. So a large game does not look at the cards that are out of play.
    pub(super) fn permitted_cards(
        &mut self,
        offering: &Offering,
        template: Arguments,
        position: usize,
        unknown: u32,
    ) -> ListSlot {
        let (game, shape) = (self.game, &offering.shape);
        let (list, any, sorted) = (self.temporary_list(), self.label(), self.label());
        let query = Query::all(Role::Permit, Cause::Choice);
        for (level, &operation) in shape.operations.iter().enumerate() {
            let (bucket, unknown) = (game.rules.bucket(operation, Role::Permit), shape.following(level, unknown));
            let arguments = if bucket.is_used { self.arguments_at(shape, template, level, !unknown) } else { continue };
            for rule in bucket.game.iter().map(|&id| &game.code().rules[id]).filter(|rule| query.takes_in(rule)) {
                let card = shape.register(level, position);
                self.sentence(rule.span, |this| {
                    this.with_only(&arguments, |this| this.confine(rule, card, unknown, list, any))
                });
            }
            if bucket.varies() && Some(position) == offering.position {
                let (sieve, one) =
                    (shape.sieve(template, position, false, level), self.one(Link { operation, arguments }, level));
                let rules = self.consultation(query, Subjects { sieve: Some(&sieve), ..one }).into();
                self.emit(Op::Confine { list, rules, to: any });
            } else if bucket.varies() {
                self.jump(any);
            }
        }
        self.jump(sorted);
        self.place(any);
        let every = ListSource::Every(game.schema().operations[shape.operations[0]][position].sort);
        self.emit(Op::Append { list, of: self.empty, source: every.into() });
        self.place(sorted);
        self.emit(Op::Sort { list });
        list
    }

    /// Adds the cards that a permission could match, or jumps to `any` if it does not say which.
    pub(super) fn confine(&mut self, rule: &Rule, card: Option<Register>, unknown: u32, list: ListSlot, any: Label) {
        let passed_over = self.label();
        for guard in rule.about.conjuncts() {
            if guard.registers() & unknown == 0 && !self.can_fault(guard) {
                self.branch(guard, false, passed_over);
            }
        }
        let places = card.and_then(|card| confinement(&rule.about, card, unknown));
        let is_safe = |place: &&Expr| place.ty == Type::ZONE || !self.can_fault(place) || !self.can_fault_within(place);
        match places.filter(|places| places.iter().all(is_safe)) {
            Some(places) => places.into_iter().for_each(|place| match place.ty {
                Type::ZONE => self.append(list, &place.clone().unary(Unary::Contents, Type::ITEMS)),
                Type { list: true, .. } => self.append(list, place),
                _ => self.append(list, &Expr { kind: ExprKind::List(vec![place.clone()]), ty: Type::ITEMS, ..*place }),
            }),
            None => self.jump(any),
        }
        self.place(passed_over);
    }
}
