//! `cardlaw play`, on piped input.

use crate::support::*;

fn play(arguments: &[&str], input: &str) -> Ran {
    // Leaving a game saves it in the working folder.
    run_in(tempfile::tempdir().unwrap().path(), &[&["play"], arguments].concat(), input)
}

#[test]
fn a_session_reads_well() {
    let typed = "help\nwhy play broken arm\nBLOODY HEAD\ncard hound\ndance\n99\nend turn\nend turn\nplay broken arm\nright\nlog\nquit\n";
    insta::assert_snapshot!(play(&["monster-lab", "--scenario", "A busy turn", "--people", "2"], typed).out);
}

#[test]
fn a_whole_game_is_played_to_its_end() {
    let ran = play(&[root().join("tests/acceptance/tricks.law").to_str().unwrap(), "--seed", "3"], &"1\n".repeat(20));
    assert_eq!(ran.status, 0);
    assert!(ran.last_line().starts_with("The game is over."), "{}", ran.out);
    assert!(
        play(&["monster-lab", "--seed", "2", "--people", "0", "--bots", "random"], "").last_line().ends_with("wins.")
    );
}

#[test]
fn a_seat_is_not_shown_the_other_hand() {
    let hand = run(&["query", "monster-lab", "--seed", "5", "X is in P2.Hand", "--json"]).json();
    let screen = play(&["monster-lab", "--seed", "5"], "table\ncards\nlog\nmoves\n").out;
    let names: Vec<&str> =
        hand["bindings"].as_array().unwrap().iter().map(|binding| binding["X"].as_str().unwrap()).collect();
    assert_eq!(names.len(), 5);
    assert!(names.iter().all(|name| !screen.contains(name)), "{names:?}\n{screen}");
}

#[test]
fn a_long_list_of_moves_is_grouped() {
    let game = "define game \"Bids\" for 1 player.
define operation Bid(Originator (Player), Amount (Number from 0 to 39)): Originator.Score = Amount.
Bid(_, _) is allowed.";
    let screen = run_in(game_folder(game).path(), &["play", "."], "bid 17\n").out;
    assert!(screen.contains("  bid: [1] 0   [2] 1 ") && screen.contains("P1 scores 17 points."), "{screen}");
    assert!(screen.lines().count() < 30, "{screen}");
}

#[test]
fn why_tells_a_player_nothing_of_where_a_hidden_card_is() {
    let answer = |typed: &str| {
        play(&["monster-lab", "--seed", "5"], &format!("{typed}\n"))
            .out
            .split("P1> ")
            .nth(1)
            .unwrap()
            .replace(typed, "")
    };
    let first = |zone: &str| {
        run(&["query", "monster-lab", "--seed", "5", "--json", &format!("{zone}.Top")]).json()["bindings"][0]["Value"]
            .as_str()
            .unwrap()
            .to_owned()
    };
    let (held, undrawn) = (first("P2.Hand"), first("State.General.Draw"));
    for form in [
        "why Play(P2, \"@\", P2.PlayArea.Bench)",
        "why Play(P1, \"@\", P1.PlayArea.Bench)",
        "why Discard(P1, \"@\" in P2.Hand)",
    ] {
        let [a, b] = [&held, &undrawn].map(|card| answer(&form.replace('@', card)).replace(card, "@"));
        assert_eq!(a, b);
    }
    assert!(!answer("why Discard(P1, P2.Hand.Top)").contains(&held));
}

#[test]
fn a_leading_operation_is_not_taken_for_a_zone() {
    let screen = play(&["monster-lab", "--scenario", "A busy turn"], "discard thunderstorm\n").out;
    assert!(screen.contains("No rule lets you discard Thunderstorm."), "{screen}");
}
