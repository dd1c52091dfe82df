//! The log, the census and the caches change nothing: not a move, a value, a count of steps or a fault.

use std::sync::Arc;

use super::{children, games_in, project};
use crate::play::run_scenario;
use crate::position::{Position, Setup, Solver, Status};
use crate::state::{Census, RandomBot};
use crate::vm::Game;

/// All that decides how a game goes on.
fn move_usage(position: &Position) -> String {
    let zones = position.game.schema().zones.ids().map(|zone| position.contents(zone).collect::<Vec<_>>());
    let (state, zones) = (&position.state, zones.collect::<Vec<_>>());
    // The words of a `fail` are made only for a log.
    let status = match position.status() {
        Status::Failed(fault) => format!("{:?}", fault.span),
        status => format!("{status:?}"),
    };
    let (values, lists, rng) = (&state.world.values, &state.world.lists, &state.rng);
    format!("{status} {:?} {zones:?} {values:?} {lists:?} {rng:?} {:?}", position.moves(), state.gave_up)
}

/// Plays from one start in four ways at once, and gives the number of decisions.
fn compare(start: impl Fn(bool, &mut Solver) -> Position, decisions: usize, seed: u64, name: &str) -> usize {
    let mut ways = [(false, true), (true, true), (false, false), (true, false)].map(|(is_watched, has_cache)| {
        let mut solver = if has_cache { Solver::default() } else { Solver::without_cache() };
        solver.census = is_watched.then(Census::default);
        (start(is_watched, &mut solver), solver)
    });
    let mut bot = RandomBot::new(seed);
    for decision in 0..decisions {
        let [(plain, _), others @ ..] = &ways;
        others
            .iter()
            .for_each(|(other, _)| assert_eq!(move_usage(plain), move_usage(other), "{name}, move {decision}"));
        if plain.moves().is_empty() {
            return decision;
        }
        let action = plain.moves()[bot.choose(plain.moves().len())];
        let steps = ways.each_mut().map(|(position, solver)| {
            position.play(solver, action);
            solver.steps()
        });
        assert_eq!(steps, [steps[0]; 4], "{name}, the steps of move {decision}");
    }
    decisions
}

fn compare_game(game: &Arc<Game>, name: &str) -> usize {
    let mut decisions = 0;
    for (players, seed) in [(game.schema().fewest_players, 3), (game.schema().most_players, 4)] {
        let setup = |keeps_log| Setup { keeps_log, ..Setup::new(players, seed) };
        decisions += compare(|keeps_log, solver| Position::start(game, &setup(keeps_log), solver), 120, seed, name);
    }
    // One that gives options is about another game.
    for (seed, scenario) in game.code().scenarios.iter().filter(|own| own.options.is_empty()).enumerate() {
        let end = run_scenario(game, scenario, &mut Solver::default(), &mut Vec::new()).unwrap();
        let start = |keeps_log: bool, _: &mut Solver| {
            let mut position = end.clone();
            position.log = position.log.filter(|_| keeps_log);
            position.state.knowledge = position.state.knowledge.filter(|_| keeps_log);
            position
        };
        decisions += compare(start, 8, seed as u64, name);
    }
    decisions
}

#[test]
fn every_example_goes_the_same_way_whoever_watches_and_whatever_is_remembered() {
    let games = children(project().join("examples")).flat_map(games_in);
    assert!(games.map(|(name, game)| compare_game(&game, &name)).sum::<usize>() > 2_000);
}

#[test]
fn so_does_every_game_of_the_language_tests() {
    let games = games_in(project().join("tests/language"));
    assert!(games.map(|(name, game)| compare_game(&game, &name)).sum::<usize>() > 2_000);
}
