//! What becomes of triggers between matching and running: rules stop or double them, and `one or more` makes one of many.

use cardlaw_lang::program::*;
use cardlaw_lang::value::Value;

use super::EvalContext;
use crate::state::{Action, Firing, Instance, Source};
use crate::tables::Role;

/// A trigger, and how many times it is to run.
pub(super) type Counted = (Firing, usize);

impl<'a> EvalContext<'a> {
    pub(super) fn body_behind(self, instance: Instance) -> &'a Body {
        let code = self.game.code();
        &code.bodies[code.body_of_rule(instance.rule).unwrap_or(cardlaw_lang::ids::BodyId::NOTHING)]
    }

    /// Gives an event's triggers what they have to know of it, and drops those that a rule stops.
    pub(super) fn shape(self, chain: &[Action], cause: Cause, firings: Vec<Firing>) -> Vec<Counted> {
        let shape = |mut firing: Firing| {
            let body = self.body_behind(firing.instance);
            if let Some(list) = body.event.filter(|_| body.pushes) {
                let whole = chain[..chain.len() - 1].iter().copied().chain(self.chain(chain[chain.len() - 1]));
                *firing.list_mut(list) = whole.flat_map(|link| link.row()).collect();
            }
            if let Some((register, list)) = body.group {
                let member = firing.registers[register.index()];
                *firing.list_mut(list) = vec![member];
            }
            let times = self.times(chain, cause, firing.instance);
            (times > 0).then_some((firing, times))
        };
        firings.into_iter().filter_map(shape).collect()
    }

    fn times(self, chain: &[Action], cause: Cause, trigger: Instance) -> usize {
        let (rules, mut times) = (&self.game.code().rules, Some(1));
        let (Source::Card(listener), Some(Timing::After | Timing::Before)) =
            (trigger.source, rules[trigger.rule].timing())
        else {
            return 1;
        };
        for link in chain.iter().filter(|link| self.game.rules.bucket(link.operation, Role::Triggering).is_used) {
            let given: Vec<Value> = link.arguments.into_iter().chain([listener.into()]).collect();
            let mut weigh = |instance: Instance| {
                let rule = &rules[instance.rule];
                if rule.cause.is_none_or(|own| own == cause)
                    && self.call_rule(instance, &given, |lanes, _| lanes.bits() == 1)
                {
                    times = times.filter(|_| rule.kind == RuleKind::Triggering(true)).map(|times| times + 1);
                }
            };
            self.in_force(link.operation, Role::Triggering, &mut weigh);
            link.items().for_each(|item| self.about_itself(item, link.operation, Role::Triggering, &mut weigh));
        }
        times.unwrap_or(0)
    }

    /// Leaves each `one or more` trigger with the first of a batch's events that sets it off, and gives it all their cards.
    pub(super) fn group(self, events: &mut [Vec<Counted>]) {
        let mut firsts: Vec<(Instance, usize, usize)> = Vec::new();
        for event in 0..events.len() {
            for (firing, times) in std::mem::take(&mut events[event]) {
                let (instance, is_grouped) = (firing.instance, self.game.code().rules[firing.instance.rule].is_grouped);
                // A card may have gained one text twice, and then one event sets off both.
                let is_first = |&&(own, earlier, _): &&(Instance, usize, usize)| own == instance && earlier < event;
                if !is_grouped || !firsts.iter().any(|first| is_first(&first)) {
                    firsts.extend(is_grouped.then_some((instance, event, events[event].len())));
                    events[event].push((firing, times));
                    continue;
                }
                for &(_, earlier, at) in firsts.iter().filter(is_first) {
                    let (first, most) = &mut events[earlier][at];
                    *most = times.max(*most);
                    if let Some((register, list)) = self.body_behind(instance).group {
                        let (members, member) = (first.list_mut(list), firing.registers[register.index()]);
                        members.extend(Some(member).filter(|member| !members.contains(member)));
                    }
                }
            }
        }
    }
}

pub(super) fn repeated(counted: Vec<Counted>) -> Vec<Firing> {
    counted.into_iter().flat_map(|(firing, times)| std::iter::repeat_n(firing, times)).collect()
}
