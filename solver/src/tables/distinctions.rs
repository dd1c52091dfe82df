//! What a game's rules can tell copies of a card apart by.

use cardlaw_lang::ids::*;
use cardlaw_lang::program::*;
use rustc_hash::FxHashSet;

use super::orders::Orders;

#[derive(Debug, Default)]
pub struct Distinctions {
    pub orders: Orders,
    /// Whether play can change one of a card's values, or keep a card in a property.
    pub cards_can_change: bool,
    /// Whether it can keep a card in a property.
    pub keeps_cards: bool,
    /// All that a layer can change.
    pub aspects: Vec<Aspect>,
    /// The properties that change in secret, and are on a card or hold one.
    pub hidden_marks: Vec<PropertyId>,
    /// The cards with an event that can match while they have no controller, and is then their last one's.
    pub recall_controller: FxHashSet<CardId>,
    /// Whether history keeps the card of a pick that was made in secret.
    pub counts_secret_picks: bool,
}

impl Distinctions {
    pub fn new(program: &Program) -> Distinctions {
        let Program { schema, code, .. } = program;
        let is_mark = |&id: &PropertyId| {
            let Property { holder, ty, .. } = &schema.properties[id];
            code.assigned[id] && (matches!(holder, Holder::Item(_)) || matches!(ty.sort, Sort::Item(_)))
        };
        let marks: Vec<PropertyId> = schema.properties.ids().filter(is_mark).collect();
        let keeps_pick = |counter: &Counter| {
            counter.operation == OperationId::PICK && counter.keeps.iter().any(|kept| kept.ty.is_item())
        };
        let has_shared_play = schema.zone_kinds.values().any(|kind| kind.in_play && !kind.per_player);
        let is_own_zone = |zone: &&Expr| matches!(zone.kind, ExprKind::Unary(Unary::Zone(kind), _) if schema.zone_kinds[kind].per_player);
        let recalls = |rule: &Rule| match rule.home {
            Home::Card(card, Reach::InPlay) => has_shared_play.then_some(card),
            // A move to or from a player's zone gives it a new last controller first.
            Home::Card(card, Reach::Itself) if let Ok(arguments) = code.as_move(rule.operation, Vec::new()) => {
                let ends = if rule.timing() == Some(Timing::After) { 2 } else { 1 };
                (!arguments.iter().skip(parameter::SOURCE).take(ends).any(is_own_zone)).then_some(card)
            }
            Home::Card(card, _) => Some(card),
            _ => None,
        };
        Distinctions {
            recall_controller: code.rules.values().filter(|rule| rule.timing().is_some()).filter_map(recalls).collect(),
            orders: Orders::new(program),
            cards_can_change: !marks.is_empty() || !code.additions.is_empty() && !code.continuous.is_empty(),
            keeps_cards: schema
                .properties
                .iter()
                .any(|(id, own)| code.assigned[id] && matches!(own.ty.sort, Sort::Item(_) | Sort::Any)),
            aspects: code
                .layered
                .ids()
                .filter(|&id| code.layered[id])
                .map(Aspect::Property)
                .chain(code.altered.iter().copied())
                .collect(),
            hidden_marks: marks
                .into_iter()
                .filter(|&id| schema.properties[id].visibility != Visibility::Everyone)
                .collect(),
            counts_secret_picks: code.counters.values().any(keeps_pick)
                && code.steps().any(|step| matches!(step, Step::Pick(pick) if pick.manner.in_secret)),
        }
    }
}
