//! What each operation does to the cards that it is given, for a game in which cards that move are new objects.

use cardlaw_lang::ids::*;
use cardlaw_lang::program::*;

/// Each field has a bit for each parameter.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Handling {
    pub changed: u32,
    pub moved: u32,
}

pub fn handlings(Program { schema, code, .. }: &Program) -> List<OperationId, Handling> {
    let mut known: List<OperationId, Handling> = schema.operations.ids().map(|_| Handling::default()).collect();
    let mut is_settled = !schema.has_new_objects;
    // Operations may run one another in a circle.
    while !std::mem::replace(&mut is_settled, true) {
        for id in schema.operations.ids() {
            let found = handling(code, &known, id);
            is_settled &= std::mem::replace(&mut known[id], found) == found;
        }
    }
    known
}

fn handling(code: &Code, known: &List<OperationId, Handling>, id: OperationId) -> Handling {
    let bit = |value: &Expr| value.as_register().map_or(0, Register::bit);
    let passed_on = |operation: OperationId, arguments: &[Expr]| {
        let through = |mask: u32| {
            (0..arguments.len()).filter(|at| mask >> at & 1 == 1).fold(0, |all, at| all | bit(&arguments[at]))
        };
        Handling { changed: through(known[operation].changed), moved: through(known[operation].moved) }
    };
    let of_step = |step: &Step| match step {
        Step::Perform(call) => passed_on(call.operation, &call.arguments),
        Step::Assign(Assignment { target: Target::Property(_, holder), .. }) | Step::Renew(holder) => {
            Handling { changed: bit(holder), moved: 0 }
        }
        _ => Handling::default(),
    };

    let card = 1 << parameter::CARD;
    let mut found = match &code.acts[id] {
        _ if id == OperationId::MOVE => Handling { changed: card, moved: card },
        _ if id == OperationId::FIND => Handling { changed: card, moved: 0 },
        Act::Use => Handling { changed: card, moved: 0 },
        Act::Shortcut { operation, arguments } => passed_on(*operation, arguments),
        Act::Body(body) => code.bodies[*body]
            .steps
            .iter()
            .map(|(step, _)| of_step(step))
            .fold(Handling::default(), |a, b| Handling { changed: a.changed | b.changed, moved: a.moved | b.moved }),
        _ => Handling::default(),
    };
    if let Some(affected) = &code.affects[id] {
        found.changed = affected.registers();
    }
    // Whoever acts is nearly always charged or rewarded, which is not what the operation is for.
    found.changed &= (Register::LISTENER.bit() - 1) & !(1 << parameter::ORIGINATOR);
    found
}
