//! Kinds of fault that other card engines have shipped, where a scenario cannot say it. The rest are in
//! `tests/faults/game.law`.

use cardlaw::{Error, Game, Status};

use crate::support::*;

fn at(command: &str, scenario: &str, rest: &[&str]) -> Ran {
    run(&[&[command, "tests/faults", "--scenario", scenario], rest].concat())
}

#[test]
fn the_fault_scenarios_pass() {
    assert_eq!(assert_scenarios_pass("tests/faults"), 12);
}

#[test]
fn two_hard_rules_that_leave_no_move_stall_the_game_and_are_both_named() {
    let status = at("legal", "Stuck", &["--json"]).json();
    let rules: Vec<_> =
        status["reasons"].as_array().unwrap().iter().map(|reason| reason["rule"].as_str().unwrap()).collect();
    assert_eq!((&status["stalled"], rules), (&true.into(), vec!["Heavy cards only", "No heavy cards"]));
}

#[test]
fn discarding_most_of_a_large_hand_is_asked_a_card_at_a_time() {
    let cards: String = (0..200).map(|number| format!("Card:\n    Name: C{number}\n")).collect();
    let folder = game_folder(format!(
        "define game \"Large\" for 1 player. import std.hands. define state Main. define transition Start to Main.
after Transition(_, Main) then {{ move Input.Deck to P1.Hand. P1 picks 150 Cards in P1.Hand. discard Cards. P1.Score = P1.Hand.Count. transition to End. }}\n{cards}"
    ));
    let mut position = Game::load(folder.path().to_str().unwrap()).unwrap().start(1, 0).unwrap();
    for picked in 0..150 {
        let moves = position.legal_moves();
        assert_eq!(moves.len(), 200 - picked);
        position.play(&moves[0].text).unwrap();
    }
    assert_eq!((position.status(), position.scores()), (Status::Finished, vec![50]));
}

#[test]
fn an_endless_chain_is_an_error_that_names_its_rules() {
    let ran = at("legal", "Perpetual", &["--move", "Ping(P1)"]);
    assert_eq!(ran.status, 2);
    assert!(
        ran.err.contains("a million steps") && ran.err.contains("\"Serve\"") && ran.err.contains("\"Return\""),
        "{}",
        ran.err
    );
}

#[test]
fn one_seed_is_one_series_of_games_whatever_the_process_threads_or_cache() {
    let report = |extra: &[&str]| {
        let mut report = run(&[
            &["simulate", "monster-lab", "--games", "9", "--seed", "4", "--max-decisions", "500", "--json"],
            extra,
        ]
        .concat())
        .json();
        let runs = report["solver_runs"].take().as_u64().unwrap();
        (report, runs)
    };
    let ((alone, cached_runs), (uncached, runs)) = (report(&["--threads", "1"]), report(&["--no-cache"]));
    assert_eq!((&report(&["--threads", "3"]).0, &uncached), (&alone, &alone));
    assert!(runs >= alone["decisions"].as_u64().unwrap() && cached_runs < runs / 10, "{cached_runs} and {runs}");
}

#[test]
fn the_deal_depends_on_the_seed_alone() {
    let first_draw = |people: &str| {
        let screen = run_in(
            tempfile::tempdir().unwrap().path(),
            &["play", "monster-lab", "--seed", "11", "--people", people, "--max-decisions", "3"],
            "",
        )
        .out;
        screen.lines().find(|line| line.contains("P1 draws")).unwrap().to_owned()
    };
    assert_eq!(first_draw("0"), first_draw("1"));
    // The generator and the shuffle are fixed for good: recorded games depend on them.
    let dealt = run(&["query", "tests/acceptance/tricks.law", "--seed", "7", "P1.Hand.Contents"]).out;
    insta::assert_snapshot!(dealt + &first_draw("2"));
}

#[test]
fn a_misspelt_key_on_a_card_is_an_error_with_its_place_and_a_suggestion() {
    let folder = game_folder(
        "define property Card.Weight (Number) = 1.\nCard:\n    Name: Anvil\n    Wieght: 9\n    Catagory: Tool\n",
    );
    let Err(Error::Mistakes(mistakes)) = Game::load(folder.path().to_str().unwrap()) else { panic!("it loaded") };
    let found: Vec<_> =
        mistakes.iter().map(|mistake| (mistake.line.unwrap(), mistake.help.as_deref().unwrap())).collect();
    assert_eq!(found, [(4, "did you mean `Weight`?"), (5, "did you mean `Category`?")]);
}

#[test]
fn a_function_that_never_stops_calling_itself_is_a_fault() {
    let folder = game_folder(
        "define game \"Deep\" for 1 player.
define phases Start, Main until P1.Score > 0, End.
define function Down(N (Number)) (Number): return if N is 0 then 0 else 1 + [N].Sum(Down(Number - 1)).
define operation Go(Originator (Player), N (Number from 60 to 70)): Originator.Score = Down(N).
Go(_, _) is allowed.
",
    );
    let after = |text: &str| run_in(folder.path(), &["legal", ".", "--move", text], "");
    assert!(after("go 60").out.contains("P1 60"));
    let fault = after("go 70");
    assert!(fault.err.contains("64") && fault.err.contains("Down(Number - 1)"), "{}", fault.err);
}
