//! Tests: `is`, `is in`, `of type` and the orderings.

use super::Checker;
use super::values::as_text;
use crate::diagnostic::ErrorCode;
use crate::ids::*;
use crate::program::*;
use crate::syntax::ast::{self, ExprKind as Ast, Name};
use crate::value::{Order, Value};

impl Checker<'_> {
    /// Whether only the other side of a test can say what this side means.
    fn needs_hint(&self, side: &ast::Expr) -> bool {
        match &side.kind {
            Ast::Text(_) | Ast::Empty => true,
            Ast::Name(name) => {
                let is_value = matches!(&**name, "ActivePlayer" | "DecidingPlayer" | "Owner" | "Players");
                !(is_value
                    || self.scope.has(name)
                    || self.combined(name).is_some()
                    || self.schema.options.find(name).is_some()
                    || Seat::parse(name).is_some())
            }
            _ => false,
        }
    }

    pub(super) fn equality(&mut self, left: &ast::Expr, right: &ast::Expr) -> Expr {
        let swap = self.needs_hint(left) && !self.needs_hint(right) || matches!(left.kind, Ast::Empty);
        let (subject, other) = if swap { (right, left) } else { (left, right) };
        let subject = self.value(subject, None);
        if matches!(other.kind, Ast::Empty) && (subject.ty.list || subject.ty == Type::ZONE) {
            return self.as_any_list(subject).unary(Unary::IsEmpty, Type::BOOLEAN);
        }
        if let Some(item) = subject.as_unary(Unary::Types) {
            let tag = self.expect(other, Sort::Tag(Some(TagSetId::TYPES)).one());
            return item.clone().test(Binary::HasType, tag);
        }
        if matches!(subject.kind, ExprKind::Former(..)) && subject.ty == Sort::Tag(Some(TagSetId::TYPES)).many() {
            return self.expect(other, subject.ty.sort.one()).test(Binary::IsAmong, subject);
        }
        if let Some(test) = self.names_card(&subject, other) {
            return test;
        }
        let other = self.value(other, Some(subject.ty));
        if subject.as_unary(Unary::Team).is_some() && other.as_unary(Unary::Team).is_some() {
            return subject.unary(Unary::Top, Type::PLAYER).test(Binary::Equals, other.unary(Unary::Top, Type::PLAYER));
        }
        if subject.ty.list && other.ty.list && matches!(subject.ty.sort, Sort::Number | Sort::Decimal | Sort::Tag(_)) {
            return self.lists_in_order(None, subject, other);
        }
        let is_place = subject.as_location().is_some() || subject.as_register().is_some();
        if (other.ty.list && !subject.ty.list && other.ty.sort != Sort::State)
            || (is_place && self.is_compound_zone(&other))
        {
            let (subject, other) = (self.quote(subject.span), self.quote(other.span));
            let message = format!("`{other}` is made of several, so `{subject}` is never the whole of it");
            return self.error(
                ErrorCode::WrongType,
                left.span.to(right.span),
                message,
                format!("write `{subject} is in {other}`"),
            );
        }
        self.equals(subject, other)
    }

    /// The test that `subject` is, or is called, the card that `text` names.
    pub(super) fn names_card(&mut self, subject: &Expr, text: &ast::Expr) -> Option<Expr> {
        let text = as_text(text)?;
        let name = match subject.kind {
            ExprKind::Stored(PropertyId::NAME, _) => subject.clone(),
            _ if subject.ty.is_item() => Expr {
                kind: ExprKind::Stored(PropertyId::NAME, Box::new(subject.clone())),
                ty: Type::TEXT,
                span: subject.span,
            },
            _ => return None,
        };
        self.card(&text);
        Some(name.test(Binary::Equals, Expr::constant(self.schema.texts.find(&text.text), Type::TEXT, text.span)))
    }

    /// That `subject` is `other`, or one of them if they are a list.
    pub(super) fn equals(&mut self, subject: Expr, other: Expr) -> Expr {
        if subject.ty.list && !other.ty.is_broken() {
            let message = format!("`{}` is a list, which `is` cannot compare", self.quote(subject.span));
            return self.error(
                ErrorCode::WrongType,
                subject.span,
                message,
                "test its `Count`, or what it `Contains(…)`",
            );
        }
        if other.ty.list {
            let other = self.coerce(other, subject.ty.sort.many());
            return subject.test(Binary::IsAmong, other);
        }
        let [subject, other] = self.alike(subject, other);
        subject.test(Binary::Equals, other)
    }

    fn alike(&mut self, left: Expr, right: Expr) -> [Expr; 2] {
        let ty = if (left.ty, right.ty) == (Type::NUMBER, Type::DECIMAL) { Type::DECIMAL } else { left.ty };
        [self.coerce(left, ty), self.coerce(right, ty)]
    }

    /// The `define zone` that a value is sure to be one of.
    pub(super) fn zone_kind_of(&self, zone: &Expr) -> Option<ZoneKindId> {
        match zone.kind {
            ExprKind::Constant(zone) => Some(self.schema.zones[zone.zone()?].kind),
            ExprKind::Unary(Unary::Zone(kind), _) => Some(kind),
            _ => None,
        }
    }

    /// Whether a value is sure to be a zone with sub-zones, or `*.Zone`.
    pub(super) fn is_compound_zone(&self, zone: &Expr) -> bool {
        zone.as_constant().and_then(Value::zone).is_some_and(|zone| !self.schema.is_leaf(zone))
            || self.zone_kind_of(zone).is_some_and(|kind| self.schema.zone_kinds[kind].has_sub_zones)
    }

    pub(super) fn membership(&mut self, element: &ast::Expr, within: &ast::Expr) -> Expr {
        let known = (!self.needs_hint(element)).then(|| self.value(element, None));
        let listed = known.as_ref().filter(|known| matches!(within.kind, Ast::List(_)) || known.ty == Type::STATE);
        let within = self.value(within, Some(listed.map_or(Type::ZONE, |known| known.ty.sort.many())));
        let element = known.unwrap_or_else(|| {
            let is_zone = element.as_name().is_some_and(|name| self.schema.zone_kinds.find(&name.text).is_some());
            let hint = if within.ty == Type::ZONE && !is_zone { Type::ITEM } else { within.ty.sort.one() };
            self.value(element, Some(hint))
        });
        self.membership_test(element, within)
    }

    pub(super) fn membership_test(&mut self, element: Expr, within: Expr) -> Expr {
        match (element.ty, within.ty) {
            (Type::ZONE, Type::ZONE) => element.test(Binary::IsWithin, within),
            (_, Type::ZONE) => {
                self.coerce(element, Type::ITEM).unary(Unary::Location, Type::ZONE).test(Binary::IsWithin, within)
            }
            (Type::STATE, Type::STATE) => element.test(Binary::Equals, within),
            _ => {
                let within = self.as_list(within);
                self.coerce(element, within.ty.sort.one()).test(Binary::IsAmong, within)
            }
        }
    }

    pub(super) fn ordering(&mut self, order: Order, left: &ast::Expr, right: &ast::Expr) -> Expr {
        let [left, right] = if self.needs_hint(left) && !self.needs_hint(right) {
            let right = self.value(right, None);
            [self.value(left, Some(right.ty)), right]
        } else {
            let left = self.value(left, None);
            let right = self.value(right, Some(left.ty));
            [left, right]
        };
        if left.ty.list && right.ty.list {
            return self.lists_in_order(Some(order), left, right);
        }
        let set = [&left, &right].iter().find_map(|side| ordered_set(side.ty));
        if set.is_none() && !matches!(left.ty, Type::NUMBER | Type::DECIMAL | Type::ANY | Type::BROKEN) {
            return self.mismatch(&left, Type::NUMBER);
        }
        let [left, right] = self.alike(left, right).map(|side| match set {
            Some(set) => side.unary(Unary::Position(set), Type::NUMBER),
            None => side,
        });
        left.test(Binary::Order(order), right)
    }

    pub(super) fn of_type(&mut self, subject: &ast::Expr, name: &Name) -> Expr {
        let hint = match self.sort_named(&name.text) {
            Some(sort) => sort.one(),
            None if self.tag_in(TagSetId::ZONE_TYPES, &name.text).is_some() => Type::ZONE,
            None => Type::ITEM,
        };
        let subject = self.value(subject, Some(hint));
        if !subject.ty.list {
            return self.type_test(subject, name);
        }
        let subject = self.as_list(subject);
        let (ty, span) = (subject.ty, subject.span);
        let test = |checker: &mut Self, element: Register| {
            (element, checker.type_test(Expr::register(element, ty.sort.one(), span), name))
        };
        let ((element, test), _) = self.with_element(&[], ty.sort.one(), span, test);
        subject.search(Search::Where, element, test, ty)
    }

    pub(super) fn tag_in(&self, set: TagSetId, name: &str) -> Option<TagId> {
        self.schema.tags.find(name).filter(|tag| self.schema.tag_sets[set].contains(tag))
    }

    /// The test that one value is of a kind, a card type or a zone type.
    pub(super) fn type_test(&mut self, subject: Expr, name: &Name) -> Expr {
        let schema = self.schema;
        let set = if subject.ty == Type::ZONE { TagSetId::ZONE_TYPES } else { TagSetId::TYPES };
        match (self.sort_named(&name.text), self.tag_in(set, &name.text)) {
            _ if subject.ty.is_broken() => subject,
            (Some(sort), _) if sort.common(subject.ty.sort).is_some() => {
                subject.unary(Unary::IsOf(sort), Type::BOOLEAN)
            }
            (_, Some(tag)) if subject.ty == Type::ZONE => subject.unary(Unary::HasZoneType(tag), Type::BOOLEAN),
            (_, Some(tag)) => self
                .coerce(subject, Type::ITEM)
                .test(Binary::HasType, self.rewordable(Expr::constant(tag, Sort::Tag(Some(set)).one(), name.span))),
            (Some(sort), None) => self.mismatch(&subject, sort.one()),
            (None, None) => {
                let tags = schema.tag_sets[set].iter().map(|&tag| schema.tags.name(tag));
                match subject.ty {
                    Type::ZONE => {
                        self.unknown(name, "zone type", tags, "`define zone …, of type Name.` introduces one")
                    }
                    _ => self.unknown(name, "kind or card type", schema.kinds.names().chain(tags), ""),
                }
            }
        }
    }
}

/// The `define tag` that orders values of this type.
pub fn ordered_set(ty: Type) -> Option<TagSetId> {
    match ty {
        Type { sort: Sort::Tag(Some(set)), list: false } if set.is_declared() => Some(set),
        _ => None,
    }
}
