//! Why a value is what it is: where it starts and what each layer makes of it, or how an entry's targets stand.

use cardlaw_lang::diagnostic::Diagnostic;
use cardlaw_lang::english::{list, sentence};
use cardlaw_lang::ids::*;
use cardlaw_lang::program::*;
use cardlaw_lang::value::Value;

use super::Narrator;
use super::{Explainer, Reason, ReasonKind};
use crate::datalog::Match;
use crate::explain::Reader;
use crate::position::{Position, Solver};
use crate::state::{Action, Aim, Loss, StackEntry};
use crate::vm::{Meter, Touch};
use crate::watch::Evaluator;

impl Position {
    /// A value with each card's name fixed to the copy that is meant.
    pub(crate) fn pinned(&self, value: &Expr, seat: Option<Seat>) -> Expr {
        let (meter, reader, mut value) = (Meter::default(), Reader::new(self, seat), value.clone());
        let sight = &reader.sight(self.context(&meter));
        Explainer { reader, context: sight.context, sight }.prefer_copy_in_play(&mut value);
        value
    }

    /// A sentence that gives a value, and what the layers and facts have to do with it. It must be no secret.
    pub fn value_plainly(&self, value: &Expr, seat: Option<Seat>) -> String {
        let (meter, reader, value) =
            (Meter::default(), Reader::new(self, seat).speaking_to(None), self.pinned(value, seat));
        let sight = &reader.sight(self.context(&meter));
        let (explainer, narrator) = (
            Explainer { reader, context: sight.context, sight },
            Narrator::new(reader, sight, Evaluator::new(sight.context), &[]),
        );
        let (aspect, holder) = match &value.kind {
            ExprKind::Stored(id, holder) | ExprKind::Computed(id, holder) => {
                (Aspect::Property(*id), narrator.eval.value(holder))
            }
            ExprKind::Unary(Unary::Types, card) => (Aspect::Types, narrator.eval.value(card)),
            ExprKind::Unary(Unary::Controller, card) => (Aspect::Controller, narrator.eval.value(card)),
            _ => (Aspect::Gifts, Value::EMPTY),
        };
        let touches =
            sight.context.touches().into_iter().filter(|touch| (touch.aspect, touch.holder) == (aspect, holder));
        let step = |touch: Touch| {
            let title = if sight.may_quote(touch.instance) {
                explainer.title(touch.instance)
            } else {
                "something hidden".to_owned()
            };
            format!("{title} makes it {}", reader.aspect_words(aspect, &touch.result))
        };
        let mut steps: Vec<String> = touches.map(step).collect();
        if !steps.is_empty() {
            steps.insert(
                0,
                format!("it starts as {}", reader.aspect_words(aspect, &sight.context.unlayered(aspect, holder))),
            );
        }
        steps.extend(explainer.derived_types(aspect, holder));
        if let ExprKind::Computed(id, of) = &value.kind
            && let Some((eval, formula)) =
                narrator.eval.formula(*id, of).filter(|_| steps.is_empty() && value.ty != Type::BOOLEAN)
        {
            steps.extend(narrator.in_formula(eval).map(|inner| inner.recipe(formula)));
        }
        let statement = if value.ty == Type::BOOLEAN { narrator.account(&value) } else { narrator.statement(&value) };
        let steps = if steps.is_empty() { String::new() } else { format!(": {}", list(steps, "and")) };
        sentence(&(statement.in_brief().unwrap_or_else(|| narrator.shown(&value)) + &steps))
    }

    /// What a value comes to, and why. Gives nothing if `seat` may not know it.
    pub fn explain_value(
        &self,
        solver: &mut Solver,
        value: &Expr,
        seat: Option<Seat>,
    ) -> Result<Option<(String, Vec<Reason>)>, Diagnostic> {
        let (meter, reader) = (&*solver.meter(), Reader::new(self, seat));
        let sight = &reader.sight(self.context(meter));
        let (explainer, eval) = (Explainer { reader, context: sight.context, sight }, Evaluator::new(sight.context));
        let value = self.pinned(value, seat);
        if sight.is_secret(&eval, &value) {
            return Ok(None);
        }
        let values = eval.values(&value);
        let reasons = match &value.kind {
            ExprKind::Stored(id, holder) | ExprKind::Computed(id, holder) => {
                explainer.layers(Aspect::Property(*id), eval.value(holder))
            }
            ExprKind::Call(..) => {
                let narrator = Narrator::new(reader, sight, eval.clone(), &[]);
                let lines =
                    if value.ty == Type::BOOLEAN { narrator.account(&value).facts } else { narrator.workings(&value) };
                lines.into_iter().map(|line| Reason::plain(ReasonKind::Layer, line)).collect()
            }
            ExprKind::Unary(Unary::Types, card) => explainer.layers(Aspect::Types, eval.value(card)),
            ExprKind::Unary(Unary::Controller, card) => explainer.layers(Aspect::Controller, eval.value(card)),
            _ => values
                .iter()
                .filter_map(|&value| sight.context.world.entry(value))
                .flat_map(|entry| explainer.targets(entry))
                .collect(),
        };
        meter.take_fault().map_or(Ok(Some((reader.names(&values, value.ty.sort), reasons))), Err)
    }
}

