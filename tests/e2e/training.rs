//! `train`, and the files that it writes.

use std::fs;

use serde_json::{Value, json};

use crate::support::*;

/// Buying points at once is a plan that works, and investing first is a better one.
const SHOP: &str = r#"define game "Shop" for 2 players.
import std.market.
import std.turns.
define zone Owned for each Player, in play.
define property Card.Income (Number) = 0.
define property Card.Points (Number) = 0.
define property State.Turns (Number) = 0.
define phases Start, Setup, Main until State.Turns is 16, End.
redefine property Player.GainZone (CardGroup) is Player.Owned.
after Transition(_, Setup) then move Input.Deck to Supply.
Buy(_, Card is in Supply) is allowed.
after Buy(_, _) then
    Originator.Score += Card.Points + Originator.Owned.Sum(Item.Income).
    State.Turns += 1.
    finish the turn.
Card (16):
    Name: Mill
    Income: 1
Card (16):
    Name: Statue
    Points: 4
Card (16):
    Name: Weed
    Points: -2
define bot "Greed": prefer Buy(_, "Statue").
"#;

fn habit<'a>(answer: &'a Value, card: &str) -> &'a Value {
    answer["habits"].as_array().unwrap().iter().find(|habit| habit["card"] == card).unwrap()
}

#[test]
fn it_learns_what_to_buy_and_when_from_every_seed() {
    let folder = game_folder(SHOP);
    for seed in 0..5 {
        let answer = ask(&folder, &format!("train . --games 3000 --seed {seed}"));
        let against = &answer["against"][1];
        assert!(against["rival"] == "Greed" && against["rival_wins"]["rate"].as_f64().unwrap() < 0.1, "{answer}");
        let [mill, statue] = ["Mill", "Statue"].map(|card| habit(&answer, card)["rounds"][0].as_u64().unwrap());
        assert!(mill == 1 && statue > 3 && habit(&answer, "Weed")["share"].as_f64().unwrap() < 0.02, "{answer}");
    }
    for bot in ["shop.bot.json", "search:8+shop.bot.json"] {
        assert!(
            ask(&folder, &format!("simulate . --games 50 --bots {bot},Greed"))["wins"][1].as_u64().unwrap() < 10,
            "{bot}"
        );
        assert_eq!(run_in(folder.path(), &["play", ".", "--people", "0", "--bots", bot], "").status, 0);
    }
}

#[test]
fn a_seed_and_a_number_of_games_give_one_file_on_any_threads() {
    let folder = game_folder(SHOP);
    let train = |flags: &str| {
        (ask(&folder, &format!("train . {flags}")), fs::read(folder.path().join("shop.bot.json")).unwrap())
    };
    let timed = train("--seconds 1 --threads 3");
    assert!(timed == train(&format!("--games {} --threads 1", timed.0["games"])));
    assert!(train("--games 100").1 != train("--games 100 --seed 1").1);
}

#[test]
fn a_file_outlives_changes_to_the_cards_and_is_refused_if_it_is_something_else() {
    let folder = game_folder(SHOP);
    ask(&folder, "train . --games 3000 --out old.json");
    let changed = SHOP
        .replace("Name: Weed", "Name: Thorn")
        .replace("Card (16):\n    Name: Mill", "Card (3):\n    Name: Rust\n    Points: -1\nCard (20):\n    Name: Mill");
    fs::write(folder.path().join("game.law"), changed).unwrap();
    let simulate = |game: &str, file: &str| {
        run_in(folder.path(), &["simulate", game, "--games", "50", "--json", "--bots", &format!("{file},random")], "")
    };
    let ran = simulate(".", "old.json");
    assert!(
        ran.json()["wins"][0].as_u64().unwrap() > 45 && ran.err.contains("never met Rust and Thorn"),
        "{}",
        ran.err
    );

    let text = fs::read_to_string(folder.path().join("old.json")).unwrap();
    let resaved = format!(
        "\u{feff}{}",
        serde_json::to_string_pretty(&serde_json::from_str::<Value>(&text).unwrap()).unwrap().replace('\n', "\r\n")
    );
    fs::write(folder.path().join("resaved.json"), resaved).unwrap();
    assert_eq!(simulate(".", "resaved.json").json()["wins"], ran.json()["wins"]);
    assert!(simulate("leduc", "old.json").err.contains("was trained on Shop"));
    for (damaged, cause) in
        [(&text[..text.len() / 2], "not whole JSON"), ("{}", "something else"), (r#"{"cardlaw_bot":9}"#, "format 9")]
    {
        fs::write(folder.path().join("bad.json"), damaged).unwrap();
        let ran = simulate(".", "bad.json");
        assert!(ran.status == 2 && ran.err.contains(cause), "{}", ran.err);
    }
    assert_eq!(run_in(folder.path(), &["train", ".", "--games", "1", "--out", "game.law"], "").status, 2);
}

#[test]
fn a_learnt_bot_sees_no_hidden_card() {
    let folder = game_folder(
        r#"define game "Blind" for 1 player.
import std.hands.
define phases Start, Main until Discard.Count is 1, End.
define property Card.Worth (Number) = 0.
Card:
    Name: Blank
Card:
    Name: Prize
    Worth: 1
after Transition(_, Main) then
    move Input.Deck to Draw.
    shuffle Draw.
    P1 picks Card in Draw by place.
    P1.Score = Card.Worth.
    discard Card.
"#,
    );
    let score = ask(&folder, "train . --games 2000")["against"][0]["score"].as_f64().unwrap();
    assert!((0.4..0.6).contains(&score), "{score}");
}

#[cfg(unix)]
#[test]
fn ctrl_c_keeps_the_bot() {
    let folder = game_folder(SHOP);
    // Ctrl-C comes later each time, until a batch was over before it.
    let answer = [1, 4, 20].into_iter().find_map(|seconds| {
        let ran = shell(
            folder.path(),
            &format!("timeout --preserve-status -s INT {seconds} \"$0\" train . --seconds 9999 --json"),
        );
        (ran.status == 0).then(|| ran.json())
    });
    assert_eq!(answer.unwrap()["interrupted"], json!(true));
    assert_eq!(ask(&folder, "simulate . --games 5 --bots shop.bot.json")["finished"], 5);
}

#[test]
fn it_trains_on_every_example_without_a_fault() {
    let folder = tempfile::tempdir().unwrap();
    for example in examples() {
        let ran = run_in(folder.path(), &["balance", &example, "--games", "1", "--max-decisions", "12", "--json"], "");
        assert_eq!(json!([ran.status, ran.json()["errors"], ran.json()["training"]]), json!([0, 0, 10]), "{example}");
    }
}
