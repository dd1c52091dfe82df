//! Why a move is legal or not, in words for a designer or a player.
//!
//! Which rules are in the way is read off the crepe program. `facts` then says what made each one bite.

mod account;
mod built_in;
mod costs;
mod decks;
mod facts;
mod in_force;
mod narrator;
mod nouns;
mod permissions;
mod plain;
mod proofs;
mod searches;
mod sets;
mod values;

pub use decks::judge_decks;

pub(super) use account::Account;
use cardlaw_lang::diagnostic::Diagnostic;
use cardlaw_lang::english::list;
use cardlaw_lang::ids::*;
use cardlaw_lang::program::*;
use cardlaw_lang::source::Span;
use cardlaw_lang::value::Value;
pub use in_force::RuleInForce;
pub(super) use narrator::{Narrator, is_plain_argument};
pub use permissions::fewest_lacking;

use crate::datalog::Match;
use crate::explain::{Reader, Voice};
use crate::position::{Position, Solver};
use crate::state::{Action, Instance, Source};
use crate::vm::{EvalContext, Examination, Meter, offered};
use crate::watch::{Evaluator, Sight};

#[derive(Clone, Debug)]
pub struct Explanation {
    pub legal: bool,
    pub reasons: Vec<Reason>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReasonKind {
    /// A rule of the language itself, such as that only the deciding player moves.
    BuiltIn,
    /// The seat that asks cannot see what stops the move.
    Hidden,
    Prohibition,
    Requirement,
    Preference,
    /// A permission that comes near, or the lack of any.
    NoPermission,
    Permission,
    Exemption,
    /// A cost that cannot be paid.
    Cost,
    /// Where a value starts, or a continuous effect that changes it.
    Layer,
    Target,
}

#[derive(Clone, Debug)]
pub struct Reason {
    pub kind: ReasonKind,
    pub rule: Option<String>,
    pub span: Option<Span>,
    /// The rule, where it came from, and the values that made it bite.
    pub message: String,
    /// Chains of types, proofs, and moves that would do.
    pub details: Vec<String>,
}

impl Reason {
    fn plain(kind: ReasonKind, message: String) -> Reason {
        Reason { kind, rule: None, span: None, message, details: Vec::new() }
    }

    /// The message, with each detail on a line below it.
    pub fn in_full(&self) -> String {
        self.details.iter().fold(self.message.clone(), |text, detail| format!("{text}\n  {detail}"))
    }
}

/// What is wrong with a move, from the most telling to the least.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Relevance {
    OutOfTurn,
    NotYours,
    /// It is no move of this game, or its card is elsewhere.
    Misfit,
    NoPermission,
    Pointless,
    Rule,
    Preference,
    Cost,
}

struct Explainer<'a> {
    reader: Reader<'a>,
    context: EvalContext<'a>,
    sight: &'a Sight<'a>,
}

impl Position {
    /// With a seat, the answer depends only on what it sees and on the verdict, so it must not be asked about a move
    /// that another seat is deciding. The error is a fault in one of the rules consulted.
    pub fn explain(&self, solver: &mut Solver, action: Action, seat: Option<Seat>) -> Result<Explanation, Diagnostic> {
        self.explain_in(solver, action, seat, Voice::Designer)
    }

    /// The reason that matters most comes first.
    pub(crate) fn explain_in(
        &self,
        solver: &mut Solver,
        action: Action,
        seat: Option<Seat>,
        voice: Voice,
    ) -> Result<Explanation, Diagnostic> {
        if let Some(failure) = &self.state.failure {
            return Err((**failure).clone());
        }
        if self.by_place(action) != action {
            // The answer is the same wherever that card lies.
            let message = "a card that cannot be seen is picked by its place, as the list of moves has it".to_owned();
            return Ok(Explanation { legal: false, reasons: vec![Reason::plain(ReasonKind::BuiltIn, message)] });
        }

        let (meter, is_by_place, action) = (&*solver.meter(), action.place().is_some(), self.unveiled(action));
        let examination = self.context(meter).examine(&self.state, action);
        // A rule may fault on a move that is out of the question anyway. That must not hide why it is.
        if let Some(fault) = meter.take_fault().filter(|_| examination.verdict.legal && !self.moves.contains(&action)) {
            return Err(fault);
        }
        let (reader, legal) = (Reader { voice, ..Reader::new(self, seat) }, examination.verdict.legal);
        let sight = &reader.sight(self.context(meter));
        let explainer = Explainer { reader, context: sight.context, sight };
        if let Some(reason) = explainer.out_of_sight(&action).filter(|_| !legal && !is_by_place) {
            return Ok(Explanation { legal, reasons: vec![reason] });
        }
        let examination = if seat.is_some() { sight.examine(action, &self.shown_moves()) } else { examination };
        let mut reasons = if legal { explainer.grounds(&examination) } else { explainer.objections(&examination) };
        reasons.extend(reasons.is_empty().then(|| explainer.hidden_cause(&examination, legal)));
        Ok(Explanation { legal, reasons })
    }

