//! Which continuous effects could depend on which.

use cardlaw_lang::ids::*;
use cardlaw_lang::program::*;

/// What each continuous effect could read and write. Most pairs cannot touch each other, and need no trying.
#[derive(Debug, Default)]
pub struct Footprints {
    /// An effect that asks what is possible could read anything, and has `None`.
    reads: List<ContinuousId, Option<Vec<Aspect>>>,
    pub writes: List<ContinuousId, Vec<(LayerId, Aspect)>>,
    /// What any of them writes, with no repeats.
    pub all_writes: Vec<(LayerId, Aspect)>,
    /// Whether each reads `this`. Those that do not are alike on all the cards of one owner.
    pub reads_this: List<ContinuousId, bool>,
}

/// The expressions, and the formulas, functions and facts that they lead to.
fn reached<'a>(code: &'a Code, values: Vec<&'a Expr>) -> Vec<&'a Expr> {
    let mut parts = code.reached(values);
    let reads_facts = |part: &&Expr| {
        matches!(
            part.kind,
            ExprKind::Related(..) | ExprKind::Binary(Binary::HasType, _) | ExprKind::Unary(Unary::Types, _)
        )
    };
    if parts.iter().any(reads_facts) {
        parts.extend(code.reached(code.logic.clauses.values().map(|clause| &clause.body).collect()));
    }
    parts
}

impl Footprints {
    pub fn new(Program { code, .. }: &Program) -> Footprints {
        let mut footprints = Footprints::default();
        let mut conditions: List<ContinuousId, Vec<&Expr>> = code.continuous.ids().map(|_| Vec::new()).collect();
        for rule in code.rules.values() {
            if let RuleKind::Continuous(id) = rule.kind {
                conditions[id].push(&rule.about);
            }
        }
        for (id, Continuous { subjects, parts }) in code.continuous.iter() {
            let mut values = std::mem::take(&mut conditions[id]);
            values.extend(subjects);
            let mut writes = Vec::new();
            for (layer, (step, _)) in
                parts.iter().flat_map(|&(layer, body)| code.bodies[body].steps.iter().map(move |step| (layer, step)))
            {
                if let Step::Assign(Assignment { value, .. }) | Step::JumpUnless(value, _) = step {
                    values.push(value);
                }
                if let Step::Assign(Assignment { target: Target::Aspect(aspect, holder), .. }) = step {
                    values.push(holder);
                    writes.push((layer, *aspect));
                }
            }
            footprints.reads_this.push(values.iter().any(|value| value.registers() & Register::THIS.bit() != 0));
            let parts = reached(code, values);
            let aspect = |part: &&Expr| match part.kind {
                ExprKind::Stored(id, _) | ExprKind::Computed(id, _) => Some(Aspect::Property(id)),
                ExprKind::Binary(Binary::HasType, _) | ExprKind::Unary(Unary::Types, _) => Some(Aspect::Types),
                _ => None,
            };
            let implied = [Aspect::Rules, Aspect::Wording, Aspect::Controller, Aspect::Gifts];
            let asks = parts.iter().any(|part| matches!(part.kind, ExprKind::Possible(..)));
            footprints.reads.push((!asks).then(|| parts.iter().filter_map(aspect).chain(implied).collect()));
            for write in &writes {
                if !footprints.all_writes.contains(write) {
                    footprints.all_writes.push(*write);
                }
            }
            footprints.writes.push(writes);
        }
        footprints
    }

    pub fn gives_text(&self, effect: ContinuousId, layer: LayerId) -> bool {
        [Aspect::Face, Aspect::Gifts].iter().any(|&aspect| self.writes[effect].contains(&(layer, aspect)))
    }

    pub fn may_read_any(&self, layer: LayerId, reader: ContinuousId, writes: &[(LayerId, Aspect)]) -> bool {
        let is_read = |aspect: &Aspect| {
            *aspect == Aspect::Face || self.reads[reader].as_ref().is_none_or(|reads| reads.contains(aspect))
        };
        writes.iter().any(|(own, aspect)| *own == layer && is_read(aspect))
    }
}
