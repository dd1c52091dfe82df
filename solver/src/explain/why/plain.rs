//! A player's answer: the one reason that matters most, in a sentence.

use cardlaw_lang::diagnostic::Diagnostic;
use cardlaw_lang::english::{on_one_line, sentence};
use cardlaw_lang::ids::*;
use cardlaw_lang::program::*;

use super::{Account, Explainer, Narrator, ReasonKind, is_plain_argument};
use crate::explain::Reader;
use crate::position::{Position, Solver};
use crate::state::{Action, Instance, Source};

/// A longer text is no answer in itself.
const LONGEST_TEXT: usize = 140;
/// More facts than this crowd a sentence.
const MOST_FACTS: usize = 2;

impl Position {
    /// Why a move is legal or not, said to whoever would make it. It rests on what `seat` may know.
    pub fn explain_plainly(
        &self,
        solver: &mut Solver,
        action: Action,
        seat: Option<Seat>,
    ) -> Result<String, Diagnostic> {
        let reader = Reader::new(self, seat).speaking_to(seat.or(action.player()));
        let answer = self.explain_in(solver, action, seat, reader.voice)?;
        let order = || if action.place().is_some() { self.move_words(&action) } else { reader.order(&action) };
        let exemption = answer.reasons.iter().find(|reason| reason.kind == ReasonKind::Exemption);
        let message = exemption.or(answer.reasons.first()).map(|reason| &*reason.message).unwrap_or_default();
        Ok(sentence(&if answer.legal { format!("you can {}{message}", order()) } else { message.to_owned() }))
    }
}

/// Whether a test that holds says only what the move itself does, or what phase it is.
fn goes_without_saying(test: &Expr) -> bool {
    let is_argument = |value: &Expr| value.as_unary(Unary::ZoneName).unwrap_or(value).as_register().is_some();
    match &test.kind {
        ExprKind::Constant(_) => true,
        ExprKind::Or(parts) => parts.iter().all(goes_without_saying),
        ExprKind::Binary(_, sides) if sides[0].ty == Type::STATE => true,
        ExprKind::Binary(Binary::Equals | Binary::IsWithin, sides) => {
            is_argument(&sides[0]) && sides[1].registers() & !Register::THIS.bit() == 0
        }
        ExprKind::Unary(Unary::HasZoneType(_) | Unary::IsOf(_), _) => true,
        _ => is_plain_argument(test),
    }
}

impl Account {
    /// Its first few facts, as one clause.
    pub fn in_brief(&self) -> Option<String> {
        let facts = &self.facts[..self.facts.len().min(MOST_FACTS)];
        let joiner =
            if facts.iter().any(|fact| fact.contains(',') || fact.contains(" and ")) { ", and " } else { " and " };
        (!facts.is_empty()).then(|| facts.join(joiner))
    }
}

impl Narrator<'_> {
    /// The parts of a condition that say more than which move or phase it is about.
    pub fn telling_tests<'e>(&self, condition: &'e Expr) -> impl Iterator<Item = &'e Expr> + use<'e> {
        condition.conjuncts().iter().filter(|test| !goes_without_saying(test))
    }

    /// The facts that make a rule take hold, the most telling first.
    pub fn grip(&self, rule: &Rule) -> Option<String> {
        let mut account = rule.demand.as_ref().map(|demand| self.account(demand)).unwrap_or_default();
        let mut tests: Vec<&Expr> = self.telling_tests(&rule.about).collect();
        // What kind of card it is matters less than what has happened, which comes from the guard.
        tests.sort_by_key(|test| test.as_binary(Binary::HasType).is_some());
        let has_history = |test: &&Expr| test.parts().iter().any(|part| matches!(part.kind, ExprKind::History { .. }));
        if tests.iter().any(has_history) {
            tests.retain(has_history);
        }
        if account.facts.is_empty() {
            tests.into_iter().for_each(|test| account.add(self.account(test)));
        }
        account.in_brief()
    }
}

