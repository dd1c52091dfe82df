//! `=`, `+=` and `-=`.

use cardlaw_lang::ids::*;
use cardlaw_lang::limits;
use cardlaw_lang::program::*;
use cardlaw_lang::source::Span;
use cardlaw_lang::value::{Arithmetic, Value};

use super::{Ending, Frame, Lack, Machine, Paying, Task};
use crate::eval::Compiled;
use crate::log::Entry;

/// Shorter lists are not worth adding up.
const LONG_LIST: usize = 100;

impl Machine<'_> {
    /// A scenario's `given X = …`, which stands in no effect.
    pub fn assign_given(&mut self, assignment: &Assignment, span: Span) {
        self.push_frame(BodyId::NOTHING, [Value::EMPTY; _], None, Default::default());
        if let Some(Task::Effect(mut frame)) = self.state.tasks.pop() {
            self.assign(&mut frame, assignment, &self.game.compile_assignment(assignment), span);
            self.run_effect(frame);
        }
    }

    pub(super) fn assign(
        &mut self,
        frame: &mut Frame,
        Assignment { target, change, value }: &Assignment,
        operands: &[Compiled],
        span: Span,
    ) {
        if value.ty.list {
            return self.assign_list(frame, target, *change, value);
        }
        let (game, eval) = (self.game, self.eval(frame));
        let holder = operands.get(1).map_or(Value::EMPTY, |holder| holder.value(&eval));
        let mut value = operands[0].value(&eval);
        if let Some(change) = change {
            let old = match target {
                _ if value.is_empty() => return frame.done = false,
                Target::Property(property, _) => self.state.world.property(game, *property, holder),
                Target::Variable(variable) => {
                    eval.value(&Expr { kind: ExprKind::Variable(*variable), ty: Type::NUMBER, span })
                }
                _ => Value::EMPTY,
            };
            value = eval.arithmetic(*change, old, value, span);
        }
        match *target {
            _ if self.meter.has_failed() => {}
            Target::Variable(variable) => self.store(frame, variable, &[value]),
            Target::ActivePlayer | Target::ActivePlayerOutOfTurn | Target::DecidingPlayer => {
                let seat = value.seat().filter(|seat| seat.index() < self.state.world.players);
                frame.done = seat.is_some();
                match (seat, target) {
                    (Some(seat), Target::ActivePlayer) => self.start_turn(seat, true),
                    (Some(seat), Target::ActivePlayerOutOfTurn) => self.start_turn(seat, false),
                    (Some(seat), _) => self.state.world.hand_to(game, seat),
                    (None, _) => {}
                }
            }
            Target::Aspect(..) => {}
            Target::Property(property, _) => {
                let (wanted, value) = (value, game.schema().properties[property].nearest(value));
                if wanted != value && frame.paying != Paying::No {
                    self.fall_short(Lack::Range {
                        property,
                        holder,
                        from: self.state.world.property(game, property, holder),
                        to: wanted,
                    });
                }
                // A standard bundle's own book-keeping shows on the table, and would only crowd the log.
                let is_news = self.log.is_some()
                    && (!holder.is_empty() || game.program.is_own(span))
                    && self.state.world.property(game, property, holder) != value;
                frame.done = self.state.world.set_property(game, property, holder, value);
                if matches!(property, PropertyId::HAS_WON | PropertyId::HAS_LOST) {
                    self.state.fates_changed = true;
                    self.state.ending = Some(Ending::Fate(frame.rule.map(|instance| instance.rule), span));
                }

                // That a secret changed at all is part of it, so only those who can read it are told.
                let is_set = frame.done;
                frame.done &= wanted == value;
                if is_set && is_news {
                    self.confide(|state| {
                        let entry = Entry::Set { property, holder, value, seen_by: state.witnesses_of(game, &[value]) };
                        (state.readers(game, property, holder) & state.witnesses_of(game, &[holder]), entry)
                    });
                }
            }
        }
    }

    fn assign_list(&mut self, frame: &mut Frame, target: &Target, change: Option<Arithmetic>, value: &Expr) {
        let elements = self.gather(frame, value);
        frame.done |= matches!(target, Target::Property(..));
        let list = match target {
            Target::Variable(Variable::List(slot)) => Some(self.list_mut(frame, *slot)),
            Target::Property(property, holder) => {
                let holder = self.eval(frame).value(holder);
                self.state.world.list_property_mut(self.game, *property, holder)
            }
            _ => None,
        };
        match (list, change) {
            (Some(list), None) => list.clone_from(&elements),
            (Some(list), Some(Arithmetic::Add)) => list.extend(&elements),
            (Some(list), Some(_)) => list.retain(|element| !elements.contains(element)),
            (None, _) => frame.done = false,
        }
        // A list that doubles in a loop must run out of work before it runs out of memory.
        self.meter.spend(4 * elements.len() as u64, value.span);
        if matches!(target, Target::Property(..)) && elements.len() > LONG_LIST {
            self.meter.bound(
                self.state.world.lists.iter().map(Vec::len).sum(),
                limits::VALUES,
                "elements in list properties",
                value.span,
            );
        }
        self.solver.spare_list = elements;
    }
}
