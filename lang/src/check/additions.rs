//! `add rule`, and how long it lasts.

use super::Checker;
use super::rules::Context;
use super::scope::{OnCard, Origin, Scope};
use crate::ids::*;
use crate::program::*;
use crate::syntax::ast::{self, Name, Sentence};

/// No sentence can spell this name.
const KEEPER: &str = "card that it lasts for";

impl Checker<'_> {
    /// Compiles `add rule`: its rules read copies of the effect's names.
    pub(super) fn addition(
        &mut self,
        sentence: &Sentence,
        name: Option<&Name>,
        until: Option<&ast::Until>,
        once: bool,
    ) -> AdditionId {
        let name = name.and_then(|name| self.schema.rule_names.find(&name.text));
        let (states, until_turn) = match until {
            Some(ast::Until::State(state)) => (self.states(state), None),
            Some(ast::Until::TurnOf(player)) => (Vec::new(), Some(self.expect(player, Type::PLAYER))),
            _ => (Vec::new(), None),
        };
        let is_secret = |step: &Step| matches!(step, Step::Pick(pick) if pick.manner.in_secret);
        let follows_secrets = self.effect().in_secret || self.effect().steps.iter().any(|(step, _)| is_secret(step));
        let id = self.code.additions.push(Addition {
            follows_secrets,
            name,
            until: states,
            until_turn,
            as_long_as: None,
            once,
            sees_last_move: false,
            keeps: Vec::new(),
            span: sentence.span,
        });
        // `this` is kept like a name, so that it too lets go of a card that changes zone.
        let known = self.scope.bindings.len();
        if self.scope.on_card != OnCard::No && !self.scope.has("this") {
            let ty = self.this(sentence.span).ty;
            self.scope.add("this", sentence.span, Variable::Register(Register::THIS), ty, Origin::Parameter);
        }
        if let Some(ast::Until::Leaves(card)) = until {
            self.require_new_objects(card.span);
            let (card, variable) = (self.expect(card, Type::ITEM), self.scope.allocate(false));
            self.scope.add(KEEPER, card.span, variable, Type::ITEM, Origin::Parameter);
            self.set(variable, card, sentence.span);
        }

        let mut inner = Scope::on(self.scope.on_card);
        for binding in &self.scope.bindings {
            let variable = inner.allocate(matches!(binding.variable, Variable::List(_)));
            let origin = if binding.origin == Origin::Effect { Origin::Effect } else { Origin::Parameter };
            inner.add(&binding.name, binding.span, variable, binding.ty, origin);
        }
        let context = Context { names: name.into_iter().collect(), ..Context::new(Home::Added(id), 0) };
        let first_rule = self.code.rules.len();
        let (as_long_as, inner) = self.in_scope(inner, |checker| {
            checker.rule_block(sentence.children(), &context);
            checker.duration(until)
        });
        let mut rules = self.code.rules.values().skip(first_rule).filter(|rule| rule.home == context.home);
        let only_waits = as_long_as.is_none() && rules.all(|rule| rule.timing() == Some(Timing::After));
        self.code.additions[id].sees_last_move = self.schema.has_new_objects && only_waits;
        self.code.additions[id].as_long_as = as_long_as;

        for (outer, kept) in
            self.scope.bindings.iter_mut().zip(inner.bindings).filter(|(_, kept)| kept.read_at.is_some())
        {
            outer.read_at = kept.read_at;
            outer.read_as_matched |= outer.origin != Origin::Effect;
            self.code.additions[id].keeps.push((outer.variable, kept.variable));
        }
        self.scope.bindings.truncate(known);
        id
    }

    /// It holds only while each card that it names stays where it is.
    fn duration(&mut self, until: Option<&ast::Until>) -> Option<Expr> {
        let on_card = self.scope.on_card;
        // In an event, `this.Controller` would be whoever it was when the event matched.
        if let OnCard::Event(card) = on_card {
            self.scope.on_card = OnCard::Rule(card);
        }
        let test = match until {
            Some(ast::Until::Fails(condition)) => Some(self.condition(condition)),
            Some(ast::Until::Leaves(card)) => Some(self.name(&Name { text: KEEPER.to_owned(), span: card.span }, None)),
            _ => None,
        };
        self.scope.on_card = on_card;

        let test = test?;
        let is_card = |part: &&Expr| part.ty.is_item() && matches!(part.kind, ExprKind::Variable(Variable::Local(_)));
        let stays = |card: &Expr| card.clone().unary(Unary::IsGone, Type::BOOLEAN).negated();
        let (anchors, span): (Vec<Expr>, _) =
            (test.parts().into_iter().filter(is_card).map(stays).collect(), test.span);
        Some(Expr::all(anchors.into_iter().chain((test.ty == Type::BOOLEAN).then_some(test)), span))
    }
}
