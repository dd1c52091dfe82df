//! Changing a game's files while it is on the table, and copying its position.

use std::fs;
use std::path::Path;

use cardlaw::{Game, Position};
use cardlaw_solver::RandomBot;
use serde_json::{Value, json};

use super::{GAME, PASSING, Table, hand, sockets};
use crate::support::*;

#[test]
fn changed_rules_replay_the_game_and_never_lose_it() {
    let (folder, mut table) = sockets(&[]);
    table.play("play scout to gate");
    let log = table.play("pick ox")["scene"]["log"].clone();
    let mut edit = |text: String| {
        fs::write(folder.path().join("game.law"), text).unwrap();
        table.act(json!({ "cmd": "look" }))
    };
    let reloaded = edit(GAME.replace("(Number) = 1", "(Number) = 2.\ndefine property State.Rain (Number) = 4, shown"));
    assert_eq!((&reloaded["scene"]["stats"], &reloaded["scene"]["log"]), (&json!([["Rain", "4"]]), &log));

    let broken = edit(GAME.replace("Card.Weight > 2", "Card.Wieght > 2"));
    assert!(broken["trouble"]["details"].as_str().unwrap().contains("game.law:18"), "{broken}");
    assert_eq!(broken["scene"], reloaded["scene"]);

    let stricter = edit(GAME.to_owned() + "rule \"Keep the ox\": Pick(_, \"Ox\", _) is not allowed.\n");
    assert!(stricter["trouble"]["headline"].as_str().unwrap().contains(r#"Pick(P1, "Ox")"#), "{stricter}");
    assert!(stricter["trouble"]["details"].as_str().unwrap().contains("Keep the ox"));
    assert_eq!(stricter["scene"], reloaded["scene"]);

    let rewound = table.act(json!({ "cmd": "rewind" }));
    assert_eq!(
        (&rewound["trouble"], &rewound["scene"]["moves"][0]["text"]),
        (&Value::Null, &json!(r#"Pick(P1, "Hen")"#))
    );
    let earlier = fs::read_to_string(folder.path().join("sockets-1.save.json")).unwrap();
    assert_eq!(table.post("load", &earlier)["scene"]["log"], log);
}

#[test]
fn a_game_starts_from_a_scenario() {
    let (_folder, mut table) = sockets(&[]);
    assert_eq!(table.shown["scenarios"], json!(["The ox alone"]));
    let started = table.ask(json!({ "cmd": "new", "scenario": "The ox alone" }));
    assert_eq!(started["scene"]["moves"].as_array().unwrap().len(), 1);
}

/// A table at which every seat is a person's, with the designer's switch on, some random moves into an example.
fn some_way_into(folder: &Path, example: &str, seed: u64, moves: usize) -> (Table, Position) {
    let game = Game::load(folder.to_str().unwrap()).unwrap_or_else(|error| panic!("{example}: {error}"));
    let (mut position, mut bot) = (game.start(*game.players().start(), seed).unwrap(), RandomBot::new(seed));
    (0..moves).for_each(|_| drop(play_at_random(&mut position, &mut bot)));
    // A forced pass would be made while the test looks.
    while position.legal_moves().len() == 1 {
        play_at_random(&mut position, &mut bot);
    }
    position.save_file(folder.join("start.json")).unwrap();
    let mut table =
        Table::open(folder, &[".", "--load", "start.json", "--people", &game.players().start().to_string()]);
    table.ask(json!({ "cmd": "designer", "on": true }));
    (table, position)
}

fn importing(example: &str) -> String {
    format!("import \"{}/game.law\".\n", root().join("examples").join(example).display())
}

#[test]
fn a_new_card_or_another_copy_keeps_the_position_and_its_save_opens() {
    let edits = [
        ("monster-lab", "Card (2):\n    Name: Spare Toe\n    Category: Leg\n"),
        ("draft", "Card (17):\n    Name: Kite\n"),
        ("draft", "Card (12):\n    Name: Mask\n"),
        ("duel", "Card (2):\n    Name: Newt\n    Deck: Dawn\n    Category: Land\n"),
        ("colony", "Card:\n    Name: Zed\n"),
        ("builder", "Card (10):\n    Name: Shilling\n    Category: Treasure\n    Cost: 9\n"),
    ];
    for ((example, edit), seed) in edits.into_iter().flat_map(|edit| (1..=4).map(move |seed| (edit, seed))) {
        let folder = game_folder(importing(example));
        let (mut table, _) =
            some_way_into(folder.path(), example, seed, (if example == "colony" { 5 } else { 6 }) * seed as usize);
        let before = table.shown.clone();
        fs::write(folder.path().join("game.law"), importing(example) + edit).unwrap();
        let after = table.look();
        assert_eq!(after["trouble"], Value::Null, "{example}, seed {seed}");
        assert!(after["notice"].as_str().unwrap().contains("reloaded"), "{example}: {}", after["notice"]);
        let hands = |table: &Value| {
            (0..table["company"].as_array().unwrap().len()).map(|seat| hand(table, seat)).collect::<Vec<_>>()
        };
        assert_eq!(hands(&before), hands(&after), "{example}, seed {seed}");
        if example == "duel" {
            assert!(table.ask(json!({ "cmd": "scenario" }))["scenario"].is_string(), "seed {seed}");
        }

        table.ask(json!({ "cmd": "pace", "waits": false }));
        for place in 0..12 {
            if table.wait_until(|table| table["passes"]["isDue"] != true)["scene"]["ending"].is_null() {
                table.play_nth(place);
            }
        }
        table.wait_until(|table| table["passes"]["isDue"] != true);
        let saved = table.ask(json!({ "cmd": "save" }));
        let file = saved["notice"].as_str().unwrap().strip_prefix("Saved as ").unwrap().trim_end_matches('.');
        let loaded = table.post("load", &fs::read_to_string(folder.path().join(file)).unwrap());
        assert_eq!(loaded["scene"], saved["scene"], "{example}, seed {seed}");
    }
}

#[test]
fn cards_that_cannot_keep_the_position_say_so() {
    let folder = game_folder(PASSING);
    let mut table = Table::open(folder.path(), &[".", "--people", "3"]);
    let before = table.ask(json!({ "cmd": "designer", "on": true }));
    fs::write(folder.path().join("game.law"), PASSING.replace("Ant, ", "")).unwrap();
    let refused = table.look();
    assert_eq!(refused["trouble"]["headline"], "The changed cards would change this position.");
    assert_eq!(refused["scene"], before["scene"]);
    let taken = table.act(json!({ "cmd": "rewind" }));
    assert!(taken["trouble"].is_null() && !taken["scene"].to_string().contains("Ant"));
}

#[test]
fn rolls_and_random_picks_stay_as_they_were() {
    let rules = PASSING.replace("deal 4", "deal 2").replace(
        "after Discard(_, _) then finish the turn.",
        "after Discard(_, _) then
    let Roll = random 1 to 1000.
    Originator.Score += Roll.
    Originator picks Luck in Input.Deck at random.
    move Luck to Originator.Hand.",
    );
    let folder = game_folder(&rules);
    let (mut table, _) = some_way_into(folder.path(), "", 3, 9);
    let before = table.shown.clone();
    fs::write(folder.path().join("game.law"), rules + "Card (7):\n    Name: Newt\n").unwrap();
    let after = table.look();
    assert_eq!((&after["trouble"], &after["scene"]["zones"][0]["size"]), (&Value::Null, &json!(10)));
    assert_eq!(before["scene"]["seats"][0]["score"], after["scene"]["seats"][0]["score"]);
    assert_eq!(hand(&before, 0), hand(&after, 0));
}

#[test]
fn every_reload_is_answered_and_a_scenario_file_does_not_speak_for_the_game() {
    let (folder, mut table) = sockets(&[]);
    fs::write(folder.path().join("tests.law"), "import \"game.law\".\nscenario \"A\":\n    expect P1.Lfie is 1.\n")
        .unwrap();
    let shown = table.look();
    assert!(shown["notice"].as_str().unwrap().contains("rules in play are the same"));
    assert!(
        shown["trouble"].is_null() && shown["scenarioTrouble"]["details"].as_str().unwrap().contains("tests.law:3")
    );

    fs::write(folder.path().join("game.law"), GAME.to_owned() + "define state Lost.\n").unwrap();
    let shown = table.look();
    assert!(shown["notice"].as_str().unwrap().contains("reloaded") && shown["trouble"].is_null());
    assert!(shown["warnings"]["details"].as_str().unwrap().contains("Lost"), "{}", shown["warnings"]);
}

#[test]
fn the_seed_shown_is_the_one_used() {
    let folder = game_folder(PASSING.to_owned() + "scenario \"Seeded\":\n    given seed 77.\n");
    let mut table = Table::open(folder.path(), &[".", "--people", "3"]);
    table.ask(json!({ "cmd": "designer", "on": true }));
    let from_scenario = table.ask(json!({ "cmd": "new", "scenario": "Seeded" }));
    assert_eq!(from_scenario["scene"]["design"]["seed"], "77");
    assert_eq!(table.ask(json!({ "cmd": "new", "seed": "77" }))["scene"]["seats"], from_scenario["scene"]["seats"]);
    let largest = u64::MAX.to_string();
    assert_eq!(table.ask(json!({ "cmd": "new", "seed": largest }))["scene"]["design"]["seed"], largest);
}

#[test]
fn a_copied_scenario_keeps_its_options_and_survives_a_new_card() {
    let rules = PASSING.replace("deal 4", "deal Size") + "define option Size (Number) = 4.\n";
    let folder = game_folder(&rules);
    let mut table = Table::open(folder.path(), &[".", "--people", "3", "--set", "Size=3"]);
    table.ask(json!({ "cmd": "designer", "on": true }));
    let (picked, held) = (table.play_nth(0), hand(&table.shown, 0));
    let scenario = table.ask(json!({ "cmd": "scenario" }))["scenario"].as_str().unwrap().to_owned();
    assert!(scenario.contains("given option Size = 3.") && scenario.contains(&picked), "{scenario}");
    let expected =
        format!("    expect P1.Hand.Count is 3 and \"{}\" is in P1.Hand.\n", held.join("\" is in P1.Hand and \""));
    fs::write(folder.path().join("game.law"), rules.replace("{ Ant,", "{ Ape, Ant,") + &scenario + &expected).unwrap();
    assert_eq!(assert_scenarios_pass(folder.path().to_str().unwrap()), 1);
    assert_eq!(hand(&table.wait_until(|table| table["scenarios"][0].is_string()), 0).len(), 3);
}

#[test]
fn any_position_of_an_example_becomes_a_scenario_that_reaches_it() {
    for (example, moves) in
        entries("examples").iter().flat_map(|path| [9, 30].map(|moves| (path.file_name().unwrap(), moves)))
    {
        let (example, rules) = (example.to_str().unwrap(), importing(example.to_str().unwrap()));
        let folder = game_folder(&rules);
        let (mut table, position) = some_way_into(folder.path(), example, 3, moves);
        let written = table.ask(json!({ "cmd": "scenario" }));
        let text = rules + written["scenario"].as_str().unwrap_or_else(|| panic!("{example}: {written}"));
        fs::write(folder.path().join("pasted.law"), &text).unwrap();
        let legal =
            run_in(folder.path(), &["legal", "pasted.law", "--scenario", "From the table 1", "--json"], "").json();
        assert_eq!(legal["moves"], json!(position.legal_moves()), "{text}");
    }
}

#[cfg(unix)]
#[test]
fn only_images_in_the_games_folder_are_served() {
    let outside = tempfile::tempdir().unwrap();
    let folder = outside.path().join("game");
    fs::create_dir_all(folder.join("art")).unwrap();
    let png = b"\x89PNG\r\n\x1a\nrest";
    for (path, bytes) in [("game/art/my ox.PNG", &png[..]), ("private.png", png), ("game/art/text.png", b"a password")]
    {
        fs::write(outside.path().join(path), bytes).unwrap();
    }
    std::os::unix::fs::symlink("../../private.png", folder.join("art/link.png")).unwrap();
    let images =
        ["art/my ox.PNG", "\"art/none.png\"", "../private.png", "art/link.png", "art/text.png", "\"game.law\""];
    let cards: String =
        images.iter().enumerate().map(|(at, image)| format!("Card:\n    Name: C{at}\n    Image: {image}\n")).collect();
    fs::write(folder.join("game.law"), format!("{GAME}{cards}import cards from \"more.csv\".\n")).unwrap();
    fs::write(folder.join("more.csv"), "Name,Image\nA/B,art\\my ox.PNG\nPlain,\n").unwrap();

    let table = Table::open(&folder, &["."]);
    let statuses = ["C0", "A%2FB", "C1", "C2", "C3", "C4", "C5", "Plain", "../game.law"]
        .map(|card| table.get(&format!("art/{card}")).0);
    assert_eq!(statuses, [200, 200, 404, 404, 404, 404, 404, 404, 404]);
    assert_eq!(table.shown["warnings"]["count"], 5, "{}", table.shown["warnings"]);
    let checked = run_in(&folder, &["check", "."], "");
    assert!(checked.status == 0 && checked.err.contains("the image of \"C1\" cannot be shown: there is no such file"));
}

#[test]
fn a_games_own_image_property_keeps_its_meaning() {
    for (declared, value) in [("Number", "3"), ("Text", "\"proud\"")] {
        let folder = game_folder(format!(
            "{GAME}define property Card.Image ({declared}).\nCard:\n    Name: Ram\n    Image: {value}\n"
        ));
        assert_eq!(run_in(folder.path(), &["check", "."], "").out.trim(), "0 errors, 0 warnings");
    }
}
