//! Whether a bot's value can turn on something that its seat does not see, in any position.

use rustc_hash::FxHashMap;

use crate::ids::OperationId;
use crate::program::*;
use crate::source::Span;

/// Formulas are followed so deep, and then given up on.
const DEEPEST: usize = 32;

#[derive(Clone, Copy)]
pub enum Secrecy {
    Open,
    /// It depends on the position.
    Unsure,
    /// `span` is in the bot's own line, and leads to `cause`.
    Secret {
        span: Span,
        cause: Span,
    },
}

impl Secrecy {
    /// The worse of the two.
    fn or(self, other: Secrecy) -> Secrecy {
        match (self, other) {
            (Secrecy::Open, worse) | (Secrecy::Unsure, worse @ Secrecy::Secret { .. }) | (worse, _) => worse,
        }
    }

    fn of(value: &Expr) -> Secrecy {
        Secrecy::Secret { span: value.span, cause: value.span }
    }

    fn unsure_if(is_so: bool) -> Secrecy {
        if is_so { Secrecy::Unsure } else { Secrecy::Open }
    }

    fn at_most_unsure(self) -> Secrecy {
        Secrecy::unsure_if(!matches!(self, Secrecy::Open))
    }
}

/// What a value is known to stand for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Role {
    /// The bot's own seat.
    Own,
    /// The player whose turn it is, who is mostly the bot.
    Active,
    /// A card that is named, and may lie anywhere.
    Named,
    Other,
}

type Roles = [Role; Register::COUNT];

pub struct Peeking<'a> {
    schema: &'a Schema,
    code: &'a Code,
    /// By the address of a formula or a function's body.
    known: FxHashMap<(*const Expr, Roles), Secrecy>,
    depth: usize,
}

fn role(value: &Expr, roles: &Roles) -> Role {
    match &value.kind {
        ExprKind::Variable(Variable::Register(register)) => roles[register.index()],
        ExprKind::Global(Global::DecidingPlayer) => Role::Own,
        ExprKind::Global(Global::ActivePlayer | Global::PlayerInTurn) => Role::Active,
        ExprKind::Constant(_) | ExprKind::Global(Global::Copies(_) | Global::Every)
            if matches!(value.ty.sort, Sort::Item(_)) =>
        {
            Role::Named
        }
        ExprKind::Unary(Unary::Next | Unary::Previous, _) => Role::Other,
        ExprKind::Unary(Unary::Contents, _) => Role::Other,
        _ if matches!(value.ty.sort, Sort::Item(_)) => {
            let is_named = value.children().iter().any(|part| role(part, roles) == Role::Named);
            if is_named { Role::Named } else { Role::Other }
        }
        // A seat that is worked out, such as a card's owner, may well be the bot's.
        ExprKind::Stored(..) | ExprKind::Computed(..) | ExprKind::Unary(..) if value.ty == Type::PLAYER => Role::Active,
        _ => Role::Other,
    }
}

impl<'a> Peeking<'a> {
    pub fn new(schema: &'a Schema, code: &'a Code) -> Self {
        Peeking { schema, code, known: FxHashMap::default(), depth: 0 }
    }

    /// The cards among a move's arguments are taken to be in sight, since a line passes over any move whose are not.
    pub fn of_line(&mut self, line: &Advice, offered: &[OperationId]) -> Secrecy {
        let mut roles = [Role::Other; Register::COUNT];
        roles[parameter::ORIGINATOR] = Role::Own;
        let mut worst = line.values().fold(Secrecy::Open, |worst, value| worst.or(self.value(value, &roles)));
        // A move that is a shortcut for the line's operation works out its arguments, perhaps from a secret.
        let code = self.code;
        for &outer in offered.iter().filter(|&&outer| code.chain(outer).any(|link| link == line.operation)) {
            for link in code.chain(outer).take_while(|&link| link != line.operation) {
                let Act::Shortcut { operation, arguments } = &code.acts[link] else { continue };
                for (at, argument) in arguments
                    .iter()
                    .enumerate()
                    .filter(|(at, _)| *operation != line.operation || line.reads >> at & 1 == 1)
                {
                    let changes_player = at == parameter::ORIGINATOR && role(argument, &roles) != Role::Own;
                    worst =
                        worst.or(self.value(argument, &roles).at_most_unsure()).or(Secrecy::unsure_if(changes_player));
                }
            }
        }
        worst
    }

