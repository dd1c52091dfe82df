//! What follows a dot: properties and zones.

use super::Checker;
use super::compare::ordered_set;
use super::scope::OnCard;
use super::searches::SEARCHES;
use super::stack::ENTRY_MEMBERS;

use crate::diagnostic::ErrorCode;
use crate::english::Help;
use crate::ids::*;
use crate::program::*;
use crate::source::Span;
use crate::syntax::ast::{self, ExprKind as Ast, Name};
use crate::value::{Arithmetic, Value};

pub const STATE_MEMBERS: &[&str] = &["General", "GameState", "History"];
pub const PLAYER_MEMBERS: &[&str] = &["Next", "Previous", "Team"];
pub const ITEM_MEMBERS: &[&str] = &["Type", "Location", "Controller", "Former"];
pub const TAG_MEMBERS: &[&str] = &["Label", "Position"];
pub const ZONE_MEMBERS: &[&str] = &["Name", "Owner", "Count", "Top", "Bottom", "Contents"];
const LIST_MEMBERS: &[&str] = &["Count", "Top", "Bottom", "Contents", "Subsets", "Reversed"];

/// A game may give these names to members of its own, which then come first.
const YIELDING_MEMBERS: [(Type, &[&str]); 3] = [
    (Type::PLAYER, &["Seat"]),
    (Type::ITEM, &["Depth", "Above", "Below", "IsGone", "HasEffect"]),
    (Type::ZONE, &["Subsets", "Reversed"]),
];
/// The names of a dotted path, if that is all that `value` is.
pub fn path(value: &ast::Expr) -> Option<Vec<&str>> {
    let (mut names, mut rest) = (Vec::new(), value);
    while let Ast::Member(subject, name) = &rest.kind {
        names.push(&*name.text);
        rest = subject;
    }
    let Ast::Name(first) = &rest.kind else { return None };
    names.push(first);
    names.reverse();
    Some(names)
}

