//! One-player simulations: the odds of chance, what a view holds, endings, and `play --debug`.

use cardlaw::{Error, Game, Position, Status};

use crate::support::*;

const TRIALS: u64 = 3_000;

/// How often each score from 0 up comes of an effect, which starts with the cards A, B, C and D in `Input.Deck`.
fn odds(sentences: &str, outcomes: usize) -> Vec<f64> {
    let cards = ["A", "B", "C", "D"].map(|name| format!("Card:\n    Name: {name}\n")).concat();
    let rules = format!(
        "define game \"Odds\" for 1 player.
define zone Pile.
define state Main.
define transition Start to Main.
{cards}after Transition(_, Main) then
{sentences}"
    );
    let (game, mut odds) = (Game::load(game_folder(rules).path().to_str().unwrap()).unwrap(), vec![0.0; outcomes]);
    (0..TRIALS).for_each(|seed| odds[game.start(1, seed).unwrap().scores()[0] as usize] += 1.0 / TRIALS as f64);
    odds
}

fn assert_near(found: &[f64], expected: &[f64]) {
    // Over three standard errors, and none at all for what must never happen.
    let is_near =
        |(found, expected): (&f64, &f64)| (found - expected).abs() < 0.03 && (*found == 0.0) == (*expected == 0.0);
    assert!(found.iter().zip(expected).all(is_near), "{found:?} is not {expected:?}");
}

const DEPTH_OF_D: &str = "    for Card in State.General.Pile: if Card is \"D\" then leave loop else P1.Score += 1.\n";

#[test]
fn a_fraction_of_the_deck_gives_each_slot_its_share() {
    let cases: [(usize, &str, &[f64]); 7] = [
        (1, "0.0 to 0.75", &[2.0 / 3.0, 1.0 / 3.0]),
        (1, "0.0 to 0.5", &[1.0, 0.0]),
        (1, "0.0 to 1.0", &[0.5, 0.5]),
        (1, "0.75 to 0.0", &[2.0 / 3.0, 1.0 / 3.0]),
        (3, "0.5 to 1.0", &[0.0, 0.0, 0.5, 0.5]),
        (3, "0.5 to 3.0", &[0.0, 0.0, 0.5, 0.5]),
        (3, "0.125 to 0.625", &[0.25, 0.5, 0.25, 0.0]),
    ];
    for (cards, range, expected) in cases {
        let sentences = format!(
            "    move Input.Deck.Top({cards}) to State.General.Pile.
    move \"D\" to State.General.Pile at depth random {range}.\n{DEPTH_OF_D}"
        );
        assert_near(&odds(&sentences, cards + 1), expected);
    }
}

#[test]
fn shuffling_a_part_rounds_outwards_and_leaves_the_rest() {
    for (part, expected) in
        [("0.6 to 1.0", [0.0, 0.0, 0.5, 0.5]), ("1 to 9", [0.0, 0.333, 0.333, 0.333]), ("0 to 2", [0.0, 0.0, 0.0, 1.0])]
    {
        let sentences = format!(
            "    move Input.Deck to State.General.Pile.\n    shuffle State.General.Pile from depth {part}.\n{DEPTH_OF_D}"
        );
        assert_near(&odds(&sentences, 4), &expected);
    }
}

#[test]
fn rules_of_one_step_run_in_a_random_order_after_the_lower_steps() {
    let rules = [(5, 1), (5, 2), (5, 3), (1, 0)]
        .map(|(step, score)| format!("after Transition(_, Main) at step {step} then P1.Score = {score}.\n"));
    assert_near(&odds(&format!("    P1.Score = 0.\n{}", rules.concat()), 4), &[0.0, 0.333, 0.333, 0.333]);
}

