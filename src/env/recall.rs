//! Information states with perfect recall.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::iter::repeat_n;
use std::sync::Arc;

use cardlaw_lang::ids::Seat;
use cardlaw_solver::{Action, Position, Solver};
use rpds::ListSync;

use super::Environment;
use super::sight::digest_of_sight;

/// What each seat has met so far. Forks share the part that they have in common.
#[derive(Clone, Debug)]
pub(super) struct Recall {
    seats: Vec<Memory>,
    /// How much of the log has been told.
    told: usize,
}

#[derive(Clone, Debug, Default)]
struct Memory {
    /// Its log and its own moves, the latest first.
    lines: ListSync<Arc<str>>,
    /// Of all that it has had in sight, since the log leaves out some of what can be seen.
    digest: u64,
    /// Of the latest. One that has not changed is not counted again, or it would count the others' secret moves.
    latest: u64,
}

fn digest(parts: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    parts.hash(&mut hasher);
    hasher.finish()
}

impl Recall {
    pub fn new(players: usize) -> Recall {
        Recall { seats: vec![Memory::default(); players], told: 0 }
    }

    /// For a game that was dealt afresh for one seat. The others' pasts would tell of the real cards, so they start here.
    pub fn after_redeal(&self, seat: Seat, position: &Position) -> Recall {
        let mut recall = Recall { told: position.log_length(), ..Recall::new(self.seats.len()) };
        recall.seats[seat.index()] = self.seats[seat.index()].clone();
        recall
    }

    pub fn note_move(&mut self, position: &Position, action: &Action) {
        let memory = &mut self.seats[position.deciding().index()];
        memory.lines.push_front_mut(format!("> {}", position.move_text(action)).into());
        memory.latest = 0;
    }

    pub fn catch_up(&mut self, environment: &Environment, position: &Position, solver: &mut Solver) {
        let start = std::mem::replace(&mut self.told, position.log_length());
        for (seat, memory) in (0..).map(Seat).zip(&mut self.seats) {
            position.log_since(start, &[seat]).into_iter().for_each(|line| memory.lines.push_front_mut(line.into()));
            let now = digest_of_sight(environment, position, seat, solver);
            if std::mem::replace(&mut memory.latest, now) != now {
                memory.digest = digest((memory.digest, now));
            }
        }
    }

    /// The cards in sight are named for whoever reads it. They are in the digest already.
    pub fn text(&self, environment: &Environment, seat: Seat, observation: &[f32]) -> String {
        let (memory, cards) = (&self.seats[seat.index()], &environment.game().inner.schema().cards);
        let lines: Vec<&str> = memory.lines.iter().map(|line| &**line).collect();
        let mut text: String = lines.into_iter().rev().flat_map(|line| [line, "\n"]).collect();
        for (zone, start) in &environment.0.observation.card_counts {
            let copies =
                cards.names().zip(&observation[*start..]).flat_map(|(name, &count)| repeat_n(name, count as usize));
            if let seen @ [_, ..] = &copies.collect::<Vec<_>>()[..] {
                text += &format!("{zone}: {}\n", seen.join(", "));
            }
        }
        format!("{text}{seat} has seen {:016x}", memory.digest)
    }
}
