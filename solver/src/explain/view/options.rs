//! Cards that put a choice to their player: their texts as they now read, and why an option is disabled.

use cardlaw_lang::ids::*;
use cardlaw_lang::program::*;
use cardlaw_lang::value::Value;

use crate::explain::why::ReasonKind;
use crate::explain::{Reader, Voice};
use crate::position::Solver;
use crate::state::{Action, Instance, Source};
use crate::vm::Meter;
use crate::watch::Evaluator;

#[derive(Clone, Debug)]
pub struct CardOptions {
    pub name: String,
    pub heading: String,
    pub description: String,
    pub options: Vec<OptionView>,
}

#[derive(Clone, Debug)]
pub struct OptionView {
    pub action: Action,
    /// Empty, for a card's only effect.
    pub label: String,
    pub text: String,
    /// Why it is disabled, if it is.
    pub refusal: Option<String>,
}

impl<'a> Reader<'a> {
    /// A text on a card, with its values filled in. A fault in one is shown in its place, and stops nothing.
    fn words_on(self, card: ItemId, text: &Template) -> String {
        let meter = Meter::default();
        let words = self.eval_on(card, &meter).fill(text);
        meter.take_fault().map_or(words, |fault| self.fault_words(&fault))
    }

    fn eval_on<'m>(self, card: ItemId, meter: &'m Meter) -> Evaluator<'m>
    where
        'a: 'm,
    {
        let (mut eval, player) = (Evaluator::new(self.position.context(meter)), Value::from(self.position.deciding()));
        eval.load(Register(0), &[player, card.into()]);
        eval.stand_for(Instance { rule: BuiltIn::Answer.id(), source: Source::Card(card) });
        eval.set(Register::OWNER, eval.get(Register::OWNER).or(player));
        eval
    }

    /// For a card that puts no choice to the reader. If one of its values is hidden, they are all left out.
    pub(crate) fn description_at_a_glance(self, card: ItemId) -> String {
        let meter = Meter::default();
        let eval = self.eval_on(card, &meter);
        let is_open = std::cell::Cell::new(self.sees(card.into()));
        let face = if is_open.get() { eval.context.face(card) } else { self.position.game.schema().card_of(card) };
        let blanked = self.position.game.code().words[face].description.as_ref().map(|text| {
            text.fill(|part| {
                is_open.set(is_open.get() && !self.is_secret(&eval, part));
                "…".to_owned()
            })
        });
        if is_open.get() {
            self.description(card)
        } else {
            blanked.unwrap_or_else(|| self.position.card_text(face).description)
        }
    }

    pub(super) fn description(self, card: ItemId) -> String {
        let (game, meter) = (&self.position.game, Meter::default());
        let face = self.position.context(&meter).face(card);
        let printed = || {
            game.schema().show(
                Value::from(game.schema().printed_value(face, PropertyId::DESCRIPTION).first().copied()),
                Sort::Text,
            )
        };
        game.code().words[face].description.as_ref().map_or_else(printed, |text| self.words_on(card, text))
    }

    /// Each card that has a `Heading` or an effect with `saying`, and that something permits the player to use.
    pub(super) fn options(self) -> Vec<CardOptions> {
        let (position, mut solver) = (self.position, Solver::default());
        let is_choosing = position.state.question.is_none() && !position.state.is_over;
        let Some(operation) = position.game.schema().use_operation.filter(|_| is_choosing) else { return Vec::new() };
        let cards = position.state.world.items(&position.game).filter(|&card| self.sees(card.into()));
        let mut shown: Vec<CardOptions> =
            cards.filter_map(|card| self.card_options(&mut solver, operation, card)).collect();
        let refusals =
            |card: &CardOptions| card.options.iter().map(|option| option.refusal.clone()).collect::<Option<Vec<_>>>();
        shown.dedup_by(|a, b| {
            (&a.heading, &a.description) == (&b.heading, &b.description)
                && refusals(a).is_some_and(|own| Some(own) == refusals(b))
        });
        shown
    }

    fn card_options(self, solver: &mut Solver, operation: OperationId, card: ItemId) -> Option<CardOptions> {
        let (position, meter) = (self.position, Meter::default());
        let (schema, code, face) =
            (position.game.schema(), position.game.code(), position.context(&meter).text_of(card)?);
        let heading = code.words[face].heading.as_ref();
        if heading.is_none() && code.options[face].iter().all(|option| option.saying.is_none()) {
            return None;
        }
        let (name, mut options) = (schema.item_name(card).to_owned(), Vec::new());
        for option in &code.options[face] {
            let action = Action::new(operation, &[position.deciding().into(), card.into(), option.label]);
            let label = option.label.text().map_or("", |label| schema.texts.name(label)).to_owned();
            let refusal = if position.moves.contains(&action) {
                None
            } else {
                // One that is legal and not listed belongs to the twin of a card that is.
                let answer = position.explain_in(solver, action, self.seat, Voice::Player(action.player()));
                let reasons = answer.ok().filter(|answer| !answer.legal)?.reasons;
                if reasons.iter().any(|reason| reason.kind == ReasonKind::NoPermission) {
                    continue;
                }
                Some(reasons.into_iter().next()?.message)
            };
            let text = option.saying.as_ref().map_or_else(|| label.clone(), |text| self.words_on(card, text));
            options.push(OptionView { action, label, text, refusal });
        }
        let heading = heading.map_or_else(|| name.clone(), |text| self.words_on(card, text));
        (!options.is_empty()).then(|| CardOptions { name, heading, description: self.description(card), options })
    }
}
