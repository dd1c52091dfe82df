//! Each command's exit status and JSON, and the Rust API.

use cardlaw::{Error, Game, Status};
use serde_json::json;

use crate::support::*;

const WORKSHOP: &str = "tests/acceptance/workshop.law";
const BUSY: [&str; 3] = ["monster-lab", "--scenario", "A busy turn"];

fn busy(command: &str, rest: &[&str]) -> Ran {
    run(&[&[command], &BUSY[..], rest].concat())
}

#[test]
fn the_status_is_yes_no_or_unanswered() {
    let cases: [(&[&str], i32); 16] = [
        (&["check", WORKSHOP], 0),
        (&["check", "tests/acceptance/rejected/wrong_type.law"], 1),
        (&["check", "nowhere.law"], 2),
        (&["test", "tests/acceptance/rejected/wrong_type.law"], 2),
        (&["why", WORKSHOP, "Transition(P1, EndTurn)"], 0),
        (&["why", WORKSHOP, "Transition(P2, EndTurn)"], 1),
        (&["why", WORKSHOP, "Play(P1, \"Oak Leg\", P1.PlayArea.Bench)"], 2),
        (&["why", WORKSHOP, "dance"], 2),
        (&["why", WORKSHOP, "--set", "HandLimit=3", "Transition(P1, EndTurn)"], 1),
        (&["legal", WORKSHOP, "--set", "HandLimt=3"], 2),
        (&["legal", WORKSHOP, "--players", "9"], 2),
        (&["legal", WORKSHOP, "--move", "Transition(P2, EndTurn)"], 2),
        (&["legal", WORKSHOP, "--scenario", "A whole robot wins"], 1),
        (&["query", WORKSHOP, "P1.Hand.Count is 4"], 0),
        (&["query", WORKSHOP, "X is in State.General.Discard"], 1),
        (&["simulate", WORKSHOP, "--bots", "clever"], 2),
    ];
    for (arguments, status) in cases {
        let ran = run(arguments);
        assert_eq!(ran.status, status, "{arguments:?}\n{}{}", ran.out, ran.err);
        assert_eq!(ran.out.is_empty(), status == 2, "{arguments:?}");
    }
}

#[test]
fn why_gives_each_rule_with_its_place() {
    let answer = busy("why", &["--json", "Play(P1, \"Bloody Head\", P1.PlayArea.Head)"]).json();
    let reasons = answer["reasons"].as_array().unwrap();
    assert_eq!(answer["legal"], false);
    assert_eq!(
        reasons.iter().map(|reason| &reason["rule"]).collect::<Vec<_>>(),
        ["Needs a torso and bolts", "One Thing a turn"]
    );
    let source = std::fs::read_to_string(root().join("examples").join(reasons[0]["file"].as_str().unwrap())).unwrap();
    assert!(
        source.lines().nth(reasons[0]["line"].as_u64().unwrap() as usize - 1).unwrap().contains("Move(this as Card)")
    );

    let unplaced = &busy("why", &["--json", "EndTurn(P2)"]).json()["reasons"][0];
    assert!(unplaced["rule"].is_null() && unplaced["file"].is_null() && unplaced["line"].is_null());
}

#[test]
fn legal_lists_moves_with_their_parts() {
    let status = busy("legal", &["--json"]).json();
    assert_eq!(status["player"], "P1");
    let play = json!({
        "text": "Play(P1, \"Thunderstorm\", State.General.Discard)",
        "operation": "Play",
        "args": ["P1", "Thunderstorm", "State.General.Discard"],
        "id": status["moves"][0]["id"].as_u64().unwrap(),
    });
    let id = status["moves"][1]["id"].as_u64().unwrap();
    assert_eq!(
        status["moves"],
        json!([play, { "text": "EndTurn(P1)", "operation": "EndTurn", "args": ["P1"], "id": id }])
    );
}

#[test]
fn query_binds_free_names_and_counts_history() {
    let answer = busy("query", &["--json", "X is in P.PlayArea and X.Type is Minion"]).json();
    assert_eq!(answer["bindings"], json!([{ "X": "The Hound", "P": "P2" }]));
    assert_eq!(busy("query", &["State.History.Count(Play(_, _, _))"]).out, "Value = 1\n");
}

#[test]
fn rules_say_where_each_came_from() {
    let rules = busy("rules", &["--json"]).json();
    let origin = |name: &str| {
        rules["rules"].as_array().unwrap().iter().find(|rule| rule["rule"] == name).map(|rule| rule["origin"].clone())
    };
    assert_eq!(origin("Reshuffle"), Some(json!("from the bundle std.hands")));
    assert_eq!(origin("The Hound stands guard"), Some(json!("on the card The Hound")));
    assert_eq!(origin("Forbidden knowledge"), None, "Necronomicon is not in play");
}

