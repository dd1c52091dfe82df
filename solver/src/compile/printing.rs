//! A game's routines as text, for whoever works on the compiler.

use cardlaw_lang::ids::*;
use cardlaw_lang::program::{Act, Home, Rule, RuleKind, Sort};
use cardlaw_lang::value::Value;

use super::{Library, Op, Routine, Turn};
use crate::state::{Start, Task};

/// One routine, as it runs when nobody is watching.
#[derive(Clone, Debug)]
pub struct PrintedRoutine {
    pub title: String,
    /// The slots that start with a value, which the constants do.
    pub slots: Vec<String>,
    pub instructions: Vec<String>,
}

impl Library<'_> {
    /// The routines of the phases as the first seat meets them, and of the operations, bodies, formulas, functions and the rules
    /// that come and go.
    pub fn printed_routines(self, players: usize) -> Vec<PrintedRoutine> {
        let (game, schema, code) = (self.tables, self.tables.schema(), self.tables.code());
        let mut routines = Vec::new();
        let mut add = |title: String, routine: &Routine| routines.push(self.print(title, routine));
        for state in schema.states.ids() {
            let (phase, flow) =
                (schema.states.name(state), self.flow(Turn { phase: state, players, deciding: Seat(0) }));
            add(format!("transitions and moves in {phase}"), flow);
            for exit in game.exits(state).filter(|_| game.phases_hold) {
                let title = format!("transition from {phase} to {}", schema.states.name(exit.to));
                add(title, self.task(Task::Transition(state, exit.to)));
            }
            for op in flow.plain.ops.iter().filter(|_| game.phases_hold) {
                if let Op::NextOffer { operation } = *op {
                    let title = format!("operation {} in {phase}", schema.operations.name(operation));
                    add(title, self.task(Task::Move(operation, state)));
                }
            }
        }
        for operation in schema.operations.ids() {
            let is_chosen = operation.belongs_to_effects() || !game.phases_hold && game.offered.contains(&operation);
            let starts = [(Start::Chosen, "a move", is_chosen), (Start::Step, "a step", true)];
            for (start, words, _) in starts.into_iter().filter(|(.., is_used)| *is_used) {
                let title = format!("operation {} as {words}", schema.operations.name(operation));
                add(title, self.task(Task::Operation(operation, start)));
            }
        }
        for (id, body) in code.bodies.iter().filter(|(_, body)| !body.steps.is_empty()) {
            let own = schema.operations.ids().find(|&own| matches!(code.acts[own], Act::Body(body) if body == id));
            let name =
                own.map_or_else(|| game.quote_with_place(body.span), |own| schema.operations.name(own).to_owned());
            add(format!("body of {name}"), self.body(id));
        }
        for (id, property) in schema.properties.iter() {
            self.formula(id).into_iter().for_each(|routine| add(format!("formula of {}", property.name), routine));
        }
        for id in schema.functions.ids() {
            add(format!("function {}", schema.functions.name(id)), self.function(id));
        }
        for (id, rule) in code.rules.iter().filter(|(_, rule)| is_tested_alone(rule)) {
            add(format!("test of {}", game.quote_with_place(rule.span)), self.rule(id));
        }
        routines
    }

    fn print(self, title: String, routine: &Routine) -> PrintedRoutine {
        let slot = |(at, value): (usize, &Value)| match value.number() {
            _ if value.is_empty() => None,
            // Only a mask of candidates comes to so much.
            Some(number) if number.unsigned_abs() >= 1 << 20 => Some(format!("r{at} = {number:#x}")),
            _ => Some(format!("r{at} = {}", self.tables.schema().show(*value, Sort::Any))),
        };
        PrintedRoutine {
            title,
            slots: routine.initial.iter().enumerate().filter_map(slot).collect(),
            instructions: routine.plain.ops.iter().map(|op| format!("{op:?}")).collect(),
        }
    }
}

/// The game's other rules are compiled into the routines that they have a say in.
fn is_tested_alone(rule: &Rule) -> bool {
    matches!(rule.home, Home::Card(..) | Home::Added(_))
        || matches!(rule.kind, RuleKind::Check(_) | RuleKind::Continuous(_))
}
