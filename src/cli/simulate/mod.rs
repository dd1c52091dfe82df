//! `cardlaw simulate`.
//!
//! `runner` plays the games and hands them over in order, `totals` adds them up, and `summary` says what they come to,
//! for the terminal, for JSON and for the `page`.

mod comparison;
mod files;
mod matchups;
mod page;
mod runner;
mod summary;
mod text;
mod totals;

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, AtomicI32, Ordering};

use cardlaw_lang::english::count;
use cardlaw_solver::{Bot, Bots, Series, seed_of_game};
use clap::Args;
use comparison::Pairs;
use files::Rows;
use runner::{Record, Runner};
use summary::Summary;
use totals::Totals;

use super::ask::ending;
use super::output::{Answer, Outcome, Output};
use super::setup::{GameArgs, seed_from};
use super::signals;
use crate::save::disk;
use crate::{Error, Game};

/// Set by a signal, as is the status that stands for it.
static STOP: AtomicBool = AtomicBool::new(false);
static STOPPED_BY: AtomicI32 = AtomicI32::new(0);

#[derive(Args)]
pub struct SimulateArgs {
    #[command(flatten)]
    game: GameArgs,
    /// How many games to play
    #[arg(long, value_name = "N", default_value_t = 1000)]
    games: u64,
    /// The number of the first, so that a long run can be split
    #[arg(long, value_name = "K", default_value_t = 0)]
    first_game: u64,
    /// How many play [default: the fewest]
    #[arg(long, value_name = "N")]
    players: Option<usize>,
    /// Fixes every game: each depends only on this and its number
    #[arg(long, default_value_t = 0, value_parser = seed_from)]
    seed: u64,
    /// How many threads to use; the games are the same for any number [default: all cores]
    #[arg(long, value_name = "T", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// Who plays each seat, from P1: random or search:N. The last plays all that are left
    #[arg(long, value_name = "BOT", value_delimiter = ',', default_value = "random")]
    bots: Vec<Bot>,
    /// A game this long is left unfinished
    #[arg(long, value_name = "N", default_value_t = 10_000)]
    max_decisions: u64,
    /// Count what each card and rule does, which costs some speed
    #[arg(long)]
    stats: bool,
    /// Play the same seeds with this option value or bundle too, and say what differs; repeat it to combine changes
    #[arg(long, value_name = "OPTION=VALUE|BUNDLE")]
    compare: Vec<String>,
    /// Write one HTML page with charts; it implies --stats
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// Write a row for each game
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    /// Run the crepe program at every decision, remembering no verdicts
    #[arg(long)]
    no_cache: bool,
}

impl SimulateArgs {
    fn takes_census(&self) -> bool {
        self.stats || self.report.is_some()
    }

    fn seats(&self, players: usize) -> Result<Vec<Bot>, Error> {
        if self.bots.len() > players {
            return Err(Error::request(
                format!("there are {} bots for {}", self.bots.len(), count(players, "seat")),
                "name fewer, or add `--players`",
            ));
        }
        Ok(self.bots.iter().chain(self.bots.last().into_iter().cycle()).take(players).copied().collect())
    }

    fn variant(&self, players: usize) -> Result<Option<Game>, Error> {
        if self.compare.is_empty() {
            return Ok(None);
        }
        let options = self.compare.iter().fold(self.game.options(), |options, change| match change.split_once('=') {
            Some((option, value)) => options.set(option.trim(), value.trim()),
            None => options.with(change),
        });
        let variant = Game::load_with(&self.game.game, &options)?;
        variant.refuse_illegal_decks()?;
        variant.seats(Some(players)).map(|_| Some(variant))
    }

