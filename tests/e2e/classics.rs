//! The classic games, against results that were obtained elsewhere.

use std::collections::BTreeSet;
use std::fs;

use cardlaw::{Game, Position, Status};
use serde_json::Value;

use crate::support::*;

fn label(offered: &Value) -> &str {
    offered["args"][1].as_str().or(offered["operation"].as_str()).unwrap()
}

#[test]
fn games_recorded_from_openspiel_have_the_same_players_moves_and_scores() {
    for game in ["hearts", "oh-hell", "crazy-eights", "leduc"] {
        let records = fs::read_to_string(root().join(format!("tests/openspiel/{game}.jsonl"))).unwrap();
        assert_eq!(records.lines().count(), 50);
        let mut pipe = Pipe::open(format!("examples/{game}"));
        for mut record in records.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()) {
            record["new"]["cmd"] = "new".into();
            let mut status = pipe.must(record["new"].clone());
            for step in record["steps"].as_array().unwrap() {
                let moves = status["moves"].as_array().unwrap();
                let mut labels: Vec<&str> = moves.iter().map(label).collect();
                labels.sort();
                assert_eq!(
                    (&status["player"], &Value::from(labels)),
                    (&step[0], &step[1]),
                    "{game}: {}",
                    record["new"]
                );
                status = pipe.play(moves.iter().find(|offered| label(offered) == step[2]).unwrap()["text"].clone());
            }
            assert_eq!((&status["over"], &status["scores"]), (&true.into(), &record["scores"]), "{game}");
        }
    }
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
