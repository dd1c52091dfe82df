//! The rules in force, and where each came from.

use cardlaw_lang::ids::Seat;
use cardlaw_lang::program::*;
use cardlaw_lang::source::Span;

use super::Explainer;
use crate::explain::Reader;
use crate::position::Position;
use crate::state::Instance;
use crate::tables::Role;
use crate::vm::Meter;

#[derive(Clone, Debug)]
pub struct RuleInForce {
    pub name: Option<String>,
    /// "permission", "trigger", "fact" and so on.
    pub kind: &'static str,
    /// The sentence, after its guards.
    pub text: String,
    /// Nothing, for the game's own file.
    pub origin: Option<String>,
    pub span: Span,
}

impl Position {
    /// The game's rules and facts in the order of their files, then those of cards, then added ones. A seat is
    /// given only those that it knows of.
    pub fn rules_in_force(&self, seat: Option<Seat>) -> Vec<RuleInForce> {
        let (game, meter) = (&*self.game, Meter::default());
        let (schema, sources, context) = (game.schema(), &game.program.sources, self.context(&meter));
        let mut instances: Vec<Instance> = Vec::new();
        for (operation, role) in schema.operations.ids().flat_map(|operation| Role::ALL.map(|role| (operation, role))) {
            context.in_force(operation, role, |instance| instances.push(instance));
            for item in context.world.items(game).filter(|_| game.rules.bucket(operation, role).about_own_card) {
                context.about_itself(item, operation, role, |instance| instances.push(instance));
            }
        }
        let reader = Reader::new(self, seat);
        let sight = &reader.sight(context);
        instances.retain(|&instance| game.code().rules[instance.rule].built_in().is_none() && sight.knows_of(instance));
        instances.retain(|instance| schema.opened_by(game.code().rules[instance.rule].operation).is_none());
        instances.sort_by_key(|instance| (instance.source, instance.rule));

        let explainer = Explainer { reader, context, sight };
        let describe = |instance: Instance| {
            let rule = explainer.rule(instance);
            let mut guards: Vec<_> = rule.about.conjuncts().iter().map(|test| test.span).collect();
            // One test may have been checked as several.
            guards.dedup();
            let guards = guards.into_iter().filter(|test| !rule.span.contains(*test)).map(|test| sources.quote(test));
            let guards: String =
                guards
                    .map(|guard| {
                        if guard.starts_with("during ") { format!("{guard}: ") } else { format!("when {guard} then ") }
                    })
                    .collect();
            let name = rule.name().map(|name| schema.rule_names.name(name).to_owned());
            RuleInForce {
                name,
                kind: rule.kind.noun(),
                text: guards + &sources.quote(rule.span),
                origin: explainer.origin(instance),
                span: rule.span,
            }
        };
        let fact = |clause: &Clause| {
            let origin = clause
                .card
                .map(|card| format!("on the card {}", schema.cards.name(card)))
                .or_else(|| game.bundle_of(clause.span));
            RuleInForce { name: None, kind: "fact", text: sources.quote(clause.span), origin, span: clause.span }
        };
        let facts = game.code().logic.clauses.values().filter(|clause| clause.predicate != Predicate::Answer).map(fact);
        let mut rules: Vec<RuleInForce> = Vec::new();
        for rule in facts.chain(instances.into_iter().map(describe)) {
            // Copies of a card, and the conclusions of one sentence, would repeat a line.
            if !rules.iter().rev().take(32).any(|known| known.span == rule.span && known.origin == rule.origin) {
                rules.push(rule);
            }
        }
        rules
    }
}