    fn children(&mut self, value: &Expr, roles: &Roles) -> Secrecy {
        value.children().into_iter().fold(Secrecy::Open, |worst, part| worst.or(self.value(part, roles)))
    }

    fn value(&mut self, value: &Expr, roles: &Roles) -> Secrecy {
        let (schema, code) = (self.schema, self.code);
        let is_named = |card: &Expr| role(card, roles) == Role::Named;
        let own = match &value.kind {
            ExprKind::Unary(operator @ (Unary::Count | Unary::IsEmpty | Unary::Top), list)
                if let Some(zone) = list.as_unary(Unary::Contents)
                    && (*operator != Unary::Top || self.shows_top(zone)) =>
            {
                return self
                    .value(zone, roles)
                    .or(Secrecy::unsure_if(*operator == Unary::Top && schema.face_down.is_some()));
            }
            ExprKind::Binary(Binary::IsWithin, sides)
                if let Some(card) = sides[0].as_location().filter(|card| is_named(card)) =>
            {
                return self.value(card, roles).or(self.value(&sides[1], roles)).or(self.zone(&sides[1], roles));
            }
            // A player often knows what all their own cards are, though not where each lies.
            ExprKind::Binary(Binary::Join, sides) => {
                let mut side = |side: &Expr| {
                    let holder = side.as_unary(Unary::Contents).and_then(|zone| zone.children().pop());
                    let secrecy = self.value(side, roles);
                    if holder.is_some_and(|holder| role(holder, roles) != Role::Other) {
                        secrecy.at_most_unsure()
                    } else {
                        secrecy
                    }
                };
                return side(&sides[0]).or(side(&sides[1]));
            }
            ExprKind::Search { element, parts, .. } | ExprKind::Let(element, parts) => {
                let mut inner = *roles;
                inner[element.index()] = role(&parts[0], roles);
                return self.value(&parts[0], roles).or(self.value(&parts[1], &inner));
            }
            ExprKind::Unary(Unary::Contents, zone) => self.zone(zone, roles),
            ExprKind::Unary(Unary::Location | Unary::LastLocation | Unary::Controller, card)
            | ExprKind::Former(_, card) => {
                Secrecy::unsure_if(is_named(card) || matches!(value.kind, ExprKind::Former(..)))
            }
            ExprKind::Stored(id, holder) | ExprKind::Computed(id, holder) => {
                let can_change = code.assigned[*id] || code.layered[*id];
                let holds_cards = can_change && matches!(value.ty.sort, Sort::Item(_));
                let holder_role = if holder.ty == Type::PLAYER { role(holder, roles) } else { Role::Active };
                let formula = code.formulas[*id].as_ref().map(|formula| self.inside(formula, &[holder], value, roles));
                seen(schema.properties[*id].visibility, holder_role, value)
                    .or(Secrecy::unsure_if(holds_cards || can_change && is_named(holder)))
                    .or(formula.unwrap_or(Secrecy::Open))
            }
            ExprKind::Call(id, arguments) => {
                self.inside(&code.functions[*id].body, &arguments.iter().collect::<Vec<_>>(), value, roles)
            }
            ExprKind::Binary(Binary::HasType, _) | ExprKind::Unary(Unary::Types, _) | ExprKind::Related(..) => {
                let is_of_named = code.alters(Aspect::Types) && value.children().into_iter().any(is_named);
                Secrecy::unsure_if(is_of_named || code.logic.strata.values().any(|stratum| stratum.can_change))
            }
            ExprKind::History { counter, test, .. } => self.history(&code.counters[*counter], test, roles),
            ExprKind::Global(Global::Copies(card)) => Secrecy::unsure_if(schema.cards[*card].is_created),
            ExprKind::Global(Global::Every) => Secrecy::unsure_if(is_named(value) && !schema.creatable.is_empty()),
            ExprKind::Unary(Unary::OfEntry(_), _) => Secrecy::Unsure,
            _ => Secrecy::Open,
        };
        self.children(value, roles).or(own)
    }

