//! `cardlaw pipe`.

use serde_json::json;

use crate::support::*;

#[test]
fn a_bad_request_gets_an_error_and_changes_nothing() {
    let mut pipe = Pipe::open("hearts");
    assert_eq!(pipe.ask(json!({ "cmd": "save" }))["ok"], false);
    pipe.must(json!({ "cmd": "new", "seed": 4 }));
    let before = pipe.must(json!({ "cmd": "save" }));
    let requests = [
        json!([1]),
        json!({}),
        json!({ "cmd": "dance" }),
        json!({ "cmd": "undo" }),
        json!({ "cmd": "play" }),
        json!({ "cmd": "play", "move": "Play(P1, \"2C\")" }),
        json!({ "cmd": "why", "move": "Play(" }),
        json!({ "cmd": "play", "id": 9999 }),
        json!({ "cmd": "play", "id": -1 }),
        json!({ "cmd": "play", "id": 0, "move": "pick 2C" }),
        json!({ "cmd": "new", "fork": 1 }),
        json!({ "cmd": "drop" }),
        json!({ "cmd": "view", "player": "P5" }),
        json!({ "cmd": "new", "players": 3 }),
        json!({ "cmd": "new", "seed": -1 }),
        json!({ "cmd": "new", "sead": 1 }),
        json!({ "cmd": "new", "deck": ["2C", "2C"] }),
        json!({ "cmd": "new", "deck": ["1X"] }),
        json!({ "cmd": "new", "options": { "FirstPass": 9 } }),
        json!({ "cmd": "new", "options": { "Pass": 1 } }),
        json!({ "cmd": "load", "save": { "format": "cardlaw save", "version": 1 } }),
    ];
    let garbage = [b"".to_vec(), b"{\"cmd\":".to_vec(), vec![0xff, 0xfe], vec![b'['; 100_000]];
    for line in requests.iter().map(|request| request.to_string().into_bytes()).chain(garbage) {
        let reply = pipe.send(&line);
        assert!(reply["ok"] == false && reply["error"].as_str().is_some_and(|error| error.len() < 600), "{reply}");
    }
    assert_eq!(pipe.must(json!({ "cmd": "save" })), before);
}

#[test]
fn a_move_that_hits_a_fault_changes_nothing() {
    let folder = game_folder(
        "define game \"Faulty\" for 1 player.
define operation Divide(Originator (Player)): Originator.Score = 1 / Originator.Score.
Divide(_) is allowed.",
    );
    let mut pipe = Pipe::open(folder.path());
    let start = pipe.must(json!({ "cmd": "new" }));
    let reply = pipe.ask(json!({ "cmd": "play", "move": "Divide(P1)" }));
    assert!(reply["error"].as_str().unwrap().contains("zero"), "{reply}");
    let save = pipe.must(json!({ "cmd": "save" }))["save"].clone();
    assert_eq!(pipe.must(json!({ "cmd": "load", "save": save })), start);
}

#[test]
fn a_save_from_one_pipe_loads_in_another_with_its_options_and_its_undo() {
    let (mut first, mut second) = (Pipe::open("oh-hell"), Pipe::open("leduc"));
    let start =
        first.must(json!({ "cmd": "new", "players": 5, "seed": u64::MAX, "options": { "Tricks": 2 }, "deck": ["AS"] }));
    assert_eq!(start["moves"].as_array().unwrap().len(), 3);
    let next = first.play("Bid(P1, 2)");
    let save = first.must(json!({ "cmd": "save" }))["save"].clone();
    assert_eq!(second.must(json!({ "cmd": "load", "save": save })), next);
    assert_eq!(second.must(json!({ "cmd": "undo" })), start);
    let view = second.must(json!({ "cmd": "view", "player": "P1" }));
    assert_eq!(view["view"]["seats"][0]["zones"][0]["cards"][1]["name"], "AS");
}

#[test]
fn a_fork_is_played_by_ids_apart_from_its_game() {
    let mut pipe = Pipe::open("leduc");
    let (cards, actions) = (pipe.must(json!({ "cmd": "cards" })), pipe.must(json!({ "cmd": "actions" })));
    assert_eq!((&cards["cards"][0]["name"], &cards["cards"][0]["values"]["Rank"]), (&json!("JH"), &json!("Jack")));
    let start = pipe.must(json!({ "cmd": "new" }));
    let raise = &start["moves"][1];
    assert_eq!(
        (&raise["text"], &actions["actions"][raise["id"].as_u64().unwrap() as usize]),
        (&json!("Raise(P1)"), &json!("Raise()"))
    );

    let fork = pipe.must(json!({ "cmd": "fork" }))["fork"].clone();
    let raised = pipe.must(json!({ "cmd": "play", "id": raise["id"], "fork": fork }));
    let second = pipe.must(json!({ "cmd": "fork", "fork": fork }))["fork"].clone();
    pipe.must(json!({ "cmd": "drop", "fork": fork }));
    assert_eq!(pipe.ask(json!({ "cmd": "undo", "fork": fork }))["ok"], false);
    assert_eq!(pipe.must(json!({ "cmd": "undo", "fork": second })), start);
    assert_eq!(pipe.play("raise"), raised);
}