impl Checker<'_> {
    pub(super) fn member(&mut self, subject: &ast::Expr, name: &Name) -> Expr {
        let span = subject.span.to(name.span);
        let path = path(subject).unwrap_or_default();
        match (&path[..], &*name.text) {
            (["Input"], "Deck") => Expr::constant(ZoneId::INPUT, Type::ZONE, span),
            (["Input"], "Outside") if let Some(zone) = self.schema.outside => Expr::constant(zone, Type::ZONE, span),
            (["Input"], _) => self.error(
                ErrorCode::UnknownName,
                span,
                format!("`Input` has no `{}` in this game", name.text),
                "write `Input.Deck`",
            ),
            (["State", "History", ..], _) | (["State"], "History") => self.error(
                ErrorCode::Unsupported,
                span,
                "history can only be counted, with a pattern",
                crate::syntax::HISTORY,
            ),
            (["State", "*", ..], _) | (["State"], "*") => {
                let zones: Vec<&str> =
                    path.iter().copied().chain([&*name.text]).skip(2).filter(|name| *name != "*").collect();
                let zones = if zones.is_empty() { "Hand".to_owned() } else { zones.join(".") };
                self.error(
                    ErrorCode::Syntax,
                    span,
                    "every player's zone is written without `State.`",
                    format!("write `*.{zones}`"),
                )
            }
            (_, "*") => {
                let help =
                    format!("a zone already holds all that its sub-zones hold: write `{}`", self.quote(subject.span));
                self.error(ErrorCode::Syntax, span, "`.*` is not needed", help)
            }
            (["State", "General"], _) => self.outermost_zone(None, false, name),
            (["State"], _) => self.state_member(name, span),
            _ if let Ast::Member(card, former) = &subject.kind
                && former.text == "Former" =>
            {
                self.former(card, name)
            }
            _ if matches!(subject.kind, Ast::Everyone) => self.outermost_zone(None, true, name),
            _ => {
                let is_plain = matches!(subject.kind, Ast::Name(_) | Ast::Text(_));
                let hint =
                    if matches!(subject.kind, Ast::Text(_)) { Some(Type::ITEM) } else { self.holder_of(&name.text) };
                let hint = subject.as_name().and_then(|tag| self.tag_with(&tag, &name.text)).or(hint);
                let mut subject = self.value(subject, hint.filter(|_| is_plain));
                if subject.ty == Type::ANY {
                    subject.ty = hint.unwrap_or(Type::ITEM);
                }
                self.member_of(subject, name)
            }
        }
    }

    /// The tag that has this value, and a property of this name, unless the value's name is bound to something else.
    fn tag_with(&self, value: &Name, member: &str) -> Option<Type> {
        let mut holders = self.schema.properties.values().filter(|own| own.name == member).map(|own| own.holder);
        let has_value =
            |holder: &Holder| matches!(*holder, Holder::Tag(set) if self.tag_in(set, &value.text).is_some());
        holders.find(has_value).filter(|_| !self.scope.has(&value.text)).map(|holder| holder.sort().one())
    }

    /// The type that has a member of this name, for a subject whose own type is not known yet.
    fn holder_of(&self, member: &str) -> Option<Type> {
        let types = [Type::ITEM, Type::PLAYER, Type::ZONE].into_iter();
        let declared = types.clone().find(|ty| self.declared_members(*ty).contains(&member));
        declared.or_else(|| { types }.find(|ty| self.members(*ty).contains(&member)))
    }

    fn members(&self, ty: Type) -> Vec<&str> {
        let yielding = YIELDING_MEMBERS.iter().filter(|(own, _)| *own == ty || own.is_item() && ty.is_item());
        self.declared_members(ty).into_iter().chain(yielding.flat_map(|(_, names)| *names).copied()).collect()
    }

    fn declared_members(&self, ty: Type) -> Vec<&str> {
        let schema = self.schema;
        let is_held = |holder: Holder| holder.sort() == ty.sort || holder.sort().one().is_item() && ty.is_item();
        let properties = schema.properties.values().filter(|own| is_held(own.holder)).map(|own| &*own.name);
        let zones = |wanted: fn(&ZoneKind) -> bool| {
            schema.zone_kinds.iter().filter(move |(_, kind)| wanted(kind)).map(|(id, _)| schema.zone_kinds.name(id))
        };
        let with = |own: &[&'static str], more: Vec<_>| own.iter().copied().chain(more).collect();
        match ty {
            Type { list: true, .. } => LIST_MEMBERS.to_vec(),
            Type::ZONE => with(
                ZONE_MEMBERS,
                zones(|kind| kind.parent.is_some() && kind.tag.is_none()).chain(properties).collect(),
            ),
            Type::PLAYER => {
                let zones = zones(|kind| kind.per_player && kind.parent.is_none());
                with(PLAYER_MEMBERS, zones.chain(properties).collect())
            }
            Type::DECIMAL => vec!["Floor"],
            Type::ENTRY => ENTRY_MEMBERS.iter().map(|(name, ..)| *name).chain(["IsFrom"]).collect(),
            _ if ordered_set(ty).is_some() => with(TAG_MEMBERS, properties.collect()),
            _ if ty.is_item() => with(ITEM_MEMBERS, properties.collect()),
            _ => Vec::new(),
        }
    }

    pub(super) fn members_after(&self, subject: &str, is_member: bool) -> Vec<&str> {
        let schema = self.schema;
        let outermost = |per_player: bool| {
            let kinds =
                schema.zone_kinds.iter().filter(|(_, kind)| kind.parent.is_none() && kind.per_player == per_player);
            kinds.map(|(id, _)| schema.zone_kinds.name(id)).filter(|name| !name.contains('.')).collect()
        };
        let properties = || schema.properties.values();
        let of_state = properties().filter(|property| property.holder == Holder::State).map(|property| &*property.name);
        let parameter = || {
            schema
                .operations
                .values()
                .flatten()
                .find(|parameter| parameter.name == subject && parameter.sort != Sort::Any)
        };
        let ty = match subject {
            "State" => {
                return STATE_MEMBERS.iter().copied().chain(schema.stack.map(|_| "Stack")).chain(of_state).collect();
            }
            "Stack" => Some(Sort::Entry.many()),
            "General" => return outermost(false),
            "*" => return outermost(true),
            "Input" => return vec!["Deck"],
            "History" => return vec!["CurrentTurn", "Since", "Count"],
            "CurrentTurn" => return vec!["Count"],
            "Owner" | "Opponent" | "ActivePlayer" | "DecidingPlayer" | "Controller" | "Next" | "Previous" => {
                Some(Type::PLAYER)
            }
            "Players" | "Team" => Some(Sort::Player.many()),
            "this" | "Top" | "Bottom" | "Former" => Some(Type::ITEM),
            "Location" => Some(Type::ZONE),
            _ if Seat::parse(subject).is_some() => Some(Type::PLAYER),
            _ if is_member && schema.zone_kinds.find(subject).is_some() => Some(Type::ZONE),
            _ if is_member => properties().find(|property| property.name == subject).map(|property| property.ty),
            _ => self.sort_named(subject).or_else(|| Some(parameter()?.sort)).map(Sort::one),
        };
        let types = ty.map_or(vec![Type::ITEM, Type::PLAYER, Type::ZONE], |ty| vec![ty]);
        let is_searchable = types.iter().any(|ty| ty.list || *ty == Type::ZONE);
        let searches = SEARCHES.iter().map(|(name, _)| *name).chain(["At"]).filter(|_| is_searchable);
        types.into_iter().flat_map(|ty| self.members(ty)).chain(searches).collect()
    }

    fn state_member(&mut self, name: &Name, span: Span) -> Expr {
        let schema = self.schema;
        if name.text == "GameState" {
            return Expr::global(Global::Phase, Type::STATE, span);
        }
        if let Some(property) = schema.properties.find(&format!("State.{}", name.text)) {
            return self.property(property, Expr::constant(Value::EMPTY, Type::ANY, span));
        }
        match &*name.text {
            "Stack" if schema.stack.is_some() => return Expr::global(Global::Stack, Sort::Entry.many(), span),
            "Stack" => {
                return self.error(
                    ErrorCode::UnknownName,
                    span,
                    "this game puts nothing on the stack",
                    "`on the stack:` does, in an operation or a trigger",
                );
            }
            "Source" => return Expr::global(Global::Source, Type::ITEM, span),
            _ => {}
        }
        let own = schema
            .properties
            .values()
            .filter(|property| property.holder == Holder::State)
            .map(|property| &*property.name);
        let help = match schema.zone_kinds.find(&name.text) {
            Some(kind) => self.zone_spelling(kind).into(),
            None if matches!(&*name.text, "Common" | "Shared" | "General") => {
                "a shared zone goes by its name alone, as `Discard`".into()
            }
            None => self.suggest(
                &name.text,
                STATE_MEMBERS.iter().copied().chain(own),
                "`define property State.Name` declares more",
            ),
        };
        self.no_member("`State`", name, help)
    }

    fn no_member(&mut self, subject: &str, name: &Name, help: Help) -> Expr {
        if self.excused.contains(&name.text) {
            return Expr::broken(name.span);
        }
        let unturned = "cards have it in a game that says `face down` somewhere, as in `turn Card face down.`";
        let help = if name.text == "IsFaceDown" && self.schema.face_down.is_none() { unturned.into() } else { help };
        self.error(ErrorCode::UnknownName, name.span, format!("{subject} has no `{}`", name.text), help)
    }

    /// A shared zone, `*.Zone`, or `player`'s zone.
    fn outermost_zone(&mut self, player: Option<Expr>, per_player: bool, name: &Name) -> Expr {
        let schema = self.schema;
        let Some(kind) = schema.zone_kinds.find(&name.text) else {
            return self.unknown(name, "zone", schema.zone_kinds.names().skip(1), "`define zone` declares one");
        };
        if schema.zone_kinds[kind].per_player != per_player || schema.zone_kinds[kind].parent.is_some() {
            return self.error(
                ErrorCode::UnknownName,
                name.span,
                format!("the zone `{}` is not found here", name.text),
                self.zone_spelling(kind),
            );
        }
        match player {
            Some(player) if player.as_constant().and_then(Value::seat).is_none() => {
                player.unary(Unary::Zone(kind), Type::ZONE)
            }
            seat => Expr::constant(
                schema.zone(kind, seat.and_then(|seat| seat.as_constant()?.seat())),
                Type::ZONE,
                name.span,
            ),
        }
    }

    fn sub_zone(&mut self, parent: Expr, kind: ZoneKindId, name: &Name) -> Expr {
        let schema = self.schema;
        let wanted = schema.zone_kinds[kind].parent;
        if wanted.is_none() || self.zone_kind_of(&parent).is_some_and(|found| Some(found) != wanted) {
            return self.error(
                ErrorCode::UnknownName,
                name.span,
                format!("the zone `{}` is not found here", name.text),
                self.zone_spelling(kind),
            );
        }
        match parent.as_constant().and_then(Value::zone) {
            Some(parent) => Expr::constant(schema.zone(kind, schema.zones[parent].owner), Type::ZONE, name.span),
            None => parent.unary(Unary::Zone(kind), Type::ZONE),
        }
    }

    /// The tag of this name, if some zone is declared for each of its values.
    fn tag_of_zones(&self, name: &str) -> Option<TagSetId> {
        let mut sets = self.schema.zone_kinds.values().filter_map(|kind| Some(kind.each?.0));
        sets.find(|&set| self.schema.tag_sets.name(set) == name)
    }

    pub(super) fn is_zone_for_each(&self, name: &Name) -> bool {
        self.schema.zone_kinds.find(&name.text).is_some_and(|kind| self.schema.zone_kinds[kind].each.is_some())
    }

    /// `Pile(Hearts)`, where `parent` is the zone called `name`.
    pub(super) fn zone_for(&mut self, parent: Expr, name: &Name, tag: &ast::Expr) -> Expr {
        let set = self.schema.zone_kinds.find(&name.text).and_then(|kind| Some(self.schema.zone_kinds[kind].each?.0));
        let zone = parent.binary(Binary::ZoneFor, self.expect(tag, Sort::Tag(set).one()), Type::ZONE);
        super::constant::fold(self.schema, &zone).map_or(zone, |known| Expr::constant(known, Type::ZONE, name.span))
    }

    fn member_of(&mut self, subject: Expr, name: &Name) -> Expr {
        let (schema, ty) = (self.schema, subject.ty);
        let zone = schema.zone_kinds.find(&name.text);
        let is_list = ty.list || ty == Type::ZONE;
        let holder = match ty {
            Type::PLAYER => Some(Holder::Player),
            Type::ZONE => Some(Holder::Zone),
            _ => ordered_set(ty).map(Holder::Tag),
        };
        let property =
            holder.and_then(|own| schema.properties.find(&format!("{}.{}", schema.holder_name(own), name.text)));
        match (ty, &*name.text, zone, property) {
            (Type::BROKEN, ..) => subject,
            (.., Some(property)) => self.property(property, subject),
            (Type::PLAYER, "Next", ..) => subject.unary(Unary::Next, ty),
            (Type::PLAYER, "Previous", ..) => subject.unary(Unary::Previous, ty),
            (Type::PLAYER, "Team", ..) => subject.unary(Unary::Team, Sort::Player.many()),
            (Type::PLAYER, _, Some(_), _) => self.outermost_zone(Some(subject), true, name),
            (Type::PLAYER, "Seat", ..) => subject.unary(Unary::Seat, Type::NUMBER),
            (Type::DECIMAL, "Floor", ..) => subject.unary(Unary::Floor, Type::NUMBER),
            (_, "Label", ..) if let Some(set) = ordered_set(ty) => subject.unary(Unary::Label(set), Type::TEXT),
            (_, "Position", ..) if let Some(set) = ordered_set(ty) => subject.unary(Unary::Position(set), Type::NUMBER),
            (Type::ZONE, tag, None, _) if let Some(set) = self.tag_of_zones(tag) => {
                subject.unary(Unary::ZoneTag, Sort::Tag(Some(set)).one())
            }
            (Type::ENTRY, member, ..)
                if let Some(&(_, part, ty)) = ENTRY_MEMBERS.iter().find(|(own, ..)| *own == member) =>
            {
                subject.unary(Unary::OfEntry(part), ty)
            }
            (Type::ZONE, "Name", ..) => subject.unary(Unary::ZoneName, Sort::ZoneName.one()),
            (Type::ZONE, "Owner", ..) => subject.unary(Unary::ZoneOwner, Type::PLAYER),
            (_, "Contents", ..) if is_list => self.as_any_list(subject),
            (_, "Count", ..) if is_list => self.as_any_list(subject).unary(Unary::Count, Type::NUMBER),
            (_, end @ ("Top" | "Bottom"), ..) if is_list => {
                let list = self.as_any_list(subject);
                let element = list.ty.element();
                list.unary(if end == "Top" { Unary::Top } else { Unary::Bottom }, element)
            }
            (Type::ZONE, _, Some(kind), _) => self.sub_zone(subject, kind, name),
            (_, "Subsets", ..) if is_list => {
                let list = self.as_any_list(subject);
                self.subsets(list, None)
            }
            (_, "Reversed", ..) if is_list => {
                let (list, nothing) = (self.as_any_list(subject), Expr::constant(Value::EMPTY, Type::ANY, name.span));
                self.search_by(list, Search::Reversed, &[], name.span, &|_, _| nothing.clone())
            }
            _ if ty.is_item() => self.item_member(subject, name),
            _ => self.unknown_member(&subject, name),
        }
    }

    fn unknown_member(&mut self, subject: &Expr, name: &Name) -> Expr {
        let help = match &*name.text {
            "Category" if subject.ty.is_item() => "a card's categories are its `Type`: `Card.Type is Arm`".into(),
            "IsFrom" if subject.ty == Type::ENTRY => "it takes a pattern, as in `Entry.IsFrom(Play(_, _))`".into(),
            text if SEARCHES.iter().any(|(search, _)| *search == text) => {
                format!("`{text}(…)` needs brackets, and a zone or a list").into()
            }
            text if subject.ty.list && self.members(subject.ty.element()).contains(&text) => {
                "each element has one: go through them with `for`, `Sum(…)` or `Contains(…)`".into()
            }
            text => self.suggest(
                text,
                self.members(subject.ty),
                "`define property` declares properties of `Player`, `State`, `Card`, `Zone` and a tag",
            ),
        };
        let described = format!("`{}`, {},", self.quote(subject.span), self.schema.describe_type(subject.ty));
        self.no_member(&described, name, help)
    }

    pub(super) fn controller(&self, card: Expr) -> Expr {
        match self.schema.layers.is_empty() && !self.schema.has_new_objects {
            true => card.unary(Unary::Location, Type::ZONE).unary(Unary::ZoneOwner, Type::PLAYER),
            false => card.unary(Unary::Controller, Type::PLAYER),
        }
    }

    fn item_member(&mut self, item: Expr, name: &Name) -> Expr {
        let in_layer = self.scope.effect.as_ref().is_some_and(|effect| effect.in_layer);
        let in_own_event =
            matches!(self.scope.on_card, OnCard::Event(_)) && !in_layer && self.sources.text(item.span) == "this";
        let last_controller = in_own_event.then(|| Expr::register(Register::OWNER, Type::PLAYER, item.span));
        match &*name.text {
            "Type" => item.unary(Unary::Types, Sort::Tag(Some(TagSetId::TYPES)).many()),
            "Location" => self.last_location(item),
            "Controller" => last_controller.unwrap_or_else(|| self.controller(item)),
            "Owner" => {
                // A layer that changes control leaves the card where it lies, and so leaves its owner.
                let by_zone = self.last_location(item.clone()).unary(Unary::ZoneOwner, Type::PLAYER);
                let fallback = last_controller.filter(|_| self.schema.layers.is_empty()).unwrap_or(by_zone);
                self.property(PropertyId::OWNER, item).binary(Binary::OrElse, fallback, Type::PLAYER)
            }
            "Former" => self.error(
                ErrorCode::Incomplete,
                name.span,
                "`Former` needs a member after it",
                "as in `Card.Former.Controller`",
            ),
            _ => self.item_property(item, name),
        }
    }

    /// `Card.Former.Member`.
    fn former(&mut self, card: &ast::Expr, name: &Name) -> Expr {
        let card = self.expect(card, Type::ITEM);
        if card.ty.is_broken() {
            return card;
        }
        let member = self.item_member(
            Expr::register(Register(0), if card.ty.is_item() { card.ty } else { Type::ITEM }, name.span),
            name,
        );
        let (formers, ty) = (&mut self.code.formers, member.ty);
        let at = formers.iter().position(|known| *known == member).unwrap_or_else(|| {
            formers.push(member);
            formers.len() - 1
        });
        Expr { span: card.span, ty, kind: ExprKind::Former(at, Box::new(self.as_its_trigger_saw(card))) }
    }

    /// Several kinds may each have a property of one name. An item has at most one of them.
    fn item_property(&mut self, item: Expr, name: &Name) -> Expr {
        let schema = self.schema;
        let may_hold = |holder: Holder| match (holder, item.ty.sort) {
            (Holder::Item(Some(holder)), Sort::Item(Some(kind))) => {
                schema.inherits(kind, holder) || schema.inherits(holder, kind)
            }
            (holder, _) => matches!(holder, Holder::Item(_)),
        };
        let found =
            schema.properties.iter().filter(|(_, property)| property.name == name.text && may_hold(property.holder));
        let readings: Vec<Expr> = found.map(|(id, _)| self.property(id, item.clone())).collect();
        if readings.iter().any(|reading| reading.ty != readings[0].ty || reading.ty.list) && readings.len() > 1 {
            let message = format!("several kinds of item have a `{}`, and this could be any of them", name.text);
            return self.error(
                ErrorCode::Ambiguous,
                name.span,
                message,
                "call the item by its kind, as in `picks Token`",
            );
        }
        let merged = readings.into_iter().reduce(|first, second| {
            let ty = first.ty;
            first.binary(Binary::OrElse, second, ty)
        });
        merged.or_else(|| self.yielding_member(&item, name)).unwrap_or_else(|| self.unknown_member(&item, name))
    }

    /// What any card has, unless the game has a property of that name.
    fn yielding_member(&self, item: &Expr, name: &Name) -> Option<Expr> {
        let pile = self.last_location(item.clone()).unary(Unary::Contents, Type::ITEMS);
        let depth = item.clone().binary(Binary::Depth, pile.clone(), Type::NUMBER);
        let place = match &*name.text {
            "Depth" => return Some(depth),
            "HasEffect" => {
                return Some(item.clone().test(Binary::HasOption, Expr::constant(Value::EMPTY, Type::ANY, name.span)));
            }
            "IsGone" => return Some(item.clone().unary(Unary::IsGone, Type::BOOLEAN)),
            "Above" => depth,
            "Below" => {
                let two = Expr::constant(Value::from_count(2), Type::NUMBER, name.span);
                depth.binary(Binary::Arithmetic(Arithmetic::Add), two, Type::NUMBER)
            }
            _ => return None,
        };
        Some(pile.binary(Binary::At, place, Type::ITEM))
    }

    fn property(&self, id: PropertyId, holder: Expr) -> Expr {
        let (property, span) = (&self.schema.properties[id], holder.span);
        let kind = if property.computed || property.has_own_formulas { ExprKind::Computed } else { ExprKind::Stored };
        Expr { kind: kind(id, Box::new(holder)), ty: property.ty, span }
    }
}