    /// A formula or a function's body, on behalf of the value that uses it.
    fn inside(&mut self, body: &Expr, arguments: &[&Expr], user: &Expr, roles: &Roles) -> Secrecy {
        let mut inner = [Role::Other; Register::COUNT];
        inner.iter_mut().zip(arguments).for_each(|(own, argument)| *own = role(argument, roles));
        let key = (std::ptr::from_ref(body), inner);
        if self.depth == DEEPEST {
            return Secrecy::Unsure;
        }
        if !self.known.contains_key(&key) {
            // One that leads back to itself adds no secret by that.
            self.known.insert(key, Secrecy::Open);
            self.depth += 1;
            let secrecy = self.value(body, &inner);
            self.depth -= 1;
            self.known.insert(key, secrecy);
        }
        match self.known[&key] {
            Secrecy::Secret { cause, .. } => Secrecy::Secret { span: user.span, cause },
            other => other,
        }
    }

    /// A seat knows its own moves, and how often anything happened. The cards of any other event it may not have seen.
    fn history(&mut self, counter: &Counter, test: &Expr, roles: &Roles) -> Secrecy {
        let player = Register::FIRST_EVENT.after(parameter::ORIGINATOR);
        let is_own = |test: &Expr| {
            let kept = |side: &Expr| {
                counter.keeps.get(side.as_register()?.index().checked_sub(player.index())?)?.as_register()
            };
            test.as_binary(Binary::Equals)
                .is_some_and(|[event, now]| kept(event) == Some(player) && role(now, roles) == Role::Own)
        };
        let is_own_move = test.conjuncts().iter().any(is_own)
            && self.code.offered().contains(&counter.operation)
            && !matches!(self.code.acts[counter.operation], Act::Shortcut { .. });
        let values = || [&counter.matches].into_iter().chain(&counter.keeps);
        let reads_cards = values().flat_map(Expr::parts).any(|part| part.ty.is_item());
        let may_be_untold = counter.operation.belongs_to_effects();
        let then =
            values().fold(Secrecy::Open, |worst, value| worst.or(self.value(value, &[Role::Active; Register::COUNT])));
        then.at_most_unsure().or(Secrecy::unsure_if(may_be_untold || reads_cards && !is_own_move))
    }

    fn shows_top(&self, zone: &Expr) -> bool {
        match zone.kind {
            ExprKind::Constant(zone) => zone.zone().is_some_and(|zone| self.schema.zone_kind(zone).top_visible),
            ExprKind::Unary(Unary::Zone(kind), _) => self.schema.zone_kinds[kind].top_visible,
            _ => false,
        }
    }

    /// Whether the seat sees the cards of a zone.
    fn zone(&self, zone: &Expr, roles: &Roles) -> Secrecy {
        let schema = self.schema;
        let (kind, holder) = match &zone.kind {
            ExprKind::Constant(named) if let Some(named) = named.zone() => (schema.zones[named].kind, Role::Other),
            ExprKind::Unary(Unary::Zone(kind), holder) => {
                let mut holder = &**holder;
                while let ExprKind::Unary(Unary::Zone(_), outer) = &holder.kind {
                    holder = outer;
                }
                (
                    *kind,
                    if holder.ty == Type::PLAYER || holder.as_constant().is_some() {
                        role(holder, roles)
                    } else {
                        Role::Active
                    },
                )
            }
            _ => return Secrecy::Unsure,
        };
        let leaves = schema.zones[schema.zone(kind, None)].leaves.iter();
        let secrecies = leaves.map(|&leaf| seen(schema.zone_kind(leaf).visibility, holder, zone));
        secrecies.fold(Secrecy::unsure_if(schema.face_down.is_some()), Secrecy::or)
    }
}

/// Whether the seat sees something that a player in this role has.
fn seen(visibility: Visibility, holder: Role, value: &Expr) -> Secrecy {
    match (visibility, holder) {
        (Visibility::Everyone, _) | (Visibility::Owner | Visibility::Team, Role::Own) => Secrecy::Open,
        (Visibility::Nobody, _) | (Visibility::Others, Role::Own) | (Visibility::Owner, Role::Other | Role::Named) => {
            Secrecy::of(value)
        }
        _ => Secrecy::Unsure,
    }
}