impl<'a> Explainer<'a> {
    /// A card's name means a copy in play if there is one, and else one that lies open.
    fn prefer_copy_in_play(&self, value: &mut Expr) {
        let (game, world) = (self.context.game, self.context.world);
        if let Some(ExprKind::Global(Global::Copies(card))) = value.as_unary(Unary::Top).map(|list| &list.kind) {
            let rank = |&item: &ItemId| {
                (
                    !self.reader.sees(item.into()),
                    !world.is_in_play(game, item),
                    world.location(item) == ZoneId::INPUT,
                    world.since(item),
                )
            };
            let is_known = |&item: &ItemId| item.creatable().is_none() || self.reader.sees(item.into());
            let copy = world.copies(game, *card).filter(is_known).min_by_key(rank);
            // With no copy in sight, whether one has been created may be a secret.
            if copy.is_some() || !self.sight.is_uncounted(*card) {
                *value = Expr::constant(copy, value.ty, value.span);
            }
        }
        value.children_mut().into_iter().for_each(|child| self.prefer_copy_in_play(child));
    }

    fn layers(&self, aspect: Aspect, holder: Value) -> Vec<Reason> {
        let (game, start) = (self.context.game, self.context.unlayered(aspect, holder));
        let (schema, words) = (game.schema(), self.reader.aspect_words(aspect, &start));
        let origin = if holder.item().is_some() { "printed" } else { "at the start" };
        let mut first = Reason::plain(ReasonKind::Layer, format!("{origin}: {words}"));
        match aspect {
            Aspect::Property(id) if let Some(formula) = &game.code().formulas[id] => {
                let eval = Evaluator::new(self.context);
                eval.set(Register(0), holder);
                let formula = if let ExprKind::ByCard(cards, own) = &formula.kind {
                    eval.own_formula(cards, own)
                } else {
                    formula
                };
                if !matches!(formula.kind, ExprKind::Stored(own, _) if own == id) {
                    let details = Narrator { is_formula: true, ..Narrator::new(self.reader, self.sight, eval, &[]) }
                        .workings(formula);
                    first = Reason {
                        span: formula.span.placed(),
                        details,
                        ..Reason::plain(ReasonKind::Layer, format!("by its formula: {words}"))
                    };
                }
            }
            Aspect::Property(id) => {
                let printed = holder
                    .item()
                    .map_or(&schema.properties[id].default[..], |item| schema.printed_value(schema.card_of(item), id));
                if !start.iter().filter(|value| !value.is_empty()).eq(printed.iter().filter(|value| !value.is_empty()))
                {
                    first.message = format!(
                        "{origin}: {}; as effects have set it: {words}",
                        self.reader.aspect_words(aspect, printed)
                    );
                }
            }
            Aspect::Controller => first.message = format!("by its zone: {words}"),
            _ => {}
        }
        let touches =
            self.context.touches().into_iter().filter(|touch| (touch.aspect, touch.holder) == (aspect, holder));
        let derived = self.derived_types(aspect, holder).into_iter().map(|line| Reason::plain(ReasonKind::Layer, line));
        std::iter::once(first).chain(touches.map(|touch| self.touch(&touch))).chain(derived).collect()
    }

    /// Why a card has the types that follow from facts. A chain that is part of a longer one is left out.
    fn derived_types(&self, aspect: Aspect, holder: Value) -> Vec<String> {
        let Some(card) = holder.item().filter(|_| aspect == Aspect::Types) else { return Vec::new() };
        let narrator = Narrator::new(self.reader, self.sight, Evaluator::new(self.context), &[]);
        let derived = self.context.types(card).filter(|&tag| self.context.categories(card).all(|own| own != tag));
        let chains: Vec<String> = derived.flat_map(|tag| narrator.typing(card, tag).facts).collect();
        let is_longest =
            |chain: &&String| !chains.iter().any(|other| other.len() > chain.len() && other.starts_with(*chain));
        chains.iter().filter(is_longest).cloned().collect()
    }

