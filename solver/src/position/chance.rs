//! Chance as a node of the game, with outcomes and their probabilities.
//!
//! The machine never waits for chance. A move is run on a copy, with the draws that have been decided so far. If it comes to
//! one more, the copy is dropped and that draw is offered. Once it is decided, the move is run again.

use std::ops::RangeInclusive;

use cardlaw_lang::program::{Schema, Sort};
use cardlaw_lang::value::Value;

use super::{Position, Solver};
use crate::state::{Action, Draw, Draws};

/// A move, or the set-up, that waits for chance.
#[derive(Clone, Debug)]
pub struct Chance {
    action: Option<Action>,
    given: Vec<u64>,
    draw: Draw,
    /// What the draw can still come to.
    left: RangeInclusive<u64>,
}

impl Chance {
    /// A wider draw takes several nodes, each of which narrows it to one of so many parts.
    pub const MOST_OUTCOMES: usize = 1_000;

    fn new(action: Option<Action>, given: Vec<u64>, draw: Draw) -> Chance {
        Chance { action, given, left: 0..=draw.last(), draw }
    }

    /// Each outcome's id, with the part of the draw that it leaves. A card keeps one id all game long, where it can.
    fn parts(&self) -> impl Iterator<Item = (u32, RangeInclusive<u64>)> {
        let (first, last) = (*self.left.start(), *self.left.end());
        let width = (last - first) / Chance::MOST_OUTCOMES as u64 + 1;
        let is_numbered = |value: &Value| value.item().is_some_and(|item| item.index() < Chance::MOST_OUTCOMES);
        let cards = match &self.draw {
            Draw::Shuffle(_, values) if values.iter().all(is_numbered) => &values[..],
            _ => &[],
        };
        (0..=(last - first) / width).map(move |at| {
            let id = cards.get(at as usize).and_then(|card| card.item()).map_or(at as u32, |item| item.index() as u32);
            let start = first + at * width;
            (id, start..=last.min(start.saturating_add(width - 1)))
        })
    }

    /// Each outcome with its probability, in the order of their ids.
    pub fn outcomes(&self) -> Vec<(u32, f64)> {
        let size = |range: &RangeInclusive<u64>| (range.end() - range.start()) as f64 + 1.0;
        let mut outcomes: Vec<_> = self.parts().map(|(id, part)| (id, size(&part) / size(&self.left))).collect();
        outcomes.sort_unstable_by_key(|(id, _)| *id);
        outcomes
    }

    fn part(&self, outcome: u32) -> Option<RangeInclusive<u64>> {
        self.parts().find(|(id, _)| *id == outcome).map(|(_, part)| part)
    }

    /// An outcome in words, if there is such a one.
    pub fn words(&self, schema: &Schema, outcome: u32) -> Option<String> {
        let name = |at: u64| match self.draw {
            Draw::Shuffle(_, ref values) | Draw::Pick(ref values) => {
                let value = values[at as usize];
                let copy = value.item().filter(|&item| schema.cards[schema.card_of(item)].has_copies());
                schema.show(value, Sort::Any)
                    + &copy.map(|item| format!(" (item {})", item.index())).unwrap_or_default()
            }
            Draw::Roll { low, is_decimal, .. } => {
                let sort = if is_decimal { Sort::Decimal } else { Sort::Number };
                schema.show(Value::from_number(low.wrapping_add_unsigned(at)).into(), sort)
            }
            Draw::Order(_) => (at + 1).to_string(),
        };
        let (first, last) = self.part(outcome)?.into_inner();
        let drawn = if first == last { name(first) } else { format!("{} to {}", name(first), name(last)) };
        Some(match self.draw {
            Draw::Shuffle(zone, _) => format!("{drawn} lies next in {}", schema.zone_path(zone)),
            Draw::Pick(_) => format!("{drawn} is picked"),
            Draw::Roll { .. } => format!("{drawn} is rolled"),
            Draw::Order(count) => format!("rule {drawn} of {count} goes next"),
        })
    }
}

impl Position {
    /// Makes a move, or with none sets the game up. If that comes to chance, the position stays as it is until
    /// [`Position::decide_chance`] has settled all of it.
    pub fn play_until_chance(&mut self, solver: &mut Solver, action: Option<Action>) -> Option<Chance> {
        self.play_with_draws(solver, action, Vec::new())
    }

    fn play_with_draws(&mut self, solver: &mut Solver, action: Option<Action>, given: Vec<u64>) -> Option<Chance> {
        let mut copy = Position { log: self.log.clone(), ..self.fork(solver) };
        copy.state.draws = Some(Box::new(Draws::new(given.clone())));
        copy.play_or_set_up(solver, action);
        let open = copy.state.draws.take().and_then(|draws| draws.open);
        if open.is_none() {
            std::mem::swap(self, &mut copy);
        }
        copy.recycle(solver);
        Some(Chance::new(action, given, open?))
    }

    /// Takes one outcome of the chance that this position waits for, and leaves the next in its place if there is one.
    /// Gives whether there was such an outcome.
    pub fn decide_chance(&mut self, solver: &mut Solver, chance: &mut Option<Chance>, outcome: u32) -> bool {
        let Some((open, part)) = chance.as_mut().and_then(|open| open.part(outcome).map(|part| (open, part))) else {
            return false;
        };
        open.left = part;
        let drawn = *open.left.start();
        if drawn < *open.left.end() {
            return true;
        }
        open.given.push(drawn);
        match &mut open.draw {
            // The rest of a shuffle is known to follow, so the move need not be run for each card.
            Draw::Shuffle(_, cards) if cards.len() > 2 => {
                cards.remove(drawn as usize);
                open.left = 0..=open.draw.last();
            }
            _ => *chance = self.play_with_draws(solver, open.action, std::mem::take(&mut open.given)),
        }
        true
    }
}
