//! Past each limit there is a short refusal that names it, within a gibibyte of memory.

#![cfg(target_os = "linux")]

use std::fs;

use crate::support::*;

const GAME: &str = r#"define game "Large" for 1 player.
define zone Field for each Player, in play.
define property State.N (Number) = 0.
define state Main.
define transition Start to Main.
define transition Main to End.
define operation Nudge(Originator (Player)).
define operation Go(Originator (Player)).
Go(_) is allowed.
Card:
    Name: Base
"#;

/// `line` so many times, with its number in place of each `@`.
fn numbered(count: usize, line: &str) -> String {
    (0..count).map(|number| line.replace('@', &number.to_string())).collect()
}

fn run_capped(more: &str, other_file: &str, command: &str) -> Ran {
    let folder = game_folder(format!("{GAME}{more}"));
    fs::write(folder.path().join("other.csv"), other_file).unwrap();
    shell(folder.path(), &format!("ulimit -v 1048576; $0 {command} 2>&1"))
}

fn assert_refused(more: &str, other_file: &str, command: &str, cause: &str) {
    let ran = run_capped(more, other_file, command);
    assert!(ran.status == 2 && ran.out.contains(cause) && ran.out.len() < 12_000, "{cause}: {:.600}", ran.out);
}

/// The pipe refuses in its last reply, and goes on.
fn assert_request_refused(requests: &str, cause: &str) {
    let ran = run_capped("", requests, "pipe game.law < other.csv");
    let reply: serde_json::Value = serde_json::from_str(ran.last_line()).unwrap();
    assert!(
        ran.status == 0 && reply["ok"] == false && reply["error"].as_str().unwrap().contains(cause),
        "{:.600}",
        ran.out
    );
}

#[test]
fn a_game_that_is_too_large_is_refused() {
    let tag = |name: &str, values: usize| {
        format!("define tag {name} {{ {}Last{name} }}\n", numbered(values, &format!("{name}@, ")))
    };
    for (more, cause) in [
        (" ".repeat(17 << 20), "larger than 16 MiB"),
        (".".repeat(4 << 20), "1500000 words"),
        ("$\n".repeat(1 << 20), "and 980 more"),
        (format!("after Go(_) then {}stop.", "if true then ".repeat(5_000)), "nested more than 64"),
        (format!("after Go(_) then State.N = {}1{}.", "1 + (".repeat(200), ")".repeat(200)), "100"),
        (format!("after Go(_) then State.N = {}1.", "1 + ".repeat(5_000)), "1000 operators"),
        (format!("after Go(_) then State.N = A{}.", "b".repeat(1 << 20)), "nothing here is called"),
        ("Card (100000):\n    Name: Many".to_owned(), "100000 cards"),
        (numbered(2_001, "define option O@ (Number) = 0.\n"), "2000 options"),
        (tag("A", 300) + &numbered(300, "define zone Z@ for each A.\n"), "25000 zones"),
        (
            "Card (90000):\n    Name: Many\n".to_owned() + &numbered(60, "define property Card.Q@ (Number) = 0.\n"),
            "5000000 values",
        ),
        (
            tag("A", 200)
                + &tag("B", 200)
                + "Card for each A, B:\n    Name: \"{A}{B}\"\n    Event: Go(_)\n"
                + &"        State.N += 1.\n".repeat(50),
            "written out",
        ),
    ] {
        assert_refused(&more, "", "legal game.law", cause);
    }
    let sheet = "Name\n".to_owned() + &numbered(100_001, "C@\n");
    assert_refused("import cards from \"other.csv\".", &sheet, "legal game.law", "100000 rows");
}

#[test]
fn play_that_grows_without_end_is_stopped() {
    let forever = |step: &str| format!("after Go(_) then\n    let L = [1].\n    while true: {step}\n");
    let many = |copies: usize| format!("Card ({copies}):\n    Name: Many\n");
    let bid = "define operation Bid(Originator (Player), A (Number from 1 to @), B (Number from 1 to @)).\nBid(_, _, _) is allowed.";
    for (more, cause) in [
        (forever("State.N += 1."), "a million steps"),
        (forever("L += L."), "too long"),
        (forever("create \"Base\" in P1.Field."), "100000 items"),
        (forever("add rule: Nudge(_) is not allowed."), "10000 added rules"),
        (forever("on the stack: State.N += 1."), "10000 entries on the stack"),
        (forever(&format!("tell P1 \"{}\".", "word ".repeat(1_000))), "a million steps"),
        (many(20_000) + &forever("shuffle Input.Deck."), "too long"),
        ("instead of Go(_) then Go(P1) again.".to_owned(), "inside one another"),
        (
            many(999)
                + "    Event: Go(_)\n        Go(P1).\nafter Transition(_, Main) then move Input.Deck to P1.Field.",
            "triggers wait at once",
        ),
        ("after Go(_) then P1 picks N from 1 to 200000 + State.N.".to_owned(), "100000 numbers"),
        (bid.replace('@', "2000"), "too many candidate moves"),
        (bid.replace('@', "500"), "150000 legal moves"),
        (
            many(2_000)
                + "define relation R(A (Item), B (Item)).\nR(A, B) if A is not B.\nwhen R(_, _) then Go(_) is not allowed.",
            "too long",
        ),
    ] {
        assert_refused(&more, "", "legal game.law --move go", cause);
    }
}

