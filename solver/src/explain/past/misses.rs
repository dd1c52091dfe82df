//! Why a rule did not apply to the event that came nearest to it, or is not in force.

use super::inquiry::{Encounter, Miss, failed_tests, instances, is_in_force, standing_for};
use super::{Happening, Historian};
use crate::explain::Reader;
use crate::explain::why::{Account, Narrator};
use crate::state::{Entry, Instance, Source};
use crate::tables::Role;
use crate::vm::Meter;
use crate::watch::Sight;
use cardlaw_lang::ids::*;
use cardlaw_lang::program::*;
use cardlaw_lang::value::Value;

impl Historian<'_> {
    pub(super) fn miss(&self, event: &Encounter, title: &str) -> Option<Happening> {
        let (position, meter) = (self.position.in_state(&event.state), Meter::default());
        let (reader, rule) =
            (Reader::new(&position, self.seat).speaking_to(None), &position.game.code().rules[event.instance.rule]);
        let sight = reader.sight(position.context(&meter));
        let eval = standing_for(sight.context, event.instance, &event.action);
        let narrator = Narrator::new(reader, &sight, eval, &position.game.schema().operations[event.action.operation]);
        let (clause, is_trigger) = (self.teller.action_clause(&event.performed), rule.timing().is_some());
        let grounds = match event.miss {
            Miss::NotInForce => self.absence(&sight, event.instance),
            Miss::Cause if rule.cause == Some(Cause::Choice) => {
                "an effect does that, and no player chooses it".to_owned()
            }
            Miss::Cause => "a player chooses that, and it is no effect".to_owned(),
            Miss::Unknown => {
                return Some(self.dated(
                    event.at,
                    &format!("whether {title} applies when {clause} turns on something that you cannot see"),
                ));
            }
            Miss::None if is_trigger => self.hindrance(event, &sight)?,
            Miss::None => {
                let words = match rule.kind {
                    RuleKind::Permission => {
                        let grounds = narrator.grip(rule).map(|grounds| format!(", since {grounds}"));
                        format!("{clause}, which {title} allows{}", grounds.unwrap_or_default())
                    }
                    RuleKind::Exemption(_) => format!("{title} makes an exception when {clause}"),
                    _ if let Some(demand) =
                        rule.demand.as_ref().filter(|demand| sight.surely(&narrator.eval, demand, true)) =>
                    {
                        let grounds = narrator.account(demand).in_brief().map(|grounds| format!(", since {grounds}"));
                        format!("{title} is met when {clause}{}", grounds.unwrap_or_default())
                    }
                    RuleKind::Preference => {
                        format!("{title} gives way when {clause}, since no legal move would meet it")
                    }
                    _ => return None,
                };
                return Some(self.dated(event.at, &words));
            }
            Miss::Tests(_) => {
                let mut account = Account::default();
                failed_tests(&sight, &narrator.eval, rule)
                    .into_iter()
                    .for_each(|test| account.add(narrator.account(test)));
                account.in_brief()?
            }
        };
        let verb =
            if is_trigger && matches!(rule.home, Home::Card(..)) { "does not take effect" } else { "does not apply" };
        // That a trigger let an event go by may be the very surprise.
        let is_idle = !is_trigger;
        Some(Happening { is_idle, ..self.dated(event.at, &format!("{title} {verb} when {clause}, because {grounds}")) })
    }

    /// What kept a trigger that matched from running, if that can be told.
    fn hindrance(&self, event: &Encounter, sight: &Sight) -> Option<String> {
        let (game, mut stoppers) = (sight.context.game, Vec::new());
        if self.position.state.waiting.iter().any(|firing| firing.instance == event.instance) {
            return Some("it is still waiting its turn".to_owned());
        }
        for link in &event.performed.chain {
            sight.context.in_force(link.operation, Role::Triggering, |own| {
                let (rule, eval) = (&game.code().rules[own.rule], standing_for(sight.context, own, link));
                eval.set(
                    Register::LISTENER,
                    if let Source::Card(card) = event.instance.source { card.into() } else { Value::EMPTY },
                );
                let stops = rule.kind == RuleKind::Triggering(false)
                    && sight.may_quote(own)
                    && sight.surely(&eval, &rule.about, true);
                stoppers.extend(stops.then(|| format!("{} stops it", self.title(own.rule))));
            });
        }
        let mut next = (event.at + 1..self.teller.log.entries.len()).take(2).filter(|&at| self.teller.is_seen(at));
        let forestalled = next.find_map(|at| match self.teller.entry(at) {
            Entry::Blocked(performed, rule) if performed.chain[0] == event.performed.chain[0] => {
                Some(format!("{} stops that first", self.teller.rule(*rule, performed.seen_by)))
            }
            Entry::Replaced(performed, rule) if performed.chain[0] == event.performed.chain[0] => {
                Some(format!("{} replaces that first", self.teller.rule(*rule, performed.seen_by)))
            }
            _ => None,
        });
        stoppers
            .into_iter()
            .next()
            .or(forestalled)
            .or_else(|| self.position.state.is_over.then(|| "the game ends first".to_owned()))
    }

    /// That a rule is not in force now, and why, if that is so.
    pub(super) fn dormancy(&self, id: RuleId, title: &str) -> Option<String> {
        let meter = Meter::default();
        let sight = Reader::new(self.position, self.seat).sight(self.position.context(&meter));
        let (bearers, rule) = (instances(&sight, id), &self.teller.game.code().rules[id]);
        match bearers.first() {
            _ if matches!(rule.home, Home::Card(_, Reach::Itself)) => None,
            _ if bearers.iter().any(|&own| is_in_force(sight.context, own, None)) => None,
            Some(&first) => Some(format!("{title} does nothing now, since {}", self.absence(&sight, first))),
            None if self.seat.is_some() => Some(format!("{title} is not in force, as far as you can see")),
            None => Some(format!("{title} is not in force")),
        }
    }

    /// Why a rule is not in force for this bearer.
    fn absence(&self, sight: &Sight, instance: Instance) -> String {
        let (context, game) = (sight.context, sight.context.game);
        match instance.source {
            _ if context.is_removed(instance) => "it has been removed".to_owned(),
            Source::Card(card) if !context.world.is_in_play(game, card) => {
                format!(
                    "it is in {}, and not in play",
                    game.term(context.world.location(card).into(), Sort::Zone, None)
                )
            }
            _ => "the card does not have that text".to_owned(),
        }
    }
}