    fn touch(&self, touch: &Touch) -> Reason {
        let (layer, result) = (
            self.context.game.schema().layers.name(touch.layer),
            self.reader.aspect_words(touch.aspect, &touch.result),
        );
        if !self.sight.may_quote(touch.instance) {
            return Reason::plain(ReasonKind::Layer, format!("in {layer}: {result}, by something that you cannot see"));
        }
        let details =
            touch.has_waited.then(|| "it waits for a newer effect that it depends on".to_owned()).into_iter().collect();
        let message = format!("in {layer}: {result}, by {}", self.title(touch.instance));
        Reason { span: touch.span.placed(), ..self.reason(ReasonKind::Layer, touch.instance, message, details) }
    }

    /// A line for each change that the layers make to one aspect.
    pub(super) fn layer_lines(&self, aspect: Aspect, holder: Value) -> Vec<String> {
        let lead = format!("{}'s {}", self.reader.name(holder, Sort::Any), self.reader.aspect_name(aspect));
        self.layers(aspect, holder).into_iter().map(|reason| format!("{lead}, {}", reason.message)).collect()
    }

    /// Targets are tested with the entry's card as `State.Source`.
    fn targets(&self, entry: &StackEntry) -> Vec<Reason> {
        let mut position = self.reader.position.clone();
        position.state.world.set_source(self.context.game, entry.card);
        let reader = Reader { position: &position, ..self.reader };
        let sight = &reader.sight(position.context(self.context.meter));
        Explainer { reader, context: sight.context, sight }.retested_targets(entry)
    }

    fn retested_targets(&self, entry: &'a StackEntry) -> Vec<Reason> {
        let name = self.reader.name(entry.id.into(), Sort::Entry);
        let aims: Vec<&Aim> = entry.aims.iter().filter(|aim| !aim.target.is_empty()).collect();
        let losses: Vec<Option<Loss>> = aims.iter().map(|aim| self.context.loss(entry, aim)).collect();
        let mut reasons: Vec<Reason> =
            aims.iter().zip(&losses).map(|(aim, loss)| self.target(entry, &name, aim, *loss)).collect();
        let fate = match losses.iter().filter(|loss| loss.is_some()).count() {
            0 => "would resolve",
            lost if lost == aims.len() => "would be cancelled, having lost every target",
            _ => "would resolve without the targets that it has lost",
        };
        reasons.insert(0, Reason::plain(ReasonKind::Target, format!("{name} {fate}")));
        reasons
    }

    fn target(&self, entry: &'a StackEntry, name: &str, aim: &Aim, loss: Option<Loss>) -> Reason {
        let (game, target) = (self.context.game, self.reader.name(aim.target, Sort::Any));
        let (span, lost) =
            (game.code().bodies[entry.body].steps[aim.step].1, format!("{name} has lost its target, {target}: "));
        let cause = match (loss, Evaluator::targeting(self.context, entry, aim)) {
            (Some(Loss::Moved), _) => "it has changed zone, and so is a new object".to_owned(),
            (Some(Loss::Unfit(part)), Some((pick, eval))) => {
                let narrator = Narrator::new(self.reader, self.sight, eval, &[]);
                let condition = pick.selection.condition.as_ref().filter(|condition| condition.span == part);
                condition
                    .map_or_else(
                        || narrator.absence(aim.target, &target, &pick.selection.among),
                        |condition| narrator.account(condition),
                    )
                    .facts
                    .join("; ")
            }
            (Some(Loss::Barred(rule)), Some((pick, eval))) if self.sight.knows_of(rule) => {
                let action = Action::new(
                    OperationId::PICK,
                    &[eval.value(&pick.player), aim.target, pick.selection.reason.into()],
                );
                self.matched(ReasonKind::Target, &Match::of(rule), &[action], "").message
            }
            (Some(Loss::Barred(_)), _) => "something that you cannot see bars it".to_owned(),
            _ => "it has left the stack".to_owned(),
        };
        let message = if loss.is_some() { lost + &cause } else { format!("{name} still has its target, {target}") };
        Reason { span: span.placed(), ..Reason::plain(ReasonKind::Target, message) }
    }
}
