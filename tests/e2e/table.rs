//! `cardlaw table`, through its HTTP requests.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use cardlaw_solver::RandomBot;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::*;

pub const GAME: &str = r#"define game "Sockets" for 2 players.
import std.hands.
define zone Field for each Player, in play.
define zone Gate in Field.
define zone Yard in Field.
define property Card.Weight (Number) = 1.
define state Main.
define transition Start to Main.
define transition Main to End when false.
define operation Play(Originator (Player), Card (Item), Destination (CardGroup))
    is Move(Originator, Card, empty, Originator.Hand, Destination).
after Transition(_, Main) then
    move "Ox" to P1.Hand.
    move "Scout" to P1.Hand.
    move "Hen" to P1.Hand.
    move "Secret" to P2.Hand.
Play(_, _, Destination is in Originator.Field) is allowed.
rule "Too heavy": Play(_, Card.Weight > 2, _) is not allowed.
rule "No hens at the gate": Play(_, "Hen", Destination.Name is Gate) is not allowed.
after Play(_, "Hen", _) then ActivePlayer = P2.
Card:
    Name: Ox
    Description: "<img src=x onerror='document.title=1'>"
    Weight: 3
Card:
    Name: Scout
    Event: Play as Card
        Owner picks Chosen in Owner.Hand asking "pick a card to throw away".
        move Chosen to State.General.Discard.
Card:
    Name: Hen
Card:
    Name: Secret
scenario "The ox alone":
    given state Main.
    given "Ox", "Hen" in P1.Hand.
"#;

/// A running `cardlaw table`.
pub struct Table {
    child: Child,
    pub url: String,
    pub shown: Value,
}

impl Table {
    pub fn open(folder: &Path, arguments: &[&str]) -> Table {
        let mut command = Command::new(BINARY);
        command.args(["table", "--no-open", "--bots", "random"]).args(arguments).current_dir(folder);
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let url = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let mut table = Table { child, url, shown: Value::Null };
        table.ask(json!({ "cmd": "look" }));
        table
    }

    fn host(&self) -> &str {
        self.url.trim_start_matches("http://").trim_end_matches('/')
    }

    fn raw(&self, head: &str, body: &str) -> (u16, String) {
        let (mut stream, mut reply) = (TcpStream::connect(self.host()).unwrap(), String::new());
        let request = format!("{head}\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{body}", body.len());
        stream.write_all(request.as_bytes()).unwrap();
        // A refusal may close the line before the whole request is read.
        let _ = stream.read_to_string(&mut reply);
        (reply[9..12].parse().unwrap(), reply.split_once("\r\n\r\n").unwrap().1.to_owned())
    }

    fn post(&mut self, path: &str, body: &str) -> Value {
        let head = format!("POST {path} HTTP/1.1\r\nHost: {}\r\nContent-Type: application/json", self.host());
        let reply: Value = serde_json::from_str(&self.raw(&head, body).1).unwrap();
        if reply["version"].is_u64() {
            self.shown = reply.clone();
        }
        reply
    }

    pub fn ask(&mut self, command: Value) -> Value {
        self.post("/command", &command.to_string())
    }

    pub fn act(&mut self, mut command: Value) -> Value {
        command["version"] = self.shown["version"].clone();
        self.ask(command)
    }

    pub fn play(&mut self, text: &str) -> Value {
        self.act(json!({ "cmd": "play", "move": text }))
    }
}

impl Drop for Table {
    fn drop(&mut self) {
        self.child.kill().unwrap();
        self.child.wait().unwrap();
    }
}

fn sockets(arguments: &[&str]) -> (TempDir, Table) {
    let folder = game_folder(GAME);
    let table = Table::open(folder.path(), &[&["."], arguments].concat());
    (folder, table)
}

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
    table.post("/load", &fs::read_to_string(folder.path().join("sockets-1.save.json")).unwrap());
    assert_covered(&mut table, "P2");
    [true, false].into_iter().for_each(|on| drop(table.ask(json!({ "cmd": "designer", "on": on }))));
    assert_covered(&mut table, "P2");
    assert_covered(&mut Table::open(folder.path(), &["--load", "sockets-1.save.json", "--people", "2"]), "P2");
    assert!(table.ask(json!({ "cmd": "new", "people": 1 }))["scene"].is_object());
}

#[test]
fn a_click_on_the_page_of_an_earlier_run_does_nothing() {
    let (_folder, table) = sockets(&[]);
    let head =
        format!("POST /command HTTP/1.1\r\nHost: {}\r\nContent-Type: application/json\r\nCardlaw-Run: 7", table.host());
    let (_, reply) = table.raw(&head, r#"{"cmd": "play", "version": 1, "move": "play hen to yard"}"#);
    assert_eq!(serde_json::from_str::<Value>(&reply).unwrap(), table.shown);
}

#[test]
fn a_click_on_an_older_table_does_nothing() {
    let (_folder, mut table) = sockets(&[]);
    let now = table.play("play scout to yard");
    assert_eq!(table.ask(json!({ "cmd": "undo", "version": 1 })), now);
}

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
    assert_eq!(table.post("/load", &earlier)["scene"]["log"], log);
}

#[test]
fn a_game_starts_from_a_scenario() {
    let (_folder, mut table) = sockets(&[]);
    assert_eq!(table.shown["scenarios"], json!(["The ox alone"]));
    let started = table.ask(json!({ "cmd": "new", "scenario": "The ox alone" }));
    assert_eq!(started["scene"]["moves"].as_array().unwrap().len(), 1);
}

#[test]
fn any_position_of_an_example_becomes_a_scenario_that_reaches_it() {
    for example in examples() {
        let folder = tempfile::tempdir().unwrap();
        let game = cardlaw::Game::load(&example).unwrap();
        let (players, mut bot) = (game.players().start().to_string(), RandomBot::new(5));
        let mut table = Table::open(folder.path(), &[&example, "--people", &players, "--seed", "3"]);
        table.ask(json!({ "cmd": "designer", "on": true }));
        for number in 1..=30 {
            let moves = table.shown["scene"]["moves"].as_array().unwrap().clone();
            if number % 10 == 0 || moves.is_empty() {
                let written = table.ask(json!({ "cmd": "scenario" }));
                let text = format!("import \"{example}/game.law\".\n{}", written["scenario"].as_str().expect(&example));
                fs::write(folder.path().join("pasted.law"), &text).unwrap();
                let legal =
                    run_in(folder.path(), &["legal", "pasted.law", "--scenario", "From the table 1", "--json"], "")
                        .json();
                let texts = |moves: &[Value]| moves.iter().map(|action| action["text"].clone()).collect::<Vec<_>>();
                assert_eq!(texts(legal["moves"].as_array().unwrap()), texts(&moves), "{text}");
            }
            let Some(next) = moves.get(bot.choose(moves.len().max(1))) else { break };
            assert!(table.play(next["text"].as_str().unwrap())["error"].is_null());
        }
    }
}
