//! Where a player says which of several replacements or triggers comes next.

use cardlaw_lang::english::list;
use cardlaw_lang::ids::*;
use cardlaw_lang::program::Step;
use cardlaw_lang::program::*;
use cardlaw_lang::value::Value;

use crate::state::{Action, Asking, Circumstances, Entry, Firing, Operation, Question};
use crate::vm::Machine;

impl Machine<'_> {
    /// Starts the trigger that has waited longest. Those that go on the stack go together: the active player's first,
    /// and each player's in the order that they choose. Gives whether any was waiting.
    #[inline(always)]
    pub(super) fn start_waiting_trigger(&mut self) -> bool {
        let Some(first) = self.state.waiting.front() else { return false };
        let is_stepped = self.step_of(first).is_some();
        let goes_on_stack = self.game.schema().stack.is_some() && !is_stepped && self.pushes(first);
        let next = if goes_on_stack {
            self.next_for_stack().and_then(|at| self.state.waiting.remove(at))
        } else {
            self.state.waiting.pop_front()
        };
        match next {
            Some(firing) if is_stepped => self.take_step(firing),
            Some(firing) => self.fire(&firing),
            None => {}
        }
        true
    }

    #[inline]
    fn step_of(&self, firing: &Firing) -> Option<i64> {
        self.game.code().rules[firing.instance.rule].step
    }

    fn pushes(&self, firing: &Firing) -> bool {
        self.context().body_behind(firing.instance).pushes
    }

    /// Whether two triggers of one card may stop short of the stack, and differ only in names that they never read. They
    /// do that to let only the first through, which is then the same whichever it is.
    fn differ_idly(&self, a: &Firing, b: &Firing) -> bool {
        let read = |(step, _): &(Step, _)| match step {
            Step::AddRule(_) | Step::Stash { .. } => u32::MAX,
            _ => step.values().into_iter().chain(step.told_values()).fold(0, |all, value| all | value.registers()),
        };
        let steps = &self.context().body_behind(a.instance).steps;
        let reads = steps.iter().map(read).fold(Register::ACTOR.bit() | Register::THIS.bit(), |all, own| all | own);
        let mut ends = steps.iter().filter(|(step, _)| matches!(step, Step::Return(_) | Step::Push { .. }));
        matches!(ends.next(), Some((Step::Return(_), _)))
            && !a.registers[Register::THIS.index()].is_empty()
            && (0..a.registers.len()).all(|at| reads >> at & 1 == 0 || a.registers[at] == b.registers[at])
    }

    #[inline(never)]
    fn next_for_stack(&mut self) -> Option<usize> {
        let (world, waiting) = (&self.state.world, &self.state.waiting);
        let of_seat = |seat: Seat| {
            let is_own = |&at: &usize| {
                self.pushes(&waiting[at])
                    && self.step_of(&waiting[at]).is_none()
                    && waiting[at].registers[Register::ACTOR.index()] == seat.into()
            };
            Some((seat, (0..waiting.len()).filter(is_own).collect::<Vec<_>>())).filter(|(_, own)| !own.is_empty())
        };
        let Some((seat, own)) = world.round(world.active(), world.is_reversed()).find_map(of_seat) else {
            return Some(0);
        };
        let firings: Vec<Firing> = own.iter().map(|&at| waiting[at].clone()).collect();
        Some(own[self.order(seat, &firings, "the trigger that goes on the stack next")?])
    }

    /// Which of `firings` comes next. Gives nothing if `seat` has to be asked; call it again after the answer.
    pub(super) fn order(&mut self, seat: Seat, firings: &[Firing], what: &str) -> Option<usize> {
        let answer = self.state.ordered.take();
        let is_alike = |a: &Firing, b: &Firing| {
            (a.instance.rule, &a.kept) == (b.instance.rule, &b.kept)
                && (a.registers == b.registers || self.game.schema().has_new_objects && self.differ_idly(a, b))
        };
        let mut distinct: Vec<usize> = Vec::new();
        for (at, firing) in firings.iter().enumerate() {
            if !distinct.iter().any(|&known| is_alike(&firings[known], firing)) {
                distinct.push(at);
            }
        }
        if let [only] = distinct[..] {
            return Some(only);
        }
        let choices: Vec<&Firing> = distinct.iter().map(|&at| &firings[at]).collect();
        let handles = self.handles(seat, &choices);
        if let Some(chosen) = handles.iter().position(|&handle| Some(handle) == answer) {
            return Some(distinct[chosen]);
        }
        let describe = |(firing, handle): (&&Firing, &Value)| {
            let is_known = self.state.witnesses_of(self.game, &[firing.registers[Register::THIS.index()]]).has(seat);
            let rule = if is_known {
                self.game.describe_sentence(self.game.code().rules[firing.instance.rule].span)
            } else {
                "a rule on a hidden card".to_owned()
            };
            format!("{} for {rule}", self.game.schema().show(*handle, Sort::Any))
        };
        let prompt = self.log.is_some().then(|| match handles[0].number() {
            Some(_) => format!("pick {what}: {}", list(choices.iter().zip(&handles).map(describe), "or")),
            None => format!("pick {what}"),
        });
        self.ask(seat, Question { prompt, ..Question::new(Asking::Order, handles, Default::default()) });
        None
    }

    /// What each is picked by: its card, its rule's name, the card that its event is about, or else a number.
    fn handles(&self, seat: Seat, firings: &[&Firing]) -> Vec<Value> {
        let (game, schema) = (self.game, self.game.schema());
        let is_seen = |value: &Value| self.state.witnesses_of(game, &[*value]).has(seat);
        let card = |firing: &Firing| Some(firing.registers[Register::THIS.index()]).filter(is_seen);
        let name = |firing: &Firing| {
            let name = card(firing).and(game.code().rules[firing.instance.rule].name());
            Value::from(name.and_then(|name| schema.texts.find(schema.rule_names.name(name))))
        };
        let subject = |firing: &Firing| {
            Value::from(
                firing.registers[..Register::THIS.index()]
                    .iter()
                    .copied()
                    .find(|value| value.item().is_some())
                    .filter(is_seen),
            )
        };
        let ways: [&dyn Fn(&Firing) -> Value; 4] = [
            &|firing| Value::from(card(firing)).or(name(firing)),
            &|firing| name(firing).or(card(firing).into()),
            &subject,
            &|firing| Value::from(card(firing)).or(subject(firing)),
        ];
        // A card as it was lies nowhere, so a move has only its name to tell it by.
        let reads_alike = |a: Value, b: Value| {
            let is_past = |item| self.state.world.past(item).is_some();
            let are_namesakes = |(a, b)| (is_past(a) || is_past(b)) && schema.card_of(a) == schema.card_of(b);
            a == b || a.item().zip(b.item()).is_some_and(are_namesakes)
        };
        let tells_apart = |handles: &Vec<Value>| {
            let is_own = |at: usize| handles[..at].iter().all(|&earlier| !reads_alike(earlier, handles[at]));
            (0..handles.len()).all(|at| !handles[at].is_empty() && is_own(at))
        };
        let named = ways.iter().map(|way| firings.iter().map(|firing| way(firing)).collect()).find(tells_apart);
        named.unwrap_or_else(|| (1..=firings.len()).map(Value::from_count).collect())
    }

    #[cold]
    pub(super) fn take_order(&mut self, answer: Action) {
        self.close_question();
        self.state.ordered = Some(answer.arguments[parameter::CARD]);
        let operation =
            Operation { chain: [answer][..].into(), cause: Cause::Choice, circumstances: Circumstances::default() };
        self.log_deed(&operation, |performed, _| Entry::Did(performed));
    }
}
