//! Chance that is decided from outside, one draw at a time.

use cardlaw_lang::ids::ZoneId;
use cardlaw_lang::value::Value;

use super::State;

/// How the draws of one run, from a decision to the next, are to come out.
#[derive(Clone, Debug, Default)]
pub struct Draws {
    /// Each counts from 0, among what there is to draw.
    given: Vec<u64>,
    used: usize,
    /// The first draw that was not given. The run goes on by the generator, and is then of no use.
    pub open: Option<Draw>,
}

#[derive(Clone, Debug)]
pub enum Draw {
    /// The next card from the top of a zone, among those that are left. The rest follow, but for the last.
    Shuffle(ZoneId, Vec<Value>),
    Pick(Vec<Value>),
    /// Both ends are included.
    Roll {
        low: i64,
        high: i64,
        is_decimal: bool,
    },
    /// The next of so many rules at one step.
    Order(usize),
}

impl Draw {
    /// The highest that it can come out.
    pub fn last(&self) -> u64 {
        match self {
            Draw::Shuffle(_, values) | Draw::Pick(values) => values.len() as u64 - 1,
            Draw::Roll { low, high, .. } => high.abs_diff(*low),
            Draw::Order(count) => *count as u64 - 1,
        }
    }
}

impl Draws {
    pub fn new(given: Vec<u64>) -> Draws {
        Draws { given, used: 0, open: None }
    }

    fn next(&mut self, draw: impl FnOnce() -> Draw) -> Option<u64> {
        let given = self.given.get(self.used).copied();
        self.used += 1;
        if given.is_none() && self.open.is_none() {
            self.open = Some(draw());
        }
        given
    }
}

impl State {
    /// How a draw is to come out, if chance is decided from outside and that has been said.
    #[inline]
    pub fn given_draw(&mut self, draw: impl FnOnce() -> Draw) -> Option<u64> {
        let draws = self.draws.as_mut()?;
        self.rng.is_used = true;
        let draw = draw();
        if draw.last() == 0 { Some(0) } else { draws.next(|| draw) }
    }

    /// Puts the elements in a random order. `draw` says what is drawn from those that are left.
    #[inline]
    pub fn shuffle<T>(&mut self, elements: &mut [T], draw: impl Fn(&[T]) -> Draw) {
        let Some(draws) = &mut self.draws else { return self.rng.shuffle(elements) };
        for place in 0..elements.len().saturating_sub(1) {
            self.rng.is_used = true;
            let Some(drawn) = draws.next(|| draw(&elements[place..])) else {
                return self.rng.shuffle(&mut elements[place..]);
            };
            elements[place..][..=drawn as usize].rotate_right(1);
        }
    }
}
