//! What a trigger or a rule last did, or else why it did not.

use cardlaw_lang::english::{a, list};
use cardlaw_lang::ids::*;
use cardlaw_lang::program::*;

use super::inquiry::{failed_tests, instances, standing_for};
use super::{Happening, Historian, undated};
use crate::explain::Reader;
use crate::explain::why::{Account, Narrator};
use crate::state::{Action, Entry};
use crate::vm::{Meter, Touch};

impl Historian<'_> {
    pub(super) fn rule_story(&self, name: RuleNameId, rules: &[RuleId]) -> Vec<Happening> {
        let (teller, additions) = (self.teller, &self.teller.game.code().additions);
        let is_its = |&at: &usize| {
            matches!(teller.entry(at), Entry::RuleAdded(own) | Entry::RuleEnded(own) if additions[*own].name == Some(name))
                && teller.is_seen(at)
        };
        let mut comings: Vec<usize> = (0..teller.log.entries.len()).rev().filter(is_its).take(2).collect();
        comings.reverse();
        let comings = comings.into_iter().map(|at| self.traced(at, &(teller.clause(at) + &self.because(at, 2))));
        let mut doings = self.doings(rules);
        // A player who hears what a rule has done needs no list of what it has not.
        if self.seat.is_some() && doings.iter().any(|own| !own.is_idle) {
            doings.retain(|own| !own.is_idle);
        }
        doings.sort_by_key(|own| own.moves.unwrap_or(usize::MAX));
        comings.chain(doings).collect()
    }

    pub(super) fn doings(&self, rules: &[RuleId]) -> Vec<Happening> {
        let (game, mut story) = (self.teller.game, Vec::<Happening>::new());
        for &id in rules {
            let (rule, title) = (&game.code().rules[id], self.title(id));
            let told = match rule.kind {
                RuleKind::Trigger(..) | RuleKind::Check(_) => {
                    let ran = self.last_run(id);
                    let part = self.part_title(id, rules);
                    let missed = self.found.nearest.get(&id).and_then(|event| self.miss(event, &part));
                    let waits = (ran.is_none() && missed.is_none()).then(|| self.waiting(id, &part));
                    ran.into_iter().chain(missed).chain(waits).collect()
                }
                RuleKind::Continuous(_) => vec![self.touches(id, &title)],
                RuleKind::Triggering(twice) => {
                    let (verb, event) =
                        (if twice { "doubles" } else { "stops" }, a(&game.operation_term(rule.operation)));
                    vec![undated(
                        &self.dormancy(id, &title).unwrap_or_else(|| format!("{title} {verb} triggers on {event}")),
                    )]
                }
                _ => {
                    let stopped = [self.last_block(id), self.last_refusal(id, &title)]
                        .into_iter()
                        .flatten()
                        .max_by_key(|own| own.moves.unwrap_or(usize::MAX));
                    // A rule that only opens the way to an effect has no story beside that effect's.
                    let is_effects =
                        |&other: &RuleId| game.code().rules[other].timing().is_some() && self.title(other) == title;
                    let is_minor = rules.iter().any(is_effects)
                        || matches!(rule.home, Home::Card(..)) && Some(rule.operation) == game.schema().use_operation;
                    let missed = || {
                        self.miss(self.found.nearest.get(&id)?, &title)
                            .or_else(|| Some(undated(&format!("{title} has stopped nothing of late"))))
                    };
                    let other = || {
                        let missed = self.saying(rule).is_none().then(missed).flatten();
                        missed.unwrap_or_else(|| self.waiting(id, &title))
                    };
                    stopped.or_else(|| (!is_minor).then(other)).into_iter().collect()
                }
            };
            for happening in told {
                let (name, span) = (game.rule_name(rule).map(str::to_owned), rule.span.placed());
                let is_new = story.iter().all(|known| known.message != happening.message);
                story.extend(is_new.then_some(Happening { rule: name, span, ..happening }));
            }
        }
        story
    }

    /// The words of a card's text that a rule was read from, or else its name.
    fn own_words(&self, id: RuleId) -> Option<String> {
        let (game, rule) = (self.teller.game, &self.teller.game.code().rules[id]);
        game.clause_of(rule).or(game.rule_name(rule).map(str::to_owned))
    }

    pub(super) fn title(&self, id: RuleId) -> String {
        let (game, rule) = (self.teller.game, &self.teller.game.code().rules[id]);
        let card = if let Home::Card(card, _) = rule.home { game.schema().printed_card(card) } else { None };
        match (card.map(|card| game.schema().cards.name(card)), self.own_words(id)) {
            (Some(card), Some(words)) => format!("{card}'s “{words}”"),
            (Some(card), None) => card.to_owned(),
            (None, words) => format!("the rule “{}”", words.unwrap_or_default()),
        }
    }

    /// The same, for a trigger that has not run though the rest of its card may have.
    fn part_title(&self, id: RuleId, rules: &[RuleId]) -> String {
        let (game, title) = (self.teller.game, self.title(id));
        let Home::Card(card, _) = game.code().rules[id].home else { return title };
        let is_twin = |&other: &RuleId| other != id && game.code().rules[other].timing().is_some();
        let has_more = !game.code().options[card].is_empty() || rules.iter().any(is_twin);
        let is_bare = game.schema().printed_card(card).is_some() && self.own_words(id).is_none();
        if has_more && is_bare { format!("one part of {title}'s text") } else { title }
    }

    /// A rule's reason, for a player, if it reads the same for every move.
    pub(super) fn saying(&self, rule: &Rule) -> Option<String> {
        let text = rule.because.as_ref().filter(|text| self.seat.is_some() && text.values().next().is_none())?;
        Some(text.fill(|_| String::new()))
    }

    /// What a continuous effect is doing now.
    fn touches(&self, id: RuleId, title: &str) -> Happening {
        let (meter, reader) = (Meter::default(), Reader::new(self.position, self.seat).speaking_to(None));
        let (sight, rule) = (reader.sight(self.position.context(&meter)), &self.teller.game.code().rules[id]);
        let is_told = |touch: &Touch| {
            let is_read = !matches!(touch.aspect, Aspect::Property(own) if !sight.reads(own, touch.holder));
            touch.instance.rule == id && sight.may_quote(touch.instance) && sight.sees(touch.holder) && is_read
        };
        let tell = |touch: Touch| {
            let aspect = if let Aspect::Property(own) = touch.aspect {
                reader.property_name(own)
            } else {
                reader.aspect_name(touch.aspect).to_lowercase()
            };
            let whose = if touch.holder.is_empty() {
                "the".to_owned()
            } else {
                format!("{}'s", reader.name(touch.holder, Sort::Any))
            };
            format!("{whose} {aspect} {}", reader.aspect_words(touch.aspect, &touch.result))
        };
        let touches: Vec<String> = sight.context.touches().into_iter().filter(is_told).map(tell).collect();
        if !touches.is_empty() {
            return undated(&format!("{title} now makes {}", list(touches, "and")));
        }
        let unmet = || {
            let eval = standing_for(sight.context, *instances(&sight, id).first()?, &Action::default());
            let (narrator, mut account) = (Narrator::new(reader, &sight, eval, &[]), Account::default());
            failed_tests(&sight, &narrator.eval, rule).into_iter().for_each(|test| account.add(narrator.account(test)));
            Some(format!("{title} does nothing now, since {}", account.in_brief()?))
        };
        undated(
            &self
                .dormancy(id, title)
                .or_else(unmet)
                .unwrap_or_else(|| format!("{title} is in force, but finds nothing to change")),
        )
    }
}
