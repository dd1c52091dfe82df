//! Sums over games. None grows with their number.

use std::collections::BTreeMap;

use cardlaw_lang::english::count;
use cardlaw_lang::ids::{CardId, RuleId, Seat};
use cardlaw_lang::program::Seats;
use cardlaw_lang::source::Span;
use cardlaw_solver::Bot;

use super::record::{FailedGame, Fate, Record, Trouble};
use crate::Game;

#[derive(Clone, Default)]
pub struct Totals {
    pub games: u64,
    pub errors: u64,
    pub fates: BTreeMap<Fate, u64>,
    pub decisions: u64,
    pub choices: u64,
    /// How many games took each number of decisions.
    pub lengths: BTreeMap<u64, u64>,
    pub wins: Vec<u64>,
    pub won_by_nobody: u64,
    pub shared_wins: u64,
    pub matchups: super::matchups::Matchups,
    /// Over the finished games.
    pub scores: Vec<i128>,
    pub cards: BTreeMap<CardId, CardTotals>,
    pub rules: BTreeMap<RuleId, u64>,
    first_stall: Option<FailedGame>,
    first_error: Option<FailedGame>,
    /// By sentence, the games in which its search was the first to give up.
    pub gave_up: BTreeMap<Span, u64>,
}

#[derive(Clone, Copy, Default)]
pub struct CardTotals {
    pub drawn: Tally,
    pub played: Tally,
    pub was_playable: bool,
}

#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub times: u64,
    /// The seats that did it at all in a finished game, and those of them that won.
    pub seats: u64,
    pub winners: u64,
}

impl Tally {
    fn add(&mut self, times: u64, by: Seats, game: &Record) {
        self.times += times;
        for seat in (0..game.scores.len()).map(Seat::at).filter(|&seat| game.is_finished() && by.has(seat)) {
            self.seats += 1;
            self.winners += u64::from(game.winners.has(seat));
        }
    }
}

impl Totals {
    pub fn new(players: usize) -> Totals {
        Totals { wins: vec![0; players], scores: vec![0; players], ..Totals::default() }
    }

    pub fn count(&self, wanted: impl Fn(Fate) -> bool) -> u64 {
        self.fates.iter().filter(|(fate, _)| wanted(**fate)).map(|(_, games)| games).sum()
    }

    /// The first error, the first stall, and each search that gave up. Each headline starts with `lead`.
    pub fn troubles(&self, game: &Game, bots: &[Bot], lead: &str) -> Vec<Trouble> {
        let gave_up = self.gave_up.iter().map(|(&span, &games)| {
            let (sentence, games) = (game.inner.quote_with_place(span), count(games as usize, "game"));
            let headline = format!("The search for {sentence} gave up in {games}, so legal moves may be missing.");
            Trouble { headline, cause: None, save: None, is_fault: false }
        });
        let failed = self.first_error.iter().chain(&self.first_stall).map(|failed| failed.explain(game, bots));
        failed.chain(gave_up).map(|own| Trouble { headline: format!("{lead}{}", own.headline), ..own }).collect()
    }

    pub fn add(&mut self, game: &Record) {
        self.games += 1;
        self.matchups.add(game);
        self.decisions += game.decisions;
        self.choices += game.choices;
        *self.fates.entry(game.fate).or_default() += 1;
        *self.lengths.entry(game.decisions).or_default() += 1;
        game.gave_up.into_iter().for_each(|span| *self.gave_up.entry(span).or_default() += 1);
        match game.fate {
            Fate::Finished(_) => {
                self.won_by_nobody += u64::from(game.winners == Seats::NONE);
                self.shared_wins +=
                    u64::from(game.winners != Seats::NONE && game.winners != game.winners.first().into());
                for (seat, score) in game.scores.iter().enumerate() {
                    self.wins[seat] += u64::from(game.winners.has(Seat::at(seat)));
                    self.scores[seat] += i128::from(*score);
                }
            }
            Fate::Stalled => _ = self.first_stall.get_or_insert_with(|| FailedGame::new(game)),
            Fate::Error => {
                self.errors += 1;
                self.first_error.get_or_insert_with(|| FailedGame::new(game));
            }
            Fate::Unfinished => {}
        }
        let Some(census) = &game.census else { return };
        census.rules.iter().for_each(|(rule, times)| *self.rules.entry(*rule).or_default() += times);
        for (card, used) in &census.cards {
            let totals = self.cards.entry(*card).or_default();
            totals.drawn.add(used.drawn, used.drawn_by, game);
            totals.played.add(used.played, used.played_by, game);
            totals.was_playable |= used.was_playable;
        }
    }
}
