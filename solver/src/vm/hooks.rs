//! Tells those who watch a game what it is doing. Nothing here changes its course, counts as work or can fail it.

use cardlaw_lang::ids::*;
use cardlaw_lang::program::*;
use cardlaw_lang::value::Value;

use crate::compile::Hook;
use crate::state::{Action, Entry, Logged, Operation, Said, State};
use crate::vm::{EvalContext, Game, Machine};

/// Reads the rules as they are written, to work out what a seat may be told. It may change only what the seats know.
pub trait Observer {
    fn before_decision(&self, _: &mut State, _: Action) {}

    /// The innermost frame is about to run this step, and would go on from there if it were copied now.
    fn before_step(&self, game: &Game, state: &mut State, step: &Step);

    /// The last link of an operation is about to meet its rules, replacements and `before` triggers.
    fn before_rules(&self, _: &Game, _: &State, _: &Operation) {}

    /// An operation is about to meet its `after` triggers, in the world of this context.
    fn before_triggers(&self, _: EvalContext, _: &State, _: &Operation) {}

    /// The log has gained an entry, at this place.
    fn after_entry(&self, _: &Game, _: &State, _at: usize, _: &Logged) {}

    /// The cards lie in this order, from the top down. The generator has moved on as for so many.
    fn after_shuffle(&self, _: &Game, _cards: &[Value], _size: usize) {}

    /// A fraction of a zone has come to so many cards.
    fn after_fraction(&self, _depth: usize) {}

    fn after_random_pick(&self, _: &Game, _: ItemId) {}

    /// The values in a text, which reads the arguments of an action or else the names of the innermost frame.
    fn said(&self, _: &Game, _: &State, _: &Template, _: Option<&Action>) -> Vec<Said> {
        Vec::new()
    }

    /// `action` is the link of the operation that the counter's pattern is about.
    fn before_count(&self, _: &Game, _: &mut State, _: CounterId, _action: &Action, _: &Operation) {}

    /// `values` say how many items the sentence creates, and of which card. This one has not yet arrived in `zone`.
    fn after_creation(&self, _: &Game, _: &mut State, _: ItemId, _values: &[&Expr], _zone: ZoneId) {}

    /// Who is told by a `tell`, `warn` or `fail` of the innermost frame, and what.
    fn words(&self, _: &Game, _: &State, _: &Step) -> Option<(Seats, String)> {
        None
    }
}

impl Machine<'_> {
    #[inline(never)]
    pub(super) fn hook(&mut self, hook: &Hook) {
        let (game, Some(observer)) = (self.game, self.observer) else { return };
        match *hook {
            // A scenario's `given` is no step of a body.
            Hook::Step(at, label) if let Some((step, _)) = self.body().steps.get(at) => {
                self.frame_mut().resume = label.0;
                observer.before_step(game, self.state, step);
            }
            Hook::Step(..) => {}
            Hook::Attempt(ref site) => observer.before_rules(game, self.state, &self.operation(site)),
            Hook::Announce(ref site) => observer.before_triggers(self.context(), self.state, &self.operation(site)),
            Hook::Counting(counter, level, ref site) => {
                let operation = self.operation(site);
                observer.before_count(game, self.state, counter, &operation.chain[level], &operation);
            }
            Hook::Did(ref site) => {
                let operation = self.operation(site);
                self.log_deed(&operation, |performed, _| Entry::Did(performed));
                if let (OperationId::PICK, Some(card), Some(knowledge)) = (
                    operation.current().operation,
                    operation.current().arguments[parameter::CARD].item(),
                    &mut self.state.knowledge,
                ) {
                    knowledge.note_pick(card, self.state.world.now());
                }
            }
            Hook::Dealt { count, from } => {
                let (count, from) = (self.get(count).count(), self.get(from));
                self.note(|_| Entry::Dealt { count, from });
            }
            Hook::Tell(at) => {
                let (step, _) = &self.body().steps[at];
                self.log_to(|state| {
                    let (audience, text) = observer.words(game, state, step).unwrap_or_default();
                    (audience, if matches!(step, Step::Warn(_)) { Entry::Warning(text) } else { Entry::Told(text) })
                });
            }
        }
    }
}
