//! When nothing permits a move: the permissions that come nearest, and what each lacks.

use cardlaw_lang::english::list;
use cardlaw_lang::program::*;
use cardlaw_lang::value::Value;

use super::Account;
use super::{Explainer, Reason, ReasonKind, Relevance};
use crate::state::{Action, Instance, Source};
use crate::tables::Role;
use crate::watch::{Evaluator, Sight};

const MOST_SHOWN: usize = 3;

struct Miss<'a> {
    instance: Instance,
    action: &'a Action,
    lacks: Vec<&'a Expr>,
    /// It is on one of the move's cards, which is not in play.
    is_dormant: bool,
    is_for_effects: bool,
}

impl Miss<'_> {
    /// A permission that a card gives for itself is no help to another card.
    fn is_for_another(&self) -> bool {
        self.lacks.iter().any(|test| super::is_plain_argument(test) && test.registers() & Register::THIS.bit() != 0)
    }

    fn distance(&self) -> usize {
        self.lacks.len() + usize::from(self.is_dormant) + usize::from(self.is_for_effects)
    }
}

/// Nearest first.
fn misses<'a>(sight: &Sight<'a>, chain: &'a [Action]) -> Vec<Miss<'a>> {
    let context = sight.context;
    let (game, mut misses) = (context.game, Vec::new());
    for action in chain {
        let mut eval = Evaluator::new(context);
        eval.load(Register(0), &action.arguments);
        let mut weigh = |instance: Instance, is_dormant: bool| {
            // The rules of a card that is out of sight are no help, and would hint at where it is.
            let is_in_sight = !matches!(instance.source, Source::Card(item) if !sight.sees(item.into()));
            if !is_in_sight || !sight.knows_of(instance) {
                return;
            }
            let rule = &game.code().rules[instance.rule];
            eval.stand_for(instance);
            // A card with no controller has no `Owner` to test yet.
            let is_moot = |test: &Expr| {
                is_dormant && test.registers() & Register::OWNER.bit() != 0 && eval.get(Register::OWNER).is_empty()
            };
            let lacks = rule
                .about
                .conjuncts()
                .iter()
                .filter(|test| sight.surely(&eval, test, false) && !is_moot(test))
                .collect();
            misses.push(Miss {
                instance,
                action,
                lacks,
                is_dormant,
                is_for_effects: rule.cause == Some(Cause::Effect),
            });
        };
        context.in_force(action.operation, Role::Permit, |instance| weigh(instance, false));
        for item in action.items().filter(|&item| !context.world.is_in_play(game, item)) {
            let permits = |rule: &Rule| rule.kind == RuleKind::Permission && rule.operation == action.operation;
            let printed = context.printed_on(item).filter(|&&rule| permits(&game.code().rules[rule]));
            printed.for_each(|&rule| weigh(Instance { rule, source: Source::Card(item) }, true));
        }
    }
    misses.sort_by_key(|miss| (miss.is_for_another(), miss.distance()));
    let for_this_move = misses.iter().filter(|miss| !miss.is_for_another()).count();
    misses.truncate(for_this_move.max(1));
    misses
}

/// How many conditions the nearest permission lacks.
pub fn fewest_lacking(sight: &Sight, chain: &[Action]) -> usize {
    misses(sight, chain).first().map_or(usize::MAX, Miss::distance)
}

/// The move's first card, and the test that fails for where that is.
fn stray_card<'m>(miss: &Miss<'m>) -> Option<(Value, &'m Expr)> {
    let at = miss.action.arguments.iter().position(|value| value.item().is_some())?;
    let is_its_place = |part: &&Expr| {
        let among = part
            .as_binary(Binary::IsAmong)
            .filter(|[_, list]| !matches!(list.kind, ExprKind::List(_)))
            .map(|[card, _]| card);
        part.as_location().or(part.as_unary(Unary::Controller)).or(among).and_then(Expr::as_register)
            == Some(Register::argument(at))
    };
    miss.lacks.iter().find(|test| test.parts().iter().any(is_its_place)).map(|test| (miss.action.arguments[at], *test))
}

/// The phases that a permission is for, if this is none of them.
fn phases_lacking(miss: &Miss) -> Option<Vec<Value>> {
    let mut pinned = miss.lacks.iter().filter_map(|test| test.allowed_values());
    pinned.find(|(subject, _)| subject.kind == ExprKind::Global(Global::Phase)).map(|(_, phases)| phases)
}

