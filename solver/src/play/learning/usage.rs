//! What a bot does, and when, so that it can be put in words.

use std::collections::BTreeMap;

use crate::play::Series;
use crate::play::bots::features::{Kind, kind_of};
use crate::position::Solver;

/// By operation and first card.
#[derive(Clone, Default)]
pub struct MoveUsage {
    pub usages: BTreeMap<Kind, Usage>,
    /// One for each seat of each game.
    pub seats: u64,
    pub decisions: u64,
}

#[derive(Clone, Default)]
pub struct Usage {
    /// The decisions at which it was one of several moves.
    pub chances: u64,
    /// How often it was then made, by round from 1.
    pub rounds: BTreeMap<u32, u64>,
}

impl Usage {
    pub fn made(&self) -> u64 {
        self.rounds.values().sum()
    }

    /// The round by which this share of them had been made.
    pub fn round_at(&self, share: f64) -> u32 {
        let (mut so_far, wanted) = (0, share * self.made() as f64);
        let reached = self.rounds.iter().find(|(_, count)| {
            so_far += **count;
            so_far as f64 >= wanted
        });
        reached.map_or(0, |(round, _)| *round)
    }
}

impl MoveUsage {
    /// Of one game.
    pub fn new(series: &Series, seed: u64, decks: Vec<usize>, solvers: &mut [Solver; 2]) -> MoveUsage {
        let (mut playout, mut usages) =
            (series.unstarted(seed, decks, &mut solvers[0]), BTreeMap::<Kind, Usage>::new());
        series.advance(&mut playout, None, solvers);
        while let Some(action) = series.choose(&mut playout, solvers) {
            let mut kinds: Vec<Kind> = playout.position.moves().iter().map(|own| kind_of(series.game, own)).collect();
            kinds.sort_unstable();
            kinds.dedup();
            // What an answer means depends on the question.
            if kinds.len() > 1 && !playout.position.has_question() {
                kinds.into_iter().for_each(|kind| usages.entry(kind).or_default().chances += 1);
                let rounds = &mut usages.entry(kind_of(series.game, &action)).or_default().rounds;
                *rounds.entry(playout.position.round() + 1).or_default() += 1;
            }
            series.advance(&mut playout, Some(action), solvers);
        }
        MoveUsage { usages, seats: series.players as u64, decisions: playout.decisions }
    }

    pub fn add(&mut self, other: MoveUsage) {
        (self.seats, self.decisions) = (self.seats + other.seats, self.decisions + other.decisions);
        for (kind, Usage { chances, rounds }) in other.usages {
            let own = self.usages.entry(kind).or_default();
            own.chances += chances;
            rounds.into_iter().for_each(|(round, count)| *own.rounds.entry(round).or_default() += count);
        }
    }
}
