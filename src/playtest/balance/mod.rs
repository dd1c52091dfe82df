//! Which cards are too strong or too weak.
//!
//! It trains a bot, plays the solver's trials with it, and turns their pairs into `effects`. A `sweep` does so for each of
//! several settings, on the same seeds.

mod effects;
mod sweep;
mod text;

use std::time::Duration;

use cardlaw_lang::ids::CardId;
use cardlaw_solver::{self as solver, Pair, Solver, Survey, seed_of_game};
use effects::Effects;
pub use effects::{Effect, Gap, Method};
use serde::Serialize;
pub use sweep::{Even, Point, Sweep, SweepRange};
use web_time::Instant;

use super::matchups::rota;
use super::record::Record;
use super::run::{Run, bots_in, no_games};
use super::totals::Totals;
use super::workers::{Solvers, Workers};
use super::{Control, Rate, Settings, Summary, Trained};
use crate::error::ErrorCode;
use crate::text::seat_name;
use crate::{Bot, Error, Game};

const USUAL_TIME: Duration = Duration::from_secs(180);
/// The share of the time that goes to training.
const TRAINING_SHARE: f64 = 0.4;
/// A quick game gains little from more, however much time is left.
const ENOUGH_GAMES: u64 = 10_000;
/// Games of training for each one that is measured, which brings many forks.
const TRAINING_RATIO: u64 = 10;

/// A search for the cards that are too strong or too weak, and for any unfair seat or deck. With no limit of games or
/// time, it takes about three minutes.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Balance {
    /// The players, the seed and the threads.
    pub settings: Settings,
    /// How many games to measure, each with a fork for each card. With the seed, this fixes the answer.
    pub games: Option<u64>,
    /// About how long to take in all.
    pub time: Option<Duration>,
    /// How many games to train on first. By default, ten for each that is measured.
    pub training: Option<u64>,
    /// Who plays each seat, from P1. With none, a bot is trained.
    pub bots: Vec<Bot>,
    /// A setting to try at each of several values.
    pub sweep: Option<SweepRange>,
}

/// What a [`Balance`] found. It serialises as the answer of `cardlaw balance --json`.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Findings {
    /// Of the measured games, without their forks.
    #[serde(flatten)]
    pub summary: Summary,
    /// How many games each bot was trained on.
    pub training: Option<u64>,
    /// How often each seat won.
    pub seats: Vec<SeatRate>,
    /// The strongest first.
    pub cards: Vec<Effect>,
    /// The other cards.
    pub unmeasured: Vec<Gap>,
    /// What each swept value came to.
    pub sweep: Option<Sweep>,
    /// A warning for each trained bot that had little to go by.
    #[serde(skip)]
    pub doubts: Vec<String>,
}

/// How often one seat won.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SeatRate {
    /// Such as `P1`.
    pub seat: String,
    /// Its share of the games.
    #[serde(flatten)]
    pub wins: Rate,
}

/// The game as it is, or with one of the swept values.
struct Subject {
    game: Game,
    /// What its troubles start with.
    lead: String,
    bots: Vec<solver::Bot>,
    survey: Survey,
    /// Those that are measured.
    cards: Vec<CardId>,
}

impl Subject {
    /// It has no bots yet.
    fn new(run: &Run, mut game: Game, lead: String, sweep: Option<&SweepRange>) -> Result<Subject, Error> {
        let survey_of = |game: &Game| {
            Survey::new(&run.series(game, &[]), run.seed, |number| rota(&game.inner, run.players, number).1)
        };
        let mut survey = survey_of(&game);
        if survey.lacks_stand_ins(&game.inner) {
            game = game.reloaded(|request| request.has_stand_ins = true)?;
            survey = survey_of(&game);
        }
        let is_wanted = |card: &CardId| sweep.is_none_or(|sweep| sweep.card(&game) == Some(*card));
        let cards = game.inner.schema().cards.ids().filter(is_wanted).collect();
        Ok(Subject { game, lead, bots: Vec::new(), survey, cards })
    }

    fn seat(&mut self, run: &Run, bots: Vec<solver::Bot>) {
        let decks = |number: u64| rota(&self.game.inner, run.players, number).1;
        self.survey.calibrate(&run.series(&self.game, &bots), run.seed, decks);
        self.bots = bots;
    }

    fn trial(&self, run: &Run, number: u64, solvers: &mut [Solver; 2]) -> (Record, Vec<Pair>) {
        let (seed, (seat, decks)) = (seed_of_game(run.seed, number), rota(&self.game.inner, run.players, number));
        let series = run.series(&self.game, &self.bots);
        let (playout, pairs) = self.survey.trial(&series, seed, decks.clone(), seat, &self.cards, solvers);
        (Record::new(number, seed, decks, playout, &mut solvers[0]), pairs)
    }
}

