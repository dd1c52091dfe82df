//! Each change to a value: when, by how much, and what brought it about.

use cardlaw_lang::english::{Standing, a, list};
use cardlaw_lang::program::*;
use cardlaw_lang::value::Value;

use super::inquiry::Change;
use super::{Happening, Historian};
use crate::explain::Reader;
use crate::explain::telling::shift;
use crate::state::Entry;
use crate::vm::Meter;
use crate::watch::Evaluator;
use crate::watch::phrasing::Phraser;

/// Of more changes than this, only the latest are told.
const MOST_CHANGES: usize = 1_000;
/// How many causes a change is given.
const MOST_CAUSES: usize = 3;

impl Historian<'_> {
    pub(super) fn changes(&self, value: &Expr) -> Vec<Happening> {
        let (meter, changes) = (Meter::default(), &self.found.changes);
        let sight = &Reader::new(self.position, self.seat).sight(self.position.context(&meter));
        let eval = &Evaluator::new(sight.context);
        let phraser = Phraser::new(sight, eval, None);
        let mut story: Vec<Happening> = changes[changes.len().saturating_sub(MOST_CHANGES)..]
            .iter()
            .map(|change| self.change(value, phraser, eval, change))
            .collect();
        if changes.len() > MOST_CHANGES {
            story.insert(0, super::undated(&format!("{} earlier changes are left out", changes.len() - MOST_CHANGES)));
        }
        story
    }

    fn change(
        &self,
        value: &Expr,
        phraser: Phraser,
        eval: &Evaluator,
        &Change { at, ref from, ref to }: &Change,
    ) -> Happening {
        let (teller, game) = (self.teller, self.teller.game);
        let (property, holder) = match &value.kind {
            ExprKind::Stored(id, holder) | ExprKind::Computed(id, holder) => (Some(*id), eval.value(holder)),
            _ => (None, Value::EMPTY),
        };
        let shown = |own: Value| {
            let rounded = property.and_then(|id| game.schema().properties[id].rounded(own));
            rounded.unwrap_or_else(|| game.term(own, value.ty.sort, None))
        };
        let all = |values: &[Value]| {
            if values.is_empty() { "nothing".to_owned() } else { list(values.iter().copied().map(shown), "and") }
        };
        let only_in = |one: &[Value], other: &[Value]| -> Vec<String> {
            one.iter().filter(|own| !other.contains(own)).map(|&own| shown(own)).collect()
        };
        let (gained, lost) = (only_in(to, from), only_in(from, to));
        let turn = |subject: String, verbs: [&str; 2], name: &dyn Fn(&str) -> String| {
            let parts = verbs.into_iter().zip([&gained, &lost]).filter(|(_, names)| !names.is_empty());
            let parts = parts.map(|(verb, names)| format!("{verb} {}", list(names.iter().map(|own| name(own)), "and")));
            format!(
                "{subject} {}",
                Some(list(parts, "and"))
                    .filter(|parts| !parts.is_empty())
                    .unwrap_or_else(|| format!("become {}", all(to)))
            )
        };
        let words = match (&value.kind, property) {
            (ExprKind::Unary(Unary::Types, card), _) => turn(phraser.phrase(card), ["becomes", "stops being"], &a),
            (ExprKind::Global(Global::Stack), _) => turn("the stack".to_owned(), ["gains", "loses"], &str::to_owned),
            _ if value.ty.list => turn(phraser.noun(value), ["gain", "lose"], &str::to_owned),
            (_, Some(id)) if value.ty == Type::BOOLEAN => {
                let standing = if to[0] == Value::TRUE { Standing::Begins } else { Standing::Ends };
                let name = (!holder.is_empty()).then(|| game.term(holder, Sort::Any, None));
                game.schema().properties[id].claim().about(name.as_deref(), standing)
            }
            _ if value.ty == Type::BOOLEAN => format!("now {}", phraser.clause(value, to[0] == Value::TRUE)),
            _ => shift(&phraser.noun(value), [from[0], to[0]], shown),
        };
        let grounds = match teller.entry(at) {
            _ if !teller.is_seen(at) => {
                return Happening { change: Some([all(from), all(to)]), ..self.dated(at, &words) };
            }
            Entry::Set { property: own, holder: whose, .. } | Entry::SetList { property: own, holder: whose, .. }
                if (Some(*own), *whose) == (property, holder) =>
            {
                teller.own_reason(at).unwrap_or_else(|| self.because(at, MOST_CAUSES))
            }
            _ if let Some(reason) = teller.own_reason(at).filter(|_| teller.is_silent(at)) => reason,
            _ if teller.is_silent(at) && !self.because(at, 1).is_empty() => self.because(at, MOST_CAUSES),
            Entry::Decision(_) => String::new(),
            _ => format!(" as {}{}", teller.clause(at), self.because(at, MOST_CAUSES - 1)),
        };
        Happening { change: Some([all(from), all(to)]), ..self.traced(at, &(words + &grounds)) }
    }
}
