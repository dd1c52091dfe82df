//! The running totals of a part-made set, and what they rule out.

use cardlaw_lang::program::SetDemand;
use cardlaw_lang::value::Value;

use crate::compile::{Aggregate, Amount, SetSearch, Test};
use crate::state::{FIRST_OWN_LIST, State};
use crate::vm::EvalContext;

/// The least and the most that a number can come to.
type Bounds = (i128, i128);

/// No number reaches this, and so it stands for the least or greatest of no numbers.
const BEYOND: i128 = 1 << 100;

/// What the candidates add to one total.
struct Column {
    aggregate: Aggregate,
    /// If not, some candidate gives it no number, and nothing is known of it.
    is_usable: bool,
    /// Of a sum, what the smallest so many candidates add.
    least_sums: Vec<i128>,
    extremes: Bounds,
}

pub struct Totals<'a> {
    test: &'a Test,
    fixed: Vec<Value>,
    columns: Vec<Column>,
    /// By candidate, what it adds to each total. For `Distinct` that is a bit for its value.
    terms: Vec<i128>,
    /// By how many are chosen, the totals so far.
    running: Vec<i128>,
    picked: usize,
    count: usize,
    /// Whether a set's totals are all that says if it fits, so that candidates with the same terms are as one.
    pub decide_alone: bool,
}

fn combined(aggregate: Aggregate, total: i128, term: i128) -> i128 {
    match aggregate {
        Aggregate::Sum => total + term,
        Aggregate::Min => total.min(term),
        Aggregate::Max => total.max(term),
        Aggregate::Distinct => total | term,
    }
}

/// What each of some sets of one adds to a total, unless one has no place in it.
fn terms_of(aggregate: Aggregate, values: impl Iterator<Item = Value>) -> Option<Vec<i128>> {
    let mut met = Vec::new();
    let term = |value: Value| match aggregate {
        Aggregate::Distinct if value.is_empty() => Some(0),
        Aggregate::Distinct => {
            let place = met.iter().position(|known| *known == value).unwrap_or(met.len());
            met.extend_from_slice(&[value][..usize::from(place == met.len())]);
            (place < i128::BITS as usize).then(|| 1 << place)
        }
        Aggregate::Sum if value == Value::TRUE || value == Value::FALSE => Some((value == Value::TRUE).into()),
        _ => value.number().map(i128::from),
    };
    values.map(term).collect()
}