impl Balance {
    /// With these settings, and the rest by default.
    pub fn new(settings: Settings) -> Balance {
        Balance { settings, ..Balance::default() }
    }

    /// Trains and measures. A rule that fails in a game is no error here, but one of the summary's troubles.
    pub fn run(&self, game: &Game, control: &Control) -> Result<Findings, Error> {
        let (started, run) = (Instant::now(), Run::new(&self.settings, game, control)?);
        if self.games == Some(0) || self.training == Some(0) {
            return Err(no_games());
        }
        let seated = run.by_seat(&self.bots)?;
        let mut subjects = self.subjects(&run, game)?;
        let mut workers = Workers::new(self.settings.threads, subjects.len(), Solver::default())?;
        let mut trained = Vec::new();
        for place in 0..subjects.len() {
            let game = &subjects[place].game;
            let bots = if seated.is_empty() {
                let (games, time) = self.training_limits(trained.last(), subjects.len());
                let own = Trained::new(&run, game, &mut workers, place, &run.budget("Training", 0..games, time));
                if own.games == 0 && !control.is_stopped() {
                    let help = "give more `--seconds`, or fewer `--max-decisions`";
                    return Err(Error::new(ErrorCode::Interrupted, "there was no time to train a bot", help));
                }
                vec![trained.push_mut(own).bot().in_game(game)?]
            } else {
                bots_in(game, &seated)?
            };
            subjects[place].seat(&run, bots);
        }

        let least = |time: Duration| time.mul_f64(TRAINING_SHARE / 2.0);
        let left = self.time_in_all().map(|time| time.saturating_sub(started.elapsed()).max(least(time)));
        let mut tallies = vec![(Totals::new(run.players), Effects::default()); subjects.len()];
        let play = |number: u64, solvers: &mut Solvers| -> Vec<_> {
            subjects.iter().zip(solvers).map(|(subject, solvers)| subject.trial(&run, number, solvers)).collect()
        };
        workers.run(&run.budget("Measuring", 0..self.wanted_games(), left), play, |trials| {
            for ((totals, effects), (record, pairs)) in tallies.iter_mut().zip(trials) {
                totals.add(&record);
                pairs.iter().for_each(|pair| effects.add(pair));
            }
            Ok(true)
        })?;

        let names: Vec<String> = if seated.is_empty() {
            vec!["trained".to_owned(); run.players]
        } else {
            seated.iter().map(Bot::to_string).collect()
        };
        let (mut results, mut troubles) = (Vec::new(), Vec::new());
        for (Subject { game, lead, bots, survey, cards }, (totals, effects)) in subjects.iter().zip(&tallies) {
            troubles.extend(totals.troubles(game, bots, lead));
            results.push((
                Summary::new(game, &run, names.clone(), totals),
                effects.of(game, survey, cards, subjects.len() - 1),
            ));
        }
        let (summary, (cards, unmeasured)) = results.remove(0);
        let points = results.into_iter().map(|(summary, (mut cards, _))| (summary, cards.pop())).collect();
        let seat = |(seat, &wins): (usize, &Rate)| SeatRate { seat: seat_name(seat), wins };
        Ok(Findings {
            training: trained.last().map(|own| own.games),
            seats: summary.win_rates.iter().enumerate().map(seat).collect(),
            summary: Summary { troubles, ..summary },
            cards,
            unmeasured,
            sweep: self.sweep.as_ref().map(|range| Sweep::new(range, points)),
            doubts: trained.iter().filter_map(Trained::doubt).collect(),
        })
    }

    /// The game as it is comes first.
    fn subjects(&self, run: &Run, game: &Game) -> Result<Vec<Subject>, Error> {
        let mut games = vec![(game.clone(), String::new())];
        for (name, value) in self.sweep.iter().flat_map(SweepRange::settings) {
            let lead = format!("With {name}={value}: ");
            let variant = game.reloaded(|request| request.options.push((name, value)))?;
            run.check(&variant)?;
            games.push((variant, lead));
        }
        games.into_iter().map(|(game, lead)| Subject::new(run, game, lead, self.sweep.as_ref())).collect()
    }

    fn wanted_games(&self) -> u64 {
        self.games.unwrap_or(ENOUGH_GAMES)
    }

    fn time_in_all(&self) -> Option<Duration> {
        self.time.or(self.games.is_none().then_some(USUAL_TIME))
    }

    /// The first bot has its share of the time, and the others as many games as the one `before` got through.
    fn training_limits(&self, before: Option<&Trained>, bots: usize) -> (u64, Option<Duration>) {
        if let Some(before) = before {
            return (before.games, None);
        }
        let time = if self.training.is_some() { self.time } else { self.time_in_all() };
        let games = self.training.unwrap_or(self.wanted_games().saturating_mul(TRAINING_RATIO));
        (games, time.map(|time| time.mul_f64(TRAINING_SHARE / bots as f64)))
    }
}