impl Explainer<'_> {
    pub(super) fn near_permissions(&self, chain: &[Action]) -> Vec<(Relevance, Reason)> {
        let misses = misses(self.sight, chain);
        let reason = |(rank, miss): (usize, &Miss)| {
            let is_foreign = rank == 0 && stray_card(miss).is_some_and(|(card, _)| self.is_foreign(card, miss.action));
            let reason =
                if self.reader.is_plain() { self.plain_miss(miss, &misses) } else { self.near_miss(miss, rank == 0) };
            (if is_foreign { Relevance::NotYours } else { Relevance::NoPermission }, reason)
        };
        let mut reasons: Vec<_> = misses.iter().take(MOST_SHOWN).enumerate().map(reason).collect();
        if reasons.is_empty() {
            let game = self.context.game;
            let names = chain.iter().map(|action| format!("`{}`", game.schema().operations.name(action.operation)));
            let message = match self.reader.is_plain() {
                true => format!("no rule lets you {}", self.reader.order(&chain[0])),
                false => format!("nothing permits it: no rule in force says that {} is allowed", list(names, "or")),
            };
            reasons.push((Relevance::NoPermission, Reason::plain(ReasonKind::NoPermission, message)));
        }
        reasons
    }

    /// If the card is elsewhere, or it is the wrong phase, nothing else needs saying.
    fn plain_miss(&self, miss: &Miss, all: &[Miss]) -> Reason {
        let (narrator, mut account) = (self.narrator(miss.instance, miss.action), Account::default());
        let message = match (stray_card(miss), phases_lacking(miss)) {
            _ if miss.is_for_another() => format!("no rule lets you {}", self.reader.order(miss.action)),
            (Some((_, test)), _) => narrator.account(test).in_brief().unwrap_or_default(),
            (_, Some(_)) => {
                let game = self.context.game;
                let mut phases: Vec<Value> = all.iter().filter_map(phases_lacking).flatten().collect();
                phases.sort();
                phases.dedup();
                let name = |phase: Value| game.term(phase, Sort::State, None);
                let (verb, now) = (game.operation_term(miss.action.operation), name(self.context.world.phase().into()));
                // A verb that takes an object does not read well without it.
                let takes_object = game.schema().operations[miss.action.operation].len() > 1;
                let verb = if takes_object { "do that".to_owned() } else { verb };
                match phases.len() {
                    ..=2 => format!(
                        "you can {verb} only in {}, and this is {now}",
                        list(phases.into_iter().map(name), "or")
                    ),
                    _ => format!("you cannot {verb} in {now}"),
                }
            }
            _ => {
                account.facts.extend(miss.is_dormant.then(|| "it is not in play".to_owned()));
                account.facts.extend(miss.is_for_effects.then(|| "only an effect can do it".to_owned()));
                miss.lacks.iter().for_each(|test| account.add(narrator.account(test)));
                self.missed_plainly(miss.instance, &account)
            }
        };
        self.reason(ReasonKind::NoPermission, miss.instance, message, Vec::new())
    }

    fn near_miss(&self, miss: &Miss, is_nearest: bool) -> Reason {
        let (narrator, sources) = (self.narrator(miss.instance, miss.action), &self.context.game.program.sources);
        let (mut needs, mut account) = (Vec::new(), Account::default());
        needs.extend(miss.is_dormant.then(|| "its card to be in play".to_owned()));
        needs.extend(miss.is_for_effects.then(|| "an effect, not a choice".to_owned()));
        for test in &miss.lacks {
            needs.push(narrator.parameter_needed(test).unwrap_or_else(|| format!("`{}`", sources.quote(test.span))));
            account.add(narrator.account(test));
        }
        let title = match self.rule(miss.instance).name() {
            Some(_) => format!(", {},", self.title(miss.instance)),
            None => self.origin(miss.instance).map(|origin| format!(" {origin}")).unwrap_or_default(),
        };
        let opening = if is_nearest { "nothing permits it. The nearest permission" } else { "another permission" };
        let facts = if account.facts.is_empty() { String::new() } else { format!(": {}", account.facts.join("; ")) };
        self.reason(
            ReasonKind::NoPermission,
            miss.instance,
            format!("{opening}{title} needs {}{facts}", list(needs, "and")),
            account.details,
        )
    }
}
