//! `cardlaw balance`.
//!
//! It trains a bot, plays the solver's trials with it, and turns their pairs into `effects`. A `sweep` does so for each of
//! several settings, on the same seeds.

mod effects;
mod sweep;
mod text;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use cardlaw_lang::Request;
use cardlaw_lang::ids::{CardId, Seat};
use cardlaw_solver::{Bot, Pair, Solver, Survey, seed_of_game};
use clap::Args;
use effects::{Effect, Effects, Gap};
use serde::Serialize;
use sweep::{Range, Sweep};

use super::crew::{Budget, Crew, Solvers};
use super::matchups::rota;
use super::record::Record;
use super::summary::{Rate, Summary};
use super::totals::Totals;
use super::train::Training;
use super::{RunArgs, files, page};
use crate::bots::BotName;
use crate::cli::output::{Outcome, Output};
use crate::{Error, Game};

const USUAL_SECONDS: u64 = 180;
/// The share of the time that goes to training.
const TRAINING_SHARE: f64 = 0.4;
/// A quick game gains little from more, however much time is left.
const ENOUGH_GAMES: u64 = 10_000;
/// Games of training for each one that is measured, which brings many forks.
const TRAINING_RATIO: u64 = 10;

#[derive(Args)]
pub struct BalanceArgs {
    /// Take about so many seconds in all [default: 180, or no limit with --games]
    #[arg(long, value_name = "S", value_parser = clap::value_parser!(u64).range(1..=1_000_000))]
    seconds: Option<u64>,
    /// Measure so many games, each with a fork for each card; with the seed, this fixes the answer
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=1 << 40))]
    games: Option<u64>,
    /// Train on so many games first [default: ten for each that is measured]
    #[arg(long, value_name = "N", conflicts_with = "bots", value_parser = clap::value_parser!(u64).range(1..=1 << 40))]
    training: Option<u64>,
    /// Train nothing, and seat these bots from P1
    #[arg(long, value_name = "BOT", value_delimiter = ',')]
    bots: Vec<BotName>,
    /// Try each value of an option or of a card's number, such as Ante=1..4 or Island.Cost=6,8,10
    #[arg(long, value_name = "NAME=VALUES")]
    sweep: Option<Range>,
    /// Write one HTML page with charts
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    #[command(flatten)]
    run: RunArgs,
}

/// What `balance` adds to a summary.
#[derive(Serialize)]
pub struct Findings {
    /// How many games each bot was trained on.
    training: Option<u64>,
    seats: Vec<SeatRate>,
    /// The strongest first.
    cards: Vec<Effect>,
    unmeasured: Vec<Gap>,
    sweep: Option<Sweep>,
}

#[derive(Serialize)]
struct SeatRate {
    seat: String,
    #[serde(flatten)]
    wins: Rate,
}

#[derive(Serialize)]
struct Answer<'a> {
    #[serde(flatten)]
    summary: &'a Summary,
    #[serde(flatten)]
    findings: &'a Findings,
}

/// The game as it is, or with one of the swept values.
struct Subject {
    game: Game,
    bots: Vec<Bot>,
    survey: Survey,
    /// Those that are measured.
    cards: Vec<CardId>,
}

impl Subject {
    /// It has no bots yet.
    fn new(arguments: &BalanceArgs, mut game: Game, players: usize) -> Result<Subject, Error> {
        let run = &arguments.run;
        let survey = |game: &Game| {
            Survey::new(&run.series(game, players, &[]), run.seed, |number| rota(&game.inner, players, number).1)
        };
        let mut found = survey(&game);
        if found.lacks_stand_ins(&game.inner) {
            game = Game::read(&*game.rulebook, &Request { has_stand_ins: true, ..game.rulebook.request() })?;
            found = survey(&game);
        }
        let is_wanted = |card: &CardId| arguments.sweep.as_ref().is_none_or(|sweep| sweep.card(&game) == Some(*card));
        let cards = game.inner.schema().cards.ids().filter(is_wanted).collect();
        Ok(Subject { game, bots: Vec::new(), survey: found, cards })
    }

    fn seat(&mut self, run: &RunArgs, players: usize, bots: Vec<Bot>) {
        let decks = |number: u64| rota(&self.game.inner, players, number).1;
        self.survey.calibrate(&run.series(&self.game, players, &bots), run.seed, decks);
        self.bots = bots;
    }

    fn trial(&self, run: &RunArgs, players: usize, number: u64, solvers: &mut [Solver; 2]) -> (Record, Vec<Pair>) {
        let (seed, (seat, decks)) = (seed_of_game(run.seed, number), rota(&self.game.inner, players, number));
        let series = run.series(&self.game, players, &self.bots);
        let (playout, pairs) = self.survey.trial(&series, seed, decks.clone(), seat, &self.cards, solvers);
        (Record::new(number, seed, decks, playout, &mut solvers[0]), pairs)
    }
}

