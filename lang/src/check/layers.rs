//! `continuously`, and what can be said inside a layer.

use super::Checker;
use super::rules::Context;
use super::scope::{Effect, OnCard, Origin};
use crate::diagnostic::ErrorCode;
use crate::ids::*;
use crate::program::*;
use crate::source::Span;
use crate::syntax::ast::{self, Name, PhrasePart, Sentence, SentenceKind as Kind};
use crate::value::Arithmetic;

const IN_A_LAYER: &str = "a layer can assign, test with `if`, name with `let`, and say `X copies Y`, `X gains:`, `X loses its rules` or `X reads A for B`";

impl Checker<'_> {
    pub(super) fn continuous(
        &mut self,
        sentence: &Sentence,
        each: Option<&(Name, ast::Expr)>,
        layer: Option<&Name>,
        context: &Context,
    ) {
        self.in_rule_scope(|checker| {
            if let OnCard::Event(card) = checker.scope.on_card {
                checker.scope.on_card = OnCard::Rule(card);
            }
            let about = Expr::all(checker.guards(&context.guards), sentence.span);
            let subjects = each.map(|(name, list)| checker.subjects(name, list));
            let mut parts = Vec::new();
            match layer {
                Some(layer) => parts.extend(checker.part(sentence, layer)),
                None => sentence.children().iter().for_each(|part| match &part.kind {
                    Kind::InLayer(layer) => parts.extend(checker.part(part, layer)),
                    Kind::Broken(_) => {}
                    _ => drop(checker.error(
                        ErrorCode::Incomplete,
                        part.span,
                        "this does not say which layer it is in",
                        "put it under `in LAYER:`",
                    )),
                }),
            }
            parts.sort();
            let id = checker.code.continuous.push(Continuous { subjects, parts });
            checker.add_standing_rule(RuleKind::Continuous(id), about, context);
        });
    }

    /// The list of a `continuously for`. Its `where` and the layers know the element by `name`.
    fn subjects(&mut self, name: &Name, written: &ast::Expr) -> Expr {
        let chain = written.chain(ast::Binary::Where);
        let mut list = self.list(chain[0]);
        let ty = list.ty;
        for condition in &chain[1..] {
            let check = |checker: &mut Self, element: Register| (element, checker.condition(condition));
            let ((element, test), _) =
                self.with_element(std::slice::from_ref(&name.text), ty.sort.one(), name.span, check);
            list = list.search(Search::Where, element, test, ty);
        }
        self.scope.add(&name.text, name.span, Variable::Register(Register(0)), ty.sort.one(), Origin::Parameter);
        list
    }

    fn part(&mut self, header: &Sentence, layer: &Name) -> Option<(LayerId, BodyId)> {
        let layer = self.look_up(
            &self.schema.layers,
            layer,
            "layer",
            "`define layers { Base, Boost }` declares them, in order",
        );
        let mut body = BodyId::NOTHING;
        self.in_rule_scope(|checker| body = checker.body(header, Effect { in_layer: true, ..Effect::default() }));
        let is_plain = |at: usize, step: &Step| match step {
            Step::Jump(target) => *target > at,
            _ => matches!(step, Step::Assign(_) | Step::JumpUnless(..)),
        };
        let mut steps = self.code.bodies[body].steps.iter().enumerate();
        if let Some((_, &(_, span))) = steps.find(|(at, (step, _))| !is_plain(*at, step)) {
            self.error(
                ErrorCode::Misplaced,
                span,
                "a continuous effect describes how things are, and this makes something happen",
                IN_A_LAYER,
            );
        }
        Some((layer?, body))
    }

    pub(super) fn alter(&mut self, aspect: Aspect, holder: Expr) -> Target {
        match aspect {
            Aspect::Property(property) => self.code.layered[property] = true,
            _ if self.code.alters(aspect) => {}
            _ => self.code.altered.push(aspect),
        }
        Target::Aspect(aspect, holder)
    }

    pub(super) fn layer_target(&mut self, place: Expr) -> Option<Target> {
        let (text, span) = (self.quote(place.span), place.span);
        Some(match place.kind {
            _ if place.ty.is_broken() => return None,
            ExprKind::Variable(variable @ (Variable::Local(_) | Variable::List(_))) => Target::Variable(variable),
            ExprKind::Stored(property, holder) | ExprKind::Computed(property, holder)
                if property > PropertyId::REVERSED =>
            {
                self.alter(Aspect::Property(property), *holder)
            }
            ExprKind::Unary(Unary::Types, card) => self.alter(Aspect::Types, *card),
            ExprKind::Unary(Unary::Controller, card) => self.alter(Aspect::Controller, *card),
            // With no layers declared, which is reported already.
            ExprKind::Unary(Unary::ZoneOwner, _) if self.schema.layers.is_empty() => return None,
            _ => {
                self.error(
                    ErrorCode::ReadOnly,
                    span,
                    format!("a layer cannot change `{text}`"),
                    "it can change the game's own properties, and a card's `Type` and `Controller`",
                );
                return None;
            }
        })
    }

    pub(super) fn layer_phrase(&mut self, parts: &[PhrasePart], span: Span) -> Option<Step> {
        let words: Vec<&str> = parts
            .iter()
            .filter_map(|part| if let PhrasePart::Word(word) = part { Some(&*word.text) } else { None })
            .collect();
        let (aspect, card, value) = match (parts, &words[..]) {
            ([PhrasePart::Value(card), _, PhrasePart::Value(other)], ["copies"]) => {
                (Aspect::Face, card, self.expect(other, Type::ITEM))
            }
            ([PhrasePart::Value(card), _, _, _], ["loses", "its", "rules"]) => {
                (Aspect::Rules, card, Expr::constant(false, Type::BOOLEAN, span))
            }
            _ => {
                self.error(
                    ErrorCode::Syntax,
                    span,
                    format!("no sentence of a layer reads like `{}`", self.quote(span)),
                    IN_A_LAYER,
                );
                return None;
            }
        };
        let card = self.expect(card, Type::ITEM);
        Some(Step::Assign(Assignment { target: self.alter(aspect, card), change: None, value }))
    }

    pub(super) fn text_change(&mut self, card: &ast::Expr, new: &ast::Expr, old: &ast::Expr) -> Step {
        let (card, new) = (self.expect(card, Type::ITEM), self.value(new, None));
        if new.ty.list || !matches!(new.ty.sort, Sort::Tag(_) | Sort::Number | Sort::Broken) {
            self.error(
                ErrorCode::ReadOnly,
                new.span,
                "only tags and numbers can be changed in a card's text",
                "as in `Card reads Black for White.`",
            );
        }
        let (old, ty, span) = (self.expect(old, new.ty), new.ty.sort.many(), new.span);
        let value = Expr { kind: ExprKind::List(vec![old, new]), ty, span };
        Step::Assign(Assignment { target: self.alter(Aspect::Wording, card), change: Some(Arithmetic::Add), value })
    }

    /// A tag or number in a card's rules, events and effects is read afresh, if the game ever changes such text.
    pub(super) fn rewordable(&self, value: Expr) -> Expr {
        let (ty, is_text) = (value.ty, matches!(self.scope.on_card, OnCard::Rule(_) | OnCard::Event(_)));
        let is_word = value.as_constant().is_some() && ty.sort != Sort::Tag(Some(TagSetId::REASONS)) && !ty.is_broken();
        if self.schema.rewords && is_text && is_word { value.unary(Unary::Reworded, ty) } else { value }
    }

    pub(super) fn note_what_copies_take(&mut self) {
        if !self.code.alters(Aspect::Face) {
            return;
        }
        let mut is_copied: List<PropertyId, bool> =
            self.schema.properties.values().map(|property| property.has_own_formulas).collect();
        self.schema
            .cards
            .values()
            .flat_map(|card| &card.values)
            .for_each(|(id, _)| is_copied[*id] = *id != PropertyId::OWNER);
        for step in self.code.steps() {
            if let Step::Assign(Assignment { target: Target::Property(id, _), .. }) = step {
                is_copied[*id] = false;
            }
        }
        self.code.copied = is_copied.ids().filter(|&id| is_copied[id]).collect();
        for aspect in self.code.copied.clone().into_iter().map(Aspect::Property).chain([Aspect::Types]) {
            self.alter(aspect, Expr::broken(Span::default()));
        }
    }
}