    /// Why the deciding player has no move: each rule that stops a permitted one, or else the nearest permissions.
    pub fn explain_stall(&self, solver: &mut Solver) -> Vec<Reason> {
        let (context, question) = (self.context(solver.meter()), self.state.question.as_ref());
        let classes = offered(context, question).iter().flat_map(|&operation| context.classes(question, operation));
        let mut attempts: Vec<Action> = classes.map(|(example, ..)| example).collect();
        if attempts.is_empty() {
            attempts.extend(
                self.game
                    .offered
                    .iter()
                    .filter_map(|&operation| self.nearest(solver, &self.every_attempt(operation), None)),
            );
        }
        let mut reasons: Vec<Reason> = Vec::new();
        for action in attempts {
            for mut reason in
                self.explain(solver, action, None).map(|explanation| explanation.reasons).unwrap_or_default()
            {
                if !reasons
                    .iter()
                    .any(|known| known.span == reason.span && known.kind == reason.kind && reason.span.is_some())
                {
                    reason.details.insert(0, format!("this stops {}", self.move_text(&action)));
                    reasons.push(reason);
                }
            }
        }
        if reasons.is_empty() {
            let phase = self.game.schema().states.name(self.phase());
            reasons.push(Reason::plain(
                ReasonKind::NoPermission,
                format!("the game is in {phase}; no rule permits any move, and no transition is due"),
            ));
        }
        reasons
    }

    /// What keeps a condition from holding, if it does not.
    pub(crate) fn unmet(&self, condition: &Expr) -> Result<Option<String>, Diagnostic> {
        let meter = Meter::default();
        let reader = Reader::new(self, None);
        let sight = reader.sight(self.context(&meter));
        let narrator = Narrator::new(reader, &sight, Evaluator::new(sight.context), &[]);
        let holds = narrator.eval.holds(condition);
        meter.take_fault().map_or(Ok(()), Err)?;
        Ok((!holds).then(|| {
            let Account { facts, details, .. } = narrator.account(condition);
            std::iter::once(facts.join("; ")).chain(details).collect::<Vec<_>>().join("\n")
        }))
    }
}

