//! `cardlaw simulate`.

use std::num::NonZeroUsize;

use cardlaw_lang::english::count;
use cardlaw_lang::ids::Seat;
use cardlaw_solver::{Playout, Solver, Status, play_out, seed_of_game};
use clap::{Args, ValueEnum};
use rayon::prelude::*;
use serde_json::json;

use super::ask::ending;
use super::output::{Outcome, Output};
use super::setup::GameArgs;
use crate::game::Start;
use crate::{Error, Game, Position};

#[derive(Args)]
pub struct SimulateArgs {
    #[command(flatten)]
    game: GameArgs,
    /// How many games to play
    #[arg(long, value_name = "N", default_value_t = 1000)]
    games: u64,
    /// How many play [default: the fewest]
    #[arg(long, value_name = "N")]
    players: Option<usize>,
    /// Fixes every game: each depends only on this and its number
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// How many threads to use; the games are the same for any number [default: all cores]
    #[arg(long, value_name = "T", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// Who plays each seat
    #[arg(long, value_enum, value_delimiter = ',', default_value = "random")]
    bots: Vec<Bot>,
    /// A game this long is left unfinished
    #[arg(long, value_name = "N", default_value_t = 10_000)]
    max_decisions: u64,
    /// Run the crepe program at every decision, remembering no verdicts
    #[arg(long)]
    no_cache: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Bot {
    Random,
}

/// Sums only, so that the order in which games end makes no difference.
#[derive(Default)]
struct Totals {
    finished: u64,
    stalled: u64,
    unfinished: u64,
    errors: u64,
    decisions: u64,
    wins: Vec<u64>,
    /// Over the finished games.
    scores: Vec<i128>,
    solver_runs: u64,
    first_stall: Option<u64>,
    first_error: Option<u64>,
}

impl Totals {
    fn new(players: usize) -> Totals {
        Totals { wins: vec![0; players], scores: vec![0; players], ..Totals::default() }
    }

    fn count(&mut self, number: u64, Playout { position, decisions }: &Playout) {
        self.decisions += decisions;
        match position.status() {
            Status::Deciding(_) => self.unfinished += 1,
            Status::Stalled(_) => {
                (self.stalled, self.first_stall) = (self.stalled + 1, self.first_stall.or(Some(number)))
            }
            Status::Failed(_) => (self.errors, self.first_error) = (self.errors + 1, self.first_error.or(Some(number))),
            Status::Finished => {
                self.finished += 1;
                position.winners().for_each(|seat| self.wins[seat.index()] += 1);
                self.scores.iter_mut().zip(position.scores()).for_each(|(total, score)| *total += i128::from(score));
            }
        }
    }

    fn merge(self, other: Totals) -> Totals {
        let earlier = |a: Option<u64>, b: Option<u64>| a.into_iter().chain(b).min();
        Totals {
            finished: self.finished + other.finished,
            stalled: self.stalled + other.stalled,
            unfinished: self.unfinished + other.unfinished,
            errors: self.errors + other.errors,
            decisions: self.decisions + other.decisions,
            wins: self.wins.iter().zip(other.wins).map(|(a, b)| a + b).collect(),
            scores: self.scores.iter().zip(other.scores).map(|(a, b)| a + b).collect(),
            solver_runs: self.solver_runs + other.solver_runs,
            first_stall: earlier(self.first_stall, other.first_stall),
            first_error: earlier(self.first_error, other.first_error),
        }
    }

    fn mean_scores(&self) -> Vec<f64> {
        self.scores.iter().map(|total| *total as f64 / self.finished.max(1) as f64).collect()
    }
}

impl SimulateArgs {
    fn play(&self, game: &Game, players: usize, number: u64, solver: &mut Solver) -> Playout {
        play_out(&game.inner, players, seed_of_game(self.seed, number), self.max_decisions, solver)
    }

    fn totals(&self, game: &Game, players: usize) -> Result<Totals, Error> {
        let threads =
            self.threads.map_or_else(|| std::thread::available_parallelism().map_or(1, NonZeroUsize::get), usize::from);
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
        let pool = pool
            .map_err(|error| Error::request(format!("cannot start {threads} threads: {error}"), "try `--threads 1`"))?;
        // One share for each thread, so that each keeps its remembered verdicts to the end.
        let share = |first: usize| {
            let mut solver = if self.no_cache { Solver::without_cache() } else { Solver::default() };
            let mut totals = Totals::new(players);
            (first as u64..self.games)
                .step_by(threads)
                .for_each(|number| totals.count(number, &self.play(game, players, number, &mut solver)));
            Totals { solver_runs: solver.runs(), ..totals }
        };
        Ok(pool.install(|| (0..threads).into_par_iter().map(share).reduce(|| Totals::new(players), Totals::merge)))
    }

    /// Plays one game again, to say what went wrong in it.
    fn trouble(&self, game: &Game, players: usize, number: u64) -> String {
        let mut solver = Solver::default();
        let Playout { position, decisions } = self.play(game, players, number, &mut solver);
        let cause = match Position::new(game, Start::default(), position, solver).unless_failed() {
            Ok(mut stalled) => ending(&mut stalled),
            Err(fault) => fault.rendered(),
        };
        let seed = seed_of_game(self.seed, number);
        format!(
            "Game {}, after {} (`play --people 0 --players {players} --seed {seed}` shows it):\n{cause}",
            number + 1,
            count(decisions as usize, "decision")
        )
    }
}

pub fn run(arguments: &SimulateArgs, out: &mut Output) -> Outcome {
    let game = arguments.game.load()?;
    out.warn_of_sheets(&game);
    let (players, games) = (game.seats(arguments.players)?, arguments.games);
    if arguments.bots.len() > players {
        return Err(Error::request(
            format!("there are {} bots for {players} seats", arguments.bots.len()),
            "name fewer, or add `--players`",
        )
        .into());
    }
    let totals = arguments.totals(&game, players)?;
    for number in totals.first_error.into_iter().chain(totals.first_stall) {
        out.remark(&arguments.trouble(&game, players, number));
    }
    let Totals { finished, stalled, unfinished, errors, decisions, ref wins, solver_runs, .. } = totals;
    let report = json!({
        "games": games,
        "finished": finished,
        "stalled": stalled,
        "unfinished": unfinished,
        "errors": errors,
        "decisions": decisions,
        "wins": wins,
        "mean_scores": totals.mean_scores(),
        "solver_runs": solver_runs,
    });
    out.answer(&report, || {
        let per_game = |total: u64| total as f64 / games.max(1) as f64;
        let seat_line = |(seat, (won, score)): (usize, (&u64, f64))| {
            let score = if game.inner.code().keeps_score() { format!(", mean score {score:.2}") } else { String::new() };
            format!("{} won {won} ({:.1}%){score}\n", Seat::at(seat), 100.0 * per_game(*won))
        };
        format!(
            "{} of {} with {}: {finished} finished, {stalled} stalled, {unfinished} unfinished, {}\n{:.1} decisions a game\n{}",
            count(games as usize, "game"),
            game.name(),
            count(players, "player"),
            count(errors as usize, "error"),
            per_game(decisions),
            wins.iter().zip(totals.mean_scores()).enumerate().map(seat_line).collect::<String>(),
        )
    })?;
    Ok((errors == 0).into())
}
