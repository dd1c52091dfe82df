//! One rule as a sentence, with its steps if it has any.

use cardlaw_lang::english::{capitalised, plural, sentence, spaced};
use cardlaw_lang::ids::*;
use cardlaw_lang::program::*;

use super::conditions::all_of;
use super::descriptions::Description;
use super::document::Line;
use super::events::Pattern;
use super::scope::{Holding, Scope, YOU};
use super::simplify::{is_false, is_true};
use super::usage::{is_phase, states_in};
use super::values::joined;

/// A test without the parts that confine this value to some states.
pub fn without_states(about: &Expr, is_subject: impl Fn(&Expr) -> bool) -> Expr {
    let others = about.conjuncts().iter().filter(|test| states_in(test, &is_subject).is_none() && !is_true(test));
    Expr::all(others.cloned(), about.span)
}

impl Scope<'_> {
    /// "during the main phase, ".
    fn during(&self, about: &Expr) -> String {
        let phases =
            |states: Vec<StateId>| joined(states.into_iter().map(|state| self.book.phase(state)).collect(), "or");
        states_in(about, is_phase).map(|states| format!("during {}, ", phases(states))).unwrap_or_default()
    }

    /// " if …", unless there is nothing to test.
    fn provided(&self, word: &str, tests: &[Expr]) -> String {
        if tests.is_empty() { String::new() } else { format!("{word} {}", all_of(self.phraser(), tests)) }
    }

    /// `anyone` is whoever makes the moves that it is about.
    pub fn rule(&self, rule: &Rule, about: &Expr, anyone: &str) -> Option<Line> {
        let about = &Some(self.simplify(about)).filter(|about| !is_false(about))?;
        let (during, about) = (self.during(about), without_states(about, is_phase));
        let opening = |words: String, steps: Vec<Line>| Line::opening(&capitalised(&format!("{during}{words}")), steps);
        match rule.kind {
            RuleKind::Panel(..) => None,
            RuleKind::Continuous(id) => {
                let (words, steps) = self.continuous(&self.book.code().continuous[id], &about);
                opening(words, steps)
            }
            RuleKind::Check(id) => {
                let (words, steps) = self.check(&self.book.code().checks[id], &about);
                opening(words, steps)
            }
            RuleKind::Trigger(timing, body) => {
                let Pattern { mut scope, event, rest } =
                    self.pattern(None, rule.operation, Register(0), &about, anyone);
                if rule.home == Home::Game {
                    scope.name_register(Register::ACTOR, scope.name_of(Variable::Register(Register(0)))?.to_owned());
                }
                let happening = match rule.cause {
                    Some(Cause::Choice) => event.chosen().present(),
                    Some(Cause::Effect) => format!("an effect makes {} {}", event.subject, event.infinitive()),
                    None => event.present(),
                };
                let step = rule.step.map(|step| format!(" (at step {step})")).unwrap_or_default();
                let once = if rule.is_grouped { ", once for all that do so together" } else { "" };
                let tests = scope.provided(", if", &rest);
                let words = match timing {
                    Timing::After => format!("after {happening}{step}{once}{tests}"),
                    Timing::Before => format!("just before {happening}{tests}"),
                    Timing::Instead => {
                        format!("when {} would {}{tests}, do this instead", event.subject, event.infinitive())
                    }
                };
                let is_nothing = timing == Timing::Instead;
                let steps = Some(scope.effect(body)).filter(|steps| !steps.is_empty() || !is_nothing);
                opening(words, steps.unwrap_or_else(|| vec![Line::new("Nothing.")]))
            }
            _ => Some(Line::new(sentence(&format!("{during}{}", self.verdict(rule, &about, anyone)?)))),
        }
    }

    fn verdict(&self, rule: &Rule, about: &Expr, anyone: &str) -> Option<String> {
        let Pattern { mut scope, event, rest } = self.pattern(None, rule.operation, Register(0), about, anyone);
        scope.name_register(Register::LISTENER, "the other card");
        // A test of the game comes first, and one of the move after the words that introduce it.
        let own = (Register::THIS.bit() - 1) & !u32::from(event.subject == YOU);
        let (later, first): (Vec<Expr>, Vec<Expr>) = rest.into_iter().partition(|test| test.registers() & own != 0);
        let (first, later) = (scope.provided("if", &first), scope.provided(" if", &later));
        let demand = rule.demand.as_ref().map(|demand| scope.simplify(demand));
        if demand.as_ref().is_some_and(is_true) {
            return None;
        }
        let (subject, act) = (&event.subject, event.infinitive());
        let chosen = if rule.cause == Some(Cause::Choice) { event.chosen().infinitive() } else { act.clone() };
        let they = if subject == YOU { "you have" } else { "they have" };
        let words = match (rule.kind, demand.map(|demand| scope.claim(&demand)), rule.cause) {
            (RuleKind::Permission, ..) => format!("{subject} may {act}{later}"),
            (RuleKind::Exemption(name), ..) => {
                format!(
                    "the rule “{}” does not apply when {}{later}",
                    self.book.schema().rule_names.name(name),
                    event.present()
                )
            }
            (RuleKind::Triggering(is_doubled), ..) => {
                let what = if is_doubled {
                    "sets off another card's ability twice"
                } else {
                    "sets off no ability of another card"
                };
                format!("when {}, that {what}{later}", event.present())
            }
            (RuleKind::Preference, Some(_), _) if let Some(wanted) = self.preferred(rule, about, anyone) => {
                format!("whenever {}{later}, {subject} must if possible {wanted}", event.present())
            }
            (RuleKind::Preference, Some(demand), _) => {
                format!("when {}{later}, {subject} must if possible do it so that {demand}", event.present())
            }
            (RuleKind::Preference, None, _) => {
                format!("{subject} may not {act}{later}, unless {they} nothing else to {}", event.verb)
            }
            (_, Some(demand), Some(Cause::Effect)) => {
                format!("an effect can make {subject} {act}{later} only if {demand}")
            }
            (_, None, Some(Cause::Effect)) => format!("no effect can make {subject} {act}{later}"),
            (_, Some(demand), _) if later.is_empty() => format!("{subject} may {chosen} only if {demand}"),
            (_, Some(demand), _) => format!("{subject} may not {chosen}{later}, unless {demand}"),
            (_, None, _) => format!("{subject} may not {chosen}{later}"),
        };
        let words = words + &scope.reason(rule.because.as_ref());
        Some(if first.is_empty() { words } else { format!("{first}, {words}") })
    }

    /// The move that a preference asks for, if that can be said without an "if".
    fn preferred(&self, rule: &Rule, about: &Expr, anyone: &str) -> Option<String> {
        let words = |about: &Expr| self.pattern(None, rule.operation, Register(0), about, anyone);
        let wanted = words(&Expr::all([about.clone(), self.simplify(rule.demand.as_ref()?)], about.span));
        (wanted.rest == words(about).rest).then(|| wanted.event.infinitive())
    }

    fn continuous(&self, effect: &Continuous, about: &Expr) -> (String, Vec<Line>) {
        let (mut scope, layers) = (self.clone(), &self.book.schema().layers);
        let mut words = Some(self.provided("for as long as", about.conjuncts()))
            .filter(|own| !own.is_empty())
            .unwrap_or("at all times".to_owned());
        if let Some(subjects) = effect.subjects.as_ref().map(|own| self.simplify(own)) {
            words += &format!(", for each {}", self.elements(self.phraser(), &subjects, None).words(false));
            scope.name_register(Register(0), format!("that {}", self.book.noun(subjects.ty.sort)));
            if subjects.kind == ExprKind::List(Vec::new()) {
                return (words, Vec::new());
            }
        }
        if layers.len() > 1 {
            let names = effect.parts.iter().map(|(layer, _)| spaced(layers.name(*layer))).collect();
            words += &format!(" (layer: {})", joined(names, "and"));
        }
        (words, effect.parts.iter().flat_map(|(_, body)| scope.steps(*body, true)).collect())
    }

    fn check(&self, check: &Check, about: &Expr) -> (String, Vec<Line>) {
        let (mut scope, mut rest, mut things) = (self.clone(), about.conjuncts().to_vec(), Vec::new());
        let nouns: Vec<String> = check.domains.iter().map(|domain| self.book.noun(domain.ty.sort)).collect();
        for (at, noun) in nouns.iter().enumerate() {
            let is_later = nouns[..at].contains(noun);
            scope.name_register(
                Register::argument(at),
                format!("{} {noun}", if is_later { "the other" } else { "that" }),
            );
        }
        let outer = scope.clone();
        if let [only] = &check.domains[..] {
            scope = scope.about(&Expr::register(Register(0), only.ty.element(), only.span));
        }
        for (at, noun) in nouns.iter().enumerate() {
            let mut thing = Description::new(noun);
            rest = scope.describe(scope.phraser(), &mut thing, Register::argument(at), rest);
            things.push(thing.one());
        }
        let (things, keys) =
            (joined(things, "and"), || joined(check.keys.iter().map(|key| scope.say(key)).collect(), "and"));
        let among = if things.is_empty() { String::new() } else { format!("for {things}, ") };
        let words = match check.kind {
            CheckKind::Becoming => format!(
                "{among}whenever it becomes true that {}{}",
                scope.claim(&check.keys[0]),
                scope.provided(", if", &rest)
            ),
            CheckKind::Changing => {
                format!("{among}whenever there is a change in {}{}", keys(), scope.provided(", if", &rest))
            }
            _ if things.is_empty() => scope.provided("whenever", &rest),
            CheckKind::Each => format!("whenever there is {things}{}", scope.provided(" such that", &rest)),
            CheckKind::Grouped => {
                let group = format!("taking together the {} that agree in {}", plural(&nouns[0]), keys());
                format!("whenever there is {things}{}, {group}", scope.provided(" such that", &rest))
            }
        };
        scope = outer;
        if check.kind == CheckKind::Changing {
            scope.name_register(Register::argument(nouns.len()), "its old value");
        }
        (words, scope.effect(check.body))
    }

    /// What a card does, for one whose text does not say.
    pub fn card_rules(&self, card: CardId) -> Vec<Line> {
        let (book, mut scope) = (self.book, self.clone());
        scope.name_register(Register::ACTOR, YOU);
        let rules = book.rules_of(Holding::Card(card));
        let mut lines: Vec<Line> = rules.filter_map(|(rule, about)| scope.rule(rule, about, "a player")).collect();
        scope.name_register(Register(0), YOU);
        scope.name_register(Register(1), "this card");
        for option in &book.code().options[card] {
            let label = option.label.text().map(|text| format!(" “{}”", book.schema().texts.name(text)));
            lines.extend(Line::opening(&format!("Effect{}", label.unwrap_or_default()), scope.effect(option.body)));
        }
        lines
    }
}