const FARM: &str = r#"define game "Farm" for 1 player.
import std.issues.
define property State.Grain (Decimal) = 2.25, rounded to 1.
define property State.Blight (Number) = 0, hidden.
rule "Rot": after Simulate(_) at step 1 then { State.Blight += 1. tell P1 "Year {State.Turn} ends.". }
panel "Barn": "{State.Grain} sacks".
Card:
    Name: Market
    IsPermanent: true
    Heading: "Market of year {State.Turn}"
    Effect "Sell" saying "Sell all {State.Grain}" when State.Grain > 3 because "too little grain": P1.HasWon = true.
    Effect "Wait" saying "Go home": warn "nothing happens".
    Effect "Ask" saying "Ask around": P1 picks Amount from 1 to 2.
    Effect "Burn" saying "Burn the barn": fail "the barn is not insured".
"#;

fn farm() -> Position {
    Game::load(game_folder(FARM).path().to_str().unwrap()).unwrap().start(1, 0).unwrap()
}

#[test]
fn a_view_holds_options_panels_and_one_turns_messages() {
    let mut position = farm();
    (0..2).for_each(|_| position.play("wait").unwrap());
    let view = position.view(0).unwrap();
    assert_eq!(view["messages"], serde_json::json!(["Year 2 ends."]));
    assert_eq!(view["panels"][0]["lines"][0], "2.3 sacks");
    assert_eq!(view["choices"][0]["heading"], "Market of year 3");
    let sell = &view["choices"][0]["options"][0];
    assert_eq!((&sell["text"], &sell["refusal"]), (&"Sell all 2.3".into(), &"too little grain".into()));
    assert!(!view.to_string().contains("Blight"));
}

#[test]
fn a_warning_does_not_end_the_game_and_fail_does() {
    let mut position = farm();
    position.play("wait").unwrap();
    assert_eq!(position.status(), Status::Deciding(0));
    assert!(matches!(position.play("burn"), Err(Error::Fault(_))));
    assert_eq!(position.status(), Status::Failed);
}

#[test]
fn debugging_hides_nothing_and_a_save_replays_what_was_typed() {
    let folder = game_folder(FARM);
    let typed = "wait\nask\nState.Grain = 9\nState.Grian = 1.\nState.Grain = 1 / 0.\nP1.HasLost = true and false.\nundo\npick 1\nsave farm.json\n";
    let ran = run_in(folder.path(), &["play", ".", "--debug", "--seed", "1"], typed);
    for shown in ["Blight 1", "→ \"Rot\"", "did you mean `Grain`?", "division by zero"] {
        assert!(ran.out.contains(shown), "{shown}\n{}", ran.out);
    }
    std::fs::remove_file(folder.path().join("game.law")).unwrap();
    let mut position = Position::load_file(folder.path().join("farm.json")).unwrap();
    assert!(position.why("sell").unwrap().legal);
    assert!(position.undo() && position.undo());
    assert_eq!(position.why("State.Grain").unwrap().value.unwrap(), "2.25");
}

#[test]
fn random_play_wins_the_colony_now_and_then() {
    let report = run(&["simulate", "colony", "--games", "400", "--json"]).json();
    assert_eq!(report["finished"], 400);
    assert!((20..=160).contains(&report["wins"][0].as_u64().unwrap()), "{report}");
}

/// `simulate` keeps no log, and `legal` does.
#[test]
fn a_fault_is_met_or_not_whoever_watches() {
    for (body, is_fault) in [
        ("tell Originator \"{10 / State.Shares} each\".", true),
        ("warn \"{10 / State.Shares} each\".", true),
        ("Originator.Score = State.History.Count(Go(_) where State.IsOpen and 10 / State.Shares > 1).", false),
    ] {
        let folder = game_folder(format!(
            "define game \"Shares\" for 1 player.
define property State.IsOpen (Boolean) = false, hidden.
define property State.Shares (Number) = 0.
define state Main.
define transition Start to Main.
define operation Open(Originator (Player)): {{ State.Shares = 2. State.IsOpen = true. }}
define operation Go(Originator (Player)):
    {body}
    Originator.HasWon = true.
Go(_) is allowed."
        ));
        let simulated = run_in(folder.path(), &["simulate", ".", "--games", "1", "--json"], "").json();
        let watched = run_in(folder.path(), &["legal", ".", "--move", "go"], "");
        assert_eq!(
            (simulated["errors"] == 1, watched.err.contains("division by zero")),
            (is_fault, is_fault),
            "{body}"
        );
    }
}