#[test]
fn formulas_that_each_use_the_next_twice_are_not_unfolded() {
    let chain = |holder: &str, last: &str| {
        let link = |at: usize| {
            format!("define property {holder}.Q{at} (Boolean) is {holder}.Q{0} and {holder}.Q{0}.\n", at + 1)
        };
        (0..50).map(link).collect::<String>() + &format!("define property {holder}.Q50 (Boolean) is {last}.\n")
    };
    let offer = "define operation Tap(Originator (Player), Card (Item)).\nTap(_, Card.Q0) is allowed.\n";
    let printed = run_capped(&(chain("Card", "true") + offer), "", "legal game.law");
    assert!(printed.status == 0 && printed.out.contains("Tap(P1, \"Base\")"), "{}", printed.out);
    assert_refused(
        &(chain("Card", "State.N is 0") + offer + "after Go(_) then State.N += 1."),
        "",
        "legal game.law",
        "too long",
    );
    let through_state = chain("State", "true") + offer + "define property Card.Q0 (Boolean) is State.Q0.";
    assert_refused(&through_state, "", "legal game.law", "too long");
}

#[test]
fn short_forms_that_repeat_their_subject_are_not_written_out_without_end() {
    let table = |key: &str| format!("[{}_ = 0].At({key})", numbered(20, "@ = 1, "));
    let chains = [".Above", ".Below", ".Owner.Field.Top"].map(|link| format!("P1.Field.Top{}.Depth", link.repeat(30)));
    for value in chains.into_iter().chain([(0..8).fold("State.N".to_owned(), |key, _| table(&key))]) {
        assert_refused(
            &format!("after Go(_) then State.N = {value}."),
            "",
            "legal game.law",
            "more than 1000000 parts",
        );
    }
    let usual = format!("after Go(_) then State.N = {}.", table("P1.Field.Top.Above.Above.Below.Above.Depth"));
    assert_eq!(run_capped(&usual, "", "legal game.law").status, 0);
}

#[test]
fn a_request_that_is_too_large_is_refused() {
    let play = format!("{{\"cmd\": \"new\"}}\n{{\"cmd\": \"play\", \"move\": \"Go{}\"}}", "(".repeat(1 << 20));
    assert_request_refused(&play, "longer than 10000 bytes");
    assert_refused("", &format!("{{\"moves\": [{}0]}}", "0,".repeat(3 << 20)), "replay other.csv", "2500000 values");
    assert_request_refused(&" ".repeat(65 << 20), "longer than 64 MiB");
}

#[test]
fn a_deck_list_that_is_too_large_is_refused() {
    let assert_list_refused = |lists: &str, list: &str, cause: &str| {
        let folder = game_folder(format!("{GAME}import std.deck_lists.\nimport decks from {lists}.\n"));
        fs::create_dir(folder.path().join("decks")).unwrap();
        fs::write(folder.path().join("decks/a.txt"), list).unwrap();
        let ran = shell(folder.path(), "ulimit -v 1048576; $0 legal game.law 2>&1");
        assert!(ran.status == 2 && ran.out.contains(cause) && ran.out.len() < 12_000, "{cause}: {:.600}", ran.out);
    };
    let one = "\"decks/a.txt\"";
    for (list, cause) in [
        ("1 Base\n".repeat(100_000), "at most 2000 cards"),
        ("9".repeat(30) + " Base", "at most 2000 cards"),
        ("Base ".repeat(100_000), "too long to name a card"),
        (numbered(100_000, "1 Stranger @\n"), "and 45 more"),
        ("\n".repeat(17 << 20), "larger than 16 MiB"),
    ] {
        assert_list_refused(one, &list, cause);
    }
    assert_list_refused(&[one; 65].join(", "), "1 Base", "at most 64 deck lists");
}

#[test]
fn a_bot_that_is_too_large_is_refused() {
    let command = "simulate game.law --games 1 --bots other.csv";
    assert_refused("", &" ".repeat(33 << 20), command, "larger than 32 MiB");
    assert_refused("", &format!("{{\"cards\": [{}0]}}", "0,".repeat(3 << 20)), command, "2500000 values");
    assert_refused("", &"[".repeat(100_000), command, "recursion limit");
}

#[test]
fn too_many_cards_are_not_printed() {
    assert_refused("Card (5000):\n    Name: Many\n", "", "print game.law --out paper", "at most 5000 are printed");
}

#[test]
fn thousands_of_cards_in_play_may_each_have_their_own_effect() {
    let card = "Card:\n    Name: C@\n    Effect \"E@\": State.N += 1.\n    Rules:\n        continuously in Boost: this.Size += 1.\n";
    let rules = "define layers { Boost }
define property Card.Size (Number) = 0.
after Transition(_, Main) then move Input.Deck to P1.Field.
Use(_, Card is in Originator.Field and Card.Size is 1, _) is allowed.
Use(_, _, \"E7\") is not allowed.";
    let folder = game_folder(format!("{GAME}{}{rules}", numbered(12_000, card)));
    let moves = run_in(folder.path(), &["legal", "game.law"], "").out;
    assert_eq!(moves.lines().filter(|line| line.starts_with("Use(")).count(), 11_999);
    assert!(moves.contains(r#"Use(P1, "C8", "E8")"#) && !moves.contains(r#""E7""#));
}

#[test]
fn twenty_thousand_cards_are_played_and_undone() {
    let cards = numbered(20_000, "Card:\n    Name: C@\n    Event: Go(_)\n        State.N += 1.\n");
    let folder = game_folder(format!("{GAME}{cards}after Go(_) then move Input.Deck.Top to P1.Field."));
    let mut position = cardlaw::Game::load(folder.path().to_str().unwrap()).unwrap().start(1, 0).unwrap();
    let views: Vec<_> = (0..150).map(|_| position.view(0).inspect(|_| position.play("go").unwrap()).unwrap()).collect();
    for view in views.iter().rev() {
        assert!(position.undo() && position.view(0).unwrap() == *view);
    }
}