impl<'a> Explainer<'a> {
    fn rule(&self, instance: Instance) -> &'a Rule {
        &self.context.game.code().rules[instance.rule]
    }

    fn narrator(&self, instance: Instance, action: &Action) -> Narrator<'a> {
        let mut eval = Evaluator::new(self.context);
        eval.load(Register(0), &action.arguments);
        eval.stand_for(instance);
        Narrator::new(self.reader, self.sight, eval, &self.context.game.schema().operations[action.operation])
    }

    /// "on the card Wired Head", "added by the card Nap", "from the bundle std.tricks".
    fn origin(&self, instance: Instance) -> Option<String> {
        let (game, rule) = (self.context.game, self.rule(instance));
        let card = |item: ItemId| {
            if self.reader.sees(item.into()) {
                format!("the card {}", game.schema().item_name(item))
            } else {
                "a hidden card".to_owned()
            }
        };
        match instance.source {
            Source::Game => game.bundle_of(rule.span),
            Source::Card(item) => Some(format!("on {}", card(item))),
            Source::Added(serial) => {
                let added = self.context.world.added(serial)?;
                let sentence = game.code().additions[added.addition].span;
                let adds = |body: &&Body| body.steps.iter().any(|(_, span)| *span == sentence);
                let operations = &game.schema().operations;
                let describe = |(id, body): (BodyId, &Body)| {
                    let runs_it =
                        |&operation: &OperationId| matches!(game.code().acts[operation], Act::Body(own) if own == id);
                    operations
                        .ids()
                        .find(runs_it)
                        .map_or_else(|| game.describe_sentence(body.span), |own| format!("`{}`", operations.name(own)))
                };
                let effect = || game.code().bodies.iter().find(|(_, body)| adds(body)).map(describe);
                let adder = added
                    .this
                    .item()
                    .map(|item| format!("the card {}", game.schema().item_name(item)))
                    .or_else(effect)?;
                Some(format!("added by {adder} for {}", self.reader.name(added.by, Sort::Player)))
            }
        }
    }

    /// "Needs a battery, on the card Wired Head". A rule with no name goes by its kind.
    fn title(&self, instance: Instance) -> String {
        if self.reader.is_plain() {
            return self.plain_title(instance);
        }
        let (rule, schema) = (self.rule(instance), self.context.game.schema());
        let name = rule.name().map(|name| schema.rule_names.name(name).to_owned());
        match (name, self.origin(instance)) {
            (Some(name), Some(origin)) => format!("{name}, {origin}"),
            (Some(name), None) => name,
            (None, origin) => {
                std::iter::once(cardlaw_lang::english::a(rule.kind.noun())).chain(origin).collect::<Vec<_>>().join(" ")
            }
        }
    }

    fn reason(&self, kind: ReasonKind, instance: Instance, message: String, details: Vec<String>) -> Reason {
        let rule = self.rule(instance);
        let name = rule.name().map(|name| self.context.game.schema().rule_names.name(name).to_owned());
        Reason { kind, rule: name, span: rule.span.placed(), message, details }
    }

    /// A rule that matched, with what made it match. `lead` goes before its title.
    fn matched(&self, kind: ReasonKind, found: &Match, chain: &[Action], lead: &str) -> Reason {
        let (rule, action) = (self.rule(found.instance), &chain[found.level]);
        let narrator = self.narrator(found.instance, action);
        if self.reader.is_plain() {
            return self.reason(kind, found.instance, self.matched_plainly(found.instance, &narrator), Vec::new());
        }
        let mut account = rule.demand.as_ref().map(|demand| narrator.account(demand)).unwrap_or_default();
        let mut context = Account::default();
        for test in rule.about.conjuncts().iter().filter(|test| !is_plain_argument(test)) {
            if rule.demand.is_some() { &mut context } else { &mut account }.add(narrator.account(test));
        }
        if account.facts.is_empty() {
            let stands_for = match found.level {
                0 => String::new(),
                _ if action.items().all(|item| self.reader.sees(item.into())) => {
                    format!("it stands for {}, and ", self.reader.position.move_text(action))
                }
                _ => {
                    let operation = self.context.game.schema().operations.name(action.operation);
                    format!("it stands for a `{operation}` of a hidden card, and ")
                }
            };
            account
                .facts
                .push(format!("{stands_for}it matches `{}`", self.context.game.program.sources.quote(rule.span)));
        }
        let Account { facts, mut details, .. } = account;
        let mut said = facts.join("; ");
        if let Some(because) = &rule.because {
            details.insert(0, std::mem::replace(&mut said, narrator.fill(because)));
        }
        details
            .extend((!context.facts.is_empty()).then(|| format!("it applies because {}", list(context.facts, "and"))));
        details.extend(context.details);
        self.reason(kind, found.instance, format!("{lead}{}: {said}", self.title(found.instance)), details)
    }

    /// What a seat is told when nothing that it sees settles the matter. The same rules are named whichever did.
    fn hidden_cause(&self, examination: &Examination, legal: bool) -> Reason {
        let suspects = examination.in_doubt.iter().filter(|instance| instance.source == Source::Game);
        let details = suspects.map(|&instance| {
            format!("it may turn on {}", self.context.game.describe_sentence(self.rule(instance).span))
        });
        if self.reader.is_plain() {
            let names = examination
                .in_doubt
                .iter()
                .filter(|own| own.source == Source::Game && self.rule(**own).name().is_some());
            let mut names: Vec<String> = names.map(|&own| self.plain_title(own)).collect();
            names.dedup();
            let suspects = if names.is_empty() { String::new() } else { format!(": it may be {}", list(names, "or")) };
            let message =
                if legal { String::new() } else { format!("something that you cannot see rules that out{suspects}") };
            return Reason::plain(if legal { ReasonKind::Permission } else { ReasonKind::Hidden }, message);
        }
        let (kind, verb) = if legal { (ReasonKind::Permission, "allows") } else { (ReasonKind::Hidden, "rules out") };
        Reason {
            details: details.collect(),
            ..Reason::plain(kind, format!("something that you cannot see {verb} this move"))
        }
    }

    fn objections(&self, examination: &Examination) -> Vec<Reason> {
        let which = |found: &Match| self.rule(found.instance).built_in();
        // A label that the card lacks is not on offer either, which goes without saying.
        let lacks_option = examination.blockers().any(|found| which(found) == Some(BuiltIn::NoSuchOption));
        let mut ranked: Vec<(Relevance, Reason)> = Vec::new();
        for found in examination.blockers().filter(|found| !(lacks_option && which(found) == Some(BuiltIn::NotOffered)))
        {
            ranked.push(match (which(found), self.rule(found.instance).kind) {
                (Some(which), _) => {
                    (self.relevance(which, &examination.chain[found.level]), self.built_in(which, found, examination))
                }
                (None, RuleKind::Requirement) => {
                    (Relevance::Rule, self.matched(ReasonKind::Requirement, found, &examination.chain, ""))
                }
                (None, _) => (Relevance::Rule, self.matched(ReasonKind::Prohibition, found, &examination.chain, "")),
            });
        }
        for (found, rival) in examination.unmet_preferences() {
            let mut reason = self.matched(ReasonKind::Preference, found, &examination.chain, "");
            reason.details.insert(0, format!("a legal move meets it: {}", self.reader.position.move_text(&rival)));
            ranked.push((Relevance::Preference, reason));
        }
        if examination.verdict.unpermitted {
            ranked.extend(self.near_permissions(&examination.chain));
        }
        ranked.sort_by_key(|(relevance, _)| *relevance);
        // What else would be wrong with playing somebody else's card is of no interest.
        let foreign = ranked.iter().position(|(relevance, _)| *relevance == Relevance::NotYours);
        ranked.truncate(foreign.map_or(ranked.len(), |at| at + 1));
        ranked.into_iter().map(|(_, reason)| reason).collect()
    }

    fn relevance(&self, which: BuiltIn, action: &Action) -> Relevance {
        match which {
            BuiltIn::GameOver | BuiltIn::NotDeciding | BuiltIn::QuestionOpen | BuiltIn::NoQuestion => {
                Relevance::OutOfTurn
            }
            BuiltIn::NotInSource if self.is_foreign(action.arguments[parameter::CARD], action) => Relevance::NotYours,
            BuiltIn::SameZone | BuiltIn::ParentZone | BuiltIn::NoSuchTransition => Relevance::Pointless,
            BuiltIn::CannotPay | BuiltIn::DeadEnd => Relevance::Cost,
            _ => Relevance::Misfit,
        }
    }

    /// Whether a card is not that of the player who would move.
    fn is_foreign(&self, card: Value, action: &Action) -> bool {
        card.item().is_some_and(|card| self.context.controller(card) != action.player())
    }

    fn grounds(&self, examination: &Examination) -> Vec<Reason> {
        let mut reasons = Vec::new();
        for found in examination.permissions(self.context.game.code()) {
            reasons.push(match self.rule(found.instance).built_in() {
                Some(which) => Reason { kind: ReasonKind::Permission, ..self.built_in(which, found, examination) },
                None => self.matched(ReasonKind::Permission, found, &examination.chain, "allowed by "),
            });
        }
        let mut exemptions: Vec<_> = examination.verdict.lifted.iter().map(|(_, by)| *by).collect();
        exemptions.sort();
        exemptions.dedup();
        for found in exemptions.into_iter().flat_map(|by| examination.marked(by)) {
            let RuleKind::Exemption(name) = self.rule(found.instance).kind else { continue };

            let lead = format!("exempted from \"{}\" by ", self.context.game.schema().rule_names.name(name));
            reasons.push(self.matched(ReasonKind::Exemption, found, &examination.chain, &lead));
        }
        reasons
    }
}