impl<'a> Totals<'a> {
    pub fn new(
        context: EvalContext,
        search: &'a SetSearch,
        demand: &SetDemand,
        state: &State,
        picked: &[Value],
        open: &[Value],
    ) -> Totals<'a> {
        let (routine, width) = (&search.terms, search.terms.results.len());
        // The condition may guard a term that fails, so a fault here only means that nothing is known.
        let results = context.meter.without_failing(|| {
            context.meter.with_scratch(|scratch| {
                let mut results = Vec::with_capacity(width * (picked.len() + open.len()));
                state.frames.last().into_iter().for_each(|frame| scratch.load_names(routine, state, frame));
                for &member in picked.iter().chain(open) {
                    [member][..].clone_into(&mut scratch.lists[FIRST_OWN_LIST + demand.slot]);
                    context.run(routine, scratch);
                    results.extend((0..width).map(|at| scratch.result(routine, at)));
                }
                results
            })
        });
        let (test, results) =
            results.filter(|own| own.len() >= width).map_or((&Test::Unknown, Vec::new()), |own| (&search.test, own));
        let aggregates = if results.is_empty() { &[][..] } else { &search.totals };
        let mut totals = Totals {
            test,
            fixed: results.iter().take(width).skip(aggregates.len()).copied().collect(),
            columns: Vec::new(),
            terms: vec![0; open.len() * aggregates.len()],
            running: vec![0; (open.len() + 1) * aggregates.len()],
            picked: picked.len(),
            count: open.len(),
            decide_alone: false,
        };
        for (at, &aggregate) in aggregates.iter().enumerate() {
            let terms = terms_of(aggregate, results.iter().skip(at).step_by(width).copied());
            let (taken, offered) = terms.as_deref().map_or((&[][..], &[][..]), |terms| terms.split_at(picked.len()));
            let start = match aggregate {
                Aggregate::Min => BEYOND,
                Aggregate::Max => -BEYOND,
                Aggregate::Sum | Aggregate::Distinct => 0,
            };
            totals.running[at] = taken.iter().fold(start, |total, term| combined(aggregate, total, *term));
            totals
                .terms
                .iter_mut()
                .skip(at)
                .step_by(aggregates.len())
                .zip(offered)
                .for_each(|(cell, term)| *cell = *term);
            let mut sorted = if aggregate == Aggregate::Sum { offered.to_vec() } else { Vec::new() };
            sorted.sort_unstable();
            let sums = sorted.iter().scan(0, |sum, term| Some(*sum + term).inspect(|more| *sum = *more));
            let extremes =
                offered.iter().fold((BEYOND, -BEYOND), |(least, most), &term| (least.min(term), most.max(term)));
            totals.columns.push(Column {
                aggregate,
                is_usable: terms.is_some(),
                least_sums: [0].into_iter().chain(sums).collect(),
                extremes,
            });
        }
        totals.decide_alone = totals.is_known(test);
        totals
    }

    fn terms(&self, candidate: usize) -> &[i128] {
        &self.terms[candidate * self.columns.len()..][..self.columns.len()]
    }

    /// The totals with so many chosen.
    pub fn at(&self, chosen: usize) -> &[i128] {
        &self.running[chosen * self.columns.len()..][..self.columns.len()]
    }

    /// The order to try the candidates in. Those that are as one come together.
    pub fn order(&self) -> Vec<usize> {
        let mut order: Vec<usize> = (0..self.count).collect();
        if self.decide_alone {
            order.sort_by_key(|&candidate| self.terms(candidate));
        }
        order
    }

    #[inline]
    pub fn are_alike(&self, a: usize, b: usize) -> bool {
        self.decide_alone && self.terms(a).iter().zip(self.terms(b)).all(|(a, b)| a == b)
    }

    /// Works out the totals with one more than the first `chosen`.
    #[inline]
    pub fn add(&mut self, chosen: usize, candidate: usize) {
        let width = self.columns.len();
        for (at, column) in self.columns.iter().enumerate() {
            let (total, term) = (self.running[chosen * width + at], self.terms[candidate * width + at]);
            self.running[(chosen + 1) * width + at] = combined(column.aggregate, total, term);
        }
    }

    /// Whether a set could fit that has the first `chosen`, and exactly `room` more.
    #[inline]
    pub fn may_fit(&self, chosen: usize, room: usize) -> bool {
        self.may_be(self.test, true, chosen, room)
    }

    fn may_be(&self, test: &Test, truth: bool, chosen: usize, room: usize) -> bool {
        let both = |a: &Amount, b: &Amount| Some((self.bounds(a, chosen, room)?, self.bounds(b, chosen, room)?));
        match test {
            Test::Unknown => true,
            Test::Fixed(at) => (self.fixed[*at] == Value::TRUE) == truth,
            Test::Not(inner) => self.may_be(inner, !truth, chosen, room),
            Test::All(parts) | Test::Any(parts) if matches!(test, Test::All(_)) == truth => {
                parts.iter().all(|part| self.may_be(part, truth, chosen, room))
            }
            Test::All(parts) | Test::Any(parts) => parts.iter().any(|part| self.may_be(part, truth, chosen, room)),
            Test::Equal(a, b) => {
                both(a, b).is_none_or(|(a, b)| if truth { a.0 <= b.1 && b.0 <= a.1 } else { a != b || a.0 != a.1 })
            }
            Test::Less(a, b) => both(a, b).is_none_or(|(a, b)| if truth { a.0 < b.1 } else { a.1 >= b.0 }),
            Test::Some(at) => {
                self.total(*at, chosen, room).is_none_or(|(least, most)| if truth { most > 0 } else { least == 0 })
            }
        }
    }

    /// Gives `None` if it may be no number.
    fn bounds(&self, amount: &Amount, chosen: usize, room: usize) -> Option<Bounds> {
        let both = |[a, b]: &[Amount; 2]| Some((self.bounds(a, chosen, room)?, self.bounds(b, chosen, room)?));
        let exactly = |number: i128| (number, number);
        match amount {
            Amount::Unknown => None,
            Amount::Fixed(at) => Some(exactly(self.fixed[*at].number()?.into())),
            Amount::Size => Some(exactly((self.picked + chosen + room) as i128)),
            Amount::Total(at) => self.total(*at, chosen, room),
            Amount::Sum(sides) => both(sides).and_then(|(a, b)| a.0.checked_add(b.0).zip(a.1.checked_add(b.1))),
            Amount::Difference(sides) => both(sides).and_then(|(a, b)| a.0.checked_sub(b.1).zip(a.1.checked_sub(b.0))),
            Amount::Product(sides) => {
                let (a, b) = both(sides)?;
                let corners =
                    [a.0.checked_mul(b.0)?, a.0.checked_mul(b.1)?, a.1.checked_mul(b.0)?, a.1.checked_mul(b.1)?];
                corners.into_iter().min().zip(corners.into_iter().max())
            }
        }
    }

    #[inline]
    fn total(&self, at: usize, chosen: usize, room: usize) -> Option<Bounds> {
        let (Column { aggregate, is_usable, least_sums: sums, extremes: (least, most) }, so_far) =
            (&self.columns[at], self.at(chosen)[at]);
        is_usable.then(|| match aggregate {
            Aggregate::Sum => (so_far + sums[room], so_far + sums[self.count] - sums[self.count - room]),
            Aggregate::Distinct => (so_far.count_ones().into(), i128::from(so_far.count_ones()) + room as i128),
            _ if room == 0 => (so_far, so_far),
            Aggregate::Min => (so_far.min(*least), so_far.min(*most)),
            Aggregate::Max => (so_far.max(*least), so_far.max(*most)),
        })
    }

    /// Whether the totals settle a test.
    fn is_known(&self, test: &Test) -> bool {
        match test {
            Test::Unknown => false,
            Test::Fixed(_) => true,
            Test::Not(inner) => self.is_known(inner),
            Test::All(parts) | Test::Any(parts) => parts.iter().all(|part| self.is_known(part)),
            Test::Equal(a, b) | Test::Less(a, b) => {
                [a, b].iter().all(|amount| self.bounds(amount, 0, self.count).is_some())
            }
            Test::Some(at) => self.columns[*at].is_usable,
        }
    }
}
