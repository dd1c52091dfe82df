//! `balance` finds a planted card, and nothing among cards that are all alike, however seats come by them.

use std::fs;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::*;

/// Each card that a seat keeps scores its worth and a roll of a die.
const COMMON: &str = r#"define game "<Fair>" for 2 to 3 players.
import std.turns.
define option HeadStart (Number) = 0.
define zone Kept for each Player, in play.
define property Card.Worth (Number) = 2.
define property State.Turns (Number) = 0.
define phases Start, Setup, Main until State.Turns >= 3 * Players.Count, End.
after Transition(_, Setup) then P1.Score = HeadStart.
after Move(Destination is in *.Kept) then
    Destination.Owner.Score += Card.Worth + (random 1 to 6).
    State.Turns += 1.
    finish the turn.
define tag Letter { A, B, C, D, E, F, G, H }
Card (2) for each Letter:
    Name: "{Letter}"
"#;

const PLAYED: &str =
    "import std.plays.\nredefine property Player.PlayZone (CardGroup) is Player.Kept.\nPlay(_, _) is allowed.\n";

/// No card ever lies in a player's zone.
const SPENT: &str = "define zone Heap.\ndefine operation Spend(Originator (Player), Card (Item)):\n    move Card to Heap.\n    \
    Originator.Score += Card.Worth + (random 1 to 6).\n    State.Turns += 1.\n    finish the turn.\n";