pub fn run(arguments: &BalanceArgs, out: &mut Output) -> Outcome {
    let (started, run, (game, players)) = (Instant::now(), &arguments.run, arguments.run.load(out)?);
    let names = super::by_seat(&arguments.bots, players)?;
    let settings = arguments.sweep.iter().flat_map(Range::settings);
    let variants: Vec<Game> = settings.map(|setting| run.variant(&[setting], players)).collect::<Result<_, _>>()?;
    let (swept, games) = (variants.len(), [vec![game], variants].concat());
    let page = arguments.report.as_deref().map(|path| files::draft(path, page::OPENING, "report")).transpose()?;
    let mut crew = Crew::new(run.threads, games.len(), Solver::default())?;
    let time = arguments.seconds.or(arguments.games.is_none().then_some(USUAL_SECONDS)).map(Duration::from_secs);
    let wanted = arguments.games.unwrap_or(ENOUGH_GAMES);
    super::heed_signals();

    let mut subjects: Vec<Subject> =
        games.into_iter().map(|game| Subject::new(arguments, game, players)).collect::<Result<_, _>>()?;
    let mut trained = arguments.training;
    for (place, subject) in subjects.iter_mut().enumerate() {
        let (game, mut bots) = (&subject.game, out.bots(&names, &subject.game)?);
        if bots.is_empty() {
            // The first bot has its share of the time, and the others as many games as it got through.
            let is_timed = place == 0 && (arguments.seconds.is_some() || trained.is_none());
            let time = time.filter(|_| is_timed).map(|time| time.mul_f64(TRAINING_SHARE / (1 + swept) as f64));
            let budget = Budget::new("Training ", 0..trained.unwrap_or(TRAINING_RATIO * wanted), time);
            let training = Training::new(run, game, players, &mut crew, place, &budget);
            drop(budget);
            if training.games == 0 && !super::is_interrupted() {
                return Err(Error::request(
                    "there was no time to train a bot",
                    "give more `--seconds`, or fewer `--max-decisions`",
                )
                .into());
            }
            training.doubt().iter().for_each(|doubt| out.remark(doubt));
            (bots, trained) = (vec![training.bot()], Some(training.games));
        }
        subject.seat(run, players, bots);
    }

    let mut tallies = vec![(Totals::new(players), Effects::default()); subjects.len()];
    let play = |number: u64, solvers: &mut Solvers| -> Vec<_> {
        subjects.iter().zip(solvers).map(|(subject, solvers)| subject.trial(run, players, number, solvers)).collect()
    };
    let left = time.map(|time| time.saturating_sub(started.elapsed()).max(time.mul_f64(TRAINING_SHARE / 2.0)));
    crew.run(&Budget::new("Measuring ", 0..wanted, left), play, |trials| {
        for ((totals, effects), (record, pairs)) in tallies.iter_mut().zip(trials) {
            totals.add(&record);
            pairs.iter().for_each(|pair| effects.add(pair));
        }
        Ok(true)
    })?;

    let names: Vec<String> = if names.is_empty() {
        vec!["trained".to_owned(); players]
    } else {
        names.iter().map(BotName::to_string).collect()
    };
    let leads = [String::new()]
        .into_iter()
        .chain(arguments.sweep.iter().flat_map(Range::settings).map(|setting| format!("With {setting}: ")));
    let mut results = subjects.iter().zip(&tallies).zip(leads).map(|((subject, (totals, effects)), lead)| {
        totals.troubles(&subject.game, &subject.bots).for_each(|trouble| out.remark(&format!("{lead}{trouble}")));
        (
            Summary::new(&subject.game, run, names.clone(), totals),
            effects.of(&subject.game, &subject.survey, &subject.cards, swept),
        )
    });
    let Some((summary, (cards, unmeasured))) = results.next() else { return Ok(true.into()) };
    let points: Vec<_> = results.map(|(summary, (mut cards, _))| (summary, cards.pop())).collect();
    let seat = |(seat, &wins): (usize, &Rate)| SeatRate { seat: Seat::at(seat).to_string(), wins };
    let findings = Findings {
        training: trained,
        seats: summary.win_rates.iter().enumerate().map(seat).collect(),
        cards,
        unmeasured,
        sweep: arguments.sweep.as_ref().map(|range| Sweep::new(range, points)),
    };
    let written = page.map_or(Ok(()), |page| page.finish_with(&page::html(&summary, Some(&findings))?));
    out.answer(&Answer { summary: &summary, findings: &findings }, || text::findings(&summary, &findings))?;
    written?;
    Ok(super::answer(tallies.iter().all(|(totals, _)| totals.errors == 0)))
}
