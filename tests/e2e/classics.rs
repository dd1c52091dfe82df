//! The classic games, against results that were obtained elsewhere.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use cardlaw::{Game, Options, Position, Status};
use serde_json::{Value, json};

use crate::support::*;

/// A move by its arguments, or by its operation if it has none. Some games need both.
fn label(game: &str, offered: &Value) -> String {
    let words = [&offered["operation"]].into_iter().chain(&offered["args"].as_array().unwrap()[1..]);
    let words: Vec<&str> = words.map(|word| word.as_str().unwrap()).collect();
    if matches!(game, "hanabi" | "klondike") { words.join(" ") } else { words[1.min(words.len() - 1)].to_owned() }
}

/// Each legal move by its label, with its text. A meld goes by its cards, and is played whole.
fn offers(game: &str, pipe: &mut Pipe, status: &Value) -> BTreeMap<String, Value> {
    let mut offers = BTreeMap::new();
    for offered in status["moves"].as_array().unwrap() {
        if offered["operation"] != "Meld" {
            offers.insert(label(game, offered), offered["text"].clone());
            continue;
        }
        for cards in built_sets(pipe, offered, &[]) {
            offers.insert(cards.join(" "), format!("Meld({}, {cards:?})", status["player"].as_str().unwrap()).into());
        }
    }
    offers
}

/// The sets that can be built from this move on, pick by pick.
fn built_sets(pipe: &mut Pipe, offered: &Value, picked: &[String]) -> Vec<Vec<String>> {
    let status = pipe.play(offered["text"].clone());
    let answers = status["moves"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|own| own["operation"] == "Pick" || own["operation"] == "Done");
    let mut sets = if answers.clone().count() == 0 { vec![picked.to_vec()] } else { Vec::new() };
    for answer in answers {
        let card = answer["args"][1].as_str().map(str::to_owned);
        if card.is_none() || card.as_ref() > picked.last() {
            sets.extend(built_sets(pipe, answer, &[picked, card.as_slice()].concat()));
        }
    }
    pipe.must(json!({ "cmd": "undo" }));
    sets
}

fn replay_records(game: &str, path: &str) {
    let records = fs::read_to_string(root().join(format!("tests/openspiel/{game}.jsonl"))).unwrap();
    assert_eq!(records.lines().count(), 50);
    let mut pipe = Pipe::open(format!("examples/{path}"));
    for mut record in records.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()) {
        record["new"]["cmd"] = "new".into();
        let mut status = pipe.must(record["new"].clone());
        for step in record["steps"].as_array().unwrap() {
            let offers = offers(game, &mut pipe, &status);
            let labels: Value = offers.keys().cloned().collect();
            assert_eq!((&status["player"], &labels), (&step[0], &step[1]), "{game}: {}", record["new"]);
            status = pipe.play(offers[step[2].as_str().unwrap()].clone());
        }
        let thousandths = |scores: &Value| -> Vec<i64> {
            scores.as_array().unwrap().iter().map(|score| (score.as_f64().unwrap() * 1e3).round() as i64).collect()
        };
        assert_eq!(
            (&status["over"], thousandths(&status["scores"])),
            (&true.into(), thousandths(&record["scores"])),
            "{game}"
        );
    }
}

#[test]
fn games_recorded_from_openspiel_have_the_same_players_moves_and_scores() {
    for game in
        ["hearts", "oh-hell", "crazy-eights", "leduc", "euchre", "spades", "gin-rummy", "cribbage", "hanabi", "holdem"]
    {
        replay_records(game, game);
    }
    replay_records("klondike", "klondike/openspiel.law");
}

/// Visits every position from this one on, with its depth, by playing and undoing.
fn walk(position: &mut Position, depth: usize, visit: &mut impl FnMut(&Position, usize)) {
    visit(position, depth);
    for legal in position.legal_moves() {
        position.play(&legal.text).unwrap();
        walk(position, depth + 1, visit);
        assert!(position.undo());
    }
}

/// The counts are those of OpenSpiel's `leduc_poker`.
#[test]
fn leduc_has_936_views_at_decisions_and_5520_endings() {
    let (game, cards) = (Game::load("leduc").unwrap(), ["JS", "JH", "QS", "QH", "KS", "KH"]);
    let deals = (0..216).map(|deal| [cards[deal / 36], cards[deal / 6 % 6], cards[deal % 6]]);
    let (mut views, mut endings) = (BTreeSet::new(), BTreeSet::new());
    for deal in deals.filter(|deal| BTreeSet::from(*deal).len() == 3) {
        walk(&mut game.start_with_deck(2, 0, &deal).unwrap(), 0, &mut |position, _| match position.status() {
            Status::Deciding(seat) => drop(views.insert(position.view(seat).unwrap().to_string())),
            status => {
                assert_eq!((status, position.scores().iter().sum()), (Status::Finished, 0));
                // A fold in the first round is one ending, whichever card would have come.
                endings.insert([0, 1].map(|seat| position.view(seat).unwrap().to_string()));
            }
        });
    }
    assert_eq!((views.len(), endings.len()), (936, 5_520));
}

/// The counts are from an independent enumeration.
#[test]
fn the_whole_tree_of_ambush_has_the_known_counts() {
    let rows: [(&str, &str, [usize; 3], &[usize]); 3] = [
        ("false", "true", [13, 43, 13], &[1, 2, 5, 11, 29, 48, 53, 38, 16, 4]),
        ("true", "true", [13, 43, 13], &[1, 2, 4, 6, 13, 25, 38, 46, 40, 24, 8]),
        (
            "true",
            "false",
            [37, 229, 37],
            &[1, 2, 4, 6, 15, 31, 57, 102, 135, 197, 227, 254, 258, 243, 196, 156, 77, 33, 3],
        ),
    ];
    for (keeps_priority, resolves_all, results, depths) in rows {
        let options = Options::default().set("KeepPriority", keeps_priority).set("ResolveAll", resolves_all);
        let (mut found, mut positions) = ([0; 3], Vec::new());
        walk(&mut Game::load_with("ambush", &options).unwrap().start(2, 0).unwrap(), 0, &mut |position, depth| {
            positions.resize(positions.len().max(depth + 1), 0);
            positions[depth] += 1;
            match position.winners()[..] {
                [] => assert!(matches!(position.status(), Status::Deciding(_))),
                [0] => found[0] += 1,
                [1] => found[2] += 1,
                _ => found[1] += 1,
            }
        });
        assert_eq!((found, &positions[..]), (results, depths));
    }
}

/// They were written from the manual alone, and use it in ways that the examples do not.
#[test]
fn games_written_from_the_manual_pass_their_scenarios_and_finish() {
    for game in law_files("tests/games") {
        let game = game.to_str().unwrap();
        assert!(assert_scenarios_pass(game) > 0);
        assert_eq!(run(&["simulate", game, "--games", "30", "--players", "3", "--json"]).json()["finished"], 30);
    }
    let asked = run_in(
        tempfile::tempdir().unwrap().path(),
        &["play", root().join("tests/games/go-fish.law").to_str().unwrap(), "--seed", "1"],
        "1\n",
    );
    assert!(asked.out.contains("P1 asks P2 for "), "{}", asked.out);
}
