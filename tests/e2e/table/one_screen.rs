//! A table that is not shared.

use std::fs;

use cardlaw_solver::RandomBot;
use serde_json::{Value, json};

use super::{SUPPLY, Table, sockets};
use crate::support::*;

#[test]
fn foreign_and_bad_requests_are_refused() {
    let (_folder, table) = sockets(&[]);
    assert!(table.url.starts_with("http://127.0.0.1:"));
    let (host, look) = (table.host(), r#"{"cmd":"look"}"#);
    let post = |more: &str| format!("POST /command HTTP/1.1\r\nHost: {host}\r\nContent-Type: application/json{more}");
    for (head, body, status, cause) in [
        (post(&format!("\r\nOrigin: http://{host}")), look, 200, "Sockets"),
        (post("\r\nOrigin: http://example.test"), look, 403, "foreign"),
        (post("\r\nOrigin: null"), look, 403, "foreign"),
        (post("").replace(host, "example.test"), look, 403, "foreign"),
        (format!("GET / HTTP/1.1\r\nHost: {host}.example.test"), "", 403, "foreign"),
        (format!("GET /../game.law HTTP/1.1\r\nHost: {host}"), "", 404, "no such page"),
        (format!("PUT / HTTP/1.1\r\nHost: {host}"), "", 405, "only GET"),
        (post("").replace("application/json", "text/plain"), look, 415, "application/json"),
        (post(""), &" ".repeat(66_000), 413, "longer than 64 KiB"),
        (post(""), "{", 400, "cannot read this request"),
        (post(""), r#"{"cmd":"source","file":"/etc/passwd"}"#, 400, "no such file"),
        (post(""), r#"{"cmd":"why","version":1,"pointed":[999]}"#, 400, "not on the table"),
        (post("").replace("/command", "/load"), "{}", 400, "not a saved game"),
    ] {
        let (found, text) = table.raw(&head, body);
        assert!(found == status && text.contains(cause), "{head}: {found} {text}");
    }
}

#[test]
fn only_the_designers_switch_sends_hidden_cards() {
    let (_folder, mut table) = sockets(&["--seed", "987654"]);
    let saved = table.ask(json!({ "cmd": "save" }));
    let refused = table.ask(json!({ "cmd": "scenario" }));
    assert!(refused["error"].as_str().unwrap().contains("designer's switch"));
    assert!(!saved.to_string().contains("Secret") && !saved.to_string().contains("987654"), "{saved}");
    let open = table.ask(json!({ "cmd": "designer", "on": true }));
    assert_eq!(open["scene"]["seats"][1]["zones"][0]["cards"][0]["name"], "Secret");
    assert_eq!(open["scene"]["design"]["graph"]["states"], json!(["Start", "Main", "End"]));
}

#[test]
fn two_deals_that_a_seat_cannot_tell_apart_are_sent_alike() {
    let game = cardlaw::Game::load("crazy-eights").unwrap();
    let own = ["2C", "3C", "4C", "5C", "6C", "7C", "9C"];
    let sent = |seed: u64, other: [&str; 7]| {
        let deck: Vec<&str> = own.into_iter().zip(other).flat_map(<[&str; 2]>::from).chain(["KD"]).collect();
        let folder = tempfile::tempdir().unwrap();
        game.start_with_deck(2, seed, &deck).unwrap().save_file(folder.path().join("save.json")).unwrap();
        let mut table = Table::open(folder.path(), &["--load", "save.json"]);
        let whys: Vec<Value> = (0..14).map(|token| table.act(json!({ "cmd": "why", "pointed": [token] }))).collect();
        (table.shown.clone(), whys)
    };
    assert_eq!(
        sent(1, ["2H", "3H", "4H", "5H", "6H", "7H", "9H"]),
        sent(2, ["2S", "3S", "4S", "5S", "6S", "7S", "8S"])
    );
}

#[test]
fn a_shared_screen_shows_nothing_until_the_next_person_sits() {
    let (_folder, mut table) = sockets(&["--people", "2"]);
    table.act(json!({ "cmd": "sit" }));
    let passed = table.play("play hen to yard");
    assert!(passed["handOver"] == "P2" && !passed.to_string().contains("Secret"));
    assert_eq!(table.act(json!({ "cmd": "sit" }))["scene"], Value::Null);
    assert!(table.play("play secret to yard")["error"].is_string());
    let seated = table.act(json!({ "cmd": "sit" })).to_string();
    assert!(seated.contains("Secret") && !seated.contains("Scout"));
}

#[test]
fn a_shared_screen_is_covered_whenever_nobody_has_said_who_they_are() {
    let (folder, mut table) = sockets(&["--people", "2"]);
    let assert_covered = |table: &mut Table, next: &str| {
        assert_eq!((&table.shown["scene"], &table.shown["handOver"]), (&Value::Null, &json!(next)));
        assert_eq!(table.act(json!({ "cmd": "why", "move": "play ox to yard" })), json!({}));
        assert!(table.play("play scout to yard")["error"].is_string());
        assert_eq!(table.act(json!({ "cmd": "sit" }))["viewer"], next);
    };
    assert_covered(&mut table, "P1");
    table.play("play hen to yard");
    table.ask(json!({ "cmd": "new" }));
    assert_covered(&mut table, "P1");
    table.post("load", &fs::read_to_string(folder.path().join("sockets-1.save.json")).unwrap());
    assert_covered(&mut table, "P2");
    [true, false].into_iter().for_each(|on| drop(table.ask(json!({ "cmd": "designer", "on": on }))));
    assert_covered(&mut table, "P2");
    assert_covered(&mut Table::open(folder.path(), &["--load", "sockets-1.save.json", "--people", "2"]), "P2");
    assert!(table.ask(json!({ "cmd": "new", "people": 1 }))["scene"].is_object());
}

#[test]
fn a_click_on_the_page_of_an_earlier_run_does_nothing() {
    let (_folder, mut table) = sockets(&[]);
    let head =
        format!("POST /command HTTP/1.1\r\nHost: {}\r\nContent-Type: application/json\r\nCardlaw-Run: 7", table.host());
    let (status, _) = table.raw(&head, r#"{"cmd": "play", "version": 1, "move": "play hen to yard"}"#);
    assert_eq!((status, table.shown.clone()), (409, table.look()));
}

#[test]
fn a_click_on_an_older_table_does_nothing() {
    let (_folder, mut table) = sockets(&[]);
    let now = table.play("play scout to yard");
    assert!(table.ask(json!({ "cmd": "undo", "version": 1 }))["error"].is_string());
    assert_eq!(table.look(), now);
}

#[test]
fn like_cards_are_one_pile_with_a_count() {
    let folder = game_folder(SUPPLY);
    let mut table = Table::open(folder.path(), &["."]);
    let piles = |table: &Value| {
        let piles = table["scene"]["zones"][0]["cards"].as_array().unwrap().iter();
        piles.map(|pile| format!("{} {}", pile["count"], pile["name"].as_str().unwrap())).collect::<Vec<_>>()
    };
    assert_eq!(piles(&table.shown), ["10 Forge", "200 Penny"]);
    assert_eq!(piles(&table.play("buy forge")), ["9 Forge", "200 Penny"]);
}

#[test]
fn moves_that_differ_in_a_number_are_one_range() {
    let folder = tempfile::tempdir().unwrap();
    let mut table = Table::open(folder.path(), &["holdem", "--people", "3", "--set", "Stack3=5000", "--seed", "1"]);
    let range = table.ask(json!({ "cmd": "designer", "on": true }))["scene"]["ranges"][0].clone();
    assert_eq!((&range["runs"][0][1], &table.shown["scene"]["moreMoves"]), (&json!(5000), &json!(0)), "{range}");
    assert_eq!(table.act(json!({ "cmd": "why", "move": range["text"], "number": 5001 }))["why"]["legal"], false);
    let raised = table.act(json!({ "cmd": "play", "move": range["text"], "number": 4321 }));
    assert!(raised["scene"]["log"].to_string().contains("4321"), "{raised}");
}

#[test]
fn the_log_that_a_page_is_sent_is_the_seats_whole_log() {
    for example in examples() {
        let game = cardlaw::Game::load(&example).unwrap();
        let (folder, players) = (tempfile::tempdir().unwrap(), *game.players().start());
        let table = Table::share(folder.path(), players, &[&example, "--seed", "8"]);
        let mut pages: Vec<_> = (1..=players).map(|seat| table.page(&format!("P{seat}"))).collect();
        pages.iter_mut().for_each(|page| drop(page.ask(json!({ "cmd": "forced_passes", "automatic": false }))));
        let (mut position, mut bot) = (game.start(players, 8).unwrap(), RandomBot::new(8));
        for _ in 0..45 {
            let cardlaw::Status::Deciding(seat) = position.status() else { break };
            let text = play_at_random(&mut position, &mut bot).unwrap();
            pages[seat].look();
            let (shown, view) = (pages[seat].play(&text), position.view(seat).unwrap());
            let earlier =
                shown["scene"]["earlierLines"].as_u64().unwrap_or_else(|| panic!("{example}: {shown}")) as usize;
            assert_eq!(
                shown["scene"]["log"].as_array().unwrap()[..],
                view["log"].as_array().unwrap()[earlier..],
                "{example}"
            );
        }
    }
}