#[test]
fn a_bundle_is_laid_over_the_game() {
    let with = ["--with", "tests/acceptance/bundles/weight_limit.law", "--set", "MaxWeight=0"];
    let position = ["why", WORKSHOP, "--scenario", "A card in the hand guards nothing", "--json"];
    let ran = run(&[&position[..], &with, &["Play(P2, \"Watchdog\", P2.PlayArea.Bench)"]].concat());
    assert!(ran.out.contains("\"rule\":\"Weight limit\""), "{}{}", ran.out, ran.err);
}

#[test]
fn the_graph_comes_in_both_formats() {
    let tricks = "tests/acceptance/tricks.law";
    assert!(run(&["graph", tricks]).out.contains("    Playing -->|\"*.Hand is empty\"| Scoring\n"));
    assert!(run(&["graph", tricks, "--format", "dot"]).out.contains("    \"Start\" -> \"Setup\";\n"));
}

#[test]
fn a_failed_scenario_says_what_is_so_instead() {
    let folder = game_folder(
        "scenario \"Wrong\": expect P1.Score is 1.\nscenario \"Right\": expect P1.Score is 0.\nscenario \"Place\": given seed 1.",
    );
    let ran = run_in(folder.path(), &["test", "."], "");
    assert_eq!((ran.status, ran.last_line()), (1, "1 passed, 1 failed"));
    assert!(ran.out.contains("P1's Score is 0, not 1"), "{}", ran.out);
    let report = run_in(folder.path(), &["test", ".", "--json"], "").json();
    assert_eq!(
        report["scenarios"].as_array().unwrap().iter().map(|scenario| &scenario["passed"]).collect::<Vec<_>>(),
        [false, true]
    );
}

#[test]
fn a_new_game_is_clean_tested_and_playable_and_is_never_overwritten() {
    let folder = tempfile::tempdir().unwrap();
    let here = |arguments: &[&str]| run_in(folder.path(), arguments, "");
    assert_eq!(here(&["new", "my game"]).status, 0);
    assert_eq!(here(&["check", "my game"]).last_line(), "0 errors, 0 warnings");
    assert_eq!(here(&["test", "my game"]).last_line(), "2 passed, 0 failed");
    assert_eq!(here(&["simulate", "my game", "--games", "100", "--json"]).json()["finished"], 100);
    assert_eq!(here(&["new", "my game"]).status, 2);
}

#[test]
fn simulate_counts_each_kind_of_ending() {
    let game =
        "define game \"Fates\" for 1 player.\ndefine operation Roll(Originator (Player), Face (Number from 0 to 3)):
    if Face is 0 then Originator.Score = 1 / Face.
    if Face is 1 then Originator.HasWon = true.
    if Face is 2 then Originator.Score = 9.
when P1.Score < 9 then Roll(_, _) is allowed.";
    let ran =
        run_in(game_folder(game).path(), &["simulate", ".", "--games", "60", "--max-decisions", "1", "--json"], "");
    let counts = ["finished", "stalled", "unfinished", "errors"].map(|ending| ran.json()[ending].as_u64().unwrap());
    assert!(counts.iter().all(|count| *count > 0) && counts.iter().sum::<u64>() == 60, "{}", ran.out);
    assert_eq!((ran.status, &ran.json()["wins"][0]), (1, &json!(counts[0])));
    assert!(ran.err.contains("division by zero") && ran.err.contains("game.law:3:"), "{}", ran.err);
}

#[test]
fn a_refused_move_changes_nothing_and_a_fork_is_independent() {
    let mut position = Game::load("monster-lab").unwrap().start(3, 1).unwrap();
    let (before, mut fork) = (position.legal_moves(), position.clone());
    assert!(matches!(position.play("EndTurn(P2)"), Err(Error::Illegal(answer)) if !answer.reasons.is_empty()));
    assert!(matches!(position.play("fly away"), Err(Error::Request(_))));
    fork.play("end turn").unwrap();
    assert_eq!((position.legal_moves(), position.status()), (before.clone(), Status::Deciding(0)));
    assert_ne!(fork.legal_moves(), before);
}

#[test]
fn the_examples_in_the_help_run() {
    let folder = tempfile::tempdir().unwrap();
    for place in [".local/share/bash-completion/completions", ".config/fish/completions"] {
        std::fs::create_dir_all(folder.path().join(place)).unwrap();
    }
    let overview = run(&["--help"]).out;
    let listed = overview.split("Commands:\n").nth(1).unwrap().lines().map_while(|line| line.split_whitespace().next());
    for command in listed.filter(|command| !matches!(*command, "help" | "lsp")) {
        let help = run(&[command, "--help"]).out;
        for example in help.split_once("Examples:\n").expect(command).1.lines() {
            // A table would stay open, and takes the same flags as `play`.
            let line = example.replace("cardlaw table", "cardlaw play").replacen("cardlaw", "HOME=$PWD; $0", 1);
            let ran = shell(folder.path(), &line);
            // An export needs an engine that this build may lack, and says so only once its arguments are read.
            assert!(ran.status < 2 || ran.err.contains("without the engine"), "{example}: {}", ran.err);
        }
    }
    assert!(
        std::fs::read_to_string(folder.path().join(".config/fish/completions/cardlaw.fish"))
            .unwrap()
            .contains("simulate")
    );
}