    /// Plays one game again, to say what went wrong in it and to save it.
    fn trouble(&self, game: &Game, bots: &[Bot], number: u64) -> String {
        let seed = seed_of_game(self.seed, number);
        let decks = matchups::seating(game.why_decks().len(), bots.len(), number);
        let mut position =
            match game.begin(crate::game::Start { players: bots.len(), seed, decks, ..Default::default() }) {
                Ok(position) => position,
                Err(fault) => {
                    return format!("Game {number}, as it is set up (`--seed {seed}` shows it):\n{}", fault.rendered());
                }
            };
        let (mut bots, mut played) = (Bots::new(bots, seed), Ok(()));
        while position.deciding().is_some() {
            let action = bots.choose(&position.inner, &mut position.solver, &|| false);
            played = position.play_legal(action);
        }
        let cause = played.map_or_else(|fault| fault.rendered(), |()| ending(&mut position));
        let save = match disk::write_new(&position.to_save()) {
            Ok(path) => format!("`cardlaw replay {}` shows it", path.display()),
            Err(error) => format!("it could not be saved: {}", error.kind()),
        };
        format!("Game {number}, after {} ({save}):\n{cause}", count(position.moves_made(), "decision"))
    }
}

pub fn run(arguments: &SimulateArgs, out: &mut Output) -> Outcome {
    let game = arguments.game.load(out)?;
    game.refuse_illegal_decks()?;
    let players = game.seats(arguments.players)?;
    let (bots, variant) = (arguments.seats(players)?, arguments.variant(players)?);
    variant.iter().for_each(|variant| out.warn_of_misreading(variant));
    let end = arguments
        .first_game
        .checked_add(arguments.games)
        .ok_or_else(|| Error::request("there are not so many games", "give a smaller `--first-game`"))?;
    if arguments.csv.is_some() && arguments.csv == arguments.report {
        return Err(Error::request("`--csv` and `--report` name the same file", "give each its own").into());
    }
    // Both are opened first, so that a wrong path costs no long run.
    let page = arguments.report.as_deref().map(|path| files::draft(path, page::OPENING, "report")).transpose()?;
    let mut rows = arguments
        .csv
        .as_deref()
        .map(|path| Rows::new(path, arguments, players, !game.why_decks().is_empty()))
        .transpose()?;
    // A second signal ends it at once.
    signals::on_termination(|status| {
        STOPPED_BY.store(status, Ordering::Relaxed);
        STOP.swap(true, Ordering::Relaxed).then_some(status)
    });

    let games: Vec<&Game> = [&game].into_iter().chain(&variant).collect();
    let series = games.iter().map(|game| Series {
        game: &game.inner,
        players,
        bots: &bots,
        most_decisions: arguments.max_decisions,
        stop: &STOP,
    });
    let mut runner = Runner::new(arguments, series.collect())?;
    let (mut totals, mut pairs) = (vec![Totals::new(players); games.len()], Pairs::new(players));
    runner.run(arguments.first_game..end, |records: &[Record]| {
        totals.iter_mut().zip(records).for_each(|(totals, record)| totals.add(record));
        if let [base, changed] = records {
            pairs.add(base, changed);
        }
        rows.as_mut().map_or(Ok(()), |rows| rows.add(&games, records))
    })?;

    for ((game, totals), lead) in games.iter().zip(&totals).zip(["", "In the variant: "]) {
        totals
            .first_error
            .into_iter()
            .chain(totals.first_stall)
            .for_each(|number| out.remark(&format!("{lead}{}", arguments.trouble(game, &bots, number))));
        for (&span, &games) in &totals.gave_up {
            let (sentence, games) = (game.inner.quote_with_place(span), count(games as usize, "game"));
            out.remark(&format!("{lead}The search for {sentence} gave up in {games}, so legal moves may be missing."));
        }
    }
    let mut summary = Summary::new(&game, arguments, &bots, &totals[0], runner.solver_runs());
    summary.comparison =
        variant.as_ref().map(|variant| pairs.comparison(variant, arguments.compare.join(", "), &totals[1]));
    let written =
        rows.map_or(Ok(()), Rows::finish).and(page.map_or(Ok(()), |page| page.finish_with(&page::html(&summary))));
    out.answer(&summary, || text::summary(&summary))?;
    written?;
    // Whoever presses Ctrl-C has seen enough. Any other signal cut short a run that somebody may be waiting for.
    match STOPPED_BY.load(Ordering::Relaxed) {
        0 | signals::INTERRUPTED => Ok(totals.iter().all(|totals| totals.errors == 0).into()),
        status => Ok(Answer::CutShort(status as u8)),
    }
}