impl Explainer<'_> {
    /// The card that a rule is on, or that added it, if the reader may know.
    fn bearer(&self, instance: Instance) -> Option<ItemId> {
        match instance.source {
            Source::Game => None,
            Source::Card(card) => Some(card).filter(|&card| self.reader.sees(card.into())),
            Source::Added(serial) => self.context.world.added(serial)?.this.item(),
        }
    }

    /// "the rule “Taunt”", "Wired Head".
    pub(super) fn plain_title(&self, instance: Instance) -> String {
        let game = self.context.game;
        match (game.rule_name(self.rule(instance)), self.bearer(instance)) {
            (_, Some(card)) => game.schema().item_name(card).to_owned(),
            (Some(name), None) => format!("the rule “{name}”"),
            (None, None) => "a rule".to_owned(),
        }
    }

    /// What a card says that makes this rule: the clause that it was read from, or else a short text whole.
    fn quotation(&self, instance: Instance, card: ItemId) -> Option<String> {
        let (game, face) = (self.context.game, self.context.game.schema().card_of(card));
        let is_printed = !matches!(self.rule(instance).home, Home::Card(own, _) if own != face);
        let whole = || Some(self.reader.description_at_a_glance(card)).filter(|_| is_printed);
        let text = game.clause_of(self.rule(instance)).or_else(whole).map(|text| on_one_line(&text).to_string());
        let text = text.filter(|text| (1..=LONGEST_TEXT).contains(&text.len()))?;
        Some(format!("{} says “{}”", game.schema().item_name(card), text.trim_end_matches('.')))
    }

    /// A rule's name or its card's words, and then what makes it bite. Of a legal move, it follows "you can …".
    pub(super) fn matched_plainly(&self, instance: Instance, narrator: &Narrator) -> String {
        let (game, rule, card) = (self.context.game, self.rule(instance), self.bearer(instance));
        let name = game.rule_name(rule).map(str::to_owned);
        let title = name.clone().or_else(|| Some(game.schema().item_name(card?).to_owned()));
        let quotation = card.and_then(|card| self.quotation(instance, card));
        match rule.kind {
            RuleKind::Permission if title.is_none() => String::new(),
            RuleKind::Permission if card.is_some() && card == narrator.eval.get(Register(1)).item() => {
                ", by its own text".to_owned()
            }
            RuleKind::Permission => format!(", by {}", self.plain_title(instance)),
            RuleKind::Exemption(lifted) => {
                let lifted = game.schema().rule_names.name(lifted);
                match self.plain_title(instance) {
                    _ if name.as_deref() == Some(lifted) || title.is_none() => {
                        format!(": “{lifted}” does not apply to it")
                    }
                    title => format!(": {title} lifts the rule “{lifted}”"),
                }
            }
            _ if let Some(because) = &rule.because => {
                // An effect's label is the move itself.
                let is_option = Some(rule.operation) == game.schema().use_operation
                    && card == narrator.eval.get(Register(1)).item();
                let title = card.map(|card| game.schema().item_name(card).to_owned()).or(title).filter(|_| !is_option);
                title.map(|title| title + ": ").unwrap_or_default() + &narrator.fill(because)
            }
            _ => match (quotation, title, narrator.grip(rule)) {
                (Some(quotation), _, Some(facts)) => format!("{quotation}, and {facts}"),
                (Some(quotation), ..) => quotation,
                (_, Some(_), None) => format!("{} forbids that", self.plain_title(instance)),
                (_, Some(title), Some(facts)) if card.is_none() => format!("{title}: {facts}"),
                (_, Some(_), Some(facts)) => format!("{} forbids that, because {facts}", self.plain_title(instance)),
                (_, None, Some(facts)) => format!("that is not allowed, because {facts}"),
                (_, None, None) => "the rules do not allow that now".to_owned(),
            },
        }
    }

    /// A permission that comes near, and what it lacks.
    pub(super) fn missed_plainly(&self, instance: Instance, account: &Account) -> String {
        let (card, facts) =
            (self.bearer(instance), account.in_brief().unwrap_or_else(|| "it is not on offer".to_owned()));
        match (card.and_then(|card| self.quotation(instance, card)), self.context.game.rule_name(self.rule(instance))) {
            (Some(quotation), _) => format!("{quotation}, but {facts}"),
            (None, Some(name)) => format!("the rule is “{name}”, but {facts}"),
            (None, None) => format!("you cannot do that: {facts}"),
        }
    }
}
