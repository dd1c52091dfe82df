//! When nothing permits a move: the permissions that come nearest, and what each lacks.

use cardlaw_lang::english::list;
use cardlaw_lang::program::*;

use super::facts::Account;
use super::{Explainer, Reason, ReasonKind};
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
    // A permission that a card gives for itself is no help to another card.
    let is_for_another = |miss: &Miss| {
        miss.lacks
            .iter()
            .any(|test| super::facts::is_plain_argument(test) && test.registers() & Register::THIS.bit() != 0)
    };
    misses.sort_by_key(|miss| (is_for_another(miss), miss.distance()));
    let for_this_move = misses.iter().filter(|miss| !is_for_another(miss)).count();
    misses.truncate(for_this_move.max(1));
    misses
}

/// How many conditions the nearest permission lacks.
pub fn fewest_lacking(sight: &Sight, chain: &[Action]) -> usize {
    misses(sight, chain).first().map_or(usize::MAX, Miss::distance)
}

impl Explainer<'_> {
    pub(super) fn near_permissions(&self, chain: &[Action]) -> Vec<Reason> {
        let misses = misses(self.sight, chain);
        let mut reasons: Vec<Reason> =
            misses.iter().take(MOST_SHOWN).enumerate().map(|(rank, miss)| self.near_miss(miss, rank == 0)).collect();
        if reasons.is_empty() {
            let schema = self.context.game.schema();
            let operations =
                list(chain.iter().map(|action| format!("`{}`", schema.operations.name(action.operation))), "or");
            reasons.push(Reason::plain(
                ReasonKind::NoPermission,
                format!("nothing permits it: no rule in force says that {operations} is allowed"),
            ));
        }
        reasons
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
        let title = self.title(miss.instance);
        let title = title.strip_prefix("a permission").map_or_else(|| format!(", {title},"), str::to_owned);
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