/// Each with the method that suits it.
fn games() -> [(&'static str, String); 10] {
    [
        ("exchanged", format!("{PLAYED}after Transition(_, Setup) then {{ move Input.Deck to Draw. shuffle Draw. deal 4 from Draw. }}\n")),
        ("exchanged", "after Transition(_, Main) then { shuffle Input.Deck. repeat 3 times: for Player in Players: move Input.Deck.Top to Player.Kept. }\n".to_owned()),
        (
            "exchanged",
            "import std.hands.\nafter Transition(_, Setup) then { shuffle Input.Deck. deal 4 from Input.Deck. }\n\
             after Transition(_, Main) then repeat 3 times: for Player in Players at once, in secret: { Player picks Card in Player.Hand. move Card to Player.Kept. }\n".to_owned(),
        ),
        (
            "denied",
            "import std.market.\nredefine property Player.GainZone (CardGroup) is Player.Kept.\nBuy(_, Card is in Supply) is allowed and Pass(_) is allowed.\n\
             after Transition(_, Setup) then move Input.Deck to Supply.\nafter Pass(_) then { State.Turns += 1. finish the turn. }\n".to_owned(),
        ),
        (
            "denied",
            "import std.market with MarketSize = 4.\nredefine property Player.GainZone (CardGroup) is Player.Kept.\nBuy(_, Card is in Supply) is allowed.\n\
             after Transition(_, Setup) then { move Input.Deck to Reserve. shuffle Reserve. open the market. }\n".to_owned(),
        ),
        (
            "replaced",
            format!("{PLAYED}import std.deck_lists.\nimport decks from \"decks/one.txt\", \"decks/two.txt\".\nafter Transition(_, Setup) then for Player in Players: Player draws 4 Cards.\n"),
        ),
        (
            "replaced",
            format!("{PLAYED}import std.decks.\nafter Transition(_, Setup) then for Player in Players:\n    \
                for Copies in Input.Deck.Groups(Card.Name): move Copies.Top to Player.Deck.\n    shuffle Player.Deck.\n    Player draws 3 Cards.\n"),
        ),
        (
            "exchanged",
            "define zone Lot.\ndefine operation Claim(Originator (Player)): { move Lot to Originator.Kept. move Input.Deck.Top to Lot. }\n\
             after Transition(_, Setup) then { shuffle Input.Deck. move Input.Deck.Top to Lot. }\nClaim(_) is allowed.\n".to_owned(),
        ),
        ("exchanged", format!("{SPENT}after Transition(_, Setup) then shuffle Input.Deck.\ndefine operation Flip(Originator (Player)): Spend(Originator, Input.Deck.Top).\nFlip(_) is allowed.\n")),
        ("denied", format!("{SPENT}define zone Row.\nafter Transition(_, Setup) then move Input.Deck to Row.\nSpend(_, Card is in Row) is allowed.\n")),
    ]
}

fn folder_of(rules: &str) -> TempDir {
    let folder = game_folder(format!("{COMMON}{rules}"));
    fs::create_dir(folder.path().join("decks")).unwrap();
    fs::write(folder.path().join("decks/one.txt"), "2 A\n2 B\n2 C\n2 D\n").unwrap();
    fs::write(folder.path().join("decks/two.txt"), "2 E\n2 F\n2 G\n2 A\n").unwrap();
    folder
}

fn flagged(answer: &Value) -> Vec<(&str, &str)> {
    let cards = answer["cards"].as_array().unwrap().iter();
    cards.filter_map(|card| Some((card["name"].as_str()?, card["flag"].as_str()?))).collect()
}

#[test]
fn a_planted_card_comes_first_and_a_dud_last() {
    for (method, rules) in games() {
        let answer = ask(&folder_of(&rules), "balance . --games 600 --training 1500 --set C.Worth=9 --set D.Worth=-9");
        let (cards, flagged) = (answer["cards"].as_array().unwrap(), flagged(&answer));
        assert_eq!(
            (flagged[0], &cards[0]["name"], &cards[0]["method"]),
            (("C", "strong"), &json!("C"), &json!(method)),
            "{rules}"
        );
        assert_eq!(flagged[flagged.len() - 1], ("D", "weak"), "{rules}{answer}");
        assert!(cards.iter().all(|card| ["low", "effect", "high"].map(|key| card[key].as_f64()).is_sorted()));
    }
}

#[test]
fn nothing_is_flagged_among_cards_that_are_all_alike() {
    for (_, rules) in games() {
        for flags in ["--seed 1", "--seed 2 --players 3 --set HeadStart=3"] {
            let answer = ask(&folder_of(&rules), &format!("balance . --games 600 --training 1500 {flags}"));
            assert!(answer["cards"].as_array().unwrap().len() >= 7 && flagged(&answer).is_empty(), "{rules}{answer}");
        }
    }
}

#[test]
fn it_measures_cause_and_not_company() {
    let folder = folder_of(&games()[5].1);
    let best_in_stats =
        ask(&folder, "simulate . --games 600 --stats --set C.Worth=9")["cards"].as_array().unwrap().clone();
    let drawn =
        |name: &str| best_in_stats.iter().find(|card| card["name"] == name).unwrap()["wins_when_drawn"]["low"].as_f64();
    assert!(drawn("B") > Some(0.6));
    let answer = ask(&folder, "balance . --games 600 --training 1500 --set C.Worth=9");
    assert!(
        !flagged(&answer).contains(&("B", "strong")) && answer["decks"][0]["win_rate"]["low"].as_f64() > Some(0.6),
        "{answer}"
    );
    assert_eq!(answer["unmeasured"], json!([{ "name": "H", "reason": "in none of these deck lists" }]));
}

#[test]
fn a_deck_that_is_gathered_for_each_deal_is_measured_too() {
    let folder = tempfile::tempdir().unwrap();
    let answer = ask(&folder, "balance leduc --games 2000");
    let (flagged, count) = (flagged(&answer), answer["cards"].as_array().unwrap().len());
    assert!(count == 6 && flagged[0].0.starts_with('K') && flagged[flagged.len() - 1].0.starts_with('J'), "{answer}");
}

#[test]
fn an_answer_repeats_on_any_threads() {
    for (_, rules) in games() {
        let folder = folder_of(&rules);
        assert_eq!(ask(&folder, "balance . --games 70 --threads 1"), ask(&folder, "balance . --games 70 --threads 3"));
    }
    let folder = folder_of(&games()[3].1);
    let timed = ask(&folder, "balance . --seconds 4");
    assert_eq!(timed, ask(&folder, &format!("balance . --games {} --training {}", timed["games"], timed["training"])));
}

#[test]
fn a_sweep_finds_where_the_game_is_even() {
    let folder = folder_of(&games()[0].1);
    let even = |flags: &str| {
        ask(&folder, &format!("balance . --games 1000 --bots random --report page.html {flags}"))["sweep"]["even"][0]
            .clone()
    };
    let (seats, card) = (even("--sweep HeadStart=-4,-2,0,2"), even("--sweep C.Worth=0..5"));
    assert_eq!(
        json!([seats["measure"], seats["values"], card["measure"], card["values"]]),
        json!(["seats", ["0"], "card", ["2"]])
    );
    let page = fs::read_to_string(folder.path().join("page.html")).unwrap();
    assert_eq!(
        ask(
            &folder_of(&format!("{}define option Idle (Number) = 0.\n", games()[0].1)),
            "balance . --games 40 --sweep Idle=1,2"
        )["sweep"]["is_idle"],
        true
    );
    assert!(page.contains("The card is even at 2.") && page.contains("&lt;Fair&gt;") && !page.contains("//"), "{page}");
    for (sweep, cause) in [
        ("HeadStart=1", "2 to 11 values"),
        ("HeadStart=0.5..2", "whole numbers"),
        ("HeadStart=1..3,5", "not both"),
        ("C.Description=1..3", "does not run from its description"),
        ("Head=1..2", "HeadStart"),
        ("Z.Worth=1..2", "no card called"),
    ] {
        let ran = run_in(folder.path(), &["balance", ".", "--sweep", sweep], "");
        assert!(ran.status == 2 && ran.err.contains(cause), "{}", ran.err);
    }
}
