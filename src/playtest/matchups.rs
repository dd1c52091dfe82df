//! Deck against deck. The lists change seats from game to game, so that none keeps the first turn.

use std::collections::BTreeMap;

use cardlaw_lang::ids::Seat;
use serde::Serialize;

use super::record::Record;
use super::summary::Rate;
use crate::Game;

/// The seat that the game of this number is about, and the decks. Each seat meets every order of them.
pub fn rota(game: &cardlaw_solver::Game, players: usize, number: u64) -> (Seat, Vec<usize>) {
    (Seat::at((number % players as u64) as usize), seating(game.schema().decks.len(), players, number / players as u64))
}

/// Each seat's deck in the game of this number. Every order comes round in turn, and no deck sits twice until all sit once.
pub fn seating(decks: usize, players: usize, number: u64) -> Vec<usize> {
    let (mut left, mut number): (Vec<usize>, _) = (Vec::new(), number);
    let mut take = || {
        left.extend((0..decks).take(if left.is_empty() { decks } else { 0 }));
        let choices = left.len() as u64;
        let at = number.checked_rem(choices)?;
        number /= choices;
        Some(left.remove(at as usize))
    };
    (0..players).filter_map(|_| take()).collect()
}

#[derive(Clone, Default)]
pub struct Matchups {
    /// By two decks, the finished games that had both, and those of them that the first won.
    pairs: BTreeMap<(usize, usize), (u64, u64)>,
    /// The same, by one deck.
    overall: BTreeMap<usize, (u64, u64)>,
}

/// How one deck list did.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct DeckRecord {
    /// Its name.
    pub deck: String,
    /// Against all the others together.
    pub win_rate: Rate,
    /// One for each deck, in the same order.
    pub against: Vec<Matchup>,
}

/// How one deck list did against another.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Matchup {
    /// The other's name.
    pub deck: String,
    /// The finished games that had both.
    pub games: u64,
    /// Those of them that the first won.
    pub wins: u64,
    /// Absent if the two never met.
    pub win_rate: Option<Rate>,
}

impl Matchups {
    pub fn add(&mut self, game: &Record) {
        let mut decks = game.decks.clone();
        decks.sort_unstable();
        decks.dedup();
        for &own in decks.iter().filter(|_| game.is_finished()) {
            let has_won =
                game.decks.iter().enumerate().any(|(seat, &deck)| deck == own && game.winners.has(Seat::at(seat)));
            let count = |(games, wins): &mut (u64, u64)| (*games, *wins) = (*games + 1, *wins + u64::from(has_won));
            count(self.overall.entry(own).or_default());
            decks
                .iter()
                .filter(|&&other| other != own)
                .for_each(|&other| count(self.pairs.entry((own, other)).or_default()));
        }
    }

    /// Nothing, if no two decks met.
    pub fn records(&self, game: &Game) -> Vec<DeckRecord> {
        let decks = if self.pairs.is_empty() { &[][..] } else { &game.inner.schema().decks };
        let matchup = |own: usize, other: usize| {
            let (games, wins) = self.pairs.get(&(own, other)).copied().unwrap_or_default();
            Matchup {
                deck: decks[other].name.clone(),
                games,
                wins,
                win_rate: (games > 0).then(|| Rate::new(wins, games)),
            }
        };
        let record = |own: usize| {
            let against: Vec<Matchup> = (0..decks.len()).map(|other| matchup(own, other)).collect();
            let (games, wins) = self.overall.get(&own).copied().unwrap_or_default();
            DeckRecord { deck: decks[own].name.clone(), win_rate: Rate::new(wins, games), against }
        };
        (0..decks.len()).map(record).collect()
    }
}
